//! Boundary traces for any formula: pairs that differ in one value, on which its verdict turns.
//!
//! They are drawn from a fixed seed and never from the solver, so snapshots do not depend on it.

use super::Case;
use crate::batch::{Batch, Sampler};
use crate::formula::{Formula, Formulas, Logic};
use crate::trace::Trace;

/// The lengths of the traces tried, and how many of each.
const LENGTHS: [usize; 8] = [1, 2, 3, 4, 5, 6, 9, 14];
const DRAWS: usize = 12;

/// Signals after this many get no pair of their own.
const MAX_SIGNALS: usize = 32;

/// Short traces with the verdicts of `formula`: one accepted and one rejected of each length, and
/// for each signal a pair that differ only in one of its values. Any may be missing.
pub fn nearby_cases(formulas: &Formulas, formula: Formula, logic: Logic) -> Vec<Case> {
    let judge = |traces: &[Trace]| {
        Batch::new(formulas, &[formula], traces).ok().map(|it| it.verdicts(formulas, formula))
    };
    let mut sampler = Sampler::new(formulas, &[formula], logic, 0);
    let mut open: Vec<_> = sampler.signals().take(MAX_SIGNALS).collect();
    let mut cases = Vec::new();
    for steps in LENGTHS {
        let drawn: Vec<Trace> = (0..DRAWS).map(|_| sampler.calm(steps)).collect();
        let Some(verdicts) = judge(&drawn) else { break };
        for accepted in [true, false] {
            let found = (0..DRAWS).find(|&at| verdicts.has(at) == accepted);
            let name = format!("{steps} step{}", if steps == 1 { "" } else { "s" });
            cases.extend(found.map(|at| Case { name, trace: drawn[at].clone(), accepted }));
        }
        open.retain(|&signal| {
            let edit = |at: usize| sampler.changed(&drawn[at / steps], signal, at % steps);
            let edited: Vec<Trace> = (0..DRAWS * steps).map(edit).collect();
            let Some(after) = judge(&edited) else { return false };
            let Some(at) = (0..edited.len()).find(|&at| after.has(at) != verdicts.has(at / steps))
            else {
                return true;
            };
            let name = format!("`{}` decides at step {}", formulas[signal], at % steps);
            let pair = [(&drawn[at / steps], !after.has(at)), (&edited[at], after.has(at))];
            cases.extend(pair.map(|(trace, accepted)| Case {
                name: name.clone(),
                trace: trace.clone(),
                accepted,
            }));
            false
        });
    }
    cases
}
