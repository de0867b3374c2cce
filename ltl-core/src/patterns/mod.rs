//! Pattern templates.
