//! `generate`: formulas for testing solvers, and benchmarks for testing monitors.

mod benchmark;

use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::generate::{Family, Random};
use ltl_core::syntax::{self, MAX_ELEMENTS, MAX_NODES, Syntax};
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::flags::{logic, named, share, syntax};
use crate::words::count;

/// A counter of this many bits has some millions of nodes.
const MAX_SIZE: u32 = 2000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Seeded random formulas
    Random {
        #[command(flatten)]
        shape: Shape,
        #[command(flatten)]
        output: Output,
    },
    /// Binary counters and scalable patterns, whose verdicts are known
    Family {
        /// Which family
        #[arg(value_parser = named(&Family::ALL.map(|family| (family.0, family))))]
        family: (&'static str, Family),
        /// One size, or a range such as `1..=10`
        #[arg(value_parser = sizes)]
        sizes: RangeInclusive<u32>,
        /// Infinite (ltl) or finite (ltlf, mltl) traces
        #[arg(long, default_value = "ltl", value_parser = logic())]
        logic: Logic,
        #[command(flatten)]
        output: Output,
    },
    /// A formula, a trace and the verdict at each step, for testing a monitor
    Benchmark(benchmark::Args),
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    Ltl,
    Ltlf,
    Mltl,
}

#[derive(clap::Args)]
pub struct Shape {
    /// How many to generate, from consecutive seeds
    #[arg(short = 'n', long, value_name = "N", default_value = "1")]
    count: NonZeroU32,
    /// The first seed
    #[arg(long, default_value = "0")]
    seed: u64,
    /// How many operators and atoms a formula has
    #[arg(long, default_value = "20", value_parser = clap::value_parser!(u32).range(1..=MAX_NODES as i64))]
    length: u32,
    /// How many atoms there are
    #[arg(long, default_value = "3", value_parser = clap::value_parser!(u32).range(1..=MAX_ELEMENTS as i64))]
    atoms: u32,
    /// The share of operators that are temporal
    #[arg(long, value_name = "SHARE", default_value = "0.5", value_parser = share)]
    temporal: f64,
    /// The share of temporal operators that look at the past
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    past: f64,
    /// Give every temporal operator an interval within 0 to this [default: 10 for mltl]
    #[arg(long, value_name = "STEPS")]
    bound: Option<u32>,
    /// Infinite traces (ltl), finite ones (ltlf), or finite ones and bounded operators (mltl)
    #[arg(long)]
    logic: Option<Kind>,
}

impl Shape {
    fn random(&self, default: Kind) -> Random {
        let kind = self.logic.unwrap_or(default);
        Random {
            length: self.length as usize,
            atoms: self.atoms as usize,
            temporal: self.temporal,
            past: self.past,
            bound: self.bound.or((kind == Kind::Mltl).then_some(10)),
            logic: if kind == Kind::Ltl { Logic::Ltl } else { Logic::Ltlf },
        }
    }

    fn seeds(&self) -> impl Iterator<Item = u64> {
        (0..self.count.get()).map(|offset| self.seed.wrapping_add(offset.into()))
    }
}

#[derive(clap::Args)]
pub struct Output {
    /// Whose grammar to write
    #[arg(long, default_value = "native", value_parser = syntax())]
    syntax: Syntax,
    /// Write a file for each into this directory, and list the files with their verdicts
    #[arg(short, long = "output", value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(command: &Command, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    match command {
        Command::Benchmark(args) => benchmark::run(args, console)?,
        Command::Random { shape, output } => {
            let random =
                shape.random(if output.syntax == Syntax::Mltl { Kind::Mltl } else { Kind::Ltl });
            for seed in shape.seeds() {
                if console.is_unread() && output.out.is_none() {
                    break;
                }
                output.emit(
                    &format!("random-{seed}"),
                    random.formula(seed),
                    random.logic,
                    None,
                    console,
                )?;
            }
        }
        Command::Family { family: (name, family), sizes, logic, output } => {
            let verdict = if family.is_satisfiable(*logic) { "sat" } else { "unsat" };
            for size in sizes.clone() {
                let formula = family.formula(size as usize);
                output.emit(&format!("{name}-{size}"), formula, *logic, Some(verdict), console)?;
            }
            let total = sizes.clone().count();
            let text =
                format!("{}, {verdict} by construction", count(total, "formula", "formulas"));
            console.summary("Generated", &text, || json!({"reason": "summary", "formulas": total}));
        }
    }
    Ok(())
}

impl Output {
    fn text(
        &self,
        formulas: &Formulas,
        formula: Formula,
        logic: Logic,
    ) -> Result<String, Diagnostic> {
        syntax::print_in(formulas, formula, self.syntax, logic)
            .map_err(|error| Diagnostic::bad_input(error.to_string()))
    }

    /// `solve` tells two syntaxes by their extensions.
    fn file_name(&self, name: &str) -> String {
        match self.syntax {
            Syntax::Black => format!("{name}.pltl"),
            Syntax::Native => format!("{name}.ltl"),
            other => format!("{name}.{}", other.name()),
        }
    }

    fn emit(
        &self,
        name: &str,
        (formulas, formula): (Formulas, Formula),
        logic: Logic,
        verdict: Option<&str>,
        console: &mut Console,
    ) -> Result<(), Diagnostic> {
        let text = self.text(&formulas, formula, logic)?;
        let file =
            self.out.as_ref().map(|out| write(out, &self.file_name(name), &format!("{text}\n")));
        let file = file.transpose()?;
        console.result(
            || file.as_ref().map_or_else(|| text.clone(), |file| format!("{} {file}", verdict.unwrap_or("?"))),
            || json!({"reason": "generated", "name": name, "formula": text, "verdict": verdict, "file": file}),
        );
        Ok(())
    }
}

/// Gives the path. A file with other contents is never overwritten.
fn write(directory: &Path, name: &str, contents: &str) -> Result<String, Diagnostic> {
    let path = directory.join(name);
    let shown = path.display().to_string();
    if std::fs::read(&path).is_ok_and(|old| old != contents.as_bytes()) {
        let error = Diagnostic::bad_input(format!("`{shown}` exists, with other contents"));
        return Err(error.help("remove it, or choose another directory".to_owned()));
    }
    files::write(&path, contents)?;
    Ok(shown)
}

fn sizes(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once("..=").unwrap_or((text, text));
    let sizes = first.parse().ok().zip(last.parse().ok());
    let sizes = sizes.filter(|&(first, last)| 1 <= first && first <= last && last <= MAX_SIZE);
    let help = || format!("expected a size from 1 to {MAX_SIZE}, or a range such as `1..=10`");
    sizes.map(|(first, last)| first..=last).ok_or_else(help)
}
