//! Breadth-first search of a model's states, a stretch of the queue at a time.
//!
//! In a round, each worker expands its part of the stretch while the store is only read, and keeps
//! the successors that it finds neither there nor among its own. Those are then added in the workers'
//! order, so states get the numbers that one thread would give them, and nothing needs a lock.

use std::hint::black_box;
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::goals::{Goal, Purpose};
use super::store::{self, Id, Index, NONE, Store};
use super::{Job, Model, NO_TASK, Reader, Tasks};
use crate::monitor::reading::Misreading;

/// How many states one round expands. Threads sleep between rounds, and a kernel may wake two on one
/// core and take some milliseconds to part them.
const STRETCH: usize = 32_768;
/// Fewer states are not worth waking a thread for.
const WORTH_SHARING: usize = 128;
/// How many successors are looked up together.
const BATCH: usize = 48;

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: Id,
    pub tasks: Tasks,
}

/// What is kept of the expanded states, if some goal needs a graph.
#[derive(Default)]
struct Expanded {
    /// What the spec sees of each state, whether it is a dead end, and where its edges end.
    states: Vec<(u32, bool, usize)>,
    edges: Vec<Edge>,
}

struct Successor<State> {
    state: State,
    hash: u64,
    parent: Id,
    /// Its place among its worker's edges.
    edge: u32,
}

/// A state that ends a search.
#[derive(Clone, Copy)]
pub enum Sighting {
    /// By the goal's index.
    Goal(usize),
    DeadEnd,
    Misreading(Misreading),
}

#[repr(align(128))]
struct Worker<State> {
    /// The round's new states. Until they are added, its edges number them on from the store's.
    found: Vec<Successor<State>>,
    index: Index,
    expanded: Expanded,
    views: FxHashMap<Box<[u64]>, u32>,
    sightings: Vec<(Sighting, Id)>,
    transitions: u64,
    dead_ends: u64,
}

/// Numbers what the spec sees of states: their letters or, if it has `prev`, their levels.
#[derive(Default)]
pub struct Views {
    numbers: FxHashMap<Box<[u64]>, u32>,
    pub all: Vec<Box<[u64]>>,
}

/// The part of a model that has been explored.
pub struct Graph<State> {
    store: Store<State>,
    /// The states before this one have been expanded.
    next: usize,
    expanded: Expanded,
    workers: Vec<Worker<State>>,
    pub views: Mutex<Views>,
    pub initial: Vec<Id>,
    pub has_edges: bool,
}

impl<State: Eq + std::hash::Hash + Send + Sync> Graph<State> {
    pub fn new(initial: Vec<State>, has_edges: bool) -> Self {
        let mut store = Store::new();
        for state in initial {
            let hash = store::hash(&state);
            store.add(state, hash, NONE);
        }
        store.settle(false);
        let initial = Vec::from_iter(0..store.states.len() as Id);
        let worker = |_| Worker {
            found: Vec::new(),
            index: Index::default(),
            expanded: Expanded::default(),
            views: FxHashMap::default(),
            sightings: Vec::new(),
            transitions: 0,
            dead_ends: 0,
        };
        let workers = Vec::from_iter((0..rayon::current_num_threads()).map(worker));
        let (expanded, views) = Default::default();
        Self { store, next: 0, expanded, workers, views, initial, has_edges }
    }

    pub fn state(&self, id: Id) -> &State {
        &self.store.states[id as usize]
    }

    /// A shortest path from an initial state.
    pub fn path_to(&self, id: Id) -> Vec<Id> {
        let parent = |&id: &Id| Some(self.store.parents[id as usize]).filter(|&it| it != NONE);
        let mut path = Vec::from_iter(std::iter::successors(Some(id), parent));
        path.reverse();
        path
    }

    /// If the state has been expanded: its view, whether it is a dead end, and its edges. That of a
    /// dead end leads back to it.
    #[inline]
    pub fn expansion(&self, id: Id) -> Option<(u32, bool, &[Edge])> {
        let Expanded { states, edges } = &self.expanded;
        let &(view, is_dead_end, end) = states.get(id as usize)?;
        let start = id.checked_sub(1).map_or(0, |before| states[before as usize].2);
        Some((view, is_dead_end, &edges[start..end]))
    }

    /// The expanded states, the nearest first.
    pub fn ids(&self) -> Range<Id> {
        0..self.next as Id
    }

    /// Every [`Id`] is less.
    pub fn states(&self) -> u64 {
        self.store.states.len() as u64
    }

    pub fn transitions(&self) -> u64 {
        self.workers.iter().map(|worker| worker.transitions).sum()
    }

    pub fn dead_ends(&self) -> u64 {
        self.workers.iter().map(|worker| worker.dead_ends).sum()
    }

    pub fn bytes(&self) -> usize {
        let kept = size_of_val(&self.expanded.states[..]) + size_of_val(&self.expanded.edges[..]);
        let views = &self.views.lock().unwrap_or_else(|it| it.into_inner()).all;
        let each = views.first().map_or(0, |view| 4 * (48 + size_of_val(&view[..])));
        self.store.bytes() + kept + views.len() * each
    }

    /// Expands some more states, testing them for the `open` goals. Gives how many, and adds what
    /// it has sighted.
    pub fn round<M: Model<State = State>>(
        &mut self,
        job: &Job<'_, M, impl Reader<State>>,
        open: &[(usize, &Goal)],
        sightings: &mut Vec<(Sighting, Id)>,
    ) -> usize {
        let Self { store, next, expanded, workers, views, has_edges, .. } = self;
        let (start, settled) = (*next, store.states.len());
        *next = settled.min(start + STRETCH);
        let share = (*next - start).div_ceil(workers.len()).max(WORTH_SHARING);
        let workers = &mut workers[..(*next - start).div_ceil(share)];
        let round = Round { job, open, store, views, has_edges: *has_edges };
        workers.par_iter_mut().enumerate().for_each(|(number, worker)| {
            let first = start + number * share;
            round.expand(worker, first..(first + share).min(*next));
        });

        let mut ids = Vec::new();
        for worker in workers.iter_mut() {
            sightings.append(&mut worker.sightings);
            ids.clear();
            ids.extend(worker.found.drain(..).map(|it| store.add(it.state, it.hash, it.parent)));
            let Expanded { states, edges } = &mut worker.expanded;
            let before = expanded.edges.len();
            expanded.states.extend(states.drain(..).map(|it| (it.0, it.1, before + it.2)));
            expanded.edges.extend(edges.drain(..).map(|edge| {
                let to = (edge.to as usize).checked_sub(settled).map_or(edge.to, |new| ids[new]);
                Edge { to, ..edge }
            }));
        }
        store.settle(workers.len() > 1);
        *next - start
    }
}

/// What the workers share.
struct Round<'a, M: Model, R> {
    job: &'a Job<'a, M, R>,
    open: &'a [(usize, &'a Goal)],
    store: &'a Store<M::State>,
    views: &'a Mutex<Views>,
    has_edges: bool,
}

impl<M: Model, R: Reader<M::State>> Round<'_, M, R> {
    fn expand(&self, worker: &mut Worker<M::State>, ids: Range<usize>) {
        let (checker, definition) = (self.job.checker, self.job.definition);
        let (mut actions, mut batch) = (Vec::new(), Vec::new());
        let mut words = vec![0; definition.signals.len() + definition.letters];
        let (levels, letters) = words.split_at_mut(definition.signals.len());
        for (id, state) in (ids.start as Id..).zip(&self.store.states[ids]) {
            let (goes_on, before) = (self.inspect(worker, id, state, levels, letters), batch.len());
            if goes_on {
                checker.model.actions(state, &mut actions);
            }
            let edges = &mut worker.expanded.edges;
            for action in actions.drain(..) {
                let Some(state) = checker.model.next_state(state, &action) else { continue };
                let (hash, edge) = (store::hash(&state), edges.len() as u32);
                batch.push(Successor { state, hash, parent: id, edge });
                if self.has_edges {
                    edges.push(Edge { to: NONE, tasks: checker.tasks(&action) });
                }
            }
            let is_dead_end = goes_on && batch.len() == before;
            if is_dead_end {
                edges.extend(self.has_edges.then_some(Edge { to: id, tasks: [NO_TASK; 2] }));
                worker.dead_ends += 1;
                worker
                    .sightings
                    .extend(checker.forbids_dead_ends.then_some((Sighting::DeadEnd, id)));
            }
            if self.has_edges {
                let view = self.view(worker, if definition.memory == 0 { letters } else { levels });
                worker.expanded.states.push((view, is_dead_end, worker.expanded.edges.len()));
            }
            // An allocator is quickest to reuse what was freed a moment ago.
            if batch.len() >= BATCH || std::mem::needs_drop::<M::State>() {
                self.look_up(worker, &mut batch);
            }
        }
        self.look_up(worker, &mut batch);
        worker.index.clear();
    }

    /// Reads the state. Says whether to go on from it, which after a failure would only repeat that.
    #[inline]
    fn inspect(
        &self,
        worker: &mut Worker<M::State>,
        id: Id,
        state: &M::State,
        levels: &mut [u64],
        letters: &mut [u64],
    ) -> bool {
        if let Err(misreading) = self.job.reader.levels(state, levels) {
            worker.sightings.push((Sighting::Misreading(misreading), id));
            levels.fill(0);
            return false;
        }
        if self.job.definition.memory == 0 {
            self.job.reader.letters(levels, true, &mut [], letters);
        }
        let mut goes_on = true;
        for &(index, goal) in self.open {
            if goal.state.is_some_and(|(bit, truth)| {
                (letters[bit as usize / 64] >> (bit % 64) & 1 == 1) == truth
            }) {
                worker.sightings.push((Sighting::Goal(index), id));
                goes_on &= !matches!(goal.purpose, Purpose::Breaks(_));
            }
        }
        goes_on
    }

    fn view(&self, worker: &mut Worker<M::State>, view: &[u64]) -> u32 {
        if let Some(&number) = worker.views.get(view) {
            return number;
        }
        let Views { numbers, all } = &mut *self.views.lock().unwrap_or_else(|it| it.into_inner());
        let number = *numbers.entry(view.into()).or_insert_with(|| {
            all.push(view.into());
            all.len() as u32 - 1
        });
        worker.views.insert(view.into(), number);
        number
    }

    #[inline]
    fn look_up(&self, worker: &mut Worker<M::State>, batch: &mut Vec<Successor<M::State>>) {
        worker.transitions += batch.len() as u64;
        let (Worker { found, index, expanded, .. }, store) = (worker, self.store);
        black_box(batch.iter().fold(0, |sum, it| sum ^ store.warm(it.hash)));
        for successor in batch.drain(..) {
            let (hash, edge) = (successor.hash, successor.edge as usize);
            let to = store.find(&successor.state, hash).unwrap_or_else(|| {
                let own = index.find(hash, |at| found[at].state == successor.state);
                let own = own.unwrap_or_else(|| {
                    index.insert(hash, found.len() as Id);
                    found.push(successor);
                    found.len() as Id - 1
                });
                store.states.len() as Id + own
            });
            if self.has_edges {
                expanded.edges[edge].to = to;
            }
        }
    }
}
