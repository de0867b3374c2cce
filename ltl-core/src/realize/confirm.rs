//! No claim becomes a verdict until the referee has upheld it, or the solver has shown that its
//! strategy loses no play. The first suits large games, and the second small strategies.

use super::claim::Claim;
use super::referee::{Behaviour, Referee};
use super::{Aim, Machine, Problem, Realizer, Unknown};
use crate::assurance::Bug;
use crate::formula::{Formula, Formulas, Logic, Side};
use crate::solver::meter::Stop;
use crate::solver::{self, Engine, Limit, Options, Query, Verdict};

/// In the first round a lemma may cost this more than the game did. The other budgets are multiples.
const FIRST_ROUND: u64 = 300_000;
const GROWTH: u64 = 4;

impl Realizer<'_> {
    /// The winner's machine. It may be idle unless the claim is a strategy.
    pub(super) fn confirm(
        &mut self,
        (claim, problem): (Claim, Problem),
    ) -> Result<Machine, Unknown> {
        let (formulas, [goal, ..]) = problem.formulas(self.spec);
        let (winner, ends) = (claim.machine.player, self.ends(claim.machine.player));
        let mut strategy = claim.is_strategy.then(|| claim.machine.clone());
        let mut work = FIRST_ROUND + self.work();
        loop {
            let upheld = self.within(Some(GROWTH * GROWTH * work), |this| {
                this.ask_referee(&formulas, &claim, Some(work), |it| it.upholds(goal, ends))
            });
            if self.is_settled(upheld, winner)? {
                return Ok(claim.machine.finished());
            }
            let checked = self.within(Some(2 * work), |this| {
                let machine = match &mut strategy {
                    Some(known) => known,
                    none => none.insert(
                        this.metered(&|_| true, |meter| {
                            this.solve(&problem, Aim::Strategy, meter)
                        })?
                        .machine,
                    ),
                };
                this.loses_no_play(machine, &problem)
            });
            if self.is_settled(checked, winner)?
                && let Some(machine) = strategy
            {
                return Ok(machine.finished());
            }
            work *= GROWTH;
        }
    }

    /// Whether a check has passed, or else has only used up its turn.
    fn is_settled(&self, check: Result<bool, Unknown>, winner: Side) -> Result<bool, Unknown> {
        match check {
            Ok(true) => Ok(true),
            Err(Unknown::Limit(Limit::Work(_))) if self.options().work != Some(0) => Ok(false),
            Err(Unknown::Limit(limit)) => {
                Err(Unknown::Unconfirmed { winner, limit: self.limit(limit) })
            }
            _ => Err(Unknown::Refuted),
        }
    }

    /// The referee's answer, once the solver has shown each of its lemmas with at most `work`.
    pub(super) fn ask_referee(
        &mut self,
        formulas: &Formulas,
        claim: &Claim,
        work: Option<u64>,
        ask: impl FnOnce(&mut Referee<'_, '_, '_>) -> Result<bool, Stop>,
    ) -> Result<bool, Unknown> {
        let (answer, questions) = self.metered(&|_| true, |meter| {
            let mut referee = Referee::new(formulas, self.spec.logic, claim, meter)?;
            Ok((ask(&mut referee)?, referee.questions()))
        })?;
        let (formulas, questions) = questions.ok_or(Unknown::Refuted)?;
        for conjuncts in questions {
            self.within(work, |this| this.refute(&formulas, &conjuncts, this.spec.logic))?;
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
