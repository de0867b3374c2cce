//! Reads where an operand is due: prefix operators, opening brackets, family headers and leaves.

use super::{Parsed, Parser, Pending, mistakes};
use crate::formula::{Connective, Decimal, ParseDecimalError};
use crate::patterns::Phrase;
use crate::syntax::diagnostic::code;
use crate::syntax::grammar::{Kind, MINUS, Prefix};
use crate::syntax::lexer::Token;
use crate::syntax::program::{Family, Fixed, Function, Item, Op};
use crate::syntax::scope::Symbol;
use crate::syntax::{Diagnostic, Span, Syntax};

impl<'a> Parser<'a> {
    /// Reads up to and including the next leaf.
    pub(super) fn operand(&mut self) -> Parsed {
        loop {
            let token = self.token;
            match self.kind_as_operand() {
                Kind::Open => {
                    self.advance();
                    self.open(Pending::Group, token.span)?;
                }
                Kind::Prefix(op) => {
                    self.advance();
                    self.prefix(op, token)?;
                }
                MINUS => {
                    self.advance();
                    self.open(Pending::Prefix(Prefix::Negate, None), token.span)?;
                }
                Kind::Quantifier(joined_by) if !self.in_fixed => self.family(joined_by)?,
                Kind::Truth(truth) => {
                    self.advance();
                    return self.emit(Op::Truth(truth), token.span);
                }
                Kind::Number if self.in_fixed || self.syntax.grammar().has_terms() => {
                    self.program.numbers.push(number(token)?);
                    self.advance();
                    return self
                        .emit(Op::Number(self.program.numbers.len() as u32 - 1), token.span);
                }
                Kind::Name | Kind::Quoted => {
                    self.advance();
                    let is_native_word =
                        self.syntax == Syntax::Native && token.kind != Kind::Quoted;
                    if is_native_word && self.spells_operators(token) {
                        self.operator_letters(token)?;
                    } else if is_native_word && self.token.kind == Kind::Open {
                        self.call(token)?;
                    } else {
                        return self.name(token, is_native_word);
                    }
                }
                _ => return Err(self.expected_operand()),
            }
        }
    }

    /// A declared word is a name, unless only an operator could stand where it does.
    fn kind_as_operand(&self) -> Kind {
        let Token { kind, text, .. } = self.token;
        if self.syntax != Syntax::Native {
            return self.foreign_kind();
        }
        let is_keyword = matches!(kind, Kind::Prefix(_) | Kind::Infix(_) | Kind::Quantifier(_))
            || matches!(kind, Kind::Truth(_)) && !matches!(text, "true" | "false");
        if !is_keyword || !self.is_declared(self.token) {
            return kind;
        }
        match kind {
            Kind::Prefix(_) | Kind::Quantifier(_) if self.is_applied(text, self.peek(1)) => kind,
            _ => Kind::Name,
        }
    }

    pub(super) fn is_declared(&self, word: Token<'_>) -> bool {
        let is_known = |symbol| self.scope.is_declared(symbol) || self.variables.contains(&symbol);
        (self.scope.has_declarations() || !self.variables.is_empty())
            && word.is_word()
            && self.scope.find(word.text).is_some_and(is_known)
    }

    /// Whether `next` can only be the bounds or the operand of `word`.
    fn is_applied(&self, word: &str, next: Token<'_>) -> bool {
        !self.in_fixed
            && !self.ends_slot(next)
            && match next.kind {
                Kind::OpenBracket => !self.scope.is_array(word),
                Kind::Name | Kind::Quoted | Kind::Number | Kind::Truth(_) => true,
                Kind::Prefix(_) | Kind::Quantifier(_) | Kind::Open => true,
                _ => false,
            }
    }

    /// Whether `word`, just consumed, is like the `GF` of `GF a`.
    fn spells_operators(&self, word: Token<'_>) -> bool {
        let is_operator = |letter| b"FGXYZOH".contains(&letter);
        word.text.bytes().all(is_operator)
            && match self.token.kind {
                // `GO[1]` is an element, and `GF[0,1] a` and `XX[2] a` have bounds.
                Kind::OpenBracket if !word.text.starts_with(['F', 'G', 'X']) => false,
                Kind::Infix(_) => !self.is_declared(word) && self.is_declared(self.token),
                _ => self.is_applied(word.text, self.token),
            }
    }

    fn operator_letters(&mut self, word: Token<'a>) -> Parsed {
        for at in 0..word.text.len() {
            let text = &word.text[at..=at];
            let letter = Token {
                text,
                span: Span { start: word.span.start + at as u32, ..word.span },
                ..word
            };
            match self.syntax.grammar().word(text) {
                Kind::Prefix(op) if at + 1 == word.text.len() => self.prefix(op, letter)?,
                Kind::Prefix(op) => self.open(Pending::Prefix(op, None), letter.span)?,
                _ => unreachable!("each letter is a prefix operator"),
            }
        }
        Ok(())
    }

    fn prefix(&mut self, op: Prefix, token: Token<'a>) -> Parsed {
        let bounds = match op {
            _ if self.syntax == Syntax::Spot && self.at_bounds() => {
                return self.spot_bounds(op, token);
            }
            Prefix::Unary(_) if self.syntax != Syntax::Native => self.foreign_interval(token)?,
            _ if self.syntax != Syntax::Native => None,
            Prefix::Shift(_) if self.at_bounds() => Some(self.distance(token)?),
            Prefix::Unary(_) | Prefix::Never if self.at_bounds() => Some(self.interval(token)?),
            _ => None,
        };
        self.open(Pending::Prefix(op, bounds), token.span)
    }

    pub(super) fn at_bounds(&self) -> bool {
        self.token.kind == Kind::OpenBracket && !self.in_fixed
    }

    /// `[n]`.
    fn distance(&mut self, operator: Token<'a>) -> Parsed<Fixed> {
        self.advance();
        if self.token.text == "!" {
            let error = self.expected("a number of steps");
            return Err(error.help("`X` already needs a next step; `wX` is the weak form"));
        }
        let steps = self.fixed()?;
        if self.token.kind == Kind::Comma {
            let message = format!("{} takes one number of steps", code(operator.text));
            let error = Diagnostic::new(self.token.span, message);
            return Err(error.help("for a window of steps, write `F[a,b]` or `G[a,b]`"));
        }
        self.expect(Kind::CloseBracket, "`]`")?;
        Ok(steps)
    }

    /// `[a,b]`.
    pub(super) fn interval(&mut self, operator: Token<'a>) -> Parsed<Fixed> {
        self.advance();
        let low = self.fixed()?;
        if self.eat(Kind::CloseBracket) {
            return Err(self.one_bound(operator, self.program.fixed_span(low)));
        }
        let with_help = |error: Diagnostic| {
            error.help(format!(
                "an interval includes both ends, and is written `{}[2,5]`",
                operator.text
            ))
        };
        self.expect(Kind::Comma, "`,`").map_err(with_help)?;
        self.fixed()?;
        self.expect(Kind::CloseBracket, "`]`").map_err(with_help)?;
        Ok(low)
    }

    fn call(&mut self, name: Token<'a>) -> Parsed {
        if let Some(phrase) = Phrase::start(name.text).filter(|_| !self.in_fixed) {
            return self.start_pattern(phrase, name.span);
        }
        let Some(function) = Function::ALL.into_iter().find(|known| known.name() == name.text)
        else {
            return Err(self.unknown_function(name));
        };
        let open = self.advance();
        self.open(Pending::Call(function, 0), name.span.to(open.span))
    }

    fn name(&mut self, token: Token<'a>, is_native_word: bool) -> Parsed {
        let symbol = self.symbol(token)?;
        if let Some(variable) = self.variables.iter().rposition(|&known| known == symbol) {
            return self.emit(Op::Variable(variable as u32), token.span);
        }
        // Where names must be declared, an undeclared one gets an error of its own.
        let is_implicit =
            !self.in_fixed && !self.scope.is_closed() && !self.scope.is_declared(symbol);
        if is_native_word && is_implicit && could_be_operators(token.text) {
            return Err(mistakes::name_or_operators(token));
        }
        if !self.at_bounds() || matches!(self.syntax, Syntax::Spot | Syntax::Mltl) {
            return self.emit(Op::Name(symbol), token.span);
        }
        self.advance();
        let index = self.fixed()?;
        self.expect(Kind::CloseBracket, "`]`")?;
        self.emit(Op::Element(symbol, index), self.since(token.span))
    }

    fn symbol(&mut self, token: Token<'a>) -> Parsed<Symbol> {
        match &*token.name() {
            "" => Err(Diagnostic::new(token.span, "a name cannot be empty")),
            name => Ok(self.scope.symbol(name)),
        }
    }

    /// `forall i in 0..N, j in 0..=i if i != j:`.
    fn family(&mut self, joined_by: Connective) -> Parsed {
        let quantifier = self.advance();
        let with_help = |error: Diagnostic| {
            error.help(format!("a family is written `{} i in 0..N: …`", quantifier.text))
        };
        let mut ranges = Vec::new();
        loop {
            ranges.push(self.variable().map_err(with_help)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        let guard = if self.eat_word("if") { Some(self.fixed()?) } else { None };
        self.expect(Kind::Colon, "`:`").map_err(with_help)?;

        let (place, span) = (self.program.items.len(), quantifier.span);
        self.program.items.push(Item { op: Op::Family(self.program.families.len() as u32), span });
        self.program.families.push(Family { joined_by, ranges, guard, body: place..place });
        self.open(Pending::Family(place), span)
    }

    /// `i in 0..N`.
    fn variable(&mut self) -> Parsed<(Fixed, bool)> {
        if !self.token.is_word() {
            return Err(self.expected("the name of a variable"));
        }
        let name = self.advance();
        if !self.eat_word("in") {
            self.expect(Kind::In, "`in`")?;
        }
        let start = self.fixed()?;
        let is_inclusive = self.eat(Kind::DotsEqual);
        if !is_inclusive {
            self.expect(Kind::Dots, "`..` or `..=`")?;
        }
        self.fixed()?;
        let symbol = self.symbol(name)?;
        self.variables.push(symbol);
        Ok((start, is_inclusive))
    }
}

/// Whether Spot would read `word` as operators and a name: `Fb`, `GFa`, `Fuel`, but not `X1`.
pub(in crate::syntax) fn could_be_operators(word: &str) -> bool {
    matches!(word.as_bytes(), [b'F' | b'G' | b'X', second, ..] if !second.is_ascii_digit())
}

fn number(token: Token<'_>) -> Parsed<Decimal> {
    let in_radix = |digits: &str, radix| {
        let whole = i128::from_str_radix(&digits.replace('_', ""), radix);
        whole.map(Decimal::from).map_err(|_| ParseDecimalError::Malformed)
    };
    let number = match (token.text.parse::<i128>(), token.text.split_at_checked(2)) {
        (Ok(whole), _) => Ok(whole.into()),
        (_, Some(("0x", digits))) => in_radix(digits, 16),
        (_, Some(("0b", digits))) => in_radix(digits, 2),
        _ => token.text.parse(),
    };
    number.map_err(|cause| {
        let error = Diagnostic::new(token.span, format!("{} is not a number", code(token.text)));
        match cause {
            ParseDecimalError::Malformed => error
                .label(token.span, cause.to_string())
                .note("a number has no unit, suffix or exponent, and time is counted in steps"),
            ParseDecimalError::TooLong => Diagnostic::new(token.span, cause.to_string()),
        }
    })
}
