//! Monitors against the trace evaluator.
