//! NSGA-III's choice of survivors (Deb and Jain, 2014): whole fronts while they fit, and from the
//! next those whose reference directions have the fewest. The objectives all lie in `0..=1`, so they
//! are not normalised.

use fastrand::Rng;

use super::evolve::{Member, POPULATION, below};
use super::judge::dominates;

/// Each axis is cut into this many parts, which makes 84 directions.
const DIVISIONS: u8 = 6;

pub(super) fn survivors(mut rest: Vec<Member>, rng: &mut Rng) -> Vec<Member> {
    let directions = directions();
    let (mut chosen, mut crowds) = (Vec::new(), vec![0; directions.len()]);
    while chosen.len() < POPULATION && !rest.is_empty() {
        let all: Vec<[f64; 4]> = rest.iter().map(|it| it.1.objectives()).collect();
        let front: Vec<Member>;
        (front, rest) = rest
            .into_iter()
            .partition(|it| !all.iter().any(|other| dominates(other, &it.1.objectives())));
        let mut front: Vec<_> =
            front.into_iter().map(|it| (nearest(&directions, it.1.objectives()), it)).collect();
        while chosen.len() < POPULATION && !front.is_empty() {
            let start = below(rng, front.len());
            let order = (start..front.len()).chain(0..start);
            // An empty niche takes the member nearest to its direction, and any other a random one.
            let need = |&at: &usize| {
                let (niche, distance) = front[at].0;
                (crowds[niche], if crowds[niche] == 0 { distance.to_bits() } else { 0 })
            };
            let ((niche, _), member) = front.swap_remove(order.min_by_key(need).unwrap_or(start));
            crowds[niche] += 1;
            chosen.push(member);
        }
    }
    chosen
}

/// Das and Dennis's points on the simplex.
fn directions() -> Vec<[f64; 4]> {
    let mut found = Vec::new();
    for a in 0..=DIVISIONS {
        for b in 0..=DIVISIONS - a {
            found.extend(
                (0..=DIVISIONS - a - b).map(|c| [a, b, c, DIVISIONS - a - b - c].map(f64::from)),
            );
        }
    }
    found
}

/// The direction from the ideal point that passes closest to `objectives`, and how close, squared.
fn nearest(directions: &[[f64; 4]], objectives: [f64; 4]) -> (usize, f64) {
    let shortfall = objectives.map(|value| 1.0 - value);
    let dot = |a: &[f64; 4], b: &[f64; 4]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let distance = |line| {
        (dot(&shortfall, &shortfall) - dot(&shortfall, line).powi(2) / dot(line, line)).max(0.0)
    };
    directions
        .iter()
        .map(distance)
        .enumerate()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or_default()
}
