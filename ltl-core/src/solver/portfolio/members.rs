//! Who searches: each engine on its encoding and back end.

use crate::solver::backend::Sparse;
use crate::solver::encoding::obligations::{Beyond, Horizon, System};
use crate::solver::engine::{
    Answer, Start, bdd, bmc, density, guess, ic3, points, replay, tableau,
};
use crate::solver::meter::{Meter, Stop};
use crate::solver::{Engine, Options, Query};

/// How far intervals are unrolled at first. Tests meet it with short ones.
pub(super) const HORIZON: Horizon =
    Horizon { steps: if cfg!(test) { 1 } else { 32 }, beyond: Beyond::Open };
/// What a millisecond of an outside solver counts as.
const OUTSIDE_WORK: usize = 50_000;

/// The code that a member's `unsat` rests on. Two members are independent if theirs differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// The obligations encoding, and the engines' SAT solvers.
    Obligations,
    /// The circuit encoding, with BDDs or varisat.
    Circuit,
    Outside,
}

/// Members with one voice have one vote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Voice {
    Engine(Engine),
    Checker,
    Outside,
}

/// What a member is asked.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub query: Query<'a>,
    /// The query's obligations, unless they could not be encoded or no member reads them.
    pub system: Option<&'a System>,
    /// Whether a small core is worth a slower search.
    pub small_core: bool,
    pub options: &'a Options,
}

impl Task<'_> {
    /// Runs `search`, again with a further horizon each time that it meets one.
    pub fn on_obligations(
        self,
        meter: &mut Meter<'_>,
        search: impl Fn(&System, &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Stop> {
        let attempt = |system: &System, meter: &mut Meter<'_>| match search(system, meter)? {
            Answer::Sat(trace) if system.forgets && !replay(self.query, &trace, meter)? => {
                Err(Stop::Horizon)
            }
            answer => Ok(answer),
        };
        let system = self.system.ok_or(Stop::Memory)?;
        let (mut answer, mut horizon) =
            (meter.scoped(|meter| attempt(system, meter)), system.horizon);
        while matches!(answer, Err(Stop::Horizon)) {
            horizon = horizon.further();
            answer =
                meter.scoped(|meter| attempt(&System::new(self.query, horizon, meter)?, meter));
        }
        answer
    }

    /// Looks for a trace of stricter queries with short intervals, less strict each time.
    fn on_stricter(self, meter: &mut Meter<'_>) -> Result<Answer, Stop> {
        let mut horizon = Horizon { steps: 2, beyond: Beyond::Stricter };
        loop {
            let found = meter.scoped(|meter| {
                let system = System::new(self.query, horizon, meter)?;
                system.is_cut.then_some(()).ok_or(Stop::GaveUp)?;
                ic3::search::<Sparse>(&system, Start { settled: false, pinned: true }, meter)
            })?;
            if matches!(found, Answer::Sat(_)) {
                return Ok(found);
            }
            horizon = horizon.further();
        }
    }

    fn ask_outside(self, meter: &mut Meter<'_>) -> Result<Answer, Stop> {
        let outside = self.options.outside.as_ref().ok_or(Stop::GaveUp)?;
        let refuted = outside.refutes(self.query, &mut || meter.spend(OUTSIDE_WORK).is_ok());
        refuted.then(|| Answer::refuted(self.query, None)).ok_or(Stop::GaveUp)
    }

    pub fn start(self, settled: bool) -> Start {
        Start { settled, pinned: !self.small_core }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub name: &'static str,
    pub voice: Voice,
    pub base: Base,
    /// Its share of the work is the inverse of this.
    pub stride: u64,
    /// Whether it has anything to offer on these obligations.
    pub suits: fn(&System) -> bool,
    pub search: fn(Task<'_>, &mut Meter<'_>) -> Result<Answer, Stop>,
}

const IC3: Member = Member {
    name: "ic3",
    voice: Voice::Engine(Engine::Ic3),
    base: Base::Obligations,
    stride: 8,
    suits: |_| true,
    search: |task, meter| {
        task.on_obligations(meter, |system, meter| {
            ic3::search::<Sparse>(system, task.start(false), meter)
        })
    },
};

/// In the order in which they start.
pub(super) const MEMBERS: &[Member] = &[
    Member { stride: 4, ..IC3 },
    Member {
        name: "ic3-tail",
        stride: 4,
        suits: |system| !system.settled.is_empty(),
        search: |task, meter| {
            task.on_obligations(meter, |system, meter| {
                system.settled.first().ok_or(Stop::GaveUp)?;
                ic3::search::<Sparse>(system, task.start(true), meter)
            })
        },
        ..IC3
    },
    Member {
        name: "ic3-strict",
        suits: |system| system.is_cut,
        search: |task, meter| task.on_stricter(meter),
        ..IC3
    },
    Member {
        name: "points",
        voice: Voice::Engine(Engine::Points),
        suits: |system| system.is_cut,
        search: |task, meter| points::search(task.query, meter),
        ..IC3
    },
    Member {
        name: "guess",
        voice: Voice::Engine(Engine::Guess),
        search: |task, meter| guess::search(task.query, meter),
        ..IC3
    },
    Member {
        name: "bmc",
        voice: Voice::Engine(Engine::Bmc),
        search: |task, meter| task.on_obligations(meter, bmc::search::<Sparse>),
        ..IC3
    },
    Member {
        name: "tableau",
        voice: Voice::Engine(Engine::Tableau),
        search: |task, meter| {
            task.on_obligations(meter, |system, meter| {
                tableau::search::<Sparse>(system, task.start(false), meter)
            })
        },
        ..IC3
    },
    Member {
        name: "density",
        voice: Voice::Engine(Engine::Density),
        suits: |system| !system.invariants.is_empty(),
        search: |task, meter| {
            task.on_obligations(meter, |system, meter| density::search(task.query, system, meter))
        },
        ..IC3
    },
    Member {
        name: "bdd",
        stride: 12,
        voice: Voice::Engine(Engine::Bdd),
        base: Base::Circuit,
        search: |task, meter| bdd::search(task.query, meter),
        ..IC3
    },
    Member {
        name: "outside",
        voice: Voice::Outside,
        base: Base::Outside,
        search: |task, meter| task.ask_outside(meter),
        ..IC3
    },
];
