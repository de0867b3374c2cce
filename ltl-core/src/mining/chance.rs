//! How surprising it is that an instance holds, by how it does on traces made at random.
//!
//! An instance over several signals is tried on traces in which each signal comes and goes as it
//! does in the recording, but by itself. One over a single signal is tried on traces in which that
//! signal's steps are independent too. A pattern over three signals must also be a surprise with only
//! one of them random, or else a rule about two would bring along one for every third.
//! A surprise is the negated logarithm of a p-value.

use std::collections::BTreeMap;

use fastrand::Rng;
use rayon::prelude::*;

use super::Template;
use super::instances::{Evaluator, Instances, Tally, World};
use super::propositions::Propositions;
use super::states::States;
use crate::batch::{Bits, Layout, Operators};
use crate::formula::SignalId;

/// Whatever else is known, an instance that holds once in eight tries by chance is not proposed.
pub(super) const LEAST_SURPRISE: f64 = 2.0;

/// The random traces are copies of the recorded ones' shapes, with about this many words in all.
const WORDS: usize = 256;

/// How many instances of each template show what chance does for it.
const SAMPLE: usize = 400;

pub(super) struct Chance<'a> {
    recorded: &'a World,
    copies: usize,
    /// With independent steps, and with the recorded run lengths. The second has the recorded atoms
    /// too, after its own.
    worlds: [World; 2],
    /// By atom. Those with one source are drawn together, since they exclude each other.
    sources: Vec<SignalId>,
}

impl<'a> Chance<'a> {
    pub fn new(
        recorded: &'a World,
        propositions: &Propositions,
        states: &[States],
        seed: u64,
    ) -> Self {
        let atoms: Vec<&Bits> =
            recorded.literals.iter().step_by(2).take(propositions.atoms.len()).collect();
        let mut sources = propositions.signals.clone();
        for States { atoms, .. } in states {
            atoms.iter().for_each(|&atom| sources[atom] = propositions.signals[atoms[0]]);
        }
        let mut order: Vec<usize> = (0..atoms.len()).collect();
        order.sort_by_key(|&atom| sources[atom]);
        let together: Vec<&[usize]> = order.chunk_by(|&a, &b| sources[a] == sources[b]).collect();

        let copies = (WORDS * 64 / recorded.layout.steps().count()).max(1);
        let layout = recorded.layout.repeated(copies);
        let worlds = [false, true].map(|is_sticky| {
            let draw = |&members: &&[usize]| {
                let rng = Rng::with_seed(
                    Rng::with_seed(seed).u64(..) ^ Rng::with_seed(members[0] as u64).u64(..),
                );
                let rows: Vec<&Bits> = members.iter().map(|&atom| atoms[atom]).collect();
                let drawn = Source::new(&recorded.layout, &rows, is_sticky).draw(&layout, rng);
                members.iter().copied().zip(drawn).collect::<Vec<_>>()
            };
            let drawn: BTreeMap<usize, Bits> = together.par_iter().flat_map_iter(draw).collect();
            let mut rows: Vec<Bits> = drawn.into_values().collect();
            rows.extend(
                atoms.iter().filter(|_| is_sticky).map(|row| recorded.layout.repeat(row, &layout)),
            );
            World::new(layout.clone(), rows)
        });
        Self { recorded, copies, worlds, sources }
    }

    /// Whether any instance could be a surprise. One that is judged once a trace cannot, on one long trace.
    pub fn can_judge(&self, template: &Template) -> bool {
        let traces = self.recorded.layout.firsts().count() as f64;
        template.body().is_some()
            || traces * (traces * self.copies as f64 + 1.0).ln() >= LEAST_SURPRISE
    }

    pub fn of<'b>(&'b self, template: &'b Template) -> Surprises<'b> {
        Surprises {
            chance: self,
            on: self.worlds.each_ref().map(|world| Evaluator::new(template, world)),
        }
    }
}

/// Some atoms that exclude each other, and the state in which none holds, as a Markov chain.
struct Source {
    /// By state: its weight when the next is chosen, and the chance that it lasts another step.
    states: Vec<(f64, f64)>,
}

impl Source {
    fn new(layout: &Layout, atoms: &[&Bits], is_sticky: bool) -> Self {
        let none = atoms.iter().fold(layout.steps().clone(), |none, atom| &none - atom);
        let steps = layout.steps().count();
        let state = |row: &Bits| {
            let count = row.count() as f64;
            if !is_sticky {
                return (count, count / steps as f64);
            }
            let [stays, leaves] =
                [row, &layout.not(row)].map(|next| (row & &layout.next(next)).count() as f64);
            (count.min(leaves + 0.5), (stays + 0.5) / (stays + leaves + 1.0))
        };
        let mut states: Vec<(f64, f64)> = atoms.iter().copied().chain([&none]).map(state).collect();
        // That a signal never changes is what needs explaining, so it is not taken for granted.
        if !is_sticky && states.iter().filter(|state| state.0 > 0.0).count() == 1 {
            states.fill((1.0, 0.5));
        }
        Self { states }
    }

    fn draw(&self, layout: &Layout, mut rng: Rng) -> Vec<Bits> {
        let (len, total) =
            (layout.steps().len() * 64, self.states.iter().map(|it| it.0).sum::<f64>());
        let scales: Vec<f32> = self.states.iter().map(|it| (1.0 / it.1.ln()) as f32).collect();
        let mut rows = vec![layout.nowhere(); self.states.len()];
        let (mut at, mut state) = (0, usize::MAX);
        while at < len {
            let mut left = rng.f64() * (total - self.states.get(state).map_or(0.0, |it| it.0));
            let mut others = self.states.iter().enumerate().filter(|&(other, _)| other != state);
            let next = others.find(|(_, (weight, _))| {
                left -= weight;
                left < 0.0
            });
            state = next.map_or(state.min(self.states.len() - 1), |(next, _)| next);
            let end =
                len.min((at + 1).saturating_add(((1.0 - rng.f32()).ln() * scales[state]) as usize));
            rows[state].fill(at..end);
            at = end;
        }
        rows.pop();
        rows.iter().map(|row| row & layout.steps()).collect()
    }
}

pub(super) struct Surprises<'a> {
    chance: &'a Chance<'a>,
    on: [Evaluator<'a>; 2],
}

impl Surprises<'_> {
    /// Of its doing as well as in `tally`, or else of its never failing.
    ///
    /// Failing traces tell most when there are many traces, and stretches of failure when they are
    /// long. Each is compared by Chernoff's bound on a binomial tail.
    pub fn given(&self, binding: &[usize], tally: Option<&Tally>) -> f64 {
        let sources = &self.chance.sources;
        let is_joint = binding.iter().any(|it| sources[it / 2] != sources[binding[0] / 2]);
        self.against(&self.on[usize::from(is_joint)], binding, tally)
    }

    /// The least surprise with one of its signals random, and the others as recorded.
    pub fn given_the_others(&self, binding: &[usize], tally: &Tally) -> f64 {
        let sources = &self.chance.sources;
        let with_random = |random: &usize| {
            let shift = |&it: &usize| {
                if sources[it / 2] == sources[random / 2] { it } else { it + 2 * sources.len() }
            };
            self.against(&self.on[1], &binding.iter().map(shift).collect::<Vec<_>>(), Some(tally))
        };
        binding.iter().map(with_random).fold(f64::INFINITY, f64::min)
    }

    fn against(&self, on: &Evaluator<'_>, binding: &[usize], tally: Option<&Tally>) -> f64 {
        let Chance { recorded, copies, .. } = self.chance;
        let [traces_by_chance, stretches_by_chance] = on.damage(binding);
        let [traces, stretches] = tally.map_or([0.0; 2], |tally| tally.damage);
        let (all, copies) = (recorded.layout.firsts().count() as f64, *copies as f64);
        let by_trace = tail(traces, all, traces_by_chance / (all * copies + 1.0));
        let by_stretch = tail(stretches, stretches + stretches_by_chance, 1.0 / (copies + 1.0));
        by_trace.max(by_stretch)
    }

    /// The surprise that some instances would be, each with how many it stands for.
    pub fn sample(&self, instances: &Instances<'_>) -> Vec<(f64, f64)> {
        let (mut rng, size) = (Rng::with_seed(0), instances.count.min(SAMPLE));
        let number = |at| {
            if size == instances.count { at } else { rng.u32(..instances.count as u32) as usize }
        };
        let bindings: Vec<_> =
            (0..size).map(number).filter_map(|it| instances.binding(it)).collect();
        bindings
            .par_iter()
            .map(|it| (self.given(it, None), instances.count as f64 / size as f64))
            .collect()
    }
}

/// The surprise of at most `hits` in `tries` that each hit with this `chance`.
fn tail(hits: f64, tries: f64, chance: f64) -> f64 {
    if hits >= tries * chance {
        return 0.0;
    }
    let term = |count: f64, chance: f64| {
        if count > 0.0 { count * (count / (tries * chance)).ln() } else { 0.0 }
    };
    term(hits, chance) + term(tries - hits, 1.0 - chance)
}

/// The least surprise from which `expected` instances get through by chance. Only those that could
/// be that surprising count, as in Tarone's (1990) form of Bonferroni's correction.
pub(super) fn threshold(mut sample: Vec<(f64, f64)>, expected: f64) -> f64 {
    sample.sort_by(|a, b| b.0.total_cmp(&a.0));
    // A sample can miss a whole stratum of its own size.
    let stratum = sample.iter().map(|it| it.1).fold(1.0, f64::max);
    let mut sum = 0.0;
    let too_many = sample.into_iter().find(|&(surprise, weight)| {
        sum += weight * (-surprise).exp();
        sum > expected
    });
    too_many.map_or(0.0, |(surprise, _)| surprise.next_up()).max((stratum / expected).ln())
}
