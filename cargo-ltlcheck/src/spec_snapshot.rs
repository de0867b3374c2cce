//! The snapshot of a spec that asks for one: its findings and its representative traces.

use std::collections::HashSet;

use ltl_core::assurance::{self, Budget, Levels, Lint};
use ltl_core::chart::{printable, waveform};
use ltl_core::simulation::representatives;
use ltl_core::spec::{Level, Role, Spec};

use crate::diagnostic::Diagnostic;
use crate::findings;
use crate::load::{Item, Loaded};
use crate::snapshots::Snapshots;
use crate::status::Status;

/// About half a minute. It is work and not time, so that the text is the same on every machine.
const WORK: u64 = 1_500_000_000;

/// Tells `snapshots` which files were read without error, so that it can find their orphans.
pub fn register(items: &[(Item, Levels)], snapshots: &mut Snapshots) {
    let errors = items
        .iter()
        .flat_map(|(item, _)| if let Item::Broken(errors) = item { &errors[..] } else { &[] });
    let broken: HashSet<_> =
        errors.filter_map(|error| Some(&error.source.as_ref()?.path)).collect();
    for (item, _) in items {
        if let Item::Spec(loaded) = item
            && !broken.contains(&loaded.source.path)
        {
            snapshots.saw(&loaded.source.path);
        }
    }
}

/// A Rust file can hold several specs, and its neighbours may use the same names.
pub fn name(Loaded { spec, source, .. }: &Loaded) -> String {
    let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
    if stem == spec.name { spec.name.clone() } else { format!("{stem}__{}", spec.name) }
}

/// It has no line numbers and no levels, so that only a change of meaning changes it.
pub fn text(spec: &Spec, levels: &Levels) -> Result<String, Vec<Diagnostic>> {
    let budget = Budget::fixed(WORK);
    let report = assurance::check(spec, levels, &budget)
        .map_err(|it| Diagnostic::bad_input(it.to_string()))?;
    let is_consistent = report
        .findings
        .iter()
        .all(|it| ![Lint::Unsatisfiable, Lint::Inconsistent].contains(&it.lint));
    let mut shown = Vec::from_iter(0..spec.properties.len());
    shown.retain(|&at| is_consistent && spec.properties[at].role == Role::Require);
    let found = representatives(spec, &shown, &budget);

    let mut errors: Vec<_> = report.bugs.iter().chain(&found.bugs).map(findings::bug).collect();
    if !report.is_complete || found.limit.is_some() {
        let message =
            format!("the snapshot of `{}` takes more work than its fixed budget", spec.name);
        let mut error = Diagnostic::finding(Lint::Undecided.name(), Level::Deny, message);
        error.status = Status::Undecided;
        errors.push(error.help("split the spec, or do without its snapshot".to_owned()));
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let findings = report.findings.iter().map(|finding| {
        let drawn = finding
            .evidence
            .iter()
            .map(|it| format!("\n{}", waveform(&spec.formulas, &it.trace, &it.signals)));
        format!("{}: {}{}", finding.lint, printable(&finding.message), drawn.collect::<String>())
    });
    let traces = found.traces.iter().map(|it| {
        format!(
            "{}\n{}",
            printable(&it.caption(spec)),
            waveform(&spec.formulas, &it.trace, &it.signals)
        )
    });
    let section = |title: &str, blocks: Vec<String>| {
        format!(
            "# {title}\n\n{}",
            if blocks.is_empty() { "none".to_owned() } else { blocks.join("\n\n") }
        )
    };
    Ok([section("Findings", findings.collect()), section("Traces", traces.collect())].join("\n\n"))
}
