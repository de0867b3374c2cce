//! The places where a formula's subformulas were written.

use super::Span;
use crate::formula::Formula;

/// One place where a subformula stands.
///
/// A formula's occurrences are listed operands first, with the root last. What was written once is
/// one occurrence, so where `rose` or a pattern uses it twice it has two parents.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    /// The subformula.
    pub formula: Formula,
    /// Where it was written. The members of a family share their spans, and the inside of a
    /// definition points into the definition.
    pub span: Span,
    /// The occurrences of its node's operands, left to right, as indices into the same list.
    pub operands: [Option<u32>; 2],
    /// Whether the user wrote it.
    pub origin: Origin,
}

/// Where an occurrence came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The user wrote it, perhaps as a whole family, pattern or `rose(…)`.
    Written,
    /// It is a part of what `rose`, a family or a pattern expands to, and has that construct's span.
    Expanded,
}

/// A slot of a pattern that must occur for the pattern to demand anything.
#[derive(Clone, Copy, Debug)]
pub struct Trigger {
    /// The whole pattern, as an index into the occurrences.
    pub pattern: u32,
    /// Where the slot was written.
    pub span: Span,
    /// Holds where the pattern stands if the slot occurs, then or later, within the pattern's scope.
    pub fires: Formula,
}
