//! Operator-precedence parsing, after Dijkstra's shunting yard, into a postfix [`Program`].
//!
//! Operators wait in `pending` until one that binds less tightly arrives, so depth costs no stack.
//! The parser calls itself only for a [`Fixed`] expression, inside which there can be no other.

mod foreign;
mod mistakes;
mod operand;
mod pattern;

use std::mem;

pub(super) use operand::could_be_operators;

use super::grammar::{Grouping, Infix, Kind, NEGATE_LEVEL, PREFIX_LEVEL, Prefix};
use super::lexer::{Lexer, Token};
use super::program::{Fixed, Function, Item, Op, Program};
use super::scope::Symbol;
use super::{Diagnostic, MAX_NESTING, MAX_NODES, Scope, Span, Syntax, Text};
use crate::formula::Binary;
use crate::patterns::Class;

type Parsed<T = ()> = Result<T, Diagnostic>;

pub(super) struct Parser<'a> {
    lexer: Lexer<'a>,
    syntax: Syntax,
    pub scope: &'a mut Scope,
    /// The next token, not yet consumed.
    pub token: Token<'a>,
    previous: Token<'a>,
    program: Program,
    pending: Vec<(Pending, Span)>,
    /// Where the finished operands are, with their parentheses.
    operands: Vec<Span>,
    /// The variables of the open families, outermost first.
    variables: Vec<Symbol>,
    /// The patterns being read, outermost first.
    patterns: Vec<pattern::Open>,
    open_groups: usize,
    open_prefixes: usize,
    in_fixed: bool,
    /// Whether it is reading on after a mistake, to quote what follows.
    has_failed: bool,
}

/// Something whose last operand is still being read.
#[derive(Clone, Copy)]
enum Pending {
    Prefix(Prefix, Option<Fixed>),
    /// With whether BLACK would take all that follows for its right operand.
    Infix(Infix, Option<Fixed>, bool),
    /// With the place of its item.
    Family(usize),
    Group,
    /// With the number of arguments already read.
    Call(Function, usize),
    /// A slot of the last of [`Parser::patterns`].
    Slot,
    /// `any_of(…)` or the like in such a slot.
    Composite(Class),
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a Text<'a>, syntax: Syntax, scope: &'a mut Scope) -> Self {
        let mut lexer = Lexer::new(text, syntax.grammar());
        let token = lexer.next();
        Self {
            lexer,
            syntax,
            scope,
            token,
            previous: Token { kind: Kind::End, text: "", span: token.span },
            program: Program::default(),
            pending: Vec::new(),
            operands: Vec::new(),
            variables: Vec::new(),
            patterns: Vec::new(),
            open_groups: 0,
            open_prefixes: 0,
            in_fixed: false,
            has_failed: false,
        }
    }

    /// Reads all that is left as one expression.
    pub fn whole(mut self) -> Parsed<Program> {
        let (program, _) = self.program()?;
        match self.token.kind {
            Kind::End => Ok(program),
            _ => Err(self.expected_operator("an operator")),
        }
    }

    /// Reads an expression, up to the first token that cannot continue it.
    pub fn program(&mut self) -> Parsed<(Program, Span)> {
        let span = self.expression()?;
        Ok((mem::take(&mut self.program), span))
    }

    /// Like [`Self::program`], for an expression that must be constant.
    pub fn fixed_program(&mut self) -> Parsed<(Program, Fixed)> {
        let fixed = self.fixed()?;
        Ok((mem::take(&mut self.program), fixed))
    }

    pub fn advance(&mut self) -> Token<'a> {
        self.previous = mem::replace(&mut self.token, self.lexer.next());
        self.previous
    }

    /// The token `distance` after the next one.
    pub fn peek(&self, distance: usize) -> Token<'a> {
        let mut lexer = self.lexer.clone();
        (0..distance).fold(self.token, |_, _| lexer.next())
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        (self.token.kind == kind).then(|| self.advance()).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        (self.token.text == word).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// From `start` to the end of the last token consumed.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous.span)
    }

    fn expression(&mut self) -> Parsed<Span> {
        self.expression_above(0)
    }

    /// Stops too at an operator, outside its own brackets, that binds no tighter than `level`.
    fn expression_above(&mut self, level: u8) -> Parsed<Span> {
        let floor = self.pending.len();
        let (groups, level_of) = (self.open_groups, self.syntax.grammar().level);
        self.operand()?;
        loop {
            if let Kind::Infix(op) = self.token.kind
                && (self.open_groups > groups || level_of(op).0 > level)
                && !self.ends_slot(self.token)
            {
                self.infix(op, floor)?;
                self.operand()?;
                continue;
            }
            while self.level(floor).is_some() {
                self.reduce()?;
            }
            if self.pending.len() == floor {
                return Ok(self.operands.pop().unwrap_or_default());
            }
            self.continue_group()?;
        }
    }

    fn fixed(&mut self) -> Parsed<Fixed> {
        let start = self.program.items.len();
        self.in_fixed = true;
        self.expression()?;
        self.in_fixed = false;
        let Program { items, fixed_items, fixed_ranges, .. } = &mut self.program;
        let first = fixed_items.len();
        fixed_items.extend(items.drain(start..));
        fixed_ranges.push(first..fixed_items.len());
        Ok(Fixed(fixed_ranges.len() as u32 - 1))
    }

    /// How tightly the innermost pending operator binds, unless a bracket is open after it.
    fn level(&self, floor: usize) -> Option<u8> {
        match self.pending[floor..].last()?.0 {
            Pending::Prefix(Prefix::Negate, _) => Some(NEGATE_LEVEL),
            Pending::Prefix(..) => Some(PREFIX_LEVEL),
            Pending::Infix(op, ..) => Some((self.syntax.grammar().level)(op).0),
            Pending::Family(_) => Some(0),
            Pending::Group | Pending::Call(..) | Pending::Slot | Pending::Composite(_) => None,
        }
    }

    fn infix(&mut self, op: Infix, floor: usize) -> Parsed {
        let (level, grouping) = (self.syntax.grammar().level)(op);
        let mut greedy = false;
        let least = level + u8::from(grouping == Grouping::Right);
        while let Some(earlier_level) = self.level(floor).filter(|&earlier| earlier >= least) {
            if let Some(&(Pending::Infix(earlier, _, was_greedy), at)) = self.pending.last() {
                let is_harmless = earlier == op && op.is_associative();
                let is_refused = earlier_level == level && grouping == Grouping::Refused;
                if !is_harmless && (is_refused || was_greedy) {
                    return Err(self.ambiguous_chain(op, at));
                }
                greedy = was_greedy;
            }
            self.reduce()?;
        }
        if let Some((Pending::Infix(.., looser), _)) = self.pending[floor..].last_mut() {
            *looser = self.syntax == Syntax::Black;
        }
        let token = self.advance();
        let bounds = match op {
            Infix::Binary(_) if self.syntax != Syntax::Native => self.foreign_interval(token)?,
            Infix::Binary(Binary::WeakUntil | Binary::StrongRelease) if self.at_bounds() => {
                return Err(self.takes_no_interval(token));
            }
            Infix::Binary(_) if self.at_bounds() => Some(self.interval(token)?),
            _ => None,
        };
        self.pending.push((Pending::Infix(op, bounds, greedy), self.since(token.span)));
        Ok(())
    }

    /// Gives the innermost pending operator its operands.
    fn reduce(&mut self) -> Parsed {
        let (Some((pending, at)), Some(last)) = (self.pending.pop(), self.operands.pop()) else {
            return Ok(());
        };
        match pending {
            Pending::Prefix(op, bounds) => {
                self.open_prefixes -= 1;
                self.emit(Op::Prefix(op, bounds), at.to(last))
            }
            Pending::Infix(op, bounds, _) => {
                let first = self.operands.pop().unwrap_or(at);
                self.emit(Op::Infix(op, bounds), first.to(last))
            }
            Pending::Family(place) => {
                let Program { items, families, .. } = &mut self.program;
                if let Op::Family(index) = items[place].op {
                    let family = &mut families[index as usize];
                    family.body = place + 1..items.len();
                    self.variables.truncate(self.variables.len() - family.ranges.len());
                }
                items[place].span = at.to(last);
                self.open_prefixes -= 1;
                self.operands.push(at.to(last));
                Ok(())
            }
            _ => unreachable!("brackets have no level"),
        }
    }

    /// Reads what follows a complete operand of the innermost bracket.
    fn continue_group(&mut self) -> Parsed {
        let Some((pending, open)) = self.pending.pop() else { return Ok(()) };
        match (pending, self.token.kind) {
            (Pending::Slot, _) => self.finish_slot(Class::Single, open),
            (Pending::Composite(_), Kind::Comma) => {
                self.pending.push((pending, open));
                self.advance();
                self.operand()
            }
            (Pending::Composite(class), Kind::Close) => {
                self.advance();
                self.finish_slot(class, open)
            }
            (Pending::Call(function, read), Kind::Comma) => {
                self.pending.push((Pending::Call(function, read + 1), open));
                self.advance();
                self.operand()
            }
            (_, Kind::Close) => {
                let span = open.to(self.advance().span);
                self.open_groups -= 1;
                self.operands.pop();
                match pending {
                    Pending::Call(function, read) if read + 1 != function.arity() => {
                        Err(mistakes::wrong_arity(function, read + 1, span))
                    }
                    Pending::Call(function, read) => {
                        self.operands.truncate(self.operands.len() - read);
                        self.emit(Op::Call(function), span)
                    }
                    _ => {
                        self.operands.push(span);
                        Ok(())
                    }
                }
            }
            _ => Err(self.unclosed(open)),
        }
    }

    fn open(&mut self, pending: Pending, span: Span) -> Parsed {
        let open = match pending {
            Pending::Prefix(..) | Pending::Family(_) => &mut self.open_prefixes,
            _ => &mut self.open_groups,
        };
        *open += 1;
        if *open > MAX_NESTING {
            return Err(mistakes::too_deep(span));
        }
        self.pending.push((pending, span));
        Ok(())
    }

    fn emit(&mut self, op: Op, span: Span) -> Parsed {
        if self.program.items.len() >= MAX_NODES {
            return Err(super::too_many_nodes(self.previous.span));
        }
        self.program.items.push(Item { op, span });
        self.operands.push(span);
        Ok(())
    }
}
