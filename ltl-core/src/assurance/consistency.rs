//! `unsatisfiable`, `tautology` and `inconsistent`: the assumptions and requirements themselves.

use rustc_hash::FxHashMap;

use super::checker::Checker;
use super::prover::{Answer, Core, Effort};
use super::restatement::restates_types;
use super::{Finding, Label, Lint};
use crate::spec::{Level, Role};

/// What is known of the assumptions and requirements together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Consistency {
    Consistent,
    /// They never hold, and the levels say not to report it.
    ToleratedConflict,
    /// A finding says that they never hold, or that this is undecided.
    Reported,
}

impl Checker<'_> {
    pub fn consistency(&mut self) -> Consistency {
        let premises = self.with_roles(&[Role::Assume, Role::Require]);
        self.prover.effort = Effort::Half;
        let answer = self.prover.assume(premises.clone());
        if let Answer::Sat(_) = answer {
            return Consistency::Consistent;
        }
        if !self.unsatisfiable(&premises) {
            self.prover.effort = Effort::Half;
            match answer {
                Answer::Unsat(core) => {
                    let findings = self.clash(None, premises, core);
                    findings.into_iter().for_each(|finding| self.report(finding));
                }
                Answer::Unknown(limit) if premises.iter().any(|&p| self.wants_consistency(p)) => {
                    premises.iter().for_each(|&p| self.give_up(Lint::Inconsistent, p, limit));
                    return Consistency::Reported;
                }
                // The lints that are on must then decide their own queries.
                _ => return Consistency::Consistent,
            }
        }
        if self.findings.is_empty() {
            Consistency::ToleratedConflict
        } else {
            Consistency::Reported
        }
    }

    fn wants_consistency(&self, property: usize) -> bool {
        [Lint::Inconsistent, Lint::Undecided]
            .iter()
            .all(|&l| self.level(l, property) != Level::Allow)
    }

    /// Whether some premise never holds.
    fn unsatisfiable(&mut self, premises: &[usize]) -> bool {
        // One that the fixed schedule misses turns up as a core of one.
        self.prover.effort = Effort::NoRace;
        let mut found = premises.to_vec();
        found.retain(|&p| matches!(self.prover.ask(None, &[p]), Answer::Unsat(_)));
        for &property in &found {
            let core = Core { properties: vec![property], minimal: true, raced: false };
            let finding = self.core_finding(None, &core);
            self.settled[property] = true;
            self.report(finding);
        }
        !found.is_empty()
    }

    pub fn tautologies(&mut self) {
        let mut answers = FxHashMap::default();
        let mut found = Vec::new();
        for property in self.with_roles(&[Role::Assume, Role::Require]) {
            let lints = [Lint::Tautology, Lint::DeadTrigger, Lint::Vacuous];
            if self.settled[property] || !self.begin(&lints, property) {
                continue;
            }
            let formula = self.spec.properties[property].formula;
            let failure = self.prover.formulas.not(formula);
            match answers.entry(failure).or_insert_with(|| self.prover.ask(Some(failure), &[])) {
                Answer::Sat(_) => continue,
                Answer::Unsat(_) if restates_types(&self.spec.formulas, formula) => {}
                Answer::Unsat(_) => found.push(property),
                Answer::Unknown(limit) => {
                    self.give_up(Lint::Tautology, property, *limit);
                    continue;
                }
            }
            self.settled[property] = true;
        }
        for level in [Level::Deny, Level::Warn] {
            let mut group = found.clone();
            group.retain(|&property| self.level(Lint::Tautology, property) == level);
            let message = match group[..] {
                [] => continue,
                [property] => format!("{} can never fail", self.describe(property)),
                _ => format!("{} can never fail", self.names(&group)),
            };
            let labels =
                group.iter().map(|&p| Label::primary(self.span(p), "every trace satisfies this"));
            let labels = labels.collect();
            self.report(Finding { labels, ..Finding::new(Lint::Tautology, level, group, message) });
        }
    }
}
