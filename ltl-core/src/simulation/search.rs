//! The search for one trace, cheapest first: the last trace with the pins written over it, a SAT
//! problem for a given shape, and then the portfolio, which alone can say that there is none.

use std::collections::BTreeSet;

use super::shape::overwritten;
use super::{Constraint, Request, Shape, after, bounded, unrolled};
use crate::assurance::Budget;
use crate::assurance::parts::Parts;
use crate::assurance::prover::{Answer, Core, Effort, Prover};
use crate::assurance::tidy::{approach, tidy};
use crate::assurance::values::has_level;
use crate::evaluate::holds;
use crate::formula::Formula;
use crate::solver::session::Hint;
use crate::solver::{Limit, Query};
use crate::spec::Spec;
use crate::trace::Trace;

/// With no trace to stay near, up to this many triggers are made to fire, so that there is something
/// to see.
const MAX_WISHES: usize = 8;
/// The most work for one scouting, which bounds its memory too.
const MAX_SCOUTING: u64 = 30_000_000;

pub(super) enum Failure {
    /// As small as it could be made.
    Clash(Core),
    Unknown(Limit),
}

/// The prover's members are the constraints. The shape's is made only when it is needed.
pub(super) struct Search {
    pub prover: Prover,
    shape: Option<(usize, Shape)>,
    /// The trace to stay near, with the values that the constraints spell out written over it.
    near: Option<Trace>,
    wishes: Vec<Formula>,
}

impl Search {
    pub fn new(spec: &Spec, request: &Request, budget: &Budget) -> Self {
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

    /// A trace that meets the `active` constraints.
    pub fn find(&mut self, active: &[usize]) -> Result<Trace, Failure> {
        let mut unshaped = active.to_vec();
        unshaped.retain(|&at| self.shape.is_none_or(|it| it.0 != at));
        if let Some(near) = self.near.as_ref().filter(|near| self.fits(&unshaped, near)) {
            return Ok(near.clone());
        }
        let trace = match self.shape {
            Some((at, shape)) => self.shaped(&unshaped, at, shape)?,
            None => self.solve(&unshaped)?,
        };
        let Some(near) = &self.near else { return Ok(trace) };
        let formulas = &self.prover.formulas;
        let trace = unrolled(formulas, &trace, near.steps());
        Ok(approach(formulas, &self.conjuncts(&unshaped), &trace, near))
    }

    fn conjuncts(&self, members: &[usize]) -> Vec<Formula> {
        members.iter().map(|&at| self.prover.members[at]).collect()
    }

    fn given(&self, members: &[usize]) -> Vec<(usize, Formula)> {
        members.iter().copied().zip(self.conjuncts(members)).collect()
    }

    fn fits(&self, members: &[usize], trace: &Trace) -> bool {
        self.prover.broken(members, trace).is_empty()
    }

    /// A trace of `members` with `shape`, which is the member `at`. A clash that does not need the
    /// shape is the better reason, so it is looked for first.
    fn shaped(&mut self, members: &[usize], at: usize, shape: Shape) -> Result<Trace, Failure> {
        let aim = self.near.clone().map_or_else(|| self.solve(members), Ok)?;
        let hint = match self.scout(members, shape, &aim) {
            Some(Hint::Trace(trace)) => return Ok(trace),
            hint => hint,
        };
        if self.near.is_some() {
            self.solve(members)?;
        }
        if let Some(Hint::Core(core)) = hint {
            self.confirm(core, at, shape, &aim)?;
        }
        let cases = self.state_shape(members, at, shape)?;
        let trace = self.solve(&[members, &[at]].concat())?;
        let formulas = &self.prover.formulas;
        let case = cases.iter().find(|case| holds(formulas, case.1, &trace) == Ok(true));
        Ok(shape.cut(formulas, &trace, case.map_or(0, |case| case.0)))
    }

    /// A replayed trace of `members` with `shape` that is like `aim`, or members that seem to have none.
    fn scout(&self, members: &[usize], shape: Shape, aim: &Trace) -> Option<Hint> {
        let Prover { formulas, logic, budget, .. } = &self.prover;
        let query = Query { formulas, conjuncts: &self.conjuncts(members), logic: *logic };
        let mut cuts = shape.likely_loops(aim).map(|start| shape.cut(formulas, aim, start));
        if let Some(cut) = cuts.find(|cut| self.fits(members, cut)) {
            return Some(Hint::Trace(cut));
        }
        let hint = bounded::metered(budget.work.min(MAX_SCOUTING), |meter| {
            let mut blamed = BTreeSet::new();
            for start in shape.loops(*logic) {
                let aim = shape.cut(formulas, aim, start);
                match meter.scoped(|meter| bounded::search(query, &self.wishes, &aim, meter))? {
                    Hint::Core(core) => blamed.extend(core.into_iter().map(|at| members[at])),
                    trace => return Ok(trace),
                }
            }
            Ok(Hint::Core(blamed.into_iter().collect()))
        });
        hint.ok().filter(|hint| !matches!(hint, Hint::Trace(trace) if !self.fits(members, trace)))
    }

    /// Shrinks a scout's `core` and puts it to the portfolio. `Ok` means that the scout was wrong.
    fn confirm(
        &mut self,
        mut core: Vec<usize>,
        at: usize,
        shape: Shape,
        aim: &Trace,
    ) -> Result<(), Failure> {
        let mut minimal = true;
        for member in core.clone().into_iter().rev() {
            let Ok(place) = core.binary_search(&member) else { continue };
            minimal &= self.prover.exhausted().is_none();
            let others = [&core[..place], &core[place + 1..]].concat();
            match minimal.then(|| self.scout(&others, shape, aim)).flatten() {
                Some(Hint::Trace(_)) => {}
                Some(Hint::Core(smaller)) => core = smaller,
                None => minimal = false,
            }
        }
        self.state_shape(&core, at, shape)?;
        core.insert(core.partition_point(|&member| member < at), at);
        match self.prover.decide(None, &self.given(&core), Effort::Whole) {
            Answer::Sat(_) => Ok(()),
            Answer::Unsat(found) => Err(Failure::Clash(Core { minimal, ..found })),
            Answer::Unknown(limit) => Err(Failure::Unknown(limit)),
        }
    }

    /// Makes the member `at` say that the signals of `members` have `shape`, and gives its cases.
    fn state_shape(
        &mut self,
        members: &[usize],
        at: usize,
        shape: Shape,
    ) -> Result<Vec<(u32, Formula)>, Failure> {
        let signals = self.prover.formulas.support(&self.conjuncts(members));
        let Prover { formulas, logic, members, .. } = &mut self.prover;
        let cases = shape.cases(formulas, &signals, *logic).map_err(Failure::Unknown)?;
        members[at] = formulas.any(cases.iter().map(|case| case.1));
        Ok(cases)
    }

    /// A tidy trace of any shape, with as many wishes met as is easy.
    fn solve(&mut self, active: &[usize]) -> Result<Trace, Failure> {
        let mut given = self.given(active);
        let mut witness = match self.prover.decide(None, &given, Effort::Whole) {
            Answer::Sat(witness) => witness,
            Answer::Unsat(core) => return Err(Failure::Clash(self.prover.shrink(None, core))),
            Answer::Unknown(limit) => return Err(Failure::Unknown(limit)),
        };
        for &wish in &self.wishes {
            let is_met = holds(&self.prover.formulas, wish, &witness.trace) == Ok(true);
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
        Ok(tidy(&self.prover.formulas, &kept, &witness.trace))
    }
}
