//! `constant_signal`: signals that keep one value on every trace, and enum values that never occur.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, abridged};
use super::prover::{Answer, Core};
use super::values::has_level;
use super::{Finding, Label, Lint};
use crate::formula::{Connective, Domain, Formula, Formulas, Node, SignalId, Unary};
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
        let (anything, mut usual, mut found) =
            (self.prover.formulas.constant(true), None, Vec::new());
        for (signal, readers) in readers {
            let strictest =
                readers.iter().copied().max_by_key(|&p| self.level(Lint::ConstantSignal, p));
            let Some(reader) = strictest.filter(|&p| self.begin(&[Lint::ConstantSignal], p)) else {
                continue;
            };
            let usual = usual.get_or_insert_with(|| self.prover.allows(anything));
            match self.stuck(signal, &readers, usual) {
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

    /// `usual` is the answer to whether the spec has a trace at all.
    fn stuck(
        &mut self,
        signal: SignalId,
        readers: &[usize],
        usual: &Answer,
    ) -> Result<Vec<Stuck>, Limit> {
        let domain = &self.spec.formulas[signal].domain;
        let usual = match usual {
            Answer::Sat(witness) if domain.top_level() > 0 => witness.trace.level(signal, 0),
            Answer::Unknown(limit) => return Err(*limit),
            _ => return Ok(Vec::new()),
        };
        let values =
            if matches!(domain, Domain::Enum(_)) { 0..domain.top_level() + 1 } else { 0..0 };
        let others = values.filter(|&level| level != usual).map(|level| (level, true));
        let mut found = Vec::new();
        for (level, is) in [(usual, false)].into_iter().chain(others) {
            let event = has_level(&mut self.prover.formulas, signal, level, is);
            let goal = self.prover.formulas.eventually(event);
            let Some(core) = self.prover.rules_out(goal, &[])? else { continue };
            if !self.is_intended(goal, readers)
                && !self.is_explained(Lint::ConstantSignal, goal, readers)
            {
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

    /// Whether one of `readers` rules `goal` out in so many words, as `G !error` does, and no other
    /// has a use for that condition.
    fn is_intended(&mut self, goal: Formula, readers: &[usize]) -> bool {
        let (spec, signal) = (self.spec, self.prover.formulas.support(&[goal]));
        let formula = |&reader: &usize| spec.properties[reader].formula;
        let users = |atom: Formula| {
            readers
                .iter()
                .filter(|it| spec.formulas.subformulas(&[formula(it)]).contains(&atom))
                .count()
        };
        let said = readers.iter().flat_map(|reader| invariants(&spec.formulas, formula(reader)));
        said.filter(|&(atom, _)| spec.formulas.support(&[atom]) == signal && users(atom) == 1).any(
            |(atom, truth)| {
                let formulas = &mut self.prover.formulas;
                let literal = if truth { atom } else { formulas.not(atom) };
                let invariant = formulas.always(literal);
                let both = formulas.and(goal, invariant);
                matches!(self.prover.ask(Some(both), &[]), Answer::Unsat(_))
            },
        )
    }

    fn report_stuck(&mut self, level: Level, group: &[Stuck]) {
        let facts = |stuck: &[&Stuck]| abridged(stuck.iter().map(|it| it.fact.clone()).collect());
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

/// The atoms that `formula` plainly holds at one truth value at every step.
fn invariants(formulas: &Formulas, formula: Formula) -> Vec<(Formula, bool)> {
    let (mut pending, mut seen, mut found) =
        (vec![(formula, true, false)], FxHashSet::default(), Vec::new());
    while let Some((formula, truth, always)) = pending.pop() {
        match (formulas[formula], truth) {
            _ if !seen.insert((formula, truth, always)) => {}
            (Node::Not(f), _) => pending.push((f, !truth, always)),
            (Node::Unary(Unary::Always, None, f), true)
            | (Node::Unary(Unary::Eventually, None, f), false) => pending.push((f, truth, true)),
            (Node::Connective(Connective::And, f, g), true)
            | (Node::Connective(Connective::Or, f, g), false) => {
                pending.extend([(f, truth, always), (g, truth, always)])
            }
            (Node::Signal(_) | Node::Compare(..), _) if always => found.push((formula, truth)),
            _ => {}
        }
    }
    found
}
