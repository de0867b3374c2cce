//! Goal conflicts: situations in which a consistent spec cannot be met.
//!
//! A *boundary condition* (van Lamsweerde, Darimont and Letier, 1998) is inconsistent with the
//! assumptions and some requirements, is consistent once any one of those is dropped, and is not
//! merely their negation. Candidates are the shortest conjunctions that no sampled trace of the spec
//! shows, and the solver confirms each against that definition.
//!
//! ```
//! use ltl_core::{conflicts::conflicts, inquiry::Inquiry, spec::Spec, syntax::print};
//!
//! let text = "require = { drain = 'G(h -> X p)', safe = 'G(m -> X !p)' }";
//! let report = conflicts(&Spec::from_toml("pump", text).unwrap(), 0, &Inquiry::new(None))?;
//! assert_eq!(print(&report.formulas, report.conflicts[0].condition), "F(h & m)");
//! # Ok::<(), ltl_core::conflicts::Error>(())
//! ```

mod confirm;
mod groups;
mod sieve;
mod situations;

use rayon::prelude::*;

use crate::assurance::tidy;
use crate::formula::{Formula, Formulas, Logic, Side};
use crate::inquiry::Inquiry;
use crate::realize::{Realizer, Rules};
use crate::solver::{Limit, Options};
use crate::spec::{Role, Spec};
use crate::trace::Trace;
use confirm::Shortlist;

/// The most conditions that are reported.
pub const MAX_CONFLICTS: usize = 50;

/// Sifting stops when this share of the time is gone, to leave some for confirming.
const SIFTING_SHARE: f64 = 0.75;

/// What it may cost to find requirements that no system can meet, among which a conflict is likely.
const GAME_WORK: u64 = 50_000_000;

/// What a boundary condition shows, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Each requirement can be met in it, but not all of them.
    Clash,
    /// The assumptions keep one requirement from being met in it.
    Obstacle,
    /// It just restates a way to violate one requirement.
    Violation,
}

/// A confirmed boundary condition.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// The condition.
    pub condition: Formula,
    /// The requirements that cannot all be met in it, as indices into the spec's properties.
    pub requirements: Vec<usize>,
    /// What it shows.
    pub kind: Kind,
    /// Whether it speaks of inputs alone, so that the system cannot avoid it.
    pub over_inputs: bool,
    /// A trace of the condition, the assumptions, and all of `requirements` but the last.
    pub trace: Trace,
}

/// What the search found.
#[derive(Clone, Debug)]
pub struct Report {
    /// The spec's formulas, and the conditions.
    pub formulas: Formulas,
    /// Those that a person would recognise first.
    pub conflicts: Vec<Conflict>,
    /// The time limit, if it cut the search short.
    pub limit: Option<Limit>,
}

/// Why there was no search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The spec has no requirements.
    #[error("the spec has no requirements")]
    NoRequirements,
    /// Its assumptions and requirements never hold together.
    #[error("the spec is inconsistent, so every situation conflicts with it")]
    Inconsistent,
    /// Whether they do was not decided.
    #[error("whether the spec is consistent was not decided: {0}")]
    Undecided(#[from] Limit),
}

/// Assumptions, and requirements with their places in the spec.
#[derive(Clone, Debug)]
pub(crate) struct Goals {
    pub logic: Logic,
    pub assumptions: Vec<Formula>,
    pub requirements: Vec<(usize, Formula)>,
}

impl Goals {
    pub fn of(spec: &Spec) -> Self {
        let with = |role| spec.properties.iter().enumerate().filter(move |(_, it)| it.role == role);
        Self {
            logic: spec.logic,
            assumptions: with(Role::Assume).map(|(_, it)| it.formula).collect(),
            requirements: with(Role::Require).map(|(at, it)| (at, it.formula)).collect(),
        }
    }

    /// The assumptions, the requirements whose place is `kept`, and `more`.
    pub fn conjuncts(&self, kept: impl Fn(usize) -> bool, more: &[Formula]) -> Vec<Formula> {
        let requirements = self.requirements.iter().filter(|it| kept(it.0)).map(|it| it.1);
        self.assumptions.iter().copied().chain(requirements).chain(more.iter().copied()).collect()
    }
}

/// The boundary conditions of `spec`. The result depends on `seed` alone, unless time runs out.
pub fn conflicts(spec: &Spec, seed: u64, inquiry: &Inquiry) -> Result<Report, Error> {
    let realizer = Realizer::new(spec, Rules::default(), &Options::reproducible(GAME_WORK));
    let is_lost = |realizer: &mut Realizer<'_>| realizer.decide() == Ok(Side::Input);
    let defeat = realizer.ok().and_then(|mut it| is_lost(&mut it).then(|| it.defeat(None)));
    let suspects = defeat.filter(|it| it.is_minimal).map_or(Vec::new(), |it| it.requirements);
    search(spec.formulas.clone(), &Goals::of(spec), |_| true, &suspects, seed, inquiry)
}

/// Looks only among groups of requirements that have one whose place is `of_interest`, and first
/// among the `suspects`.
pub(crate) fn search(
    mut formulas: Formulas,
    goals: &Goals,
    of_interest: impl Fn(usize) -> bool,
    suspects: &[usize],
    seed: u64,
    inquiry: &Inquiry,
) -> Result<Report, Error> {
    if goals.requirements.is_empty() {
        return Err(Error::NoRequirements);
    }
    let whole = goals.conjuncts(|_| true, &[]);
    let model = inquiry.witness(&formulas, goals.logic, &whole)?.ok_or(Error::Inconsistent)?;
    let groups = groups::groups(&mut formulas, goals, of_interest, suspects);
    let sift = |group| {
        let in_time = !inquiry.has_spent(SIFTING_SHARE);
        in_time.then(|| sieve::sift(formulas.clone(), group, &model, seed, inquiry))
    };
    // Threads take the groups in order, since the likeliest come first.
    let mut sifted: Vec<_> =
        groups.iter().enumerate().par_bridge().map(|(at, it)| (at, sift(it))).collect();
    sifted.sort_by_key(|&(at, _)| at);
    let cut_short = inquiry.has_spent(SIFTING_SHARE);

    let mut found: Vec<_> = sifted.into_iter().filter_map(|(_, found)| found).flatten().collect();
    found.sort_by_key(|(rank, _)| *rank);
    let mut shortlist = Shortlist::new(goals, inquiry);
    for (_, situation) in found {
        if shortlist.len() < MAX_CONFLICTS {
            shortlist.offer(&mut formulas, situation, |_, _| true);
        }
    }
    let mut conflicts = shortlist.into_conflicts();
    if conflicts.iter().any(|conflict| conflict.kind != Kind::Violation) {
        conflicts.retain(|conflict| conflict.kind != Kind::Violation);
    }
    for Conflict { condition, requirements, trace, .. } in &mut conflicts {
        let met = &requirements[..requirements.len() - 1];
        *trace = tidy(&formulas, &goals.conjuncts(|it| met.contains(&it), &[*condition]), trace);
    }
    let limit =
        inquiry.time().filter(|_| cut_short || inquiry.expired().is_some()).map(Limit::Time);
    Ok(Report { formulas, conflicts, limit })
}
