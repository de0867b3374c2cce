//! Ranks the instances that are left, and drops those that follow from better ones.

use super::propositions::Propositions;
use super::states::{LEAST_CHANGES, States};
use super::{Found, Proposal, Template};
use crate::explain::in_english;
use crate::formula::{Formula, Formulas, Logic, Node, SignalId};
use crate::inquiry::Inquiry;
use crate::solver::Verdict;
use crate::syntax::print;

/// That exactly one of some states holds is proposed for up to this many, and else taken for granted.
const MAX_STATES: usize = 6;

pub(super) struct Selector<'a> {
    pub templates: &'a [Template],
    pub propositions: &'a Propositions,
    pub states: &'a [States],
    /// How many the traces have in all.
    pub steps: usize,
    pub logic: Logic,
    pub inquiry: &'a Inquiry,
}

struct Kept {
    proposal: Proposal,
    signals: Vec<SignalId>,
}

impl Kept {
    fn is_near(&self, signals: &[SignalId]) -> bool {
        self.signals.iter().any(|signal| signals.contains(signal))
    }
}

/// Those of `kept` that have one of `signals`.
fn near(kept: &[Kept], signals: &[SignalId]) -> Vec<Formula> {
    kept.iter().filter(|it| it.is_near(signals)).map(|it| it.proposal.formula).collect()
}

impl Selector<'_> {
    /// The proposals, and whether `limit` left some out.
    pub fn select(
        &self,
        formulas: &mut Formulas,
        mut found: Vec<Found>,
        limit: usize,
    ) -> (Vec<Proposal>, bool) {
        let tier = |it: &Found| self.templates[it.template].tier();
        let negations = |it: &Found| it.binding.iter().filter(|&literal| literal % 2 == 1).count();
        found.sort_by(|a, b| {
            let order = tier(a).cmp(&tier(b)).then(b.surprise.total_cmp(&a.surprise));
            order.then((a.template, negations(a), a.support).cmp(&(
                b.template,
                negations(b),
                b.support,
            )))
        });
        let mut kept: Vec<Kept> =
            self.states.iter().map(|it| self.of_states(formulas, it)).collect();
        let (granted, mut is_full) =
            (self.states.iter().filter(|it| !self.is_proposed(it)).count(), false);
        for instance in found.iter().take_while(|_| self.inquiry.expired().is_none()) {
            let fillings: Vec<Formula> =
                instance.binding.iter().map(|&it| self.literal(formulas, it)).collect();
            let formula = self.templates[instance.template].instance(formulas, &fillings);
            let signals = formulas.support(&[formula]);
            let mut alike =
                kept.iter().filter(|it| it.signals == signals).map(|it| it.proposal.formula);
            if self.follows(formulas, self.logic, &near(&kept, &signals), formula)
                || alike.any(|it| self.covers(formulas, it, formula))
            {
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
                !(it.is_near(&signals) && self.covers(formulas, formula, it.proposal.formula))
            });
            is_full = kept.len() >= limit + granted;
            if is_full {
                break;
            }
            kept.push(Kept {
                proposal: self.proposal(formulas, instance, formula, &fillings),
                signals,
            });
        }
        // Later ones may together imply an earlier one.
        for at in (0..kept.len()).rev() {
            let one = kept.remove(at);
            if !self.follows(formulas, self.logic, &near(&kept, &one.signals), one.proposal.formula)
            {
                kept.insert(at, one);
            }
        }
        kept.retain(|it| !it.proposal.text.is_empty());
        kept.sort_by(|a, b| b.proposal.surprise.total_cmp(&a.proposal.surprise));
        (kept.into_iter().map(|it| it.proposal).take(limit).collect(), is_full)
    }

    fn is_proposed(&self, states: &States) -> bool {
        states.atoms.len() <= MAX_STATES
            && states.changes >= LEAST_CHANGES
            && self.templates[0].negates
    }

    /// It has no text unless it is proposed. Each change of state counts as one bit against chance.
    fn of_states(&self, formulas: &mut Formulas, states: &States) -> Kept {
        let formula = states.invariant(formulas, self.propositions);
        let names: Vec<String> =
            states.atoms.iter().map(|&it| print(formulas, self.propositions.atoms[it])).collect();
        let proposal = Proposal {
            formula,
            text: if self.is_proposed(states) { print(formulas, formula) } else { String::new() },
            english: format!("At every step, exactly one of `{}` holds.", names.join("`, `")),
            support: self.steps,
            exceptions: 0,
            surprise: states.changes as f64,
        };
        Kept { proposal, signals: formulas.support(&[formula]) }
    }

    fn literal(&self, formulas: &mut Formulas, literal: usize) -> Formula {
        let atom = self.propositions.atoms[literal / 2];
        if literal % 2 == 1 { formulas.negate(atom) } else { atom }
    }

    /// Of two of the catalogue's patterns, one that adds to the other only at a trace's last steps is
    /// not worth keeping.
    fn covers(&self, formulas: &mut Formulas, premise: Formula, conclusion: Formula) -> bool {
        let ignores_ends = self.logic == Logic::Ltlf
            && self.templates[0].negates
            && !formulas
                .subformulas(&[premise])
                .iter()
                .any(|&it| formulas[it] == Node::Const(false));
        self.follows(formulas, self.logic, &[premise], conclusion)
            || (ignores_ends && self.follows(formulas, Logic::Ltl, &[premise], conclusion))
    }

    fn follows(
        &self,
        formulas: &mut Formulas,
        logic: Logic,
        premises: &[Formula],
        conclusion: Formula,
    ) -> bool {
        let query = [premises, &[formulas.not(conclusion)]].concat();
        matches!(self.inquiry.ask(formulas, logic, &query), Verdict::Unsat(_))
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
