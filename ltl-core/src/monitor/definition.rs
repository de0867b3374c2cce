//! A compiled spec, as plain data. `ltl!` writes these; there is no need to write one by hand.

use core::fmt;

use super::{Ending, Verdict};

/// The assumptions and requirements of a spec.
#[derive(Clone, Copy, Debug)]
pub struct Definition<'a> {
    /// The spec's name.
    pub name: &'a str,
    /// Whether the logic is `ltlf`.
    pub is_finite: bool,
    /// Every signal. Each element of an array is one.
    pub signals: &'a [Signal<'a>],
    /// The assumptions and requirements.
    pub clauses: &'a [Clause<'a>],
    /// What is run for them.
    pub parts: &'a [Part<'a>],
    /// How many 64-bit words the parts' letters take; at least one each.
    pub letters: usize,
    /// How many values `prev` remembers.
    pub memory: usize,
}

/// Something with a value at each step. The values are numbered from 0 by their *levels*.
#[derive(Clone, Copy, Debug)]
pub struct Signal<'a> {
    /// Its name, with its index if it has one.
    pub name: &'a str,
    /// That index.
    pub index: Option<u32>,
    /// What it can be.
    pub values: Values<'a>,
}

/// The type of a signal.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    /// `false` and `true`.
    Bool,
    /// These names.
    Enum(&'a [&'a str]),
    /// Evenly spaced numbers.
    Range(Range),
}

/// The numbers `(low + level * step) / 10^scale`.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// The least, in units.
    pub low: i128,
    /// The distance between neighbours, in units.
    pub step: i128,
    /// The level of the greatest.
    pub top: u64,
    /// How many digits follow the point.
    pub scale: u32,
}

/// An assumption or a requirement.
#[derive(Clone, Copy, Debug)]
pub struct Clause<'a> {
    /// Its name.
    pub name: &'a str,
    /// Whether it is about the environment.
    pub is_assumption: bool,
    /// Its formula.
    pub source: &'a str,
    /// The same with its families, definitions and patterns written out, for the trace evaluator.
    pub expanded: &'a str,
    /// The same in its author's words.
    pub text: Option<&'a str>,
    /// Where it was written, as `file:line`.
    pub place: &'a str,
    /// The signals that it mentions.
    pub signals: &'a [u32],
}

/// A conjunct of a clause, or a watch on one of its triggers.
///
/// At each step it reads a *letter*: one bit for each of its conditions, the largest subformulas
/// with no temporal operator.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// Whose it is.
    pub clause: usize,
    /// If it only watches whether a trigger fires: the trigger.
    pub trigger: Option<&'a str>,
    /// The first word of its letter.
    pub letter: usize,
    /// Its formula with negations pushed in, operands first and the root last.
    pub nodes: &'a [Node],
    /// For each node, how a message shows it.
    pub sources: &'a [&'a str],
    /// Its automaton, if that is small.
    pub table: Option<Table<'a>>,
}

/// An operator. Operands are indices into the same nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// `true` or `false`.
    Const(bool),
    /// This bit of the letter has this value.
    Condition(u32, bool),
    /// `f & g`.
    And(u32, u32),
    /// `f | g`.
    Or(u32, u32),
    /// `X[n] f` or `wX[n] f`, with `n > 0`.
    Next(Force, u32, u32),
    /// `f U[0,n] g` or, if weak, `f R[0,n] g`. With no `n` it is unbounded.
    Until(Force, Option<u32>, u32, u32),
    /// `Y[n] f` or `Z[n] f`, with `n > 0`.
    Previous(Force, u32, u32),
    /// `f S[0,n] g` or, if weak, `f T[0,n] g`.
    Since(Force, Option<u32>, u32, u32),
}

/// What an operator says where the trace has no more steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Force {
    /// It holds.
    Weak,
    /// It fails on a finite trace. A run of an endless one may stop without it.
    Strong,
    /// It fails: it is an eventuality that a run must meet before it stops.
    Owed,
}

impl Node {
    /// The nodes directly below.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = u32> {
        let (left, right) = match self {
            Self::Const(_) | Self::Condition(..) => (None, None),
            Self::Next(.., f) | Self::Previous(.., f) => (Some(f), None),
            Self::And(f, g) | Self::Or(f, g) | Self::Until(.., f, g) | Self::Since(.., f, g) => {
                (Some(f), Some(g))
            }
        };
        left.into_iter().chain(right)
    }
}

/// A deterministic automaton. State `s` has the row of transitions from `s << conditions`.
///
/// A state stands for a list of outstanding obligations, oldest first. A transition says how the
/// list changes, so that a monitor can keep the step that raised each in a numbered *slot*.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// How many bits a letter has.
    pub conditions: u32,
    /// By row and letter, each a packed [`Transition`].
    pub transitions: &'a [u32],
    /// The first is the state before any step. Those with a verdict come last.
    pub states: &'a [State],
    /// The row of the first state that has a verdict.
    pub decided: usize,
}

/// What a state of a [`Table`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// About every continuation.
    pub verdict: Verdict,
    /// About stopping here.
    pub ending: Ending,
    /// If that fails: the slot of the obligation at fault, unless it was raised by this step.
    pub slot: Option<u8>,
    /// And the node at fault, if one is to blame.
    pub node: Option<u32>,
}

/// An entry of [`Table::transitions`].
#[derive(Clone, Copy, Debug)]
pub struct Transition {
    /// The next state's row.
    pub row: usize,
    /// A bit for each slot that is emptied, those after it moving up.
    pub dropped: u8,
    /// The slot that this step then fills. The last is a spare that nothing reads.
    pub filled: usize,
}

impl Transition {
    /// How many slots there are.
    pub const SLOTS: usize = 8;

    /// From 32 bits.
    #[inline]
    pub fn unpack(bits: u32) -> Self {
        let (row, filled) = (bits as u16 as usize, (bits >> 16) as usize % Self::SLOTS);
        Self { row, dropped: (bits >> 24) as u8, filled }
    }

    /// To 32 bits.
    pub fn pack(self) -> u32 {
        self.row as u32 | (self.filled as u32) << 16 | u32::from(self.dropped) << 24
    }
}

impl Table<'_> {
    /// The state with this row.
    #[inline]
    pub fn state(&self, row: usize) -> State {
        self.states[row >> self.conditions]
    }
}

impl Values<'_> {
    /// The value at `level`.
    pub fn show(&self, level: u64) -> impl fmt::Display {
        fmt::from_fn(move |out| match self {
            Self::Bool => write!(out, "{}", level == 1),
            Self::Enum(names) => out.write_str(names.get(level as usize).unwrap_or(&"?")),
            Self::Range(range) => range.write(range.low + i128::from(level) * range.step, out),
        })
    }
}

impl Range {
    fn write(&self, units: i128, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (one, size) = (10u128.pow(self.scale), units.unsigned_abs());
        write!(out, "{}{}", if units < 0 { "-" } else { "" }, size / one)?;
        match self.scale as usize {
            0 => Ok(()),
            digits => write!(out, ".{:0digits$}", size % one),
        }
    }
}

/// As a declaration spells it.
impl fmt::Display for Values<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => out.write_str("bool"),
            Self::Enum(names) => {
                for (place, name) in names.iter().enumerate() {
                    write!(out, "{}{name}", if place == 0 { "enum { " } else { ", " })?;
                }
                out.write_str(" }")
            }
            Self::Range(range) => {
                write!(out, "{}..={}", self.show(0), self.show(range.top))?;
                if (range.step, range.scale) != (1, 0) {
                    out.write_str(" step ")?;
                    range.write(range.step, out)?;
                }
                Ok(())
            }
        }
    }
}
