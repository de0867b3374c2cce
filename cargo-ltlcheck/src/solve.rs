//! `solve`: whether a formula can hold.

use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ltl_core::assurance::Bug;
use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::solver::{self, Engine, Limit, Options, Outcome, Query, Verdict};
use ltl_core::syntax::{self, Syntax};
use serde_json::json;

use crate::certificate::{self, Proofs};
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::findings;
use crate::flags::{Declarations, Limits, engine, syntax};
use crate::outside;
use crate::question::{self, Question};
use crate::source::Source;
use crate::status::Status;
use crate::words::if_formula;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true))]
pub struct Args {
    /// Files of one formula each; `-` is standard input, and `.mltl` files are on finite traces
    #[arg(value_name = "FILE", group = "input")]
    files: Vec<PathBuf>,
    /// The formula itself
    #[arg(short, long, group = "input", allow_hyphen_values = true)]
    formula: Option<String>,
    #[command(flatten)]
    declared: Declarations,
    /// Whose grammar to read [default: by the file's extension, else native]
    #[arg(long, value_parser = syntax())]
    syntax: Option<Syntax>,
    /// After `sat`, print a trace that satisfies the formula
    #[arg(long)]
    witness: bool,
    /// How many independent members must agree on `unsat`; 1 is a plain race
    #[arg(long, value_name = "N", default_value = "2")]
    confirm: NonZeroUsize,
    /// Search with these engines only
    #[arg(long = "engine", value_name = "ENGINE", value_delimiter = ',')]
    #[arg(value_parser = engine())]
    engines: Vec<Engine>,
    /// A TOML file of outside solvers, whose `unsat` counts as one member's
    #[arg(long, value_name = "FILE")]
    solvers: Option<PathBuf>,
    /// Also print the time taken, and each member's work
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    proofs: Proofs,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    args.proofs.check_inputs(&args.files)?;
    if let Some(formula) = &args.formula {
        return solve(args, &Source::new("<formula>", formula.clone()), console);
    }
    for path in &args.files {
        let source = if path == Path::new("-") {
            Source::standard_input()
        } else {
            Source::read(path).map_err(|error| {
                error.help(path.to_str().filter(|_| !path.exists()).and_then(if_formula))
            })
        };
        let solved = source.map_err(Vec::from).and_then(|source| solve(args, &source, console));
        solved.err().iter().flatten().for_each(|error| console.report(error));
    }
    Ok(())
}

fn solve(args: &Args, source: &Arc<Source>, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let started = Instant::now();
    let (formulas, formula, logic) = read(args, source)?;
    if let Some(syntax) = args.question.print {
        return question::print((&formulas, formula, logic), syntax, console);
    }
    // Freeing a large formula takes time, and the process is about to end.
    let formulas = ManuallyDrop::new(formulas);
    let query = Query { formulas: &formulas, conjuncts: &[formula], logic };
    let mut options = Options { confirm: args.confirm.get(), ..args.limits.options() };
    options.time = Some(args.limits.timeout.saturating_sub(started.elapsed()));
    if let Some(path) = &args.proofs.verify {
        return Ok(certificate::verify(path, query, &options, args.question.word(false), console)?);
    }
    if let Some(path) = &args.solvers {
        options.outside = Some(Arc::new(outside::Member(outside::read(path)?)));
    }
    let chosen = |engine: &Engine| args.engines.is_empty() || args.engines.contains(engine);
    options.engines.retain(|engine| chosen(engine) && args.proofs.allows(*engine));

    let reading = started.elapsed();
    let outcome = solver::solve(query, &options);
    let solving = started.elapsed() - reading;
    print_verdict(args, source, query, &outcome.verdict, console);
    if args.stats {
        print_stats(query, &outcome, [reading, solving], console);
    }
    let saved = args.proofs.save(query, &outcome.verdict);
    for incident in outcome.incidents {
        console.report(&findings::bug(&Bug::new(incident, query)).within(source));
    }
    if args.files.len() > 1 {
        drop(ManuallyDrop::into_inner(formulas));
    }
    Ok(saved?)
}

fn read(args: &Args, source: &Arc<Source>) -> Result<(Formulas, Formula, Logic), Vec<Diagnostic>> {
    let extension = source.path.extension().and_then(|extension| extension.to_str()).unwrap_or("");
    if matches!(extension, "toml" | "rs") {
        let error = Diagnostic::bad_input(format!("`{}` is not a formula file", source.name));
        return Err(error
            .help(format!("to check its specs, run `cargo ltlcheck {}`", source.name))
            .into());
    }
    let syntax = args.syntax.unwrap_or_else(|| Syntax::of_extension(extension));
    let logic =
        args.declared.logic.unwrap_or(if extension == "mltl" { Logic::Ltlf } else { Logic::Ltl });
    let (mut formulas, mut scope) = args.declared.scope(logic)?;
    let formula = scope.formula(&mut formulas, &source.text, syntax);
    let formula = formula.map_err(|errors| Diagnostic::from_syntax(source, &errors))?;
    let formula = args.question.pose(&mut formulas, &mut scope, formula, syntax)?;
    Ok((formulas, formula, logic))
}

fn print_verdict(
    args: &Args,
    source: &Source,
    query: Query<'_>,
    verdict: &Verdict,
    console: &mut Console,
) {
    let mut side = None;
    let (word, key, detail) = match verdict {
        Verdict::Sat(trace) => {
            let signals = || query.formulas.support(query.conjuncts);
            side = args.question.side(query, trace);
            (
                args.question.word(true),
                "witness",
                (args.witness || args.question.is_claim())
                    .then(|| syntax::print_trace(query.formulas, trace, &signals())),
            )
        }
        Verdict::Unsat(_) => (args.question.word(false), "witness", None),
        Verdict::Unknown(undecided) => {
            console.raise(Status::Undecided);
            let limit = match undecided.limit {
                Limit::Time(_) => Limit::Time(args.limits.timeout),
                limit => limit,
            };
            ("unknown", "limit", Some(limit.to_string()))
        }
    };
    let (members_key, members) = match verdict {
        Verdict::Sat(_) => ("confirmed_by", &["evaluator"][..]),
        Verdict::Unsat(refutation) => ("confirmed_by", &refutation.members[..]),
        Verdict::Unknown(undecided) => ("unconfirmed_unsat", &undecided.unconfirmed[..]),
    };
    let human = || {
        let mut lines = vec![if args.files.len() > 1 {
            format!("{word} {}", source.name)
        } else {
            word.to_owned()
        }];
        lines.extend(detail.iter().map(|detail| format!("  {detail}")));
        lines.extend(side.map(|side| format!("  this trace satisfies only the {side} formula")));
        if matches!(verdict, Verdict::Unknown(_)) && !members.is_empty() {
            lines.push(format!(
                "  {} answered unsat, which is not confirmed",
                members.join(" and ")
            ));
        }
        lines.join("\n")
    };
    let file = args.formula.is_none().then_some(&source.name);
    console.result(human, || json!({"reason": "verdict", "verdict": word, "file": file, members_key: members, key: detail, "satisfies": side}));
}

fn print_stats(
    query: Query<'_>,
    outcome: &Outcome,
    [reading, solving]: [Duration; 2],
    console: &mut Console,
) {
    let nodes = query.formulas.subformulas(query.conjuncts).len();
    let human = || {
        let mut text =
            format!("  {nodes} subformulas read in {reading:.1?}, solved in {solving:.1?}");
        for spent in &outcome.efforts {
            let mark = if outcome.winner == Some(spent.member) { ", answered first" } else { "" };
            text += &format!("\n  {:10} {:>11} units of work{mark}", spent.member, spent.work);
        }
        text
    };
    let efforts =
        outcome.efforts.iter().map(|spent| json!({"member": spent.member, "work": spent.work}));
    console.result(human, || {
        json!({
            "reason": "stats",
            "subformulas": nodes,
            "reading_seconds": reading.as_secs_f64(),
            "solving_seconds": solving.as_secs_f64(),
            "winner": outcome.winner,
            "efforts": efforts.collect::<Vec<_>>(),
        })
    });
}
