//! Prints formulas so that they read back the same.

use std::borrow::Cow;

use super::diagnostic::code;
use super::grammar::{Grouping, Infix, Kind, NATIVE, NEGATE_LEVEL, NOT, PREFIX_LEVEL, Prefix};
use super::lexer::is_word;
use super::parser::could_be_operators;
use super::translate::{TOO_LONG, translate};
use super::{MAX_TEXT, Syntax};
use crate::formula::{
    Arithmetic, Binary, Domain, Formula, Formulas, Interval, Logic, Node, Signal, Term, TermNode,
    Unary, Value,
};

/// A formula uses something that a syntax has no way to say.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the `{}` syntax has no {feature}", syntax.name())]
pub struct Inexpressible {
    /// The syntax.
    pub syntax: Syntax,
    /// What it lacks.
    pub feature: String,
}

/// The native syntax, with the parentheses that it needs and those that a reader would miss.
pub fn print(formulas: &Formulas, formula: Formula) -> String {
    Printer::new(formulas, Syntax::Native, false).native(formula)
}

/// As [`print`], but cut short after about a line.
pub(crate) fn print_excerpt(formulas: &Formulas, formula: Formula) -> String {
    Printer { most: 120, ..Printer::new(formulas, Syntax::Native, false) }.native(formula)
}

/// The native syntax, with parentheses around every operator and its operands.
pub fn print_parenthesised(formulas: &Formulas, formula: Formula) -> String {
    Printer::new(formulas, Syntax::Native, true).native(formula)
}

/// Any syntax, fully parenthesised, with the meaning that the formula has in `logic`. An operator
/// that the syntax lacks is written in terms of those that it has.
pub fn print_in(
    formulas: &Formulas,
    formula: Formula,
    syntax: Syntax,
    logic: Logic,
) -> Result<String, Inexpressible> {
    let printed = translate(formulas, formula, syntax, logic).and_then(|(formulas, formula)| {
        let text =
            Printer { most: MAX_TEXT, ..Printer::new(&formulas, syntax, true) }.run(formula)?;
        if text.len() > MAX_TEXT { Err(TOO_LONG.to_owned()) } else { Ok(text) }
    });
    printed.map_err(|feature| Inexpressible { syntax, feature })
}

/// A signal as a native formula names it.
pub fn print_signal(signal: &Signal) -> String {
    let name = native_name(&signal.name);
    signal.index.map_or_else(|| name.to_string(), |index| format!("{name}[{index}]"))
}

/// A type as a declaration spells it.
pub fn print_domain(domain: &Domain) -> String {
    match domain {
        Domain::Bool => "bool".to_owned(),
        Domain::Enum(variants) => {
            let names: Vec<_> = variants.iter().map(|name| native_name(name)).collect();
            format!("enum {{ {} }}", names.join(", "))
        }
        Domain::Range(range) => match (range.step().to_integer(), range.low().to_integer()) {
            (Some(1), Some(_)) => format!("{}..={}", range.low(), range.high()),
            _ => format!("{}..={} step {}", range.low(), range.high(), range.step()),
        },
    }
}

pub(super) fn print_value(value: Value<'_>) -> Cow<'_, str> {
    match value {
        Value::Variant(name) => native_name(name),
        other => other.to_string().into(),
    }
}

/// The name, in quotes unless it reads as a name even when it is not declared.
pub(super) fn native_name(name: &str) -> Cow<'_, str> {
    let is_plain = is_word(name) && NATIVE.word(name) == Kind::Name && !could_be_operators(name);
    if is_plain { name.into() } else { quote(name, ('"', '"')).into() }
}

fn quote(name: &str, (open, close): (char, char)) -> String {
    format!("{open}{}{close}", name.replace('\\', "\\\\").replace(close, &format!("\\{close}")))
}

/// Something still to be written.
enum Piece {
    Text(&'static str),
    /// An infix operator, with a space on each side.
    Infix(Infix, Option<Interval>),
    /// With whether it goes in parentheses.
    Formula(Formula, bool),
    Term(Term, bool),
}

/// What the syntax lacks, if anything.
type Written<T = ()> = Result<T, String>;

struct Printer<'a> {
    formulas: &'a Formulas,
    syntax: Syntax,
    is_full: bool,
    /// The last is written next.
    pieces: Vec<Piece>,
    out: String,
    /// The length at which it stops.
    most: usize,
}

impl<'a> Printer<'a> {
    fn new(formulas: &'a Formulas, syntax: Syntax, is_full: bool) -> Self {
        Self { formulas, syntax, is_full, pieces: Vec::new(), out: String::new(), most: usize::MAX }
    }

    fn native(self, formula: Formula) -> String {
        self.run(formula).expect("the native syntax can say everything")
    }

    fn run(mut self, root: Formula) -> Written<String> {
        self.pieces.push(self.operand(root, false));
        while let Some(piece) = self.pieces.pop() {
            if self.out.len().max(self.pieces.len() / 4) > self.most {
                return Ok(self.out + "…");
            }
            if let Piece::Formula(_, true) | Piece::Term(_, true) = piece {
                self.out.push('(');
                self.pieces.push(Piece::Text(")"));
            }
            match piece {
                Piece::Text(text) => self.out.push_str(text),
                Piece::Infix(op, interval) => {
                    self.out.push(' ');
                    self.operator(Kind::Infix(op), interval)?;
                    self.out.push(' ');
                }
                Piece::Formula(formula, _) => self.formula(formula)?,
                Piece::Term(term, _) => self.term(term)?,
            }
        }
        Ok(self.out)
    }

    fn then<const N: usize>(&mut self, pieces: [Piece; N]) {
        self.pieces.extend(pieces.into_iter().rev());
    }

    fn operand(&self, formula: Formula, needs_parentheses: bool) -> Piece {
        let is_leaf = matches!(self.formulas[formula], Node::Const(_) | Node::Signal(_));
        Piece::Formula(formula, needs_parentheses || self.is_full && !is_leaf)
    }

    fn infix_of(&self, formula: Formula) -> Option<Infix> {
        match self.formulas[formula] {
            Node::Compare(op, ..) => Some(Infix::Compare(op)),
            Node::Connective(op, ..) => Some(Infix::Connective(op)),
            Node::Binary(op, ..) => Some(Infix::Binary(op)),
            _ => None,
        }
    }

    fn formula(&mut self, formula: Formula) -> Written {
        match self.formulas[formula] {
            Node::Const(truth) => self.operator(Kind::Truth(truth), None)?,
            Node::Signal(signal) => self.signal(&self.formulas[signal])?,
            Node::Compare(..) if !self.syntax.grammar().has_terms() => {
                return Err("comparisons".to_owned());
            }
            Node::Compare(op, x, y) => {
                self.then([
                    self.term_operand(x, false),
                    Piece::Infix(Infix::Compare(op), None),
                    self.term_operand(y, false),
                ]);
            }
            Node::Not(f) => self.prefix(NOT, None, f)?,
            Node::Unary(op, interval, f) => {
                self.prefix(Kind::Prefix(Prefix::Unary(op)), interval, f)?
            }
            Node::Shift(op, steps, f) => {
                self.operator(Kind::Prefix(Prefix::Shift(op)), None)?;
                match self.out.strip_suffix("[!]") {
                    _ if steps == 1 => {}
                    Some(before) => {
                        self.out.truncate(before.len());
                        self.out += &format!("[{steps}!]");
                    }
                    None => self.out += &format!("[{steps}]"),
                }
                self.prefix_operand(f, true);
            }
            Node::Connective(op, f, g) => self.infix(Infix::Connective(op), None, f, g),
            Node::Binary(op, interval, f, g) => {
                let takes_interval = !matches!(op, Binary::WeakUntil | Binary::StrongRelease);
                self.infix(Infix::Binary(op), interval.filter(|_| takes_interval), f, g);
            }
        }
        Ok(())
    }

    fn signal(&mut self, signal: &Signal) -> Written {
        match (self.syntax, signal.index) {
            (Syntax::Native, _) => self.out += &print_signal(signal),
            (Syntax::Spin | Syntax::NuSmv, Some(index)) => {
                self.name(&signal.name)?;
                self.out += &format!("[{index}]");
            }
            _ => self.name(&signal.to_string())?,
        }
        Ok(())
    }

    fn name(&mut self, name: &str) -> Written {
        let grammar = self.syntax.grammar();
        let is_plain = name.is_ascii()
            && name.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic())
            && (grammar.word_length)(name) == name.len()
            && grammar.word(name) == Kind::Name
            && !is_reserved(name, self.syntax);
        match grammar.quotes {
            _ if self.syntax == Syntax::Native => self.out += &native_name(name),
            _ if is_plain => self.out += name,
            Some(quotes) => self.out += &quote(name, quotes),
            None => return Err(format!("way to write the name {}", code(name))),
        }
        Ok(())
    }

    fn operator(&mut self, kind: Kind, interval: Option<Interval>) -> Written {
        let lacking = || format!("`{}`", NATIVE.spelling(kind).unwrap_or_default());
        self.out.push_str(self.syntax.grammar().spelling(kind).ok_or_else(lacking)?);
        if let Some(window) = interval {
            let is_strong = kind == Kind::Prefix(Prefix::Unary(Unary::Eventually));
            let (between, last) = match self.syntax {
                Syntax::Spot => (':', if is_strong { "!" } else { "" }),
                _ => (',', ""),
            };
            self.out += &format!("[{}{between}{}{last}]", window.low(), window.high());
        }
        Ok(())
    }

    fn prefix(&mut self, kind: Kind, interval: Option<Interval>, f: Formula) -> Written {
        self.operator(kind, interval)?;
        self.prefix_operand(f, kind != NOT);
        Ok(())
    }

    fn prefix_operand(&mut self, f: Formula, after_letter: bool) {
        let is_infix = self.infix_of(f).is_some();
        if self.is_full || after_letter && !is_infix {
            self.out.push(' ');
        }
        self.pieces.push(self.operand(f, is_infix));
    }

    fn infix(&mut self, op: Infix, interval: Option<Interval>, f: Formula, g: Formula) {
        let (level, grouping) = (NATIVE.level)(op);
        let is_arrow = level == 1;
        let needs_parentheses = |operand, is_left: bool| {
            self.infix_of(operand).is_some_and(|inner| match (NATIVE.level)(inner).0 {
                inner_level if inner_level == level => !is_left || grouping == Grouping::Refused,
                // Few readers are sure how `&`, `^`, `|` and `U` rank among themselves.
                inner_level => inner_level < PREFIX_LEVEL && !is_arrow,
            })
        };
        self.then([
            self.operand(f, needs_parentheses(f, true)),
            Piece::Infix(op, interval),
            self.operand(g, needs_parentheses(g, false)),
        ]);
    }

    /// How tightly the term's own operator binds, if it has one.
    fn term_level(&self, term: Term) -> Option<u8> {
        match self.formulas[term] {
            TermNode::Arithmetic(Arithmetic::Min | Arithmetic::Max, ..) => None,
            TermNode::Arithmetic(op, ..) => Some((NATIVE.level)(Infix::Arithmetic(op)).0),
            TermNode::Negate(_) => Some(NEGATE_LEVEL),
            _ => None,
        }
    }

    fn term_operand(&self, term: Term, needs_parentheses: bool) -> Piece {
        Piece::Term(term, needs_parentheses || self.is_full && self.term_level(term).is_some())
    }

    fn term(&mut self, term: Term) -> Written {
        let call = |this: &mut Self, name, x, y| {
            let (x, y) = (this.term_operand(x, false), this.term_operand(y, false));
            this.then([Piece::Text(name), x, Piece::Text(", "), y, Piece::Text(")")]);
        };
        match self.formulas[term] {
            TermNode::Number(number) if number.scale() > 0 && self.syntax != Syntax::Native => {
                return Err("decimals".to_owned());
            }
            TermNode::Abs(_)
            | TermNode::Prev(..)
            | TermNode::Arithmetic(Arithmetic::Min | Arithmetic::Max, ..)
                if self.syntax != Syntax::Native =>
            {
                return Err("`abs`, `min`, `max` or `prev`".to_owned());
            }
            TermNode::Number(number) => self.out += &number.to_string(),
            TermNode::Signal(signal) => self.signal(&self.formulas[signal])?,
            TermNode::Variant(signal, level) => {
                let value = self.formulas[signal].domain.value(level.into());
                self.name(&value.map(|value| value.to_string()).unwrap_or_default())?;
            }
            TermNode::Negate(x) => {
                // `--` starts a comment in NuSMV, and is an operator in Spin.
                let is_negative = matches!(self.formulas[x], TermNode::Number(n) if n.units() < 0);
                let is_compound = is_negative || self.term_level(x).is_some();
                self.then([Piece::Text("-"), self.term_operand(x, is_compound)])
            }
            TermNode::Abs(x) => {
                self.then([Piece::Text("abs("), self.term_operand(x, false), Piece::Text(")")])
            }
            TermNode::Prev(x, start) => call(self, "prev(", x, start),
            TermNode::Arithmetic(Arithmetic::Min, x, y) => call(self, "min(", x, y),
            TermNode::Arithmetic(Arithmetic::Max, x, y) => call(self, "max(", x, y),
            TermNode::Arithmetic(op, x, y) => {
                let level = (NATIVE.level)(Infix::Arithmetic(op)).0;
                let is_looser =
                    |operand, than| self.term_level(operand).is_some_and(|inner| inner < than);
                self.then([
                    self.term_operand(x, is_looser(x, level)),
                    Piece::Infix(Infix::Arithmetic(op), None),
                    self.term_operand(y, is_looser(y, level + 1)),
                ]);
            }
        }
        Ok(())
    }
}

/// Whether the tool keeps a word that is spelt like a name for something else.
fn is_reserved(name: &str, syntax: Syntax) -> bool {
    let words = match syntax {
        Syntax::Native => "",
        Syntax::Black => "exists forall next wnext prev wprev div to_real",
        Syntax::Spot => return ["true", "false"].iter().any(|it| it.eq_ignore_ascii_case(name)),
        Syntax::Mltl => return name.strip_prefix('a').is_none_or(|it| it.parse::<u32>().is_err()),
        Syntax::Spin => {
            "active assert atomic bit bool break byte chan do else empty enabled eval fi for full \
             goto hidden if in init inline int len local ltl mtype nempty never nfull od of pid \
             printf priority proctype provided run select short show skip timeout trace typedef \
             unless unsigned"
        }
        Syntax::NuSmv => {
            "A AF AG AX ABF ABG BU E EF EG EX EBF EBG ASSIGN DEFINE FAIRNESS IN INIT INVAR IVAR \
             LTLSPEC MAX MIN MODULE NAME SPEC TRANS VAR abs array bool boolean case count esac \
             extend floor in init integer max min next of process real resize self signed sizeof \
             toint union unsigned word word1"
        }
    };
    words.split(' ').any(|word| word == name)
}
