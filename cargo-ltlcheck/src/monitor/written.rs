//! Traces written as text. Each is complete, so the evaluator judges it, loop and all.

use std::path::Path;

use ltl_core::simulation::{Verdict, tree};
use ltl_core::spec::{Role, Spec};
use ltl_core::trace::Trace;
use serde_json::json;

use super::Context;
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::lines;
use crate::source::Source;
use crate::status::Status;
use crate::words::count;

pub fn check(
    context: &Context<'_>,
    path: &Path,
    console: &mut Console,
) -> Result<(), Vec<Diagnostic>> {
    let source = Source::read(path)?;
    if context.args.each_step || context.args.demand_triggers || context.args.cut_short {
        return Err(Diagnostic::bad_input(format!(
            "`{}` is judged as a whole, with no flags for logs",
            source.name
        ))
        .into());
    }
    let (all, mut violations) = (written(&source)?, 0);
    for (place, text) in &all {
        let mut spec = context.spec.clone();
        let trace = spec.scope.complete_trace(&mut spec.formulas, text);
        let trace = trace.map_err(|errors| lines::placed(&source, text, &errors))?;
        let log = if all.len() > 1 { place } else { &source.name };
        violations +=
            judge(context, &spec, &trace, log, console).map_err(|it| it.within(&source))?;
    }
    let text = format!("{}: {}", source.name, count(violations, "violation", "violations"));
    console.summary(
        "Monitored",
        &text,
        || json!({"reason": "summary", "log": source.name, "violations": violations}),
    );
    Ok(())
}

/// The traces of a `.trace` file, each with its place.
fn written(source: &Source) -> Result<Vec<(String, &str)>, Diagnostic> {
    let all = Some(lines::traces(source)).filter(|all| !all.is_empty());
    all.ok_or_else(|| Diagnostic::bad_input(format!("`{}` has no trace", source.name)))
}

/// Reports the violations, and gives how many there are.
fn judge(
    context: &Context<'_>,
    spec: &Spec,
    trace: &Trace,
    log: &str,
    console: &mut Console,
) -> Result<usize, Diagnostic> {
    let mut clauses = Vec::from_iter(0..spec.properties.len());
    clauses.retain(|&at| matches!(spec.properties[at].role, Role::Assume | Role::Require));
    let tree = tree(spec, trace, &[], &clauses, |_, span| context.source.text.get(span.range()));
    let tree = tree.map_err(|error| Diagnostic::bad_input(error.to_string()))?;
    let is_assumption = |verdict: &Verdict| spec.properties[verdict.property].role == Role::Assume;
    let is_excused = tree.verdicts.iter().any(|it| is_assumption(it) && it.failure.is_some());
    let mut violations = 0;
    for (clause, verdict) in tree.verdicts.iter().enumerate() {
        let Some((reason, (_, step))) = tree.reason(verdict).zip(verdict.failure) else { continue };
        let name = &*spec.properties[verdict.property].name;
        let status =
            if is_excused && !is_assumption(verdict) { Status::Clean } else { Status::Denied };
        let violation = context
            .at(clause, status, format!("`{log}` violates `{name}`: {reason}"))
            .field("reason", "violation")
            .field("spec", &*spec.name)
            .field("property", name)
            .field("assumption", is_assumption(verdict))
            .field("log", log)
            .field("step", step);
        console.report(&violation);
        violations += 1;
    }
    Ok(violations)
}
