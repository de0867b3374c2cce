//! The library's findings as diagnostics.

use std::borrow::Cow;

use ltl_core::assurance::{Bug, Evidence, Finding, Lint, waveform};
use ltl_core::formula::Formulas;
use ltl_core::syntax::print_trace;

use crate::diagnostic::{Diagnostic, Figure};
use crate::load::Loaded;
use crate::status::Status;
use crate::words::names;

pub fn finding(loaded: &Loaded, finding: &Finding) -> Diagnostic {
    let spec = &loaded.spec;
    let mut diagnostic = Diagnostic::finding(finding.lint.name(), finding.level, &finding.message)
        .within(&loaded.source)
        .field("spec", &*spec.name)
        .field("properties", names(spec, &finding.properties))
        .field("reproducible", finding.reproducible)
        .help(finding.help.clone());
    if !finding.signals.is_empty() {
        let signals = finding.signals.iter().map(|&signal| spec.formulas[signal].to_string());
        diagnostic = diagnostic.field("signals", signals.collect::<Vec<_>>());
    }
    if let Some(remedy) = &finding.remedy {
        diagnostic = diagnostic
            .field("drop", names(spec, &remedy.properties))
            .field("drop_is_least", remedy.is_least);
    }
    for label in &finding.labels {
        diagnostic = diagnostic.label(label.span.range(), &label.text, label.primary);
    }
    diagnostic = finding.notes.iter().fold(diagnostic, Diagnostic::note);
    if let Some(evidence) = &finding.evidence {
        let drawn = waveform(&spec.formulas, &evidence.trace, &evidence.signals);
        let text = trace_text(&spec.formulas, evidence);
        diagnostic.figure = Some(Figure {
            note: diagnostic.notes.len(),
            caption: evidence.caption.clone(),
            signals: evidence.signals.iter().map(|signal| signal.index()).collect(),
            properties: finding.properties.clone(),
        });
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

/// With every signal, so that it can be replayed.
pub fn trace_text(formulas: &Formulas, evidence: &Evidence) -> String {
    print_trace(formulas, &evidence.trace, &Vec::from_iter(formulas.signals().map(|(id, _)| id)))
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
