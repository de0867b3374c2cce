//! Arithmetic, comparisons and `prev`: the operators over numbers and enums.

use super::{Built, Elaborator, Operand, Part, Value};
use crate::formula::{Arithmetic, Comparison, Connective, Node, Shift, SignalId, Term, TermNode};
use crate::syntax::constant::{exact, fold};
use crate::syntax::diagnostic::{code, one_of};
use crate::syntax::program::Function;
use crate::syntax::scope::{Meaning, Symbol};
use crate::syntax::{Diagnostic, Failure, Span};

const NUMBER_TYPE: [&str; 3] = ["\"0..=100\"", "0..=100", "0..=100"];

/// Two operands of one type.
enum Alike {
    Formulas(Part, Part),
    Numbers(Term, Term),
    Enums(Term, Term, SignalId),
}

impl Elaborator<'_> {
    pub(super) fn term(&mut self, node: TermNode, span: Span) -> Built<Term> {
        self.formulas
            .add_term(node)
            .map_err(|cause| Diagnostic::new(span, cause.to_string()).into())
    }

    pub(super) fn call(&mut self, function: Function, span: Span) -> Built {
        match function {
            Function::Abs => match self.one_number()? {
                Value::Number(number) => exact(number.checked_abs(), span).map(Value::Number),
                x => self.over(x, TermNode::Abs, span),
            },
            Function::Min => self.arithmetic(Arithmetic::Min, span),
            Function::Max => self.arithmetic(Arithmetic::Max, span),
            Function::Prev => self.prev(span),
            Function::Rose | Function::Fell => self.edge(function, span),
        }
    }

    pub(super) fn negate(&mut self, span: Span) -> Built {
        match self.one_number()? {
            Value::Number(number) => exact(number.checked_neg(), span).map(Value::Number),
            x => self.over(x, TermNode::Negate, span),
        }
    }

    fn over(&mut self, x: Value, node: fn(Term) -> TermNode, span: Span) -> Built {
        let x = self.as_term(x, span)?;
        self.term(node(x), span).map(Value::Term)
    }

    pub(super) fn arithmetic(&mut self, op: Arithmetic, span: Span) -> Built {
        let operands = self.pop_two();
        match self.both(operands, Self::number)? {
            [Value::Number(x), Value::Number(y)] => fold(op, x, y, span).map(Value::Number),
            [x, y] => {
                let node = TermNode::Arithmetic(op, self.as_term(x, span)?, self.as_term(y, span)?);
                self.term(node, span).map(Value::Term)
            }
        }
    }

    pub(super) fn compare(&mut self, op: Comparison, span: Span) -> Built<Part> {
        let operands = self.pop_two();
        let is_equality = matches!(op, Comparison::Equal | Comparison::NotEqual);
        let (x, y) = match self.alike(operands, Some(op), span)? {
            Alike::Numbers(x, y) => (x, y),
            Alike::Enums(x, y, _) if is_equality => (x, y),
            Alike::Formulas(f, g) if is_equality => {
                let op = if op == Comparison::Equal { Connective::Iff } else { Connective::Xor };
                return Ok(self.connect(op, f, g, span));
            }
            _ => {
                let error = Diagnostic::new(span, "only numbers have an order");
                return Err(error.help("compare bools and enums with `==` or `!=`").into());
            }
        };
        Ok(self.node(Node::Compare(op, x, y), &[], span))
    }

    fn prev(&mut self, span: Span) -> Built {
        let operands = self.pop_two();
        let (f, start) = match self.alike(operands, None, span)? {
            Alike::Numbers(x, start) => {
                return self.term(TermNode::Prev(x, start), span).map(Value::Term);
            }
            Alike::Enums(x, start, of) => {
                return Ok(Value::Enum(self.term(TermNode::Prev(x, start), span)?, of));
            }
            Alike::Formulas(f, start) => (f, start),
        };
        let shift =
            |this: &mut Self, op, f: Part| this.node(Node::Shift(op, 1, f.formula), &[f], span);
        let is_last = |all: &Vec<_>| all.len() == start.occurrence as usize + 1;
        let part = match self.formulas[start.formula] {
            // `Y` and `Z` say it alone, if the constant's occurrence can be taken back.
            Node::Const(truth) if self.occurrences.as_ref().is_none_or(is_last) => {
                self.occurrences.as_mut().map(Vec::pop);
                shift(self, if truth { Shift::WeakYesterday } else { Shift::Yesterday }, f)
            }
            _ => {
                let before = shift(self, Shift::Yesterday, f);
                let never = self.node(Node::Const(false), &[], span);
                let is_first = shift(self, Shift::WeakYesterday, never);
                let at_first = self.connect(Connective::And, is_first, start, span);
                self.connect(Connective::Or, before, at_first, span)
            }
        };
        Ok(self.written(part, span))
    }

    fn one_number(&mut self) -> Built {
        let operand = self.pop();
        self.number(operand)
    }

    /// The operand as a [`Value::Number`] or a [`Value::Term`].
    pub fn number(&mut self, operand: Operand) -> Built {
        if let Some(symbol) = self.undeclared_name(operand) {
            return Err(self.undeclared(symbol, operand.span, NUMBER_TYPE));
        }
        match self.resolve(operand)? {
            number @ (Value::Number(_) | Value::Term(_)) => Ok(number),
            other => Err(self.mismatch("a number", other, operand.span).into()),
        }
    }

    fn as_term(&mut self, number: Value, span: Span) -> Built<Term> {
        match number {
            Value::Number(number) => self.term(TermNode::Number(number), span),
            Value::Term(term) => Ok(term),
            other => Err(self.mismatch("a number", other, span).into()),
        }
    }

    fn undeclared_name(&self, operand: Operand) -> Option<Symbol> {
        let Value::Name(symbol) = operand.value else { return None };
        let is_unknown = matches!(self.scope[symbol], Meaning::None | Meaning::Implicit(_));
        (is_unknown && !self.scope.is_declared(symbol)).then_some(symbol)
    }

    /// The enum that the operand is a value of, without looking among the names of values.
    fn enum_of(&self, operand: Operand) -> Option<SignalId> {
        let value = match operand.value {
            Value::Name(symbol) => match self.scope[symbol] {
                Meaning::Signal(signal) => {
                    return (!self.variants(signal).is_empty()).then_some(signal);
                }
                Meaning::Definition(index) => self.scope.definitions[index].value,
                _ => return None,
            },
            other => other,
        };
        if let Value::Enum(_, signal) = value { Some(signal) } else { None }
    }

    /// The operands of a comparison or, with no `op`, of `prev`.
    fn alike(
        &mut self,
        operands: [Operand; 2],
        op: Option<Comparison>,
        span: Span,
    ) -> Built<Alike> {
        if let Some(of) = operands.into_iter().find_map(|operand| self.enum_of(operand)) {
            let [x, y] = self.both(operands, |this, operand| this.variant(operand, of))?;
            return Ok(Alike::Enums(x, y, of));
        }
        self.check_declared(operands, op)?;
        match self.both(operands, Self::resolve)? {
            [Value::Formula(f), Value::Formula(g)] => Ok(Alike::Formulas(f, g)),
            [x @ (Value::Number(_) | Value::Term(_)), y @ (Value::Number(_) | Value::Term(_))] => {
                Ok(Alike::Numbers(self.as_term(x, span)?, self.as_term(y, span)?))
            }
            [x, y] => {
                let (first, second) = (self.describe(x), self.describe(y));
                let message = match op {
                    Some(_) => format!("cannot compare {first} with {second}"),
                    None => format!("`prev` of {first} cannot start as {second}"),
                };
                let error = Diagnostic::new(span, message);
                Err(error.label(operands[0].span, first).label(operands[1].span, second).into())
            }
        }
    }

    /// Refuses an undeclared operand, guessing its type from the other one.
    fn check_declared(&mut self, operands: [Operand; 2], op: Option<Comparison>) -> Built<()> {
        let Some(side) =
            operands.iter().position(|&operand| self.undeclared_name(operand).is_some())
        else {
            return Ok(());
        };
        let (operand, other) = (operands[side], operands[1 - side]);
        let (Some(symbol), other_name) =
            (self.undeclared_name(operand), self.undeclared_name(other))
        else {
            return Ok(());
        };
        let is_equality = matches!(op, None | Some(Comparison::Equal | Comparison::NotEqual));
        let value = match other_name {
            Some(name) => Value::Name(name),
            None => self.resolve(other)?,
        };
        Err(match value {
            Value::Formula(_) if op.is_none() && !self.scope.is_closed() => return Ok(()),
            Value::Formula(_) => {
                self.undeclared(symbol, operand.span, ["\"bool\"", "bool", "bool"])
            }
            Value::Name(variant) if is_equality => {
                let name = self.spelt(variant);
                let (list, set) = (
                    format!("[\"{}\", …]", name.trim_matches('"')),
                    format!("enum {{ {name}, … }}"),
                );
                self.undeclared(symbol, operand.span, [&list, &set, &set])
            }
            _ => self.undeclared(symbol, operand.span, NUMBER_TYPE),
        })
    }

    /// The operand as a value of the enum of signal `of`.
    fn variant(&mut self, operand: Operand, of: SignalId) -> Built<Term> {
        let is_alike =
            |this: &Self, other: SignalId| this.formulas[other].domain == this.formulas[of].domain;
        let is_signal = self.enum_of(operand).is_some_and(|other| is_alike(self, other));
        let value = match operand.value {
            Value::Name(symbol) if !is_signal && self.level(symbol, of).is_some() => operand.value,
            _ if self.undeclared_name(operand).is_some() => operand.value,
            _ => self.resolve(operand)?,
        };
        let (signal, variants) =
            (&self.formulas[of].name, self.variants(of).iter().map(String::as_str));
        let error = match value {
            Value::Enum(term, other) if is_alike(self, other) => return Ok(term),
            Value::Name(symbol) => {
                if let Some(level) = self.level(symbol, of) {
                    return self.term(TermNode::Variant(of, level), operand.span);
                }
                let name = self.scope.name(symbol);
                Diagnostic::new(
                    operand.span,
                    format!("{} is not a value of {}", code(name), code(signal)),
                )
                .did_you_mean(name, variants.clone())
            }
            other => self.mismatch(&format!("a value of {}", code(signal)), other, operand.span),
        };
        let error = error.note(format!("{} is {}", code(signal), one_of(variants)));
        Err(self
            .undeclared_name(operand)
            .map_or(error.clone().into(), |name| Failure::Undeclared(name, error)))
    }

    fn level(&self, name: Symbol, of: SignalId) -> Option<u32> {
        let name = self.scope.name(name);
        self.variants(of).iter().position(|variant| variant == name).map(|level| level as u32)
    }
}
