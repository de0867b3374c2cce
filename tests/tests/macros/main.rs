//! `ltl!` and `#[monitored]`, as a user's crate meets them.

mod docs;
mod lock;
mod models;
mod monitors;
