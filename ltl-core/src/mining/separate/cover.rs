//! A separating formula of any size, for when no small one is found: greedy set cover.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::super::propositions::equals;
use super::{Error, Sample};
use crate::batch::{Batch, Bits};
use crate::formula::{Formula, Formulas, Node, Shift, SignalId};
use crate::trace::Trace;

/// Fails if so many good traces are recorded just as bad ones are that no formula will do.
pub(super) fn check_distinct(formulas: &Formulas, sample: &Sample<'_>) -> Result<(), Error> {
    let mut alike = FxHashMap::<_, [Vec<usize>; 2]>::default();
    for (at, trace) in sample.traces.iter().enumerate() {
        let changes = formulas
            .signals()
            .flat_map(|(id, _)| trace.changes(id).iter().map(move |it| (id, it.step, it.level)));
        let key = (trace.steps(), trace.loop_start(), changes.collect::<Vec<_>>());
        alike.entry(key).or_default()[usize::from(!sample.labels.has(at))].push(at);
    }
    let lost: usize = alike.values().map(|[good, bad]| good.len().min(bad.len())).sum();
    let pair = alike.values().filter_map(|[good, bad]| Some((*good.first()?, *bad.first()?))).min();
    match pair.filter(|_| lost > sample.slack) {
        Some((good, bad)) => Err(Error::Inseparable(good, bad - sample.labels.count())),
        None => Ok(()),
    }
}

/// A disjunction of conjunctions of `features` and their negations, with its size. Where none of
/// them tells two traces apart, the first step at which they differ does.
pub(super) fn greedy(
    formulas: &mut Formulas,
    sample: &Sample<'_>,
    features: &[Formula],
) -> Result<(Formula, usize), Error> {
    let mut known = Vec::new();
    for &feature in features.iter().chain(&sample.atoms) {
        for it in [feature, formulas.negate(feature)] {
            known.push((
                it,
                formulas.size_up_to(it, usize::MAX),
                sample.batch.verdicts(formulas, it),
            ));
        }
    }
    let all = Bits::of(sample.traces.iter().map(|_| true));
    let (mut missing, mut accepted) = (sample.labels.clone(), Bits::empty(sample.traces.len()));
    let (mut disjuncts, mut twins) = (Vec::new(), None);
    let wrong = |accepted: &Bits| accepted.zip(&sample.labels, |a, b| a ^ b).count();
    while wrong(&accepted) > sample.slack {
        let Some(good) = missing.members().next() else {
            let (good, bad) = twins.unwrap_or_default();
            return Err(Error::Inseparable(good, bad));
        };
        let (mut conjuncts, mut covered, mut open) =
            (Vec::new(), all.clone(), &all - &sample.labels);
        while let Some(bad) = { open.members().next() } {
            let gain = |(_, size, holds): &&(Formula, usize, Bits)| {
                let (kept, ruled_out) =
                    ((&(&covered & &missing) & holds).count(), (&open - holds).count());
                (64 * kept * ruled_out / (size + 4), Reverse(*size))
            };
            let useful =
                known.iter().filter(|(.., holds)| holds.has(good) && !open.is_within(holds));
            if let Some((feature, _, holds)) = useful.max_by_key(gain) {
                (covered, open) = (&covered & holds, &open & holds);
                conjuncts.push(*feature);
            } else if let Some(feature) =
                difference(formulas, sample.traces[good], sample.traces[bad])
            {
                let holds =
                    Batch::new(formulas, &[feature], &sample.traces)?.verdicts(formulas, feature);
                known.push((feature, formulas.size_up_to(feature, usize::MAX), holds));
            } else {
                twins = Some((good, bad - sample.labels.count()));
                open[bad / 64] &= !(1 << (bad % 64));
            }
        }
        if wrong(&(&accepted | &covered)) < wrong(&accepted) {
            accepted = &accepted | &covered;
            disjuncts.push(formulas.all(conjuncts));
        }
        missing = &missing - &covered;
    }
    let formula = formulas.any(disjuncts);
    Ok((formula, formulas.size_up_to(formula, usize::MAX)))
}

/// A formula about one step that holds on `good` and not on `bad`, unless they are the same word.
fn difference(formulas: &mut Formulas, good: &Trace, bad: &Trace) -> Option<Formula> {
    let signals: Vec<SignalId> = formulas.signals().map(|(id, _)| id).collect();
    let stored = |trace: &Trace, step: u64| match trace.loop_start() {
        Some(start) if step >= start => Some(start + (step - start) % (trace.steps() - start)),
        _ => (step < trace.steps()).then_some(step),
    };
    // Two lassos that agree for this long agree for ever (Fine and Wilf, 1965).
    for step in 0..u32::try_from(2 * (good.steps() + bad.steps())).ok()? {
        let (op, now) = match (stored(good, step.into()), stored(bad, step.into())) {
            (None, None) => return None,
            (Some(_), None) => (Shift::Next, formulas.constant(true)),
            (None, Some(_)) => (Shift::WeakNext, formulas.constant(false)),
            (Some(here), Some(there)) => match signals
                .iter()
                .find(|&&it| good.level(it, here) != bad.level(it, there))
            {
                Some(&signal) => (Shift::Next, equals(formulas, signal, good.level(signal, here))?),
                None => continue,
            },
        };
        return Some(if step == 0 { now } else { formulas.add(Node::Shift(op, step, now)) });
    }
    None
}
