//! One encoding and one SAT solver, kept alive across many queries about the same conjuncts.
//!
//! It only scouts. A trace is still to be replayed, and a core to be put to the portfolio, whose
//! members share nothing with it. So no verdict rests on state that has outlived its query.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::backend::Sparse;
use super::encoding::obligations::{Beyond, Growing, Horizon};
use super::engine::ic3::{self, Ending};
use super::meter::{Budget, Meter, Stop};
use super::{Options, Query};
use crate::formula::Formula;
use crate::trace::Trace;

const HORIZON: Horizon = Horizon { steps: 32, beyond: Beyond::Open };
/// Old goals slow the solver down, so it starts afresh once it has this many times its first size.
const GROWTH: usize = 4;

/// What a [`Session`] believes.
pub(crate) enum Hint {
    Trace(Trace),
    /// The indices of conjuncts that have no trace together.
    Core(Vec<usize>),
}

pub(crate) struct Session {
    /// The conjuncts that most queries have.
    usual: Vec<Formula>,
    live: Option<Live>,
}

struct Live {
    encoding: Growing,
    sat: Sparse,
    first_size: Option<usize>,
}

impl Session {
    pub fn new(usual: Vec<Formula>) -> Self {
        Self { usual, live: None }
    }

    /// A hint, unless that takes more than `work` or is beyond it; and the work that it did.
    pub fn scout(&mut self, query: Query<'_>, work: u64) -> (Option<Hint>, u64) {
        let options = Options::reproducible(work);
        let budget = Budget::new(&options);
        let supervisor = |work| budget.spend(work);
        let mut meter = budget.meter(&supervisor, 1);
        // After a panic, the portfolio meets the same bug and reports it.
        let hint = catch_unwind(AssertUnwindSafe(|| self.search(query, &mut meter)));
        (hint.ok().and_then(Result::ok), meter.close().work + budget.work())
    }

    fn search(&mut self, query: Query<'_>, meter: &mut Meter<'_>) -> Result<Hint, Stop> {
        let size = |encoding: &Growing| encoding.system().cnf.vars.len();
        let is_lean =
            |live: &Live| live.first_size.is_none_or(|first| size(&live.encoding) < GROWTH * first);
        let Live { encoding, mut sat, first_size } = match self.live.take().filter(is_lean) {
            Some(live) => live,
            None => {
                let encoding =
                    Growing::new(Query { conjuncts: &self.usual, ..query }, HORIZON, meter)?;
                Live { encoding, sat: Sparse::default(), first_size: None }
            }
        };
        if !query.conjuncts.iter().all(|&conjunct| encoding.can_take(query.formulas, conjunct)) {
            self.live = Some(Live { encoding, sat, first_size });
            return Err(Stop::GaveUp);
        }
        let encoding = encoding.add(query, &mut sat, meter)?;
        let facts = query.conjuncts.iter().flat_map(|&conjunct| encoding.facts(conjunct));
        let initial = facts.chain(&encoding.system().initial).copied().collect();
        let (sat, ending) = ic3::resume(encoding.system(), sat, initial, meter);
        let hint = ending.map(|ending| match ending {
            Ending::Run(trace) => Hint::Trace(trace),
            Ending::Dead(fatal) => {
                let mut unclaimed = fatal;
                let claims = |&at: &usize| {
                    let before = unclaimed.len();
                    unclaimed.retain(|fact| !encoding.facts(query.conjuncts[at]).contains(fact));
                    unclaimed.len() < before
                };
                Hint::Core((0..query.conjuncts.len()).filter(claims).collect())
            }
        });
        self.live = Some(Live { first_size: first_size.or(Some(size(&encoding))), encoding, sat });
        hint
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arbitrary::Arbitrary;
    use crate::evaluate::holds;
    use crate::solver::{Verdict, solve};

    #[test]
    fn hints_stay_right_as_queries_come_and_go() {
        let mut hints = [0; 3];
        for seed in 0..60 {
            let mut random = Arbitrary::new(seed);
            let (logic, usual) = (random.logic(), random.conjuncts());
            let mut session = Session::new(usual.clone());
            for _ in 0..12 {
                let mut conjuncts = usual.clone();
                conjuncts.retain(|_| random.rng.bool());
                conjuncts.push(random.formula(5));
                let query = Query { formulas: &random.formulas, conjuncts: &conjuncts, logic };
                let (kind, is_right) = match session.scout(query, 10_000_000).0 {
                    Some(Hint::Trace(trace)) => (
                        0,
                        conjuncts.iter().all(|&it| holds(query.formulas, it, &trace) == Ok(true)),
                    ),
                    Some(Hint::Core(core)) => {
                        let conjuncts = &Vec::from_iter(core.iter().map(|&at| conjuncts[at]));
                        let outcome = solve(Query { conjuncts, ..query }, &Options::default());
                        (1, matches!(outcome.verdict, Verdict::Unsat(_)))
                    }
                    // Only these seeds have comparisons, which may be new to it.
                    None => (2, seed.is_multiple_of(3)),
                };
                assert!(is_right, "seed {seed}, kind {kind}");
                hints[kind] += 1;
            }
        }
        assert!(hints[0] > 100 && hints[1] > 100, "{hints:?}");
    }
}
