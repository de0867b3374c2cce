//! The operators of the language.

use super::{SignalId, Term};

/// A node of a [`Formulas`](super::Formulas). Its operands have smaller numbers than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub struct Formula(pub(crate) u32);

impl Formula {
    /// The number, for indexing tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Which traces a formula speaks of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Logic {
    /// Infinite traces.
    #[default]
    Ltl,
    /// Finite traces of at least one step; also called `mltl`.
    Ltlf,
}

/// The offsets `low..=high` from the current step. Only steps that exist count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    /// `[low,high]`, unless that is empty.
    pub fn new(low: u32, high: u32) -> Option<Self> {
        (low <= high).then_some(Self { low, high })
    }

    /// The nearest offset.
    pub fn low(self) -> u32 {
        self.low
    }

    /// The furthest offset.
    pub fn high(self) -> u32 {
        self.high
    }
}

/// One operator with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// `true` or `false`.
    Const(bool),
    /// A bool signal.
    Signal(SignalId),
    /// A comparison of two numbers, or of two values of one enum.
    Compare(Comparison, Term, Term),
    /// `!f`.
    Not(Formula),
    /// `f & g` and the like.
    Connective(Connective, Formula, Formula),
    /// `X[n] f` and the like. Plain `X` moves by 1.
    Shift(Shift, u32, Formula),
    /// `F f`, `F[a,b] f` and the like.
    Unary(Unary, Option<Interval>, Formula),
    /// `f U g`, `f U[a,b] g` and the like. `W` and `M` take no interval.
    Binary(Binary, Option<Interval>, Formula, Formula),
}

impl Node {
    /// The subformulas directly below, left to right.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Formula> {
        let (left, right) = match self {
            Self::Const(_) | Self::Signal(_) | Self::Compare(..) => (None, None),
            Self::Not(f) | Self::Shift(_, _, f) | Self::Unary(_, _, f) => (Some(f), None),
            Self::Connective(_, f, g) | Self::Binary(_, _, f, g) => (Some(f), Some(g)),
        };
        left.into_iter().chain(right)
    }

    /// The interval, if it has one.
    pub fn window(self) -> Option<Interval> {
        match self {
            Self::Unary(_, window, _) | Self::Binary(_, window, ..) => window,
            _ => None,
        }
    }

    /// The same operator over other operands. `replace` sees them left to right.
    pub fn map_operands(self, mut replace: impl FnMut(Formula) -> Formula) -> Self {
        match self {
            Self::Const(_) | Self::Signal(_) | Self::Compare(..) => self,
            Self::Not(f) => Self::Not(replace(f)),
            Self::Connective(op, f, g) => Self::Connective(op, replace(f), replace(g)),
            Self::Shift(op, steps, f) => Self::Shift(op, steps, replace(f)),
            Self::Unary(op, window, f) => Self::Unary(op, window, replace(f)),
            Self::Binary(op, window, f, g) => Self::Binary(op, window, replace(f), replace(g)),
        }
    }
}

/// How two terms are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

/// The Boolean operators with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Connective {
    /// `&`
    And,
    /// `|`
    Or,
    /// `^`
    Xor,
    /// `->`
    Implies,
    /// `<->`
    Iff,
}

/// The operators that look at one other step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    /// `X`: fails past the end.
    Next,
    /// `wX`: holds past the end.
    WeakNext,
    /// `Y`: fails before the start.
    Yesterday,
    /// `Z`: holds before the start.
    WeakYesterday,
}

/// The temporal operators with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `F`
    Eventually,
    /// `G`
    Always,
    /// `O`
    Once,
    /// `H`
    Historically,
}

/// The temporal operators with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `f U g`: `g` comes, and `f` holds from the interval's start until just before.
    Until,
    /// `f R g`, which is `!(!f U !g)`.
    Release,
    /// `f W g`, which is `(f U g) | G f`.
    WeakUntil,
    /// `f M g`, which is `g U (f & g)`.
    StrongRelease,
    /// `f S g`: the mirror image of `U`.
    Since,
    /// `f T g`, which is `!(!f S !g)`.
    Triggered,
}
