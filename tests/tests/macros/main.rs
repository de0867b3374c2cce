//! `ltl!` and `#[monitored]`, as a user's crate meets them.

mod lock;
mod models;
mod monitors;
