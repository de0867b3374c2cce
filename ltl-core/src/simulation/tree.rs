//! A trace as a tree of waveforms, one for each subformula that was written.

use std::ops::Range;

use super::decisive::mark_decisive;
use super::unrolled;
use crate::assurance::parts::Parts;
use crate::chart::{Cell, Chart, Row, Subject};
use crate::evaluate::{self, Evaluation};
use crate::formula::{Connective, Formula, Formulas, Node, Shift, SignalId};
use crate::spec::{Span, Spec};
use crate::syntax::print;
use crate::trace::Trace;

/// A larger subformula goes by its source text.
const MAX_PRINTED_NODES: usize = 40;
const MAX_LABEL: usize = 100;
/// A property shows this many subformulas, and hides the rest.
const MAX_ROWS: usize = 2000;

/// The result of [`tree`].
#[derive(Clone, Debug)]
pub struct Tree {
    /// The signals, and then each property above its subformulas.
    pub chart: Chart,
    /// One for each property, in the same order.
    pub verdicts: Vec<Verdict>,
}

/// What a property makes of the trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Its index in the spec.
    pub property: usize,
    /// Its rows in the chart. The first is the whole property.
    pub rows: Range<usize>,
    /// If it fails: the row that shows why, and the step at which that is false.
    pub failure: Option<(usize, u64)>,
}

impl Tree {
    /// Where the property of `verdict` fails, as in "`F grant` is false at step 2".
    pub fn reason(&self, verdict: &Verdict) -> Option<String> {
        let (row, step) = verdict.failure?;
        Some(format!("`{}` is false at step {step}", self.chart.rows[row].label))
    }
}

/// Charts `signals` and `properties`, less any example traces among those. The loop starts late
/// enough for past subformulas to repeat too. `source` gives the text at a span of a property.
pub fn tree<'a>(
    spec: &Spec,
    trace: &Trace,
    signals: &[SignalId],
    properties: &[usize],
    source: impl Fn(usize, Span) -> Option<&'a str>,
) -> Result<Tree, evaluate::Error> {
    let formulas = &spec.formulas;
    let roots: Vec<Formula> = properties.iter().map(|&it| spec.properties[it].formula).collect();
    let trace = &unrolled(formulas, trace, settling_steps(formulas, &roots, trace)?);
    let evaluation = Evaluation::new(formulas, &roots, trace)?;
    let mut tree = Tree { chart: Chart::new(formulas, trace, signals), verdicts: Vec::new() };
    for &property in properties {
        let parts = Parts::new(formulas, &spec.properties[property]);
        let Some(root) = parts.root() else { continue };
        let row = |(occurrence, it): (usize, &crate::spec::Occurrence)| Row {
            label: String::new(),
            depth: 0,
            subject: Subject::Part { property, occurrence },
            changes: changes(&evaluation, it.formula, trace.steps()),
            marks: Vec::new(),
        };
        let mut rows: Vec<Row> = parts.occurrences.iter().enumerate().map(row).collect();
        mark_decisive(formulas, &parts, &evaluation, trace, &mut rows);

        let (first, sizes) = (tree.chart.rows.len(), sizes(&parts));
        let layout = layout(formulas, &parts, root);
        for &(part, depth) in &layout {
            let occurrence = parts.occurrences[part];
            let written =
                source(property, occurrence.span).filter(|_| sizes[part] > MAX_PRINTED_NODES);
            let label = match written {
                Some(text) => text.split_whitespace().take(MAX_LABEL).collect::<Vec<_>>().join(" "),
                None if sizes[part] > MAX_PRINTED_NODES * 100 => "…".to_owned(),
                None => print(formulas, occurrence.formula),
            };
            tree.chart.rows.push(Row { label: shortened(label), depth, ..rows[part].clone() });
        }
        let shown = |(part, step): (usize, Option<u64>)| {
            let at = layout.iter().position(|&(shown, _)| shown == part)?;
            Some((first + at, folded(trace, step.unwrap_or(0))))
        };
        let failure = parts.failures(formulas, &evaluation).filter_map(shown).last();
        tree.verdicts.push(Verdict { property, rows: first..tree.chart.rows.len(), failure });
    }
    Ok(tree)
}

/// The step of `trace` that `position`, in any turn of its loop, repeats.
pub(super) fn folded(trace: &Trace, position: u64) -> u64 {
    match trace.loop_start() {
        Some(start) if position >= start => start + (position - start) % (trace.steps() - start),
        _ => position,
    }
}

/// How many steps it takes to show one turn of the loop in which every subformula repeats.
fn settling_steps(
    formulas: &Formulas,
    roots: &[Formula],
    trace: &Trace,
) -> Result<u64, evaluate::Error> {
    let Some(start) = trace.loop_start() else { return Ok(0) };
    let period = u32::try_from(trace.steps() - start).map_err(|_| evaluate::Error::TooLong)?;
    let mut scratch = formulas.clone();
    let repeats = formulas.subformulas(roots).into_iter().map(|now| {
        let later = scratch.add(Node::Shift(Shift::Next, period, now));
        scratch.iff(now, later)
    });
    let repeats: Vec<Formula> = repeats.collect();
    let all = scratch.all(repeats);
    let settled = scratch.always(all);
    let from = Evaluation::new(&scratch, &[settled], trace)?.first_from(settled, start, true);
    Ok(from.unwrap_or(start) + u64::from(period))
}

fn changes(evaluation: &Evaluation, formula: Formula, steps: u64) -> Vec<(u64, Cell)> {
    let first = evaluation.at(formula, 0).map(|truth| (0, truth));
    let all = std::iter::successors(first, |&(step, truth)| {
        Some((evaluation.first_from(formula, step, !truth).filter(|&next| next < steps)?, !truth))
    });
    all.map(|(step, truth)| (step, Cell::Bit(truth))).collect()
}

/// By part, how long it would print. A pattern reads far better as it was written.
fn sizes(parts: &Parts<'_>) -> Vec<usize> {
    let mut sizes: Vec<usize> = Vec::new();
    for part in 0..parts.occurrences.len() {
        let own = if parts.is_pattern(part) { MAX_PRINTED_NODES + 1 } else { 1 };
        sizes.push(parts.operands(part).fold(own, |size, it| size.saturating_add(sizes[it])));
    }
    sizes
}

/// The parts to show, from the top down, with their depths. `a & b & c` has three below it.
fn layout(formulas: &Formulas, parts: &Parts<'_>, root: usize) -> Vec<(usize, usize)> {
    let node = |part: usize| formulas[parts.occurrences[part].formula];
    let list = |part| match node(part) {
        Node::Connective(op @ (Connective::And | Connective::Or), ..) if parts.is_own(part) => {
            Some(op)
        }
        _ => None,
    };
    let (mut shown, mut pending) = (Vec::new(), vec![(root, 0)]);
    let mut seen = vec![false; parts.occurrences.len()];
    while let Some((part, mut depth)) = pending.pop().filter(|_| shown.len() < MAX_ROWS) {
        if std::mem::replace(&mut seen[part], true) {
            continue;
        }
        let continues = list(part).is_some() && parts.parent(part).and_then(list) == list(part);
        if part == root || parts.is_written(part) && !continues {
            shown.push((part, depth));
            depth += 1;
        }
        if !matches!(node(part), Node::Not(operand) if matches!(formulas[operand], Node::Signal(_)))
        {
            let operands: Vec<usize> = parts.operands(part).collect();
            pending.extend(operands.into_iter().rev().map(|operand| (operand, depth)));
        }
    }
    shown
}

fn shortened(mut label: String) -> String {
    if let Some((cut, _)) = label.char_indices().nth(MAX_LABEL) {
        label.replace_range(cut.., "…");
    }
    label
}
