//! A repair as a diff, and as JSON.

use ltl_core::assurance::waveform;
use ltl_core::chart::listed;
use ltl_core::formula::{Formula, Formulas};
use ltl_core::repair::{Change, Kind, Loss, Repair, Report, Wish};
use ltl_core::spec::Role;
use ltl_core::syntax::{is_helper, print, print_parenthesised, print_trace};
use serde_json::{Map, Value, json};

use super::Task;
use crate::console::Console;
use crate::words::{indented, names};

impl Task {
    pub(super) fn show(&self, at: usize, in_full: bool, report: &Report, console: &mut Console) {
        let (repair, formulas, rank) = (&report.repairs[at], &report.formulas, at + 1);
        let human = || match in_full {
            true => format!("{rank}. {}\n\n", self.text(repair, formulas)),
            false => format!("{rank}. {}", self.line(repair)),
        };
        console.result(human, || self.json(rank, repair, formulas));
    }

    fn line(&self, repair: &Repair) -> String {
        let change = |Change { property, new, .. }: &Change| {
            let name = &self.loaded.spec.properties[*property].name;
            match new {
                Some((text, _)) => {
                    format!("{name}: {}", text.lines().map(str::trim).collect::<Vec<_>>().join(" "))
                }
                None => format!("drop {name}"),
            }
        };
        let warning =
            if matches!(repair.loss, Loss::Conflict(_)) { " (brings a new conflict)" } else { "" };
        repair.changes.iter().map(change).collect::<Vec<_>>().join("; ") + warning
    }

    pub(super) fn describe(&self, wish: Wish) -> String {
        let spec = &self.loaded.spec;
        match wish {
            Wish::Consistency => "some trace".to_owned(),
            Wish::Property(at) => format!("`{}`", spec.properties[at].name),
            Wish::Condition(at) => format!("`{}`", print(&spec.formulas, self.conditions[at])),
        }
    }

    fn formula(&self, wish: Wish) -> Option<Formula> {
        match wish {
            Wish::Consistency => None,
            Wish::Property(at) => Some(self.loaded.spec.properties[at].formula),
            Wish::Condition(at) => Some(self.conditions[at]),
        }
    }

    fn text(&self, repair: &Repair, formulas: &Formulas) -> String {
        let spec = &self.loaded.spec;
        let which = |dropped: bool| {
            let changes = repair.changes.iter().filter(|it| it.new.is_none() == dropped);
            names(spec, &changes.map(|it| it.property).collect::<Vec<_>>())
        };
        let heading = match (repair.kind, &which(true)[..], &which(false)[..]) {
            (Kind::Yield, _, edited) => format!("Let {} give way", listed(edited)),
            (_, [], edited) => format!("Edit {}", listed(edited)),
            (_, dropped, []) => format!("Drop {}", listed(dropped)),
            (_, dropped, edited) => {
                format!("Drop {}, and edit {}", listed(dropped), listed(edited))
            }
        };
        let mut lines = Vec::new();
        for Change { property, old, new } in &repair.changes {
            for (sign, text) in [('-', old)].into_iter().chain(new.iter().map(|it| ('+', &it.0))) {
                let entry = format!("{}: {text}", spec.properties[*property].name);
                lines.extend(entry.lines().map(|line| format!("{sign} {line}")));
            }
        }
        let (wish, trace) = &repair.gain;
        let changed = repair.changes.iter().map(|it| spec.properties[it.property].formula);
        let mut signals = formulas.support(&changed.chain(self.formula(*wish)).collect::<Vec<_>>());
        signals.retain(|&signal| !is_helper(&formulas[signal]));
        lines.push(format!(
            "Now allows {}:\n{}",
            self.describe(*wish),
            indented(&waveform(formulas, trace, &signals))
        ));
        let unmet: Vec<String> = repair.unmet.iter().map(|&it| self.describe(it)).collect();
        lines.extend((!unmet.is_empty()).then(|| format!("Still rules out {}.", unmet.join(", "))));
        lines.push(match &repair.loss {
            Loss::Nothing => "No new conflict: it allows all that the spec did.".to_owned(),
            Loss::Traces(_) => {
                "No new conflict was found, but it rules out some traces that the spec allowed."
                    .to_owned()
            }
            Loss::Conflict(found) => {
                let (condition, between) =
                    (print(&found.0, found.1.condition), names(spec, &found.1.requirements));
                format!("Brings a new conflict: `{condition}`, with {}.", listed(&between))
            }
            Loss::Unknown => "Whether it brings a new conflict was not decided.".to_owned(),
        });
        let (score, front) =
            (repair.score, if repair.on_front { ", on the Pareto front" } else { "" });
        let similarity =
            format!("syntactic {:.2}, semantic {:.2}", score.syntactic, score.semantic);
        format!("{heading} (similarity: {similarity}{front})\n{}", indented(&lines.join("\n")))
    }

    fn json(&self, rank: usize, repair: &Repair, formulas: &Formulas) -> Value {
        let spec = &self.loaded.spec;
        let mut require = Map::new();
        for (at, property) in
            spec.properties.iter().enumerate().filter(|it| it.1.role == Role::Require)
        {
            let change = repair.changes.iter().find(|it| it.property == at);
            let formula =
                change.map_or(Some(property.formula), |it| it.new.as_ref().map(|new| new.1));
            require.extend(
                formula.map(|it| (property.name.clone(), json!(print_parenthesised(formulas, it)))),
            );
        }
        let change = |it: &Change| json!({"property": spec.properties[it.property].name, "old": it.old, "new": it.new.as_ref().map(|new| &new.0)});
        let wish = |wish: Wish| match wish {
            Wish::Consistency => json!("true"),
            Wish::Property(at) => json!(spec.properties[at].name),
            Wish::Condition(at) => json!(print_parenthesised(formulas, self.conditions[at])),
        };
        let kind = match repair.kind {
            Kind::Yield => "yield",
            Kind::Edit => "edit",
            Kind::Drop => "drop",
        };
        let (new_conflict, loses) = match &repair.loss {
            Loss::Nothing => (json!(false), None),
            Loss::Traces(trace) => {
                (json!(false), Some(print_trace(formulas, trace, &crate::draw::signals(formulas))))
            }
            Loss::Conflict(found) => {
                (json!(print_parenthesised(&found.0, found.1.condition)), None)
            }
            Loss::Unknown => (Value::Null, None),
        };
        json!({
            "reason": "repair", "require": require, "spec": spec.name, "rank": rank, "kind": kind,
            "changes": repair.changes.iter().map(change).collect::<Value>(),
            "resolved": repair.score.resolved, "syntactic": repair.score.syntactic,
            "semantic": repair.score.semantic, "on_front": repair.on_front,
            "allows": wish(repair.gain.0), "trace": print_trace(formulas, &repair.gain.1, &crate::draw::signals(formulas)),
            "unmet": repair.unmet.iter().map(|&it| wish(it)).collect::<Value>(),
            "new_conflict": new_conflict, "rules_out": loses,
        })
    }
}
