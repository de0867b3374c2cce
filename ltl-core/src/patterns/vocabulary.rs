//! The patterns, scopes, slots and classes, and their names.

use std::fmt;

/// A place in a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// The subject.
    P,
    /// Precedes or responds to P.
    Q,
    /// Opens the scope.
    L,
    /// Closes the scope.
    R,
}

impl Slot {
    /// Every slot.
    pub const ALL: [Self; 4] = [Self::P, Self::Q, Self::L, Self::R];

    /// Its letter.
    pub fn name(self) -> &'static str {
        ["P", "Q", "L", "R"][self as usize]
    }
}

/// What must hold in each segment of the scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// No P is inside.
    Absence,
    /// Some P is inside.
    Existence,
    /// A P begins at every position.
    Universality,
    /// Every P inside has a Q inside that ends no later than it begins.
    Precedence,
    /// Every P inside has a Q inside that ends before it begins.
    StrictPrecedence,
    /// Every P inside has a Q inside that begins no earlier than it ends.
    Response,
    /// Bounded existence: the begins of the Ps inside form at most this many unbroken runs.
    AtMost(u32),
    /// Some P inside begins at most this many steps after the segment does.
    ExistenceWithin(u32),
    /// Response, with a Q that begins at most this many steps after its P ends.
    ResponseWithin(u32),
}

impl Kind {
    /// The six that take no number.
    pub const BASIC: [Self; 6] = [
        Self::Absence,
        Self::Existence,
        Self::Universality,
        Self::Precedence,
        Self::StrictPrecedence,
        Self::Response,
    ];

    /// Every kind, with `bound` in those that take a number.
    pub fn all(bound: u32) -> impl Iterator<Item = Self> {
        let bounded = [Self::AtMost, Self::ExistenceWithin, Self::ResponseWithin];
        Self::BASIC.into_iter().chain(bounded.map(|kind| kind(bound)))
    }

    /// The kind that displays as `name`, such as `absence` or `response within 3`.
    pub fn from_name(name: &str) -> Option<Self> {
        let bound = name.split(' ').find_map(|word| word.parse().ok());
        Self::all(bound.unwrap_or(0)).find(|kind| kind.to_string() == name)
    }

    /// Its number, if it takes one.
    pub fn bound(self) -> Option<u32> {
        match self {
            Self::AtMost(n) | Self::ExistenceWithin(n) | Self::ResponseWithin(n) => Some(n),
            _ => None,
        }
    }

    /// Whether it speaks of `slot`.
    pub fn uses(self, slot: Slot) -> bool {
        let relates = matches!(
            self,
            Self::Precedence | Self::StrictPrecedence | Self::Response | Self::ResponseWithin(_)
        );
        slot == Slot::P || (slot == Slot::Q && relates)
    }

    /// Whether its P may be of `class`.
    pub fn admits(self, class: Class) -> bool {
        self != Self::Universality
            || matches!(class, Class::Single | Class::AtLeastOneC | Class::ParallelC)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absence => out.pad("absence"),
            Self::Existence => out.pad("existence"),
            Self::Universality => out.pad("universality"),
            Self::Precedence => out.pad("precedence"),
            Self::StrictPrecedence => out.pad("strict_precedence"),
            Self::Response => out.pad("response"),
            Self::AtMost(n) => out.pad(&format!("existence at most {n} times")),
            Self::ExistenceWithin(n) => out.pad(&format!("existence within {n}")),
            Self::ResponseWithin(n) => out.pad(&format!("response within {n}")),
        }
    }
}

/// Which segments of a trace a pattern speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The whole trace.
    Global,
    /// Up to the first R, if there is one.
    Before,
    /// From the first L on.
    After,
    /// From each L to the next R, if there is one.
    Between,
    /// From each L to the next R, or to the end.
    Until,
}

impl Scope {
    /// Every scope.
    pub const ALL: [Self; 5] =
        [Self::Global, Self::Before, Self::After, Self::Between, Self::Until];

    /// Its name in suites and on the command line.
    pub fn name(self) -> &'static str {
        ["global", "before", "after", "between", "until"][self as usize]
    }

    /// The scope with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scope| scope.name() == name)
    }

    /// Whether it speaks of `slot`.
    pub fn uses(self, slot: Slot) -> bool {
        match slot {
            Slot::L => matches!(self, Self::After | Self::Between | Self::Until),
            Slot::R => matches!(self, Self::Before | Self::Between | Self::Until),
            Slot::P | Slot::Q => false,
        }
    }
}

/// How the propositions of a composite must come together. Those in `C` are conditions. Those in
/// `E` are events, which begin at a step where none of their propositions holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// The one proposition holds.
    Single,
    /// Some hold.
    AtLeastOneC,
    /// All hold.
    ParallelC,
    /// They hold one after another, at consecutive steps.
    ConsecutiveC,
    /// They hold one after another, with any gaps.
    EventualC,
    /// None holds, and then some do.
    AtLeastOneE,
    /// None holds, and then all do.
    ParallelE,
    /// None holds, and then they come at consecutive steps, none before its turn.
    ConsecutiveE,
    /// None holds, and then they come with any gaps, none before its turn.
    EventualE,
}

impl Class {
    /// Every class.
    pub const ALL: [Self; 9] = [
        Self::Single,
        Self::AtLeastOneC,
        Self::ParallelC,
        Self::ConsecutiveC,
        Self::EventualC,
        Self::AtLeastOneE,
        Self::ParallelE,
        Self::ConsecutiveE,
        Self::EventualE,
    ];

    fn spellings(self) -> [&'static str; 2] {
        match self {
            Self::Single => ["Single", "Single"],
            Self::AtLeastOneC => ["AtLeastOneC", "any_of"],
            Self::ParallelC => ["ParallelC", "all_of"],
            Self::ConsecutiveC => ["ConsecutiveC", "consecutive"],
            Self::EventualC => ["EventualC", "in_order"],
            Self::AtLeastOneE => ["AtLeastOneE", "any_of_event"],
            Self::ParallelE => ["ParallelE", "all_of_event"],
            Self::ConsecutiveE => ["ConsecutiveE", "consecutive_event"],
            Self::EventualE => ["EventualE", "in_order_event"],
        }
    }

    /// Prospec's name for it.
    pub fn name(self) -> &'static str {
        self.spellings()[0]
    }

    /// How a formula spells it.
    pub fn word(self) -> &'static str {
        self.spellings()[1]
    }

    /// The class with this [`word`](Self::word) or [`name`](Self::name).
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|class| class.spellings().contains(&word))
    }

    /// Whether it is an event, and not a condition.
    pub fn is_event(self) -> bool {
        matches!(self, Self::AtLeastOneE | Self::ParallelE | Self::ConsecutiveE | Self::EventualE)
    }
}
