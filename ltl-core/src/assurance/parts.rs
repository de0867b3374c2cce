//! A property's occurrences, seen from below: what each stands in, and what follows from changing it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::evaluate::Evaluation;
use crate::formula::{Binary, Connective, Formula, Formulas, Node, Shift, Unary};
use crate::spec::{Occurrence, Origin, Property, Span};

/// Parts are named by their index in the property's occurrences.
pub(crate) struct Parts<'a> {
    pub occurrences: &'a [Occurrence],
    parents: Vec<Vec<usize>>,
    /// For the parts that only `&` and `G` stand above: whether a `G` does.
    conjuncts: Vec<Option<bool>>,
    by_span: FxHashMap<Span, Vec<usize>>,
    /// Whether a part stands under an even number of negations, and whether under an odd number.
    polarities: Vec<[bool; 2]>,
    patterns: FxHashSet<Formula>,
    slots: &'a [crate::spec::Trigger],
}

/// What brings an implication or a pattern into force.
pub(crate) struct Trigger {
    pub span: Span,
    pub event: Formula,
}

impl<'a> Parts<'a> {
    pub fn new(formulas: &Formulas, property: &'a Property) -> Self {
        let occurrences = &property.occurrences[..];
        let mut parts = Self {
            occurrences,
            parents: vec![Vec::new(); occurrences.len()],
            conjuncts: vec![None; occurrences.len()],
            by_span: FxHashMap::default(),
            slots: &property.triggers,
            polarities: polarities(formulas, occurrences),
            patterns: property.patterns.iter().map(|&(formula, _)| formula).collect(),
        };
        for (part, occurrence) in occurrences.iter().enumerate() {
            parts.operands(part).for_each(|operand| parts.parents[operand].push(part));
            if parts.is_written(part) {
                parts.by_span.entry(occurrence.span).or_default().push(part);
            }
        }
        for part in (0..occurrences.len()).rev() {
            let Some(always) =
                parts.conjuncts[part].or((part + 1 == occurrences.len()).then_some(false))
            else {
                continue;
            };
            parts.conjuncts[part] = Some(always);
            let always = match formulas[occurrences[part].formula] {
                Node::Connective(Connective::And, ..) => always,
                Node::Unary(Unary::Always, None, _) => true,
                _ => continue,
            };
            if parts.operands(part).all(|operand| parts.parent(operand).is_some()) {
                parts.operands(part).for_each(|operand| parts.conjuncts[operand] = Some(always));
            }
        }
        parts
    }

    /// The whole formula. An example trace has no parts.
    pub fn root(&self) -> Option<usize> {
        self.occurrences.len().checked_sub(1)
    }

    pub fn operands(&self, part: usize) -> impl Iterator<Item = usize> + use<> {
        self.occurrences[part].operands.into_iter().flatten().map(|operand| operand as usize)
    }

    /// What `part` stands in, if it stands in just one place.
    pub fn parent(&self, part: usize) -> Option<usize> {
        <[usize; 1]>::try_from(&self.parents[part][..]).ok().map(|[parent]| parent)
    }

    pub fn is_written(&self, part: usize) -> bool {
        self.occurrences[part].origin != Origin::Expanded
    }

    pub fn is_pattern(&self, part: usize) -> bool {
        self.patterns.contains(&self.occurrences[part].formula)
    }

    /// Whether the user wrote its very operator, which is not so for the top of an expansion.
    pub fn is_own(&self, part: usize) -> bool {
        self.is_written(part) && !self.is_pattern(part)
    }

    /// Whether making `part` true helps the property, unless that can go either way.
    pub fn polarity(&self, part: usize) -> Option<bool> {
        let [positive, negative] = self.polarities[part];
        (positive != negative).then_some(positive)
    }

    /// The property with each part that is `cut`, and has one polarity, out of the way.
    pub fn weakened(&self, formulas: &mut Formulas, cut: &[bool]) -> Formula {
        let mut rebuilt: Vec<Formula> = Vec::with_capacity(cut.len());
        for (part, occurrence) in self.occurrences.iter().enumerate() {
            let mut operands = self.operands(part).map(|operand| rebuilt[operand]);
            let node = match self.polarity(part).filter(|_| cut[part]) {
                Some(positive) => Node::Const(positive),
                None => {
                    formulas[occurrence.formula].map_operands(|it| operands.next().unwrap_or(it))
                }
            };
            rebuilt.push(formulas.add(node));
        }
        rebuilt.pop().unwrap_or_else(|| formulas.constant(true))
    }

    /// Whether the property demands `part` outright, so that it cannot fail to matter.
    pub fn is_conjunct(&self, part: usize) -> bool {
        self.conjuncts[part].is_some()
    }

    /// The other members of a family that the same text stands for.
    pub fn siblings(&self, part: usize) -> impl Iterator<Item = usize> {
        let same_text =
            self.by_span.get(&self.occurrences[part].span).into_iter().flatten().copied();
        // A family of one, or a parenthesis, can share a span with what it holds.
        same_text.filter(move |&other| {
            other != part && self.parent(other) != Some(part) && self.parent(part) != Some(other)
        })
    }

    /// Those of `owner`, if it is an implication or a pattern.
    pub fn triggers(&self, formulas: &Formulas, owner: usize) -> Vec<Trigger> {
        match (formulas[self.occurrences[owner].formula], self.operands(owner).next()) {
            _ if self.is_pattern(owner) => {
                let own = self.slots.iter().filter(|slot| slot.pattern as usize == owner);
                own.map(|slot| Trigger { span: slot.span, event: slot.fires }).collect()
            }
            (Node::Connective(Connective::Implies, event, _), Some(left)) if self.is_own(owner) => {
                vec![Trigger { span: self.occurrences[left].span, event }]
            }
            _ => Vec::new(),
        }
    }

    /// If the property fails: the way down through `&`, `G`, `->` and `X` to what is false, and when.
    /// There is no step until an operator has moved on from step 0.
    pub fn failures(
        &self,
        formulas: &Formulas,
        evaluation: &Evaluation,
    ) -> impl Iterator<Item = (usize, Option<u64>)> {
        let formula = |part: usize| self.occurrences[part].formula;
        let fails = move |part, step| evaluation.at(formula(part), step) == Some(false);
        let top = self.root().filter(|&root| fails(root, 0)).map(|root| (root, None));
        std::iter::successors(top, move |&(part, step): &(usize, Option<u64>)| {
            let (now, mut operands) = (step.unwrap_or(0), self.operands(part));
            let (part, step) = match formulas[formula(part)] {
                _ if self.is_pattern(part) => return None,
                Node::Connective(Connective::And, ..) => {
                    (operands.find(|&it| fails(it, now))?, step)
                }
                Node::Connective(Connective::Implies, ..) => (operands.last()?, step),
                Node::Shift(Shift::Next | Shift::WeakNext, by, _) => {
                    (operands.next()?, Some(now + u64::from(by)))
                }
                Node::Unary(Unary::Always, window, body) => {
                    let from = now + window.map_or(0, |window| u64::from(window.low()));
                    (operands.next()?, evaluation.first_from(body, from, false))
                }
                _ => return None,
            };
            fails(part, step.unwrap_or(0)).then_some((part, step))
        })
    }

    /// The conjuncts of the property that `part` stands in, with the hardest replacement in its
    /// place: a constant if it has one polarity, and otherwise `anything`, a fresh signal.
    pub fn hardened(&self, formulas: &mut Formulas, part: usize, anything: Formula) -> Formula {
        let replacement =
            self.polarity(part).map_or(anything, |positive| formulas.constant(!positive));
        let mut rebuilt = FxHashMap::from_iter([(part, replacement)]);
        let mut pending: BTreeSet<usize> = self.parents[part].iter().copied().collect();
        let mut conjuncts = Vec::new();
        if self.is_conjunct(part) {
            return replacement;
        }
        while let Some(part) = pending.pop_first() {
            let mut operands = self.operands(part);
            let node = formulas[self.occurrences[part].formula].map_operands(|old| {
                operands.next().and_then(|operand| rebuilt.get(&operand).copied()).unwrap_or(old)
            });
            let formula = formulas.add(node);
            rebuilt.insert(part, formula);
            match self.conjuncts[part] {
                Some(true) => conjuncts.push(formulas.always(formula)),
                Some(false) => conjuncts.push(formula),
                None => pending.extend(&self.parents[part]),
            }
        }
        formulas.all(conjuncts)
    }

    /// At some step `event` holds where `part` stands, the implications around it having fired.
    pub fn reached(&self, formulas: &mut Formulas, mut part: usize, event: Formula) -> Formula {
        let (mut guarded, mut path) = (event, event);
        while let Some(parent) = self.parent(part).filter(|_| !self.is_conjunct(part)) {
            let node = match formulas[self.occurrences[parent].formula] {
                Node::Connective(Connective::Implies, guard, _)
                    if self.operands(parent).nth(1) == Some(part) =>
                {
                    guarded = formulas.and(guard, path);
                    formulas[guarded]
                }
                Node::Shift(Shift::Next | Shift::WeakNext, steps, _) => {
                    Node::Shift(Shift::Next, steps, path)
                }
                Node::Shift(_, steps, _) => Node::Shift(Shift::Yesterday, steps, path),
                Node::Unary(Unary::Always | Unary::Eventually, window, _) => {
                    Node::Unary(Unary::Eventually, window, path)
                }
                Node::Unary(_, window, _) => Node::Unary(Unary::Once, window, path),
                Node::Binary(Binary::Since | Binary::Triggered, window, ..) => {
                    Node::Unary(Unary::Once, window, path)
                }
                Node::Binary(_, window, ..) => Node::Unary(Unary::Eventually, window, path),
                _ => formulas[path],
            };
            (part, path) = (parent, formulas.add(node));
        }
        formulas.eventually(guarded)
    }
}

fn polarities(formulas: &Formulas, occurrences: &[Occurrence]) -> Vec<[bool; 2]> {
    let mut all = vec![[false; 2]; occurrences.len()];
    all.last_mut().into_iter().for_each(|root| root[0] = true);
    for (part, occurrence) in occurrences.iter().enumerate().rev() {
        let [positive, negative] = all[part];
        for (place, operand) in occurrence.operands.into_iter().flatten().enumerate() {
            let passed = match (formulas[occurrence.formula], place) {
                (Node::Not(_), _) | (Node::Connective(Connective::Implies, ..), 0) => {
                    [negative, positive]
                }
                (Node::Connective(Connective::Iff | Connective::Xor, ..), _) => [true; 2],
                _ => [positive, negative],
            };
            let own = &mut all[operand as usize];
            *own = [own[0] | passed[0], own[1] | passed[1]];
        }
    }
    all
}
