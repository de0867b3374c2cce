//! Looks names up, and says what is wrong with one that cannot stand where it does.

use super::{Built, Elaborator, Operand, Part, Value};
use crate::formula::{Domain, Node, Signal, SignalId, TermNode};
use crate::syntax::diagnostic::{code, excerpt};
use crate::syntax::parser::could_be_operators;
use crate::syntax::print::native_name;
use crate::syntax::scope::{Host, Meaning, Symbol};
use crate::syntax::{Diagnostic, Failure, Span};

impl Elaborator<'_> {
    /// Declares an unknown name at once, so that signals are numbered in order of appearance.
    pub(super) fn name(&mut self, symbol: Symbol) -> Value {
        if self.is_free(symbol) {
            let signal = self.formulas.declare(Signal::new(self.scope.name(symbol), Domain::Bool));
            self.scope.bind(symbol, Meaning::Implicit(signal));
        }
        Value::Name(symbol)
    }

    /// Whether `symbol` is to become a bool by being used.
    fn is_free(&self, symbol: Symbol) -> bool {
        matches!(self.scope[symbol], Meaning::None)
            && !self.scope.is_closed()
            && !self.scope.is_declared(symbol)
    }

    pub(super) fn element(&mut self, array: Symbol, index: i128, span: Span) -> Built {
        if self.is_free(array) {
            self.scope.bind(array, Meaning::ImplicitArray);
        }
        let (name, place) = (self.scope.name(array), u32::try_from(index).ok());
        let known = place.and_then(|place| self.scope.elements.get(&(array, place)));
        let signal = match (self.scope[array], known, place) {
            (Meaning::Broken, ..) => return Err(Failure::Reported),
            (_, Some(&signal), _) => signal,
            (Meaning::ImplicitArray, _, Some(place)) => {
                let signal = self
                    .formulas
                    .declare(Signal { index: Some(place), ..Signal::new(name, Domain::Bool) });
                self.scope.elements.insert((array, place), signal);
                signal
            }
            (Meaning::ImplicitArray | Meaning::Array(_), ..) => {
                let mut error =
                    Diagnostic::new(span, format!("{} has no element {index}", code(name)));
                if let Meaning::Array(length) = self.scope[array] {
                    error = error.label(span, format!("its indices are `0..{length}`"));
                }
                return Err(error.into());
            }
            (Meaning::None, ..) if !self.scope.is_declared(array) => {
                return Err(self.undeclared(array, span, ["\"bool[N]\"", "[bool; N]", "bool[N]"]));
            }
            _ => {
                return Err(Diagnostic::new(span, format!("{} is not an array", code(name))).into());
            }
        };
        self.signal(signal, span)
    }

    fn signal(&mut self, signal: SignalId, span: Span) -> Built {
        Ok(match self.formulas[signal].domain {
            Domain::Bool => {
                let part = self.node(Node::Signal(signal), &[], span);
                self.written(part, span)
            }
            Domain::Enum(_) => Value::Enum(self.term(TermNode::Signal(signal), span)?, signal),
            Domain::Range(_) => Value::Term(self.term(TermNode::Signal(signal), span)?),
        })
    }

    /// Looks up the operand if it is a name. Only the name of an enum's value stays a name.
    pub fn resolve(&mut self, Operand { value, span }: Operand) -> Built {
        let symbol = match value {
            Value::Name(symbol) => symbol,
            Value::Broken => return Err(Failure::Reported),
            _ => return Ok(value),
        };
        match self.scope[symbol] {
            Meaning::Implicit(signal) | Meaning::Signal(signal) => self.signal(signal, span),
            Meaning::Number(number) => Ok(Value::Number(number)),
            Meaning::Definition(index) => Ok(self.scope.definitions[index].value),
            Meaning::Pending | Meaning::Broken => Err(Failure::Reported),
            Meaning::None if self.scope.is_declared(symbol) => Ok(value),
            Meaning::None => Err(self.undeclared(symbol, span, ["\"bool\"", "bool", "bool"])),
            Meaning::Array(_) | Meaning::ImplicitArray => {
                let name = self.spelt(symbol);
                let help =
                    format!("pick an element, as in `{name}[0]` or `forall i in 0..N: {name}[i]`");
                Err(Diagnostic::new(span, format!("`{name}` is an array")).help(help).into())
            }
        }
    }

    /// The operand as a formula.
    pub fn part(&mut self, operand: Operand) -> Built<Part> {
        let value = match self.resolve(operand)? {
            Value::Formula(part) => return Ok(part),
            other => other,
        };
        let subject = match operand.value {
            Value::Name(symbol) => self.spelt(symbol),
            _ => "…".to_owned(),
        };
        let help = match value {
            Value::Number(number) => {
                format!("the constant formulas are `true` and `false`, and this is {number}")
            }
            Value::Enum(_, signal) => {
                let first = self.variants(signal).first().map_or("", String::as_str);
                format!("compare it, as in `{subject} == {}`", excerpt(&native_name(first)))
            }
            Value::Name(variant) => {
                let signal =
                    self.scope.variant_of(variant).map(|signal| self.formulas[signal].to_string());
                format!(
                    "compare a signal with it, as in `{} == {subject}`",
                    excerpt(&signal.unwrap_or_default())
                )
            }
            _ => format!("compare it, as in `{subject} > 0`"),
        };
        Err(self.mismatch("a formula", value, operand.span).help(help).into())
    }

    pub(super) fn mismatch(&self, expected: &str, found: Value, span: Span) -> Diagnostic {
        Diagnostic::new(span, format!("expected {expected}, found {}", self.describe(found)))
    }

    pub(super) fn describe(&self, value: Value) -> String {
        let of = |signal: SignalId| format!("a value of {}", code(&self.formulas[signal].name));
        match value {
            Value::Formula(_) => "a bool".to_owned(),
            Value::Enum(_, signal) => of(signal),
            Value::Name(symbol) => self.scope.variant_of(symbol).map_or("a name".to_owned(), of),
            _ => "a number".to_owned(),
        }
    }

    pub(super) fn variants(&self, signal: SignalId) -> &[String] {
        match &self.formulas[signal].domain {
            Domain::Enum(variants) => variants,
            _ => &[],
        }
    }

    pub(super) fn spelt(&self, symbol: Symbol) -> String {
        excerpt(&native_name(self.scope.name(symbol)))
    }

    /// `types` is the type that it seems to have, in TOML, in Rust and on the command line.
    pub(super) fn undeclared(&self, symbol: Symbol, span: Span, types: [&str; 3]) -> Failure {
        let name = self.scope.name(symbol);
        let mut error = Diagnostic::new(span, format!("{} is not declared", code(name)));
        if !self.errors.is_full() {
            let is_known = |meaning| {
                !matches!(meaning, Meaning::None | Meaning::Implicit(_) | Meaning::Broken)
            };
            error = error.did_you_mean(name, self.scope.names(is_known));
        }
        let (letters, rest) =
            name.split_at(name.len() - name.trim_start_matches(['F', 'G', 'X']).len());
        if could_be_operators(name)
            && self.scope.find(rest).is_some_and(|rest| self.scope.is_declared(rest))
        {
            error.helps =
                vec![format!("for the operator, write {}", code(&format!("{letters} {rest}")))];
        }
        if !self.scope.is_closed() {
            error = error.note("a name that is not declared is a bool, and cannot be compared");
        }
        let name = self.spelt(symbol);
        let help = match self.scope.host {
            Host::Toml => format!("declare it under `[signals]`: `{name} = {}`", types[0]),
            #[cfg(feature = "tokens")]
            Host::Rust => format!("declare it in a `spec` block: `signal {name}: {};`", types[1]),
            Host::CommandLine => format!("declare it: `--signal '{name}={}'`", types[2]),
        };
        Failure::Undeclared(symbol, error.help(help))
    }
}
