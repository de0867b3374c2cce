//! Solves a game by McNaughton's and Zielonka's recursion (1993, 1998), on BDDs and with colours
//! on steps. On a GR(1) objective it is that fixpoint.
//!
//! Invariant: a subgame is a set of steps, each of which enters a state that one of them leaves.

use rustc_hash::FxHashMap;

use super::arena::{Arena, MEMORY_BITS};
use crate::formula::Side;
use crate::solver::backend::bdd::Bdd;
use crate::solver::encoding::circuit::conjunction;
use crate::solver::meter::Stop;

pub(super) fn opponent(player: Side) -> Side {
    if player == Side::Output { Side::Input } else { Side::Output }
}

/// How one player plays from some states.
#[derive(Clone)]
pub(super) struct Strategy {
    /// The half-steps, or for the second player the steps, that it may choose with each memory.
    pub moves: Bdd,
    /// The next value of each bit of its memory.
    pub memory: Vec<Bdd>,
}

impl Strategy {
    fn positional(moves: Bdd) -> Self {
        Self { moves, memory: Vec::new() }
    }
}

struct Solution {
    /// The states from which the system wins, and those from which the environment does.
    system: Bdd,
    environment: Bdd,
    /// The planner's, in its states.
    strategy: Strategy,
}

/// Where a player can force something.
struct Attractor {
    states: Bdd,
    moves: Bdd,
    /// The subgame in which it cannot.
    rest: Bdd,
}

pub(super) struct Game<'r, 'f, 'a, 'b> {
    pub arena: &'r mut Arena<'f, 'a, 'b>,
    /// The system's.
    objective: Bdd,
    /// Whose signals are set first in a step.
    first: Side,
    /// Whether the system sets them all.
    cooperative: bool,
    /// Whose strategy is wanted.
    planner: Option<Side>,
    branches: FxHashMap<Vec<usize>, (Side, Vec<Vec<usize>>)>,
}

impl<'r, 'f, 'a, 'b> Game<'r, 'f, 'a, 'b> {
    pub fn new(arena: &'r mut Arena<'f, 'a, 'b>, objective: usize, first: Side) -> Self {
        let objective = arena.objectives[objective].clone();
        Self {
            arena,
            objective,
            first,
            cooperative: false,
            planner: None,
            branches: FxHashMap::default(),
        }
    }

    /// The states from which some play meets the objective.
    pub fn possible(mut self) -> Result<Bdd, Stop> {
        self.cooperative = true;
        Ok(self.solve(self.arena.steps.clone(), 0, false)?.system)
    }

    /// Who wins from the initial state if the system must avoid `forbidden` steps, and from which
    /// states among others.
    pub fn winner(&mut self, forbidden: &Bdd) -> Result<(Side, Bdd), Stop> {
        let trouble =
            self.attract(Side::Input, &self.arena.steps.clone(), forbidden, Bdd::FALSE)?;
        if self.arena.starts_in(&trouble.states)? {
            return Ok((Side::Input, trouble.states));
        }
        let Solution { system, environment, .. } = self.solve(trouble.rest, 0, true)?;
        Ok(if self.arena.starts_in(&system)? {
            (Side::Output, system)
        } else {
            (Side::Input, environment)
        })
    }

    /// How `player` wins from `states`, within which it can keep the play.
    pub fn strategy(&mut self, player: Side, states: &Bdd) -> Result<Strategy, Stop> {
        let steps =
            self.attract(opponent(player), &self.arena.steps.clone(), &Bdd::FALSE, !states)?.rest;
        self.planner = Some(player);
        Ok(self.solve(steps, 0, true)?.strategy)
    }

    fn and(&mut self, f: &Bdd, g: &Bdd) -> Result<Bdd, Stop> {
        self.arena.bdds.and(f, g)
    }

    fn or(&mut self, f: &Bdd, g: &Bdd) -> Result<Bdd, Stop> {
        self.arena.bdds.or(f, g)
    }

    /// The half-steps and the states of a subgame.
    fn positions(&mut self, steps: &Bdd) -> Result<(Bdd, Bdd), Stop> {
        let halves = self.arena.can(opponent(self.first), steps, &Bdd::TRUE)?;
        let states = self.arena.can(self.first, &halves, &Bdd::TRUE)?;
        Ok((halves, states))
    }

    /// Where `player` can make the play within `steps` take one of `targets` or enter one of `states`.
    fn attract(
        &mut self,
        player: Side,
        steps: &Bdd,
        targets: &Bdd,
        mut states: Bdd,
    ) -> Result<Attractor, Stop> {
        let (first, second) = (self.first, opponent(self.first));
        let sets = |side| if self.cooperative { player == Side::Output } else { player == side };
        let (sets_first, sets_second) = (sets(first), sets(second));
        let (all_halves, all_states) = self.positions(steps)?;
        let (mut halves, mut moves) = (states.clone(), Bdd::FALSE);
        loop {
            let entering = self.arena.entering(&states)?;
            let good = self.or(targets, &entering)?;
            let forced = if sets_second {
                self.arena.can(second, steps, &good)?
            } else {
                let escapes = self.arena.can(second, steps, &!&good)?;
                self.and(&all_halves, &!&escapes)?
            };
            let reached = if sets_first {
                self.arena.can(first, &forced, &Bdd::TRUE)?
            } else {
                let escapes = self.arena.can(first, &all_halves, &!&forced)?;
                self.and(&all_states, &!&escapes)?
            };
            if self.planner == Some(player) {
                let (choices, known) = if sets_first {
                    (forced.clone(), &states)
                } else {
                    (self.and(steps, &good)?, &halves)
                };
                let new = self.and(&choices, &!known)?;
                moves = self.or(&moves, &new)?;
            }
            halves = self.or(&halves, &forced)?;
            let grown = self.or(&states, &reached)?;
            if grown == states {
                let gone = self.or(&good, &halves)?;
                let gone = self.or(&gone, &states)?;
                return Ok(Attractor { rest: self.and(steps, &!&gone)?, states, moves });
            }
            states = grown;
        }
    }

    /// Who wins if just the colours other than `absent` recur, and each least set of further ones
    /// without which the other would.
    fn branches(&mut self, absent: Vec<usize>) -> Result<(Side, Vec<Vec<usize>>), Stop> {
        if let Some(known) = self.branches.get(&absent) {
            return Ok(known.clone());
        }
        let vars: Vec<_> =
            (0..self.arena.colours.len()).map(|colour| self.arena.colour_var(colour)).collect();
        let bdds = &mut self.arena.bdds;
        let gone = bdds.cube(absent.iter().map(|&colour| (vars[colour], true)))?;
        let objective = bdds.and_exists(&self.objective, &gone, &gone)?;
        let system_wins = !objective.is_false() && bdds.pick(&objective).is_empty();
        let (mut flips, mut branches) =
            (if system_wins { !&objective } else { objective }, Vec::new());
        while !flips.is_false() {
            let mut least = bdds.pick(&flips);
            least.sort_unstable();
            let covered = bdds.cube(least.iter().map(|&var| (var, true)))?;
            flips = bdds.and(&flips, &!&covered)?;
            bdds.meter.allocate(100 + 8 * least.len())?;
            branches.push(least.into_iter().map(|var| (var - vars[0]) as usize).collect());
        }
        branches.sort_unstable();
        let player = if system_wins { Side::Output } else { Side::Input };
        Ok(self.branches.entry(absent).or_insert((player, branches)).clone())
    }

    /// A strategy may use the memory from `first_bit` on. If `hasty`, the solution is complete only
    /// as far as the initial state needs.
    fn solve(&mut self, mut steps: Bdd, first_bit: u32, hasty: bool) -> Result<Solution, Stop> {
        let mut absent = Vec::new();
        for (colour, members) in self.arena.colours.iter().enumerate() {
            absent.extend((!self.arena.bdds.meets(&steps, members)?).then_some(colour));
        }
        let (player, branches) = self.branches(absent)?;
        let plans = self.planner == Some(player);
        let width = if plans { branches.len().next_power_of_two().ilog2() } else { 0 };
        let (mut lost, mut strategy) = (Bdd::FALSE, Strategy::positional(Bdd::FALSE));
        // For each branch: the steps that escape it, and how the player gets them or wins without.
        let mut phases = vec![(Bdd::FALSE, strategy.clone()); branches.len()];
        let (mut unchanged, mut branch) = (0, 0);
        while unchanged < branches.len() && !steps.is_false() {
            if unchanged == 1
                && let Some(moves) = self.at_once(player, &steps, &branches)?
            {
                phases = vec![(Bdd::FALSE, Strategy::positional(moves))];
                break;
            }
            let targets = self.having(&branches[branch])?;
            let escape = self.attract(player, &steps, &targets, Bdd::FALSE)?;
            let inner = self.solve(escape.rest, first_bit + width, false)?;
            let trap = if player == Side::Output { inner.environment } else { inner.system };
            if trap.is_false() {
                phases[branch] =
                    (targets, self.union(inner.strategy, Strategy::positional(escape.moves))?);
                (unchanged, branch) = (unchanged + 1, (branch + 1) % branches.len());
                continue;
            }
            let doomed = self.attract(opponent(player), &steps, &Bdd::FALSE, trap)?;
            if !plans {
                strategy = self.union(strategy, inner.strategy)?;
                strategy = self.union(strategy, Strategy::positional(doomed.moves))?;
            }
            (lost, steps, unchanged) = (self.or(&lost, &doomed.states)?, doomed.rest, 0);
            branch = (branch + 1) % branches.len();
            if hasty && self.arena.starts_in(&lost)? {
                steps = Bdd::FALSE;
            }
        }
        let (halves, won) = self.positions(&steps)?;
        if plans && !steps.is_false() {
            strategy = match phases.is_empty() {
                true => Strategy::positional(if player == self.first { halves } else { steps }),
                false => self.take_turns(player, phases, first_bit..first_bit + width)?,
            };
        }
        let strategy = self.within(strategy, if plans { &won } else { &lost })?;
        let (system, environment) = if player == Side::Output { (won, lost) } else { (lost, won) };
        Ok(Solution { system, environment, strategy })
    }

    /// The steps that have one of `colours`.
    fn having(&mut self, colours: &[usize]) -> Result<Bdd, Stop> {
        let lacking = colours.iter().map(|&colour| !&self.arena.colours[colour]).collect();
        Ok(!&conjunction(lacking, &mut self.arena.bdds)?)
    }

    /// How `player` escapes all `branches` in one step, if it can from everywhere. Goals that do not
    /// compete then cost one attractor and no memory.
    fn at_once(
        &mut self,
        player: Side,
        steps: &Bdd,
        branches: &[Vec<usize>],
    ) -> Result<Option<Bdd>, Stop> {
        let each = branches.iter().map(|colours| self.having(colours)).collect::<Result<_, _>>()?;
        let targets = conjunction(each, &mut self.arena.bdds)?;
        let escape = self.attract(player, steps, &targets, Bdd::FALSE)?;
        Ok(escape.rest.is_false().then_some(escape.moves))
    }

    /// Follows each phase until one of its targets is taken, with a counter in `bits`.
    fn take_turns(
        &mut self,
        player: Side,
        phases: Vec<(Bdd, Strategy)>,
        bits: std::ops::Range<u32>,
    ) -> Result<Strategy, Stop> {
        (bits.end <= MEMORY_BITS).then_some(()).ok_or(Stop::Memory)?;
        let (mut whole, mut unused) = (Strategy::positional(Bdd::FALSE), Bdd::TRUE);
        let count = phases.len();
        for (number, (targets, mut phase)) in phases.into_iter().enumerate() {
            let is_set = |number: usize, bit: u32| number >> (bit - bits.start) & 1 == 1;
            let mut current =
                self.arena.bdds.cube(bits.clone().map(|bit| (bit, is_set(number, bit))))?;
            // Another subgame may have left any number in the counter.
            current = if number + 1 == count { unused.clone() } else { current };
            unused = self.and(&unused, &!&current)?;
            let deciding = self.arena.can(player, &phase.moves, &Bdd::TRUE)?;
            phase.memory.resize(phase.memory.len().max(bits.end as usize), Bdd::FALSE);
            for bit in bits.clone() {
                let [stay, advance] = [number, (number + 1) % count]
                    .map(|it| if is_set(it, bit) { &deciding } else { &Bdd::FALSE });
                phase.memory[bit as usize] = self.arena.bdds.select(&targets, advance, stay)?;
            }
            let phase = self.within(phase, &current)?;
            whole = self.union(whole, phase)?;
        }
        Ok(whole)
    }

    /// Of two strategies that never decide in the same position.
    fn union(&mut self, mut a: Strategy, b: Strategy) -> Result<Strategy, Stop> {
        a.memory.resize(a.memory.len().max(b.memory.len()), Bdd::FALSE);
        for (a, b) in a.memory.iter_mut().zip(&b.memory).chain([(&mut a.moves, &b.moves)]) {
            *a = self.or(a, b)?;
        }
        Ok(a)
    }

    fn within(&mut self, mut strategy: Strategy, region: &Bdd) -> Result<Strategy, Stop> {
        for function in strategy.memory.iter_mut().chain([&mut strategy.moves]) {
            *function = self.and(function, region)?;
        }
        Ok(strategy)
    }
}
