//! Solves a folder of benchmark formulas, and fails on a wrong verdict or a misbehaving member.
//!
//! The folder's `index.tsv` has a header, then for each formula its path, logic, family and verdict
//! (`sat`, `unsat` or `?`). A time covers reading and solving. See `docs/benchmarks.md`.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use ltl_core::formula::{Formulas, Logic};
use ltl_core::solver::{self, Options, Outcome, Query, Verdict};
use ltl_core::syntax::{Scope, Syntax};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Parser)]
struct Args {
    /// The folder that holds `index.tsv`
    folder: PathBuf,
    /// Only the formulas whose family or path contains one of these
    #[arg(long, value_delimiter = ',', default_value = "")]
    only: Vec<String>,
    /// At most this many of each family
    #[arg(long)]
    per_family: Option<usize>,
    /// Picks the sample
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Seconds a formula
    #[arg(long, default_value_t = 10.0)]
    timeout: f64,
    /// Threads; 0 is one a core
    #[arg(long, default_value_t = 0)]
    jobs: usize,
    /// How many members must agree on `unsat`
    #[arg(long, default_value_t = 2)]
    confirm: usize,
    /// Only these engines
    #[arg(long, value_delimiter = ',')]
    engine: Vec<String>,
    /// Take the formulas whose path contains one of these for `sat`, whatever the index says
    #[arg(long, value_delimiter = ',')]
    known_sat: Vec<String>,
    /// Also print each formula that takes this many seconds or more
    #[arg(long)]
    slower_than: Option<f64>,
}

struct Case<'a> {
    path: &'a str,
    logic: Logic,
    expected: &'a str,
}

#[derive(Default)]
struct Tally {
    cases: usize,
    solved: usize,
    /// The sum of times, an unsolved formula counting twice the limit.
    par2: f64,
    log_seconds: f64,
    winners: BTreeMap<&'static str, usize>,
}

impl Tally {
    fn add(&mut self, winner: Option<&'static str>, seconds: f64) {
        self.cases += 1;
        self.par2 += seconds;
        self.log_seconds += seconds.ln();
        if let Some(winner) = winner {
            self.solved += 1;
            *self.winners.entry(winner).or_default() += 1;
        }
    }

    fn print(&self, name: &str) {
        let Self { cases, solved, par2, winners, .. } = self;
        let mean = 1000.0 * (self.log_seconds / *cases as f64).exp();
        println!("{name:28}{cases:6}{solved:7}{par2:9.2}{mean:12.3}  {winners:?}");
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args = Args::parse();
    let index = std::fs::read_to_string(args.folder.join("index.tsv"))?;
    let time = Some(Duration::try_from_secs_f64(args.timeout)?);
    let mut options =
        Options { time, jobs: args.jobs, confirm: args.confirm, ..Options::default() };
    let chosen = |name| args.engine.is_empty() || args.engine.iter().any(|given| given == name);
    options.engines.retain(|engine| chosen(engine.name()));

    println!("{:28} cases solved  PAR-2 s  geomean ms  first to answer", "family");
    let (mut groups, mut faults) = (BTreeMap::<&str, Tally>::new(), 0);
    for (family, cases) in sample(&index, &args) {
        let mut tally = Tally::default();
        for case in cases {
            let started = Instant::now();
            let Some(outcome) = solve(&args.folder.join(case.path), case.logic, &options)? else {
                println!("  {}: has a syntax error, and is left out", case.path);
                continue;
            };
            let seconds = started.elapsed().as_secs_f64();
            let answer = match outcome.verdict {
                Verdict::Sat(_) => "sat",
                Verdict::Unsat(_) => "unsat",
                Verdict::Unknown(_) => "?",
            };
            let wrong = answer != "?" && ![answer, "?"].contains(&case.expected);
            let faulty = wrong || !outcome.incidents.is_empty();
            faults += usize::from(faulty);
            if faulty || args.slower_than.is_some_and(|least| seconds >= least) {
                describe(&case, answer, seconds, &outcome, faulty);
            }
            let winner = outcome.winner.filter(|_| answer != "?" && !wrong);
            let cost = if winner.is_some() { seconds } else { 2.0 * args.timeout };
            tally.add(winner, cost);
            groups.entry(family.split('/').next().unwrap_or(family)).or_default().add(winner, cost);
        }
        tally.print(family);
    }
    groups.iter().for_each(|(group, tally)| tally.print(&format!("all of {group}")));
    println!("{faults} wrong or faulty");
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn sample<'a>(index: &'a str, args: &Args) -> BTreeMap<&'a str, Vec<Case<'a>>> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for line in index.lines().skip(1) {
        if let [path, logic, family, expected, ..] = line.split('\t').collect::<Vec<_>>()[..]
            && args.only.iter().any(|part| family.contains(part) || path.contains(part))
        {
            let logic = if logic == "ltl" { Logic::Ltl } else { Logic::Ltlf };
            let overruled = args.known_sat.iter().any(|part| path.contains(part));
            let expected = if overruled { "sat" } else { expected };
            families.entry(family).or_default().push(Case { path, logic, expected });
        }
    }
    if let Some(most) = args.per_family {
        for cases in families.values_mut() {
            cases.sort_by_key(|case| xxh3_64_with_seed(case.path.as_bytes(), args.seed));
            cases.truncate(most);
            cases.sort_by_key(|case| case.path);
        }
    }
    families
}

fn solve(path: &Path, logic: Logic, options: &Options) -> std::io::Result<Option<Outcome>> {
    let syntax = Syntax::of_extension(&path.extension().unwrap_or_default().to_string_lossy());
    let mut formulas = Formulas::new();
    let formula = Scope::new(logic).formula(&mut formulas, &std::fs::read_to_string(path)?, syntax);
    Ok(formula.ok().map(|formula| {
        solver::solve(Query { formulas: &formulas, conjuncts: &[formula], logic }, options)
    }))
}

fn describe(case: &Case<'_>, answer: &str, seconds: f64, outcome: &Outcome, faulty: bool) {
    let (mark, winner) = (if faulty { "FAULT" } else { "" }, outcome.winner.unwrap_or("-"));
    print!("{mark}  {} ({}): {answer} {seconds:.4} s, {winner};", case.path, case.expected);
    outcome.efforts.iter().for_each(|spent| print!(" {} {}k", spent.member, spent.work / 1000));
    outcome.incidents.iter().for_each(|incident| print!("; {incident}"));
    println!();
}
