//! Which numbers meet in a comparison. A BDD for a sum stays small only if their bits are interleaved.

use rustc_hash::FxHashMap;

use crate::formula::{Node, SignalId, Term, TermNode};
use crate::solver::Query;
use crate::solver::encoding::circuit::Input;

/// A union-find forest over the terms that are not constant.
pub(super) struct Groups {
    parents: FxHashMap<Term, Term>,
    signals: FxHashMap<SignalId, Term>,
}

impl Groups {
    pub fn new(query: Query<'_>) -> Self {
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
    pub fn of(&mut self, input: Input) -> Option<(Term, u32)> {
        match input {
            Input::Signal(signal, bit) => Some((self.root(*self.signals.get(&signal)?)?, bit)),
            Input::BitBefore(term, bit) => Some((self.root(term)?, bit)),
            _ => None,
        }
    }
}
