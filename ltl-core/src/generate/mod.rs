//! Formulas for testing solvers, and traces with verdicts for testing monitors.
//!
//! Atoms are `a0`, `a1` and so on, which every syntax can write.

mod benchmark;
mod family;
mod random;

pub use benchmark::{Aim, Benchmark, BenchmarkError, Method};
pub use family::Family;
pub use random::Random;

use crate::formula::{Formula, Formulas};

fn atoms(formulas: &mut Formulas, count: usize) -> Vec<Formula> {
    (0..count).map(|number| formulas.new_atom(format!("a{number}"))).collect()
}
