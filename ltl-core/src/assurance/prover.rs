//! Every query about one spec. The lints see only [`Prover`], whatever does the solving.
//!
//! Queries run on the fixed schedule, one after another, so each answer depends on the spec alone.
//! The race takes over when a query's work runs out; its answers are marked and never reused.

use std::rc::Rc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::models::{Model, Models};
use super::{Budget, Bug};
use crate::evaluate::Evaluation;
use crate::formula::{Formula, Formulas, Logic, SignalId};
use crate::solver::session::{Hint, Session};
use crate::solver::{self, Engine, Limit, Options, Query, Verdict};
use crate::trace::Trace;

/// The lints stop building formulas at this many more than the spec has.
const MAX_NEW_NODES: usize = 10_000_000;
/// After this many rounds of adding what a trace breaks, a query takes the whole spec.
const MAX_ROUNDS: usize = 12;
/// The session is no longer asked once it has failed this many times more than it has helped.
const PATIENCE: i32 = 4;

#[derive(Clone, Debug)]
pub(crate) enum Answer {
    Sat(Witness),
    Unsat(Core),
    Unknown(Limit),
}

/// A trace of the premises and whether a race found it, or else the answer.
type Search = Result<(Model, bool), Answer>;

#[derive(Clone, Debug)]
pub(crate) struct Witness {
    pub trace: Rc<Trace>,
    pub raced: bool,
}

/// Properties that are confirmed to rule a goal out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Core {
    /// In source order.
    pub properties: Vec<usize>,
    /// Whether a trace has shown, for each, that the others are not enough.
    pub minimal: bool,
    pub raced: bool,
}

/// How much of the time that is left a race may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// No race, and a small share of a query's work: the answer can be done without.
    Little,
    NoRace,
    Tenth,
    Half,
    /// Nothing else is worth asking without this answer.
    #[cfg(feature = "full")]
    Whole,
}

pub(crate) struct Prover {
    /// What cores are made of: as a rule, the formulas of a spec's properties.
    pub members: Vec<Formula>,
    pub logic: Logic,
    most_nodes: usize,
    /// The spec's formulas, and those that the lints build over them.
    pub formulas: Formulas,
    pub effort: Effort,
    pub bugs: Vec<Bug>,
    pub queries: usize,
    pub budget: Budget,
    started: Instant,
    spent: u64,
    premises: Vec<usize>,
    models: Models,
    session: Session,
    /// How many more hints the session has given than it has failed to give.
    credit: i32,
    points_won: bool,
    refuted: FxHashMap<Formula, Core>,
}

impl Prover {
    pub fn new(formulas: Formulas, logic: Logic, members: Vec<Formula>, budget: Budget) -> Self {
        Self {
            members,
            logic,
            most_nodes: formulas.node_count() + MAX_NEW_NODES,
            formulas,
            effort: Effort::Half,
            bugs: Vec::new(),
            queries: 0,
            budget,
            started: Instant::now(),
            spent: 0,
            premises: Vec::new(),
            models: Models::default(),
            session: Session::new(Vec::new()),
            credit: 0,
            points_won: false,
            refuted: FxHashMap::default(),
        }
    }

    /// Makes `premises` what [`Self::allows`] asks about, and says whether they can hold together.
    pub fn assume(&mut self, premises: Vec<usize>) -> Answer {
        let answer = self.ask(None, &premises);
        self.models = Models::new(&self.formulas, premises.iter().map(|&p| (p, self.formula(p))));
        self.session = Session::new(premises.iter().map(|&p| self.formula(p)).collect());
        self.premises = premises;
        self.remember(&answer);
        answer
    }

    /// Can `goal` hold with the `given` properties?
    pub fn ask(&mut self, goal: Option<Formula>, given: &[usize]) -> Answer {
        let given: Vec<_> = given.iter().map(|&p| (p, self.formula(p))).collect();
        self.decide(goal, &given, self.effort)
    }

    /// Can `goal` hold with all the premises?
    pub fn allows(&mut self, goal: Formula) -> Answer {
        match self.search(goal, &[]) {
            Ok((model, raced)) => {
                Answer::Sat(Witness { trace: model.trace(&self.formulas), raced })
            }
            Err(answer) => answer,
        }
    }

    /// What rules out `goal` among the premises other than `left_out`, if anything does. This is
    /// cheaper than [`Self::allows`], as no whole trace is put together.
    pub fn rules_out(&mut self, goal: Formula, left_out: &[usize]) -> Result<Option<Core>, Limit> {
        match self.search(goal, left_out) {
            Ok(_) | Err(Answer::Sat(_)) => Ok(None),
            Err(Answer::Unsat(core)) => Ok(Some(core)),
            Err(Answer::Unknown(limit)) => Err(limit),
        }
    }

    /// Earlier answers are tried first. Then the solver gets the goal with only those parts of the
    /// premises that its traces turn out to break, as in counterexample-guided refinement. Once
    /// those are many, the session has them all encoded already.
    fn search(&mut self, goal: Formula, left_out: &[usize]) -> Search {
        let (signals, reuses) = (self.formulas.support(&[goal]), self.budget.reuse);
        if reuses && left_out.is_empty() {
            if let Some(core) = self.refuted.get(&goal) {
                return Err(Answer::Unsat(core.clone()));
            } else if let Some(model) = self.models.satisfying(&self.formulas, goal, &signals) {
                return Ok((model, false));
            }
        }
        let found =
            reuses.then(|| self.refine(goal, &signals, left_out)).flatten().unwrap_or_else(|| {
                let mut kept = self.premises.clone();
                kept.retain(|premise| !left_out.contains(premise));
                let answer = self.ask(Some(goal), &kept);
                if left_out.is_empty() {
                    self.remember(&answer);
                }
                let Answer::Sat(Witness { trace, raced }) = answer else { return Err(answer) };
                Ok((Model::whole(&trace), raced))
            });
        if let (Err(Answer::Unsat(core)), []) = (&found, left_out) {
            self.refuted.insert(goal, core.clone());
        }
        found
    }

    fn refine(
        &mut self,
        goal: Formula,
        signals: &[SignalId],
        left_out: &[usize],
    ) -> Option<Search> {
        let mut parts = self.models.first_guess(signals)?;
        let mut may_scout = self.credit > -PATIENCE;
        for _ in 0..MAX_ROUNDS {
            if may_scout && self.models.is_large_share(&parts) {
                let found = self.scout(goal, signals, left_out);
                self.credit += if found.is_some() { 1 } else { -1 };
                if found.is_some() {
                    return found;
                }
                may_scout = false;
            }
            let given = self.models.conjuncts(&parts, left_out);
            let witness = match self.decide(Some(goal), &given, Effort::NoRace) {
                Answer::Sat(witness) => witness,
                Answer::Unknown(_) => return None,
                refuted => return Some(Err(refuted)),
            };
            match self.models.complete(&self.formulas, signals, &parts, left_out, witness.trace) {
                Ok(model) => return Some(Ok((model, false))),
                Err(broken) => parts.extend(broken),
            }
        }
        None
    }

    /// Asks the session, with all the premises, and has its hint confirmed.
    fn scout(&mut self, goal: Formula, signals: &[SignalId], left_out: &[usize]) -> Option<Search> {
        self.exhausted().is_none().then_some(())?;
        let given = self.models.all_conjuncts(left_out);
        let conjuncts: Vec<_> = given.iter().map(|&(_, formula)| formula).chain([goal]).collect();
        let query = Query { formulas: &self.formulas, conjuncts: &conjuncts, logic: self.logic };
        let (hint, work) = self.session.scout(query, self.budget.work / 25);
        self.queries += 1;
        self.spent = self.spent.saturating_add(work);
        match hint? {
            Hint::Trace(trace) => {
                let model =
                    self.models.accept(&self.formulas, goal, signals, left_out, Rc::new(trace))?;
                Some(Ok((model, false)))
            }
            Hint::Core(core) => {
                let core: Vec<_> = core.iter().filter_map(|&at| given.get(at).copied()).collect();
                let answer = self.decide(Some(goal), &core, Effort::NoRace);
                matches!(answer, Answer::Unsat(_)).then_some(Err(answer))
            }
        }
    }

    fn remember(&mut self, answer: &Answer) {
        if let Answer::Sat(Witness { trace, raced: false }) = answer {
            self.models.remember(trace);
        }
    }

    /// A minimal subset of `core` that still rules out `goal`.
    ///
    /// Progression (Marques-Silva, Janota and Belov, 2013): drop a chunk, and double or halve it by
    /// the answer. A witness also shows which of the dropped can be the ones that are needed.
    /// Invariant: `needed` and `open` together are confirmed to rule out the goal.
    pub fn shrink(&mut self, goal: Option<Formula>, core: Core) -> Core {
        let Core { properties: mut open, mut raced, .. } = core;
        let (mut needed, mut minimal) = (Vec::new(), true);
        let mut chunk = open.len() / 2;
        while !open.is_empty() {
            chunk = chunk.clamp(1, open.len());
            let mut dropped = open.split_off(open.len() - chunk);
            let kept: Vec<_> = needed.iter().chain(&open).map(|&p| (p, self.formula(p))).collect();
            let effort = if chunk == 1 { self.effort } else { Effort::NoRace };
            let suspects = match self.decide(goal, &kept, effort) {
                Answer::Unsat(smaller) => {
                    open.retain(|p| smaller.properties.binary_search(p).is_ok());
                    raced |= smaller.raced;
                    chunk *= 2;
                    continue;
                }
                Answer::Sat(_) if chunk == 1 => 1,
                Answer::Sat(witness) => {
                    let broken = self.broken(&dropped, &witness.trace);
                    dropped.sort_by_key(|member| broken.binary_search(member).is_ok());
                    broken.len()
                }
                Answer::Unknown(_) => {
                    minimal &= chunk > 1;
                    chunk
                }
            };
            open.append(&mut dropped);
            if suspects == 1 {
                needed.extend(open.pop());
            } else {
                chunk = suspects / 2;
            }
        }
        needed.sort_unstable();
        Core { properties: needed, minimal, raced }
    }

    /// Those of `members` that fail on `trace`, in order.
    pub fn broken(&self, members: &[usize], trace: &Trace) -> Vec<usize> {
        let roots: Vec<_> = members.iter().map(|&member| self.formula(member)).collect();
        let evaluation = Evaluation::new(&self.formulas, &roots, trace);
        let holds =
            |p: usize| evaluation.as_ref().is_ok_and(|it| it.at(self.formula(p), 0) == Some(true));
        let mut broken: Vec<usize> = members.iter().copied().filter(|&p| !holds(p)).collect();
        broken.sort_unstable();
        broken
    }

    /// The work done so far, and as much more as this many queries may take.
    pub fn work_after(&self, queries: u64) -> u64 {
        self.spent.saturating_add(self.budget.work.saturating_mul(queries))
    }

    /// The limit on the whole spec that has been reached, if any.
    pub fn exhausted(&self) -> Option<Limit> {
        let time = self.budget.race.as_ref().and_then(|race| race.time);
        let time = time.filter(|&time| self.started.elapsed() >= time);
        let work = self.budget.total_work.filter(|&work| self.spent + self.models.work() >= work);
        let too_many = self.formulas.node_count() > self.most_nodes;
        let memory = too_many.then(|| Limit::Memory(Options::default().memory));
        time.map(Limit::Time).or(work.map(Limit::Work)).or(memory)
    }

    fn formula(&self, property: usize) -> Formula {
        self.members[property]
    }

    /// `given` pairs each conjunct with the property that it is, or is a part of.
    pub fn decide(
        &mut self,
        goal: Option<Formula>,
        given: &[(usize, Formula)],
        effort: Effort,
    ) -> Answer {
        if let Some(limit) = self.exhausted() {
            return Answer::Unknown(limit);
        }
        let conjuncts: Vec<_> = given.iter().map(|&(_, formula)| formula).chain(goal).collect();
        let left =
            self.budget.total_work.map_or(u64::MAX, |total| total.saturating_sub(self.spent));
        let work = self.budget.work / if effort == Effort::Little { 50 } else { 1 };
        let mut verdict = self.on_schedule(&conjuncts, work.min(left));
        let race = self.race(effort).filter(|_| matches!(verdict, Verdict::Unknown(_)));
        if let Some(race) = &race {
            verdict = self.solve(&conjuncts, race);
        }
        let raced = race.is_some();
        match verdict {
            Verdict::Sat(trace) => Answer::Sat(Witness { trace: Rc::new(trace), raced }),
            Verdict::Unsat(refutation) => {
                let members = refutation.core.iter().filter_map(|&at| given.get(at));
                let mut properties: Vec<_> = members.map(|&(property, _)| property).collect();
                properties.sort_unstable();
                properties.dedup();
                Answer::Unsat(Core { properties, minimal: false, raced })
            }
            Verdict::Unknown(undecided) => {
                Answer::Unknown(self.exhausted().unwrap_or(undecided.limit))
            }
        }
    }

    /// On long intervals one engine is far ahead of the rest, so while it wins it goes first alone.
    fn on_schedule(&mut self, conjuncts: &[Formula], work: u64) -> Verdict {
        if self.points_won && self.budget.reuse {
            let alone =
                Options { engines: vec![Engine::Points], ..Options::reproducible(work / 2) };
            match self.solve(conjuncts, &alone) {
                Verdict::Unknown(_) => {}
                verdict => return verdict,
            }
        }
        self.solve(conjuncts, &Options::reproducible(work))
    }

    fn race(&self, effort: Effort) -> Option<Options> {
        let share = match effort {
            Effort::Little | Effort::NoRace => return None,
            Effort::Tenth => 10,
            Effort::Half => 2,
            #[cfg(feature = "full")]
            Effort::Whole => 1,
        };
        let race = self.budget.race.clone()?;
        let time = race.time.map(|time| time.saturating_sub(self.started.elapsed()) / share);
        Some(Options { time, ..race })
    }

    fn solve(&mut self, conjuncts: &[Formula], options: &Options) -> Verdict {
        let query = Query { formulas: &self.formulas, conjuncts, logic: self.logic };
        let outcome = solver::solve(query, options);
        self.queries += 1;
        self.spent = self.spent.saturating_add(outcome.work);
        if options.time.is_none() {
            self.points_won = outcome.winner == Some(Engine::Points.name());
        }
        for incident in outcome.incidents {
            if self.bugs.iter().all(|bug| bug.incident != incident) {
                self.bugs.push(Bug::new(incident, query));
            }
        }
        outcome.verdict
    }
}
