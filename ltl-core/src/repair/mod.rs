//! Changes to a spec's requirements that make it consistent and allow what it should.
//!
//! The objectives and all searches but the directed one are ACoRe's (Carvalho, Degiovanni, Brizzio,
//! Cordy, Aguirre, Le Traon and Papadakis, 2023). There the solver judges each candidate; here
//! sampled traces do, and the solver confirms those that are offered. Edits are made to a
//! requirement's text, so families, definitions and patterns stay as they were written.
//!
//! ```
//! use ltl_core::repair::{Options, repair};
//! use ltl_core::{inquiry::Inquiry, spec::Spec};
//!
//! let text = "require = { drain = 'G(h -> X p)', safe = 'G(m -> X !p)' }\npossible.both = 'F(h & m)'";
//! let spec = Spec::from_toml("pump", text).unwrap();
//! let report = repair(&spec, text, &[], &Options::default(), &Inquiry::new(None))?;
//! let mut first = report.repairs[..2].iter().flat_map(|it| &it.changes[0].new);
//! assert!(first.any(|(text, _)| text == "G(h & !m -> X p)"));
//! # Ok::<(), ltl_core::repair::Error>(())
//! ```

mod directed;
mod edits;
mod evolve;
mod judge;
mod niches;
mod offer;
mod problem;
mod wording;

pub use judge::Score;

use crate::conflicts::Conflict;
use crate::formula::{Formula, Formulas};
use crate::inquiry::Inquiry;
use crate::solver::Limit;
use crate::spec::Spec;
use crate::trace::Trace;
use judge::Judge;
use problem::Problem;

/// Searching stops when this share of the time is gone, to leave some for confirming.
const SEARCHING_SHARE: f64 = 0.6;

/// How candidates are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Search {
    /// Edits to the requirements of the unsatisfiable cores, with guards taken from those cores.
    #[default]
    Directed,
    /// NSGA-III (Deb and Jain, 2014).
    Nsga3,
    /// A genetic algorithm on a weighted sum of the objectives.
    Weighted,
    /// Archived multi-objective simulated annealing (Bandyopadhyay and others, 2008).
    Annealing,
    /// Random mutations, as the baseline.
    Unguided,
}

impl Search {
    /// Every search.
    pub const ALL: [Self; 5] =
        [Self::Directed, Self::Nsga3, Self::Weighted, Self::Annealing, Self::Unguided];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["directed", "nsga3", "weighted", "annealing", "unguided"][self as usize]
    }
}

/// How to search.
#[derive(Clone, Debug)]
pub struct Options {
    /// The algorithm.
    pub search: Search,
    /// The result depends on this alone, unless time runs out.
    pub seed: u64,
    /// How many candidates get all four objectives worked out.
    pub evaluations: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { search: Search::default(), seed: 0, evaluations: 1000 }
    }
}

/// Something that the repaired spec must allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    /// Any trace at all.
    Consistency,
    /// The `possible` property or `allowed` trace at this index of the spec's properties.
    Property(usize),
    /// The condition at this index of those given.
    Condition(usize),
}

/// What a repair does, in the order in which they are offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A requirement gives way where the trigger of another in its core holds.
    Yield,
    /// Requirements are edited in some other way.
    Edit,
    /// A requirement is dropped.
    Drop,
}

/// One requirement's fate.
#[derive(Clone, Debug)]
pub struct Change {
    /// Its index in the spec's properties.
    pub property: usize,
    /// Its text before.
    pub old: String,
    /// Its text and formula after, unless it is dropped.
    pub new: Option<(String, Formula)>,
}

/// What a repair takes away.
#[derive(Clone, Debug)]
pub enum Loss {
    /// Nothing: it allows all that the spec did, so it brings no new conflict.
    Nothing,
    /// Some traces, such as this. The search found no new conflict.
    Traces(Trace),
    /// A situation that the spec could meet is now a boundary condition, over these formulas.
    Conflict(Box<(Formulas, Conflict)>),
    /// It was not decided.
    Unknown,
}

/// A confirmed repair.
#[derive(Clone, Debug)]
pub struct Repair {
    /// In source order.
    pub changes: Vec<Change>,
    /// What they do.
    pub kind: Kind,
    /// The objectives.
    pub score: Score,
    /// Whether no other repair is as good on every objective and better on one.
    pub on_front: bool,
    /// A wish that the spec did not meet, and a trace of it that the repaired spec allows.
    pub gain: (Wish, Trace),
    /// The wishes that it does not meet. There are some only if no repair meets all.
    pub unmet: Vec<Wish>,
    /// What it takes away.
    pub loss: Loss,
}

/// What the search found.
#[derive(Clone, Debug)]
pub struct Report {
    /// The spec's formulas, and those of the repairs.
    pub formulas: Formulas,
    /// The wishes that the spec does not meet.
    pub unmet: Vec<Wish>,
    /// The assertions and forbidden traces that fail already, and so are not kept.
    pub failing: Vec<usize>,
    /// Best first.
    pub repairs: Vec<Repair>,
    /// How many steps the traces have that semantic similarity counts.
    pub bound: usize,
    /// How many candidates were looked at.
    pub candidates: usize,
    /// The time limit, if it cut the search short.
    pub limit: Option<Limit>,
}

/// Why there was no search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The spec meets every wish.
    #[error("the spec is consistent and allows all that it should")]
    NothingToRepair,
    /// The assumptions alone rule out this wish.
    #[error("no change to the requirements can help, as the assumptions alone rule it out")]
    Hopeless(Wish),
    /// What is wrong with the spec was not decided.
    #[error("what needs repair was not decided: {0}")]
    Undecided(#[from] Limit),
}

/// Repairs for `spec`, which was read from `source`. Each of `conditions`, which are formulas of the
/// spec's, must become possible too.
pub fn repair(
    spec: &Spec,
    source: &str,
    conditions: &[Formula],
    options: &Options,
    inquiry: &Inquiry,
) -> Result<Report, Error> {
    let mut judge = searched(spec, source, conditions, options, inquiry)?;
    let cut_short = inquiry.has_spent(SEARCHING_SHARE);
    judge.refine();
    let repairs = offer::offer(&mut judge, options.seed);
    let limit =
        inquiry.time().filter(|_| cut_short || inquiry.expired().is_some()).map(Limit::Time);
    Ok(Report {
        unmet: judge.problem.unmet().map(|(wish, _)| wish).collect(),
        bound: judge.bound(),
        candidates: judge.candidates(),
        failing: judge.problem.failing,
        formulas: judge.wording.formulas,
        repairs,
        limit,
    })
}

/// The formulas that the search puts to itself: each is the assumptions, a candidate's requirements
/// and a wish. They lie on both sides of the border between satisfiable and unsatisfiable.
pub(crate) fn border(
    spec: &Spec,
    source: &str,
    conditions: &[Formula],
    options: &Options,
    inquiry: &Inquiry,
) -> Result<(Formulas, Vec<Formula>), Error> {
    let mut judge = searched(spec, source, conditions, options, inquiry)?;
    let wishes: Vec<Formula> = judge.problem.unmet().map(|(_, formula)| formula).collect();
    let genomes: Vec<_> = judge.scored.iter().map(|(genome, _)| genome.clone()).collect();
    let mut queries = Vec::new();
    for (genome, &wish) in genomes.iter().zip(wishes.iter().cycle()) {
        let conjuncts = judge.goals(genome).conjuncts(|_| true, &[wish]);
        queries.push(judge.wording.formulas.all(conjuncts));
    }
    Ok((judge.wording.formulas, queries))
}

fn searched<'a>(
    spec: &Spec,
    source: &str,
    conditions: &[Formula],
    options: &Options,
    inquiry: &'a Inquiry,
) -> Result<Judge<'a>, Error> {
    let mut formulas = spec.formulas.clone();
    let problem = Problem::new(spec, &mut formulas, conditions, inquiry)?;
    let wording = wording::Wording::new(spec, source, formulas, &problem);
    let mut judge = Judge::new(problem, wording, options, inquiry);
    let mut rng = fastrand::Rng::with_seed(options.seed);
    match options.search {
        Search::Directed => directed::search(&mut judge),
        Search::Nsga3 => evolve::genetic(&mut judge, &mut rng, niches::survivors),
        Search::Weighted => evolve::genetic(&mut judge, &mut rng, evolve::heaviest),
        Search::Annealing => evolve::anneal(&mut judge, &mut rng),
        Search::Unguided => evolve::unguided(&mut judge, &mut rng),
    }
    Ok(judge)
}
