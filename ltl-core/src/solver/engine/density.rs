//! Counts steps: events that exclude each other and must each recur within `d` steps cannot have a
//! sum of `1/d` above 1. It is the density bound of pinwheel scheduling (Holte, Mok, Rosier,
//! Tulchinsky and Varvel, 1989).
//!
//! Such a spec is a pigeonhole problem, on which resolution and BDDs take exponential time. Events
//! are signals and comparisons; exclusions and deadlines are whatever unit propagation shows.

use super::Answer;
use super::stepper::{Start, Stepper, Terms};
use crate::formula::Formula;
use crate::solver::Query;
use crate::solver::backend::{Lit, Sparse};
use crate::solver::certificate::{Fact, Proof, Timer, Wait};
use crate::solver::encoding::obligations::{FactId, Role, System};
use crate::solver::meter::{Meter, Stop};

/// A share of all the steps, in fixed point.
const ALL_STEPS: u128 = 1 << 64;

pub(crate) fn search(
    query: Query<'_>,
    system: &System,
    meter: &mut Meter<'_>,
) -> Result<Answer, Stop> {
    if system.is_finite() {
        return Err(Stop::GaveUp);
    }
    let mut clocks = Clocks {
        stepper: Stepper::new(system, Start { settled: false, pinned: true }, meter)?,
        met_horizon: false,
    };
    let mut is_atom = vec![false; system.cnf.vars.len()];
    system.atoms.iter().for_each(|(_, lit)| is_atom[lit.var()] = true);
    let mut events = Vec::new();
    for (&(atom, lit), truth) in system.atoms.iter().flat_map(|atom| [(atom, true), (atom, false)])
    {
        let (fact, lit) = (Fact::Is(atom.into(), truth), lit.signed(truth));
        let Some(implied) = clocks.stepper.sat.consequences(&[lit], meter)? else { continue };
        let others = implied.iter().filter(|other| is_atom[other.var()] && **other != lit);
        let mut excludes: Vec<_> = others.map(|&other| !other).collect();
        excludes.sort_unstable();
        if excludes.iter().any(|&other| other != Lit::FALSE)
            && let Some(clock) = clocks.find(lit, meter)?
        {
            meter.allocate(4 * excludes.len() + 64 * clock.states.len())?;
            events.push(Event { fact, lit, excludes, clock });
        }
    }
    let Some(crowd) = crowd(&mut events, meter)? else {
        return Err(if clocks.met_horizon { Stop::Horizon } else { Stop::GaveUp });
    };
    let timers =
        crowd.into_iter().map(|event| clocks.timer(event, meter)).collect::<Result<_, _>>()?;
    let invariants =
        system.invariants.iter().map(|&fact| system.facts[fact as usize].fact).collect();
    Ok(Answer::refuted(query, Some(Proof::Density { invariants, timers })))
}

struct Event {
    fact: Fact,
    lit: Lit,
    /// In order.
    excludes: Vec<Lit>,
    clock: Clock,
}

struct Clock {
    /// The facts of each step after the event, while it does not happen again. In the last it must.
    states: Vec<Vec<FactId>>,
    started_by: Option<Formula>,
}

/// Events that exclude each other and need too many steps, gathered greedily from each in turn.
fn crowd<'a>(
    events: &'a mut [Event],
    meter: &mut Meter<'_>,
) -> Result<Option<Vec<&'a Event>>, Stop> {
    events.sort_by_key(|event| event.clock.states.len());
    let share = |event: &Event| ALL_STEPS / event.clock.states.len() as u128;
    for seed in &*events {
        let mut crowd = vec![seed];
        for event in &*events {
            meter.spend(crowd.len())?;
            let excludes = |member: &&Event| member.excludes.binary_search(&event.lit).is_ok();
            crowd.extend(crowd.iter().all(excludes).then_some(event));
        }
        if crowd.iter().copied().map(share).sum::<u128>() > ALL_STEPS {
            return Ok(Some(crowd));
        }
    }
    Ok(None)
}

struct Clocks<'a> {
    stepper: Stepper<'a, Sparse>,
    met_horizon: bool,
}

impl Clocks<'_> {
    /// What a step from `state` that has `lit` is forced to do, unless there is no such step.
    fn forced(
        &mut self,
        state: &[FactId],
        lit: Lit,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Vec<Role>>, Stop> {
        let system = self.stepper.system;
        let assume: Vec<_> =
            state.iter().map(|&fact| system.facts[fact as usize].now).chain([lit]).collect();
        let role = |lit: &Lit| lit.is_positive().then(|| system.cnf.vars[lit.var()].1);
        let implied = self.stepper.sat.consequences(&assume, meter)?;
        Ok(implied.map(|implied| implied.iter().filter_map(role).collect()))
    }

    fn next(
        &mut self,
        state: &[FactId],
        lit: Lit,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Vec<FactId>>, Stop> {
        let Some(forced) = self.forced(state, lit, meter)? else { return Ok(None) };
        let passed_on = |role| match role {
            Role::Next(fact) if !self.stepper.is_pinned(fact) => Some(fact),
            _ => None,
        };
        let mut next: Vec<_> = forced.into_iter().filter_map(passed_on).collect();
        next.sort_unstable();
        Ok(Some(next))
    }

    /// The states from `first` on without `event`, if they end.
    fn run_down(
        &mut self,
        first: Vec<FactId>,
        event: Lit,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Vec<Vec<FactId>>>, Stop> {
        let system = self.stepper.system;
        let mut states = vec![first];
        while let Some(next) = self.next(&states[states.len() - 1], !event, meter)? {
            self.met_horizon |= next.iter().any(|&fact| system.facts[fact as usize].undefined);
            // A longer clock would add next to nothing.
            if states.contains(&next) || states.len() > 4 * system.atoms.len() {
                return Ok(None);
            }
            meter.spend(states.len())?;
            states.push(next);
        }
        Ok(Some(states))
    }

    fn find(&mut self, event: Lit, meter: &mut Meter<'_>) -> Result<Option<Clock>, Stop> {
        if let Some(states) = self.run_down(Vec::new(), event, meter)? {
            return Ok(Some(Clock { states, started_by: None }));
        }
        let Some(eventuality) = self.eventuality(event, meter)? else { return Ok(None) };
        let first = self.next(&[], event, meter)?.unwrap_or_default();
        let states = self.run_down(first, event, meter)?;
        Ok(states.map(|states| Clock { states, started_by: Some(eventuality) }))
    }

    /// An eventuality that waits from step 0 for as long as `event` does not happen.
    fn eventuality(&mut self, event: Lit, meter: &mut Meter<'_>) -> Result<Option<Formula>, Stop> {
        let (system, initial) = (self.stepper.system, self.stepper.initial.clone());
        let forced = self.forced(&initial, !event, meter)?.unwrap_or_default();
        for &role in &forced {
            let Role::Waits(wait) = role else { continue };
            let Wait::For(formula) = system.waits[wait as usize].0 else { continue };
            let is_due = |role: &Role| {
                match *role {
                Role::Next(id) => matches!(system.facts[id as usize].fact, Fact::Is(part, _) if part.formula == formula).then_some(id),
                _ => None,
            }
            };
            let due: Vec<_> = forced.iter().filter_map(is_due).collect();
            if self.forced(&due, !event, meter)?.is_none_or(|forced| forced.contains(&role)) {
                return Ok(Some(formula));
            }
        }
        Ok(None)
    }

    /// Keeps of each state only what leads to the next.
    fn timer(&mut self, event: &Event, meter: &mut Meter<'_>) -> Result<Timer, Stop> {
        let system = self.stepper.system;
        let (mut cubes, mut avoiding) = (Vec::new(), Vec::new());
        for mut state in event.clock.states.iter().rev().cloned() {
            let terms = Terms { switch: Some(!event.lit), prefer: &[], also: &avoiding };
            if self.stepper.can_leave(&state, terms, meter)? {
                return Err(Stop::GaveUp);
            }
            self.stepper.keep_blamed(&mut state);
            avoiding = self.stepper.avoiding(&state).collect();
            cubes.push(state.iter().map(|&fact| system.facts[fact as usize].fact).collect());
        }
        cubes.reverse();
        Ok(Timer { event: event.fact, cubes, started_by: event.clock.started_by })
    }
}
