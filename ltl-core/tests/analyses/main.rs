//! Patterns, covering arrays, suites, and the searches over formulas.

mod batch;
mod covering;
mod lints;
mod patterns;
mod suites;

use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::solver::{Options, Query, Verdict, solve};
use ltl_core::syntax::{Scope, Syntax};

/// Reads `text` over the signals that `formulas` has, and any others that it names.
fn read(formulas: &mut Formulas, text: &str) -> Formula {
    Scope::of(formulas, Logic::Ltl).formula(formulas, text, Syntax::Native).unwrap()
}

fn satisfiable(formulas: &Formulas, conjuncts: &[Formula], logic: Logic) -> bool {
    match solve(Query { formulas, conjuncts, logic }, &Options::default()).verdict {
        Verdict::Sat(_) => true,
        Verdict::Unsat(_) => false,
        Verdict::Unknown(undecided) => panic!("{}", undecided.limit),
    }
}

fn equivalent(formulas: &mut Formulas, f: Formula, g: Formula) -> bool {
    let same = formulas.iff(f, g);
    let differ = formulas.not(same);
    !satisfiable(formulas, &[differ], Logic::Ltl)
}
