//! `solve --certificate` and `solve --verify`: proofs of `unsat` as files.

use std::path::{Path, PathBuf};

use ltl_core::solver::{self, Certificate, Engine, Options, Query, Unreadable, Verdict};
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::source::{self, Source};
use crate::status::Status;

#[derive(clap::Args)]
pub struct Proofs {
    /// After `unsat`, save a proof that `--verify` can check
    #[arg(long, value_name = "FILE", conflicts_with_all = ["confirm", "print"])]
    pub certificate: Option<PathBuf>,
    /// Do not search: check that this saved proof shows `unsat`
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["certificate", "confirm", "engines", "print", "stats", "witness"])]
    pub verify: Option<PathBuf>,
}

impl Proofs {
    /// Refuses `files` if one proof would have to serve several, or would replace one.
    pub fn check_inputs(&self, files: &[PathBuf]) -> Result<(), Diagnostic> {
        let is_saved_to =
            |file: &PathBuf| self.certificate.iter().any(|path| files::is_same(path, file));
        if files.len() > 1 && (self.certificate.is_some() || self.verify.is_some()) {
            Err(Diagnostic::bad_input("a certificate is about one formula, and there are several"))
        } else if files.iter().any(is_saved_to) {
            Err(Diagnostic::bad_input("the certificate would overwrite the formula"))
        } else {
            Ok(())
        }
    }

    /// Whether `engine` may search. BDDs leave no proof.
    pub fn allows(&self, engine: Engine) -> bool {
        self.certificate.is_none() || engine != Engine::Bdd
    }

    pub fn save(&self, query: Query<'_>, verdict: &Verdict) -> Result<(), Diagnostic> {
        let (Some(path), Verdict::Unsat(refutation)) = (&self.certificate, verdict) else {
            return Ok(());
        };
        let text = refutation.certificate.as_ref().and_then(|proof| proof.to_json(query));
        let text = text.ok_or_else(|| {
            Diagnostic::new(Status::Bug, "the proof was lost, which is a bug in ltlcheck")
        })?;
        files::write(path, &(text + "\n"))
    }
}

/// Prints `word` if the certificate at `path` refutes `query`.
pub fn verify(
    path: &Path,
    query: Query<'_>,
    options: &Options,
    word: &str,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let file = Source::read(path)?;
    let rejected = |cause: &dyn std::fmt::Display| {
        Diagnostic::new(
            Status::Denied,
            format!("the certificate `{}` is rejected: {cause}", file.name),
        )
    };
    let certificate = Certificate::from_json(&file.text, query).map_err(|error| match error {
        Unreadable::Foreign => rejected(&error),
        error => source::cannot_read(&file.name, error),
    })?;
    let undecided = |limit| {
        Diagnostic::new(Status::Undecided, format!("the certificate was not checked: {limit}"))
    };
    solver::verify(query, &certificate, options)
        .map_err(undecided)?
        .map_err(|cause| rejected(&cause))?;
    console.result(
        || word.to_owned(),
        || json!({"reason": "verdict", "verdict": word, "confirmed_by": ["checker"]}),
    );
    Ok(())
}
