//! IC3 with liveness, after Xia, Cimatti, Griggio and Li's rlive (2024).
//!
//! A depth-first search serves the eventuality that has waited longest, until a loop closes. Where
//! that one cannot be served, the proof is a set of dead cubes, and the search steps back. It
//! departs from rlive in running IC3 backwards, so that its frames serve every state of the search.
//!
//! Invariant: the path is a run from the first state.

mod frames;
mod path;

use super::Answer;
use super::stepper::{Cube, Start, Step, Stepper, Terms};
use crate::solver::backend::Sat;
use crate::solver::encoding::obligations::{FactId, System};
use crate::solver::meter::{Meter, Stop};
use crate::trace::Trace;
use frames::{Frames, Prover};
use path::Path;

pub(crate) fn search<S: Sat>(
    system: &System,
    start: Start,
    meter: &mut Meter<'_>,
) -> Result<Answer, Stop> {
    let mut prover = Prover::new(Stepper::<S>::new(system, start, meter)?);
    Ok(run(&mut prover, meter)?.unwrap_or_else(|| prover.stepper.refutation()))
}

/// How a [`resume`]d search ends.
pub(crate) enum Ending {
    Run(Trace),
    /// Some of the initial facts, from which there is no run.
    Dead(Vec<FactId>),
}

/// Searches from `initial` with a solver that earlier searches have used, and gives that back.
pub(crate) fn resume<S: Sat>(
    system: &System,
    sat: S,
    initial: Vec<FactId>,
    meter: &mut Meter<'_>,
) -> (S, Result<Ending, Stop>) {
    let mut prover = Prover::new(Stepper::resume(system, sat, initial));
    let ending = run(&mut prover, meter).map(|witness| match witness {
        Some(Answer::Sat(trace)) => Ending::Run(trace),
        _ => Ending::Dead(prover.stepper.fatal_facts()),
    });
    (prover.stepper.sat, ending)
}

/// A witness, unless the first state dies.
fn run<S: Sat>(prover: &mut Prover<'_, S>, meter: &mut Meter<'_>) -> Result<Option<Answer>, Stop> {
    let system = prover.stepper.system;
    let mut path = Path::new(Cube::new(prover.stepper.initial.clone()));
    let mut frames: Vec<Option<Frames>> = system.waits.iter().map(|_| None).collect();
    let mut prefer = Vec::new();
    while let Some(state) = path.state() {
        prefer.clear();
        prefer.extend(path.waiting().map(|wait| !system.waits[wait as usize].1));
        let buried = prover.stepper.dead_count();
        let steps = match path.waiting().next() {
            Some(wait) => {
                let frames = frames[wait as usize]
                    .get_or_insert_with(|| Frames::new(wait, &mut prover.stepper));
                prover.serve(frames, state, &prefer, meter)?
            }
            None if prover.stepper.can_leave(&state.facts, Terms::default(), meter)? => {
                let mut step = Step::default();
                prover.stepper.read(&mut step)?;
                vec![step]
            }
            None => {
                prover.bury_stuck(state, meter)?;
                Vec::new()
            }
        };
        if steps.is_empty() {
            path.retreat(|state| prover.stepper.has_died(state, buried), meter)?;
        }
        for step in steps {
            let ends = system.is_finite() && step.waits.is_empty();
            let loop_start = path.advance(step, meter)?.filter(|_| !system.is_finite());
            if ends || loop_start.is_some() {
                return prover.stepper.witness(path.inputs(), loop_start).map(Some);
            }
        }
    }
    Ok(None)
}
