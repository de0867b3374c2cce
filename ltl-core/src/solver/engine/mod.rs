//! The search algorithms. Nothing that they say is believed until the portfolio has confirmed it.

pub(super) mod bdd;
pub(super) mod bmc;
pub(super) mod density;
pub(super) mod guess;
pub(super) mod ic3;
pub(super) mod points;
mod stepper;
pub(super) mod tableau;

use rustc_hash::FxHashMap;

use super::Query;
use super::certificate::{Certificate, Proof};
use super::meter::{Meter, Stop};
use crate::evaluate;
use crate::formula::SignalId;
use crate::trace::Trace;

pub(super) use stepper::Start;

/// What an engine claims.
pub(super) enum Answer {
    Sat(Trace),
    Unsat {
        /// Indices of conjuncts that have no trace among themselves, in order.
        core: Vec<usize>,
        certificate: Option<Certificate>,
    },
}

impl Answer {
    /// `unsat`, with all the conjuncts as its core.
    pub fn refuted(query: Query<'_>, proof: Option<Proof>) -> Self {
        Self::Unsat {
            core: (0..query.conjuncts.len()).collect(),
            certificate: proof.map(Certificate),
        }
    }
}

/// Whether the evaluator accepts `trace`.
pub(super) fn replay(query: Query<'_>, trace: &Trace, meter: &mut Meter<'_>) -> Result<bool, Stop> {
    let (mut counted, mut paid) = (0, Ok(()));
    let judged = evaluate::all_hold(query.formulas, query.conjuncts, trace, |changes, kept| {
        paid = meter.spend(12 + 3 * changes).and(meter.resize(&mut counted, 24 * kept));
        paid.is_ok()
    });
    meter.resize(&mut counted, 0).and(paid)?;
    match judged {
        Ok(all_hold) => Ok(all_hold && trace.logic() == query.logic),
        Err(evaluate::Error::TooLong) => Err(Stop::Memory),
        Err(_) => Ok(false),
    }
}

/// The trace in whose steps these bits of the signals' levels are set.
fn trace(
    steps: impl IntoIterator<Item = impl IntoIterator<Item = (SignalId, u32)>>,
    loop_start: Option<usize>,
) -> Trace {
    trace_of_runs(steps.into_iter().map(|bits| (bits, 1)), loop_start.map(|start| start as u64))
}

/// The same, with a count for each step.
fn trace_of_runs(
    runs: impl IntoIterator<Item = (impl IntoIterator<Item = (SignalId, u32)>, u64)>,
    loop_start: Option<u64>,
) -> Trace {
    let mut trace = Trace::new();
    let mut levels = FxHashMap::<SignalId, u64>::default();
    for (bits, count) in runs {
        for (signal, bit) in bits {
            *levels.entry(signal).or_default() |= 1 << bit;
        }
        levels.retain(|&signal, level| {
            trace.set(signal, *level);
            std::mem::take(level) != 0
        });
        trace.push(count);
    }
    loop_start.into_iter().for_each(|start| trace.loop_back_to(start));
    trace
}
