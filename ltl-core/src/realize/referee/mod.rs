//! Checks a [`Claim`], and shares no translation, algorithm or back end with the game that made it.
//!
//! The solver shows that each small monitor does what its part of the formula says. The referee then
//! plays the game on those monitors again, its own way.

mod behaviour;
mod board;
mod diagrams;
mod fixpoint;
mod lemmas;

pub(super) use behaviour::Behaviour;

use super::claim::Claim;
use crate::formula::{Formula, Formulas, Logic, Side};
use crate::solver::meter::{Meter, Stop};

use board::Board;
use diagrams::Set;
use fixpoint::{Contest, Steps};
use lemmas::Lemmas;

/// Its answers hold if none of its [`questions`](Self::questions) has a trace.
pub(super) struct Referee<'c, 'a, 'b> {
    formulas: &'c Formulas,
    logic: Logic,
    claim: &'c Claim,
    board: Board<'c, 'a, 'b>,
    lemmas: Lemmas,
}

impl<'c, 'a, 'b> Referee<'c, 'a, 'b> {
    pub fn new(
        formulas: &'c Formulas,
        logic: Logic,
        claim: &'c Claim,
        meter: &'a mut Meter<'b>,
    ) -> Result<Self, Stop> {
        let board = Board::new(formulas, claim, meter)?;
        Ok(Self { formulas, logic, claim, board, lemmas: Lemmas::default() })
    }

    /// Sets of conjuncts, and where they live.
    pub fn questions(self) -> Option<(Formulas, Vec<Vec<Formula>>)> {
        let mut behaviour = Behaviour::new(self.formulas.clone(), &self.claim.machine, &[])?;
        let questions = self.lemmas.questions(self.claim, &mut behaviour);
        Some((behaviour.formulas, questions))
    }

    /// Whether the claim's player can give `goal` the value that it wants. `ends` says whether a
    /// finite play is for it to end.
    pub fn upholds(&mut self, goal: Formula, ends: bool) -> Result<bool, Stop> {
        let machine = &self.claim.machine;
        let mut objective = self.objective(goal, machine.player == Side::Output, ends)?;
        let mut allowed = Set::ALL;
        if self.claim.is_strategy {
            allowed = self.board.obedient(self.formulas)?;
        }
        if self.claim.is_strategy && ends && self.logic == Logic::Ltlf {
            let stops = self.board.function(machine.stops.ok_or(Stop::GaveUp)?)?;
            let once = self.board.once(stops)?;
            objective = if once == objective { once } else { Set::NONE };
        }
        let bound = self.board.function(self.claim.region)?;
        let turns = self.turns(|side| side == machine.player);
        let steps = Steps { allowed, won: Set::NONE };
        let region = Contest { board: &mut self.board, turns }.region(objective, steps, bound)?;
        Ok(self.board.starts_in(region))
    }

    /// Whether the environment can defeat `goal` or else force a step after which `both` cannot hold,
    /// though the system could have kept `assumed` possible.
    pub fn forces_surrender(
        &mut self,
        [goal, assumed, both]: [Formula; 3],
        ends: bool,
    ) -> Result<bool, Stop> {
        let (free, turns) = (Steps { allowed: Set::ALL, won: Set::NONE }, self.turns(|_| true));
        let [assumed, both] = [assumed, both].map(|formula| {
            let objective = self.objective(formula, true, true)?;
            let possible =
                Contest { board: &mut self.board, turns }.region(objective, free, Set::ALL)?;
            self.board.entering(possible)
        });
        let outputs = self.board.choice(Side::Output);
        let kept = self.board.sets.and(outputs.in_range, assumed?)?;
        let could_keep = self.board.sets.exists(kept, outputs.bits)?;
        let steps = Steps { won: self.board.sets.and(could_keep, !both?)?, ..free };
        // The answer counts either way, so the lemmas must hold both ways.
        self.objective(goal, true, true)?;
        let (objective, turns) =
            (self.objective(goal, false, ends)?, self.turns(|side| side == Side::Input));
        let region =
            Contest { board: &mut self.board, turns }.region(objective, steps, Set::ALL)?;
        Ok(self.board.starts_in(region))
    }

    fn turns(&self, is_own: impl Fn(Side) -> bool) -> [(Side, bool); 2] {
        let machine = &self.claim.machine;
        let mut sides = [Side::Output, Side::Input];
        if machine.moves_first == (machine.player == Side::Output) {
            sides.reverse();
        }
        sides.map(|side| (side, is_own(side)))
    }

    fn objective(&mut self, formula: Formula, truth: bool, ends: bool) -> Result<Set, Stop> {
        let condition =
            self.lemmas.enough(self.formulas, self.claim, formula, truth).ok_or(Stop::GaveUp)?;
        if self.logic == Logic::Ltl {
            return self.board.in_the_limit(&condition);
        }
        // Whoever ends the play needs one good step to do it at, and the other needs all to be good.
        let good = self.board.at_the_end(&condition)?;
        Ok(self.board.once(good.is(ends))?.is(ends))
    }
}
