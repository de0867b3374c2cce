//! What a repair must achieve and keep, and which requirements stand in the way.

use std::collections::BTreeSet;

use super::{Error, Wish};
use crate::conflicts::Goals;
use crate::formula::{Formula, Formulas};
use crate::inquiry::Inquiry;
use crate::solver::{Limit, Verdict};
use crate::spec::{Role, Spec};
use crate::trace::Trace;

/// How many sets of requirements are tried as those to change.
const MAX_CORRECTIONS: usize = 16;

pub(super) struct Problem {
    pub goals: Goals,
    /// Each must be satisfiable with the repaired spec. The flag says whether it is now.
    pub wishes: Vec<(Wish, Formula, bool)>,
    /// None may become satisfiable with it: negated assertions, and forbidden traces.
    pub bans: Vec<Formula>,
    /// The properties whose ban is satisfiable already.
    pub failing: Vec<usize>,
    /// The requirements that may change: those in a minimal core or in a correction.
    pub editable: Vec<usize>,
    /// Minimal sets of requirements without which every wish is met.
    pub corrections: Vec<Correction>,
}

pub(super) struct Correction {
    pub dropped: Vec<usize>,
    /// By wish: a trace of it and of all other requirements.
    pub witnesses: Vec<Trace>,
}

impl Problem {
    pub fn new(
        spec: &Spec,
        formulas: &mut Formulas,
        conditions: &[Formula],
        inquiry: &Inquiry,
    ) -> Result<Self, Error> {
        let goals = Goals::of(spec);
        let mut wished = vec![(Wish::Consistency, formulas.constant(true))];
        let mut banned = Vec::new();
        for (at, property) in spec.properties.iter().enumerate() {
            match property.role {
                Role::Possible | Role::Allowed => {
                    wished.push((Wish::Property(at), property.formula))
                }
                Role::Assert => banned.push((at, formulas.not(property.formula))),
                Role::Forbidden => banned.push((at, property.formula)),
                Role::Assume | Role::Require => {}
            }
        }
        wished.extend(conditions.iter().enumerate().map(|(at, &it)| (Wish::Condition(at), it)));

        let cores = Cores { goals: &goals, formulas, inquiry };
        let (mut wishes, mut editable) = (Vec::new(), BTreeSet::new());
        for (wish, formula) in wished {
            let core = cores.ask(formula, |_| true)?.err();
            wishes.push((wish, formula, core.is_none()));
            if core.is_some() && cores.ask(formula, |_| false)?.is_err() {
                return Err(Error::Hopeless(wish));
            }
            if let Some(core) = core.filter(|core| core.iter().any(|it| !editable.contains(it))) {
                editable.extend(cores.minimal(formula, core)?);
            }
        }
        if editable.is_empty() {
            return Err(Error::NothingToRepair);
        }
        let (mut bans, mut failing) = (Vec::new(), Vec::new());
        for (property, ban) in banned {
            match cores.ask(ban, |_| true)? {
                Ok(_) => failing.push(property),
                Err(_) => bans.push(ban),
            }
        }

        let mut corrections: Vec<Correction> = Vec::new();
        for (turn, &first) in editable.iter().enumerate().take(MAX_CORRECTIONS) {
            let found = cores.correction(&wishes, first, turn)?;
            if corrections.iter().all(|known| known.dropped != found.dropped) {
                corrections.push(found);
            }
        }
        editable.extend(corrections.iter().flat_map(|it| &it.dropped));
        Ok(Self {
            goals,
            wishes,
            bans,
            failing,
            editable: editable.into_iter().collect(),
            corrections,
        })
    }

    pub fn unmet(&self) -> impl Iterator<Item = (Wish, Formula)> {
        self.wishes.iter().filter(|(.., met)| !met).map(|&(wish, formula, _)| (wish, formula))
    }
}

struct Cores<'a> {
    goals: &'a Goals,
    formulas: &'a Formulas,
    inquiry: &'a Inquiry,
}

impl Cores<'_> {
    /// A trace of `goal`, the assumptions and the `kept` requirements, or some that rule it out.
    fn ask(
        &self,
        goal: Formula,
        kept: impl Fn(usize) -> bool,
    ) -> Result<Result<Trace, Vec<usize>>, Limit> {
        let Self { goals, formulas, inquiry } = self;
        let places: Vec<usize> =
            goals.requirements.iter().map(|it| it.0).filter(|&it| kept(it)).collect();
        match inquiry.insist(formulas, goals.logic, &goals.conjuncts(kept, &[goal])) {
            Verdict::Sat(trace) => Ok(Ok(trace)),
            Verdict::Unknown(undecided) => Err(undecided.limit),
            Verdict::Unsat(refutation) => {
                let place =
                    |at: usize| places.get(at.checked_sub(goals.assumptions.len())?).copied();
                Ok(Err(refutation.core.into_iter().filter_map(place).collect()))
            }
        }
    }

    fn minimal(&self, goal: Formula, mut core: Vec<usize>) -> Result<Vec<usize>, Limit> {
        for dropped in core.clone() {
            if core.contains(&dropped)
                && let Err(smaller) = self.ask(goal, |it| it != dropped && core.contains(&it))?
            {
                core = smaller;
            }
        }
        Ok(core)
    }

    /// Drops `first`, then one of each core that is left, and puts back those that need not go.
    fn correction(
        &self,
        wishes: &[(Wish, Formula, bool)],
        first: usize,
        turn: usize,
    ) -> Result<Correction, Limit> {
        let (mut dropped, mut witnesses) = (vec![first], Vec::new());
        for &(_, wish, _) in wishes {
            loop {
                match self.ask(wish, |it| !dropped.contains(&it))? {
                    Ok(trace) => break witnesses.push(trace),
                    Err(core) => {
                        let core = self.minimal(wish, core)?;
                        dropped.push(*core.get(turn % core.len().max(1)).ok_or(Limit::Members)?);
                    }
                }
            }
        }
        for spared in dropped.clone().into_iter().rev() {
            let mut found = Vec::new();
            for &(_, wish, _) in wishes.iter().filter(|_| dropped.len() > 1) {
                let Ok(trace) = self.ask(wish, |it| it == spared || !dropped.contains(&it))? else {
                    break;
                };
                found.push(trace);
            }
            if found.len() == wishes.len() {
                dropped.retain(|&it| it != spared);
                witnesses = found;
            }
        }
        dropped.sort_unstable();
        Ok(Correction { dropped, witnesses })
    }
}
