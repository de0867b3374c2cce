//! A minimal deterministic automaton for a formula in which only one kind of until lies inside
//! the other.
//!
//! A state is what is left of the formula, as a BDD, with the part of that which is owed since the
//! last mark: the break-point construction, as Sickert and Esparza (2020) apply it to formulas.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::normal::{Id, Normal, Normals};
use crate::formula::{Connective, Formula, Formulas, Node};
use crate::solver::backend::bdd::{Bdd, Bdds, Substitution};
use crate::solver::meter::{Meter, Stop};

/// What the marks of an automaton mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The formula has this truth value if no step exits and marks come again and again. No until
    /// of the other kind lies in one that is strong (for `true`) or weak (for `false`).
    Recurring(bool),
    /// A finite trace satisfies the formula if its last step is marked.
    Finite,
}

/// What a step does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Effect {
    pub target: usize,
    pub marks: bool,
    /// The verdict is settled, and the rest of the run means nothing.
    pub exits: bool,
}

/// By state, from the first: each effect, and what the step must be to have it.
pub(super) type Automaton<Guard = Formula> = Vec<Vec<(Effect, Guard)>>;

pub(super) fn automaton(
    normals: &Normals,
    formulas: &mut Formulas,
    root: Id,
    kind: Kind,
    meter: &mut Meter<'_>,
) -> Result<Automaton, Stop> {
    let nodes = normals.below(root);
    let mut builder =
        Builder { bdds: Bdds::new(meter), atoms: atoms(normals, formulas, &nodes), kind };
    let progression = builder.progression(normals, formulas, &nodes)?;
    let explored = builder.explore(&progression)?;
    let minimal = builder.minimise(explored)?;
    let mut known = FxHashMap::from_iter([
        (Bdd::TRUE, formulas.constant(true)),
        (Bdd::FALSE, formulas.constant(false)),
    ]);
    let mut select = |var: u32, high, low| {
        let atom = builder.atoms[var as usize];
        let not = formulas.not(atom);
        let cases = [formulas.meet(true, [atom, high]), formulas.meet(true, [not, low])];
        formulas.meet(false, cases)
    };
    let mut translate =
        |(effect, guard)| Ok((effect, builder.bdds.fold(&guard, &mut known, &mut select)?));
    minimal.into_iter().map(|edges| edges.into_iter().map(&mut translate).collect()).collect()
}

/// The Boolean structure of `formula`, operands first.
pub(super) fn skeleton(formulas: &Formulas, formula: Formula) -> Vec<Formula> {
    let (mut pending, mut found) = (std::collections::BTreeSet::from([formula]), Vec::new());
    while let Some(formula) = pending.pop_last() {
        found.push(formula);
        if matches!(formulas[formula], Node::Not(_) | Node::Connective(..)) {
            pending.extend(formulas[formula].operands());
        }
    }
    found.reverse();
    found
}

/// What `nodes` ask of single steps, below their connectives.
pub(super) fn atoms(normals: &Normals, formulas: &Formulas, nodes: &[Id]) -> Vec<Formula> {
    let mut atoms = Vec::new();
    for &id in nodes {
        let Normal::Present(formula, ..) = normals.get(id) else { continue };
        let is_atom = |&part: &Formula| match formulas[part] {
            Node::Const(_) => part == formula,
            node => !matches!(node, Node::Not(_) | Node::Connective(..)),
        };
        atoms.extend(skeleton(formulas, formula).into_iter().filter(is_atom));
    }
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}

/// Variable `d * atoms + a` is atom `a`, `d` steps after the one being read. Below those, each
/// until has a variable for its truth at the next step.
struct Builder<'a, 'b> {
    bdds: Bdds<'a, 'b>,
    atoms: Vec<Formula>,
    kind: Kind,
}

struct Progression {
    first: Bdd,
    step: Substitution,
    /// Leaves of a state what must be done in finite time, if there can be any such thing.
    owed: Option<Substitution>,
}

impl Builder<'_, '_> {
    fn progression(
        &mut self,
        normals: &Normals,
        formulas: &Formulas,
        nodes: &[Id],
    ) -> Result<Progression, Stop> {
        let (root, width) = (nodes[nodes.len() - 1], self.atoms.len() as u32);
        let first_until = normals.traits(root).depth.saturating_add(2).saturating_mul(width);
        self.bdds.meter.allocate(100 * first_until as usize)?;
        let mut step = Vec::new();
        for var in width..first_until {
            let exists = var < 2 * width
                && formulas[self.atoms[(var - width) as usize]] == Node::Const(true);
            step.push((var, if exists { Bdd::TRUE } else { self.bdds.var(var - width)? }));
        }
        let sign = self.kind != Kind::Recurring(false);
        // Each node as it is asked of the next step, and of the one being read.
        let (mut values, mut lasting) = (FxHashMap::<Id, [Bdd; 2]>::default(), Vec::new());
        for (&id, var) in nodes.iter().zip(first_until..) {
            let value = match normals.get(id) {
                Normal::Present(formula, truth, delay) => {
                    let mut at = |steps| {
                        self.present(formulas, formula, steps)
                            .map(|it| if truth { it } else { !&it })
                    };
                    [at(delay.steps + 1)?, at(delay.steps)?]
                }
                Normal::Junction { all, parts } => {
                    let mut joined = |side: usize| {
                        let signed = parts.iter().map(|part| {
                            if all { values[part][side].clone() } else { !&values[part][side] }
                        });
                        crate::solver::encoding::circuit::conjunction(
                            signed.collect(),
                            &mut self.bdds,
                        )
                        .map(|it| if all { it } else { !&it })
                    };
                    [joined(0)?, joined(1)?]
                }
                Normal::Until { strong, left, right } => {
                    let next = self.bdds.var(var)?;
                    let goes_on = self.bdds.and(&values[&left][1], &next)?;
                    let now = self.bdds.or(&values[&right][1], &goes_on)?;
                    step.push((var, now.clone()));
                    lasting.extend(
                        (strong != sign)
                            .then_some((var, if sign { Bdd::TRUE } else { Bdd::FALSE })),
                    );
                    [next, now]
                }
            };
            values.insert(id, value);
        }
        let first = if sign { values[&root][0].clone() } else { !&values[&root][0] };
        let owes = self.kind != Kind::Finite && normals.traits(root).has[usize::from(sign)];
        Ok(Progression {
            first,
            step: Substitution::new(step),
            owed: owes.then(|| Substitution::new(lasting)),
        })
    }

    fn present(&mut self, formulas: &Formulas, root: Formula, steps: u32) -> Result<Bdd, Stop> {
        let mut values = FxHashMap::<Formula, Bdd>::default();
        for formula in skeleton(formulas, root) {
            let value = match formulas[formula] {
                Node::Const(truth) if formula != root => {
                    if truth {
                        Bdd::TRUE
                    } else {
                        Bdd::FALSE
                    }
                }
                Node::Not(f) => !&values[&f],
                Node::Connective(op, f, g) => match (op, &values[&f], &values[&g]) {
                    (Connective::And, f, g) => self.bdds.and(f, g)?,
                    (Connective::Or, f, g) => self.bdds.or(f, g)?,
                    (Connective::Implies, f, g) => self.bdds.or(&!f, g)?,
                    (Connective::Xor, f, g) => self.bdds.select(f, &!g, g)?,
                    (Connective::Iff, f, g) => self.bdds.select(f, g, &!g)?,
                },
                _ => self.bdds.var(
                    steps * self.atoms.len() as u32
                        + self.atoms.partition_point(|&atom| atom < formula) as u32,
                )?,
            };
            values.insert(formula, value);
        }
        Ok(values[&root].clone())
    }

    fn explore(&mut self, progression: &Progression) -> Result<Automaton<Bdd>, Stop> {
        let mut states = vec![[progression.first.clone(), Bdd::TRUE]];
        let mut numbers = FxHashMap::from_iter([(states[0].clone(), 0)]);
        let mut automaton = Vec::new();
        while let Some([left, owed]) = states.get(automaton.len()).cloned() {
            let next = [
                self.bdds.compose(&left, &progression.step)?,
                self.bdds.compose(&owed, &progression.step)?,
            ];
            let mut edges = Vec::new();
            for ([left, mut still_owed], guard) in self.cases(next)? {
                if let Some(renew) = progression.owed.as_ref().filter(|_| owed == Bdd::TRUE) {
                    still_owed = self.bdds.compose(&left, renew)?;
                }
                let (marks, exits) = match self.kind {
                    // No later step exists, and then nothing else about them matters.
                    Kind::Finite => (!left.is_false() && self.bdds.pick(&left).is_empty(), false),
                    Kind::Recurring(_) => {
                        (still_owed == Bdd::TRUE || left.is_false(), left.is_false())
                    }
                };
                let state = if exits { states[0].clone() } else { [left, still_owed] };
                let target = *numbers.entry(state.clone()).or_insert_with(|| {
                    states.push(state);
                    states.len() - 1
                });
                self.bdds.meter.allocate(300)?;
                edges.push((Effect { target, marks, exits }, guard));
            }
            automaton.push(edges);
        }
        Ok(automaton)
    }

    /// Each pair that `pair` becomes once the step is read, with the steps that make it so.
    fn cases(&mut self, pair: [Bdd; 2]) -> Result<Vec<([Bdd; 2], Bdd)>, Stop> {
        let width = self.atoms.len() as u32;
        // By the atom that is read next. Lists keep the order the same on every run.
        let mut waiting = BTreeMap::<u32, Vec<[Bdd; 2]>>::new();
        let mut guards = FxHashMap::<[Bdd; 2], Bdd>::default();
        let mut arrivals = vec![(pair, Bdd::TRUE)];
        loop {
            for (pair, guard) in arrivals.drain(..) {
                let top = pair.iter().filter_map(|it| self.bdds.top(it)).fold(width, u32::min);
                let known = guards.entry(pair.clone()).or_insert_with(|| {
                    waiting.entry(top).or_default().push(pair);
                    Bdd::FALSE
                });
                *known = self.bdds.or(known, &guard)?;
            }
            let (var, pairs) = waiting.pop_first().unwrap_or((width, Vec::new()));
            let guarded = pairs.into_iter().map(|pair| (guards[&pair].clone(), pair));
            if var == width {
                return Ok(guarded.map(|(guard, pair)| (pair, guard)).collect());
            }
            let atom = self.bdds.var(var)?;
            for (guard, [left, owed]) in guarded {
                let ([left0, left1], [owed0, owed1]) =
                    (self.bdds.cofactors(&left, var)?, self.bdds.cofactors(&owed, var)?);
                arrivals.push(([left0, owed0], self.bdds.and(&guard, &!&atom)?));
                arrivals.push(([left1, owed1], self.bdds.and(&guard, &atom)?));
            }
        }
    }

    /// Merges the states that no steps tell apart (Moore, 1956).
    fn minimise(&mut self, automaton: Automaton<Bdd>) -> Result<Automaton<Bdd>, Stop> {
        let mut classes = vec![0; automaton.len()];
        loop {
            let (mut numbers, mut merged, mut finer) =
                (FxHashMap::default(), Vec::new(), Vec::new());
            for edges in &automaton {
                let mut behaviour = BTreeMap::<Effect, Bdd>::new();
                for (effect, guard) in edges {
                    let known = behaviour
                        .entry(Effect { target: classes[effect.target], ..*effect })
                        .or_insert(Bdd::FALSE);
                    *known = self.bdds.or(known, guard)?;
                }
                let behaviour: Vec<_> = behaviour.into_iter().collect();
                finer.push(*numbers.entry(behaviour.clone()).or_insert_with(|| {
                    merged.push(behaviour);
                    merged.len() - 1
                }));
            }
            if finer == classes {
                return Ok(merged);
            }
            classes = finer;
        }
    }
}
