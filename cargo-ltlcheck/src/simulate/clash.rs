//! What `simulate` says when no trace meets the constraints.

use ltl_core::chart::listed;
use ltl_core::simulation::{self, Constraint};
use ltl_core::trace::Trace;

use super::output::Shown;
use crate::diagnostic::Diagnostic;
use crate::draw;
use crate::load::Loaded;
use crate::status::Status;
use crate::words::names;

/// `members` are the constraints that clash, each with its property's name or its flag.
pub fn clash(
    loaded: &Loaded,
    members: &[(Constraint, String)],
    is_minimal: bool,
    nearest: Option<Trace>,
) -> Result<Diagnostic, Diagnostic> {
    let spec = &loaded.spec;
    let (mut properties, mut flags) = (Vec::new(), Vec::new());
    for (constraint, name) in members {
        match *constraint {
            Constraint::Property(property, _) => properties.push(property),
            _ => flags.push(name.clone()),
        }
    }
    let all = listed(&Vec::from_iter(members.iter().map(|(_, name)| name)));
    let together = if members.len() > 1 { "all of " } else { "" };
    let mut error = Diagnostic::new(Status::Denied, format!("no trace meets {together}{all}"))
        .within(&loaded.source)
        .field("reason", "clash")
        .field("spec", &*spec.name)
        .field("properties", names(spec, &properties))
        .field("constraints", flags)
        .field("minimal", is_minimal);
    for &property in &properties {
        error = error.label(spec.properties[property].span.range(), "", true);
    }
    if members.len() > 1 {
        error = error.note(match is_minimal {
            true => "without any one of these, the others can be met",
            false => "the budget ran out, so some of these may not be needed",
        });
    }
    if let Some(trace) = nearest {
        let signals = draw::signals(&spec.formulas);
        let verdicts =
            Shown::new(loaded, String::new(), trace.clone(), &[], &properties)?.tree.verdicts;
        let is_unmet = |it: &&simulation::Verdict| {
            members
                .iter()
                .any(|member| member.0 == Constraint::Property(it.property, it.failure.is_some()))
        };
        let unmet: Vec<usize> = verdicts.iter().filter(is_unmet).map(|it| it.property).collect();
        let shown =
            Shown::new(loaded, "this trace comes close:".to_owned(), trace, &signals, &unmet)?;
        error = error.note(shown.text(spec, false));
    }
    Ok(error)
}
