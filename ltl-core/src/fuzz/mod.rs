//! Differential testing of LTL solvers, after SpecBCFuzz (Carvalho and others, 2024).
//!
//! ```
//! use ltl_core::fuzz::{Generator, Options, Solver, fuzz};
//! use ltl_core::solver::Engine;
//!
//! let solvers = Engine::ALL.each_ref().map(|engine| engine as &dyn Solver);
//! let options = Options { generator: Generator::Grammar, count: 20, ..Options::default() };
//! let report = fuzz(&solvers, &[], &options, |finding| panic!("{finding:?}"));
//! assert_eq!(report.formulas, 20);
//! ```

mod generate;
mod shrink;
mod trial;

use std::collections::BTreeSet;
use std::time::Duration;

use rayon::prelude::*;

pub use generate::{OPERATORS, operators};
pub use trial::{Answer, Fault, Grounds, Solver};

use crate::formula::{Formula, Formulas, Logic};
use crate::inquiry::Inquiry;
use crate::spec::Spec;
use trial::Trial;

/// How many formulas come from one seed, and how many such lots are tried at once.
const LOT: usize = 100;
const LOTS: usize = 8;

/// A solver's further failures are counted, but not shrunk or reported.
const MAX_FINDINGS: usize = 8;

/// Where formulas come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Generator {
    /// A repair search, whose candidates lie at the border between sat and unsat.
    Border,
    /// The grammar, with every operator. This is the baseline.
    Grammar,
    /// Each in turn.
    #[default]
    Both,
}

/// What to generate.
#[derive(Clone, Debug)]
pub struct Options {
    /// Where formulas come from.
    pub generator: Generator,
    /// The logic of made-up formulas; with none, each in turn.
    pub logic: Option<Logic>,
    /// How many formulas.
    pub count: usize,
    /// The formulas depend on this alone.
    pub seed: u64,
    /// When to stop, if that comes first.
    pub time: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self { generator: Generator::default(), logic: None, count: 10_000, seed: 0, time: None }
    }
}

/// A solver's failure, with a small formula that shows it.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its index among the solvers.
    pub solver: usize,
    /// What it does on the formula.
    pub fault: Fault,
    /// Where the formula lives.
    pub formulas: Formulas,
    /// The reproducer.
    pub formula: Formula,
    /// Its logic.
    pub logic: Logic,
    /// How many formulas had been generated before the one that it was shrunk from.
    pub after: usize,
    /// How many nodes that one had.
    pub original_size: usize,
}

/// How one solver did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The formulas that it decided rightly, as far as is known.
    pub decided: usize,
    /// Those that it gave up on.
    pub unknown: usize,
    /// Those that it does not take.
    pub skipped: usize,
    /// Those that it failed on.
    pub failed: usize,
}

/// What a run came to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// How many formulas were tried.
    pub formulas: usize,
    /// How many of them are satisfiable, and how many are not.
    pub verdicts: [usize; 2],
    /// By solver.
    pub tallies: Vec<Tally>,
}

/// A kind of fault, and the operators that it takes.
type Signature = (&'static str, BTreeSet<&'static str>);

/// Shrinking brings in constants, so they do not count.
fn signature(fault: &Fault, formulas: &Formulas, formula: Formula) -> Signature {
    let mut used = operators(formulas, formula);
    used.retain(|it| !["true", "false"].contains(it));
    (fault.kind(), used)
}

/// Puts formulas to `solvers`, and gives `found` each different failure.
///
/// The border search starts from `specs`, each with its source, or else from made-up ones. Two
/// failures of a solver count as one if they are of one kind and the later formula has every operator
/// of the earlier reproducer.
pub fn fuzz(
    solvers: &[&dyn Solver],
    specs: &[(&Spec, &str)],
    options: &Options,
    mut found: impl FnMut(Finding),
) -> Report {
    let clock = Inquiry::new(options.time);
    let mut report = Report { tallies: vec![Tally::default(); solvers.len()], ..Report::default() };
    let mut known: Vec<Vec<Signature>> = vec![Vec::new(); solvers.len()];
    let mut next_lot = 0;
    while report.formulas < options.count && clock.expired().is_none() {
        let wanted = options.count - report.formulas;
        let numbers = next_lot..next_lot + LOTS.min(wanted.div_ceil(LOT));
        next_lot = numbers.end;
        let lots: Vec<_> =
            numbers.into_par_iter().map(|it| generate::lot(it as u64, specs, options)).collect();
        let queries = lots.iter().flat_map(|lot| lot.roots.iter().map(move |&root| (lot, root)));
        let queries: Vec<_> = queries.take(wanted).collect();
        let run = |&(lot, root): &(&generate::Lot, Formula)| {
            clock.expired().is_none().then(|| Trial::run(solvers, &lot.formulas, root, lot.logic))
        };
        let trials: Vec<Option<Trial>> = queries.par_iter().map(run).collect();
        for ((lot, root), trial) in queries.into_iter().zip(trials) {
            let Some(trial) = trial else { continue };
            for (solver, (answer, fault)) in trial.outcomes.into_iter().enumerate() {
                let tally = &mut report.tallies[solver];
                *match answer {
                    _ if fault.is_some() => &mut tally.failed,
                    Answer::Skipped => &mut tally.skipped,
                    Answer::Unknown | Answer::Hang => &mut tally.unknown,
                    _ => &mut tally.decided,
                } += 1;
                let Some(fault) = fault else { continue };
                let (kind, used) = signature(&fault, &lot.formulas, root);
                let is_known = known[solver].iter().any(|it| it.0 == kind && it.1.is_subset(&used));
                if known[solver].len() == MAX_FINDINGS || is_known {
                    continue;
                }
                let (mut formulas, logic, after) =
                    (lot.formulas.clone(), lot.logic, report.formulas);
                let original_size = formulas.subformulas(&[root]).len();
                let (formula, fault) =
                    shrink::shrink(solvers[solver], &mut formulas, root, logic, fault, &clock);
                known[solver].push(signature(&fault, &formulas, formula));
                found(Finding { solver, fault, formulas, formula, logic, after, original_size });
            }
            report.formulas += 1;
            trial.satisfiable.into_iter().for_each(|it| report.verdicts[usize::from(!it)] += 1);
        }
    }
    report
}
