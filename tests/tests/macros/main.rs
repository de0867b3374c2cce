//! `ltl!` and `#[monitored]`, as a user's crate meets them.

mod monitors;

#[test]
fn messages() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
