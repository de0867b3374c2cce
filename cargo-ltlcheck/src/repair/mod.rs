//! `repair`: changes to the requirements that let a spec allow what it should.

mod apply;
mod show;

use std::num::NonZeroUsize;

use ltl_core::chart::listed;
use ltl_core::conflicts::{self, Conflict, Kind};
use ltl_core::formula::Formula;
use ltl_core::inquiry::Inquiry;
use ltl_core::repair::{Error, Options, Report, Search, repair};
use ltl_core::syntax::{Syntax, print, print_parenthesised};
use serde_json::json;

use crate::conflicts::failure;
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::{Limits, SPEC, named};
use crate::inquiry::{cut_short, inquire};
use crate::load::{self, Loaded};
use crate::source::Source;
use crate::status::Status;
use crate::words::{count, names};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = SPEC)]
    spec: String,
    /// A boundary condition that must become possible [default: if the spec needs no other repair,
    /// the first that `conflicts` finds over the inputs]
    #[arg(short, long = "condition", value_name = "FORMULA")]
    conditions: Vec<String>,
    /// Make the repair with this number in the spec's file
    #[arg(long, value_name = "N")]
    apply: Option<NonZeroUsize>,
    /// Show this many repairs in full, and the rest on a line each
    #[arg(long, value_name = "N", default_value = "5")]
    full: usize,
    /// How candidates are found
    #[arg(long, default_value = "directed", value_parser = named(&Search::ALL.map(|it| (it.name(), it))))]
    search: Search,
    /// How many candidates get all their objectives worked out
    #[arg(long, value_name = "N", default_value = "1000")]
    evaluations: NonZeroUsize,
    /// The same seed gives the same repairs
    #[arg(long, default_value = "0")]
    seed: u64,
    #[command(flatten)]
    limits: Limits,
}

/// A spec, and the conditions that are to become possible.
struct Task {
    loaded: Loaded,
    conditions: Vec<Formula>,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    inquire(&args.limits, console, |inquiry, console| {
        let mut task = Task { loaded: load::spec(&args.spec)?, conditions: Vec::new() };
        for text in &args.conditions {
            let spec = &mut task.loaded.spec;
            let condition = spec.scope.formula(&mut spec.formulas, text, Syntax::Native);
            let source = Source::new("--condition", text.clone());
            task.conditions.push(condition.map_err(|it| Diagnostic::from_syntax(&source, &it))?);
        }
        let report = match task.search(args, inquiry, console)? {
            Some(report) => report,
            None if args.apply.is_some() => {
                return Err(Diagnostic::bad_input("there is nothing to repair").into());
            }
            None => {
                let text = format!(
                    "nothing to repair: {}; `--condition` names something more to allow",
                    Error::NothingToRepair
                );
                console.summary("Found", &text, || json!({"reason": "summary", "repairs": 0}));
                return Ok(());
            }
        };
        if !report.failing.is_empty() {
            let failing = listed(&names(&task.loaded.spec, &report.failing));
            console.report(&Diagnostic::new(
                Status::Clean,
                format!("repairs need not keep {failing}, which the spec fails already"),
            ));
        }
        match args.apply {
            Some(number) => task.apply(number.get(), &report, console)?,
            None => task.list(args.full, &report, console),
        }
        Ok(())
    })
}

impl Task {
    /// `None` if the spec needs no repair.
    fn search(
        &mut self,
        args: &Args,
        inquiry: &Inquiry,
        console: &mut Console,
    ) -> Result<Option<Report>, Diagnostic> {
        let options =
            Options { search: args.search, seed: args.seed, evaluations: args.evaluations.get() };
        let Loaded { spec, source, .. } = &self.loaded;
        let error = match repair(spec, &source.text, &self.conditions, &options, inquiry) {
            Ok(report) => return Ok(Some(report)),
            Err(Error::NothingToRepair) if self.conditions.is_empty() => {
                return match self.adopt_first_conflict(args.seed, inquiry, console)? {
                    true => self.search(args, inquiry, console),
                    false => Ok(None),
                };
            }
            Err(Error::NothingToRepair) => return Ok(None),
            Err(error @ Error::Hopeless(wish)) => Diagnostic::new(
                Status::Denied,
                format!("the spec must allow {}, but {error}", self.describe(wish)),
            ),
            Err(error) => Diagnostic::new(Status::Undecided, error.to_string()),
        };
        Err(error.within(source))
    }

    /// Says whether there is one. A mere violation is not something to allow, and nor is what the
    /// system's own outputs bring about.
    fn adopt_first_conflict(
        &mut self,
        seed: u64,
        inquiry: &Inquiry,
        console: &mut Console,
    ) -> Result<bool, Diagnostic> {
        let report = match conflicts::conflicts(&self.loaded.spec, seed, inquiry) {
            Err(conflicts::Error::NoRequirements) => return Ok(false),
            report => report.map_err(|error| failure(error, &self.loaded))?,
        };
        let takes_sides = crate::conflicts::takes_sides(&report.formulas);
        let is_trouble =
            |it: &&Conflict| it.kind != Kind::Violation && (it.over_inputs || !takes_sides);
        let Some(first) = report.conflicts.iter().find(is_trouble) else {
            return report.limit.map_or(Ok(false), |limit| Err(cut_short(limit, false)));
        };
        let condition = print(&report.formulas, first.condition);
        let text = format!("for the first conflict, `{condition}`; `--condition` chooses another");
        console.summary(
            "Repairing",
            &text,
            || json!({"reason": "condition", "condition": print_parenthesised(&report.formulas, first.condition)}),
        );
        self.conditions.push(first.condition);
        self.loaded.spec.formulas = report.formulas;
        Ok(true)
    }

    fn list(&self, full: usize, report: &Report, console: &mut Console) {
        let found = report.repairs.len();
        (0..found).for_each(|at| self.show(at, at < full, report, console));
        report.limit.iter().for_each(|&limit| console.report(&cut_short(limit, found > 0)));
        if found == 0 && report.limit.is_none() {
            let message = "no repair was found that keeps the assertions and example traces";
            let help = "a greater `--evaluations`, or another `--search` or `--seed`, may find one";
            console.report(&Diagnostic::new(Status::Undecided, message).help(help.to_owned()));
        }
        let mut text =
            format!("{} among {} candidates", count(found, "repair", "repairs"), report.candidates);
        text.extend((found > 0).then_some("; `--apply N` makes one"));
        console.summary("Found", &text, || {
            json!({"reason": "summary", "repairs": found, "candidates": report.candidates, "bound": report.bound})
        });
    }

    fn apply(
        &self,
        number: usize,
        report: &Report,
        console: &mut Console,
    ) -> Result<(), Vec<Diagnostic>> {
        if let Some(limit) = report.limit {
            let why =
                "so the repairs may not have the numbers that were shown, and nothing was changed";
            return Err(cut_short(limit, false).note(why).into());
        }
        let Some(repair) = report.repairs.get(number - 1) else {
            let found = count(report.repairs.len(), "repair", "repairs");
            return Err(Diagnostic::bad_input(format!(
                "there is no repair {number}: the search found {found}"
            ))
            .into());
        };
        apply::apply(&self.loaded, &report.formulas, &repair.changes)?;
        self.show(number - 1, true, report, console);
        let file = &self.loaded.source.name;
        console.summary(
            "Applied",
            &format!("repair {number} to {file}"),
            || json!({"reason": "applied", "rank": number, "file": file}),
        );
        Ok(())
    }
}
