//! Splits a large spec into groups of requirements that could clash, each searched by itself.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Goals;
use crate::formula::{Connective, Formula, Formulas, Interval, Node, Shift, SignalId, Unary};

/// A spec with no more atoms than this is one group.
const FEW_ATOMS: usize = 10;

/// The most groups, and the most ingredients that one has.
const MAX_GROUPS: usize = 600;
const MAX_INGREDIENTS: usize = 170;
const MAX_TRIGGERS: usize = 400;

/// How many earlier users of a signal a requirement is paired with.
const MAX_PARTNERS: usize = 400;

/// How many groups there are whose requirements pull no signal in opposite ways.
const UNLIKELY_GROUPS: usize = 24;

/// How many shared signals a chain may lead away from a requirement of interest.
const CHAIN_LINKS: usize = 2;

/// A formula is helped by a signal's being true, or false.
const UP: u8 = 1;
const DOWN: u8 = 2;

/// A trigger with more nodes than this makes no short condition.
const MAX_TRIGGER_SIZE: usize = 24;

pub(super) struct Group {
    pub goals: Goals,
    /// What its conditions are conjunctions of.
    pub ingredients: Vec<Formula>,
    /// How many of them one condition can have.
    pub arity: usize,
}

pub(super) fn groups(
    formulas: &mut Formulas,
    goals: &Goals,
    of_interest: impl Fn(usize) -> bool,
    suspects: &[usize],
) -> Vec<Group> {
    let requirements = &goals.requirements;
    if formulas.atoms(&goals.conjuncts(|_| true, &[])).len() <= FEW_ATOMS || requirements.len() <= 2
    {
        return vec![thorough(formulas, goals.clone())];
    }
    let support = |formula| BTreeSet::from_iter(formulas.support(&[formula]));
    let assumed: Vec<_> = goals.assumptions.iter().map(|&it| support(it)).collect();
    let signals: Vec<_> = requirements.iter().map(|it| support(it.1)).collect();
    let nearby = |own: &BTreeSet<SignalId>| -> BTreeSet<SignalId> {
        assumed.iter().filter(|it| !it.is_disjoint(own)).flatten().chain(own).copied().collect()
    };
    let reach: Vec<_> = signals.iter().map(nearby).collect();
    let mut users = vec![Vec::new(); formulas.signals().len()];
    for (at, reach) in reach.iter().enumerate() {
        reach.iter().for_each(|signal| users[signal.index()].push(at));
    }

    // Two requirements are likely to clash if they pull a signal in opposite ways, and the likelier
    // the fewer others have that signal.
    let pulls: Vec<_> = requirements.iter().map(|it| pulls(formulas, it.1)).collect();
    let mut pairs = Vec::new();
    for (second, (place, _)) in requirements.iter().enumerate() {
        let earlier = |signal: &SignalId| {
            let users = &users[signal.index()];
            users[..users.partition_point(|&it| it <= second)].iter().rev().take(MAX_PARTNERS)
        };
        let partners = BTreeSet::from_iter(signals[second].iter().flat_map(earlier).copied());
        for first in partners
            .into_iter()
            .filter(|&it| of_interest(*place) || of_interest(requirements[it].0))
        {
            let odds = |signal: &SignalId| {
                let ways = pulls[first].get(signal).map(|way| way | pulls[second][signal]);
                (
                    first == second || ways.is_some_and(|ways| ways != UP | DOWN),
                    users[signal.index()].len(),
                )
            };
            let odds = reach[first].intersection(&signals[second]).map(odds).min();
            let is_worth = first != second || reach[first] != signals[first];
            pairs.extend(odds.filter(|_| is_worth).map(|odds| (odds, first, second)));
        }
    }
    pairs.sort_unstable();
    let opposed = pairs.partition_point(|((is_unlikely, _), ..)| !is_unlikely);
    pairs.truncate(MAX_GROUPS.min(opposed + UNLIKELY_GROUPS));
    let mut is_near = Vec::from_iter(requirements.iter().map(|it| of_interest(it.0)));
    for _ in 0..CHAIN_LINKS {
        let near = reach.iter().zip(&is_near).filter(|it| *it.1).flat_map(|it| it.0);
        let near = BTreeSet::from_iter(near.copied());
        is_near.iter_mut().zip(&signals).for_each(|(is, own)| *is |= !own.is_disjoint(&near));
    }
    let near = requirements.iter().zip(is_near).filter(|it| it.1).map(|it| *it.0).collect();
    let mut groups = vec![of_triggers(formulas, &Goals { requirements: near, ..goals.clone() })];
    if !suspects.is_empty() {
        let requirements =
            requirements.iter().copied().filter(|it| suspects.contains(&it.0)).collect();
        groups.insert(0, thorough(formulas, Goals { requirements, ..goals.clone() }));
    }
    for (_, first, second) in pairs {
        let touches =
            |at: &usize| [first, second].iter().any(|&it| !assumed[*at].is_disjoint(&reach[it]));
        let assumptions =
            (0..assumed.len()).filter(touches).map(|at| goals.assumptions[at]).collect();
        let mut requirements = vec![requirements[first], requirements[second]];
        requirements.dedup();
        groups.push(thorough(formulas, Goals { logic: goals.logic, assumptions, requirements }));
    }
    if groups.len() == 1 {
        let requirements = requirements[..1].to_vec();
        groups.push(thorough(formulas, Goals { requirements, ..goals.clone() }));
    }
    groups
}

/// The ways in which `root` pulls each of its signals. One that is compared goes both ways.
fn pulls(formulas: &Formulas, root: Formula) -> FxHashMap<SignalId, u8> {
    let (mut ways, mut pulls) = (FxHashMap::from_iter([(root, UP)]), FxHashMap::default());
    for formula in formulas.subformulas(&[root]).into_iter().rev() {
        let (node, way) = (formulas[formula], ways[&formula]);
        for (side, operand) in node.operands().enumerate() {
            *ways.entry(operand).or_default() |= match (node, side) {
                (Node::Connective(Connective::Iff | Connective::Xor, ..), _) => UP | DOWN,
                (Node::Not(_) | Node::Connective(Connective::Implies, ..), 0) => {
                    way >> 1 | (way & UP) << 1
                }
                _ => way,
            };
        }
        match node {
            Node::Signal(signal) => pulls.extend([(signal, way)]),
            Node::Compare(..) => {
                pulls.extend(formulas.support(&[formula]).into_iter().map(|it| (it, UP | DOWN)))
            }
            _ => {}
        }
    }
    pulls
}

fn triggers(formulas: &Formulas, goals: &Goals) -> Vec<Formula> {
    let mut triggers: Vec<Formula> =
        goals.requirements.iter().flat_map(|it| formulas.triggers(it.1)).collect();
    triggers.retain(|&it| formulas.size_up_to(it, MAX_TRIGGER_SIZE + 1) <= MAX_TRIGGER_SIZE);
    triggers
}

/// Many requirements at once, for conflicts that run through a chain of requirements.
fn of_triggers(formulas: &mut Formulas, goals: &Goals) -> Group {
    let triggers = triggers(formulas, goals);
    let mut ingredients = triggers.clone();
    for later in [Formulas::next, Formulas::eventually] {
        ingredients.extend(triggers.iter().map(|&trigger| later(formulas, trigger)));
    }
    Group { goals: goals.clone(), ingredients: distinct(ingredients, MAX_TRIGGERS), arity: 2 }
}

/// Each trigger and literal: now, soon, some time, always and ever after.
fn thorough(formulas: &mut Formulas, goals: Goals) -> Group {
    let required: Vec<Formula> = goals.requirements.iter().map(|it| it.1).collect();
    let mut now = triggers(formulas, &goals);
    for atom in [formulas.atoms(&required), formulas.atoms(&goals.assumptions)].concat() {
        now.extend([atom, formulas.negate(atom)]);
    }
    let now = distinct(now, MAX_INGREDIENTS / 4);
    let mut ingredients = now.clone();
    for later in [Formulas::next, Formulas::always, Formulas::eventually] {
        ingredients.extend(now.iter().map(|&it| later(formulas, it)));
    }
    ingredients.extend(now.iter().map(|&it| {
        let always = formulas.always(it);
        formulas.next(always)
    }));
    let timings = timings(formulas, &goals);
    for timing in timings {
        ingredients.extend(now.iter().map(|&it| formulas.add(timing.map_operands(|_| it))));
    }
    let ingredients = distinct(ingredients, MAX_INGREDIENTS);
    Group { goals, arity: if ingredients.len() <= 60 { 4 } else { 3 }, ingredients }
}

/// Each way in which the spec itself counts steps, as an operator. Nested `X`s count too.
fn timings(formulas: &Formulas, goals: &Goals) -> Vec<Node> {
    let (mut timings, mut depths) = (Vec::new(), FxHashMap::<Formula, u32>::default());
    for formula in formulas.subformulas(&goals.conjuncts(|_| true, &[])) {
        let node = formulas[formula];
        let mut depth = node.operands().map(|it| depths[&it]).max().unwrap_or(0);
        match node {
            Node::Shift(op @ (Shift::Next | Shift::WeakNext), 1, f) => {
                depth += 1;
                let nested = [
                    Node::Shift(op, depth, f),
                    Node::Unary(Unary::Always, Interval::new(1, depth), f),
                ];
                timings.extend(nested.into_iter().filter(|_| depth > 1));
            }
            Node::Shift(..) => timings.push(node),
            Node::Unary(_, window @ Some(_), f) | Node::Binary(_, window @ Some(_), _, f) => {
                timings.push(Node::Unary(Unary::Always, window, f));
            }
            _ => {}
        }
        depths.insert(formula, depth);
    }
    timings.truncate(MAX_INGREDIENTS);
    timings
}

fn distinct(mut formulas: Vec<Formula>, most: usize) -> Vec<Formula> {
    let mut seen = BTreeSet::new();
    formulas.retain(|&formula| seen.insert(formula));
    formulas.truncate(most);
    formulas
}
