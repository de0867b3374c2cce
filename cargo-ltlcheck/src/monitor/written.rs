//! A trace written as text. It is complete, so the evaluator judges it, loop and all.

use std::path::Path;

use ltl_core::simulation::{Verdict, tree};
use ltl_core::spec::Role;
use serde_json::json;

use super::Context;
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::source::Source;
use crate::status::Status;
use crate::words::count;

pub fn check(
    context: &Context<'_>,
    path: &Path,
    console: &mut Console,
) -> Result<(), Vec<Diagnostic>> {
    let (source, mut spec) = (Source::read(path)?, context.spec.clone());
    if context.args.each_step || context.args.demand_triggers || context.args.cut_short {
        return Err(Diagnostic::bad_input(format!(
            "`{}` is judged as a whole, with no flags for logs",
            source.name
        ))
        .into());
    }
    let trace = spec.scope.complete_trace(&mut spec.formulas, &source.text);
    let trace = trace.map_err(|errors| Diagnostic::from_syntax(&source, &errors))?;
    let mut clauses = Vec::from_iter(0..spec.properties.len());
    clauses.retain(|&at| matches!(spec.properties[at].role, Role::Assume | Role::Require));
    let tree = tree(&spec, &trace, &[], &clauses, |_, span| context.source.text.get(span.range()));
    let tree = tree.map_err(|error| Diagnostic::bad_input(error.to_string()).within(&source))?;
    let is_assumption = |verdict: &Verdict| spec.properties[verdict.property].role == Role::Assume;
    let is_excused = tree.verdicts.iter().any(|it| is_assumption(it) && it.failure.is_some());
    let mut violations = 0;
    for (clause, verdict) in tree.verdicts.iter().enumerate() {
        let Some((reason, (_, step))) = tree.reason(verdict).zip(verdict.failure) else { continue };
        let (name, log) = (&*spec.properties[verdict.property].name, &*source.name);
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
    let text = format!("{}: {}", source.name, count(violations, "violation", "violations"));
    console.summary(
        "Monitored",
        &text,
        || json!({"reason": "summary", "log": source.name, "violations": violations}),
    );
    Ok(())
}
