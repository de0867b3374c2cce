//! Checks proofs that speak of one step and the next: lemmas and timers.

use rustc_hash::FxHashSet;

use super::refute::{Line, rule_out};
use super::{Failure, Rejection};
use crate::formula::{Formula, Logic};
use crate::solver::Query;
use crate::solver::certificate::{Fact, Lemma, Timer, Wait};
use crate::solver::encoding::circuit::{Circuit, Wire};
use crate::solver::meter::Meter;

/// Something's truth at this step, and at the next if there is one.
#[derive(Clone, Copy)]
struct Pair {
    now: Wire,
    next: Wire,
}

pub(super) struct Steps<'a, 'm, 's> {
    circuit: Circuit<'a>,
    logic: Logic,
    /// This is step 0 of a trace of the query.
    start: Wire,
    lines: Vec<Line>,
    meter: &'m mut Meter<'s>,
}

impl<'a, 'm, 's> Steps<'a, 'm, 's> {
    pub fn new(mut circuit: Circuit<'a>, query: Query<'_>, meter: &'m mut Meter<'s>) -> Self {
        let conjuncts: Vec<_> =
            query.conjuncts.iter().map(|&conjunct| circuit.truth(conjunct)).collect();
        let start = circuit.gates.all(conjuncts.into_iter().chain([circuit.first]));
        Self {
            lines: vec![Line::Given(circuit.in_domain)],
            circuit,
            logic: query.logic,
            start,
            meter,
        }
    }

    pub fn check_lemmas(
        mut self,
        invariants: &[Fact],
        settled: &[(Formula, Fact)],
        lemmas: &[Lemma],
    ) -> Result<(), Failure> {
        self.assume(invariants, settled)?;
        for (index, lemma) in lemmas.iter().enumerate() {
            self.bury(lemma, Rejection::Step(index + 1))?;
        }
        self.fault(
            [if settled.is_empty() { self.start } else { Wire::TRUE }],
            Rejection::Incomplete,
        );
        rule_out(&self.circuit.gates, &self.lines, self.meter)
    }

    pub fn check_density(mut self, invariants: &[Fact], timers: &[Timer]) -> Result<(), Failure> {
        if self.logic != Logic::Ltl {
            return Err(Rejection::NoEventuality.into());
        }
        self.assume(invariants, &[])?;
        let mut earlier_event = Wire::FALSE;
        for (index, timer) in timers.iter().enumerate() {
            let (event, wrong) = (self.cube(&[timer.event])?.now, Rejection::Step(index + 1));
            self.time(timer, event, wrong)?;
            self.fault([event, earlier_event], wrong);
            earlier_event = self.circuit.gates.or(earlier_event, event);
        }
        rule_out(&self.circuit.gates, &self.lines, self.meter)?;
        // Each share is rounded down.
        let shares =
            timers.iter().map(|timer| u128::from(u64::MAX) / timer.cubes.len().max(1) as u128);
        if shares.sum::<u128>() > u64::MAX.into() {
            Ok(())
        } else {
            Err(Rejection::Incomplete.into())
        }
    }

    /// The proof fails if a step can have all of `wires`.
    fn fault<const N: usize>(&mut self, wires: [Wire; N], rejection: Rejection) {
        self.lines.push(Line::Fault(self.circuit.gates.all(wires), rejection));
    }

    /// The invariants hold at every step, and the settled facts from some step on.
    fn assume(&mut self, invariants: &[Fact], settled: &[(Formula, Fact)]) -> Result<(), Failure> {
        let (mut due_at_start, mut assumed) = (Vec::new(), Vec::new());
        for &fact in invariants {
            let fact = self.cube(&[fact])?;
            due_at_start.push(fact.now);
            assumed.push(fact);
        }
        for &(formula, fact) in settled {
            let (fact, (due, met)) = (self.cube(&[fact])?, self.eventuality(formula)?);
            due_at_start.push(due);
            self.fault([met, !fact.now], Rejection::Assumption);
            assumed.push(fact);
        }
        for fact in &assumed {
            let lost = self.circuit.gates.and(self.circuit.more, !fact.next);
            self.fault([fact.now, lost], Rejection::Assumption);
        }
        // Comparing wires settles the usual case, and saves a question for each fact.
        let mut evident = FxHashSet::default();
        self.circuit.gates.factors(self.start, |wire| evident.insert(wire), |_| true);
        for due in due_at_start.into_iter().filter(|due| !evident.contains(due)) {
            self.fault([self.start, !due], Rejection::Assumption);
        }
        self.lines.extend(assumed.iter().map(|fact| Line::Given(fact.now)));
        Ok(())
    }

    /// A step in the lemma's cubes can only wait in them, so no step is in them.
    fn bury(&mut self, lemma: &Lemma, wrong: Rejection) -> Result<(), Failure> {
        let cubes = self.cubes(&lemma.cubes)?;
        let waits = match lemma.waiting {
            None => Wire::FALSE,
            Some(Wait::ForEnd) if self.logic == Logic::Ltlf => Wire::TRUE,
            Some(Wait::ForEnd) => return Err(Rejection::NoEventuality.into()),
            Some(Wait::For(formula)) => {
                let (due, met) = self.eventuality(formula)?;
                self.circuit.gates.and(due, !met)
            }
        };
        let gates = &mut self.circuit.gates;
        let inside_next = gates.any(cubes.iter().map(|cube| cube.next));
        let enters = gates.and(self.circuit.more, inside_next);
        let stays = gates.and(enters, waits);
        cubes.iter().for_each(|cube| self.fault([cube.now, !stays], wrong));
        self.lines.extend(cubes.iter().map(|cube| Line::Given(!cube.now)));
        self.lines.push(Line::Given(!enters));
        Ok(())
    }

    /// `event` happens, and then again and again in time.
    fn time(&mut self, timer: &Timer, event: Wire, wrong: Rejection) -> Result<(), Failure> {
        let cubes = self.cubes(&timer.cubes)?;
        let first = cubes.first().ok_or(wrong)?;
        self.fault([event, !first.next], wrong);
        if let Some(formula) = timer.started_by {
            let (due, met) = self.eventuality(formula)?;
            self.fault([self.start, !event, !due], wrong);
            self.fault([due, met, !event], wrong);
        } else {
            self.fault([!first.now], wrong);
        }
        let following = cubes.iter().skip(1).map(|cube| cube.next).chain([Wire::FALSE]);
        for (cube, next) in cubes.iter().zip(following) {
            self.fault([cube.now, !next, !event], wrong);
        }
        Ok(())
    }

    fn cubes(&mut self, cubes: &[Vec<Fact>]) -> Result<Vec<Pair>, Failure> {
        cubes.iter().map(|cube| self.cube(cube)).collect()
    }

    fn cube(&mut self, facts: &[Fact]) -> Result<Pair, Failure> {
        let mut cube = Pair { now: Wire::TRUE, next: Wire::TRUE };
        for &fact in facts {
            let fact = meaning(&mut self.circuit, fact).ok_or(Rejection::Foreign)?;
            let gates = &mut self.circuit.gates;
            cube =
                Pair { now: gates.and(cube.now, fact.now), next: gates.and(cube.next, fact.next) };
            self.circuit.account(self.meter)?;
        }
        Ok(cube)
    }

    /// Two wires. At a step that has the first, this or a later step has both.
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
