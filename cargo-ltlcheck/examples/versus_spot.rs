//! Compares verdicts on random formulas with Spot's, whose `ltlfilt` and `randltl` must be on the path.
//!
//!     cargo run --release --example versus_spot -- [COUNT] [SEED]
//!
//! Half of the formulas are ours, printed for Spot, and half are Spot's, read by us. Each half has
//! both logics. A case is a conjunction of three, so that both verdicts are common.

use std::io::{Seek, Write};
use std::process::{Command, ExitCode};

use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::generate::Random;
use ltl_core::solver::{self, Options, Query, Verdict};
use ltl_core::syntax::{self, Syntax};

const BATCH: u64 = 250;

struct Case {
    /// What Spot reads.
    text: String,
    /// What we solve.
    formula: (Formulas, Formula),
}

fn main() -> ExitCode {
    let mut numbers = std::env::args().skip(1).map(|number| number.parse().expect("a number"));
    let (count, seed): (u64, u64) =
        (numbers.next().unwrap_or(100_000), numbers.next().unwrap_or(0));
    let (mut sat, mut unsat, mut disagreements) = (0, 0, 0);
    for batch in seed..seed + count.div_ceil(BATCH) {
        let logic = if batch % 2 == 0 { Logic::Ltl } else { Logic::Ltlf };
        let cases = if batch % 4 < 2 { ours(batch, logic) } else { theirs(batch, logic) };
        let refuted = refuted_by_spot(&cases, logic);
        for (line, Case { text, formula: (formulas, formula) }) in (1..).zip(&cases) {
            let outcome = solver::solve(
                Query { formulas, conjuncts: &[*formula], logic },
                &Options::default(),
            );
            match (&outcome.verdict, refuted.contains(&line), outcome.incidents.is_empty()) {
                (Verdict::Sat(_), false, true) => sat += 1,
                (Verdict::Unsat(_), true, true) => unsat += 1,
                (_, is_refuted, _) => {
                    disagreements += 1;
                    println!("{logic:?}, unsat for Spot: {is_refuted}: {text}\n  {outcome:?}");
                }
            }
        }
    }
    println!("{sat} sat, {unsat} unsat, {disagreements} disagreements");
    if disagreements == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn ours(batch: u64, logic: Logic) -> Vec<Case> {
    let case = |seed: u64| {
        let bound = seed.is_multiple_of(5).then_some(2);
        let shape =
            Random { length: 3 + seed as usize % 9, atoms: 2, bound, logic, ..Random::default() };
        let parts = [0, 1, 2].map(|part| shape.formula(3 * seed + part));
        let [a, b, c] = parts.map(|(formulas, formula)| syntax::print(&formulas, formula));
        let formula =
            syntax::parse(&format!("({a}) & G({b}) & !({c})"), Syntax::Native, logic).unwrap();
        Case {
            text: syntax::print_in(&formula.0, formula.1, Syntax::Spot, logic).unwrap(),
            formula,
        }
    };
    (batch * BATCH..(batch + 1) * BATCH).map(case).collect()
}

fn theirs(batch: u64, logic: Logic) -> Vec<Case> {
    let (count, seed) = (format!("-n{}", 3 * BATCH), format!("--seed={batch}"));
    let shape = ["--tree-size=3..12", "-r0", "--allow-dups", "--ltl-priorities=strongX=1"];
    let lines = run("randltl", &[&["a", "b", "c", &count, &seed], &shape[..]].concat(), "");
    let lines = Vec::from_iter(lines.lines());
    let case = |[a, b, c]: &[&str; 3]| {
        let text = format!("({a}) & G({b}) & !({c})");
        Case { formula: syntax::parse(&text, Syntax::Spot, logic).expect(&text), text }
    };
    lines.as_chunks().0.iter().map(case).collect()
}

/// The numbers of the cases that Spot finds unsatisfiable, from 1.
fn refuted_by_spot(cases: &[Case], logic: Logic) -> Vec<usize> {
    let mut lines = String::from_iter(cases.iter().map(|case| format!("{}\n", case.text)));
    if logic == Logic::Ltlf {
        lines = run("ltlfilt", &["--from-ltlf"], &lines);
    }
    let refuted = run("ltlfilt", &["--equivalent-to=0", "--format=%L"], &lines);
    refuted.lines().map(|line| line.parse().unwrap()).collect()
}

fn run(program: &str, arguments: &[&str], input: &str) -> String {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
    let output = Command::new(program).args(arguments).stdin(file).output().expect(program);
    // `ltlfilt` exits with 1 when nothing matches.
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}
