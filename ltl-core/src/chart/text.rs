//! Charts drawn as plain text.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::{Cell, Chart, Row, heading};

/// Rows wrap at about this many characters, not counting the names.
const ROW_WIDTH: usize = 72;
/// A longer stretch without change is drawn as one column.
const LONGEST_UNFOLDED: u64 = 4;
const MAX_COLUMNS: usize = 200;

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

struct Column {
    steps: Range<u64>,
    width: usize,
}

/// With no final newline. A marked step is drawn `█` or `═`, and any other `▆` or `▁`.
impl fmt::Display for Chart {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns(LONGEST_UNFOLDED).take(MAX_COLUMNS).map(|steps| {
            let widths = self.rows.iter().map(|row| match row.at(steps.start) {
                Cell::Bit(_) => 0,
                Cell::Text(text) => printable(text).chars().count(),
            });
            Column { width: widths.fold(heading(&steps).len().max(3), usize::max) + 1, steps }
        });
        let columns: Vec<Column> = columns.collect();

        let mut blocks = Vec::new();
        let mut rest = &columns[..];
        while !rest.is_empty() {
            let mut used = 0;
            let fitting = rest.iter().take_while(|column| {
                used += column.width;
                used <= ROW_WIDTH
            });
            let (block, later) = rest.split_at(fitting.count().max(1));
            blocks.push(self.block(block));
            rest = later;
        }
        let left_out = self.steps - columns.last().map_or(0, |column| column.steps.end);
        if left_out > 0 {
            blocks.push(format!("and {left_out} more steps"));
        }
        out.write_str(&blocks.join("\n\n"))
    }
}

impl Chart {
    /// The [coverage](Self::coverage) of each row, as a table with no final newline.
    pub fn coverage_table(&self) -> String {
        let title = "true/false/changes".to_owned();
        let headings = if self.loop_start.is_some() { ["stem", "loop"] } else { ["trace", ""] };
        let mut lines = vec![[title, headings[0].to_owned(), headings[1].to_owned()]];
        for row in &self.rows {
            let (stem, cycle) = self.coverage(row);
            let stem = if self.loop_start == Some(0) { "-".to_owned() } else { stem.to_string() };
            lines.push([indented(row), stem, cycle.map(|it| it.to_string()).unwrap_or_default()]);
        }
        let width =
            |at: usize| lines.iter().map(|it| it[at].chars().count()).max().unwrap_or(0) + 2;
        let (first, second) = (width(0), width(1));
        let line = |[name, stem, cycle]: &[String; 3]| {
            (pad(name, first) + &pad(stem, second) + cycle).trim_end().to_owned()
        };
        lines.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    fn block(&self, columns: &[Column]) -> String {
        let headings = columns.iter().map(|it| pad(&heading(&it.steps), it.width)).collect();
        let mut lines: Vec<(String, String)> = vec![("step".to_owned(), headings)];
        for row in &self.rows {
            lines.push((indented(row), wave(row, columns)));
        }
        lines.extend(self.loop_mark(columns).map(|mark| (String::new(), mark)));
        let margin = lines.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0) + 2;
        let line = |(name, row): &(String, String)| (pad(name, margin) + row).trim_end().to_owned();
        lines.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// A bracket under those of `columns` that repeat for ever.
    fn loop_mark(&self, columns: &[Column]) -> Option<String> {
        let start = self.loop_start?;
        let (stem, cycle) = columns.split_at(columns.partition_point(|c| c.steps.start < start));
        let width = |columns: &[Column]| columns.iter().map(|column| column.width).sum::<usize>();
        let left = if cycle.first()?.steps.start == start { '└' } else { '─' };
        let right = if cycle.last()?.steps.end == self.steps { "┘ repeats" } else { "─" };
        Some(format!("{}{left}{}{right}", " ".repeat(width(stem)), "─".repeat(width(cycle) - 2)))
    }
}

fn indented(row: &Row) -> String {
    "  ".repeat(row.depth) + &printable(&row.label)
}

fn wave(row: &Row, columns: &[Column]) -> String {
    let cell = |(at, Column { steps, width }): (usize, &Column)| match row.at(steps.start) {
        &Cell::Bit(truth) => {
            let marked = row.is_marked(steps.start);
            [["▁", "▆"], ["═", "█"]][usize::from(marked)][usize::from(truth)].repeat(*width)
        }
        cell if at > 0 && cell == row.at(steps.start - 1) => pad("·", *width),
        Cell::Text(text) => pad(&printable(text), *width),
    };
    columns.iter().enumerate().map(cell).collect()
}

fn pad(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.chars().count()))
}

/// As in "`a`, `b` and `c`".
pub fn listed(names: &[impl AsRef<str>]) -> String {
    let names = Vec::from_iter(names.iter().map(|name| format!("`{}`", name.as_ref())));
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
