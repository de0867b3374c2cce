//! Proofs that a query has no trace, in terms of its formulas as written.
//!
//! A *cube* is a set of facts about one step. It is *dead* if no step of a trace of the query has
//! all its facts.

#[cfg(feature = "full")]
mod file;

#[cfg(feature = "full")]
pub use file::Unreadable;

use crate::formula::{Formula, Term};

/// A subformula, seen from `elapsed` steps into its interval or shift.
///
/// `F[2,5] p` after 3 steps is `F[0,2] p`, and `Y[4] p` after 3 is `Y p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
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
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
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

/// Cubes that are dead because no run can leave them and none can stay: the loop rule of
/// temporal resolution (Fisher, 1991).
///
/// Every step that is in one of `cubes` has a next step, which is in a cube of an earlier lemma, or
/// else is in one of `cubes` again and is reached by waiting.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Lemma {
    pub cubes: Vec<Vec<Fact>>,
    pub waiting: Option<Wait>,
}

/// What a trace cannot do for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Wait {
    /// Put off the eventuality in this unbounded future operator, or in its negation.
    For(Formula),
    /// Go on, if it is finite.
    ForEnd,
}

/// Shows that once `event` has happened, it happens again within as many steps as there are `cubes`.
///
/// The step after the event is in the first cube. A step in a cube has the event or is followed by
/// a step in the next cube, and one in the last cube has the event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Timer {
    pub event: Fact,
    pub cubes: Vec<Vec<Fact>>,
    /// An eventuality that is due at step 0 and brings the event. With none, the first cube is empty.
    pub started_by: Option<Formula>,
}

/// A step of a trace, named before it is known which. Points are numbered as they are introduced.
pub(crate) type Point = u32;
/// Step 0.
pub(crate) const START: Point = 0;
/// The last step, if there is one.
pub(crate) const END: Point = 1;

/// `formula` has the value `truth` at `point`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Claim {
    pub point: Point,
    pub formula: Formula,
    pub truth: bool,
}

/// Point `to` is at least `steps` after point `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gap {
    pub from: Point,
    pub to: Point,
    pub steps: i64,
}

/// Something that is true of the points of every trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Inference {
    /// Introduces the first point at which the claim's operator stops, if it does.
    Stop(Claim),
    /// Introduces the point so many steps from another, if the trace has it.
    Offset(Point, i64),
    /// What the claim's operator asks of each step, it asks of this point.
    Instance(Claim, Point),
    /// The claim holds at this point too, if that is the same step.
    Transfer(Claim, Point),
    /// No step has all these claims, which are about one point.
    Exclusion(Vec<Claim>),
    /// These gaps lead back to the first point and add up to more than nothing, so one is false.
    Cycle(Vec<Gap>),
}

/// `invariants` are facts that hold at step 0 and pass from each step to the next. The rest of the
/// proof assumes them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Proof {
    /// The lemmas show, one after another, that cubes are dead.
    Lemmas {
        invariants: Vec<Fact>,
        /// Eventualities that are due at step 0, each with a fact that holds for good once it is
        /// met. Lemmas assume these too, and then every step that has them all must be in a dead
        /// cube. If there are none, step 0 must be.
        settled: Vec<(Formula, Fact)>,
        lemmas: Vec<Lemma>,
    },
    /// No step has two of the timers' events, and they need more steps than there are.
    Density { invariants: Vec<Fact>, timers: Vec<Timer> },
    /// The inferences contradict the query.
    Points(Vec<Inference>),
}

/// A proof that a query has no trace, which [`verify`](super::verify) checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate(pub(crate) Proof);
