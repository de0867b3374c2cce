//! Measuring formulas and building new ones from them, for the searches. No verdict rests on this.

use rustc_hash::FxHashMap;

use crate::formula::{Formula, Formulas, Node};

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

    /// The bool signals and comparisons in `roots`.
    pub(crate) fn atoms(&self, roots: &[Formula]) -> Vec<Formula> {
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
