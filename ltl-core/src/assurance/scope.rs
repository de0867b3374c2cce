//! `suspicious_scope`: shapes of formula that seldom mean what their authors want.

use std::collections::{BTreeMap, BTreeSet};

use super::checker::Checker;
use super::parts::Parts;
use super::{Finding, Label, Lint};
use crate::formula::{Binary, Connective, Logic, Node, Shift, Unary};
use crate::spec::{Level, Role, Span};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    /// `G a -> b`.
    NarrowAlways,
    /// `a -> b`.
    NoAlways,
    /// `G X a`, on finite traces.
    StrongNext,
}

impl Checker<'_> {
    pub fn suspicious_scopes(&mut self) {
        let mut groups: BTreeMap<(Shape, Level), BTreeSet<(usize, Span)>> = BTreeMap::new();
        for property in self.with_roles(&[Role::Assume, Role::Require, Role::Assert]) {
            let level = self.level(Lint::SuspiciousScope, property);
            if level != Level::Allow && !self.settled[property] {
                for (shape, span) in self.shapes(property) {
                    groups.entry((shape, level)).or_default().insert((property, span));
                }
            }
        }
        for ((shape, level), places) in groups {
            let mut owners: Vec<usize> = places.iter().map(|&(owner, _)| owner).collect();
            owners.dedup();
            let (problem, label, help) = match shape {
                Shape::NarrowAlways => (
                    "`G` covers only the left side of `->`",
                    "`G` ends here",
                    "write `G(a -> b)`, or `(G a) -> b` if that is what you mean",
                ),
                Shape::NoAlways => (
                    "an implication is not under any `G`",
                    "this is not required at every step",
                    "write `G(a -> b)`; if one step is meant, write `!a | b`",
                ),
                Shape::StrongNext => (
                    "`X` under `G` is false at a finite trace's last step",
                    "this needs a next step",
                    "write `wX` if the trace may end there; if not, allow `suspicious_scope`",
                ),
            };
            let message = format!("in {}, {problem}", self.names(&owners));
            let mut finding = Finding::new(Lint::SuspiciousScope, level, owners, message);
            finding.labels = places.iter().map(|&(_, span)| Label::primary(span, label)).collect();
            finding.help = Some(help.to_owned());
            self.report(finding);
        }
    }

    fn shapes(&self, property: usize) -> Vec<(Shape, Span)> {
        let parts = Parts::new(&self.spec.formulas, &self.spec.properties[property]);
        let node = |part: usize| self.spec.formulas[parts.occurrences[part].formula];
        let span = |part: usize| parts.occurrences[part].span;
        let is_always = |part| matches!(node(part), Node::Unary(Unary::Always, None, _));
        // Any operator that demands something at many steps will do for `G`.
        let has_always = (0..parts.occurrences.len()).any(|part| match node(part) {
            Node::Unary(Unary::Eventually, ..) => parts.polarity(part) != Some(true),
            Node::Unary(op, ..) => op != Unary::Once,
            Node::Binary(op, ..) => op != Binary::Since,
            _ => parts.is_pattern(part),
        });
        let mut under_always = vec![false; parts.occurrences.len()];
        let mut found = Vec::new();
        for part in (0..parts.occurrences.len()).rev() {
            let (is_own, is_positive) = (parts.is_own(part), parts.polarity(part) == Some(true));
            let covers = under_always[part] || is_own && is_positive && is_always(part);
            parts.operands(part).for_each(|operand| under_always[operand] |= covers);
            found.extend(match (node(part), parts.operands(part).collect::<Vec<_>>().as_slice()) {
                _ if !is_own => None,
                (Node::Connective(Connective::Implies, ..), _) if !has_always => {
                    Some((Shape::NoAlways, span(part)))
                }
                // The span of `->` takes in any parentheses around its operands, and theirs do not.
                (Node::Connective(Connective::Implies, ..), &[left, right]) => {
                    let is_bare = parts.is_own(left) && span(left).start == span(part).start;
                    let is_odd = is_bare && is_always(left) && !is_always(right);
                    is_odd.then_some((Shape::NarrowAlways, span(left)))
                }
                (Node::Shift(Shift::Next, 1.., _), _) if self.spec.logic == Logic::Ltlf => {
                    (is_positive && under_always[part]).then_some((Shape::StrongNext, span(part)))
                }
                _ => None,
            });
        }
        found
    }
}
