//! `cargo ltlcheck`.

fn main() {}
