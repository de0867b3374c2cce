//! How a pattern is worded inside a formula. One table of wordings serves reading and writing.

use std::fmt;

use super::{Class, Composite, Error, Kind, Pattern, Scope, Slot};

/// The head, and what follows its opening parenthesis. `#` is a number.
fn kind_wording(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Absence => ("absence", "P"),
        Kind::Existence => ("existence", "P"),
        Kind::Universality => ("universality", "P"),
        Kind::Precedence => ("precedence", "Q precedes P"),
        Kind::StrictPrecedence => ("precedence", "Q strictly precedes P"),
        Kind::Response => ("response", "Q responds to P"),
        Kind::AtMost(_) => ("existence", "P at most # times"),
        Kind::ExistenceWithin(_) => ("existence", "P within #"),
        Kind::ResponseWithin(_) => ("response", "Q responds to P within #"),
    }
}

fn scope_wording(scope: Scope) -> &'static str {
    match scope {
        Scope::Global => "",
        Scope::Before => "before R",
        Scope::After => "after L",
        Scope::Between => "between L and R",
        Scope::Until => "after L until R",
    }
}

/// All that follows the opening parenthesis.
fn pieces(kind: Kind, scope: Scope, comma: bool) -> Vec<&'static str> {
    let comma = if comma && scope != Scope::Global { "," } else { "" };
    let parts = [kind_wording(kind).1, comma, scope_wording(scope), ")"];
    parts.into_iter().flat_map(str::split_whitespace).collect()
}

fn slot_named(piece: &str) -> Option<Slot> {
    Slot::ALL.into_iter().find(|slot| slot.name() == piece)
}

/// What a [`Phrase`] takes next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wants {
    /// A formula or a composite.
    Slot,
    /// A whole number.
    Number,
    /// One of these, which may include `,` and `)`. None, once the phrase is complete.
    Words(Vec<&'static str>),
}

/// A pattern that a parser is part way through.
#[derive(Clone, Debug)]
pub struct Phrase<A> {
    /// The wordings that fit so far. They agree on where slots and numbers stand.
    wordings: Vec<(Kind, Scope, Vec<&'static str>)>,
    read: usize,
    slots: [Option<Composite<A>>; 4],
    number: u32,
}

impl<A> Phrase<A> {
    /// The phrase that begins `head(`, if there is one.
    pub fn start(head: &str) -> Option<Self> {
        let mut wordings = Vec::new();
        for kind in Kind::all(0).filter(|&kind| kind_wording(kind).0 == head) {
            for scope in Scope::ALL {
                wordings
                    .extend([true, false].map(|comma| (kind, scope, pieces(kind, scope, comma))));
            }
        }
        let slots = [None, None, None, None];
        (!wordings.is_empty()).then_some(Self { wordings, read: 0, slots, number: 0 })
    }

    fn pieces_at(&self, place: usize) -> impl Iterator<Item = &'static str> {
        self.wordings.iter().filter_map(move |(_, _, pieces)| pieces.get(place).copied())
    }

    /// What comes next.
    pub fn wants(&self) -> Wants {
        let mut words = Vec::new();
        for piece in self.pieces_at(self.read) {
            match piece {
                "#" => return Wants::Number,
                _ if slot_named(piece).is_some() => return Wants::Slot,
                _ if !words.contains(&piece) => words.push(piece),
                _ => {}
            }
        }
        Wants::Words(words)
    }

    /// Whether `word` may follow the slot that is wanted now, and so is no part of it.
    pub(crate) fn ends_slot(&self, word: &str) -> bool {
        self.pieces_at(self.read + 1).any(|piece| piece == word)
    }

    /// Fills the slot that is wanted, if one is.
    pub fn slot(&mut self, composite: Composite<A>) {
        let wanted = self.pieces_at(self.read).find_map(slot_named);
        if let Some(slot) = wanted {
            self.slots[slot as usize] = Some(composite);
            self.read += 1;
        }
    }

    /// Gives the number that is wanted, if one is.
    pub fn number(&mut self, number: u32) {
        if self.wants() == Wants::Number {
            self.number = number;
            self.read += 1;
        }
    }

    /// Takes `word`, and says whether it is one of those wanted.
    pub fn word(&mut self, word: &str) -> bool {
        let wanted = matches!(self.wants(), Wants::Words(words) if words.contains(&word));
        if wanted {
            self.wordings.retain(|(_, _, pieces)| pieces.get(self.read) == Some(&word));
            self.read += 1;
        }
        wanted
    }

    /// The pattern, once `)` has been taken.
    pub fn finish(self) -> Result<Pattern<A>, Error> {
        let complete = self.wordings.iter().find(|(_, _, pieces)| pieces.len() == self.read);
        let &(kind, scope, _) = complete.ok_or(Error::Incomplete)?;
        let kind = match kind {
            Kind::AtMost(_) => Kind::AtMost(self.number),
            Kind::ExistenceWithin(_) => Kind::ExistenceWithin(self.number),
            Kind::ResponseWithin(_) => Kind::ResponseWithin(self.number),
            plain => plain,
        };
        Pattern { kind, scope, slots: self.slots }.checked()
    }
}

/// As it is written in a slot.
impl<A: fmt::Display> fmt::Display for Composite<A> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let atoms = self.atoms.iter().map(A::to_string).collect::<Vec<_>>().join(", ");
        match self.class {
            Class::Single => out.write_str(&atoms),
            class => write!(out, "{}({atoms})", class.word()),
        }
    }
}

/// As it is written in a formula.
impl<A: fmt::Display> fmt::Display for Pattern<A> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}(", kind_wording(self.kind).0)?;
        for (place, piece) in pieces(self.kind, self.scope, true).into_iter().enumerate() {
            if place > 0 && !matches!(piece, "," | ")") {
                out.write_str(" ")?;
            }
            match (slot_named(piece).and_then(|slot| self.slot(slot)), self.kind.bound()) {
                (Some(composite), _) => write!(out, "{composite}")?,
                (None, Some(bound)) if piece == "#" => write!(out, "{bound}")?,
                _ => out.write_str(piece)?,
            }
        }
        Ok(())
    }
}
