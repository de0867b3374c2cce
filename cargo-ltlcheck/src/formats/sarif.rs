//! SARIF 2.1.0, for code scanning.

use ltl_core::assurance::Lint;
use ltl_core::spec::Level;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Case;
use crate::diagnostic::{Diagnostic, Label, printable_lines};
use crate::source::Source;
use crate::status::Status;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn sarif(cases: &[Case]) -> Value {
    let diagnostics = || cases.iter().flat_map(|case| &case.diagnostics);
    let (findings, others): (Vec<_>, Vec<_>) = diagnostics().partition(|it| it.lint.is_some());
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "ltlcheck",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(Lint::all().map(rule)),
            }},
            "invocations": [{
                "executionSuccessful": diagnostics().all(|it| it.status <= Status::Denied),
                "toolExecutionNotifications": Value::from_iter(others.into_iter().map(notification)),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(findings.into_iter().map(result)),
        }],
    })
}

fn rule(lint: Lint) -> Value {
    let configuration = match lint.default_level() {
        Level::Allow => json!({"enabled": false}),
        Level::Warn => json!({"level": "warning"}),
        Level::Deny => json!({"level": "error"}),
    };
    let explanation = lint.explanation().replace('{', "{{").replace('}', "}}");
    json!({
        "id": lint.name(),
        "shortDescription": {"text": lint.summary()},
        "help": {"text": explanation, "markdown": explanation},
        "defaultConfiguration": configuration,
    })
}

fn notification(diagnostic: &Diagnostic) -> Value {
    let helps = diagnostic.helps.iter().map(|help| format!("help: {help}"));
    let lines = [diagnostic.message.clone()].into_iter().chain(diagnostic.notes.clone());
    let place = diagnostic.source.iter().map(|source| location(source, diagnostic.main_label()));
    json!({
        "level": if diagnostic.is_warning() { "warning" } else { "error" },
        "message": message(&lines.chain(helps).collect::<Vec<_>>().join("\n")),
        "locations": Value::from_iter(place),
    })
}

fn result(finding: &Diagnostic) -> Value {
    let mut result = notification(finding);
    result["ruleId"] = json!(finding.lint);
    result["properties"] = json!(finding.fields);
    if let Some(source) = &finding.source {
        let related = finding.labels.iter().enumerate().map(|(id, label)| {
            let mut location = location(source, Some(label));
            location["id"] = json!(id);
            location
        });
        result["relatedLocations"] = related.collect();
    }
    result
}

fn location(source: &Source, label: Option<&Label>) -> Value {
    let path = super::repository_path(source);
    let scheme = if path.has_root() { "file://" } else { "" };
    let path = path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
    let uri = format!("{scheme}{}", utf8_percent_encode(&path, ENCODED));
    let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri}}});
    if let Some(label) = label {
        let (line, column) = source.position(label.bytes.start);
        let (end_line, end_column) = source.position(label.bytes.end);
        location["physicalLocation"]["region"] = json!({
            "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column,
        });
        if !label.text.is_empty() {
            location["message"] = message(&label.text);
        }
    }
    location
}

/// In a SARIF message `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let mut text = printable_lines(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({"text": text})
}
