//! Textbook models with their specs, for the model checker's tests and benchmarks.

#![allow(missing_docs, reason = "the names are the textbooks'")]

pub mod peterson;
pub mod philosophers;
pub mod retransmission;
