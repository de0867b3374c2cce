//! Reading and printing formulas and traces.
