//! The lints, each one record in one table.

use std::fmt;
use std::str::FromStr;

use crate::spec::Level;
use crate::syntax::closest;

/// A kind of [`Finding`](super::Finding).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Lint {
    /// One assumption or requirement never holds.
    Unsatisfiable,
    /// One assumption or requirement never fails.
    Tautology,
    /// The assumptions and requirements never hold together.
    Inconsistent,
    /// An assertion does not follow from them.
    AssertionFails,
    /// They rule out a `possible` property.
    Impossible,
    /// An `allowed` or `forbidden` trace is not.
    ExampleMismatch,
    /// A trigger can never fire.
    DeadTrigger,
    /// A part of a requirement or assertion does not matter.
    Vacuous,
    /// A check ran out of budget.
    Undecided,
    /// `cargo ltlcheck` sees an `ltl!` or a module that it cannot read.
    Unreadable,
}

struct Record {
    lint: Lint,
    name: &'static str,
    default: Level,
    summary: &'static str,
}

/// In the order of [`Lint`]'s variants.
const RECORDS: &[Record] = &[
    Record {
        lint: Lint::Unsatisfiable,
        name: "unsatisfiable",
        default: Level::Deny,
        summary: "one assumption or requirement never holds",
    },
    Record {
        lint: Lint::Tautology,
        name: "tautology",
        default: Level::Deny,
        summary: "one assumption or requirement never fails",
    },
    Record {
        lint: Lint::Inconsistent,
        name: "inconsistent",
        default: Level::Deny,
        summary: "the assumptions and requirements never hold together",
    },
    Record {
        lint: Lint::AssertionFails,
        name: "assertion_fails",
        default: Level::Deny,
        summary: "an assertion does not follow from the spec",
    },
    Record {
        lint: Lint::Impossible,
        name: "impossible",
        default: Level::Deny,
        summary: "the spec rules out a `possible` property",
    },
    Record {
        lint: Lint::ExampleMismatch,
        name: "example_mismatch",
        default: Level::Deny,
        summary: "an `allowed` or `forbidden` trace is not",
    },
    Record {
        lint: Lint::DeadTrigger,
        name: "dead_trigger",
        default: Level::Warn,
        summary: "a trigger can never fire",
    },
    Record {
        lint: Lint::Vacuous,
        name: "vacuous",
        default: Level::Warn,
        summary: "a part of a requirement or assertion does not matter",
    },
    Record {
        lint: Lint::Undecided,
        name: "undecided",
        default: Level::Deny,
        summary: "a check ran out of budget",
    },
    Record {
        lint: Lint::Unreadable,
        name: "unreadable",
        default: Level::Warn,
        summary: "an `ltl!` or a module cannot be read without compiling",
    },
];

impl Lint {
    pub(super) const COUNT: usize = RECORDS.len();

    /// Every lint.
    pub fn all() -> impl Iterator<Item = Self> {
        RECORDS.iter().map(|record| record.lint)
    }

    /// Its name in messages, flags and settings.
    pub fn name(self) -> &'static str {
        RECORDS[self as usize].name
    }

    /// Its level where nothing sets one.
    pub fn default_level(self) -> Level {
        RECORDS[self as usize].default
    }

    /// What it reports, in one line.
    pub fn summary(self) -> &'static str {
        RECORDS[self as usize].summary
    }
}

impl fmt::Display for Lint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// As in rustc, `-` may stand for `_`.
impl FromStr for Lint {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let plain = name.replace('-', "_");
        let found = Self::all().find(|lint| lint.name() == plain);
        found.ok_or_else(|| UnknownName::new("lint", name, Self::all().map(Self::name)))
    }
}

/// A name that is none of those expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {kind} `{name}`; {advice}")]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    advice: String,
}

impl UnknownName {
    /// `name` is no `kind`. The message suggests the closest of `known`, or lists them.
    pub fn new<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let advice = match closest(name, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "there are none".to_owned(),
            None => format!("expected one of `{}`", known.join("`, `")),
        };
        Self { kind, name: name.to_owned(), advice }
    }
}
