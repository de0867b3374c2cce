//! Which steps of which subformulas decide a verdict, after Beer and others' causes (2009).
//!
//! From the top down. Every operator but `<->` and `^` is monotone or antitone in each operand, so
//! its value rests on the steps, among those that it had to look at, where an operand agrees.

use std::ops::Range;

use super::tree::folded;
use crate::assurance::parts::Parts;
use crate::chart::{Cell, Row};
use crate::evaluate::Evaluation;
use crate::formula::{Binary, Connective, Formulas, Interval, Node, Shift, Unary};
use crate::trace::Trace;

/// Fills in the marks of `rows`, which are by part.
pub(super) fn mark_decisive(
    formulas: &Formulas,
    parts: &Parts<'_>,
    evaluation: &Evaluation,
    trace: &Trace,
    rows: &mut [Row],
) {
    rows.last_mut().into_iter().for_each(|root| root.marks.push(0..1));
    for part in (0..rows.len()).rev() {
        let (below, own) = rows.split_at_mut(part);
        let own = &mut own[0];
        merge(&mut own.marks);
        let node = formulas[parts.occurrences[part].formula];
        let operands: Vec<usize> = parts.operands(part).collect();
        for (steps, value) in own.marks.iter().flat_map(|mark| own.runs(mark.clone())) {
            let view = View {
                node,
                evaluation,
                operands: operands.iter().map(|&it| &below[it]).collect(),
            };
            let seen = stored(trace, view.looks_at(steps));
            for (place, &operand) in operands.iter().enumerate() {
                let counts = |cell: &Cell| match (node, place) {
                    (Node::Connective(Connective::Iff | Connective::Xor, ..), _) => true,
                    (Node::Not(_), _) | (Node::Connective(Connective::Implies, ..), 0) => {
                        cell != value
                    }
                    _ => cell == value,
                };
                let runs = seen.iter().flat_map(|steps| below[operand].runs(steps.clone()));
                let marks: Vec<_> = runs.filter(|(_, cell)| counts(cell)).map(|it| it.0).collect();
                below[operand].marks.extend(marks);
            }
        }
    }
}

struct View<'a> {
    node: Node,
    evaluation: &'a Evaluation,
    operands: Vec<&'a Row>,
}

impl View<'_> {
    /// The positions, in any turn of a loop, that the operator reads to get its value at `steps`.
    fn looks_at(&self, steps: Range<u64>) -> Range<u64> {
        // With the value of each operand that ends the search.
        let (is_past, window, ends): (_, _, &[bool]) = match self.node {
            Node::Shift(op, by, _) => {
                (matches!(op, Shift::Yesterday | Shift::WeakYesterday), Interval::new(by, by), &[])
            }
            Node::Unary(Unary::Eventually, window, _) => (false, window, &[true]),
            Node::Unary(Unary::Always, window, _) => (false, window, &[false]),
            Node::Unary(Unary::Once, window, _) => (true, window, &[true]),
            Node::Unary(Unary::Historically, window, _) => (true, window, &[false]),
            Node::Binary(op @ (Binary::Until | Binary::WeakUntil | Binary::Since), window, ..) => {
                (op == Binary::Since, window, &[false, true])
            }
            Node::Binary(op, window, ..) => (op == Binary::Triggered, window, &[true, false]),
            _ => return steps,
        };
        let (near, far) = window.map_or((0, u64::MAX), |it| (it.low().into(), it.high().into()));
        if is_past {
            let (start, end) = (steps.start.saturating_sub(near), steps.end.saturating_sub(near));
            let stops = self.operands.iter().zip(ends).filter_map(|(row, &truth)| {
                let runs = row.runs(0..start + 1).filter(|(_, cell)| **cell == Cell::Bit(truth));
                runs.last().map(|(run, _)| run.end - 1)
            });
            return stops.fold(steps.start.saturating_sub(far), u64::max)..end;
        }
        let last = steps.end - 1;
        let stops = self.node.operands().zip(ends).filter_map(|(operand, &truth)| {
            self.evaluation.first_from(operand, last + near, truth)
        });
        steps.start + near..stops.fold(last.saturating_add(far), u64::min).saturating_add(1)
    }
}

/// The steps of `trace` that `positions` are or repeat.
fn stored(trace: &Trace, positions: Range<u64>) -> [Range<u64>; 2] {
    let (start, steps) = (folded(trace, positions.start), trace.steps());
    let end = start.saturating_add(positions.end.saturating_sub(positions.start));
    let again =
        trace.loop_start().map(|it| it..it.saturating_add(end.saturating_sub(steps)).min(steps));
    [start..end.min(steps), again.unwrap_or_default()]
}

fn merge(marks: &mut Vec<Range<u64>>) {
    marks.sort_unstable_by_key(|mark| mark.start);
    marks.dedup_by(|later, kept| {
        let touches = later.start <= kept.end;
        if touches {
            kept.end = kept.end.max(later.end);
        }
        touches
    });
}
