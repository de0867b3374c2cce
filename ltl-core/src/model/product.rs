//! The product of the explored graph with a goal's automaton, numbered breadth first.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::automaton::Automaton;
use super::explore::Graph;
use super::search::Budget;
use super::store::{Id, NONE};
use super::{Limit, Tasks, only};

/// Nodes with this many first states of the automaton are found in arrays, and the rest by hash.
const DENSE: usize = 6;

/// A state of the model, and the state of the automaton that is about to read it.
#[derive(Clone, Copy)]
pub struct Node {
    pub state: Id,
    automaton: u32,
    pub parent: u32,
    /// Where its arcs end.
    end: u32,
}

#[derive(Clone, Copy)]
pub struct Arc {
    pub to: u32,
    pub tasks: Tasks,
    /// An index into [`Product::put_off`].
    put_off: u16,
}

#[derive(Default)]
pub struct Product {
    pub nodes: Vec<Node>,
    arcs: Vec<Arc>,
    put_off: Vec<u64>,
    /// The nodes at which the goal is met: whatever follows, or as a finite run ends.
    pub ends: Vec<u32>,
    dense: [Vec<u32>; DENSE],
    sparse: FxHashMap<(Id, u32), u32>,
}

/// A run of the model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    /// Each state, and in a loop the tasks of the action that leaves it.
    pub steps: Vec<(Id, Option<Tasks>)>,
    pub loop_start: Option<usize>,
}

impl Product {
    /// Stops early once it has as many ends as are `wanted`.
    pub fn new<State: Eq + Hash + Send + Sync>(
        graph: &Graph<State>,
        automaton: &mut Automaton<'_>,
        is_finite: bool,
        wanted: usize,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (mut product, bound, mut next) = (Self::default(), graph.states() as usize, 0);
        let mut sets = FxHashMap::default();
        graph.initial.iter().for_each(|&state| _ = product.node(state, 0, NONE, bound));
        while let Some(&Node { state, automaton: from, .. }) = product.nodes.get(next) {
            if let Some((view, is_dead_end, edges)) = graph.expansion(state) {
                let moves = automaton.step(from, view)?;
                let (moves, is_last) = (&automaton.moves[moves], is_finite && is_dead_end);
                if moves
                    .iter()
                    .any(|it| automaton.is_done(it.to) || is_last && automaton.may_end(it.to))
                {
                    product.ends.push(next as u32);
                } else if !is_last {
                    for step in moves {
                        let put_off = *sets.entry(step.put_off).or_insert_with(|| {
                            product.put_off.push(step.put_off);
                            product.put_off.len() - 1
                        });
                        let put_off = put_off.try_into().map_err(|_| Limit::Automaton)?;
                        for edge in edges {
                            let to = product.node(edge.to, step.to, next as u32, bound);
                            product.arcs.push(Arc { to, tasks: edge.tasks, put_off });
                        }
                    }
                }
            }
            product.nodes[next].end = product.arcs.len() as u32;
            next += 1;
            if product.ends.len() >= wanted {
                break;
            } else if next % 4096 == 0 {
                // Arcs are numbered in 32 bits, whatever the limit.
                let excess = if product.arcs.len() > 1 << 31 { usize::MAX / 2 } else { 0 };
                budget.check(product.bytes() + automaton.bytes() + excess)?;
            }
        }
        (product.dense, product.sparse) = Default::default();
        Ok(product)
    }

    #[inline]
    fn node(&mut self, state: Id, automaton: u32, parent: u32, bound: usize) -> u32 {
        // One more than the node's number, so that the arrays start as untouched zero pages.
        let known = match self.dense.get_mut(automaton as usize) {
            Some(dense) => {
                if dense.is_empty() {
                    *dense = vec![0; bound];
                }
                &mut dense[state as usize]
            }
            None => self.sparse.entry((state, automaton)).or_default(),
        };
        if *known == 0 {
            self.nodes.push(Node { state, automaton, parent, end: 0 });
            *known = self.nodes.len() as u32;
        }
        *known - 1
    }

    /// With what the search for cycles will take.
    fn bytes(&self) -> usize {
        let dense: usize = self.dense.iter().map(|it| size_of_val(&it[..])).sum();
        (size_of::<Node>() + 24) * self.nodes.len()
            + size_of_val(&self.arcs[..])
            + 16 * self.sparse.capacity()
            + dense
    }

    #[inline]
    pub fn arcs(&self, node: u32) -> &[Arc] {
        let start = node.checked_sub(1).map_or(0, |before| self.nodes[before as usize].end);
        &self.arcs[start as usize..self.nodes[node as usize].end as usize]
    }

    #[inline]
    pub fn put_off(&self, arc: Arc) -> u64 {
        self.put_off[usize::from(arc.put_off)]
    }

    /// The weak and the strong tasks that are possible at a node that has arcs.
    pub fn possible(&self, node: u32) -> [u64; 2] {
        let add = |[weak, strong]: [u64; 2], arc: &Arc| {
            [weak | only(arc.tasks[0]), strong | only(arc.tasks[1])]
        };
        self.arcs(node).iter().fold([0; 2], add)
    }

    /// A shortest path that ends at `node`.
    pub fn path_to(&self, node: u32) -> Path {
        let parent = |&node: &u32| Some(self.nodes[node as usize].parent).filter(|&it| it != NONE);
        let nodes = Vec::from_iter(std::iter::successors(Some(node), parent));
        let steps = nodes.iter().rev().map(|&node| (self.nodes[node as usize].state, None));
        Path { steps: steps.collect(), loop_start: None }
    }
}
