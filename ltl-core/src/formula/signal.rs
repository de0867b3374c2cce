//! Signals and the values that they take.

use std::fmt;
use std::sync::Arc;

use super::Decimal;

/// A signal's number in its [`Formulas`](super::Formulas), counted in order of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SignalId(pub(super) u32);

impl SignalId {
    /// The number, for indexing tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Something with a value at each step. Each element of an array is a signal of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    /// The name, without quotes or index.
    pub name: String,
    /// Its place in the array `name`, if it is an element.
    pub index: Option<u32>,
    /// The values that it takes.
    pub domain: Domain,
    /// Who chooses them.
    pub side: Side,
}

impl Signal {
    /// A neutral signal that is no array's element.
    pub fn new(name: impl Into<String>, domain: Domain) -> Self {
        Self { name: name.into(), index: None, domain, side: Side::Neutral }
    }
}

/// The name as a label, never quoted.
impl fmt::Display for Signal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => write!(out, "{}[{index}]", self.name),
            None => out.write_str(&self.name),
        }
    }
}

/// Who chooses a signal's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The environment.
    Input,
    /// The system.
    Output,
    /// The spec does not say.
    Neutral,
}

/// The values of a signal, numbered from 0. A value's number is its *level*.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// `false`, `true`.
    Bool,
    /// One or more names.
    Enum(Arc<[String]>),
    /// Evenly spaced numbers.
    Range(Range),
}

impl Domain {
    /// The level of the last value.
    pub fn top_level(&self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Enum(names) => names.len().saturating_sub(1) as u64,
            Self::Range(range) => range.top_level,
        }
    }

    /// The value at `level`, if there is one.
    pub fn value(&self, level: u64) -> Option<Value<'_>> {
        (level <= self.top_level()).then_some(())?;
        Some(match self {
            Self::Bool => Value::Bool(level == 1),
            Self::Enum(names) => Value::Variant(names.get(level as usize)?),
            Self::Range(range) => Value::Number(range.number(level)?),
        })
    }

    /// The level of `value`, if the domain has it.
    pub fn level(&self, value: Value<'_>) -> Option<u64> {
        match (self, value) {
            (Self::Bool, Value::Bool(truth)) => Some(truth.into()),
            (Self::Enum(names), Value::Variant(name)) => {
                names.iter().position(|known| known == name).map(|level| level as u64)
            }
            (Self::Range(range), Value::Number(number)) => {
                let level = number.checked_sub(range.low)?.multiple_of(range.step)?;
                u64::try_from(level).ok().filter(|&level| level <= range.top_level)
            }
            _ => None,
        }
    }

    /// The numbers that stand for the values in a [`Term`](super::Term): levels, unless it is a range.
    pub fn numbers(&self) -> Range {
        match self {
            Self::Range(range) => *range,
            _ => {
                let top_level = self.top_level();
                let high = i128::from(top_level).into();
                Range { low: Decimal::ZERO, high, step: Decimal::ONE, top_level }
            }
        }
    }
}

/// The numbers `low`, `low + step`, … `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    low: Decimal,
    high: Decimal,
    step: Decimal,
    top_level: u64,
}

/// Why three numbers make no [`Range`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RangeError {
    /// `high < low`.
    #[error("the range is empty")]
    Empty,
    /// `step <= 0`.
    #[error("the step must be greater than zero")]
    Step,
    /// `high` is not one of the numbers.
    #[error("the range is not a whole number of steps")]
    Uneven,
    /// It has more than 2^64 numbers.
    #[error("a range has at most 2^64 values")]
    TooWide,
}

impl Range {
    /// `low..=high step step`.
    pub fn new(low: Decimal, high: Decimal, step: Decimal) -> Result<Self, RangeError> {
        if high < low {
            return Err(RangeError::Empty);
        }
        if step <= Decimal::ZERO {
            return Err(RangeError::Step);
        }
        let width = high.checked_sub(low).ok_or(RangeError::TooWide)?;
        let steps = width.multiple_of(step).ok_or(RangeError::Uneven)?;
        let top_level = steps.try_into().map_err(|_| RangeError::TooWide)?;
        Ok(Self { low, high, step, top_level })
    }

    /// The least number.
    pub fn low(&self) -> Decimal {
        self.low
    }

    /// The greatest number.
    pub fn high(&self) -> Decimal {
        self.high
    }

    /// The distance between neighbours.
    pub fn step(&self) -> Decimal {
        self.step
    }

    /// The number at `level`, if there is one.
    pub fn number(&self, level: u64) -> Option<Decimal> {
        (level <= self.top_level).then_some(())?;
        self.low.checked_add(self.step.checked_mul(i128::from(level).into())?)
    }
}

/// A signal's value at one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// Of a bool.
    Bool(bool),
    /// Of an enum.
    Variant(&'a str),
    /// Of a range.
    Number(Decimal),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(out),
            Self::Variant(name) => name.fmt(out),
            Self::Number(number) => number.fmt(out),
        }
    }
}
