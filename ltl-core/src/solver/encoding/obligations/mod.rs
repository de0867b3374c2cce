//! A query as clauses about one step: which obligations it meets, and which it passes on.
//!
//! A state is a set of [`Fact`]s that the step must respect, as in Li, Zhu, Pu and Vardi's
//! SAT-based explicit LTL reasoning (2015), here with past operators and arithmetic. Two invariants:
//! - Monotone: a step that leaves a state also leaves its subsets, and enters its target's supersets.
//! - Exact: the true values of all subformulas, on any trace, satisfy every clause.

mod builder;
mod numbers;
pub(crate) mod shape;

pub(crate) use builder::Growing;

use crate::formula::{Formula, SignalId};
use crate::solver::Query;
use crate::solver::backend::{Lit, RESERVED_VARS, Sat};
use crate::solver::certificate::{Fact, Wait};
use crate::solver::meter::{Meter, Stop};

/// An index into [`System::facts`].
pub(crate) type FactId = u32;

/// How many steps intervals are unrolled, and what stands for the rest.
#[derive(Clone, Copy)]
pub(crate) struct Horizon {
    pub steps: u32,
    pub beyond: Beyond,
}

impl Horizon {
    pub fn further(self) -> Self {
        Self { steps: self.steps.saturating_mul(4), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Beyond {
    /// Nothing: every trace of the query is a run, so proofs hold.
    Open,
    /// What must hold throughout an interval holds for ever, and what must come does so by the
    /// horizon. Every run is a trace of the query, and proofs mean nothing.
    Stricter,
}

#[derive(Clone, Copy)]
pub(crate) struct StateFact {
    pub fact: Fact,
    /// Makes this step respect the fact.
    pub now: Lit,
    /// True if the next step must.
    pub next: Lit,
    /// It lies past the horizon, so `now` constrains nothing.
    pub undefined: bool,
    /// For an interval under way: its goal, and a rank. It implies that goal's facts of higher rank.
    pub rank: Option<((Formula, bool), u32)>,
}

/// What a variable says when it is true in a model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Internal,
    /// This bit of this signal's level is set.
    Input(SignalId, u8),
    Next(FactId),
    /// This entry of [`System::waits`] goes on.
    Waits(u32),
}

/// Clauses, and the cost and role of each variable.
#[derive(Clone)]
pub(crate) struct Cnf {
    pub vars: Vec<(u32, Role)>,
    lits: Vec<Lit>,
    ends: Vec<u32>,
}

impl Cnf {
    fn new() -> Self {
        Self { vars: vec![(0, Role::Internal); RESERVED_VARS], lits: Vec::new(), ends: Vec::new() }
    }

    fn new_var(&mut self, cost: u32, role: Role) -> Lit {
        self.vars.push((cost, role));
        Lit::positive(self.vars.len() - 1)
    }

    pub fn add(&mut self, clause: &[Lit]) {
        if !clause.contains(&Lit::TRUE) {
            self.lits.extend(clause.iter().filter(|&&lit| lit != Lit::FALSE));
            self.ends.push(self.lits.len() as u32);
        }
    }

    pub fn clauses(&self) -> impl Iterator<Item = &[Lit]> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.lits[std::mem::replace(&mut start, end as usize)..end as usize])
    }

    /// A solver with these variables and clauses. Giving `units` first lets it simplify the rest.
    pub fn load<S: Sat>(
        &self,
        units: impl IntoIterator<Item = Lit>,
        meter: &mut Meter<'_>,
    ) -> Result<S, Stop> {
        let mut sat = S::default();
        for &(cost, _) in &self.vars[RESERVED_VARS..] {
            sat.new_var(cost);
        }
        units.into_iter().for_each(|unit| sat.add(&[unit]));
        for clause in self.clauses() {
            sat.add(clause);
            meter.spend(2)?;
        }
        Ok(sat)
    }

    pub fn size(&self) -> usize {
        self.vars.len() + self.lits.len()
    }
}

#[derive(Clone)]
pub(crate) struct System {
    pub cnf: Cnf,
    pub facts: Vec<StateFact>,
    /// What no trace does for ever, each with the variable that is true when a step does it.
    pub waits: Vec<(Wait, Lit)>,
    /// True if the trace has a next step.
    pub more: Lit,
    /// The facts of step 0, in order.
    pub initial: Vec<FactId>,
    /// Facts of every step: the conjuncts `G f`.
    pub invariants: Vec<FactId>,
    /// Facts of every step from some point on: each conjunct `F G f` with its `G f`.
    pub settled: Vec<(Formula, FactId)>,
    /// For a fact in those lists, the index of a conjunct that implies it.
    pub origins: Vec<(FactId, usize)>,
    /// For each signal and comparison that it reaches, a literal that is equivalent to it.
    pub atoms: Vec<(Formula, Lit)>,
    pub horizon: Horizon,
    /// Whether an interval reaches the horizon.
    pub is_cut: bool,
    /// Whether a past one was left open, so that a run may be no trace of the query.
    pub forgets: bool,
}

impl System {
    pub fn new(query: Query<'_>, horizon: Horizon, meter: &mut Meter<'_>) -> Result<Self, Stop> {
        builder::build(query, horizon, meter)
    }

    pub fn is_finite(&self) -> bool {
        self.more != Lit::TRUE
    }

    /// The signals' bits that these variables set.
    pub fn bits(&self, vars: &[u32]) -> impl Iterator<Item = (SignalId, u32)> {
        vars.iter().filter_map(|&var| match self.cnf.vars[var as usize].1 {
            Role::Input(signal, bit) => Some((signal, bit.into())),
            _ => None,
        })
    }
}
