//! Formulas for testing solvers: seeded random ones, and families whose verdict is known.
//!
//! Atoms are `a0`, `a1` and so on, which every syntax can write.

mod family;
mod random;

pub use family::Family;
pub use random::Random;

use crate::formula::{Formula, Formulas};

fn atoms(formulas: &mut Formulas, count: usize) -> Vec<Formula> {
    (0..count).map(|number| formulas.new_atom(format!("a{number}"))).collect()
}
