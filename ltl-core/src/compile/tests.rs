//! Every kind of monitor against the trace evaluator, and tables against the solver.

use super::*;
use crate::arbitrary::Arbitrary;
use crate::evaluate::{Evaluation, holds};
use crate::generate::{Aim, Benchmark, Method, Random};
use crate::monitor::{Run, Stream, Verdict};
use crate::solver::{self, Options, Query};
use crate::syntax::{Scope, print, print_trace};
use crate::trace::Trace;

struct Case {
    random: Arbitrary,
    spec: Spec,
    formula: Formula,
    text: String,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut random = Arbitrary::new(seed);
        let (logic, size) = (random.logic(), random.rng.usize(2..9));
        let formula = random.formula(size);
        let formula =
            if seed.is_multiple_of(2) { random.formulas.always(formula) } else { formula };
        let spec = Spec::of_formulas(
            "case",
            random.formulas.clone(),
            logic,
            [("it".to_owned(), formula, Span::default())],
        );
        let text = format!("{logic:?} {}", print(&random.formulas, formula));
        Self { random, spec, formula, text }
    }

    /// The letters of each step.
    fn letters(&self, compiled: &Compiled<'_>, trace: &Trace) -> Vec<Vec<u64>> {
        let (mut interpreter, mut memory) =
            (Interpreter::new(compiled), vec![0; compiled.definition.memory]);
        let letters = (0..trace.steps()).map(|step| {
            let levels = self.spec.formulas.signals().map(|(id, _)| trace.level(id, step));
            interpreter.letters(&Vec::from_iter(levels), step == 0, &mut memory).to_vec()
        });
        letters.collect()
    }

    /// The first `steps` of `trace`, and then random ones.
    fn continued(&mut self, trace: &Trace, steps: u64) -> Trace {
        let (rest, mut whole) = (self.random.trace(self.spec.logic, 4), Trace::new());
        let more =
            if self.spec.logic == Logic::Ltlf && self.random.rng.bool() { 0 } else { rest.steps() };
        for (source, step) in
            (0..steps).map(|at| (trace, at)).chain((0..more).map(|at| (&rest, at)))
        {
            self.spec.formulas.signals().for_each(|(id, _)| whole.set(id, source.level(id, step)));
            whole.push(1);
        }
        rest.loop_start().inspect(|start| whole.loop_back_to(steps + start));
        whole
    }

    /// Whether some continuation of the first `steps` of `trace` gives the formula this `truth`.
    fn can_be(&self, truth: bool, trace: &Trace, steps: u64) -> bool {
        let Spec { mut formulas, logic, .. } = self.spec.clone();
        let (mut prefix, signals) = (Trace::new(), formulas.support(&[self.formula]));
        for step in 0..steps {
            signals.iter().for_each(|&id| prefix.set(id, trace.level(id, step)));
            prefix.push(1);
        }
        // Read as a prefix, even where a whole trace could be finite.
        let mut scope = Scope::of(&formulas, Logic::Ltl);
        let text = print_trace(&formulas, &prefix, &signals);
        let starts = scope.trace(&mut formulas, &text).unwrap();
        let anything = formulas.constant(true);
        let lasts =
            formulas.add(Node::Shift(crate::formula::Shift::Next, steps as u32 - 1, anything));
        let goal = if truth { self.formula } else { formulas.not(self.formula) };
        let query = Query { formulas: &formulas, conjuncts: &[starts, lasts, goal], logic };
        matches!(solver::solve(query, &Options::default()).verdict, solver::Verdict::Sat(_))
    }
}

#[test]
fn tables_and_progression_agree_with_the_evaluator() {
    let mut tables = 0;
    for seed in 0..1200 {
        let (mut case, arena) = (Case::new(seed), Arena::new());
        let compiled = [0, MAX_TRANSITIONS]
            .map(|most| compile(&case.spec, &SpecFile::default(), most, &arena));
        tables += usize::from(compiled[1].definition.parts[0].table.is_some());
        for _ in 0..4 {
            let trace = case.random.trace(Logic::Ltlf, 7);
            let [progressed, tabled] = compiled.each_ref().map(|compiled| {
                let mut run = Run::new(compiled.definition, 0);
                let verdicts =
                    case.letters(compiled, &trace).into_iter().map(|it| run.step(&it, 0));
                (Vec::from_iter(verdicts), run.report(false).is_ok())
            });
            for (steps, (&early, &late)) in (1..).zip(tabled.0.iter().zip(&progressed.0)) {
                assert!(late == Verdict::Pending || late == early, "{}", case.text);
                if early != Verdict::Pending {
                    let whole = case.continued(&trace, steps);
                    let truth = holds(&case.spec.formulas, case.formula, &whole);
                    assert_eq!(truth, Ok(early == Verdict::Satisfied), "{}", case.text);
                }
            }
            if case.spec.logic == Logic::Ltlf {
                let truth = holds(&case.spec.formulas, case.formula, &trace).unwrap();
                assert_eq!([tabled.1, progressed.1], [truth; 2], "{}", case.text);
            }
        }
    }
    assert!(tables > 1000, "{tables}");
}

#[test]
fn no_verdict_could_come_earlier_than_a_tables() {
    let mut pending = 0;
    for seed in 0..900 {
        let (mut case, arena) = (Case::new(seed), Arena::new());
        let compiled = compile(&case.spec, &SpecFile::default(), MAX_TRANSITIONS, &arena);
        // A table knows which conditions can hold at one step, and not how `prev` links two.
        if !matches!(compiled.definition.parts, [Part { table: Some(_), .. }])
            || compiled.definition.memory > 0
        {
            continue;
        }
        let trace = case.random.trace(Logic::Ltlf, 4);
        let mut run = Run::new(compiled.definition, 0);
        let letters = case.letters(&compiled, &trace);
        let open =
            letters.iter().take_while(|it| run.step(it, 0) == Verdict::Pending).count() as u64;
        if open > 0 {
            assert!(
                case.can_be(true, &trace, open) && case.can_be(false, &trace, open),
                "{}",
                case.text
            );
            pending += 1;
        }
    }
    assert!(pending > 150, "{pending}");
}

#[test]
fn repeating_a_step_is_the_same_as_taking_it_again() {
    for seed in (0..600).filter(|seed| seed % 3 != 0) {
        let (mut case, arena) = (Case::new(seed), Arena::new());
        let most = if seed % 5 < 2 { 0 } else { MAX_TRANSITIONS };
        let compiled = compile(&case.spec, &SpecFile::default(), most, &arena);
        let [mut slow, mut fast] = [0, 1].map(|_| Run::new(compiled.definition, 0));
        let trace = case.random.trace(Logic::Ltlf, 4);
        for letters in case.letters(&compiled, &trace) {
            let count = case.random.rng.u64(..40);
            (0..=count).for_each(|_| _ = slow.step(&letters, 0));
            fast.step(&letters, 0);
            fast.repeat(&letters, 0, count);
        }
        assert_eq!(slow.report(false).to_string(), fast.report(false).to_string(), "{}", case.text);
    }
}

fn streamed(compiled: &Compiled<'_>, batches: &[&[Vec<u64>]]) -> Vec<Option<bool>> {
    let definition = compiled.definition;
    let (mut stream, mut stretches) = (Stream::new(&definition.parts[0]), Vec::new());
    batches
        .iter()
        .for_each(|batch| stream.feed(&batch.concat(), definition.letters, &mut stretches));
    stream.finish(definition.is_finite, &mut stretches);
    assert!(stretches.windows(2).all(|pair| pair[0].holds != pair[1].holds));
    let mut verdicts = Vec::new();
    stretches.iter().for_each(|stretch| verdicts.resize(stretch.last as usize + 1, stretch.holds));
    verdicts
}

#[test]
fn a_stream_agrees_with_the_evaluator_at_every_step() {
    for seed in 0..3000 {
        let (mut case, arena) = (Case::new(seed), Arena::new());
        let compiled = compile_whole(&case.spec, &SpecFile::default(), &arena);
        let mut trace = case.random.trace(Logic::Ltlf, 20);
        // Now and then, so many steps wait that their verdicts come in bursts.
        if seed % 150 < 2 {
            trace.push(150_000);
            case.spec
                .formulas
                .signals()
                .for_each(|(id, _)| trace.set(id, case.random.rng.u64(..2)));
            trace.push(2);
        }
        let letters = case.letters(&compiled, &trace);
        let size = case.random.rng.usize(1..8) + letters.len() / 30;
        let verdicts = streamed(&compiled, &Vec::from_iter(letters.chunks(size)));
        assert_eq!(verdicts.len(), letters.len(), "{}", case.text);
        let is_finite = case.spec.logic == Logic::Ltlf;
        let whole = if is_finite { trace } else { case.continued(&trace, trace.steps()) };
        let truths = Evaluation::new(&case.spec.formulas, &[case.formula], &whole).unwrap();
        for (step, verdict) in (0..).zip(verdicts).filter(|(_, it)| is_finite || it.is_some()) {
            assert_eq!(verdict, truths.at(case.formula, step), "{} at {step}", case.text);
        }
    }
}

#[test]
fn benchmarks_come_near_their_aim() {
    let shape =
        Random { length: 8, past: 0.2, bound: Some(3), logic: Logic::Ltlf, ..Random::default() };
    for method in [Method::Progression, Method::Sat] {
        let [satisfied, violated] = [Aim::Satisfy, Aim::Violate].map(|aim| {
            let verdicts = (0..25).flat_map(|seed| {
                let (formulas, formula) = shape.formula(seed);
                Benchmark::new(&formulas, formula, 20, (method, aim), seed).unwrap().verdicts
            });
            verdicts.filter(|&holds| holds).count()
        });
        assert!(satisfied > 400 && violated < 100, "{method:?}: {satisfied}, {violated} of 500");
    }
}
