//! Terms as words of wires, in two's complement with the least significant bit first.
//!
//! Each term's least and greatest values give its width, and it is computed modulo that width.

use super::{Circuit, Input, Wire};
use crate::formula::{Arithmetic, Comparison, Decimal, SignalId, Term, TermNode};

/// A count of `10^-scale`.
#[derive(Clone)]
pub(super) struct Word {
    bits: Vec<Wire>,
    scale: u32,
    /// Least and greatest, where they fit. Only a product by a power of ten may not.
    range: Option<[i128; 2]>,
}

impl Word {
    fn constant(number: Decimal) -> Self {
        let value = number.units();
        let bits = (0..width_of([value; 2])).map(|index| Wire::TRUE.is(value >> index & 1 == 1));
        Self { bits: bits.collect(), scale: number.scale(), range: Some([value; 2]) }
    }

    fn bit(&self, index: usize) -> Wire {
        self.bits[index.min(self.bits.len() - 1)]
    }

    fn sign(&self) -> Wire {
        self.bit(usize::MAX)
    }

    fn widened(&self, width: usize) -> Vec<Wire> {
        (0..width).map(|index| self.bit(index)).collect()
    }

    /// The word whose exact value is `bits` and is known to lie in `range`.
    fn narrowed(mut bits: Vec<Wire>, scale: u32, range: Option<[i128; 2]>) -> Self {
        bits.truncate(range.map_or(usize::MAX, width_of));
        Self { bits, scale, range }
    }
}

fn width_of(range: [i128; 2]) -> usize {
    (1..128)
        .find(|width| range.iter().all(|end| matches!(end >> (width - 1), 0 | -1)))
        .unwrap_or(128)
}

fn range_of(
    x: &Word,
    y: &Word,
    combine: impl Fn([i128; 2], [i128; 2]) -> Option<[i128; 2]>,
) -> Option<[i128; 2]> {
    combine(x.range?, y.range?)
}

impl Circuit<'_> {
    /// A bit of `term` at this step, if the query has that term.
    pub fn bit(&self, term: Term, index: u32) -> Option<Wire> {
        Some(self.words.get(&term)?.bit(index as usize))
    }

    /// The same at the step before, if there is one.
    pub fn bit_before(&mut self, term: Term, index: u32) -> Option<Wire> {
        let top = self.words.get(&term)?.bits.len() as u32 - 1;
        Some(self.gates.input(Input::BitBefore(term, index.min(top))))
    }

    pub(super) fn compare(&mut self, op: Comparison, x: Term, y: Term) -> Wire {
        let [x, y] = self.on_one_scale([self.words[&x].clone(), self.words[&y].clone()]);
        match op {
            Comparison::Equal => self.equal(&x, &y),
            Comparison::NotEqual => !self.equal(&x, &y),
            Comparison::Less => self.below(&x, &y),
            Comparison::Greater => self.below(&y, &x),
            Comparison::AtMost => !self.below(&y, &x),
            Comparison::AtLeast => !self.below(&x, &y),
        }
    }

    pub(super) fn word(&mut self, node: TermNode) -> Word {
        let operands: Vec<Word> = node.operands().map(|term| self.words[&term].clone()).collect();
        match node {
            TermNode::Number(number) => Word::constant(number),
            TermNode::Variant(_, level) => Word::constant(i128::from(level).into()),
            TermNode::Signal(signal) => self.signal(signal),
            TermNode::Negate(_) => self.minus(&operands[0]),
            TermNode::Abs(_) => self.magnitude(&operands[0]),
            TermNode::Arithmetic(op, ..) => self.arithmetic(op, &operands[0], &operands[1]),
            TermNode::Prev(term, _) => {
                let indices = 0..operands[0].bits.len() as u32;
                let bits = indices.filter_map(|index| self.bit_before(term, index)).collect();
                let before = Word { bits, ..operands[0] };
                self.confine(&before);
                let [before, start] = self.on_one_scale([before, operands[1].clone()]);
                let range = range_of(&before, &start, |[a, b], [c, d]| Some([a.min(c), b.max(d)]));
                Word::narrowed(self.pick(self.first, &start, &before), start.scale, range)
            }
        }
    }

    fn signal(&mut self, signal: SignalId) -> Word {
        let domain = &self.formulas[signal].domain;
        let (top, numbers) = (i128::from(domain.top_level()), domain.numbers());
        let indices = 0..width_of([0, top]) as u32 - 1;
        let mut bits: Vec<_> =
            indices.map(|index| self.gates.input(Input::Signal(signal, index))).collect();
        bits.push(Wire::FALSE);
        let level = Word { bits, scale: 0, range: Some([0, top]) };
        self.confine(&level);
        let offset = self.times(&level, &Word::constant(numbers.step()));
        self.arithmetic(Arithmetic::Add, &offset, &Word::constant(numbers.low()))
    }

    /// Keeps a word of inputs within its range.
    fn confine(&mut self, word: &Word) {
        let Some([least, greatest]) =
            word.range.map(|range| range.map(|end| Word::constant(end.into())))
        else {
            return;
        };
        let (too_small, too_great) = (self.below(word, &least), self.below(&greatest, word));
        self.in_domain = self.gates.all([self.in_domain, !too_small, !too_great]);
    }

    fn arithmetic(&mut self, op: Arithmetic, x: &Word, y: &Word) -> Word {
        if op == Arithmetic::Multiply {
            return self.times(x, y);
        }
        let [x, y] = self.on_one_scale([x.clone(), y.clone()]);
        match op {
            Arithmetic::Subtract => {
                let y = self.minus(&y);
                self.plus(&x, &y)
            }
            Arithmetic::Remainder => self.remainder(&x, &y),
            Arithmetic::Min | Arithmetic::Max => {
                let (least, below) = (op == Arithmetic::Min, self.below(&x, &y));
                let choose = if least { i128::min } else { i128::max };
                let range = range_of(&x, &y, |[a, b], [c, d]| Some([choose(a, c), choose(b, d)]));
                Word::narrowed(self.pick(below.is(least), &x, &y), x.scale, range)
            }
            Arithmetic::Add | Arithmetic::Multiply => self.plus(&x, &y),
        }
    }

    fn on_one_scale(&mut self, words: [Word; 2]) -> [Word; 2] {
        let scale = words[0].scale.max(words[1].scale);
        words.map(|mut word| {
            while word.scale < scale {
                word = self.times(&word, &Word { scale: 1, ..Word::constant(10.into()) });
            }
            word
        })
    }

    /// `x + y + carry`, modulo their common width.
    fn adder(&mut self, x: &[Wire], y: &[Wire], mut carry: Wire) -> Vec<Wire> {
        let mut sum = Vec::new();
        for (&a, &b) in x.iter().zip(y) {
            let odd = self.gates.xor(a, b);
            sum.push(self.gates.xor(odd, carry));
            carry = self.majority(a, b, carry);
        }
        sum
    }

    fn majority(&mut self, a: Wire, b: Wire, c: Wire) -> Wire {
        let (both, either) = (self.gates.and(a, b), self.gates.or(a, b));
        let carried = self.gates.and(either, c);
        self.gates.or(both, carried)
    }

    fn plus(&mut self, x: &Word, y: &Word) -> Word {
        let width = x.bits.len().max(y.bits.len()) + 1;
        let range = range_of(x, y, |[a, b], [c, d]| Some([a.checked_add(c)?, b.checked_add(d)?]));
        Word::narrowed(
            self.adder(&x.widened(width), &y.widened(width), Wire::FALSE),
            x.scale,
            range,
        )
    }

    fn minus(&mut self, x: &Word) -> Word {
        let width = x.bits.len() + 1;
        let flipped: Vec<_> = x.widened(width).into_iter().map(|bit| !bit).collect();
        let range = range_of(x, x, |[a, b], _| Some([b.checked_neg()?, a.checked_neg()?]));
        Word::narrowed(self.adder(&flipped, &vec![Wire::FALSE; width], Wire::TRUE), x.scale, range)
    }

    fn magnitude(&mut self, x: &Word) -> Word {
        let negated = self.minus(x);
        let range = range_of(x, &negated, |[a, b], [c, d]| Some([a.max(c).max(0), b.max(d)]));
        Word::narrowed(self.pick(x.sign(), &negated, x), x.scale, range)
    }

    fn times(&mut self, x: &Word, y: &Word) -> Word {
        let range = range_of(x, y, |[a, b], [c, d]| {
            let mut corners =
                [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
            corners.sort_unstable();
            Some([corners[0], corners[3]])
        });
        let width = range.map_or(x.bits.len() + y.bits.len(), width_of);
        let mut bits = vec![Wire::FALSE; width];
        for shift in (0..width).filter(|&shift| y.bit(shift) != Wire::FALSE) {
            let row: Vec<_> = (0..width - shift)
                .map(|index| self.gates.and(x.bit(index), y.bit(shift)))
                .collect();
            let upper = self.adder(&bits[shift..], &row, Wire::FALSE);
            bits[shift..].copy_from_slice(&upper);
        }
        Word { bits, scale: x.scale + y.scale, range }
    }

    /// Takes each `y * 2^k` that fits away from the magnitude of `x`, the greatest first.
    fn remainder(&mut self, x: &Word, y: &Word) -> Word {
        let mut rest = Word { range: None, ..self.magnitude(x) };
        for shift in (0..rest.bits.len()).rev() {
            let bits = [&vec![Wire::FALSE; shift][..], &y.bits].concat();
            let multiple = self.minus(&Word { bits, scale: y.scale, range: None });
            let reduced = self.plus(&rest, &multiple);
            let width = rest.bits.len();
            rest.bits = self.pick(reduced.sign(), &rest, &reduced);
            rest.bits.truncate(width);
        }
        let negated = self.minus(&rest);
        let range = range_of(x, y, |[a, b], [_, d]| Some([a.min(0).max(-d), b.max(0).min(d)]));
        Word::narrowed(self.pick(x.sign(), &negated, &rest), x.scale, range)
    }

    fn pick(&mut self, when: Wire, x: &Word, y: &Word) -> Vec<Wire> {
        let width = x.bits.len().max(y.bits.len());
        (0..width).map(|index| self.gates.select(when, x.bit(index), y.bit(index))).collect()
    }

    /// `x < y`: the borrow out of `x - y`, with both sign bits flipped.
    fn below(&mut self, x: &Word, y: &Word) -> Wire {
        let top = x.bits.len().max(y.bits.len()) - 1;
        (0..=top).fold(Wire::FALSE, |borrow, index| {
            self.majority(x.bit(index).is(index == top), y.bit(index).is(index != top), borrow)
        })
    }

    fn equal(&mut self, x: &Word, y: &Word) -> Wire {
        let width = x.bits.len().max(y.bits.len());
        let differences: Vec<_> =
            (0..width).map(|index| self.gates.xor(x.bit(index), y.bit(index))).collect();
        !self.gates.any(differences)
    }
}
