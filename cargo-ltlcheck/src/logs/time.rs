//! Times, held exactly as whole multiples of 10^-15 of a second, or of the log's own unit.

use std::str::FromStr;

use chrono::{DateTime, NaiveDateTime};
use ltl_core::formula::Decimal;

use super::{LogFlags, Mistake, Read, quoted};

const DIGITS: u32 = 15;
pub const SECOND: i128 = 10i128.pow(DIGITS);

/// How long it is.
#[derive(Clone, Copy)]
pub struct Unit(i128);

impl FromStr for Unit {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(Self(match name {
            "fs" => 1,
            "ps" => 1_000,
            "ns" => 1_000_000,
            "us" | "µs" => SECOND / 1_000_000,
            "ms" => SECOND / 1_000,
            "s" => SECOND,
            "min" => 60 * SECOND,
            "h" => 3_600 * SECOND,
            "d" => 86_400 * SECOND,
            _ => return Err("a unit is one of fs, ps, ns, us, ms, s, min, h and d"),
        }))
    }
}

impl Unit {
    /// What is finer than a time can be held is dropped.
    fn times(self, number: Decimal) -> Option<i128> {
        let (mut unit, mut divisor) = (self.0, 10i128.checked_pow(number.scale())?);
        while unit % 10 == 0 && divisor > 1 {
            (unit, divisor) = (unit / 10, divisor / 10);
        }
        Some(number.units().checked_mul(unit)?.div_euclid(divisor)).filter(|it| it.abs() < 1 << 125)
    }
}

/// The length of a step.
#[derive(Clone, Copy)]
pub struct Length {
    pub amount: i128,
    /// Otherwise the log's own unit counts as a second.
    pub has_unit: bool,
}

impl FromStr for Length {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let has_unit = !unit.is_empty();
        let unit = if has_unit { unit.parse()? } else { Unit(SECOND) };
        let amount = number.trim().parse().ok().and_then(|number| unit.times(number));
        let amount =
            amount.filter(|&amount| amount > 0).ok_or("expected a length such as `100ms`")?;
        Ok(Self { amount, has_unit })
    }
}

/// Turns the values of `--time` into steps.
#[derive(Clone, Copy)]
pub struct Clock {
    step: Length,
    unit: Option<Unit>,
}

impl Clock {
    /// The clock that `flags` ask for, if any.
    pub fn new(flags: &LogFlags) -> Option<Self> {
        flags.time.as_ref().and(flags.step).map(|step| Self { step, unit: flags.time_unit })
    }

    pub fn time(self, text: &str) -> Read<i128> {
        let refuse = |problem: &str, help: &str| {
            Mistake::new(format!("the time {} {problem}", quoted(text))).help(help.to_owned())
        };
        let number =
            text.parse().ok().or_else(|| text.parse::<f64>().ok()?.to_string().parse().ok());
        if let Some(number) = number {
            let unit = match self.unit {
                _ if !self.step.has_unit => Unit(SECOND),
                Some(unit) => unit,
                None => return Err(refuse("has no unit", "give it, as in `--time-unit ms`")),
            };
            return unit.times(number).ok_or_else(|| refuse("is too large", "check its unit"));
        }
        let zoned = DateTime::parse_from_rfc3339(text).or_else(|_| text.parse());
        let time =
            zoned.map(|time| time.naive_utc()).or_else(|_| text.replacen(' ', "T", 1).parse());
        let time: NaiveDateTime = time.map_err(|_| {
            refuse("cannot be read", "a time is a number, or is like `2026-03-01T12:00:00.250Z`")
        })?;
        if !self.step.has_unit {
            return Err(refuse("is a date", "give `--step` a unit, as in `100ms`"));
        }
        let nanoseconds = i128::from(time.and_utc().timestamp_subsec_nanos());
        Ok(i128::from(time.and_utc().timestamp()) * SECOND + nanoseconds * 1_000_000)
    }

    /// The step in which `time` lies, in a trace that starts at `start`.
    pub fn step(self, start: i128, time: i128) -> Read<u64> {
        let step =
            u64::try_from((time - start) / self.step.amount).ok().filter(|&step| step < 1 << 62);
        step.ok_or_else(|| Mistake::new("this time is more than 2^62 steps after the first"))
    }
}
