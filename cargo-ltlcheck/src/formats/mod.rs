//! Diagnostics as CI systems read them.

mod github;
mod junit;
mod sarif;

use std::path::{Path, PathBuf};

pub use github::annotation;
pub use junit::junit;
pub use sarif::sarif;

use crate::diagnostic::Diagnostic;
use crate::source::Source;
use crate::status::Status;

/// A spec or suite, and what was said of it.
pub struct Case {
    pub name: String,
    pub file: String,
    pub diagnostics: Vec<Diagnostic>,
    /// For a suite, the rows that were tested.
    pub rows: Vec<SuiteRow>,
}

pub struct SuiteRow {
    pub label: String,
    pub traces: usize,
    /// `None` if that was not decided.
    pub fails: Option<bool>,
}

impl Case {
    pub fn new(name: &str, file: &str) -> Self {
        Self {
            name: name.to_owned(),
            file: file.to_owned(),
            diagnostics: Vec::new(),
            rows: Vec::new(),
        }
    }

    pub fn status(&self) -> Status {
        self.diagnostics.iter().map(|diagnostic| diagnostic.status).max().unwrap_or_default()
    }
}

/// Adds `diagnostic` to the last of `cases`, or to a new one if it is about another file.
pub fn file(diagnostic: &Diagnostic, cases: &mut Vec<Case>) {
    let file = diagnostic.source.as_ref().map(|source| &*source.name);
    if cases.last().is_none_or(|case| file.is_some_and(|file| file != case.file)) {
        cases.push(Case::new(file.unwrap_or("ltlcheck"), file.unwrap_or_default()));
    }
    cases.last_mut().into_iter().for_each(|case| case.diagnostics.push(diagnostic.clone()));
}

/// The file as a code host knows it: from the top of its Git checkout, if it is in one.
fn repository_path(source: &Source) -> PathBuf {
    let below_top = |path: PathBuf| {
        let top = path.ancestors().find(|directory| directory.join(".git").exists())?;
        path.strip_prefix(top).ok().map(Path::to_owned)
    };
    source.path.canonicalize().ok().and_then(below_top).unwrap_or_else(|| (&source.name).into())
}
