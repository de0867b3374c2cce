//! What a formula means: in plain English, and by a trace on each side of it.

mod english;

pub use english::in_english;

use crate::assurance::tidy;
use crate::formula::{Formula, Formulas, Logic};
use crate::inquiry::Inquiry;
use crate::solver::Verdict;
use crate::syntax::{Diagnostic, Errors, Patterns, Scope, checked};

/// A trace is made to depend on this many atoms at most.
const MAX_ATOMS: usize = 12;

/// Reads a formula, and keeps the patterns in it for [`in_english`].
pub fn read(
    scope: &mut Scope,
    formulas: &mut Formulas,
    text: &str,
) -> Result<(Formula, Patterns), Vec<Diagnostic>> {
    let mut errors = Errors::default();
    let read = scope.property(formulas, &checked(text)?, &mut errors);
    errors.or(read, scope).map(|(formula, _, _, patterns)| (formula, patterns))
}

/// A short trace on which `formula` has this `truth`.
///
/// On a trace that passes, as many atoms matter as can: `G(a -> F b)` gets an `a` that is answered,
/// and not a trace in which nothing happens.
pub fn example(
    formulas: &mut Formulas,
    formula: Formula,
    truth: bool,
    logic: Logic,
    inquiry: &Inquiry,
) -> Verdict {
    let mut goals = vec![if truth { formula } else { formulas.not(formula) }];
    let mut trace = match inquiry.insist(formulas, logic, &goals) {
        Verdict::Sat(trace) => trace,
        verdict => return verdict,
    };
    for atom in formulas.atoms(&[formula]).into_iter().take(if truth { MAX_ATOMS } else { 0 }) {
        let stuck = [false, true].map(|value| {
            let value = formulas.constant(value);
            formulas.replace(formula, atom, value)
        });
        let idle = formulas.all(stuck);
        goals.push(formulas.not(idle));
        match inquiry.ask(formulas, logic, &goals) {
            Verdict::Sat(livelier) => trace = livelier,
            _ => drop(goals.pop()),
        }
    }
    Verdict::Sat(tidy(formulas, &goals, &trace))
}
