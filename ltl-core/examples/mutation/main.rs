//! Measures the suites: edits the catalogue's templates, one edit at a time, and counts the mutants
//! that each strength's boundary traces catch.
//!
//! `cargo run --release -p ltl-core --features full --example mutation`
//!
//! A mutant that the pairwise traces miss is set aside as equivalent only if the solver proves
//! each of its pairwise formulas equivalent to the original, and no trace of strength 3 tells them
//! apart either. One that the solver leaves undecided counts as missed.

mod edits;

use std::process::ExitCode;

use ltl_core::batch::{Batch, Bits};
use ltl_core::covering::{self, cover};
use ltl_core::formula::{Domain, Formula, Formulas, Logic, Node, Signal};
use ltl_core::patterns::{Catalogue, Kind, Pattern, Rule};
use ltl_core::solver::{Options, Query, Verdict, solve};
use ltl_core::suite::{Selection, boundary_cases};
use rayon::prelude::*;

const STRENGTHS: [usize; 4] = [1, 2, 3, 4];
const SOLVER_WORK: u64 = 200_000_000;

/// One row of a suite.
struct Instance {
    formulas: Formulas,
    pattern: Pattern<Formula>,
    original: Formula,
    traces: usize,
    batch: Batch,
    accepted: Bits,
}

impl Instance {
    fn new(names: &Pattern<String>) -> Option<Self> {
        let mut formulas = Formulas::new();
        let signals = names.map(|name| formulas.declare(Signal::new(name, Domain::Bool)));
        let pattern = signals.map(|&signal| formulas.add(Node::Signal(signal)));
        let original = pattern.expand(&mut formulas);
        let cases = boundary_cases(&signals, Logic::Ltl)?;
        let traces: Vec<_> = cases.iter().map(|case| &case.trace).collect();
        let batch = Batch::new(&formulas, &[original], &traces).ok()?;
        let accepted = Bits::of(cases.iter().map(|case| case.accepted));
        Some(Self { formulas, pattern, original, traces: cases.len(), batch, accepted })
    }

    /// The row's formula by `mutant`, unless it is the same as before.
    fn changed(&self, mutant: &Catalogue) -> Option<(Formulas, Formula)> {
        let mut formulas = self.formulas.clone();
        let formula = mutant.expand(&self.pattern, &mut formulas);
        (formula != self.original).then_some((formulas, formula))
    }

    fn catches(&self, mutant: &Catalogue) -> bool {
        self.changed(mutant).is_some_and(|(formulas, formula)| {
            self.batch.verdicts(&formulas, formula) != self.accepted
        })
    }

    fn proved_equivalent(&self, mutant: &Catalogue) -> bool {
        self.changed(mutant).is_none_or(|(mut formulas, formula)| {
            let same = formulas.iff(formula, self.original);
            let conjuncts = &[formulas.not(same)];
            let query = Query { formulas: &formulas, conjuncts, logic: Logic::Ltl };
            matches!(solve(query, &Options::reproducible(SOLVER_WORK)).verdict, Verdict::Unsat(_))
        })
    }
}

fn main() -> Result<ExitCode, covering::Error> {
    let is_bounded = |rule| match rule {
        Rule::Body(kind) => kind.bound().is_some(),
        _ => matches!(rule, Rule::OneRun | Rule::AnotherRun),
    };
    let kinds = Kind::all(2).filter(|kind| kind.bound().is_some()).collect();
    let basic = measure("the six basic patterns", &Selection::default(), |rule| !is_bounded(rule))?;
    let bounded =
        measure("the bounded patterns", &Selection { kinds, ..Selection::default() }, is_bounded)?;
    Ok(if basic && bounded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Mutates the templates whose rule is `chosen`. Says whether the pairwise suite catches 99%.
fn measure(
    title: &str,
    selection: &Selection,
    chosen: impl Fn(Rule) -> bool,
) -> Result<bool, covering::Error> {
    let mut suites: Vec<Vec<Instance>> = Vec::new();
    for strength in STRENGTHS {
        let rows = cover(&selection.space().model, strength, 0)?.rows;
        let instance = |row: &Vec<usize>| Instance::new(&selection.pattern(row)?);
        suites.push(rows.par_iter().filter_map(instance).collect());
    }
    let standard = Catalogue::standard();
    let mut mutants = Vec::new();
    for (place, (rule, template)) in standard.templates.iter().enumerate() {
        for (edit, edited) in edits::mutants(*rule, template).into_iter().filter(|_| chosen(*rule))
        {
            let mut mutant = standard.clone();
            mutant.templates[place].1 = edited;
            mutants.push((edit, place, mutant));
        }
    }

    let judge = |(edit, place, mutant): &(edits::Edit, usize, Catalogue)| {
        // The last rows have the richest patterns and scopes, and so the best chance.
        let caught_by = |suite: &Vec<Instance>| suite.iter().rev().any(|row| row.catches(mutant));
        let (pairwise, triples) = (&suites[1], &suites[2]);
        if !caught_by(pairwise) {
            if pairwise.iter().all(|row| row.proved_equivalent(mutant)) && !caught_by(triples) {
                return None;
            }
            println!("missed at strength 2: {edit:?} edit to {:?}", mutant.templates[*place]);
        }
        Some(suites.iter().map(caught_by).collect::<Vec<bool>>())
    };
    let results: Vec<Vec<bool>> = mutants.par_iter().filter_map(judge).collect();
    let (all, meaningful) = (mutants.len(), results.len());
    println!(
        "{title}: {all} mutants, {} equivalent, {meaningful} that change the meaning",
        all - meaningful
    );
    let caught = |place: usize| results.iter().filter(|caught| caught[place]).count();
    for (place, suite) in suites.iter().enumerate() {
        let traces: usize = suite.iter().map(|row| row.traces).sum();
        let share = 100.0 * caught(place) as f64 / meaningful as f64;
        let (strength, rows, caught) = (STRENGTHS[place], suite.len(), caught(place));
        println!(
            "  strength {strength}: {rows} rows, {traces} traces, {caught} caught ({share:.2}%)"
        );
    }
    Ok(100 * caught(1) >= 99 * meaningful)
}
