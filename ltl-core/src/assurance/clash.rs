//! Reports that premises rule out each other or a scenario: the cores, their parts, what to drop.

use super::checker::Checker;
use super::cores::Clash;
use super::hitting::Ranks;
use super::prover::{Core, Effort};
use super::{Finding, Label, Lint, Remedy};
use crate::spec::{Level, Role};

impl Checker<'_> {
    /// `core`, which is among `premises`, rules out `subject`, or with none is inconsistent.
    pub fn clash(
        &mut self,
        subject: Option<usize>,
        premises: Vec<usize>,
        core: Core,
    ) -> Vec<Finding> {
        let goal = subject.map(|subject| self.spec.properties[subject].formula);
        let mut clash = Clash { goal, premises, cores: vec![self.prover.shrink(goal, core)] };
        let wanted = self.prover.budget.cores;
        let is_settled = clash.find_cores(&mut self.prover, wanted);
        let shown = clash.cores.len();
        let mut findings: Vec<Finding> =
            clash.cores.iter().map(|core| self.core_finding(subject, core)).collect();
        let Some(first) = findings.iter_mut().find(|finding| finding.level != Level::Allow) else {
            return Vec::new();
        };

        self.prover.effort = Effort::NoRace;
        let keys = self.spec.properties.iter().map(|it| (it.role == Role::Assume, it.priority));
        let ranks = Ranks::new(&keys.collect::<Vec<_>>());
        let is_own_fault = first.properties.len() == 1;
        if let Some((properties, is_least)) =
            (!is_own_fault).then(|| clash.least_to_drop(&mut self.prover, &ranks)).flatten()
        {
            let remedy = Remedy { properties, is_least };
            first.help = Some(self.advice(subject, &remedy));
            first.remedy = Some(remedy);
        }
        first.notes.extend(match clash.cores.len() - shown {
            0 if !is_settled => Some("the budget ran out, so there may be other conflicts".into()),
            0 => None,
            _ => Some("there are other conflicts too, which `--cores N` lists".into()),
        });
        self.is_complete &= is_settled;
        findings
    }

    pub fn core_finding(&mut self, subject: Option<usize>, core: &Core) -> Finding {
        let members = &core.properties[..];
        let lint = match subject.map(|subject| self.spec.properties[subject].role) {
            Some(Role::Possible) => Lint::Impossible,
            Some(_) => Lint::ExampleMismatch,
            None if members.len() == 1 => Lint::Unsatisfiable,
            None => Lint::Inconsistent,
        };
        let message = match (subject.map(|subject| self.describe(subject)), members) {
            (Some(subject), []) => format!("{subject} contradicts itself"),
            (Some(subject), &[one]) => format!("{subject} is ruled out by {}", self.describe(one)),
            (Some(subject), _) => format!("{subject} is ruled out by {}", self.names(members)),
            (None, &[one]) => format!("{} can never hold", self.describe(one)),
            (None, _) => format!("{} can never hold together", self.names(members)),
        };
        let owners = if subject.is_some() { subject.as_slice() } else { members };
        let level = owners.iter().map(|&owner| self.level(lint, owner)).min();
        let properties = [subject.as_slice(), members].concat();
        let mut finding = Finding::new(lint, level.unwrap_or(Level::Deny), properties, message);
        if finding.level == Level::Allow {
            return finding;
        }
        for (property, span, what) in self.narrow(&finding.properties) {
            finding.labels.push(match lint {
                Lint::Unsatisfiable if span == self.span(property) => {
                    Label::primary(span, "no trace satisfies this")
                }
                _ if subject == Some(property) => {
                    Label::primary(span, format!("{what} cannot happen"))
                }
                _ if subject.is_some() => Label::secondary(span, format!("because of {what}")),
                _ => Label::primary(span, if what == "this" { String::new() } else { what }),
            });
        }
        self.blame(&mut finding, core, "");
        if lint == Lint::Inconsistent && core.minimal {
            finding.notes.push("without any one of these, the others can hold".to_owned());
        }
        finding
    }

    fn advice(&self, subject: Option<usize>, remedy: &Remedy) -> String {
        let has_priorities = self.spec.properties.iter().any(|property| property.priority != 0);
        let outcome = if subject.is_some() { "it can happen" } else { "the spec is consistent" };
        let claim = match (remedy.is_least, has_priorities) {
            (false, _) => "; fewer may be enough",
            (true, true) => "; no choice has lower priorities",
            (true, false) if remedy.properties.len() > 1 => "; no fewer will do",
            (true, false) => "",
        };
        format!("{outcome} without {}{claim}", self.names(&remedy.properties))
    }
}
