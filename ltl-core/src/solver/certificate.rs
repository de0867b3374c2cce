//! Proofs that a query has no trace, in terms of its formulas as written.
//!
//! A *cube* is a set of facts about one step. Lemmas show, one after another, that cubes are
//! *dead*: no step of a trace of the query has all their facts. The rule is the loop rule of
//! temporal resolution (Fisher, 1991).

use crate::formula::{Formula, Term};

/// A subformula, seen from `elapsed` steps into its interval or shift.
///
/// `F[2,5] p` after 3 steps is `F[0,2] p`, and `Y[4] p` after 3 is `Y p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    pub formula: Formula,
    pub elapsed: u32,
}

impl From<Formula> for Part {
    fn from(formula: Formula) -> Self {
        Self { formula, elapsed: 0 }
    }
}

/// Something that is true or false at each step of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    /// The part has this truth value.
    Is(Part, bool),
    /// There is a step before, at which the part had this truth value.
    Was(Part, bool),
    /// There is a step before, at which this bit of the term had this value. A term is written in
    /// two's complement, as a count of its smallest decimal unit.
    BitWas(Term, u32, bool),
    /// Whether this is step 0.
    First(bool),
}

/// Cubes that are dead because no run can leave them and none can stay.
///
/// Every step that is in one of `cubes` has a next step, which is in a cube of an earlier lemma, or
/// else is in one of `cubes` again and is reached by waiting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lemma {
    /// Indices into [`Certificate::facts`].
    pub cubes: Vec<Vec<u32>>,
    pub waiting: Option<Wait>,
}

/// What a trace cannot do for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wait {
    /// Put off the eventuality in this unbounded future operator, or in its negation.
    For(Formula),
    /// Go on, if it is finite.
    ForEnd,
}

/// A proof that a query has no trace, which [`verify`](super::verify) checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    pub(crate) facts: Vec<Fact>,
    /// Facts that hold at step 0 and pass from each step to the next. Lemmas assume them.
    pub(crate) invariants: Vec<u32>,
    /// Eventualities that are due at step 0, each with a fact that holds for good once it is met.
    /// Lemmas assume these too, and then every step that has them all must be in a dead cube.
    /// If there are none, step 0 must be.
    pub(crate) settled: Vec<(Formula, u32)>,
    pub(crate) lemmas: Vec<Lemma>,
}
