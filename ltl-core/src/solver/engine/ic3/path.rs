//! The run that the search is on, and whether it has closed a fair loop.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::solver::engine::stepper::{Cube, Step};
use crate::solver::meter::{Meter, Stop};

/// How many earlier states a new one is compared with. An equal one is found at any distance.
const LOOKBACK: usize = 64;

struct Entry {
    state: Cube,
    /// Of the step that led here.
    inputs: Vec<u32>,
    /// Each wait of that step, with the step since which it has gone on; the oldest first.
    waiting: Vec<(u32, usize)>,
}

impl Entry {
    fn key(&self) -> u64 {
        FxBuildHasher.hash_one(&self.state.facts)
    }

    fn bytes(&self) -> usize {
        200 + 4 * (self.state.facts.len() + self.inputs.len()) + 16 * self.waiting.len()
    }
}

pub(super) struct Path {
    entries: Vec<Entry>,
    first_visits: FxHashMap<u64, usize>,
    bytes: usize,
    counted: usize,
}

impl Path {
    pub fn new(state: Cube) -> Self {
        let first = Entry { state, inputs: Vec::new(), waiting: Vec::new() };
        Self {
            bytes: first.bytes(),
            entries: vec![first],
            first_visits: FxHashMap::default(),
            counted: 0,
        }
    }

    /// The last state, until the first has died.
    pub fn state(&self) -> Option<&Cube> {
        self.entries.last().map(|entry| &entry.state)
    }

    /// What the last step waited for, the longest wait first.
    pub fn waiting(&self) -> impl Iterator<Item = u32> {
        self.entries.last().into_iter().flat_map(|entry| &entry.waiting).map(|waiting| waiting.0)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &[u32]> {
        self.entries[1..].iter().map(|entry| &entry.inputs[..])
    }

    /// Takes `step`. Returns a step that can follow it, such that no wait lasts the whole loop.
    pub fn advance(
        &mut self,
        mut step: Step,
        meter: &mut Meter<'_>,
    ) -> Result<Option<usize>, Stop> {
        let number = self.entries.len() - 1;
        let mut waiting = self.entries[number].waiting.clone();
        waiting.retain(|(wait, _)| step.waits.binary_search(wait).is_ok());
        let mut older: Vec<_> = waiting.iter().map(|waiting| waiting.0).collect();
        older.sort_unstable();
        step.waits.retain(|wait| older.binary_search(wait).is_err());
        waiting.extend(step.waits.iter().map(|&wait| (wait, number)));
        let fair_before = waiting.first().map_or(number + 1, |oldest| oldest.1);

        let entry = Entry { state: Cube::new(step.target), inputs: step.inputs, waiting };
        let first_visit = *self.first_visits.entry(entry.key()).or_insert(number + 1);
        let candidates = (0..fair_before)
            .rev()
            .take(LOOKBACK)
            .chain((first_visit < fair_before).then_some(first_visit));
        let loop_start =
            { candidates }.find(|&earlier| entry.state.is_subset(&self.entries[earlier].state));
        self.bytes += entry.bytes();
        meter.spend(entry.bytes() / 8)?;
        meter.resize(&mut self.counted, self.bytes)?;
        self.entries.push(entry);
        Ok(loop_start)
    }

    /// Leaves the last state, and those just before it that are `dead`.
    pub fn retreat(
        &mut self,
        dead: impl Fn(&Cube) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let mut leaving = self.entries.pop();
        while let Some(entry) = leaving {
            if self.first_visits.get(&entry.key()) == Some(&self.entries.len()) {
                self.first_visits.remove(&entry.key());
            }
            self.bytes -= entry.bytes();
            meter.spend(entry.bytes() / 8)?;
            leaving = self.entries.pop_if(|entry| dead(&entry.state));
        }
        Ok(())
    }
}
