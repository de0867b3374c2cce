//! How each syntax spells and groups its operators. The lexer, parser and printer all read these.

use crate::formula::{Arithmetic, Binary, Comparison, Connective, Shift, Unary};

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// A name in quotes.
    Quoted,
    Number,
    Truth(bool),
    Prefix(Prefix),
    Infix(Infix),
    /// `forall` joins its members with `&`, and `exists` with `|`.
    Quantifier(Connective),
    /// `∈`; the word `in` is a name like any other.
    In,
    Open,
    Close,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Colon,
    Semicolon,
    Dots,
    DotsEqual,
    /// A quoted name or a comment that never ends.
    Unclosed,
    Unknown,
    End,
}

/// An operator before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prefix {
    Not,
    Negate,
    Never,
    Shift(Shift),
    Unary(Unary),
}

/// An operator between its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Infix {
    Connective(Connective),
    Binary(Binary),
    Compare(Comparison),
    Arithmetic(Arithmetic),
}

/// How a chain of operators of one level is grouped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grouping {
    Left,
    /// Only a chain of one associative operator is allowed.
    Refused,
}

/// A level of binding that is tighter than every Boolean and temporal infix operator.
pub(super) const PREFIX_LEVEL: u8 = 10;
/// The level of `-x`, the tightest.
pub(super) const NEGATE_LEVEL: u8 = 14;

/// One syntax. Of several spellings, the first is the one printed.
pub(super) struct Grammar {
    /// Punctuation, beside parentheses. The longest match wins.
    pub symbols: &'static [(&'static str, Kind)],
    pub words: &'static [(&'static str, Kind)],
    /// What a name of any text stands between.
    pub quotes: Option<(char, char)>,
    /// What opens and closes each kind of comment.
    pub comments: &'static [(&'static str, &'static str)],
    /// Higher levels bind tighter; the lowest is 1.
    pub level: fn(Infix) -> (u8, Grouping),
}

impl Grammar {
    pub fn word(&self, word: &str) -> Kind {
        let is_it =
            |known: &str| known.as_bytes().first() == word.as_bytes().first() && known == word;
        self.words.iter().find(|(known, _)| is_it(known)).map_or(Kind::Name, |&(_, kind)| kind)
    }

    /// Temporal operators and constants are printed as words, and the others as symbols.
    pub fn spelling(&self, kind: Kind) -> Option<&'static str> {
        let (first, second) = match kind {
            NOT | Kind::Infix(Infix::Connective(_)) => (self.symbols, self.words),
            _ => (self.words, self.symbols),
        };
        first.iter().chain(second).find(|entry| entry.1 == kind).map(|entry| entry.0)
    }
}

impl Infix {
    pub fn is_associative(self) -> bool {
        matches!(self, Self::Connective(op) if op != Connective::Implies)
    }
}

pub(super) const NOT: Kind = Kind::Prefix(Prefix::Not);
const AND: Kind = Kind::Infix(Infix::Connective(Connective::And));
const OR: Kind = Kind::Infix(Infix::Connective(Connective::Or));
const XOR: Kind = Kind::Infix(Infix::Connective(Connective::Xor));
const IMPLIES: Kind = Kind::Infix(Infix::Connective(Connective::Implies));
const IFF: Kind = Kind::Infix(Infix::Connective(Connective::Iff));
const NEXT: Kind = Kind::Prefix(Prefix::Shift(Shift::Next));
const WEAK_NEXT: Kind = Kind::Prefix(Prefix::Shift(Shift::WeakNext));
const YESTERDAY: Kind = Kind::Prefix(Prefix::Shift(Shift::Yesterday));
const WEAK_YESTERDAY: Kind = Kind::Prefix(Prefix::Shift(Shift::WeakYesterday));
const EVENTUALLY: Kind = Kind::Prefix(Prefix::Unary(Unary::Eventually));
const ALWAYS: Kind = Kind::Prefix(Prefix::Unary(Unary::Always));
const ONCE: Kind = Kind::Prefix(Prefix::Unary(Unary::Once));
const HISTORICALLY: Kind = Kind::Prefix(Prefix::Unary(Unary::Historically));
const UNTIL: Kind = Kind::Infix(Infix::Binary(Binary::Until));
const RELEASE: Kind = Kind::Infix(Infix::Binary(Binary::Release));
const WEAK_UNTIL: Kind = Kind::Infix(Infix::Binary(Binary::WeakUntil));
const STRONG_RELEASE: Kind = Kind::Infix(Infix::Binary(Binary::StrongRelease));
const SINCE: Kind = Kind::Infix(Infix::Binary(Binary::Since));
const TRIGGERED: Kind = Kind::Infix(Infix::Binary(Binary::Triggered));
const FORALL: Kind = Kind::Quantifier(Connective::And);
const EXISTS: Kind = Kind::Quantifier(Connective::Or);
const TRUE: Kind = Kind::Truth(true);
const FALSE: Kind = Kind::Truth(false);
pub(super) const MINUS: Kind = arithmetic(Arithmetic::Subtract);

const fn compare(op: Comparison) -> Kind {
    Kind::Infix(Infix::Compare(op))
}

const fn arithmetic(op: Arithmetic) -> Kind {
    Kind::Infix(Infix::Arithmetic(op))
}

#[rustfmt::skip]
pub(super) static NATIVE: Grammar = Grammar {
    symbols: &[
        ("!", NOT), ("~", NOT), ("¬", NOT),
        ("&", AND), ("&&", AND), ("∧", AND),
        ("|", OR), ("||", OR), ("∨", OR),
        ("^", XOR), ("⊕", XOR), ("⊻", XOR),
        ("->", IMPLIES), ("=>", IMPLIES), ("→", IMPLIES), ("⇒", IMPLIES), ("⟶", IMPLIES), ("⟹", IMPLIES),
        ("<->", IFF), ("<=>", IFF), ("↔", IFF), ("⇔", IFF), ("⟷", IFF), ("⟺", IFF),
        ("[]", ALWAYS), ("□", ALWAYS), ("◻", ALWAYS), ("☐", ALWAYS), ("⬜", ALWAYS),
        ("<>", EVENTUALLY), ("◇", EVENTUALLY), ("◊", EVENTUALLY), ("♢", EVENTUALLY), ("⋄", EVENTUALLY),
        ("○", NEXT), ("◯", NEXT),
        ("⊖", YESTERDAY), ("◆", ONCE), ("⧫", ONCE), ("■", HISTORICALLY), ("⊟", HISTORICALLY),
        ("⊤", TRUE), ("⊥", FALSE), ("∀", FORALL), ("∃", EXISTS), ("∈", Kind::In),
        ("==", compare(Comparison::Equal)),
        ("!=", compare(Comparison::NotEqual)), ("≠", compare(Comparison::NotEqual)),
        ("<", compare(Comparison::Less)),
        ("<=", compare(Comparison::AtMost)), ("≤", compare(Comparison::AtMost)),
        (">", compare(Comparison::Greater)),
        (">=", compare(Comparison::AtLeast)), ("≥", compare(Comparison::AtLeast)),
        ("+", arithmetic(Arithmetic::Add)), ("-", MINUS), ("−", MINUS),
        ("*", arithmetic(Arithmetic::Multiply)), ("×", arithmetic(Arithmetic::Multiply)),
        ("%", arithmetic(Arithmetic::Remainder)),
        ("[", Kind::OpenBracket), ("]", Kind::CloseBracket),
        ("{", Kind::OpenBrace), ("}", Kind::CloseBrace),
        (",", Kind::Comma), (":", Kind::Colon), (";", Kind::Semicolon),
        ("..", Kind::Dots), ("..=", Kind::DotsEqual),
    ],
    words: &[
        ("X", NEXT), ("wX", WEAK_NEXT), ("F", EVENTUALLY), ("G", ALWAYS),
        ("U", UNTIL), ("R", RELEASE), ("V", RELEASE), ("W", WEAK_UNTIL), ("M", STRONG_RELEASE),
        ("Y", YESTERDAY), ("Z", WEAK_YESTERDAY), ("O", ONCE), ("H", HISTORICALLY),
        ("S", SINCE), ("T", TRIGGERED),
        ("next", NEXT), ("eventually", EVENTUALLY), ("always", ALWAYS),
        ("never", Kind::Prefix(Prefix::Never)), ("until", UNTIL),
        ("true", TRUE), ("True", TRUE), ("TRUE", TRUE),
        ("false", FALSE), ("False", FALSE), ("FALSE", FALSE),
        ("forall", FORALL), ("exists", EXISTS),
    ],
    quotes: Some(('"', '"')),
    comments: &[("//", "\n"), ("/*", "*/")],
    level: |op| match op {
        Infix::Connective(Connective::Implies | Connective::Iff) => (1, Grouping::Refused),
        Infix::Connective(Connective::Or) => (2, Grouping::Left),
        Infix::Connective(Connective::Xor) => (3, Grouping::Left),
        Infix::Connective(Connective::And) => (4, Grouping::Left),
        Infix::Binary(_) => (5, Grouping::Refused),
        Infix::Compare(_) => (11, Grouping::Refused),
        Infix::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => (12, Grouping::Left),
        Infix::Arithmetic(_) => (13, Grouping::Left),
    },
};

#[rustfmt::skip]
pub(super) static BLACK: Grammar = Grammar {
    symbols: &[
        ("!", NOT), ("~", NOT), ("&", AND), ("&&", AND), ("|", OR), ("||", OR),
        ("->", IMPLIES), ("=>", IMPLIES), ("<->", IFF), ("<=>", IFF),
    ],
    words: &[
        ("X", NEXT), ("wX", WEAK_NEXT), ("F", EVENTUALLY), ("G", ALWAYS),
        ("U", UNTIL), ("R", RELEASE), ("V", RELEASE), ("W", WEAK_UNTIL), ("M", STRONG_RELEASE),
        ("Y", YESTERDAY), ("Z", WEAK_YESTERDAY), ("O", ONCE), ("H", HISTORICALLY),
        ("S", SINCE), ("T", TRIGGERED),
        ("True", TRUE), ("False", FALSE),
        ("NOT", NOT), ("AND", AND), ("OR", OR), ("THEN", IMPLIES), ("IFF", IFF),
    ],
    quotes: Some(('{', '}')),
    comments: &[],
    level: |op| match op {
        Infix::Connective(Connective::Or) => (1, Grouping::Left),
        Infix::Connective(Connective::And) => (2, Grouping::Left),
        Infix::Connective(_) => (3, Grouping::Left),
        _ => (4, Grouping::Left),
    },
};
