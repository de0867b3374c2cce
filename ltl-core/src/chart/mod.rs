//! A trace laid out for drawing: one row a signal or subformula, with the steps that matter marked.

mod text;

use std::fmt;
use std::ops::Range;

pub use text::{listed, printable};

use crate::formula::{Formulas, SignalId, Value};
use crate::trace::Trace;

/// Rows over the steps of one trace.
#[derive(Clone, Debug)]
pub struct Chart {
    /// How many steps there are, a loop counting once.
    pub steps: u64,
    /// The step that follows the last. Every row repeats from there.
    pub loop_start: Option<u64>,
    /// From top to bottom.
    pub rows: Vec<Row>,
}

/// One waveform.
#[derive(Clone, Debug)]
pub struct Row {
    /// What to call it.
    pub label: String,
    /// How many rows it hangs below, in a tree of subformulas.
    pub depth: usize,
    /// What it shows.
    pub subject: Subject,
    /// The value at step 0, and each later step at which it changes.
    pub changes: Vec<(u64, Cell)>,
    /// The steps that decide its property's verdict, in order and apart.
    pub marks: Vec<Range<u64>>,
}

/// What a [`Row`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A signal.
    Signal(SignalId),
    /// A subformula of a property.
    Part {
        /// The property's index in its spec.
        property: usize,
        /// The index among its occurrences.
        occurrence: usize,
    },
}

/// A value to draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    /// High or low.
    Bit(bool),
    /// A number or a variant.
    Text(String),
}

/// How much a row does over some steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The steps at which it is true.
    pub high: u64,
    /// The steps at which it is false. A number or a variant is neither.
    pub low: u64,
    /// The steps after which it changes.
    pub changes: u64,
}

impl Chart {
    /// `signals` over `trace`.
    pub fn new(formulas: &Formulas, trace: &Trace, signals: &[SignalId]) -> Self {
        let row = |&signal: &SignalId| {
            let cell = |step| match trace.value(formulas, signal, step) {
                Some(Value::Bool(truth)) => Cell::Bit(truth),
                value => Cell::Text(value.map_or("?".to_owned(), |value| value.to_string())),
            };
            let later = trace.changes(signal).iter().map(|it| it.step).filter(|&step| step > 0);
            Row {
                label: formulas[signal].to_string(),
                depth: 0,
                subject: Subject::Signal(signal),
                changes: [0].into_iter().chain(later).map(|step| (step, cell(step))).collect(),
                marks: Vec::new(),
            }
        };
        let rows = signals.iter().map(row).collect();
        Self { steps: trace.steps(), loop_start: trace.loop_start(), rows }
    }

    /// The steps, cut up so that no row changes within a column. A stretch without change has one
    /// column a step, unless it is longer than `unfolded`.
    pub fn columns(&self, unfolded: u64) -> impl Iterator<Item = Range<u64>> + use<> {
        let mut cuts = vec![0, self.loop_start.unwrap_or(0), self.steps];
        for row in &self.rows {
            cuts.extend(row.changes.iter().map(|change| change.0));
            cuts.extend(row.marks.iter().flat_map(|mark| [mark.start, mark.end]));
        }
        cuts.sort_unstable();
        cuts.dedup();
        (1..cuts.len()).flat_map(move |at| {
            let (start, end) = (cuts[at - 1], cuts[at]);
            let stride = if end - start > unfolded { end - start } else { 1 };
            (0..(end - start) / stride).map(move |n| start + n * stride..start + (n + 1) * stride)
        })
    }

    /// What `row` does before the loop, or in all of a finite trace; and in one turn of the loop.
    pub fn coverage(&self, row: &Row) -> (Coverage, Option<Coverage>) {
        let over = |steps: Range<u64>, next: Option<u64>| {
            let mut coverage = Coverage::default();
            for (run, cell) in row.runs(steps.clone()) {
                coverage.high += if *cell == Cell::Bit(true) { run.end - run.start } else { 0 };
                coverage.low += if *cell == Cell::Bit(false) { run.end - run.start } else { 0 };
                let after = if run.end == steps.end { next } else { Some(run.end) };
                coverage.changes += u64::from(after.is_some_and(|step| row.at(step) != cell));
            }
            coverage
        };
        let stem = over(0..self.loop_start.unwrap_or(self.steps), self.loop_start);
        (stem, self.loop_start.map(|start| over(start..self.steps, Some(start))))
    }
}

impl Row {
    /// The value at `step`.
    pub fn at(&self, step: u64) -> &Cell {
        &self.changes[self.run_of(step)].1
    }

    /// Whether `step` is one of its marks.
    pub fn is_marked(&self, step: u64) -> bool {
        let at = self.marks.partition_point(|mark| mark.end <= step);
        self.marks.get(at).is_some_and(|mark| mark.contains(&step))
    }

    /// `steps`, cut where the value changes.
    pub fn runs(&self, steps: Range<u64>) -> impl Iterator<Item = (Range<u64>, &Cell)> {
        let later = &self.changes[self.run_of(steps.start)..];
        let runs = later.iter().enumerate().map(move |(at, (start, cell))| {
            let end = later.get(at + 1).map_or(steps.end, |next| next.0.min(steps.end));
            (steps.start.max(*start)..end, cell)
        });
        runs.take_while(|(run, _)| !run.is_empty())
    }

    fn run_of(&self, step: u64) -> usize {
        self.changes.partition_point(|change| change.0 <= step).saturating_sub(1)
    }
}

/// As in `3/1/2`: true, false and changes. A number or a variant has only the last.
impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { high: 0, low: 0, changes } => write!(out, "-/-/{changes}"),
            Self { high, low, changes } => write!(out, "{high}/{low}/{changes}"),
        }
    }
}

/// The heading of a column: `3`, or `3..=9`.
pub fn heading(steps: &Range<u64>) -> String {
    match steps.end - steps.start {
        1 => steps.start.to_string(),
        _ => format!("{}..={}", steps.start, steps.end - 1),
    }
}

/// Draws `signals` over `trace`, with no final newline.
///
/// ```text
/// step     0    1    2
/// request  ▆▆▆▆▆▁▁▁▁▁▁▁▁▁▁
/// mode     idle busy ·
///               └────────┘ repeats
/// ```
pub fn waveform(formulas: &Formulas, trace: &Trace, signals: &[SignalId]) -> String {
    Chart::new(formulas, trace, signals).to_string()
}
