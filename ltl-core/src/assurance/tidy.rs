//! Makes a witness short and quiet. The evaluator approves each edit, so it stays a witness.

use std::ops::Range;
use std::rc::Rc;

use crate::evaluate::Evaluation;
use crate::formula::{Formula, Formulas, SignalId};
use crate::trace::Trace;

/// The edits tried on one trace may cost this many evaluations of a node over a run, or the like.
const BUDGET: usize = 4_000_000;

/// A trace on which `conjuncts` still hold, with fewer steps and more signals at rest.
pub(crate) fn tidy(formulas: &Formulas, conjuncts: &[Formula], trace: &Trace) -> Trace {
    let signals = formulas.support(conjuncts);
    let draft = || Draft::new(trace, &signals, trace.runs(&signals), &Trace::new());
    let Some(mut editor) = Editor::new(formulas, conjuncts, &signals, trace, draft) else {
        return trace.clone();
    };
    while std::mem::take(&mut editor.improved) {
        editor.shorten();
        editor.quieten();
    }
    editor.best.trace(&signals)
}

/// A trace of the same shape on which `conjuncts` still hold, with more of the values of `target`.
#[cfg(feature = "full")]
pub(crate) fn approach(
    formulas: &Formulas,
    conjuncts: &[Formula],
    trace: &Trace,
    target: &Trace,
) -> Trace {
    let signals: Vec<SignalId> = formulas.signals().map(|(id, _)| id).collect();
    let draft = || {
        let runs = [trace, target].into_iter().flat_map(|it| it.runs(&signals));
        let mut cuts: Vec<u64> = runs.map(|run| run.end.min(trace.steps())).chain([0]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        Draft::new(trace, &signals, cuts.windows(2).map(|it| it[0]..it[1]).collect(), target)
    };
    let Some(mut editor) = Editor::new(formulas, conjuncts, &signals, trace, draft) else {
        return trace.clone();
    };
    while std::mem::take(&mut editor.improved) {
        editor.quieten();
    }
    editor.best.trace(&signals)
}

#[derive(Clone)]
struct Draft {
    runs: Vec<Run>,
    /// The run at which the loop starts.
    cycle: Option<usize>,
}

#[derive(Clone)]
struct Run {
    steps: u64,
    levels: Vec<u64>,
    /// The levels to move towards.
    rest: Rc<[u64]>,
}

impl Draft {
    fn new(trace: &Trace, signals: &[SignalId], runs: Vec<Range<u64>>, rest: &Trace) -> Self {
        let run = |steps: &Range<u64>| Run {
            steps: steps.end - steps.start,
            levels: signals.iter().map(|&signal| trace.level(signal, steps.start)).collect(),
            rest: signals.iter().map(|&signal| rest.level(signal, steps.start)).collect(),
        };
        let cycle = trace.loop_start().map(|start| runs.partition_point(|run| run.start < start));
        Self { runs: runs.iter().map(run).collect(), cycle }
    }

    fn trace(&self, signals: &[SignalId]) -> Trace {
        let mut trace = Trace::new();
        for (at, run) in self.runs.iter().enumerate() {
            if self.cycle == Some(at) {
                trace.loop_back_to(trace.steps());
            }
            signals.iter().zip(&run.levels).for_each(|(&signal, &level)| trace.set(signal, level));
            trace.push(run.steps);
        }
        trace
    }
}

struct Editor<'a> {
    formulas: &'a Formulas,
    conjuncts: &'a [Formula],
    signals: &'a [SignalId],
    best: Draft,
    /// By signal, the conjuncts that mention it and how many nodes they have.
    readers: Vec<(Vec<Formula>, usize)>,
    nodes: usize,
    budget: usize,
    improved: bool,
}

impl<'a> Editor<'a> {
    /// `None` if `trace` is too large to be worth a few tries.
    fn new(
        formulas: &'a Formulas,
        conjuncts: &'a [Formula],
        signals: &'a [SignalId],
        trace: &Trace,
        draft: impl FnOnce() -> Draft,
    ) -> Option<Self> {
        let nodes = formulas.subformulas(conjuncts).len();
        if 8 * (nodes + signals.len()) * trace.runs(signals).len() > BUDGET {
            return None;
        }
        let mut readers = vec![(Vec::new(), 0); signals.len()];
        for &conjunct in conjuncts {
            let size = formulas.subformulas(&[conjunct]).len();
            for at in
                formulas.support(&[conjunct]).iter().filter_map(|it| signals.binary_search(it).ok())
            {
                readers[at].0.push(conjunct);
                readers[at].1 += size;
            }
        }
        Some(Self {
            formulas,
            conjuncts,
            signals,
            best: draft(),
            readers,
            nodes,
            budget: BUDGET,
            improved: true,
        })
    }

    fn shorten(&mut self) {
        // Stop early, and loop over the last run.
        for keep in 1..self.best.runs.len() {
            if self.attempt(None, |draft| {
                draft.runs.truncate(keep);
                draft.cycle = draft.cycle.map(|_| keep - 1);
            }) {
                break;
            }
        }
        for width in (1..self.best.runs.len().min(5)).rev() {
            let mut from = 0;
            while from + width <= self.best.runs.len() && width < self.best.runs.len() {
                let removed = self.attempt(None, |draft| {
                    draft.runs.drain(from..from + width);
                    let moved = |start: usize| start - start.saturating_sub(from).min(width);
                    draft.cycle = draft.cycle.map(|start| moved(start).min(draft.runs.len() - 1));
                });
                from += usize::from(!removed);
            }
        }
        for at in 0..self.best.runs.len() {
            let mut cut = self.best.runs[at].steps - 1;
            while cut > 0 {
                self.attempt(None, |draft| draft.runs[at].steps -= cut);
                cut = (cut / 2).min(self.best.runs[at].steps - 1);
            }
        }
    }

    fn quieten(&mut self) {
        for signal in 0..self.signals.len() {
            if self.best.runs.iter().any(|run| run.levels[signal] != run.rest[signal]) {
                self.attempt(Some(signal), |draft| {
                    draft.runs.iter_mut().for_each(|run| run.levels[signal] = run.rest[signal])
                });
            }
        }
        for signal in 0..self.signals.len() {
            for at in (0..self.best.runs.len()).rev() {
                let rest = self.best.runs[at].rest[signal];
                if self.best.runs[at].levels[signal] != rest {
                    self.attempt(Some(signal), |draft| draft.runs[at].levels[signal] = rest);
                }
            }
        }
    }

    /// Keeps `edit`, which changes one `signal` or anything, if the conjuncts hold after it.
    fn attempt(&mut self, signal: Option<usize>, edit: impl FnOnce(&mut Draft)) -> bool {
        let (conjuncts, nodes) = match signal {
            Some(signal) => (&self.readers[signal].0[..], self.readers[signal].1.min(self.nodes)),
            None => (self.conjuncts, self.nodes),
        };
        let cost = (nodes + self.signals.len()) * self.best.runs.len();
        let Some(left) = self.budget.checked_sub(cost) else { return false };
        self.budget = left;
        let mut draft = self.best.clone();
        edit(&mut draft);
        let evaluation = Evaluation::new(self.formulas, conjuncts, &draft.trace(self.signals));
        let holds = evaluation.is_ok_and(|it| conjuncts.iter().all(|&f| it.at(f, 0) == Some(true)));
        if holds {
            (self.best, self.improved) = (draft, true);
        }
        holds
    }
}
