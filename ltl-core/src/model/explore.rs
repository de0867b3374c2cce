//! Breadth-first search of a model's states, a slice of a level at a time.
//!
//! A round has two phases, and neither needs a lock. First each worker expands the next states of
//! its shards while the store is only read, and posts the successors that it does not find there.
//! Then each shard takes in its post, in the order of the senders.

use std::hint::black_box;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::goals::{Goal, Purpose};
use super::store::{self, Id, NONE, SHARDS, Shard};
use super::{Job, Model, NO_TASK, Reader, Tasks};
use crate::monitor::reading::Misreading;

/// How many states of a shard one round expands.
const SLICE: usize = 192;
/// A round of fewer states is not worth waking threads for.
const WORTH_SHARING: usize = 256;
/// How many successors are looked up together.
const BATCH: usize = 48;
const WORKERS: usize = 8;

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: Id,
    pub tasks: Tasks,
}

/// What is kept of the expanded states of one shard, if some goal needs a graph.
#[derive(Default)]
#[repr(align(128))]
struct Expanded {
    count: usize,
    /// How many states it had when the level began.
    level_end: usize,
    /// By place: what the spec sees of the state, whether it is a dead end, and where its edges end.
    states: Vec<(u32, bool, u32)>,
    edges: Vec<Edge>,
}

struct Successor<State> {
    state: State,
    hash: u64,
    parent: Id,
    /// Its place among the edges of the parent's shard.
    edge: u32,
}

/// A shard, and what each worker has posted to it.
type Inbox<'a, State> = (&'a mut Shard<State>, Vec<&'a mut Vec<Successor<State>>>);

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
    /// By shard.
    post: Vec<Vec<Successor<State>>>,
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
    shards: Vec<Shard<State>>,
    expanded: Vec<Expanded>,
    workers: Vec<Worker<State>>,
    pub views: Mutex<Views>,
    pub initial: Vec<Id>,
    pub has_edges: bool,
}

impl<State: Eq + std::hash::Hash + Send + Sync> Graph<State> {
    pub fn new(initial: Vec<State>, has_edges: bool) -> Self {
        let mut shards = Vec::from_iter((0..SHARDS).map(|_| Shard::new()));
        let mut initial = Vec::from_iter(initial.into_iter().map(|state| {
            let hash = store::hash(&state);
            store::id(store::shard_of(hash), shards[store::shard_of(hash)].add(state, hash, NONE))
        }));
        initial.dedup();
        let worker = |_| Worker {
            post: Vec::from_iter((0..SHARDS).map(|_| Vec::new())),
            views: FxHashMap::default(),
            sightings: Vec::new(),
            transitions: 0,
            dead_ends: 0,
        };
        let expanded = Vec::from_iter((0..SHARDS).map(|_| Expanded::default()));
        let workers = Vec::from_iter(
            (0..WORKERS.max(rayon::current_num_threads().next_power_of_two()).min(SHARDS))
                .map(worker),
        );
        Self { shards, expanded, workers, views: Mutex::default(), initial, has_edges }
    }

    pub fn state(&self, id: Id) -> &State {
        let (shard, place) = store::split(id);
        &self.shards[shard].states[place]
    }

    /// A shortest path from an initial state.
    pub fn path_to(&self, id: Id) -> Vec<Id> {
        let parent = |&id: &Id| Some(self.shards[store::split(id).0].parents[store::split(id).1]);
        let mut path = Vec::from_iter(std::iter::successors(Some(id), |id| {
            parent(id).filter(|&it| it != NONE)
        }));
        path.reverse();
        path
    }

    /// If the state has been expanded: its view, whether it is a dead end, and its edges. That of a
    /// dead end leads back to it.
    #[inline]
    pub fn expansion(&self, id: Id) -> Option<(u32, bool, &[Edge])> {
        let (shard, place) = store::split(id);
        let Expanded { states, edges, .. } = &self.expanded[shard];
        let &(view, is_dead_end, end) = states.get(place)?;
        let start = place.checked_sub(1).map_or(0, |before| states[before].2);
        Some((view, is_dead_end, &edges[start as usize..end as usize]))
    }

    /// The expanded states.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let counts = self.expanded.iter().map(|shard| shard.count).enumerate();
        counts.flat_map(|(shard, count)| (0..count).map(move |place| store::id(shard, place)))
    }

    /// Every [`Id`] is less.
    pub fn id_bound(&self) -> usize {
        SHARDS * self.shards.iter().map(|shard| shard.states.len()).max().unwrap_or(0)
    }

    pub fn states(&self) -> u64 {
        self.shards.iter().map(|shard| shard.states.len() as u64).sum()
    }

    pub fn transitions(&self) -> u64 {
        self.workers.iter().map(|worker| worker.transitions).sum()
    }

    pub fn dead_ends(&self) -> u64 {
        self.workers.iter().map(|worker| worker.dead_ends).sum()
    }

    pub fn bytes(&self) -> usize {
        let kept =
            self.expanded.iter().map(|it| size_of_val(&it.states[..]) + size_of_val(&it.edges[..]));
        let views = self.workers.iter().map(|worker| {
            worker.views.len()
                * worker.views.keys().next().map_or(0, |view| 3 * (48 + 8 * view.len()))
        });
        self.shards.iter().map(Shard::bytes).chain(kept).chain(views).sum()
    }

    /// Expands some more states, testing them for the `open` goals. Gives how many, and adds what
    /// it has sighted.
    pub fn round<M: Model<State = State>>(
        &mut self,
        job: &Job<'_, M, impl Reader<State>>,
        open: &[(usize, &Goal)],
        sightings: &mut Vec<(Sighting, Id)>,
    ) -> usize {
        if self.expanded.iter().all(|shard| shard.count == shard.level_end) {
            self.expanded
                .iter_mut()
                .zip(&self.shards)
                .for_each(|(it, shard)| it.level_end = shard.states.len());
        }
        let count = self.expanded.iter().map(|it| SLICE.min(it.level_end - it.count)).sum();
        let (is_shared, share) = (count >= WORTH_SHARING, SHARDS / self.workers.len());
        let Self { shards, expanded, workers, views, has_edges, .. } = self;

        let round = Round { job, open, shards, views, has_edges: *has_edges };
        let expand = |(number, (worker, own)): (usize, (&mut Worker<State>, &mut [Expanded]))| {
            round.expand(worker, own, number * share);
        };
        if is_shared {
            workers.par_iter_mut().zip(expanded.par_chunks_mut(share)).enumerate().for_each(expand);
        } else {
            workers.iter_mut().zip(expanded.chunks_mut(share)).enumerate().for_each(expand);
        }

        let mut inboxes = Vec::from_iter(shards.iter_mut().map(|shard| (shard, Vec::new())));
        for worker in workers.iter_mut() {
            sightings.append(&mut worker.sightings);
            let posts =
                inboxes.iter_mut().zip(&mut worker.post).filter(|(_, post)| !post.is_empty());
            posts.for_each(|((_, inbox), post)| inbox.push(post));
        }
        let take_in = |(number, (shard, inbox)): (usize, Inbox<'_, State>)| {
            let mut targets = Vec::new();
            for post in inbox {
                black_box(post.iter().fold(0, |sum, it| sum ^ shard.warm(it.hash)));
                for Successor { state, hash, parent, edge } in post.drain(..) {
                    let to = store::id(number, shard.add(state, hash, parent));
                    targets.extend(has_edges.then_some((parent, edge, to)));
                }
            }
            targets
        };
        let targets: Vec<_> = match is_shared {
            true => inboxes.into_par_iter().enumerate().map(take_in).collect(),
            false => inboxes.into_iter().enumerate().map(take_in).collect(),
        };
        for (parent, edge, to) in targets.into_iter().flatten() {
            expanded[store::split(parent).0].edges[edge as usize].to = to;
        }
        count
    }
}

/// What the workers of the first phase share.
struct Round<'a, M: Model, R> {
    job: &'a Job<'a, M, R>,
    open: &'a [(usize, &'a Goal)],
    shards: &'a [Shard<M::State>],
    views: &'a Mutex<Views>,
    has_edges: bool,
}

impl<M: Model, R: Reader<M::State>> Round<'_, M, R> {
    fn expand(&self, worker: &mut Worker<M::State>, own: &mut [Expanded], first: usize) {
        let (checker, definition) = (self.job.checker, self.job.definition);
        let (mut actions, mut batch) = (Vec::new(), Vec::new());
        let mut words = Vec::new();
        for (shard, expanded) in (first..).zip(own).filter(|(_, it)| it.count < it.level_end) {
            words.resize(definition.signals.len() + definition.letters, 0);
            let (levels, letters) = words.split_at_mut(definition.signals.len());
            let places = expanded.count..expanded.level_end.min(expanded.count + SLICE);
            expanded.count = places.end;
            for place in places {
                let (id, state) = (store::id(shard, place), &self.shards[shard].states[place]);
                let (goes_on, before) =
                    (self.inspect(worker, id, state, levels, letters), batch.len());
                if goes_on {
                    checker.model.actions(state, &mut actions);
                }
                for action in actions.drain(..) {
                    let Some(state) = checker.model.next_state(state, &action) else { continue };
                    let (hash, edge) = (store::hash(&state), expanded.edges.len() as u32);
                    batch.push(Successor { state, hash, parent: id, edge });
                    if self.has_edges {
                        expanded.edges.push(Edge { to: NONE, tasks: checker.tasks(&action) });
                    }
                }
                let is_dead_end = goes_on && batch.len() == before;
                if is_dead_end {
                    worker.dead_ends += 1;
                    worker
                        .sightings
                        .extend(checker.forbids_dead_ends.then_some((Sighting::DeadEnd, id)));
                    expanded
                        .edges
                        .extend(self.has_edges.then_some(Edge { to: id, tasks: [NO_TASK; 2] }));
                }
                if self.has_edges {
                    let view =
                        self.view(worker, if definition.memory == 0 { letters } else { levels });
                    expanded.states.push((view, is_dead_end, expanded.edges.len() as u32));
                }
                // An allocator is quickest to reuse what was freed a moment ago.
                if batch.len() >= BATCH || std::mem::needs_drop::<M::State>() {
                    self.look_up(worker, &mut batch, expanded);
                }
            }
            self.look_up(worker, &mut batch, expanded);
        }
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
    fn look_up(
        &self,
        worker: &mut Worker<M::State>,
        batch: &mut Vec<Successor<M::State>>,
        expanded: &mut Expanded,
    ) {
        worker.transitions += batch.len() as u64;
        black_box(
            batch
                .iter()
                .fold(0, |sum, it| sum ^ self.shards[store::shard_of(it.hash)].warm(it.hash)),
        );
        for successor in batch.drain(..) {
            let shard = store::shard_of(successor.hash);
            match self.shards[shard].find(&successor.state, successor.hash) {
                Ok(place) if self.has_edges => {
                    expanded.edges[successor.edge as usize].to = store::id(shard, place)
                }
                Ok(_) => {}
                Err(_) => worker.post[shard].push(successor),
            }
        }
    }
}
