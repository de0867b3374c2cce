//! What the lints share while they check one spec: levels, the prover and the findings so far.

use std::collections::BTreeMap;

use super::prover::{Answer, Core, Effort, Prover};
use super::{Budget, Finding, Label, LevelError, Levels, Lint, Report};
use crate::formula::Formula;
use crate::solver::Limit;
use crate::spec::{Level, Role, Span, Spec};

/// A message names this many properties, and counts the rest.
const MAX_NAMED: usize = 6;

pub(super) struct Checker<'a> {
    pub spec: &'a Spec,
    pub prover: Prover,
    /// By property.
    levels: Vec<Levels>,
    pub spec_levels: Levels,
    pub is_complete: bool,
    /// By property: its fault is known, so lesser lints would only repeat it.
    pub settled: Vec<bool>,
    /// The core of each finding so far, and the finding's level.
    pub blamed: Vec<(Vec<usize>, Level)>,
    pub findings: Vec<Finding>,
    undecided: BTreeMap<(Lint, Level), (Limit, Vec<usize>)>,
}

impl<'a> Checker<'a> {
    pub fn new(spec: &'a Spec, levels: &Levels, budget: &Budget) -> Result<Self, LevelError> {
        let with = |own: &[(String, Span, Level)]| {
            own.iter().try_fold(*levels, |mut levels, &(ref name, span, level)| {
                levels.set(name.parse().map_err(|name| LevelError { name, span })?, level);
                Ok(levels)
            })
        };
        let members = spec.properties.iter().map(|property| property.formula).collect();
        Ok(Self {
            spec,
            prover: Prover::new(spec.formulas.clone(), spec.logic, members, budget.clone()),
            levels: spec.properties.iter().map(|it| with(&it.levels)).collect::<Result<_, _>>()?,
            spec_levels: with(&spec.levels)?,
            is_complete: true,
            settled: vec![false; spec.properties.len()],
            blamed: Vec::new(),
            findings: Vec::new(),
            undecided: BTreeMap::new(),
        })
    }

    /// The properties with one of `roles`.
    pub fn with_roles(&self, roles: &[Role]) -> Vec<usize> {
        let properties = &self.spec.properties;
        (0..properties.len()).filter(|&p| roles.contains(&properties[p].role)).collect()
    }

    pub fn level(&self, lint: Lint, property: usize) -> Level {
        self.levels[property].of(lint)
    }

    /// Whether one of `lints` is on for `property`. The most serious sets the prover's effort.
    pub fn begin(&mut self, lints: &[Lint], property: usize) -> bool {
        let level = lints.iter().map(|&lint| self.level(lint, property)).max();
        self.prover.effort = if level == Some(Level::Deny) { Effort::Half } else { Effort::Tenth };
        level > Some(Level::Allow)
    }

    /// Records that `lint` was not decided for `property`.
    pub fn give_up(&mut self, lint: Lint, property: usize, limit: Limit) {
        self.is_complete = false;
        let level = self.level(Lint::Undecided, property).min(self.level(lint, property));
        self.undecided.entry((lint, level)).or_insert((limit, Vec::new())).1.push(property);
    }

    pub fn report(&mut self, mut finding: Finding) {
        if finding.level == Level::Allow {
            return;
        }
        if finding.properties.len() <= MAX_NAMED {
            let properties = finding.properties.iter().map(|&p| &self.spec.properties[p]);
            let texts =
                properties.filter_map(|p| Some(format!("`{}`: {}", p.name, p.text.as_ref()?)));
            finding.notes.splice(0..0, texts);
        }
        self.findings.push(finding);
    }

    /// As [`Self::cite`], and lesser lints will not report what follows from the same core.
    pub fn blame(&mut self, finding: &mut Finding, core: &Core, text: &str) {
        self.cite(finding, core, text);
        self.blamed.push((core.properties.clone(), finding.level));
    }

    /// Whether the core of an earlier finding, which has one of `among`, also rules out `goal`.
    pub fn is_explained(&mut self, lint: Lint, goal: Formula, among: &[usize]) -> bool {
        let explains = |(core, level): &&(Vec<usize>, Level)| {
            let is_as_serious = |&p: &usize| self.level(lint, p) <= Level::Warn.max(*level);
            core.iter().any(|member| among.contains(member) && is_as_serious(member))
        };
        let cores: Vec<_> = self.blamed.iter().filter(explains).map(|it| it.0.clone()).collect();
        cores.iter().any(|core| matches!(self.prover.ask(Some(goal), core), Answer::Unsat(_)))
    }

    /// Adds the members of `core` to `finding` as its causes, each labelled with `text`.
    pub fn cite(&mut self, finding: &mut Finding, core: &Core, text: &str) {
        for &cause in &core.properties {
            if !finding.properties.contains(&cause) {
                finding.properties.push(cause);
                finding.labels.push(Label::secondary(self.spec.properties[cause].span, text));
            }
        }
        if !core.minimal {
            finding.notes.push("the budget ran out, so some of these may not be needed".to_owned());
        }
        finding.reproducible &= !core.raced;
        self.is_complete &= core.minimal;
    }

    pub fn span(&self, property: usize) -> Span {
        self.spec.properties[property].span
    }

    /// As in "requirement `served`".
    pub fn describe(&self, property: usize) -> String {
        let property = &self.spec.properties[property];
        let noun = match property.role {
            Role::Assume => "assumption",
            Role::Require => "requirement",
            Role::Assert => "assertion",
            Role::Possible => "scenario",
            Role::Allowed => "allowed trace",
            Role::Forbidden => "forbidden trace",
        };
        format!("{noun} `{}`", property.name)
    }

    /// As in "`a`, `b` and `c`".
    pub fn names(&self, properties: &[usize]) -> String {
        abridged(properties.iter().map(|&p| self.spec.properties[p].name.clone()).collect())
    }

    pub fn finish(mut self) -> Report {
        for ((lint, level), (limit, mut properties)) in std::mem::take(&mut self.undecided) {
            properties.dedup();
            let message = match lint {
                Lint::Inconsistent => "could not decide whether the spec is consistent".to_owned(),
                _ => format!("could not decide `{lint}` for {}", self.names(&properties)),
            };
            let mut finding = Finding::new(Lint::Undecided, level, properties, message);
            let shown = finding.properties.iter().take(if lint == Lint::Inconsistent {
                1
            } else {
                MAX_NAMED
            });
            finding.labels =
                shown.map(|&p| Label::primary(self.spec.properties[p].name_span, "")).collect();
            finding.notes.push(limit.to_string());
            if level != Level::Allow {
                self.findings.push(finding);
            }
        }
        self.findings.sort_by_key(|finding| (finding.lint, finding.properties.first().copied()));
        let is_complete = self.is_complete && self.prover.exhausted().is_none();
        Report {
            findings: self.findings,
            bugs: self.prover.bugs,
            queries: self.prover.queries,
            is_complete,
        }
    }
}

/// The items in backticks, as an English list that counts what it has no room for.
pub(crate) fn abridged(items: Vec<String>) -> String {
    match items.len() {
        ..=MAX_NAMED => crate::chart::listed(&items),
        all => {
            format!("`{}` and {} more", items[..MAX_NAMED / 2].join("`, `"), all - MAX_NAMED / 2)
        }
    }
}
