//! Which numbers meet in a comparison. A BDD for a sum stays small only if their bits are interleaved.

use rustc_hash::FxHashMap;

use super::Input;
use crate::formula::{Node, SignalId, Term, TermNode};
use crate::solver::Query;

/// `order`, except that numbers which meet in a comparison are interleaved, most significant bit
/// first, and that what tells the first and last step comes first.
pub(crate) fn interleave(query: Query<'_>, order: Vec<Input>) -> Vec<Input> {
    let (mut groups, mut places) = (Groups::new(query), FxHashMap::default());
    let key = |(place, input)| match (groups.of(input), input) {
        (Some((group, bit)), _) => ((*places.entry(group).or_insert(place + 1), !bit), input),
        (None, Input::First | Input::More) => ((0, 0), input),
        (None, _) => ((place + 1, 0), input),
    };
    let mut keyed: Vec<_> = order.into_iter().enumerate().map(key).collect();
    keyed.sort_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, input)| input).collect()
}

/// A union-find forest over the terms that are not constant.
struct Groups {
    parents: FxHashMap<Term, Term>,
    signals: FxHashMap<SignalId, Term>,
}

impl Groups {
    fn new(query: Query<'_>) -> Self {
        let formulas = query.formulas;
        let subformulas = formulas.subformulas(query.conjuncts);
        let mut this = Self { parents: FxHashMap::default(), signals: FxHashMap::default() };
        for term in formulas.subterms(&subformulas) {
            if let TermNode::Signal(signal) = formulas[term] {
                this.signals.insert(signal, term);
            }
            if !matches!(formulas[term], TermNode::Number(_) | TermNode::Variant(..)) {
                this.parents.insert(term, term);
            }
            formulas[term].operands().for_each(|operand| this.join(operand, term));
        }
        for formula in subformulas {
            if let Node::Compare(_, x, y) = formulas[formula] {
                this.join(x, y);
            }
        }
        this
    }

    fn root(&mut self, mut term: Term) -> Option<Term> {
        loop {
            let parent = *self.parents.get(&term)?;
            if parent == term {
                return Some(term);
            }
            self.parents.insert(term, self.parents[&parent]);
            term = parent;
        }
    }

    fn join(&mut self, x: Term, y: Term) {
        if let (Some(x), Some(y)) = (self.root(x), self.root(y)) {
            self.parents.insert(x.max(y), x.min(y));
        }
    }

    /// The group and place of a bit of a number.
    fn of(&mut self, input: Input) -> Option<(Term, u32)> {
        match input {
            Input::Signal(signal, bit) => Some((self.root(*self.signals.get(&signal)?)?, bit)),
            Input::BitBefore(term, bit) => Some((self.root(term)?, bit)),
            _ => None,
        }
    }
}
