//! Replays counterexamples and passing runs through `#[traced]` code, and narrows the former.

use super::replay::Written;
use super::{Counterexample, Failure, Job, Model, Reader};
use crate::locate::probe::{self, Change};
use crate::locate::{Run, Spectrum, narrow};
use crate::monitor::{self, Verdict};

/// How many `cargo ltlcheck locate` asks for.
pub const COUNTEREXAMPLES: usize = 32;
const PASSING_RUNS: usize = 1000;

impl<M: Model, R: Reader<M::State>> Job<'_, M, R> {
    pub fn spectrum(&self, counterexamples: usize) -> Spectrum {
        // Those found first are near each other, and so are alike in more than the fault.
        let (report, graph) = self.search(counterexamples.max(COUNTEREXAMPLES) * 8);
        let (mut spectrum, written) = (Spectrum::default(), Written::new(self.definition));
        for run in spread(&report.counterexamples, counterexamples) {
            let visits = probe::watch(None, || self.follow(&run.states[0], &run.actions)).1;
            let avoids = |change: Change| {
                let states =
                    probe::watch(Some(change), || self.follow(&run.states[0], &run.actions)).0;
                states.is_some_and(|states| self.is_avoided(run, &states, written.as_ref()))
            };
            let critical = narrow(&visits, usize::MAX, avoids);
            spectrum.runs.push(Run {
                has_failed: true,
                touched: probe::elements(&visits),
                critical: Some(critical),
            });
        }
        let ends = Vec::from_iter(graph.ids());
        for &end in spread(&ends, PASSING_RUNS) {
            let states =
                Vec::from_iter(graph.path_to(end).into_iter().map(|id| graph.state(id).clone()));
            let action = |pair: &[M::State]| {
                self.checker.steps(&pair[0]).into_iter().find(|it| it.1 == pair[1])
            };
            let actions = Vec::from_iter(states.windows(2).filter_map(action).map(|step| step.0));
            if self.is_sound(&states) {
                let visits = probe::watch(None, || self.follow(&states[0], &actions)).1;
                spectrum.runs.push(Run {
                    has_failed: false,
                    touched: probe::elements(&visits),
                    critical: None,
                });
            }
        }
        spectrum
    }

    /// The states that `actions` lead through, as far as they are possible.
    fn follow(&self, start: &M::State, actions: &[M::Action]) -> Vec<M::State> {
        let (model, mut offered) = (self.checker.model, Vec::new());
        let mut states = vec![start.clone()];
        for action in actions {
            let state = &states[states.len() - 1];
            offered.clear();
            model.actions(state, &mut offered);
            match offered.contains(action).then(|| model.next_state(state, action)).flatten() {
                Some(next) => states.push(next),
                None => break,
            }
        }
        states
    }

    /// Whether the monitor finds nothing wrong with `states` so far, and they do not end stuck.
    fn is_sound(&self, states: &[M::State]) -> bool {
        let mut run = monitor::Run::new(self.definition, 0);
        let (mut memory, mut letters) =
            (vec![0; self.definition.memory], vec![0; self.definition.letters]);
        let is_stuck = |last| self.checker.forbids_dead_ends && self.checker.steps(last).is_empty();
        let is_allowed = states.iter().enumerate().all(|(step, state)| {
            self.reader.levels(state, run.levels()).is_ok() && {
                self.reader.letters(run.levels(), step == 0, &mut memory, &mut letters);
                run.step(&letters, 0) != Verdict::Violated
            }
        });
        is_allowed && !states.last().is_some_and(is_stuck)
    }

    /// Whether `states`, which the actions of `run` lead through after a change, are no such failure.
    fn is_avoided(
        &self,
        run: &Counterexample<M>,
        states: &[M::State],
        written: Option<&Written>,
    ) -> bool {
        let is_whole = states.len() == run.actions.len() + 1;
        let still_fails = match (&run.failure, run.loop_start, written) {
            (Failure::Requirement(clause), start, Some(written)) if is_whole => {
                let closes = match start {
                    Some(start) if states.len() > run.states.len() => {
                        states[start] == states[states.len() - 1]
                    }
                    Some(start) => self.checker.steps(&states[start]).is_empty(),
                    None => self.definition.is_finite,
                };
                closes
                    && self.breaks(written, clause, &states[..run.states.len()], start)
                        != Some(false)
            }
            _ => false,
        };
        !still_fails && self.is_sound(states)
    }
}

/// Up to `count` of `all`, evenly spaced from the first.
fn spread<T>(all: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(all.len());
    (0..count).map(move |place| &all[place * all.len() / count])
}
