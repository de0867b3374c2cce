//! Runs every lint on spec files, and fails on a misbehaving member or a core that is not minimal.
//!
//! A time covers reading and checking one spec. See `docs/check.md`.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use ltl_core::assurance::{self, Budget, Finding, Levels, Lint, Report, Selector};
use ltl_core::solver::{self, Options, Query, Verdict};
use ltl_core::spec::{Level, Spec};

#[derive(Parser)]
struct Args {
    /// Spec files
    files: Vec<PathBuf>,
    /// Also check generated specs with about these numbers of requirements
    #[arg(long, value_delimiter = ',')]
    generate: Vec<usize>,
    /// Seconds a spec
    #[arg(long, default_value_t = 60)]
    timeout: u64,
    /// Check each spec again, with every query put to a fresh solver with all the requirements
    #[arg(long)]
    one_by_one: bool,
    /// Do not fail on a check that is undecided
    #[arg(long)]
    allow_undecided: bool,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args = Args::parse();
    let mut specs = Vec::new();
    for file in &args.files {
        specs.push((file.display().to_string(), std::fs::read_to_string(file)?));
    }
    specs.extend(args.generate.iter().map(|&size| (format!("generated {size}"), generated(size))));

    let (mut undecided, mut cores, mut faults) = (0, 0, 0);
    println!("properties  queries  findings  seconds  spec");
    for (name, text) in &specs {
        for &reuse in if args.one_by_one { &[true, false][..] } else { &[true] } {
            let started = Instant::now();
            let spec = Spec::from_toml(name, text).map_err(|errors| errors[0].message.clone())?;
            let report = check(&spec, reuse, Duration::from_secs(args.timeout))?;
            let seconds = started.elapsed().as_secs_f64();

            let (size, findings) = (spec.properties.len(), report.findings.len());
            let is_undecided = report.findings.iter().any(|it| it.lint == Lint::Undecided);
            let mut remarks: Vec<_> =
                report.bugs.iter().map(|bug| bug.incident.to_string()).collect();
            let is_core =
                |it: &&Finding| matches!(it.lint, Lint::Inconsistent | Lint::Unsatisfiable);
            let found: Vec<_> = report.findings.iter().filter(is_core).collect();
            if !found.iter().all(|finding| is_minimal_core(&spec, &finding.properties)) {
                remarks.push("NOT A MINIMAL CORE".to_owned());
            }
            faults += remarks.len();
            cores += usize::from(!found.is_empty());
            undecided += usize::from(is_undecided);
            remarks.extend(is_undecided.then(|| "undecided".to_owned()));
            remarks.extend((!reuse).then(|| "one by one".to_owned()));
            let (queries, remarks) = (report.queries, remarks.join(", "));
            println!("{size:10} {queries:8} {findings:9} {seconds:8.2}  {name}  {remarks}");
        }
    }
    println!("{} specs: {cores} with a core, {undecided} undecided, {faults} faults", specs.len());
    Ok(u8::from(faults > 0 || undecided > 0 && !args.allow_undecided).into())
}

fn check(spec: &Spec, reuse: bool, time: Duration) -> Result<Report, Box<dyn Error>> {
    let mut levels = Levels::default();
    levels.set(Selector::Lint(Lint::Redundant), Level::Warn);
    let race = Options { time: Some(time), ..Options::default() };
    Ok(assurance::check(spec, &levels, &Budget { reuse, ..Budget::timed(race) })?)
}

/// By fresh queries, which share nothing with those of the lints.
fn is_minimal_core(spec: &Spec, core: &[usize]) -> bool {
    let without = |dropped: Option<&usize>| {
        let kept = core.iter().filter(|&member| Some(member) != dropped);
        let conjuncts: Vec<_> = kept.map(|&member| spec.properties[member].formula).collect();
        let query = Query { formulas: &spec.formulas, conjuncts: &conjuncts, logic: spec.logic };
        solver::solve(query, &Options::default()).verdict
    };
    matches!(without(None), Verdict::Unsat(_))
        && core.iter().all(|member| matches!(without(Some(member)), Verdict::Sat(_)))
}

/// A tree of workers, each of which is started by its parent. One requirement in 60 is redundant.
fn generated(size: usize) -> String {
    let worker = |n: usize| {
        let parent = n / 2;
        let repeat = format!("again_{n} = 'G(done_{parent} & enabled_{n} -> F job_{n})'\n");
        format!(
            "fed_{n} = 'G(done_{parent} & enabled_{n} -> F[1,3] job_{n})'
             starts_{n} = 'G(job_{n} & !fault_{n} -> X busy_{n})'
             ends_{n} = 'G(busy_{n} -> busy_{n} U (done_{n} | fault_{n}))'
             earned_{n} = 'G(done_{n} -> Y busy_{n})'
             warns_{n} = 'G(fault_{n} -> F[0,2] alarm_{n})'
             stops_{n} = 'G(alarm_{n} -> X(!enabled_{n} W reset))'\n{}",
            if n.is_multiple_of(10) { &repeat } else { "" }
        )
    };
    format!("[require]\n{}", (1..=size * 10 / 61).map(worker).collect::<String>())
}
