//! Covering arrays.
