//! Realizability: can any program meet a spec, whatever its environment does?
//!
//! The spec becomes a game, the game's winner gets a [`Machine`], and the verdict stands only once
//! the solver has shown that the machine loses no play of the formula as written.

mod arena;
mod automaton;
mod confirm;
mod explain;
mod export;
mod machine;
mod normal;
mod objective;
mod observer;
mod parts;
mod play;
#[cfg(test)]
mod tests;
mod zielonka;

use std::time::Instant;

pub use explain::Defeat;
pub use export::{aiger, dot};
pub use machine::{Machine, Memory, Reaction};

use crate::assurance::Bug;
use crate::formula::{Formula, Formulas, Logic, Side, SignalId};

use crate::solver::meter::{Budget, Meter, Stop};
use crate::solver::{self, Engine, Limit, Options, Query, Verdict};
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
    /// It was, and the strategy was not checked to the end.
    #[error("{limit} while the {}'s strategy was being checked", name(*.winner))]
    Unconfirmed {
        /// Who seems to win.
        winner: Side,
        /// What stopped the check.
        limit: Limit,
    },
    /// A past operator has a future one inside it.
    #[error("a future operator inside a past one is not supported")]
    FutureInPast,
    /// The strategy failed its check.
    #[error("the winner's strategy failed its check, which is a bug in ltlcheck")]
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

enum Failure {
    /// The budget says why.
    Stopped,
    FutureInPast,
}

impl Failure {
    const TOO_LARGE: Self = Self::Stopped;
}

impl From<Stop> for Failure {
    fn from(_: Stop) -> Self {
        Self::Stopped
    }
}

/// The system must make the assumptions imply the requirements.
#[derive(Clone, Default)]
struct Problem {
    assumptions: Vec<Formula>,
    requirements: Vec<Formula>,
}

impl Problem {
    fn goal(&self, formulas: &mut Formulas) -> Formula {
        let [assumed, required] =
            [&self.assumptions, &self.requirements].map(|it| formulas.all(it.iter().copied()));
        formulas.implies(assumed, required)
    }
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
/// assert_eq!(realizer.decide().unwrap().player(), Side::Input);
/// ```
pub struct Realizer<'a> {
    spec: &'a Spec,
    rules: Rules,
    options: Options,
    started: Instant,
    work: u64,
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
            work: 0,
            bugs: Vec::new(),
        };
        let Problem { assumptions, requirements } = this.problem(&this.premises());
        let signals = spec.formulas.support(&[assumptions, requirements].concat());
        signals
            .into_iter()
            .find(|&it| spec.formulas[it].side == Side::Neutral)
            .map_or(Ok(this), |it| Err(Sideless(it)))
    }

    /// The confirmed strategy of whoever wins: the system's if the spec is realizable.
    pub fn decide(&mut self) -> Result<Machine, Unknown> {
        self.decide_among(&self.premises())
    }

    /// From now on it has at most this much more work.
    pub fn limit_work(&mut self, work: u64) {
        self.options.work = self.options.work.into_iter().chain([self.work + work]).min();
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

    fn decide_among(&mut self, premises: &[usize]) -> Result<Machine, Unknown> {
        let whole = self.problem(premises);
        self.on_deep_stack(|this| this.decide_in_parts(&whole))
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

    fn decide_in_parts(&mut self, whole: &Problem) -> Result<Machine, Unknown> {
        let parts = parts::parts(&self.spec.formulas, whole);
        // Parts would not agree on when to end the trace.
        if parts.len() < 2 || self.spec.logic == Logic::Ltlf && self.rules.system_ends {
            let machine = self.play(whole)?;
            return self.confirm(machine, whole);
        }
        let mut controllers = Vec::new();
        for part in &parts {
            let machine = self.play(part)?;
            if machine.player == Side::Output {
                controllers.push(machine);
                continue;
            }
            // The environment must keep the other assumptions too.
            let assumed = Problem {
                assumptions: whole.assumptions.clone(),
                requirements: part.requirements.clone(),
            };
            let machine = if whole.assumptions.is_empty() { machine } else { self.play(&assumed)? };
            let (machine, won) = if machine.player == Side::Input {
                (machine, &assumed)
            } else {
                (self.play(whole)?, whole)
            };
            return self.confirm(machine, won);
        }
        let mut joint = Machine::idle(Side::Output, self.rules.moore);
        for (controller, part) in controllers.into_iter().zip(&parts) {
            joint.absorb(&self.confirm(controller, part)?);
        }
        Ok(joint)
    }

    /// What is left of the budgets.
    fn options(&self) -> Options {
        let time = self.options.time.map(|time| time.saturating_sub(self.started.elapsed()));
        Options {
            time,
            work: self.options.work.map(|work| work.saturating_sub(self.work)),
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

    /// `work` is a further limit.
    fn metered<T>(
        &mut self,
        work: Option<u64>,
        job: impl FnOnce(&Self, &mut Meter<'_>) -> Result<T, Failure>,
    ) -> Result<T, Unknown> {
        let mut options = self.options();
        options.work = options.work.into_iter().chain(work).min();
        let budget = Budget::new(&options);
        let supervisor = |report| budget.spend(report);
        let mut meter = budget.meter(&supervisor, 1);
        let result = job(self, &mut meter).and_then(|found| Ok(meter.report().map(|()| found)?));
        self.work += budget.work();
        result.map_err(|failure| match failure {
            Failure::FutureInPast => Unknown::FutureInPast,
            Failure::Stopped => {
                Unknown::Limit(self.limit(budget.limit().unwrap_or(Limit::Memory(options.memory))))
            }
        })
    }

    fn confirm(&mut self, machine: Machine, problem: &Problem) -> Result<Machine, Unknown> {
        let mut formulas = self.spec.formulas.clone();
        let goal = problem.goal(&mut formulas);
        let goal = if machine.player == Side::Output { goal } else { formulas.not(goal) };
        let losses = confirm::losses(&mut formulas, &machine, goal, self.spec.logic);
        for (logic, conjuncts) in losses.ok_or(Unknown::Refuted)? {
            let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic };
            let engines = vec![Engine::Ic3, Engine::Tableau];
            let outcome = solver::solve(
                query,
                &Options {
                    engines,
                    confirm: 1,
                    small_cores: false,
                    outside: None,
                    ..self.options()
                },
            );
            self.work += outcome.work;
            self.bugs
                .extend(outcome.incidents.into_iter().map(|incident| Bug::new(incident, query)));
            match outcome.verdict {
                Verdict::Unsat(_) => {}
                Verdict::Sat(_) => return Err(Unknown::Refuted),
                Verdict::Unknown(undecided) => {
                    return Err(Unknown::Unconfirmed {
                        winner: machine.player,
                        limit: self.limit(undecided.limit),
                    });
                }
            }
        }
        Ok(machine)
    }
}
