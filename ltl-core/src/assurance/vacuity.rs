//! `vacuous`: subformulas that could be replaced by anything (Beer, Ben-David, Eisner and Rodeh, 1997).
//!
//! The hardest replacement for an occurrence of one polarity is a constant (Kupferman and Vardi,
//! 1999), and for any other a fresh signal (Armoni and others, 2003). What holds a part that
//! matters matters too, so the search asks about the leaves and climbs only from a vacuous one.

use super::Lint;
use super::checker::Checker;
use super::idle::Idle;
use super::parts::Parts;
use super::prover::{Answer, Core};
use crate::formula::{Connective, Formula, Formulas, Node};
use crate::solver::Limit;
use crate::spec::Role;

/// One property under examination.
struct Subject<'a> {
    parts: Parts<'a>,
    polarities: Vec<Polarity>,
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
        let subject = Subject { polarities: polarities(formulas, &parts), parts, anything };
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

    /// `None` where a family only switches off some of its own members, as in `i == j | …`.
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
        let hardest = match subject.polarities[part] {
            Polarity { positive: true, negative: true } => subject.anything,
            Polarity { negative, .. } => formulas.constant(negative),
        };
        let variant = subject.parts.replaced(formulas, part, hardest);
        let goal = formulas.not(variant);
        match self.prover.allows(goal) {
            Answer::Sat(_) => Ok(None),
            Answer::Unsat(core) => Ok(Some((goal, core))),
            Answer::Unknown(limit) => Err(limit),
        }
    }
}

/// Whether a part stands under an even number of negations, and whether under an odd number.
#[derive(Clone, Copy, Default)]
struct Polarity {
    positive: bool,
    negative: bool,
}

fn polarities(formulas: &Formulas, parts: &Parts<'_>) -> Vec<Polarity> {
    let mut all = vec![Polarity::default(); parts.occurrences.len()];
    all.last_mut().into_iter().for_each(|root| root.positive = true);
    for part in (0..all.len()).rev() {
        let Polarity { positive, negative } = all[part];
        for (place, operand) in parts.operands(part).enumerate() {
            let (positive, negative) = match (formulas[parts.occurrences[part].formula], place) {
                (Node::Not(_), _) | (Node::Connective(Connective::Implies, ..), 0) => {
                    (negative, positive)
                }
                (Node::Connective(Connective::Iff | Connective::Xor, ..), _) => (true, true),
                _ => (positive, negative),
            };
            all[operand].positive |= positive;
            all[operand].negative |= negative;
        }
    }
    all
}
