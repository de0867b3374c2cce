//! The conditions of a spec as a straight-line program over integers.
//!
//! A decimal is held as its digits, at a scale fixed for each gate. Nothing can overflow, since
//! [`Formulas::add_term`] admits only terms whose every value fits at those scales.

use rustc_hash::FxHashMap;

use crate::formula::{Arithmetic, Comparison, Connective, Formula, Formulas, Node, Term, TermNode};

/// Works out letters from levels. `ltl!` turns it into Rust, and the `monitor` command interprets it.
#[derive(Clone, Debug, Default)]
pub struct Circuit {
    /// Each after those that it reads.
    pub numbers: Vec<Number>,
    /// Each after those that it reads.
    pub truths: Vec<Truth>,
    /// For each word of the letters, the truths that are its bits, lowest first.
    pub letters: Vec<Vec<usize>>,
    /// For each cell of memory, the number that it keeps for the next step.
    pub remembered: Vec<usize>,
}

/// A gate that gives an integer. Operands are indices into [`Circuit::numbers`].
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// This.
    Constant(i128),
    /// The level of this signal.
    Level(usize),
    /// `-x`.
    Negate(usize),
    /// `abs(x)`.
    Abs(usize),
    /// `x + y` and the like.
    Arithmetic(Arithmetic, usize, usize),
    /// This cell of memory or, at the first step, this number.
    Previous(usize, usize),
}

/// A gate that gives a bool.
#[derive(Clone, Copy, Debug)]
pub enum Truth {
    /// This.
    Constant(bool),
    /// This bool signal.
    Signal(usize),
    /// Two numbers, compared.
    Compare(Comparison, usize, usize),
    /// `!p`.
    Not(usize),
    /// `p & q` and the like.
    Connective(Connective, usize, usize),
}

/// A number, and how many of its digits follow the point.
type Scaled = (usize, u32);

impl Circuit {
    /// For each word of the letters, `letters` has its conditions: formulas with no temporal operator.
    pub fn new(formulas: &Formulas, letters: &[Vec<Formula>]) -> Self {
        let mut circuit = Self::default();
        let below = formulas.subformulas(&letters.concat());
        let mut terms: FxHashMap<Term, Scaled> = FxHashMap::default();
        for term in formulas.subterms(&below) {
            terms.insert(term, circuit.term(formulas, formulas[term], &terms));
        }
        let of = |formula: Formula| below.partition_point(|&other| other < formula);
        for &formula in &below {
            let truth = match formulas[formula] {
                Node::Const(truth) => Truth::Constant(truth),
                Node::Signal(signal) => Truth::Signal(signal.index()),
                Node::Compare(op, x, y) => {
                    let (x, y, _) = circuit.aligned(terms[&x], terms[&y]);
                    Truth::Compare(op, x, y)
                }
                Node::Not(f) => Truth::Not(of(f)),
                Node::Connective(op, f, g) => Truth::Connective(op, of(f), of(g)),
                Node::Shift(..) | Node::Unary(..) | Node::Binary(..) => {
                    panic!("a condition has no temporal operator")
                }
            };
            circuit.truths.push(truth);
        }
        circuit.letters =
            letters.iter().map(|word| word.iter().map(|&formula| of(formula)).collect()).collect();
        circuit
    }

    fn add(&mut self, number: Number) -> usize {
        self.numbers.push(number);
        self.numbers.len() - 1
    }

    /// `x op constant`, unless that is `x`.
    fn adjusted(&mut self, x: usize, op: Arithmetic, constant: i128) -> usize {
        if constant == i128::from(op == Arithmetic::Multiply) {
            return x;
        }
        let constant = self.add(Number::Constant(constant));
        self.add(Number::Arithmetic(op, x, constant))
    }

    fn aligned(&mut self, x: Scaled, y: Scaled) -> (usize, usize, u32) {
        let scale = x.1.max(y.1);
        let [x, y] = [x, y].map(|(number, own)| {
            self.adjusted(number, Arithmetic::Multiply, 10i128.saturating_pow(scale - own))
        });
        (x, y, scale)
    }

    fn term(
        &mut self,
        formulas: &Formulas,
        node: TermNode,
        terms: &FxHashMap<Term, Scaled>,
    ) -> Scaled {
        let (number, scale) = match node {
            TermNode::Number(number) => (Number::Constant(number.units()), number.scale()),
            TermNode::Variant(_, level) => (Number::Constant(level.into()), 0),
            TermNode::Signal(signal) => {
                let range = super::range(&formulas[signal].domain);
                let level = self.add(Number::Level(signal.index()));
                let above = self.adjusted(level, Arithmetic::Multiply, range.step);
                return (self.adjusted(above, Arithmetic::Add, range.low), range.scale);
            }
            TermNode::Negate(x) => (Number::Negate(terms[&x].0), terms[&x].1),
            TermNode::Abs(x) => (Number::Abs(terms[&x].0), terms[&x].1),
            TermNode::Arithmetic(Arithmetic::Multiply, x, y) => {
                let (x, y) = (terms[&x], terms[&y]);
                (Number::Arithmetic(Arithmetic::Multiply, x.0, y.0), x.1 + y.1)
            }
            TermNode::Arithmetic(op, x, y) => {
                let (x, y, scale) = self.aligned(terms[&x], terms[&y]);
                (Number::Arithmetic(op, x, y), scale)
            }
            TermNode::Prev(x, start) => {
                let (x, start, scale) = self.aligned(terms[&x], terms[&start]);
                self.remembered.push(x);
                (Number::Previous(self.remembered.len() - 1, start), scale)
            }
        };
        (self.add(number), scale)
    }
}
