//! From a record's texts to the levels of a spec's signals.

use ltl_core::formula::Decimal;
use ltl_core::monitor::definition::{Definition, Range, Values};
use ltl_core::monitor::reading::{Number, level_of_name};
use ltl_core::spec::{Missing, Spec};

use crate::logs::{Dialect, Field, Fields, Mistake, Read, Record, quoted};

/// Where a log has one signal.
pub struct Tap<'a> {
    /// Its place among the levels.
    pub signal: usize,
    pub name: &'a str,
    pub values: Values<'a>,
    pub missing: Missing,
    field: usize,
    equals: Option<&'a str>,
    /// The digits that stand for the levels of the same number are those below this.
    plain_digits: u8,
}

/// One for each signal that an assumption or requirement mentions, or for all if there is none.
pub fn taps<'a>(
    spec: &'a Spec,
    definition: &'a Definition<'a>,
    fields: &mut Fields,
) -> Vec<Tap<'a>> {
    let mut is_read = vec![definition.clauses.is_empty(); spec.formulas.signals().len()];
    definition.clauses.iter().flat_map(|it| it.signals).for_each(|&it| is_read[it as usize] = true);
    let read = spec.formulas.signals().filter(|(id, _)| is_read[id.index()]);
    let taps = read.map(|(id, signal)| {
        let declared = spec.declaration(id);
        let missing = declared.map(|declared| declared.missing).unwrap_or_default();
        let equals = declared.and_then(|declared| declared.equals.as_deref());
        let source = declared.and_then(|declared| declared.field.as_ref()).unwrap_or(&signal.name);
        let shown = definition.signals[id.index()];
        let field = fields.add(Field {
            name: signal.index.map_or(source.clone(), |index| format!("{source}[{index}]")),
            is_optional: false,
            is_signed: matches!(shown.values, Values::Range(Range { low: ..0, .. })),
        });
        let plain_digits = match shown.values {
            Values::Bool if equals.is_none() => 2,
            Values::Range(Range { low: 0, step: 1, scale: 0, top }) => top.min(9) as u8 + 1,
            _ => 0,
        };
        Tap {
            signal: id.index(),
            name: shown.name,
            values: shown.values,
            missing,
            field,
            equals,
            plain_digits,
        }
    });
    taps.collect()
}

impl Tap<'_> {
    /// The signal's level, if the record gives it one.
    #[inline]
    pub fn level(&self, record: &Record<'_>) -> Read<Option<u64>> {
        match record.raw(self.field) {
            [digit] if digit.wrapping_sub(b'0') < self.plain_digits => {
                Ok(Some((digit - b'0').into()))
            }
            _ => self.spelt_level(record),
        }
    }

    fn spelt_level(&self, record: &Record<'_>) -> Read<Option<u64>> {
        let Some(text) = record.value(self.field) else { return Ok(None) };
        let level = match (self.values, self.equals) {
            (_, Some(wanted)) => Some(is_same(&text, wanted).into()),
            (Values::Bool, _) => truth(&text).map(u64::from),
            (Values::Enum(names), _) => level_of_name(names, &text).or_else(|| {
                text.parse()
                    .ok()
                    .filter(|&it| record.dialect == Dialect::Vcd && it < names.len() as u64)
            }),
            (Values::Range(Range { scale: 0, .. }), _) if may_have_thousands(&text, record) => None,
            (Values::Range(range), _) => number(&text, range),
        };
        level.map(Some).ok_or_else(|| self.not_in_type(&text, record))
    }

    #[cold]
    fn not_in_type(&self, text: &str, record: &Record<'_>) -> Box<Mistake> {
        let help = match self.values {
            Values::Range(_) if text.contains(',') || may_have_thousands(text, record) => {
                Some("write numbers with a decimal point and no thousands separator")
            }
            Values::Bool => {
                Some("a bool is true, t, yes, on or 1, or false, f, no, off or 0, in any case")
            }
            _ => None,
        };
        let (name, text, values) = (self.name, quoted(text), self.values);
        Mistake::new(format!("`{name}` is {text}, which is not in its type `{values}`"))
            .help(help.map(str::to_owned))
    }

    /// Its level where nothing has happened.
    pub fn at_rest(&self) -> Option<u64> {
        self.missing.level.or(self.equals.map(|_| 0))
    }

    #[cold]
    pub fn has_no_value(&self, place: &str) -> Box<Mistake> {
        let help = if self.missing.holds {
            "say in the spec what it is until it first has one, with `missing = …`"
        } else {
            "say in the spec what that means: `{ type = \"…\", missing = … }`, or `hold = true` to keep the last value"
        };
        Mistake::new(format!("`{}` has no value {place}", self.name)).help(help.to_owned())
    }
}

/// `true` is also `TRUE`, and `200` also `200.0`, as a spreadsheet or a data frame saves them.
fn is_same(text: &str, wanted: &str) -> bool {
    match wanted {
        _ if text == wanted => true,
        "true" | "false" => truth(text) == truth(wanted),
        _ => text.strip_suffix(".0") == Some(wanted) && wanted.parse::<i128>().is_ok(),
    }
}

pub fn truth(text: &str) -> Option<bool> {
    let is = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is(["true", "1", "t", "yes", "on", "1.0"]) {
        return Some(true);
    }
    is(["false", "0", "f", "no", "off", "0.0"]).then_some(false)
}

/// Where semicolons separate the fields, `1.000` may well be a thousand.
fn may_have_thousands(text: &str, record: &Record<'_>) -> bool {
    record.dialect == Dialect::Csv(b';')
        && text.split_once('.').is_some_and(|(_, end)| end.len() == 3)
}

fn number(text: &str, range: Range) -> Option<u64> {
    if let Ok(whole) = text.parse::<i128>() {
        return whole.level(range);
    }
    match text.parse::<Decimal>().ok().and_then(|exact| exact.units_at(range.scale)) {
        Some(units) => range.level(units),
        None => text.parse::<f64>().ok()?.level(range),
    }
}
