//! Cuts text into tokens, without allocating.

use std::borrow::Cow;

use super::grammar::{Grammar, Kind};
use super::{Span, Text};

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    /// Whether it is spelt like a name, though it may be an operator.
    pub fn is_word(&self) -> bool {
        self.text.starts_with(starts_word)
    }

    /// The name that a word or a quoted name stands for. In quotes, `\` makes the closing quote or
    /// another `\` a part of the name.
    pub fn name(&self) -> Cow<'a, str> {
        if self.kind != Kind::Quoted {
            return self.text.into();
        }
        let (inside, close) = self.text[1..].split_at(self.text.len() - 2);
        if !inside.contains('\\') {
            return inside.into();
        }
        let mut chars = inside.chars().peekable();
        let is_escaped = |&next: &char| next == '\\' || close.starts_with(next);
        let unescaped = std::iter::from_fn(|| match chars.next()? {
            '\\' => chars.next_if(is_escaped).or(Some('\\')),
            other => Some(other),
        });
        unescaped.collect::<String>().into()
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    pub text: &'a Text<'a>,
    grammar: &'static Grammar,
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a Text<'a>, grammar: &'static Grammar) -> Self {
        Self { text, grammar, rest: text.content() }
    }

    /// The next token; [`Kind::End`] for ever after the last.
    pub fn next(&mut self) -> Token<'a> {
        let after_last = self.offset();
        let (kind, length) = loop {
            self.rest = self.rest.trim_ascii_start();
            let Some(first) = self.rest.chars().next() else {
                let end = self.text.span(after_last.saturating_sub(1), after_last).end;
                return Token { kind: Kind::End, text: "", span: Span { start: end, end } };
            };
            match self.measure(first) {
                (Some(kind), length) => break (kind, length),
                (None, length) => self.rest = &self.rest[length..],
            }
        };
        let start = self.offset();
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        Token { kind, text, span: self.text.span(start, start + length) }
    }

    fn offset(&self) -> usize {
        self.text.content().len() - self.rest.len()
    }

    /// The kind and length of what starts with `first`. White space and comments have no kind.
    fn measure(&self, first: char) -> (Option<Kind>, usize) {
        let rest = self.rest;
        let (kind, length) = match first {
            '(' if !rest.starts_with("()") => (Kind::Open, 1),
            ')' => (Kind::Close, 1),
            '0'..='9' => (Kind::Number, number_length(rest)),
            _ if starts_word(first) => {
                let length = (self.grammar.word_length)(rest);
                (self.grammar.word(&rest[..length]), length)
            }
            _ if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{fe0e}' | '\u{fe0f}') => {
                return (None, first.len_utf8());
            }
            _ => return self.punctuation(first),
        };
        (Some(kind), length)
    }

    fn punctuation(&self, first: char) -> (Option<Kind>, usize) {
        let rest = self.rest;
        let is_next =
            |text: &str| text.as_bytes()[0] == rest.as_bytes()[0] && rest.starts_with(text);
        if let Some(&(open, close)) = self.grammar.comments.iter().find(|pair| is_next(pair.0)) {
            return match rest[open.len()..].find(close) {
                Some(inside) => (None, open.len() + inside + close.len()),
                None if close == "\n" => (None, rest.len()),
                None => (Some(Kind::Unclosed), open.len()),
            };
        }
        let symbols = self.grammar.symbols.iter().filter(|symbol| is_next(symbol.0));
        let (kind, length) =
            match (symbols.max_by_key(|symbol| symbol.0.len()), self.grammar.quotes) {
                (Some(&(symbol, kind)), _) => (kind, symbol.len()),
                (None, Some((open, close))) if first == open => quoted(rest, close),
                _ if first == '(' => (Kind::Open, 1),
                _ => (Kind::Unknown, first.len_utf8()),
            };
        (Some(kind), length)
    }
}

fn starts_word(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

pub(super) fn word_length(text: &str) -> usize {
    text.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(text.len())
}

/// Whether `text` is spelt like a Rust identifier.
pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(starts_word) && word_length(text) == text.len()
}

/// Takes in letters too, so that `10ms` is one bad number.
fn number_length(text: &str) -> usize {
    let whole = word_length(text);
    match text[whole..].strip_prefix('.') {
        Some(rest) if rest.starts_with(|c: char| c.is_ascii_digit()) => {
            whole + 1 + word_length(rest)
        }
        _ => whole,
    }
}

fn quoted(text: &str, close: char) -> (Kind, usize) {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == close {
            return (Kind::Quoted, at + 1);
        }
        if c == '\\' {
            chars.next();
        }
    }
    (Kind::Unclosed, 1)
}
