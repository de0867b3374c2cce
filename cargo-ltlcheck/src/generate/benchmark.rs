//! `generate benchmark`: a formula, a trace, and the verdicts that a monitor should give.

use std::path::PathBuf;

use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::generate::{Aim, Benchmark, BenchmarkError, Method};
use ltl_core::monitor::Stretch;
use ltl_core::syntax::{self, Syntax};
use serde_json::json;

use super::{Kind, Output, Shape, write};
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::{named, syntax};
use crate::monitor::write_stretch;
use crate::source::Source;
use crate::status::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The directory for the three files of each benchmark
    #[arg(short, long = "output", value_name = "DIR")]
    out: PathBuf,
    /// This formula, in place of random ones
    #[arg(short, long)]
    formula: Option<String>,
    /// How long a trace is
    #[arg(long, default_value = "100", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    steps: u32,
    /// How the trace is found
    #[arg(long, default_value = "progression", value_parser = named(&[("progression", Method::Progression), ("sat", Method::Sat)]))]
    method: Method,
    /// Whether the formula should hold from almost every step on, from almost none, or either
    #[arg(long, default_value = "mixed", value_parser = named(&[("satisfy", Aim::Satisfy), ("violate", Aim::Violate), ("mixed", Aim::Mixed)]))]
    aim: Aim,
    /// Whose grammar to read and write
    #[arg(long, default_value = "mltl", value_parser = syntax())]
    syntax: Syntax,
    #[command(flatten)]
    shape: Shape,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let (random, output) =
        (args.shape.random(Kind::Mltl), Output { syntax: args.syntax, out: None });
    if random.logic == Logic::Ltl {
        return Err(Diagnostic::bad_input(
            "a benchmark's trace is finite, so its logic is ltlf or mltl",
        )
        .into());
    }
    for seed in args.shape.seeds() {
        let (formulas, formula) = match &args.formula {
            Some(text) => syntax::parse(text, args.syntax, Logic::Ltlf).map_err(|errors| {
                Diagnostic::from_syntax(&Source::new("<formula>", text.clone()), &errors)
            })?,
            None => random.formula(seed),
        };
        let (name, text) =
            (format!("benchmark-{seed}"), output.text(&formulas, formula, Logic::Ltlf)?);
        let benchmark =
            Benchmark::new(&formulas, formula, args.steps, (args.method, args.aim), seed);
        let benchmark = benchmark.map_err(|error| {
            let status = match error {
                BenchmarkError::Comparison => Status::BadInput,
                BenchmarkError::Undecided(_) => Status::Undecided,
                BenchmarkError::Unconfirmed => Status::Bug,
            };
            Diagnostic::new(status, format!("{error}, for `{text}`"))
        })?;
        let files = [
            write(&args.out, &output.file_name(&name), &format!("{text}\n"))?,
            write(&args.out, &format!("{name}.csv"), &table(&formulas, formula, &benchmark))?,
            write(&args.out, &format!("{name}.verdicts"), &stretches(&benchmark.verdicts))?,
        ];
        let holds = benchmark.verdicts.iter().filter(|&&holds| holds).count();
        console.result(
            || format!("{}: holds from {holds} of {} steps", files[0], args.steps),
            || json!({"reason": "benchmark", "formula": text, "files": files, "steps": args.steps, "holds": holds}),
        );
    }
    Ok(())
}

/// With R2U2's header. R2U2 finds `a3` in the fourth column, so every atom has one, used or not.
fn table(formulas: &Formulas, formula: Formula, benchmark: &Benchmark) -> String {
    let mut signals =
        Vec::from_iter(formulas.signals().map(|(id, signal)| (signal.to_string(), Some(id))));
    let number =
        |name: &str| name.strip_prefix('a')?.parse::<usize>().ok().filter(|&it| it < 1 << 16);
    let used = formulas.support(&[formula]).into_iter().map(|id| number(&formulas[id].name));
    for unused in (0..used.max().flatten().unwrap_or(0)).map(|number| format!("a{number}")) {
        if signals.iter().all(|(name, _)| *name != unused) {
            signals.push((unused, None));
        }
    }
    signals.sort_by_key(|(name, _)| number(name).unwrap_or(usize::MAX));
    let names =
        signals.iter().map(|(name, _)| match name.contains(|c: char| !c.is_alphanumeric()) {
            true => format!("\"{}\"", name.replace('"', "\"\"")),
            false => name.clone(),
        });
    let mut text = format!("# {}\n", Vec::from_iter(names).join(","));
    for step in 0..benchmark.trace.steps() {
        let is_true = |id: Option<_>| id.is_some_and(|id| benchmark.trace.level(id, step) == 1);
        text += &Vec::from_iter(signals.iter().map(|it| if is_true(it.1) { "1" } else { "0" }))
            .join(",");
        text.push('\n');
    }
    text
}

fn stretches(verdicts: &[bool]) -> String {
    let (mut text, mut steps) = (String::new(), 0);
    for alike in verdicts.chunk_by(PartialEq::eq) {
        steps += alike.len() as u64;
        write_stretch(&mut text, "0:", Stretch { last: steps - 1, holds: Some(alike[0]) });
    }
    text
}
