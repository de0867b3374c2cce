//! What a check of a spec reports.

use super::{Bug, Evidence, Lint};
use crate::formula::SignalId;
use crate::spec::{Level, Span};

/// The result of [`check`](super::check).
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// By lint, and then in source order. None is at [`Level::Allow`].
    pub findings: Vec<Finding>,
    /// Empty unless this library has a bug. The findings stand either way.
    pub bugs: Vec<Bug>,
    /// How many queries went to the solver.
    pub queries: usize,
    /// Whether no limit cut a check short, so that more time would change nothing.
    pub is_complete: bool,
}

/// One cause of trouble in a spec.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its kind.
    pub lint: Lint,
    /// How serious it is.
    pub level: Level,
    /// Indices into the spec's properties: those at fault, and then those that make them so.
    pub properties: Vec<usize>,
    /// The signals that it is about, for the lints on signals.
    pub signals: Vec<SignalId>,
    /// One line, without the lint's name.
    pub message: String,
    /// The places involved. The first is primary.
    pub labels: Vec<Label>,
    /// Further facts, one a line.
    pub notes: Vec<String>,
    /// What to do about it.
    pub help: Option<String>,
    /// A trace that shows it.
    pub evidence: Option<Evidence>,
    /// What to drop to end an inconsistency, or to let a scenario happen.
    pub remedy: Option<Remedy>,
    /// False if the fixed schedule ran out of work and the race gave the trace or properties, which
    /// may then differ on another run.
    pub reproducible: bool,
}

impl Finding {
    pub(super) fn new(lint: Lint, level: Level, properties: Vec<usize>, message: String) -> Self {
        let (labels, notes) = (Vec::new(), Vec::new());
        Self {
            lint,
            level,
            properties,
            message,
            labels,
            notes,
            help: None,
            signals: Vec::new(),
            evidence: None,
            remedy: None,
            reproducible: true,
        }
    }

    pub(super) fn with_evidence(self, evidence: Evidence, raced: bool) -> Self {
        Self { evidence: Some(evidence), reproducible: !raced, ..self }
    }
}

/// Properties without which a clash, and every other with the same goal, is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    /// Indices into the spec's properties.
    pub properties: Vec<usize>,
    /// Whether it is proved that no other choice is cheaper. Assumptions cost most, and then
    /// requirements by their priority.
    pub is_least: bool,
}

/// A remark on a stretch of the spec's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// Where.
    pub span: Span,
    /// What is said of it.
    pub text: String,
    /// Whether this is the fault itself, not one of its causes.
    pub primary: bool,
}

impl Label {
    pub(super) fn primary(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into(), primary: true }
    }

    pub(super) fn secondary(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into(), primary: false }
    }
}
