//! Writes the clauses of a [`System`], from the conjuncts down and only in the polarities needed
//! (Plaisted and Greenbaum, 1986).

mod growing;

pub(crate) use growing::Growing;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbers::Numbers;
use super::shape::{Clamp, Goal, Hop, Shape};
use super::{Beyond, Cnf, FactId, Horizon, Role, StateFact, System};
use crate::formula::{Formula, Formulas, Logic, Node};
use crate::solver::Query;
use crate::solver::backend::Lit;
use crate::solver::certificate::{Fact, Wait};
use crate::solver::meter::{Meter, Stop};

/// What a model pays for passing a goal to another step, beside 1 for setting a signal.
const HOP_COST: u32 = 4;
/// What it pays for keeping an obligation that may never end.
const KEEP_COST: u32 = 32;
/// Putting off an eventuality is the last resort.
const WAIT_COST: u32 = u32::MAX;

pub(super) fn build(
    query: Query<'_>,
    horizon: Horizon,
    meter: &mut Meter<'_>,
) -> Result<System, Stop> {
    let subformulas = query.formulas.subformulas(query.conjuncts);
    let mut builder = Builder::with_numbers(query, &subformulas, horizon, meter)?;
    builder.start(query.conjuncts);
    builder.define_pending(meter)?;
    builder.system.atoms.extend(builder.atoms);
    builder.system.atoms.sort_unstable();
    builder.system.initial.sort_unstable();
    builder.system.initial.dedup();
    Ok(builder.system)
}

/// What is known of a subformula before any clause is written.
#[derive(Clone, Copy, Default)]
struct Survey {
    /// How often it is an operand, looking through negations. An interval uses it at each offset.
    uses: u32,
    /// A guess at what it costs to make it false, and true.
    costs: [u32; 2],
}

pub(super) struct Builder<'a> {
    formulas: &'a Formulas,
    pub system: System,
    surveys: Vec<Survey>,
    atoms: FxHashMap<Formula, Lit>,
    goals: FxHashMap<Goal, Lit>,
    fact_ids: FxHashMap<Fact, FactId>,
    /// Goals that a literal is yet to imply.
    pending: Vec<(Lit, Goal)>,
    clause: Vec<Lit>,
    disjuncts: Vec<Goal>,
}

impl<'a> Builder<'a> {
    fn new(query: Query<'a>, subformulas: &[Formula], horizon: Horizon) -> Self {
        let mut cnf = Cnf::new();
        let (more, waits) = match query.logic {
            Logic::Ltl => (Lit::TRUE, Vec::new()),
            Logic::Ltlf => {
                let more = cnf.new_var(WAIT_COST, Role::Waits(0));
                (more, vec![(Wait::ForEnd, more)])
            }
        };
        let system = System {
            cnf,
            facts: Vec::new(),
            waits,
            more,
            initial: Vec::new(),
            invariants: Vec::new(),
            settled: Vec::new(),
            origins: Vec::new(),
            atoms: Vec::new(),
            horizon,
            is_cut: false,
            forgets: false,
        };
        let mut this = Self {
            formulas: query.formulas,
            system,
            surveys: vec![Survey::default(); subformulas.last().map_or(0, |top| top.index() + 1)],
            atoms: FxHashMap::default(),
            goals: FxHashMap::default(),
            fact_ids: FxHashMap::default(),
            pending: Vec::new(),
            clause: Vec::new(),
            disjuncts: Vec::new(),
        };
        subformulas.iter().for_each(|&formula| this.survey(formula));
        this
    }

    fn with_numbers(
        query: Query<'a>,
        subformulas: &[Formula],
        horizon: Horizon,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        meter.spend(8 * subformulas.len())?;
        let mut this = Self::new(query, subformulas, horizon);
        this.atoms =
            Numbers::new(query.formulas, subformulas, &mut this, meter)?.into_comparisons();
        Ok(this)
    }

    fn define_pending(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let mut counted = 0;
        while let Some((guard, goal)) = self.pending.pop() {
            self.define(guard, goal);
            meter.spend(8)?;
            meter.resize(&mut counted, 32 * self.system.cnf.size())?;
        }
        Ok(())
    }

    fn survey(&mut self, formula: Formula) {
        let node = self.formulas[formula];
        if matches!(node, Node::Not(_)) {
            return;
        }
        let goal = |truth| Goal { part: formula.into(), truth };
        for operand in node.operands() {
            let operand = Goal::new(self.formulas, operand, true).part.formula;
            self.surveys[operand.index()].uses += if node.window().is_none() { 1 } else { 2 };
        }
        self.surveys[formula.index()].costs = [false, true].map(|truth| self.estimate(goal(truth)));
    }

    fn estimate(&self, goal: Goal) -> u32 {
        let estimate = match self.shape(goal) {
            Shape::Atom => 1,
            Shape::Same(inner) | Shape::Until { right: inner, .. } => self.cost(inner),
            Shape::All(a, b) | Shape::Agree(a, b) => self.cost(a) + self.cost(b),
            Shape::Any(a, b) => self.cost(a).min(self.cost(b)),
            Shape::Hop(hop) => HOP_COST + self.cost(hop.goal),
            Shape::Release { left, right, .. } => {
                self.cost(right) + left.map_or(KEEP_COST, |left| self.cost(left).min(KEEP_COST))
            }
        };
        estimate.min(1 << 24)
    }

    fn cost(&self, goal: Goal) -> u32 {
        self.surveys[goal.part.formula.index()].costs[usize::from(goal.truth)]
    }

    fn shape(&self, goal: Goal) -> Shape {
        let Horizon { steps, beyond } = self.system.horizon;
        let clamped = beyond == Beyond::Stricter && goal.part.elapsed == steps;
        Shape::of(self.formulas, goal, clamped.then(|| Clamp { finite: self.system.is_finite() }))
    }

    fn add(&mut self, clause: &[Lit]) {
        self.system.cnf.add(clause);
    }

    /// The goals, other than conjunctions, whose conjunction is `root`. Skips those in `seen`.
    fn conjuncts(&self, root: Goal, seen: &mut FxHashSet<Goal>) -> Vec<Goal> {
        let (mut pending, mut found) = (vec![root], Vec::new());
        while let Some(goal) = pending.pop() {
            match self.shape(goal) {
                _ if !seen.insert(goal) => {}
                Shape::Same(inner) => pending.push(inner),
                Shape::All(left, right) => pending.extend([right, left]),
                _ => found.push(goal),
            }
        }
        found
    }

    fn start(&mut self, conjuncts: &[Formula]) {
        let (mut seen, mut seen_later) = Default::default();
        for (index, &conjunct) in conjuncts.iter().enumerate() {
            for goal in self.conjuncts(Goal::new(self.formulas, conjunct, true), &mut seen) {
                let fact = self.obligation(goal);
                self.system.initial.push(fact);
                self.system.origins.push((fact, index));
                if self.shape(goal).always(goal).is_some() {
                    self.system.invariants.push(fact);
                }
                let Some(awaited) = self.shape(goal).eventually(goal) else { continue };
                for later in self.conjuncts(awaited, &mut seen_later) {
                    if self.shape(later).always(later).is_some() {
                        let fact = self.obligation(later);
                        self.system.settled.push((goal.part.formula, fact));
                        self.system.origins.push((fact, index));
                    }
                }
            }
        }
    }

    /// The fact's number, and whether it is new. Its `now` is `TRUE` until the caller sets it.
    fn fact(&mut self, fact: Fact, cost: u32) -> (FactId, bool) {
        if let Some(&known) = self.fact_ids.get(&fact) {
            return (known, false);
        }
        let id = self.system.facts.len() as FactId;
        let next = self.system.cnf.new_var(cost, Role::Next(id));
        self.system.facts.push(StateFact {
            fact,
            now: Lit::TRUE,
            next,
            undefined: false,
            rank: None,
        });
        self.fact_ids.insert(fact, id);
        let opposite = match fact {
            Fact::Is(part, truth) => Fact::Is(part, !truth),
            Fact::Was(part, truth) => Fact::Was(part, !truth),
            Fact::BitWas(term, bit, set) => Fact::BitWas(term, bit, !set),
            Fact::First(truth) => Fact::First(!truth),
        };
        if let Some(&opposite) = self.fact_ids.get(&opposite) {
            self.add(&[!next, !self.system.facts[opposite as usize].next]);
        }
        (id, true)
    }

    /// A fact about the steps before, and whether it is new.
    pub fn history(&mut self, fact: Fact) -> (StateFact, bool) {
        let (id, new) = self.fact(fact, KEEP_COST);
        if new {
            self.system.facts[id as usize].now = self.system.cnf.new_var(0, Role::Internal);
            self.system.initial.extend((fact == Fact::First(true)).then_some(id));
        }
        (self.system.facts[id as usize], new)
    }

    /// The fact that `goal` is met.
    fn obligation(&mut self, goal: Goal) -> FactId {
        let (id, new) = self.fact(Fact::Is(goal.part, goal.truth), HOP_COST + self.cost(goal));
        if new {
            let undefined = self.is_beyond(goal);
            let now = if undefined {
                self.system.cnf.new_var(0, Role::Internal)
            } else {
                self.variable(goal)
            };
            let entry = &mut self.system.facts[id as usize];
            (entry.now, entry.undefined) = (now, undefined);
            entry.rank =
                goal.rank(self.formulas).map(|rank| ((goal.part.formula, goal.truth), rank));
        }
        id
    }

    fn is_beyond(&mut self, goal: Goal) -> bool {
        self.system.is_cut |= goal.part.elapsed >= self.system.horizon.steps;
        goal.part.elapsed > self.system.horizon.steps
    }

    /// A literal that implies `goal`, whose clauses are written later.
    fn variable(&mut self, goal: Goal) -> Lit {
        let formula = goal.part.formula;
        let atom = match self.formulas[formula] {
            Node::Const(truth) => Lit::TRUE.signed(truth),
            Node::Compare(..) => self.atoms[&formula],
            Node::Signal(signal) => {
                let cnf = &mut self.system.cnf;
                *self.atoms.entry(formula).or_insert_with(|| cnf.new_var(1, Role::Input(signal, 0)))
            }
            _ => {
                let cost = self.cost(goal);
                return *self.goals.entry(goal).or_insert_with(|| {
                    let lit = self.system.cnf.new_var(cost, Role::Internal);
                    self.pending.push((lit, goal));
                    lit
                });
            }
        };
        atom.signed(goal.truth)
    }

    /// A literal that implies `goal`. A plain `X` needs no variable of its own.
    fn literal(&mut self, goal: Goal) -> Lit {
        match self.shape(goal) {
            Shape::Hop(hop) if !hop.past && !self.system.is_finite() => {
                let fact = self.obligation(hop.goal);
                self.system.facts[fact as usize].next
            }
            _ => self.variable(goal),
        }
    }

    fn is_shared(&self, goal: Goal) -> bool {
        self.surveys[goal.part.formula.index()].uses > 1
            || self.formulas[goal.part.formula].window().is_some()
    }

    /// `guard -> goal`.
    fn imply(&mut self, guard: Lit, goal: Goal) {
        match self.shape(goal) {
            Shape::Same(_) | Shape::All(..) | Shape::Agree(..) if !self.is_shared(goal) => {
                self.pending.push((guard, goal));
            }
            _ => self.either(&[!guard], &[goal]),
        }
    }

    /// One of `lits` holds or one of `goals` is met.
    fn either(&mut self, lits: &[Lit], goals: &[Goal]) {
        self.clause.clear();
        self.clause.extend_from_slice(lits);
        self.disjuncts.extend(goals.iter().rev());
        while let Some(goal) = self.disjuncts.pop() {
            match self.shape(goal) {
                Shape::Any(left, right) if !self.is_shared(goal) => {
                    self.disjuncts.extend([right, left])
                }
                _ => {
                    let lit = self.literal(goal);
                    self.clause.push(lit);
                }
            }
        }
        self.system.cnf.add(&self.clause);
    }

    /// `guard -> goal`, by the goal's top operator.
    fn define(&mut self, guard: Lit, goal: Goal) {
        match self.shape(goal) {
            Shape::Atom => self.either(&[!guard], &[goal]),
            Shape::Same(inner) => self.imply(guard, inner),
            Shape::All(left, right) => {
                self.imply(guard, left);
                self.imply(guard, right);
            }
            Shape::Any(left, right) => self.either(&[!guard], &[left, right]),
            Shape::Agree(left, right) => {
                let [a, not_a, b, not_b] =
                    [left, left.negated(), right, right.negated()].map(|side| self.literal(side));
                self.add(&[!guard, not_a, b]);
                self.add(&[!guard, a, not_b]);
            }
            Shape::Hop(hop) => self.hop(guard, hop),
            Shape::Until { left, right, hop } => {
                let wait = self.wait(goal, hop);
                self.either(&[!guard, wait], &[right]);
                left.into_iter().for_each(|left| self.imply(wait, left));
            }
            Shape::Release { left, right, hop } => {
                self.imply(guard, right);
                if left.is_none() && !hop.strong {
                    self.hop(guard, hop);
                } else {
                    let wait = self.wait(goal, hop);
                    self.either(&[!guard, wait], left.as_slice());
                }
            }
        }
    }

    /// A variable that is true when `goal` is left to the neighbouring step.
    fn wait(&mut self, goal: Goal, hop: Hop) -> Lit {
        let eventuality = hop.goal == goal && hop.strong && !hop.past && !self.system.is_finite();
        let role =
            if eventuality { Role::Waits(self.system.waits.len() as u32) } else { Role::Internal };
        let cost = match (hop.past, hop.strong) {
            (true, _) => 0,
            (false, true) => WAIT_COST,
            (false, false) => KEEP_COST + self.cost(goal),
        };
        let wait = self.system.cnf.new_var(cost, role);
        self.system.waits.extend(eventuality.then_some((Wait::For(goal.part.formula), wait)));
        self.hop(wait, hop);
        wait
    }

    /// `guard -> hop`.
    fn hop(&mut self, guard: Lit, hop: Hop) {
        let more = self.system.more;
        if !hop.past {
            let fact = self.obligation(hop.goal);
            let next = self.system.facts[fact as usize].next;
            if hop.strong {
                self.add(&[!guard, more]);
                self.add(&[!guard, next]);
            } else {
                self.add(&[!guard, !more, next]);
            }
            return;
        }
        // Every step either meets the goal, or tells the next that it has not.
        let (missed, new) = self.history(Fact::Was(hop.goal.part, !hop.goal.truth));
        if self.is_beyond(hop.goal) {
            self.system.forgets = true;
        } else if new {
            let met = self.variable(hop.goal);
            self.add(&[!more, met, missed.next]);
        }
        self.add(&[!guard, !missed.now]);
        if hop.strong {
            let (first, _) = self.history(Fact::First(true));
            self.add(&[!guard, !first.now]);
        }
    }
}
