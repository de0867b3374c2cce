//! The search algorithms. Nothing that they say is believed until the portfolio has confirmed it.

pub(super) mod bdd;
pub(super) mod bmc;
pub(super) mod ic3;
mod stepper;
pub(super) mod tableau;

use rustc_hash::FxHashMap;

use super::certificate::Certificate;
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

/// The trace in whose steps these bits of the signals' levels are set.
fn trace(
    steps: impl IntoIterator<Item = impl IntoIterator<Item = (SignalId, u32)>>,
    loop_start: Option<usize>,
) -> Trace {
    let mut trace = Trace::new();
    let mut levels = FxHashMap::<SignalId, u64>::default();
    for step in steps {
        for (signal, bit) in step {
            *levels.entry(signal).or_default() |= 1 << bit;
        }
        levels.retain(|&signal, level| {
            trace.set(signal, *level);
            std::mem::take(level) != 0
        });
        trace.push(1);
    }
    if let Some(start) = loop_start {
        trace.loop_back_to(start as u64);
    }
    trace
}
