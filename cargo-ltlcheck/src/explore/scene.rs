//! A state, solved: the trace to show, and why it is refused if it is.

use std::sync::Arc;

use ltl_core::formula::{Logic, SignalId};
use ltl_core::simulation::{self, Constraint, Outcome, Request, Shape, Tree, tree, unrolled};
use ltl_core::spec::{Role, Spec};
use ltl_core::syntax::{print_domain, print_signal, print_trace};
use ltl_core::trace::Trace;

use super::game::{Play, Winner};
use super::state::{Mode, Pin, State};
use crate::diagnostic::Diagnostic;
use crate::flags::Limits;
use crate::load::Loaded;
use crate::{draw, findings, typed};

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
    pub errors: Vec<Diagnostic>,
}

pub enum Status {
    Accepted,
    Refused { clash: Vec<Constraint>, is_minimal: bool, is_close: bool },
    Undecided(ltl_core::solver::Limit),
    Game(Play),
}

/// What the server keeps of one version of a spec, because it is costly to find.
#[derive(Clone, Default)]
pub struct Known {
    /// The spec, its version and the formulas being tried, which give `clash` its meaning.
    about: (String, String, Vec<(String, String)>),
    /// The last one that was shown to be minimal.
    clash: Vec<Constraint>,
    winner: Option<Arc<Winner>>,
}

impl Scene {
    /// Drops from `state` what the spec no longer has a meaning for, and records the new trace.
    pub fn new(mut loaded: Loaded, state: &mut State, known: &mut Known, limits: &Limits) -> Self {
        let about = (state.spec.clone(), state.version.clone(), state.tries.clone());
        if known.about != about {
            *known = Known { about, ..Known::default() };
        }
        let mut errors = Vec::new();
        if state.is_game && known.winner.is_none() {
            match Winner::of(&loaded, &limits.options()) {
                Ok(winner) => known.winner = Some(Arc::new(winner)),
                Err(error) => {
                    errors.push(error);
                    state.restart();
                }
            }
        }
        let (own_properties, spec) = (loaded.spec.properties.len(), &mut loaded.spec);
        state.tries.retain(|(name, text)| {
            typed::further(spec, name, Role::Possible, text)
                .map(|it| spec.properties.push(it))
                .is_ok()
        });
        state.pins.retain(|pin| resolve(spec, pin).is_ok());

        let (spec, constraints) = (&loaded.spec, constraints(&loaded.spec, state));
        let mut judged = Vec::from_iter(0..spec.properties.len());
        let (status, trace) = match known.winner.clone().filter(|_| state.is_game) {
            Some(winner) => {
                errors.extend_from_slice(&winner.bugs);
                let (play, trace) =
                    Play::new(spec, winner, &constraints, state.shape.unwrap_or_default());
                judged.retain(|_| play.is_whole);
                (Status::Game(play), trace)
            }
            None => solve(spec, state, &constraints, &mut known.clash, limits, &mut errors),
        };
        let signals = draw::signals(&spec.formulas);
        state.trace = Some(print_trace(&spec.formulas, &trace, &signals));

        let source = |property, span| loaded.text(span).filter(|_| property < own_properties);
        let mut tree = tree(spec, &trace, &signals, &judged, source);
        if let Ok(Tree { chart, verdicts }) = &mut tree {
            for (verdict, (_, text)) in verdicts.iter().rev().zip(state.tries.iter().rev()) {
                chart.rows[verdict.rows.start].label.clone_from(text);
            }
        }
        Self { loaded, own_properties, constraints, status, trace, tree, errors }
    }

    pub fn play(&self) -> Option<&Play> {
        if let Status::Game(play) = &self.status { Some(play) } else { None }
    }

    pub fn clashes(&self, constraint: Constraint) -> bool {
        matches!(&self.status, Status::Refused { clash, .. } if clash.contains(&constraint))
    }
}

/// While the `known` clash stands it is not looked for again, and the search is for a trace that
/// comes close.
fn solve(
    spec: &Spec,
    state: &State,
    constraints: &[Constraint],
    known: &mut Vec<Constraint>,
    limits: &Limits,
    errors: &mut Vec<Diagnostic>,
) -> (Status, Trace) {
    let near = state.trace.as_ref().and_then(|text| {
        let mut formulas = spec.formulas.clone();
        spec.scope.clone().complete_trace(&mut formulas, text).ok()
    });
    let stands = known.iter().all(|it| constraints.contains(it));
    let waived = known.iter().copied().rfind(|it| stands && matches!(it, Constraint::Property(..)));
    let constraints = constraints.iter().copied().filter(|&it| Some(it) != waived).collect();
    let request = Request { constraints, near };
    let simulation = simulation::simulate(spec, &request, &limits.budget());
    errors.extend(simulation.bugs.iter().map(findings::bug));
    let (mut status, found) = match simulation.outcome {
        Outcome::Trace(trace) => (Status::Accepted, Some(trace)),
        Outcome::Clash { constraints: members, is_minimal, nearest } => {
            let clash = members.iter().map(|&at| request.constraints[at]).collect();
            (Status::Refused { clash, is_minimal, is_close: nearest.is_some() }, nearest)
        }
        Outcome::Unknown(limit) => (Status::Undecided(limit), None),
    };
    if waived.is_some() {
        status =
            Status::Refused { clash: known.clone(), is_minimal: true, is_close: found.is_some() };
    } else if let Status::Refused { clash, is_minimal: true, .. } = &status {
        known.clone_from(clash);
    }
    let trace = found.or(request.near).unwrap_or_else(|| blank(spec.logic));
    let last_pin = state.pins.iter().map(|pin| u64::from(pin.step) + 1).max().unwrap_or(0);
    let least_steps = if state.shape.is_none() { last_pin.max(MIN_STEPS) } else { 0 };
    (status, unrolled(&spec.formulas, &trace, least_steps))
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
    let level = typed::level(&signal.domain, &pin.value);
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
