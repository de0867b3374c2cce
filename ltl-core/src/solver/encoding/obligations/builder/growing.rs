//! A [`System`] that takes further conjuncts, and feeds their clauses to one solver.
//!
//! A conjunct's clauses only define new variables, so what the solver has learnt stays true.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, Survey};
use crate::formula::{Formula, Formulas, Node};
use crate::solver::Query;
use crate::solver::backend::{RESERVED_VARS, Sat};
use crate::solver::encoding::obligations::shape::Goal;
use crate::solver::encoding::obligations::{FactId, Horizon, Role, System};
use crate::solver::meter::{Meter, Stop};

/// What the builder looks at between calls, while the real arena may grow.
static NOTHING: LazyLock<Formulas> = LazyLock::new(Formulas::new);

pub(crate) struct Growing {
    builder: Builder<'static>,
    surveyed: FxHashSet<Formula>,
    facts: FxHashMap<Formula, Vec<FactId>>,
    loaded_vars: usize,
}

impl Growing {
    /// Ready for any formula over the comparisons of `query`. It asserts nothing yet.
    pub fn new(query: Query<'_>, horizon: Horizon, meter: &mut Meter<'_>) -> Result<Self, Stop> {
        let subformulas = query.formulas.subformulas(query.conjuncts);
        let builder = Builder::with_numbers(query, &subformulas, horizon, meter)?.over(&NOTHING);
        let surveyed = subformulas.into_iter().collect();
        Ok(Self { builder, surveyed, facts: FxHashMap::default(), loaded_vars: RESERVED_VARS })
    }

    pub fn system(&self) -> &System {
        &self.builder.system
    }

    /// The facts whose conjunction is `conjunct`, which has been added.
    pub fn facts(&self, conjunct: Formula) -> &[FactId] {
        &self.facts[&conjunct]
    }

    /// Whether `conjunct` has no comparison that is new.
    pub fn can_take(&self, formulas: &Formulas, conjunct: Formula) -> bool {
        let is_new = |it: &Formula| {
            matches!(formulas[*it], Node::Compare(..)) && !self.surveyed.contains(it)
        };
        self.facts.contains_key(&conjunct) || !formulas.subformulas(&[conjunct]).iter().any(is_new)
    }

    /// Encodes those of the conjuncts that are new, and gives their clauses to `sat`.
    pub fn add(
        self,
        query: Query<'_>,
        sat: &mut impl Sat,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        let Self { builder, mut surveyed, mut facts, mut loaded_vars } = self;
        let mut builder = builder.over(query.formulas);
        if loaded_vars > RESERVED_VARS {
            // A search adds variables of its own.
            loaded_vars = sat.new_var(0).var() + 1;
            builder.system.cnf.vars.resize(loaded_vars, (0, Role::Internal));
        }
        let new =
            Vec::from_iter(query.conjuncts.iter().copied().filter(|it| !facts.contains_key(it)));
        builder.surveys.resize(query.formulas.node_count(), Survey::default());
        for formula in
            query.formulas.subformulas(&new).into_iter().filter(|&it| surveyed.insert(it))
        {
            builder.survey(formula);
        }
        for conjunct in new {
            let goals = builder
                .conjuncts(Goal::new(query.formulas, conjunct, true), &mut FxHashSet::default());
            facts
                .insert(conjunct, goals.into_iter().map(|goal| builder.obligation(goal)).collect());
        }
        builder.define_pending(meter)?;

        let cnf = &mut builder.system.cnf;
        for &(cost, _) in &cnf.vars[loaded_vars..] {
            sat.new_var(cost);
        }
        cnf.clauses().for_each(|clause| sat.add(clause));
        cnf.lits.clear();
        cnf.ends.clear();
        loaded_vars = cnf.vars.len();
        Ok(Self { builder: builder.over(&NOTHING), surveyed, facts, loaded_vars })
    }
}

impl Builder<'_> {
    fn over(self, formulas: &Formulas) -> Builder<'_> {
        let Self { system, surveys, atoms, goals, fact_ids, pending, clause, disjuncts, .. } = self;
        Builder { formulas, system, surveys, atoms, goals, fact_ids, pending, clause, disjuncts }
    }
}
