//! The checker against the solver, on random small models.

use std::sync::Mutex;

use super::*;
use crate::arbitrary::Arbitrary;
use crate::compile::{Arena, Interpreter, MAX_TRANSITIONS, SpecFile, compile};
use crate::formula::{Domain, Formula, Logic, Range, Signal};
use crate::solver::{self, Options, Query, Verdict};
use crate::spec::{Role, Span, Spec};
use crate::syntax::{Scope, Syntax, print};

/// A task and a target.
type Edge = (usize, usize);

/// By state, the signals' levels and the edges.
#[derive(Debug)]
struct Machine(Vec<(Vec<u64>, Vec<Edge>)>);

impl Model for Machine {
    type State = usize;
    type Action = Edge;

    fn initial_states(&self) -> Vec<usize> {
        vec![0]
    }

    fn actions(&self, &state: &usize, actions: &mut Vec<Edge>) {
        actions.extend(&self.0[state].1);
    }

    fn next_state(&self, _: &usize, action: &Edge) -> Option<usize> {
        Some(action.1)
    }
}

impl Machine {
    fn random(random: &mut Arbitrary) -> Self {
        let Arbitrary { rng, formulas, .. } = random;
        let count = rng.usize(1..6);
        let state = |_| {
            let levels =
                Vec::from_iter(formulas.signals().map(|(_, it)| rng.u64(..=it.domain.top_level())));
            let edges = rng.usize(..4).max(rng.usize(..2));
            (levels, Vec::from_iter((0..edges).map(|_| (rng.usize(..3), rng.usize(..count)))))
        };
        Self((0..count).map(state).collect())
    }

    /// A formula whose traces are the runs. Task 0 is weakly fair and task 1 strongly, if asked.
    fn runs(&self, random: &mut Arbitrary, logic: Logic, fairness: [bool; 2]) -> Formula {
        let formulas = &mut random.formulas;
        let mut parts = vec!["at == 0".to_owned()];
        for (state, (levels, edges)) in self.0.iter().enumerate() {
            let values = formulas.signals().zip(levels).map(|((_, signal), &level)| {
                format!("{} == {}", signal.name, signal.domain.value(level).unwrap())
            });
            let moves = edges.iter().map(|(task, to)| format!("task == {task} & X(at == {to})"));
            let stays = if logic == Logic::Ltl {
                format!("task == 2 & X(at == {state})")
            } else {
                "wX false".to_owned()
            };
            let moves = moves.reduce(|some, more| some + " | " + &more).unwrap_or(stays);
            parts.push(format!(
                "G(at == {state} -> {} & ({moves}))",
                Vec::from_iter(values).join(" & ")
            ));
        }
        for (task, possible) in ["F G", "G F"].into_iter().enumerate().filter(|it| fairness[it.0]) {
            let states = (0..self.0.len())
                .filter(|&state| self.0[state].1.iter().any(|edge| edge.0 == task));
            let states = String::from_iter(states.map(|state| format!(" | at == {state}")));
            parts.push(format!("({possible}(false{states}) -> G F(task == {task}))"));
        }
        for name in ["at", "task"] {
            formulas.declare(Signal::new(
                name,
                Domain::Range(Range::new(0.into(), 7.into(), 1.into()).unwrap()),
            ));
        }
        Scope::of(formulas, logic).formula(formulas, &parts.join(" & "), Syntax::Native).unwrap()
    }
}

#[test]
fn the_checker_agrees_with_the_solver() {
    let mut outcomes = [0; 3];
    for seed in 0..1500 {
        let mut random = Arbitrary::new(seed);
        let logic = if seed % 5 == 4 { Logic::Ltlf } else { Logic::Ltl };
        let machine = Machine::random(&mut random);
        let required = random.conjuncts();
        let required = random.formulas.any(required.into_iter().take(2));
        let assumed = (seed % 4 == 1).then(|| random.conjuncts()[0]);
        let named = [("required", required)].into_iter().chain(assumed.map(|it| ("assumed", it)));
        let named = named.map(|(name, formula)| (name.to_owned(), formula, Span::default()));
        let mut spec = Spec::of_formulas("case", random.formulas.clone(), logic, named);
        spec.properties.iter_mut().skip(1).for_each(|property| property.role = Role::Assume);
        let most = if seed.is_multiple_of(7) { MAX_TRANSITIONS } else { 0 };
        let compiled =
            compile(&spec, &SpecFile::default(), most, Box::leak(Box::new(Arena::new())));

        let fairness = [0, 1].map(|_| logic == Logic::Ltl && random.rng.bool());
        let fair =
            |task: usize| move |action: &Edge| (action.0 == task && fairness[task]).then_some(task);
        let checker = machine.checker().threads(1).weak_fairness(fair(0)).strong_fairness(fair(1));
        let interpreter = Mutex::new(Interpreter::new(&compiled));
        let levels = |&state: &usize, levels: &mut [u64]| {
            levels.copy_from_slice(&machine.0[state].0);
            Ok(())
        };
        let letters = |levels: &[u64], is_first, memory: &mut [i128], letters: &mut [u64]| {
            letters.copy_from_slice(interpreter.lock().unwrap().letters(levels, is_first, memory));
        };
        let job =
            Job { checker: &checker, definition: compiled.definition, reader: (levels, letters) };
        let report = job.search(1 + seed as usize % 3).0;

        let case =
            format!("seed {seed}: {} on {machine:?}\n{report}", print(&spec.formulas, required));
        let mut conjuncts =
            Vec::from_iter(assumed.into_iter().chain([machine.runs(&mut random, logic, fairness)]));
        conjuncts.push(random.formulas.not(required));
        let [has_run, fails] = [conjuncts.len() - 1, conjuncts.len()].map(|count| {
            let query = Query { formulas: &random.formulas, conjuncts: &conjuncts[..count], logic };
            matches!(solver::solve(query, &Options::default()).verdict, Verdict::Sat(_))
        });
        assert_eq!(report.limit, None, "{case}");
        // A path that has failed whatever follows counts even if it cannot end.
        let is_unended = |run: &Counterexample<Machine>| {
            !machine.0[run.states[run.states.len() - 1]].1.is_empty()
        };
        if logic == Logic::Ltlf && report.counterexamples.iter().any(is_unended) {
            continue;
        }
        assert_eq!(
            (!report.counterexamples.is_empty(), report.has_no_run),
            (fails, !has_run),
            "{case}"
        );
        outcomes[usize::from(fails) + usize::from(has_run)] += 1;
    }
    assert!(outcomes[0] > 100 && outcomes[1] > 400 && outcomes[2] > 300, "{outcomes:?}");
}
