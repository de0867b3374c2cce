//! Searches one group: sampled traces propose, and the solver's counterexamples refine the sample.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::confirm::{Offered, Rank, Shortlist, over_inputs};
use super::groups::Group;
use super::situations::{Situation, unseen};
use super::{Kind, SIFTING_SHARE};
use crate::batch::{Batch, Bits, Sampler};
use crate::formula::{Formula, Formulas};
use crate::inquiry::Inquiry;
use crate::trace::Trace;

/// How many traces of each sort are sampled.
const SAMPLE: usize = 400;

/// How often the sample is refined, and how many candidates go to the solver each time.
const ROUNDS: usize = 4;
const ATTEMPTS: usize = 40;

/// How many conditions of a group are worth having.
const ENOUGH: usize = 12;

/// A group with more requirements gets no sample for each of them.
const FEW_REQUIREMENTS: usize = 12;

struct Candidate {
    situation: Situation,
    /// By the sample, which can take a clash for a violation.
    rank: Rank,
    /// The loose traces that have it.
    shown: Bits,
}

/// The conditions of `group`, of which `model` is a trace.
pub(super) fn sift(
    mut formulas: Formulas,
    group: &Group,
    model: &Trace,
    seed: u64,
    inquiry: &Inquiry,
) -> Vec<(Rank, Situation)> {
    let (goals, formulas) = (&group.goals, &mut formulas);
    let whole = formulas.all(goals.conjuncts(|_| true, &[]));
    let roots = [&[whole], &group.ingredients[..]].concat();
    let mut sampler = Sampler::new(formulas, &roots, goals.logic, seed);
    let mut good = sampler.wander(formulas, whole, std::slice::from_ref(model), 2 * SAMPLE);
    let Some(loose) = Loose::new(formulas, group, &good, &mut sampler) else { return Vec::new() };

    let mut shortlist = Shortlist::new(goals, inquiry);
    let mut shown = FxHashMap::<Formula, Bits>::default();
    for _ in 0..ROUNDS {
        let Ok(batch) = Batch::new(formulas, &group.ingredients, &good) else { break };
        let mut counterexamples: Vec<Trace> = Vec::new();
        let mut refuting = Batch::default();
        let mut attempts = 0;
        for Candidate { situation, rank, shown: here } in loose.candidates(formulas, group, &batch)
        {
            let is_pointless = rank.kind == Kind::Violation
                && group.arity > 2
                && shortlist.has_better_than(rank.kind);
            if attempts == ATTEMPTS
                || shortlist.len() >= ENOUGH
                || is_pointless
                || inquiry.has_spent(SIFTING_SHARE)
            {
                break;
            }
            let condition = situation.formula(formulas);
            let is_refuted =
                !counterexamples.is_empty() && refuting.verdicts(formulas, condition).any();
            let is_covered =
                here.any() && shortlist.as_good_as(rank).any(|kept| here.is_within(&shown[&kept]));
            if is_refuted || is_covered || shown.contains_key(&condition) {
                continue;
            }
            attempts += 1;
            shown.insert(condition, here);
            let may_imply = |f, g| shown[&f].is_within(&shown[&g]);
            if let Offered::Possible(trace) = shortlist.offer(formulas, situation, may_imply) {
                counterexamples.push(trace);
                match Batch::new(formulas, &roots, &counterexamples) {
                    Ok(batch) => refuting = batch,
                    Err(_) => drop(counterexamples.pop()),
                }
            }
        }
        if counterexamples.is_empty() {
            break;
        }
        good.extend(sampler.wander(formulas, whole, &counterexamples, SAMPLE));
    }
    shortlist.into_situations()
}

/// Traces that meet any of the assumptions and requirements, or none.
struct Loose {
    batch: Batch,
    /// Step 0 of those that meet the assumptions, and of those that meet each requirement.
    assumed: Bits,
    meeting: Vec<Bits>,
    rows: Vec<Bits>,
}

impl Loose {
    fn new(
        formulas: &mut Formulas,
        group: &Group,
        good: &[Trace],
        sampler: &mut Sampler,
    ) -> Option<Self> {
        let goals = &group.goals;
        let (anything, assumed) =
            (formulas.constant(true), formulas.all(goals.assumptions.clone()));
        let mut traces = sampler.wander(formulas, anything, &[], SAMPLE);
        let seeds = &good[good.len().saturating_sub(SAMPLE / 16)..];
        traces.extend(sampler.wander(formulas, assumed, seeds, SAMPLE));
        let dropped =
            goals.requirements.iter().filter(|_| goals.requirements.len() <= FEW_REQUIREMENTS);
        for &(place, _) in dropped {
            let others = formulas.all(goals.conjuncts(|it| it != place, &[]));
            traces.extend(sampler.wander(formulas, others, seeds, SAMPLE / 2));
        }
        let roots = [goals.conjuncts(|_| true, &[assumed]), group.ingredients.clone()].concat();
        let batch = Batch::new(formulas, &roots, &traces).ok()?;
        let at_start = |formula| &batch.row(formulas, formula) & batch.layout().firsts();
        Some(Self {
            assumed: at_start(assumed),
            meeting: goals.requirements.iter().map(|it| at_start(it.1)).collect(),
            rows: group.ingredients.iter().map(|&it| batch.row(formulas, it)).collect(),
            batch,
        })
    }

    /// What the assumptions seem to allow and no trace of `good` shows, the most telling first.
    fn candidates(&self, formulas: &Formulas, group: &Group, good: &Batch) -> Vec<Candidate> {
        let rows: Vec<Bits> = group.ingredients.iter().map(|&it| good.row(formulas, it)).collect();
        let inputs: Vec<bool> =
            group.ingredients.iter().map(|&it| over_inputs(formulas, it)).collect();
        let sizes: Vec<usize> =
            group.ingredients.iter().map(|&it| formulas.size_up_to(it, usize::MAX)).collect();
        let (layout, mut candidates) = (self.batch.layout(), Vec::new());
        let mut together = layout.nowhere();
        let starts = rows.iter().map(|row| good.layout().verdicts(row)).collect();
        for (at_start, rows) in [(false, rows), (true, starts)] {
            for set in unseen(&rows, group.arity) {
                together.copy_from_slice(layout.steps());
                for row in set.iter().map(|&it| &self.rows[it]) {
                    together.iter_mut().zip(row.iter()).for_each(|(all, word)| *all &= word);
                }
                // Most contradict themselves, and would be passed over below.
                if group.arity > 2 && !together.any() {
                    continue;
                }
                let anywhere = if at_start {
                    together.clone()
                } else {
                    layout.until(layout.steps(), &together)
                };
                let shown = &anywhere & &self.assumed;
                // Among many signals, a sample proves little by not showing something.
                if !shown.any() && group.arity > 2 {
                    continue;
                }
                let suits_each =
                    |shown: &Bits| self.meeting.iter().all(|meeting| shown.meets(meeting));
                let kind = match () {
                    () if suits_each(&shown) && self.meeting.len() > 1 => Kind::Clash,
                    () if suits_each(&anywhere) => Kind::Obstacle,
                    () => Kind::Violation,
                };
                let size =
                    set.iter().map(|&it| sizes[it] + 1).sum::<usize>() - usize::from(at_start);
                let rank = Rank { kind, needs_outputs: !set.iter().all(|&it| inputs[it]), size };
                let parts = set.into_iter().map(|it| group.ingredients[it]).collect();
                candidates.push(Candidate {
                    situation: Situation { at_start, parts },
                    rank,
                    shown,
                });
            }
        }
        candidates.sort_by_cached_key(|it| (it.rank, Reverse(it.shown.count())));
        candidates
    }
}
