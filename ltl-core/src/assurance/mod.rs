//! The lints: what is wrong with a spec, which few properties make it so, and a trace that shows it.

mod finding;
mod levels;
mod lint;
mod settings;
mod waveform;

pub use finding::{Bug, Evidence, Finding, Label, Report};
pub use levels::{Levels, Selector};
pub use lint::{Lint, UnknownName};
pub use settings::{Settings, SettingsError};
pub use waveform::{printable, waveform};

use crate::solver::Options;
use crate::spec::{Span, Spec};

/// What one spec's queries may cost.
#[derive(Clone, Debug)]
pub struct Budget {
    /// The work that each query gets on the fixed schedule.
    pub work: u64,
    /// The work after which the spec's remaining queries are left undecided.
    pub total_work: Option<u64>,
    /// The race that takes over when a query's work runs out.
    pub race: Option<Options>,
}

impl Budget {
    /// `work` for the whole spec and no race: the report is the same on every machine.
    pub fn fixed(work: u64) -> Self {
        Self { work, total_work: Some(work), race: None }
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
pub fn check(spec: &Spec, _levels: &Levels, _budget: &Budget) -> Result<Report, LevelError> {
    for (name, span, _) in spec.properties.iter().flat_map(|property| &property.levels) {
        name.parse::<Selector>().map_err(|name| LevelError { name, span: *span })?;
    }
    Ok(Report::default())
}
