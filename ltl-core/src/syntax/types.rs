//! Reads the types of signals, and declares signals.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constant::Constants;
use super::diagnostic::{code, one_of};
use super::grammar::Kind;
use super::parser::Parser;
use super::scope::{Meaning, Symbol};
use super::{Diagnostic, Failure, MAX_ELEMENTS, Scope, Span, Syntax, Text};
use crate::formula::{Decimal, Domain, Formulas, Range, RangeError, Side, Signal, SignalId};

/// The type of a signal, or of an array of them.
#[derive(Clone, Debug)]
pub(crate) struct Type {
    pub domain: Domain,
    pub length: Option<u32>,
}

/// Named types. One with a mistake in it is `None`.
pub(crate) type Types = FxHashMap<String, Option<Type>>;

const INTEGERS: [(&str, i128, i128); 10] = [
    ("u8", 0, u8::MAX as i128),
    ("u16", 0, u16::MAX as i128),
    ("u32", 0, u32::MAX as i128),
    ("u64", 0, u64::MAX as i128),
    ("usize", 0, u64::MAX as i128),
    ("i8", i8::MIN as i128, i8::MAX as i128),
    ("i16", i16::MIN as i128, i16::MAX as i128),
    ("i32", i32::MIN as i128, i32::MAX as i128),
    ("i64", i64::MIN as i128, i64::MAX as i128),
    ("isize", i64::MIN as i128, i64::MAX as i128),
];

impl Type {
    fn of(domain: Domain) -> Self {
        Self { domain, length: None }
    }

    /// The enum with these values, which were written at `span`.
    pub(crate) fn enumeration(
        variants: Vec<(String, Span)>,
        span: Span,
    ) -> Result<Self, Diagnostic> {
        let mut seen = FxHashSet::default();
        for (name, span) in &variants {
            if name.is_empty() {
                return Err(Diagnostic::new(*span, "a name cannot be empty"));
            }
            if !seen.insert(name) {
                return Err(Diagnostic::new(
                    *span,
                    format!("the value {} is listed twice", code(name)),
                ));
            }
        }
        if variants.is_empty() {
            return Err(Diagnostic::new(span, "an enum needs at least one value"));
        }
        Ok(Self::of(Domain::Enum(variants.into_iter().map(|(name, _)| name).collect::<Arc<_>>())))
    }

    /// The built-in type of this name.
    pub(crate) fn built_in(name: &str) -> Option<Self> {
        if name == "bool" {
            return Some(Self::of(Domain::Bool));
        }
        let &(_, low, high) = INTEGERS.iter().find(|integer| integer.0 == name)?;
        Range::new(low.into(), high.into(), Decimal::ONE).ok().map(Domain::Range).map(Self::of)
    }
}

impl Scope {
    pub(crate) fn read_type(&mut self, text: &Text<'_>, types: &Types) -> Result<Type, Failure> {
        let mut parser = Parser::new(text, Syntax::Native, self);
        let start = parser.token.span;
        let is_list = parser.token.kind == Kind::OpenBracket
            && matches!(parser.peek(2).kind, Kind::Comma | Kind::CloseBracket);
        let in_brackets = !is_list && parser.eat(Kind::OpenBracket);
        let mut read = parser.element_type(types)?;
        if in_brackets {
            parser.expect(Kind::Semicolon, "`;`")?;
        }
        if in_brackets || parser.eat(Kind::OpenBracket) {
            let (program, fixed) = parser.fixed_program()?;
            parser.expect(Kind::CloseBracket, "`]`")?;
            let length = Constants { scope: parser.scope, program: &program, variables: &[] }
                .integer(fixed)?;
            if read.length.is_some() || parser.token.kind == Kind::OpenBracket {
                return Err(nested_array(text.whole()));
            }
            if !(1..=MAX_ELEMENTS as i128).contains(&length) {
                let message =
                    format!("an array has from 1 to {MAX_ELEMENTS} elements, not {length}");
                return Err(Diagnostic::new(parser.since(start), message).into());
            }
            read.length = Some(length as u32);
        }
        parser.expect(Kind::End, "the end of the type")?;
        Ok(read)
    }

    /// Declares a signal, or each element of an array.
    pub(crate) fn add_signal(
        &mut self,
        formulas: &mut Formulas,
        symbol: Symbol,
        of: &Type,
        side: Side,
    ) -> Vec<SignalId> {
        let signal = Signal { side, ..Signal::new(self.name(symbol), of.domain.clone()) };
        let element = |index| formulas.declare(Signal { index: Some(index), ..signal.clone() });
        let signals: Vec<SignalId> = match of.length {
            Some(length) => (0..length).map(element).collect(),
            None => vec![formulas.declare(signal)],
        };
        if of.length.is_some() {
            self.elements
                .extend((0..).zip(&signals).map(|(index, &signal)| ((symbol, index), signal)));
        }
        self.bind(symbol, of.length.map_or(Meaning::Signal(signals[0]), Meaning::Array));
        self.bind_variants(signals[0], &of.domain);
        signals
    }
}

fn nested_array(span: Span) -> Failure {
    let error = Diagnostic::new(span, "an array's elements cannot be arrays");
    error.help("use one index, as in `cell[row * WIDTH + column]`").into()
}

impl Parser<'_> {
    fn element_type(&mut self, types: &Types) -> Result<Type, Failure> {
        let (first, second) = (self.token, self.peek(1).kind);
        if second == Kind::OpenBrace {
            self.eat_word("enum");
        }
        match (self.token.kind, second) {
            (Kind::OpenBrace, _) => self.variants(Kind::CloseBrace, "`,` or `}`"),
            (Kind::OpenBracket, _) if self.peek(2).kind == Kind::Semicolon => {
                Err(nested_array(first.span))
            }
            (Kind::OpenBracket, _) => self.variants(Kind::CloseBracket, "`,` or `]`"),
            (Kind::End, _) => Err(self.expected("a type").into()),
            (_, Kind::End | Kind::OpenBracket | Kind::Semicolon | Kind::Comma)
                if first.is_word() =>
            {
                self.advance();
                match (types.get(first.text), Type::built_in(first.text)) {
                    (Some(named), _) => named.clone().ok_or(Failure::Reported),
                    (_, Some(built_in)) => Ok(built_in),
                    _ => Err(unknown_type(first.text, first.span, types).into()),
                }
            }
            _ => self.range(),
        }
    }

    fn variants(&mut self, close: Kind, what: &str) -> Result<Type, Failure> {
        let (open, mut variants) = (self.advance(), Vec::new());
        while !self.eat(close) {
            if !self.token.is_word() && self.token.kind != Kind::Quoted {
                return Err(self.expected("the name of a value").into());
            }
            let variant = self.advance();
            variants.push((variant.name().into_owned(), variant.span));
            if self.token.kind != close {
                self.expect(Kind::Comma, what)?;
            }
        }
        Ok(Type::enumeration(variants, self.since(open.span))?)
    }

    /// `low..=high step step`, or `low..end`.
    fn range(&mut self) -> Result<Type, Failure> {
        let start = self.token.span;
        let low = self.number()?;
        let is_inclusive = self.eat(Kind::DotsEqual);
        if !is_inclusive {
            self.expect(Kind::Dots, "`..=`")
                .map_err(|error| error.help("a range is written `0..=7`"))?;
        }
        let end = self.number()?;
        let step = if self.eat_word("step") { Some(self.number()?) } else { None };
        let span = self.since(start);
        if step.is_none() && self.source(span).replace("..", "").contains('.') {
            let help =
                format!("write `{} step 0.1`, or whatever precision matters", self.source(span));
            return Err(Diagnostic::new(span, "a range of decimals needs a step")
                .help(help)
                .into());
        }
        let step = step.unwrap_or(Decimal::ONE);
        let high = if is_inclusive { Some(end) } else { end.checked_sub(step) };
        let range = high.ok_or(RangeError::TooWide).and_then(|high| Range::new(low, high, step));
        let range = range.map_err(|cause| Diagnostic::new(span, cause.to_string()))?;
        Ok(Type::of(Domain::Range(range)))
    }

    fn number(&mut self) -> Result<Decimal, Failure> {
        let (program, fixed) = self.fixed_program()?;
        Constants { scope: self.scope, program: &program, variables: &[] }
            .number(program.fixed(fixed))
    }
}

fn unknown_type(name: &str, span: Span, types: &Types) -> Diagnostic {
    let error = Diagnostic::new(span, format!("there is no type {}", code(name)));
    let known = types.keys().map(String::as_str).chain(INTEGERS.map(|integer| integer.0));
    let error = match name.to_lowercase().as_str() {
        "f32" | "f64" | "float" | "double" | "real" => {
            error.help("give a range and a step, as in `0.0..=200.0 step 0.1`")
        }
        "int" | "integer" | "u128" | "i128" => {
            error.help("give a range such as `0..=100`, or `i64`")
        }
        "boolean" => error.help("write `bool`"),
        _ => error.did_you_mean(name, known.chain(["bool"])),
    };
    let examples =
        ["bool", "u8", "-40..=125", "0.0..=1.0 step 0.1", "enum { Idle, Busy }", "bool[4]"];
    if error.helps.is_empty() {
        error.note(format!("a type is like {}", one_of(examples)))
    } else {
        error
    }
}
