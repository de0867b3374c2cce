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

/// The minimal sets of up to `arity` of `rows` that have no position of `within` in common.
pub(super) fn unseen(rows: &[Bits], within: &Bits, arity: usize) -> Vec<Vec<usize>> {
    let mut miner = Miner { rows, within, found: Vec::new() };
    let all: Vec<usize> = (0..rows.len()).collect();
    for size in 1..=arity {
        miner.extend(&mut Vec::new(), within, &all, size);
    }
    miner.found
}

struct Miner<'a> {
    rows: &'a [Bits],
    within: &'a Bits,
    found: Vec<Vec<usize>>,
}

impl Miner<'_> {
    /// Finds those of exactly `size` that add some of `open` to `chosen`, which `common` has.
    fn extend(&mut self, chosen: &mut Vec<usize>, common: &Bits, open: &[usize], size: usize) {
        if chosen.len() + 1 == size {
            for &last in open.iter().filter(|&&it| !common.meets(&self.rows[it])) {
                let set = [chosen, &[last][..]].concat();
                if self.found.len() < MAX_SITUATIONS
                    && (0..chosen.len()).all(|at| self.is_seen_without(&set, at))
                {
                    self.found.push(set);
                }
            }
            return;
        }
        // One that adds nothing to those chosen is in no minimal set with them.
        let narrows =
            |it: &usize| common.meets(&self.rows[*it]) && !common.is_within(&self.rows[*it]);
        let open: Vec<usize> = open.iter().copied().filter(narrows).collect();
        for (at, &next) in open.iter().enumerate() {
            chosen.push(next);
            self.extend(chosen, &(common & &self.rows[next]), &open[at + 1..], size);
            chosen.pop();
        }
    }

    fn is_seen_without(&self, set: &[usize], left_out: usize) -> bool {
        self.within.iter().enumerate().any(|(word, &within)| {
            let others = set.iter().enumerate().filter(|&(at, _)| at != left_out);
            others.fold(within, |common, (_, &it)| common & self.rows[it][word]) != 0
        })
    }
}
