//! What other tools' syntaxes have that their tables cannot say: headings, bounds and lines.

use super::{Parsed, Parser, Pending};
use crate::formula::{Connective, Logic, Shift, Unary};
use crate::syntax::diagnostic::code;
use crate::syntax::grammar::{Infix, Kind, NOT, Prefix};
use crate::syntax::lexer::Token;
use crate::syntax::program::{Fixed, Item, Op, Program};
use crate::syntax::{Diagnostic, Span, Syntax};

impl<'a> Parser<'a> {
    /// Reads a formula as the tool's files have it. The lines of an `.mltl` file must all hold.
    pub fn file(mut self) -> Parsed<Program> {
        let heading = self.syntax.grammar().heading;
        let is_block =
            heading.is_some_and(|word| self.eat_word(word)) && self.syntax == Syntax::Spin;
        if is_block {
            self.eat(Kind::Name);
            self.expect(Kind::OpenBrace, "`{`")?;
        }
        let first = self.expression()?;
        while self.syntax == Syntax::Mltl && self.token.kind != Kind::End && self.starts_line() {
            let last = self.expression()?;
            self.emit(Op::Infix(Infix::Connective(Connective::And), None), first.to(last))?;
        }
        if heading.is_some() {
            self.eat(Kind::Semicolon);
        }
        if is_block {
            self.expect(Kind::CloseBrace, "an operator or `}`")?;
        }
        match self.token.kind {
            Kind::End => Ok(self.program),
            _ => Err(self.expected_operator("an operator")),
        }
    }

    fn starts_line(&self) -> bool {
        let gap = Span { start: self.previous.span.end, end: self.token.span.start };
        self.lexer.text.slice(gap).contains(['\n', '\r'])
    }

    /// The kind of the next token, where an operand is due.
    #[inline]
    pub(super) fn foreign_kind(&self) -> Kind {
        let Token { kind, text, .. } = self.token;
        let is = |digit, word: &str| text == digit || text.eq_ignore_ascii_case(word);
        match kind {
            _ if self.syntax != Syntax::Spot || self.in_fixed => kind,
            Kind::Prefix(Prefix::Shift(_)) if self.scope.logic == Logic::Ltl => {
                Kind::Prefix(Prefix::Shift(Shift::Next))
            }
            _ if is("1", "true") => Kind::Truth(true),
            _ if is("0", "false") => Kind::Truth(false),
            _ => kind,
        }
    }

    /// The interval after `F`, `U` and the like, if the syntax has one there.
    #[inline]
    pub(super) fn foreign_interval(&mut self, operator: Token<'a>) -> Parsed<Option<Fixed>> {
        match self.syntax {
            Syntax::Mltl => self.mission_time(operator).map(Some),
            _ if !self.at_bounds() => Ok(None),
            Syntax::NuSmv if matches!(operator.kind, Kind::Prefix(_)) => {
                self.interval(operator).map(Some)
            }
            _ => {
                let message = format!("{} takes no interval", code(operator.text));
                Err(self.in_foreign_syntax(Diagnostic::new(self.token.span, message)))
            }
        }
    }

    /// `[a,b]`, or `[b]` for `[0,b]`.
    fn mission_time(&mut self, operator: Token<'a>) -> Parsed<Fixed> {
        if !self.at_bounds() {
            let help =
                format!("every temporal operator has bounds, as in `{}[0,5]`", operator.text);
            return Err(self.expected("`[`").help(help));
        }
        if let Some(mission) = [1, 3].map(|at| self.peek(at)).iter().find(|it| it.text == "M") {
            let error = Diagnostic::new(mission.span, "the mission time `M` has no value here");
            return Err(error.help("write the number of steps in its place"));
        }
        if self.peek(2).kind != Kind::CloseBracket {
            return self.interval(operator);
        }
        let span = self.advance().span;
        let Program { numbers, fixed_items, fixed_ranges, .. } = &mut self.program;
        let low = Fixed(fixed_ranges.len() as u32);
        fixed_ranges.push(fixed_items.len()..fixed_items.len() + 1);
        fixed_items.push(Item { op: Op::Number(numbers.len() as u32), span });
        numbers.push(0.into());
        self.fixed()?;
        self.advance();
        Ok(low)
    }

    /// `X[n]`, `F[a:b]` and `F[a:]`. All are built from weak `X`, or from strong `X` after a `!`.
    pub(super) fn spot_bounds(&mut self, op: Prefix, operator: Token<'a>) -> Parsed {
        if op == Prefix::Not {
            return Err(self.expected("a formula"));
        }
        self.advance();
        let low = Some(self.fixed()?);
        let mut is_window = false;
        if matches!(op, Prefix::Unary(_)) {
            if !self.eat_word("to") {
                self.expect(Kind::Dots, "`:`")?;
            }
            is_window = !self.eat_word("$") && !matches!(self.token.kind, NOT | Kind::CloseBracket);
            is_window.then(|| self.fixed()).transpose()?;
        }
        let (is_strong, is_endless) = (self.eat(NOT), self.scope.logic == Logic::Ltl);
        self.expect(Kind::CloseBracket, "`]`")?;
        let next =
            Prefix::Shift(if is_strong || is_endless { Shift::Next } else { Shift::WeakNext });
        let outer = match op {
            Prefix::Unary(_) if !is_window => next,
            Prefix::Unary(op) if !is_endless && is_strong == (op == Unary::Always) => {
                Prefix::Padded(op)
            }
            Prefix::Unary(_) => op,
            _ => next,
        };
        self.open(Pending::Prefix(outer, low), operator.span)?;
        if matches!(op, Prefix::Unary(_)) && !is_window {
            self.open(Pending::Prefix(op, None), operator.span)?;
        }
        Ok(())
    }

    pub(super) fn in_foreign_syntax(&self, error: Diagnostic) -> Diagnostic {
        let error = error.note(format!("this is read in the `{}` syntax", self.syntax.name()));
        match (self.syntax, self.previous.text) {
            (Syntax::Spin, "G" | "F") => error.help("Spin writes `[]` for `G`, and `<>` for `F`"),
            _ => error,
        }
    }
}
