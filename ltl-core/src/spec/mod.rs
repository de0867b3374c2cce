//! The spec model, which TOML files and `ltl!` blocks are both read into.

use crate::formula::{Formula, Formulas, Logic};

/// A stretch of the source that a spec was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte; in Rust tokens, the first token.
    pub start: u32,
    /// One past the last.
    pub end: u32,
}

/// Named properties and example traces over one set of signals.
#[derive(Clone, Debug)]
pub struct Spec {
    /// The file's stem, or the name in the `ltl!` block.
    pub name: String,
    /// Which traces it speaks of.
    pub logic: Logic,
    /// Its signals and formulas.
    pub formulas: Formulas,
    /// In source order.
    pub properties: Vec<Property>,
}

/// What a property claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The environment keeps to it.
    Assume,
    /// The system must keep to it.
    Require,
    /// It follows from the assumptions and requirements.
    Assert,
    /// They allow it.
    Possible,
    /// A trace, some completion of which they allow.
    Allowed,
    /// A trace that the assumptions allow and the requirements rule out.
    Forbidden,
}

/// How seriously a lint is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Not checked.
    Allow,
    /// Reported.
    Warn,
    /// Reported, and the run fails.
    Deny,
}

/// A named formula or example trace.
#[derive(Clone, Debug)]
pub struct Property {
    /// Unique in its spec.
    pub name: String,
    /// Where the name is.
    pub name_span: Span,
    /// What it claims.
    pub role: Role,
    /// The formula. For an example trace, one whose models are the trace's completions; that one may
    /// use a helper signal of its own, so it must never be negated.
    pub formula: Formula,
    /// Where the formula or trace is.
    pub span: Span,
    /// The requirement in its author's words.
    pub text: Option<String>,
    /// Lint levels set on this property: the lint's name as written, where that is, and the level.
    pub levels: Vec<(String, Span, Level)>,
    /// The formula as a tree, operands first and the root last. Empty for an example trace.
    pub occurrences: Vec<Occurrence>,
}

/// One place where a subformula stands in a property.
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
    /// The user wrote it.
    Written,
    /// The user wrote it as a pattern's trigger.
    Trigger,
    /// It is a part of what `rose`, a family or a pattern expands to, and has that construct's span.
    Expanded,
}
