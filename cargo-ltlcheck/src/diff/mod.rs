//! `diff`: what a change to a spec means.

mod git;
mod pairs;

use ltl_core::assurance::{printable, waveform};
use ltl_core::diff::{self, Change, Comparison, Diff, Relation};
use ltl_core::spec::Spec;
use ltl_core::syntax::print_domain;
use serde_json::{Value, json};

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::findings;
use crate::flags::Limits;
use crate::load::{self, Loaded};
use crate::status::Status;
use crate::words::count;

#[derive(clap::Args)]
pub struct Args {
    /// A spec, a Git revision, or `REVISION:PATH`
    old: String,
    /// A spec or Rust file [default, after a revision: every spec of the workspace]
    new: Option<String>,
    /// Exit with 1 unless each spec as a whole is equivalent to its old version
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    load::start_threads(args.limits.jobs)?;
    let pairs = pairs::pairs(args)?;
    let mut changed = 0;
    for pair in &pairs {
        let relation = match pair {
            (Some(old), Some(new)) => compare(old, new, args, console),
            (None, Some(only)) | (Some(only), None) => {
                let change = if pair.0.is_some() { "removed" } else { "added" };
                let (name, file) = (&only.spec.name, &only.source.name);
                console.result(
                    || format!("{change} {} ({})", printable(name), printable(file)),
                    || json!({"reason": "diff", "spec": name, "file": file, "change": change}),
                );
                None
            }
            (None, None) => continue,
        };
        changed += usize::from(relation != Some(Relation::Equivalent));
    }
    if changed > 0 && args.exit_code {
        console.raise(Status::Denied);
    }
    let text = format!("{}: {changed} not shown equivalent", count(pairs.len(), "spec", "specs"));
    console.summary(
        "Compared",
        &text,
        || json!({"reason": "summary", "specs": pairs.len(), "changed": changed}),
    );
    Ok(())
}

fn compare(old: &Loaded, new: &Loaded, args: &Args, console: &mut Console) -> Option<Relation> {
    let diff = diff::diff(&old.spec, &new.spec, &args.limits.budget()).map_err(|error| {
        let (old, new) = (&old.source.name, &new.source.name);
        console.report(&Diagnostic::bad_input(format!(
            "cannot compare `{old}` with `{new}`: {error}"
        )));
    });
    let diff = diff.ok()?;
    let (name, relation) = (&new.spec.name, diff.whole.relation());
    let heading =
        format!("{} {} ({})", relation.name(), printable(name), printable(&new.source.name));
    let mut whole =
        json!({"reason": "diff", "spec": name, "file": new.source.name, "change": "compared"});
    console.result(
        || heading + &drawn(&diff, &diff.whole, "  "),
        || {
            add_comparison(&mut whole, &diff, &diff.whole);
            whole
        },
    );
    for (signal, before, after) in &diff.retyped {
        let (before, after) = (print_domain(before), print_domain(after));
        console.result(
            || printable(&format!("  signal `{signal}`: was {before}, is {after}")).into_owned(),
            || json!({"reason": "diff_signal", "spec": name, "signal": signal, "old": before, "new": after}),
        );
    }
    for change in &diff.properties {
        print_change(&diff, [&old.spec, &new.spec], change, console);
    }
    let comparisons = diff.properties.iter().filter_map(|change| change.comparison.as_ref());
    if comparisons.chain([&diff.whole]).any(|comparison| comparison.limit.is_some()) {
        console.raise(Status::Undecided);
    }
    diff.bugs.iter().for_each(|bug| console.report(&findings::bug(bug)));
    Some(relation)
}

fn print_change(diff: &Diff, specs: [&Spec; 2], change: &Change, console: &mut Console) {
    let old = change.old.map(|at| &specs[0].properties[at]);
    let new = change.new.map(|at| &specs[1].properties[at]);
    let Some(property) = new.or(old) else { return };
    let was = old.unwrap_or(property);
    let kind = match (old, new) {
        (None, _) => "added",
        (_, None) => "removed",
        _ if !change.is_same => "changed",
        _ if was.name != property.name => "renamed",
        _ if was.role != property.role => "moved",
        _ => "unchanged",
    };
    let human = || {
        let comparison = change.comparison.as_ref().filter(|_| !change.is_same);
        let word = comparison.map_or(kind, |comparison| comparison.relation().name());
        let mut line = format!("  {} `{}`: {word}", property.role.name(), property.name);
        if (&was.name, was.role) != (&property.name, property.role) {
            line += &format!(" (was {} `{}`)", was.role.name(), was.name);
        }
        let traces = comparison.map(|comparison| drawn(diff, comparison, "    "));
        printable(&line).into_owned() + &traces.unwrap_or_default()
    };
    let json = || {
        let mut object = json!({
            "reason": "diff_property", "spec": specs[1].name, "property": property.name,
            "role": property.role.name(), "change": kind,
            "old_name": old.map(|old| &old.name), "old_role": old.map(|old| old.role.name()),
        });
        change.comparison.iter().for_each(|it| add_comparison(&mut object, diff, it));
        object
    };
    console.result(|| if kind == "unchanged" { String::new() } else { human() }, json);
}

fn drawn(diff: &Diff, comparison: &Comparison, indent: &str) -> String {
    let traces = comparison.newly_allowed.iter().chain(&comparison.newly_forbidden).map(|it| {
        let drawing = waveform(&diff.formulas, &it.trace, &it.signals);
        format!("{}:\n  {}", it.caption, drawing.replace('\n', "\n  "))
    });
    let blocks = traces.chain(comparison.limit.map(|limit| limit.to_string()));
    blocks.map(|block| format!("\n{block}").replace('\n', &format!("\n{indent}"))).collect()
}

fn add_comparison(object: &mut Value, diff: &Diff, comparison: &Comparison) {
    let text =
        |evidence: &Option<_>| evidence.as_ref().map(|it| findings::trace_text(&diff.formulas, it));
    object["relation"] = json!(comparison.relation().name());
    object["newly_allowed"] = json!(text(&comparison.newly_allowed));
    object["newly_forbidden"] = json!(text(&comparison.newly_forbidden));
}
