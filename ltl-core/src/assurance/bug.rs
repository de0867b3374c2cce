//! A solver incident, with what it takes to put the same query again.

use rustc_hash::FxHashMap;

use crate::formula::{Formula, Formulas, Logic, Node, Signal, Term, TermNode};
use crate::solver::{Incident, Query};
use crate::syntax::{print, print_domain};

/// A member of the portfolio misbehaved.
#[derive(Clone, Debug)]
pub struct Bug {
    /// What it did.
    pub incident: Incident,
    /// The arguments of a `cargo ltlcheck solve` that puts the same query.
    pub reproducer: Vec<String>,
}

impl Bug {
    /// `incident` happened while `query` was solved.
    pub fn new(incident: Incident, query: Query<'_>) -> Self {
        let (formulas, formula) = with_plain_names(query);
        let logic = if query.logic == Logic::Ltl { "ltl" } else { "ltlf" };
        let mut reproducer = vec!["--logic".to_owned(), logic.to_owned()];
        for signal in formulas.support(&[formula]).into_iter().map(|signal| &formulas[signal]) {
            reproducer.extend([
                "--signal".to_owned(),
                format!("{signal}={}", print_domain(&signal.domain)),
            ]);
        }
        reproducer.extend(["-f".to_owned(), print(&formulas, formula)]);
        Self { incident, reproducer }
    }
}

/// The query as one formula over `s0`, `s1`, …, since helper signals have no names.
fn with_plain_names(query: Query<'_>) -> (Formulas, Formula) {
    let (old, mut new) = (query.formulas, Formulas::new());
    for (id, signal) in old.signals() {
        new.declare(Signal::new(format!("s{}", id.index()), signal.domain.clone()));
    }
    let subformulas = old.subformulas(query.conjuncts);
    let mut terms = FxHashMap::<Term, Term>::default();
    for term in old.subterms(&subformulas) {
        let node = match old[term] {
            TermNode::Negate(x) => TermNode::Negate(terms[&x]),
            TermNode::Abs(x) => TermNode::Abs(terms[&x]),
            TermNode::Arithmetic(op, x, y) => TermNode::Arithmetic(op, terms[&x], terms[&y]),
            TermNode::Prev(x, start) => TermNode::Prev(terms[&x], terms[&start]),
            leaf => leaf,
        };
        terms.insert(term, new.add_term(node).expect("it was accepted over the same domains"));
    }
    let mut copies = FxHashMap::<Formula, Formula>::default();
    for formula in subformulas {
        let node = match old[formula] {
            Node::Compare(op, x, y) => Node::Compare(op, terms[&x], terms[&y]),
            node => node.map_operands(|operand| copies[&operand]),
        };
        copies.insert(formula, new.add(node));
    }
    let whole = new.all(query.conjuncts.iter().map(|conjunct| copies[conjunct]));
    (new, whole)
}
