//! A trace under construction: shapes placed relative to the start of a segment.

use super::shapes::Shape;
use crate::patterns::Slot;

/// What each of [`Slot::ALL`] has at one step.
pub(super) type Step = [u64; 4];

#[derive(Clone, Default)]
pub(super) struct Scene {
    /// Each shape with its slot and first position. The segment starts at 0.
    marks: Vec<(Slot, i64, Shape)>,
    /// The position after all that is placed so far.
    pub end: i64,
    /// What holds where nothing is placed.
    pub background: Step,
    /// What a slot has instead before its first shape.
    pub prelude: Option<(Slot, u64)>,
    /// Whether L comes at the trace's first step, and not a step later.
    pub is_prompt: bool,
    pub ending: Ending,
}

/// What follows the last shape.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Ending {
    /// The background: for ever, or for one step of a finite trace.
    #[default]
    Quiet,
    /// All of it again, for ever.
    Repeat,
    /// A finite trace has its last step at this position.
    StopAt(i64),
}

impl Scene {
    /// With `shape` beginning at `begin`.
    pub fn at(mut self, begin: i64, slot: Slot, shape: &[u64]) -> Self {
        self.end = self.end.max(begin + shape.len() as i64);
        self.marks.push((slot, begin, shape.to_vec()));
        self
    }

    /// With `shape` after everything else, and `gap` steps between.
    pub fn then(self, gap: i64, slot: Slot, shape: &[u64]) -> Self {
        let begin = self.end + gap;
        self.at(begin, slot, shape)
    }

    /// With all of `other` moved by `offset`.
    pub fn with(self, offset: i64, other: &Self) -> Self {
        let end = self.end.max(other.end + offset);
        let place = |scene: Self, (slot, begin, shape): &(Slot, i64, Shape)| {
            scene.at(begin + offset, *slot, shape)
        };
        Self { end, ..other.marks.iter().fold(self, place) }
    }

    /// With all of `other` after everything else, and a step between.
    pub fn followed_by(self, other: &Self) -> Self {
        let offset = self.end + 1 - other.start();
        self.with(offset, other)
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    pub fn prompt(self) -> Self {
        Self { is_prompt: true, ..self }
    }

    /// The earliest position in use.
    pub fn start(&self) -> i64 {
        self.marks.iter().map(|&(_, begin, _)| begin).fold(0, i64::min)
    }

    /// The steps from position `from`, which is no later than [`start`](Self::start).
    pub fn steps(&self, from: i64) -> Vec<Step> {
        let last = if let Ending::StopAt(last) = self.ending { last } else { self.end };
        let mut steps = vec![self.background; (last + 1 - from).max(0) as usize];
        if let Some((slot, bits)) = self.prelude {
            let first = self.marks.iter().filter(|it| it.0 == slot).map(|it| it.1).min();
            let before = steps.iter_mut().take((first.unwrap_or(from) - from) as usize);
            before.for_each(|step| step[slot as usize] = bits);
        }
        for (slot, begin, shape) in &self.marks {
            for (step, bits) in steps.iter_mut().skip((begin - from) as usize).zip(shape) {
                step[*slot as usize] = *bits;
            }
        }
        steps
    }
}
