//! Patterns, covering arrays, suites, and the searches over formulas.

mod batch;
mod conflicts;
mod covering;
mod fuzz;
mod lints;
mod mining;
mod patterns;
mod repair;
mod simulation;
mod suites;

use fastrand::Rng;
use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::solver::{Options, Query, Verdict, solve};
use ltl_core::syntax::{Scope, Syntax};

const MINE_PUMP: &str = "
assume.works = 'G(p & X p -> X X !h)'
require.drain = 'G(h -> X p)'
require.safe = 'G(m -> X !p)'
";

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

fn random_text(rng: &mut Rng, atoms: &[&str], depth: u32) -> String {
    if depth == 0 {
        return rng.choice(atoms).unwrap().to_string();
    }
    let (f, g) = (random_text(rng, atoms, depth - 1), random_text(rng, atoms, depth / 2));
    let low = rng.choice([0, 1, 3, 40]).unwrap();
    let window = if rng.bool() { String::new() } else { format!("[{low},{}]", low + rng.u32(..5)) };
    match rng.u32(..4) {
        0 => format!("({f} {} {g})", rng.choice(["&", "|", "^", "->", "<->", "W", "M"]).unwrap()),
        1 => format!("({f} {}{window} {g})", rng.choice(["U", "R", "S", "T"]).unwrap()),
        2 => format!("({}{window} {f})", rng.choice(["F", "G", "O", "H"]).unwrap()),
        _ => format!("({} {f})", rng.choice(["!", "X", "wX", "Y", "Z", "X[3]", "X[70]"]).unwrap()),
    }
}
