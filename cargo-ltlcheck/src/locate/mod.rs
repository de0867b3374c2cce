//! `locate`: the lines of Rust, or the subformulas of a spec, most likely to be at fault.

mod lcov;
mod scratch;
mod workspace;

use std::path::PathBuf;

use ltl_core::locate::{self, Metric, Run, Suspect, Unranked};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::{Limits, named};
use crate::logs::{self, LogFlags};
use crate::source::Source;
use crate::status::Status;
use crate::words::count;
use crate::{load, monitor};

#[derive(clap::Args)]
pub struct Args {
    /// Rank this spec's subformulas by the traces that disagree with it; otherwise, lines of Rust
    spec: Option<String>,
    /// With SPEC, logs that it should pass; without, the LCOV files of passing tests, one each
    #[arg(long, value_name = "FILE", num_args = 1..)]
    good: Vec<PathBuf>,
    /// Likewise, logs that it should fail, or the LCOV files of failing tests
    #[arg(long, value_name = "FILE", num_args = 1..)]
    bad: Vec<PathBuf>,
    /// How to score
    #[arg(long, default_value = "ochiai", value_parser = named(&[("ochiai", Metric::Ochiai), ("tarantula", Metric::Tarantula), ("ewsr", Metric::Ewsr)]))]
    metric: Metric,
    /// How many suspects to print; a tie at the end is printed whole
    #[arg(long, value_name = "N", default_value = "10")]
    limit: usize,
    /// Do not run failing tests again with one outcome changed
    #[arg(long, conflicts_with = "spec")]
    no_narrowing: bool,
    #[command(flatten)]
    limits: Limits,
    /// Arguments for `cargo test`, such as `-p pool --lib`
    #[arg(last = true, conflicts_with_all = ["spec", "good", "bad"])]
    cargo: Vec<String>,
    #[command(flatten)]
    logs: LogFlags,
}

/// A file and a line in it.
type Line = (PathBuf, u32);

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    if let Some(spec) = &args.spec {
        return subformulas(args, spec, console);
    }
    let (suspects, verdicts) = if args.good.is_empty() && args.bad.is_empty() {
        let (root, runs) = workspace::run(args, console)?;
        (
            locate::rank(&runs, args.metric, |it| (root.join(it.site.file), it.site.line)),
            verdicts(&runs),
        )
    } else {
        let (files, runs) = lcov::read(&args.good, &args.bad)?;
        (
            locate::rank(&runs, args.metric, |&(file, line)| (files[file].clone(), line)),
            verdicts(&runs),
        )
    };
    let mut sources = FxHashMap::default();
    print(args, &suspects, &verdicts, "run", console, |(path, line): &Line| {
        let source = sources.entry(path.clone()).or_insert_with(|| Source::read(path).ok());
        let text = source
            .as_ref()
            .and_then(|it| it.text.lines().nth(line.checked_sub(1)? as usize))
            .map(str::trim);
        let file = crate::source::display(path);
        (
            format!("{file}:{line}  {}", text.unwrap_or_default()),
            json!({"file": file, "line": line, "source": text}),
        )
    });
    Ok(())
}

fn verdicts<E>(runs: &[Run<E>]) -> Vec<bool> {
    runs.iter().map(|run| run.has_failed).collect()
}

fn subformulas(args: &Args, spec: &str, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let load::Loaded { spec, source, .. } = load::spec(spec)?;
    let mut recorded = Vec::new();
    for (path, is_good) in
        args.good.iter().map(|it| (it, true)).chain(args.bad.iter().map(|it| (it, false)))
    {
        let traces = monitor::traces(&spec, path, &args.logs)
            .map_err(|it| it.diagnostic(&logs::name(path)))?;
        recorded.extend(traces.into_iter().map(|trace| (trace, is_good)));
    }
    let (suspects, verdicts) = locate::subformulas(
        &spec,
        &recorded,
        args.metric,
        &args.limits.options(),
    )
    .map_err(|error| {
        let status =
            if error == Unranked::NoExamples { Status::BadInput } else { Status::Undecided };
        Diagnostic::new(status, error.to_string())
    })?;
    print(args, &suspects, &verdicts, "trace", console, |subformula| {
        let (name, bytes) = (&spec.properties[subformula.property].name, subformula.span.range());
        let (line, column) = source.position(bytes.start);
        let text = Vec::from_iter(source.text[bytes].split_whitespace()).join(" ");
        let fields = json!({"property": name, "subformula": text, "file": source.name, "line": line, "column": column});
        (format!("{}:{line}:{column}  {name}: {text}", source.name), fields)
    });
    Ok(())
}

/// `show` gives a place as text, and as the fields of its JSON.
fn print<P>(
    args: &Args,
    suspects: &[Suspect<P>],
    verdicts: &[bool],
    noun: &str,
    console: &mut Console,
    mut show: impl FnMut(&P) -> (String, Value),
) {
    let failing = verdicts.iter().filter(|&&has_failed| has_failed).count();
    let last = suspects.iter().take(args.limit).next_back().map_or(0.0, |suspect| suspect.rank);
    let shown = suspects.iter().filter(|suspect| suspect.rank <= last && suspect.failing > 0);
    for (index, Suspect { place, rank, score, failing, passing }) in shown.enumerate() {
        let (text, fields) = show(place);
        let heading = if index == 0 { " rank  score  failing  passing\n" } else { "" };
        console.result(
            || format!("{heading}{rank:5}  {score:5.3}  {failing:7}  {passing:7}  {text}"),
            || {
                let rank = if rank.fract() == 0.0 { json!(*rank as u64) } else { json!(rank) };
                let mut line = json!({"reason": "suspect", "rank": rank, "score": score, "failing": failing, "passing": passing});
                fields.as_object().into_iter().flatten().for_each(|(key, value)| line[key] = value.clone());
                line
            },
        );
    }
    let (passing, all) =
        (verdicts.len() - failing, count(verdicts.len(), noun, &format!("{noun}s")));
    let text = match failing {
        0 => format!("{all}; none fails, so there is nothing to locate"),
        _ => format!("{all}; {failing} failing, {passing} passing"),
    };
    console.summary(
        "Finished",
        &text,
        || json!({"reason": "summary", "failing": failing, "passing": passing}),
    );
}
