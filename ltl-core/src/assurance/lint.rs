//! The lints, each one record in one table.

use std::fmt;
use std::str::FromStr;

use crate::spec::Level;
use crate::syntax::closest;

struct Record {
    lint: Lint,
    name: &'static str,
    default: Level,
    summary: &'static str,
    explanation: &'static str,
}

/// Declares [`Lint`] and its records. The explanation of each is `lints/NAME.md`.
macro_rules! lints {
    ($($variant:ident $name:literal $default:ident $summary:literal)*) => {
        /// A kind of [`Finding`](super::Finding).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Lint {
            $(#[doc = $summary] $variant,)*
        }

        const RECORDS: &[Record] = &[$(Record {
            lint: Lint::$variant,
            name: $name,
            default: Level::$default,
            summary: $summary,
            explanation: include_str!(concat!("lints/", $name, ".md")),
        },)*];
    };
}

lints! {
    Unsatisfiable "unsatisfiable" Deny "one assumption or requirement never holds"
    Tautology "tautology" Deny "one assumption or requirement never fails"
    Inconsistent "inconsistent" Deny "the assumptions and requirements never hold together"
    AssertionFails "assertion_fails" Deny "an assertion does not follow from the spec"
    Impossible "impossible" Deny "the spec rules out a `possible` property"
    ExampleMismatch "example_mismatch" Deny "an `allowed` or `forbidden` trace is not"
    Unrealizable "unrealizable" Deny "no system can meet the spec against every environment"
    DeadTrigger "dead_trigger" Warn "a trigger can never fire"
    Vacuous "vacuous" Warn "a part of a requirement or assertion does not matter"
    Redundant "redundant" Allow "a requirement follows from the others"
    ConstantSignal "constant_signal" Warn "a signal or enum value is stuck"
    UnusedSignal "unused_signal" Warn "a signal or enum value is never mentioned"
    SuspiciousScope "suspicious_scope" Warn "an operator probably covers less or more than was meant"
    BreakableAssumption "breakable_assumption" Warn "the system wins only by making an assumption fail"
    Undecided "undecided" Deny "a check ran out of budget"
    Unreadable "unreadable" Warn "an `ltl!` or a module cannot be read without compiling"
}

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

    /// Why it matters, in Markdown. Of its `toml` blocks, the first has the fault and the second not.
    pub fn explanation(self) -> &'static str {
        RECORDS[self as usize].explanation
    }

    /// Whether `ltl!` warns of it unasked: it needs no solver, and is rarely what was meant.
    pub(super) fn is_cheap(self) -> bool {
        self == Self::SuspiciousScope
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
