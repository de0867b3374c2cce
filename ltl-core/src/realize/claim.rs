//! What a solved game hands to the referee, who takes none of it on trust.

use rustc_hash::FxHashMap;

use super::machine::{Machine, Pin};
use crate::formula::Formula;
use crate::solver::encoding::circuit::Wire;

/// A Boolean combination of what happens to some `T`s, each true or false at every step of a play.
#[derive(Clone, Debug)]
pub(super) enum Condition<T> {
    /// Whether it holds at some step.
    Ever(T, bool),
    /// Whether it holds at infinitely many steps, or at the last one of a finite play.
    Often(T, bool),
    Junction {
        all: bool,
        parts: Vec<Self>,
    },
}

impl<T: Copy> Condition<T> {
    pub fn map<U>(&self, change: &mut impl FnMut(T) -> U) -> Condition<U> {
        match *self {
            Self::Ever(it, truth) => Condition::Ever(change(it), truth),
            Self::Often(it, truth) => Condition::Often(change(it), truth),
            Self::Junction { all, ref parts } => {
                Condition::Junction { all, parts: parts.iter().map(|it| it.map(change)).collect() }
            }
        }
    }

    pub fn subjects(&self) -> Vec<T> {
        let mut found = Vec::new();
        self.map(&mut |it| found.push(it));
        found
    }
}

/// That the machine's player wins.
#[derive(Clone)]
pub(super) struct Claim {
    /// Its latches watch the play, and may read the signals of both players.
    pub machine: Machine,
    /// Whether the machine also says how to win.
    pub is_strategy: bool,
    /// Subformulas of the spec as written, each with what the wires do just if it holds.
    pub conditions: FxHashMap<Formula, Condition<Wire>>,
    /// Subformulas that look a bounded way back, each with a wire that has its value at every step.
    pub windows: Vec<(Formula, Wire)>,
    /// A hint: every pin, in an order that suits BDDs.
    pub order: Vec<Pin>,
    /// A hint: states that the player wins and need not leave.
    pub region: Wire,
}
