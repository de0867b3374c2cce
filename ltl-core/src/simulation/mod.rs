//! Traces on demand, as in the RAT tool (Pill and others, 2006): one that meets some constraints, or
//! the few constraints that clash.
//!
//! ```
//! use ltl_core::assurance::Budget;
//! use ltl_core::simulation::{Constraint, Outcome, Request, simulate};
//! use ltl_core::spec::{Role, Spec};
//!
//! let mut spec = Spec::from_toml("bus", r#"require.served = "G(request -> F grant)""#).unwrap();
//! let starved = spec.read_property("", Role::Possible, "request & G !grant").unwrap();
//! let constraints = vec![Constraint::Property(0, true), Constraint::At(2, starved.formula)];
//! let request = Request { constraints, near: None };
//! let outcome = simulate(&spec, &request, &Budget::fixed(1_000_000)).outcome;
//! assert!(matches!(outcome, Outcome::Clash { constraints, .. } if constraints == [0, 1]));
//! ```

pub(crate) mod bounded;
mod decisive;
mod representative;
mod search;
mod shape;
mod tree;

pub use representative::{Representative, Representatives, representatives};
pub use shape::{Shape, unrolled};
pub use tree::{Tree, Verdict, tree};

use crate::assurance::{Budget, Bug};
use crate::formula::{Formula, Formulas, Node, Shift, SignalId};
use crate::solver::Limit;
use crate::spec::Spec;
use crate::trace::Trace;
use search::{Failure, Search};

/// What a trace must do. The formulas are the spec's own, or read by [`Spec::read_property`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// The property with this index holds, or fails. An example trace cannot be made to fail.
    Property(usize, bool),
    /// The formula holds at this step, which the trace has.
    At(u32, Formula),
    /// At this step, which the trace has, the signal is at this level of its domain.
    Level(u32, SignalId, u64),
    /// The formula has this truth value at every step.
    Always(Formula, bool),
    /// It holds at some step.
    Once(Formula),
    /// The trace has this length. Only the last of these counts.
    Shape(Shape),
}

/// A question for [`simulate`].
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// All must be met.
    pub constraints: Vec<Constraint>,
    /// A trace to change as little as is easy.
    pub near: Option<Trace>,
}

/// The result of [`simulate`].
#[derive(Clone, Debug)]
pub struct Simulation {
    /// The answer.
    pub outcome: Outcome,
    /// Empty unless this library has a bug.
    pub bugs: Vec<Bug>,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug)]
pub enum Outcome {
    /// The evaluator has found every constraint met on this trace.
    Trace(Trace),
    /// It is confirmed that there is no trace.
    Clash {
        /// The indices of constraints that cannot be met together.
        constraints: Vec<usize>,
        /// Whether it is shown that none of them can be left out.
        is_minimal: bool,
        /// A trace that meets all but some [`Constraint::Property`]s, if there is one.
        nearest: Option<Trace>,
    },
    /// Neither was established.
    Unknown(Limit),
}

/// Looks for a trace of `spec`'s signals. Only the properties that `request` names count.
pub fn simulate(spec: &Spec, request: &Request, budget: &Budget) -> Simulation {
    let mut search = Search::new(spec, request, budget);
    let mut active: Vec<usize> = (0..request.constraints.len()).collect();
    let outcome = match search.find(&active) {
        Ok(trace) => Outcome::Trace(trace),
        Err(Failure::Unknown(Limit::Time(left))) => Outcome::Unknown(Limit::Time(
            budget.race.as_ref().and_then(|it| it.time).unwrap_or(left),
        )),
        Err(Failure::Unknown(limit)) => Outcome::Unknown(limit),
        Err(Failure::Clash(core)) => {
            let is_property =
                |&at: &usize| matches!(request.constraints[at], Constraint::Property(..));
            let (mut clash, mut nearest) = (core.properties.clone(), None);
            while let Some(dropped) = std::mem::take(&mut clash).into_iter().rfind(is_property) {
                active.retain(|&at| at != dropped);
                match search.find(&active) {
                    Ok(trace) => nearest = Some(trace),
                    Err(Failure::Clash(core)) => clash = core.properties,
                    Err(Failure::Unknown(_)) => {}
                }
            }
            Outcome::Clash { constraints: core.properties, is_minimal: core.minimal, nearest }
        }
    };
    Simulation { outcome, bugs: search.prover.bugs }
}

fn after(formulas: &mut Formulas, steps: u32, formula: Formula) -> Formula {
    if steps == 0 { formula } else { formulas.add(Node::Shift(Shift::Next, steps, formula)) }
}
