//! Random formulas, after Daniele, Giunchiglia and Vardi (1999), with every operator of the language.

use fastrand::Rng;

use crate::formula::{Binary, Connective, Formula, Formulas, Interval, Logic, Node, Shift, Unary};

/// What a random formula is like.
#[derive(Clone, Copy, Debug)]
pub struct Random {
    /// How many operators and atoms it has; at least 1.
    pub length: usize,
    /// How many atoms there are to choose from; at least 1.
    pub atoms: usize,
    /// The chance that an operator is temporal.
    pub temporal: f64,
    /// The chance that a temporal operator looks at the past.
    pub past: f64,
    /// If set, every temporal operator has an interval within `0..=bound`, as in MLTL.
    pub bound: Option<u32>,
    /// Under `ltlf`, half of the `X`s are weak.
    pub logic: Logic,
}

impl Default for Random {
    fn default() -> Self {
        Self { length: 20, atoms: 3, temporal: 0.5, past: 0.0, bound: None, logic: Logic::Ltl }
    }
}

impl Random {
    /// The formula of this seed, which is the same on every machine.
    pub fn formula(&self, seed: u64) -> (Formulas, Formula) {
        let mut formulas = Formulas::new();
        let atoms = super::atoms(&mut formulas, self.atoms.max(1));
        let mut grower = Grower { shape: self, rng: Rng::with_seed(seed), formulas, atoms };
        let formula = grower.grow(self.length.max(1) as u64);
        (grower.formulas, formula)
    }
}

struct Grower<'a> {
    shape: &'a Random,
    rng: Rng,
    formulas: Formulas,
    atoms: Vec<Formula>,
}

impl Grower<'_> {
    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    /// Lengths are split evenly at random, so the depth is logarithmic.
    fn grow(&mut self, length: u64) -> Formula {
        use {Binary::*, Connective::*, Shift::*, Unary::*};
        if length == 1 {
            return self.atoms[self.rng.u64(..self.atoms.len() as u64) as usize];
        }
        let Random { temporal, past, bound, logic, .. } = *self.shape;
        let (is_temporal, is_past) = (self.rng.f64() < temporal, self.rng.f64() < past);
        let window = bound.and_then(|bound| {
            let low = self.rng.u32(..=bound);
            Interval::new(low, self.rng.u32(low..=bound))
        });
        let node = if length == 2 || self.rng.u8(..10) < if is_temporal { 6 } else { 3 } {
            let f = self.grow(length - 1);
            let is_shift = window.is_none() && self.rng.u8(..3) == 0;
            match (is_past, is_shift) {
                _ if !is_temporal => Node::Not(f),
                (false, true) if logic == Logic::Ltl => Node::Shift(Next, 1, f),
                (false, true) => Node::Shift(self.choose(&[Next, WeakNext]), 1, f),
                (true, true) => Node::Shift(self.choose(&[Yesterday, WeakYesterday]), 1, f),
                (false, false) => Node::Unary(self.choose(&[Eventually, Always]), window, f),
                (true, false) => Node::Unary(self.choose(&[Once, Historically]), window, f),
            }
        } else {
            let left = self.rng.u64(1..length - 1);
            let (f, g) = (self.grow(left), self.grow(length - 1 - left));
            let binaries: &[Binary] = match (is_past, window) {
                (true, _) => &[Since, Triggered],
                (_, Some(_)) => &[Until, Release],
                _ => &[Until, Until, Release, Release, WeakUntil, StrongRelease],
            };
            if is_temporal {
                Node::Binary(self.choose(binaries), window, f, g)
            } else {
                Node::Connective(self.choose(&[And, And, And, Or, Or, Implies, Iff, Xor]), f, g)
            }
        };
        self.formulas.add(node)
    }
}
