//! Confirms a counterexample with nothing of the search: its steps by the model itself, its fairness
//! by the definition, and its failure by the trace evaluator on the formulas as written.

use super::explore::Graph;
use super::product::Path;
use super::{Counterexample, Failure, Job, Model, NO_TASK, Reader};
use crate::evaluate::holds;
use crate::formula::{Decimal, Domain, Formula, Formulas, Logic, Range, Signal};
use crate::monitor::definition::{Clause, Definition, Values};
use crate::syntax::{Scope, Syntax};
use crate::trace::Trace;

/// A spec's formulas, read again from their text.
pub struct Written {
    formulas: Formulas,
    /// By clause.
    clauses: Vec<Formula>,
}

impl Written {
    pub fn new(definition: &Definition<'_>) -> Option<Self> {
        let mut formulas = Formulas::new();
        for signal in definition.signals {
            let domain = match signal.values {
                Values::Bool => Domain::Bool,
                Values::Enum(names) => {
                    Domain::Enum(names.iter().map(|&name| name.to_owned()).collect())
                }
                Values::Range(range) => {
                    let units =
                        [range.low, range.low + range.step * i128::from(range.top), range.step];
                    let [low, high, step] = units.map(|units| Decimal::new(units, range.scale));
                    Domain::Range(Range::new(low, high, step).ok()?)
                }
            };
            let array = signal.index.and(signal.name.rsplit_once('['));
            let name = array.map_or(signal.name, |(array, _)| array);
            formulas.declare(Signal { index: signal.index, ..Signal::new(name, domain) });
        }
        let mut scope = Scope::of(&formulas, Logic::Ltl);
        let read = |clause: &Clause<'_>| {
            scope.formula(&mut formulas, clause.expanded, Syntax::Native).ok()
        };
        let clauses = definition.clauses.iter().map(read).collect::<Option<_>>()?;
        Some(Self { formulas, clauses })
    }
}

impl<M: Model, R: Reader<M::State>> Job<'_, M, R> {
    pub fn replay(
        &self,
        (initial, written): &(Vec<M::State>, Option<Written>),
        graph: &Graph<M::State>,
        path: &Path,
        failure: Failure,
    ) -> Option<Counterexample<M>> {
        let states = Vec::from_iter(path.steps.iter().map(|step| graph.state(step.0).clone()));
        initial.contains(&states[0]).then_some(())?;
        let mut actions = Vec::new();
        let targets = states[1..].iter().chain(path.loop_start.map(|start| &states[start]));
        for ((state, target), (_, tasks)) in states.iter().zip(targets).zip(&path.steps) {
            let steps = self.checker.steps(state);
            if steps.is_empty() && state == target {
                break;
            }
            let is_it = |(action, next): &(_, _)| {
                next == target && tasks.is_none_or(|it| it == self.checker.tasks(action))
            };
            actions.push(steps.into_iter().find(is_it)?.0);
        }
        let mut run = Counterexample { failure, states, actions, loop_start: path.loop_start };
        if run.actions.len() + usize::from(run.loop_start.is_none()) < run.states.len() {
            // It stops at a dead end, which is shown once.
            run.states.truncate(run.actions.len() + 1);
            run.loop_start = Some(run.actions.len());
        }
        let is_confirmed = match run.failure {
            Failure::Requirement(clause) => {
                self.is_fair(&run)
                    && self.breaks(written.as_ref()?, clause, &run.states, run.loop_start)?
            }
            Failure::DeadEnd => self.checker.steps(run.states.last()?).is_empty(),
            Failure::Misreading(_) => true,
        };
        is_confirmed.then_some(run)
    }

    fn is_fair(&self, run: &Counterexample<M>) -> bool {
        let Some(start) = run.loop_start else { return true };
        let tasks = |state| {
            Vec::from_iter(self.checker.steps(state).iter().map(|step| self.checker.tasks(&step.0)))
        };
        let possible = Vec::from_iter(run.states[start..].iter().map(tasks));
        let acted =
            Vec::from_iter(run.actions[start..].iter().map(|action| self.checker.tasks(action)));
        let has = |all: &[[u8; 2]], kind: usize, task| {
            task == NO_TASK || all.iter().any(|it| it[kind] == task)
        };
        let mut all = possible.concat();
        all.sort_unstable();
        all.dedup();
        all.into_iter().all(|[weak, strong]| {
            (has(&acted, 0, weak) || !possible.iter().all(|here| has(here, 0, weak)))
                && has(&acted, 1, strong)
        })
    }

    /// Whether the run meets the assumptions and not `clause`. Under `ltl`, a path that does so
    /// whatever follows is judged with its last state repeated.
    pub fn breaks(
        &self,
        written: &Written,
        clause: &Clause<'_>,
        states: &[M::State],
        loop_start: Option<usize>,
    ) -> Option<bool> {
        let (mut trace, mut levels) = (Trace::new(), vec![0; self.definition.signals.len()]);
        for state in states {
            self.reader.levels(state, &mut levels).ok()?;
            written
                .formulas
                .signals()
                .zip(&levels)
                .for_each(|((id, _), &level)| trace.set(id, level));
            trace.push(1);
        }
        if !self.definition.is_finite {
            trace.loop_back_to(loop_start.unwrap_or(states.len() - 1) as u64);
        }
        let clauses = self.definition.clauses.iter().zip(&written.clauses);
        let mut judged =
            clauses.filter(|(other, _)| other.is_assumption || other.name == clause.name);
        Some(judged.all(|(other, &formula)| {
            holds(&written.formulas, formula, &trace) == Ok(other.is_assumption)
        }))
    }
}
