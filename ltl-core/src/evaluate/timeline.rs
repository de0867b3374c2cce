//! A value at each position of a trace, stored as runs.
//!
//! On a lasso the stored positions end with one turn of the loop, and later ones repeat that turn.

use std::cell::Cell;

use super::Error;

/// The most runs that one subformula may have.
const MAX_RUNS: usize = 1 << 25;

/// Which positions a timeline stores.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// Positions `0..stored` are stored.
    pub stored: u64,
    /// The last `period` of them repeat for ever. With none, the trace ends there.
    pub period: Option<u64>,
}

impl Extent {
    pub fn cover(self, other: Self) -> Self {
        Self { stored: self.stored.max(other.stored), ..self }
    }

    /// For a value that depends on up to `steps` earlier positions, and so repeats that much later.
    pub fn delayed(self, steps: u64) -> Self {
        Self { stored: self.stored + self.period.map_or(0, |_| steps), ..self }
    }

    /// The stored position that `position` repeats, if the trace has it.
    fn fold(self, position: u64) -> Option<u64> {
        let Some(beyond) = position.checked_sub(self.stored) else {
            return Some(position);
        };
        self.period.map(|period| self.stored - period + beyond % period)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Timeline<T> {
    pub extent: Extent,
    first: T,
    /// Each position whose value differs from the one before, in order.
    changes: Vec<(u64, T)>,
    /// How many changes the last lookup passed. Most lookups are near the one before.
    last_passed: Cell<usize>,
}

impl<T: Copy + PartialEq> Timeline<T> {
    pub fn constant(extent: Extent, value: T) -> Self {
        Self { extent, first: value, changes: Vec::new(), last_passed: Cell::new(0) }
    }

    pub fn change_count(&self) -> usize {
        self.changes.len()
    }

    /// The timeline of `value_at`, which may change only at `cuts`.
    pub fn sample(
        extent: Extent,
        mut cuts: Vec<u64>,
        value_at: impl Fn(u64) -> Result<T, Error>,
    ) -> Result<Self, Error> {
        cuts.retain(|&cut| 0 < cut && cut < extent.stored);
        cuts.sort();
        cuts.dedup();
        let mut timeline = Self::constant(extent, value_at(0)?);
        let mut current = timeline.first;
        for cut in cuts {
            let value = value_at(cut)?;
            if value != current {
                timeline.changes.push((cut, value));
                current = value;
            }
        }
        Ok(timeline)
    }

    /// The value at `position`, unless the trace has ended.
    #[inline]
    pub fn at(&self, position: u64) -> Option<T> {
        let position = self.extent.fold(position)?;
        Some(self.changes_until(position).last().map_or(self.first, |change| change.1))
    }

    #[inline]
    fn changes_until(&self, stored: u64) -> &[(u64, T)] {
        let reached = |change: &(u64, T)| change.0 <= stored;
        let mut count = self.last_passed.get();
        count += usize::from(self.changes.get(count).is_some_and(reached));
        let (passed, ahead) = self.changes.split_at(count);
        if !passed.last().is_none_or(reached) || ahead.first().is_some_and(reached) {
            count = self.changes.partition_point(reached);
        }
        self.last_passed.set(count);
        &self.changes[..count]
    }

    /// The first position after `position` with another value. A finite trace's end counts.
    fn run_end(&self, position: u64) -> Option<u64> {
        let stored = self.extent.fold(position)?;
        if let Some(change) = self.changes.get(self.changes_until(stored).len()) {
            return Some(position + (change.0 - stored));
        }
        let wrap = position + (self.extent.stored - stored);
        if self.at(wrap) != self.at(position) {
            return Some(wrap);
        }
        let loop_start = self.extent.fold(wrap)?;
        let change = self.changes.get(self.changes_until(loop_start).len())?;
        Some(wrap + (change.0 - loop_start))
    }

    /// Adds to `cuts` each position `i < limit` at which the value at `i + offset` changes, begins
    /// or ends.
    pub fn cuts(&self, offset: i64, limit: u64, cuts: &mut Vec<u64>) -> Result<(), Error> {
        if self.changes.is_empty() && offset == 0 {
            return Ok(());
        }
        let mut next = Some(offset.max(0) as u64);
        while let Some(position) = next {
            let cut = position.saturating_add_signed(-offset);
            if cut >= limit {
                break;
            }
            if cuts.len() >= MAX_RUNS {
                return Err(Error::TooLong);
            }
            if cut > 0 {
                cuts.push(cut);
            }
            next = self.run_end(position);
        }
        Ok(())
    }
}

impl Timeline<bool> {
    /// The first position from `from` on that has `value`.
    pub(crate) fn first_from(&self, from: u64, value: bool) -> Option<u64> {
        let found = if self.at(from)? == value { from } else { self.run_end(from)? };
        self.extent.fold(found).map(|_| found)
    }

    /// The last position up to `until`, which the trace has, that has `value`.
    pub(crate) fn last_until(&self, until: u64, value: bool) -> Option<u64> {
        let stored = self.extent.fold(until)?;
        if self.at(until)? == value {
            return Some(until);
        }
        let before_run = self.changes_until(stored).last().map(|change| change.0 - 1);
        if until == stored {
            return before_run;
        }
        // In a later turn of the loop: look in that turn, then back from the end of the one before.
        let loop_start = self.extent.fold(self.extent.stored)?;
        let in_loop = |found: &u64| *found >= loop_start;
        if let Some(found) = before_run.filter(in_loop) {
            return Some(found + (until - stored));
        }
        let found = self.last_until(self.extent.stored - 1, value)?;
        let turns_skipped = until - stored - self.extent.period?;
        Some(if in_loop(&found) { found + turns_skipped } else { found })
    }
}
