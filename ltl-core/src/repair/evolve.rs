//! ACoRe's searches: mutation and crossover, and three ways to choose among their results.

use fastrand::Rng;

use super::edits::{Edit, places};
use super::judge::{Judge, Score, dominates};
use super::wording::{Genome, Splice};
use crate::batch::pick;

pub(super) const POPULATION: usize = 100;

/// One child in this many comes from crossover, and one mutation in this many drops a requirement.
const CROSSOVER_ODDS: u32 = 10;
const DROP_ODDS: u32 = 50;

/// ACoRe's weights for the four objectives.
const WEIGHTS: [f64; 4] = [0.1, 0.7, 0.1, 0.1];

/// A search stops after this many tries for each evaluation, as a tiny spec has few mutants.
const PATIENCE: usize = 4;

pub(super) type Member = (Genome, Score);

pub(super) fn below(rng: &mut Rng, count: usize) -> usize {
    rng.u32(..count as u32) as usize
}

fn mutated(judge: &mut Judge<'_>, genome: &Genome, rng: &mut Rng) -> Genome {
    let Judge { wording, vocabulary, .. } = judge;
    let (mut child, slot) = (genome.clone(), below(rng, genome.len()));
    let (text, places) = places(wording, genome[slot]);
    if places.is_empty() || rng.u32(..DROP_ODDS) == 0 {
        child[slot] =
            if genome[slot] == wording.dropped(slot) { slot } else { wording.dropped(slot) };
        return child;
    }
    let attempt = |_| {
        let edit = pick(rng, &[Edit::Prune, Edit::Operator, Edit::Wrap, Edit::Join, Edit::Atom]);
        let splices = vocabulary.edits(edit, slot, &text, &places[below(rng, places.len())]);
        wording.spliced(genome[slot], &text, splices.get(below(rng, splices.len().max(1)))?)
    };
    child[slot] = (0..8).find_map(attempt).unwrap_or(genome[slot]);
    child
}

/// Each requirement from either parent, and in one of them a subformula from `second`.
fn crossed(judge: &mut Judge<'_>, first: &Genome, second: &Genome, rng: &mut Rng) -> Genome {
    let mut child: Genome =
        first.iter().zip(second).map(|(&a, &b)| if rng.bool() { a } else { b }).collect();
    let slot = below(rng, child.len());
    let (text, targets) = places(&mut judge.wording, child[slot]);
    let (donor, parts) = places(&mut judge.wording, pick(rng, second));
    if !targets.is_empty() && !parts.is_empty() {
        let bytes = targets[below(rng, targets.len())].bytes.clone();
        let (old, new) =
            (&text[bytes.clone()], &donor[parts[below(rng, parts.len())].bytes.clone()]);
        let texts = match pick(rng, &[None, None, Some("&"), Some("|"), Some("W")]) {
            Some(op) => [format!("{old} {op} {new}"), format!("({old}) {op} ({new})")],
            None => [new.to_owned(), new.to_owned()],
        };
        let splice = Splice { bytes, texts, yields: false };
        child[slot] = judge.wording.spliced(child[slot], &text, &splice).unwrap_or(child[slot]);
    }
    child
}

/// Breeds a generation from each population, and lets `survivors` choose the next from both.
pub(super) fn genetic(
    judge: &mut Judge<'_>,
    rng: &mut Rng,
    survivors: fn(Vec<Member>, &mut Rng) -> Vec<Member>,
) {
    let original = judge.wording.original();
    let mut population = vec![(original.clone(), judge.score(&original))];
    for _ in 0..PATIENCE * judge.evaluations.div_ceil(POPULATION) {
        let parents = population.len();
        for _ in 0..POPULATION {
            if judge.is_spent() {
                return;
            }
            // The better of two, as survivors come best first.
            let [first, second] =
                [(); 2].map(|()| &population[below(rng, parents).min(below(rng, parents))].0);
            let child = match rng.u32(..CROSSOVER_ODDS) {
                0 => crossed(judge, first, second, rng),
                _ => mutated(judge, first, rng),
            };
            if population.iter().all(|(known, _)| *known != child) {
                let score = judge.score(&child);
                population.push((child, score));
            }
        }
        population = survivors(population, rng);
    }
}

pub(super) fn heaviest(mut members: Vec<Member>, _: &mut Rng) -> Vec<Member> {
    let weight = |score: &Score| {
        score.objectives().iter().zip(WEIGHTS).map(|(value, weight)| value * weight).sum::<f64>()
    };
    members.sort_by(|a, b| weight(&b.1).total_cmp(&weight(&a.1)));
    members.truncate(POPULATION);
    members
}

/// AMOSA. A dominated mutant is taken with a chance that falls with the temperature and with how
/// much the current point and the archive dominate it.
pub(super) fn anneal(judge: &mut Judge<'_>, rng: &mut Rng) {
    let original = judge.wording.original();
    let mut current = (original.clone(), judge.score(&original));
    let mut archive = vec![current.clone()];
    for _ in 0..PATIENCE * judge.evaluations {
        if judge.is_spent() {
            return;
        }
        let genome = mutated(judge, &current.0, rng);
        let score = judge.score(&genome);
        let new = score.objectives();
        let rivals = archive
            .iter()
            .chain([&current])
            .map(|it| it.1.objectives())
            .filter(|it| dominates(it, &new));
        let amount = |rival: [f64; 4]| {
            rival.iter().zip(new).map(|(a, b)| a - b).filter(|&it| it > 0.0).product::<f64>()
        };
        let amounts: Vec<f64> = rivals.map(amount).collect();
        if amounts.is_empty() {
            archive.retain(|it| it.0 != genome && !dominates(&new, &it.1.objectives()));
            if archive.len() == POPULATION {
                archive.swap_remove(below(rng, POPULATION));
            }
            current = (genome, score);
            archive.push(current.clone());
            continue;
        }
        let temperature =
            0.01 * (1.0 - judge.scored.len() as f64 / judge.evaluations as f64).max(0.01);
        let domination = amounts.iter().sum::<f64>() / amounts.len() as f64;
        if rng.f64() * (2.0 + domination / temperature) < 1.0 {
            current = (genome, score);
        } else if rng.bool() {
            current = archive[below(rng, archive.len())].clone();
        }
    }
}

/// Mutates the original a few times over, with no regard for the objectives.
pub(super) fn unguided(judge: &mut Judge<'_>, rng: &mut Rng) {
    for _ in 0..PATIENCE * judge.evaluations {
        if judge.is_spent() {
            return;
        }
        let genome = (0..=rng.u32(..3))
            .fold(judge.wording.original(), |genome, _| mutated(judge, &genome, rng));
        judge.score(&genome);
    }
}
