//! Bounded model checking: one SAT problem for all runs of some length, unrolled further and
//! further (Biere, Heljanko, Junttila, Latvala and Schuppan, 2006).
//!
//! It departs in closing a loop on any step that respects the facts passed on, not only on an equal
//! state, and in reading history as what a step asks of the one before, so that it costs nothing
//! unless asked for. Invariant: a length covers all shorter ones, so lengths can be skipped.

use super::Answer;
use crate::solver::backend::{Lit, Question, RESERVED_VARS, Sat};
use crate::solver::certificate::Fact;
use crate::solver::encoding::obligations::{Role, System};
use crate::solver::meter::{Meter, Stop};

pub(crate) fn search<S: Sat>(system: &System, meter: &mut Meter<'_>) -> Result<Answer, Stop> {
    let mut upright = vec![true; system.cnf.vars.len()];
    for history in system.facts.iter().filter(|fact| !matches!(fact.fact, Fact::Is(..))) {
        (upright[history.now.var()], upright[history.next.var()]) = (false, false);
    }
    let mut unrolling = Unrolling::<S>::new(system, &upright);
    let bounded = system.facts.iter().any(|fact| fact.undefined);
    loop {
        for _ in 0..=unrolling.steps.len() / 3 {
            unrolling.add_step(meter)?;
        }
        let ends = unrolling.end_here();
        if unrolling.sat.solve(Question { assume: &[ends], ..Question::default() }, meter)? {
            return Ok(unrolling.witness());
        }
        if bounded && unrolling.steps.len() > system.horizon.steps as usize {
            return Err(Stop::Horizon);
        }
        if !bounded && unrolling.sat.core().is_empty() {
            return Err(Stop::GaveUp);
        }
        unrolling.sat.add(&[!ends]);
    }
}

/// One copy of the system's variables.
#[derive(Clone, Copy)]
struct Step<'a> {
    /// Added to the number of each.
    offset: usize,
    /// By variable: whether its copy means the same, and not the opposite.
    upright: &'a [bool],
    starts_loop: Lit,
}

impl Step<'_> {
    fn of(self, lit: Lit) -> Lit {
        if lit.var() < RESERVED_VARS {
            return lit;
        }
        Lit::positive(lit.var() + self.offset).signed(lit.is_positive() == self.upright[lit.var()])
    }
}

struct Unrolling<'a, S> {
    system: &'a System,
    upright: &'a [bool],
    sat: S,
    steps: Vec<Step<'a>>,
    /// By fact: the loop's first step respects it. Empty for finite traces.
    at_loop: Vec<Lit>,
    /// The loop has started by the last step.
    in_loop: Lit,
    /// By wait: some step of the loop so far does without it.
    served: Vec<Lit>,
}

impl<'a, S: Sat> Unrolling<'a, S> {
    fn new(system: &'a System, upright: &'a [bool]) -> Self {
        let mut sat = S::default();
        let looping = if system.is_finite() { &[] } else { &system.facts[..] };
        let at_loop =
            looping.iter().map(|fact| sat.new_var(1).signed(upright[fact.next.var()])).collect();
        let served = vec![Lit::FALSE; system.waits.len()];
        Self { system, upright, sat, steps: Vec::new(), at_loop, in_loop: Lit::FALSE, served }
    }

    fn add_step(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let system = self.system;
        let starts_loop = self.sat.new_var(1);
        let step = Step {
            offset: starts_loop.var() + 1 - RESERVED_VARS,
            upright: self.upright,
            starts_loop,
        };
        for &(cost, _) in &system.cnf.vars[RESERVED_VARS..] {
            self.sat.new_var(cost);
            meter.spend(8)?;
        }
        match self.steps.last() {
            None => system
                .initial
                .iter()
                .for_each(|&fact| self.sat.add(&[step.of(system.facts[fact as usize].now)])),
            Some(before) => system
                .facts
                .iter()
                .for_each(|fact| self.sat.add(&[!before.of(fact.next), step.of(fact.now)])),
        }
        for fact in system.facts.iter().filter(|fact| fact.undefined) {
            self.sat.add(&[!step.of(fact.next)]);
        }
        let mut copy = Vec::new();
        for clause in system.cnf.clauses() {
            copy.clear();
            copy.extend(clause.iter().map(|&lit| step.of(lit)));
            self.sat.add(&copy);
            meter.spend(12)?;
        }
        if !system.is_finite() {
            self.offer_loop(step);
        }
        self.steps.push(step);
        self.sat.account(meter)
    }

    fn offer_loop(&mut self, step: Step<'_>) {
        for (fact, &at_loop) in self.system.facts.iter().zip(&self.at_loop) {
            self.sat.add(&[!step.starts_loop, !at_loop, step.of(fact.now)]);
        }
        let in_loop = self.sat.new_var(1);
        self.sat.add(&[!in_loop, self.in_loop, step.starts_loop]);
        self.in_loop = in_loop;
        for (&(_, waits), served) in self.system.waits.iter().zip(&mut self.served) {
            let earlier = std::mem::replace(served, self.sat.new_var(1));
            self.sat.add(&[!*served, in_loop]);
            self.sat.add(&[!*served, earlier, !step.of(waits)]);
        }
    }

    /// A literal that ends the trace, or closes its loop, by the last step.
    fn end_here(&mut self) -> Lit {
        let (ends, last) = (self.sat.new_var(0), self.steps[self.steps.len() - 1]);
        if self.system.is_finite() {
            self.sat.add(&[!ends, !last.of(self.system.more)]);
            return ends;
        }
        for (fact, &at_loop) in self.system.facts.iter().zip(&self.at_loop) {
            self.sat.add(&[!ends, !last.of(fact.next), at_loop]);
        }
        for &needed in self.served.iter().chain([&self.in_loop]) {
            self.sat.add(&[!ends, needed]);
        }
        ends
    }

    fn witness(&self) -> Answer {
        let mut model: Vec<_> = self.sat.model().collect();
        model.sort_unstable();
        let holds = |lit: Lit| model.binary_search(&lit.var()).is_ok();
        let vars = &self.system.cnf.vars;
        let inputs: Vec<_> =
            (0..vars.len()).filter(|&var| matches!(vars[var].1, Role::Input(..))).collect();
        let last = self.steps.iter().position(|step| !holds(step.of(self.system.more)));
        let steps =
            self.steps[..last.map_or(self.steps.len(), |last| last + 1)].iter().map(|step| {
                inputs
                    .iter()
                    .filter(|&&var| holds(step.of(Lit::positive(var))))
                    .map(|&var| var as u32)
                    .collect()
            });
        let steps: Vec<Vec<u32>> = steps.collect();
        let loop_start =
            self.steps.iter().position(|step| !self.system.is_finite() && holds(step.starts_loop));
        Answer::Sat(super::trace(steps.iter().map(|step| self.system.bits(step)), loop_start))
    }
}
