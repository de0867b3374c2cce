//! Moves each variable in turn to the level at which the fewest nodes are needed (Rudell, 1993).
//!
//! Invariant: a node keeps its number and its function. While variables move, a node's `var` is the
//! level that it had before, and its `link` counts its users.

use rustc_hash::FxHashMap;

use super::Bdds;
use super::table::{Edge, Node, SEEN};
use crate::solver::meter::Stop;

/// Live nodes at which variables first move. Tests get there on small inputs.
const FIRST_SIFT: usize = if cfg!(test) { 50 } else { 8000 };

/// Sifting ends once this many variables in a row have saved less than a hundredth.
const ROUND: usize = 24;

impl Bdds<'_, '_> {
    /// Lets the variables below `count` move, after which [`shift`](Self::shift) means nothing.
    pub fn reorder_as_needed(&mut self, count: u32) {
        (self.levels, self.vars, self.sift_at) =
            ((0..count).collect(), (0..count).collect(), FIRST_SIFT);
    }

    /// The variables that may move, from the top down.
    pub fn order(&self) -> &[u32] {
        &self.vars
    }

    /// Just after garbage is collected.
    pub(super) fn sift(&mut self) -> Result<(), Stop> {
        let roots: Vec<_> = self.roots.iter().map(|root| **root).collect();
        let live = self.table.mark(roots.iter().copied());
        let mut sifter = Sifter::new(&mut self.table.nodes, &live, &roots, self.vars.len());
        let slots = sifter.order.clone();
        let mut by_size = slots.clone();
        by_size.sort_by_key(|&var| std::cmp::Reverse(sifter.tables[var as usize].len()));
        let mut paid = Ok(());
        for round in by_size.chunks(ROUND) {
            let before = sifter.size;
            paid = round.iter().try_for_each(|&var| self.meter.spend(sifter.place(var)));
            if paid.is_err() || 100 * sifter.size > 99 * before {
                break;
            }
        }
        let old_vars = self.vars.clone();
        for (&level, &old_level) in slots.iter().zip(&sifter.order) {
            sifter.tables[old_level as usize]
                .values()
                .for_each(|&node| sifter.nodes[node as usize].var = level);
            self.vars[level as usize] = old_vars[old_level as usize];
            self.levels[old_vars[old_level as usize] as usize] = level;
        }
        self.table.collect(roots.into_iter());
        self.sift_at = (3 * self.table.live()).max(FIRST_SIFT);
        paid
    }
}

struct Sifter<'a> {
    nodes: &'a mut Vec<Node>,
    /// By variable.
    tables: Vec<FxHashMap<(Edge, Edge), u32>>,
    /// The variables that have nodes, from the top down.
    order: Vec<u32>,
    free: Vec<u32>,
    size: usize,
    work: usize,
}

impl<'a> Sifter<'a> {
    fn new(nodes: &'a mut Vec<Node>, live: &[u32], roots: &[Edge], vars: usize) -> Self {
        nodes.iter_mut().for_each(|node| node.link = 0);
        let free = (1..nodes.len() as u32)
            .filter(|&index| nodes[index as usize].var & SEEN == 0)
            .collect();
        let mut tables = vec![FxHashMap::default(); vars];
        roots.iter().for_each(|&root| nodes[root as usize / 2].link += 1);
        for &index in live {
            nodes[index as usize].var &= !SEEN;
            let Node { var, low, high, .. } = nodes[index as usize];
            tables[var as usize].insert((low, high), index);
            [low, high].into_iter().for_each(|child| nodes[child as usize / 2].link += 1);
        }
        let order = (0..vars as u32).filter(|&var| !tables[var as usize].is_empty()).collect();
        Self { nodes, tables, order, free, size: live.len(), work: 0 }
    }

    /// Returns the work done.
    fn place(&mut self, var: u32) -> usize {
        let mut at = self.order.iter().position(|&other| other == var).unwrap_or(0);
        let (mut best, last) = ((self.size, at), self.order.len() - 1);
        let start = at;
        for end in if at < last / 2 { [0, last] } else { [last, 0] } {
            // On the way back nothing is new until the start is passed.
            while at != end
                && (at.abs_diff(end) > start.abs_diff(end) || 10 * self.size < 11 * best.0)
            {
                at = self.step(at, end);
                best = if self.size < best.0 { (self.size, at) } else { best };
            }
        }
        while at != best.1 {
            at = self.step(at, best.1);
        }
        std::mem::take(&mut self.work)
    }

    fn step(&mut self, at: usize, towards: usize) -> usize {
        let next = if towards > at { at + 1 } else { at - 1 };
        self.swap(at.min(next));
        next
    }

    /// Exchanges the variables at `place` and just below.
    fn swap(&mut self, place: usize) {
        let (upper, lower) = (self.order[place], self.order[place + 1]);
        self.order.swap(place, place + 1);
        let tests_lower = |edge: Edge| self.nodes[edge as usize / 2].var == lower;
        let table = &mut self.tables[upper as usize];
        self.work += 10 + table.len();
        let moving: Vec<_> =
            table.extract_if(|&(low, high), _| tests_lower(low) || tests_lower(high)).collect();
        self.work += 12 * moving.len();
        for ((old_low, old_high), index) in moving {
            let [low, high] = [old_low, old_high].map(|edge| match self.nodes[edge as usize / 2] {
                node if node.var == lower => [node.low ^ edge & 1, node.high ^ edge & 1],
                _ => [edge; 2],
            });
            let [low, high] = [0, 1].map(|value| self.acquire(upper, low[value], high[value]));
            let node = &mut self.nodes[index as usize];
            (node.var, node.low, node.high) = (lower, low, high);
            self.tables[lower as usize].insert((low, high), index);
            [old_low, old_high].into_iter().for_each(|edge| self.release(edge));
        }
    }

    /// The function `if var { high } else { low }`, with one more user.
    fn acquire(&mut self, var: u32, low: Edge, high: Edge) -> Edge {
        let flip = high & 1;
        let edge = if low == high {
            low
        } else {
            let (low, high) = (low ^ flip, high ^ flip);
            let index = *self.tables[var as usize].entry((low, high)).or_insert_with(|| {
                let node = Node { var, low, high, link: 0 };
                let index = self.free.pop().unwrap_or(self.nodes.len() as u32);
                self.nodes.resize(self.nodes.len().max(index as usize + 1), node);
                self.nodes[index as usize] = node;
                [low, high].into_iter().for_each(|child| self.nodes[child as usize / 2].link += 1);
                self.size += 1;
                index
            });
            2 * index + flip
        };
        self.nodes[edge as usize / 2].link += 1;
        edge
    }

    fn release(&mut self, edge: Edge) {
        let node = &mut self.nodes[edge as usize / 2];
        node.link -= 1;
        if let (Node { var, low, high, link: 0 }, 2..) = (*node, edge) {
            self.tables[var as usize].remove(&(low, high));
            self.free.push(edge / 2);
            self.size -= 1;
            [low, high].into_iter().for_each(|child| self.release(child));
        }
    }
}
