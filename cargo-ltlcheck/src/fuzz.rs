//! `fuzz`: differential testing of our engines and of outside solvers.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use ltl_core::chart::listed;
use ltl_core::formula::Logic;
use ltl_core::fuzz::{Fault, Finding, Generator, Grounds, Options, Solver, Tally, fuzz};
use ltl_core::solver::Engine;
use ltl_core::syntax::{print, print_parenthesised};
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::{Limits, engine, logic, named};
use crate::load;
use crate::outside::{self, Outside};
use crate::status::Status;
use crate::words::{count, indented};

const GENERATORS: [(&str, Generator); 3] =
    [("border", Generator::Border), ("grammar", Generator::Grammar), ("both", Generator::Both)];

#[derive(clap::Args)]
#[command(mut_arg("timeout", |it| it.default_value("600").help("Stop after this many seconds")))]
pub struct Args {
    /// Specs for the border search to start from [default: made-up ones]
    #[arg(value_name = "SPEC")]
    specs: Vec<String>,
    /// A TOML file that describes outside solvers
    #[arg(long, value_name = "FILE")]
    solvers: Option<PathBuf>,
    /// Test only these of our engines
    #[arg(long = "engine", value_name = "ENGINE", value_delimiter = ',')]
    #[arg(value_parser = engine())]
    engines: Vec<Engine>,
    /// How many formulas to try
    #[arg(short = 'n', long, value_name = "N", default_value = "10000")]
    count: NonZeroUsize,
    /// Where they come from: a repair search, the grammar, or each in turn
    #[arg(long, default_value = "both", value_parser = named(&GENERATORS))]
    generator: Generator,
    /// Infinite (ltl) or finite (ltlf, mltl) traces [default: each in turn]
    #[arg(long, value_parser = logic(), conflicts_with = "specs")]
    logic: Option<Logic>,
    /// The same seed gives the same formulas
    #[arg(long, default_value = "0")]
    seed: u64,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let started = Instant::now();
    load::start_threads(args.limits.jobs)?;
    let loaded = args.specs.iter().map(|it| load::spec(it)).collect::<Result<Vec<_>, _>>()?;
    let specs: Vec<_> = loaded.iter().map(|it| (&it.spec, &*it.source.text)).collect();
    let outside = args.solvers.as_deref().map_or(Ok(Vec::new()), outside::read)?;
    let engines: Vec<Engine> = Engine::ALL
        .into_iter()
        .filter(|it| args.engines.is_empty() || args.engines.contains(it))
        .collect();
    let solvers: Vec<&dyn Solver> =
        engines.iter().map(|it| it as _).chain(outside.iter().map(|it| it as _)).collect();

    let Args { generator, logic, seed, .. } = *args;
    let options = Options {
        generator,
        logic,
        count: args.count.get(),
        seed,
        time: Some(args.limits.timeout),
    };
    let mut findings = 0;
    let report = fuzz(&solvers, &specs, &options, |finding| {
        findings += 1;
        let theirs = finding.solver.checked_sub(engines.len()).map(|at| &outside[at]);
        console.raise(if theirs.is_some() { Status::Denied } else { Status::Bug });
        show(&finding, solvers[finding.solver].name(), theirs, console);
    });
    for (solver, Tally { decided, unknown, skipped, failed }) in solvers.iter().zip(report.tallies)
    {
        let text = format!(
            "{}: {decided} decided, {unknown} unknown, {skipped} skipped, {failed} failed",
            solver.name()
        );
        console.summary("Tested", &text, || {
            json!({"reason": "solver", "solver": solver.name(), "decided": decided, "unknown": unknown, "skipped": skipped, "failed": failed})
        });
    }
    let [sat, unsat] = report.verdicts;
    let text = format!(
        "{} ({sat} sat, {unsat} unsat) in {:.2}s: {}",
        count(report.formulas, "formula", "formulas"),
        started.elapsed().as_secs_f64(),
        count(findings, "finding", "findings"),
    );
    console.summary("Fuzzed", &text, || json!({"reason": "summary", "formulas": report.formulas, "sat": sat, "unsat": unsat, "findings": findings}));
    Ok(())
}

fn show(finding: &Finding, solver: &str, outside: Option<&Outside>, console: &mut Console) {
    let Finding { fault, formulas, formula, logic, after, original_size, .. } = finding;
    let what = match fault {
        Fault::Wrong(claim, grounds) => {
            let grounds = match grounds {
                Grounds::Witness => "the evaluator has replayed a trace of the formula".to_owned(),
                Grounds::Confirmed(members) => {
                    format!("{} agree that it has no trace", listed(members))
                }
                Grounds::Majority(against, with) => {
                    format!("it is outvoted by {against} to {with}, with no proof")
                }
            };
            format!("it answers {}, but {grounds}", if *claim { "sat" } else { "unsat" })
        }
        Fault::BadEvidence(how) | Fault::Crash(how) => how.clone(),
        Fault::Flaky => "it fails on some runs and not on others".to_owned(),
        Fault::Hang => "it runs out of time on a formula that another solver decides".to_owned(),
    };
    let input = outside.and_then(|it| it.input(formulas, *formula, *logic));
    let logic = if *logic == Logic::Ltl { "ltl" } else { "ltlf" };
    let human = || {
        let mut lines = vec![format!("formula ({logic}): {}", print(formulas, *formula))];
        lines.extend(input.iter().map(|input| format!("its input: {input}")));
        lines.push(format!(
            "shrunk from formula {} of the run, which has {original_size} nodes",
            after + 1
        ));
        format!("{}: `{solver}`: {what}\n{}\n\n", fault.kind(), indented(&lines.join("\n")))
    };
    console.result(human, || {
        json!({
            "reason": "failure", "solver": solver, "kind": fault.kind(), "message": what, "logic": logic,
            "formula": print_parenthesised(formulas, *formula), "input": input, "number": after + 1,
        })
    });
}
