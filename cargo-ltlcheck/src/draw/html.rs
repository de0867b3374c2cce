//! A chart as an HTML table, which `style.css` turns into waveforms.

use std::ops::Range;

use ltl_core::chart::{Cell, Chart, Subject, heading, printable};
use maud::{Markup, html};

use super::{LONGEST_UNFOLDED, MAX_COLUMNS};

/// What the report and the explorer share.
pub const STYLE: &str = include_str!("style.css");
/// Deeper rows are indented no further.
const MAX_DEPTH: usize = 16;

/// What a page adds to a table. Rows are named by their index in the chart.
pub trait Extras {
    /// Whether the value of `row` at one of `steps` is why a property fails.
    fn is_failure(&self, row: usize, steps: &Range<u64>) -> bool;

    /// Goes before the label.
    fn prefix(&self, row: usize) -> Markup;

    /// Lies over a cell.
    fn control(&self, _row: usize, _step: u64) -> Markup {
        html! {}
    }

    /// Lies over a column's heading.
    fn heading_control(&self, _step: u64) -> Markup {
        html! {}
    }
}

/// The `rows` of `chart`, in that order, with their coverage.
pub fn table(chart: &Chart, rows: &[usize], extras: &impl Extras) -> Markup {
    let columns: Vec<_> = chart.columns(LONGEST_UNFOLDED).take(MAX_COLUMNS).collect();
    let left_out = chart.steps - columns.last().map_or(0, |steps| steps.end);
    let repeats = |steps: &Range<u64>| chart.loop_start.is_some_and(|start| start <= steps.start);
    html! {
        table.waves {
            thead { tr {
                th.label { "step" }
                @for steps in &columns {
                    th.step.repeats[repeats(steps)] {
                        @if chart.loop_start == Some(steps.start) { span title="The loop starts here" { "↻ " } }
                        (heading(steps)) (extras.heading_control(steps.start))
                    }
                }
                th.rest { @if left_out > 0 { "and " (left_out) " more steps" } }
                @for part in if chart.loop_start.is_some() { &["stem", "loop"][..] } else { &["in all"] } {
                    th.count title="How often it is true, is false and changes" { (part) }
                }
            } }
            tbody {
                @for &at in rows {
                    @let row = &chart.rows[at];
                    @let is_part = matches!(row.subject, Subject::Part { .. });
                    @let (stem, cycle) = chart.coverage(row);
                    tr.part[is_part].whole[is_part && row.depth == 0] {
                        th.label scope="row" title=(printable(&row.label)) {
                            @for _ in 0..row.depth.min(MAX_DEPTH) { i {} }
                            (extras.prefix(at)) code { (printable(&row.label)) }
                        }
                        @for steps in &columns {
                            @let (step, cell) = (steps.start, row.at(steps.start));
                            @let is_edge = step > 0 && cell != row.at(step - 1);
                            td.high[*cell == Cell::Bit(true)].low[*cell == Cell::Bit(false)]
                                .value[matches!(cell, Cell::Text(_))].edge[is_edge].repeats[repeats(steps)]
                                .decides[row.depth > 0 && row.is_marked(step)].failure[extras.is_failure(at, steps)]
                            {
                                @match cell {
                                    Cell::Text(text) => span.same[step > 0 && !is_edge] { (printable(text)) },
                                    Cell::Bit(truth) => span.unseen { (u8::from(*truth)) },
                                }
                                (extras.control(at, step))
                            }
                        }
                        td.rest {}
                        td.count { @if chart.loop_start != Some(0) { (stem) } }
                        @if let Some(cycle) = cycle { td.count { (cycle) } }
                    }
                }
            }
        }
    }
}

/// A message, with what it has in backticks set as code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (at, piece) in printable(text).split('`').enumerate() {
            @if at % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

/// What the colours in a table mean.
pub fn legend() -> Markup {
    html! {
        p.legend {
            span.key.repeats {} "repeats for ever"
            span.key.decides {} "decides the verdict"
            span.key.failure {} "where it fails"
            span.counts { "stem, loop: steps true / steps false / changes" }
        }
    }
}
