//! Runs a [`Program`] on a stack, looking up names, checking types and building [`Formulas`].
//!
//! A mistake gives a [`Value::Broken`], which causes no further errors, and the run goes on: so each
//! mistake is reported, and once.

mod names;
mod pattern;
mod terms;

use std::sync::Arc;

use super::constant::Constants;
use super::grammar::{Infix, Prefix};
use super::program::{Fixed, Function, Item, Op, Program};
use super::scope::{Meaning, Symbol};
use super::unroll::{Cursor, Event, measure};
use super::{
    Diagnostic, Errors, Failure, MAX_NODES, Occurrence, Origin, Scope, Span, Trigger,
    too_many_nodes,
};
use crate::formula::{
    Connective, Decimal, Formula, Formulas, Interval, Node, Shift, SignalId, Term, Unary,
};

/// What an expression stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    Formula(Part),
    Number(Decimal),
    /// A number that depends on signals.
    Term(Term),
    /// A value of the enum of this signal.
    Enum(Term, SignalId),
    /// Not looked up yet, since beside an enum it may be one of its values.
    Name(Symbol),
    Broken,
}

/// A formula at one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub formula: Formula,
    occurrence: u32,
    /// In nodes, written out as a tree.
    size: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    pub span: Span,
}

type Built<T = Value> = Result<T, Failure>;

pub(super) struct Elaborator<'a> {
    pub scope: &'a mut Scope,
    pub formulas: &'a mut Formulas,
    pub errors: &'a mut Errors,
    /// Kept only for a spec's properties.
    pub occurrences: Option<Vec<Occurrence>>,
    pub triggers: Vec<Trigger>,
    pub patterns: super::Patterns,
    stack: Vec<Operand>,
}

/// A run of a definition, to give each use of it occurrences of its own.
struct Inlined {
    program: Arc<Program>,
    cursor: Cursor,
    used_at: Span,
}

impl<'a> Elaborator<'a> {
    pub fn new(scope: &'a mut Scope, formulas: &'a mut Formulas, errors: &'a mut Errors) -> Self {
        Self {
            scope,
            formulas,
            errors,
            occurrences: None,
            triggers: Vec::new(),
            patterns: Vec::new(),
            stack: Vec::new(),
        }
    }

    /// The formula that `program`, written at `span`, stands for.
    pub fn formula(&mut self, program: &Program, span: Span) -> Option<Formula> {
        self.run(program, span)?;
        let operand = self.pop();
        let part = self.part(operand);
        self.report(part).map(|part| part.formula)
    }

    /// Leaves the value of `program` on the stack, and gives its size when written out.
    pub fn run(&mut self, program: &Program, span: Span) -> Option<usize> {
        let size = self.try_run(program, span);
        self.report(size)
    }

    fn try_run(&mut self, main: &Program, span: Span) -> Built<usize> {
        if self.scope.spent > MAX_NODES {
            return Err(Failure::Reported);
        }
        let size = measure(main, self.scope, span)?;
        self.scope.spent += if self.occurrences.is_some() { size.expanded } else { size.own };
        if self.scope.spent > MAX_NODES {
            return Err(too_many_nodes(span).into());
        }
        let (mut main_cursor, mut inlined) = (Cursor::default(), Vec::<Inlined>::new());
        loop {
            let (program, cursor) = match inlined.last_mut() {
                Some(Inlined { program, cursor, .. }) => (&**program, cursor),
                None => (main, &mut main_cursor),
            };
            let (value, span) = match cursor.next(program, self.scope)? {
                Some(Event::Item(item)) => {
                    if let Some(program) = self.to_inline(item.op) {
                        inlined.push(Inlined {
                            program,
                            cursor: Cursor::default(),
                            used_at: item.span,
                        });
                        continue;
                    }
                    (self.item(item, program, &cursor.variables), item.span)
                }
                Some(Event::Skip) => continue,
                Some(Event::Join(op, span)) => {
                    let joined = self.two_parts().map(|[f, g]| self.connect(op, f, g, span));
                    (joined.map(Value::Formula), span)
                }
                Some(Event::Close(op, span, members)) => (self.close(op, span, members), span),
                None => match inlined.pop() {
                    Some(Inlined { used_at, .. }) => {
                        (self.one_part().map(|part| self.written(part, used_at)), used_at)
                    }
                    None => return Ok(size.expanded),
                },
            };
            let value = match value {
                Ok(Value::Formula(part)) if part.size as usize > MAX_NODES => {
                    return Err(too_many_nodes(span).into());
                }
                other => self.report(other).unwrap_or(Value::Broken),
            };
            self.stack.push(Operand { value, span });
        }
    }

    fn to_inline(&self, op: Op) -> Option<Arc<Program>> {
        let (Op::Name(symbol), Some(_)) = (op, &self.occurrences) else { return None };
        let Meaning::Definition(index) = self.scope[symbol] else { return None };
        let definition = &self.scope.definitions[index];
        matches!(definition.value, Value::Formula(_)).then(|| Arc::clone(&definition.program))
    }

    pub fn report<T>(&mut self, result: Built<T>) -> Option<T> {
        result.map_err(|failure| self.errors.report(failure, self.scope)).ok()
    }

    pub fn pop(&mut self) -> Operand {
        self.stack.pop().unwrap_or(Operand { value: Value::Broken, span: Span::default() })
    }

    fn pop_two(&mut self) -> [Operand; 2] {
        let second = self.pop();
        [self.pop(), second]
    }

    fn one_part(&mut self) -> Built<Part> {
        let operand = self.pop();
        self.part(operand)
    }

    fn two_parts(&mut self) -> Built<[Part; 2]> {
        let operands = self.pop_two();
        self.both(operands, Self::part)
    }

    /// Converts two operands, reporting a mistake in each.
    fn both<T>(
        &mut self,
        operands: [Operand; 2],
        convert: impl Fn(&mut Self, Operand) -> Built<T>,
    ) -> Built<[T; 2]> {
        let first = convert(self, operands[0]);
        let first = self.report(first);
        let second = convert(self, operands[1])?;
        Ok([first.ok_or(Failure::Reported)?, second])
    }

    fn item(&mut self, Item { op, span }: Item, program: &Program, variables: &[i128]) -> Built {
        let interval = |this: &Self, bounds: Option<Fixed>| {
            let constants = Constants { scope: this.scope, program, variables };
            bounds.map(|low| interval(constants, low)).transpose()
        };
        let part = match op {
            Op::Number(index) => return Ok(Value::Number(program.numbers[index as usize])),
            Op::Variable(index) => return Ok(Value::Number(variables[index as usize].into())),
            Op::Name(symbol) => return Ok(self.name(symbol)),
            Op::Element(array, index) => {
                let index = Constants { scope: self.scope, program, variables }.integer(index)?;
                return self.element(array, index, span);
            }
            Op::Prefix(Prefix::Negate, _) => return self.negate(span),
            Op::Infix(Infix::Arithmetic(op), _) => return self.arithmetic(op, span),
            Op::Infix(Infix::Compare(op), _) => self.compare(op, span)?,
            Op::Call(function) => return self.call(function, span),
            Op::Truth(truth) => self.node(Node::Const(truth), &[], span),
            Op::Prefix(Prefix::Not, _) => {
                let f = self.one_part()?;
                self.not(f, span)
            }
            Op::Prefix(Prefix::Shift(op), steps) => {
                let f = self.one_part()?;
                let constants = Constants { scope: self.scope, program, variables };
                let steps = steps.map_or(Ok(1), |steps| constants.count(steps, "a bound"))?;
                self.node(Node::Shift(op, steps, f.formula), &[f], span)
            }
            Op::Prefix(Prefix::Unary(op), bounds) => {
                let f = self.one_part()?;
                self.node(Node::Unary(op, interval(self, bounds)?, f.formula), &[f], span)
            }
            Op::Prefix(Prefix::Never, bounds) => {
                let f = self.one_part()?;
                let f = self.not(f, span);
                self.node(
                    Node::Unary(Unary::Always, interval(self, bounds)?, f.formula),
                    &[f],
                    span,
                )
            }
            Op::Prefix(Prefix::Padded(op), bounds) => {
                let (f, window) = (self.one_part()?, interval(self, bounds)?);
                let within = self.node(Node::Unary(op, window, f.formula), &[f], span);
                let (joined_by, shift) = match op {
                    Unary::Always => (Connective::And, Shift::Next),
                    _ => (Connective::Or, Shift::WeakNext),
                };
                let end = self.node(Node::Const(op == Unary::Always), &[], span);
                let last = window.map_or(0, Interval::high);
                let end = self.node(Node::Shift(shift, last, end.formula), &[end], span);
                self.connect(joined_by, within, end, span)
            }
            Op::Infix(Infix::Connective(op) | Infix::Tight(op), _) => {
                let [f, g] = self.two_parts()?;
                self.connect(op, f, g, span)
            }
            Op::Infix(Infix::Binary(op), bounds) => {
                let [f, g] = self.two_parts()?;
                self.node(
                    Node::Binary(op, interval(self, bounds)?, f.formula, g.formula),
                    &[f, g],
                    span,
                )
            }
            Op::Pattern(index) => {
                let worded = &program.patterns[index as usize];
                let constants = Constants { scope: self.scope, program, variables };
                let number = worded.number.map(|fixed| constants.count(fixed, "a bound"));
                self.pattern(worded, number.unwrap_or(Ok(0)), span)?
            }
            Op::Family(_) => unreachable!("the cursor runs families"),
        };
        Ok(self.written(part, span))
    }

    fn close(&mut self, joined_by: Connective, span: Span, members: usize) -> Built {
        let part = match members {
            0 => self.node(Node::Const(joined_by == Connective::And), &[], span),
            1 => return self.one_part().map(Value::Formula),
            _ => self.one_part()?,
        };
        Ok(self.written(part, span))
    }

    /// `rose(p)` and `fell(p)`. Before step 0, `p` counts as false.
    fn edge(&mut self, function: Function, span: Span) -> Built {
        let now = self.one_part()?;
        let before = self.node(Node::Shift(Shift::Yesterday, 1, now.formula), &[now], span);
        let (now, before) = match function {
            Function::Rose => (now, self.not(before, span)),
            _ => (self.not(now, span), before),
        };
        let edge = self.connect(Connective::And, now, before, span);
        Ok(self.written(edge, span))
    }

    fn not(&mut self, f: Part, span: Span) -> Part {
        self.node(Node::Not(f.formula), &[f], span)
    }

    fn connect(&mut self, op: Connective, f: Part, g: Part, span: Span) -> Part {
        self.node(Node::Connective(op, f.formula, g.formula), &[f, g], span)
    }

    /// Adds `node`, as a part of an expansion until it is marked [`Self::written`].
    #[inline]
    fn node(&mut self, node: Node, operands: &[Part], span: Span) -> Part {
        let formula = self.formulas.add(node);
        let size = operands.iter().fold(1u32, |size, part| size.saturating_add(part.size));
        let mut occurrence = 0;
        if let Some(occurrences) = &mut self.occurrences {
            occurrence = occurrences.len() as u32;
            let operands = [0, 1].map(|side| operands.get(side).map(|part| part.occurrence));
            occurrences.push(Occurrence { formula, span, operands, origin: Origin::Expanded });
        }
        Part { formula, occurrence, size }
    }

    /// Says that the user wrote `part`, at `span`.
    fn written(&mut self, part: Part, span: Span) -> Value {
        if let Some(occurrences) = &mut self.occurrences {
            let occurrence = &mut occurrences[part.occurrence as usize];
            (occurrence.origin, occurrence.span) = (Origin::Written, span);
        }
        Value::Formula(part)
    }
}

fn interval(constants: Constants<'_>, first: Fixed) -> Built<Interval> {
    let (low, high) =
        (constants.count(first, "a bound")?, constants.count(first.following(), "a bound")?);
    Interval::new(low, high).ok_or_else(|| {
        let [start, end] =
            [first, first.following()].map(|bound| constants.program.fixed_span(bound));
        let error =
            Diagnostic::new(start.to(end), format!("the interval `[{low},{high}]` is empty"));
        error.help(format!("the nearer bound comes first: `[{high},{low}]`")).into()
    })
}
