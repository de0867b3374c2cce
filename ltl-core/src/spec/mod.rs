//! The spec model, which TOML files and `ltl!` blocks are both read into.
//!
//! ```
//! use ltl_core::spec::{Role, Spec};
//!
//! let spec = Spec::from_toml("bus", r#"require.served = "G(request -> F grant)""#).unwrap();
//! assert_eq!((&*spec.properties[0].name, spec.properties[0].role), ("served", Role::Require));
//! ```

mod draft;
pub(crate) mod file;
#[cfg(feature = "tokens")]
mod tokens;

pub use file::is_suite;
#[cfg(feature = "tokens")]
pub use tokens::{Binding, Block, Body, Invocation};

use crate::formula::{Formula, Formulas, Logic, Node, SignalId};
use crate::syntax::Scope;
pub use crate::syntax::{Occurrence, Origin, Span, Trigger};

/// Named properties and example traces over one set of signals.
#[derive(Clone, Debug)]
pub struct Spec {
    /// The file's stem, or the name in the `ltl!` block.
    pub name: String,
    /// Which traces it speaks of.
    pub logic: Logic,
    /// Its signals and formulas.
    pub formulas: Formulas,
    /// In source order.
    pub properties: Vec<Property>,
    /// The signals that it declares, in source order. With none, every name that it uses is a bool.
    pub declared: Vec<Declared>,
    /// Its names, for reading further formulas and traces over [`Self::formulas`].
    pub scope: Scope,
    /// Lint levels set on the whole spec. Each property's own list starts with these.
    pub levels: Vec<(String, Span, Level)>,
    /// Whether it asks for a snapshot of its findings and formulas.
    pub snapshot: bool,
}

impl Spec {
    /// A spec that only requires these formulas, each after its name and before its place.
    pub fn of_formulas(
        name: &str,
        formulas: Formulas,
        logic: Logic,
        required: impl IntoIterator<Item = (String, Formula, Span)>,
    ) -> Self {
        let properties = required.into_iter().map(|(name, formula, span)| Property {
            name,
            name_span: span,
            role: Role::Require,
            formula,
            span,
            text: None,
            priority: 0,
            levels: Vec::new(),
            occurrences: Vec::new(),
            triggers: Vec::new(),
            patterns: Vec::new(),
        });
        Self {
            name: name.to_owned(),
            logic,
            scope: Scope::of(&formulas, logic),
            formulas,
            properties: properties.collect(),
            declared: Vec::new(),
            levels: Vec::new(),
            snapshot: false,
        }
    }

    /// The declaration of `signal`, or of its array.
    pub fn declaration(&self, signal: SignalId) -> Option<&Declared> {
        self.declared.get(self.declared.partition_point(|it| it.signals.last() < Some(&signal)))
    }

    /// Where `signal` is declared or, if it is not, first used.
    pub fn signal_span(&self, signal: SignalId) -> Option<Span> {
        if let Some(declared) = self.declaration(signal) {
            return Some(declared.span);
        }
        let parts = self.properties.iter().flat_map(|property| &property.occurrences);
        let mut uses = parts.filter(|part| self.formulas[part.formula] == Node::Signal(signal));
        let mentions =
            |property: &&Property| self.formulas.support(&[property.formula]).contains(&signal);
        uses.next()
            .map(|part| part.span)
            .or_else(|| Some(self.properties.iter().find(mentions)?.span))
    }
}

/// The declaration of a signal, or of an array of them.
#[derive(Clone, Debug)]
pub struct Declared {
    /// The name.
    pub name: String,
    /// Where the name is.
    pub span: Span,
    /// The signal, or the array's elements.
    pub signals: Vec<SignalId>,
    /// The field of a recorded trace that it is read from, if that is not its name.
    pub field: Option<String>,
    /// For a bool: it says whether its field has this text.
    pub equals: Option<String>,
    /// What it is at a step for which a recorded trace gives no value.
    pub missing: Missing,
}

/// What a signal is at a step for which a recorded trace gives no value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Missing {
    /// Whether it keeps its last value, if it has had one.
    pub holds: bool,
    /// The level that it takes otherwise. With none, the trace is in error.
    pub level: Option<u64>,
}

/// What a property claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The environment keeps to it.
    Assume,
    /// The system must keep to it.
    Require,
    /// It follows from the assumptions and requirements.
    Assert,
    /// They allow it.
    Possible,
    /// A trace, some completion of which they allow.
    Allowed,
    /// A trace that the assumptions allow and the requirements rule out.
    Forbidden,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 6] =
        [Self::Assume, Self::Require, Self::Assert, Self::Possible, Self::Allowed, Self::Forbidden];

    /// Its table in a spec file, and its keyword in `ltl!`.
    pub fn name(self) -> &'static str {
        ["assume", "require", "assert", "possible", "allowed", "forbidden"][self as usize]
    }

    /// Whether its properties are written as traces.
    pub fn is_example(self) -> bool {
        matches!(self, Self::Allowed | Self::Forbidden)
    }
}

/// How seriously a lint is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Not checked.
    Allow,
    /// Reported.
    Warn,
    /// Reported, and the run fails.
    Deny,
}

/// A named formula or example trace.
#[derive(Clone, Debug)]
pub struct Property {
    /// Unique in its spec.
    pub name: String,
    /// Where the name is.
    pub name_span: Span,
    /// What it claims.
    pub role: Role,
    /// The formula. For an example trace, one whose models are the trace's completions; that one may
    /// use a helper signal of its own, so it must never be negated.
    pub formula: Formula,
    /// Where the formula or trace is.
    pub span: Span,
    /// The requirement in its author's words.
    pub text: Option<String>,
    /// Where properties conflict, those of lower priority give way. The default is 0.
    pub priority: i32,
    /// Lint levels set on this property: the lint's name as written, where that is, and the level.
    pub levels: Vec<(String, Span, Level)>,
    /// The formula as a tree, operands first and the root last. Empty for an example trace.
    pub occurrences: Vec<Occurrence>,
    /// The triggers of the patterns in it.
    pub triggers: Vec<Trigger>,
    /// The patterns in it.
    pub patterns: crate::syntax::Patterns,
}
