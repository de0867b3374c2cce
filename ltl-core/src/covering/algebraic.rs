//! Arrays that are written down without search, for factors whose values go together freely.
//!
//! `sizes` are in falling order, and there are at least `strength` of them.

use super::Row;
use super::field::Field;

/// An array with the least possible number of rows, where a construction gives one.
pub(super) fn optimal(sizes: &[usize], strength: usize) -> Option<Vec<Row>> {
    if strength == 1 {
        return Some((0..sizes[0]).map(|value| vec![value; sizes.len()]).collect());
    }
    if sizes.len() <= strength + 1 {
        return Some(checksummed(sizes, strength));
    }
    if sizes[strength - 1] == sizes[0]
        && let Some(rows) = polynomials(sizes[0], sizes.len(), strength)
    {
        return Some(rows);
    }
    (strength == 2 && sizes[0] == 2).then(|| binary_pairs(sizes.len()))
}

/// An orthogonal array over the fewest values that has under `limit` rows and values to spare.
pub(super) fn oversized(sizes: &[usize], strength: usize, limit: usize) -> Option<Vec<Row>> {
    let orders = (sizes[0]..).take_while(|order| order.saturating_pow(strength as u32) < limit);
    orders.into_iter().find_map(|order| polynomials(order, sizes.len(), strength))
}

/// Every row of these sizes.
fn product(sizes: &[usize]) -> impl Iterator<Item = Row> {
    (0..sizes.iter().product()).map(move |mut number: usize| {
        let digit = |size: &usize| {
            let digit = number % size;
            number /= size;
            digit
        };
        sizes.iter().map(digit).collect()
    })
}

/// Every combination of the largest factors, and their sum for the one that may be left.
fn checksummed(sizes: &[usize], strength: usize) -> Vec<Row> {
    let with_sum = |mut row: Row| {
        row.push(row.iter().sum());
        row.truncate(sizes.len());
        row
    };
    product(&sizes[..strength]).map(with_sum).collect()
}

/// Bush (1952): each polynomial of degree under `strength` is a row, holding its values and its
/// leading coefficient, any `strength` of which determine it. An order that is no prime power
/// takes one polynomial from each of its fields (MacNeish, 1922).
fn polynomials(order: usize, columns: usize, strength: usize) -> Option<Vec<Row>> {
    let fields = Field::factors(order);
    if fields.iter().any(|field| columns > field.order + 1) {
        return None;
    }
    let entry = |coefficients: &Row, column: usize| {
        let (mut entry, mut place) = (0, 1);
        for field in &fields {
            let digits = coefficients.iter().map(|coefficient| coefficient / place % field.order);
            let horner = |sum, digit| field.add(field.multiply(sum, column), digit);
            let used = if column == field.order { 1 } else { strength };
            entry += place * digits.take(used).reduce(horner).unwrap_or(0);
            place *= field.order;
        }
        entry
    };
    let row = |coefficients| (0..columns).map(|column| entry(&coefficients, column)).collect();
    Some(product(&vec![order; strength]).map(row).collect())
}

/// Katona (1973), and Kleitman and Spencer (1973): under a row of zeros, the columns are distinct
/// sets of more than half of the other rows. Any two meet, and neither contains the other.
fn binary_pairs(columns: usize) -> Vec<Row> {
    let mut rows = 3_u32;
    loop {
        rows += 1;
        let sets = (0..1_usize << (rows - 1)).filter(|set| set.count_ones() == rows.div_ceil(2));
        let sets: Vec<usize> = sets.take(columns).collect();
        if sets.len() == columns {
            return (0..rows).map(|row| sets.iter().map(|set| set >> row & 1).collect()).collect();
        }
    }
}
