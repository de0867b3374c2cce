//! `constant_signal`: signals that keep one value on every trace, and enum values that never occur.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, listed};
use super::prover::{Answer, Core};
use super::values::has_level;
use super::{Finding, Label, Lint};
use crate::formula::{Domain, SignalId};
use crate::solver::Limit;
use crate::spec::{Level, Role};
use crate::syntax::print;

/// What cannot happen to a signal, in words, and why.
struct Stuck {
    signal: SignalId,
    fact: String,
    core: Core,
}

impl Checker<'_> {
    pub fn constant_signals(&mut self) {
        let spec = self.spec;
        let mut readers: BTreeMap<SignalId, Vec<usize>> = BTreeMap::new();
        for premise in self.with_roles(&[Role::Assume, Role::Require]) {
            let signals = spec.formulas.support(&[spec.properties[premise].formula]);
            signals.into_iter().for_each(|signal| readers.entry(signal).or_default().push(premise));
        }
        let mut found = Vec::new();
        for (signal, readers) in readers {
            let strictest =
                readers.iter().copied().max_by_key(|&p| self.level(Lint::ConstantSignal, p));
            let Some(reader) = strictest.filter(|&p| self.begin(&[Lint::ConstantSignal], p)) else {
                continue;
            };
            match self.stuck(signal, &readers) {
                Ok(stuck) => found.extend(stuck),
                Err(limit) => self.give_up(Lint::ConstantSignal, reader, limit),
            }
        }
        // Signals that one property pins by itself are one finding, whichever the property.
        let mut groups: BTreeMap<(Level, Vec<usize>), Vec<Stuck>> = BTreeMap::new();
        for stuck in found {
            let causes = &stuck.core.properties;
            let level = causes.iter().map(|&cause| self.level(Lint::ConstantSignal, cause)).min();
            let key = if causes.len() > 1 { causes.clone() } else { Vec::new() };
            groups.entry((level.unwrap_or(Level::Allow), key)).or_default().push(stuck);
        }
        groups.into_iter().for_each(|((level, _), group)| self.report_stuck(level, &group));
    }

    fn stuck(&mut self, signal: SignalId, readers: &[usize]) -> Result<Vec<Stuck>, Limit> {
        let domain = &self.spec.formulas[signal].domain;
        let anything = self.prover.formulas.constant(true);
        let usual = match self.prover.allows(anything) {
            Answer::Sat(witness) if domain.top_level() > 0 => witness.trace.level(signal, 0),
            Answer::Unknown(limit) => return Err(limit),
            _ => return Ok(Vec::new()),
        };
        let values =
            if matches!(domain, Domain::Enum(_)) { 0..domain.top_level() + 1 } else { 0..0 };
        let others = values.filter(|&level| level != usual).map(|level| (level, true));
        let mut found = Vec::new();
        for (level, is) in [(usual, false)].into_iter().chain(others) {
            let event = has_level(&mut self.prover.formulas, signal, level, is);
            let goal = self.prover.formulas.eventually(event);
            let core = match self.prover.allows(goal) {
                Answer::Sat(_) => continue,
                Answer::Unknown(limit) => return Err(limit),
                Answer::Unsat(core) => core,
            };
            if !self.is_explained(Lint::ConstantSignal, goal, readers) {
                let fact = has_level(&mut self.prover.formulas, signal, level, !is);
                let fact = print(&self.prover.formulas, fact);
                found.push(Stuck { signal, fact, core: self.prover.shrink(Some(goal), core) });
            }
            if !is {
                break;
            }
        }
        Ok(found)
    }

    fn report_stuck(&mut self, level: Level, group: &[Stuck]) {
        let facts = |stuck: &[&Stuck]| listed(stuck.iter().map(|it| it.fact.clone()).collect());
        let all: Vec<&Stuck> = group.iter().collect();
        let verb = if all.len() == 1 { "holds" } else { "hold" };
        let message = format!("{} {verb} at every step of every trace", facts(&all));
        let mut by_cause: FxHashMap<usize, Vec<&Stuck>> = FxHashMap::default();
        for stuck in group {
            stuck.core.properties.iter().for_each(|&p| by_cause.entry(p).or_default().push(stuck));
        }
        let mut causes: Vec<usize> = by_cause.keys().copied().collect();
        causes.sort_unstable();
        let mut finding = Finding::new(Lint::ConstantSignal, level, causes.clone(), message);
        for cause in &causes {
            let text = format!("this forces {}", facts(&by_cause[cause]));
            let is_alone = by_cause[cause][0].core.properties.len() == 1;
            let text = if is_alone { text } else { "because of this".to_owned() };
            finding.labels.push(Label::primary(self.span(*cause), text));
        }
        let mut seen = FxHashSet::default();
        finding.signals = group.iter().map(|it| it.signal).filter(|&it| seen.insert(it)).collect();
        let (minimal, raced) =
            (group.iter().all(|it| it.core.minimal), group.iter().any(|it| it.core.raced));
        self.cite(&mut finding, &Core { properties: causes, minimal, raced }, "");
        finding.help = Some("if that is intended, allow `constant_signal` on the property".into());
        self.report(finding);
    }
}
