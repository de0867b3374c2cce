//! The monitor that needs nothing but its own few words of memory.

use super::definition::{Part, Table, Transition};
use super::reading::Misreading;
use super::{Ending, Observe, Specification, Storage, Verdict};

/// Runs a spec all of whose parts are tables: no allocation, no `std`, and no explanations.
///
/// Using it with a spec that has any other part is a compile error. Unlike
/// [`Monitor`](super::Monitor), it does nothing when dropped: ask for [`ending`](Self::ending).
pub struct TableMonitor<S: Specification> {
    /// By part.
    rows: S::Letters,
    memory: S::Memory,
    has_started: bool,
}

impl<S: Specification> TableMonitor<S> {
    /// A monitor that has seen no step.
    pub fn new() -> Self {
        const {
            let mut parts = S::PROPERTY.definition.parts;
            while let [part, rest @ ..] = parts {
                assert!(
                    part.table.is_some() || part.trigger.is_some(),
                    "a property of this spec is too large for a table; use `Monitor`"
                );
                parts = rest;
            }
        }
        Self { rows: Storage::zeroed(), memory: Storage::zeroed(), has_started: false }
    }

    /// Reads one step, and judges the assumptions and requirements together.
    #[inline]
    pub fn step<State: ?Sized>(&mut self, state: &State) -> Result<Verdict, Misreading>
    where
        S: Observe<State>,
    {
        let (mut levels, mut letters) = (S::Levels::zeroed(), S::Letters::zeroed());
        S::observe(S::PROPERTY.definition, state, levels.as_mut())?;
        (S::PROPERTY.letters)(
            levels.as_ref(),
            !self.has_started,
            self.memory.as_mut(),
            letters.as_mut(),
        );
        self.has_started = true;
        let (mut is_violated, mut is_pending) = (false, false);
        for (part, row) in S::PROPERTY.definition.parts.iter().zip(self.rows.as_mut()) {
            let Some(table) = judging(part) else { continue };
            let bits = table.transitions[(*row + letters.as_ref()[part.letter]) as usize];
            let next = Transition::unpack(bits).row;
            *row = next as u64;
            if next < table.decided {
                is_pending = true;
            } else {
                is_violated |= table.state(next).verdict == Verdict::Violated;
            }
        }
        Ok(match (is_violated, is_pending) {
            (true, _) => Verdict::Violated,
            (_, true) => Verdict::Pending,
            _ => Verdict::Satisfied,
        })
    }

    /// How the run stands if it ends now. One with no steps is [`Ending::Open`].
    pub fn ending(&self) -> Ending {
        let least = if self.has_started { Ending::Held } else { Ending::Open };
        self.endings().map(|(_, ending)| ending).fold(least, Ending::min)
    }

    /// The name of the first assumption or requirement that fails if the run ends now.
    pub fn culprit(&self) -> Option<&'static str> {
        let worst = self.endings().min_by_key(|&(_, ending)| ending);
        worst.filter(|(_, ending)| ending.is_failure()).map(|(name, _)| name)
    }

    fn endings(&self) -> impl Iterator<Item = (&'static str, Ending)> {
        let definition = S::PROPERTY.definition;
        definition.parts.iter().zip(self.rows.as_ref()).filter_map(|(part, &row)| {
            Some((definition.clauses[part.clause].name, judging(part)?.state(row as usize).ending))
        })
    }
}

#[inline]
fn judging<'a>(part: &'a Part<'a>) -> Option<&'a Table<'a>> {
    part.table.as_ref().filter(|_| part.trigger.is_none())
}

impl<S: Specification> Default for TableMonitor<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Specification> Clone for TableMonitor<S> {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), memory: self.memory.clone(), has_started: self.has_started }
    }
}
