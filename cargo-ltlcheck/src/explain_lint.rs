//! `explain LINT`, and the reference page that `explain lints` prints.

use ltl_core::assurance::Lint;
use ltl_core::spec::Level;
use serde_json::json;

use crate::console::Console;

/// Explains `topic` if it is a lint or the word `lints`, and says whether it was.
pub fn run(topic: &str, console: &mut Console) -> bool {
    if topic == "lints" {
        console.result(reference, || json!({"reason": "lints", "text": reference()}));
        return true;
    }
    let Ok(lint) = topic.parse::<Lint>() else { return false };
    console.result(
        || section(lint),
        || {
            json!({
                "reason": "lint", "lint": lint.name(), "level": level(lint),
                "summary": lint.summary(), "explanation": lint.explanation(),
            })
        },
    );
    true
}

fn level(lint: Lint) -> &'static str {
    match lint.default_level() {
        Level::Allow => "allow",
        Level::Warn => "warn",
        Level::Deny => "deny",
    }
}

fn section(lint: Lint) -> String {
    let (summary, level) = (lint.summary(), level(lint));
    format!("## {lint}\n\nDefault `{level}`: {summary}.\n\n{}", lint.explanation().trim_end())
}

fn reference() -> String {
    let row =
        |lint: Lint| format!("| [`{lint}`](#{lint}) | {} | {} |\n", level(lint), lint.summary());
    format!(
        "# Lints\n\nThis page is the output of `cargo ltlcheck explain lints`. \
         [check.md](check.md) says how to set levels.\n\n\
         | Lint | Default | Meaning |\n|---|---|---|\n{}\n{}",
        Lint::all().map(row).collect::<String>(),
        Lint::all().map(section).collect::<Vec<_>>().join("\n\n"),
    )
}
