//! Splits a problem into parts that share no output, so that their controllers can run side by side
//! (after Finkbeiner, Geier and Passing, 2021).

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Problem;
use crate::formula::{Connective, Formula, Formulas, Side, SignalId};

/// Each part has some of the requirements, and the assumptions that bear on them and on no other
/// part's outputs. If every part is realizable then so is the whole. The smallest come first.
pub(super) fn parts(formulas: &Formulas, whole: &Problem) -> Vec<Problem> {
    let split = |roots: &[Formula]| -> Vec<_> {
        roots.iter().flat_map(|&root| formulas.chain(root, Connective::And)).collect()
    };
    let (requirements, assumptions) = (split(&whole.requirements), split(&whole.assumptions));
    let supports: Vec<_> =
        requirements.iter().chain(&assumptions).map(|&it| formulas.support(&[it])).collect();
    let is_output = |signal: SignalId| formulas[signal].side == Side::Output;
    let (by_outputs, by_signals) = (groups(&supports, is_output), groups(&supports, |_| true));
    let mut parts = BTreeMap::<usize, Problem>::new();
    for (&requirement, &group) in requirements.iter().zip(&by_outputs) {
        parts.entry(group).or_default().requirements.push(requirement);
    }
    for (&assumption, place) in assumptions.iter().zip(requirements.len()..) {
        let is_free = !supports[place].iter().copied().any(is_output);
        let bears = |group: usize| {
            if is_free {
                by_signals[group] == by_signals[place]
            } else {
                group == by_outputs[place]
            }
        };
        parts
            .iter_mut()
            .filter(|(group, _)| bears(**group))
            .for_each(|(_, part)| part.assumptions.push(assumption));
    }
    let mut parts: Vec<_> = parts.into_values().collect();
    parts.sort_by_key(|part| part.requirements.len() + part.assumptions.len());
    parts
}

/// For each support, the first that is linked to it by signals that `links` accepts.
fn groups(supports: &[Vec<SignalId>], links: impl Fn(SignalId) -> bool) -> Vec<usize> {
    let mut users = FxHashMap::<SignalId, Vec<usize>>::default();
    for (place, support) in supports.iter().enumerate() {
        support
            .iter()
            .filter(|&&signal| links(signal))
            .for_each(|&signal| users.entry(signal).or_default().push(place));
    }
    let mut groups = vec![usize::MAX; supports.len()];
    for first in 0..supports.len() {
        let mut pending = vec![first];
        while let Some(place) = pending.pop() {
            if groups[place] == usize::MAX {
                groups[place] = first;
                pending.extend(
                    supports[place].iter().filter_map(|signal| users.remove(signal)).flatten(),
                );
            }
        }
    }
    groups
}
