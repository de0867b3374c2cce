//! From a problem to a claim about its winner.

use std::sync::OnceLock;

use super::arena::Arena;
use super::claim::Claim;
use super::objective::Translator;
use super::zielonka::Game;
use super::{Aim, Machine, Problem, Realizer, Unknown, extract};
use crate::formula::{Connective, Formula, Node, Side, Unary};
use crate::solver::backend::bdd::Bdd;
use crate::solver::meter::{Meter, Stop};

/// The work after which a game is put aside to look for a small reason to lose it, and what that may cost.
const PATIENCE: u64 = 30_000_000;
const PROBING: u64 = 10_000_000;

impl Realizer<'_> {
    pub(super) fn first_mover(&self) -> Side {
        if self.rules.moore { Side::Output } else { Side::Input }
    }

    /// The claim is about the problem beside it: this one, or one with fewer requirements that is lost.
    pub(super) fn play(&self, problem: &Problem, aim: Aim) -> Result<(Claim, Problem), Unknown> {
        let loss = OnceLock::new();
        let goes_on =
            |work| work < PATIENCE || loss.get_or_init(|| self.small_loss(problem, aim)).is_none();
        let claim = self.metered(&goes_on, |meter| self.solve(problem, aim, meter));
        loss.into_inner().flatten().map_or_else(|| Ok((claim?, problem.clone())), Ok)
    }

    /// Often one requirement cannot be met beside those that speak of single steps.
    fn small_loss(&self, problem: &Problem, aim: Aim) -> Option<(Claim, Problem)> {
        let formulas = &self.spec.formulas;
        let is_plain = |&it: &Formula| match formulas[it] {
            Node::Unary(Unary::Always, None, each_step) => formulas.is_propositional(each_step),
            _ => formulas.is_propositional(it),
        };
        let conjuncts =
            problem.requirements.iter().flat_map(|&it| formulas.chain(it, Connective::And));
        let (plain, others): (Vec<_>, Vec<_>) = conjuncts.partition(is_plain);
        let deadline = self.work() + PROBING;
        for &other in others.iter().filter(|_| others.len() > 1) {
            let requirements = [&plain[..], &[other]].concat();
            let probe = Problem { assumptions: problem.assumptions.clone(), requirements };
            let left = deadline.saturating_sub(self.work());
            let claim =
                self.metered(&|work| work < left, |meter| self.solve(&probe, aim, meter)).ok()?;
            if claim.machine.player == Side::Input {
                return Some((claim, probe));
            }
        }
        None
    }

    pub(super) fn solve(
        &self,
        problem: &Problem,
        aim: Aim,
        meter: &mut Meter<'_>,
    ) -> Result<Claim, Stop> {
        let (formulas, [goal, ..]) = problem.formulas(self.spec);
        let mut translator = Translator::new(formulas, meter);
        let (objective, ending) =
            translator.objective(goal, self.spec.logic, self.rules.system_ends)?;
        let observer = translator.observer;
        let mut arena = Arena::new(&observer, &[objective], ending, meter)?;
        let mut game = Game::new(&mut arena, 0, self.first_mover());
        let (winner, states) = game.winner(&Bdd::FALSE)?;
        let strategy =
            (aim == Aim::Strategy).then(|| game.strategy(winner, &states)).transpose()?;
        let machine = Machine::idle(winner, winner == self.first_mover());
        let stops = ending.filter(|_| self.ends(winner));
        extract::claim(machine, &observer, &mut arena, &states, strategy.as_ref(), stops)
    }
}
