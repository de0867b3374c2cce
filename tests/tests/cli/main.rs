//! Drives the binary as a user does.

mod cache;
mod case_studies;
mod certificates;
mod check;
mod ci;
mod common;
mod diff;
mod discovery;
mod docs;
#[cfg(unix)]
mod examples;
mod explain;
mod explore;
mod floors;
mod formulas;
mod fuzz;
#[cfg(target_os = "linux")]
mod hardship;
mod locate;
mod mine;
mod monitor;
mod realize;
mod repair;
mod simulate;
mod solve;
mod spec_snapshots;
mod suites;
mod voice;
