//! Times each command and each main library call on a small input, a large one and ten times that,
//! and prints the table in `docs/benchmarks.md`. Arguments pick the rows that contain them.
//!
//! `cargo-ltlcheck` is found on PATH. The inputs describe a production line of many stations.

use std::error::Error;
use std::fmt::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use ltl_core::assurance::{self, Budget, Levels};
use ltl_core::evaluate::holds;
use ltl_core::realize::{Realizer, Rules};
use ltl_core::simulation::{Constraint, Outcome, Request, simulate};
use ltl_core::solver::{Options, Query, Verdict, solve};
use ltl_core::spec::Spec;
use ltl_core::syntax::print;

const SIGNALS: [&str; 5] = ["start", "jam", "run", "alarm", "feed"];
const STATIONS: [usize; 3] = [2, 60, 600];
const STEPS: [usize; 3] = [1000, 500_000, 5_000_000];
const FEWER_STEPS: [usize; 3] = [1000, 50_000, 500_000];
const COUNTS: [usize; 3] = [10, 1000, 10_000];

/// Each command, what grows in it, and by how much. `N` stands for the size.
const COMMANDS: [(&str, &str, [usize; 3]); 21] = [
    ("check line.toml --no-cache", "stations", STATIONS),
    ("check line.toml --no-cache --report line.html", "stations", STATIONS),
    ("solve line.ltl", "stations", STATIONS),
    ("realize line.toml", "stations", STATIONS),
    ("simulate line.toml --once run0", "stations", STATIONS),
    ("simulate line.toml --representative", "stations", STATIONS),
    ("explain line.toml", "stations", STATIONS),
    ("diff line.toml hasty.toml", "stations", STATIONS),
    ("conflicts hasty.toml", "stations", STATIONS),
    ("repair hasty.toml", "stations", STATIONS),
    ("monitor line.toml log.csv --cut-short", "steps", STEPS),
    ("monitor line.toml log.jsonl --cut-short", "steps", STEPS),
    ("monitor line.toml log.vcd --step 1ns --cut-short", "steps", STEPS),
    ("mine log.csv", "steps", FEWER_STEPS),
    ("locate hasty.toml --good log.csv", "steps", FEWER_STEPS),
    ("check suite.toml --no-cache --bless", "values a slot", [2, 10, 32]),
    ("patterns list suite.toml", "values a slot", [2, 10, 32]),
    ("generate random -n N", "formulas", [10, 10_000, 100_000]),
    ("generate random --length N", "operators", [10, 100_000, 1_000_000]),
    ("fuzz --count N", "formulas", COUNTS),
    ("init", "", [0; 3]),
];

/// Five requirements a station, which tie each to the next. If `hasty`, one leaves too little time.
fn requirements(stations: usize, hasty: bool) -> Vec<(String, String)> {
    let station = |it: usize| {
        let (next, soon) = ((it + 1) % stations, if hasty && it == 0 { 0 } else { 2 + it % 3 });
        [
            ("starts", format!("G(start{it} & !jam{it} -> F[0,{soon}](run{it} | jam{it}))")),
            ("warns", format!("G(jam{it} -> X alarm{it})")),
            ("halts", format!("G(alarm{it} -> !run{it})")),
            ("holds", format!("G(feed{it} -> !alarm{next} & O run{it})")),
            ("feeds", format!("G(run{it} -> F(feed{it} | alarm{next}))")),
        ]
        .map(|(name, formula)| (format!("{name}{it}"), formula))
    };
    (0..stations).flat_map(station).collect()
}

fn spec(stations: usize, hasty: bool) -> String {
    let declare = |(place, name)| {
        let side = if place < 2 { "inputs" } else { "outputs" };
        (0..stations).map(move |it| format!("{side}.{name}{it} = 'bool'\n"))
    };
    let require = |(name, formula)| format!("require.{name} = '{formula}'\n");
    let signals = SIGNALS.into_iter().enumerate().flat_map(declare);
    signals.chain(requirements(stations, hasty).into_iter().map(require)).collect()
}

fn suite(values: usize) -> String {
    let slot =
        |name| Vec::from_iter((0..values).map(|it| format!("v{it} = '{name}{it}'"))).join(", ");
    let slots = ["p", "q", "r"].map(|name| format!("{name} = {{ {} }}\n", slot(name))).concat();
    let template =
        "template = 'G({p} -> {q} W {r})'\nreference = '!F({p} & (!{r} U (!{q} & !{r})))'";
    format!("[suite]\n{template}\n[slots]\n{slots}")
}

/// A run of two stations that keeps the requirements, in the format that `extension` names.
fn log(steps: usize, extension: &str) -> Result<String, std::fmt::Error> {
    let names = Vec::from_iter((0..10).map(|it| format!("{}{}", SIGNALS[it % 5], it / 5)));
    let mut text = match extension {
        "csv" => names.join(",") + "\n",
        "vcd" => {
            let wires = names.iter().map(|name| format!("$var wire 1 {name} {name} $end\n"));
            format!("$timescale 1ns $end\n{}$enddefinitions $end\n", String::from_iter(wires))
        }
        _ => String::new(),
    };
    let (mut rng, mut alarms) = (fastrand::Rng::with_seed(1), [false; 2]);
    for step in 0..steps {
        let jams = [rng.u8(..10) == 0, rng.u8(..10) == 0];
        let station =
            |it: usize| [rng.bool(), jams[it], !alarms[it], alarms[it], alarms == [false; 2]];
        let values = names.iter().zip([0, 1].map(station).into_iter().flatten().map(u8::from));
        let ([open, between, close], cell): (_, fn(_) -> _) = match extension {
            "csv" => (["", ",", ""], |(_, value)| format!("{value}")),
            "vcd" => (["\n", "\n", ""], |(name, value)| format!("{value}{name}")),
            _ => (["{", ", ", "}"], |(name, value)| format!("\"{name}\": {value}")),
        };
        text.extend((extension == "vcd").then(|| format!("#{step}")));
        writeln!(text, "{open}{}{close}", Vec::from_iter(values.map(cell)).join(between))?;
        alarms = jams;
    }
    Ok(text)
}

fn run(command: &str, unit: &str, size: usize) -> Result<String, Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let stations = if unit == "stations" { size } else { 2 };
    for file in command.split(' ') {
        let text = match file.split_once('.') {
            Some(("line" | "hasty", "toml")) => spec(stations, file.starts_with("hasty")),
            Some(("line", "ltl")) => {
                Vec::from_iter(requirements(stations, false).into_iter().map(|it| it.1)).join(" & ")
            }
            Some(("suite", _)) => suite(size),
            Some(("log", extension)) => log(size, extension)?,
            _ => continue,
        };
        std::fs::write(scratch.path().join(file), text)?;
    }
    let mut process = Command::new("cargo-ltlcheck");
    process.args(command.replace('N', &size.to_string()).split(' ')).current_dir(&scratch);
    let started = Instant::now();
    let status = process.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    match status.code() {
        Some(0 | 1) => Ok(elapsed(started)),
        Some(3) => Ok(format!("undecided, {}", elapsed(started))),
        _ => Err(format!("`{command}` at {size}: {status}").into()),
    }
}

fn elapsed(started: Instant) -> String {
    match started.elapsed().as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.1} s"),
        seconds @ 0.01.. => format!("{:.0} ms", 1e3 * seconds),
        seconds => format!("{:.2} ms", 1e3 * seconds),
    }
}

/// Each call, and how long it took.
fn calls(stations: usize) -> Vec<(&'static str, String)> {
    let (text, options, mut times) = (spec(stations, false), Options::default(), Vec::new());
    let mut time = |name, call: &mut dyn FnMut() -> bool| {
        let started = Instant::now();
        times.push((
            name,
            if call() { String::new() } else { "undecided, ".to_owned() } + &elapsed(started),
        ));
    };
    let spec = Spec::from_toml("line", &text).expect("it is well formed");
    let (formulas, budget) = (&spec.formulas, Budget::timed(options.clone()));
    let conjuncts = &Vec::from_iter(spec.properties.iter().map(|it| it.formula));
    let query = Query { formulas, conjuncts, logic: spec.logic };
    let Verdict::Sat(trace) = solve(query, &options).verdict else { panic!("it is consistent") };
    time("Spec::from_toml", &mut || Spec::from_toml("line", &text).is_ok());
    time("syntax::print", &mut || conjuncts.iter().all(|&it| !print(formulas, it).is_empty()));
    time("evaluate::holds", &mut || {
        conjuncts.iter().all(|&it| holds(formulas, it, &trace) == Ok(true))
    });
    time("solver::solve", &mut || solve(query, &options).verdict.is_satisfiable().is_some());
    time("assurance::check", &mut || assurance::check(&spec, &Levels::default(), &budget).is_ok());
    let constraints = (0..conjuncts.len()).map(|it| Constraint::Property(it, true)).collect();
    let request = Request { constraints, near: None };
    time("simulation::simulate", &mut || {
        matches!(simulate(&spec, &request, &budget).outcome, Outcome::Trace(_))
    });
    time("Realizer::decide", &mut || {
        Realizer::new(&spec, Rules::default(), &options).is_ok_and(|mut it| it.decide().is_ok())
    });
    times
}

fn main() -> Result<(), Box<dyn Error>> {
    let picks = Vec::from_iter(std::env::args().skip(1));
    let is_picked = |row: &str| picks.is_empty() || picks.iter().any(|pick| row.contains(pick));
    println!("| | Sizes | Small | Large | Ten times that |\n|---|---|---|---|---|");
    for (command, unit, sizes) in COMMANDS.into_iter().filter(|it| is_picked(it.0)) {
        let [small, large, huge] = sizes.map(|size| run(command, unit, size));
        let sizes = if unit.is_empty() {
            String::new()
        } else {
            format!("{} {unit}", sizes.map(|it| it.to_string()).join(", "))
        };
        println!("| `{command}` | {sizes} | {} | {} | {} |", small?, large?, huge?);
    }
    if is_picked("library") {
        let [small, large, huge] = STATIONS.map(calls);
        for (((name, small), (_, large)), (_, huge)) in small.into_iter().zip(large).zip(huge) {
            println!("| `{name}` | the same stations | {small} | {large} | {huge} |");
        }
    }
    Ok(())
}
