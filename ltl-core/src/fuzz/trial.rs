//! Puts one formula to every solver, and settles who is wrong.

use crate::formula::{Formula, Formulas, Logic};
use crate::solver::{self, Engine, Incident, Options, Query, Verdict};

/// The work that an engine gets for a formula, and that settling a dispute does.
const WORK: u64 = 2_000_000;
const SETTLING_WORK: u64 = 200_000_000;

/// An engine that is not complete spends all its work on each formula that it cannot decide.
const BRIEF_WORK: u64 = 10_000;

/// How often a solver that failed is asked again, to see whether it keeps to its answer.
const REPEATS: usize = 3;

/// What a solver made of a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Satisfiable, with a trace that the evaluator has replayed.
    Witnessed,
    /// Satisfiable, it says.
    Sat,
    /// Unsatisfiable, it says.
    Unsat,
    /// It gave up.
    Unknown,
    /// It does not take such a formula.
    Skipped,
    /// It ended without an answer, in this way.
    Crash(String),
    /// It gave a trace or certificate that does not check.
    BadEvidence(String),
    /// It was stopped at its time limit.
    Hang,
}

impl Answer {
    fn claim(&self) -> Option<bool> {
        match self {
            Self::Witnessed | Self::Sat => Some(true),
            Self::Unsat => Some(false),
            _ => None,
        }
    }
}

/// Something that decides formulas.
pub trait Solver: Sync {
    /// Its name in reports.
    fn name(&self) -> &str;

    /// Decides `formula`.
    fn answer(&self, formulas: &Formulas, formula: Formula, logic: Logic) -> Answer;
}

/// The engine alone, unconfirmed.
impl Solver for Engine {
    fn name(&self) -> &str {
        Self::name(*self)
    }

    fn answer(&self, formulas: &Formulas, formula: Formula, logic: Logic) -> Answer {
        let is_complete = matches!(self, Self::Tableau | Self::Ic3 | Self::Bdd);
        let work = if is_complete { WORK } else { BRIEF_WORK };
        let options = Options { engines: vec![*self], confirm: 1, ..Options::reproducible(work) };
        Answer::from(solver::solve(Query { formulas, conjuncts: &[formula], logic }, &options))
    }
}

impl From<solver::Outcome> for Answer {
    fn from(outcome: solver::Outcome) -> Self {
        match (outcome.incidents.first(), outcome.verdict) {
            (Some(Incident::Panicked { message, .. }), _) => Self::Crash(message.clone()),
            (Some(incident), _) => Self::BadEvidence(incident.to_string()),
            (None, Verdict::Sat(_)) => Self::Witnessed,
            (None, Verdict::Unsat(_)) => Self::Unsat,
            (None, Verdict::Unknown(_)) => Self::Unknown,
        }
    }
}

/// Why an answer is taken to be the right one, the strongest first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grounds {
    /// The evaluator has replayed a trace.
    Witness,
    /// These independent members of the portfolio, which can include the certificate checker, agree.
    Confirmed(Vec<&'static str>),
    /// This many solvers against that many, as nothing better could be had.
    Majority(usize, usize),
}

/// How a solver failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It answers `sat`, or `unsat`, and these are the grounds for the opposite.
    Wrong(bool, Grounds),
    /// Its trace or certificate does not check.
    BadEvidence(String),
    /// It ends without an answer.
    Crash(String),
    /// It fails on some runs and not on others.
    Flaky,
    /// It runs out of time on a formula that another solver decides.
    Hang,
}

impl Fault {
    /// `wrong`, `crash`, `flaky` or `hang`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Wrong(..) | Self::BadEvidence(_) => "wrong",
            Self::Crash(_) => "crash",
            Self::Flaky => "flaky",
            Self::Hang => "hang",
        }
    }
}

pub(super) struct Trial {
    /// By solver.
    pub outcomes: Vec<(Answer, Option<Fault>)>,
    pub satisfiable: Option<bool>,
}

impl Trial {
    pub fn run(
        solvers: &[&dyn Solver],
        formulas: &Formulas,
        formula: Formula,
        logic: Logic,
    ) -> Self {
        let answers: Vec<Answer> =
            solvers.iter().map(|it| it.answer(formulas, formula, logic)).collect();
        let truth = settle(&answers, Query { formulas, conjuncts: &[formula], logic });
        let judge = |(solver, answer): (&&dyn Solver, Answer)| {
            let fault = match (&answer, &truth) {
                (Answer::Crash(how), _) => Some(Fault::Crash(how.clone())),
                (Answer::BadEvidence(how), _) => Some(Fault::BadEvidence(how.clone())),
                (Answer::Hang, Some(_)) => Some(Fault::Hang),
                (_, Some((truth, grounds))) if answer.claim() == Some(!truth) => {
                    Some(Fault::Wrong(!truth, grounds.clone()))
                }
                _ => None,
            };
            let wavers = |_| {
                let again = solver.answer(formulas, formula, logic);
                std::mem::discriminant(&again) != std::mem::discriminant(&answer)
            };
            let repeats = if answer == Answer::Hang { 1 } else { REPEATS };
            let fault =
                fault.map(|fault| if (0..repeats).any(wavers) { Fault::Flaky } else { fault });
            (answer, fault)
        };
        let outcomes = solvers.iter().zip(answers).map(judge).collect();
        Self { outcomes, satisfiable: truth.map(|(truth, _)| truth) }
    }
}

/// A witness decides. So does a confirmed verdict, which is sought unless two solvers say `unsat`
/// and none says otherwise. Only then do votes count.
fn settle(answers: &[Answer], query: Query<'_>) -> Option<(bool, Grounds)> {
    if answers.contains(&Answer::Witnessed) {
        return Some((true, Grounds::Witness));
    }
    let [sat, unsat] =
        [true, false].map(|it| answers.iter().filter(|answer| answer.claim() == Some(it)).count());
    if (sat > 0 || unsat < 2) && answers.iter().any(|it| *it != Answer::Skipped) {
        match solver::solve(query, &Options::reproducible(SETTLING_WORK)).verdict {
            Verdict::Sat(_) => return Some((true, Grounds::Witness)),
            Verdict::Unsat(refutation) => {
                return Some((false, Grounds::Confirmed(refutation.members)));
            }
            Verdict::Unknown(_) => {}
        }
    }
    (sat != unsat).then(|| (sat > unsat, Grounds::Majority(sat.max(unsat), sat.min(unsat))))
}
