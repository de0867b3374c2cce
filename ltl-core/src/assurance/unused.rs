//! `unused_signal`: declared signals and enum values that no property mentions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, abridged};
use super::{Finding, Label, Lint};
use crate::formula::{Domain, Node, TermNode};

impl Checker<'_> {
    pub fn unused_signals(&mut self) {
        let (spec, formulas) = (self.spec, &self.spec.formulas);
        let roots: Vec<_> = spec.properties.iter().map(|property| property.formula).collect();
        let used: FxHashSet<_> = formulas.support(&roots).into_iter().collect();
        // By enum, the levels that are mentioned. Signals of one type share them.
        let mut mentioned: FxHashMap<&Domain, FxHashSet<u32>> = FxHashMap::default();
        for formula in formulas.subformulas(&roots) {
            let Node::Compare(_, x, y) = formulas[formula] else { continue };
            for term in [x, y] {
                if let TermNode::Variant(signal, level) = formulas[term] {
                    mentioned.entry(&formulas[signal].domain).or_default().insert(level);
                }
            }
        }

        let level = self.spec_levels.of(Lint::UnusedSignal);
        let mut finding = Finding::new(Lint::UnusedSignal, level, Vec::new(), String::new());
        let mut names = Vec::new();
        for declared in &spec.declared {
            let Some(&first) = declared.signals.first() else { continue };
            let mut signals = declared.signals.clone();
            signals.retain(|signal| !used.contains(signal));
            let mut unused: Vec<String> = match signals.len() == declared.signals.len() {
                true => vec![declared.name.clone()],
                false => signals.iter().map(|&signal| formulas[signal].to_string()).collect(),
            };
            let domain = &formulas[first].domain;
            if let (Domain::Enum(values), true) = (domain, unused.is_empty())
                && let Some(mentioned) = mentioned.remove(domain)
            {
                let left = (0..).zip(values.iter()).filter(|(level, _)| !mentioned.contains(level));
                unused = left.map(|(_, value)| format!("{} == {value}", declared.name)).collect();
                signals = if unused.is_empty() { Vec::new() } else { declared.signals.clone() };
            }
            if !unused.is_empty() {
                let text = format!("no property mentions {}", abridged(unused.clone()));
                finding.labels.push(Label::primary(declared.span, text));
            }
            finding.signals.extend(signals);
            names.extend(unused);
        }
        if !names.is_empty() {
            let verb = if names.len() == 1 { "is" } else { "are" };
            finding.message = format!("{} {verb} never mentioned", abridged(names));
            finding.help = Some("if that is intended, allow `unused_signal` on the spec".into());
            self.report(finding);
        }
    }
}
