//! Fair, accepting cycles of a product.
//!
//! Components are found by Tarjan's algorithm. Strong fairness is a Streett condition, so a component
//! in which a task is possible and never acts loses the nodes where it is, and is split again
//! (Lichtenstein and Pnueli, 1985).

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::only;
use super::product::{Arc, Path, Product};

/// In place of a node's number in the search, once it is in a component or outside the search.
const DONE: u32 = u32::MAX;

/// What keeps the arcs walked so far from making a fair, accepting cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Debts {
    /// The eventualities that every arc has put off.
    put_off: u64,
    /// The weak tasks that were possible throughout, and have not acted.
    neglected: u64,
    /// The strong tasks that were possible somewhere, and those that have acted.
    possible: u64,
    acted: u64,
}

impl Debts {
    const START: Self = Self { put_off: u64::MAX, neglected: u64::MAX, possible: 0, acted: 0 };

    #[inline]
    fn after(self, product: &Product, [weak, strong]: [u64; 2], arc: Arc) -> Self {
        Self {
            put_off: self.put_off & product.put_off(arc),
            neglected: self.neglected & weak & !only(arc.tasks[0]),
            possible: self.possible | strong,
            acted: self.acted | only(arc.tasks[1]),
        }
    }

    fn starved(self) -> u64 {
        self.possible & !self.acted
    }

    fn is_clear(self) -> bool {
        self.put_off | self.neglected | self.starved() == 0
    }
}

/// Up to `wanted` different lassos, those with the shortest stems first.
pub fn lassos(product: &Product, wanted: usize) -> Vec<Path> {
    let count = product.nodes.len();
    let mut search = Search { product, numbers: vec![0; count], members: vec![0; count], marks: 0 };
    let (mut regions, mut fair) = (vec![Vec::from_iter(0..count as u32)], Vec::new());
    while let Some(region) = regions.pop() {
        search.components(&region, |search, component| {
            let (mark, debts) = search.judge(component);
            if debts.is_clear() {
                fair.extend(component.iter().map(|&node| (node, mark)));
            } else if debts.put_off | debts.neglected == 0 {
                let is_kept = |&node: &u32| product.possible(node)[1] & debts.starved() == 0;
                regions.push(component.iter().copied().filter(is_kept).collect());
            }
        });
    }
    fair.sort_unstable();
    // The nearest node may lie on long cycles only, so a few more are tried.
    let tried = if fair.len() < 10_000 { 4 * wanted + 4 } else { 2 * wanted - 1 };
    let mut seen = FxHashSet::default();
    let lassos = fair.iter().take(tried).map(|&(entry, mark)| search.lasso(entry, mark));
    let mut lassos = Vec::from_iter(lassos.filter(|lasso| seen.insert(lasso.clone())));
    lassos.sort_by_key(|lasso| lasso.steps.len());
    lassos.truncate(wanted);
    lassos
}

struct Search<'a> {
    product: &'a Product,
    /// By node, the least number in the search that it is known to reach; 0 before it is visited.
    numbers: Vec<u32>,
    /// By node, the mark of the last component that it was judged in.
    members: Vec<u32>,
    marks: u32,
}

impl Search<'_> {
    /// Calls `found` on each component of `region` that has a cycle. All other nodes are [`DONE`].
    fn components(&mut self, region: &[u32], mut found: impl FnMut(&mut Self, &[u32])) {
        let product = self.product;
        region.iter().for_each(|&node| self.numbers[node as usize] = 0);
        // A frame is a node, its own number, and how many of its arcs have been followed.
        let (mut frames, mut open) = (Vec::<(u32, u32, u32)>::new(), Vec::new());
        for &root in region {
            let mut next = (self.numbers[root as usize] == 0).then_some(root);
            loop {
                if let Some(node) = next.take() {
                    open.push(node);
                    self.numbers[node as usize] = open.len() as u32;
                    frames.push((node, open.len() as u32, 0));
                }
                let Some((node, own, followed)) = frames.last_mut() else { break };
                let mut low = self.numbers[*node as usize];
                for arc in &product.arcs(*node)[*followed as usize..] {
                    match self.numbers[arc.to as usize] {
                        0 => next = Some(arc.to),
                        number => (low, *followed) = (low.min(number), *followed + 1),
                    }
                    if next.is_some() {
                        break;
                    }
                }
                self.numbers[*node as usize] = low;
                if next.is_some() {
                    continue;
                }
                if low == *own {
                    let component = &open[low as usize - 1..];
                    component.iter().for_each(|&node| self.numbers[node as usize] = DONE);
                    if component.len() > 1 || product.arcs(*node).iter().any(|arc| arc.to == *node)
                    {
                        found(self, component);
                    }
                    open.truncate(low as usize - 1);
                }
                frames.pop();
            }
        }
    }

    /// Gives the component a mark, and what is left after all its arcs.
    fn judge(&mut self, component: &[u32]) -> (u32, Debts) {
        self.marks += 1;
        component.iter().for_each(|&node| self.members[node as usize] = self.marks);
        let mut debts = Debts::START;
        for &node in component {
            let possible = self.product.possible(node);
            for arc in self.inside(node, self.marks) {
                debts = debts.after(self.product, possible, arc);
            }
        }
        (self.marks, debts)
    }

    fn inside(&self, node: u32, mark: u32) -> impl Iterator<Item = Arc> {
        self.product
            .arcs(node)
            .iter()
            .copied()
            .filter(move |arc| self.members[arc.to as usize] == mark)
    }

    /// Walks to the nearest arc that pays a debt, again and again, and then back to `entry`.
    fn lasso(&self, entry: u32, mark: u32) -> Path {
        let (product, mut path) = (self.product, self.product.path_to(entry));
        path.steps.pop();
        let (start, mut at, mut debts) = (path.steps.len(), entry, Debts::START);
        while at != entry || !debts.is_clear() {
            let is_wanted = |possible, arc: Arc| {
                let later = debts.after(product, possible, arc);
                let pays = (later.put_off, later.neglected) != (debts.put_off, debts.neglected);
                if debts.is_clear() {
                    arc.to == entry
                } else {
                    pays || later.acted & debts.starved() != 0
                }
            };
            for arc in self.walk(at, mark, is_wanted) {
                path.steps.push((product.nodes[at as usize].state, Some(arc.tasks)));
                (debts, at) = (debts.after(product, product.possible(at), arc), arc.to);
            }
        }
        shorten(path, start)
    }

    /// The fewest arcs from `from` of which the last is wanted. A fair component always has one.
    fn walk(&self, from: u32, mark: u32, is_wanted: impl Fn([u64; 2], Arc) -> bool) -> Vec<Arc> {
        let (mut came_by, mut queue) =
            (FxHashMap::from_iter([(from, None)]), VecDeque::from([from]));
        while let Some(node) = queue.pop_front() {
            let possible = self.product.possible(node);
            for arc in self.inside(node, mark) {
                if is_wanted(possible, arc) {
                    let back = std::iter::successors(Some((node, arc)), |(node, _)| came_by[node]);
                    let mut arcs = Vec::from_iter(back.map(|(_, arc)| arc));
                    arcs.reverse();
                    return arcs;
                }
                came_by.entry(arc.to).or_insert_with(|| {
                    queue.push_back(arc.to);
                    Some((node, arc))
                });
            }
        }
        unreachable!("the arcs of a fair component pay every debt")
    }
}

/// The same run, less the turns of the loop that only the automaton needed.
fn shorten(Path { mut steps, .. }: Path, mut start: usize) -> Path {
    let cycle = &steps[start..];
    let repeats = |&period: &usize| {
        cycle.len().is_multiple_of(period) && cycle[period..] == cycle[..cycle.len() - period]
    };
    steps.truncate(start + (1..cycle.len()).find(repeats).unwrap_or(cycle.len()));
    while start > 0 && steps[start - 1].0 == steps[steps.len() - 1].0 {
        start -= 1;
        steps.swap_remove(start);
    }
    Path { steps, loop_start: Some(start) }
}
