//! Copies formulas to another arena, over other signals.

use rustc_hash::FxHashMap;

use crate::formula::{Formula, Formulas, Node, SignalId, Term, TermError, TermNode};

/// The copies of `roots` in `new`. `signal` gives each signal's counterpart, in whose enum a variant
/// is found by its name.
pub(crate) fn copy(
    old: &Formulas,
    roots: &[Formula],
    new: &mut Formulas,
    signal: impl Fn(SignalId) -> SignalId,
) -> Result<Vec<Formula>, TermError> {
    let subformulas = old.subformulas(roots);
    let mut terms = FxHashMap::<Term, Term>::default();
    for term in old.subterms(&subformulas) {
        let node = match old[term] {
            TermNode::Signal(of) => TermNode::Signal(signal(of)),
            TermNode::Variant(of, level) => {
                let name = old[of].domain.value(level.into());
                let moved = name.and_then(|name| new[signal(of)].domain.level(name));
                TermNode::Variant(signal(of), moved.map_or(level, |level| level as u32))
            }
            TermNode::Negate(x) => TermNode::Negate(terms[&x]),
            TermNode::Abs(x) => TermNode::Abs(terms[&x]),
            TermNode::Arithmetic(op, x, y) => TermNode::Arithmetic(op, terms[&x], terms[&y]),
            TermNode::Prev(x, start) => TermNode::Prev(terms[&x], terms[&start]),
            number @ TermNode::Number(_) => number,
        };
        terms.insert(term, new.add_term(node)?);
    }
    let mut copies = FxHashMap::<Formula, Formula>::default();
    for formula in subformulas {
        let node = match old[formula] {
            Node::Signal(of) => Node::Signal(signal(of)),
            Node::Compare(op, x, y) => Node::Compare(op, terms[&x], terms[&y]),
            node => node.map_operands(|operand| copies[&operand]),
        };
        copies.insert(formula, new.add(node));
    }
    Ok(roots.iter().map(|root| copies[root]).collect())
}
