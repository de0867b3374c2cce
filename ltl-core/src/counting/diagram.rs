//! Binary decision diagrams (Bryant, 1986), as far as counting needs them.

use rustc_hash::FxHashMap;

use crate::formula::Connective;

/// Past this many nodes and results, every operation gives up.
const MAX_ENTRIES: usize = 1 << 21;

pub(super) type Diagram = u32;

pub(super) const FALSE: Diagram = 0;
pub(super) const TRUE: Diagram = 1;

pub(super) struct Diagrams {
    /// Each node's variable and its two branches, and the share of all assignments that satisfy it.
    nodes: Vec<((u32, Diagram, Diagram), f64)>,
    unique: FxHashMap<(u32, Diagram, Diagram), Diagram>,
    results: FxHashMap<(Connective, Diagram, Diagram), Diagram>,
}

impl Diagrams {
    pub fn new() -> Self {
        let leaf = |it: Diagram| ((u32::MAX, it, it), f64::from(it));
        Self {
            nodes: vec![leaf(FALSE), leaf(TRUE)],
            unique: FxHashMap::default(),
            results: FxHashMap::default(),
        }
    }

    /// Whether results since some point are wrong.
    pub fn is_full(&self) -> bool {
        self.nodes.len() + self.results.len() > MAX_ENTRIES
    }

    pub fn variable(&mut self, variable: u32) -> Diagram {
        self.node(variable, FALSE, TRUE)
    }

    pub fn share(&self, f: Diagram) -> f64 {
        self.nodes[f as usize].1
    }

    /// `f` with `variable` false and true. No earlier variable is in `f`.
    pub fn branches(&self, f: Diagram, variable: u32) -> [Diagram; 2] {
        match self.nodes[f as usize].0 {
            (top, low, high) if top == variable => [low, high],
            _ => [f, f],
        }
    }

    fn node(&mut self, variable: u32, low: Diagram, high: Diagram) -> Diagram {
        if low == high {
            return low;
        }
        let share = (self.share(low) + self.share(high)) / 2.0;
        *self.unique.entry((variable, low, high)).or_insert_with(|| {
            self.nodes.push(((variable, low, high), share));
            self.nodes.len() as Diagram - 1
        })
    }

    /// It recurses once for each variable.
    pub fn connect(&mut self, op: Connective, f: Diagram, g: Diagram) -> Diagram {
        use Connective::{And, Iff, Implies, Or, Xor};
        let (f, g) = if op == Implies { (f, g) } else { (f.min(g), f.max(g)) };
        match (op, f, g) {
            (And, FALSE, _) => return FALSE,
            (Or, TRUE, _) | (Implies, FALSE, _) | (Implies, _, TRUE) => return TRUE,
            (And | Iff | Implies, TRUE, _) | (Or | Xor, FALSE, _) => return g,
            (Iff, FALSE, TRUE) => return FALSE,
            (And | Or, ..) if f == g => return f,
            _ if f == g => return Diagram::from(op != Xor),
            _ if self.is_full() => return FALSE,
            _ => {}
        }
        if let Some(&known) = self.results.get(&(op, f, g)) {
            return known;
        }
        let variable = self.nodes[f as usize].0.0.min(self.nodes[g as usize].0.0);
        let [[f0, f1], [g0, g1]] = [f, g].map(|it| self.branches(it, variable));
        let (low, high) = (self.connect(op, f0, g0), self.connect(op, f1, g1));
        let result = self.node(variable, low, high);
        self.results.insert((op, f, g), result);
        result
    }
}
