//! A witness made fit to show: short, quiet, and with the signals that matter picked out.

use super::tidy::tidy;
use crate::formula::{Formula, Formulas, SignalId};
use crate::syntax::is_helper;
use crate::trace::Trace;

/// A trace shows its goal's signals, and related ones up to this many in all.
const MAX_SIGNALS: usize = 12;

/// A trace to show with a finding.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// What the trace is, as a line to put above its [`waveform`](super::waveform).
    pub caption: String,
    /// The whole trace.
    pub trace: Trace,
    /// The signals that matter.
    pub signals: Vec<SignalId>,
}

impl Evidence {
    /// From `witness`, on which `premises` and `goal` hold.
    pub(crate) fn new(
        formulas: &Formulas,
        premises: &[Formula],
        goal: Formula,
        witness: &Trace,
        caption: &str,
    ) -> Self {
        let trace = tidy(formulas, &[premises, &[goal]].concat(), witness);
        let mut signals = formulas.support(&[goal]);
        signals.retain(|&signal| !is_helper(&formulas[signal]));
        let supports = premises.iter().map(|&premise| formulas.support(&[premise]));
        let related = supports.filter(|support| support.iter().any(|s| signals.contains(s)));
        let mut related: Vec<SignalId> = related.flatten().collect();
        related.retain(|&signal| !is_helper(&formulas[signal]));
        // Those that are at rest throughout say least.
        related.sort_by_key(|&signal| (trace.changes(signal).is_empty(), signal));
        related.dedup();
        related.retain(|signal| !signals.contains(signal));
        related.truncate(MAX_SIGNALS.saturating_sub(signals.len()));
        signals.extend(related);
        signals.sort_unstable();
        Self { caption: caption.to_owned(), trace, signals }
    }
}
