//! `redundant`: properties that follow from others, with the equivalent ones as one finding.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::Checker;
use super::prover::{Answer, Core};
use super::{Finding, Label, Lint};
use crate::formula::{Formula, SignalId};
use crate::solver::Limit;
use crate::spec::{Level, Role};

/// A redundant property is compared with this many others that have the same signals.
const MAX_COMPARED: usize = 24;

/// The properties of one role that are still to be examined.
#[derive(Default)]
struct Pending {
    by_formula: FxHashMap<Formula, Vec<usize>>,
    by_signals: FxHashMap<Vec<SignalId>, Vec<Formula>>,
}

impl Checker<'_> {
    pub fn redundancy(&mut self) {
        let mut reported = FxHashSet::default();
        for role in [Role::Assume, Role::Require] {
            let mut properties = self.with_roles(&[role]);
            if properties.iter().all(|&p| self.level(Lint::Redundant, p) == Level::Allow) {
                continue;
            }
            properties.retain(|&property| !self.settled[property]);
            let mut pending = Pending::default();
            for &property in &properties {
                let formula = self.spec.properties[property].formula;
                let same = pending.by_formula.entry(formula).or_default();
                same.push(property);
                if same.len() == 1 {
                    let signals = self.spec.formulas.support(&[formula]);
                    pending.by_signals.entry(signals).or_default().push(formula);
                }
            }
            for property in properties {
                let formula = self.spec.properties[property].formula;
                if !self.begin(&[Lint::Redundant], property) {
                    continue;
                }
                let Some(mut class) = pending.by_formula.remove(&formula) else { continue };
                let cause = self.cause(&mut class, &mut pending).unwrap_or_else(|limit| {
                    self.give_up(Lint::Redundant, property, limit);
                    None
                });
                class.sort_unstable();
                let mut all =
                    [&class[..], cause.as_ref().map_or(&[], |it| &it.properties)].concat();
                all.sort_unstable();
                // Where each of some properties follows from the rest of them, that is one cause.
                if (class.len() > 1 || cause.is_some()) && reported.insert(all) {
                    self.report_redundant(class, cause);
                }
            }
        }
    }

    /// Adds to `class` the pending properties that are equivalent, and gives what else implies them.
    fn cause(
        &mut self,
        class: &mut Vec<usize>,
        pending: &mut Pending,
    ) -> Result<Option<Core>, Limit> {
        let (spec, property) = (self.spec, class[0]);
        let formula = spec.properties[property].formula;
        let failure = self.prover.formulas.not(formula);
        let unusable = match spec.properties[property].role {
            Role::Assume => self.with_roles(&[Role::Require]),
            _ => Vec::new(),
        };
        let mut alike = pending.by_signals[&spec.formulas.support(&[formula])].clone();
        alike.retain(|other| pending.by_formula.contains_key(other));
        alike.truncate(MAX_COMPARED);
        loop {
            let Some(core) = self.prover.rules_out(failure, &[class, &unusable[..]].concat())?
            else {
                return Ok(None);
            };
            let core = self.prover.shrink(Some(failure), core);
            if let [only] = core.properties[..] {
                alike.push(spec.properties[only].formula);
            }
            for other in alike.drain(..) {
                if pending.by_formula.contains_key(&other) && self.are_equivalent(formula, other) {
                    class.extend(pending.by_formula.remove(&other).into_iter().flatten());
                }
            }
            if !core.properties.iter().any(|cause| class.contains(cause)) {
                return Ok(Some(core));
            }
        }
    }

    fn are_equivalent(&mut self, one: Formula, other: Formula) -> bool {
        [(one, other), (other, one)].into_iter().all(|(holds, fails)| {
            let failure = self.prover.formulas.not(fails);
            let difference = self.prover.formulas.and(holds, failure);
            matches!(self.prover.ask(Some(difference), &[]), Answer::Unsat(_))
        })
    }

    fn report_redundant(&mut self, class: Vec<usize>, cause: Option<Core>) {
        let level =
            class.iter().map(|&p| self.level(Lint::Redundant, p)).min().unwrap_or(Level::Allow);
        let message = match (&class[..], cause.as_ref().map(|it| self.names(&it.properties))) {
            (&[one], Some(causes)) => format!("{} follows from {causes}", self.describe(one)),
            (_, Some(causes)) => {
                format!("{} say the same, and follow from {causes}", self.names(&class))
            }
            (_, None) => format!("{} say the same", self.names(&class)),
        };
        let mut finding = Finding::new(Lint::Redundant, level, class.clone(), message);
        for (at, &property) in class.iter().enumerate() {
            let adds_nothing = at > 0 || cause.is_some();
            let text = if adds_nothing { "this adds nothing" } else { "this is enough" };
            finding.labels.push(Label::primary(self.span(property), text));
            // Its parts would not matter either, for the same reason.
            self.settled[property] |= adds_nothing && self.level(Lint::Vacuous, property) <= level;
        }
        if let Some(cause) = cause.filter(|_| level != Level::Allow) {
            self.cite(&mut finding, &cause, "because of this");
        }
        self.report(finding);
    }
}
