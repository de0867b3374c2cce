//! No claim becomes a verdict until the referee has upheld it, or the solver has shown that its
//! strategy loses no play. The first suits large games, and the second small strategies.

use super::claim::Claim;
use super::referee::{Behaviour, Referee};
use super::{Aim, Machine, Problem, Realizer, Unknown};
use crate::assurance::Bug;
use crate::formula::{Formula, Formulas, Logic, Side};
use crate::solver::meter::Stop;
use crate::solver::{self, Engine, Limit, Options, Query, Verdict};

/// What each way of checking may cost at first. The referee also gets a multiple of the work so far.
const FIRST_TURN: u64 = 500_000;
const GROWTH: u64 = 4;

impl Realizer<'_> {
    /// The winner's machine. It may be idle unless the claim is a strategy.
    pub(super) fn confirm(
        &mut self,
        (mut claim, problem): (Claim, Problem),
    ) -> Result<Machine, Unknown> {
        let (formulas, [goal, ..]) = problem.formulas(self.spec);
        let (winner, ends) = (claim.machine.player, self.ends(claim.machine.player));
        let (mut turn, mut is_referee) = (FIRST_TURN + GROWTH * self.work(), true);
        loop {
            let upheld = self.within(Some(turn), |this| {
                if is_referee {
                    return this.ask_referee(&formulas, &claim, |it| it.upholds(goal, ends));
                } else if !claim.is_strategy {
                    claim = this
                        .metered(&|_| true, |meter| this.solve(&problem, Aim::Strategy, meter))?;
                }
                this.loses_no_play(&claim.machine, &problem)
            });
            match upheld {
                Ok(true) => return Ok(claim.machine.finished()),
                Err(Unknown::Limit(Limit::Work(_))) if self.options().work != Some(0) => {}
                Err(Unknown::Limit(limit)) => {
                    return Err(Unknown::Unconfirmed { winner, limit: self.limit(limit) });
                }
                _ => return Err(Unknown::Refuted),
            }
            (turn, is_referee) = (if is_referee { turn } else { GROWTH * turn }, !is_referee);
        }
    }

    /// The referee's answer, once the solver has shown its lemmas.
    pub(super) fn ask_referee(
        &mut self,
        formulas: &Formulas,
        claim: &Claim,
        ask: impl FnOnce(&mut Referee<'_, '_, '_>) -> Result<bool, Stop>,
    ) -> Result<bool, Unknown> {
        let (answer, questions) = self.metered(&|_| true, |meter| {
            let mut referee = Referee::new(formulas, self.spec.logic, claim, meter)?;
            Ok((ask(&mut referee)?, referee.questions()))
        })?;
        let (formulas, questions) = questions.ok_or(Unknown::Refuted)?;
        for conjuncts in questions {
            self.refute(&formulas, &conjuncts, self.spec.logic)?;
        }
        Ok(answer)
    }

    pub(super) fn loses_no_play(
        &mut self,
        machine: &Machine,
        problem: &Problem,
    ) -> Result<bool, Unknown> {
        let (formulas, [goal, ..]) = problem.formulas(self.spec);
        let (signals, finished) = (formulas.support(&[goal]), machine.finished());
        let mut behaviour =
            Behaviour::new(formulas, &finished, &signals).ok_or(Unknown::Refuted)?;
        let (plays, faults) = (behaviour.plays(), behaviour.faults());
        let mut formulas = behaviour.formulas;
        let loses = if machine.player == Side::Output { formulas.not(goal) } else { goal };
        self.refute(&formulas, &[plays, vec![loses]].concat(), self.spec.logic)?;
        faults.iter().try_for_each(|fault| self.refute(&formulas, fault, Logic::Ltl))?;
        Ok(machine.is_lawful(&formulas))
    }

    /// The BDD engine stays out, as it shares code with the game.
    fn refute(
        &mut self,
        formulas: &Formulas,
        conjuncts: &[Formula],
        logic: Logic,
    ) -> Result<(), Unknown> {
        let query = Query { formulas, conjuncts, logic };
        let engines = vec![Engine::Ic3, Engine::Tableau, Engine::Points];
        let options =
            Options { engines, confirm: 1, small_cores: false, outside: None, ..self.options() };
        let outcome = solver::solve(query, &options);
        self.spend(outcome.work);
        self.bugs.extend(outcome.incidents.into_iter().map(|incident| Bug::new(incident, query)));
        match outcome.verdict {
            Verdict::Unsat(_) => Ok(()),
            Verdict::Sat(_) => Err(Unknown::Refuted),
            Verdict::Unknown(undecided) => Err(Unknown::Limit(self.limit(undecided.limit))),
        }
    }
}
