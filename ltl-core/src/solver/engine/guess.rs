//! Tries short random traces. A large formula that asks little is often true of one, long before
//! any search has read it.

use fastrand::Rng;

use super::{Answer, replay};
use crate::formula::Logic;
use crate::solver::Query;
use crate::solver::meter::{Meter, Stop};
use crate::trace::Trace;

/// It gives up after this many traces, or on a large formula this many nodes' worth.
const ATTEMPTS: usize = 300;
const NODES: usize = 500_000;
const LONGEST: usize = 6;

pub(crate) fn search(query: Query<'_>, meter: &mut Meter<'_>) -> Result<Answer, Stop> {
    let signals = query.formulas.support(query.conjuncts);
    let mut rng = Rng::with_seed(0);
    let size = query.formulas.subformulas(query.conjuncts).len();
    for attempt in 0..(NODES / (size + 1)).clamp(LONGEST, ATTEMPTS) {
        let mut trace = Trace::new();
        for _ in 0..=attempt % LONGEST {
            for &signal in &signals {
                trace.set(signal, rng.u64(..=query.formulas[signal].domain.top_level()));
            }
            trace.push(1);
        }
        if query.logic == Logic::Ltl {
            trace.loop_back_to(rng.u64(..trace.steps()));
        }
        if replay(query, &trace, meter)? {
            return Ok(Answer::Sat(trace));
        }
    }
    Err(Stop::GaveUp)
}
