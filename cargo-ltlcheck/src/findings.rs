//! The library's findings as diagnostics.

use std::borrow::Cow;

use ltl_core::assurance::{Bug, Finding, Lint, waveform};
use ltl_core::syntax::print_trace;

use crate::diagnostic::Diagnostic;
use crate::load::Loaded;
use crate::status::Status;

pub fn finding(loaded: &Loaded, finding: &Finding) -> Diagnostic {
    let spec = &loaded.spec;
    let names: Vec<&str> = finding.properties.iter().map(|&p| &*spec.properties[p].name).collect();
    let mut diagnostic = Diagnostic::finding(finding.lint.name(), finding.level, &finding.message)
        .within(&loaded.source)
        .field("spec", &*spec.name)
        .field("properties", names)
        .field("reproducible", finding.reproducible)
        .help(finding.help.clone());
    for label in &finding.labels {
        diagnostic = diagnostic.label(loaded.bytes(label.span), &label.text, label.primary);
    }
    diagnostic = finding.notes.iter().fold(diagnostic, Diagnostic::note);
    if let Some(evidence) = &finding.evidence {
        let drawn = waveform(&spec.formulas, &evidence.trace, &evidence.signals);
        let text = print_trace(&spec.formulas, &evidence.trace, &evidence.signals);
        diagnostic =
            diagnostic.note(format!("{}:\n{drawn}", evidence.caption)).field("trace", text);
    }
    if !finding.reproducible {
        diagnostic = diagnostic
            .note("a race of the engines found this, so another run may show it differently");
    }
    if finding.lint == Lint::Undecided {
        diagnostic =
            diagnostic.help("`--timeout SECS` sets how long each spec may take".to_owned());
        if !diagnostic.is_warning() {
            diagnostic.status = Status::Undecided;
        }
    }
    diagnostic
}

pub fn bug(bug: &Bug) -> Diagnostic {
    let arguments: Vec<Cow<'_, str>> = bug.reproducer.iter().map(|word| shell_word(word)).collect();
    Diagnostic::new(Status::Bug, format!("bug in ltlcheck: {}", bug.incident))
        .note("the other members of the portfolio went on, and no verdict rests on this one alone")
        .help(format!(
            "please report it with this command:\ncargo ltlcheck solve {}",
            arguments.join(" ")
        ))
        .field("reproducer", bug.reproducer.clone())
}

fn shell_word(word: &str) -> Cow<'_, str> {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")).into(),
    }
}
