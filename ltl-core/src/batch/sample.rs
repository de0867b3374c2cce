//! Random traces, seeded and the same on every machine.

use fastrand::Rng;

use super::Batch;
use crate::formula::{Formula, Formulas, Logic, SignalId, TermNode, Value};
use crate::trace::Trace;

/// A signal with no more values than this takes any of them.
const FEW_LEVELS: u64 = 8;

/// How many random walks go on at once, and how many steps a fresh trace has at most.
const WALKERS: usize = 48;
const SHORT: usize = 6;

/// Up to this many edits between two samples are always judged one by one.
const SHORT_STRIDE: usize = 2;

/// More would make a walk cost the square of a spec's size.
const LONGEST_STRIDE: usize = 8;

/// Longer traces are not edited, and much longer ones would crowd out all others.
const LONGEST_WALKED: u64 = 64;
const LONGEST_KEPT: u64 = 1 << 14;

/// A short trace's levels: those of every signal at step 0, then at step 1, and so on.
type Cells = Vec<u64>;

/// Draws traces over the signals of some formulas.
#[derive(Clone, Debug)]
pub struct Sampler {
    logic: Logic,
    /// The levels that each signal takes: all, or its ends and those next to a constant.
    signals: Vec<(SignalId, Vec<u64>)>,
    rng: Rng,
}

impl Sampler {
    /// For the signals of `roots`.
    pub fn new(formulas: &Formulas, roots: &[Formula], logic: Logic, seed: u64) -> Self {
        let terms = formulas.subterms(&formulas.subformulas(roots));
        let levels = |signal: SignalId| {
            let domain = &formulas[signal].domain;
            let top = domain.top_level();
            let named = terms.iter().filter_map(|&term| match formulas[term] {
                TermNode::Number(number) => domain.level(Value::Number(number)),
                TermNode::Variant(_, level) => Some(level.into()),
                _ => None,
            });
            let mut levels: Vec<u64> = (0..=top.min(FEW_LEVELS - 1)).chain([top]).collect();
            if top >= FEW_LEVELS {
                levels
                    .extend(named.flat_map(|at| [at.saturating_sub(1), at, at.saturating_add(1)]));
            }
            levels.retain(|&level| level <= top);
            levels.sort_unstable();
            levels.dedup();
            (signal, levels)
        };
        let signals = formulas.support(roots).into_iter().map(levels).collect();
        Self { logic, signals, rng: Rng::with_seed(seed) }
    }

    /// The signals that it sets.
    pub fn signals(&self) -> impl Iterator<Item = SignalId> {
        self.signals.iter().map(|&(signal, _)| signal)
    }

    /// A trace of this many steps, with every value and loop start equally likely.
    pub fn uniform(&mut self, steps: usize) -> Trace {
        let width = self.signals.len();
        let mut cells = vec![0; steps * width];
        for (at, (_, levels)) in self.signals.iter().enumerate() {
            (0..steps).for_each(|step| cells[step * width + at] = pick(&mut self.rng, levels));
        }
        let start = self.rng.u32(..steps as u32);
        self.assemble(&cells, steps, start.into())
    }

    /// A trace of this many steps in which many signals are constant or seldom change, as they must
    /// be for most requirements to hold.
    pub fn calm(&mut self, steps: usize) -> Trace {
        let (rng, width) = (&mut self.rng, self.signals.len());
        let at_rest = rng.u32(..4);
        let mut cells = vec![0; steps * width];
        for (at, (_, levels)) in self.signals.iter().enumerate() {
            let usual = if rng.u32(..4) < at_rest { 0 } else { pick(rng, levels) };
            let unrest = pick(rng, &[0, 2, 4, 8]);
            for step in 0..steps {
                cells[step * width + at] =
                    if rng.u32(..8) < unrest { pick(rng, levels) } else { usual };
            }
        }
        let start = self.rng.u32(..steps as u32);
        self.assemble(&cells, steps, start.into())
    }

    /// `trace`, which is short, with `signal` drawn again at `step` to have another value.
    pub fn changed(&mut self, trace: &Trace, signal: SignalId, step: usize) -> Trace {
        let (mut cells, width) = (self.cells(trace), self.signals.len());
        if let Some(at) = self.signals.iter().position(|&(known, _)| known == signal) {
            let mut others = self.signals[at].1.clone();
            others.retain(|&level| level != cells[step * width + at]);
            if !others.is_empty() {
                cells[step * width + at] = pick(&mut self.rng, &others);
            }
        }
        self.assemble(&cells, trace.steps() as usize, trace.loop_start().unwrap_or(0))
    }

    /// `trace`, which is short, after random edits: a value changes, a step is doubled or dropped,
    /// or the loop moves. The result has at most `most_steps`, or as many as before.
    fn edited(&mut self, trace: &Trace, edits: usize, most_steps: usize) -> Trace {
        let mut cells = self.cells(trace);
        let shape = (trace.steps() as usize, trace.loop_start().unwrap_or(0));
        let (steps, start) =
            (0..edits).fold(shape, |shape, _| self.edit(&mut cells, shape, most_steps));
        self.assemble(&cells, steps, start)
    }

    /// Takes and gives the number of steps and the loop's start.
    fn edit(
        &mut self,
        cells: &mut Cells,
        (mut steps, mut start): (usize, u64),
        most_steps: usize,
    ) -> (usize, u64) {
        let (rng, width) = (&mut self.rng, self.signals.len());
        let step = rng.u32(..steps as u32) as usize;
        match rng.u32(..8) {
            0 | 1 if steps < most_steps => {
                cells.extend_from_within(..width);
                cells.copy_within(step * width..steps * width, (step + 1) * width);
                steps += 1;
                start += u64::from(rng.bool());
            }
            2 if steps > 1 => {
                cells.drain(step * width..(step + 1) * width);
                steps -= 1;
                start = start.min(steps as u64 - 1);
            }
            3 => start = step as u64,
            _ if width == 0 => {}
            edit => {
                for _ in 0..=rng.u32(..3) {
                    let at = rng.u32(..width as u32) as usize;
                    let end = if edit == 4 { steps } else { step + 1 };
                    let level = pick(rng, &self.signals[at].1);
                    (step..end).for_each(|step| cells[step * width + at] = level);
                }
            }
        }
        (steps, start)
    }

    /// Up to `count` short traces on which `goal` holds: fresh draws, and random walks from those
    /// and from `seeds`, on which it must hold.
    pub(crate) fn wander(
        &mut self,
        formulas: &Formulas,
        goal: Formula,
        seeds: &[Trace],
        count: usize,
    ) -> Vec<Trace> {
        let mut found: Vec<Trace> =
            seeds.iter().filter(|it| it.steps() <= LONGEST_KEPT).cloned().collect();
        let short = found.iter().filter(|seed| seed.steps() <= LONGEST_WALKED);
        let mut walkers: Vec<Trace> = short.cycle().take(WALKERS.min(count)).cloned().collect();
        // The more signals there are, the more edits it takes to get somewhere new. While most are
        // accepted, several are judged at once.
        let stride = (1 + self.signals.len() / 6).min(LONGEST_STRIDE);
        let (mut made, mut burst) = (0, 1);
        while made < stride * (4 + 3 * count / WALKERS) {
            let edits = burst.min(stride - made % stride);
            made += edits;
            let mut tried: Vec<Trace> =
                walkers.iter().map(|it| self.edited(it, edits, SHORT + 2)).collect();
            let fresh = if made % stride == 0 { WALKERS.min(count) / 2 } else { 0 };
            tried.extend((0..fresh).map(|at| self.calm(1 + at % SHORT)));
            let Ok(batch) = Batch::new(formulas, &[goal], &tried) else { break };
            let (verdicts, walking) = (batch.verdicts(formulas, goal), walkers.len());
            if stride > SHORT_STRIDE {
                let accepted = (0..walking).filter(|&at| verdicts.has(at)).count();
                burst =
                    if 2 * accepted > walking { stride.min(2 * burst) } else { burst.div_ceil(2) };
            }
            for (at, trace) in tried.into_iter().enumerate().filter(|(at, _)| verdicts.has(*at)) {
                found.extend((fresh > 0).then(|| trace.clone()));
                if at < walking {
                    walkers[at] = trace;
                } else if walkers.len() < WALKERS.min(count) {
                    walkers.push(trace);
                }
            }
            if found.len() >= count {
                break;
            }
        }
        found
    }

    fn cells(&self, trace: &Trace) -> Cells {
        let (steps, width) = (trace.steps() as usize, self.signals.len());
        let mut levels = Vec::with_capacity((steps + 1) * width);
        levels.resize(steps * width, 0);
        for (at, signal) in self.signals().enumerate() {
            let changes = trace.changes(signal);
            for (count, change) in changes.iter().enumerate() {
                let end = changes.get(count + 1).map_or(steps, |next| next.step as usize);
                (change.step as usize..end)
                    .for_each(|step| levels[step * width + at] = change.level);
            }
        }
        levels
    }

    fn assemble(&self, cells: &[u64], steps: usize, loop_start: u64) -> Trace {
        let (mut trace, width) = (Trace::new(), self.signals.len());
        for step in 0..steps {
            // The last signal goes first, so that the trace's table grows once.
            for (at, &(signal, _)) in self.signals.iter().enumerate().rev() {
                let before = step.checked_sub(1).map_or(0, |before| cells[before * width + at]);
                if cells[step * width + at] != before {
                    trace.set(signal, cells[step * width + at]);
                }
            }
            trace.push(1);
        }
        if self.logic == Logic::Ltl {
            trace.loop_back_to(loop_start);
        }
        trace
    }
}

/// One of `items`, drawn alike on machines of any word size.
pub(crate) fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.u32(..items.len() as u32) as usize]
}
