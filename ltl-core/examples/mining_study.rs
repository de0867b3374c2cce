//! Carvalho's study of specification miners, as a benchmark: draws 25 random lassos from each of the
//! corpus's goal models, mines them, and has the solver judge which original properties came back.
//!
//! `cargo run --release -p ltl-core --features full --example mining_study -- target/corpus/conflicts [SEED]`
//!
//! An original whose trigger can never fire is not counted. A proposal is *exact* if it is equivalent
//! to an original, and *true* if the spec implies it.

use std::collections::BTreeSet;
use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use ltl_core::counting::draw_model;
use ltl_core::formula::{Connective, Formula, Formulas, Logic, Node, Unary};
use ltl_core::inquiry::Inquiry;
use ltl_core::mining::{Options, Template, mine};
use ltl_core::solver::{self, Query, Verdict};
use ltl_core::spec::{Role, Spec};
use ltl_core::syntax::print;
use ltl_core::trace::Trace;

const LASSOS: usize = 25;

/// A lasso has from 2 to this many steps, unless the variable `STEPS` says otherwise.
const STEPS: usize = 12;

#[derive(Default)]
struct Tally {
    originals: usize,
    recovered: usize,
    implied: usize,
    proposals: Vec<usize>,
    exact: usize,
    sound: usize,
    seconds: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let directory = env::args().nth(1).ok_or("give the corpus's `conflicts` directory")?;
    let seed = env::args().nth(2).map_or(Ok(0), |seed| seed.parse())?;
    let paths = fs::read_dir(directory)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<BTreeSet<_>>>()?;
    let mut tallies = [Tally::default(), Tally::default()];
    for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == "toml")) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut spec = Spec::from_toml(&name, &fs::read_to_string(path)?)
            .map_err(|errors| errors[0].to_string())?;
        spec.properties.retain(|it| matches!(it.role, Role::Assume | Role::Require));
        let originals: Vec<Formula> = spec.properties.iter().map(|it| it.formula).collect();
        let (formulas, whole) = (&mut spec.formulas.clone(), &originals[..]);
        let traces = lassos(formulas, whole, seed)?;
        let shape = |&it: &Formula| {
            Template::read(&print(formulas, it)).map_err(|errors| errors[0].to_string())
        };
        let shapes = originals.iter().map(shape).collect::<Result<_, _>>()?;
        let live: Vec<Formula> =
            originals.iter().copied().filter(|&it| can_fire(formulas, whole, it)).collect();

        for (templates, tally) in [shapes, Vec::new()].into_iter().zip(&mut tallies) {
            let (started, mode) =
                (Instant::now(), if templates.is_empty() { "catalogue" } else { "templates" });
            let report = mine(
                formulas,
                &traces,
                &Options { templates, ..Options::default() },
                &Inquiry::new(None),
            )?;
            tally.seconds += started.elapsed().as_secs_f64();
            let mined: Vec<Formula> = report.proposals.iter().map(|it| it.formula).collect();
            let mut missed = live.clone();
            missed.retain(|&it| !has_equivalent(formulas, &mined, it));
            tally.originals += live.len();
            tally.recovered += live.len() - missed.len();
            tally.implied += live.iter().filter(|&&it| implies(formulas, &mined, it)).count();
            tally.exact += mined.iter().filter(|&&it| has_equivalent(formulas, whole, it)).count();
            tally.sound += mined.iter().filter(|&&it| implies(formulas, whole, it)).count();
            tally.proposals.push(mined.len());
            let missed: Vec<String> = missed.iter().map(|&it| print(formulas, it)).collect();
            println!(
                "{name:<24} {mode} {:2} proposals, missed [{}]",
                mined.len(),
                missed.join(", ")
            );
        }
    }
    for (mode, mut tally) in ["templates", "catalogue"].into_iter().zip(tallies) {
        tally.proposals.sort_unstable();
        let Tally { originals, recovered, implied, proposals, exact, sound, seconds } = tally;
        let (median, all) = (proposals[proposals.len() / 2], proposals.iter().sum::<usize>());
        println!(
            "{mode}: {recovered} of {originals} came back and {implied} are implied; median {median} proposals; of {all}, {exact} exact and {sound} true; {seconds:.2} s"
        );
    }
    Ok(())
}

fn lassos(
    formulas: &mut Formulas,
    spec: &[Formula],
    seed: u64,
) -> Result<Vec<Trace>, Box<dyn Error>> {
    let whole = formulas.all(spec.iter().copied());
    let (mut rng, most) =
        (fastrand::Rng::with_seed(seed), env::var("STEPS").map_or(Ok(STEPS), |it| it.parse())?);
    let draws = (0..4 * LASSOS)
        .filter_map(|_| draw_model(formulas, whole, Logic::Ltl, rng.usize(2..=most), rng.u64(..)));
    Ok(Some(draws.take(LASSOS).collect::<Vec<_>>())
        .filter(|it| it.len() == LASSOS)
        .ok_or("too few lassos were found")?)
}

fn can_fire(formulas: &mut Formulas, spec: &[Formula], property: Formula) -> bool {
    let Node::Unary(Unary::Always, _, body) = formulas[property] else { return true };
    let Node::Connective(Connective::Implies, trigger, _) = formulas[body] else { return true };
    let fires = formulas.eventually(trigger);
    witness(formulas, &[spec, &[fires]].concat()).is_some()
}

fn has_equivalent(formulas: &mut Formulas, among: &[Formula], formula: Formula) -> bool {
    among.iter().any(|&it| implies(formulas, &[it], formula) && implies(formulas, &[formula], it))
}

fn implies(formulas: &mut Formulas, premises: &[Formula], conclusion: Formula) -> bool {
    let broken = formulas.not(conclusion);
    witness(formulas, &[premises, &[broken]].concat()).is_none()
}

fn witness(formulas: &Formulas, conjuncts: &[Formula]) -> Option<Trace> {
    let options = solver::Options::reproducible(1 << 32);
    match solver::solve(Query { formulas, conjuncts, logic: Logic::Ltl }, &options).verdict {
        Verdict::Sat(trace) => Some(trace),
        Verdict::Unsat(_) => None,
        Verdict::Unknown(undecided) => panic!("{}", undecided.limit),
    }
}
