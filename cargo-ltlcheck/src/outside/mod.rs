//! Other people's solvers, described in TOML and run as programs, never through a shell.

mod description;
mod program;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::fuzz::{self, Answer, operators};
use ltl_core::solver::{self, Query};
use ltl_core::syntax::{Syntax, print_in};

pub use description::read;
use description::{Description, Sign};

/// How much of the last line of a crashed solver's output is shown.
const MAX_EXCERPT: usize = 200;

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
        let (status, output) = match program::run(&self.directory, command, &input, must_stop) {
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
