//! The smallest formula that holds on the good traces and fails on the bad ones.
//!
//! Formulas are enumerated by size, one for each behaviour on the traces, as in Bolt (Bathie,
//! Fijalkow, Matricon, Mouillon and Vandenhove, 2025). Here each size keeps only its most promising,
//! and the search is repeated ever wider. A pass that left nothing out proves its result smallest.
//! It runs on some of the traces, and those that a result gets wrong are added.

mod beam;
mod cover;

use super::propositions::Propositions;
use super::{Error, logic_of};
use crate::batch::{Batch, Bits};
use crate::evaluate::holds;
use crate::formula::{Formula, Formulas};
use crate::inquiry::Inquiry;
use crate::trace::Trace;
use beam::Beam;

/// How many good and bad traces the search starts with, and how many it adds at a time.
const FIRST_TRACES: usize = 24;
const MORE_TRACES: usize = 6;

/// The first pass's width, and how much wider each is than the one before.
const FIRST_WIDTH: usize = 16;
const WIDENING: usize = 4;

/// No pass looks for a larger formula.
const MAX_SIZE: usize = 40;

/// The words of rows that [`Effort::Brief`] may work out once it has a formula, and before that.
const BRIEF_WORK: u64 = 4_000_000;
const FINDING_WORK: u64 = 400_000_000;

/// How long to look for a smaller formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For a fixed amount of work, which gives the same result on every machine.
    Brief,
    /// Until it is proved smallest, or time or memory runs out.
    Prove,
}

/// A formula that separates the traces, as the evaluator has confirmed.
#[derive(Clone, Debug)]
pub struct Separator {
    /// It is made of `! & | -> X F G U` and the propositions that mining uses.
    pub formula: Formula,
    /// How many operators and propositions it has.
    pub size: usize,
    /// No such formula with fewer than this many will do. It is proved smallest if that is its size.
    pub lower_bound: usize,
    /// The traces that it gets wrong, counting the good ones first.
    pub wrong: Vec<usize>,
}

/// All the traces, good ones first.
struct Sample<'a> {
    traces: Vec<&'a Trace>,
    labels: Bits,
    atoms: Vec<Formula>,
    batch: Batch,
    /// How many a formula may get wrong.
    slack: usize,
}

impl Sample<'_> {
    fn wrong(&self, formulas: &Formulas, formula: Formula) -> Bits {
        self.batch.verdicts(formulas, formula).zip(&self.labels, |a, b| a ^ b)
    }
}

/// Learns a formula that gets no more than the share `tolerance` of the traces wrong.
pub fn separate(
    formulas: &mut Formulas,
    good: &[Trace],
    bad: &[Trace],
    tolerance: f64,
    effort: Effort,
    inquiry: &Inquiry,
) -> Result<Separator, Error> {
    let traces: Vec<&Trace> = good.iter().chain(bad).collect();
    logic_of(traces.iter().copied().filter(|_| !good.is_empty() && !bad.is_empty()))?;
    let atoms = Propositions::of(formulas, traces.iter().copied())?.atoms;
    let (batch, labels) = (
        Batch::new(formulas, &atoms, &traces)?,
        Bits::of((0..traces.len()).map(|it| it < good.len())),
    );
    let slack = (tolerance * traces.len() as f64 + 1e-9) as usize;
    let sample = Sample { traces, labels, atoms, batch, slack };
    cover::check_distinct(formulas, &sample)?;

    // Which of the traces may be wrong cannot be told from some of them.
    let spread = |from: usize, count: usize| {
        (from..from + count).step_by(if slack > 0 { 1 } else { count.div_ceil(FIRST_TRACES) })
    };
    let mut chosen: Vec<usize> =
        spread(0, good.len()).chain(spread(good.len(), bad.len())).collect();
    let (mut best, mut lower_bound) = (None::<(Formula, usize)>, 1);
    let (mut width, mut work, mut features) = (FIRST_WIDTH, 0, Vec::new());
    while best.is_none_or(|(_, size)| lower_bound < size) && inquiry.expired().is_none() {
        let budget = match (effort, best) {
            (_, None) => FINDING_WORK,
            (Effort::Brief, _) => BRIEF_WORK,
            (Effort::Prove, _) => u64::MAX,
        };
        let mut beam = Beam::new(formulas, &sample, &chosen, width)?;
        let found = beam.search(
            best.map_or(MAX_SIZE, |(_, size)| size - 1),
            budget.saturating_sub(work),
            inquiry,
        );
        (work, lower_bound) = (work + beam.work, lower_bound.max(beam.exhausted + 1));
        let Some((formula, size)) =
            found.map(|(entry, size)| (beam.formula(formulas, entry), size))
        else {
            if best.is_none() {
                features = beam.features(formulas);
            }
            if beam.is_stopped && (best.is_some() || effort == Effort::Brief) {
                break;
            }
            if beam.is_stopped {
                best = Some(cover::greedy(formulas, &sample, &features)?);
            }
            width = width.saturating_mul(WIDENING);
            continue;
        };
        let wrong: Vec<usize> = sample.wrong(formulas, formula).members().collect();
        if wrong.len() > slack {
            chosen.extend(wrong.iter().step_by(wrong.len().div_ceil(MORE_TRACES)));
        } else {
            (best, work, width) = (Some((formula, size)), 0, width.saturating_mul(WIDENING));
        }
    }
    let (formula, size) = best.map_or_else(|| cover::greedy(formulas, &sample, &features), Ok)?;
    let mut wrong = Vec::new();
    for (at, trace) in sample.traces.iter().enumerate() {
        wrong.extend((holds(formulas, formula, trace)? != sample.labels.has(at)).then_some(at));
    }
    assert!(wrong.len() <= slack, "the batch and the evaluator disagree");
    Ok(Separator { formula, size, lower_bound: lower_bound.min(size), wrong })
}
