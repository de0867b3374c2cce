//! Charts as one SVG picture, which follows the viewer's light or dark scheme.

use std::ops::Range;

use ltl_core::chart::{Cell, Chart, Row, heading, printable};
use maud::{Markup, html};

use super::{LONGEST_UNFOLDED, MAX_COLUMNS};

/// In pixels: a line of the picture, and a character of its monospaced font.
const LINE: usize = 26;
const CHARACTER: usize = 8;

const STYLE: &str = "text{font:13px monospace;fill:#1c2330;white-space:pre}.dim{fill:#5d6778}\
    .page{fill:#fff}.loop{fill:#eef2fb}.mark{fill:#ffe39b}path{fill:none;stroke:#1f6fd0;stroke-width:1.6}\
    @media(prefers-color-scheme:dark){text{fill:#dfe5ee}.dim{fill:#97a2b4}\
    .page{fill:#14181f}.loop{fill:#1d2533}.mark{fill:#5b4714}path{stroke:#6fb1ff}}";

/// Each chart below its caption.
pub fn svg(charts: &[(String, &Chart)], with_coverage: bool) -> String {
    let (mut width, mut height, mut groups) = (0, 0, Vec::new());
    for (caption, chart) in charts {
        let layout = Layout::new(chart);
        let coverage = |row: &Row| match chart.coverage(row) {
            _ if !with_coverage => String::new(),
            (stem, Some(cycle)) => format!("stem {stem}, loop {cycle}"),
            (whole, None) => whole.to_string(),
        };
        let notes: Vec<String> = chart.rows.iter().map(coverage).collect();
        groups.push(html! {
            g transform=(format!("translate(0 {height})")) {
                (text(CHARACTER, 0, "", caption))
                (layout.draw(&notes))
            }
        });
        let note = notes.iter().map(|note| length(note)).max().unwrap_or(0);
        width = width
            .max(layout.right() + note.max(length(layout.ending())) + CHARACTER)
            .max(length(caption));
        height += (chart.rows.len() + 3) * LINE;
    }
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox=(format!("0 0 {width} {height}")) {
            style { (STYLE) }
            rect.page width=(width) height=(height) {}
            @for group in groups { "\n" (group) }
        }
    };
    // XML has no way to write these.
    picture.into_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

struct Layout<'a> {
    chart: &'a Chart,
    /// The steps of each column, and its left and right edge.
    columns: Vec<(Range<u64>, Range<usize>)>,
}

impl<'a> Layout<'a> {
    fn new(chart: &'a Chart) -> Self {
        let label = |row: &Row| length(&row.label) + 2 * CHARACTER * row.depth;
        let mut x = chart.rows.iter().map(label).max().unwrap_or(0) + CHARACTER;
        let column = |steps: Range<u64>| {
            let texts = chart.rows.iter().map(|row| match row.at(steps.start) {
                Cell::Bit(_) => 5 * CHARACTER,
                Cell::Text(text) => length(text),
            });
            let left = x;
            x += texts.fold(length(&heading(&steps)), usize::max);
            (steps, left..x)
        };
        Self {
            chart,
            columns: chart.columns(LONGEST_UNFOLDED).take(MAX_COLUMNS).map(column).collect(),
        }
    }

    fn right(&self) -> usize {
        self.columns.last().map_or(0, |(_, x)| x.end)
    }

    fn ending(&self) -> &'static str {
        match self.columns.last() {
            Some((steps, _)) if steps.end < self.chart.steps => "and more",
            _ if self.chart.loop_start.is_some() => "the shaded steps repeat",
            _ => "",
        }
    }

    fn draw(&self, notes: &[String]) -> Markup {
        let cycle =
            self.columns.iter().find(|(steps, _)| Some(steps.start) == self.chart.loop_start);
        html! {
            @if let Some((_, x)) = cycle {
                rect.loop x=(x.start) y=(LINE) width=(self.right() - x.start) height=((self.chart.rows.len() + 1) * LINE) {}
            }
            @for (steps, x) in &self.columns { (text(x.start + CHARACTER, LINE, "dim", &heading(steps))) }
            (text(self.right() + CHARACTER, LINE, "dim", self.ending()))
            @for ((row, note), top) in self.chart.rows.iter().zip(notes).zip((2 * LINE..).step_by(LINE)) {
                "\n"
                (text((2 * row.depth + 1) * CHARACTER, top, "", &row.label))
                (self.wave(row, top))
                (text(self.right() + CHARACTER, top, "dim", note))
            }
        }
    }

    fn wave(&self, row: &Row, top: usize) -> Markup {
        let (high, low) = (top + 5, top + LINE - 5);
        let is_new = |step: u64| step == 0 || row.at(step) != row.at(step - 1);
        let stroke = |(steps, x): &(Range<u64>, Range<usize>)| match row.at(steps.start) {
            Cell::Bit(truth) => {
                let y = if *truth { high } else { low };
                format!("{}{} {y}H{}", if steps.start == 0 { 'M' } else { 'L' }, x.start, x.end)
            }
            Cell::Text(_) => {
                let edge = if is_new(steps.start) { 'L' } else { 'M' };
                format!("M{1} {high}H{0}{edge}{0} {low}H{1}", x.start, x.end)
            }
        };
        html! {
            @for (steps, x) in &self.columns {
                @if row.is_marked(steps.start) { rect.mark x=(x.start) y=(top + 1) width=(x.len()) height=(LINE - 2) {} }
                @if let (Cell::Text(value), true) = (row.at(steps.start), is_new(steps.start)) {
                    (text(x.start + CHARACTER, top, "", value))
                }
            }
            path d=(self.columns.iter().map(stroke).collect::<String>()) {}
        }
    }
}

fn text(x: usize, top: usize, class: &str, content: &str) -> Markup {
    html! { @if !content.is_empty() { text class=(class) x=(x) y=(top + 17) { (printable(content)) } } }
}

/// With a character's room on each side.
fn length(text: &str) -> usize {
    (printable(text).chars().count() + 2) * CHARACTER
}
