//! A short cut for what programs write: a formula of bool names, operators and literal bounds.
//!
//! It builds nodes in one pass, with no spans, and is several times as fast as the parser and the
//! elaborator together. At anything else, mistakes included, it gives up and leaves the text to them.

use rustc_hash::FxHashMap;

use super::grammar::{Grammar, Grouping, Infix, Kind, PREFIX_LEVEL, Prefix};
use super::parser::could_be_operators;
use super::scope::Meaning;
use super::{MAX_NESTING, MAX_NODES, Scope, Syntax};
use crate::formula::{Binary, Domain, Formula, Formulas, Interval, Node, Signal};

/// An operator whose last operand is still being read, or a parenthesis.
#[derive(Clone, Copy)]
struct Pending {
    kind: Kind,
    /// How tightly it binds; 0 for a parenthesis.
    level: u8,
    /// Whether a tighter operator has followed it, after which BLACK's grouping is in doubt.
    is_overtaken: bool,
    window: Option<Interval>,
    left: Option<Formula>,
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    grammar: &'static Grammar,
    /// By first byte: what that is alone, and the length of the longest token that starts with it.
    starts: [(Kind, u8); 128],
}

pub(super) fn read(
    text: &str,
    syntax: Syntax,
    scope: &mut Scope,
    formulas: &mut Formulas,
) -> Option<Formula> {
    let is_native = syntax == Syntax::Native;
    let is_suited = (is_native || syntax == Syntax::Black) && text.len() < MAX_NODES;
    (is_suited && !scope.has_declarations() && !scope.is_closed()).then_some(())?;
    let mut reader = Reader::new(text, syntax.grammar());
    formulas.reserve((text.len() / 16).min(1 << 14));
    let (mut pending, mut atoms) = (Vec::<Pending>::with_capacity(64), FxHashMap::default());
    loop {
        let mut operand = loop {
            let (kind, word) = reader.token();
            let (level, window) = match kind {
                Kind::Open => (0, None),
                Kind::Prefix(Prefix::Unary(_)) if is_native => (PREFIX_LEVEL, reader.window()?),
                Kind::Prefix(Prefix::Not | Prefix::Shift(_) | Prefix::Unary(_)) => {
                    (PREFIX_LEVEL, None)
                }
                Kind::Truth(truth) => break formulas.constant(truth),
                Kind::Name => match atoms.get(word) {
                    Some(&atom) => break atom,
                    None if !word.is_ascii() || is_native && reader.is_doubtful(word) => {
                        return None;
                    }
                    None => break *atoms.entry(word).or_insert(atom(word, scope, formulas)?),
                },
                _ => return None,
            };
            (pending.len() < MAX_NESTING).then_some(())?;
            pending.push(Pending { kind, level, is_overtaken: false, window, left: None });
        };
        loop {
            let kind = reader.token().0;
            let (level, grouping) = match kind {
                Kind::Infix(op @ (Infix::Connective(_) | Infix::Binary(_))) => {
                    (reader.grammar.level)(op)
                }
                Kind::Close | Kind::End => (1, Grouping::Left),
                _ => return None,
            };
            let mut is_overtaken = false;
            while let Some(earlier) = pending.pop_if(|earlier| earlier.level >= level) {
                if let (Kind::Infix(op), Some(_)) = (kind, earlier.left) {
                    is_overtaken = earlier.is_overtaken;
                    let is_doubtful =
                        is_overtaken || earlier.level == level && grouping == Grouping::Refused;
                    (!is_doubtful || earlier.kind == kind && op.is_associative()).then_some(())?;
                }
                operand = formulas.add(earlier.node(operand)?);
            }
            let window = match kind {
                Kind::Close => {
                    pending.pop()?;
                    continue;
                }
                Kind::End => return pending.is_empty().then_some(operand),
                Kind::Infix(Infix::Binary(Binary::WeakUntil | Binary::StrongRelease)) => None,
                Kind::Infix(Infix::Binary(_)) if is_native => reader.window()?,
                _ => None,
            };
            pending.last_mut().into_iter().for_each(|looser| looser.is_overtaken = !is_native);
            pending.push(Pending { kind, level, is_overtaken, window, left: Some(operand) });
            break;
        }
    }
}

fn atom(name: &str, scope: &mut Scope, formulas: &mut Formulas) -> Option<Formula> {
    let symbol = scope.symbol(name);
    let signal = match scope[symbol] {
        Meaning::None => formulas.declare(Signal::new(name, Domain::Bool)),
        Meaning::Implicit(signal) => signal,
        _ => return None,
    };
    scope.bind(symbol, Meaning::Implicit(signal));
    Some(formulas.add(Node::Signal(signal)))
}

impl Pending {
    #[inline]
    fn node(self, last: Formula) -> Option<Node> {
        Some(match self.kind {
            Kind::Prefix(Prefix::Not) => Node::Not(last),
            Kind::Prefix(Prefix::Shift(op)) => Node::Shift(op, 1, last),
            Kind::Prefix(Prefix::Unary(op)) => Node::Unary(op, self.window, last),
            Kind::Infix(Infix::Connective(op)) => Node::Connective(op, self.left?, last),
            Kind::Infix(Infix::Binary(op)) => Node::Binary(op, self.window, self.left?, last),
            _ => return None,
        })
    }
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, grammar: &'static Grammar) -> Self {
        let mut starts = [(Kind::Unknown, 0); 128];
        let parentheses = [("(", Kind::Open), (")", Kind::Close)];
        for &(token, kind) in grammar.symbols.iter().chain(grammar.words).chain(&parentheses) {
            if let Some((alone, longest)) = starts.get_mut(usize::from(token.as_bytes()[0])) {
                *longest = (*longest).max(token.len() as u8);
                *alone = if token.len() == 1 { kind } else { *alone };
            }
        }
        Self { text, at: 0, grammar, starts }
    }

    /// The next byte that is no white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                byte if byte.is_ascii_whitespace() => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// With its text, if it is a name.
    #[inline(always)]
    fn token(&mut self) -> (Kind, &'a str) {
        let Some(first) = self.peek() else { return (Kind::End, "") };
        let Some(&(alone, longest)) = self.starts.get(usize::from(first)) else {
            return (Kind::Unknown, "");
        };
        let (start, bytes) = (self.at, self.text.as_bytes());
        self.at += 1;
        if first.is_ascii_alphabetic() || first == b'_' {
            while bytes
                .get(self.at)
                .is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte > 127)
            {
                self.at += 1;
            }
            let word = &self.text[start..self.at];
            return match word.len() {
                1 if alone != Kind::Unknown => (alone, ""),
                length if length <= longest.into() => (self.grammar.word(word), word),
                _ => (Kind::Name, word),
            };
        }
        if longest > 1 && !matches!(bytes.get(self.at), Some(b' ' | b'(')) {
            let symbols = self.grammar.symbols.iter().filter(|it| it.0.as_bytes()[0] == first);
            let symbols =
                symbols.filter(|it| bytes[start..].iter().take(it.0.len()).eq(it.0.as_bytes()));
            if let Some(&(symbol, kind)) = symbols.max_by_key(|it| it.0.len()) {
                self.at = start + symbol.len();
                return (kind, "");
            }
        }
        (alone, "")
    }

    /// Whether a word, just read, may be something other than a bool's name in the native syntax.
    fn is_doubtful(&mut self, word: &str) -> bool {
        let goes_on = |byte| !matches!(byte, b')' | b'&' | b'|' | b'-' | b'<' | b'U' | b'R' | b'S');
        could_be_operators(word)
            || word.bytes().all(|it| it.is_ascii_uppercase())
            || self.peek().is_some_and(goes_on)
    }

    /// `[a,b]` if it is next. The outer `None` gives up.
    fn window(&mut self) -> Option<Option<Interval>> {
        if self.peek() != Some(b'[') {
            return Some(None);
        }
        let (inside, _) = self.text[self.at + 1..].split_once(']')?;
        let (low, high) = inside.split_once(',').filter(|_| !inside.contains('+'))?;
        self.at += inside.len() + 2;
        Interval::new(low.trim_ascii().parse().ok()?, high.trim_ascii().parse().ok()?).map(Some)
    }
}
