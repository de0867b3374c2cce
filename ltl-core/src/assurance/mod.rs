//! The lints: what is wrong with a spec, which few properties make it so, and a trace that shows it.

mod bug;
mod checker;
mod claims;
mod clash;
mod consistency;
pub(crate) mod copy;
mod cores;
mod evidence;
mod finding;
mod hitting;
mod idle;
mod levels;
mod lint;
mod models;
mod narrow;
pub(crate) mod parts;
pub(crate) mod prover;
#[cfg(feature = "full")]
mod realizability;
mod redundancy;
mod restatement;
mod scope;
mod settings;
mod stuck;
pub(crate) mod tidy;
mod triggers;
mod unused;
mod vacuity;
pub(crate) mod values;

pub use crate::chart::{printable, waveform};
pub use bug::Bug;
#[cfg(feature = "full")]
pub(crate) use checker::abridged;
pub use evidence::Evidence;
pub use finding::{Finding, Label, Remedy, Report};
pub use levels::{Levels, Selector};
pub use lint::{Lint, UnknownName};
pub(crate) use parts::Parts;
pub use settings::{Settings, SettingsError};
#[cfg(feature = "full")]
pub(crate) use tidy::tidy;

use crate::solver::Options;
use crate::spec::{Span, Spec};
use checker::Checker;
use consistency::Consistency;

/// What one spec's queries may cost.
#[derive(Clone, Debug)]
pub struct Budget {
    /// The work that each query gets on the fixed schedule.
    pub work: u64,
    /// The work after which the spec's remaining queries are left undecided.
    pub total_work: Option<u64>,
    /// The race that takes over when a query's work runs out. Its time is for the whole spec.
    pub race: Option<Options>,
    /// How many minimal cores to report for one inconsistency or scenario.
    pub cores: usize,
    /// Whether queries share their work. Without it each goes to a fresh solver with every
    /// assumption and requirement, which is the baseline for tests and benchmarks.
    pub reuse: bool,
}

impl Budget {
    /// `work` for the whole spec and no race: the report is the same on every machine.
    pub fn fixed(work: u64) -> Self {
        Self { work, total_work: Some(work), race: None, cores: 1, reuse: true }
    }

    /// About a second of work for each query, and then `race`, whose time is for the whole spec.
    pub fn timed(race: Options) -> Self {
        Self { total_work: None, race: Some(race), ..Self::fixed(50_000_000) }
    }
}

/// A property sets the level of a lint that does not exist.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name}")]
pub struct LevelError {
    /// The name, with a suggestion.
    pub name: UnknownName,
    /// Where it is.
    pub span: Span,
}

/// Runs every lint that is not allowed. The properties' own levels override `levels`.
pub fn check(spec: &Spec, levels: &Levels, budget: &Budget) -> Result<Report, LevelError> {
    let mut checker = Checker::new(spec, levels, budget)?;
    let consistency = checker.consistency();
    checker.tautologies();
    match consistency {
        Consistency::Reported => {}
        Consistency::ToleratedConflict => checker.scenarios(),
        Consistency::Consistent => {
            checker.unused_signals();
            checker.suspicious_scopes();
            checker.assertions();
            checker.scenarios();
            #[cfg(feature = "full")]
            checker.realizability();
            checker.dead_triggers();
            checker.redundancy();
            checker.vacuity();
            checker.constant_signals();
        }
    }
    Ok(checker.finish())
}
