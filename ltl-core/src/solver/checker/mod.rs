//! Checks a [`Certificate`] against the query as written. It imports no engine.
//!
//! Each way in which the certificate could be wrong is a wire of a circuit, and varisat must show
//! that none of them can be true.

mod points;
mod refute;
mod steps;

use super::Query;
use super::certificate::{Certificate, Proof};
use super::encoding::circuit::Circuit;
use super::meter::{Meter, Stop};
use crate::formula::Formula;

use steps::Steps;

/// Why a certificate proves nothing about a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// It names a subformula, term or point that does not exist.
    #[error("it refers to something that the formula does not have")]
    Foreign,
    /// It counts on something to happen that need not.
    #[error("it waits for something that a trace can put off for ever")]
    NoEventuality,
    /// An invariant or settled fact does not follow from the query.
    #[error("it assumes a fact that does not follow from the formula")]
    Assumption,
    /// This lemma, timer or inference, counted from 1, does not follow from those before it.
    #[error("its step {0} does not follow from those before it")]
    Step(usize),
    /// Its steps hold and leave room for a trace.
    #[error("it does not rule out every trace")]
    Incomplete,
}

/// Why a check did not pass.
pub(super) enum Failure {
    Rejected(Rejection),
    CutShort(Stop),
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::CutShort(stop)
    }
}

/// Checks that `core`, some of the query's conjuncts, has no trace. The outer error says that the
/// check was cut short.
pub(super) fn check(
    query: Query<'_>,
    core: &[Formula],
    certificate: &Certificate,
    meter: &mut Meter<'_>,
) -> Result<Result<(), Rejection>, Stop> {
    let circuit = Circuit::new(query, meter)?;
    let query = Query { conjuncts: core, ..query };
    let checked = match &certificate.0 {
        Proof::Lemmas { invariants, settled, lemmas } => {
            Steps::new(circuit, query, meter).check_lemmas(invariants, settled, lemmas)
        }
        Proof::Density { invariants, timers } => {
            Steps::new(circuit, query, meter).check_density(invariants, timers)
        }
        Proof::Points(inferences) => points::check(circuit, query, inferences, meter),
    };
    match checked {
        Ok(()) => Ok(Ok(())),
        Err(Failure::Rejected(rejection)) => Ok(Err(rejection)),
        Err(Failure::CutShort(stop)) => Err(stop),
    }
}
