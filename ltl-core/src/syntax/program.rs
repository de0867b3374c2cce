//! What the parser makes: a formula in postfix order, with names not yet looked up.
//!
//! Being flat, it is run, copied and dropped without recursion.

use std::ops::Range;

use super::Span;
use super::grammar::{Infix, Prefix};
use super::scope::Symbol;
use crate::formula::{Connective, Decimal};
use crate::patterns::Pattern;

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub(super) items: Vec<Item>,
    /// The items of all the [`Fixed`] expressions.
    pub(super) fixed_items: Vec<Item>,
    pub(super) fixed_ranges: Vec<Range<usize>>,
    pub(super) numbers: Vec<Decimal>,
    pub(super) families: Vec<Family>,
    pub(super) patterns: Vec<Worded>,
}

/// An operator, and where it stands together with its operands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub op: Op,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Truth(bool),
    /// An index into [`Program::numbers`].
    Number(u32),
    Name(Symbol),
    /// A family's variable, counted from the outermost.
    Variable(u32),
    /// `name[index]`.
    Element(Symbol, Fixed),
    /// With the bound of `X[n]`, or the first of the two of `F[a,b]`.
    Prefix(Prefix, Option<Fixed>),
    Infix(Infix, Option<Fixed>),
    Call(Function),
    /// An index into [`Program::families`]. Unlike the others, it comes before its operand.
    Family(u32),
    /// An index into [`Program::patterns`]. Its operands are its slots' propositions, as written.
    Pattern(u32),
}

/// `response(Q responds to P within 5, after L)`.
#[derive(Clone, Debug)]
pub(super) struct Worded {
    /// Each proposition is its place among the operands. The number is not filled in.
    pub pattern: Pattern<usize>,
    pub number: Option<Fixed>,
    /// For each operand, where the whole of its slot stands.
    pub slots: Vec<Span>,
}

/// An expression that must be constant: an index, a bound, the end of a range or a guard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fixed(pub u32);

impl Fixed {
    /// The expression that was written next: the upper bound, if this is the lower.
    pub fn following(self) -> Self {
        Self(self.0 + 1)
    }
}

/// `forall i in 0..N, j in 0..=i if i != j: body`.
#[derive(Clone, Debug)]
pub(super) struct Family {
    pub joined_by: Connective,
    /// For each variable, the start of its range and whether the end, which follows, is included.
    pub ranges: Vec<(Fixed, bool)>,
    pub guard: Option<Fixed>,
    /// Its items in [`Program::items`].
    pub body: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    Abs,
    Min,
    Max,
    Prev,
    Rose,
    Fell,
}

impl Function {
    pub const ALL: [Self; 6] =
        [Self::Abs, Self::Min, Self::Max, Self::Prev, Self::Rose, Self::Fell];

    pub fn name(self) -> &'static str {
        match self {
            Self::Abs => "abs",
            Self::Min => "min",
            Self::Max => "max",
            Self::Prev => "prev",
            Self::Rose => "rose",
            Self::Fell => "fell",
        }
    }

    pub fn arity(self) -> usize {
        match self {
            Self::Abs | Self::Rose | Self::Fell => 1,
            Self::Min | Self::Max | Self::Prev => 2,
        }
    }
}

impl Program {
    pub(super) fn fixed(&self, fixed: Fixed) -> &[Item] {
        &self.fixed_items[self.fixed_ranges[fixed.0 as usize].clone()]
    }

    pub(super) fn fixed_span(&self, fixed: Fixed) -> Span {
        self.fixed(fixed).last().map(|root| root.span).unwrap_or_default()
    }

    /// Where the last complete expression among the items starts.
    pub(super) fn last_operand(&self) -> usize {
        let start = self.items.last().map_or(0, |root| root.span.start);
        self.items.iter().rposition(|item| item.span.start < start).map_or(0, |before| before + 1)
    }

    /// The names that it mentions, and where.
    pub(super) fn names(&self) -> impl Iterator<Item = (Symbol, Span)> {
        self.items.iter().chain(&self.fixed_items).filter_map(|item| match item.op {
            Op::Name(symbol) | Op::Element(symbol, _) => Some((symbol, item.span)),
            _ => None,
        })
    }
}
