//! A state, solved: the trace to show, and why it is refused if it is.

use ltl_core::assurance::Budget;
use ltl_core::formula::{Domain, Logic, SignalId, Value};
use ltl_core::simulation::{self, Constraint, Outcome, Request, Shape, Tree, tree, unrolled};
use ltl_core::spec::{Role, Spec};
use ltl_core::syntax::{print_domain, print_signal, print_trace};
use ltl_core::trace::Trace;

use super::state::{Mode, Pin, State};
use crate::diagnostic::Diagnostic;
use crate::load::Loaded;
use crate::simulate::read_further;
use crate::{draw, findings};

/// A lasso is unrolled to this many steps, so that there are cells to click on.
const MIN_STEPS: u64 = 6;

pub struct Scene {
    /// The formulas that are being tried come after the spec's own properties.
    pub loaded: Loaded,
    pub own_properties: usize,
    pub constraints: Vec<Constraint>,
    pub status: Status,
    /// The trace that meets the constraints, or comes close, or else the last one.
    pub trace: Trace,
    pub tree: Result<Tree, ltl_core::evaluate::Error>,
    pub bugs: Vec<Diagnostic>,
}

pub enum Status {
    Accepted,
    Refused { clash: Vec<Constraint>, is_minimal: bool, is_close: bool },
    Undecided(ltl_core::solver::Limit),
}

impl Scene {
    /// Drops from `state` what the spec no longer has a meaning for, and records the new trace.
    pub fn new(mut loaded: Loaded, state: &mut State, budget: &Budget) -> Self {
        let (own_properties, spec) = (loaded.spec.properties.len(), &mut loaded.spec);
        state.tries.retain(|(name, text)| {
            read_further(spec, name, Role::Possible, text)
                .map(|it| spec.properties.push(it))
                .is_ok()
        });
        state.pins.retain(|pin| resolve(spec, pin).is_ok());
        let near = state.trace.as_ref().and_then(|text| {
            let mut formulas = spec.formulas.clone();
            spec.scope.clone().complete_trace(&mut formulas, text).ok()
        });

        let spec = &loaded.spec;
        let request = Request { constraints: constraints(spec, state), near };
        let simulation = simulation::simulate(spec, &request, budget);
        let Request { constraints, near } = request;
        let (status, trace) = match simulation.outcome {
            Outcome::Trace(trace) => (Status::Accepted, Some(trace)),
            Outcome::Clash { constraints: members, is_minimal, nearest } => {
                let clash = members.iter().map(|&at| constraints[at]).collect();
                (
                    Status::Refused { clash, is_minimal, is_close: nearest.is_some() },
                    nearest.or(near),
                )
            }
            Outcome::Unknown(limit) => (Status::Undecided(limit), near),
        };
        let mut trace = trace.unwrap_or_else(|| blank(spec.logic));
        if state.shape.is_none() {
            let last_pin = state.pins.iter().map(|pin| u64::from(pin.step) + 1).max();
            trace = unrolled(&spec.formulas, &trace, last_pin.unwrap_or(0).max(MIN_STEPS));
        }
        let signals = draw::signals(&spec.formulas);
        state.trace = Some(print_trace(&spec.formulas, &trace, &signals));

        let all = Vec::from_iter(0..spec.properties.len());
        let source = |property, span| loaded.text(span).filter(|_| property < own_properties);
        let mut tree = tree(spec, &trace, &signals, &all, source);
        if let Ok(Tree { chart, verdicts }) = &mut tree {
            for (verdict, (_, text)) in verdicts.iter().rev().zip(state.tries.iter().rev()) {
                chart.rows[verdict.rows.start].label.clone_from(text);
            }
        }
        let bugs = simulation.bugs.iter().map(findings::bug).collect();
        Self { loaded, own_properties, constraints, status, trace, tree, bugs }
    }

    pub fn clashes(&self, constraint: Constraint) -> bool {
        matches!(&self.status, Status::Refused { clash, .. } if clash.contains(&constraint))
    }
}

/// Where there is a choice, the last property is the first to give way.
fn constraints(spec: &Spec, state: &State) -> Vec<Constraint> {
    let properties = spec.properties.iter().enumerate().filter_map(|(at, property)| {
        match state.mode(property) {
            Mode::Off => None,
            mode => Some(Constraint::Property(at, mode == Mode::On)),
        }
    });
    let pins = state.pins.iter().filter_map(|pin| {
        resolve(spec, pin).ok().map(|(signal, level)| Constraint::Level(pin.step, signal, level))
    });
    let shape = state.shape.and_then(|(steps, start)| Shape::new(steps, start));
    properties.chain(pins).chain(shape.map(Constraint::Shape)).collect()
}

/// The signal and level that `pin` names.
pub fn resolve(spec: &Spec, pin: &Pin) -> Result<(SignalId, u64), String> {
    let found = spec.formulas.signals().find(|(_, signal)| print_signal(signal) == pin.signal);
    let (id, signal) = found.ok_or_else(|| format!("there is no signal `{}`", pin.signal))?;
    let value = match signal.domain {
        Domain::Bool => pin.value.parse().ok().map(Value::Bool),
        Domain::Enum(_) => Some(Value::Variant(&pin.value)),
        Domain::Range(_) => pin.value.trim().parse().ok().map(Value::Number),
    };
    let level = value.and_then(|value| signal.domain.level(value));
    let outside =
        || format!("`{}` is not a value of `{}`", pin.value, print_domain(&signal.domain));
    Ok((id, level.ok_or_else(outside)?))
}

fn blank(logic: Logic) -> Trace {
    let mut trace = Trace::new();
    trace.push(1);
    if logic == Logic::Ltl {
        trace.loop_back_to(0);
    }
    trace
}
