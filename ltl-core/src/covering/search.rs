//! Builds an array a row at a time, and then shrinks it by local search.
//!
//! Growth is greedy, as in AETG (Cohen, Dalal, Fredman and Patton, 1997). Shrinking drops a row and
//! rewrites others until all is covered again, as in TCA (Lin and others, 2015), except that a
//! combination weighs more the more often it is found uncovered. Every row is allowed at all times.
//! Only integers and 32-bit draws are used, so the result is the same on every machine.

use fastrand::Rng;

use super::goals::Goals;
use super::model::Rules;
use super::tuples::{Block, Tuples};
use super::{Error, Row};

/// The work that shrinking may do in all, and without dropping a row. A unit is one combination
/// looked up.
const MAX_WORK: u64 = 200_000_000;
const MAX_PATIENCE: u64 = 30_000_000;
const PATIENCE_PER_TUPLE: u64 = 10_000;

/// For how many steps a changed entry stays.
const TENURE: u64 = 2;

/// What a combination is worth at first. It gains 1 each time it is covered at a loss.
const WEIGHT: u32 = 10;

/// How many rows are compared when one is dropped, or rewritten in several places.
const SAMPLE: usize = 32;

#[derive(Clone, Copy)]
struct Tally {
    /// How many rows have the combination.
    rows: u32,
    /// What it is worth; 0 if it is not wanted.
    weight: u32,
    /// Its index in [`Search::uncovered`], while it is there.
    place: u32,
}

pub(super) struct Search<'a> {
    rules: Rules<'a>,
    tuples: &'a Tuples,
    goals: Goals,
    rows: Vec<Row>,
    /// By factor and value: the set of rows that have it, as bits.
    holders: Vec<Vec<Vec<u64>>>,
    /// By row and factor: the step from which the entry may change again.
    thaws: Vec<Vec<u64>>,
    tallies: Vec<Tally>,
    uncovered: Vec<u32>,
    rng: Rng,
    step: u64,
    work: u64,
}

impl<'a> Search<'a> {
    pub fn new(rules: Rules<'a>, tuples: &'a Tuples, goals: Goals, seed: u64) -> Self {
        let tally =
            |&wanted: &bool| Tally { rows: 0, weight: WEIGHT * u32::from(wanted), place: 0 };
        let mut this = Self {
            holders: rules.model.factors.iter().map(|it| vec![Vec::new(); it.levels()]).collect(),
            tallies: goals.wanted.iter().map(tally).collect(),
            rules,
            tuples,
            goals,
            rows: Vec::new(),
            thaws: Vec::new(),
            uncovered: Vec::new(),
            rng: Rng::with_seed(seed),
            step: 0,
            work: 0,
        };
        (0..tuples.len).for_each(|goal| this.list(goal));
        this
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Adds rows until all is covered. Gives the combinations that no allowed row has.
    pub fn grow(&mut self) -> Result<Vec<usize>, Error> {
        let factors = &self.rules.model.factors;
        let mut missed = Vec::new();
        let mut near = vec![0; factors.len()];
        let mut blocks: Vec<_> = self.tuples.blocks.iter().collect();
        blocks.sort_by_key(|block| std::cmp::Reverse(block.len));
        for goal in blocks.into_iter().flat_map(|block| block.offset..block.offset + block.len) {
            if self.tallies[goal].rows > 0 || self.tallies[goal].weight == 0 {
                continue;
            }
            let mut fixed = self.tuples.tuple(goal);
            let found = self.rules.force(&fixed, &mut near);
            // Where rows are avoided, one of those covers whatever is missed.
            if !(if self.rules.avoided.is_empty() { found? } else { found == Ok(true) }) {
                self.waive(goal);
                missed.push(goal);
                continue;
            }
            let row = self.rows.len();
            self.add(near.clone());
            let mut free: Vec<usize> = (0..factors.len()).collect();
            free.retain(|&factor| fixed.iter().all(|&(known, _)| known != factor));
            free.sort_by_cached_key(|_| self.rng.u32(..));
            for factor in free {
                let mut best = Best::default();
                for value in 0..factors[factor].levels() {
                    fixed.push((factor, value));
                    self.consider(row, &fixed, &mut best);
                    fixed.pop();
                }
                self.apply(best);
                fixed.push((factor, self.rows[row][factor]));
            }
            near.clone_from(&self.rows[row]);
        }
        Ok(missed)
    }

    /// The fewest rows that were found to cover all.
    pub fn shrink(mut self) -> Vec<Row> {
        let wanted = |block: &Block| {
            self.tallies[block.offset..][..block.len].iter().filter(|it| it.weight > 0).count()
        };
        let least = self.tuples.blocks.iter().map(wanted).max().unwrap_or(0);
        let patience = MAX_PATIENCE.min(self.tuples.len as u64 * PATIENCE_PER_TUPLE);
        for row in (0..self.rows.len()).rev() {
            if self.loss(row) == 0 {
                self.remove(row);
            }
        }
        self.work = 0;
        // Copying many rows costs more than dropping one, so the last full cover is kept in step.
        let mut best = self.rows.clone();
        while self.rows.len() > least.max(1) {
            let some: Vec<usize> = (0..SAMPLE).map(|_| self.draw(self.rows.len())).collect();
            let dropped = some.into_iter().min_by_key(|&row| self.loss(row)).unwrap_or(0);
            self.remove(dropped);
            let mut rewritten = Vec::new();
            let limit = MAX_WORK.min(self.work + patience);
            while !self.uncovered.is_empty() {
                if self.work > limit {
                    return best;
                }
                rewritten.extend(self.improve());
            }
            best.swap_remove(dropped);
            rewritten.into_iter().for_each(|row| best[row].clone_from(&self.rows[row]));
        }
        best
    }

    /// Covers one uncovered combination at the least cost. Gives the row that changed.
    fn improve(&mut self) -> Option<usize> {
        self.step += 1;
        self.work += 20;
        let drawn = self.draw(self.uncovered.len());
        let goal = self.uncovered[drawn] as usize;
        let tuple = self.tuples.tuple(goal);
        let mut best = Best::default();
        for turns in 0..self.goals.cycle {
            let tuple = self.goals.turned(&tuple, turns);
            for &(factor, value) in &tuple {
                for word in 0..self.rows.len().div_ceil(64) {
                    let others = tuple.iter().filter(|other| other.0 != factor);
                    let bits = |(factor, value): (usize, usize)| self.holders[factor][value][word];
                    let mut near = others.fold(!bits((factor, value)), |near, &it| near & bits(it));
                    self.work += 1;
                    while near != 0 {
                        let row = word * 64 + near.trailing_zeros() as usize;
                        near &= near - 1;
                        if self.thaws.get(row).is_some_and(|thaws| thaws[factor] <= self.step) {
                            self.consider(row, &tuple, &mut best);
                        }
                    }
                }
            }
        }
        if best.change.is_none() || self.draw(1000) == 0 {
            for _ in 0..SAMPLE {
                let row = self.draw(self.rows.len());
                self.consider(row, &tuple, &mut best);
            }
        }
        if best.gain <= 0 {
            self.tallies[goal].weight += 1;
        }
        self.apply(best)
    }

    /// Offers `best` the change that gives `row` the `fixed` values.
    fn consider(&mut self, row: usize, fixed: &[(usize, usize)], best: &mut Best) {
        let (old, new) = (&self.rows[row], &mut best.scratch);
        new.clone_from(old);
        self.work += 2 + self.rules.model.excluded.len() as u64;
        match self.rules.force(fixed, new) {
            Ok(true) => {}
            Ok(false) => return,
            Err(_) => return self.work += MAX_PATIENCE,
        }
        let mut gain = 0;
        self.work += differences(self.tuples, old, new, |lost, won| {
            let (lost, won) = (self.goals.leaders[lost], self.goals.leaders[won]);
            if lost != won {
                let (lost, won) = (self.tallies[lost as usize], self.tallies[won as usize]);
                gain += i64::from(won.weight) * i64::from(won.rows == 0);
                gain -= i64::from(lost.weight) * i64::from(lost.rows == 1);
            }
        });
        if best.change.is_none() || gain > best.gain {
            (best.gain, best.ties) = (gain, 0);
        }
        if gain == best.gain {
            best.ties += 1;
            if self.rng.u32(..best.ties) == 0 {
                best.change = Some((row, best.scratch.clone()));
            }
        }
    }

    fn apply(&mut self, best: Best) -> Option<usize> {
        let (row, new) = best.change?;
        let old = std::mem::take(&mut self.rows[row]);
        self.work += differences(self.tuples, &old, &new, |lost, won| {
            self.count(won);
            self.discount(lost);
        });
        for factor in (0..new.len()).filter(|&factor| old[factor] != new[factor]) {
            self.toggle(row, factor, old[factor]);
            self.toggle(row, factor, new[factor]);
            self.thaws[row][factor] = self.step + TENURE;
        }
        self.rows[row] = new;
        Some(row)
    }

    pub fn add(&mut self, row: Row) {
        let words = self.rows.len() / 64 + 1;
        if self.rows.len().is_multiple_of(64) {
            self.holders.iter_mut().flatten().for_each(|bits| bits.resize(words, 0));
        }
        self.tuples.of(&row).for_each(|tuple| self.count(tuple));
        (0..row.len()).for_each(|factor| self.toggle(self.rows.len(), factor, row[factor]));
        self.thaws.push(vec![0; row.len()]);
        self.rows.push(row);
    }

    /// The last row takes its place.
    fn remove(&mut self, row: usize) {
        let last = self.rows.len() - 1;
        for factor in 0..self.holders.len() {
            self.toggle(row, factor, self.rows[row][factor]);
            self.toggle(last, factor, self.rows[last][factor]);
            self.toggle(row, factor, self.rows[last][factor]);
        }
        self.thaws.swap_remove(row);
        let removed = self.rows.swap_remove(row);
        self.tuples.of(&removed).for_each(|tuple| self.discount(tuple));
    }

    /// The combination need not appear after all.
    pub fn waive(&mut self, goal: usize) {
        if self.tallies[goal].rows == 0 {
            self.unlist(goal);
        }
        self.tallies[goal].weight = 0;
    }

    /// How many wanted combinations only `row` has.
    fn loss(&mut self, row: usize) -> usize {
        self.work += self.tuples.blocks.len() as u64;
        let tally = |tuple: usize| self.tallies[self.goals.leaders[tuple] as usize];
        self.tuples
            .of(&self.rows[row])
            .map(tally)
            .filter(|it| it.rows == 1 && it.weight > 0)
            .count()
    }

    fn toggle(&mut self, row: usize, factor: usize, value: usize) {
        self.holders[factor][value][row / 64] ^= 1 << (row % 64);
    }

    fn count(&mut self, tuple: usize) {
        let goal = self.goals.leaders[tuple] as usize;
        self.tallies[goal].rows += 1;
        if self.tallies[goal].rows == 1 {
            self.unlist(goal);
        }
    }

    fn discount(&mut self, tuple: usize) {
        let goal = self.goals.leaders[tuple] as usize;
        self.tallies[goal].rows -= 1;
        if self.tallies[goal].rows == 0 {
            self.list(goal);
        }
    }

    fn list(&mut self, goal: usize) {
        if self.tallies[goal].weight > 0 {
            self.tallies[goal].place = self.uncovered.len() as u32;
            self.uncovered.push(goal as u32);
        }
    }

    fn unlist(&mut self, goal: usize) {
        let Tally { weight, place, .. } = self.tallies[goal];
        if weight > 0 {
            self.uncovered.swap_remove(place as usize);
            if let Some(&moved) = self.uncovered.get(place as usize) {
                self.tallies[moved as usize].place = place;
            }
        }
    }

    fn draw(&mut self, below: usize) -> usize {
        self.rng.u32(..below as u32) as usize
    }
}

/// The best change so far, with ties broken at random.
#[derive(Default)]
struct Best {
    change: Option<(usize, Row)>,
    gain: i64,
    ties: u32,
    scratch: Row,
}

/// Calls `visit` with each combination that `old` has and the one that `new` has in its place.
/// Gives the work done.
fn differences(
    tuples: &Tuples,
    old: &[usize],
    new: &[usize],
    mut visit: impl FnMut(usize, usize),
) -> u64 {
    let changed = || (0..old.len()).filter(|&factor| old[factor] != new[factor]);
    let alone = changed().count() == 1;
    let mut work = 0;
    for factor in changed() {
        work += tuples.blocks_of[factor].len() as u64;
        for &(block, stride) in &tuples.blocks_of[factor] {
            let block = &tuples.blocks[block];
            let lost = block.number(old);
            if alone {
                visit(lost, lost + new[factor] * stride - old[factor] * stride);
            } else if block.strides.iter().all(|&(it, _)| it >= factor || old[it] == new[it]) {
                visit(lost, block.number(new));
            }
        }
    }
    work
}
