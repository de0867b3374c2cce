//! Benchmarks for monitors, after Li, Wallin and Rozier: a finite trace
//! made for a formula, with the verdict at each step.
//!
//! Each method works out its verdicts itself, and the trace evaluator must then agree.

use fastrand::Rng;

use crate::compile::lower::{Lowered, Tenses};
use crate::evaluate::Evaluation;
use crate::formula::{Formula, Formulas, SignalId};
use crate::monitor::Ending;
use crate::monitor::progression::{Progression, Remainder};
use crate::simulation::bounded::{Bounded, metered};
use crate::solver::Limit;
use crate::trace::Trace;

/// How many values of the atoms progression tries at a step.
const CANDIDATES: usize = 32;
const WORK_PER_STEP: u64 = 20_000_000;

/// How the trace is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Each step is the one that does the most for the verdicts still open.
    Progression,
    /// Each verdict in turn is the one aimed at, unless the earlier ones rule that out.
    Sat,
}

/// Which verdicts the trace should have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// True at almost every step.
    Satisfy,
    /// False at almost every step.
    Violate,
    /// Either, at random.
    Mixed,
}

/// A trace, and whether the formula holds from each of its steps on.
#[derive(Clone, Debug)]
pub struct Benchmark {
    /// Finite.
    pub trace: Trace,
    /// By step.
    pub verdicts: Vec<bool>,
}

/// Why there is no benchmark.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BenchmarkError {
    /// The formula has a comparison.
    #[error("a benchmark's formula has only bool signals")]
    Comparison,
    /// A query was too hard.
    #[error("the solver gave up: {0}")]
    Undecided(Limit),
    /// A bug in this library.
    #[error("the trace evaluator does not confirm the verdicts")]
    Unconfirmed,
}

impl Benchmark {
    /// One of `steps` steps, at least 1. The same arguments give the same on every machine.
    pub fn new(
        formulas: &Formulas,
        formula: Formula,
        steps: u32,
        (method, aim): (Method, Aim),
        seed: u64,
    ) -> Result<Self, BenchmarkError> {
        if !formulas.subterms(&formulas.subformulas(&[formula])).is_empty() {
            return Err(BenchmarkError::Comparison);
        }
        let mut rng = Rng::with_seed(seed);
        let wanted =
            (0..steps.max(1)).map(|_| aim == Aim::Satisfy || aim == Aim::Mixed && rng.bool());
        let wanted = Vec::from_iter(wanted);
        let benchmark = match method {
            Method::Progression => by_progression(formulas, formula, &wanted, &mut rng),
            Method::Sat => by_sat(formulas, formula, &wanted).map_err(BenchmarkError::Undecided)?,
        };
        let is_confirmed = truths(formulas, formula, &benchmark.trace)? == benchmark.verdicts;
        is_confirmed.then_some(benchmark).ok_or(BenchmarkError::Unconfirmed)
    }
}

fn truths(
    formulas: &Formulas,
    formula: Formula,
    trace: &Trace,
) -> Result<Vec<bool>, BenchmarkError> {
    let evaluation = Evaluation::new(formulas, &[formula], trace).ok();
    let truths = (0..trace.steps()).map(|step| evaluation.as_ref()?.at(formula, step));
    truths.collect::<Option<_>>().ok_or(BenchmarkError::Unconfirmed)
}

fn by_sat(formulas: &Formulas, formula: Formula, wanted: &[bool]) -> Result<Benchmark, Limit> {
    let (mut trace, mut verdicts) = (Trace::new(), Vec::new());
    trace.push(wanted.len() as u64);
    metered(WORK_PER_STEP.saturating_mul(wanted.len() as u64), |meter| {
        let goals = Vec::from_iter((0..wanted.len()).map(|step| (formula, step)));
        let (mut bounded, goals) = Bounded::new(formulas, &goals, &trace, meter)?;
        let mut known = truths(formulas, formula, &trace).unwrap_or_default();
        for (step, (goal, &wanted)) in goals.into_iter().zip(wanted).enumerate() {
            let mut is_met = known.get(step) == Some(&wanted);
            if !is_met
                && let Some(better) = bounded.solve(&[goal.signed(wanted)], &[], &trace, meter)?
            {
                known = truths(formulas, formula, &better).unwrap_or_default();
                (trace, is_met) = (better, true);
            }
            bounded.keep(goal.signed(wanted == is_met));
            verdicts.push(wanted == is_met);
        }
        Ok(())
    })?;
    Ok(Benchmark { trace, verdicts })
}

fn by_progression(
    formulas: &Formulas,
    formula: Formula,
    wanted: &[bool],
    rng: &mut Rng,
) -> Benchmark {
    let mut tenses = Tenses::default();
    tenses.learn(formulas, formula);
    let Lowered { nodes, conditions, .. } = Lowered::new(formulas, &tenses, formula);
    let (mut progression, signals) = (Progression::new(&nodes), formulas.support(&[formula]));
    let (mut trace, mut verdicts) = (Trace::new(), vec![false; wanted.len()]);
    // What each group of steps with no verdict yet still demands, and the past alone.
    let (mut open, mut past) =
        (Vec::<(Remainder, Vec<usize>)>::new(), Remainder::default().fork(false));
    for step in 0..wanted.len() {
        open.push((past.fork(true), vec![step]));
        let gain =
            |steps: &[usize]| steps.iter().map(|&step| if wanted[step] { 1 } else { -1 }).sum();
        let gains: Vec<i64> = open.iter().map(|(_, steps)| gain(steps)).collect();
        let candidates = (0..CANDIDATES).map(|_| {
            let values = Vec::from_iter(signals.iter().map(|&signal| (signal, rng.bool())));
            let letter = letter(formulas, &conditions, &values);
            let score = open.iter().zip(&gains).map(|((rest, _), gain)| {
                let mut rest = rest.clone();
                match progression.step(&mut rest, &letter) {
                    Err(_) => -2 * gain,
                    Ok(()) if rest.is_empty() => 2 * gain,
                    Ok(()) if holds_at_end(&progression, &rest) => *gain,
                    Ok(()) => -gain,
                }
            });
            (score.sum::<i64>(), values, letter)
        });
        let Some((_, values, letter)) = candidates.max_by_key(|candidate| candidate.0) else {
            break;
        };
        values.iter().for_each(|&(signal, value)| trace.set(signal, value.into()));
        trace.push(1);
        // With no obligation, it cannot fail.
        let _ = progression.step(&mut past, &letter);
        for (mut rest, mut steps) in std::mem::take(&mut open) {
            match progression.step(&mut rest, &letter) {
                Err(_) => {}
                Ok(()) if rest.is_empty() => steps.iter().for_each(|&step| verdicts[step] = true),
                Ok(()) => match open.iter_mut().find(|(other, _)| *other == rest) {
                    Some((_, others)) => others.append(&mut steps),
                    None => open.push((rest, steps)),
                },
            }
        }
    }
    for (rest, steps) in open {
        steps.iter().for_each(|&step| verdicts[step] = holds_at_end(&progression, &rest));
    }
    Benchmark { trace, verdicts }
}

fn holds_at_end(progression: &Progression<'_>, rest: &Remainder) -> bool {
    rest.obligations.iter().all(|&it| progression.ending_of(it, true).0 == Ending::Held)
}

fn letter(formulas: &Formulas, conditions: &[Formula], values: &[(SignalId, bool)]) -> Vec<u64> {
    let mut step = Trace::new();
    values.iter().for_each(|&(signal, value)| step.set(signal, value.into()));
    step.push(1);
    let evaluation = Evaluation::new(formulas, conditions, &step).ok();
    let holds = |condition| evaluation.as_ref().and_then(|it| it.at(condition, 0)) == Some(true);
    let word =
        |bits: &[Formula]| bits.iter().rfold(0, |word, &bit| word << 1 | u64::from(holds(bit)));
    conditions.chunks(64).map(word).collect()
}
