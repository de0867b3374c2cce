//! Lint levels. As in rustc, the setting nearest to a property wins.

use std::str::FromStr;

use super::{Lint, UnknownName};
use crate::spec::Level;

/// What a level is set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    /// One lint.
    Lint(Lint),
    /// `warnings`: whatever would otherwise warn.
    Warnings,
}

impl FromStr for Selector {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        if name == "warnings" {
            return Ok(Self::Warnings);
        }
        let known = Lint::all().map(Lint::name).chain(["warnings"]);
        name.parse().map(Self::Lint).map_err(|_| UnknownName::new("lint", name, known))
    }
}

/// A level for each lint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Levels {
    chosen: [Option<Level>; Lint::COUNT],
    warnings: Option<Level>,
    compiling: bool,
}

impl Levels {
    /// Overrides what was set before.
    pub fn set(&mut self, selector: Selector, level: Level) {
        match selector {
            Selector::Lint(lint) => self.chosen[lint as usize] = Some(level),
            Selector::Warnings => self.warnings = Some(level),
        }
    }

    /// The same settings as `ltl!` reads them. A warning that needs the solver runs only where its
    /// level is set, and `undecided` never stops a build.
    pub fn at_compile_time(self) -> Self {
        Self { compiling: true, ..self }
    }

    /// The level of `lint`.
    pub fn of(&self, lint: Lint) -> Level {
        let level = match (self.chosen[lint as usize], lint.default_level()) {
            (Some(level), _) => level,
            (None, Level::Warn) if self.compiling && !lint.is_cheap() => Level::Allow,
            (None, level) => level,
        };
        let level = if level == Level::Warn { self.warnings.unwrap_or(level) } else { level };
        if self.compiling && lint == Lint::Undecided { level.min(Level::Warn) } else { level }
    }
}
