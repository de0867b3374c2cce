//! Where a player wins, by the nested fixpoint that the objective's Zielonka tree spells out
//! (Hausmann, Lehaut and Piterman, 2024). It cuts out no subgames, as the game's recursion does.
//!
//! It departs from the paper in starting each greatest fixpoint from a bound. Invariant: whatever the
//! bound, the player wins from every state that is returned.

use super::board::{Board, FIRST_COLOUR};
use super::diagrams::Set;
use crate::formula::Side;
use crate::solver::meter::Stop;

pub(super) struct Contest<'r, 'c, 'a, 'b> {
    pub board: &'r mut Board<'c, 'a, 'b>,
    /// Whose signals are set last and first in a step, and whether the player sets them.
    pub turns: [(Side, bool); 2],
}

/// What a play may do: take `allowed` steps for ever, or until it takes one that has `won`.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    pub allowed: Set,
    pub won: Set,
}

impl Contest<'_, '_, '_, '_> {
    /// The states from which the player meets `objective`, from [`Board::in_the_limit`], within `bound`.
    pub fn region(&mut self, objective: Set, steps: Steps, mut bound: Set) -> Result<Set, Stop> {
        let classes = self.classes(objective)?;
        loop {
            let before = bound;
            // The latches never fall, so a play changes its class only finitely often.
            for &(class, objective) in &classes {
                let elsewhere = self.board.sets.and(bound, !class)?;
                let (inside, steps) =
                    (self.board.sets.and(bound, class)?, self.reward(steps, Set::ALL, elsewhere)?);
                let won = self.wins(objective, steps, inside)?;
                bound = self.board.sets.or(elsewhere, won)?;
            }
            if bound == before {
                return Ok(bound);
            }
        }
    }

    /// Each thing that `objective` asks of the colours, with the states in which it asks that.
    fn classes(&mut self, objective: Set) -> Result<Vec<(Set, Set)>, Stop> {
        let (sets, mut classes, mut left) = (&mut self.board.sets, Vec::new(), Set::ALL);
        let colours = (FIRST_COLOUR..).take(self.board.colours.len()).map(|it| sets.variable(it));
        let colours: Vec<_> = colours.collect::<Result<_, _>>()?;
        let colours = sets.meet(true, &colours)?;
        while left != Set::NONE {
            let (mut asked, mut states) = (objective, left);
            while let level @ ..FIRST_COLOUR = sets.level(asked).min(sets.level(states)) {
                let way = usize::from(sets.split(states, level)[1] != Set::NONE);
                [asked, states] = [asked, states].map(|it| sets.split(it, level)[way]);
            }
            let differs = sets.select(objective, !asked, asked)?;
            let class = !sets.exists(differs, colours)?;
            left = sets.and(left, !class)?;
            classes.push((class, asked));
        }
        Ok(classes)
    }

    /// `steps`, where an allowed one of `among` also wins if it enters one of `states`.
    fn reward(&mut self, steps: Steps, among: Set, states: Set) -> Result<Steps, Stop> {
        let (among, entering) =
            (self.board.sets.and(steps.allowed, among)?, self.board.entering(states)?);
        let more = self.board.sets.and(among, entering)?;
        Ok(Steps { won: self.board.sets.or(steps.won, more)?, ..steps })
    }

    /// The states of `bound` from which the player can force a step that wins or enters one of `states`.
    fn force(&mut self, steps: Steps, states: Set, bound: Set) -> Result<Set, Stop> {
        let mut good = self.reward(steps, Set::ALL, states)?.won;
        for (side, is_own) in self.turns {
            let choice = self.board.choice(side);
            let wanted = self.board.sets.and(choice.in_range, good.is(is_own))?;
            good = self.board.sets.exists(wanted, choice.bits)?.is(is_own);
        }
        self.board.sets.and(good, bound)
    }

    /// Whether `objective` is met if every colour recurs, and the least sets whose end changes that.
    fn branches(&mut self, objective: Set) -> Result<(bool, Vec<(Set, Set)>), Stop> {
        let is_met = self.board.starts_in(objective);
        let (sets, mut branches, mut flips) =
            (&mut self.board.sets, Vec::new(), objective.is(!is_met));
        while flips != Set::NONE {
            let (mut rest, mut variables, mut colours) = (flips, Vec::new(), Vec::new());
            while rest != Set::ALL {
                let level = sets.level(rest);
                let [low, high] = sets.split(rest, level);
                rest = if low == Set::NONE { high } else { low };
                if low == Set::NONE {
                    variables.push(sets.variable(level)?);
                    colours.push(self.board.colours[(level - FIRST_COLOUR) as usize]);
                }
            }
            let ended = sets.meet(true, &variables)?;
            let without = sets.and(objective, ended)?;
            branches.push((sets.meet(false, &colours)?, sets.exists(without, ended)?));
            flips = sets.and(flips, !ended)?;
            sets.meter.spend(20)?;
        }
        branches.reverse();
        Ok((is_met, branches))
    }

    /// `objective` speaks of colours alone.
    fn wins(&mut self, objective: Set, steps: Steps, bound: Set) -> Result<Set, Stop> {
        let (is_met, branches) = self.branches(objective)?;
        if is_met && branches.len() > 1 {
            let each = Vec::from_iter(branches.iter().map(|branch| branch.0));
            let at_once = self.board.sets.meet(true, &each)?;
            let steps = self.reward(steps, at_once, bound)?;
            if self.attract(steps, Set::NONE, bound)? == bound {
                return Ok(bound);
            }
        }
        let mut states = if is_met { bound } else { self.attract(steps, Set::NONE, bound)? };
        let limit = if is_met { Set::NONE } else { bound };
        // With no branch, only a greatest fixpoint is left to find.
        let (mut unchanged, mut cycle) = (0, branches.iter().cycle());
        while unchanged < branches.len().max(usize::from(is_met)) && states != limit {
            let mark = self.board.sets.mark();
            let next = match cycle.next() {
                None => self.force(steps, states, states)?,
                Some(&(colours, without)) => {
                    let won =
                        self.reward(steps, if is_met { colours } else { Set::ALL }, states)?.won;
                    let inner =
                        Steps { allowed: self.board.sets.and(steps.allowed, !colours)?, won };
                    let open = if is_met { states } else { self.board.sets.and(bound, !states)? };
                    let found = self.wins(without, inner, open)?;
                    match self.board.sets.or(found, states)? {
                        _ if is_met => found,
                        grown if grown == states => states,
                        grown => self.attract(steps, grown, bound)?,
                    }
                }
            };
            self.board.sets.rewind(mark, next);
            unchanged = if next == states { unchanged + 1 } else { 0 };
            states = next;
        }
        Ok(states)
    }

    fn attract(&mut self, steps: Steps, mut states: Set, bound: Set) -> Result<Set, Stop> {
        while states != bound {
            let forced = self.force(steps, states, bound)?;
            match self.board.sets.or(states, forced)? {
                grown if grown == states => break,
                grown => states = grown,
            }
        }
        Ok(states)
    }
}
