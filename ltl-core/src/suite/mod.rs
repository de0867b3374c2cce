//! Pattern suites.
