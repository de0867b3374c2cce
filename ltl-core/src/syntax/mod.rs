//! Reading and printing formulas and traces.
//!
//! ```
//! use ltl_core::formula::Logic;
//! use ltl_core::syntax::{self, Syntax};
//!
//! let (formulas, served) = syntax::parse("[](req => <> ack)", Syntax::Native, Logic::Ltl).unwrap();
//! assert_eq!(syntax::print(&formulas, served), "G(req -> F ack)");
//! ```
//!
//! Text goes through the lexer and the parser, which a table for each syntax drives, to a flat
//! postfix program. Running that unrolls families, looks up names in a [`Scope`], checks types and
//! builds the formula. No stage recurses on the input.

mod constant;
mod declarations;
pub(crate) mod diagnostic;
mod elaborate;
mod errors;
mod grammar;
mod lexer;
mod occurrence;
mod parser;
mod plain;
mod print;
mod program;
mod scope;
mod text;
mod trace;
mod translate;
mod types;
mod unroll;

use std::str::FromStr;

pub(crate) use declarations::{Declarations, Name, TypeText};
pub use diagnostic::{Diagnostic, Label, Span, closest};
use elaborate::Elaborator;
pub(crate) use errors::Errors;
use errors::Failure;
use grammar::Grammar;
pub use occurrence::{Occurrence, Origin, Trigger};
use parser::Parser;
pub(crate) use print::print_excerpt;
pub use print::{Inexpressible, print, print_domain, print_in, print_parenthesised, print_signal};
pub(crate) use scope::Host;
pub use scope::Scope;
pub(crate) use text::Text;
pub(crate) use trace::Steps;

pub use trace::print_trace;

use crate::formula::{Formula, Formulas, Logic, Side, Signal};
use crate::trace::Trace;

/// The longest formula or spec file, in bytes.
pub const MAX_TEXT: usize = 256 << 20;
/// How many parentheses, and how many prefix operators, can be open at once.
pub const MAX_NESTING: usize = 100_000;
/// How many nodes a formula, or a whole spec, can expand to.
pub const MAX_NODES: usize = 10_000_000;
/// How many elements a spec's arrays can have.
pub const MAX_ELEMENTS: usize = 1_000_000;

/// The patterns in a formula, each after the formula that it stands for.
pub type Patterns = Vec<(Formula, crate::patterns::Pattern<Formula>)>;

/// A way to write formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// This library's own.
    #[default]
    Native,
    /// That of the BLACK solver.
    Black,
    /// That of Spot, in which `X` is weak.
    Spot,
    /// That of Spin's `ltl` blocks.
    Spin,
    /// That of NuSMV's `LTLSPEC`.
    NuSmv,
    /// That of R2U2's `.mltl` files.
    Mltl,
}

/// A name that no [`Syntax`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {}", diagnostic::one_of(Syntax::ALL.map(Syntax::name)))]
pub struct UnknownSyntax;

impl Syntax {
    /// Every syntax.
    pub const ALL: [Self; 6] =
        [Self::Native, Self::Black, Self::Spot, Self::Spin, Self::NuSmv, Self::Mltl];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Black => "black",
            Self::Spot => "spot",
            Self::Spin => "spin",
            Self::NuSmv => "nusmv",
            Self::Mltl => "mltl",
        }
    }

    /// The syntax of files with this extension, which has no dot.
    pub fn of_extension(extension: &str) -> Self {
        match &*extension.to_ascii_lowercase() {
            "pltl" => Self::Black,
            "mltl" => Self::Mltl,
            _ => Self::Native,
        }
    }

    fn grammar(self) -> &'static Grammar {
        match self {
            Self::Native => &grammar::NATIVE,
            Self::Black => &grammar::BLACK,
            Self::Spot => &grammar::SPOT,
            Self::Spin => &grammar::SPIN,
            Self::NuSmv => &grammar::NUSMV,
            Self::Mltl => &grammar::MLTL,
        }
    }
}

impl FromStr for Syntax {
    type Err = UnknownSyntax;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|syntax| syntax.name() == name).ok_or(UnknownSyntax)
    }
}

/// Reads one formula in which every name is a bool.
pub fn parse(
    text: &str,
    syntax: Syntax,
    logic: Logic,
) -> Result<(Formulas, Formula), Vec<Diagnostic>> {
    let mut formulas = Formulas::new();
    let formula = Scope::new(logic).formula(&mut formulas, text, syntax)?;
    Ok((formulas, formula))
}

/// Whether this signal was made up to express a trace's cycle. Users never see such a signal.
pub fn is_helper(signal: &Signal) -> bool {
    signal.name.is_empty()
}

/// Spans in the errors of these methods are bytes of the text that was passed.
impl Scope {
    /// Declares a signal from `NAME=TYPE`, such as `speed=0..=200` or `mode=enum { idle, busy }`.
    pub fn declare(
        &mut self,
        formulas: &mut Formulas,
        declaration: &str,
    ) -> Result<(), Vec<Diagnostic>> {
        let whole = checked(declaration)?.whole();
        let split = declaration.split_once('=').filter(|(name, _)| !name.trim().is_empty());
        let Some((name, of)) = split else {
            let error = Diagnostic::new(whole, "expected `NAME=TYPE`");
            return Err(error
                .help("write it like `speed=0..=200` or `mode=enum { idle, busy }`")
                .into());
        };
        let of = TypeText::Text(Text::new(of, name.len() as u32 + 1));
        let name = Name {
            text: name.trim().trim_matches('"').to_owned(),
            span: Text::new(name, 0).whole(),
        };
        let declarations =
            Declarations { signals: vec![(name, Side::Neutral, of)], ..Declarations::default() };
        let mut errors = Errors::default();
        declarations.enter(self, formulas, &mut errors);
        errors.or(Some(()), self)
    }

    /// Reads a formula.
    pub fn formula(
        &mut self,
        formulas: &mut Formulas,
        text: &str,
        syntax: Syntax,
    ) -> Result<Formula, Vec<Diagnostic>> {
        match plain::read(text, syntax, self, formulas) {
            Some(formula) => Ok(formula),
            None => self.any_formula(formulas, text, syntax),
        }
    }

    fn any_formula(
        &mut self,
        formulas: &mut Formulas,
        text: &str,
        syntax: Syntax,
    ) -> Result<Formula, Vec<Diagnostic>> {
        let (text, mut errors) = (checked(text)?, Errors::default());
        let program = Parser::new(&text, syntax, self).file()?;
        let formula = Elaborator::new(self, formulas, &mut errors).formula(&program, text.whole());
        errors.or(formula, self)
    }

    /// Reads a trace into a formula whose models are the trace's completions.
    ///
    /// A cycle of several steps adds a [helper signal](is_helper), so the formula's negation does
    /// not mean "any other trace".
    pub fn trace(
        &mut self,
        formulas: &mut Formulas,
        text: &str,
    ) -> Result<Formula, Vec<Diagnostic>> {
        Ok(self.steps(formulas, text)?.formula(formulas, self.logic))
    }

    /// Reads a trace that gives each signal of `formulas` a value at each step.
    pub fn complete_trace(
        &mut self,
        formulas: &mut Formulas,
        text: &str,
    ) -> Result<Trace, Vec<Diagnostic>> {
        Ok(self.steps(formulas, text)?.complete(formulas, self.logic)?)
    }

    fn steps(&mut self, formulas: &mut Formulas, text: &str) -> Result<Steps, Vec<Diagnostic>> {
        let mut errors = Errors::default();
        let steps = Steps::read(&checked(text)?, self, formulas, &mut errors);
        errors.or(steps, self)
    }

    /// Reads a spec's property, keeping where its parts were written.
    pub(crate) fn property(
        &mut self,
        formulas: &mut Formulas,
        text: &Text<'_>,
        errors: &mut Errors,
    ) -> Option<(Formula, Vec<Occurrence>, Vec<Trigger>, Patterns)> {
        let program = Parser::new(text, Syntax::Native, self).whole();
        let program = program.map_err(|error| errors.push(error)).ok()?;
        let mut elaborator = Elaborator::new(self, formulas, errors);
        elaborator.occurrences = Some(Vec::new());
        let formula = elaborator.formula(&program, text.whole())?;
        Some((formula, elaborator.occurrences?, elaborator.triggers, elaborator.patterns))
    }
}

/// `source` as text to parse, unless it is too long.
pub(crate) fn checked(source: &str) -> Result<Text<'_>, Diagnostic> {
    if source.len() > MAX_TEXT {
        let message = format!("the text is longer than the limit of {} MiB", MAX_TEXT >> 20);
        return Err(Diagnostic::new(Span::default(), message));
    }
    Ok(Text::new(source, 0))
}

fn too_many_nodes(span: Span) -> Diagnostic {
    Diagnostic::new(
        span,
        format!("this expands past the limit of {} million nodes", MAX_NODES / 1_000_000),
    )
    .note("the limit is on a whole spec, with its families, definitions and patterns written out")
}

#[cfg(test)]
mod tests;
