//! Enums and arithmetic as clauses. A number is a list of literals in two's complement, least
//! significant first, and every operation widens it so that nothing wraps.

use rustc_hash::FxHashMap;

use super::Role;
use super::builder::Builder;
use crate::formula::{
    Arithmetic, Comparison, Decimal, Formula, Formulas, Node, SignalId, Term, TermNode,
};
use crate::solver::backend::Lit;
use crate::solver::certificate::Fact;
use crate::solver::meter::{Meter, Stop};

type Bits = Vec<Lit>;

/// The number `bits / 10^scale`.
#[derive(Clone)]
struct Number {
    bits: Bits,
    scale: u32,
}

fn bit(bits: &[Lit], index: usize) -> Lit {
    bits[index.min(bits.len() - 1)]
}

fn sign(bits: &[Lit]) -> Lit {
    bit(bits, usize::MAX)
}

fn constant(value: i128) -> Bits {
    let width = 129 - if value < 0 { value.leading_ones() } else { value.leading_zeros() };
    (0..width).map(|index| Lit::TRUE.signed(value >> index.min(127) & 1 == 1)).collect()
}

pub(super) struct Numbers<'a, 'b> {
    builder: &'a mut Builder<'b>,
    terms: FxHashMap<Term, Number>,
    /// Each term's value at the step before.
    registers: FxHashMap<Term, Number>,
    first: Option<Lit>,
    comparisons: FxHashMap<Formula, Lit>,
}

impl<'a, 'b> Numbers<'a, 'b> {
    /// Encodes the comparisons among `subformulas`.
    pub fn new(
        formulas: &Formulas,
        subformulas: &[Formula],
        builder: &'a mut Builder<'b>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        let (terms, registers, comparisons) = Default::default();
        let mut this = Self { builder, terms, registers, first: None, comparisons };
        let mut counted = 0;
        let mut account = |this: &Self| {
            let bytes = 32 * this.builder.system.cnf.size();
            meter.spend((bytes - counted) / 32)?;
            meter.resize(&mut counted, bytes)
        };
        for term in formulas.subterms(subformulas) {
            let number = this.term(formulas, formulas[term]);
            this.terms.insert(term, number);
            account(&this)?;
        }
        for &formula in subformulas {
            if let Node::Compare(op, x, y) = formulas[formula] {
                let lit = this.compare(op, x, y);
                this.comparisons.insert(formula, lit);
                account(&this)?;
            }
        }
        Ok(this)
    }

    /// For each comparison, a literal that is equivalent to it.
    pub fn into_comparisons(self) -> FxHashMap<Formula, Lit> {
        self.comparisons
    }

    fn compare(&mut self, op: Comparison, x: Term, y: Term) -> Lit {
        let (x, y, _) = self.align(self.terms[&x].clone(), self.terms[&y].clone());
        match op {
            Comparison::Equal => !self.differ(&x, &y),
            Comparison::NotEqual => self.differ(&x, &y),
            Comparison::Less => self.less(&x, &y),
            Comparison::AtLeast => !self.less(&x, &y),
            Comparison::Greater => self.less(&y, &x),
            Comparison::AtMost => !self.less(&y, &x),
        }
    }

    fn term(&mut self, formulas: &Formulas, node: TermNode) -> Number {
        let literal =
            |number: Decimal| Number { bits: constant(number.units()), scale: number.scale() };
        match node {
            TermNode::Number(number) => literal(number),
            TermNode::Variant(_, level) => Number { bits: constant(level.into()), scale: 0 },
            TermNode::Signal(signal) => {
                let domain = &formulas[signal].domain;
                let level = self.level(signal, domain.top_level());
                let (low, step) =
                    (literal(domain.numbers().low()), literal(domain.numbers().step()));
                let offset = Number { bits: self.multiply(&level, &step.bits), ..step };
                self.apply(Arithmetic::Add, offset, low)
            }
            TermNode::Negate(x) | TermNode::Abs(x) => {
                let x = self.terms[&x].clone();
                let when = if matches!(node, TermNode::Abs(_)) { sign(&x.bits) } else { Lit::TRUE };
                Number { bits: self.negate_if(when, &x.bits), ..x }
            }
            TermNode::Arithmetic(op, x, y) => {
                self.apply(op, self.terms[&x].clone(), self.terms[&y].clone())
            }
            TermNode::Prev(x, start) => {
                let before = self.register(formulas, x);
                let (before, start, scale) = self.align(before, self.terms[&start].clone());
                let first = self.first_step();
                Number { bits: self.select(first, &start, &before), scale }
            }
        }
    }

    fn level(&mut self, signal: SignalId, top: u64) -> Bits {
        let cnf = &mut self.builder.system.cnf;
        let mut bits: Bits = (0..64 - top.leading_zeros())
            .map(|index| cnf.new_var(1, Role::Input(signal, index as u8)))
            .collect();
        // Where `top` has a 0, so must the level, unless it is already smaller in a higher bit.
        let mut clause = Vec::new();
        for (index, &lit) in bits.iter().enumerate().rev() {
            clause.push(!lit);
            if top >> index & 1 == 0 {
                cnf.add(&clause);
                clause.pop();
            }
        }
        bits.push(Lit::FALSE);
        bits
    }

    /// A variable that is true at step 0 alone.
    fn first_step(&mut self) -> Lit {
        if let Some(known) = self.first {
            return known;
        }
        let first = self.fresh();
        let [later, at_start] =
            [false, true].map(|truth| self.builder.history(Fact::First(truth)).0);
        self.add(&[!at_start.now, first]);
        self.add(&[!later.now, !first]);
        self.add(&[!self.builder.system.more, later.next]);
        *self.first.insert(first)
    }

    fn register(&mut self, formulas: &Formulas, term: Term) -> Number {
        if let Some(known) = self.registers.get(&term) {
            return known.clone();
        }
        let mut number = self.terms[&term].clone();
        // A lemma may take no bit for granted that the checker does not, so this is at least as
        // wide as the checker's register.
        let widths = formulas.unit_bounds(term).map(|end| constant(end).len());
        number.bits.resize(number.bits.len().max(widths[0]).max(widths[1]), sign(&number.bits));
        let more = self.builder.system.more;
        for (index, bit) in number.bits.iter_mut().enumerate() {
            let now = std::mem::replace(bit, self.fresh());
            for set in [false, true] {
                let (was, _) = self.builder.history(Fact::BitWas(term, index as u32, set));
                self.add(&[!was.now, bit.signed(set)]);
                self.add(&[!more, now.signed(!set), was.next]);
            }
        }
        self.registers.insert(term, number.clone());
        number
    }

    fn apply(&mut self, op: Arithmetic, x: Number, y: Number) -> Number {
        if op == Arithmetic::Multiply {
            return Number { bits: self.multiply(&x.bits, &y.bits), scale: x.scale + y.scale };
        }
        let (x, y, scale) = self.align(x, y);
        let bits = match op {
            Arithmetic::Remainder => self.remainder(&x, &y),
            Arithmetic::Min | Arithmetic::Max => {
                let less = self.less(&x, &y);
                self.select(less.signed(op == Arithmetic::Min), &x, &y)
            }
            _ => self.sum(&x, &y, Lit::TRUE.signed(op == Arithmetic::Subtract)),
        };
        Number { bits, scale }
    }

    fn align(&mut self, x: Number, y: Number) -> (Bits, Bits, u32) {
        let scale = x.scale.max(y.scale);
        let [x, y] = [x, y].map(|number| {
            (number.scale..scale).fold(number.bits, |bits, _| self.multiply(&bits, &constant(10)))
        });
        (x, y, scale)
    }

    /// `x + y`, or `x - y` where `subtract` holds.
    fn sum(&mut self, x: &[Lit], y: &[Lit], subtract: Lit) -> Bits {
        let mut carry = subtract;
        let mut bits: Bits = (0..=x.len().max(y.len()))
            .map(|index| {
                let (a, b) = (bit(x, index), self.xor(bit(y, index), subtract));
                let differ = self.xor(a, b);
                let digit = self.xor(differ, carry);
                carry = self.choose(differ, carry, a);
                digit
            })
            .collect();
        while bits.len() > 1 && bits[bits.len() - 2] == sign(&bits) {
            bits.pop();
        }
        bits
    }

    fn negate_if(&mut self, when: Lit, x: &[Lit]) -> Bits {
        self.sum(&[Lit::FALSE], x, when)
    }

    fn multiply(&mut self, x: &[Lit], y: &[Lit]) -> Bits {
        let mut product = vec![Lit::FALSE];
        for (shift, &digit) in y.iter().enumerate().filter(|(_, digit)| **digit != Lit::FALSE) {
            let row = self.select(digit, x, &[Lit::FALSE]);
            let row = [vec![Lit::FALSE; shift], row].concat();
            product = self.sum(&product, &row, Lit::TRUE.signed(shift + 1 == y.len()));
        }
        product
    }

    /// Long division of `abs(x)` by the positive `y`.
    fn remainder(&mut self, x: &[Lit], y: &[Lit]) -> Bits {
        let mut rest = vec![Lit::FALSE];
        for &digit in self.negate_if(sign(x), x).iter().rev() {
            rest.insert(0, digit);
            let reduced = self.sum(&rest, y, Lit::TRUE);
            rest = self.select(sign(&reduced), &rest, &reduced);
            rest.truncate(y.len() - 1);
            rest.push(Lit::FALSE);
        }
        self.negate_if(sign(x), &rest)
    }

    fn less(&mut self, x: &[Lit], y: &[Lit]) -> Lit {
        let width = x.len().max(y.len());
        (0..width).fold(Lit::FALSE, |below, index| {
            let (a, b) = (bit(x, index), bit(y, index));
            let differ = self.xor(a, b);
            self.choose(differ, if index + 1 == width { a } else { b }, below)
        })
    }

    fn differ(&mut self, x: &[Lit], y: &[Lit]) -> Lit {
        (0..x.len().max(y.len())).fold(Lit::FALSE, |below, index| {
            let differ = self.xor(bit(x, index), bit(y, index));
            self.choose(differ, Lit::TRUE, below)
        })
    }

    fn select(&mut self, when: Lit, x: &[Lit], y: &[Lit]) -> Bits {
        (0..x.len().max(y.len()))
            .map(|index| self.choose(when, bit(x, index), bit(y, index)))
            .collect()
    }

    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.choose(a, !b, b)
    }

    /// A literal equivalent to `if when { yes } else { no }`.
    fn choose(&mut self, when: Lit, yes: Lit, no: Lit) -> Lit {
        // Within a branch, the condition is known.
        let given = |lit: Lit, known: Lit| {
            if lit.var() == known.var() { Lit::TRUE.signed(lit == known) } else { lit }
        };
        match (when, given(yes, when), given(no, !when)) {
            (Lit::TRUE, ..) => yes,
            (Lit::FALSE, ..) => no,
            (_, yes, no) if yes == no => yes,
            (_, Lit::TRUE, Lit::FALSE) => when,
            (_, Lit::FALSE, Lit::TRUE) => !when,
            (_, yes, no) => {
                let out = self.fresh();
                for truth in [false, true] {
                    let (out, yes, no) = (out.signed(truth), yes.signed(!truth), no.signed(!truth));
                    self.add(&[out, !when, yes]);
                    self.add(&[out, when, no]);
                    if yes != !no {
                        self.add(&[out, yes, no]);
                    }
                }
                out
            }
        }
    }

    fn fresh(&mut self) -> Lit {
        self.builder.system.cnf.new_var(1, Role::Internal)
    }

    fn add(&mut self, clause: &[Lit]) {
        self.builder.system.cnf.add(clause);
    }
}
