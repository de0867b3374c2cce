//! Tautologies that only say again what a signal's type says, such as `G(level <= 8)` for `0..=8`.

use crate::formula::{
    Comparison, Connective, Domain, Formula, Formulas, Node, SignalId, Term, TermNode, Unary,
};

/// Whether `tautology` is a conjunction of the exact ends of ranges, and of lists of all of a
/// signal's values. A bound beyond the range's end is not one: it suggests a wrong bound or type.
pub(super) fn restates_types(formulas: &Formulas, tautology: Formula) -> bool {
    let mut pending = vec![(tautology, true)];
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some((formula, truth)) = pending.pop() {
        match (formulas[formula], truth) {
            _ if !seen.insert((formula, truth)) => {}
            (Node::Not(f), _) => pending.push((f, !truth)),
            (Node::Unary(Unary::Always, None, f), true)
            | (Node::Unary(Unary::Eventually, None, f), false) => pending.push((f, truth)),
            (Node::Connective(Connective::And, f, g), true)
            | (Node::Connective(Connective::Or, f, g), false) => {
                pending.extend([(f, truth), (g, truth)])
            }
            (Node::Compare(op, x, y), _) if is_at_an_end(formulas, op, x, y, truth) => {}
            (_, true) if lists_values(formulas, formula) => {}
            _ => return false,
        }
    }
    true
}

/// The comparison has the value `truth` all over a range; does it lose that one step outside?
fn is_at_an_end(formulas: &Formulas, op: Comparison, x: Term, y: Term, truth: bool) -> bool {
    let Some((signal, other)) = signal_and_other(formulas, x, y) else {
        return false;
    };
    let (Domain::Range(range), TermNode::Number(bound)) = (&formulas[signal].domain, other) else {
        return false;
    };
    let outside = [range.low().checked_sub(range.step()), range.high().checked_add(range.step())];
    outside.into_iter().flatten().any(|value| {
        let order = if formulas[x] == other { bound.cmp(&value) } else { value.cmp(&bound) };
        match op {
            Comparison::Less => order.is_lt() != truth,
            Comparison::AtMost => order.is_le() != truth,
            Comparison::Greater => order.is_gt() != truth,
            Comparison::AtLeast => order.is_ge() != truth,
            Comparison::Equal | Comparison::NotEqual => false,
        }
    })
}

/// Whether `formula` is `s == a | s == b | …` for one signal.
fn lists_values(formulas: &Formulas, formula: Formula) -> bool {
    let is_listing = |&part: &Formula| match formulas[part] {
        Node::Connective(Connective::Or, ..) => true,
        Node::Compare(Comparison::Equal, x, y) => matches!(
            signal_and_other(formulas, x, y),
            Some((_, TermNode::Number(_) | TermNode::Variant(..)))
        ),
        _ => false,
    };
    formulas.subformulas(&[formula]).iter().all(is_listing)
        && formulas.support(&[formula]).len() == 1
}

fn signal_and_other(formulas: &Formulas, x: Term, y: Term) -> Option<(SignalId, TermNode)> {
    match (formulas[x], formulas[y]) {
        (TermNode::Signal(signal), other) | (other, TermNode::Signal(signal)) => {
            Some((signal, other))
        }
        _ => None,
    }
}
