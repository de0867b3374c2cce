//! Model checking: holds every run of a state machine to an `ltl!` spec.
//!
//! The machine's states are explored breadth first on all cores, and stored exactly. An invariant is
//! tested on each state as it is reached. For anything else the edges are kept too, and each time the
//! graph has grown eightfold its product with an automaton is searched for a fair cycle. So the user's
//! code runs once for a state, however many properties there are, and a failure is found early.

#[cfg(feature = "stateright")]
mod adapter;
mod automaton;
mod cycles;
mod explore;
mod goals;
mod localise;
mod product;
mod replay;
mod report;
mod search;
mod store;
#[cfg(all(test, feature = "full"))]
mod tests;

use std::fmt::Debug;
use std::hash::Hash;
use std::time::Duration;

#[cfg(feature = "stateright")]
pub use adapter::Stateright;
pub use report::{Counterexample, Failure, Limit, Report};

use crate::locate::Spectrum;
use crate::monitor::definition::Definition;
use crate::monitor::reading::Misreading;
use crate::monitor::{Observe, Specification};

/// A state machine. Its methods must give the same answers each time.
pub trait Model: Sync {
    /// Equal states have the same future.
    type State: Clone + Eq + Hash + Debug + Send + Sync;
    /// One thing that can happen.
    type Action: Clone + PartialEq + Debug;

    /// Where a run can start.
    fn initial_states(&self) -> Vec<Self::State>;

    /// Adds what can happen in `state` to `actions`, which is empty.
    fn actions(&self, state: &Self::State, actions: &mut Vec<Self::Action>);

    /// Where `action` leads, unless it turns out not to be possible.
    fn next_state(&self, state: &Self::State, action: &Self::Action) -> Option<Self::State>;

    /// A checker of this model, with no fairness and the default limits.
    fn checker(&self) -> Checker<'_, Self>
    where
        Self: Sized,
    {
        Checker {
            model: self,
            tasks: [None, None],
            forbids_dead_ends: false,
            demands_triggers: false,
            wanted: 1,
            threads: 0,
            time: Duration::from_secs(300),
            memory: 4 << 30,
            states: u64::MAX,
        }
    }
}

/// How many tasks each kind of fairness can have.
pub const MAX_TASKS: usize = 64;

type TaskOf<'a, Action> = Box<dyn Fn(&Action) -> Option<usize> + Sync + 'a>;

/// Which runs of a model count, and what the search may cost.
#[must_use = "nothing is checked until `assert` or `check` is called"]
pub struct Checker<'a, M: Model> {
    model: &'a M,
    /// For weak and for strong fairness.
    tasks: [Option<TaskOf<'a, M::Action>>; 2],
    forbids_dead_ends: bool,
    demands_triggers: bool,
    wanted: usize,
    threads: usize,
    time: Duration,
    memory: usize,
    states: u64,
}

impl<'a, M: Model> Checker<'a, M> {
    /// Counts only runs in which no task stays possible for ever without acting. `task` gives the
    /// number of an action's task, below [`MAX_TASKS`], or `None` for an action that may be put off.
    pub fn weak_fairness(mut self, task: impl Fn(&M::Action) -> Option<usize> + Sync + 'a) -> Self {
        self.tasks[0] = Some(Box::new(task));
        self
    }

    /// Counts only runs in which every task that is possible again and again acts again and again.
    pub fn strong_fairness(
        mut self,
        task: impl Fn(&M::Action) -> Option<usize> + Sync + 'a,
    ) -> Self {
        self.tasks[1] = Some(Box::new(task));
        self
    }

    /// Makes a state in which nothing can happen a failure. Otherwise it repeats for ever under
    /// `ltl`, and is where a run ends under `ltlf`.
    pub fn forbid_dead_ends(self) -> Self {
        Self { forbids_dead_ends: true, ..self }
    }

    /// Makes a trigger that never fires a failure, and not only a remark.
    pub fn demand_triggers(self) -> Self {
        Self { demands_triggers: true, ..self }
    }

    /// Goes on until there are this many different counterexamples. The default is 1.
    pub fn counterexamples(self, count: usize) -> Self {
        Self { wanted: count.max(1), ..self }
    }

    /// The default is one a core. The report does not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The default is five minutes.
    pub fn time_limit(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// In bytes; the default is 4 GiB. What states hold on the heap is estimated from what they hash.
    pub fn memory_limit(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// Gives up once there are more states than this.
    pub fn state_limit(self, states: u64) -> Self {
        Self { states, ..self }
    }

    /// Holds each run that is fair and meets the assumptions of `S` to its requirements.
    #[must_use = "a check that is not looked at passes whatever it found; use `assert`"]
    pub fn check<S: Specification + Observe<M::State>>(&self) -> Report<M> {
        let report = self.bind::<S>().search(self.wanted).0;
        if crate::locate::is_recording() && !report.counterexamples.is_empty() {
            crate::locate::record(&self.spectrum::<S>(localise::COUNTEREXAMPLES));
        }
        report
    }

    /// Like [`check`](Self::check).
    ///
    /// # Panics
    ///
    /// Unless every requirement is shown to hold, with the report.
    #[track_caller]
    pub fn assert<S: Specification + Observe<M::State>>(&self) -> Report<M> {
        let report = self.check::<S>();
        assert!(report.is_ok(), "{report}");
        report
    }

    /// What up to this many counterexamples, and some passing runs, touch in `#[traced]` code.
    pub fn spectrum<S: Specification + Observe<M::State>>(
        &self,
        counterexamples: usize,
    ) -> Spectrum {
        self.bind::<S>().spectrum(counterexamples)
    }

    fn bind<S: Specification + Observe<M::State>>(&self) -> Job<'_, M, impl Reader<M::State>> {
        let read = |state: &M::State, levels: &mut [u64]| {
            S::observe(S::PROPERTY.definition, state, levels)
        };
        let letters = |levels: &[u64], is_first, memory: &mut [i128], letters: &mut [u64]| {
            (S::PROPERTY.letters)(levels, is_first, memory, letters);
        };
        Job { checker: self, definition: S::PROPERTY.definition, reader: (read, letters) }
    }

    /// The weak and the strong task of `action`.
    #[inline]
    fn tasks(&self, action: &M::Action) -> Tasks {
        self.tasks.each_ref().map(|task| match task.as_ref().and_then(|task| task(action)) {
            Some(task) => {
                assert!(task < MAX_TASKS, "task {task} is past the limit of {MAX_TASKS} tasks");
                task as u8
            }
            None => NO_TASK,
        })
    }

    /// Each action that is possible in `state`, and where it leads.
    fn steps(&self, state: &M::State) -> Vec<(M::Action, M::State)> {
        let mut actions = Vec::new();
        self.model.actions(state, &mut actions);
        let step = |action| self.model.next_state(state, &action).map(|next| (action, next));
        actions.into_iter().filter_map(step).collect()
    }
}

/// An action's weak and strong task.
type Tasks = [u8; 2];
const NO_TASK: u8 = u8::MAX;

/// The set with just this task.
fn only(task: u8) -> u64 {
    1u64.checked_shl(task.into()).unwrap_or(0)
}

/// How a spec looks at states: as [`Observe::observe`] and a property's `letters` do.
trait Reader<State>: Sync {
    fn levels(&self, state: &State, levels: &mut [u64]) -> Result<(), Misreading>;
    fn letters(&self, levels: &[u64], is_first: bool, memory: &mut [i128], letters: &mut [u64]);
}

impl<State, Levels, Letters> Reader<State> for (Levels, Letters)
where
    Levels: Fn(&State, &mut [u64]) -> Result<(), Misreading> + Sync,
    Letters: Fn(&[u64], bool, &mut [i128], &mut [u64]) + Sync,
{
    #[inline]
    fn levels(&self, state: &State, levels: &mut [u64]) -> Result<(), Misreading> {
        self.0(state, levels)
    }

    #[inline]
    fn letters(&self, levels: &[u64], is_first: bool, memory: &mut [i128], letters: &mut [u64]) {
        self.1(levels, is_first, memory, letters);
    }
}

/// One model against one spec.
struct Job<'a, M: Model, R> {
    checker: &'a Checker<'a, M>,
    definition: &'static Definition<'static>,
    reader: R,
}
