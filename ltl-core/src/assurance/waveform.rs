//! Traces drawn as plain text, one row a signal.

use std::borrow::Cow;
use std::ops::Range;

use crate::formula::{Formulas, SignalId, Value};
use crate::trace::Trace;

/// Rows wrap at about this many characters, not counting the names.
const ROW_WIDTH: usize = 72;
/// A longer stretch without change is drawn as one column.
const LONGEST_UNFOLDED: u64 = 4;
const MAX_COLUMNS: usize = 200;

/// Draws `signals` over `trace`, with no final newline.
///
/// ```text
/// step     0    1    2
/// request  ▆▆▆▆▆▁▁▁▁▁▁▁▁▁▁
/// mode     idle busy ·
///               └────────┘ repeats
/// ```
pub fn waveform(formulas: &Formulas, trace: &Trace, signals: &[SignalId]) -> String {
    let stretches = trace.runs(signals).into_iter().flat_map(|run| {
        let stride = if run.end - run.start > LONGEST_UNFOLDED { run.end - run.start } else { 1 };
        run.step_by(stride as usize).map(move |start| start..start + stride)
    });
    let drawing = Drawing { formulas, trace, signals };
    let columns: Vec<Column> = stretches.take(MAX_COLUMNS).map(|s| drawing.column(s)).collect();

    let mut blocks = Vec::new();
    let mut rest = &columns[..];
    while !rest.is_empty() {
        let mut used = 0;
        let fitting = rest.iter().take_while(|column| {
            used += column.width;
            used <= ROW_WIDTH
        });
        let (block, later) = rest.split_at(fitting.count().max(1));
        blocks.push(drawing.block(block));
        rest = later;
    }
    let left_out = trace.steps() - columns.last().map_or(0, |column| column.steps.end);
    if left_out > 0 {
        blocks.push(format!("and {left_out} more steps"));
    }
    blocks.join("\n\n")
}

/// `text` with whatever could move a terminal's cursor or reorder a line written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(unsafe_char) {
        return text.into();
    }
    let shown = |c: char| if unsafe_char(c) { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(shown).collect::<String>().into()
}

struct Drawing<'a> {
    formulas: &'a Formulas,
    trace: &'a Trace,
    signals: &'a [SignalId],
}

struct Column {
    steps: Range<u64>,
    heading: String,
    cells: Vec<Cell>,
    width: usize,
}

#[derive(PartialEq)]
enum Cell {
    Bit(bool),
    Text(String),
}

impl Drawing<'_> {
    fn column(&self, steps: Range<u64>) -> Column {
        let heading = match steps.end - steps.start {
            1 => steps.start.to_string(),
            _ => format!("{}..={}", steps.start, steps.end - 1),
        };
        let cell = |&signal| match self.trace.value(self.formulas, signal, steps.start) {
            Some(Value::Bool(truth)) => Cell::Bit(truth),
            Some(value) => Cell::Text(printable(&value.to_string()).into_owned()),
            None => Cell::Text("?".to_owned()),
        };
        let cells: Vec<Cell> = self.signals.iter().map(cell).collect();
        let widths = cells.iter().map(|cell| match cell {
            Cell::Bit(_) => 0,
            Cell::Text(text) => text.chars().count(),
        });
        let width = widths.fold(heading.len().max(3), usize::max) + 1;
        Column { steps, heading, cells, width }
    }

    fn block(&self, columns: &[Column]) -> String {
        let pad = |text: &str, width: usize| {
            text.to_owned() + &" ".repeat(width.saturating_sub(text.chars().count()))
        };
        let headings = columns.iter().map(|column| pad(&column.heading, column.width)).collect();
        let mut rows: Vec<(String, String)> = vec![("step".to_owned(), headings)];
        for (row, &signal) in self.signals.iter().enumerate() {
            let cells = columns.iter().enumerate().map(|(at, column)| match &column.cells[row] {
                Cell::Bit(truth) => if *truth { "▆" } else { "▁" }.repeat(column.width),
                cell if at > 0 && *cell == columns[at - 1].cells[row] => pad("·", column.width),
                Cell::Text(text) => pad(text, column.width),
            });
            rows.push((printable(&self.formulas[signal].to_string()).into(), cells.collect()));
        }
        rows.extend(self.loop_mark(columns).map(|mark| (String::new(), mark)));
        let margin = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0) + 2;
        let line = |(name, row): &(String, String)| (pad(name, margin) + row).trim_end().to_owned();
        rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// A bracket under those of `columns` that repeat for ever.
    fn loop_mark(&self, columns: &[Column]) -> Option<String> {
        let start = self.trace.loop_start()?;
        let (stem, cycle) = columns.split_at(columns.partition_point(|c| c.steps.start < start));
        let width = |columns: &[Column]| columns.iter().map(|column| column.width).sum::<usize>();
        let left = if cycle.first()?.steps.start == start { '└' } else { '─' };
        let right =
            if cycle.last()?.steps.end == self.trace.steps() { "┘ repeats" } else { "─" };
        Some(format!("{}{left}{}{right}", " ".repeat(width(stem)), "─".repeat(width(cycle) - 2)))
    }
}
