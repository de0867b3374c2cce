//! Which letters can occur: `mode == a` and `mode == b` never hold together.

use rustc_hash::FxHashMap;

use crate::formula::{Formula, Formulas, Logic, Node};
use crate::solver::{self, Options, Query, Verdict};

/// A table reads at most this many conditions.
pub(super) const MAX_CONDITIONS: usize = 8;
/// Up to this many bool signals, all their values are tried.
const MAX_ENUMERATED: usize = 12;
const WORK_PER_QUERY: u64 = 200_000;

/// Whether the conjuncts may hold together. Only a confirmed `unsat` says no.
pub(super) fn may_hold(formulas: &Formulas, conjuncts: &[Formula], logic: Logic) -> bool {
    let outcome =
        solver::solve(Query { formulas, conjuncts, logic }, &Options::reproducible(WORK_PER_QUERY));
    !matches!(outcome.verdict, Verdict::Unsat(_))
}

#[derive(Default)]
pub(super) struct Alphabets {
    known: FxHashMap<Vec<Formula>, Vec<bool>>,
}

impl Alphabets {
    /// By letter, whether some step can have it.
    pub fn of(&mut self, formulas: &mut Formulas, conditions: &[Formula]) -> &[bool] {
        self.known.entry(conditions.to_vec()).or_insert_with(|| {
            // Conditions that share no signal do not constrain each other.
            let mut groups: Vec<(Vec<usize>, Vec<_>)> = Vec::new();
            for (bit, &condition) in conditions.iter().enumerate() {
                let mut group = (vec![bit], formulas.support(&[condition]));
                let own = group.1.clone();
                for (bits, signals) in
                    groups.extract_if(.., |other| other.1.iter().any(|signal| own.contains(signal)))
                {
                    group.0.extend(bits);
                    group.1.extend(signals);
                }
                groups.push(group);
            }
            let mut alphabet = vec![true; 1 << conditions.len()];
            for (bits, _) in groups {
                let members: Vec<Formula> = bits.iter().map(|&bit| conditions[bit]).collect();
                let possible =
                    enumerated(formulas, &members).unwrap_or_else(|| solved(formulas, &members));
                for (letter, occurs) in alphabet.iter_mut().enumerate() {
                    *occurs &= possible
                        [bits.iter().rev().fold(0, |own, &bit| own << 1 | letter >> bit & 1)];
                }
            }
            alphabet
        })
    }
}

/// Tries every value of a few bool signals, 64 at a time.
fn enumerated(formulas: &Formulas, conditions: &[Formula]) -> Option<Vec<bool>> {
    use crate::formula::Connective::{And, Iff, Implies, Or, Xor};
    let (signals, below) = (formulas.support(conditions), formulas.subformulas(conditions));
    (signals.len() <= MAX_ENUMERATED).then_some(())?;
    let (cases, mut possible) = (1usize << signals.len(), vec![false; 1 << conditions.len()]);
    for first in (0..cases).step_by(64) {
        let (lanes, mut values) = (cases.min(64), Vec::<u64>::new());
        let of = |values: &[u64], formula| {
            below.binary_search(&formula).map_or(0, |place| values[place])
        };
        for &formula in &below {
            values.push(match formulas[formula] {
                Node::Const(truth) => u64::from(truth).wrapping_neg(),
                Node::Signal(signal) => {
                    let bit = signals.binary_search(&signal).ok()?;
                    (0..lanes)
                        .fold(0, |word, lane| word | ((first + lane) as u64 >> bit & 1) << lane)
                }
                Node::Not(f) => !of(&values, f),
                Node::Connective(op, f, g) => match (op, of(&values, f), of(&values, g)) {
                    (And, f, g) => f & g,
                    (Or, f, g) => f | g,
                    (Xor, f, g) => f ^ g,
                    (Implies, f, g) => !f | g,
                    (Iff, f, g) => !(f ^ g),
                },
                _ => return None,
            });
        }
        let words: Vec<u64> =
            conditions.iter().rev().map(|&condition| of(&values, condition)).collect();
        for lane in 0..lanes {
            possible
                [words.iter().fold(0, |letter, word| letter << 1 | (word >> lane & 1) as usize)] =
                true;
        }
    }
    Some(possible)
}

/// Fixes one condition after another, dropping what the solver refutes.
fn solved(formulas: &mut Formulas, conditions: &[Formula]) -> Vec<bool> {
    let mut letters = vec![(0, formulas.constant(true))];
    for (bit, &condition) in conditions.iter().enumerate() {
        let literals = [formulas.not(condition), condition];
        for (letter, so_far) in std::mem::take(&mut letters) {
            for (value, literal) in literals.into_iter().enumerate() {
                let step = formulas.and(so_far, literal);
                // Not step 0 alone, at which `prev` is fixed.
                let sometime = formulas.eventually(step);
                if may_hold(formulas, &[sometime], Logic::Ltlf) {
                    letters.push((letter | value << bit, step));
                }
            }
        }
    }
    (0..1 << conditions.len())
        .map(|wanted| letters.iter().any(|&(letter, _)| letter == wanted))
        .collect()
}
