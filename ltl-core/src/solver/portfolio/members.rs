//! Who searches: each engine on its encoding and back end.

use crate::solver::backend::{Dense, Sparse};
use crate::solver::encoding::obligations::System;
use crate::solver::engine::{Answer, Start, bdd, bmc, ic3, tableau};
use crate::solver::meter::{Meter, Stop};
use crate::solver::{Engine, Query};

/// How far intervals are unrolled at first.
pub(super) const HORIZON: u32 = 32;

/// The code that a member's `unsat` rests on. Two members are independent if theirs differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// The obligations encoding, and the engines' SAT solvers.
    Obligations,
    /// The circuit encoding, with BDDs or varisat.
    Circuit,
}

/// What a member is asked.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub query: Query<'a>,
    /// The query's obligations, unless they could not be encoded or no member reads them.
    pub system: Option<&'a System>,
    /// Whether a small core is worth a slower search.
    pub small_core: bool,
}

impl Task<'_> {
    /// Runs `search`, again with a further horizon each time that it meets one.
    pub fn on_obligations(
        self,
        meter: &mut Meter<'_>,
        search: impl Fn(&System, &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Stop> {
        let system = self.system.ok_or(Stop::Memory)?;
        let (mut answer, mut horizon) =
            (meter.scoped(|meter| search(system, meter)), system.horizon);
        while matches!(answer, Err(Stop::Horizon)) {
            horizon = horizon.saturating_mul(4);
            answer = meter.scoped(|meter| search(&System::new(self.query, horizon, meter)?, meter));
        }
        answer
    }

    pub fn start(self, settled: bool) -> Start {
        Start { settled, pinned: !self.small_core }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub name: &'static str,
    /// Members of one engine have one vote.
    pub engine: Engine,
    pub base: Base,
    /// Its share of the work is the inverse of this.
    pub stride: u64,
    pub search: fn(Task<'_>, &mut Meter<'_>) -> Result<Answer, Stop>,
}

/// In the order in which they start.
pub(super) const MEMBERS: &[Member] = &[
    Member {
        name: "ic3",
        engine: Engine::Ic3,
        base: Base::Obligations,
        stride: 4,
        search: |task, meter| {
            task.on_obligations(meter, |system, meter| {
                ic3::search::<Sparse>(system, task.start(false), meter)
            })
        },
    },
    Member {
        name: "ic3-tail",
        engine: Engine::Ic3,
        base: Base::Obligations,
        stride: 8,
        search: |task, meter| {
            task.system.filter(|system| !system.settled.is_empty()).ok_or(Stop::GaveUp)?;
            task.on_obligations(meter, |system, meter| {
                ic3::search::<Sparse>(system, task.start(true), meter)
            })
        },
    },
    Member {
        name: "bmc",
        engine: Engine::Bmc,
        base: Base::Obligations,
        stride: 8,
        search: |task, meter| task.on_obligations(meter, bmc::search::<Dense>),
    },
    Member {
        name: "tableau",
        engine: Engine::Tableau,
        base: Base::Obligations,
        stride: 8,
        search: |task, meter| {
            task.on_obligations(meter, |system, meter| {
                tableau::search::<Sparse>(system, task.start(false), meter)
            })
        },
    },
    Member {
        name: "bdd",
        engine: Engine::Bdd,
        base: Base::Circuit,
        stride: 8,
        search: |task, meter| bdd::search(task.query, meter),
    },
];
