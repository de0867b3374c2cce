//! Races `realize` against Spot's `ltlsynt`, a process at a time, and fails if they disagree.
//!
//! Both are found on PATH. See `docs/benchmarks.md`.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use clap::Parser;
use ltl_core::formula::{Logic, Side};
use ltl_core::generate::Random;
use ltl_core::spec::{Role, Spec};
use ltl_core::syntax::{print, print_parenthesised};

#[derive(Parser)]
struct Args {
    /// A folder whose `index.tsv` has a header, then each spec's path and verdict (or `?`)
    folder: Option<PathBuf>,
    /// Also this many random specs
    #[arg(long, default_value_t = 0)]
    random: u64,
    /// Seconds a spec
    #[arg(long, default_value_t = 5)]
    timeout: u32,
    /// Leave out `ltlsynt`
    #[arg(long)]
    alone: bool,
}

#[derive(Default, Debug)]
struct Tally {
    decided: usize,
    par2_seconds: f64,
}

impl Tally {
    /// The verdict of `command`, if it gives one in time.
    fn run(&mut self, limit: u32, command: &[&str]) -> std::io::Result<Option<String>> {
        let started = Instant::now();
        let output = Command::new("timeout").arg(limit.to_string()).args(command).output()?;
        let text = String::from_utf8_lossy(&output.stdout).to_lowercase();
        let verdict = text.lines().next().filter(|word| word.ends_with("realizable"));
        self.decided += usize::from(verdict.is_some());
        self.par2_seconds +=
            verdict.map_or(2.0 * f64::from(limit), |_| started.elapsed().as_secs_f64());
        Ok(verdict.map(str::to_owned))
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args = Args::parse();
    let scratch = tempfile::tempdir()?;
    let mut cases = Vec::new();
    if let Some(folder) = &args.folder {
        for line in std::fs::read_to_string(folder.join("index.tsv"))?.lines().skip(1) {
            let mut cells = line.split('\t');
            cases.push((
                folder.join(cells.next().unwrap_or_default()),
                cells.next().filter(|it| *it != "?").map(str::to_owned),
            ));
        }
    }
    for seed in 0..args.random {
        let path = scratch.path().join(format!("random{seed}.toml"));
        std::fs::write(&path, random_spec(seed))?;
        cases.push((path, None));
    }
    let (mut ours, mut theirs, mut disagreements) = (Tally::default(), Tally::default(), 0);
    for (path, expected) in &cases {
        let verdict =
            ours.run(args.timeout, &["cargo-ltlcheck", "realize", &path.to_string_lossy()])?;
        let peer = if args.alone { None } else { ltlsynt(path, args.timeout, &mut theirs)? };
        let differs =
            |other: &Option<String>| verdict.is_some() && other.is_some() && *other != verdict;
        let disagrees = differs(expected) || differs(&peer);
        disagreements += usize::from(disagrees);
        if disagrees || verdict.is_none() {
            println!("{}: {verdict:?}; index {expected:?}, ltlsynt {peer:?}", path.display());
        }
    }
    println!(
        "{} specs, {disagreements} disagreements\nltlcheck {ours:.1?}\nltlsynt  {theirs:.1?}",
        cases.len()
    );
    Ok(if disagreements == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn random_spec(seed: u64) -> String {
    let length = 8 + seed as usize % 20;
    let random =
        Random { length, atoms: 4, temporal: 0.5, past: 0.0, bound: None, logic: Logic::Ltl };
    let (formulas, formula) = random.formula(seed);
    let declare =
        |(place, (_, signal))| format!("{}.{signal} = 'bool'\n", ["outputs", "inputs"][place % 2]);
    let signals: String = formulas.signals().enumerate().map(declare).collect();
    format!("{signals}require.random = '{}'\n", print(&formulas, formula))
}

fn ltlsynt(path: &Path, limit: u32, tally: &mut Tally) -> Result<Option<String>, Box<dyn Error>> {
    let spec = Spec::from_toml("spec", &std::fs::read_to_string(path)?);
    let Spec { mut formulas, properties, .. } = spec.map_err(|errors| format!("{errors:?}"))?;
    let [assumed, required] = [Role::Assume, Role::Require].map(|role| {
        formulas.all(properties.iter().filter(|it| it.role == role).map(|it| it.formula))
    });
    let goal = formulas.implies(assumed, required);
    let names = |side| {
        formulas
            .signals()
            .filter(|it| it.1.side == side)
            .map(|it| it.1.to_string())
            .collect::<Vec<_>>()
            .join(",")
            .to_lowercase()
    };
    let mut file = tempfile::NamedTempFile::new()?;
    // `ltlsynt` does not find a name that has capitals. Operators have nothing else.
    let plain = |word: &str| {
        if word.contains(char::is_lowercase) { word.to_lowercase() } else { word.to_owned() }
    };
    let text: String =
        print_parenthesised(&formulas, goal).split_inclusive(' ').map(plain).collect();
    writeln!(file, "{text}")?;
    let (inputs, outputs) =
        (format!("--ins={}", names(Side::Input)), format!("--outs={}", names(Side::Output)));
    Ok(tally.run(
        limit,
        &["ltlsynt", "--realizability", &inputs, &outputs, "-F", &file.path().to_string_lossy()],
    )?)
}
