//! Collects mistakes, so that all of a file's are reported, each once.

use rustc_hash::FxHashSet;

use super::scope::{Meaning, Symbol};
use super::{Diagnostic, Scope, Span};

/// After this many, further errors are more likely to be noise than news.
const MOST: usize = 100;

/// Why something could not be built.
pub(crate) enum Failure {
    New(Diagnostic),
    /// A name has no meaning. Its other uses are the same mistake.
    Undeclared(Symbol, Diagnostic),
    /// The cause has had its error.
    Reported,
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::New(error)
    }
}

#[derive(Default)]
pub(crate) struct Errors {
    list: Vec<Diagnostic>,
    /// The members of a family repeat their mistakes at the same places.
    places: FxHashSet<Span>,
    /// What the names that were marked as broken meant before.
    marked: Vec<(Symbol, Meaning)>,
}

impl Errors {
    pub fn push(&mut self, error: Diagnostic) {
        if !self.is_full() && self.places.insert(error.span()) {
            self.list.push(error);
        }
    }

    pub fn report(&mut self, failure: Failure, scope: &mut Scope) {
        match failure {
            Failure::New(error) => self.push(error),
            Failure::Undeclared(symbol, error) => {
                self.marked.push((symbol, scope[symbol]));
                scope.bind(symbol, Meaning::Broken);
                self.push(error);
            }
            Failure::Reported => {}
        }
    }

    pub fn is_full(&self) -> bool {
        self.list.len() >= MOST
    }

    /// `value`, or the errors in source order. The scope is left fit for another attempt.
    pub fn or<T>(mut self, value: Option<T>, scope: &mut Scope) -> Result<T, Vec<Diagnostic>> {
        for (symbol, meaning) in self.marked.drain(..).rev() {
            scope.bind(symbol, meaning);
        }
        scope.spent = 0;
        self.list.sort_by_key(Diagnostic::span);
        if let Some(last) = self.list.get_mut(MOST - 1) {
            last.notes.push(format!("only the first {MOST} errors are shown"));
        }
        value.filter(|_| self.list.is_empty()).ok_or(self.list)
    }
}
