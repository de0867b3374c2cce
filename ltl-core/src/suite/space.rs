//! The rows that a suite chooses from, with names for their slots and values.

use crate::covering::{Factor, Model, Region};
use crate::patterns::{Class, Composite, Kind, Pattern, Scope, Slot};

/// A slot of a suite, and its values' names. A row whose entry is past them leaves it unused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dimension {
    /// The slot's name.
    pub name: String,
    /// Its values' names.
    pub values: Vec<String>,
    /// Whether the values are classes of composite proposition.
    pub composite: bool,
}

/// The names for the classes that are not events, and for those that are.
pub(super) const GROUPS: [&str; 2] = ["condition", "event"];

impl Dimension {
    pub(super) fn of_classes(name: &str, classes: &[Class]) -> Self {
        let values = classes.iter().map(|class| class.name().to_owned()).collect();
        Self { name: name.to_owned(), values, composite: true }
    }

    /// The values that `name` stands for: one, or every `event` or `condition`.
    pub(super) fn named(&self, name: &str) -> Vec<usize> {
        let group = |value: &str| {
            let class = Class::from_word(value).filter(|_| self.composite)?;
            Some([GROUPS[usize::from(class.is_event())], class.word(), "all"])
        };
        let answers =
            |value: &str| value == name || group(value).is_some_and(|it| it.contains(&name));
        (0..self.values.len()).filter(|&value| answers(&self.values[value])).collect()
    }
}

/// Named slots, and which combinations of their values there are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Space {
    /// One for each factor of the model.
    pub dimensions: Vec<Dimension>,
    /// The same, as numbers.
    pub model: Model,
}

impl Space {
    pub(super) fn push(&mut self, dimension: Dimension, optional: bool) {
        // A slot that no row uses still has a column, with one entry.
        let size = dimension.values.len();
        self.model.factors.push(Factor { size: size.max(1), optional: optional && size > 0 });
        self.dimensions.push(dimension);
    }

    /// The slot and value of each entry that is used.
    pub fn names(
        &self,
        entries: impl IntoIterator<Item = (usize, usize)>,
    ) -> impl Iterator<Item = (&str, &str)> {
        entries.into_iter().filter_map(|(factor, value)| {
            let dimension = self.dimensions.get(factor)?;
            Some((dimension.name.as_str(), dimension.values.get(value)?.as_str()))
        })
    }

    /// Such as `P = Single, R = EventualE`.
    pub fn label(&self, entries: impl IntoIterator<Item = (usize, usize)>) -> String {
        let names = self.names(entries).map(|(slot, value)| format!("{slot} = {value}"));
        names.collect::<Vec<_>>().join(", ")
    }
}

/// A part of the catalogue. Its rows are a pattern, a scope, and classes for P, Q, L and R.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// The patterns.
    pub kinds: Vec<Kind>,
    /// The scopes.
    pub scopes: Vec<Scope>,
    /// The classes for each of [`Slot::ALL`].
    pub classes: [Vec<Class>; 4],
    /// How many propositions each composite has.
    pub propositions: usize,
}

/// The six basic patterns in every scope with every class, over three propositions.
impl Default for Selection {
    fn default() -> Self {
        Self {
            kinds: Kind::BASIC.to_vec(),
            scopes: Scope::ALL.to_vec(),
            classes: Slot::ALL.map(|_| Class::ALL.to_vec()),
            propositions: 3,
        }
    }
}

const KIND: usize = 0;
const SCOPE: usize = 1;

fn factor_of(slot: Slot) -> usize {
    2 + slot as usize
}

/// The places in `items` that pass `test`.
fn places<T: Copy>(items: &[T], test: impl Fn(T) -> bool) -> Vec<usize> {
    (0..items.len()).filter(|&place| test(items[place])).collect()
}

impl Selection {
    /// Its rows. A slot is unused exactly where the pattern and scope do not speak of it.
    pub fn space(&self) -> Space {
        let mut space = Space::default();
        let plain = |name: &str, values| Dimension { name: name.into(), values, composite: false };
        space.push(plain("pattern", self.kinds.iter().map(Kind::to_string).collect()), false);
        space.push(plain("scope", self.scopes.iter().map(|it| it.name().into()).collect()), false);
        for slot in Slot::ALL {
            let (decider, users) = self.users(slot, true);
            let (_, others) = self.users(slot, false);
            let classes = if users.is_empty() { &[][..] } else { &self.classes[slot as usize] };
            space.push(Dimension::of_classes(slot.name(), classes), !others.is_empty());
            if !users.is_empty() && !others.is_empty() {
                let (used, unused) = ((0..classes.len()).collect(), vec![classes.len()]);
                space.model.excluded.extend([
                    Region(vec![(decider, users), (factor_of(slot), unused)]),
                    Region(vec![(decider, others), (factor_of(slot), used)]),
                ]);
            }
        }
        for (place, kind) in self.kinds.iter().enumerate() {
            let refused = places(&self.classes[Slot::P as usize], |class| !kind.admits(class));
            if !refused.is_empty() {
                let region = vec![(KIND, vec![place]), (factor_of(Slot::P), refused)];
                space.model.excluded.push(Region(region));
            }
        }
        space
    }

    /// The factor that decides whether `slot` is used, and its values that do or do not use it.
    fn users(&self, slot: Slot, uses: bool) -> (usize, Vec<usize>) {
        match slot {
            Slot::P | Slot::Q => (KIND, places(&self.kinds, |kind| kind.uses(slot) == uses)),
            Slot::L | Slot::R => (SCOPE, places(&self.scopes, |scope| scope.uses(slot) == uses)),
        }
    }

    /// Whether `tuple` fills a slot that its own pattern or scope has no use for.
    pub(super) fn fills_unused_slot(&self, tuple: &[(usize, usize)]) -> bool {
        Slot::ALL.into_iter().any(|slot| {
            let (decider, others) = self.users(slot, false);
            tuple.iter().any(|&(factor, _)| factor == factor_of(slot))
                && tuple.iter().any(|(factor, value)| *factor == decider && others.contains(value))
        })
    }

    /// The pattern in `row`, over propositions named `p1`, `p2`, … `q1` and so on. `None` if the row
    /// is not one of [`space`](Self::space).
    pub fn pattern(&self, row: &[usize]) -> Option<Pattern<String>> {
        let (kind, scope) = (self.kinds.get(*row.get(KIND)?)?, self.scopes.get(*row.get(SCOPE)?)?);
        let fill = |slot: Slot| {
            let class =
                row.get(factor_of(slot)).and_then(|&it| self.classes[slot as usize].get(it));
            let unfilled = Composite { class: Class::Single, atoms: Vec::new() };
            class.map_or(unfilled, |&class| composite(class, slot.name(), self.propositions))
        };
        Pattern::new(*kind, *scope, fill).ok()
    }
}

/// A composite over propositions that are named after its slot.
pub(super) fn composite(class: Class, slot: &str, propositions: usize) -> Composite<String> {
    let count = if class == Class::Single { 1 } else { propositions };
    Composite { class, atoms: (1..=count).map(|i| format!("{}{i}", slot.to_lowercase())).collect() }
}
