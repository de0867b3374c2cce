//! Where each step of each trace lies in one long row of bits, and the operators on such rows.
//!
//! A trace lies with its last step lowest, so that `U` is the carry of an addition. Below it is one
//! spare bit, which stops carries from the trace before and, in a lasso, stands for the step that
//! follows the last. Lassos of one period share whole words, so one shift fills all their spare
//! bits. Invariant: a row is zero wherever there is no step.

use std::ops::Range;

use super::{Bits, Operators};
use crate::formula::Connective;

/// A shift by more steps than this goes bit by bit.
const MAX_REPEATED_SHIFT: u32 = 32;

/// The length of a trace, and of its loop if it has one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub steps: usize,
    pub period: Option<usize>,
}

/// The positions of some traces.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// By trace: the bit of its step 0, and its shape.
    traces: Vec<(usize, Shape)>,
    /// The words that hold the lassos of each period.
    periods: Vec<(Range<usize>, usize)>,
    steps: Bits,
    firsts: Bits,
    spares: Bits,
}

impl Layout {
    pub(super) fn new(shapes: &[Shape]) -> Self {
        let mut order: Vec<usize> = (0..shapes.len()).collect();
        order.sort_by_key(|&trace| shapes[trace].period);
        let mut traces: Vec<_> = shapes.iter().map(|&shape| (0, shape)).collect();
        let (mut periods, mut len) = (Vec::new(), 0);
        for alike in order.chunk_by(|&a, &b| shapes[a].period == shapes[b].period) {
            let first_word = len / 64;
            for &trace in alike {
                traces[trace].0 = len + shapes[trace].steps;
                len = traces[trace].0 + 1;
            }
            len = len.next_multiple_of(64);
            periods.extend(shapes[alike[0]].period.map(|period| (first_word..len / 64, period)));
        }
        let [mut steps, mut firsts, mut spares] = [(); 3].map(|()| Bits::empty(len));
        for &(first, shape) in &traces {
            steps.fill(first + 1 - shape.steps..first + 1);
            firsts.insert(first);
            spares.insert(first - shape.steps);
        }
        Self { traces, periods, steps, firsts, spares }
    }

    /// Room for this many copies of each trace.
    pub fn repeated(&self, copies: usize) -> Self {
        Self::new(
            &self.traces.iter().flat_map(|&(_, shape)| vec![shape; copies]).collect::<Vec<_>>(),
        )
    }

    /// `row`, in each copy of its trace that `repeated` has.
    pub fn repeat(&self, row: &Bits, repeated: &Self) -> Bits {
        let copies = repeated.traces.len() / self.traces.len().max(1);
        if copies == 1 {
            return row.clone();
        }
        let mut out = repeated.nowhere();
        for (at, &(first, shape)) in repeated.traces.iter().enumerate() {
            let held = (0..shape.steps).filter(|step| row.has(self.first(at / copies) - step));
            held.for_each(|step| out.insert(first - step));
        }
        out
    }

    /// Every position.
    pub fn steps(&self) -> &Bits {
        &self.steps
    }

    /// Step 0 of every trace.
    pub fn firsts(&self) -> &Bits {
        &self.firsts
    }

    /// The row with no position.
    pub fn nowhere(&self) -> Bits {
        Bits::empty(self.steps.len() * 64)
    }

    /// The bit of step 0 of `trace`. Step `i` is `i` lower.
    pub fn first(&self, trace: usize) -> usize {
        self.traces[trace].0
    }

    /// The traces at whose step 0 `row` holds.
    pub fn verdicts(&self, row: &Bits) -> Bits {
        Bits::of(self.traces.iter().map(|&(first, _)| row.has(first)))
    }

    /// Adds to `out`, in each lasso's spare bit, what `f` is at the start of its loop.
    fn wrap(&self, f: &[u64], out: &mut [u64]) {
        let word = |at: usize| u128::from(f.get(at).copied().unwrap_or(0));
        for (words, period) in &self.periods {
            for at in words.clone() {
                let from = at + period / 64;
                let pair = word(from + 1) << 64 | word(from);
                out[at] |= (pair >> (period % 64)) as u64 & self.spares[at];
            }
        }
    }

    /// Sets `out` to `X f`.
    pub(crate) fn next_into(&self, f: &[u64], out: &mut [u64]) {
        out.copy_from_slice(f);
        self.wrap(f, out);
        let mut carry = 0;
        for (word, steps) in out.iter_mut().zip(self.steps.iter()) {
            (*word, carry) = ((*word << 1 | carry) & steps, *word >> 63);
        }
    }

    /// Sets `out` to `f U g`. `scratch` is as long as a row.
    pub(crate) fn until_into(&self, f: &[u64], g: &[u64], out: &mut [u64], scratch: &mut [u64]) {
        if self.periods.is_empty() {
            return spread(f.iter().copied().zip(g.iter().copied()), |at, word| out[at] = word);
        }
        // One pass is right at the start of each loop, and a second takes that round to its end.
        spread(f.iter().copied().zip(g.iter().copied()), |at, word| out[at] = word);
        scratch.copy_from_slice(g);
        self.wrap(out, scratch);
        let seeded = f.iter().copied().zip(scratch.iter().copied());
        spread(seeded, |at, word| out[at] = word & self.steps[at]);
    }

    /// `X f`.
    pub fn next(&self, f: &Bits) -> Bits {
        let mut out = self.nowhere();
        self.next_into(f, &mut out);
        out
    }

    /// `f U g`.
    pub fn until(&self, f: &Bits, g: &Bits) -> Bits {
        let mut scratch = if self.periods.is_empty() { Bits::default() } else { self.nowhere() };
        let mut out = self.nowhere();
        self.until_into(f, g, &mut out, &mut scratch);
        out
    }

    fn yesterday(&self, f: &Bits) -> Bits {
        let above = f.iter().skip(1).chain([&0]);
        f.iter()
            .zip(above)
            .zip(self.steps.iter())
            .map(|((f, up), at)| (f >> 1 | up << 63) & at)
            .collect()
    }

    fn since(&self, f: &Bits, g: &Bits) -> Bits {
        let mut out = self.nowhere();
        let mirrored =
            f.iter().zip(g.iter()).rev().map(|(f, g)| (f.reverse_bits(), g.reverse_bits()));
        spread(mirrored, |at, word| out[f.len() - 1 - at] = word.reverse_bits());
        out
    }
}

impl Operators for Layout {
    type Row = Bits;

    fn everywhere(&self) -> &Bits {
        &self.steps
    }

    fn connect(&self, op: Connective, f: &Bits, g: &Bits) -> Bits {
        let within = |combine: fn(u64, u64) -> u64| {
            f.iter()
                .zip(g.iter())
                .zip(self.steps.iter())
                .map(|((&f, &g), at)| combine(f, g) & at)
                .collect()
        };
        match op {
            Connective::And => f & g,
            Connective::Or => f | g,
            Connective::Xor => f.zip(g, |a, b| a ^ b),
            Connective::Implies => within(|a, b| !a | b),
            Connective::Iff => within(|a, b| !(a ^ b)),
        }
    }

    fn shifted(&self, f: &Bits, by: u32, forward: bool) -> Bits {
        if by <= MAX_REPEATED_SHIFT {
            let step = if forward { Self::next } else { Self::yesterday };
            return match by {
                0 => f.clone(),
                _ => (1..by).fold(step(self, f), |f, _| step(self, &f)),
            };
        }
        let mut out = self.nowhere();
        for &(first, Shape { steps, period }) in &self.traces {
            for step in 0..steps {
                let target = match (forward, step + by as usize) {
                    (false, _) => step.checked_sub(by as usize),
                    (true, later) if later < steps => Some(later),
                    (true, later) => period.map(|it| steps - it + (later - steps) % it),
                };
                if target.is_some_and(|target| f.has(first - target)) {
                    out.insert(first - step);
                }
            }
        }
        out
    }

    fn unbounded(&self, f: &Bits, g: &Bits, forward: bool) -> Bits {
        if forward { self.until(f, g) } else { self.since(f, g) }
    }
}

/// Gives `put` each word of the row that holds where `g` does, and upward from there through `f`.
#[inline]
fn spread(words: impl Iterator<Item = (u64, u64)>, mut put: impl FnMut(usize, u64)) {
    let mut carry = false;
    for (at, (f, g)) in words.enumerate() {
        let sum;
        (sum, carry) = (f | g).carrying_add(g, carry);
        put(at, g | f & !sum);
    }
}
