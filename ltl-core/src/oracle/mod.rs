//! What a pattern means on a trace.
