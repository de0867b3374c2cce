//! Realizability: can any program meet a spec, whatever its environment does?
//!
//! The spec becomes a game, and the verdict stands only once a referee that shares nothing with the
//! game has checked it against the formula as written.

mod arena;
mod automaton;
mod claim;
mod confirm;
mod explain;
mod export;
mod extract;
mod foresight;
mod layout;
mod machine;
mod normal;
mod objective;
mod observer;
mod parts;
mod play;
mod referee;
#[cfg(test)]
mod tests;
mod zielonka;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

pub use explain::Defeat;
pub use export::{aiger, dot};
pub use machine::{Machine, Memory, Reaction};

use crate::assurance::Bug;
use crate::formula::{Formula, Formulas, Logic, Side, SignalId};

use crate::solver::meter::{Budget, Meter, Stop};
use crate::solver::{Limit, Options};
use crate::spec::{Role, Spec};

/// Formulas and BDDs are walked by recursion, on a thread with this much stack and more for each node.
const STACK: usize = 64 << 20;
const STACK_A_NODE: usize = 1024;

/// How the game is played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// The system sets its outputs before it sees the inputs of the same step.
    pub moore: bool,
    /// On finite traces the system, not the environment, says when the trace ends.
    pub system_ends: bool,
}

/// Why there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unknown {
    /// The game was not solved.
    #[error("{0}")]
    Limit(Limit),
    /// It was, and the solution was not checked to the end.
    #[error("{limit} while the {}'s win was being checked", name(*.winner))]
    Unconfirmed {
        /// Who seems to win.
        winner: Side,
        /// What stopped the check.
        limit: Limit,
    },
    /// The solution failed its check.
    #[error("the game's solution failed its check, which is a bug in ltlcheck")]
    Refuted,
}

/// `system` or `environment`.
pub fn name(player: Side) -> &'static str {
    if player == Side::Output { "system" } else { "environment" }
}

/// A signal of the assumptions or requirements is neither an input nor an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a signal is neither an input nor an output")]
pub struct Sideless(pub SignalId);

/// The system must make the assumptions imply the requirements.
#[derive(Clone, Default)]
struct Problem {
    assumptions: Vec<Formula>,
    requirements: Vec<Formula>,
}

impl Problem {
    /// The goal, the assumptions, and those with the requirements; and where they live.
    fn formulas(&self, spec: &Spec) -> (Formulas, [Formula; 3]) {
        let mut formulas = spec.formulas.clone();
        let [assumed, required] =
            [&self.assumptions, &self.requirements].map(|it| formulas.all(it.iter().copied()));
        let roots = [formulas.implies(assumed, required), assumed, formulas.and(assumed, required)];
        (formulas, roots)
    }
}

/// How much of a game's solution is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    Winner,
    Strategy,
}

/// Answers questions about one spec, all within one budget.
///
/// ```
/// use ltl_core::formula::Side;
/// use ltl_core::realize::{Realizer, Rules};
///
/// let text = "inputs.r = 'bool'\noutputs.g = 'bool'\nrequire.foresight = 'G(g <-> X r)'";
/// let spec = ltl_core::spec::Spec::from_toml("oracle", text).unwrap();
/// let mut realizer = Realizer::new(&spec, Rules::default(), &Default::default()).unwrap();
/// assert_eq!(realizer.decide(), Ok(Side::Input));
/// ```
pub struct Realizer<'a> {
    spec: &'a Spec,
    rules: Rules,
    options: Options,
    started: Instant,
    work: AtomicU64,
    /// Each way in which the solver misbehaved. The verdicts stand either way.
    pub bugs: Vec<Bug>,
}

impl<'a> Realizer<'a> {
    /// The budgets and `jobs` of `options` apply.
    pub fn new(spec: &'a Spec, rules: Rules, options: &Options) -> Result<Self, Sideless> {
        let this = Self {
            spec,
            rules,
            options: options.clone(),
            started: Instant::now(),
            work: AtomicU64::new(0),
            bugs: Vec::new(),
        };
        let Problem { assumptions, requirements } = this.problem(&this.premises());
        let signals = spec.formulas.support(&[assumptions, requirements].concat());
        signals
            .into_iter()
            .find(|&it| spec.formulas[it].side == Side::Neutral)
            .map_or(Ok(this), |it| Err(Sideless(it)))
    }

    /// Who wins, confirmed: the system, [`Side::Output`], if the spec is realizable.
    pub fn decide(&mut self) -> Result<Side, Unknown> {
        Ok(self.decide_among(&self.premises(), Aim::Winner)?.player)
    }

    /// The confirmed strategy of whoever wins.
    pub fn strategy(&mut self) -> Result<Machine, Unknown> {
        self.decide_among(&self.premises(), Aim::Strategy)
    }

    /// The work done so far, in the units of [`Options::work`].
    pub fn work(&self) -> u64 {
        self.work.load(Relaxed)
    }

    fn spend(&self, work: u64) {
        self.work.fetch_add(work, Relaxed);
    }

    /// Runs `job` with at most `work` more.
    fn within<T>(&mut self, work: Option<u64>, job: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.options.work;
        self.options.work = outer.into_iter().chain(work.map(|work| self.work() + work)).min();
        let result = job(self);
        self.options.work = outer;
        result
    }

    /// Whether a finite play is for `player` to end.
    fn ends(&self, player: Side) -> bool {
        (player == Side::Output) == self.rules.system_ends
    }

    /// The indices of the assumptions and requirements.
    fn premises(&self) -> Vec<usize> {
        let properties = &self.spec.properties;
        (0..properties.len())
            .filter(|&it| matches!(properties[it].role, Role::Assume | Role::Require))
            .collect()
    }

    fn problem(&self, premises: &[usize]) -> Problem {
        let with = |role| {
            let properties = premises.iter().map(|&it| &self.spec.properties[it]);
            properties.filter(|it| it.role == role).map(|it| it.formula).collect()
        };
        Problem { assumptions: with(Role::Assume), requirements: with(Role::Require) }
    }

    fn decide_among(&mut self, premises: &[usize], aim: Aim) -> Result<Machine, Unknown> {
        let whole = self.problem(premises);
        self.on_deep_stack(|this| this.decide_in_parts(&whole, aim))
    }

    fn on_deep_stack<T: Send>(
        &mut self,
        job: impl FnOnce(&mut Self) -> Result<T, Unknown> + Send,
    ) -> Result<T, Unknown> {
        let (size, memory) =
            (STACK + STACK_A_NODE * self.spec.formulas.node_count(), self.options.memory);
        std::thread::scope(|scope| {
            let thread =
                std::thread::Builder::new().stack_size(size).spawn_scoped(scope, || job(self));
            let thread = thread.map_err(|_| Unknown::Limit(Limit::Memory(memory)))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn decide_in_parts(&mut self, whole: &Problem, aim: Aim) -> Result<Machine, Unknown> {
        let parts = parts::parts(&self.spec.formulas, whole);
        // Parts would not agree on when to end the trace.
        if parts.len() < 2 || self.spec.logic == Logic::Ltlf && self.rules.system_ends {
            return self.confirm(self.play(whole, aim)?);
        }
        let mut wins = Vec::new();
        for part in parts {
            let mut played = self.play(&part, aim)?;
            if played.0.machine.player == Side::Output {
                wins.push(played);
                continue;
            }
            // The environment must keep the other assumptions too.
            if !whole.assumptions.is_empty() {
                played =
                    self.play(&Problem { assumptions: whole.assumptions.clone(), ..part }, aim)?;
            }
            let is_lost = played.0.machine.player == Side::Input;
            return self.confirm(if is_lost { played } else { self.play(whole, aim)? });
        }
        let mut joint = Machine::idle(Side::Output, self.rules.moore);
        for played in wins {
            joint.absorb(&self.confirm(played)?);
        }
        Ok(joint)
    }

    /// What is left of the budgets.
    fn options(&self) -> Options {
        let time = self.options.time.map(|time| time.saturating_sub(self.started.elapsed()));
        Options {
            time,
            work: self.options.work.map(|work| work.saturating_sub(self.work())),
            ..self.options.clone()
        }
    }

    /// `limit` as the caller set it.
    fn limit(&self, limit: Limit) -> Limit {
        match limit {
            Limit::Time(left) => Limit::Time(self.options.time.unwrap_or(left)),
            Limit::Work(left) => Limit::Work(self.options.work.unwrap_or(left)),
            limit => limit,
        }
    }

    /// Now and then `goes_on` hears of the work that `job` has done, and may stop it.
    fn metered<T>(
        &self,
        goes_on: &(dyn Fn(u64) -> bool + Sync),
        job: impl FnOnce(&mut Meter<'_>) -> Result<T, Stop>,
    ) -> Result<T, Unknown> {
        let options = self.options();
        let budget = Budget::new(&options);
        let supervisor = |report| {
            budget.spend(report)?;
            goes_on(budget.work()).then_some(()).ok_or(Stop::Cancelled)
        };
        let mut meter = budget.meter(&supervisor, 1);
        let result = job(&mut meter).and_then(|found| meter.report().map(|()| found));
        self.spend(budget.work());
        let limit = || self.limit(budget.limit().unwrap_or(Limit::Memory(options.memory)));
        result.map_err(|_| Unknown::Limit(limit()))
    }
}
