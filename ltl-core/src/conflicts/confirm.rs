//! Holds each candidate to the definition, and keeps the more general of any two.

use super::situations::Situation;
use super::{Conflict, Goals, Kind};
use crate::formula::{Connective, Formula, Formulas, Node, Side};
use crate::inquiry::Inquiry;
use crate::solver::{Limit, Verdict};
use crate::trace::Trace;

/// The least comes first in a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub kind: Kind,
    pub needs_outputs: bool,
    pub size: usize,
}

impl Rank {
    /// Whether, length aside, it is at least as telling as `other`.
    fn stands_for(self, other: Self) -> bool {
        (self.kind, self.needs_outputs) <= (other.kind, other.needs_outputs)
    }
}

pub(super) enum Offered {
    /// The spec allows it, on this trace.
    Possible(Trace),
    /// It is on the list, or is not worth a place, or was not decided.
    Settled,
}

/// Confirmed conditions. None implies another that is as telling.
pub(super) struct Shortlist<'a> {
    goals: &'a Goals,
    inquiry: &'a Inquiry,
    kept: Vec<(Rank, Situation, Conflict)>,
}

pub(super) fn over_inputs(formulas: &Formulas, formula: Formula) -> bool {
    formulas.support(&[formula]).into_iter().all(|signal| formulas[signal].side == Side::Input)
}

impl<'a> Shortlist<'a> {
    pub fn new(goals: &'a Goals, inquiry: &'a Inquiry) -> Self {
        Self { goals, inquiry, kept: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.kept.len()
    }

    pub fn has_better_than(&self, kind: Kind) -> bool {
        self.kept.iter().any(|(rank, ..)| rank.kind < kind)
    }

    /// The conditions that could stand for one of this `rank`.
    pub fn as_good_as(&self, rank: Rank) -> impl Iterator<Item = Formula> {
        self.kept.iter().filter(move |it| it.0.stands_for(rank)).map(|it| it.2.condition)
    }

    pub fn into_situations(self) -> Vec<(Rank, Situation)> {
        self.kept.into_iter().map(|(rank, situation, _)| (rank, situation)).collect()
    }

    pub fn into_conflicts(mut self) -> Vec<Conflict> {
        self.kept.sort_by_key(|(rank, ..)| *rank);
        self.kept.into_iter().map(|(.., conflict)| conflict).collect()
    }

    /// Adds `situation` if it is a boundary condition. The solver is asked whether one condition
    /// implies another only where `may_imply` says so.
    pub fn offer(
        &mut self,
        formulas: &mut Formulas,
        situation: Situation,
        may_imply: impl Fn(Formula, Formula) -> bool,
    ) -> Offered {
        let condition = situation.formula(formulas);
        if self.kept.iter().any(|it| it.2.condition == condition) {
            return Offered::Settled;
        }
        let goals = self.goals;
        let core =
            match self.inquiry.ask(formulas, goals.logic, &goals.conjuncts(|_| true, &[condition]))
            {
                Verdict::Sat(trace) => return Offered::Possible(trace),
                Verdict::Unknown(_) => return Offered::Settled,
                Verdict::Unsat(refutation) => refutation.core,
            };
        let required = core.into_iter().filter_map(|at| at.checked_sub(goals.assumptions.len()));
        let core = required.filter_map(|at| goals.requirements.get(at)).map(|it| it.0).collect();
        let Ok(Some(conflict)) = self.confirm(formulas, condition, core) else {
            return Offered::Settled;
        };
        let size = formulas.size_up_to(condition, usize::MAX);
        let rank = Rank { kind: conflict.kind, needs_outputs: !conflict.over_inputs, size };
        let inquiry = self.inquiry;
        let mut implies = |f: &Conflict, g: &Conflict| {
            let is_related = f.requirements.iter().any(|it| g.requirements.contains(it));
            is_related && may_imply(f.condition, g.condition) && {
                let query = goals.conjuncts(|_| false, &[f.condition, formulas.not(g.condition)]);
                matches!(inquiry.ask(formulas, goals.logic, &query), Verdict::Unsat(_))
            }
        };
        if !self
            .kept
            .iter()
            .any(|(other, _, kept)| other.stands_for(rank) && implies(&conflict, kept))
        {
            self.kept
                .retain(|(other, _, kept)| !(rank.stands_for(*other) && implies(kept, &conflict)));
            self.kept.push((rank, situation, conflict));
        }
        Offered::Settled
    }

    /// `condition` is inconsistent with the assumptions and the requirements of `core`.
    fn confirm(
        &self,
        formulas: &mut Formulas,
        condition: Formula,
        mut core: Vec<usize>,
    ) -> Result<Option<Conflict>, Limit> {
        let Self { goals, inquiry, .. } = self;
        let mut witness = None;
        for dropped in core.clone() {
            let others = goals.conjuncts(|it| it != dropped && core.contains(&it), &[condition]);
            match inquiry.quick_witness(formulas, goals.logic, &others)? {
                Some(trace) => witness = Some(trace),
                None => core.retain(|&it| it != dropped),
            }
        }
        let Some(trace) = witness else { return Ok(None) };
        let required = goals.requirements.iter().filter(|it| core.contains(&it.0)).map(|it| it.1);
        let required = formulas.all(required);
        // It differs from their negation wherever it agrees with them.
        let differs = formulas.add(Node::Connective(Connective::Iff, condition, required));
        if inquiry.quick_witness(formulas, goals.logic, &[differs])?.is_none() {
            return Ok(None);
        }
        let kind = match core.len() {
            1 if inquiry
                .quick_witness(formulas, goals.logic, &[condition, required])?
                .is_none() =>
            {
                Kind::Violation
            }
            1 => Kind::Obstacle,
            _ => Kind::Clash,
        };
        let over_inputs = over_inputs(formulas, condition);
        Ok(Some(Conflict { condition, requirements: core, kind, over_inputs, trace }))
    }
}
