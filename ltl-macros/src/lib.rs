//! The `ltl!` macro.
