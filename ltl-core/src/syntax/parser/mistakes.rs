//! What the parser says when it cannot go on.

use super::{Parser, could_be_operators};
use crate::patterns::Class;
use crate::syntax::diagnostic::{code, excerpt, one_of};
use crate::syntax::grammar::{Infix, Kind};
use crate::syntax::lexer::Token;
use crate::syntax::program::Function;
use crate::syntax::{Diagnostic, MAX_NESTING, Span, Syntax};

impl<'a> Parser<'a> {
    pub fn source(&self, span: Span) -> String {
        excerpt(self.lexer.text.slice(span))
    }

    /// The next token is not `what`.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, text, span } = self.token;
        let found = match kind {
            Kind::Unclosed if text.len() == 1 => {
                return Diagnostic::new(span, "this quoted name is never closed");
            }
            Kind::Unclosed => return Diagnostic::new(span, "this comment is never closed"),
            Kind::End => "the end of the text".to_owned(),
            Kind::Unknown if !text.is_ascii() => format!("`{}`", text.escape_debug()),
            _ => code(text),
        };
        let error = Diagnostic::new(span, format!("expected {what}, found {found}"));
        let error = error.label(span, format!("expected {what}"));
        match (self.syntax, self.spelling_help()) {
            (Syntax::Native, Some(help)) => error.help(help),
            (Syntax::Native, None) => error,
            _ => self.in_foreign_syntax(error),
        }
    }

    /// Help with the spellings that people bring from elsewhere.
    fn spelling_help(&self) -> Option<&'static str> {
        Some(match (self.token.text, self.peek(1).text) {
            ("and" | "AND", _) | ("/", "\\") => "write `&` for conjunction",
            ("or" | "OR", _) | ("\\", "/") => "write `|` for disjunction",
            ("xor", _) => "write `^` for exclusive or",
            ("implies" | "then", _) => "write `->` for implication",
            ("iff", _) => "write `<->` for equivalence",
            ("since", _) => "write `S` for since",
            ("release" | "releases", _) => "write `R` for release",
            ("unless", _) => "write `W` for a weak until",
            ("=", _) => "write `==` to compare",
            ("/", _) => {
                "there is no division, so that arithmetic is exact: multiply the other side"
            }
            (".", _) => {
                "a name with a dot in it goes in double quotes, and a number is `0.5` or `1.0`"
            }
            ("“" | "”" | "'" | "‘" | "’", _) => {
                "a quoted name stands between plain double quotes"
            }
            ("#", _) => "a comment inside a formula starts with `//`",
            (":", ":") => "write a value of an enum by its name alone, as in `phase == Open`",
            _ => return None,
        })
    }

    pub(super) fn expected_operand(&self) -> Diagnostic {
        let (before, next) = (self.previous, self.token);
        if before.kind == Kind::End && next.kind == Kind::End {
            return Diagnostic::new(next.span, "the formula is empty");
        }
        let what = match before.kind {
            _ if self.in_fixed => "a constant",
            Kind::Infix(Infix::Compare(_) | Infix::Arithmetic(_)) => "a value",
            _ => "a formula",
        };
        let error = self.expected(what);
        let operator = [next, before].into_iter().find(|token| {
            token.is_word() && matches!(token.kind, Kind::Prefix(_) | Kind::Infix(_))
        });
        match operator {
            Some(Token { text, .. }) if self.syntax == Syntax::Native => error.help(format!(
                "`{text}` is an operator; for a signal of that name, declare it or write `\"{text}\"`"
            )),
            _ => error,
        }
    }

    /// An operand is complete, and the next token is not `what`.
    pub fn expected_operator(&self, what: &str) -> Diagnostic {
        let (before, next) = (self.previous, self.token);
        if next.kind == Kind::Close {
            return Diagnostic::new(next.span, "this `)` closes nothing");
        }
        let error = self.expected(what);
        let is_operand =
            matches!(next.kind, Kind::Name | Kind::Quoted | Kind::Prefix(_) | Kind::Open);
        if !error.helps.is_empty() || !is_operand || self.syntax != Syntax::Native {
            return error;
        }
        let error = match before.kind {
            Kind::Name if !self.is_declared(before) => self.misspelt_prefix(error, before),
            _ => error,
        };
        let error = if error.helps.is_empty() {
            error.did_you_mean(next.text, ["until", "U"])
        } else {
            error
        };
        if error.helps.is_empty() {
            error.help("to require both, join them with `&`")
        } else {
            error
        }
    }

    fn misspelt_prefix(&self, error: Diagnostic, word: Token<'_>) -> Diagnostic {
        let meant = match word.text.to_lowercase().as_str() {
            "not" => "!",
            "globally" => "G",
            "finally" => "F",
            "once" => "O",
            "historically" => "H",
            "previous" | "yesterday" => "Y",
            "n" => "wX",
            _ => {
                let words = self.syntax.grammar().words.iter();
                let prefixes =
                    words.filter(|word| matches!(word.1, Kind::Prefix(_) | Kind::Quantifier(_)));
                return error.did_you_mean(word.text, prefixes.map(|word| word.0));
            }
        };
        error.help(format!("write `{meant}` for {}", code(word.text)))
    }

    pub(super) fn unclosed(&self, open: Span) -> Diagnostic {
        match self.token.kind {
            Kind::End | Kind::Semicolon | Kind::CloseBrace => {
                Diagnostic::new(open, "this `(` is never closed")
                    .label(self.token.span, "expected `)`")
            }
            _ => self.expected_operator("an operator or `)`"),
        }
    }

    pub(super) fn unknown_function(&self, name: Token<'_>) -> Diagnostic {
        let message = format!("{} is not an operator or a function", code(name.text));
        let (error, functions) =
            (Diagnostic::new(name.span, message), Function::ALL.map(Function::name));
        if self.scope.is_array(name.text) {
            return error.help(format!("an element is written `{}[i]`", excerpt(name.text)));
        }
        if Class::from_word(name.text).is_some() {
            let example = format!("absence({}(a, b))", name.text);
            return error.help(format!("it fills a whole slot of a pattern, as in `{example}`"));
        }
        if self.is_declared(name) {
            return error.help("an operator such as `&` is missing before the `(`");
        }
        let patterns = ["absence", "existence", "universality", "precedence", "response"];
        let known = functions.into_iter().chain(patterns).chain(Class::ALL.map(Class::word));
        let error = self.misspelt_prefix(error, name).did_you_mean(name.text, known);
        if error.helps.is_empty() {
            error
                .note(format!("a function is {}", one_of(functions)))
                .note(format!("a pattern is {}", one_of(patterns)))
        } else {
            error
        }
    }

    /// The next token, `op`, follows the operator at `earlier` with no agreed grouping.
    pub(super) fn ambiguous_chain(&mut self, op: Infix, earlier: Span) -> Diagnostic {
        let (&[.., first, middle], false) = (&self.operands[..], self.has_failed) else {
            return self.expected("`)`");
        };
        self.has_failed = true;
        let token = self.advance();
        if self.at_bounds() {
            let _ = self.interval(token);
        }
        let later = self.since(token.span);
        // Read the third operand as far as it binds more tightly than the chain.
        let start = self.token.span;
        let last = match self.expression_above((self.syntax.grammar().level)(op).0) {
            Ok(_) => self.source(self.since(start)),
            Err(_) => "…".to_owned(),
        };
        let [a, one, b, two] = [first, earlier, middle, later].map(|span| self.source(span));
        if matches!(op, Infix::Compare(_)) {
            let error = Diagnostic::new(later, "comparisons cannot be chained").label(earlier, "");
            return error.help(format!("write `{a} {one} {b} & {b} {two} {last}`"));
        }
        let note = match self.syntax {
            Syntax::Black => "BLACK's manual groups this to the left, and its parser to the right",
            _ => "well-known tools group this in different ways",
        };
        Diagnostic::new(later, format!("`{one}` followed by `{two}` needs parentheses"))
            .label(earlier, "")
            .note(note)
            .help(format!("write `({a} {one} {b}) {two} {last}` or `{a} {one} ({b} {two} {last})`"))
    }

    pub(super) fn one_bound(&self, operator: Token<'_>, bound: Span) -> Diagnostic {
        let (op, n) = (operator.text, self.source(bound));
        Diagnostic::new(self.since(operator.span), format!("`{op}[{n}]` needs two bounds"))
            .note("well-known tools read a single bound in different ways")
            .help(format!(
                "write `{op}[0,{n}]` for up to {n} steps away, or `{op}[{n},{n}]` for exactly {n}"
            ))
    }

    pub(super) fn takes_no_interval(&self, operator: Token<'_>) -> Diagnostic {
        Diagnostic::new(self.token.span, format!("{} takes no interval", code(operator.text)))
            .note("`F`, `G`, `U`, `R`, `O`, `H`, `S` and `T` do")
    }
}

pub(super) fn name_or_operators(word: Token<'_>) -> Diagnostic {
    let mut split = String::new();
    let mut rest = word.text;
    while could_be_operators(rest) {
        split.extend([&rest[..1], " "]);
        rest = &rest[1..];
    }
    let (name, split) = (excerpt(word.text), code(&(split + rest)));
    Diagnostic::new(word.span, format!("`{name}` could be one name, or {split}"))
        .note("well-known tools disagree on a word that starts with `F`, `G` or `X`")
        .help(format!("for the name, declare it or write `\"{name}\"`; otherwise write {split}"))
}

pub(super) fn wrong_arity(function: Function, found: usize, span: Span) -> Diagnostic {
    let takes = if function.arity() == 1 { "1 argument" } else { "2 arguments" };
    let error = Diagnostic::new(span, format!("`{}` takes {takes}, not {found}", function.name()));
    match function {
        Function::Prev => error.help("the second is its value at step 0, as in `prev(speed, 0)`"),
        _ => error,
    }
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("the formula is nested more than {MAX_NESTING} levels deep"))
        .label(span, "the limit is passed here")
}
