//! The directed search: drop a minimal correction, and put back as much of each requirement as the
//! wishes allow.
//!
//! Invariant: a draft meets every wish on the sample, with the requirements that are still to be put
//! back dropped. So conflicts that are independent of each other are repaired one at a time.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::SEARCHING_SHARE;
use super::edits::{Edit, places};
use super::judge::Judge;
use super::wording::{Genome, VersionId};
use crate::batch::Bits;

/// In the order in which equivalent edits are preferred.
const EDITS: [Edit; 6] =
    [Edit::Yield, Edit::Prune, Edit::Operator, Edit::Wrap, Edit::Join, Edit::Atom];

/// How many drafts, and how many partial edits of one requirement, are carried on.
const BEAM: usize = 4;

/// How many edits one requirement can get. It gets a further one only while it has few repairs.
const DEPTH: usize = 4;
const FEW: usize = 8;

/// How many repairs for each correction are tightened.
const TIGHTENED: usize = 2;

pub(super) fn search(judge: &mut Judge<'_>) {
    let slot = |place: &usize| judge.problem.editable.partition_point(|it| it < place);
    let corrections: Vec<Vec<usize>> =
        judge.problem.corrections.iter().map(|it| it.dropped.iter().map(slot).collect()).collect();
    let share = (judge.evaluations / corrections.len()).max(1);
    for slots in corrections {
        let (mut bare, known) = (judge.wording.original(), judge.scored.len());
        slots.iter().for_each(|&slot| bare[slot] = judge.wording.dropped(slot));
        judge.score(&bare);
        let mut drafts = vec![bare];
        for (done, &slot) in slots.iter().enumerate() {
            let is_last = done + 1 == slots.len();
            let mut next = Vec::new();
            for draft in &drafts {
                let versions = restorations(judge, draft, slot, is_last);
                let room = if is_last { share / drafts.len() } else { BEAM };
                let fallback = versions.is_empty().then_some(draft[slot]);
                next.extend(
                    versions.into_iter().take(room.max(1)).chain(fallback).enumerate().map(
                        |(rank, version)| {
                            let mut genome = draft.clone();
                            genome[slot] = version;
                            (rank, genome)
                        },
                    ),
                );
            }
            next.sort_by_key(|&(rank, _)| rank);
            drafts = next
                .into_iter()
                .map(|(_, genome)| genome)
                .take(if is_last { share } else { BEAM })
                .collect();
        }
        for (rank, genome) in drafts.iter().enumerate() {
            if rank < BEAM || !judge.inquiry.has_spent(SEARCHING_SHARE) {
                judge.score(genome);
            }
        }
        slots.last().into_iter().for_each(|&slot| tighten(judge, known, slot));
    }
}

/// One edit often gives up more than the wishes need. So the best repairs among those scored `since`
/// get a further edit to `slot`, and the results that the sample puts nearest to the spec are scored.
fn tighten(judge: &mut Judge<'_>, since: usize, slot: usize) {
    let mut best = judge.scored[since..].to_vec();
    best.retain(|(_, score)| score.consistent && score.resolved == 1.0);
    best.sort_by(|a, b| b.1.merit().total_cmp(&a.1.merit()));
    let original = judge.allowed(&judge.wording.original());
    for (mut genome, _) in best.into_iter().take(TIGHTENED) {
        if judge.is_spent() {
            return;
        }
        let mut nearest = FxHashMap::default();
        for id in edited(judge, genome[slot], &EDITS[1..]) {
            genome[slot] = id;
            let allowed = judge.allowed(&genome);
            if judge.missed(&allowed) == 0 && !judge.breaks_a_ban(&allowed) {
                let distance = allowed.zip(&original, |a, b| a ^ b).count();
                nearest.entry(allowed).or_insert((distance, id));
            }
        }
        let mut nearest: Vec<_> = nearest.into_values().collect();
        nearest.sort_unstable();
        for (_, id) in nearest.into_iter().take(FEW) {
            genome[slot] = id;
            judge.score(&genome);
        }
    }
}

/// Versions of `slot` that differ in meaning on the sample and keep `draft` a repair, the nearest to
/// the original first, and then the nearest misses.
fn restorations(
    judge: &mut Judge<'_>,
    draft: &Genome,
    slot: usize,
    is_last: bool,
) -> Vec<VersionId> {
    let mut genome = draft.clone();
    let without = judge.allowed(draft);
    genome[slot] = slot;
    let original = judge.allowed(&genome);

    let mut seen = FxHashSet::from_iter([slot]);
    let mut by_meaning = FxHashMap::<Bits, (usize, VersionId)>::default();
    let mut frontier = vec![slot];
    let mut ranked = Vec::new();
    for depth in 0..DEPTH {
        let mut versions: Vec<VersionId> =
            frontier.iter().flat_map(|&id| edited(judge, id, &EDITS)).collect();
        if depth == 0 {
            let pruned = edited(judge, slot, &[Edit::Prune]);
            versions.extend(
                pruned
                    .into_iter()
                    .flat_map(|id| edited(judge, id, &[Edit::Prune]))
                    .collect::<Vec<_>>(),
            );
        }
        for id in versions.into_iter().filter(|&id| seen.insert(id)) {
            genome[slot] = id;
            let allowed = judge.allowed(&genome);
            if allowed == without || allowed == original {
                continue;
            }
            let faults =
                judge.missed(&allowed) + usize::from(is_last && judge.breaks_a_ban(&allowed));
            let cost = |id: VersionId| {
                let version = &judge.wording.versions[id];
                (!version.yields, version.distance, version.tokens)
            };
            let best = by_meaning.entry(allowed).or_insert((faults, id));
            best.1 = std::cmp::min_by_key(best.1, id, |&id| cost(id));
        }
        let rank = |(allowed, &(faults, id)): (&Bits, &(usize, VersionId))| {
            let version = &judge.wording.versions[id];
            let lost = (&original - allowed).count();
            (
                faults,
                !version.yields,
                lost > 0 && depth > 0,
                version.distance,
                lost,
                Reverse(without.count() - allowed.count()),
                id,
            )
        };
        ranked = by_meaning.iter().map(rank).collect();
        ranked.sort_unstable();
        let complete = ranked.partition_point(|it| it.0 == 0);
        if complete >= FEW || judge.inquiry.has_spent(SEARCHING_SHARE) {
            break;
        }
        let fresh = ranked[complete..].iter().map(|it| it.6).filter(|id| !frontier.contains(id));
        frontier = fresh.take(BEAM).collect();
    }
    let complete = ranked.partition_point(|it| it.0 == 0);
    ranked.truncate(if is_last { complete + FEW } else { complete });
    ranked.into_iter().map(|it| it.6).collect()
}

fn edited(judge: &mut Judge<'_>, id: VersionId, edits: &[Edit]) -> Vec<VersionId> {
    let Judge { wording, vocabulary, .. } = judge;
    let (slot, (text, places)) = (wording.versions[id].slot, places(wording, id));
    let splices = edits.iter().flat_map(|&edit| places.iter().map(move |place| (edit, place)));
    let splices = splices.flat_map(|(edit, place)| vocabulary.edits(edit, slot, &text, place));
    splices.filter_map(|splice| wording.spliced(id, &text, &splice)).collect()
}
