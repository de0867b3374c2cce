//! Makes a witness short and quiet. The evaluator approves each edit, so it stays a witness.

use crate::evaluate::Evaluation;
use crate::formula::{Formula, Formulas, SignalId};
use crate::trace::Trace;

/// The edits tried on one trace may cost this many evaluations of a node over a run.
const BUDGET: usize = 4_000_000;

/// A trace on which `conjuncts` still hold, with fewer steps and more signals at rest.
pub(crate) fn tidy(formulas: &Formulas, conjuncts: &[Formula], trace: &Trace) -> Trace {
    let signals = formulas.support(conjuncts);
    let runs = trace.runs(&signals);
    let cost = (formulas.subformulas(conjuncts).len() + signals.len()) * runs.len();
    if cost > BUDGET / 8 {
        return trace.clone();
    }
    let run = |steps: &std::ops::Range<u64>| Run {
        steps: steps.end - steps.start,
        levels: signals.iter().map(|&signal| trace.level(signal, steps.start)).collect(),
    };
    let cycle = trace.loop_start().map(|start| runs.partition_point(|run| run.start < start));
    let best = Draft { runs: runs.iter().map(run).collect(), cycle };
    let tries = BUDGET / cost.max(1);
    let mut editor = Editor { formulas, conjuncts, signals: &signals, best, tries, improved: true };
    while std::mem::take(&mut editor.improved) {
        editor.shorten();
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
}

impl Draft {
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
    tries: usize,
    improved: bool,
}

impl Editor<'_> {
    fn shorten(&mut self) {
        // Stop early, and loop over the last run.
        for keep in 1..self.best.runs.len() {
            if self.attempt(|draft| {
                draft.runs.truncate(keep);
                draft.cycle = draft.cycle.map(|_| keep - 1);
            }) {
                break;
            }
        }
        for width in (1..self.best.runs.len().min(5)).rev() {
            let mut from = 0;
            while from + width <= self.best.runs.len() && width < self.best.runs.len() {
                let removed = self.attempt(|draft| {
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
                self.attempt(|draft| draft.runs[at].steps -= cut);
                cut = (cut / 2).min(self.best.runs[at].steps - 1);
            }
        }
    }

    fn quieten(&mut self) {
        for signal in 0..self.signals.len() {
            if self.best.runs.iter().any(|run| run.levels[signal] != 0) {
                self.attempt(|draft| draft.runs.iter_mut().for_each(|run| run.levels[signal] = 0));
            }
        }
        for signal in 0..self.signals.len() {
            for at in (0..self.best.runs.len()).rev() {
                if self.best.runs[at].levels[signal] != 0 {
                    self.attempt(|draft| draft.runs[at].levels[signal] = 0);
                }
            }
        }
    }

    /// Keeps `edit` if the conjuncts hold after it.
    fn attempt(&mut self, edit: impl FnOnce(&mut Draft)) -> bool {
        let Some(tries) = self.tries.checked_sub(1) else {
            return false;
        };
        self.tries = tries;
        let mut draft = self.best.clone();
        edit(&mut draft);
        let evaluation = Evaluation::new(self.formulas, self.conjuncts, &draft.trace(self.signals));
        let holds =
            evaluation.is_ok_and(|e| self.conjuncts.iter().all(|&f| e.at(f, 0) == Some(true)));
        if holds {
            (self.best, self.improved) = (draft, true);
        }
        holds
    }
}
