//! The solver, as a search that puts many small queries sees it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::assurance::Bug;
use crate::formula::{Formula, Formulas, Logic};
use crate::solver::{self, Limit, Options, Query, Undecided, Verdict};
use crate::trace::Trace;

/// What a query gets on the fixed schedule: about a second.
const WORK: u64 = 50_000_000;

/// What a query gets when the search can do without its answer.
const LITTLE_WORK: u64 = WORK / 25;

/// Puts queries on the fixed schedule, so that a search which ends in time gives the same result on
/// every machine. It keeps the time, and the solver's incidents.
#[derive(Debug)]
pub struct Inquiry {
    started: Instant,
    time: Option<Duration>,
    queries: AtomicUsize,
    bugs: Mutex<Vec<Bug>>,
}

impl Inquiry {
    /// One that answers `unknown` once `time` has passed.
    pub fn new(time: Option<Duration>) -> Self {
        Self { started: Instant::now(), time, queries: 0.into(), bugs: Mutex::default() }
    }

    /// The time that it has.
    pub fn time(&self) -> Option<Duration> {
        self.time
    }

    /// The time limit, if it has been reached.
    pub(crate) fn expired(&self) -> Option<Limit> {
        self.time.filter(|&time| self.started.elapsed() >= time).map(Limit::Time)
    }

    /// Whether this share of the time has passed.
    pub(crate) fn has_spent(&self, share: f64) -> bool {
        self.time.is_some_and(|time| self.started.elapsed() >= time.mul_f64(share))
    }

    /// How many queries have been put.
    pub fn queries(&self) -> usize {
        self.queries.load(Ordering::Relaxed)
    }

    /// Each different way in which the solver misbehaved.
    pub fn into_bugs(self) -> Vec<Bug> {
        self.bugs.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// For an answer that is needed: if the fixed schedule fails, the engines race.
    pub(crate) fn insist(
        &self,
        formulas: &Formulas,
        logic: Logic,
        conjuncts: &[Formula],
    ) -> Verdict {
        let query = Query { formulas, conjuncts, logic };
        match self.put(query, Options::reproducible(WORK)) {
            Verdict::Unknown(_) => self.put(query, Options::default()),
            verdict => verdict,
        }
    }

    /// For one candidate of many.
    pub(crate) fn ask(&self, formulas: &Formulas, logic: Logic, conjuncts: &[Formula]) -> Verdict {
        self.put(Query { formulas, conjuncts, logic }, Options::reproducible(LITTLE_WORK))
    }

    /// A trace of `conjuncts`, if there is one, by [`insist`](Self::insist).
    pub(crate) fn witness(
        &self,
        formulas: &Formulas,
        logic: Logic,
        conjuncts: &[Formula],
    ) -> Result<Option<Trace>, Limit> {
        decided(self.insist(formulas, logic, conjuncts))
    }

    /// The same by [`ask`](Self::ask).
    pub(crate) fn quick_witness(
        &self,
        formulas: &Formulas,
        logic: Logic,
        conjuncts: &[Formula],
    ) -> Result<Option<Trace>, Limit> {
        decided(self.ask(formulas, logic, conjuncts))
    }

    fn put(&self, query: Query<'_>, mut options: Options) -> Verdict {
        if let Some(limit) = self.expired() {
            return Verdict::Unknown(Undecided { limit, unconfirmed: Vec::new() });
        }
        if options.work.is_none() {
            options.time = self.time.map(|time| time.saturating_sub(self.started.elapsed()));
        }
        self.queries.fetch_add(1, Ordering::Relaxed);
        let mut outcome = solver::solve(query, &options);
        for incident in outcome.incidents {
            let mut bugs = self.bugs.lock().unwrap_or_else(PoisonError::into_inner);
            if bugs.iter().all(|bug| bug.incident != incident) {
                bugs.push(Bug::new(incident, query));
            }
        }
        if let Verdict::Unknown(undecided) = &mut outcome.verdict {
            undecided.limit = self.expired().unwrap_or(undecided.limit);
        }
        outcome.verdict
    }
}

fn decided(verdict: Verdict) -> Result<Option<Trace>, Limit> {
    match verdict {
        Verdict::Sat(trace) => Ok(Some(trace)),
        Verdict::Unsat(_) => Ok(None),
        Verdict::Unknown(undecided) => Err(undecided.limit),
    }
}
