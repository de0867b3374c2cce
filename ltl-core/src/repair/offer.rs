//! Chooses which candidates to offer, and has the solver confirm each.
//!
//! Which requirement gives way is a person's choice, and so is whether to drop it. So there is a
//! front for each kind of repair and each set of changed requirements. Brevity counts beside the
//! similarities there, since a shorter requirement is a reason to stray further.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::judge::{Judge, Score, dominates};
use super::wording::Genome;
use super::{Change, Kind, Loss, Repair};
use crate::assurance::tidy;
use crate::conflicts::{self, Goals};
use crate::evaluate::holds;
use crate::formula::{Formula, Formulas};
use crate::inquiry::Inquiry;
use crate::solver::Limit;

/// The most repairs of one front that are offered, and the most candidates put to the solver for it.
const MAX_OFFERED: usize = 10;
const MAX_TRIED: usize = 48;

/// The most fronts.
const MAX_FRONTS: usize = 48;

pub(super) fn offer(judge: &mut Judge<'_>, seed: u64) -> Vec<Repair> {
    let mut candidates = judge.scored.clone();
    candidates.retain(|(_, score)| score.consistent && score.resolved > 0.0);
    candidates.sort_by(|a, b| {
        (b.1.resolved, b.1.merit())
            .partial_cmp(&(a.1.resolved, a.1.merit()))
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    let mut levels = candidates.chunk_by(|a, b| a.1.resolved == b.1.resolved);
    let mut offered = levels
        .find_map(|level| Some(fronts(judge, level)).filter(|it| !it.is_empty()))
        .unwrap_or_default();

    let scores: Vec<[f64; 4]> = offered.iter().map(|(_, it)| it.score.objectives()).collect();
    let (formulas, before, inquiry) =
        (&judge.wording.formulas, &judge.problem.goals, judge.inquiry);
    offered.par_iter_mut().for_each(|(goals, repair)| {
        repair.on_front = !scores.iter().any(|other| dominates(other, &repair.score.objectives()));
        repair.loss = loss(formulas.clone(), before, goals, &repair.changes, seed, inquiry)
            .unwrap_or(Loss::Unknown);
    });
    let mut repairs: Vec<(bool, Repair)> =
        offered.into_iter().map(|(_, it)| (strays(judge, &it), it)).collect();
    let (formulas, old) = (&judge.wording.formulas, &judge.problem.goals.requirements);
    let keeps_its_signals = |change: &Change| {
        let kept = formulas.support(&Vec::from_iter(change.new.iter().map(|new| new.1)));
        let mut old = old
            .iter()
            .filter(|it| it.0 == change.property)
            .flat_map(|it| formulas.support(&[it.1]));
        old.all(|signal| kept.contains(&signal))
    };
    repairs.retain(|(strays, it)| !strays || it.changes.iter().all(keeps_its_signals));
    repairs.sort_by(|a, b| {
        let class = |(strays, it): &(bool, Repair)| {
            (*strays, it.kind, !it.on_front, !matches!(it.loss, Loss::Nothing))
        };
        class(a).cmp(&class(b)).then(b.1.score.merit().total_cmp(&a.1.score.merit()))
    });
    repairs.into_iter().map(|(_, repair)| repair).collect()
}

/// Whether it is further in meaning from the spec than dropping what it edits would be. Such a repair
/// is another requirement altogether, and of interest only if it speaks of the same signals.
fn strays(judge: &mut Judge<'_>, repair: &Repair) -> bool {
    let mut genome = judge.wording.original();
    for change in &repair.changes {
        let slot = judge.problem.editable.partition_point(|&it| it < change.property);
        genome[slot] = judge.wording.dropped(slot);
    }
    repair.score.semantic < judge.score(&genome).semantic
}

/// `candidates` come best first.
fn fronts(judge: &mut Judge<'_>, candidates: &[(Genome, Score)]) -> Vec<(Goals, Repair)> {
    let mut alike = BTreeMap::<(usize, Vec<usize>, Kind), Vec<_>>::new();
    for (genome, score) in candidates {
        let changed: Vec<usize> = (0..genome.len()).filter(|&slot| genome[slot] != slot).collect();
        let mut versions = changed.iter().map(|&slot| &judge.wording.versions[genome[slot]]);
        let tokens: usize = versions.clone().map(|it| it.tokens).sum();
        let kind = match versions.clone().all(|it| it.yields) {
            true => Kind::Yield,
            false if versions.any(|it| it.is_dropped()) => Kind::Drop,
            false => Kind::Edit,
        };
        let objectives = [score.syntactic, score.semantic, -(tokens as f64)];
        alike.entry((changed.len(), changed, kind)).or_default().push((genome, *score, objectives));
    }
    let (mut offered, mut meanings) = (Vec::<(Goals, Repair)>::new(), FxHashSet::default());
    let mut repaired: Vec<Vec<usize>> = Vec::new();
    for ((_, changed, kind), mut members) in alike.into_iter().take(MAX_FRONTS) {
        // Changing more requirements than another repair does is no alternative to it.
        let is_wider = |fewer: &Vec<usize>| {
            fewer.len() < changed.len() && fewer.iter().all(|it| changed.contains(it))
        };
        if repaired.iter().any(is_wider) {
            continue;
        }
        members.sort_by(|a, b| b.1.merit().total_cmp(&a.1.merit()).then(b.2[2].total_cmp(&a.2[2])));
        let (mut front, mut tried) = (Vec::<[f64; 3]>::new(), 0);
        for (genome, score, objectives) in members {
            if front.len() == MAX_OFFERED
                || tried == MAX_TRIED
                || front.iter().any(|it| dominates(it, &objectives))
            {
                continue;
            }
            let meaning = (judge.allowed(genome), score.semantic.to_bits(), kind == Kind::Drop);
            if meanings.contains(&meaning) {
                continue;
            }
            tried += 1;
            if let Ok(Some(repair)) = confirmed(judge, genome, &changed, kind, score) {
                front.push(objectives);
                meanings.insert(meaning);
                offered.push((judge.goals(genome), repair));
                repaired.extend((kind != Kind::Drop).then(|| changed.clone()));
            }
        }
    }
    offered
}

fn confirmed(
    judge: &mut Judge<'_>,
    genome: &Genome,
    changed: &[usize],
    kind: Kind,
    mut score: Score,
) -> Result<Option<Repair>, Limit> {
    let (goals, inquiry) = (judge.goals(genome), judge.inquiry);
    if changed
        .iter()
        .try_fold(false, |found, &slot| Ok(found || is_disguised(judge, &goals, genome, slot)?))?
    {
        return Ok(None);
    }
    let whole = judge.wording.formulas.all(goals.conjuncts(|_| true, &[]));
    let (allowed, formulas) = (judge.allowed(genome), &judge.wording.formulas);
    let witness =
        |goal| inquiry.quick_witness(formulas, goals.logic, &goals.conjuncts(|_| true, &[goal]));
    for &ban in &judge.problem.bans {
        if witness(ban)?.is_some() {
            return Ok(None);
        }
    }
    let (mut gain, mut unmet) = (None, Vec::new());
    for (at, &(wish, formula, was_met)) in judge.problem.wishes.iter().enumerate() {
        let replays =
            |trace: &&_| [whole, formula].iter().all(|&it| holds(formulas, it, trace) == Ok(true));
        let sampled = judge.witness(at, &allowed).filter(replays).cloned();
        match sampled.map_or_else(|| witness(formula), |trace| Ok(Some(trace)))? {
            Some(trace) if !was_met && gain.is_none() => {
                gain = Some((wish, tidy(formulas, &[whole, formula], &trace)))
            }
            Some(_) => {}
            None if was_met || score.resolved == 1.0 => return Ok(None),
            None => unmet.push(wish),
        }
    }
    score.resolved = 1.0 - unmet.len() as f64 / judge.problem.unmet().count() as f64;
    let change = |&slot: &usize| {
        let Judge { wording, problem, .. } = judge;
        let (formula, is_dropped) =
            (wording.versions[genome[slot]].formula, wording.versions[genome[slot]].is_dropped());
        let new = (!is_dropped).then(|| (wording.text(genome[slot]).to_owned(), formula));
        Change { property: problem.editable[slot], old: wording.text(slot).to_owned(), new }
    };
    let changes = changed.iter().map(change).collect();
    Ok(gain.map(|gain| Repair {
        changes,
        kind,
        score,
        on_front: false,
        gain,
        unmet,
        loss: Loss::Unknown,
    }))
}

/// Whether the new version of `slot` adds nothing to the rest of the spec, or means no more than
/// the old one or a condition.
fn is_disguised(
    judge: &mut Judge<'_>,
    goals: &Goals,
    genome: &Genome,
    slot: usize,
) -> Result<bool, Limit> {
    let Judge { wording, problem, inquiry, .. } = judge;
    let (old, new) = (wording.versions[slot].formula, &wording.versions[genome[slot]]);
    if new.is_dropped() {
        return Ok(false);
    }
    let (new, formulas) = (new.formula, &mut wording.formulas);
    let broken = formulas.not(new);
    let others = goals.conjuncts(|it| it != problem.editable[slot], &[broken]);
    let Some(breach) = inquiry.quick_witness(formulas, goals.logic, &others)? else {
        return Ok(true);
    };
    let conditions: Vec<Formula> = problem.unmet().map(|(_, formula)| formula).collect();
    let each = formulas.any(conditions.clone());
    for condition in conditions.into_iter().chain([each]) {
        if holds(formulas, condition, &breach) == Ok(false) {
            let baseline = formulas.or(old, condition);
            let differs = formulas.iff(baseline, broken);
            if inquiry.quick_witness(formulas, goals.logic, &[differs])?.is_none() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn loss(
    mut formulas: Formulas,
    before: &Goals,
    after: &Goals,
    changes: &[Change],
    seed: u64,
    inquiry: &Inquiry,
) -> Option<Loss> {
    let kept = formulas.all(changes.iter().filter_map(|it| Some(it.new.as_ref()?.1)));
    let lost = before.conjuncts(|_| true, &[formulas.not(kept)]);
    let Some(trace) = inquiry.quick_witness(&formulas, before.logic, &lost).ok()? else {
        return Some(Loss::Nothing);
    };
    let trace = tidy(&formulas, &lost, &trace);
    let is_changed = |place| changes.iter().any(|it| it.property == place);
    let report = conflicts::search(formulas, after, is_changed, &[], seed, inquiry).ok()?;
    for conflict in report.conflicts.into_iter().filter(|it| it.kind != conflicts::Kind::Violation)
    {
        let query = before.conjuncts(|_| true, &[conflict.condition]);
        if inquiry.quick_witness(&report.formulas, before.logic, &query).ok()?.is_some() {
            return Some(Loss::Conflict(Box::new((report.formulas, conflict))));
        }
    }
    report.limit.is_none().then_some(Loss::Traces(trace))
}
