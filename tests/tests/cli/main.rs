//! Drives the binary as a user does.

mod common;
mod formulas;
