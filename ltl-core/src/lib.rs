//! Temporal logic specs: formulas, traces and a solver whose answers are confirmed.

#![cfg_attr(not(feature = "std"), no_std)]

// Ground.
#[cfg(feature = "solve")]
pub mod chart;
#[cfg(feature = "solve")]
pub mod formula;
#[cfg(feature = "solve")]
pub mod patterns;
#[cfg(feature = "full")]
mod rewrite;
#[cfg(feature = "solve")]
pub mod spec;
#[cfg(feature = "solve")]
pub mod syntax;
#[cfg(feature = "solve")]
pub mod trace;

#[cfg(all(test, feature = "solve"))]
mod arbitrary;

// Meaning.
#[cfg(feature = "full")]
pub mod batch;
#[cfg(feature = "full")]
pub mod counting;
#[cfg(feature = "solve")]
pub mod evaluate;
pub mod monitor;
#[cfg(feature = "full")]
pub mod oracle;

// Deciding.
#[cfg(feature = "solve")]
pub mod solver;

// Analyses.
#[cfg(feature = "solve")]
pub mod assurance;
#[cfg(feature = "solve")]
pub mod compile;
#[cfg(feature = "full")]
pub mod conflicts;
#[cfg(feature = "full")]
pub mod covering;
#[cfg(feature = "full")]
pub mod diff;
#[cfg(feature = "full")]
pub mod explain;
#[cfg(feature = "full")]
pub mod fuzz;
#[cfg(feature = "full")]
pub mod generate;
#[cfg(feature = "full")]
pub mod inquiry;
#[cfg(feature = "std")]
pub mod locate;
#[cfg(feature = "full")]
pub mod mining;
#[cfg(feature = "model")]
pub mod model;
#[cfg(feature = "full")]
pub mod realize;
#[cfg(feature = "full")]
pub mod repair;
#[cfg(feature = "full")]
pub mod simulation;
#[cfg(feature = "full")]
pub mod suite;

#[cfg(feature = "std")]
pub use monitor::Monitor;
pub use monitor::{Property, TableMonitor, Verdict};
