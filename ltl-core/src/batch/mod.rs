//! The truth of formulas at every step of many traces, 64 steps to a machine word.
//!
//! Searches that judge millions of formulas use this. It is tested against
//! [`evaluate`](crate::evaluate), on which alone verdicts rest.

mod bits;
mod layout;
mod operators;
mod sample;

use std::borrow::Borrow;

use rustc_hash::FxHashMap;

pub use bits::Bits;
pub use layout::Layout;
pub(crate) use operators::Operators;
pub use sample::Sampler;
pub(crate) use sample::pick;

use crate::evaluate::{Error, Evaluation};
use crate::formula::{Binary, Formula, Formulas, Node, Shift, TermNode, Unary};
use crate::trace::Trace;
use layout::Shape;

/// The most steps that a batch may have, once its loops are unrolled for past operators.
pub const MAX_STEPS: u64 = 1 << 31;

/// Up to this many steps of an unrolled loop are copied one by one.
const SHORT_LAG: u64 = 256;

/// Some traces, with the rows of some formulas on them.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    layout: Layout,
    rows: FxHashMap<Formula, Bits>,
}

impl Batch {
    /// Evaluates `roots` on `traces`. The batch can then judge any formula over the signals and
    /// comparisons of `roots` that, on a lasso, looks no further back than they do.
    pub fn new<T: Borrow<Trace>>(
        formulas: &Formulas,
        roots: &[Formula],
        traces: &[T],
    ) -> Result<Self, Error> {
        let subformulas = formulas.subformulas(roots);
        let lag = Lag::of(formulas, &subformulas);
        let mut room = MAX_STEPS;
        let mut shapes = Vec::with_capacity(traces.len());
        for trace in traces.iter().map(Borrow::borrow) {
            if trace.loop_start().unwrap_or(0) >= trace.steps() {
                return Err(Error::Empty);
            }
            let period = trace.loop_start().map(|start| trace.steps() - start);
            let steps = trace.steps().saturating_add(period.map_or(0, |it| lag.steps(it)));
            room = room.checked_sub(steps).ok_or(Error::TooLong)?;
            shapes.push(Shape { steps: steps as usize, period: period.map(|it| it as usize) });
        }
        let mut this = Self { layout: Layout::new(&shapes), rows: FxHashMap::default() };
        this.rows.reserve(subformulas.len());
        for formula in subformulas {
            let row = match this.combine(formulas[formula], &FxHashMap::default()) {
                Some(row) => row,
                None => this.read(formulas, formula, traces, &shapes)?,
            };
            this.rows.insert(formula, row);
        }
        Ok(this)
    }

    fn read<T: Borrow<Trace>>(
        &self,
        formulas: &Formulas,
        atom: Formula,
        traces: &[T],
        shapes: &[Shape],
    ) -> Result<Bits, Error> {
        let mut row = self.layout.nowhere();
        for (at, (trace, shape)) in traces.iter().map(Borrow::borrow).zip(shapes).enumerate() {
            let (above, end) = (self.layout.first(at) + 1, shape.steps as u64);
            let mut holds = |from: u64, to: Option<u64>| {
                row.fill(above - to.unwrap_or(end).min(end) as usize..above - from as usize);
            };
            match formulas[atom] {
                Node::Signal(signal) if end - trace.steps() <= SHORT_LAG => {
                    for run in trace.changes(signal).chunks(2) {
                        holds(
                            run[0].step,
                            Some(run.get(1).map_or(trace.steps(), |fall| fall.step)),
                        );
                    }
                    for step in trace.steps() as usize..shape.steps {
                        let place = above - 1 - step;
                        if shape.period.is_some_and(|period| row.has(place + period)) {
                            row.insert(place);
                        }
                    }
                }
                _ => {
                    let truth = Evaluation::new(formulas, &[atom], trace)?;
                    let mut rise = truth.first_from(atom, 0, true);
                    while let Some(from) = rise.filter(|&from| from < end) {
                        let fall = truth.first_from(atom, from, false);
                        holds(from, fall);
                        rise = fall.and_then(|fall| truth.first_from(atom, fall, true));
                    }
                }
            }
        }
        Ok(row)
    }

    fn combine(&self, node: Node, fresh: &FxHashMap<Formula, Bits>) -> Option<Bits> {
        let unused = self.layout.steps();
        let mut rows = node.operands().map(|it| self.rows.get(&it).unwrap_or_else(|| &fresh[&it]));
        let (f, g) = (rows.next().unwrap_or(unused), rows.next().unwrap_or(unused));
        self.layout.apply(node, f, g)
    }

    /// Where the traces lie.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The positions at which `formula` holds.
    ///
    /// # Panics
    /// If it reads a signal or makes a comparison that the batch's roots do not.
    pub fn row(&self, formulas: &Formulas, formula: Formula) -> Bits {
        let mut fresh = FxHashMap::default();
        let mut pending = vec![formula];
        while let Some(&top) = pending.last() {
            let is_new = |it: &Formula| !self.rows.contains_key(it) && !fresh.contains_key(it);
            if !is_new(&top) {
                pending.pop();
            } else if let Some(operand) = formulas[top].operands().find(is_new) {
                pending.push(operand);
            } else {
                let row = self.combine(formulas[top], &fresh);
                fresh.insert(top, row.expect("the batch was made with every atom"));
            }
        }
        fresh.remove(&formula).unwrap_or_else(|| self.rows[&formula].clone())
    }

    /// Remembers the row of `formula`, for the formulas that it is a part of.
    pub fn keep(&mut self, formulas: &Formulas, formula: Formula) {
        let row = self.row(formulas, formula);
        self.rows.insert(formula, row);
    }

    /// The traces on which `formula` holds. It is as [`row`](Self::row) demands.
    pub fn verdicts(&self, formulas: &Formulas, formula: Formula) -> Bits {
        self.layout.verdicts(&self.row(formulas, formula))
    }
}

/// How much later than its signals a formula starts to repeat on a lasso.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lag {
    steps: u64,
    turns: u64,
}

impl Lag {
    pub fn of(formulas: &Formulas, subformulas: &[Formula]) -> Self {
        let terms = formulas.subterms(subformulas).into_iter();
        let steps = terms.filter(|&term| matches!(formulas[term], TermNode::Prev(..))).count();
        let mut lags = FxHashMap::<Formula, Self>::default();
        let mut most = Self::default();
        for &formula in subformulas {
            let node = formulas[formula];
            let below = node.operands().filter_map(|operand| lags.get(&operand).copied());
            let mut lag = below.fold(Self::default(), Self::max);
            match node {
                Node::Shift(Shift::Yesterday | Shift::WeakYesterday, by, _) => {
                    lag.steps += u64::from(by);
                }
                Node::Unary(Unary::Once | Unary::Historically, window, _)
                | Node::Binary(Binary::Since | Binary::Triggered, window, ..) => match window {
                    Some(window) => lag.steps += u64::from(window.high()),
                    None => lag.turns += 1,
                },
                _ => {}
            }
            if lag.steps + lag.turns > 0 {
                lags.insert(formula, lag);
                most = most.max(lag);
            }
        }
        Self { steps: most.steps + steps as u64, ..most }
    }

    fn max(self, other: Self) -> Self {
        Self { steps: self.steps.max(other.steps), turns: self.turns.max(other.turns) }
    }

    pub fn steps(self, period: u64) -> u64 {
        self.steps.saturating_add(self.turns.saturating_mul(period))
    }
}
