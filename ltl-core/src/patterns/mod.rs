//! Specification patterns over composite propositions, and the formulas that they stand for.
//!
//! The patterns and scopes are those of Dwyer, Avrunin and Corbett (1999), and the classes of
//! composite proposition those of Prospec (Salamah, Gates and Kreinovich, 2012). `docs/patterns.md`
//! defines their meaning.
//!
//! ```
//! use ltl_core::formula::Formulas;
//! use ltl_core::patterns::{Composite, Kind, Pattern, Scope, Slot};
//!
//! let mut formulas = Formulas::new();
//! let (request, grant) = (formulas.new_atom("request"), formulas.new_atom("grant"));
//! let fill = |slot| Composite::single(if slot == Slot::P { request } else { grant });
//! let served = Pattern::new(Kind::Response, Scope::Global, fill)?.expand(&mut formulas);
//!
//! let granted = formulas.eventually(grant);
//! let answered = formulas.implies(request, granted);
//! assert_eq!(served, formulas.always(answered));
//! # Ok::<(), ltl_core::patterns::Error>(())
//! ```

mod catalogue;
mod english;
mod expand;
mod phrase;
mod template;
mod vocabulary;

pub use catalogue::{Catalogue, Rule};
pub use phrase::{Phrase, Wants};
pub use template::{Hole, Template};
pub use vocabulary::{Class, Kind, Scope, Slot};

use crate::formula::{Formula, Formulas};

/// The greatest `n` in `at most n times`. The formula grows with it.
pub const MAX_TIMES: u32 = 1000;

/// What fills a slot: propositions of type `A`, and how they must come together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Composite<A> {
    /// How they must come together.
    pub class: Class,
    /// The propositions, in order.
    pub atoms: Vec<A>,
}

impl<A> Composite<A> {
    /// One proposition.
    pub fn single(atom: A) -> Self {
        Self { class: Class::Single, atoms: vec![atom] }
    }
}

impl Composite<Formula> {
    /// Holds where an occurrence begins.
    pub fn begins(&self, formulas: &mut Formulas) -> Formula {
        self.begins_with(None, None, formulas)
    }

    /// Holds where an occurrence begins that has `meanwhile` at every step but its last, and
    /// `finally` at its last.
    pub fn begins_with(
        &self,
        meanwhile: Option<Formula>,
        finally: Option<Formula>,
        formulas: &mut Formulas,
    ) -> Formula {
        expand::begins(Catalogue::standard(), self, [meanwhile, finally], formulas)
    }
}

/// Why there is no such pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The subject of `universality` is of a class that takes several steps.
    #[error(
        "`universality` needs something that holds at every step, and `{}` takes several steps",
        .0.word()
    )]
    NotAState(Class),
    /// A composite has no proposition, or `Single` has several.
    #[error(
        "`{}` takes {} proposition",
        .0.word(),
        if *.0 == Class::Single { "exactly one" } else { "at least one" }
    )]
    Arity(Class),
    /// The count is over [`MAX_TIMES`].
    #[error("`at most` counts up to {MAX_TIMES} times")]
    TooManyTimes,
    /// A [`Phrase`] was finished before its closing parenthesis.
    #[error("the pattern is incomplete")]
    Incomplete,
}

/// A pattern in a scope, with exactly the slots that those two use filled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern<A> {
    kind: Kind,
    scope: Scope,
    slots: [Option<Composite<A>>; 4],
}

impl<A> Pattern<A> {
    /// Asks `fill` for each slot that `kind` and `scope` use.
    pub fn new(
        kind: Kind,
        scope: Scope,
        mut fill: impl FnMut(Slot) -> Composite<A>,
    ) -> Result<Self, Error> {
        let slots = Slot::ALL.map(|slot| (kind.uses(slot) || scope.uses(slot)).then(|| fill(slot)));
        Self { kind, scope, slots }.checked()
    }

    fn checked(self) -> Result<Self, Error> {
        for (slot, Composite { class, atoms }) in self.slots() {
            if atoms.is_empty() || (*class == Class::Single && atoms.len() > 1) {
                return Err(Error::Arity(*class));
            }
            if slot == Slot::P && !self.kind.admits(*class) {
                return Err(Error::NotAState(*class));
            }
        }
        match self.kind {
            Kind::AtMost(times) if times > MAX_TIMES => Err(Error::TooManyTimes),
            _ => Ok(self),
        }
    }

    /// What must hold in each segment.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Which segments there are.
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// What fills `slot`, if it is used.
    pub fn slot(&self, slot: Slot) -> Option<&Composite<A>> {
        self.slots[slot as usize].as_ref()
    }

    /// The slots that are used.
    pub fn slots(&self) -> impl Iterator<Item = (Slot, &Composite<A>)> {
        Slot::ALL.into_iter().filter_map(|slot| Some((slot, self.slot(slot)?)))
    }

    /// The slots that must occur for the pattern to demand anything.
    pub fn triggers(&self) -> impl Iterator<Item = Slot> + use<A> {
        let opens = self.scope.uses(Slot::L).then_some(Slot::L);
        opens.into_iter().chain(self.kind.uses(Slot::Q).then_some(Slot::P))
    }

    /// The same pattern over other propositions.
    pub fn map<B>(&self, mut replace: impl FnMut(&A) -> B) -> Pattern<B> {
        let slots = self.slots.each_ref().map(|slot| {
            let Composite { class, atoms } = slot.as_ref()?;
            Some(Composite { class: *class, atoms: atoms.iter().map(&mut replace).collect() })
        });
        Pattern { kind: self.kind, scope: self.scope, slots }
    }
}

impl Pattern<Formula> {
    /// The formula that it stands for, on infinite and on finite traces.
    pub fn expand(&self, formulas: &mut Formulas) -> Formula {
        Catalogue::standard().expand(self, formulas)
    }
}
