//! Runs the lints, with the levels that the manifests set, and words what they find.

use std::path::PathBuf;

use ltl_core::assurance::{self, Budget, Finding, Levels, Lint, Settings, waveform};
use ltl_core::compile::Sources;
use ltl_core::spec::{Level, Span, Spec};

use crate::places::Message;

/// What a spec may cost, and what each property adds. It is work and not time, so that a build does
/// the same on every machine.
const WORK: u64 = 4_000_000;
const WORK_PER_PROPERTY: u64 = 500_000;

/// The root of the package that is being compiled.
pub fn package() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default()
}

/// The lint levels, and the manifests that they come from.
pub fn settings() -> Result<(Levels, Vec<PathBuf>), String> {
    let settings = Settings::around(&package()).map_err(|error| error.to_string())?;
    Ok((settings.levels.at_compile_time(), settings.manifests))
}

pub fn lint(spec: &Spec, levels: &Levels, sources: &dyn Sources, is_lone: bool) -> Vec<Message> {
    let budget = Budget::fixed(WORK + WORK_PER_PROPERTY * spec.properties.len() as u64);
    let report = match assurance::check(spec, levels, &budget) {
        Ok(report) => report,
        Err(error) => {
            return vec![Message { span: error.span, text: error.to_string(), is_warning: false }];
        }
    };
    let findings = report.findings.iter().map(|finding| message(spec, finding, sources, is_lone));
    let bugs = report.bugs.iter().map(|bug| Message {
        span: Span::default(),
        text: format!(
            "bug in ltlcheck: {}\nhelp: `cargo ltlcheck` prints a command to report it with",
            bug.incident
        ),
        is_warning: true,
    });
    findings.chain(bugs).collect()
}

/// rustc shows one place for a macro's message, so the others are quoted in it.
fn message(spec: &Spec, finding: &Finding, sources: &dyn Sources, is_lone: bool) -> Message {
    const MOST_QUOTED: usize = 12;
    let mut lines = vec![format!("[{}] {}", finding.lint, finding.message)];
    if is_lone {
        lines[0] = lines[0]
            .replace("requirement `formula`", "this formula")
            .replace("`formula`", "this formula");
    }
    let (first, others) = finding.labels.split_first().unzip();
    for label in others.unwrap_or_default().iter().take(MOST_QUOTED) {
        let remark = if label.text.is_empty() { "with" } else { &label.text };
        lines.push(format!(
            "note: {remark}: `{}`, at {}",
            sources.text(label.span),
            sources.place(label.span)
        ));
    }
    lines.extend(finding.notes.iter().map(|note| format!("note: {note}")));
    if let Some(evidence) = &finding.evidence {
        lines.push(format!("note: {}:", evidence.caption));
        let drawn = waveform(&spec.formulas, &evidence.trace, &evidence.signals);
        lines.extend(drawn.lines().map(|line| format!("  {line}")));
    }
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    if finding.lint == Lint::Undecided {
        lines.push(
            "help: `cargo ltlcheck` has a larger budget; `#[allow(undecided)]` leaves this to it"
                .to_owned(),
        );
    }
    let span = first.map(|label| label.span).unwrap_or_default();
    Message { span, text: lines.join("\n"), is_warning: finding.level == Level::Warn }
}
