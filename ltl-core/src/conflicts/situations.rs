//! The shortest conjunctions of ingredients that no trace of a batch shows.
//!
//! This is the mining of minimal infrequent itemsets (Haglin and Manning, 2007), with positions for
//! transactions. Invariant: a conjunction is extended only while some position has it.

use crate::batch::Bits;
use crate::formula::{Connective, Formula, Formulas};

/// More than this many are not looked for.
const MAX_SITUATIONS: usize = 40_000;

/// Some ingredients hold together: at step 0, or at some step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Situation {
    pub at_start: bool,
    pub parts: Vec<Formula>,
}

impl Situation {
    pub fn formula(&self, formulas: &mut Formulas) -> Formula {
        let mut parts = Vec::new();
        for part in self.parts.iter().flat_map(|&it| formulas.chain(it, Connective::And)) {
            parts.extend((!parts.contains(&part)).then_some(part));
        }
        let all = formulas.all(parts);
        if self.at_start { all } else { formulas.eventually(all) }
    }
}

/// The minimal sets of up to `arity` of `rows` that have no position in common.
pub(super) fn unseen(rows: &[Bits], arity: usize) -> Vec<Vec<usize>> {
    let (seen, never): (Vec<usize>, Vec<usize>) = (0..rows.len()).partition(|&it| rows[it].any());
    let mut found: Vec<Vec<usize>> = never.into_iter().map(|it| vec![it]).collect();
    let mut overlaps = vec![Bits::empty(rows.len()); rows.len()];
    for (at, &first) in seen.iter().enumerate() {
        for &second in &seen[at + 1..] {
            let (f, g) = (&rows[first], &rows[second]);
            if !f.meets(g) {
                found.push(vec![first, second]);
            } else if !f.is_within(g) && !g.is_within(f) {
                overlaps[first].insert(second);
            }
        }
    }
    found.truncate(MAX_SITUATIONS);
    let mut miner = Miner { rows, overlaps: &overlaps, found };
    for size in 3..=arity {
        seen.iter().for_each(|&it| miner.extend(&mut vec![it], &rows[it], &overlaps[it], size));
    }
    miner.found
}

struct Miner<'a> {
    rows: &'a [Bits],
    /// By row: the later ones that it meets, with neither inside the other. A minimal set of three or
    /// more has only such pairs.
    overlaps: &'a [Bits],
    found: Vec<Vec<usize>>,
}

impl Miner<'_> {
    /// Finds those of exactly `size` that add some of `open` to `chosen`, which `common` has.
    fn extend(&mut self, chosen: &mut Vec<usize>, common: &Bits, open: &Bits, size: usize) {
        for next in open.members() {
            let row = &self.rows[next];
            chosen.push(next);
            match (chosen.len() == size, common.meets(row)) {
                (false, true) => {
                    self.extend(chosen, &(common & row), &(open & &self.overlaps[next]), size)
                }
                (true, false)
                    if self.found.len() < MAX_SITUATIONS
                        && (0..size - 1).all(|at| self.is_seen_without(chosen, at)) =>
                {
                    self.found.push(chosen.clone());
                }
                _ => {}
            }
            chosen.pop();
        }
    }

    fn is_seen_without(&self, set: &[usize], left_out: usize) -> bool {
        (0..self.rows[0].len()).any(|word| {
            let others = set.iter().enumerate().filter(|&(at, _)| at != left_out);
            others.fold(u64::MAX, |common, (_, &it)| common & self.rows[it][word]) != 0
        })
    }
}
