//! Emerson and Lei's fair-cycle fixpoint (1986) on BDDs, with witnesses as in Clarke, Grumberg,
//! McMillan and Zhao (1995). Fairness is on steps, not states, so that signals stay out of the state.
//!
//! Invariant of the fixpoint: it keeps every reachable state from which a fair run starts.

mod layout;
mod relation;

use super::Answer;
use crate::formula::Logic;
use crate::solver::Query;
use crate::solver::backend::bdd::{Bdd, Bdds};
use crate::solver::encoding::circuit::{Circuit, Input};
use crate::solver::meter::{Meter, Stop};
use crate::trace::Trace;
use layout::Layout;
use relation::Relation;

/// Stack for each variable, as an unoptimised build needs it.
const STACK_A_VAR: usize = 2048;
/// What any thread is taken to have to spare.
const SPARE_STACK: usize = 1 << 19;

pub(crate) fn search(query: Query<'_>, meter: &mut Meter<'_>) -> Result<Answer, Stop> {
    let mut circuit = Circuit::new(query, meter)?;
    let layout = Layout::new(query, &mut circuit, meter)?;
    let stack = STACK_A_VAR * layout.vars.len();
    meter.allocate(stack / 4)?;
    let run = move || {
        let mut search = Search {
            relation: Relation::new(&circuit, layout, Bdds::new(meter))?,
            steps: Vec::new(),
        };
        let trace =
            if query.logic == Logic::Ltlf { search.finite()? } else { search.infinite()? };
        Ok(trace.map_or_else(|| Answer::refuted(query, None), Answer::Sat))
    };
    if stack <= SPARE_STACK {
        return run();
    }
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(stack + SPARE_STACK).spawn_scoped(scope, run);
        thread
            .map_err(|_| Stop::Memory)?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct Search<'a, 'b> {
    relation: Relation<'a, 'b>,
    /// The run so far: for each step, the steps that it may be and the state that it enters.
    steps: Vec<(Bdd, Bdd)>,
}

impl Search<'_, '_> {
    fn and(&mut self, f: &Bdd, g: &Bdd) -> Result<Bdd, Stop> {
        self.relation.bdds.and(f, g)
    }

    fn finite(&mut self) -> Result<Option<Trace>, Stop> {
        let (start, last) = (self.relation.start.clone(), !&self.relation.more);
        if self.step(&start, &last, &Bdd::TRUE)?.is_none() {
            let ending = self.relation.before(&last, &Bdd::TRUE)?;
            let Some(state) = self.travel(&start, &Bdd::TRUE, &ending)? else { return Ok(None) };
            self.step(&state, &last, &Bdd::TRUE)?;
        }
        self.trace(None).map(Some)
    }

    fn infinite(&mut self) -> Result<Option<Trace>, Stop> {
        let start = self.relation.start.clone();
        let fair = self.fair_states(&start)?;
        let Some(mut here) = self.step(&start, &Bdd::TRUE, &fair)? else { return Ok(None) };
        loop {
            let (loop_start, anchor) = (self.steps.len(), here.clone());
            for wanted in self.relation.fairness.clone() {
                if let Some(next) = self.step(&here, &wanted, &fair)? {
                    here = next;
                    continue;
                }
                let ready = self.relation.before(&wanted, &fair)?;
                here = self.travel(&here, &fair, &ready)?.ok_or(Stop::GaveUp)?;
                here = self.step(&here, &wanted, &fair)?.ok_or(Stop::GaveUp)?;
            }
            // With no way back the run is in a lower component, and there are only so many.
            if self.travel(&here, &fair, &anchor)?.is_some() {
                return self.trace(Some(loop_start)).map(Some);
            }
            here = self.step(&here, &Bdd::TRUE, &fair)?.ok_or(Stop::GaveUp)?;
        }
    }

    /// The reachable states from which a fair run starts, or none if `start` enters none.
    fn fair_states(&mut self, start: &Bdd) -> Result<Bdd, Stop> {
        let second = self.relation.after(start)?;
        let mut states =
            self.closure(second.clone(), &Bdd::TRUE, |relation, states| relation.after(states))?;
        let mut conditions = self.relation.fairness.clone();
        conditions.insert(0, Bdd::TRUE);
        let mut unchanged = 0;
        for (index, condition) in conditions.iter().enumerate().cycle() {
            let ready = self.relation.before(condition, &states)?;
            let mut kept = self.and(&ready, &states)?;
            if index > 0 {
                kept = self.closure(kept, &states, |relation, states| {
                    relation.before(&Bdd::TRUE, states)
                })?;
            }
            unchanged = if kept == states { unchanged + 1 } else { 0 };
            states = kept;
            if self.and(&second, &states)?.is_false() {
                return Ok(Bdd::FALSE);
            }
            if unchanged == conditions.len() {
                break;
            }
        }
        Ok(states)
    }

    /// All that `image` reaches from `seed` without leaving `within`.
    fn closure(
        &mut self,
        seed: Bdd,
        within: &Bdd,
        image: fn(&mut Relation<'_, '_>, &Bdd) -> Result<Bdd, Stop>,
    ) -> Result<Bdd, Stop> {
        let (mut reached, mut frontier) = (seed.clone(), seed);
        while !frontier.is_false() && reached != *within {
            let next = image(&mut self.relation, &frontier)?;
            let next = self.and(&next, within)?;
            frontier = self.and(&next, &!&reached)?;
            reached = self.relation.bdds.or(&reached, &frontier)?;
        }
        Ok(reached)
    }

    /// Extends the run by a step in both `from` and `kind` that enters one of `targets`, if there is one.
    fn step(&mut self, from: &Bdd, kind: &Bdd, targets: &Bdd) -> Result<Option<Bdd>, Stop> {
        let steps = self.and(from, kind)?;
        let entered = self.relation.after(&steps)?;
        let entered = self.and(&entered, targets)?;
        if entered.is_false() {
            return Ok(None);
        }
        let state = self.relation.pick(&entered)?;
        self.steps.push((steps, state.clone()));
        Ok(Some(state))
    }

    /// Extends the run from `from`, by one step or more and inside `within`, to one of `targets`.
    fn travel(&mut self, from: &Bdd, within: &Bdd, targets: &Bdd) -> Result<Option<Bdd>, Stop> {
        let more = self.relation.more.clone();
        let (mut rings, mut unseen) = (vec![self.and(from, &more)?], within.clone());
        let arrived = loop {
            let entered = self.relation.after(&rings[rings.len() - 1])?;
            let entered = self.and(&entered, &unseen)?;
            let arrived = self.and(&entered, targets)?;
            if entered.is_false() {
                return Ok(None);
            } else if !arrived.is_false() {
                break self.relation.pick(&arrived)?;
            }
            unseen = self.and(&unseen, &!&entered)?;
            rings.push(self.and(&entered, &more)?);
            self.relation.bdds.meter.allocate(100)?;
        };
        let (mut state, old) = (arrived.clone(), self.steps.len());
        while let Some(ring) = rings.pop() {
            let sources = self.relation.before(&ring, &state)?;
            let source = self.relation.pick(&sources)?;
            let steps = self.and(&ring, &source)?;
            self.steps.push((steps, std::mem::replace(&mut state, source)));
        }
        self.steps[old..].reverse();
        Ok(Some(arrived))
    }

    fn trace(&mut self, loop_start: Option<usize>) -> Result<Trace, Stop> {
        let mut bits = Vec::new();
        for (steps, state) in &self.steps {
            let set =
                self.relation.signals(steps, state)?.into_iter().filter_map(|input| match input {
                    Input::Signal(signal, bit) => Some((signal, bit)),
                    _ => None,
                });
            bits.push(set.collect::<Vec<_>>());
        }
        Ok(super::trace(bits, loop_start))
    }
}
