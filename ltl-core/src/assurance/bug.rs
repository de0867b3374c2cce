//! A solver incident, with what it takes to put the same query again.

use super::copy::copy;
use crate::formula::{Formula, Formulas, Logic, Signal};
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
    let copies = copy(old, query.conjuncts, &mut new, |signal| signal);
    let whole = new.all(copies.expect("they were accepted over the same domains"));
    (new, whole)
}
