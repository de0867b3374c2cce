//! Parts of properties that do no work, grouped into one finding for each cause.

use std::collections::BTreeMap;

use super::checker::{Checker, abridged};
use super::prover::Core;
use super::{Finding, Label, Lint};
use crate::formula::Formula;
use crate::spec::{Level, Span};
use crate::syntax::print;

/// A label quotes formulas of at most this many nodes.
const MAX_QUOTED: usize = 12;
/// Vacuous parts with more different causes than this are listed in one finding.
const MAX_APART: usize = 3;

/// A dead trigger or a vacuous subformula.
pub(super) struct Idle {
    pub property: usize,
    pub span: Span,
    /// Which member of a family it is, since the span does not say.
    pub member: Option<Formula>,
    pub core: Core,
}

impl Idle {
    /// The members of the core other than its own property.
    pub fn others(&self) -> Vec<usize> {
        self.core.properties.iter().copied().filter(|&cause| cause != self.property).collect()
    }
}

impl Checker<'_> {
    /// Reports `found`, but not what has the same core as an earlier finding that is as serious.
    pub fn report_idle(&mut self, lint: Lint, found: Vec<Idle>) {
        let mut groups: BTreeMap<(Level, Vec<usize>), Vec<Idle>> = BTreeMap::new();
        for idle in found {
            let level = self.level(lint, idle.property);
            // A requirement nearly always helps to imply its own variant, so it is no cause.
            let cause =
                if lint == Lint::Vacuous { idle.others() } else { idle.core.properties.clone() };
            let repeats = |(blamed, at): &(Vec<usize>, Level)| {
                level <= Level::Warn.max(*at)
                    && (*blamed == cause || *blamed == idle.core.properties)
            };
            if cause.is_empty() || !self.blamed.iter().any(repeats) {
                groups.entry((level, cause)).or_default().push(idle);
            }
        }
        for level in [Level::Warn, Level::Deny].into_iter().filter(|_| lint == Lint::Vacuous) {
            let is_covered = |(at, cause): &(Level, Vec<usize>)| *at == level && !cause.is_empty();
            if groups.keys().filter(|key| is_covered(key)).count() > MAX_APART {
                let covered = groups.extract_if(.., |key, _| is_covered(key));
                self.report_overlaps(level, covered.flat_map(|(_, group)| group).collect());
            }
        }
        for ((level, properties), group) in groups {
            let minimal = group.iter().any(|idle| idle.core.minimal);
            let raced = group.iter().any(|idle| idle.core.raced);
            let finding =
                self.idle_finding(lint, level, &group, &Core { properties, minimal, raced });
            self.report(finding);
        }
    }

    /// One finding for a spec that habitually says in one property what others already cover.
    fn report_overlaps(&mut self, level: Level, mut all: Vec<Idle>) {
        all.sort_by_key(|idle| idle.property);
        let owners: Vec<usize> = all.iter().map(|idle| idle.property).collect();
        let message = format!("parts of {} do not matter", self.names(&owners));
        let mut finding = Finding::new(Lint::Vacuous, level, owners, message);
        for idle in all {
            let (subject, causes) = (self.quoted(Vec::from_iter(idle.member)), idle.others());
            let text = format!("{subject} {VACUOUS}, given {}", self.names(&causes));
            finding.labels.push(Label::primary(idle.span, text));
            finding.reproducible &= !idle.core.raced;
            self.is_complete &= idle.core.minimal;
            self.blamed.push((causes, level));
        }
        finding.help = Some(OVERLAP_HELP.to_owned());
        self.report(finding);
    }

    fn idle_finding(&mut self, lint: Lint, level: Level, group: &[Idle], cause: &Core) -> Finding {
        let mut owners: Vec<usize> = group.iter().map(|idle| idle.property).collect();
        owners.dedup();
        let names = self.names(&owners);
        let (message, claim, help) = match (lint, owners.len()) {
            (Lint::DeadTrigger, 1) => {
                (format!("the trigger of {names} can never fire"), DEAD, DEAD_HELP)
            }
            (Lint::DeadTrigger, _) => {
                (format!("the triggers of {names} can never fire"), DEAD, DEAD_HELP)
            }
            (_, 1) => (format!("a part of {names} does not matter"), VACUOUS, VACUOUS_HELP),
            (_, _) => (format!("parts of {names} do not matter"), VACUOUS, VACUOUS_HELP),
        };
        let mut finding = Finding::new(lint, level, owners, message);
        let mut places: BTreeMap<Span, Vec<Formula>> = BTreeMap::new();
        group.iter().for_each(|idle| places.entry(idle.span).or_default().extend(idle.member));
        for (span, members) in places {
            finding.labels.push(Label::primary(span, format!("{} {claim}", self.quoted(members))));
        }
        finding.notes.push(match (lint, &cause.properties[..]) {
            (Lint::DeadTrigger, []) => {
                "no trace makes it true there, whatever the rest of the spec says".to_owned()
            }
            (Lint::DeadTrigger, [_]) => {
                format!("{} cannot hold once it fires", self.names(&cause.properties))
            }
            (Lint::DeadTrigger, _) => {
                format!("{} cannot hold together once it fires", self.names(&cause.properties))
            }
            (_, []) => "the rest of the same formula already covers it".to_owned(),
            _ => format!("that follows from {}", self.names(&cause.properties)),
        });
        let is_wordy = lint == Lint::Vacuous && cause.properties.is_empty();
        finding.help = Some(if is_wordy { WORDY_HELP } else { help }.to_owned());
        self.blame(&mut finding, cause, "because of this");
        finding
    }

    /// The members of a family as a label's subject, or "this" where the span says enough.
    pub fn quoted(&self, mut members: Vec<Formula>) -> String {
        let formulas = &self.prover.formulas;
        members.sort_unstable();
        members.dedup();
        if members.is_empty()
            || members.iter().any(|&f| formulas.subformulas(&[f]).len() > MAX_QUOTED)
        {
            return "this".to_owned();
        }
        abridged(members.into_iter().map(|member| print(formulas, member)).collect())
    }
}

const DEAD: &str = "can never be true";
const DEAD_HELP: &str = "if that is intended, allow `dead_trigger` on the property";
const VACUOUS: &str = "could be replaced by anything";
const VACUOUS_HELP: &str = "if that is intended, allow `vacuous` on the property";
const WORDY_HELP: &str = "check the formula's operators, or write it without this part";
const OVERLAP_HELP: &str =
    "`-W redundant` lists those that add nothing at all, which can go or become assertions";
