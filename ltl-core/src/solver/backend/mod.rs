//! The propositional back ends.

pub(crate) mod bdd;
mod sparse;
#[cfg(test)]
mod tests;

use std::ops::Not;

pub(crate) use sparse::Sparse;

use super::meter::{Meter, Stop};

/// How many variables a new solver has: 0 is always true, and 1 is the solver's own.
pub(crate) const RESERVED_VARS: usize = 2;

/// A SAT variable or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lit(u32);

impl Lit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn positive(var: usize) -> Self {
        Self((var as u32) << 1)
    }

    pub fn var(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// The literal if `truth`, and otherwise its negation.
    pub fn signed(self, truth: bool) -> Self {
        Self(self.0 ^ u32::from(!truth))
    }

    /// A dense number for tables.
    pub fn code(self) -> usize {
        self.0 as usize
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        self.signed(false)
    }
}

/// The inputs of one SAT call.
#[derive(Clone, Copy, Default)]
pub(crate) struct Question<'a> {
    /// Must hold.
    pub assume: &'a [Lit],
    /// Should hold if that is easy, the first most of all.
    pub prefer: &'a [Lit],
    /// A clause of negative literals for this call alone, unless it is empty.
    pub also: &'a [Lit],
}

/// An incremental SAT solver.
pub(crate) trait Sat: Default {
    /// The next variable. Models with cheap true variables are preferred.
    fn new_var(&mut self, cost: u32) -> Lit;

    fn add(&mut self, clause: &[Lit]);

    /// Pays for the work and memory used since the last call of this or [`solve`](Self::solve).
    fn account(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop>;

    /// Whether there is a model.
    fn solve(&mut self, question: Question<'_>, meter: &mut Meter<'_>) -> Result<bool, Stop>;

    /// The true variables of the model just found.
    fn model(&self) -> impl Iterator<Item = usize>;

    /// Assumptions that have no model, after a call that found none.
    fn core(&self) -> &[Lit];
}
