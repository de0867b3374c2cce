//! Prints the size of the covering arrays for standard shapes and for the catalogue, with times.
//!
//! `cargo run --release -p ltl-core --features full --example covering_sizes`

use std::time::Instant;

use ltl_core::covering::{Error, Model, cover, cover_again};
use ltl_core::suite::Selection;

/// Each shape as `(size, how many factors)`.
const SHAPES: [&[(usize, usize)]; 6] = [
    &[(3, 4)],
    &[(3, 13)],
    &[(4, 15), (3, 17), (2, 29)],
    &[(4, 1), (3, 39), (2, 35)],
    &[(2, 100)],
    &[(10, 20)],
];

fn main() -> Result<(), Error> {
    println!(
        "{:<28} {:>2} {:>6} {:>8} {:>7} {:>7}",
        "model", "t", "rows", "seconds", "second", "shared"
    );
    for strength in [2, 3] {
        measure("9^4", &Model::new([9; 4]), strength)?;
    }
    for shape in SHAPES {
        let name: Vec<_> = shape.iter().map(|(size, count)| format!("{size}^{count}")).collect();
        let sizes = shape.iter().flat_map(|&(size, count)| vec![size; count]);
        measure(&name.join(" "), &Model::new(sizes), 2)?;
    }
    let mut catalogue = Selection::default().space().model;
    for strength in 1..=6 {
        measure("catalogue", &catalogue, strength)?;
    }
    // The model for generators that have no notion of an unused factor.
    for factor in &mut catalogue.factors {
        (factor.size, factor.optional) = (factor.levels(), false);
    }
    (2..=4).try_for_each(|strength| measure("catalogue, unused as a value", &catalogue, strength))
}

fn measure(name: &str, model: &Model, strength: usize) -> Result<(), Error> {
    let start = Instant::now();
    let first = cover(model, strength, 0)?;
    let seconds = start.elapsed().as_secs_f64();
    let second = cover_again(model, strength, 0, &first)?.rows;
    let shared = second.iter().filter(|row| first.rows.binary_search(row).is_ok()).count();
    let (first, second) = (first.rows.len(), second.len());
    println!("{name:<28} {strength:>2} {first:>6} {seconds:>8.2} {second:>7} {shared:>7}");
    Ok(())
}
