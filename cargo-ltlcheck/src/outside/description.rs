//! The TOML file that describes outside solvers.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use ltl_core::assurance::UnknownName;
use ltl_core::fuzz::OPERATORS;
use ltl_core::syntax::Syntax;
use serde::Deserialize;
use toml::Spanned;

use super::Outside;
use crate::diagnostic::Diagnostic;
use crate::source::Source;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    solver: BTreeMap<String, Spanned<Description>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The program and its arguments, for infinite and for finite traces.
    pub command: Option<Vec<String>>,
    pub finite: Option<Vec<String>>,
    pub syntax: Spanned<String>,
    /// What it is given, around `{formula}` and `{signals}`, and each of those signals, around `{name}`.
    pub input: Option<String>,
    pub signal: Option<String>,
    pub sat: Sign,
    pub unsat: Sign,
    pub unknown: Option<Sign>,
    #[serde(default)]
    pub without: Vec<Spanned<String>>,
    pub timeout: Option<Spanned<f64>>,
}

/// How an answer shows.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected the words that it prints, or `{ status = N }`")]
pub enum Sign {
    Words(String),
    Status { status: i32 },
}

impl Sign {
    /// Words count only where they are whole, so `sat` is not in `unsat`.
    pub fn is_in(&self, code: i32, output: &str) -> bool {
        match self {
            Self::Status { status } => *status == code,
            Self::Words(words) => output.match_indices(words).any(|(at, _)| {
                !output[..at].ends_with(char::is_alphanumeric)
                    && !output[at + words.len()..].starts_with(char::is_alphanumeric)
            }),
        }
    }
}

/// The solvers that the file at `path` describes. Each is tried on a formula of either kind.
pub fn read(path: &Path) -> Result<Vec<Outside>, Diagnostic> {
    let source = Source::read(path)?;
    let error = |message: &str, bytes| {
        Diagnostic::bad_input(message).within(&source).label(bytes, "", true)
    };
    let file: File = toml::from_str(&source.text)
        .map_err(|it| error(it.message(), it.span().unwrap_or(0..0)))?;
    let directory = std::path::absolute(path).unwrap_or_default().with_file_name("");
    let read = |(name, description): (String, Spanned<Description>)| {
        let (bytes, description) = (description.span(), description.into_inner());
        let Description { syntax, without, timeout, command, finite, .. } = &description;
        if let Some(unknown) = without.iter().find(|it| !OPERATORS.contains(&it.get_ref().as_str()))
        {
            return Err(error(
                &UnknownName::new("operator", unknown.get_ref(), OPERATORS).to_string(),
                unknown.span(),
            ));
        }
        if command.iter().chain(finite).map(Vec::len).min().unwrap_or(0) == 0 {
            return Err(error(
                "a solver needs a `command`, a `finite` command or both, each with a program",
                bytes,
            ));
        }
        let syntax = syntax
            .get_ref()
            .parse::<Syntax>()
            .map_err(|it| error(&it.to_string(), syntax.span()))?;
        let patience = timeout.as_ref().map_or(Ok(Duration::from_secs(10)), |seconds| {
            let patience =
                Duration::try_from_secs_f64(*seconds.get_ref()).ok().filter(|it| !it.is_zero());
            patience
                .ok_or_else(|| error("expected a number of seconds greater than 0", seconds.span()))
        })?;
        let solver = Outside { name, description, syntax, patience, directory: directory.clone() };
        solver.try_out().map_err(|why| {
            error(&format!("`{}` is not described rightly: {why}", solver.name), bytes)
        })?;
        Ok(solver)
    };
    file.solver.into_iter().map(read).collect()
}
