//! What a check comes to, and how it reads.

use std::fmt;
use std::time::Duration;

use super::Model;
use super::explore::Graph;
use crate::monitor::definition::{Clause, Definition};

/// What a check comes to. It prints as the reason why it fails, or as a summary.
pub struct Report<M: Model> {
    /// The spec's name.
    pub spec: &'static str,
    /// Runs that fail, the shortest first. Each has been replayed.
    pub counterexamples: Vec<Counterexample<M>>,
    /// What stopped the search early. Unless there is a counterexample, the answer is unknown.
    pub limit: Option<Limit>,
    /// Whether no run is fair and meets the assumptions, so that nothing was checked.
    pub has_no_run: bool,
    /// If the search was complete: the triggers that fire in no run, each after its property's name.
    pub unfired: Vec<(&'static str, &'static str)>,
    /// How many states were found.
    pub states: u64,
    /// How many steps between them were taken.
    pub transitions: u64,
    /// In how many of them nothing can happen.
    pub dead_ends: u64,
    /// The memory that the states and edges took.
    pub bytes: usize,
    pub(super) demands_triggers: bool,
}

/// A run that fails.
pub struct Counterexample<M: Model> {
    /// How.
    pub failure: Failure,
    /// From an initial state.
    pub states: Vec<M::State>,
    /// Each leads on from the state with its index. A dead end has none.
    pub actions: Vec<M::Action>,
    /// The state that follows the last, for ever. With none, the run has failed whatever follows,
    /// or is finite and has ended.
    pub loop_start: Option<usize>,
}

/// What is wrong with a run.
#[derive(Clone, Debug)]
pub enum Failure {
    /// It breaks this requirement.
    Requirement(&'static Clause<'static>),
    /// It gets stuck, and dead ends are forbidden.
    DeadEnd,
    /// Its last state gives a signal a value outside its type.
    Misreading(String),
}

/// What stopped a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// [`time_limit`](super::Checker::time_limit).
    #[error("the time limit of {0:?} was reached")]
    Time(Duration),
    /// [`memory_limit`](super::Checker::memory_limit).
    #[error("the memory limit of {} MiB was reached", .0 >> 20)]
    Memory(usize),
    /// [`state_limit`](super::Checker::state_limit).
    #[error("the limit of {0} states was reached")]
    States(u64),
    /// A requirement with the assumptions has too many eventualities or ways to hold.
    #[error(
        "a requirement and the assumptions have over 64 eventualities, or 65,536 ways to go on from one step"
    )]
    Automaton,
    /// A run that the search found could not be confirmed.
    #[error(
        "a counterexample did not replay: the model does not always give the same answers, or ltlcheck has a bug"
    )]
    Replay,
}

impl<M: Model> Report<M> {
    pub(super) fn new(definition: &Definition<'static>, graph: &Graph<M::State>) -> Self {
        Self {
            spec: definition.name,
            counterexamples: Vec::new(),
            limit: None,
            has_no_run: false,
            unfired: Vec::new(),
            states: graph.states(),
            transitions: graph.transitions(),
            dead_ends: graph.dead_ends(),
            bytes: graph.bytes(),
            demands_triggers: false,
        }
    }

    /// Whether every requirement is shown to hold.
    pub fn is_ok(&self) -> bool {
        let is_vacuous = self.has_no_run || self.demands_triggers && !self.unfired.is_empty();
        self.counterexamples.is_empty() && self.limit.is_none() && !is_vacuous
    }

    /// The name of the requirement that the first counterexample breaks.
    pub fn broken(&self) -> Option<&'static str> {
        match self.counterexamples.first()?.failure {
            Failure::Requirement(clause) => Some(clause.name),
            _ => None,
        }
    }
}

impl<M: Model> fmt::Display for Report<M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "spec `{}` ", self.spec)?;
        match self.limit {
            Some(limit) if self.counterexamples.is_empty() => write!(out, "is undecided: {limit}"),
            _ if self.has_no_run => out.write_str(
                "was not tested: no run is fair, meets the assumptions and, under `ltlf`, ends",
            ),
            _ => out.write_str(if self.is_ok() { "holds" } else { "fails" }),
        }?;
        write!(
            out,
            " (states: {}, transitions: {}, dead ends: {})",
            self.states, self.transitions, self.dead_ends
        )?;
        self.counterexamples.iter().try_for_each(|run| write!(out, "\n\n{run}"))?;
        self.unfired
            .iter()
            .try_for_each(|(name, it)| write!(out, "\nthe trigger `{it}` of `{name}` never fires"))
    }
}

impl<M: Model> fmt::Display for Counterexample<M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.failure {
            Failure::Requirement(clause) => {
                writeln!(
                    out,
                    "requirement `{}` is violated\n  formula:  {}",
                    clause.name, clause.source
                )?;
                clause.text.iter().try_for_each(|text| writeln!(out, "  text:     {text}"))?;
                writeln!(out, "  written:  {}", clause.place)?;
            }
            Failure::DeadEnd => writeln!(out, "this run ends where nothing can happen")?,
            Failure::Misreading(problem) => writeln!(out, "at the end of this run {problem}")?,
        }
        for (step, state) in self.states.iter().enumerate() {
            let edge = if self.loop_start.is_some_and(|start| step >= start) { '│' } else { ' ' };
            write!(out, "\n  {edge}{step:3}  {state:?}")?;
            self.actions
                .get(step)
                .iter()
                .try_for_each(|it| write!(out, "\n  {edge}       ↓ {it:?}"))?;
        }
        match self.loop_start {
            Some(_) if self.actions.len() < self.states.len() => {
                write!(out, "\n  └ nothing can happen, so it stays here")
            }
            Some(start) => write!(out, "\n  └ back to {start}, for ever"),
            None => Ok(()),
        }
    }
}

/// The same as [`Display`](fmt::Display), which is what a failed assertion should show.
impl<M: Model> fmt::Debug for Report<M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
