//! Formulas about one signal's value.

use crate::formula::{Comparison, Domain, Formula, Formulas, Node, SignalId, TermNode};

/// Whether `signal` is at `level`, which its domain has; with `is` false, whether it is not.
pub(crate) fn has_level(
    formulas: &mut Formulas,
    signal: SignalId,
    level: u64,
    is: bool,
) -> Formula {
    let value = match &formulas[signal].domain {
        Domain::Bool => {
            let set = formulas.add(Node::Signal(signal));
            return if is == (level == 1) { set } else { formulas.not(set) };
        }
        Domain::Enum(_) => TermNode::Variant(signal, level as u32),
        Domain::Range(range) => TermNode::Number(range.number(level).unwrap_or(range.high())),
    };
    let terms = [TermNode::Signal(signal), value].map(|term| formulas.add_term(term));
    let [x, y] = terms.map(|term| term.expect("a declared range fits in exact arithmetic"));
    formulas.add(Node::Compare(if is { Comparison::Equal } else { Comparison::NotEqual }, x, y))
}
