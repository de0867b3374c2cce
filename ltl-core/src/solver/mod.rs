//! Satisfiability, decided by a portfolio whose answers are confirmed.

pub(crate) mod backend;
mod certificate;
#[cfg(feature = "full")]
mod checker;
pub(crate) mod encoding;
mod engine;
pub(crate) mod meter;
mod portfolio;
pub(crate) mod session;
#[cfg(all(test, feature = "full"))]
mod tests;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

pub use certificate::Certificate;
#[cfg(feature = "full")]
pub use certificate::Unreadable;
#[cfg(feature = "full")]
pub use checker::Rejection;

use crate::formula::{Formula, Formulas, Logic};
use crate::trace::Trace;

/// Is there a trace on which every conjunct holds at step 0?
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// Where the conjuncts live.
    pub formulas: &'a Formulas,
    /// The formulas that must hold together.
    pub conjuncts: &'a [Formula],
    /// Which traces count.
    pub logic: Logic,
}

/// The search algorithms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// SAT-guided on-the-fly tableau.
    Tableau,
    /// IC3 with liveness.
    Ic3,
    /// Bounded model checking. It finds traces and never answers `unsat`.
    Bmc,
    /// Fair-cycle fixpoint on BDDs.
    Bdd,
    /// Counts how often exclusive events must recur. It answers only `unsat`, on infinite traces.
    Density,
    /// Reasons about a few points in time, so that long intervals cost no more than short ones.
    Points,
    /// Tries a few random traces. It never answers `unsat`.
    Guess,
}

impl Engine {
    /// Every engine.
    pub const ALL: [Self; 7] =
        [Self::Tableau, Self::Ic3, Self::Bmc, Self::Bdd, Self::Density, Self::Points, Self::Guess];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tableau => "tableau",
            Self::Ic3 => "ic3",
            Self::Bmc => "bmc",
            Self::Bdd => "bdd",
            Self::Density => "density",
            Self::Points => "points",
            Self::Guess => "guess",
        }
    }
}

/// Somebody else's solver, as a member of the portfolio. Only its `unsat` counts, since `sat`
/// needs a trace.
pub trait Outside: std::fmt::Debug + Send + Sync {
    /// Whether it answers `unsat`. It calls `go_on` about once a millisecond, and gives up when
    /// that says no.
    fn refutes(&self, query: Query<'_>, go_on: &mut dyn FnMut() -> bool) -> bool;
}

/// Who searches, who must agree, and the budgets.
#[derive(Clone, Debug)]
pub struct Options {
    /// The engines that search.
    pub engines: Vec<Engine>,
    /// A further member.
    pub outside: Option<Arc<dyn Outside>>,
    /// How many members must agree on `unsat`. With 1 it is a plain race.
    pub confirm: usize,
    /// How many members run at once; 0 means one a core. With 1 and no `time`, the outcome is the
    /// same on every run and machine.
    pub jobs: usize,
    /// The budget of wall-clock time.
    pub time: Option<Duration>,
    /// The budget of work, over all members. A release build does roughly 100 million a second.
    pub work: Option<u64>,
    /// The budget of memory in bytes, shared out among the members.
    pub memory: usize,
    /// Whether to search for a small [`Refutation::core`], which is slower.
    pub small_cores: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engines: Engine::ALL.to_vec(),
            outside: None,
            confirm: 2,
            jobs: 0,
            time: Some(Duration::from_secs(60)),
            work: None,
            memory: 2 << 30,
            small_cores: false,
        }
    }
}

impl Options {
    /// One fixed schedule with a budget of work: the outcome depends on the query alone.
    pub fn reproducible(work: u64) -> Self {
        Self { jobs: 1, time: None, work: Some(work), small_cores: true, ..Self::default() }
    }

    fn jobs(&self) -> usize {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        if self.jobs == 0 { *CORES } else { self.jobs }
    }
}

/// The answer to a [`Query`].
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The evaluator has replayed this trace on every conjunct.
    Sat(Trace),
    /// Enough independent members agree that there is no trace.
    Unsat(Refutation),
    /// Neither was established.
    Unknown(Undecided),
}

impl Verdict {
    /// The answer alone, if there is one.
    pub fn is_satisfiable(&self) -> Option<bool> {
        match self {
            Self::Sat(_) => Some(true),
            Self::Unsat(_) => Some(false),
            Self::Unknown(_) => None,
        }
    }
}

/// The grounds of an `unsat` verdict.
#[derive(Clone, Debug)]
pub struct Refutation {
    /// Indices of conjuncts that have no trace among themselves, in order. Not always minimal.
    pub core: Vec<usize>,
    /// The members that agree.
    pub members: Vec<&'static str>,
    /// The proof that the checker accepted, if it is one of them.
    pub certificate: Option<Certificate>,
}

/// Why there is no verdict.
#[derive(Clone, Debug)]
pub struct Undecided {
    /// What stopped the search.
    pub limit: Limit,
    /// Members that answered `unsat` and were not confirmed.
    pub unconfirmed: Vec<&'static str>,
}

/// What stopped a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// [`Options::time`].
    #[error("the time limit of {0:?} was reached")]
    Time(Duration),
    /// [`Options::work`].
    #[error("the budget of {0} units of work ran out")]
    Work(u64),
    /// [`Options::memory`].
    #[error("the memory budget of {} MiB ran out", .0 >> 20)]
    Memory(usize),
    /// Every member finished or was dropped.
    #[error("no member of the portfolio is left to decide or confirm it")]
    Members,
}

/// A member misbehaved. Each is a bug in this library, to be shown to the user with the query.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Incident {
    /// It panicked and was dropped.
    #[error("`{member}` panicked: {message}")]
    Panicked {
        /// Its name.
        member: &'static str,
        /// The panic's message.
        message: String,
    },
    /// Its trace does not satisfy the query.
    #[error("`{0}` gave a trace that does not satisfy the formula")]
    BadWitness(&'static str),
    /// The checker rejected its certificate.
    #[error("`{0}` gave a certificate that does not check")]
    BadCertificate(&'static str),
    /// It answered `unsat`, and a replayed trace shows otherwise.
    #[error("`{0}` answered unsat, but a replayed trace satisfies the formula")]
    Refuted(&'static str),
}

/// What one member spent.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Its name.
    pub member: &'static str,
    /// In the units of [`Options::work`], with that of checking its answer.
    pub work: u64,
}

/// A verdict, and how it came about.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The answer.
    pub verdict: Verdict,
    /// The work done, in the units of [`Options::work`].
    pub work: u64,
    /// The member that answered first.
    pub winner: Option<&'static str>,
    /// Who did the work.
    pub efforts: Vec<Effort>,
    /// Empty unless this library has a bug. The verdict stands either way.
    pub incidents: Vec<Incident>,
}

/// Decides `query`.
pub fn solve(query: Query<'_>, options: &Options) -> Outcome {
    portfolio::solve(query, options)
}

/// Checks that `certificate` proves `query` unsatisfiable, with no help from any engine.
#[cfg(feature = "full")]
pub fn verify(
    query: Query<'_>,
    certificate: &Certificate,
    options: &Options,
) -> Result<Result<(), Rejection>, Limit> {
    let budget = meter::Budget::new(options);
    let supervisor = |work| budget.spend(work);
    let checked =
        checker::check(query, query.conjuncts, certificate, &mut budget.meter(&supervisor, 1));
    checked.map_err(|_| budget.limit().unwrap_or(Limit::Memory(options.memory)))
}
