//! Terms: what comparisons compare.

use super::{Decimal, SignalId};

/// A term of a [`Formulas`](super::Formulas). Its operands have smaller numbers than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "full", derive(serde::Serialize, serde::Deserialize))]
pub struct Term(pub(crate) u32);

impl Term {
    /// The number, for indexing tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One arithmetic operator with its operands. An enum's values count as their levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TermNode {
    /// A constant.
    Number(Decimal),
    /// The value at this level of this signal's enum.
    Variant(SignalId, u32),
    /// An enum or range signal.
    Signal(SignalId),
    /// `-x`.
    Negate(Term),
    /// `abs(x)`.
    Abs(Term),
    /// `x + y` and the like.
    Arithmetic(Arithmetic, Term, Term),
    /// `prev(x, v)`: `x` at the step before, and `v` at step 0.
    Prev(Term, Term),
}

impl TermNode {
    /// The terms directly below, left to right.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Term> {
        let (left, right) = match self {
            Self::Number(_) | Self::Variant(..) | Self::Signal(_) => (None, None),
            Self::Negate(x) | Self::Abs(x) => (Some(x), None),
            Self::Arithmetic(_, x, y) | Self::Prev(x, y) => (Some(x), Some(y)),
        };
        left.into_iter().chain(right)
    }
}

/// The arithmetic operators with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// `x + y`
    Add,
    /// `x - y`
    Subtract,
    /// `x * y`
    Multiply,
    /// `x % y`, with the sign of `x` as in Rust. `y` is always greater than zero.
    Remainder,
    /// `min(x, y)`
    Min,
    /// `max(x, y)`
    Max,
}

/// Why a term was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TermError {
    /// Its value might not fit.
    #[error("this value could need more than 38 digits, the limit of exact arithmetic")]
    TooLarge,
    /// The right side of `%` might not be positive.
    #[error("the right side of `%` must always be greater than zero")]
    Divisor,
}

/// What is known of a term's values: multiples of `10^-scale` in `low..=high`.
///
/// Having bounds shows that evaluation cannot overflow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    low: Decimal,
    high: Decimal,
    scale: u32,
}

impl Bounds {
    pub(super) fn new(low: Decimal, high: Decimal, scale: u32) -> Option<Self> {
        let bounds = Self { low, high, scale };
        bounds.fits(scale).then_some(bounds)
    }

    fn fits(self, scale: u32) -> bool {
        self.low.units_at(scale).and(self.high.units_at(scale)).is_some()
    }

    /// The least and greatest value, in units of `10^-scale`.
    pub(super) fn units(self) -> [i128; 2] {
        [self.low, self.high].map(|end| end.units_at(self.scale).unwrap_or_default())
    }

    pub(super) fn is_positive(self) -> bool {
        self.low > Decimal::ZERO
    }

    pub(super) fn negate(self) -> Option<Self> {
        Self::new(self.high.checked_neg()?, self.low.checked_neg()?, self.scale)
    }

    pub(super) fn abs(self) -> Option<Self> {
        let mirror = self.negate()?;
        let low = self.low.max(mirror.low).max(Decimal::ZERO);
        Self::new(low, self.high.max(mirror.high), self.scale)
    }

    pub(super) fn either(self, other: Self) -> Option<Self> {
        Self::new(self.low.min(other.low), self.high.max(other.high), self.scale.max(other.scale))
    }

    pub(super) fn apply(self, op: Arithmetic, other: Self) -> Option<Self> {
        let scale = self.either(other)?.scale;
        let (low, high) = match op {
            Arithmetic::Add => {
                (self.low.checked_add(other.low)?, self.high.checked_add(other.high)?)
            }
            Arithmetic::Subtract => return self.apply(Arithmetic::Add, other.negate()?),
            Arithmetic::Multiply => return self.multiply(other),
            Arithmetic::Remainder => (
                self.low.min(Decimal::ZERO).max(other.high.checked_neg()?),
                self.high.max(Decimal::ZERO).min(other.high),
            ),
            Arithmetic::Min => (self.low.min(other.low), self.high.min(other.high)),
            Arithmetic::Max => (self.low.max(other.low), self.high.max(other.high)),
        };
        Self::new(low, high, scale)
    }

    fn multiply(self, other: Self) -> Option<Self> {
        let mut corners = [
            self.low.checked_mul(other.low)?,
            self.low.checked_mul(other.high)?,
            self.high.checked_mul(other.low)?,
            self.high.checked_mul(other.high)?,
        ];
        corners.sort();
        Self::new(corners[0], corners[3], self.scale + other.scale)
    }
}
