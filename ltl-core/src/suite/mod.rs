//! Pattern suites.

mod boundary;
mod space;

pub use boundary::{Case, MAX_BOUND, MAX_PROPOSITIONS, boundary_cases};
pub use space::{Dimension, Selection, Space};
