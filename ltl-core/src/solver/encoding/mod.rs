//! Two translations of a query into propositional logic.
//!
//! They are deliberately written twice and share nothing above the formula, so that a mistake in
//! one cannot be confirmed by the other.

pub(crate) mod circuit;
pub(crate) mod obligations;
