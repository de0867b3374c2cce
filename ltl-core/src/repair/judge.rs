//! The one evaluation that all searches share.
//!
//! A candidate meets a wish if some sampled trace of that wish satisfies it. The sample is drawn
//! around each correction's witnesses, where a repair's new traces must lie.

use rustc_hash::FxHashMap;

use super::edits::Vocabulary;
use super::problem::Problem;
use super::wording::{Genome, VersionId, Wording};
use super::{Options, SEARCHING_SHARE};
use crate::batch::{Batch, Bits, Sampler};
use crate::conflicts::Goals;
use crate::counting::Counter;
use crate::formula::Formula;
use crate::inquiry::Inquiry;
use crate::trace::Trace;

/// About how many traces are sampled for each candidate that may be scored, and at most.
const SAMPLE_PER_EVALUATION: usize = 5;
const MAX_SAMPLE: usize = 8000;

/// Traces are counted over about this many values, and within these lengths.
const COUNTED_VALUES: usize = 24;
const COUNTED_STEPS: std::ops::RangeInclusive<usize> = 2..=6;

/// With more atoms, only the requirements that can change are counted.
const MAX_COUNTED_ATOMS: usize = 12;

/// How many near misses the solver is asked about.
const REFINEMENTS: usize = 80;

/// The four objectives. More is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// Whether it is consistent and keeps the assertions, examples and possibilities that hold now.
    pub consistent: bool,
    /// The share of the unmet wishes that it meets.
    pub resolved: f64,
    /// One less the requirements' edit distance in tokens over the longer length.
    pub syntactic: f64,
    /// The bounded model count of both specs over that of either.
    pub semantic: f64,
}

impl Score {
    /// Both similarities together.
    pub fn merit(&self) -> f64 {
        self.syntactic + self.semantic
    }

    pub(super) fn objectives(&self) -> [f64; 4] {
        [f64::from(u8::from(self.consistent)), self.resolved, self.syntactic, self.semantic]
    }
}

/// Whether `first` is nowhere less than `second`, and somewhere more.
pub(super) fn dominates(first: &[f64], second: &[f64]) -> bool {
    first != second && first.iter().zip(second).all(|(a, b)| a >= b)
}

pub(super) struct Judge<'a> {
    pub problem: Problem,
    pub wording: Wording,
    pub vocabulary: Vocabulary,
    pub inquiry: &'a Inquiry,
    /// Each candidate that was scored, in order.
    pub scored: Vec<(Genome, Score)>,
    pub evaluations: usize,
    places: FxHashMap<Genome, usize>,
    /// The assumptions and fixed requirements that share a signal with what can change.
    context: Formula,
    sampler: Sampler,
    traces: Vec<Trace>,
    sample: Sample,
    counter: Option<(Counter, Vec<Formula>)>,
}

/// Which traces satisfy what.
#[derive(Default)]
struct Sample {
    batch: Batch,
    context: Bits,
    wishes: Vec<Bits>,
    banned: Bits,
    versions: FxHashMap<VersionId, Bits>,
}

impl<'a> Judge<'a> {
    pub fn new(
        problem: Problem,
        mut wording: Wording,
        options: &Options,
        inquiry: &'a Inquiry,
    ) -> Self {
        let vocabulary = Vocabulary::new(&mut wording);
        let (goals, formulas) = (&problem.goals, &mut wording.formulas);
        let signals = formulas.support(&wording.atoms);
        let mut near = goals.conjuncts(|it| !problem.editable.contains(&it), &[]);
        near.retain(|&it| {
            formulas.support(&[it]).iter().any(|it| signals.binary_search(it).is_ok())
        });
        let context = formulas.all(near);

        let editable = goals.requirements.iter().filter(|it| problem.editable.contains(&it.0));
        let mut roots: Vec<Formula> =
            editable.map(|it| it.1).chain(wording.atoms.clone()).collect();
        let few = formulas.atoms(&[&roots[..], &[context]].concat()).len() <= MAX_COUNTED_ATOMS;
        let counted = if few { vec![context] } else { Vec::new() };
        roots.extend(&counted);
        let most = (COUNTED_VALUES / formulas.atoms(&roots).len().max(1))
            .clamp(*COUNTED_STEPS.start(), *COUNTED_STEPS.end());
        let counter = (1..=most).rev().find_map(|steps| {
            let mut counter = Counter::new(formulas, &roots, goals.logic, steps)?;
            counter
                .overlap(formulas, &counted, &roots[..wording.slots])
                .map(|_| (counter, counted.clone()))
        });

        roots.extend(
            problem.wishes.iter().map(|it| it.1).chain(problem.bans.clone()).chain([context]),
        );
        let sampler = Sampler::new(formulas, &roots, goals.logic, options.seed);
        let (scored, places, traces, sample) = Default::default();
        let evaluations = options.evaluations;
        let mut this = Self {
            problem,
            wording,
            vocabulary,
            inquiry,
            scored,
            evaluations,
            places,
            context,
            sampler,
            traces,
            sample,
            counter,
        };
        this.draw();
        this
    }

    fn draw(&mut self) {
        let Self { problem, wording: Wording { formulas, .. }, sampler, context, .. } = self;
        let sorts = problem.corrections.len() * (problem.wishes.len() + problem.bans.len());
        let each = (MAX_SAMPLE.min(self.evaluations.saturating_mul(SAMPLE_PER_EVALUATION)) / sorts)
            .max(12);
        for correction in &problem.corrections {
            let is_kept = |it: &&(usize, _)| {
                problem.editable.contains(&it.0) && !correction.dropped.contains(&it.0)
            };
            let kept: Vec<Formula> =
                problem.goals.requirements.iter().filter(is_kept).map(|it| it.1).collect();
            let rest = formulas.all(kept.into_iter().chain([*context]));
            let wishes = problem
                .wishes
                .iter()
                .map(|it| it.1)
                .zip(correction.witnesses.iter().cloned().map(Some));
            for (goal, seed) in wishes.chain(problem.bans.iter().map(|&ban| (ban, None))) {
                let goal = formulas.and(rest, goal);
                let each = if self.inquiry.has_spent(SEARCHING_SHARE / 2.0) { 1 } else { each };
                let seed = seed.or_else(|| {
                    self.inquiry.quick_witness(formulas, problem.goals.logic, &[goal]).ok()?
                });
                self.traces.extend(
                    seed.iter().flat_map(|it| {
                        sampler.wander(formulas, goal, std::slice::from_ref(it), each)
                    }),
                );
            }
        }
        self.resample();
    }

    fn resample(&mut self) {
        let Self { problem, wording, .. } = self;
        let banned = wording.formulas.any(problem.bans.clone());
        let wishes = problem.wishes.iter().map(|it| it.1);
        let originals = wording.versions[..wording.slots].iter().map(|it| it.formula);
        let roots: Vec<Formula> =
            wishes.clone().chain(originals).chain([banned, self.context]).collect();
        let formulas = &wording.formulas;
        let batch = Batch::new(formulas, &roots, &self.traces).or_else(|_| {
            self.traces.clear();
            Batch::new(formulas, &roots, &self.traces)
        });
        let batch = batch.expect("a batch of no traces is never too long");
        self.sample = Sample {
            context: batch.verdicts(formulas, self.context),
            wishes: wishes.map(|wish| batch.verdicts(formulas, wish)).collect(),
            banned: batch.verdicts(formulas, banned),
            versions: FxHashMap::default(),
            batch,
        };
    }

    pub fn bound(&self) -> usize {
        self.counter.as_ref().map_or(0, |(counter, _)| counter.steps)
    }

    pub fn candidates(&self) -> usize {
        self.scored.len().max(self.wording.versions.len() - self.wording.slots)
    }

    pub fn is_spent(&self) -> bool {
        self.scored.len() >= self.evaluations || self.inquiry.has_spent(SEARCHING_SHARE)
    }

    /// The sampled traces that the candidate allows.
    pub fn allowed(&mut self, genome: &Genome) -> Bits {
        let Self { sample: Sample { batch, context, versions, .. }, wording, .. } = self;
        genome.iter().fold(context.clone(), |all, &id| {
            let verdicts = || batch.verdicts(&wording.formulas, wording.versions[id].formula);
            &all & versions.entry(id).or_insert_with(verdicts)
        })
    }

    /// A sampled trace of the wish at this index that is among `allowed`, the shortest of a few.
    pub fn witness(&self, wish: usize, allowed: &Bits) -> Option<&Trace> {
        let both = allowed & &self.sample.wishes[wish];
        both.members().take(64).map(|at| &self.traces[at]).min_by_key(|trace| trace.steps())
    }

    /// How many wishes no trace among `allowed` meets.
    pub fn missed(&self, allowed: &Bits) -> usize {
        self.sample.wishes.iter().filter(|wish| !allowed.meets(wish)).count()
    }

    pub fn breaks_a_ban(&self, allowed: &Bits) -> bool {
        allowed.meets(&self.sample.banned)
    }

    /// Whether it is consistent, and the share of wishes that it resolves.
    fn screen(&mut self, genome: &Genome) -> (bool, f64) {
        let allowed = self.allowed(genome);
        let wishes = self.problem.wishes.iter().zip(&self.sample.wishes);
        let (mut consistent, mut resolved, mut unmet) =
            (allowed.any() && !self.breaks_a_ban(&allowed), 0, 0);
        for (&(.., was_met), traces) in wishes {
            consistent &= !was_met || allowed.meets(traces);
            unmet += u32::from(!was_met);
            resolved += u32::from(!was_met && allowed.meets(traces));
        }
        (consistent, f64::from(resolved) / f64::from(unmet))
    }

    pub fn syntactic(&self, genome: &Genome) -> f64 {
        let Wording { versions, slots, fixed_tokens, .. } = &self.wording;
        let before: usize = versions[..*slots].iter().map(|it| it.tokens).sum();
        let after: usize = genome.iter().map(|&id| versions[id].tokens).sum();
        let distance: usize = genome.iter().map(|&id| versions[id].distance).sum();
        (1.0 - distance as f64 / (before.max(after) + fixed_tokens) as f64).max(0.0)
    }

    pub fn score(&mut self, genome: &Genome) -> Score {
        if let Some(&known) = self.places.get(genome) {
            return self.scored[known].1;
        }
        let (consistent, resolved) = self.screen(genome);
        let Wording { versions, formulas, slots, .. } = &self.wording;
        let semantic = self.counter.as_mut().and_then(|(counter, context)| {
            // What is unchanged comes first, so that its diagram is found again.
            let (same, changed): (Vec<usize>, Vec<usize>) =
                (0..*slots).partition(|&slot| genome[slot] == slot);
            let side = |of: &dyn Fn(usize) -> VersionId| {
                let slots = same.iter().chain(&changed).map(|&slot| versions[of(slot)].formula);
                context.iter().copied().chain(slots).collect::<Vec<_>>()
            };
            let (both, either) =
                counter.overlap(formulas, &side(&|slot| slot), &side(&|slot| genome[slot]))?;
            (either > 0.0).then(|| both / either)
        });
        let score = Score {
            consistent,
            resolved,
            syntactic: self.syntactic(genome),
            semantic: semantic.unwrap_or(0.0),
        };
        self.places.insert(genome.clone(), self.scored.len());
        self.scored.push((genome.clone(), score));
        score
    }

    /// The spec as the candidate has it.
    pub fn goals(&self, genome: &Genome) -> Goals {
        let mut goals = self.problem.goals.clone();
        goals.requirements.retain_mut(|(place, formula)| {
            let Ok(slot) = self.problem.editable.binary_search(place) else { return true };
            let version = &self.wording.versions[genome[slot]];
            *formula = version.formula;
            !version.is_dropped()
        });
        goals
    }

    /// Asks the solver for the traces that the best near misses lack, and scores all again.
    pub fn refine(&mut self) {
        let mut misses: Vec<_> = self
            .scored
            .iter()
            .filter(|it| it.1.consistent && it.1.resolved < 1.0)
            .cloned()
            .collect();
        let promise = |score: &Score| 2.0 * score.resolved + score.syntactic + score.semantic;
        misses.sort_by(|a, b| promise(&b.1).total_cmp(&promise(&a.1)));
        let mut found = Vec::new();
        for (genome, _) in misses.iter().take(REFINEMENTS) {
            let (allowed, goals) = (self.allowed(genome), self.goals(genome));
            let lacking = self
                .problem
                .wishes
                .iter()
                .zip(&self.sample.wishes)
                .filter(|it| !allowed.meets(it.1));
            found.extend(lacking.map_while(|(wish, _)| {
                let query = goals.conjuncts(|_| true, &[wish.1]);
                self.inquiry.quick_witness(&self.wording.formulas, goals.logic, &query).ok()?
            }));
        }
        if !found.is_empty() {
            self.traces.extend(self.sampler.wander(
                &self.wording.formulas,
                self.context,
                &found,
                0,
            ));
            self.resample();
            for at in 0..self.scored.len() {
                let (consistent, resolved) = self.screen(&self.scored[at].0.clone());
                self.scored[at].1 = Score { consistent, resolved, ..self.scored[at].1 };
            }
        }
    }
}
