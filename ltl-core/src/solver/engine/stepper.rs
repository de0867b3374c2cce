//! Takes single steps of a [`System`] with a SAT solver, and keeps the lemmas that a search proves.
//!
//! Invariant: no step that it finds enters a dead cube.

use super::Answer;
use crate::solver::backend::{Lit, Question, Sat};
use crate::solver::certificate::{Certificate, Lemma, Proof};
use crate::solver::encoding::obligations::{FactId, Role, System};
use crate::solver::meter::{Meter, Stop};

/// Where a search starts, and what it takes for granted.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    /// From any step at which the conjuncts `F G f` have settled, not from step 0. Finding a run
    /// from there shows nothing.
    pub settled: bool,
    /// Whether facts of every step are built into the solver. That is faster, and puts all their
    /// conjuncts in the core.
    pub pinned: bool,
}

#[derive(Clone, Default)]
pub(super) struct Step {
    /// The facts of the next step, in order.
    pub target: Vec<FactId>,
    /// The entries of [`System::waits`] that go on, in order.
    pub waits: Vec<u32>,
    /// The input variables that are true.
    pub inputs: Vec<u32>,
}

/// What one call asks beside the facts of its state.
#[derive(Clone, Copy, Default)]
pub(super) struct Terms<'a> {
    pub switch: Option<Lit>,
    pub prefer: &'a [Lit],
    pub also: &'a [Lit],
}

/// A set of facts, in order, with a summary that makes most subset tests one instruction.
#[derive(Clone)]
pub(super) struct Cube {
    pub facts: Vec<FactId>,
    signature: u128,
}

impl Cube {
    pub fn new(mut facts: Vec<FactId>) -> Self {
        facts.sort_unstable();
        let signature = facts.iter().fold(0, |bits, fact| bits | 1 << (fact % 128));
        Self { facts, signature }
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        let mut theirs = other.facts.iter();
        self.signature & !other.signature == 0
            && self.facts.iter().all(|fact| theirs.find(|&their| their >= fact) == Some(fact))
    }
}

pub(super) struct Stepper<'a, S> {
    pub system: &'a System,
    pub sat: S,
    start: Start,
    /// The facts of the first state.
    pub initial: Vec<FactId>,
    /// By fact.
    pinned: Vec<bool>,
    dead: Vec<Cube>,
    /// For each lemma, where it ends in `dead` and what it waits for.
    lemmas: Vec<(usize, Option<u32>)>,
    /// By literal. All false between calls.
    blamed: Vec<bool>,
    lits: Vec<Lit>,
}

impl<'a, S: Sat> Stepper<'a, S> {
    pub fn new(system: &'a System, start: Start, meter: &mut Meter<'_>) -> Result<Self, Stop> {
        let mut lasting = system.invariants.clone();
        lasting.extend(system.settled.iter().filter(|_| start.settled).map(|settled| settled.1));
        let mut pinned = vec![false; system.facts.len()];
        let built_in = if start.pinned { &lasting[..] } else { &[] };
        built_in.iter().for_each(|&fact| pinned[fact as usize] = true);
        let sat =
            system.cnf.load(built_in.iter().map(|&fact| system.facts[fact as usize].now), meter)?;
        let mut initial = if start.settled { lasting } else { system.initial.clone() };
        initial.retain(|&fact| !pinned[fact as usize]);
        Ok(Self { start, pinned, ..Self::resume(system, sat, initial) })
    }

    /// From the facts `initial`, with a solver that already has the system's clauses.
    pub fn resume(system: &'a System, sat: S, mut initial: Vec<FactId>) -> Self {
        initial.sort_unstable();
        initial.dedup();
        Self {
            system,
            sat,
            start: Start { settled: false, pinned: false },
            initial,
            pinned: vec![false; system.facts.len()],
            dead: Vec::new(),
            lemmas: Vec::new(),
            blamed: vec![false; 2 * system.cnf.vars.len()],
            lits: Vec::new(),
        }
    }

    /// Whether some step leaves the state `from`. Cores favour its first facts.
    pub fn can_leave(
        &mut self,
        from: &[FactId],
        terms: Terms<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop> {
        self.lits.clear();
        self.lits.extend(from.iter().map(|&fact| self.system.facts[fact as usize].now));
        self.lits.extend(terms.switch);
        self.sat
            .solve(Question { assume: &self.lits, prefer: terms.prefer, also: terms.also }, meter)
    }

    /// Reads the step just found.
    pub fn read(&self, step: &mut Step) -> Result<(), Stop> {
        let Step { target, waits, inputs } = step;
        [&mut *target, waits, inputs].into_iter().for_each(Vec::clear);
        for var in self.sat.model() {
            match self.system.cnf.vars.get(var).map_or(Role::Internal, |var| var.1) {
                Role::Internal => {}
                Role::Input(..) => inputs.push(var as u32),
                Role::Waits(wait) => waits.push(wait),
                Role::Next(fact) if self.pinned[fact as usize] => {}
                Role::Next(fact) if self.system.facts[fact as usize].undefined => {
                    return Err(Stop::Horizon);
                }
                Role::Next(fact) => target.push(fact),
            }
        }
        // Of the obligations of one interval, the strongest says all.
        let rank = |&fact: &FactId| self.system.facts[fact as usize].rank;
        if target.iter().any(|fact| rank(fact).is_some()) {
            target.sort_unstable_by_key(rank);
            target.dedup_by(|weaker, stronger| {
                rank(weaker).zip(rank(stronger)).is_some_and(|(a, b)| a.0 == b.0)
            });
        }
        target.sort_unstable();
        waits.sort_unstable();
        Ok(())
    }

    /// Keeps the facts of `from` that were enough to leave no step, in the call just made.
    pub fn keep_blamed(&mut self, from: &mut Vec<FactId>) {
        let core = self.sat.core().iter().map(|lit| lit.code());
        let known = self.blamed.len();
        core.clone().filter(|&code| code < known).for_each(|code| self.blamed[code] = true);
        from.retain(|&fact| {
            std::mem::take(&mut self.blamed[self.system.facts[fact as usize].now.code()])
        });
        core.filter(|&code| code < known).for_each(|code| self.blamed[code] = false);
    }

    /// The literals that say that the next step is outside `cube`.
    pub fn avoiding<'c>(&self, cube: &'c [FactId]) -> impl Iterator<Item = Lit> + use<'a, 'c, S> {
        let system = self.system;
        cube.iter().map(move |&fact| !system.facts[fact as usize].next).chain([!system.more])
    }

    /// No step enters `cube` unless one of `unless` holds.
    pub fn forbid(&mut self, cube: &[FactId], unless: impl IntoIterator<Item = Lit>) {
        let avoiding = self.avoiding(cube);
        self.lits.clear();
        self.lits.extend(avoiding.chain(unless));
        self.sat.add(&self.lits);
    }

    /// Records a [`Lemma`].
    pub fn bury(
        &mut self,
        cubes: impl IntoIterator<Item = Cube>,
        waiting: Option<u32>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        for cube in cubes {
            self.forbid(&cube.facts, []);
            meter.allocate(64 + 4 * cube.facts.len())?;
            self.dead.push(cube);
        }
        self.lemmas.push((self.dead.len(), waiting));
        Ok(())
    }

    pub fn is_pinned(&self, fact: FactId) -> bool {
        self.pinned[fact as usize]
    }

    pub fn dead_count(&self) -> usize {
        self.dead.len()
    }

    /// Whether one of the dead cubes from number `since` on has `state`.
    pub fn has_died(&self, state: &Cube, since: usize) -> bool {
        self.dead[since..].iter().any(|cube| cube.is_subset(state))
    }

    /// The answer for a run with these inputs.
    pub fn witness<'s>(
        &self,
        steps: impl Iterator<Item = &'s [u32]>,
        loop_start: Option<usize>,
    ) -> Result<Answer, Stop> {
        if self.start.settled {
            Err(Stop::GaveUp)
        } else {
            Ok(Answer::Sat(super::trace(steps.map(|step| self.system.bits(step)), loop_start)))
        }
    }

    /// Once the first state is dead: those of its facts that are enough for that.
    pub fn fatal_facts(&self) -> Vec<FactId> {
        let initial = Cube::new(self.initial.clone());
        self.dead.iter().find(|cube| cube.is_subset(&initial)).unwrap_or(&initial).facts.clone()
    }

    /// The answer once the first state is dead.
    pub fn refutation(self) -> Answer {
        let system = self.system;
        let mut needed = self.pinned.clone();
        self.fatal_facts().into_iter().for_each(|fact| needed[fact as usize] = true);

        let fact = |&fact: &FactId| system.facts[fact as usize].fact;
        let mut from = 0;
        let lemmas = self.lemmas.iter().map(|&(end, waiting)| {
            let cubes = self.dead[std::mem::replace(&mut from, end)..end].iter();
            Lemma {
                cubes: cubes.map(|cube| cube.facts.iter().map(fact).collect()).collect(),
                waiting: waiting.map(|wait| system.waits[wait as usize].0),
            }
        });
        let lemmas = lemmas.collect();
        // From step 0, a lemma names the facts that it needs unless they are pinned.
        let assumed = if self.start.settled { &needed } else { &self.pinned };
        let invariants = system.invariants.iter().filter(|&&fact| assumed[fact as usize]);
        let invariants = invariants.map(fact).collect();
        let settled =
            system.settled.iter().filter(|(_, fact)| self.start.settled && needed[*fact as usize]);
        let settled = settled.map(|(formula, id)| (*formula, fact(id))).collect();

        let origins = system.origins.iter().filter(|(fact, _)| needed[*fact as usize]);
        let mut core: Vec<_> = origins.map(|origin| origin.1).collect();
        core.dedup();
        Answer::Unsat {
            core,
            certificate: Some(Certificate(Proof::Lemmas { invariants, settled, lemmas })),
        }
    }
}
