//! Ranks the instances that are left, and drops those that follow from better ones.

use super::propositions::Propositions;
use super::{Found, Proposal, Template};
use crate::explain::in_english;
use crate::formula::{Formula, Formulas, Logic, SignalId};
use crate::inquiry::Inquiry;
use crate::solver::Verdict;
use crate::syntax::print;

pub(super) struct Selector<'a> {
    pub templates: &'a [Template],
    pub propositions: &'a Propositions,
    pub logic: Logic,
    pub inquiry: &'a Inquiry,
}

struct Kept {
    proposal: Proposal,
    signals: Vec<SignalId>,
}

impl Selector<'_> {
    /// The proposals, and whether `limit` left some out.
    pub fn select(
        &self,
        formulas: &mut Formulas,
        mut found: Vec<Found>,
        limit: usize,
    ) -> (Vec<Proposal>, bool) {
        // A pattern over more signals has more ways to fit, so those over fewer have the first say.
        let holes = |it: &Found| {
            if self.templates[it.template].negates { it.binding.len().max(2) } else { 0 }
        };
        let negations = |it: &Found| it.binding.iter().filter(|&literal| literal % 2 == 1).count();
        found.sort_by(|a, b| {
            let order = holes(a).cmp(&holes(b)).then(b.surprise.total_cmp(&a.surprise));
            order.then((a.template, negations(a), a.support).cmp(&(
                b.template,
                negations(b),
                b.support,
            )))
        });
        let (mut kept, mut is_full) = (Vec::<Kept>::new(), false);
        for instance in found.iter().take_while(|_| self.inquiry.expired().is_none()) {
            let fillings: Vec<Formula> =
                instance.binding.iter().map(|&it| self.literal(formulas, it)).collect();
            let formula = self.templates[instance.template].instance(formulas, &fillings);
            let signals = formulas.support(&[formula]);
            let is_near = |it: &&Kept| it.signals.iter().any(|signal| signals.contains(signal));
            let near: Vec<Formula> =
                kept.iter().filter(is_near).map(|it| it.proposal.formula).collect();
            if self.follows(formulas, &near, formula) {
                continue;
            }
            // Properties that hold on the traces are consistent, but not those that nearly do.
            if instance.exceptions > 0 || kept.iter().any(|it| it.proposal.exceptions > 0) {
                let all: Vec<Formula> =
                    kept.iter().map(|it| it.proposal.formula).chain([formula]).collect();
                if !matches!(self.inquiry.ask(formulas, self.logic, &all), Verdict::Sat(_)) {
                    continue;
                }
            }
            kept.retain(|it| {
                !(is_near(&it) && self.follows(formulas, &[formula], it.proposal.formula))
            });
            is_full = kept.len() == limit;
            if is_full {
                break;
            }
            kept.push(Kept {
                proposal: self.proposal(formulas, instance, formula, &fillings),
                signals,
            });
        }
        (kept.into_iter().map(|it| it.proposal).collect(), is_full)
    }

    fn literal(&self, formulas: &mut Formulas, literal: usize) -> Formula {
        let atom = self.propositions.atoms[literal / 2];
        if literal % 2 == 1 { formulas.negate(atom) } else { atom }
    }

    fn follows(&self, formulas: &mut Formulas, premises: &[Formula], conclusion: Formula) -> bool {
        let query = [premises, &[formulas.not(conclusion)]].concat();
        matches!(self.inquiry.ask(formulas, self.logic, &query), Verdict::Unsat(_))
    }

    fn proposal(
        &self,
        formulas: &mut Formulas,
        found: &Found,
        formula: Formula,
        fillings: &[Formula],
    ) -> Proposal {
        let template = &self.templates[found.template];
        let pattern = template
            .pattern
            .as_ref()
            .map(|it| it.map(|&part| template.part(part, formulas, fillings)));
        let text = match &pattern {
            Some(pattern) => pattern.map(|&it| print(formulas, it)).to_string(),
            None => print(formulas, formula),
        };
        let patterns: Vec<_> = pattern.map(|pattern| (formula, pattern)).into_iter().collect();
        let english = in_english(formulas, formula, &patterns, self.logic).join(" ");
        let (support, exceptions) = (found.support, found.exceptions);
        Proposal {
            formula,
            text,
            english,
            support,
            exceptions,
            surprise: found.surprise / std::f64::consts::LN_2,
        }
    }
}
