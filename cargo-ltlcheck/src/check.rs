//! `check`: finds the specs, lints them in parallel, and reports them in order.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Instant;

use ltl_core::assurance::{self, Budget, Levels, Lint};
use ltl_core::spec::Level;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cache::Cache;
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::discover::Selection;
use crate::flags::{LevelFlags, Limits, Partition};
use crate::load::{self, Item, Loaded};
use crate::snapshots::Snapshots;
use crate::words::count;
use crate::{files, findings, report, spec_snapshot, suites};

#[derive(clap::Args)]
pub struct Args {
    /// Spec files, Rust files, directories or names of specs [default: the workspace]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Accept new and changed snapshots, and delete those that nothing has
    #[arg(long)]
    bless: bool,
    /// List up to this many of the cores behind an inconsistency or an impossible scenario
    #[arg(long, value_name = "N", default_value = "1")]
    cores: NonZeroUsize,
    /// Check only the m-th of n shares of the specs, and of each suite's rows
    #[arg(long, value_name = "M/N", default_value = "1/1")]
    partition: Partition,
    /// Also write the findings, waveforms and suites as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Neither read nor write the results under `target/ltlcheck`
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    levels: LevelFlags,
    #[command(flatten)]
    selection: Selection,
}

/// All that a run needs of one spec's check. The cache holds it.
#[derive(Default, Serialize, Deserialize)]
struct Checked {
    diagnostics: Vec<Diagnostic>,
    /// The text for its snapshot, if it asks for one.
    snapshot: Option<String>,
    /// How many queries this run put to the solver.
    #[serde(skip)]
    queries: usize,
    #[serde(skip)]
    is_fresh: bool,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let started = Instant::now();
    load::start_threads(args.limits.jobs)?;
    let mut snapshots = Snapshots::new(args.bless)?;
    if let Some(path) = &args.report {
        files::may_replace(path)?;
        console.keep_cases();
    }
    let (items, discovery) = load::select(&args.paths, &args.selection)
        .map_err(|errors| with_likely_command(errors, &args.paths))?;
    discovery.errors.iter().for_each(|error| console.report(error));
    let has_work = |item: &Item| matches!(item, Item::Spec(_) | Item::Suite(_) | Item::Broken(_));
    let is_empty = console.errors == 0 && !items.iter().any(|(item, _)| has_work(item));

    spec_snapshot::register(&items, &mut snapshots);

    let (mut specs, mut suites) = (Vec::new(), Vec::new());
    let items = items.into_iter().filter(|(item, _)| !matches!(item, Item::Included { .. }));
    for (number, (item, configured)) in items.enumerate() {
        let levels = args.levels.over(configured);
        match item {
            Item::Suite(source) => suites.push(source),
            Item::Spec(loaded) if loaded.spec.snapshot && !args.partition.owns(number) => {
                snapshots.claim(&loaded.source.path, &spec_snapshot::name(&loaded));
            }
            _ if !args.partition.owns(number) => {}
            Item::Spec(loaded) => specs.push((loaded, [configured, levels])),
            Item::Broken(errors) => errors.iter().for_each(|error| console.report(error)),
            Item::Unreadable(unreadable) if levels.of(Lint::Unreadable) != Level::Allow => {
                console.report(&unreadable.at(levels.of(Lint::Unreadable)));
            }
            Item::Included { .. } | Item::Unreadable(_) => {}
        }
    }
    if is_empty {
        return Err(no_specs().into());
    }

    let cache = (!args.no_cache).then(|| Cache::open(discovery.target)).flatten();
    let budget = Budget { cores: args.cores.get(), ..args.limits.budget() };
    let total = specs.len() + suites.len();
    let (mut queries, mut cached) = (0, 0);
    rayon::in_place_scope_fifo(|scope| {
        let (budget, cache, mut results) = (&budget, cache.as_ref(), Vec::new());
        for (loaded, levels) in &specs {
            let (sender, result) = mpsc::channel();
            scope.spawn_fifo(move |_| drop(sender.send(check(loaded, levels, budget, cache))));
            results.push((loaded, result));
        }
        for (done, (loaded, result)) in results.into_iter().enumerate() {
            console.progress(done, total, &loaded.spec.name);
            let Ok(checked) = result.recv() else { continue };
            console.begin(&loaded.spec.name, &loaded.source.name);
            for diagnostic in checked.diagnostics {
                console.report(&diagnostic.within(&loaded.source));
            }
            let (path, name) = (&loaded.source.path, spec_snapshot::name(loaded));
            if let Some(text) = checked.snapshot {
                snapshots.compare(path, &name, &text, console);
            } else if loaded.spec.snapshot {
                snapshots.claim(path, &name);
            }
            queries += checked.queries;
            cached += usize::from(!checked.is_fresh);
        }
    });
    for (done, source) in (specs.len()..).zip(&suites) {
        let name = source.path.file_stem().unwrap_or_default().to_string_lossy();
        console.progress(done, total, &name);
        console.begin(&name, &source.name);
        let owns = |row| args.partition.owns(row);
        let run = suites::run(source, owns, args.limits.timeout, &mut snapshots, console);
        run.err().iter().flatten().for_each(|error| console.report(error));
    }
    console.progress(total, total, "");
    snapshots.report_orphans(&discovery.walked, console);

    let properties = specs.iter().map(|(loaded, _)| loaded.spec.properties.len()).sum();
    let (errors, warnings) = (console.errors, console.warnings);
    let mut text = count(specs.len(), "spec", "specs");
    text.extend((cached > 0).then(|| format!(" ({cached} from the cache)")));
    text += &format!(" with {}", count(properties, "property", "properties"));
    if !suites.is_empty() {
        text += &format!(" and {}", count(suites.len(), "pattern suite", "pattern suites"));
    }
    text += &format!(
        " in {:.2}s: {}, {}",
        started.elapsed().as_secs_f64(),
        count(errors, "error", "errors"),
        count(warnings, "warning", "warnings")
    );
    if let Some(path) = &args.report {
        let specs: Vec<&Loaded> = specs.iter().map(|(loaded, _)| &**loaded).collect();
        report::write(path, console.cases(), &specs, &text)?;
    }
    console.summary("Checked", &text, || {
        json!({
            "reason": "summary", "specs": specs.len(), "properties": properties, "suites": suites.len(),
            "cached": cached, "queries": queries, "errors": errors, "warnings": warnings,
        })
    });
    Ok(())
}

/// `levels` are those of the manifests, and those with the flags over them.
fn check(loaded: &Loaded, levels: &[Levels; 2], budget: &Budget, cache: Option<&Cache>) -> Checked {
    let Loaded { spec, source, extent } = loaded;
    if spec.properties.is_empty() {
        let error = Diagnostic::bad_input(format!(
            "the spec `{}` has no properties, so there is nothing to check",
            spec.name
        ))
        .help(
            "write what the system must do under `[require]`, or with `require` in `ltl!`"
                .to_owned(),
        );
        return Checked { diagnostics: error.into(), is_fresh: true, ..Checked::default() };
    }
    let entry = cache.map(|cache| {
        let slot = format!("{:?}", (&source.path, &spec.name, extent.start, levels, budget.cores));
        cache.entry(&slot, &source.text[extent.clone()])
    });
    if let Some(checked) = entry.as_ref().and_then(|entry| entry.read()) {
        return checked;
    }
    let report = match assurance::check(spec, &levels[1], budget) {
        Ok(report) => report,
        Err(error) => {
            let error =
                Diagnostic::bad_input(error.to_string()).label(error.span.range(), "", true);
            return Checked { diagnostics: error.into(), is_fresh: true, ..Checked::default() };
        }
    };
    let found = report.findings.iter().map(|finding| findings::finding(loaded, finding));
    let diagnostics = found.chain(report.bugs.iter().map(findings::bug)).collect();
    let mut checked =
        Checked { diagnostics, snapshot: None, queries: report.queries, is_fresh: true };
    match spec.snapshot.then(|| spec_snapshot::text(spec, &levels[0])) {
        Some(Err(errors)) => checked.diagnostics.extend(errors),
        text => checked.snapshot = text.and_then(Result::ok),
    }
    // What a limit cut short may come out otherwise with more time.
    if let Some(entry) = entry.filter(|_| report.is_complete && report.bugs.is_empty()) {
        entry.write(&checked);
    }
    checked
}

/// A word that names no spec may be a command, mistyped.
fn with_likely_command(mut errors: Vec<Diagnostic>, arguments: &[PathBuf]) -> Vec<Diagnostic> {
    let word = arguments.first().filter(|it| !it.exists()).and_then(|it| it.to_str());
    let likely = crate::commands().into_iter().find(|command| {
        word.is_some_and(|word| strsim::damerau_levenshtein(word, command) <= command.len() / 3)
    });
    if let (Some(error), Some(command)) = (errors.last_mut(), likely) {
        error.helps.push(format!("there is a command `{command}`"));
    }
    errors
}

pub fn no_specs() -> Diagnostic {
    Diagnostic::bad_input("no specs found")
        .note("a spec is a TOML file under `specs/`, at the workspace's root or in a package, or an `ltl!` in a package's sources")
        .help("`cargo ltlcheck init` writes a first one".to_owned())
}
