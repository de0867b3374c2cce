//! Chooses how an array is made.

use std::cmp::Reverse;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::goals::Goals;
use super::model::Rules;
use super::search::Search;
use super::tuples::Tuples;
use super::{Error, Model, Row, algebraic};

/// How many relabellings of the first array are tried as the second.
const RELABELLINGS: usize = 64;

pub(super) fn rough(model: &Model, strength: usize, seed: u64) -> Result<Vec<Row>, Error> {
    let tuples = Tuples::new(model, strength)?;
    let rules = Rules { model, avoided: &FxHashSet::default() };
    let mut search = Search::new(rules, &tuples, Goals::used(model, &tuples), seed);
    search.grow()?;
    Ok(search.rows().to_vec())
}

pub(super) fn first(model: &Model, strength: usize, seed: u64) -> Result<Vec<Row>, Error> {
    let tuples = Tuples::new(model, strength)?;
    let mut columns = model.varying();
    columns.sort_by_key(|&factor| Reverse(model.factors[factor].size));
    let sizes: Vec<usize> = columns.iter().map(|&factor| model.factors[factor].size).collect();
    let strength = strength.min(sizes.len());
    // An algebraic array has its columns in order of size, and may have values to spare.
    let fit = |sorted: Row| {
        let mut row = vec![0; model.factors.len()];
        for (&factor, value) in columns.iter().zip(sorted) {
            row[factor] = value % model.factors[factor].size;
        }
        row
    };
    if model.is_free()
        && let Some(rows) = algebraic::optimal(&sizes, strength)
    {
        let rows: Vec<Row> = rows.into_iter().map(fit).collect();
        return Ok(relabelled(model, &rows, &mut Rng::with_seed(seed)));
    }

    let rules = Rules { model, avoided: &FxHashSet::default() };
    let shrunk = |goals, start: Vec<Row>| {
        let mut search = Search::new(rules, &tuples, goals, seed);
        start.into_iter().filter(|row| rules.allow(row)).for_each(|row| search.add(row));
        search.grow()?;
        Ok(search.shrink())
    };
    let mut best = shrunk(Goals::used(model, &tuples), Vec::new())?;
    let mut starts = Vec::new();
    if model.factors.iter().all(|factor| !factor.optional) {
        let rows = algebraic::oversized(&sizes, strength, best.len() + best.len() / 8);
        starts.extend(rows.map(|rows| rows.into_iter().map(fit).collect()));
    }
    // Rotating all values but a few turns a row into many. A search for one row of each such orbit
    // is far smaller, and finds arrays that the plain one does not (Meagher and Stevens, 2005).
    let uniform = model.is_free() && sizes.iter().all(|&size| size == sizes[0]);
    for still in (0..=2).filter(|still| uniform && sizes[0] >= still + 2) {
        let cycle = sizes[0] - still;
        let mut rows = Vec::new();
        if still > 0 {
            let among_still = first(&Model::new(vec![still; sizes.len()]), strength, seed)?;
            let raised = |row: Row| fit(row.into_iter().map(|value| cycle + value).collect());
            rows.extend(among_still.into_iter().map(raised));
        }
        for base in shrunk(Goals::rotated(&tuples, cycle), Vec::new())? {
            rows.extend((0..cycle).map(|turns| {
                let turn = |value| if value < cycle { (value + turns) % cycle } else { value };
                fit(columns.iter().map(|&factor| turn(base[factor])).collect())
            }));
        }
        starts.extend((rows.len() < best.len()).then_some(rows));
    }
    for start in starts {
        let rows = shrunk(Goals::used(model, &tuples), start)?;
        if rows.len() < best.len() {
            best = rows;
        }
    }
    Ok(best)
}

pub(super) fn second(
    model: &Model,
    strength: usize,
    seed: u64,
    first: &[Row],
) -> Result<Vec<Row>, Error> {
    let avoided: FxHashSet<Row> = first.iter().cloned().collect();
    let rules = Rules { model, avoided: &avoided };
    if model.is_free() {
        let mut rng = Rng::with_seed(!seed);
        let shuffled = (0..RELABELLINGS).map(|_| relabelled(model, first, &mut rng));
        // The rows of an orthogonal array differ in two places or more, so this always suits one.
        let turned = model.varying().into_iter().map(|factor| {
            let mut rows = first.to_vec();
            rows.iter_mut()
                .for_each(|row| row[factor] = (row[factor] + 1) % model.factors[factor].size);
            rows
        });
        if let Some(rows) =
            shuffled.chain(turned).find(|rows| rows.iter().all(|it| rules.allow(it)))
        {
            return Ok(rows);
        }
    }

    let tuples = Tuples::new(model, strength)?;
    let mut search = Search::new(rules, &tuples, Goals::used(model, &tuples), !seed);
    let mut missed: FxHashSet<usize> = search.grow()?.into_iter().collect();
    // What new rows cannot cover is left to old ones, those that cover the most of it first.
    let mut shared = first.to_vec();
    shared
        .sort_by_cached_key(|row| Reverse(tuples.of(row).filter(|it| missed.contains(it)).count()));
    shared.retain(|row| tuples.of(row).filter(|tuple| missed.remove(tuple)).count() > 0);
    shared.iter().flat_map(|row| tuples.of(row)).for_each(|tuple| search.waive(tuple));
    shared.extend(search.shrink());
    Ok(shared)
}

/// The same array with each factor's values in another order.
fn relabelled(model: &Model, rows: &[Row], rng: &mut Rng) -> Vec<Row> {
    let order = |size| {
        let mut values: Vec<usize> = (0..size).collect();
        values.sort_by_cached_key(|_| rng.u64(..));
        values
    };
    let orders: Vec<_> = model.factors.iter().map(|factor| factor.size).map(order).collect();
    let relabel = |row: &Row| row.iter().zip(&orders).map(|(&value, order)| order[value]).collect();
    rows.iter().map(relabel).collect()
}
