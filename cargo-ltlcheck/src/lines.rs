//! Files of one trace or formula a line.

use std::path::Path;
use std::sync::Arc;

use ltl_core::syntax;

use crate::diagnostic::Diagnostic;
use crate::source::{Source, has_extension};

pub fn is_trace_file(path: &Path) -> bool {
    has_extension(path, &["trace"])
}

/// The lines that are neither blank nor comments, each with its place.
pub fn lines(source: &Source) -> impl Iterator<Item = (String, &str)> {
    let all = source.text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
    let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
    let all = all.filter(move |(line, _)| !line.is_empty() && !is_comment(line));
    all.map(|(line, number)| (format!("{}:{number}", source.name), line))
}

/// A trace goes on in the next line if the break is in the middle of it.
pub fn traces(source: &Source) -> Vec<(String, &str)> {
    let (mut traces, mut is_open) = (Vec::<(String, &str)>::new(), false);
    for (place, line) in lines(source) {
        match traces.last_mut().filter(|_| is_open || line.starts_with(['}', ';', '&'])) {
            Some((_, text)) => {
                *text = &source.text[offset(source, text)..offset(source, line) + line.len()];
            }
            None => traces.push((place, line)),
        }
        let code = line.rsplit_once("//").filter(|it| !it.1.contains('"')).map_or(line, |it| it.0);
        is_open = code.trim_end().ends_with([';', '&', '{']) && !code.contains('}');
    }
    traces
}

/// The `errors` in `part`, which is a slice of the text of `source`.
pub fn placed(source: &Arc<Source>, part: &str, errors: &[syntax::Diagnostic]) -> Vec<Diagnostic> {
    let start = offset(source, part);
    Diagnostic::from_syntax_at(source, errors, |it| {
        start + it.range().start..start + it.range().end
    })
}

fn offset(source: &Source, part: &str) -> usize {
    part.as_ptr().addr() - source.text.as_ptr().addr()
}
