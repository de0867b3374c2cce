//! One pass over formulas in order of size.
//!
//! Invariant: up to size `exhausted`, every formula behaves on the chosen traces as some formula that
//! was tried does, which is no larger. Behaviours are told apart by a 128-bit hash.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::Sample;
use crate::batch::{Batch, Bits, Layout};
use crate::evaluate::Error;
use crate::formula::{Formula, Formulas};
use crate::inquiry::Inquiry;

/// The words that the rows and hashes of one pass may take.
const MAX_WORDS: usize = 1 << 27;

/// What trying a formula costs beside its row, in words.
const OVERHEAD: u64 = 8;

/// How much more promising a formula is for being right on all of one side.
const PURITY: f32 = 3.0;

/// How many formulas of each size stand by for when no pass succeeds.
const FEATURES: usize = 24;

/// A formula, over earlier ones that are given by size and rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Entry {
    Atom(Formula),
    Unary(Prefix, Place),
    Binary(Infix, Place, Place),
}

type Place = (u8, u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Prefix {
    Not,
    Eventually,
    Always,
    Next,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Infix {
    And,
    Or,
    Implies,
    Until,
}

/// The formulas of one size, the most promising first.
#[derive(Default)]
struct Level {
    entries: Vec<Entry>,
    rows: Vec<u64>,
}

pub(super) struct Beam<'a> {
    sample: &'a Sample<'a>,
    layout: Layout,
    atoms: Vec<Bits>,
    /// Step 0 of the good traces and of the bad ones, and how many there are.
    sides: [(Bits, u32); 2],
    width: usize,
    /// By size.
    levels: Vec<Level>,
    seen: FxHashSet<u128>,
    pub work: u64,
    pub exhausted: usize,
    /// Whether a budget ran out.
    pub is_stopped: bool,
}

impl<'a> Beam<'a> {
    pub fn new(
        formulas: &Formulas,
        sample: &'a Sample<'a>,
        chosen: &[usize],
        width: usize,
    ) -> Result<Self, Error> {
        let traces: Vec<_> = chosen.iter().map(|&at| sample.traces[at]).collect();
        let batch = Batch::new(formulas, &sample.atoms, &traces)?;
        let layout = batch.layout().clone();
        let mut sides = [(); 2].map(|()| (layout.nowhere(), 0));
        for (place, &at) in chosen.iter().enumerate() {
            let side = &mut sides[usize::from(!sample.labels.has(at))];
            side.0.insert(layout.first(place));
            side.1 += 1;
        }
        let atoms = sample.atoms.iter().map(|&atom| batch.row(formulas, atom)).collect();
        let (levels, seen) = (vec![Level::default()], FxHashSet::default());
        Ok(Self {
            sample,
            layout,
            atoms,
            sides,
            width,
            levels,
            seen,
            work: 0,
            exhausted: 0,
            is_stopped: false,
        })
    }

    /// The first formula of up to `largest` that separates the chosen traces, with its size.
    pub fn search(
        &mut self,
        largest: usize,
        budget: u64,
        inquiry: &Inquiry,
    ) -> Option<(Entry, usize)> {
        let words = self.layout.steps().len();
        let [mut row, mut wrapped, mut scratch] = [(); 3].map(|()| self.layout.nowhere());
        let (mut is_complete, mut stored) = (true, 0);
        for size in 1..=largest {
            // Nothing is built on the last size, and all of the first two are kept.
            let room = if size <= 2 { usize::MAX } else { self.width };
            let mut kept = BinaryHeap::new();
            let (entries, are_all) = self.entries(size);
            let mut has_dropped = false;
            for (at, entry) in entries.enumerate() {
                self.work += words as u64 + OVERHEAD;
                if at % 1024 == 0 {
                    let memory = stored + kept.len() * (words + 4) + self.seen.len() * 4;
                    self.is_stopped =
                        self.work > budget || memory > MAX_WORDS || inquiry.expired().is_some();
                    if self.is_stopped {
                        return None;
                    }
                }
                self.evaluate(entry, &mut row, &mut scratch);
                if size < largest && !self.seen.insert(hash(&row)) {
                    continue;
                }
                let accepted = self.accepted(&row);
                if (self.sides[0].1 - accepted[0] + accepted[1]) as usize <= self.sample.slack {
                    return Some((entry, size));
                }
                if size < largest {
                    kept.push((
                        Reverse(self.promise(accepted, &mut row, &mut wrapped, &mut scratch)),
                        at,
                        entry,
                    ));
                    has_dropped |= kept.len() > room && kept.pop().is_some();
                }
            }
            is_complete &= are_all;
            self.exhausted = if is_complete { size } else { self.exhausted };
            is_complete &= !has_dropped;
            let mut level = Level::default();
            for (_, _, entry) in kept.into_sorted_vec() {
                self.evaluate(entry, &mut row, &mut scratch);
                level.entries.push(entry);
                level.rows.extend_from_slice(&row);
            }
            stored += level.rows.len();
            self.levels.push(level);
        }
        None
    }

    /// The formulas of this size to try, and whether those are all that the levels give. Two operands
    /// go together only if the product of their ranks is small.
    fn entries(&self, size: usize) -> (impl Iterator<Item = Entry> + use<>, bool) {
        let counts: Vec<u32> = self.levels.iter().map(|level| level.entries.len() as u32).collect();
        let most = u32::try_from(self.width).unwrap_or(u32::MAX);
        let splits: Vec<_> = (1..size - 1)
            .map(|left| [left, size - 1 - left].map(|it| (it as u8, counts[it])))
            .collect();
        // A proposition or its negation goes with anything.
        let reach = move |[left, right]: [Place; 2], rank: u32| match left.0.min(right.0) {
            1 | 2 => right.1,
            _ => right.1.min(most / (rank + 1)),
        };
        let are_all = splits
            .iter()
            .all(|&split| split[0].1 == 0 || reach(split, split[0].1 - 1) == split[1].1);

        let atoms = if size == 1 { self.sample.atoms.clone() } else { Vec::new() };
        let unary = (0..counts[size - 1]).flat_map(move |rank| {
            let ops = [Prefix::Not, Prefix::Eventually, Prefix::Always, Prefix::Next];
            ops.map(|op| Entry::Unary(op, (size as u8 - 1, rank)))
        });
        let binary = splits.into_iter().flat_map(move |split @ [left, right]| {
            let pairs = (0..left.1)
                .flat_map(move |f| (0..reach(split, f)).map(move |g| ((left.0, f), (right.0, g))));
            pairs.flat_map(|(f, g)| {
                let ops = &[Infix::And, Infix::Or, Infix::Implies, Infix::Until]
                    [if f < g { 0 } else { 2 }..];
                ops.iter().map(move |&op| Entry::Binary(op, f, g))
            })
        });
        (atoms.into_iter().map(Entry::Atom).chain(unary).chain(binary), are_all)
    }

    fn evaluate(&self, entry: Entry, out: &mut [u64], scratch: &mut [u64]) {
        let (layout, words) = (&self.layout, out.len());
        let row = |(size, rank): Place| {
            &self.levels[usize::from(size)].rows[rank as usize * words..][..words]
        };
        let steps: &[u64] = layout.steps();
        match entry {
            Entry::Atom(atom) => {
                let at = self.sample.atoms.iter().position(|&it| it == atom).unwrap_or(0);
                out.copy_from_slice(&self.atoms[at]);
            }
            Entry::Unary(Prefix::Not, f) => combine(out, steps, row(f), |at, f| at & !f),
            Entry::Unary(Prefix::Next, f) => layout.next_into(row(f), out),
            Entry::Unary(Prefix::Eventually, f) => layout.until_into(steps, row(f), out, scratch),
            Entry::Unary(Prefix::Always, f) => {
                layout.until_into(
                    steps,
                    &steps.iter().zip(row(f)).map(|(at, f)| at & !f).collect::<Vec<_>>(),
                    out,
                    scratch,
                );
                out.iter_mut().zip(steps).for_each(|(word, at)| *word ^= at);
            }
            Entry::Binary(Infix::And, f, g) => combine(out, row(f), row(g), |f, g| f & g),
            Entry::Binary(Infix::Or, f, g) => combine(out, row(f), row(g), |f, g| f | g),
            Entry::Binary(Infix::Implies, f, g) => {
                combine(out, row(f), row(g), |f, g| f & !g);
                out.iter_mut().zip(steps).for_each(|(word, at)| *word ^= at);
            }
            Entry::Binary(Infix::Until, f, g) => layout.until_into(row(f), row(g), out, scratch),
        }
    }

    /// How many good and bad traces `row` holds on.
    fn accepted(&self, row: &[u64]) -> [u32; 2] {
        self.sides
            .each_ref()
            .map(|(side, _)| side.iter().zip(row).map(|(at, word)| (at & word).count_ones()).sum())
    }

    /// How well the labels correlate with the formula, or with `F` or `G` of it. One that is right
    /// on all of one side can be a conjunct or disjunct as it is, and counts for more.
    fn promise(
        &self,
        accepted: [u32; 2],
        row: &mut [u64],
        wrapped: &mut [u64],
        scratch: &mut [u64],
    ) -> u32 {
        let [good, bad] = self.sides.each_ref().map(|side| side.1 as f32);
        let correlation = |accepted: [u32; 2]| {
            let [hits, misses] = accepted.map(|it| it as f32);
            let is_pure = [hits, misses].contains(&0.0) || hits == good || misses == bad;
            (if is_pure { PURITY } else { 1.0 }) * (hits * bad - misses * good).powi(2)
                / ((hits + misses) * (good + bad - hits - misses)).max(1.0)
        };
        let mut best = correlation(accepted);
        for _ in 0..2 {
            self.layout.until_into(self.layout.steps(), row, wrapped, scratch);
            best = best.max(0.95 * correlation(self.accepted(wrapped)));
            row.iter_mut().zip(self.layout.steps().iter()).for_each(|(word, at)| *word ^= at);
        }
        best.to_bits()
    }

    /// It recurses as deep as the formula's size.
    pub fn formula(&self, formulas: &mut Formulas, entry: Entry) -> Formula {
        let mut at = |(size, rank): Place| {
            self.formula(formulas, self.levels[usize::from(size)].entries[rank as usize])
        };
        match entry {
            Entry::Atom(atom) => atom,
            Entry::Unary(op, f) => {
                let f = at(f);
                [Formulas::not, Formulas::eventually, Formulas::always, Formulas::next][op as usize](
                    formulas, f,
                )
            }
            Entry::Binary(op, f, g) => {
                let (f, g) = (at(f), at(g));
                [Formulas::and, Formulas::or, Formulas::implies, Formulas::until][op as usize](
                    formulas, f, g,
                )
            }
        }
    }

    /// The most promising formulas of each size.
    pub fn features(&self, formulas: &mut Formulas) -> Vec<Formula> {
        let best = self.levels.iter().flat_map(|level| level.entries.iter().take(FEATURES));
        best.map(|&entry| self.formula(formulas, entry)).collect()
    }
}

#[inline]
fn combine(out: &mut [u64], f: &[u64], g: &[u64], op: impl Fn(u64, u64) -> u64) {
    out.iter_mut().zip(f.iter().zip(g)).for_each(|(word, (&f, &g))| *word = op(f, g));
}

/// Two independent lanes of multiplying and folding.
fn hash(row: &[u64]) -> u128 {
    let mix = |state: u64, word: u64, factor: u64| {
        let product = u128::from(state ^ word) * u128::from(factor);
        (product >> 64) as u64 ^ product as u64
    };
    let start = (0x243F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344);
    let (a, b) = row.iter().fold(start, |(a, b), &word| {
        (mix(a, word, 0x9E37_79B9_7F4A_7C15), mix(b, word, 0xC2B2_AE3D_27D4_EB4F))
    });
    u128::from(a) << 64 | u128::from(b)
}
