//! Simulation on random specs, against the evaluator and every small trace.

use fastrand::Rng;
use ltl_core::assurance::Budget;
use ltl_core::chart::Subject;
use ltl_core::evaluate::holds;
use ltl_core::formula::{Logic, Node, SignalId};
use ltl_core::simulation::{Constraint, Outcome, Request, Shape, representatives, simulate, tree};
use ltl_core::spec::Spec;
use ltl_core::trace::Trace;

use crate::lints::formula;
use crate::read;

const STEPS: u32 = 3;

fn budget() -> Budget {
    Budget::fixed(1_000_000_000)
}

/// Two requirements over `a` and `b`, and each way of writing the first with `z` for a part.
fn random(seed: u64) -> (Rng, Spec, Vec<String>) {
    let mut rng = Rng::with_seed(seed);
    let [(first, variants), (second, _)] = [6, 3].map(|size| formula(&mut rng, size, "ab"));
    let logic = if seed.is_multiple_of(2) { "ltl" } else { "ltlf" };
    let text = format!(
        "logic = '{logic}'\nsignals = {{ a = 'bool', b = 'bool' }}\nrequire = {{ first = '{first}', second = '{second}' }}"
    );
    (rng, Spec::from_toml("random", &text).unwrap(), variants)
}

fn signals(spec: &Spec) -> Vec<SignalId> {
    spec.formulas.signals().map(|(id, _)| id).take(2).collect()
}

/// Every trace of [`STEPS`] steps, with the loop at each of `starts`.
fn all_traces(spec: &Spec, starts: std::ops::Range<u32>) -> Vec<Trace> {
    let trace = |bits: u64, start: u32| {
        let mut trace = Trace::new();
        for step in 0..STEPS {
            signals(spec)
                .into_iter()
                .for_each(|it| trace.set(it, bits >> (2 * step + it.index() as u32) & 1));
            trace.push(1);
        }
        if spec.logic == Logic::Ltl {
            trace.loop_back_to(start.into());
        }
        trace
    };
    starts.flat_map(|start| (0..1 << (2 * STEPS)).map(move |bits| trace(bits, start))).collect()
}

#[test]
fn a_trace_of_a_given_shape_is_found_just_when_there_is_one() {
    let mut outcomes = [0; 2];
    for seed in 0..300 {
        let (mut rng, spec, _) = random(seed);
        let start = rng.bool().then(|| rng.u32(..STEPS));
        let traces = all_traces(&spec, start.map_or(0..STEPS, |start| start..start + 1));
        let mut constraints =
            vec![Constraint::Property(0, rng.bool()), Constraint::Property(1, true)];
        constraints.extend(
            signals(&spec)
                .into_iter()
                .map(|it| Constraint::Level(rng.u32(..STEPS), it, rng.u64(..2))),
        );
        constraints.push(Constraint::Shape(Shape::new(STEPS, start).unwrap()));
        let meets = |trace: &Trace, constraint: &Constraint| match *constraint {
            Constraint::Property(at, truth) => {
                holds(&spec.formulas, spec.properties[at].formula, trace) == Ok(truth)
            }
            Constraint::Level(step, signal, level) => trace.level(signal, step.into()) == level,
            _ => {
                trace.steps() == u64::from(STEPS)
                    && start.zip(trace.loop_start()).is_none_or(|(a, b)| u64::from(a) == b)
            }
        };
        let near = rng.bool().then(|| traces[rng.usize(..traces.len())].clone());
        let request = Request { constraints: constraints.clone(), near };
        match simulate(&spec, &request, &budget()).outcome {
            Outcome::Trace(trace) => {
                assert!(constraints.iter().all(|it| meets(&trace, it)), "seed {seed}");
                outcomes[0] += 1;
            }
            Outcome::Clash { constraints: clash, is_minimal, .. } => {
                assert!(
                    !traces
                        .iter()
                        .any(|trace| clash.iter().all(|&at| meets(trace, &constraints[at]))),
                    "seed {seed}"
                );
                for dropped in &clash {
                    let rest = clash
                        .iter()
                        .filter(|&at| at != dropped)
                        .map(|&at| constraints[at])
                        .collect();
                    let outcome =
                        simulate(&spec, &Request { constraints: rest, near: None }, &budget())
                            .outcome;
                    assert!(is_minimal && matches!(outcome, Outcome::Trace(_)), "seed {seed}");
                }
                outcomes[1] += 1;
            }
            Outcome::Unknown(limit) => panic!("{limit}"),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn the_marked_steps_of_the_signals_are_enough_to_fix_the_verdict() {
    for seed in 0..300 {
        let (mut rng, spec, variants) = random(seed);
        // Marks are on one turn of a loop, and a past operator reads other steps in later turns.
        if spec.logic == Logic::Ltl && variants.concat().contains(['Y', 'O', 'S']) {
            continue;
        }
        let (start, property) = (rng.u32(..STEPS), &spec.properties[0]);
        let traces = all_traces(&spec, start..start + 1);
        let trace = &traces[rng.usize(..traces.len())];
        let mut marked = Vec::new();
        for row in tree(&spec, trace, &[], &[0], |_, _| None).unwrap().chart.rows {
            let Subject::Part { occurrence, .. } = row.subject else { continue };
            let leaf = match spec.formulas[property.occurrences[occurrence].formula] {
                Node::Not(operand) => spec.formulas[operand],
                node => node,
            };
            if let Node::Signal(signal) = leaf {
                marked.extend(row.marks.into_iter().flatten().map(|step| (signal, step)));
            }
        }
        let agrees = |other: &&Trace| {
            marked.iter().all(|&(it, step)| other.level(it, step) == trace.level(it, step))
        };
        let verdict = |trace| holds(&spec.formulas, property.formula, trace);
        assert!(
            traces.iter().filter(agrees).all(|other| verdict(other) == verdict(trace)),
            "seed {seed}"
        );
    }
}

#[test]
fn each_subformula_that_can_matter_does_so_on_a_representative() {
    let mut shown = 0;
    for seed in 0..150 {
        let (_, spec, variants) = random(seed);
        let found = representatives(&spec, &[0], &budget());
        let is_model = |trace: &Trace| {
            spec.properties.iter().all(|it| holds(&spec.formulas, it.formula, trace) == Ok(true))
        };
        assert!(
            found.limit.is_none() && found.traces.iter().all(|it| is_model(&it.trace)),
            "seed {seed}"
        );
        let models = Vec::from_iter(all_traces(&spec, 0..STEPS).into_iter().filter(is_model));
        for variant in variants.iter().filter(|it| !it.contains("<->")) {
            let mut formulas = spec.formulas.clone();
            let replaced = ["true", "false"]
                .map(|constant| read(&mut formulas, &variant.replace('z', constant)));
            let matters =
                |trace: &Trace| replaced.iter().any(|&it| holds(&formulas, it, trace) == Ok(false));
            // Where a part matters only as a whole, as in `a | a`, none of its signals does.
            if models.iter().any(matters) && found.idle.is_empty() {
                assert!(found.traces.iter().any(|it| matters(&it.trace)), "seed {seed}: {variant}");
                shown += 1;
            }
        }
    }
    assert!(shown > 100);
}
