//! The checks on a spec.
