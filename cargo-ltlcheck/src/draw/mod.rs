//! Charts in formats other than plain text.

pub mod html;
mod logs;
mod svg;

pub use logs::{csv, vcd};
use ltl_core::formula::{Formulas, SignalId};
use ltl_core::syntax::is_helper;
pub use svg::svg;

/// A longer stretch without change is drawn as one column.
const LONGEST_UNFOLDED: u64 = 24;
/// A picture ends after this many columns, and says so.
const MAX_COLUMNS: usize = 300;

/// The signals that users know of.
pub fn signals(formulas: &Formulas) -> Vec<SignalId> {
    formulas.signals().filter(|(_, signal)| !is_helper(signal)).map(|(id, _)| id).collect()
}
