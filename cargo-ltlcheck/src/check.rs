//! `check`: finds the specs, lints them in parallel, and reports them in order.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Instant;

use ltl_core::assurance::{self, Budget, Levels, Lint};
use ltl_core::spec::Level;
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::discover::{Discovery, Selection};
use crate::findings;
use crate::flags::{LevelFlags, Limits};
use crate::load::{self, Item, Loaded};
use crate::snapshots::Snapshots;

/// What one query gets on the fixed schedule: about a second.
const WORK_PER_QUERY: u64 = 50_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// Spec files, Rust files or directories to check instead of the workspace
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Accept new and changed snapshots, and delete those that nothing has
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    levels: LevelFlags,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let started = Instant::now();
    load::start_threads(args.limits.jobs)?;
    let mut snapshots = Snapshots::new(args.bless)?;
    let mut discovery = Discovery::default();
    if args.paths.is_empty() {
        discovery.add_workspace(&args.selection)?;
    }
    for path in &args.paths {
        let error = discovery.add_path(path).err();
        discovery.errors.extend(error);
    }
    let items = load::all(&mut discovery);
    discovery.errors.iter().for_each(|error| console.report(error));

    let (mut specs, mut suites) = (Vec::new(), Vec::new());
    for (item, levels) in items {
        let levels = args.levels.over(levels);
        match item {
            Item::Spec(loaded) => specs.push((loaded, levels)),
            Item::Suite(source) => suites.push(source),
            Item::Included { .. } => {}
            Item::Broken(errors) => errors.iter().for_each(|error| console.report(error)),
            Item::Unreadable(unreadable) => match levels.of(Lint::Unreadable) {
                Level::Allow => {}
                level => console.report(&unreadable.at(level)),
            },
        }
    }
    if specs.is_empty() && suites.is_empty() {
        return if console.errors > 0 { Ok(()) } else { Err(no_specs().into()) };
    }

    let budget =
        Budget { work: WORK_PER_QUERY, total_work: None, race: Some(args.limits.options()) };
    let queries = lint_all(&specs, &budget, console);
    for source in &suites {
        let run =
            crate::suites::run(source, |_| true, args.limits.timeout, &mut snapshots, console);
        run.err().iter().flatten().for_each(|error| console.report(error));
    }
    snapshots.report_orphans(&discovery.walked, console);

    let properties = specs.iter().map(|(loaded, _)| loaded.spec.properties.len()).sum();
    let (errors, warnings) = (console.errors, console.warnings);
    let mut checked = format!(
        "{} with {}",
        count(specs.len(), "spec", "specs"),
        count(properties, "property", "properties")
    );
    if !suites.is_empty() {
        checked += &format!(" and {}", count(suites.len(), "pattern suite", "pattern suites"));
    }
    let found =
        format!("{}, {}", count(errors, "error", "errors"), count(warnings, "warning", "warnings"));
    console.summary("Checked", &format!("{checked} in {:.2}s: {found}", started.elapsed().as_secs_f64()), || {
        json!({
            "reason": "summary", "specs": specs.len(), "properties": properties, "suites": suites.len(),
            "queries": queries, "errors": errors, "warnings": warnings,
        })
    });
    Ok(())
}

/// Reports each spec as soon as those before it are done. Returns how many queries it took.
fn lint_all(specs: &[(Box<Loaded>, Levels)], budget: &Budget, console: &mut Console) -> usize {
    rayon::in_place_scope_fifo(|scope| {
        let mut results = Vec::new();
        for (loaded, levels) in specs {
            let (sender, result) = mpsc::channel();
            scope.spawn_fifo(move |_| drop(sender.send(lint(loaded, levels, budget))));
            results.push(result);
        }
        let mut all_queries = 0;
        for (diagnostics, queries) in results.iter().filter_map(|result| result.recv().ok()) {
            diagnostics.iter().for_each(|diagnostic| console.report(diagnostic));
            all_queries += queries;
        }
        all_queries
    })
}

fn lint(loaded: &Loaded, levels: &Levels, budget: &Budget) -> (Vec<Diagnostic>, usize) {
    match assurance::check(&loaded.spec, levels, budget) {
        Ok(report) => {
            let found = report.findings.iter().map(|finding| findings::finding(loaded, finding));
            let bugs = report.bugs.iter().map(|bug| findings::bug(bug).within(&loaded.source));
            (found.chain(bugs).collect(), report.queries)
        }
        Err(error) => {
            let diagnostic = Diagnostic::bad_input(error.to_string()).within(&loaded.source);
            (diagnostic.label(loaded.bytes(error.span), "", true).into(), 0)
        }
    }
}

fn no_specs() -> Diagnostic {
    Diagnostic::bad_input("no specs found")
        .note("a spec is a TOML file under `specs/`, at the workspace's root or in a package, or an `ltl!` in a package's sources")
        .help("start with `specs/first.toml`:\n[require]\nserved = \"G(request -> F grant)\"".to_owned())
}

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}
