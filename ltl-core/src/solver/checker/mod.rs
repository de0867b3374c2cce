//! Checks a [`Certificate`] against the query as written. It imports no engine.
//!
//! Each way in which the certificate could be wrong is a wire of the query's
//! [`Circuit`], and varisat must show that none of them can be true.

mod refute;

use super::Query;
use super::certificate::{Certificate, Fact, Lemma, Wait};
use super::encoding::circuit::{Circuit, Wire};
use super::meter::{Meter, Stop};
use crate::formula::{Formula, Logic};
use refute::is_possible;

/// Why a certificate proves nothing about a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// It names a fact, subformula or term that does not exist.
    #[error("it refers to something that the formula does not have")]
    Foreign,
    /// It counts on something to happen that need not.
    #[error("it waits for something that a trace can put off for ever")]
    NoEventuality,
    /// An invariant or settled fact does not follow from the query.
    #[error("it assumes a fact that does not follow from the formula")]
    Assumption,
    /// This lemma, counted from 1, does not follow from those before it.
    #[error("lemma {0} does not follow from those before it")]
    Lemma(usize),
    /// The lemmas hold and leave room for a trace.
    #[error("its lemmas do not rule out every trace")]
    Incomplete,
}

/// Checks that `core`, some of the query's conjuncts, has no trace. The outer error says that the
/// check was cut short.
pub(super) fn check(
    query: Query<'_>,
    core: &[Formula],
    certificate: &Certificate,
    meter: &mut Meter<'_>,
) -> Result<Result<(), Rejection>, Stop> {
    let mut circuit = Circuit::new(query, meter)?;
    let query = Query { conjuncts: core, ..query };
    let obligations =
        match Checker::new(&mut circuit, query, certificate).and_then(Checker::obligations) {
            Ok(obligations) => obligations,
            Err(rejection) => return Ok(Err(rejection)),
        };
    for Obligation { given, faults } in obligations {
        let any_fault = circuit.gates.any(faults.iter().map(|fault| fault.0));
        let wrong = circuit.gates.all([circuit.in_domain, given, any_fault]);
        circuit.account(meter)?;
        if !is_possible(&circuit.gates, wrong, meter)? {
            continue;
        }
        // Halve the faults until the first is left.
        let mut suspects = &faults[..];
        while suspects.len() > 1 {
            let (early, late) = suspects.split_at(suspects.len() / 2);
            let any_early = circuit.gates.any(early.iter().map(|fault| fault.0));
            let wrong = circuit.gates.and(wrong, any_early);
            suspects = if is_possible(&circuit.gates, wrong, meter)? { early } else { late };
        }
        return Ok(Err(suspects[0].1));
    }
    Ok(Ok(()))
}

/// No step that has `given` has one of `faults`.
struct Obligation {
    given: Wire,
    faults: Vec<(Wire, Rejection)>,
}

/// Something's truth at this step, and at the next if there is one.
#[derive(Clone, Copy)]
struct Pair {
    now: Wire,
    next: Wire,
}

struct Checker<'a, 'b> {
    circuit: &'a mut Circuit<'b>,
    query: Query<'a>,
    certificate: &'a Certificate,
    facts: Vec<Pair>,
}

impl<'a, 'b> Checker<'a, 'b> {
    fn new(
        circuit: &'a mut Circuit<'b>,
        query: Query<'a>,
        certificate: &'a Certificate,
    ) -> Result<Self, Rejection> {
        let facts =
            certificate.facts.iter().map(|&fact| meaning(circuit, fact).ok_or(Rejection::Foreign));
        Ok(Self { facts: facts.collect::<Result<_, _>>()?, circuit, query, certificate })
    }

    fn obligations(mut self) -> Result<[Obligation; 2], Rejection> {
        let conjuncts: Vec<_> =
            self.query.conjuncts.iter().map(|&conjunct| self.circuit.truth(conjunct)).collect();
        let start = self.circuit.gates.all(conjuncts.into_iter().chain([self.circuit.first]));
        let (mut due_at_start, mut unfounded) = (Vec::new(), Vec::new());
        let mut assumed = Vec::new();
        for &fact in &self.certificate.invariants {
            let fact = self.cube(&[fact])?;
            due_at_start.push(fact.now);
            assumed.push(fact);
        }
        for &(formula, fact) in &self.certificate.settled {
            let (fact, (due, met)) = (self.cube(&[fact])?, self.eventuality(formula)?);
            due_at_start.push(due);
            unfounded.push(self.circuit.gates.and(met, !fact.now));
            assumed.push(fact);
        }
        let (gates, more) = (&mut self.circuit.gates, self.circuit.more);
        unfounded.extend(assumed.iter().map(|fact| gates.all([fact.now, more, !fact.next])));
        let all_due = gates.all(due_at_start);
        unfounded.push(gates.and(start, !all_due));
        let unfounded = gates.any(unfounded);
        let assumed = gates.all(assumed.iter().map(|fact| fact.now));

        let mut dead = Pair { now: Wire::FALSE, next: Wire::FALSE };
        let mut faults = Vec::new();
        for (index, lemma) in self.certificate.lemmas.iter().enumerate() {
            faults.push((self.escapes(lemma, &mut dead)?, Rejection::Lemma(index + 1)));
        }
        let anchor = if self.certificate.settled.is_empty() { start } else { assumed };
        let alive = self.circuit.gates.and(anchor, !dead.now);
        let frame = vec![(unfounded, Rejection::Assumption), (alive, Rejection::Incomplete)];
        Ok([Obligation { given: assumed, faults }, Obligation { given: Wire::TRUE, faults: frame }])
    }

    /// True at a step that breaks `lemma`. Adds its cubes to `dead`.
    fn escapes(&mut self, lemma: &Lemma, dead: &mut Pair) -> Result<Wire, Rejection> {
        let cubes: Vec<_> =
            lemma.cubes.iter().map(|cube| self.cube(cube)).collect::<Result<_, _>>()?;
        let waits = match lemma.waiting {
            None => Wire::FALSE,
            Some(Wait::ForEnd) if self.query.logic == Logic::Ltlf => Wire::TRUE,
            Some(Wait::ForEnd) => return Err(Rejection::NoEventuality),
            Some(Wait::For(formula)) => {
                let (due, met) = self.eventuality(formula)?;
                self.circuit.gates.and(due, !met)
            }
        };
        let gates = &mut self.circuit.gates;
        let inside = gates.any(cubes.iter().map(|cube| cube.now));
        let inside_next = gates.any(cubes.iter().map(|cube| cube.next));
        let stays = gates.and(inside_next, waits);
        let doomed = gates.or(dead.next, stays);
        let trapped = gates.and(self.circuit.more, doomed);
        *dead = Pair { now: gates.or(dead.now, inside), next: gates.or(dead.next, inside_next) };
        Ok(gates.and(inside, !trapped))
    }

    fn cube(&mut self, facts: &[u32]) -> Result<Pair, Rejection> {
        facts.iter().try_fold(Pair { now: Wire::TRUE, next: Wire::TRUE }, |cube, &fact| {
            let fact = self.facts.get(fact as usize).ok_or(Rejection::Foreign)?;
            let gates = &mut self.circuit.gates;
            Ok(Pair { now: gates.and(cube.now, fact.now), next: gates.and(cube.next, fact.next) })
        })
    }

    /// Two wires. At a step that has the first, this or a later step has the second.
    fn eventuality(&mut self, formula: Formula) -> Result<(Wire, Wire), Rejection> {
        if !self.circuit.has(formula.into()) {
            return Err(Rejection::Foreign);
        }
        let eventuality = self.circuit.eventuality(formula).ok_or(Rejection::NoEventuality)?;
        Ok((self.circuit.truth(formula).is(eventuality.truth), eventuality.met))
    }
}

fn meaning(circuit: &mut Circuit<'_>, fact: Fact) -> Option<Pair> {
    let (now, next) = match fact {
        Fact::Is(part, _) | Fact::Was(part, _) if !circuit.has(part) => return None,
        Fact::Is(part, truth) => {
            (circuit.now(part).is(truth), circuit.beside(part, false).is(truth))
        }
        Fact::Was(part, truth) => (circuit.reaches(part, true, truth), circuit.now(part).is(truth)),
        Fact::BitWas(term, index, set) => {
            let before = circuit.bit_before(term, index)?.is(set);
            (circuit.gates.and(!circuit.first, before), circuit.bit(term, index)?.is(set))
        }
        Fact::First(truth) => (circuit.first.is(truth), Wire::FALSE.is(truth)),
    };
    Some(Pair { now, next })
}
