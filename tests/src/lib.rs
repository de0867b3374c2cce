//! Drives the binary and the macros as a user does.

pub mod lock;
pub mod models;
