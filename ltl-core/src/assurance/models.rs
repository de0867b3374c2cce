//! Traces known to satisfy a spec's premises, and new ones made by changing a few of their signals.
//!
//! Invariant: the evaluator has found every premise true on each trace kept here. A premise is not
//! evaluated again on a trace of the same shape that agrees with a kept one on all its signals.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::evaluate::{Evaluation, holds};
use crate::formula::{Connective, Formula, Formulas, Node, SignalId};
use crate::trace::Trace;

/// Only the latest witnesses are tried, since neighbouring queries are alike and others are not.
const RECENT: usize = 6;
/// With so few parts, leaving some out saves less than a second round costs.
const FEW_PARTS: usize = 8;
/// What evaluating a node costs, in the solver's units of work.
const WORK_PER_NODE: u64 = 10;

#[derive(Default)]
pub(super) struct Models {
    parts: Vec<Part>,
    /// The parts that mention each signal.
    readers: FxHashMap<SignalId, Vec<usize>>,
    recent: VecDeque<Rc<Trace>>,
    /// The latest trace with each length and loop.
    by_shape: FxHashMap<(u64, Option<u64>), Rc<Trace>>,
    /// The parts that the last trace was solved for.
    last_parts: Vec<usize>,
    evaluated_nodes: u64,
}

/// A conjunct of a premise.
struct Part {
    /// The premises that have it.
    owners: Vec<usize>,
    formula: Formula,
    signals: Vec<SignalId>,
    nodes: u64,
}

impl Models {
    pub fn new(formulas: &Formulas, premises: impl Iterator<Item = (usize, Formula)>) -> Self {
        let mut models = Self::default();
        let mut numbers = FxHashMap::default();
        for (property, premise) in premises {
            let (mut pending, mut seen) = (vec![premise], FxHashSet::default());
            while let Some(formula) = pending.pop() {
                match formulas[formula] {
                    _ if !seen.insert(formula) => {}
                    Node::Connective(Connective::And, f, g) => pending.extend([g, f]),
                    _ => {
                        let part = numbers
                            .entry(formula)
                            .or_insert_with(|| models.add_part(formulas, formula));
                        models.parts[*part].owners.push(property);
                    }
                }
            }
        }
        models
    }

    fn add_part(&mut self, formulas: &Formulas, formula: Formula) -> usize {
        let signals = formulas.support(&[formula]);
        for &signal in &signals {
            self.readers.entry(signal).or_default().push(self.parts.len());
        }
        let nodes = formulas.subformulas(&[formula]).len() as u64;
        self.parts.push(Part { owners: Vec::new(), formula, signals, nodes });
        self.parts.len() - 1
    }

    fn owner(&self, part: usize, left_out: &[usize]) -> Option<usize> {
        self.parts[part].owners.iter().copied().find(|owner| !left_out.contains(owner))
    }

    pub fn work(&self) -> u64 {
        self.evaluated_nodes * WORK_PER_NODE
    }

    /// Keeps `trace`, which satisfies every premise.
    pub fn remember(&mut self, trace: &Rc<Trace>) {
        self.recent.push_front(Rc::clone(trace));
        self.recent.truncate(RECENT);
        self.by_shape.insert(shape(trace), Rc::clone(trace));
    }

    /// A recent trace on which `goal` holds.
    pub fn satisfying(&mut self, formulas: &Formulas, goal: Formula) -> Option<Rc<Trace>> {
        let at = self.recent.iter().position(|trace| holds(formulas, goal, trace) == Ok(true))?;
        let trace = self.recent.remove(at)?;
        self.remember(&trace);
        Some(trace)
    }

    /// The parts to solve `goal` with at first; `None` if it is better to take them all.
    pub fn first_guess(&self, formulas: &Formulas, goal: Formula) -> Option<Vec<usize>> {
        if self.recent.is_empty() || self.parts.len() <= FEW_PARTS {
            return None;
        }
        let signals = formulas.support(&[goal]);
        let within = |&part: &usize| {
            self.parts[part].signals.iter().all(|signal| signals.binary_search(signal).is_ok())
        };
        Some(self.last_parts.iter().copied().filter(within).collect())
    }

    /// Each of `parts`, after the property that it belongs to.
    pub fn conjuncts(&self, parts: &[usize], left_out: &[usize]) -> Vec<(usize, Formula)> {
        let owned = |&part| Some((self.owner(part, left_out)?, self.parts[part].formula));
        parts.iter().filter_map(owned).collect()
    }

    /// Fills in `partial`, a trace of `goal` and `parts`, from a kept trace. Gives the result if it
    /// satisfies every premise, and otherwise the parts that it breaks.
    pub fn complete(
        &mut self,
        formulas: &Formulas,
        goal: Formula,
        parts: &[usize],
        left_out: &[usize],
        partial: &Trace,
    ) -> Result<Rc<Trace>, Vec<usize>> {
        let mut solved = formulas.support(&[goal]);
        solved.extend(parts.iter().flat_map(|&part| &self.parts[part].signals));
        solved.sort_unstable();
        solved.dedup();
        let base = self.by_shape.get(&shape(partial));
        let mut doubtful: Vec<usize> = match base {
            Some(base) => {
                let changed = solved.iter().filter(|&&s| base.changes(s) != partial.changes(s));
                changed.filter_map(|signal| self.readers.get(signal)).flatten().copied().collect()
            }
            None => (0..self.parts.len()).collect(),
        };
        doubtful.sort_unstable();
        doubtful.dedup();
        doubtful.retain(|part| !parts.contains(part) && self.owner(*part, left_out).is_some());
        let trace = overlay(formulas, partial, &solved, base.unwrap_or(&self.recent[0]));

        let roots: Vec<_> = doubtful.iter().map(|&part| self.parts[part].formula).collect();
        self.evaluated_nodes += doubtful.iter().map(|&part| self.parts[part].nodes).sum::<u64>();
        if let Ok(evaluation) = Evaluation::new(formulas, &roots, &trace) {
            doubtful.retain(|&part| evaluation.at(self.parts[part].formula, 0) != Some(true));
        }
        if !doubtful.is_empty() {
            return Err(doubtful);
        }
        let trace = Rc::new(trace);
        if left_out.is_empty() {
            self.remember(&trace);
            self.last_parts = parts.to_vec();
        }
        Ok(trace)
    }
}

fn shape(trace: &Trace) -> (u64, Option<u64>) {
    (trace.steps(), trace.loop_start())
}

/// The shape of `top` and its values for `signals`, which are sorted; the rest from `base`, whose
/// last step is held if it is shorter.
fn overlay(formulas: &Formulas, top: &Trace, signals: &[SignalId], base: &Trace) -> Trace {
    let mut changes = Vec::new();
    for (signal, _) in formulas.signals() {
        let from = if signals.binary_search(&signal).is_ok() { top } else { base };
        changes
            .extend(from.changes(signal).iter().map(|change| (change.step, signal, change.level)));
    }
    changes.sort_unstable();
    let mut trace = Trace::new();
    for (step, signal, level) in changes.into_iter().take_while(|change| change.0 < top.steps()) {
        trace.push(step - trace.steps());
        trace.set(signal, level);
    }
    trace.push(top.steps() - trace.steps());
    if let Some(start) = top.loop_start() {
        trace.loop_back_to(start);
    }
    trace
}
