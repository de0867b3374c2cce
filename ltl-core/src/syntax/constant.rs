//! Evaluates what must be known when a spec is read: constants, indices, bounds, ranges and guards.

use super::diagnostic::code;
use super::grammar::{Infix, Prefix};
use super::program::{Fixed, Function, Item, Op, Program};
use super::scope::{Meaning, Symbol};
use super::{Diagnostic, Failure, Scope, Span};
use crate::formula::{Arithmetic, Comparison, Connective, Decimal, TermError};

#[derive(Clone, Copy)]
enum Constant {
    Number(Decimal),
    Truth(bool),
}

/// All that a constant expression can refer to.
#[derive(Clone, Copy)]
pub(super) struct Constants<'a> {
    pub scope: &'a Scope,
    pub program: &'a Program,
    /// The values of the open families' variables.
    pub variables: &'a [i128],
}

impl Constants<'_> {
    pub fn number(self, items: &[Item]) -> Result<Decimal, Failure> {
        number(self.evaluate(items)?)
    }

    pub fn truth(self, fixed: Fixed) -> Result<bool, Failure> {
        truth(self.evaluate(self.program.fixed(fixed))?)
    }

    pub fn integer(self, fixed: Fixed) -> Result<i128, Failure> {
        let number = self.number(self.program.fixed(fixed))?;
        number.to_integer().ok_or_else(|| {
            let message = format!("expected a whole number, found {number}");
            Diagnostic::new(self.program.fixed_span(fixed), message).into()
        })
    }

    /// A whole number from 0 to 2^32 - 1. `what` it is starts the error message.
    pub fn count(self, fixed: Fixed, what: &str) -> Result<u32, Failure> {
        let whole = self.integer(fixed)?;
        u32::try_from(whole).map_err(|_| {
            let message = format!("{what} is from 0 to {} (2^32 - 1), not {whole}", u32::MAX);
            Diagnostic::new(self.program.fixed_span(fixed), message).into()
        })
    }

    fn evaluate(self, items: &[Item]) -> Result<(Constant, Span), Failure> {
        // The last value is kept apart, so that a lone number needs no allocation.
        let mut last = (Constant::Truth(false), Span::default());
        let mut earlier = Vec::new();
        for (place, &Item { op, span }) in items.iter().enumerate() {
            if place > 0
                && matches!(op, Op::Truth(_) | Op::Number(_) | Op::Variable(_) | Op::Name(_))
            {
                earlier.push(last);
            }
            let mut first = || earlier.pop().unwrap_or(last);
            let mut fold =
                |op| fold(op, number(first())?, number(last)?, span).map(Constant::Number);
            let value = match op {
                Op::Truth(truth) => Constant::Truth(truth),
                Op::Number(index) => Constant::Number(self.program.numbers[index as usize]),
                Op::Variable(index) => Constant::Number(self.variables[index as usize].into()),
                Op::Name(symbol) => Constant::Number(self.named(symbol, span)?),
                Op::Prefix(Prefix::Not, _) => Constant::Truth(!truth(last)?),
                Op::Prefix(Prefix::Negate, _) => {
                    Constant::Number(exact(number(last)?.checked_neg(), span)?)
                }
                Op::Call(Function::Abs) => {
                    Constant::Number(exact(number(last)?.checked_abs(), span)?)
                }
                Op::Call(Function::Min) => fold(Arithmetic::Min)?,
                Op::Call(Function::Max) => fold(Arithmetic::Max)?,
                Op::Infix(Infix::Arithmetic(op), _) => fold(op)?,
                Op::Infix(Infix::Compare(op), _) => {
                    Constant::Truth(compare(op, number(first())?, number(last)?))
                }
                Op::Infix(Infix::Connective(op), _) => {
                    Constant::Truth(connect(op, truth(first())?, truth(last)?))
                }
                _ => return Err(Diagnostic::new(span, "this is not a constant").into()),
            };
            last = (value, span);
        }
        Ok(last)
    }

    fn named(self, symbol: Symbol, span: Span) -> Result<Decimal, Failure> {
        let name = self.scope.name(symbol);
        let error = match self.scope[symbol] {
            Meaning::Number(number) => return Ok(number),
            Meaning::Broken => return Err(Failure::Reported),
            Meaning::None if !self.scope.is_declared(symbol) => {
                let error = Diagnostic::new(span, format!("there is no constant {}", code(name)));
                let constants = self.scope.names(|meaning| matches!(meaning, Meaning::Number(_)));
                return Err(Failure::Undeclared(symbol, error.did_you_mean(name, constants)));
            }
            _ => Diagnostic::new(span, format!("{} is not a constant", code(name))),
        };
        Err(error.note("indices, bounds, ranges and guards are fixed when the spec is read").into())
    }
}

fn number((value, span): (Constant, Span)) -> Result<Decimal, Failure> {
    match value {
        Constant::Number(number) => Ok(number),
        Constant::Truth(_) => {
            Err(Diagnostic::new(span, "expected a number, found a condition").into())
        }
    }
}

fn truth((value, span): (Constant, Span)) -> Result<bool, Failure> {
    match value {
        Constant::Truth(truth) => Ok(truth),
        Constant::Number(_) => {
            Err(Diagnostic::new(span, "expected a condition, found a number").into())
        }
    }
}

/// The result of a checked operation.
pub(super) fn exact(result: Option<Decimal>, span: Span) -> Result<Decimal, Failure> {
    result.ok_or_else(|| Diagnostic::new(span, TermError::TooLarge.to_string()).into())
}

pub(super) fn fold(op: Arithmetic, x: Decimal, y: Decimal, span: Span) -> Result<Decimal, Failure> {
    let result = match op {
        Arithmetic::Add => x.checked_add(y),
        Arithmetic::Subtract => x.checked_sub(y),
        Arithmetic::Multiply => x.checked_mul(y),
        Arithmetic::Remainder if y <= Decimal::ZERO => {
            return Err(Diagnostic::new(span, TermError::Divisor.to_string()).into());
        }
        Arithmetic::Remainder => x.checked_rem(y),
        Arithmetic::Min => Some(x.min(y)),
        Arithmetic::Max => Some(x.max(y)),
    };
    exact(result.filter(|number| number.scale() <= 38), span)
}

fn compare(op: Comparison, x: Decimal, y: Decimal) -> bool {
    match op {
        Comparison::Equal => x == y,
        Comparison::NotEqual => x != y,
        Comparison::Less => x < y,
        Comparison::AtMost => x <= y,
        Comparison::Greater => x > y,
        Comparison::AtLeast => x >= y,
    }
}

fn connect(op: Connective, p: bool, q: bool) -> bool {
    match op {
        Connective::And => p && q,
        Connective::Or => p || q,
        Connective::Xor => p != q,
        Connective::Implies => !p || q,
        Connective::Iff => p == q,
    }
}
