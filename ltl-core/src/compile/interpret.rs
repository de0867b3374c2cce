//! Runs a [`Circuit`], for a spec that is known only when the program runs.

use super::Compiled;
use super::circuit::{Circuit, Number, Truth};
use crate::formula::{Arithmetic, Comparison, Connective};
use crate::monitor::definition::Values;

/// Letters are remembered by their levels if that takes at most this many words.
const MAX_REMEMBERED: usize = 1 << 18;

/// Works out a step's letters from its levels.
pub struct Interpreter<'a> {
    circuit: &'a Circuit,
    numbers: Vec<i128>,
    truths: Vec<bool>,
    /// The signals that it reads, each with its place value in an index of `known`, if they are few.
    places: Option<Vec<(usize, usize)>>,
    known: Vec<bool>,
    /// For each of `known`, the letters.
    letters: Vec<u64>,
}

impl<'a> Interpreter<'a> {
    /// One for the circuit of `compiled`.
    pub fn new(Compiled { definition, circuit }: &'a Compiled<'_>) -> Self {
        let mut read = Vec::from_iter(definition.clauses.iter().flat_map(|clause| clause.signals));
        read.sort_unstable();
        read.dedup();
        let (mut cases, width) = (1usize, circuit.letters.len());
        let places = read.into_iter().map(|&signal| {
            let top = match definition.signals[signal as usize].values {
                Values::Bool => 1,
                Values::Enum(names) => names.len() - 1,
                Values::Range(range) => range.top.try_into().ok()?,
            };
            let place = cases;
            cases = cases.checked_mul(top.checked_add(1)?)?;
            (cases <= MAX_REMEMBERED / width.max(1)).then_some((signal as usize, place))
        });
        let places = places.collect::<Option<_>>().filter(|_| circuit.remembered.is_empty());
        let cases = if places.is_some() { cases } else { 1 };
        Self {
            circuit,
            numbers: vec![0; circuit.numbers.len()],
            truths: vec![false; circuit.truths.len()],
            places,
            known: vec![false; cases],
            letters: vec![0; cases * width],
        }
    }

    /// The letters of a step. `memory` is what `prev` remembers, and is brought up to date.
    #[inline]
    pub fn letters(&mut self, levels: &[u64], is_first: bool, memory: &mut [i128]) -> &[u64] {
        let places = self.places.as_deref().unwrap_or_default().iter();
        let case: usize = places.map(|&(signal, place)| levels[signal] as usize * place).sum();
        if !self.known[case] {
            self.work_out(case, levels, is_first, memory);
        }
        let width = self.circuit.letters.len();
        &self.letters[case * width..][..width]
    }

    fn work_out(&mut self, case: usize, levels: &[u64], is_first: bool, memory: &mut [i128]) {
        let Self { circuit, numbers, truths, .. } = self;
        for (place, &gate) in circuit.numbers.iter().enumerate() {
            numbers[place] = match gate {
                Number::Constant(constant) => constant,
                Number::Level(signal) => levels[signal].into(),
                Number::Negate(x) => -numbers[x],
                Number::Abs(x) => numbers[x].abs(),
                Number::Previous(_, start) if is_first => numbers[start],
                Number::Previous(cell, _) => memory[cell],
                Number::Arithmetic(op, x, y) => match (op, numbers[x], numbers[y]) {
                    (Arithmetic::Add, x, y) => x + y,
                    (Arithmetic::Subtract, x, y) => x - y,
                    (Arithmetic::Multiply, x, y) => x * y,
                    (Arithmetic::Remainder, x, y) => x % y,
                    (Arithmetic::Min, x, y) => x.min(y),
                    (Arithmetic::Max, x, y) => x.max(y),
                },
            };
        }
        for (place, &gate) in circuit.truths.iter().enumerate() {
            truths[place] = match gate {
                Truth::Constant(truth) => truth,
                Truth::Signal(signal) => levels[signal] != 0,
                Truth::Not(p) => !truths[p],
                Truth::Compare(op, x, y) => match (op, numbers[x].cmp(&numbers[y])) {
                    (Comparison::Equal, order) => order.is_eq(),
                    (Comparison::NotEqual, order) => order.is_ne(),
                    (Comparison::Less, order) => order.is_lt(),
                    (Comparison::AtMost, order) => order.is_le(),
                    (Comparison::Greater, order) => order.is_gt(),
                    (Comparison::AtLeast, order) => order.is_ge(),
                },
                Truth::Connective(op, p, q) => match (op, truths[p], truths[q]) {
                    (Connective::And, p, q) => p & q,
                    (Connective::Or, p, q) => p | q,
                    (Connective::Xor, p, q) => p != q,
                    (Connective::Implies, p, q) => !p | q,
                    (Connective::Iff, p, q) => p == q,
                },
            };
        }
        memory.iter_mut().zip(&circuit.remembered).for_each(|(cell, &x)| *cell = numbers[x]);
        for (word, bits) in
            self.letters[case * circuit.letters.len()..].iter_mut().zip(&circuit.letters)
        {
            *word = bits.iter().rfold(0, |word, &p| word << 1 | u64::from(truths[p]));
        }
        self.known[case] = self.places.is_some();
    }
}
