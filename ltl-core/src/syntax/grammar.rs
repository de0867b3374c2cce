//! How each syntax spells and groups its operators. The lexer, parser and printer all read these.

use super::lexer::word_length;
use super::parser::could_be_operators;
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
    /// Spot's `F[a:b]` and `G[a:b!]`, whose windows count the steps past the end the other way.
    Padded(Unary),
}

/// An operator between its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Infix {
    Connective(Connective),
    /// A second spelling that binds more tightly, like Spin's `&` and NuSMV's `xnor`.
    Tight(Connective),
    Binary(Binary),
    Compare(Comparison),
    Arithmetic(Arithmetic),
}

/// How a chain of operators of one level is grouped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grouping {
    Left,
    Right,
    /// Only a chain of one associative operator is allowed.
    Refused,
}

/// The level of `!` and the temporal prefixes: tighter than every Boolean and temporal infix.
pub(super) const PREFIX_LEVEL: u8 = 10;
/// The level of `-x`, the tightest.
pub(super) const NEGATE_LEVEL: u8 = 14;

/// One syntax. Of several spellings, the first is the one printed.
pub(super) struct Grammar {
    /// Punctuation, beside parentheses. The longest match wins.
    pub symbols: &'static [(&'static str, Kind)],
    pub words: &'static [(&'static str, Kind)],
    /// How long the word is that starts this text.
    pub word_length: fn(&str) -> usize,
    /// The word that a formula may follow, as in the tool's own files.
    pub heading: Option<&'static str>,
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

    /// Whether it has numbers, and so comparisons.
    pub fn has_terms(&self) -> bool {
        self.spelling(MINUS).is_some()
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
    word_length,
    heading: None,
    quotes: Some(('"', '"')),
    comments: &[("//", "\n"), ("/*", "*/")],
    level: |op| match op {
        Infix::Connective(Connective::Implies | Connective::Iff) => (1, Grouping::Refused),
        Infix::Connective(Connective::Or) => (2, Grouping::Left),
        Infix::Connective(Connective::Xor) => (3, Grouping::Left),
        Infix::Connective(Connective::And) => (4, Grouping::Left),
        Infix::Binary(_) | Infix::Tight(_) => (5, Grouping::Refused),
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
    word_length,
    heading: None,
    quotes: Some(('{', '}')),
    comments: &[],
    level: |op| match op {
        Infix::Connective(Connective::Or) => (1, Grouping::Left),
        Infix::Connective(Connective::And) => (2, Grouping::Left),
        Infix::Connective(_) => (3, Grouping::Left),
        _ => (4, Grouping::Left),
    },
};

#[rustfmt::skip]
pub(super) static SPOT: Grammar = Grammar {
    symbols: &[
        ("!", NOT), ("~", NOT), ("¬", NOT),
        ("&", AND), ("&&", AND), ("*", AND), ("/\\", AND), ("∧", AND), ("∩", AND),
        ("|", OR), ("||", OR), ("+", OR), ("\\/", OR), ("∨", OR), ("∪", OR),
        ("^", XOR), ("⊕", XOR),
        ("->", IMPLIES), ("=>", IMPLIES), ("-->", IMPLIES), ("→", IMPLIES), ("⇒", IMPLIES), ("⟶", IMPLIES), ("⟹", IMPLIES),
        ("<->", IFF), ("<=>", IFF), ("<-->", IFF), ("↔", IFF), ("⇔", IFF),
        ("[]", ALWAYS), ("□", ALWAYS), ("⬜", ALWAYS), ("◻", ALWAYS),
        ("<>", EVENTUALLY), ("◇", EVENTUALLY), ("⋄", EVENTUALLY), ("♢", EVENTUALLY),
        ("()", WEAK_NEXT), ("○", WEAK_NEXT), ("◯", WEAK_NEXT), ("Ⓧ", NEXT),
        ("[", Kind::OpenBracket), ("]", Kind::CloseBracket),
        (":", Kind::Dots), ("..", Kind::Dots), (",", Kind::Dots),
    ],
    words: &[
        ("X", WEAK_NEXT), ("X[!]", NEXT), ("F", EVENTUALLY), ("G", ALWAYS),
        ("U", UNTIL), ("R", RELEASE), ("V", RELEASE), ("W", WEAK_UNTIL), ("M", STRONG_RELEASE),
        ("true", TRUE), ("false", FALSE), ("xor", XOR),
    ],
    word_length: |text| {
        let length = word_length_with(text, b".");
        match &text[..length] {
            "X" if text.starts_with("X[!]") => 4,
            word if could_be_operators(word) && !word.eq_ignore_ascii_case("false") => 1,
            _ => length,
        }
    },
    heading: None,
    quotes: Some(('"', '"')),
    comments: &[("/*", "*/")],
    level: |op| match op {
        Infix::Connective(Connective::Implies | Connective::Iff) => (1, Grouping::Right),
        Infix::Connective(_) => (NATIVE.level)(op),
        _ => (5, Grouping::Right),
    },
};

/// That of `ltl { }` blocks, and not of `spin -f`.
#[rustfmt::skip]
pub(super) static SPIN: Grammar = Grammar {
    symbols: &[
        ("!", NOT), ("&&", AND), ("/\\", AND), ("||", OR), ("\\/", OR), ("->", IMPLIES), ("<->", IFF),
        ("&", tight(Connective::And)), ("|", tight(Connective::Or)), ("^", tight(Connective::Xor)),
        ("[]", ALWAYS), ("<>", EVENTUALLY),
        ("==", compare(Comparison::Equal)), ("!=", compare(Comparison::NotEqual)),
        ("<", compare(Comparison::Less)), ("<=", compare(Comparison::AtMost)),
        (">", compare(Comparison::Greater)), (">=", compare(Comparison::AtLeast)),
        ("+", arithmetic(Arithmetic::Add)), ("-", MINUS),
        ("*", arithmetic(Arithmetic::Multiply)), ("%", arithmetic(Arithmetic::Remainder)),
        ("[", Kind::OpenBracket), ("]", Kind::CloseBracket),
        ("{", Kind::OpenBrace), ("}", Kind::CloseBrace), (";", Kind::Semicolon),
    ],
    words: &[
        ("X", NEXT), ("next", NEXT), ("<>", EVENTUALLY), ("eventually", EVENTUALLY),
        ("[]", ALWAYS), ("always", ALWAYS),
        ("U", UNTIL), ("until", UNTIL), ("stronguntil", UNTIL),
        ("V", RELEASE), ("release", RELEASE), ("W", WEAK_UNTIL), ("weakuntil", WEAK_UNTIL),
        ("implies", IMPLIES), ("equivalent", IFF), ("true", TRUE), ("false", FALSE),
    ],
    word_length: |text| word_length_with(text, b"."),
    heading: Some("ltl"),
    quotes: None,
    comments: &[("//", "\n"), ("/*", "*/")],
    level: |op| (match op {
        Infix::Connective(Connective::Implies | Connective::Iff) => 1,
        Infix::Connective(Connective::Or) => 2,
        Infix::Connective(_) => 3,
        Infix::Binary(_) => 4,
        Infix::Tight(Connective::Or) => 5,
        Infix::Tight(Connective::Xor) => 6,
        Infix::Tight(_) => 7,
        // In Spin the prefixes bind tighter still, which makes `[] x == 1` a mistake in both.
        Infix::Compare(_) => 8,
        Infix::Arithmetic(_) => (NATIVE.level)(op).0,
    }, Grouping::Left),
};

#[rustfmt::skip]
pub(super) static NUSMV: Grammar = Grammar {
    symbols: &[
        ("!", NOT), ("&", AND), ("|", OR), ("->", IMPLIES), ("<->", IFF),
        ("=", compare(Comparison::Equal)), ("!=", compare(Comparison::NotEqual)),
        ("<", compare(Comparison::Less)), ("<=", compare(Comparison::AtMost)),
        (">", compare(Comparison::Greater)), (">=", compare(Comparison::AtLeast)),
        ("+", arithmetic(Arithmetic::Add)), ("-", MINUS), ("*", arithmetic(Arithmetic::Multiply)),
        ("[", Kind::OpenBracket), ("]", Kind::CloseBracket), (",", Kind::Comma), (";", Kind::Semicolon),
    ],
    words: &[
        ("X", NEXT), ("F", EVENTUALLY), ("G", ALWAYS), ("U", UNTIL), ("V", RELEASE),
        ("Y", YESTERDAY), ("Z", WEAK_YESTERDAY), ("O", ONCE), ("H", HISTORICALLY),
        ("S", SINCE), ("T", TRIGGERED), ("TRUE", TRUE), ("FALSE", FALSE),
        ("xor", XOR), ("xnor", tight(Connective::Iff)), ("mod", arithmetic(Arithmetic::Remainder)),
    ],
    word_length: |text| word_length_with(text, b".$#-"),
    heading: Some("LTLSPEC"),
    quotes: None,
    comments: &[("/--", "--/"), ("--", "\n")],
    level: |op| match op {
        Infix::Connective(Connective::Implies) => (1, Grouping::Right),
        Infix::Connective(Connective::Iff) => (2, Grouping::Left),
        Infix::Connective(Connective::And) => (4, Grouping::Left),
        Infix::Connective(_) | Infix::Tight(_) => (3, Grouping::Left),
        _ => ((NATIVE.level)(op).0, Grouping::Left),
    },
};

/// That of R2U2's `.mltl` files.
#[rustfmt::skip]
pub(super) static MLTL: Grammar = Grammar {
    symbols: &[
        ("!", NOT), ("&", AND), ("|", OR), ("->", IMPLIES), ("<->", IFF),
        ("[", Kind::OpenBracket), ("]", Kind::CloseBracket), (",", Kind::Comma),
    ],
    words: &[
        ("F", EVENTUALLY), ("G", ALWAYS), ("U", UNTIL), ("R", RELEASE),
        ("O", ONCE), ("H", HISTORICALLY), ("S", SINCE), ("T", TRIGGERED),
        ("true", TRUE), ("false", FALSE),
    ],
    // An operator needs no space before it: `a0U[0,2]a1`.
    word_length: |text| match word_length(text) {
        length @ 3.. if text[length..].starts_with('[') && text[..length].ends_with(['U', 'R', 'S', 'T']) => length - 1,
        length => length,
    },
    heading: None,
    quotes: None,
    comments: &[("#", "\n")],
    level: |op| ((NATIVE.level)(op).0, Grouping::Left),
};

const fn tight(op: Connective) -> Kind {
    Kind::Infix(Infix::Tight(op))
}

/// For a word of letters, digits, `_` and `others`.
fn word_length_with(text: &str, others: &[u8]) -> usize {
    let goes_on =
        |c: char| unicode_ident::is_xid_continue(c) || c.is_ascii() && others.contains(&(c as u8));
    text.find(|c| !goes_on(c)).unwrap_or(text.len())
}
