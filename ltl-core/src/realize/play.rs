//! From a problem to its winner's machine.

use super::arena::Arena;
use super::objective::Translator;
use super::zielonka::Game;
use super::{Machine, Problem, Realizer, Unknown};
use crate::formula::{Connective, Formula, Node, Side, Unary};
use crate::solver::Limit;
use crate::solver::backend::bdd::Bdd;

/// The work after which a game is put aside to look for a small reason to lose it.
const FIRST_TRY: u64 = 10_000_000;

impl Realizer<'_> {
    pub(super) fn first_mover(&self) -> Side {
        if self.rules.moore { Side::Output } else { Side::Input }
    }

    /// The winner's strategy, as yet unconfirmed.
    pub(super) fn play(&mut self, problem: &Problem) -> Result<Machine, Unknown> {
        match self.play_within(Some(FIRST_TRY), problem) {
            Err(Unknown::Limit(Limit::Work(_))) => {}
            played => return played,
        }
        // Often one requirement cannot be met beside those that speak of single steps.
        let formulas = &self.spec.formulas;
        let is_plain = |&it: &Formula| match formulas[it] {
            Node::Unary(Unary::Always, None, each_step) => formulas.is_propositional(each_step),
            _ => formulas.is_propositional(it),
        };
        let conjuncts =
            problem.requirements.iter().flat_map(|&it| formulas.chain(it, Connective::And));
        let (plain, others): (Vec<_>, Vec<_>) = conjuncts.partition(is_plain);
        let deadline = self.work + FIRST_TRY;
        for &other in others.iter().filter(|_| others.len() > 1) {
            let requirements = [&plain[..], &[other]].concat();
            let probe = Problem { assumptions: problem.assumptions.clone(), requirements };
            match self.play_within(Some(deadline.saturating_sub(self.work)), &probe) {
                Ok(machine) if machine.player == Side::Input => return Ok(machine),
                Ok(_) => {}
                Err(_) => break,
            }
        }
        self.play_within(None, problem)
    }

    fn play_within(&mut self, work: Option<u64>, problem: &Problem) -> Result<Machine, Unknown> {
        self.metered(work, |this, meter| {
            let mut translator = Translator::new(this.spec.formulas.clone(), meter);
            let goal = problem.goal(&mut translator.observer.formulas);
            let (objective, ending) =
                translator.objective(goal, this.spec.logic, this.rules.system_ends)?;
            let observer = translator.observer;
            let mut arena = Arena::new(&observer, &[objective], ending, meter)?;
            let mut game = Game::new(&mut arena, 0, this.first_mover());
            let (winner, states) = game.winner(&Bdd::FALSE)?;
            let strategy = game.strategy(winner, &states)?;
            let ends = (winner == Side::Output) == this.rules.system_ends;
            let stops = ending.filter(|_| ends).map(|ending| arena.circuit.truth(ending));
            let mut machine = Machine::idle(winner, winner == this.first_mover());
            machine.follow(&observer.formulas, &mut arena, &strategy, stops)?;
            Ok(machine)
        })
    }
}
