//! A deterministic circuit that watches a play, written as formulas over signals and latches.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::automaton::{Automaton, Effect, atoms};
use super::claim::Condition;
use super::normal::{Id, Normal, Normals};
use crate::formula::{Formula, Formulas, Node};

/// With a longer lookahead, delaying each signal takes too many latches.
const LONGEST_SIGNAL_DELAY: u32 = 2;

pub(super) struct Observer {
    pub formulas: Formulas,
    /// A latch is a signal that starts false, and then has the value that this had a step before.
    pub latches: FxHashMap<Formula, Formula>,
    /// Subformulas of the spec, each with what is seen just if it holds.
    pub conditions: BTreeMap<Formula, Condition<Formula>>,
    delays: FxHashMap<Formula, Formula>,
    onces: FxHashMap<Formula, Formula>,
}

impl Observer {
    pub fn new(formulas: Formulas) -> Self {
        let (latches, conditions, delays, onces) = Default::default();
        Self { formulas, latches, conditions, delays, onces }
    }

    /// What the conditions are about.
    pub fn subjects(&self) -> impl Iterator<Item = Formula> {
        self.conditions.values().flat_map(Condition::subjects)
    }

    /// What `formula` was `steps` ago. Before step 0 that is anything.
    fn delayed(&mut self, formula: Formula, steps: u32) -> Formula {
        if let Node::Not(inner) = self.formulas[formula] {
            let inner = self.delayed(inner, steps);
            return self.formulas.signed(inner, false);
        }
        (0..steps).fold(formula, |formula, _| {
            *self.delays.entry(formula).or_insert_with(|| {
                let latch = self.formulas.new_atom("");
                self.latches.insert(latch, formula);
                latch
            })
        })
    }

    /// Whether this is step `step` or a later one.
    pub fn reached(&mut self, step: u32) -> Formula {
        let truth = self.formulas.constant(true);
        self.delayed(truth, step)
    }

    /// Whether `formula` has held at a step before this one.
    pub fn once(&mut self, formula: Formula) -> Formula {
        *self.onces.entry(formula).or_insert_with(|| {
            let latch = self.formulas.new_atom("");
            self.latches.insert(latch, self.formulas.meet(false, [latch, formula]));
            latch
        })
    }

    /// The truth that `root`, which has no until, had as many steps ago as it looks ahead.
    pub fn in_hindsight(&mut self, normals: &Normals, root: Id) -> Formula {
        let (depth, nodes) = (normals.traits(root).depth, normals.below(root));
        let is_early = |&id: &Id| matches!(normals.get(id), Normal::Present(_, _, delay) if delay.steps < depth);
        let early: Vec<_> = nodes.iter().copied().filter(is_early).collect();
        let mut atoms = atoms(normals, &self.formulas, &early);
        atoms.retain(|atom| !self.delays.contains_key(atom));
        // Latches on signals are shared with other formulas, so they are worth twice as many.
        let by_signal = depth <= LONGEST_SIGNAL_DELAY && atoms.len() <= 2 * early.len();
        // Each node's truth, and how late that is known.
        let mut values = FxHashMap::<Id, (u32, Formula)>::default();
        for id in nodes {
            let value = match normals.get(id) {
                Normal::Present(formula, truth, delay) if by_signal => {
                    let formula = self.on_delayed_signals(formula, depth - delay.steps);
                    (depth, self.formulas.signed(formula, truth))
                }
                Normal::Present(formula, truth, delay) => {
                    (delay.steps, self.formulas.signed(formula, truth))
                }
                Normal::Junction { all, parts } => {
                    let mut parts: Vec<_> = parts.iter().map(|part| values[part]).collect();
                    parts.sort_by_key(|part| part.0);
                    let joined = parts.into_iter().reduce(|(early, so_far), (late, part)| {
                        let so_far = self.delayed(so_far, late - early);
                        (late, self.formulas.meet(all, [so_far, part]))
                    });
                    joined.unwrap_or_else(|| (0, self.formulas.constant(all)))
                }
                Normal::Until { .. } => unreachable!("a lookahead has no until"),
            };
            values.insert(id, value);
        }
        values[&root].1
    }

    fn on_delayed_signals(&mut self, formula: Formula, steps: u32) -> Formula {
        let mut built = FxHashMap::default();
        for part in super::automaton::skeleton(&self.formulas, formula) {
            let new = match self.formulas[part] {
                Node::Const(_) => part,
                node @ (Node::Not(_) | Node::Connective(..)) => {
                    self.formulas.add(node.map_operands(|it| built[&it]))
                }
                _ => self.delayed(part, steps),
            };
            built.insert(part, new);
        }
        built[&formula]
    }

    /// Adds latches for the state of `automaton`. Returns whether a step marks, and whether it exits.
    pub fn run(&mut self, automaton: &Automaton) -> [Formula; 2] {
        let width = automaton.len().next_power_of_two().ilog2();
        let bits: Vec<_> = (0..width).map(|_| self.formulas.new_atom("")).collect();
        for (place, &bit) in bits.iter().enumerate() {
            let next = self.steps_with(automaton, &bits, |effect| effect.target >> place & 1 == 1);
            self.latches.insert(bit, next);
        }
        [
            self.steps_with(automaton, &bits, |effect| effect.marks),
            self.steps_with(automaton, &bits, |effect| effect.exits),
        ]
    }

    /// A code that is no state's acts as that of a state with a bit fewer.
    fn steps_with(
        &mut self,
        automaton: &Automaton,
        bits: &[Formula],
        wanted: impl Fn(&Effect) -> bool,
    ) -> Formula {
        let mut cases = Vec::new();
        for edges in automaton {
            let guards: Vec<_> =
                edges.iter().filter(|edge| wanted(&edge.0)).map(|edge| edge.1).collect();
            cases.push(if guards.len() == edges.len() {
                self.formulas.constant(true)
            } else {
                self.formulas.meet(false, guards)
            });
        }
        self.formulas.select(bits, cases)
    }
}
