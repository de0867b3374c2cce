//! Finds the slot values that make rows fail.
//!
//! A failing row is cut down to the fewest values that no passing row has, and each slot that is
//! left is then widened to its other values that fail too. One array cannot tell a cause from a
//! coincidence, so each guess is tried on a fresh pairwise array of the rows that it names, as in
//! adaptive fault localisation (Zhang and Zhang, 2011). Invariant: no row tried in a cause passed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Space;
use super::space::GROUPS;
use crate::covering::{self, Region, Row};

/// Failing rows that this many causes do not explain are left unexplained.
const MAX_CAUSES: usize = 8;

/// After this many further rows, guesses rest on the rows already tried.
const MAX_PROBES: usize = 4096;

/// How many rows are tried at once. It is fixed so that the result does not depend on the threads.
const CHUNK: usize = 8;

/// Slot values with which every row that was tried fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// The rows that have them.
    pub region: Region,
    /// How many such rows were tried, within the suite and beyond it.
    pub tried: usize,
}

impl Space {
    /// Such as `every row where L is EventualE and R is a condition`.
    pub fn describe(&self, region: &Region) -> String {
        let clause = |(factor, values): &(usize, Vec<usize>)| {
            let (dimension, levels) =
                (&self.dimensions[*factor], self.model.factors[*factor].levels());
            let name = |value: usize| dimension.values.get(value).map_or("unused", String::as_str);
            let list = |values: &[usize]| {
                values.iter().map(|&it| name(it)).collect::<Vec<_>>().join(" or ")
            };
            let others: Vec<usize> = (0..levels).filter(|value| !values.contains(value)).collect();
            let group =
                GROUPS.iter().position(|it| dimension.composite && dimension.named(it) == *values);
            let what = match group.filter(|_| values.len() > 1) {
                Some(group) => ["a condition", "an event"][group].to_owned(),
                None if others.len() + 1 < values.len() => format!("not {}", list(&others)),
                None => list(values),
            };
            format!("{} is {what}", dimension.name)
        };
        match region.0.iter().map(clause).reduce(|all, clause| all + " and " + &clause) {
            Some(clauses) => format!("every row where {clauses}"),
            None => "every row".to_owned(),
        }
    }
}

/// `known` says which rows fail, and `test` finds that out for another, unless it is undecided.
pub(super) fn causes(
    space: &Space,
    known: impl Iterator<Item = (Row, bool)>,
    test: impl Fn(&Row) -> Option<bool> + Sync,
) -> Vec<Cause> {
    let known: BTreeMap<Row, bool> = known.collect();
    let failing: Vec<Row> = known.iter().filter(|it| *it.1).map(|it| it.0.clone()).collect();
    let mut search = Search { space, known, test, probes: 0 };
    let mut regions: Vec<Region> = Vec::new();
    for row in &failing {
        if regions.len() < MAX_CAUSES && !regions.iter().any(|region| region.contains(row)) {
            let region = search.narrowest(row, &failing);
            regions.push(search.widened(region));
        }
    }
    // A row tried for a later cause may have passed in an earlier one.
    for region in &mut regions {
        if let Some(row) =
            failing.iter().find(|row| region.contains(row)).filter(|_| search.passed_in(region))
        {
            *region = search.narrowest(row, &failing);
        }
    }
    for at in (0..regions.len()).rev() {
        let only_here = |row: &Row| {
            regions[at].contains(row) && regions.iter().filter(|it| it.contains(row)).count() == 1
        };
        if !failing.iter().any(only_here) || search.passed_in(&regions[at]) {
            regions.remove(at);
        }
    }
    let tried = |region: &Region| search.known.keys().filter(|row| region.contains(row)).count();
    regions.into_iter().map(|region| Cause { tried: tried(&region), region }).collect()
}

struct Search<'a, Test> {
    space: &'a Space,
    known: BTreeMap<Row, bool>,
    test: Test,
    probes: usize,
}

impl<Test: Fn(&Row) -> Option<bool> + Sync> Search<'_, Test> {
    /// The fewest of the values of `row` with which all rows fail. Past two, none can be dropped.
    fn narrowest(&mut self, row: &Row, failing: &[Row]) -> Region {
        let factors = &self.space.model.factors;
        let varying: Vec<usize> = (0..row.len()).filter(|&it| factors[it].levels() > 1).collect();
        let region = |kept: &[usize]| Region(kept.iter().map(|&it| (it, vec![row[it]])).collect());
        let mut guesses = vec![region(&[])];
        for (at, &factor) in varying.iter().enumerate() {
            guesses.push(region(&[factor]));
            guesses.extend(varying[..at].iter().map(|&other| region(&[other, factor])));
        }
        guesses.retain(|guess| !self.passed_in(guess));
        guesses.sort_by_cached_key(|guess| {
            (guess.0.len(), Reverse(failing.iter().filter(|row| guess.contains(row)).count()))
        });
        guesses.into_iter().find(|guess| self.all_fail(guess)).unwrap_or_else(|| {
            varying.iter().fold(region(&varying), |kept, &factor| {
                let fewer = Region(kept.0.iter().filter(|it| it.0 != factor).cloned().collect());
                if self.all_fail(&fewer) { fewer } else { kept }
            })
        })
    }

    fn widened(&mut self, mut region: Region) -> Region {
        let factors = &self.space.model.factors;
        for at in 0..region.0.len() {
            for value in 0..factors[region.0[at].0].levels() {
                let mut slice = region.clone();
                slice.0[at].1 = vec![value];
                if !region.0[at].1.contains(&value) && self.all_fail(&slice) {
                    region.0[at].1.push(value);
                }
            }
            region.0[at].1.sort_unstable();
        }
        region.0.retain(|(factor, values)| values.len() < factors[*factor].levels());
        region
    }

    fn passed_in(&self, region: &Region) -> bool {
        self.known.iter().any(|(row, fails)| !fails && region.contains(row))
    }

    /// Whether `region` has a failing row, and no passing one turns up.
    fn all_fail(&mut self, region: &Region) -> bool {
        if self.passed_in(region) {
            return false;
        }
        let mut model = self.space.model.clone();
        for (factor, values) in &region.0 {
            let others = (0..model.factors[*factor].levels()).filter(|it| !values.contains(it));
            model.excluded.push(Region(vec![(*factor, others.collect())]));
        }
        let mut rows = covering::sample(&model, 2, 0).unwrap_or_default();
        rows.retain(|row| !self.known.contains_key(row));
        rows.truncate(MAX_PROBES - self.probes);
        for chunk in rows.chunks(CHUNK) {
            self.probes += chunk.len();
            let test = &self.test;
            let found: Vec<_> =
                chunk.par_iter().filter_map(|row| Some((row.clone(), test(row)?))).collect();
            let passed = found.iter().any(|(_, fails)| !fails);
            self.known.extend(found);
            if passed {
                return false;
            }
        }
        self.known.keys().any(|row| region.contains(row))
    }
}
