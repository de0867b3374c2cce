//! Covering arrays: few rows in which every combination of values of any `t` factors appears.
//!
//! An array is algebraic where that is optimal. Otherwise it is built greedily and then shrunk
//! under a budget of work, never of time, so it depends on the model, strength and seed alone.
//! Every array is verified before it is returned.
//!
//! ```
//! use ltl_core::covering::{Model, cover};
//!
//! let array = cover(&Model::new([9, 9, 9, 9]), 2, 0)?;
//! assert_eq!(array.rows.len(), 81);
//! # Ok::<(), ltl_core::covering::Error>(())
//! ```

mod algebraic;
mod construct;
mod field;
mod goals;
mod model;
mod search;
mod tuples;
mod verify;

pub use model::{Factor, Model, Region};
pub use verify::{Coverage, verify};

/// The greatest strength.
pub const MAX_STRENGTH: usize = 6;

/// The most combinations of values that an array can be asked to cover.
pub const MAX_TUPLES: usize = 1 << 23;

/// A value for each factor, counted from 0.
pub type Row = Vec<usize>;

/// Values for some factors, as `(factor, value)` in order of factor.
pub type Tuple = Vec<(usize, usize)>;

/// A verified covering array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    /// In rising order.
    pub rows: Vec<Row>,
    /// What they cover, and what no row could.
    pub coverage: Coverage,
}

/// Why there is no array.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The strength is 0 or over [`MAX_STRENGTH`].
    #[error("the strength must be from 1 to {MAX_STRENGTH}")]
    Strength,
    /// There are over [`MAX_TUPLES`] combinations.
    #[error("there are more than {MAX_TUPLES} combinations of values to cover at this strength")]
    TooLarge,
    /// The model has no factor, a factor has no value, or every row is excluded.
    #[error("no row is possible")]
    NoRows,
    /// The search for a row with some combination ran out of budget.
    #[error("the exclusions are too entangled to tell which combinations are possible")]
    Entangled,
    /// Verification found this row, which the model does not allow.
    #[error("the row {0:?} is not allowed")]
    BadRow(Row),
    /// Verification found this combination, which is possible and in no row.
    #[error("no row covers {0:?}")]
    Uncovered(Tuple),
}

/// An array of this strength. A strength over the number of factors gives every row.
pub fn cover(model: &Model, strength: usize, seed: u64) -> Result<Array, Error> {
    verified(model, strength, construct::first(model, strength, seed)?)
}

/// Another array, for testing again after a fix. It shares a row with `first` only to cover a
/// combination that no other row has.
pub fn cover_again(
    model: &Model,
    strength: usize,
    seed: u64,
    first: &Array,
) -> Result<Array, Error> {
    verify(model, strength, &first.rows)?;
    verified(model, strength, construct::second(model, strength, seed, &first.rows)?)
}

/// Rows of this strength with no effort spent on their number, for probing.
pub(crate) fn sample(model: &Model, strength: usize, seed: u64) -> Result<Vec<Row>, Error> {
    construct::rough(model, strength, seed)
}

fn verified(model: &Model, strength: usize, mut rows: Vec<Row>) -> Result<Array, Error> {
    rows.sort_unstable();
    rows.dedup();
    Ok(Array { coverage: verify(model, strength, &rows)?, rows })
}
