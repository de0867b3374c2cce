//! Checks an array by counting, with none of the bookkeeping that built it.

use rustc_hash::FxHashSet;

use super::{Error, Model, Row, Tuple};

/// What an array covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// How many combinations of the full strength appear.
    pub covered: usize,
    /// The combinations that the exclusions rule out, less those with a part that is ruled out.
    pub ruled_out: Vec<Tuple>,
}

/// Checks that `model` allows each of `rows`, and that they cover every possible combination.
pub fn verify(model: &Model, strength: usize, rows: &[Row]) -> Result<Coverage, Error> {
    let sets = model.factor_sets(strength)?;
    if let Some(row) = rows.iter().find(|row| !model.allows(row)) {
        return Err(Error::BadRow(row.clone()));
    }
    let near = rows.first().ok_or(Error::NoRows)?;
    let mut covered = 0;
    let mut ruled_out = FxHashSet::default();
    for set in &sets {
        let sizes: Vec<usize> = set.iter().map(|&factor| model.factors[factor].size).collect();
        let mut seen = vec![false; sizes.iter().product()];
        for row in rows {
            let mut digits = set.iter().zip(&sizes);
            let place = digits.try_fold(0, |place, (&factor, &size)| {
                (row[factor] < size).then_some(place * size + row[factor])
            });
            if let Some(place) = place {
                seen[place] = true;
            }
        }
        for (mut place, seen) in seen.into_iter().enumerate() {
            if seen {
                covered += usize::from(set.len() == sets[0].len());
                continue;
            }
            let mut tuple: Tuple = set.iter().copied().zip(sizes.iter().copied()).collect();
            for (_, size) in tuple.iter_mut().rev() {
                (*size, place) = (place % *size, place / *size);
            }
            if parts(&tuple).any(|part| ruled_out.contains(&part)) {
                continue;
            }
            if model.row_with(&tuple, near)?.is_some() {
                return Err(Error::Uncovered(tuple));
            }
            for part in parts(&tuple) {
                let has_known_part = parts(&part).any(|smaller| ruled_out.contains(&smaller));
                if !has_known_part && model.row_with(&part, near)?.is_none() {
                    ruled_out.insert(part);
                }
            }
        }
    }
    let mut ruled_out = Vec::from_iter(ruled_out);
    ruled_out.sort_unstable();
    Ok(Coverage { covered, ruled_out })
}

/// The non-empty parts of `tuple`, each after all of its own parts.
fn parts(tuple: &Tuple) -> impl Iterator<Item = Tuple> {
    (1..1_usize << tuple.len()).map(|chosen| {
        (0..tuple.len())
            .filter(|place| chosen >> place & 1 == 1)
            .map(|place| tuple[place])
            .collect()
    })
}
