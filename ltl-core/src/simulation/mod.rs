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

mod decisive;
mod representative;
mod shape;
mod tree;

pub use representative::{Representative, Representatives, representatives};
pub use shape::{Shape, unrolled};
pub use tree::{Tree, Verdict, tree};

use crate::assurance::parts::Parts;
use crate::assurance::prover::{Answer, Core, Effort, Prover};
use crate::assurance::tidy::{approach, tidy};
use crate::assurance::values::has_level;
use crate::assurance::{Budget, Bug};
use crate::formula::{Formula, Formulas, Node, Shift, SignalId};
use crate::solver::Limit;
use crate::spec::Spec;

use crate::trace::Trace;
use shape::overwritten;

/// With no trace to stay near, up to this many triggers are made to fire, so that there is something
/// to see.
const MAX_WISHES: usize = 8;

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
        Err(Failure::Unknown(limit)) => Outcome::Unknown(limit),
        Err(Failure::Clash(core)) => {
            let core = search.prover.shrink(None, core);
            let is_property =
                |&at: &usize| matches!(request.constraints[at], Constraint::Property(..));
            let (mut clash, mut nearest) = (core.properties.clone(), None);
            while let Some(dropped) = std::mem::take(&mut clash).into_iter().rfind(is_property) {
                active.retain(|&at| at != dropped);
                match search.find(&active) {
                    Ok(trace) => nearest = Some(trace),
                    Err(Failure::Clash(core)) => {
                        clash = search.prover.shrink(None, core).properties
                    }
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

enum Failure {
    Clash(Core),
    Unknown(Limit),
}

/// The prover's members are the constraints. The shape's is made only when it is needed.
struct Search {
    prover: Prover,
    shape: Option<(usize, Shape)>,
    /// The trace to stay near, with the values that the constraints spell out written over it.
    near: Option<Trace>,
    wishes: Vec<Formula>,
}

impl Search {
    fn new(spec: &Spec, request: &Request, budget: &Budget) -> Self {
        let mut formulas = spec.formulas.clone();
        let (mut members, mut shape, mut wishes, mut pins) = (vec![], None, vec![], vec![]);
        for (at, &constraint) in request.constraints.iter().enumerate() {
            members.push(match constraint {
                Constraint::Property(property, true) => {
                    let property = &spec.properties[property];
                    if request.near.is_none() && wishes.len() < MAX_WISHES {
                        let parts = Parts::new(&spec.formulas, property);
                        let all = (0..parts.occurrences.len())
                            .flat_map(|it| parts.triggers(&spec.formulas, it));
                        wishes.extend(all.map(|trigger| formulas.eventually(trigger.event)));
                    }
                    property.formula
                }
                Constraint::Property(property, false) => {
                    formulas.not(spec.properties[property].formula)
                }
                Constraint::At(step, formula) => after(&mut formulas, step, formula),
                Constraint::Level(step, signal, level) => {
                    pins.push((step.into(), signal, level));
                    let formula = has_level(&mut formulas, signal, level, true);
                    after(&mut formulas, step, formula)
                }
                Constraint::Always(formula, truth) => {
                    let wanted = if truth { formula } else { formulas.not(formula) };
                    formulas.always(wanted)
                }
                Constraint::Once(formula) => formulas.eventually(formula),
                Constraint::Shape(wanted) => {
                    shape = Some((at, wanted));
                    formulas.constant(true)
                }
            });
        }
        wishes.truncate(MAX_WISHES);
        let near = request.near.as_ref().map(|near| {
            let last_pin = pins.iter().map(|pin| pin.0 + 1).max().unwrap_or(0);
            let fitted = match shape {
                Some((_, shape)) => shape.cut(
                    &formulas,
                    near,
                    shape.loop_start.unwrap_or(shape.steps.saturating_sub(1)),
                ),
                None => unrolled(&formulas, near, last_pin),
            };
            overwritten(&formulas, &fitted, &pins)
        });
        Self {
            prover: Prover::new(formulas, spec.logic, members, budget.clone()),
            shape,
            near,
            wishes,
        }
    }

    fn find(&mut self, active: &[usize]) -> Result<Trace, Failure> {
        let unshaped: Vec<usize> =
            active.iter().copied().filter(|&at| self.shape.is_none_or(|it| it.0 != at)).collect();
        let fits = |prover: &Prover, trace: &Trace| prover.broken(&unshaped, trace).is_empty();
        if let Some(near) = self.near.as_ref().filter(|near| fits(&self.prover, near)) {
            return Ok(near.clone());
        }
        let (mut trace, mut kept) = self.solve(&unshaped)?;
        if let Some((at, shape)) = self.shape {
            // Saying that a trace has a shape is costly, and one that is free can often be cut to it.
            let cuts =
                shape.likely_loops(&trace).map(|it| shape.cut(&self.prover.formulas, &trace, it));
            trace = match cuts.into_iter().find(|cut| fits(&self.prover, cut)) {
                Some(cut) => cut,
                None => {
                    let (logic, formulas) = (self.prover.logic, &mut self.prover.formulas);
                    let cases = shape.cases(formulas, logic).map_err(Failure::Unknown)?;
                    self.prover.members[at] = formulas.any(cases.iter().map(|case| case.1));
                    (trace, kept) = self.solve(active)?;
                    let formulas = &self.prover.formulas;
                    let holds = |case: &&(u32, Formula)| {
                        crate::evaluate::holds(formulas, case.1, &trace) == Ok(true)
                    };
                    shape.cut(formulas, &trace, cases.iter().find(holds).map_or(0, |case| case.0))
                }
            };
            kept.retain(|&formula| formula != self.prover.members[at]);
        }
        let formulas = &self.prover.formulas;
        Ok(match &self.near {
            Some(near) if self.shape.is_none() => {
                approach(formulas, &kept, &unrolled(formulas, &trace, near.steps()), near)
            }
            Some(near) => approach(formulas, &kept, &trace, near),
            None => trace,
        })
    }

    /// A tidy trace, and the formulas that it was made to satisfy.
    fn solve(&mut self, active: &[usize]) -> Result<(Trace, Vec<Formula>), Failure> {
        let mut given: Vec<_> = active.iter().map(|&at| (at, self.prover.members[at])).collect();
        let mut witness = match self.prover.decide(None, &given, Effort::Half) {
            Answer::Sat(witness) => witness,
            Answer::Unsat(core) => return Err(Failure::Clash(core)),
            Answer::Unknown(limit) => return Err(Failure::Unknown(limit)),
        };
        for &wish in &self.wishes {
            let is_met =
                crate::evaluate::holds(&self.prover.formulas, wish, &witness.trace) == Ok(true);
            if !is_met {
                let Answer::Sat(better) = self.prover.decide(Some(wish), &given, Effort::Little)
                else {
                    continue;
                };
                witness = better;
            }
            given.push((usize::MAX, wish));
        }
        let kept: Vec<Formula> = given.into_iter().map(|(_, formula)| formula).collect();
        Ok((tidy(&self.prover.formulas, &kept, &witness.trace), kept))
    }
}
