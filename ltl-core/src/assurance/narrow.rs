//! Narrows a core to the subformulas that matter (Schuppan, 2012).
//!
//! From the top down, each part is replaced by the constant that weakens its property. Invariant:
//! the weakened properties are confirmed to have no trace together.

use std::collections::BTreeMap;

use super::checker::Checker;
use super::parts::Parts;
use super::prover::{Answer, Effort};
use crate::formula::{Connective, Formula, Node};
use crate::spec::Span;

/// Narrowing is an extra, so it gets this many queries, and this many queries' worth of work.
const MAX_QUERIES: usize = 400;
const QUERIES_OF_WORK: u64 = 1;

impl Checker<'_> {
    /// The places in `core` that it cannot do without: the property, the span, and what to call it.
    pub fn narrow(&mut self, core: &[usize]) -> Vec<(usize, Span, String)> {
        let spec = self.spec;
        let mut weakened: Vec<_> = core.iter().map(|&p| (p, spec.properties[p].formula)).collect();
        let (queries, work) = (self.prover.queries, self.prover.work_after(QUERIES_OF_WORK));
        let mut places = Vec::new();
        for (at, &property) in core.iter().enumerate() {
            let parts = Parts::new(&spec.formulas, &spec.properties[property]);
            let mut cut = vec![false; parts.occurrences.len()];
            let mut pending =
                Vec::from_iter(parts.root().into_iter().flat_map(|it| parts.operands(it)));
            let mut seen = cut.clone();
            while let Some(part) = pending.pop() {
                if self.prover.queries >= queries + MAX_QUERIES || self.prover.work_after(0) >= work
                {
                    break;
                } else if std::mem::replace(&mut seen[part], true) {
                    continue;
                }
                if self.is_worth_cutting(&parts, part) {
                    cut[part] = true;
                    let before = weakened[at].1;
                    weakened[at].1 = parts.weakened(&mut self.prover.formulas, &cut);
                    if let Answer::Unsat(_) = self.prover.decide(None, &weakened, Effort::NoRace) {
                        continue;
                    }
                    (cut[part], weakened[at].1) = (false, before);
                }
                pending.extend(parts.operands(part));
            }
            let whole = (!cut.contains(&true)).then(|| (self.span(property), Vec::new()));
            let left = whole.map_or_else(|| what_is_left(&parts, &cut), |it| BTreeMap::from([it]));
            let left =
                if left.is_empty() { [(self.span(property), Vec::new())].into() } else { left };
            places.extend(left.into_iter().map(|(span, it)| (property, span, self.quoted(it))));
        }
        places
    }

    /// Not the only operand, which goes when its operator does, and not a piece of an expansion.
    fn is_worth_cutting(&self, parts: &Parts<'_>, part: usize) -> bool {
        let node = self.spec.formulas[parts.occurrences[part].formula];
        let is_list = matches!(node, Node::Connective(Connective::And | Connective::Or, ..));
        parts.polarity(part).is_some()
            && !matches!(node, Node::Const(_))
            && parts.parent(part).is_some_and(|parent| parts.operands(parent).count() == 2)
            && (parts.is_written(part) || is_list && parts.is_conjunct(part))
    }
}

/// The widest written parts with nothing cut from them. Members of a family come with their formulas.
fn what_is_left(parts: &Parts<'_>, cut: &[bool]) -> BTreeMap<Span, Vec<Formula>> {
    let mut touched = cut.to_vec();
    for part in 0..cut.len() {
        touched[part] |= parts.operands(part).any(|operand| touched[operand]);
    }
    let (mut left, mut reached) = (BTreeMap::<_, Vec<_>>::new(), vec![false; cut.len()]);
    reached.last_mut().into_iter().for_each(|root| *root = true);
    for (part, occurrence) in parts.occurrences.iter().enumerate().rev() {
        if !reached[part] || cut[part] {
        } else if parts.is_written(part) && !touched[part] {
            let member = parts.siblings(part).next().map(|_| occurrence.formula);
            left.entry(occurrence.span).or_default().extend(member);
        } else {
            parts.operands(part).for_each(|operand| reached[operand] = true);
        }
    }
    left
}
