//! Other people's solvers, described in TOML and run as programs, never through a shell.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use ltl_core::assurance::UnknownName;
use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::fuzz::{self, Answer, OPERATORS, operators};
use ltl_core::solver::{self, Query};
use ltl_core::syntax::{Syntax, print_in};
use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// A solver that prints more than this is stopped.
const MAX_OUTPUT: u64 = 16 << 20;

/// How much of the last line of a crashed solver's output is shown.
const MAX_EXCERPT: usize = 200;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    solver: BTreeMap<String, Spanned<Description>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    /// The program and its arguments, for infinite and for finite traces.
    command: Option<Vec<String>>,
    finite: Option<Vec<String>>,
    syntax: Spanned<String>,
    /// What it is given, around `{formula}` and `{signals}`, and each of those signals, around `{name}`.
    input: Option<String>,
    signal: Option<String>,
    sat: Sign,
    unsat: Sign,
    unknown: Option<Sign>,
    #[serde(default)]
    without: Vec<Spanned<String>>,
    timeout: Option<Spanned<f64>>,
}

/// How an answer shows.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected the words that it prints, or `{ status = N }`")]
enum Sign {
    Words(String),
    Status { status: i32 },
}

#[derive(Debug)]
pub struct Outside {
    pub name: String,
    description: Description,
    syntax: Syntax,
    /// How long it may take in `fuzz`.
    patience: Duration,
    /// Where it runs: beside its description.
    directory: PathBuf,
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

impl Outside {
    /// A mistake in the description would otherwise be reported as the solver's.
    fn try_out(&self) -> Result<(), String> {
        let mut formulas = Formulas::new();
        let atom = formulas.new_atom("a");
        let negation = formulas.not(atom);
        let cases =
            [("a", atom, Answer::Sat), ("a & !a", formulas.and(atom, negation), Answer::Unsat)];
        for logic in [Logic::Ltl, Logic::Ltlf] {
            for (text, formula, expected) in &cases {
                let what = match fuzz::Solver::answer(self, &formulas, *formula, logic) {
                    answer if answer == *expected || answer == Answer::Skipped => continue,
                    Answer::Crash(how) => how,
                    Answer::Hang => "it runs out of time".to_owned(),
                    answer => {
                        format!("its answer reads as {}", format!("{answer:?}").to_lowercase())
                    }
                };
                return Err(format!("on `{text}`, {what}"));
            }
        }
        Ok(())
    }

    /// What it is given for `formula`, unless it does not take it.
    pub fn input(&self, formulas: &Formulas, formula: Formula, logic: Logic) -> Option<String> {
        let Description { without, input, signal, .. } = &self.description;
        let used = operators(formulas, formula);
        if without.iter().any(|it| used.contains(it.get_ref().as_str())) {
            return None;
        }
        let text = print_in(formulas, formula, self.syntax, logic).ok()?;
        let Some(input) = input else { return Some(text) };
        let declare = |atom| {
            let name = print_in(formulas, atom, self.syntax, logic).ok()?;
            Some(signal.as_deref().unwrap_or("{name} ").replace("{name}", &name))
        };
        let signals: String =
            formulas.atoms(&[formula]).into_iter().map(declare).collect::<Option<_>>()?;
        Some(
            input
                .split("{formula}")
                .map(|piece| piece.replace("{signals}", &signals))
                .collect::<Vec<_>>()
                .join(&text),
        )
    }

    /// Runs it until it ends or `must_stop`, which gives [`Answer::Hang`].
    fn decide(
        &self,
        formulas: &Formulas,
        formula: Formula,
        logic: Logic,
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Answer {
        let Description { command, finite, sat, unsat, unknown, .. } = &self.description;
        let command = if logic == Logic::Ltl { command } else { finite };
        let Some((command, input)) =
            command.as_ref().and_then(|it| Some((it, self.input(formulas, formula, logic)?)))
        else {
            return Answer::Skipped;
        };
        let (status, output) = match self.run(command, &input, must_stop) {
            Ok(Some(ended)) => ended,
            Ok(None) => return Answer::Hang,
            Err(error) => {
                return Answer::Crash(format!("running `{}` failed: {error}", command[0]));
            }
        };
        let shows = |sign: &Sign| status.code().is_some_and(|code| sign.is_in(code, &output));
        match (shows(sat), shows(unsat)) {
            (true, false) => Answer::Sat,
            (false, true) => Answer::Unsat,
            (false, false) if unknown.as_ref().is_some_and(shows) => Answer::Unknown,
            (both, _) => {
                let last: String = output
                    .trim_end()
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .chars()
                    .take(MAX_EXCERPT)
                    .collect();
                let answers = if both { "both answers" } else { "no answer" };
                let said = if last.is_empty() {
                    String::new()
                } else {
                    format!(" after printing `{last}`")
                };
                Answer::Crash(format!("it ended with {answers} ({status}){said}"))
            }
        }
    }

    /// Its status and all that it printed, unless it was stopped.
    fn run(
        &self,
        command: &[String],
        input: &str,
        must_stop: &mut dyn FnMut() -> bool,
    ) -> io::Result<Option<(ExitStatus, String)>> {
        let (mut file, mut output) = (tempfile::NamedTempFile::new()?, tempfile::tempfile()?);
        writeln!(file, "{input}")?;
        let path = file.path().to_string_lossy();
        let fill = |argument: &String| {
            argument
                .split("{formula}")
                .map(|piece| piece.replace("{file}", &path))
                .collect::<Vec<_>>()
                .join(input)
        };
        let is_given = command.iter().any(|it| it.contains("{file}") || it.contains("{formula}"));
        let program = Path::new(&command[0]);
        let is_relative = program.components().count() > 1;
        let mut child = Command::new(if is_relative {
            self.directory.join(program)
        } else {
            program.to_owned()
        })
        .args(command[1..].iter().map(fill))
        .current_dir(&self.directory)
        .stdin(if is_given { Stdio::null() } else { fs::File::open(file.path())?.into() })
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .spawn()?;
        let started = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            let floods = output.metadata().is_ok_and(|it| it.len() > MAX_OUTPUT);
            if floods || must_stop() {
                child.kill().and_then(|()| child.wait())?;
                return if floods {
                    Err(io::Error::other("it printed more than 16 MiB"))
                } else {
                    Ok(None)
                };
            }
            thread::sleep(
                (started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(1)),
            );
        };
        let mut printed = Vec::new();
        output.rewind()?;
        output.take(MAX_OUTPUT).read_to_end(&mut printed)?;
        Ok(Some((status, String::from_utf8_lossy(&printed).into_owned())))
    }
}

impl Sign {
    /// Words count only where they are whole, so `sat` is not in `unsat`.
    fn is_in(&self, code: i32, output: &str) -> bool {
        match self {
            Self::Status { status } => *status == code,
            Self::Words(words) => output.match_indices(words).any(|(at, _)| {
                !output[..at].ends_with(char::is_alphanumeric)
                    && !output[at + words.len()..].starts_with(char::is_alphanumeric)
            }),
        }
    }
}

impl fuzz::Solver for Outside {
    fn name(&self) -> &str {
        &self.name
    }

    fn answer(&self, formulas: &Formulas, formula: Formula, logic: Logic) -> Answer {
        let started = Instant::now();
        self.decide(formulas, formula, logic, &mut || started.elapsed() > self.patience)
    }
}

/// Some solvers as one member of the portfolio. The first that decides a query speaks for them.
#[derive(Debug)]
pub struct Member(pub Vec<Outside>);

impl solver::Outside for Member {
    fn refutes(&self, query: Query<'_>, go_on: &mut dyn FnMut() -> bool) -> bool {
        let mut formulas = query.formulas.clone();
        let formula = formulas.all(query.conjuncts.iter().copied());
        let mut answers =
            self.0.iter().map(|it| it.decide(&formulas, formula, query.logic, &mut || !go_on()));
        answers.find(|it| matches!(it, Answer::Sat | Answer::Unsat | Answer::Hang))
            == Some(Answer::Unsat)
    }
}
