//! A game against the winner's strategy, for the terminal and the explorer.

use ltl_core::formula::{Formulas, SignalId};
use ltl_core::realize::{Machine, Memory};
use ltl_core::trace::Trace;

use crate::draw;

/// Levels of some signals. The others are at level 0.
pub type Move = [(SignalId, u64)];

/// A position, and the play that led to it. The user has the loser's side.
#[derive(Clone)]
pub struct Game<'a> {
    machine: &'a Machine,
    pub signals: Vec<SignalId>,
    pub yours: Vec<SignalId>,
    pub theirs: Vec<SignalId>,
    pub memory: Memory,
    pub trace: Trace,
    /// Whether the winner has ended a finite trace.
    pub is_over: bool,
}

impl<'a> Game<'a> {
    pub fn new(formulas: &Formulas, machine: &'a Machine) -> Self {
        let signals = draw::signals(formulas);
        let (theirs, yours) =
            signals.iter().partition(|&&it| formulas[it].side == machine.player());
        let (memory, trace) = (machine.start(), Trace::new());
        Self { machine, signals, yours, theirs, memory, trace, is_over: false }
    }

    /// The winner's next move, if it goes first.
    pub fn opening(&self) -> Option<Vec<(SignalId, u64)>> {
        self.machine.moves_first().then(|| self.machine.step(&self.memory, |_| 0).levels)
    }

    /// Plays one step, in which the user makes this move.
    pub fn step(&mut self, yours: &Move) {
        let reaction = self.machine.step(&self.memory, |signal| level(yours, signal));
        for (signals, chosen) in [(&self.yours, yours), (&self.theirs, &reaction.levels)] {
            signals.iter().for_each(|&signal| self.trace.set(signal, level(chosen, signal)));
        }
        self.trace.push(1);
        (self.memory, self.is_over) = (reaction.memory, reaction.stops);
    }
}

pub fn level(levels: &Move, signal: SignalId) -> u64 {
    levels.iter().rfind(|it| it.0 == signal).map_or(0, |it| it.1)
}
