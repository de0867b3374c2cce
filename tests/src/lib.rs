//! Drives the binary and the macros as a user does.
