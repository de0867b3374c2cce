//! All output, and the exit status that follows from it.
//!
//! Results and JSON go to standard output; diagnostics and summaries go to standard error.

use std::io::{self, Write};

use annotate_snippets::Renderer;
use clap_cargo::style::HEADER;
use serde_json::Value;

use crate::diagnostic::{Diagnostic, printable_lines};
use crate::status::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// As rustc prints them
    Human,
    /// One object a line, on standard output
    Json,
}

pub struct Console {
    format: Format,
    status: Status,
    pub errors: usize,
    pub warnings: usize,
    stdout_failed: bool,
}

impl Console {
    pub fn new(format: Format) -> Self {
        Self { format, status: Status::Clean, errors: 0, warnings: 0, stdout_failed: false }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// Makes the exit status at least `status`.
    pub fn raise(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    /// Prints a command's result, in the form that was asked for.
    pub fn result(&mut self, human: impl FnOnce() -> String, json: impl FnOnce() -> Value) {
        match self.format {
            Format::Human => self.print(printable_lines(&human())),
            Format::Json => self.print(json().to_string()),
        }
    }

    /// Prints `diagnostic` and counts it towards the exit status.
    pub fn report(&mut self, diagnostic: &Diagnostic) {
        self.raise(diagnostic.status);
        *if diagnostic.is_warning() { &mut self.warnings } else { &mut self.errors } += 1;
        match self.format {
            Format::Human => tell(&(diagnostic.render(&Renderer::styled()) + "\n")),
            Format::Json => self.print(diagnostic.to_json().to_string()),
        }
    }

    /// Prints a line such as Cargo's `Finished …`, or its JSON.
    pub fn summary(&mut self, verb: &str, text: &str, json: impl FnOnce() -> Value) {
        match self.format {
            Format::Human => {
                tell(&format!("{HEADER}{verb:>12}{HEADER:#} {}", printable_lines(text)))
            }
            Format::Json => self.print(json().to_string()),
        }
    }

    /// A reader that has gone away does not stop the run, so that its status stays true.
    fn print(&mut self, line: String) {
        if self.stdout_failed {
            return;
        }
        if let Err(error) = io::stdout().write_all((line + "\n").as_bytes()) {
            self.stdout_failed = true;
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.raise(Status::BadInput);
                tell(&format!("error: cannot write to standard output: {error}"));
            }
        }
    }
}

fn tell(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr(), "{text}");
}
