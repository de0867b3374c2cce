//! Factors, the rows that are excluded, and the search for a row that is not.

use rustc_hash::FxHashSet;

use super::{Error, MAX_STRENGTH, MAX_TUPLES, Row};

/// How many assignments the search for one row may try.
const MAX_TRIES: usize = 1 << 18;

/// A column of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Factor {
    /// How many values it has.
    pub size: usize,
    /// Whether it may also be unused, which a row shows as the value `size`. A combination counts
    /// only where all its factors are used.
    pub optional: bool,
}

impl Factor {
    /// How many different entries its column can have.
    pub fn levels(self) -> usize {
        self.size + usize::from(self.optional)
    }
}

/// The rows in which each of some factors has one of some values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region(pub Vec<(usize, Vec<usize>)>);

impl Region {
    /// Whether `row` is one of them.
    pub fn contains(&self, row: &[usize]) -> bool {
        self.0.iter().all(|(factor, values)| row.get(*factor).is_some_and(|it| values.contains(it)))
    }
}

/// Which rows there are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    /// The columns.
    pub factors: Vec<Factor>,
    /// No row lies in any of these.
    pub excluded: Vec<Region>,
}

impl Model {
    /// Factors of these sizes, all always used, with nothing excluded.
    pub fn new(sizes: impl IntoIterator<Item = usize>) -> Self {
        let factors = sizes.into_iter().map(|size| Factor { size, optional: false }).collect();
        Self { factors, excluded: Vec::new() }
    }

    /// Whether `row` is one of its rows.
    pub fn allows(&self, row: &[usize]) -> bool {
        row.len() == self.factors.len()
            && row.iter().zip(&self.factors).all(|(&value, factor)| value < factor.levels())
            && !self.excluded.iter().any(|region| region.contains(row))
    }

    /// Every row, in rising order.
    pub fn rows(&self) -> Result<Vec<Row>, Error> {
        let levels = self.factors.iter().map(|factor| factor.levels());
        let count = levels.clone().fold(1, usize::saturating_mul);
        if count > MAX_TUPLES {
            return Err(Error::TooLarge);
        }
        let row = |mut number: usize| {
            let mut row: Row = levels.clone().collect();
            row.iter_mut().rev().for_each(|it| (*it, number) = (number % *it, number / *it));
            row
        };
        let rows: Vec<Row> = (0..count).map(row).filter(|row| self.allows(row)).collect();
        if rows.is_empty() { Err(Error::NoRows) } else { Ok(rows) }
    }

    /// A row that has the `fixed` values and is otherwise much like `near`, if there is one.
    pub(crate) fn row_with(
        &self,
        fixed: &[(usize, usize)],
        near: &[usize],
    ) -> Result<Option<Row>, Error> {
        let mut row = near.to_vec();
        let found = Rules { model: self, avoided: &FxHashSet::default() }.force(fixed, &mut row)?;
        Ok(found.then_some(row))
    }

    /// Whether any values go together.
    pub(super) fn is_free(&self) -> bool {
        self.excluded.is_empty() && self.factors.iter().all(|factor| !factor.optional)
    }

    /// The factors that have a choice; the first, if none has.
    pub(super) fn varying(&self) -> Vec<usize> {
        let all = 0..self.factors.len();
        let varying: Vec<_> = all.filter(|&factor| self.factors[factor].levels() > 1).collect();
        if varying.is_empty() { vec![0] } else { varying }
    }

    /// The sets of factors whose combinations count, largest first. Where factors are optional, a
    /// row may use fewer than `strength`, so smaller sets count too.
    pub(super) fn factor_sets(&self, strength: usize) -> Result<Vec<Vec<usize>>, Error> {
        if !(1..=MAX_STRENGTH).contains(&strength) {
            return Err(Error::Strength);
        }
        if self.factors.is_empty() || self.factors.iter().any(|factor| factor.levels() == 0) {
            return Err(Error::NoRows);
        }
        let varying = self.varying();
        let largest = strength.min(varying.len());
        let smallest = if self.factors.iter().any(|factor| factor.optional) { 1 } else { largest };
        let (mut sets, mut room) = (Vec::new(), MAX_TUPLES);
        for size in (smallest..=largest).rev() {
            let mut places: Vec<usize> = (0..size).collect();
            loop {
                let set: Vec<usize> = places.iter().map(|&place| varying[place]).collect();
                let levels = set.iter().map(|&factor| self.factors[factor].levels());
                let tuples = levels.fold(1, usize::saturating_mul);
                room = room.checked_sub(tuples).ok_or(Error::TooLarge)?;
                sets.push(set);
                let Some(moved) = (0..size).rfind(|&i| places[i] + size - i < varying.len()) else {
                    break;
                };
                let from = places[moved] + 1;
                places.splice(moved.., from..from + size - moved);
            }
        }
        Ok(sets)
    }
}

/// A model, less some single rows.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub model: &'a Model,
    pub avoided: &'a FxHashSet<Row>,
}

/// A point in the search where some factor had to change.
struct Branch {
    untried: Vec<(usize, usize)>,
    /// The factor that is changed now, and its value before.
    undo: Option<(usize, usize)>,
    /// Whether every other value of each factor is tried. If so, a factor that is done with need
    /// not change further down, and these are such factors.
    spent: Option<Vec<usize>>,
}

impl Rules<'_> {
    pub fn allow(&self, row: &[usize]) -> bool {
        !self.model.excluded.iter().any(|region| region.contains(row))
            && !self.avoided.contains(row)
    }

    /// Gives `row` the `fixed` values and changes others until it is allowed; false if none is.
    ///
    /// A row leaves a region only if one of the region's factors leaves its values, so branching
    /// on those misses nothing. A factor changes once on each path, so the search ends.
    pub fn force(&self, fixed: &[(usize, usize)], row: &mut [usize]) -> Result<bool, Error> {
        for &(factor, value) in fixed {
            row[factor] = value;
        }
        if self.allow(row) {
            return Ok(true);
        }
        let mut settled = vec![false; row.len()];
        for &(factor, _) in fixed {
            settled[factor] = true;
        }
        let mut path = Vec::new();
        for _ in 0..MAX_TRIES {
            let Some(branch) = self.ways_out(row, &settled) else {
                return Ok(true);
            };
            path.push(branch);
            loop {
                let Some(branch) = path.last_mut() else {
                    return Ok(false);
                };
                if let Some((factor, value)) = branch.undo.take() {
                    (row[factor], settled[factor]) = (value, false);
                    let done = branch.untried.last().is_none_or(|next| next.0 != factor);
                    if let Some(spent) = branch.spent.as_mut().filter(|_| done) {
                        settled[factor] = true;
                        spent.push(factor);
                    }
                }
                if let Some((factor, value)) = branch.untried.pop() {
                    branch.undo = Some((factor, row[factor]));
                    (row[factor], settled[factor]) = (value, true);
                    break;
                }
                branch.spent.iter().flatten().for_each(|&factor| settled[factor] = false);
                path.pop();
            }
        }
        Err(Error::Entangled)
    }

    /// The changes that would lift the objection to `row` that has the fewest, if there is any.
    fn ways_out(&self, row: &[usize], settled: &[bool]) -> Option<Branch> {
        let others = |factor: usize, values: &[usize]| {
            let levels = if settled[factor] { 0 } else { self.model.factors[factor].levels() };
            let others = (0..levels).rev().filter(|value| !values.contains(value));
            others.map(|value| (factor, value)).collect::<Vec<_>>()
        };
        let regions = self.model.excluded.iter().filter(|region| region.contains(row));
        let ways = regions.map(|region| region.0.iter().flat_map(|(f, values)| others(*f, values)));
        if let Some(untried) = ways.map(Vec::from_iter).min_by_key(Vec::len) {
            return Some(Branch { untried, undo: None, spent: None });
        }
        self.avoided.contains(row).then(|| {
            let untried = (0..row.len()).flat_map(|factor| others(factor, &[row[factor]]));
            Branch { untried: untried.collect(), undo: None, spent: Some(Vec::new()) }
        })
    }
}
