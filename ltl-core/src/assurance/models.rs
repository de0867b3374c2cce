//! Traces known to satisfy a spec's premises, and new ones made by changing a few of their signals.
//!
//! A query's cost follows what it changes, not the size of the spec. Invariant: the evaluator has
//! found every part true on each [`Base`], but for its `broken` ones. A part is not evaluated again
//! on a trace of the same shape that agrees with a base on all the part's signals.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::evaluate::{Evaluation, holds};
use crate::formula::{Connective, Formula, Formulas, Node, SignalId};
use crate::trace::Trace;

/// Only the latest witnesses are tried, since neighbouring queries are alike and others are not.
const RECENT: usize = 32;
/// With so few parts, leaving some out saves less than a second round costs.
const FEW_PARTS: usize = 8;
/// What a change to a signal with more readers than this breaks is worth remembering.
const FEW_READERS: usize = 64;
/// A witness becomes a base if it was solved for one signal in this many, which pays for the copy.
const SHARE: usize = 8;
/// About how much more a part costs to encode and solve than to search once it is encoded.
const ENCODING_COST: usize = 32;
/// What evaluating a node costs, in the solver's units of work.
const WORK_PER_NODE: u64 = 10;

#[derive(Default)]
pub(super) struct Models {
    parts: Vec<Part>,
    /// The parts that mention each signal.
    readers: FxHashMap<SignalId, Vec<usize>>,
    recent: VecDeque<Model>,
    /// By length and loop.
    bases: FxHashMap<(u64, Option<u64>), Base>,
    /// The signals of the last goal that was solved for, and the parts that it took.
    last: (Vec<SignalId>, Vec<usize>),
    evaluated_nodes: u64,
}

/// A trace of the premises: `top` for the `solved` signals, and `base` for the others.
#[derive(Clone)]
pub(super) struct Model {
    base: Rc<Trace>,
    top: Rc<Trace>,
    /// Sorted.
    solved: Rc<[SignalId]>,
}

impl Model {
    pub fn whole(trace: &Rc<Trace>) -> Self {
        Self { base: Rc::clone(trace), top: Rc::clone(trace), solved: Rc::default() }
    }

    pub fn trace(&self, formulas: &Formulas) -> Rc<Trace> {
        if Rc::ptr_eq(&self.base, &self.top) {
            return Rc::clone(&self.base);
        }
        Rc::new(self.over(formulas.signals().map(|(id, _)| id)))
    }

    /// The trace of `signals` alone, in the shape of `top`. A shorter base holds its last step.
    fn over(&self, signals: impl IntoIterator<Item = SignalId>) -> Trace {
        let mut changes = Vec::new();
        for signal in signals {
            let from =
                if self.solved.binary_search(&signal).is_ok() { &self.top } else { &self.base };
            changes.extend(from.changes(signal).iter().map(|it| (it.step, signal, it.level)));
        }
        changes.sort_unstable();
        let mut trace = Trace::new();
        for (step, signal, level) in changes.into_iter().take_while(|it| it.0 < self.top.steps()) {
            trace.push(step - trace.steps());
            trace.set(signal, level);
        }
        trace.push(self.top.steps() - trace.steps());
        self.top.loop_start().into_iter().for_each(|start| trace.loop_back_to(start));
        trace
    }
}

struct Base {
    trace: Rc<Trace>,
    broken: Vec<usize>,
    /// The readers of a signal that fail when it alone is changed.
    effects: FxHashMap<Column, Vec<usize>>,
}

/// A signal, with the step and level of each of its changes.
type Column = (SignalId, Vec<(u64, u64)>);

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
        self.set_base(Rc::clone(trace), Vec::new());
        self.note(Model::whole(trace));
    }

    fn set_base(&mut self, trace: Rc<Trace>, broken: Vec<usize>) {
        self.bases.insert(shape(&trace), Base { trace, broken, effects: FxHashMap::default() });
    }

    fn note(&mut self, model: Model) {
        self.recent.push_front(model);
        self.recent.truncate(RECENT);
    }

    /// A recent trace on which `goal`, which has these `signals`, holds.
    pub fn satisfying(
        &mut self,
        formulas: &Formulas,
        goal: Formula,
        signals: &[SignalId],
    ) -> Option<Model> {
        let fits =
            |model: &Model| holds(formulas, goal, &model.over(signals.iter().copied())) == Ok(true);
        let is_related = |model: &Model| {
            model.solved.is_empty()
                || signals.iter().any(|it| model.solved.binary_search(it).is_ok())
        };
        let at = self.recent.iter().position(|model| is_related(model) && fits(model))?;
        let model = self.recent.remove(at)?;
        self.note(model.clone());
        Some(model)
    }

    /// The parts to solve a goal over `signals` with at first; `None` if it is better to take all.
    pub fn first_guess(&self, signals: &[SignalId]) -> Option<Vec<usize>> {
        if self.recent.is_empty() || self.parts.len() <= FEW_PARTS {
            return None;
        }
        let (last_signals, last_parts) = &self.last;
        let is_shared = |signal: &SignalId| signals.binary_search(signal).is_ok();
        let shared = last_signals.iter().filter(|it| is_shared(it)).count();
        let is_alike = 3 * shared >= signals.len().max(last_signals.len());
        let is_likely = |&part: &usize| is_alike || self.parts[part].signals.iter().all(is_shared);
        Some(last_parts.iter().copied().filter(is_likely).collect())
    }

    /// Each of `parts`, after the property that it belongs to.
    pub fn conjuncts(&self, parts: &[usize], left_out: &[usize]) -> Vec<(usize, Formula)> {
        let owned = |&part| Some((self.owner(part, left_out)?, self.parts[part].formula));
        parts.iter().filter_map(owned).collect()
    }

    /// Every part, after the property that it belongs to.
    pub fn all_conjuncts(&self, left_out: &[usize]) -> Vec<(usize, Formula)> {
        self.conjuncts(&Vec::from_iter(0..self.parts.len()), left_out)
    }

    /// Whether to encode `parts` afresh costs more than a search of all, which are encoded already.
    pub fn is_large_share(&self, parts: &[usize]) -> bool {
        parts.len() * ENCODING_COST >= self.parts.len()
    }

    /// `top` as a model, if the evaluator finds that it satisfies `goal` and every premise.
    pub fn accept(
        &mut self,
        formulas: &Formulas,
        goal: Formula,
        signals: &[SignalId],
        left_out: &[usize],
        top: Rc<Trace>,
    ) -> Option<Model> {
        holds(formulas, goal, &top).ok().filter(|&holds| holds)?;
        let solved = formulas.signals().map(|(id, _)| id).collect();
        let model = Model { base: self.base_for(formulas, &top), top, solved };
        self.settle(formulas, model, signals, &[], left_out)
            .ok()
            .inspect(|_| self.last.1 = (0..self.parts.len()).collect())
    }

    /// Fills in `top`, a trace of `parts` and of a goal over `signals`, from a base. Gives the
    /// result if it satisfies every premise, and otherwise the parts that it breaks.
    pub fn complete(
        &mut self,
        formulas: &Formulas,
        signals: &[SignalId],
        parts: &[usize],
        left_out: &[usize],
        top: Rc<Trace>,
    ) -> Result<Model, Vec<usize>> {
        let solved = self.signals_of(parts, signals).into();
        let model = Model { base: self.base_for(formulas, &top), top, solved };
        self.settle(formulas, model, signals, parts, left_out)
    }

    /// Keeps `model`, on which `parts` are known to hold, or gives the parts that it breaks.
    fn settle(
        &mut self,
        formulas: &Formulas,
        model: Model,
        signals: &[SignalId],
        parts: &[usize],
        left_out: &[usize],
    ) -> Result<Model, Vec<usize>> {
        let mut doubtful = self.doubtful(formulas, &model);
        let given: FxHashSet<&usize> = parts.iter().collect();
        doubtful.retain(|part| !given.contains(part) && self.owner(*part, left_out).is_some());
        let broken = self.broken(formulas, doubtful, &model);
        if !broken.is_empty() {
            return Err(broken);
        }
        self.last = (signals.to_vec(), parts.to_vec());
        if left_out.is_empty() {
            let is_repair = !self.bases[&shape(&model.top)].broken.is_empty();
            if is_repair || model.solved.len() * SHARE >= self.readers.len() {
                self.set_base(model.trace(formulas), Vec::new());
            }
            self.note(model.clone());
        }
        Ok(model)
    }

    /// The base with the shape of `top`. A new one is cut from the shortest so far.
    fn base_for(&mut self, formulas: &Formulas, top: &Rc<Trace>) -> Rc<Trace> {
        if !self.bases.contains_key(&shape(top)) {
            let shortest =
                self.bases.iter().min_by_key(|(shape, base)| (base.broken.len(), **shape));
            let base = shortest.map(|(_, base)| Rc::clone(&base.trace)).unwrap_or_default();
            let cut = Model { base, top: Rc::clone(top), solved: Rc::default() };
            let broken = self.broken(formulas, (0..self.parts.len()).collect(), &cut);
            self.set_base(cut.trace(formulas), broken);
        }
        Rc::clone(&self.bases[&shape(top)].trace)
    }

    /// The parts that are not known to hold on `model`.
    fn doubtful(&mut self, formulas: &Formulas, model: &Model) -> Vec<usize> {
        let mut changed = model.solved.to_vec();
        changed.retain(|it| {
            self.readers.contains_key(it) && model.base.changes(*it) != model.top.changes(*it)
        });
        changed.sort_by_key(|signal| self.readers[signal].len());
        let widest = changed.pop_if(|signal| self.readers[signal].len() > FEW_READERS);
        let mut doubtful = widest.map_or(Vec::new(), |signal| self.effect(formulas, model, signal));
        doubtful.extend(changed.iter().flat_map(|signal| &self.readers[signal]));
        doubtful.extend(&self.bases[&shape(&model.top)].broken);
        doubtful.sort_unstable();
        doubtful.dedup();
        doubtful
    }

    /// The readers of `signal` that fail if, of all that `model` changes in its base, only it does.
    fn effect(&mut self, formulas: &Formulas, model: &Model, signal: SignalId) -> Vec<usize> {
        let key =
            (signal, model.top.changes(signal).iter().map(|it| (it.step, it.level)).collect());
        if let Some(known) = self.bases[&shape(&model.top)].effects.get(&key) {
            return known.clone();
        }
        let alone = Model { solved: [signal].into(), ..model.clone() };
        let broken = self.broken(formulas, self.readers[&signal].clone(), &alone);
        self.bases
            .entry(shape(&model.top))
            .and_modify(|base| drop(base.effects.insert(key, broken.clone())));
        broken
    }

    /// Those of `parts` that the evaluator does not find true on `model`.
    fn broken(&mut self, formulas: &Formulas, mut parts: Vec<usize>, model: &Model) -> Vec<usize> {
        let roots: Vec<_> = parts.iter().map(|&part| self.parts[part].formula).collect();
        self.evaluated_nodes += parts.iter().map(|&part| self.parts[part].nodes).sum::<u64>();
        if let Ok(evaluation) =
            Evaluation::new(formulas, &roots, &model.over(self.signals_of(&parts, &[])))
        {
            parts.retain(|&part| evaluation.at(self.parts[part].formula, 0) != Some(true));
        }
        parts
    }

    /// Those of `parts`, and `more`, sorted.
    fn signals_of(&self, parts: &[usize], more: &[SignalId]) -> Vec<SignalId> {
        let own = parts.iter().flat_map(|&part| &self.parts[part].signals);
        let mut signals: Vec<SignalId> = own.chain(more).copied().collect();
        signals.sort_unstable();
        signals.dedup();
        signals
    }
}

fn shape(trace: &Trace) -> (u64, Option<u64>) {
    (trace.steps(), trace.loop_start())
}
