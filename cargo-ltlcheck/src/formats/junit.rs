//! JUnit XML: one test case for each spec and suite.

use annotate_snippets::Renderer;
use maud::{Markup, PreEscaped, html};

use super::Case;
use crate::diagnostic::Diagnostic;
use crate::status::Status;

pub fn junit(cases: &[Case]) -> String {
    let failures = cases.iter().filter(|case| case.status() == Status::Denied).count();
    let errors = cases.iter().filter(|case| case.status() > Status::Denied).count();
    let report = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="ltlcheck" tests=(cases.len()) failures=(failures) errors=(errors) {
            testsuite name="ltlcheck" tests=(cases.len()) failures=(failures) errors=(errors) {
                @for case in cases { "\n" (test_case(case)) }
                "\n"
            }
        }
    };
    // XML 1.0 has no way to write these.
    let forbidden =
        |c: char| c < ' ' && !matches!(c, '\t' | '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    report.into_string().replace(forbidden, "\u{fffd}")
}

/// Most readers show one failure a case, so the first stands for all.
fn test_case(case: &Case) -> Markup {
    let (warnings, errors): (Vec<_>, Vec<_>) =
        case.diagnostics.iter().partition(|d| d.is_warning());
    let text = |all: &[&Diagnostic]| {
        all.iter().map(|one| one.render(&Renderer::plain())).collect::<Vec<_>>().join("\n\n")
    };
    html! {
        testcase name=(case.name) classname=(case.file) file=(case.file) {
            @if let Some(first) = errors.first() {
                @let kind = first.lint.as_deref().unwrap_or("error");
                @if case.status() == Status::Denied {
                    failure type=(kind) message=(first.message) { (text(&errors)) }
                } @else {
                    error type=(kind) message=(first.message) { (text(&errors)) }
                }
            }
            @if !warnings.is_empty() { system-out { (text(&warnings)) } }
        }
    }
}
