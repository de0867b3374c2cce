//! Complete traces: finite runs and lassos, stored as each signal's changes.

use crate::formula::{Formulas, Logic, SignalId, Value};

/// A value for every signal at every step.
///
/// Values are kept as levels of the signal's [`Domain`](crate::formula::Domain). A signal that was
/// never set is at level 0: `false`, the first variant or the least number.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    steps: u64,
    loop_start: Option<u64>,
    /// By signal, in order of step. Neighbours differ in level.
    changes: Vec<Vec<Change>>,
}

/// A signal takes `level` from `step` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The first step with the new level.
    pub step: u64,
    /// The new level.
    pub level: u64,
}

impl Trace {
    /// A trace with no steps yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `signal` for the steps pushed from now on.
    pub fn set(&mut self, signal: SignalId, level: u64) {
        if self.changes.len() <= signal.index() {
            self.changes.resize_with(signal.index() + 1, Vec::new);
        }
        let changes = &mut self.changes[signal.index()];
        changes.pop_if(|last| last.step == self.steps);
        if changes.last().map_or(0, |last| last.level) != level {
            changes.push(Change { step: self.steps, level });
        }
    }

    /// Appends `count` steps with the values last set.
    pub fn push(&mut self, count: u64) {
        self.steps = self.steps.saturating_add(count);
    }

    /// Makes the trace a lasso, whose last step is followed by step `start`.
    pub fn loop_back_to(&mut self, start: u64) {
        self.loop_start = Some(start);
    }

    /// How many steps it has, a loop counting once.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The step that follows the last, in a lasso.
    pub fn loop_start(&self) -> Option<u64> {
        self.loop_start
    }

    /// The logic whose traces have this shape.
    pub fn logic(&self) -> Logic {
        if self.loop_start.is_some() { Logic::Ltl } else { Logic::Ltlf }
    }

    /// Where `signal` changes, starting from level 0.
    pub fn changes(&self, signal: SignalId) -> &[Change] {
        let changes = self.changes.get(signal.index()).map_or(&[][..], Vec::as_slice);
        &changes[..changes.partition_point(|change| change.step < self.steps)]
    }

    /// The level of `signal` at `step`, which is less than [`steps`](Self::steps).
    pub fn level(&self, signal: SignalId, step: u64) -> u64 {
        let changes = self.changes(signal);
        let reached = changes.partition_point(|change| change.step <= step);
        changes[..reached].last().map_or(0, |change| change.level)
    }

    /// The value of `signal` at `step`, unless its level is outside its domain.
    pub fn value<'a>(
        &self,
        formulas: &'a Formulas,
        signal: SignalId,
        step: u64,
    ) -> Option<Value<'a>> {
        formulas[signal].domain.value(self.level(signal, step))
    }

    /// The stretches over which none of `signals` changes, with a cut at the loop's start.
    pub fn runs(&self, signals: &[SignalId]) -> Vec<std::ops::Range<u64>> {
        let changes = signals.iter().flat_map(|&signal| self.changes(signal));
        let mut cuts: Vec<u64> = changes.map(|change| change.step).collect();
        cuts.extend([0, self.loop_start.unwrap_or(0), self.steps]);
        cuts.sort_unstable();
        cuts.dedup();
        cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}
