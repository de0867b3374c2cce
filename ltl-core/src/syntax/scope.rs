//! What each name means.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::elaborate::Value;
use super::program::Program;
use crate::formula::{Decimal, Domain, Formulas, Logic, SignalId};

/// The names that formulas and traces can use, over the signals of one [`Formulas`].
///
/// A name that is not declared becomes a bool signal when it is first used, unless the scope is
/// that of a spec that declares signals.
#[derive(Clone, Debug)]
pub struct Scope {
    pub(super) logic: Logic,
    symbols: FxHashMap<Arc<str>, Symbol>,
    entries: Vec<Entry>,
    pub(super) elements: FxHashMap<(Symbol, u32), SignalId>,
    pub(super) definitions: Vec<Definition>,
    pub(crate) host: Host,
    /// How many nodes have been built or skipped, for the limit on a whole spec.
    pub(super) spent: usize,
    has_declarations: bool,
    is_closed: bool,
}

/// Where formulas are written, which decides how a message spells a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Host {
    CommandLine,
    Toml,
    #[cfg(feature = "tokens")]
    Rust,
}

/// A name's number in its [`Scope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

#[derive(Clone, Debug)]
struct Entry {
    name: Arc<str>,
    meaning: Meaning,
    /// A signal that has a value of this name. A signal or constant can have the name too.
    variant_of: Option<SignalId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    None,
    /// A bool that was used and never declared.
    Implicit(SignalId),
    /// An array of such.
    ImplicitArray,
    Signal(SignalId),
    /// With its length. The signals are in [`Scope::elements`].
    Array(u32),
    Number(Decimal),
    /// An index into [`Scope::definitions`].
    Definition(usize),
    /// Declared, and not worked out yet.
    Pending,
    /// It has had its error, so a use of it gets none.
    Broken,
}

#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub program: Arc<Program>,
    pub value: Value,
    /// In nodes, written out.
    pub size: usize,
}

impl Scope {
    /// A scope with no names.
    pub fn new(logic: Logic) -> Self {
        Self {
            logic,
            symbols: FxHashMap::default(),
            entries: Vec::new(),
            elements: FxHashMap::default(),
            definitions: Vec::new(),
            host: Host::CommandLine,
            spent: 0,
            has_declarations: false,
            is_closed: false,
        }
    }

    /// A scope in which the signals of `formulas` are declared.
    pub fn of(formulas: &Formulas, logic: Logic) -> Self {
        let mut scope = Self::new(logic);
        for (id, signal) in formulas.signals().filter(|(_, signal)| !super::is_helper(signal)) {
            let symbol = scope.symbol(&signal.name);
            let meaning = match (signal.index, scope[symbol]) {
                (None, _) => Meaning::Signal(id),
                (Some(index), Meaning::Array(length)) if index < length => Meaning::Array(length),
                (Some(index), _) => Meaning::Array(index.saturating_add(1)),
            };
            scope.elements.extend(signal.index.map(|index| ((symbol, index), id)));
            scope.bind(symbol, meaning);
            scope.bind_variants(id, &signal.domain);
        }
        scope
    }

    pub(crate) fn symbol(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| {
            let (name, symbol) = (Arc::<str>::from(name), Symbol(self.entries.len() as u32));
            self.symbols.insert(Arc::clone(&name), symbol);
            self.entries.push(Entry { name, meaning: Meaning::None, variant_of: None });
            symbol
        })
    }

    pub(super) fn find(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    pub(super) fn name(&self, symbol: Symbol) -> &str {
        &self.entries[symbol.0 as usize].name
    }

    /// The names whose meaning is `wanted`.
    pub(super) fn names(&self, wanted: fn(Meaning) -> bool) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(move |entry| wanted(entry.meaning)).map(|entry| &*entry.name)
    }

    pub(crate) fn bind(&mut self, symbol: Symbol, meaning: Meaning) {
        self.entries[symbol.0 as usize].meaning = meaning;
        self.has_declarations |= !matches!(meaning, Meaning::Implicit(_) | Meaning::ImplicitArray);
    }

    pub(super) fn bind_variants(&mut self, signal: SignalId, domain: &Domain) {
        let Domain::Enum(variants) = domain else { return };
        for variant in variants.iter() {
            let symbol = self.symbol(variant);
            self.entries[symbol.0 as usize].variant_of.get_or_insert(signal);
        }
    }

    pub(super) fn variant_of(&self, symbol: Symbol) -> Option<SignalId> {
        self.entries[symbol.0 as usize].variant_of
    }

    pub(super) fn is_declared(&self, symbol: Symbol) -> bool {
        !matches!(self[symbol], Meaning::None | Meaning::Implicit(_) | Meaning::ImplicitArray)
            || self.variant_of(symbol).is_some()
    }

    pub(super) fn is_array(&self, name: &str) -> bool {
        self.find(name).is_some_and(|symbol| matches!(self[symbol], Meaning::Array(_)))
    }

    pub(super) fn has_declarations(&self) -> bool {
        self.has_declarations
    }

    /// Makes an undeclared name an error.
    pub(crate) fn close(&mut self) {
        self.is_closed = true;
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }
}

impl Index<Symbol> for Scope {
    type Output = Meaning;

    fn index(&self, symbol: Symbol) -> &Meaning {
        &self.entries[symbol.0 as usize].meaning
    }
}
