//! Formulas, as a shared DAG over typed signals.
//!
//! Equal nodes are stored once and nothing is simplified, so a [`Formula`] is exactly what was
//! written. Operands are numbered before their users: a loop over [`Formulas::subformulas`] does
//! what recursion would, at any depth.

mod decimal;
mod node;
mod signal;
mod term;

use std::collections::hash_map::Entry;
use std::ops::Index;

use rustc_hash::FxHashMap;

pub use decimal::{Decimal, ParseDecimalError};
pub use node::{Binary, Comparison, Connective, Formula, Interval, Logic, Node, Shift, Unary};
pub use signal::{Domain, Range, RangeError, Side, Signal, SignalId, Value};
use term::Bounds;
pub use term::{Arithmetic, Term, TermError, TermNode};

/// Owns signals, terms and formulas. Index it with a [`SignalId`], [`Term`] or [`Formula`] of its own.
#[derive(Clone, Debug, Default)]
pub struct Formulas {
    signals: Vec<Signal>,
    terms: Vec<(TermNode, Bounds)>,
    nodes: Vec<Node>,
    term_ids: FxHashMap<TermNode, Term>,
    node_ids: FxHashMap<Node, Formula>,
}

impl Formulas {
    /// No signals and no formulas.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a signal. Keeping names apart is the caller's job.
    pub fn declare(&mut self, signal: Signal) -> SignalId {
        self.signals.push(signal);
        SignalId(self.signals.len() as u32 - 1)
    }

    /// The signals, in order of declaration.
    pub fn signals(&self) -> impl ExactSizeIterator<Item = (SignalId, &Signal)> {
        self.signals.iter().enumerate().map(|(index, signal)| (SignalId(index as u32), signal))
    }

    /// How many formulas there are; every [`Formula::index`] is less.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Makes room for this many more formulas.
    pub(crate) fn reserve(&mut self, more: usize) {
        self.nodes.reserve(more);
        self.node_ids.reserve(more);
    }

    /// The formula with this top node.
    pub fn add(&mut self, node: Node) -> Formula {
        *self.node_ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Formula(self.nodes.len() as u32 - 1)
        })
    }

    /// The term with this top node, unless evaluating it could overflow or divide by zero.
    pub fn add_term(&mut self, node: TermNode) -> Result<Term, TermError> {
        let bounds = self.bounds(node)?;
        Ok(match self.term_ids.entry(node) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                self.terms.push((node, bounds));
                *place.insert(Term(self.terms.len() as u32 - 1))
            }
        })
    }

    fn bounds(&self, node: TermNode) -> Result<Bounds, TermError> {
        let of = |term: Term| self.terms[term.index()].1;
        let exactly = |number: Decimal| Bounds::new(number, number, number.scale());
        match node {
            TermNode::Number(number) => exactly(number),
            TermNode::Variant(_, level) => exactly(i128::from(level).into()),
            TermNode::Signal(signal) => {
                let range = self[signal].domain.numbers();
                let scale = range.low().scale().max(range.step().scale());
                Bounds::new(range.low(), range.high(), scale)
            }
            TermNode::Negate(x) => of(x).negate(),
            TermNode::Abs(x) => of(x).abs(),
            TermNode::Arithmetic(Arithmetic::Remainder, _, y) if !of(y).is_positive() => {
                return Err(TermError::Divisor);
            }
            TermNode::Arithmetic(op, x, y) => of(x).apply(op, of(y)),
            TermNode::Prev(x, start) => of(x).either(of(start)),
        }
        .ok_or(TermError::TooLarge)
    }

    /// Bounds on the values of `term`, counted in its smallest decimal unit.
    pub(crate) fn unit_bounds(&self, term: Term) -> [i128; 2] {
        self.terms[term.index()].1.units()
    }

    /// `roots` and everything below them, once each, operands first.
    pub fn subformulas(&self, roots: &[Formula]) -> Vec<Formula> {
        let operands = |f| self[Formula(f)].operands().map(|operand| operand.0);
        below(roots.iter().map(|root| root.0), operands).map(Formula).collect()
    }

    /// The terms that `formulas` themselves compare and everything below those, operands first.
    pub fn subterms(&self, formulas: &[Formula]) -> Vec<Term> {
        let compared = formulas.iter().filter_map(|&f| match self[f] {
            Node::Compare(_, x, y) => Some([x.0, y.0]),
            _ => None,
        });
        let operands = |x| self[Term(x)].operands().map(|operand| operand.0);
        below(compared.flatten(), operands).map(Term).collect()
    }

    /// The signals that `roots` mention, in order of declaration.
    pub fn support(&self, roots: &[Formula]) -> Vec<SignalId> {
        let formulas = self.subformulas(roots);
        let mut signals = Vec::new();
        for term in self.subterms(&formulas) {
            if let TermNode::Signal(signal) = self[term] {
                signals.push(signal);
            }
        }
        for formula in formulas {
            if let Node::Signal(signal) = self[formula] {
                signals.push(signal);
            }
        }
        signals.sort_unstable();
        signals
    }
}

/// Shorthands for [`Formulas::add`].
impl Formulas {
    /// `true` or `false`.
    pub fn constant(&mut self, truth: bool) -> Formula {
        self.add(Node::Const(truth))
    }

    /// Declares a neutral bool signal and gives the formula that reads it.
    pub fn new_atom(&mut self, name: impl Into<String>) -> Formula {
        let signal = self.declare(Signal::new(name, Domain::Bool));
        self.add(Node::Signal(signal))
    }

    /// `!f`.
    pub fn not(&mut self, f: Formula) -> Formula {
        self.add(Node::Not(f))
    }

    /// `f & g`.
    pub fn and(&mut self, f: Formula, g: Formula) -> Formula {
        self.add(Node::Connective(Connective::And, f, g))
    }

    /// `f | g`.
    pub fn or(&mut self, f: Formula, g: Formula) -> Formula {
        self.add(Node::Connective(Connective::Or, f, g))
    }

    /// `f -> g`.
    pub fn implies(&mut self, f: Formula, g: Formula) -> Formula {
        self.add(Node::Connective(Connective::Implies, f, g))
    }

    /// `f <-> g`.
    pub fn iff(&mut self, f: Formula, g: Formula) -> Formula {
        self.add(Node::Connective(Connective::Iff, f, g))
    }

    /// `X f`.
    pub fn next(&mut self, f: Formula) -> Formula {
        self.add(Node::Shift(Shift::Next, 1, f))
    }

    /// `F f`.
    pub fn eventually(&mut self, f: Formula) -> Formula {
        self.add(Node::Unary(Unary::Eventually, None, f))
    }

    /// `G f`.
    pub fn always(&mut self, f: Formula) -> Formula {
        self.add(Node::Unary(Unary::Always, None, f))
    }

    /// `f U g`.
    pub fn until(&mut self, f: Formula, g: Formula) -> Formula {
        self.add(Node::Binary(Binary::Until, None, f, g))
    }

    /// The conjunction, grouped to the left; `true` if there is nothing in it.
    pub fn all(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let joined = parts.into_iter().reduce(|f, g| self.and(f, g));
        joined.unwrap_or_else(|| self.constant(true))
    }

    /// The disjunction, grouped to the left; `false` if there is nothing in it.
    pub fn any(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let joined = parts.into_iter().reduce(|f, g| self.or(f, g));
        joined.unwrap_or_else(|| self.constant(false))
    }
}

/// The numbers of all that `roots` reach, in rising order. Operands have the smaller numbers, so
/// one sweep downwards finds them.
fn below<Operands: Iterator<Item = u32>>(
    roots: impl Iterator<Item = u32> + Clone,
    operands: impl Fn(u32) -> Operands,
) -> impl Iterator<Item = u32> {
    let mut pending = vec![0_u64; roots.clone().max().map_or(0, |top| top as usize / 64 + 1)];
    let mark = |pending: &mut [u64], item: u32| {
        pending[item as usize / 64] |= 1 << (item % 64);
        item as usize / 64
    };
    let mut lowest = roots.map(|root| mark(&mut pending, root)).fold(usize::MAX, usize::min);
    let (mut found, mut word) = (Vec::new(), pending.len());
    while word > lowest {
        word -= 1;
        while let Some(bit) = pending[word].checked_ilog2() {
            pending[word] ^= 1 << bit;
            let item = 64 * word as u32 + bit;
            found.push(item);
            lowest = operands(item).map(|it| mark(&mut pending, it)).fold(lowest, usize::min);
        }
    }
    found.into_iter().rev()
}

impl Index<Formula> for Formulas {
    type Output = Node;

    fn index(&self, formula: Formula) -> &Node {
        &self.nodes[formula.index()]
    }
}

impl Index<Term> for Formulas {
    type Output = TermNode;

    fn index(&self, term: Term) -> &TermNode {
        &self.terms[term.index()].0
    }
}

impl Index<SignalId> for Formulas {
    type Output = Signal;

    fn index(&self, signal: SignalId) -> &Signal {
        &self.signals[signal.index()]
    }
}
