//! A first pass over logs, to see what type each field has.

use std::collections::BTreeSet;

use ltl_core::formula::Decimal;

use super::written::{fresh_name, words};
use crate::logs::{Read, Record, Sink};
use crate::monitor::truth;
use crate::spec_file::quoted;

/// A field with more texts than this is a message or an identifier.
const MAX_TEXTS: usize = 256;

/// So is a text that never repeats, or a number that never falls within a log, over this many records.
const TELLING_RECORDS: u64 = 8;

#[derive(Default)]
pub struct Survey {
    /// By field.
    pub columns: Vec<Column>,
    pub records: u64,
}

#[derive(Default)]
pub struct Column {
    /// How many records have it, and which of the digits 0 and 1 they have.
    given: u64,
    digits: [bool; 2],
    /// Its other texts, up to one too many.
    texts: BTreeSet<String>,
    numbers: Option<Numbers>,
    /// The first text that is no number, and its line.
    word: Option<(String, u64)>,
}

struct Numbers {
    low: Decimal,
    high: Decimal,
    scale: u32,
    last: Decimal,
    /// How many were greater than the one before, and how many less.
    rises: u64,
    falls: u64,
}

impl Sink for Survey {
    fn record(&mut self, record: &Record<'_>) -> Read {
        self.columns.resize_with(record.fields.len(), Column::default);
        self.records += 1;
        for (field, column) in self.columns.iter_mut().enumerate() {
            match record.raw(field) {
                [digit @ (b'0' | b'1')] => column.digits[usize::from(digit - b'0')] = true,
                _ => match record.value(field) {
                    Some(text) => column.note(&text, record.line),
                    None => continue,
                },
            }
            column.given += 1;
        }
        Ok(())
    }
}

/// Whether a spec can have `name` between quotes.
pub fn is_nameable(name: &str) -> bool {
    !name.is_empty() && !name.contains(|it: char| it.is_control() || "\"\\".contains(it))
}

impl Column {
    fn note(&mut self, text: &str, line: u64) {
        if self.texts.len() <= MAX_TEXTS && !self.texts.contains(text) {
            self.texts.insert(text.to_owned());
        }
        match text.parse().ok().or_else(|| text.parse::<f64>().ok()?.to_string().parse().ok()) {
            Some(number) => self.note_number(number),
            None if self.word.is_none() => self.word = Some((text.to_owned(), line)),
            None => {}
        }
    }

    fn note_number(&mut self, number: Decimal) {
        let it = self.numbers.get_or_insert(Numbers {
            low: number,
            high: number,
            scale: 0,
            last: number,
            rises: 0,
            falls: 0,
        });
        it.rises += u64::from(number > it.last);
        it.falls += u64::from(number < it.last);
        it.last = number;
        (it.low, it.high, it.scale) =
            (it.low.min(number), it.high.max(number), it.scale.max(number.scale()));
    }

    /// A text among numbers, and its line.
    pub fn stray(&self) -> Option<&(String, u64)> {
        let has_numbers = self.numbers.is_some() || self.digits.contains(&true);
        self.word
            .as_ref()
            .filter(|_| has_numbers && !self.texts.iter().all(|text| truth(text).is_some()))
    }

    pub fn has_gaps(&self, records: u64) -> bool {
        self.given < records
    }

    /// The signals that `field` gives, each with its declaration, or why it gives none. Where steps
    /// are `timed`, one can have several records or none.
    pub fn signals(
        mut self,
        field: &str,
        [logs, records]: [u64; 2],
        timed: bool,
        taken: &mut BTreeSet<String>,
    ) -> Result<Vec<(String, String)>, &'static str> {
        let has_gaps = self.has_gaps(records);
        let only_rises =
            self.numbers.as_ref().is_some_and(|it| it.rises >= TELLING_RECORDS && it.falls < logs);
        for (digit, is_there) in ["0", "1"].into_iter().zip(self.digits) {
            is_there.then(|| self.note(digit, 0));
        }
        let declared = |of: String, more: &str| {
            let value = if more.is_empty() { of } else { format!("{{ type = {of}, {more} }}") };
            Ok(vec![(field.to_owned(), value)])
        };
        let is_telling = self.given >= TELLING_RECORDS;
        if self.given == 0 {
            return Err("it never has a value");
        } else if !is_nameable(field) {
            return Err("a signal cannot have its name");
        } else if self.texts.iter().all(|text| truth(text).is_some()) {
            let more = if has_gaps {
                "missing = false"
            } else if timed {
                "hold = true"
            } else {
                ""
            };
            return declared(quoted("bool"), more);
        } else if let Some(Numbers { low, high, scale, .. }) =
            self.numbers.filter(|_| self.word.is_none())
        {
            if only_rises {
                return Err("it only ever rises, as a time or a counter does");
            }
            let step = (scale > 0).then(|| format!(" step 0.{:0>1$}", 1, scale as usize));
            let more = if has_gaps || timed {
                format!("hold = true, missing = {low}")
            } else {
                String::new()
            };
            return declared(quoted(&format!("{low}..={high}{}", step.unwrap_or_default())), &more);
        } else if self.texts.len() > MAX_TEXTS
            || (is_telling && self.texts.len() as u64 == self.given)
        {
            return Err("it has too many different texts");
        }
        let is_plain = |text: &String| {
            is_nameable(text)
                && text.starts_with(char::is_alphabetic)
                && truth(text).is_none()
                && !taken.contains(text)
        };
        if !has_gaps && !timed && self.texts.iter().all(is_plain) {
            return declared(
                format!(
                    "[{}]",
                    self.texts.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", ")
                ),
                "",
            );
        }
        let missing = if has_gaps || timed { ", missing = false" } else { "" };
        let event = |text: &String| {
            let name = fresh_name(words(field).chain(words(text)), taken);
            (
                name,
                format!(
                    "{{ type = \"bool\", field = {}, equals = {}{missing} }}",
                    quoted(field),
                    quoted(text)
                ),
            )
        };
        Ok(self.texts.iter().map(event).collect())
    }
}
