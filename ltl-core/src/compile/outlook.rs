//! From which states of a table the formula can still hold, and from which it can still fail.
//!
//! This is what makes verdicts the earliest possible, as in the LTL3 monitors of Bauer, Leucker and
//! Schallhart (2011). In place of their Büchi automata, the table's own graph settles most states
//! and the solver the rest.

use super::alphabet::may_hold;
use crate::formula::{self, Binary, Formula, Formulas, Interval, Logic, Shift};
use crate::monitor::definition::{Force, Node, State};
use crate::monitor::{Ending, Verdict};

pub(super) struct Graph<'a> {
    /// In breadth-first order from the state before any step.
    pub states: &'a [State],
    /// By state and letter.
    pub targets: &'a [usize],
    pub alphabet: &'a [bool],
}

impl Graph<'_> {
    /// Each letter that can occur, and where it leads.
    fn edges(&self, from: usize) -> impl Iterator<Item = (usize, usize)> {
        let targets = &self.targets[from * self.alphabet.len()..][..self.alphabet.len()];
        targets.iter().copied().enumerate().filter(|&(letter, _)| self.alphabet[letter])
    }
}

/// By state, whether some continuation gives the formula the value `truth`.
pub(super) fn possible(graph: &Graph<'_>, nodes: &[Node], logic: Logic, truth: bool) -> Vec<bool> {
    let count = graph.states.len();
    let mut search = Search {
        graph,
        sources: vec![Vec::new(); count],
        open_edges: vec![0; count],
        known: vec![None; count],
    };
    for from in 0..count {
        for (letter, to) in graph.edges(from) {
            search.sources[to].push((from, letter));
            search.open_edges[from] += 1;
        }
    }
    for (place, state) in graph.states.iter().enumerate().skip(1) {
        let holds = state.ending == Ending::Held;
        if (logic == Logic::Ltlf || state.verdict != Verdict::Pending) && holds == truth {
            search.learn(place, true);
        }
    }
    if logic == Logic::Ltl {
        for place in (0..count).filter(|&place| graph.states[place].verdict != Verdict::Pending) {
            search.learn(place, false);
        }
        // With no eventuality to put off, any endless path will do.
        let can_put_off = |node: &Node| matches!(node, Node::Until(force, None, ..) if (*force != Force::Weak) == truth);
        let is_safety = !nodes.iter().any(can_put_off);
        let mut question = None;
        for place in (0..count).rev() {
            if search.known[place].is_none() {
                let answer = is_safety
                    || question
                        .get_or_insert_with(|| Question::new(nodes, graph.alphabet, truth))
                        .after(&search.path_to(place));
                search.learn(place, answer);
            }
        }
    }
    search.known.into_iter().map(|known| known == Some(true)).collect()
}

struct Search<'a> {
    graph: &'a Graph<'a>,
    /// By state, the states and letters that lead to it. The first is on a shortest path.
    sources: Vec<Vec<(usize, usize)>>,
    /// By state, how many of its edges are not known to be hopeless.
    open_edges: Vec<usize>,
    known: Vec<Option<bool>>,
}

impl Search<'_> {
    fn learn(&mut self, state: usize, is_possible: bool) {
        let mut pending = vec![state];
        while let Some(state) = pending.pop() {
            if self.known[state].is_some() {
                continue;
            }
            self.known[state] = Some(is_possible);
            for &(from, _) in &self.sources[state] {
                self.open_edges[from] -= usize::from(!is_possible);
                pending.extend((is_possible || self.open_edges[from] == 0).then_some(from));
            }
            if !is_possible {
                pending.extend(self.graph.edges(state).map(|(_, to)| to));
            }
        }
    }

    /// The letters that lead to `state`, last first.
    fn path_to(&self, mut state: usize) -> Vec<usize> {
        let mut letters = Vec::new();
        while state != 0 {
            let (from, letter) = self.sources[state][0];
            letters.push(letter);
            state = from;
        }
        letters
    }
}

/// The formula or its negation for the solver, with a signal for each condition.
struct Question {
    formulas: Formulas,
    /// By letter, that the step has it.
    letters: Vec<Formula>,
    goal: Formula,
}

impl Question {
    fn new(nodes: &[Node], alphabet: &[bool], truth: bool) -> Self {
        let mut formulas = Formulas::new();
        let literals = Vec::from_iter((0..alphabet.len().ilog2()).map(|bit| {
            let atom = formulas.new_atom(format!("c{bit}"));
            [formulas.not(atom), atom]
        }));
        let letters = Vec::from_iter((0..alphabet.len()).map(|letter| {
            formulas
                .all(literals.iter().enumerate().map(|(bit, literal)| literal[letter >> bit & 1]))
        }));
        let mut built: Vec<Formula> = Vec::new();
        for &node in nodes {
            let of = |operand: u32| built[operand as usize];
            let span = |ops: [Binary; 2], force, window: Option<u32>, f, g| {
                let window = window.and_then(|window| Interval::new(0, window));
                formula::Node::Binary(ops[usize::from(force == Force::Weak)], window, of(f), of(g))
            };
            built.push(match node {
                Node::Const(truth) => formulas.constant(truth),
                Node::Condition(bit, truth) => literals[bit as usize][usize::from(truth)],
                Node::And(f, g) => formulas.and(of(f), of(g)),
                Node::Or(f, g) => formulas.or(of(f), of(g)),
                Node::Next(_, steps, f) => {
                    formulas.add(formula::Node::Shift(Shift::Next, steps, of(f)))
                }
                Node::Previous(force, steps, f) => {
                    let op =
                        if force == Force::Weak { Shift::WeakYesterday } else { Shift::Yesterday };
                    formulas.add(formula::Node::Shift(op, steps, of(f)))
                }
                Node::Until(force, window, f, g) => {
                    formulas.add(span([Binary::Until, Binary::Release], force, window, f, g))
                }
                Node::Since(force, window, f, g) => {
                    formulas.add(span([Binary::Since, Binary::Triggered], force, window, f, g))
                }
            });
        }
        let mut goal = built[built.len() - 1];
        if !truth {
            goal = formulas.not(goal);
        }
        if alphabet.contains(&false) {
            let any = formulas.any(
                letters
                    .iter()
                    .zip(alphabet)
                    .filter(|(_, occurs)| **occurs)
                    .map(|(&letter, _)| letter),
            );
            let always = formulas.always(any);
            goal = formulas.and(goal, always);
        }
        Self { formulas, letters, goal }
    }

    /// Whether the goal may hold of a trace that starts with `path`, which is given last first.
    fn after(&mut self, path: &[usize]) -> bool {
        let mut prefix = self.formulas.constant(true);
        for &letter in path {
            let later = self.formulas.next(prefix);
            prefix = self.formulas.and(self.letters[letter], later);
        }
        may_hold(&self.formulas, &[self.goal, prefix], Logic::Ltl)
    }
}
