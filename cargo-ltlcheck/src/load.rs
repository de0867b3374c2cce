//! Reads what discovery found into specs.

#![allow(dead_code)]
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use ltl_core::assurance::{Levels, Lint};
use ltl_core::spec::{Level, Span, Spec};

use crate::diagnostic::Diagnostic;
use crate::discover::Discovery;
use crate::source::Source;

pub struct Loaded {
    pub spec: Spec,
    pub source: Arc<Source>,
}
impl Loaded {
    pub fn bytes(&self, span: Span) -> Range<usize> {
        span.start as usize..span.end as usize
    }
}
pub enum Item {
    Spec(Box<Loaded>),
    Suite(Arc<Source>),
    Included {},
    Broken(Vec<Diagnostic>),
    Unreadable(Unreadable),
}
pub struct Unreadable;
impl Unreadable {
    pub fn at(self, level: Level) -> Diagnostic {
        Diagnostic::finding(Lint::Unreadable.name(), level, "")
    }
}
pub fn start_threads(_: Option<NonZeroUsize>) -> Result<(), Diagnostic> {
    Ok(())
}
pub fn all(_: &mut Discovery) -> Vec<(Item, Levels)> {
    Vec::new()
}
