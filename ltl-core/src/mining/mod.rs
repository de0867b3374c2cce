//! Proposes properties from recorded traces.
//!
//! Templates are instantiated over the signals, as in Texada (Lemieux, Park and Beschastnikh, 2015).
//! Of the instances that hold, those go that chance would explain, that hold only vacuously, or that
//! follow from better ones. [`separate`] instead learns one formula from good and bad traces.

mod chance;
mod instances;
mod propositions;
mod select;
mod separate;
mod states;
mod template;

use rayon::prelude::*;

pub use separate::{Effort, Separator, separate};
pub use template::{MAX_TEMPLATE_SIZE, Template};

use crate::batch::Batch;
use crate::formula::{Formula, Formulas, Logic};
use crate::inquiry::Inquiry;
use crate::solver::Limit;
use crate::trace::Trace;
use chance::{Chance, LEAST_SURPRISE};
use instances::{Instances, Tally, World};
use propositions::Propositions;
use states::States;

/// The most instances of one template.
pub const MAX_INSTANCES: usize = 1 << 28;

/// Evaluating stops when this share of the time is gone, to leave some for the solver.
const EVALUATING_SHARE: f64 = 0.8;

/// The shares of [`Options::chance`] for the catalogue's patterns over one, two and three signals.
const TIER_SHARES: [f64; 3] = [0.1, 0.3, 0.01];

/// What to look for.
#[derive(Clone, Debug)]
pub struct Options {
    /// With none, the catalogue's.
    pub templates: Vec<Template>,
    /// How many signals one of the catalogue's patterns can have, from 1 to 3. With none, 3 if there
    /// are few signals and else 2.
    pub arity: Option<usize>,
    /// The least share of its occasions on which an instance must hold.
    pub confidence: f64,
    /// How many instances that hold by chance alone may be expected to get through, at most.
    pub chance: f64,
    /// The most proposals.
    pub limit: usize,
    /// For the traces that stand for chance.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            templates: Vec::new(),
            arity: None,
            confidence: 1.0,
            chance: 0.5,
            limit: 40,
            seed: 0,
        }
    }
}

/// A property worth keeping.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// The property.
    pub formula: Formula,
    /// As a spec would have it.
    pub text: String,
    /// Its meaning in plain English; empty if it is too long for that.
    pub english: String,
    /// How often it was put to the test: the steps at which its trigger holds, or else every step if
    /// it is a `G`, or else the traces.
    pub support: usize,
    /// On how many of those occasions it fails.
    pub exceptions: usize,
    /// The odds against its doing so well by chance, in bits.
    pub surprise: f64,
}

/// What mining came to. Each count is of the instances that are left after the one before.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// That of the traces.
    pub logic: Logic,
    /// The most surprising first.
    pub proposals: Vec<Proposal>,
    /// How many instances were evaluated.
    pub instances: usize,
    /// How many hold, with enough confidence.
    pub holding: usize,
    /// How many chance would not explain, and do not hold vacuously.
    pub telling: usize,
    /// Whether [`Options::limit`] left some out.
    pub is_full: bool,
    /// The time limit, if it cut mining short.
    pub limit: Option<Limit>,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no traces, or no good or no bad ones.
    #[error("there are no traces to learn from")]
    NoTraces,
    /// Some are finite and some are lassos.
    #[error("some traces are finite and some end in a cycle; one spec speaks of one kind")]
    MixedLogics,
    /// No signal is a bool, an enum or a number with few values.
    #[error("the traces have no signal that is a bool, an enum or a number")]
    NoSignals,
    /// The template with this text has over [`MAX_INSTANCES`] instances.
    #[error("`{0}` has more than {MAX_INSTANCES} instances over these signals")]
    TooManyInstances(String),
    /// A template keeps this name as it is, but no signal has it.
    #[error("the traces have no bool signal `{0}`")]
    UnknownSignal(String),
    /// The good trace and the bad trace at these indices are alike, and too few may be wrong.
    #[error("good trace {} and bad trace {} cannot be told apart", .0 + 1, .1 + 1)]
    Inseparable(usize, usize),
    /// A trace is empty or too long.
    #[error(transparent)]
    Trace(#[from] crate::evaluate::Error),
}

fn logic_of<'a>(mut traces: impl Iterator<Item = &'a Trace>) -> Result<Logic, Error> {
    let logic = traces.next().ok_or(Error::NoTraces)?.logic();
    if traces.all(|trace| trace.logic() == logic) { Ok(logic) } else { Err(Error::MixedLogics) }
}

/// An instance that holds.
struct Found {
    template: usize,
    binding: Vec<usize>,
    support: usize,
    exceptions: usize,
    surprise: f64,
}

/// Proposes properties over the signals of `formulas`, to which their formulas are added.
pub fn mine(
    formulas: &mut Formulas,
    traces: &[Trace],
    options: &Options,
    inquiry: &Inquiry,
) -> Result<Report, Error> {
    let logic = logic_of(traces.iter())?;
    let propositions = Propositions::of(formulas, traces.iter())?;
    let templates = match options.templates.is_empty() {
        true => Template::catalogue(
            options.arity.unwrap_or(if propositions.atoms.len() <= 12 { 3 } else { 2 }),
            logic,
            traces.iter().map(Trace::steps).max().unwrap_or(0),
        ),
        false => options.templates.clone(),
    };
    // The batch unrolls lassos for as far back as its roots look.
    let mut roots = propositions.atoms.clone();
    for template in templates.iter().filter(|_| logic == Logic::Ltl) {
        roots.push(template.instance(formulas, &vec![propositions.atoms[0]; template.holes.len()]));
    }
    let batch = Batch::new(formulas, &roots, traces)?;
    let rows = propositions.atoms.par_iter().map(|&atom| batch.row(formulas, atom)).collect();
    let world = World::new(batch.layout().clone(), rows);
    drop(batch);
    // Too many signals are refused before any costs a random trace.
    let instances = templates.iter().map(|it| Instances::new(it, formulas, &propositions, &world));
    let instances: Vec<_> = instances.collect::<Result<_, _>>()?;
    let mut states = States::find(formulas, &propositions, &world);
    // A user's templates may well be about which signals exclude each other.
    states.retain(|it| options.templates.is_empty() || it.atoms.len() == propositions.atoms.len());
    let chance = Chance::new(&world, &propositions, &states, options.seed);

    let mut report = Report { logic, ..Report::default() };
    let (mut found, mut flukes) = (Vec::new(), TIER_SHARES.map(|_| Vec::new()));
    for (at, (template, instances)) in templates.iter().zip(instances).enumerate() {
        if !chance.can_judge(template) {
            continue;
        }
        let surprises = chance.of(template);
        // `None` if it does not hold, and then `None` if it is not telling.
        let test = |binding: Vec<usize>| {
            let tally = instances.on.tally(&binding, options.confidence)?;
            let mut surprise = surprises.given(&binding, Some(&tally));
            if surprise >= LEAST_SURPRISE && template.tier() == 2 {
                surprise = surprise.min(surprises.given_the_others(&binding, &tally));
            }
            let is_telling = surprise >= LEAST_SURPRISE && !instances.is_vacuous(&binding, &tally);
            let Tally { support, exceptions, .. } = tally;
            Some(is_telling.then_some(Found {
                template: at,
                binding,
                support,
                exceptions,
                surprise,
            }))
        };
        for chunk in instances.chunks().take_while(|_| !inquiry.has_spent(EVALUATING_SHARE)) {
            let tested: Vec<_> =
                chunk.into_par_iter().filter_map(|it| instances.binding(it)).map(test).collect();
            report.instances += tested.len();
            report.holding += tested.iter().flatten().count();
            found.extend(tested.into_iter().flatten().flatten());
        }
        if !inquiry.has_spent(EVALUATING_SHARE) {
            flukes[template.tier()].extend(surprises.sample(&instances));
        }
    }
    let cut_short = inquiry.has_spent(EVALUATING_SHARE);
    let shares = if options.templates.is_empty() { TIER_SHARES } else { [1.0; 3] };
    let threshold = |(flukes, share)| chance::threshold(flukes, options.chance * share);
    let thresholds: Vec<f64> = flukes.into_iter().zip(shares).map(threshold).collect();
    found.retain(|it| it.surprise >= thresholds[templates[it.template].tier()]);
    report.telling = found.len();

    let selector = select::Selector {
        templates: &templates,
        propositions: &propositions,
        states: &states,
        steps: traces.iter().map(Trace::steps).sum::<u64>() as usize,
        logic,
        inquiry,
    };
    (report.proposals, report.is_full) = selector.select(formulas, found, options.limit);
    report.limit =
        inquiry.time().filter(|_| cut_short || inquiry.expired().is_some()).map(Limit::Time);
    Ok(report)
}
