//! Measuring formulas and building new ones from them, for the searches. No verdict rests on this.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::{Comparison, Connective, Formula, Formulas, Node, Unary};

impl Formulas {
    /// `root` rebuilt from the bottom up. `build` gets each subformula, and its node over the
    /// operands already rebuilt.
    pub(crate) fn rebuild(
        &mut self,
        root: Formula,
        mut build: impl FnMut(&mut Self, Formula, Node) -> Formula,
    ) -> Formula {
        let mut built = FxHashMap::default();
        for formula in self.subformulas(&[root]) {
            let node = self[formula].map_operands(|operand| built[&operand]);
            let new = build(self, formula, node);
            built.insert(formula, new);
        }
        built[&root]
    }

    /// `root` with `new` wherever it has `old`.
    pub(crate) fn replace(&mut self, root: Formula, old: Formula, new: Formula) -> Formula {
        self.rebuild(root, |this, formula, node| if formula == old { new } else { this.add(node) })
    }

    /// `!f`, or what `f` is the negation of.
    pub(crate) fn negate(&mut self, f: Formula) -> Formula {
        match self[f] {
            Node::Not(g) => g,
            Node::Compare(op, x, y) => self.add(Node::Compare(opposite(op), x, y)),
            _ => self.not(f),
        }
    }

    /// The conjunction or disjunction of `parts`, with constants folded.
    pub(crate) fn meet(&mut self, all: bool, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let parts: Vec<_> =
            parts.into_iter().filter(|&part| self[part] != Node::Const(all)).collect();
        match parts.iter().find(|&&part| self[part] == Node::Const(!all)) {
            Some(&decisive) => decisive,
            None if all => self.all(parts),
            None => self.any(parts),
        }
    }

    /// What holds just if `formula` has the value `truth`.
    pub(crate) fn signed(&mut self, formula: Formula, truth: bool) -> Formula {
        match self[formula] {
            _ if truth => formula,
            Node::Const(value) => self.constant(!value),
            Node::Not(inner) => inner,
            _ => self.not(formula),
        }
    }

    /// The case whose number `bits` spell, the least significant first. There is at least one.
    pub(crate) fn select(&mut self, bits: &[Formula], mut cases: Vec<Formula>) -> Formula {
        for &bit in bits {
            let clear = self.signed(bit, false);
            let mut select = |pair: &[Formula]| match *pair {
                [low, high] if low != high => {
                    let cases = [[bit, high], [clear, low]].map(|case| self.meet(true, case));
                    self.meet(false, cases)
                }
                _ => pair[0],
            };
            cases = cases.chunks(2).map(&mut select).collect();
        }
        cases[0]
    }

    /// The operands of the chain of `op` that `root` is, left to right and once each.
    pub(crate) fn chain(&self, root: Formula, op: Connective) -> Vec<Formula> {
        let (mut pending, mut seen, mut parts) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(formula) = pending.pop() {
            match self[formula] {
                _ if !seen.insert(formula) => {}
                Node::Connective(inner, f, g) if inner == op => pending.extend([g, f]),
                _ => parts.push(formula),
            }
        }
        parts
    }

    /// The left sides of the implications in `root` that must hold at some or every step.
    pub(crate) fn triggers(&self, root: Formula) -> Vec<Formula> {
        let (mut pending, mut seen, mut found) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(formula) = pending.pop() {
            match self[formula] {
                _ if !seen.insert(formula) => {}
                Node::Connective(Connective::And, f, g) => pending.extend([g, f]),
                Node::Unary(Unary::Always, _, f) | Node::Shift(_, _, f) => pending.push(f),
                Node::Connective(Connective::Implies, trigger, then) => {
                    found.push(trigger);
                    pending.push(then);
                }
                Node::Connective(Connective::Or, f, then) => {
                    found.extend(self[f].operands().filter(|_| matches!(self[f], Node::Not(_))));
                    pending.push(then);
                }
                _ => {}
            }
        }
        found
    }

    /// The bool signals and comparisons in `roots`.
    pub fn atoms(&self, roots: &[Formula]) -> Vec<Formula> {
        let mut atoms = self.subformulas(roots);
        atoms.retain(|&atom| matches!(self[atom], Node::Signal(_) | Node::Compare(..)));
        atoms
    }

    /// How many nodes `root` has as a tree, or `most` if it has more.
    pub fn size_up_to(&self, root: Formula, most: usize) -> usize {
        let (mut pending, mut size) = (vec![root], 0);
        while let Some(formula) = pending.pop().filter(|_| size < most) {
            size += 1;
            pending.extend(self[formula].operands());
        }
        size
    }

    /// Whether `root` has no temporal operator.
    pub(crate) fn is_propositional(&self, root: Formula) -> bool {
        let is_temporal =
            |it| matches!(self[it], Node::Shift(..) | Node::Unary(..) | Node::Binary(..));
        !self.subformulas(&[root]).into_iter().any(is_temporal)
    }
}

fn opposite(op: Comparison) -> Comparison {
    match op {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtLeast => Comparison::Less,
        Comparison::Greater => Comparison::AtMost,
        Comparison::AtMost => Comparison::Greater,
    }
}
