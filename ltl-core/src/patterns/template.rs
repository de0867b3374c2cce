//! Formulas with holes. The catalogue is data of this type, so that tests can mutate it.

use std::ops::{BitAnd, Not};

use super::Slot;
use crate::formula::{Binary, Connective, Unary};

/// A place in a [`Template`] that is filled when it is expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hole {
    /// In a scope or pattern: an R begins here. False where there is no R.
    Close,
    /// In a pattern: a P begins here and ends before the scope closes.
    Subject,
    /// In a scope: the pattern holds in the segment that starts here.
    Body,
    /// In a rule that repeats: what the repetitions after this one came to.
    Rest,
    /// In a class: what must hold at every step of an occurrence but the last.
    Meanwhile,
    /// In a class: what must hold at the last step of an occurrence.
    Finally,
    /// In a class: the proposition whose turn it is.
    This,
    /// In a class: the proposition after [`This`](Self::This).
    Following,
    /// In a class: some proposition after [`This`](Self::This) holds.
    AnyLater,
    /// In a class: some proposition holds.
    Any,
    /// In a class: every proposition holds.
    All,
}

/// A formula with holes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Template {
    /// `true` or `false`.
    Const(bool),
    /// Filled on expansion.
    Hole(Hole),
    /// `!f`.
    Not(Box<Self>),
    /// `X f`.
    Next(Box<Self>),
    /// `F f` and the like.
    Unary(Unary, Box<Self>),
    /// `f & g` and the like.
    Connective(Connective, Box<[Self; 2]>),
    /// `f U g` and the like.
    Binary(Binary, Box<[Self; 2]>),
    /// `f U[0,n] g`, where `n` is the pattern's deadline.
    InTime(Box<[Self; 2]>),
    /// An occurrence of the slot begins here, with these as [`Hole::Meanwhile`] and
    /// [`Hole::Finally`].
    Occurs(Slot, Box<[Self; 2]>),
}

impl Template {
    pub(super) fn next(self) -> Self {
        Self::Next(Box::new(self))
    }

    pub(super) fn eventually(self) -> Self {
        Self::Unary(Unary::Eventually, Box::new(self))
    }

    pub(super) fn always(self) -> Self {
        Self::Unary(Unary::Always, Box::new(self))
    }

    pub(super) fn implies(self, then: Self) -> Self {
        Self::Connective(Connective::Implies, Box::new([self, then]))
    }

    pub(super) fn until(self, goal: Self) -> Self {
        Self::Binary(Binary::Until, Box::new([self, goal]))
    }

    pub(super) fn until_deadline(self, goal: Self) -> Self {
        Self::InTime(Box::new([self, goal]))
    }
}

impl Not for Template {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl BitAnd for Template {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::Connective(Connective::And, Box::new([self, other]))
    }
}
