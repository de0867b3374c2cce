//! Exact decimal numbers.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

/// The number `units / 10^scale`, with no trailing zero after the point.
///
/// Arithmetic is exact: an operation whose result does not fit gives `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decimal {
    units: i128,
    scale: u32,
}

/// Why text is not a [`Decimal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseDecimalError {
    /// It is not digits with an optional sign and point.
    #[error("expected a number such as `12` or `-0.5`")]
    Malformed,
    /// It has too many digits.
    #[error("a number has at most 38 digits")]
    TooLong,
}

impl Decimal {
    /// Zero.
    pub const ZERO: Self = Self { units: 0, scale: 0 };
    /// One.
    pub const ONE: Self = Self { units: 1, scale: 0 };

    /// The number `units / 10^scale`.
    pub fn new(mut units: i128, mut scale: u32) -> Self {
        while scale > 0 && units % 10 == 0 {
            units /= 10;
            scale -= 1;
        }
        Self { units, scale }
    }

    /// The digits, without the point.
    pub fn units(self) -> i128 {
        self.units
    }

    /// How many digits follow the point.
    pub fn scale(self) -> u32 {
        self.scale
    }

    /// The number times `10^scale`, if that is an integer that fits.
    pub fn units_at(self, scale: u32) -> Option<i128> {
        let factor = 10i128.checked_pow(scale.checked_sub(self.scale)?)?;
        self.units.checked_mul(factor)
    }

    /// The number, if it is whole.
    pub fn to_integer(self) -> Option<i128> {
        self.units_at(0)
    }

    /// `self + other`.
    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.aligned(other, i128::checked_add)
    }

    /// `self - other`.
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.aligned(other, i128::checked_sub)
    }

    /// `self * other`.
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        let units = self.units.checked_mul(other.units)?;
        Some(Self::new(units, self.scale.checked_add(other.scale)?))
    }

    /// `self % other`, with the sign of `self` as in Rust.
    pub fn checked_rem(self, other: Self) -> Option<Self> {
        self.aligned(other, i128::checked_rem)
    }

    /// `-self`.
    pub fn checked_neg(self) -> Option<Self> {
        Some(Self::new(self.units.checked_neg()?, self.scale))
    }

    /// `abs(self)`.
    pub fn checked_abs(self) -> Option<Self> {
        Some(Self::new(self.units.checked_abs()?, self.scale))
    }

    /// How many times `step` goes into `self`, if it does so exactly.
    pub fn multiple_of(self, step: Self) -> Option<i128> {
        let scale = self.scale.max(step.scale);
        let (whole, step) = (self.units_at(scale)?, step.units_at(scale)?);
        (whole.checked_rem(step)? == 0).then(|| whole / step)
    }

    fn aligned(self, other: Self, operation: fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let units = operation(self.units_at(scale)?, other.units_at(scale)?)?;
        Some(Self::new(units, scale))
    }
}

impl From<i128> for Decimal {
    fn from(units: i128) -> Self {
        Self { units, scale: 0 }
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.units == 0 || other.units == 0 {
            return self.units.cmp(&other.units);
        }
        // Only one side is scaled up, so the one that overflows is further from zero.
        let scale = self.scale.max(other.scale);
        match (self.units_at(scale), other.units_at(scale)) {
            (Some(left), Some(right)) => left.cmp(&right),
            (None, _) => self.units.cmp(&0),
            (_, None) => 0.cmp(&other.units),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Decimal {
    type Err = ParseDecimalError;

    /// Reads `-12.5` or `1_000`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.replace('_', "");
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, "0"));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if !is_digits(whole.strip_prefix('-').unwrap_or(whole)) || !is_digits(fraction) {
            return Err(ParseDecimalError::Malformed);
        }
        let fraction = fraction.trim_end_matches('0');
        match format!("{whole}{fraction}").parse() {
            Ok(units) if fraction.len() <= 38 => Ok(Self::new(units, fraction.len() as u32)),
            _ => Err(ParseDecimalError::TooLong),
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = self.scale as usize;
        let digits = format!("{:01$}", self.units.unsigned_abs(), scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let sign = if self.units < 0 { "-" } else { "" };
        let point = if scale > 0 { "." } else { "" };
        out.pad(&format!("{sign}{whole}{point}{fraction}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Decimal {
        text.parse().unwrap()
    }

    #[test]
    fn tenths_add_exactly() {
        assert_eq!(number("0.1").checked_add(number("0.2")), Some(number("0.3")));
        assert_eq!(number("0.5").checked_mul(number("4")), Some(number("2")));
    }

    #[test]
    fn prints_what_it_reads() {
        for text in ["0", "-0.05", "12.5", "1000", "-7"] {
            assert_eq!(number(text).to_string(), text);
        }
        assert_eq!(number("1_000.50").to_string(), "1000.5");
    }

    #[test]
    fn refuses_other_text() {
        for text in ["", ".5", "1.", "1e3", "--1", "1.-2"] {
            assert_eq!(text.parse::<Decimal>(), Err(ParseDecimalError::Malformed));
        }
        assert_eq!("9".repeat(40).parse::<Decimal>(), Err(ParseDecimalError::TooLong));
    }

    #[test]
    fn orders_numbers_that_cannot_be_aligned() {
        let (huge, tiny) = (Decimal::from(i128::MAX), Decimal::new(1, 30));
        assert!(tiny < huge);
        assert!(huge.checked_neg().unwrap() < tiny);
        assert!(Decimal::ZERO < Decimal::new(1, 60));
    }
}
