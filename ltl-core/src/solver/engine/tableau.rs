//! An on-the-fly tableau: a SAT solver lists each state's steps (Li, Zhu, Pu and Vardi, 2015), and
//! Couvreur's search (1999) looks among them for a cycle on which no wait goes on for ever.
//!
//! A step is never listed after one that passes on and waits for no more than it does. A finished
//! component is a lemma, and is forgotten. Invariant: every node kept can reach the current path.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Answer;
use super::stepper::{Cube, Start, Step, Stepper, Terms};
use crate::solver::backend::{Lit, Sat};
use crate::solver::encoding::obligations::{FactId, System};
use crate::solver::meter::{Meter, Stop};

pub(crate) fn search<S: Sat>(
    system: &System,
    start: Start,
    meter: &mut Meter<'_>,
) -> Result<Answer, Stop> {
    let stepper = Stepper::<S>::new(system, start, meter)?;
    let mut tableau = Tableau {
        stepper,
        graph: Graph::default(),
        path: Vec::new(),
        roots: Vec::new(),
        cores: Vec::new(),
    };
    let mut step = Step { target: tableau.stepper.initial.clone(), ..Step::default() };
    tableau.graph.add_edge(0, 0, &step);
    tableau.enter(&step.target);
    let (mut state, mut prefer, mut counted) = (Vec::new(), Vec::new(), 0);
    while let Some(&Visit { node, switch, .. }) = tableau.path.last() {
        state.clear();
        state.extend_from_slice(tableau.graph.states.get(node));
        // Serve first what has been waiting on the way here.
        prefer.retain(|lit: &Lit| {
            step.waits.iter().any(|&wait| !system.waits[wait as usize].1 == *lit)
        });
        for lit in step.waits.iter().map(|&wait| !system.waits[wait as usize].1) {
            if !prefer.contains(&lit) {
                prefer.push(lit);
            }
        }
        meter.spend(20 + state.len() + prefer.len().pow(2) / 16)?;
        if !tableau.stepper.can_leave(
            &state,
            Terms { switch, prefer: &prefer, also: &[] },
            meter,
        )? {
            tableau.stepper.keep_blamed(&mut state);
            tableau.leave(Cube::new(state.clone()), meter)?;
            continue;
        }
        tableau.stepper.read(&mut step)?;
        if let Some((edges, loop_start)) = tableau.follow(node, &step) {
            return tableau
                .stepper
                .witness(edges.iter().map(|&edge| tableau.graph.inputs.get(edge)), loop_start);
        }
        if tableau.has_no_choice() {
            meter.note_gain();
        }
        meter.resize(&mut counted, tableau.graph.bytes())?;
    }
    Ok(tableau.stepper.refutation())
}

/// Lists of numbers, end to end.
#[derive(Default)]
struct Lists {
    items: Vec<u32>,
    ends: Vec<u32>,
}

impl Lists {
    fn push(&mut self, list: &[u32]) {
        self.items.extend_from_slice(list);
        self.ends.push(self.items.len() as u32);
    }

    fn start(&self, index: u32) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before as usize] as usize)
    }

    fn get(&self, index: u32) -> &[u32] {
        &self.items[self.start(index)..self.ends[index as usize] as usize]
    }

    fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    fn truncate(&mut self, count: u32) {
        self.items.truncate(self.start(count));
        self.ends.truncate(count as usize);
    }
}

/// Nodes and edges in order of discovery. Edge 0 only stands for the way into node 0.
#[derive(Default)]
struct Graph {
    states: Lists,
    by_hash: FxHashMap<u64, u32>,
    /// Source and target.
    edges: Vec<(u32, u32)>,
    waits: Lists,
    inputs: Lists,
}

impl Graph {
    fn bytes(&self) -> usize {
        4 * (self.states.items.len() + self.waits.items.len() + self.inputs.items.len())
            + 90 * self.edges.len()
    }

    /// The place of `state` in the table: the first from its hash on that holds no other state.
    fn slot(&self, state: &[FactId]) -> u64 {
        let mut slot = FxBuildHasher.hash_one(state);
        while self.by_hash.get(&slot).is_some_and(|&node| self.states.get(node) != state) {
            slot = slot.wrapping_add(1);
        }
        slot
    }

    fn add_edge(&mut self, source: u32, target: u32, step: &Step) -> u32 {
        self.edges.push((source, target));
        self.waits.push(&step.waits);
        self.inputs.push(&step.inputs);
        self.edges.len() as u32 - 1
    }

    /// Forgets `node` and `edge`, and all that came after them.
    fn truncate(&mut self, node: u32, edge: u32) {
        for forgotten in (node..self.states.count()).rev() {
            self.by_hash.remove(&self.slot(self.states.get(forgotten)));
        }
        self.states.truncate(node);
        self.edges.truncate(edge as usize);
        self.waits.truncate(edge);
        self.inputs.truncate(edge);
    }

    /// A cycle from `root`, on the edges after `entry`, that no wait lasts through.
    fn fair_cycle(&self, root: u32, entry: u32) -> Vec<u32> {
        let mut edges: Vec<u32> = (entry + 1..self.edges.len() as u32).collect();
        edges.sort_by_key(|&edge| self.edges[edge as usize].0);
        let mut cycle = self.shortest(&edges, root, |_| true);
        let mut lasting = self.waits.get(cycle[0]).to_vec();
        loop {
            let here = self.edges[cycle[cycle.len() - 1] as usize].1;
            let more = match lasting.first() {
                Some(wait) => {
                    self.shortest(&edges, here, |edge| !self.waits.get(edge).contains(wait))
                }
                None if here == root => return cycle,
                None => self.shortest(&edges, here, |edge| self.edges[edge as usize].1 == root),
            };
            more.iter()
                .for_each(|&edge| lasting.retain(|wait| self.waits.get(edge).contains(wait)));
            cycle.extend(more);
        }
    }

    /// The fewest of `edges`, which are in order of source, from node `from` through a `wanted` one.
    fn shortest(&self, edges: &[u32], from: u32, wanted: impl Fn(u32) -> bool) -> Vec<u32> {
        let source = |edge: u32| self.edges[edge as usize].0;
        let mut entered_by = vec![0; self.states.count() as usize];
        let mut queue = VecDeque::from([from]);
        while let Some(node) = queue.pop_front() {
            let first = edges.partition_point(|&edge| source(edge) < node);
            for &edge in edges[first..].iter().take_while(|&&edge| source(edge) == node) {
                if wanted(edge) {
                    let before = |&edge: &u32| {
                        (source(edge) != from).then(|| entered_by[source(edge) as usize])
                    };
                    let mut path: Vec<_> = std::iter::successors(Some(edge), before).collect();
                    path.reverse();
                    return path;
                }
                let target = self.edges[edge as usize].1;
                if entered_by[target as usize] == 0 {
                    entered_by[target as usize] = edge;
                    queue.push_back(target);
                }
            }
        }
        unreachable!("the component is strongly connected and has such an edge")
    }
}

#[derive(Clone, Copy)]
struct Visit {
    node: u32,
    entry: u32,
    /// Forbids the steps already listed.
    switch: Option<Lit>,
}

/// The first node of a component.
struct Root {
    node: u32,
    entry: u32,
}

struct Tableau<'a, S> {
    stepper: Stepper<'a, S>,
    graph: Graph,
    path: Vec<Visit>,
    /// With the waits that all the component's edges share, if it has edges.
    roots: Vec<(Root, Option<Box<[u32]>>)>,
    /// For each finished node that is kept, the facts that leave it no other step.
    cores: Vec<(u32, Cube)>,
}

impl<S: Sat> Tableau<'_, S> {
    /// Whether it is far along one run and has hardly ever turned back, as on a counter. No other
    /// engine can find so long a trace any faster.
    fn has_no_choice(&self) -> bool {
        let setbacks = self.graph.edges.len() - self.path.len() + self.stepper.dead_count();
        self.path.len() > 2000 + 20 * setbacks && !self.stepper.system.is_cut
    }

    /// Starts on a new state, by the edge added last.
    fn enter(&mut self, state: &[FactId]) {
        let (node, entry) = (self.graph.states.count(), self.graph.edges.len() as u32 - 1);
        self.graph.by_hash.insert(self.graph.slot(state), node);
        self.graph.states.push(state);
        self.path.push(Visit { node, entry, switch: None });
        self.roots.push((Root { node, entry }, None));
    }

    /// Takes a step from the current node. Returns the edges of a witness and its loop, if that makes one.
    fn follow(&mut self, node: u32, step: &Step) -> Option<(Vec<u32>, Option<usize>)> {
        let known = self.graph.by_hash.get(&self.graph.slot(&step.target)).copied();
        let edge = self.graph.add_edge(node, known.unwrap_or(self.graph.states.count()), step);
        if self.stepper.system.is_finite() && step.waits.is_empty() {
            return Some((
                self.path[1..].iter().map(|visit| visit.entry).chain([edge]).collect(),
                None,
            ));
        }
        let Some(target) = known else {
            self.enter(&step.target);
            return None;
        };
        let mut lasting = step.waits.clone();
        while let Some((root, shared)) = self.roots.pop() {
            lasting.retain(|wait| shared.as_ref().is_none_or(|shared| shared.contains(wait)));
            if root.node > target {
                lasting.retain(|wait| self.graph.waits.get(root.entry).contains(wait));
            } else if lasting.is_empty() {
                let stem = self.path[1..].iter().take_while(|visit| visit.node <= root.node);
                let mut edges: Vec<_> = stem.map(|visit| visit.entry).collect();
                let loop_start = edges.len();
                edges.extend(self.graph.fair_cycle(root.node, root.entry));
                return Some((edges, Some(loop_start)));
            } else {
                self.roots.push((root, Some(lasting.into())));
                break;
            }
        }
        self.cross_off(edge);
        None
    }

    /// Forbids the current node `edge`, and every step that is no better.
    fn cross_off(&mut self, edge: u32) {
        let Some(visit) = self.path.last_mut() else { return };
        let switch = *visit.switch.get_or_insert_with(|| self.stepper.sat.new_var(0));
        let system = self.stepper.system;
        let waits = self.graph.waits.get(edge).iter().map(|&wait| !system.waits[wait as usize].1);
        self.stepper.forbid(
            self.graph.states.get(self.graph.edges[edge as usize].1),
            waits.chain([!switch]),
        );
    }

    /// Finishes the current node, whose facts in `core` have no step but those crossed off.
    fn leave(&mut self, core: Cube, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let Some(Visit { node, entry, switch }) = self.path.pop() else { return Ok(()) };
        switch.into_iter().for_each(|switch| self.stepper.sat.add(&[!switch]));
        self.cores.push((node, core));
        let Some((_, shared)) = self.roots.pop_if(|(root, _)| root.node == node) else {
            self.cross_off(entry);
            return Ok(());
        };
        let first = self
            .cores
            .iter()
            .rposition(|(finished, _)| *finished < node)
            .map_or(0, |last| last + 1);
        self.graph.truncate(node, entry);
        self.stepper.bury(
            self.cores.drain(first..).map(|(_, core)| core),
            shared.map(|shared| shared[0]),
            meter,
        )
    }
}
