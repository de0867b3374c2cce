//! `vacuous`: subformulas that could be replaced by anything (Beer, Ben-David, Eisner and Rodeh, 1997).
//!
//! The hardest replacement for an occurrence of one polarity is a constant (Kupferman and Vardi,
//! 1999), and for any other a fresh signal (Armoni and others, 2003). What holds a part that
//! matters matters too, so the search asks about the leaves and climbs only from a vacuous one.

use rustc_hash::FxHashSet;

use super::Lint;
use super::checker::Checker;
use super::idle::Idle;
use super::parts::Parts;
use super::prover::{Answer, Core};
use crate::formula::{Formula, Formulas, Node, TermNode};
use crate::solver::Limit;
use crate::spec::Role;

/// One property under examination.
struct Subject<'a> {
    parts: Parts<'a>,
    anything: Formula,
}

impl Checker<'_> {
    pub fn vacuity(&mut self) {
        let anything = self.prover.formulas.new_atom("");
        let mut found = Vec::new();
        for property in self.with_roles(&[Role::Require, Role::Assert]) {
            if self.settled[property] || !self.begin(&[Lint::Vacuous], property) {
                continue;
            }
            match self.vacuous_part(property, anything) {
                Ok(idle) => found.extend(idle),
                Err(limit) => self.give_up(Lint::Vacuous, property, limit),
            }
        }
        self.report_idle(Lint::Vacuous, found);
    }

    /// The first part that does not matter, as wide as it goes. Removing it may make others matter.
    fn vacuous_part(&mut self, property: usize, anything: Formula) -> Result<Option<Idle>, Limit> {
        let (formulas, written) = (&self.spec.formulas, &self.spec.properties[property]);
        let parts = Parts::new(formulas, written);
        let subject = Subject { parts, anything };
        let parts = &subject.parts;
        let mut matters = vec![false; parts.occurrences.len()];
        for (part, occurrence) in parts.occurrences.iter().enumerate() {
            let is_constant = matches!(formulas[occurrence.formula], Node::Const(_));
            if !matters[part] && parts.is_written(part) && !parts.is_conjunct(part) && !is_constant
            {
                match self.implied_without(&subject, part)? {
                    None => matters[part] = true,
                    Some(proof) => {
                        if let Some(idle) = self.widen(property, &subject, part, proof)? {
                            return Ok(Some(idle));
                        }
                    }
                }
            }
            if let Some(parent) = parts.parent(part) {
                matters[parent] |= matters[part];
            }
        }
        Ok(None)
    }

    /// `None` for a mere turn of phrase, and where a family only switches off some of its own
    /// members, as in `i == j | …`.
    fn widen(
        &mut self,
        property: usize,
        subject: &Subject<'_>,
        mut part: usize,
        mut proof: (Formula, Core),
    ) -> Result<Option<Idle>, Limit> {
        let parts = &subject.parts;
        let above = std::iter::successors(parts.parent(part), |&part| parts.parent(part));
        for wider in above.take_while(|&p| !parts.is_conjunct(p)).filter(|&p| parts.is_written(p)) {
            let Some(wider_proof) = self.implied_without(subject, wider)? else { break };
            (part, proof) = (wider, wider_proof);
        }
        if only_repeats(&self.spec.formulas, parts, part)
            && matches!(self.prover.ask(Some(proof.0), &[property]), Answer::Unsat(_))
        {
            return Ok(None);
        }
        let occurrence = parts.occurrences[part];
        let member = parts.siblings(part).next().map(|_| occurrence.formula);
        let core = self.prover.shrink(Some(proof.0), proof.1);
        let idle = Idle { property, span: occurrence.span, member, core };
        if idle.others().is_empty() {
            for sibling in parts.siblings(part) {
                if parts.is_conjunct(sibling) || self.implied_without(subject, sibling)?.is_none() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(idle))
    }

    /// If `part` does not matter: the goal that shows it by being ruled out, and what rules it out.
    fn implied_without(
        &mut self,
        subject: &Subject<'_>,
        part: usize,
    ) -> Result<Option<(Formula, Core)>, Limit> {
        self.prover.exhausted().map_or(Ok(()), Err)?;
        let formulas = &mut self.prover.formulas;
        let variant = subject.parts.hardened(formulas, part, subject.anything);
        let goal = formulas.not(variant);
        Ok(self.prover.rules_out(goal, &[])?.map(|core| (goal, core)))
    }
}

/// Whether the rest of the property mentions every atom of `part`, as in `G(busy -> F !busy)`.
/// The same operand twice, as in `a & a`, is more likely a slip.
fn only_repeats(formulas: &Formulas, parts: &Parts<'_>, part: usize) -> bool {
    let formula = |part: usize| parts.occurrences[part].formula;
    let mut inside = vec![false; parts.occurrences.len()];
    inside[part] = true;
    for above in (0..=part).rev() {
        parts.operands(above).for_each(|operand| inside[operand] |= inside[above]);
    }
    let atoms = |within: bool| {
        let all = (0..inside.len()).filter(|&it| inside[it] == within).map(formula);
        FxHashSet::from_iter(all.filter_map(|it| match formulas[it] {
            Node::Signal(signal) => Some(Ok(signal)),
            // The values of an enum are sides of one condition, and a number's bounds are not.
            Node::Compare(_, x, y) => match (formulas[x], formulas[y]) {
                (TermNode::Variant(signal, _), _) | (_, TermNode::Variant(signal, _)) => {
                    Some(Ok(signal))
                }
                _ => Some(Err(it)),
            },
            _ => None,
        }))
    };
    let beside = parts.parent(part).into_iter().flat_map(|parent| parts.operands(parent));
    beside.filter(|&it| formula(it) == formula(part)).count() < 2
        && atoms(true).is_subset(&atoms(false))
}
