//! Drives the exploration and the goals' searches, within the limits.

use std::cell::LazyCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::automaton::Automaton;
use super::explore::{Graph, Sighting, Views};
use super::goals::{Goal, Purpose, goals};
use super::product::{Path, Product};
use super::replay::Written;
use super::store::MAX_STATES;
use super::{Failure, Job, Limit, Model, Reader, Report, cycles};

/// The graph is first searched for cycles at this many states, and then at [`GROWTH`] times as many.
const FIRST_SEARCH: usize = 512;
const GROWTH: usize = 8;

pub struct Budget {
    started: Instant,
    time: Duration,
    memory: usize,
    /// What the graph takes.
    taken: usize,
    /// How many goals are being searched for at once.
    searches: AtomicUsize,
}

impl Budget {
    /// Whether a search that takes `bytes` may go on.
    pub fn check(&self, bytes: usize) -> Result<(), Limit> {
        if self.taken.saturating_add(bytes.saturating_mul(self.searches.load(Relaxed)))
            > self.memory
        {
            return Err(Limit::Memory(self.memory));
        }
        if self.started.elapsed() > self.time { Err(Limit::Time(self.time)) } else { Ok(()) }
    }
}

/// What the search comes to, before anything is replayed.
#[derive(Default)]
struct Findings {
    failures: Vec<(Cause, Path)>,
    seen: FxHashSet<(Option<usize>, Path)>,
    limit: Option<Limit>,
    is_complete: bool,
}

#[derive(Clone, Copy)]
enum Cause {
    Breaks(usize),
    Sighted(Sighting),
}

impl Findings {
    fn add(&mut self, cause: Cause, path: Path) {
        let clause = if let Cause::Breaks(clause) = cause { Some(clause) } else { None };
        if self.seen.insert((clause, path.clone())) {
            self.failures.push((cause, path));
        }
    }
}

impl<M: Model, R: Reader<M::State>> Job<'_, M, R> {
    pub fn search(&self, wanted: usize) -> (Report<M>, Graph<M::State>) {
        let goals = goals(self.definition);
        let mut open = Vec::from_iter(goals.iter().enumerate());
        let mut explore = || {
            let has_edges = goals.iter().any(|goal| goal.state.is_none());
            let mut graph = Graph::new(self.checker.model.initial_states(), has_edges);
            (self.explore(&mut graph, &goals, &mut open, wanted), graph)
        };
        // Inside the pool, a round's phases start without a hand-over between threads.
        let (mut findings, graph) =
            match rayon::ThreadPoolBuilder::new().num_threads(self.checker.threads).build() {
                Ok(pool) => pool.install(explore),
                Err(_) => explore(),
            };
        let mut report = Report::new(self.definition, &graph);
        findings.failures.sort_by_key(|(_, path)| path.steps.len());
        let known =
            LazyCell::new(|| (self.checker.model.initial_states(), Written::new(self.definition)));
        for (cause, path) in findings.failures.iter().take(wanted) {
            let failure = match *cause {
                Cause::Breaks(clause) => Failure::Requirement(&self.definition.clauses[clause]),
                Cause::Sighted(Sighting::Misreading(it)) => {
                    Failure::Misreading(it.show(self.definition).to_string())
                }
                Cause::Sighted(_) => Failure::DeadEnd,
            };
            match self.replay(&known, &graph, path, failure) {
                Some(counterexample) => report.counterexamples.push(counterexample),
                None => findings.limit = Some(Limit::Replay),
            }
        }
        report.limit = findings.limit;
        // Nothing is explored beyond a failure, so only a run without one has seen everything.
        if findings.is_complete && findings.failures.is_empty() {
            report.has_no_run = graph.initial.is_empty()
                || open.iter().any(|(_, goal)| goal.purpose == Purpose::Exists);
            for (_, goal) in open.iter().filter(|_| !report.has_no_run) {
                let Purpose::Fires(part) = goal.purpose else { continue };
                let part = &self.definition.parts[part];
                report
                    .unfired
                    .extend(part.trigger.map(|it| (self.definition.clauses[part.clause].name, it)));
            }
        }
        report.demands_triggers = self.checker.demands_triggers;
        (report, graph)
    }

    /// Leaves in `open` the requirements, and the other goals that were not met.
    fn explore(
        &self,
        graph: &mut Graph<M::State>,
        goals: &[Goal],
        open: &mut Vec<(usize, &Goal)>,
        wanted: usize,
    ) -> Findings {
        let (time, memory) = (self.checker.time, self.checker.memory);
        let mut budget =
            Budget { started: Instant::now(), time, memory, taken: 0, searches: 0.into() };
        let (mut findings, mut sightings) = (Findings::default(), Vec::new());
        let (mut expanded, mut next_search, mut next_check) = (0, FIRST_SEARCH, 0);
        loop {
            let count = graph.round(self, open, &mut sightings);
            for (sighting, id) in sightings.drain(..) {
                let cause = match sighting {
                    Sighting::Goal(index) => match goals[index].purpose {
                        Purpose::Breaks(clause) => Cause::Breaks(clause),
                        _ => {
                            open.retain(|goal| goal.0 != index);
                            continue;
                        }
                    },
                    other => Cause::Sighted(other),
                };
                if findings.failures.len() < wanted {
                    let steps = graph.path_to(id).into_iter().map(|id| (id, None));
                    findings.add(cause, Path { steps: steps.collect(), loop_start: None });
                }
            }
            expanded += count;
            let most = self.checker.states.min(MAX_STATES);
            if expanded >= next_check {
                (budget.taken, next_check) =
                    (graph.bytes(), expanded + 1 + expanded.min(4096) / 16);
                findings.limit = budget.check(0).err();
            }
            findings.limit =
                findings.limit.or((expanded as u64 > most).then_some(Limit::States(most)));
            let is_last = count == 0 || findings.limit.is_some();
            if graph.has_edges
                && findings.failures.len() < wanted
                && (is_last || expanded >= next_search)
            {
                self.search_graph(graph, open, wanted, &budget, &mut findings);
                next_search = expanded * GROWTH;
            }
            if findings.failures.len() >= wanted {
                return Findings { limit: None, ..findings };
            } else if count == 0 || findings.limit.is_some() {
                return Findings { is_complete: findings.limit.is_none(), ..findings };
            }
        }
    }

    fn search_graph(
        &self,
        graph: &Graph<M::State>,
        open: &mut Vec<(usize, &Goal)>,
        wanted: usize,
        budget: &Budget,
        findings: &mut Findings,
    ) {
        let views = graph.views.lock().unwrap_or_else(|it| it.into_inner());
        let views: &Views = &views;
        let searched = open
            .par_iter()
            .with_max_len(1)
            .filter(|(_, goal)| goal.state.is_none())
            .map(|&(index, goal)| {
                budget.searches.fetch_add(1, Relaxed);
                let wanted = if matches!(goal.purpose, Purpose::Breaks(_)) { wanted } else { 1 };
                let runs = self.runs(graph, views, goal, wanted, budget);
                budget.searches.fetch_sub(1, Relaxed);
                (index, goal.purpose, runs)
            });
        for (index, purpose, runs) in searched.collect::<Vec<_>>() {
            match (runs, purpose) {
                (Err(limit), _) => findings.limit = findings.limit.or(Some(limit)),
                (Ok(runs), Purpose::Breaks(clause)) => {
                    runs.into_iter().for_each(|it| findings.add(Cause::Breaks(clause), it))
                }
                (Ok(runs), _) => open.retain(|goal| goal.0 != index || runs.is_empty()),
            }
        }
    }

    /// Some runs, or starts of runs, that meet `goal`.
    fn runs(
        &self,
        graph: &Graph<M::State>,
        views: &Views,
        goal: &Goal,
        wanted: usize,
        budget: &Budget,
    ) -> Result<Vec<Path>, Limit> {
        let letters = |levels: &[u64], is_first, memory: &mut [i128], letters: &mut [u64]| {
            self.reader.letters(levels, is_first, memory, letters);
        };
        let mut automaton = Automaton::new(&goal.nodes, self.definition, &letters, views)?;
        let product =
            Product::new(graph, &mut automaton, self.definition.is_finite, wanted, budget)?;
        let mut runs = Vec::from_iter(product.ends.iter().map(|&end| product.path_to(end)));
        if runs.len() < wanted && !self.definition.is_finite {
            runs.extend(cycles::lassos(&product, wanted - runs.len()));
        }
        Ok(runs)
    }
}
