//! All about a clash beyond its first core: further cores, and the least to drop to end it.
//!
//! What to drop is a cheapest hitting set of the cores, which are found only as they are needed
//! (Davies and Bacchus, 2011). Invariant: no cheaper set than `least` hits the known cores, and a
//! replayed trace breaks no premise outside `best`.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::hitting::{self, Ranks};
use super::prover::{Answer, Core, Prover};
use crate::formula::Formula;

/// The search for the least to drop is an extra, so it gets this many queries' worth of work.
const QUERIES_OF_WORK: u64 = 2;

/// `premises` rule out `goal`, or each other.
pub(super) struct Clash {
    pub goal: Option<Formula>,
    pub premises: Vec<usize>,
    /// Those known so far. There is at least one.
    pub cores: Vec<Core>,
}

impl Clash {
    /// Premises without which the goal can hold, and whether no such set is cheaper.
    pub fn least_to_drop(
        &mut self,
        prover: &mut Prover,
        ranks: &Ranks,
    ) -> Option<(Vec<usize>, bool)> {
        let deadline = prover.work_after(QUERIES_OF_WORK);
        let mut best: Option<Vec<usize>> = None;
        let mut least = Vec::from_iter(ranks.cheapest(self.cores[0].properties.iter().copied()));
        // The first round ends whatever it costs, so that there is something to suggest.
        while let Some(broken) =
            self.drop_more(prover, ranks, least, best.as_ref().map(|_| deadline))
        {
            let known = best.into_iter().chain([broken]).min_by_key(|set| ranks.cost(set))?;
            let cores: Vec<_> = self.cores.iter().map(|core| core.properties.clone()).collect();
            least = match hitting::cheapest(&cores, ranks, &known) {
                Some(cheaper) if ranks.cost(&cheaper) < ranks.cost(&known) => cheaper,
                found => return Some((known, found.is_some())),
            };
            best = Some(known);
        }
        best.map(|best| (best, false))
    }

    /// Adds to `dropped` until there is a trace, and gives those that the trace breaks.
    fn drop_more(
        &mut self,
        prover: &mut Prover,
        ranks: &Ranks,
        mut dropped: Vec<usize>,
        deadline: Option<u64>,
    ) -> Option<Vec<usize>> {
        while deadline.is_none_or(|deadline| prover.work_after(0) < deadline) {
            match self.without(prover, &dropped) {
                Answer::Sat(witness) => return Some(prover.broken(&dropped, &witness.trace)),
                Answer::Unsat(core) => dropped.push(ranks.cheapest(core.properties.into_iter())?),
                Answer::Unknown(_) => break,
            }
        }
        None
    }

    /// Goes on until `wanted` cores are known, by Reiter's tree of hitting sets (1987). Returns
    /// whether that was decided: either there are so many, or there are no others.
    pub fn find_cores(&mut self, prover: &mut Prover, wanted: usize) -> bool {
        let (mut pending, mut seen) = (VecDeque::from([Vec::new()]), FxHashSet::default());
        let mut enough: Vec<Vec<usize>> = Vec::new();
        while let Some(dropped) = pending.pop_front().filter(|_| self.cores.len() < wanted) {
            let is_dropped = |property: &usize| dropped.contains(property);
            if prover.exhausted().is_some() {
                return false;
            } else if enough.iter().any(|set| set.iter().all(is_dropped)) {
                continue;
            }
            let known = self.cores.iter().find(|core| !core.properties.iter().any(is_dropped));
            match known.cloned().map_or_else(|| self.without(prover, &dropped), Answer::Unsat) {
                Answer::Sat(witness) => enough.push(prover.broken(&dropped, &witness.trace)),
                Answer::Unknown(_) => return false,
                Answer::Unsat(core) => {
                    for property in core.properties {
                        let mut more = [&dropped[..], &[property]].concat();
                        more.sort_unstable();
                        pending.extend(seen.insert(more.clone()).then_some(more));
                    }
                }
            }
        }
        true
    }

    /// A core in the answer is minimal, and is now known.
    fn without(&mut self, prover: &mut Prover, dropped: &[usize]) -> Answer {
        let mut kept = self.premises.clone();
        kept.retain(|premise| !dropped.contains(premise));
        let mut answer = prover.ask(self.goal, &kept);
        if let Answer::Unsat(core) = &mut answer {
            *core = prover.shrink(self.goal, std::mem::take(core));
            self.cores.push(core.clone());
        }
        answer
    }
}
