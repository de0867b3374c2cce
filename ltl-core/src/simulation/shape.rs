//! A trace's length and loop: as a formula, and as a cut through a longer or shorter trace.

use std::collections::BTreeMap;

use super::after;
use crate::assurance::values::has_level;
use crate::formula::{Comparison, Formula, Formulas, Logic, Node, Shift, SignalId, TermNode};
use crate::solver::{Limit, Options};
use crate::syntax::is_helper;
use crate::trace::Trace;

/// The most signals times steps that the formulas for a shape may speak of.
const MAX_CELLS: u64 = 1_000_000;
const FEW_VALUES: u64 = 16;

/// How long a trace is, a loop counting once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(super) steps: u32,
    pub(super) loop_start: Option<u32>,
}

impl Shape {
    /// `None` unless there is a step, and `loop_start` is one. Finite traces have no use for it.
    pub fn new(steps: u32, loop_start: Option<u32>) -> Option<Self> {
        (loop_start.unwrap_or(0) < steps).then_some(Self { steps, loop_start })
    }

    /// Where to try looping back to, in a cut of `trace`.
    pub(super) fn likely_loops(self, trace: &Trace) -> impl Iterator<Item = u32> + use<> {
        let period = trace.steps() - trace.loop_start().unwrap_or(0);
        let one_turn = u64::from(self.steps).saturating_sub(period) as u32;
        [one_turn, self.steps - 1].map(|start| self.loop_start.unwrap_or(start)).into_iter()
    }

    /// Every step that it may loop back to, the shortest loop first.
    pub(super) fn loops(self, logic: Logic) -> impl Iterator<Item = u32> {
        let only = if logic == Logic::Ltlf { Some(0) } else { self.loop_start };
        only.map_or(0..self.steps, |start| start..start + 1).rev()
    }

    /// The first steps of `trace`; if it is a lasso, looping back to `loop_start`.
    pub(super) fn cut(self, formulas: &Formulas, trace: &Trace, loop_start: u32) -> Trace {
        prefix(formulas, trace, self.steps.into(), loop_start.into())
    }

    /// For each place that the loop may start at, the formula of the traces whose `signals` can
    /// be cut so.
    pub(super) fn cases(
        self,
        formulas: &mut Formulas,
        signals: &[SignalId],
        logic: Logic,
    ) -> Result<Vec<(u32, Formula)>, Limit> {
        if logic == Logic::Ltlf {
            let never = formulas.constant(false);
            let is_last = formulas.add(Node::Shift(Shift::WeakNext, 1, never));
            return Ok(vec![(0, after(formulas, self.steps - 1, is_last))]);
        }
        let signals = signals.iter().filter(|&&id| !is_helper(&formulas[id]));
        let signals: Vec<_> = signals.map(|&id| (id, formulas[id].domain.top_level())).collect();
        let longest = self.steps - self.loop_start.unwrap_or(0);
        let too_large = Limit::Memory(Options::default().memory);
        if u64::from(longest) * (signals.len() as u64 + 1) > MAX_CELLS {
            return Err(too_large);
        }
        // Looking ahead for each value is far easier to solve than remembering one.
        let (mut values, mut wide) = (Vec::new(), Vec::new());
        for (signal, top) in signals {
            if top < FEW_VALUES {
                values.extend((0..=top).map(|level| has_level(formulas, signal, level, true)));
            } else {
                let now = formulas.add_term(TermNode::Signal(signal)).map_err(|_| too_large)?;
                wide.push((now, now));
            }
        }
        let mut cases = Vec::new();
        for period in 1..=longest {
            for (now, then) in &mut wide {
                *then = formulas.add_term(TermNode::Prev(*then, *now)).map_err(|_| too_large)?;
            }
            let start = self.steps - period;
            if self.loop_start.is_some_and(|wanted| wanted != start) {
                continue;
            }
            let mut repeats = Vec::new();
            for &value in &values {
                let again = after(formulas, period, value);
                repeats.push(formulas.implies(value, again));
            }
            for &(now, then) in &wide {
                let same = formulas.add(Node::Compare(Comparison::Equal, now, then));
                repeats.push(after(formulas, period, same));
            }
            let all = formulas.all(repeats);
            let always = formulas.always(all);
            cases.push((start, after(formulas, start, always)));
        }
        Ok(cases)
    }
}

/// The same infinite trace with at least `steps` steps, its loop starting later. A finite trace is
/// left as it is.
pub fn unrolled(formulas: &Formulas, trace: &Trace, steps: u64) -> Trace {
    match trace.loop_start() {
        Some(start) if steps > trace.steps() => {
            prefix(formulas, trace, steps, start + (steps - trace.steps()))
        }
        _ => trace.clone(),
    }
}

/// `trace` with each of `pins`, a step, signal and level, written over it.
pub(super) fn overwritten(
    formulas: &Formulas,
    trace: &Trace,
    pins: &[(u64, SignalId, u64)],
) -> Trace {
    let mut changes = BTreeMap::new();
    for (signal, _) in formulas.signals() {
        changes.extend(trace.changes(signal).iter().map(|it| ((it.step, signal), it.level)));
    }
    for &(step, signal, _) in pins {
        changes.insert((step + 1, signal), trace.level(signal, step + 1));
    }
    changes.extend(pins.iter().map(|&(step, signal, level)| ((step, signal), level)));
    let mut written = Trace::new();
    for ((step, signal), level) in changes.into_iter().filter(|it| it.0.0 < trace.steps()) {
        written.push(step - written.steps());
        written.set(signal, level);
    }
    written.push(trace.steps() - written.steps());
    trace.loop_start().into_iter().for_each(|start| written.loop_back_to(start));
    written
}

/// Past its end, a lasso goes round its loop and a finite trace holds its last step.
fn prefix(formulas: &Formulas, trace: &Trace, steps: u64, loop_start: u64) -> Trace {
    let signals: Vec<_> = formulas.signals().map(|(id, _)| id).collect();
    let runs = trace.runs(&signals);
    let turn =
        &runs[runs.partition_point(|run| run.start < trace.loop_start().unwrap_or(u64::MAX))..];
    let again = turn.iter().cycle().take(if turn.len() > 1 { usize::MAX } else { 0 });
    let mut cut = Trace::new();
    for run in runs.iter().chain(again) {
        if cut.steps() == steps {
            break;
        }
        signals.iter().for_each(|&signal| cut.set(signal, trace.level(signal, run.start)));
        cut.push((run.end - run.start).min(steps - cut.steps()));
    }
    cut.push(steps - cut.steps());
    if trace.loop_start().is_some() {
        cut.loop_back_to(loop_start);
    }
    cut
}
