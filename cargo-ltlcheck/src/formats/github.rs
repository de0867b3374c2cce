//! Workflow commands of GitHub Actions.

use annotate_snippets::Renderer;

use crate::diagnostic::Diagnostic;

/// One line, which no text in the diagnostic can end or add to.
pub fn annotation(diagnostic: &Diagnostic) -> String {
    let mut properties = Vec::new();
    if let Some(source) = &diagnostic.source {
        let path = super::repository_path(source).display().to_string();
        properties.push(("file", path.replace(std::path::MAIN_SEPARATOR, "/")));
        if let Some(label) = diagnostic.main_label() {
            let (line, column) = source.position(label.bytes.start);
            let (end_line, end_column) = source.position(label.bytes.end);
            let mut place = vec![("line", line), ("endLine", end_line)];
            // GitHub takes columns only within one line.
            if line == end_line {
                place.extend([("col", column), ("endColumn", end_column)]);
            }
            properties.extend(place.into_iter().map(|(key, number)| (key, number.to_string())));
        }
    }
    properties.push(("title", diagnostic.lint.as_deref().unwrap_or("ltlcheck").to_owned()));
    let property = |(key, value): &(&str, String)| {
        format!("{key}={}", escaped(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<String> = properties.iter().map(property).collect();
    let level = if diagnostic.is_warning() { "warning" } else { "error" };
    let message = escaped(&diagnostic.render(&Renderer::plain()));
    format!("::{level} {}::{message}", properties.join(","))
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
