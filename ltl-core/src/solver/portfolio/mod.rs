//! Races the members and holds their answers to the rules of evidence.
//!
//! A trace counts once the evaluator has replayed it. `unsat` counts once enough members have said
//! it, among them two on different [`Base`]s. The first to say it names a core, and a new round
//! then asks the others about that core alone.

mod members;
mod schedule;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use super::certificate::Certificate;
use super::encoding::obligations::System;
use super::engine::{Answer, replay};
use super::meter::{Budget, Meter, Stop, lock};
use super::{Effort, Incident, Limit, Options, Outcome, Query, Refutation, Undecided, Verdict};

use crate::formula::Formula;
use crate::trace::Trace;
use members::{Base, HORIZON, MEMBERS, Member, Task, Voice};
use schedule::Race;

/// What the first member may spend before the others start: this, and more for a larger formula.
const HEAD_START: u64 = 15_000;
const HEAD_START_A_LITERAL: u64 = 10;

pub(super) fn solve(query: Query<'_>, options: &Options) -> Outcome {
    let chosen = |member: &&Member| match member.voice {
        Voice::Engine(engine) => options.engines.contains(&engine),
        _ => options.outside.is_some(),
    };
    solve_with(query, options, MEMBERS.iter().filter(chosen).copied().collect())
}

fn solve_with(query: Query<'_>, options: &Options, members: Vec<Member>) -> Outcome {
    let ledger =
        Ledger { core: (0..query.conjuncts.len()).collect(), members, ..Ledger::default() };
    let portfolio =
        Portfolio { query, options, budget: Budget::new(options), ledger: Mutex::new(ledger) };
    while portfolio.round() {}
    let mut ledger = lock(&portfolio.ledger);
    let verdict = ledger.verdict.take().unwrap_or_else(|| {
        let memory = ledger.out_of_memory.then_some(Limit::Memory(options.memory));
        let limit = portfolio.budget.limit().or(memory).unwrap_or(Limit::Members);
        Verdict::Unknown(Undecided { limit, unconfirmed: ledger.voters() })
    });
    let (efforts, incidents) =
        (std::mem::take(&mut ledger.efforts), std::mem::take(&mut ledger.incidents));
    Outcome { verdict, work: portfolio.budget.work(), winner: ledger.winner, efforts, incidents }
}

/// One member's `unsat`.
struct Vote {
    name: &'static str,
    voice: Voice,
    base: Base,
}

#[derive(Default)]
struct Ledger {
    /// Those that may still be asked.
    members: Vec<Member>,
    votes: Vec<Vote>,
    /// Conjuncts that every vote calls unsatisfiable; all of them if there is no vote.
    core: Vec<usize>,
    certificate: Option<Certificate>,
    verdict: Option<Verdict>,
    winner: Option<&'static str>,
    out_of_memory: bool,
    /// The question or those to ask have changed.
    another_round: bool,
    efforts: Vec<Effort>,
    incidents: Vec<Incident>,
}

impl Ledger {
    fn voters(&self) -> Vec<&'static str> {
        self.votes.iter().map(|vote| vote.name).collect()
    }

    fn is_independent(&self, base: Base) -> bool {
        self.votes.iter().any(|vote| vote.base != base)
    }

    /// Whether `member` could bring a verdict nearer.
    fn wants(&self, member: &Member, confirm: usize) -> bool {
        let last_needed = self.votes.len() + 1 >= confirm;
        let voted = self.votes.iter().any(|vote| vote.voice == member.voice);
        self.votes.is_empty() || !voted && (!last_needed || self.is_independent(member.base))
    }

    fn dismiss(&mut self, name: &str) {
        self.members.retain(|member| member.name != name);
    }

    fn vote(&mut self, vote: Vote, core: &[usize], confirm: usize) {
        if self.verdict.is_some() || self.votes.iter().any(|known| known.voice == vote.voice) {
            return;
        }
        if self.votes.is_empty() {
            self.core.clear();
            self.winner = Some(vote.name);
        }
        self.core.extend(core);
        self.core.sort_unstable();
        self.core.dedup();
        let independent = self.is_independent(vote.base);
        self.votes.push(vote);
        if self.votes.len() >= confirm && (independent || confirm < 2) {
            let (core, members, certificate) =
                (self.core.clone(), self.voters(), self.certificate.take());
            self.verdict = Some(Verdict::Unsat(Refutation { core, members, certificate }));
        }
    }
}

struct Portfolio<'a> {
    query: Query<'a>,
    options: &'a Options,
    budget: Budget<'a>,
    ledger: Mutex<Ledger>,
}

/// One race on some of the conjuncts.
struct Round<'a> {
    task: Task<'a>,
    /// The index of each of the task's conjuncts in the whole query.
    asked: &'a [usize],
    race: &'a Race<'a>,
}

impl Portfolio<'_> {
    /// Returns whether another round is called for.
    fn round(&self) -> bool {
        let (asked, mut members) = {
            let mut ledger = lock(&self.ledger);
            ledger.another_round = false;
            (ledger.core.clone(), ledger.members.clone())
        };
        members.retain(|member| lock(&self.ledger).wants(member, self.options.confirm));
        let conjuncts: Vec<_> = asked.iter().map(|&index| self.query.conjuncts[index]).collect();
        let query = Query { conjuncts: &conjuncts, ..self.query };
        let system = members
            .iter()
            .any(|member| member.base == Base::Obligations)
            .then(|| self.encode(query))
            .flatten();
        // An engine that was asked for by name runs even where it has little to offer.
        let only_one = self.options.engines.len() == 1;
        let suits = |member: &Member| system.as_ref().is_some_and(member.suits);
        members.retain(|member| only_one || member.base != Base::Obligations || suits(member));
        let size = system.as_ref().map_or(0, |system| system.cnf.size());
        let strides: Vec<_> = members.iter().map(|member| member.stride).collect();
        let head_start = HEAD_START + HEAD_START_A_LITERAL * size as u64;
        let race = Race::new(&self.budget, &strides, head_start);
        let small_core = self.options.small_cores || !cfg!(feature = "full");
        let round = Round {
            task: Task { query, system: system.as_ref(), small_core, options: self.options },
            asked: &asked,
            race: &race,
        };
        let works = race.run(&|seat, meter| self.take_part(&round, seat, &members[seat], meter));
        let mut ledger = lock(&self.ledger);
        let efforts =
            members.iter().zip(works).map(|(member, work)| Effort { member: member.name, work });
        ledger.efforts.extend(efforts.filter(|effort| effort.work > 0));
        ledger.another_round && ledger.verdict.is_none() && self.budget.limit().is_none()
    }

    fn encode(&self, query: Query<'_>) -> Option<System> {
        let supervisor = |work| self.budget.spend(work);
        // What it claims from the pool stays claimed, as the members keep the system alive.
        let mut meter = self.budget.meter(&supervisor, usize::MAX);
        let system = self.guard("encoding", || System::new(query, HORIZON, &mut meter))?;
        meter.report().ok().map(|()| system)
    }

    /// The result of `attempt`, unless it stops or panics.
    fn guard<T>(
        &self,
        member: &'static str,
        attempt: impl FnOnce() -> Result<T, Stop>,
    ) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(attempt));
        let mut ledger = lock(&self.ledger);
        match result {
            Ok(Ok(answer)) => return Some(answer),
            Ok(Err(stop)) => ledger.out_of_memory |= stop == Stop::Memory,
            Err(panic) => {
                let text = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                ledger.incidents.push(Incident::Panicked {
                    member,
                    message: text.unwrap_or_default().to_owned(),
                });
                ledger.dismiss(member);
            }
        }
        None
    }

    fn take_part(&self, round: &Round<'_>, seat: usize, member: &Member, meter: &mut Meter<'_>) {
        match self.guard(member.name, || meter.scoped(|meter| (member.search)(round.task, meter))) {
            None => return,
            Some(Answer::Sat(trace)) => {
                round.race.favour(seat);
                self.hear_sat(round, member, trace, meter);
            }
            Some(Answer::Unsat { core, certificate }) => {
                round.race.favour(seat);
                let core: Vec<_> =
                    core.iter().filter_map(|&index| round.asked.get(index).copied()).collect();
                self.hear_unsat(round, member, &core, certificate, meter);
            }
        }
        let ledger = lock(&self.ledger);
        if ledger.verdict.is_some() || ledger.another_round {
            round.race.end();
        }
    }

    fn hear_sat(&self, round: &Round<'_>, member: &Member, trace: Trace, meter: &mut Meter<'_>) {
        let Some(genuine) = self.guard("evaluator", || replay(round.task.query, &trace, meter))
        else {
            return;
        };
        let mut ledger = lock(&self.ledger);
        if !genuine {
            ledger.incidents.push(Incident::BadWitness(member.name));
            return ledger.dismiss(member.name);
        }
        // Every vote so far was about some of the conjuncts that this trace satisfies.
        for liar in std::mem::take(&mut ledger.votes) {
            ledger.incidents.push(Incident::Refuted(liar.name));
            ledger.dismiss(liar.name);
        }
        let whole = round.asked.len() == self.query.conjuncts.len();
        if !matches!(ledger.verdict, Some(Verdict::Sat(_))) {
            ledger.winner = whole.then_some(member.name);
            ledger.verdict = whole.then_some(Verdict::Sat(trace));
        }
        ledger.core = (0..self.query.conjuncts.len()).collect();
        ledger.another_round = true;
    }

    fn hear_unsat(
        &self,
        round: &Round<'_>,
        member: &Member,
        core: &[usize],
        certificate: Option<Certificate>,
        meter: &mut Meter<'_>,
    ) {
        let confirm = self.options.confirm;
        let checked =
            |ledger: &Ledger| ledger.votes.iter().any(|vote| vote.voice == Voice::Checker);
        let mut ledger = lock(&self.ledger);
        if matches!(ledger.verdict, Some(Verdict::Sat(_))) {
            return ledger.incidents.push(Incident::Refuted(member.name));
        }
        ledger.vote(
            Vote { name: member.name, voice: member.voice, base: member.base },
            core,
            confirm,
        );
        if let Some(certificate) =
            certificate.filter(|_| ledger.verdict.is_none() && !checked(&ledger))
        {
            drop(ledger);
            let conjuncts: Vec<_> = core.iter().map(|&index| self.query.conjuncts[index]).collect();
            let sound = self.check(round.task.query, &conjuncts, &certificate, meter);
            ledger = lock(&self.ledger);
            if sound == Some(true) {
                ledger.certificate = Some(certificate);
                ledger.vote(
                    Vote { name: "checker", voice: Voice::Checker, base: Base::Circuit },
                    core,
                    confirm,
                );
            } else if sound == Some(false) {
                ledger.incidents.push(Incident::BadCertificate(member.name));
            }
        }
        // Unless cores matter, the others' work so far is worth more than one that is hardly smaller.
        let worthwhile = if self.options.small_cores { 4 } else { 3 };
        ledger.another_round |= 4 * ledger.core.len() < worthwhile * round.asked.len();
    }

    #[cfg(feature = "full")]
    fn check(
        &self,
        query: Query<'_>,
        core: &[Formula],
        certificate: &Certificate,
        meter: &mut Meter<'_>,
    ) -> Option<bool> {
        self.guard("checker", || super::checker::check(query, core, certificate, meter))
            .map(|checked| checked.is_ok())
    }

    #[cfg(not(feature = "full"))]
    fn check(
        &self,
        _: Query<'_>,
        _: &[Formula],
        _: &Certificate,
        _: &mut Meter<'_>,
    ) -> Option<bool> {
        None
    }
}
