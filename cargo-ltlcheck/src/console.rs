//! All output, and the exit status that follows from it.
//!
//! Results and whatever a program reads go to standard output; diagnostics for people, summaries and
//! progress go to standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use annotate_snippets::Renderer;
use clap_cargo::style::HEADER;
use indicatif::{ProgressBar, ProgressStyle};
use ltl_core::assurance::printable;
use serde_json::Value;

use crate::diagnostic::{Diagnostic, printable_lines};
use crate::formats::{self, Case};
use crate::status::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// As rustc prints them
    Human,
    /// One object a line, on standard output
    Json,
    /// Annotations for GitHub Actions, on standard output
    Github,
    /// As `human`, and a SARIF 2.1.0 log on standard output
    Sarif,
    /// As `human`, and a JUnit XML report on standard output
    Junit,
}

pub struct Console {
    format: Format,
    status: Status,
    pub errors: usize,
    pub warnings: usize,
    /// Everything reported so far, once something will need it.
    cases: Option<Vec<Case>>,
    progress: Option<ProgressBar>,
    stdout_failed: bool,
}

impl Console {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            status: Status::Clean,
            errors: 0,
            warnings: 0,
            cases: matches!(format, Format::Sarif | Format::Junit).then(Vec::new),
            progress: None,
            stdout_failed: false,
        }
    }

    pub fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    /// Whether standard output takes no more.
    pub fn is_unread(&self) -> bool {
        self.stdout_failed
    }

    /// Makes the exit status at least `status`.
    pub fn raise(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    /// Prints a command's result, in the form that was asked for. An empty one prints nothing.
    pub fn result(&mut self, human: impl FnOnce() -> String, json: impl FnOnce() -> Value) {
        match self.format {
            Format::Json => self.print(&json().to_string()),
            _ => match printable_lines(&human()) {
                text if text.is_empty() => {}
                text if matches!(self.format, Format::Sarif | Format::Junit) => self.tell(&text),
                text => self.print(&text),
            },
        }
    }

    /// Says which spec or suite the next diagnostics are about.
    pub fn begin(&mut self, name: &str, file: &str) {
        if let Some(cases) = &mut self.cases {
            cases.push(Case::new(name, file));
        }
    }

    /// Keeps all that is reported from now on, whatever the format.
    pub fn keep_cases(&mut self) {
        self.cases.get_or_insert_default();
    }

    /// What has been kept.
    pub fn cases(&mut self) -> &mut [Case] {
        self.cases.as_deref_mut().unwrap_or_default()
    }

    /// Prints `diagnostic` and counts it towards the exit status.
    pub fn report(&mut self, diagnostic: &Diagnostic) {
        self.raise(diagnostic.status);
        *if diagnostic.is_warning() { &mut self.warnings } else { &mut self.errors } += 1;
        match self.format {
            Format::Json => self.print(&diagnostic.to_json().to_string()),
            Format::Github => self.print(&formats::annotation(diagnostic)),
            _ => self.tell(&(diagnostic.render(&Renderer::styled()) + "\n")),
        }
        if let Some(cases) = &mut self.cases {
            formats::file(diagnostic, cases);
        }
    }

    /// Prints a line such as Cargo's `Finished …`, or its JSON.
    pub fn summary(&mut self, verb: &str, text: &str, json: impl FnOnce() -> Value) {
        match self.format {
            Format::Json => self.print(&json().to_string()),
            _ => self.tell(&format!("{HEADER}{verb:>12}{HEADER:#} {}", printable_lines(text))),
        }
    }

    /// On a terminal, shows that `done` of `total` are done and `name` is next. It goes at the total.
    pub fn progress(&mut self, done: usize, total: usize, name: &str) {
        if done >= total || !io::stderr().is_terminal() {
            return self.progress.take().iter().for_each(ProgressBar::finish_and_clear);
        }
        let bar = self.progress.get_or_insert_with(|| {
            let layout = "    Checking [{bar:25}] {pos}/{len}, {elapsed}: {wide_msg}";
            let style = ProgressStyle::with_template(layout).expect("the layout is fixed");
            let bar = ProgressBar::new(total as u64).with_style(style.progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(200));
            bar
        });
        bar.set_position(done as u64);
        bar.set_message(printable(name).into_owned());
    }

    /// Prints what had to wait for the end, and gives the exit status.
    pub fn finish(mut self) -> Status {
        self.progress(0, 0, "");
        let cases = self.cases.take().unwrap_or_default();
        match self.format {
            Format::Sarif => self.print(&format!("{:#}", formats::sarif(&cases))),
            Format::Junit => self.print(&formats::junit(&cases)),
            _ => {}
        }
        self.status
    }

    /// Prints `text` as it is, and a line break. A reader that has gone away does not stop the run,
    /// so that its status stays true.
    pub fn print(&mut self, text: &str) {
        if self.stdout_failed {
            return;
        }
        let line = format!("{text}\n");
        if let Err(error) = self.above_progress(|| io::stdout().write_all(line.as_bytes())) {
            self.stdout_failed = true;
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.raise(Status::BadInput);
                self.tell(&format!("error: cannot write to standard output: {error}"));
            }
        }
    }

    fn tell(&self, text: &str) {
        // There is nowhere left to report a failure to.
        let _ = self.above_progress(|| writeln!(anstream::stderr(), "{text}"));
    }

    fn above_progress<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.progress {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}
