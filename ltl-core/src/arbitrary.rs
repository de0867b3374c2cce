//! Seeded random formulas and traces for tests, over every operator.

use fastrand::Rng;

use crate::formula::{
    Arithmetic, Binary, Comparison, Connective, Domain, Formula, Formulas, Interval, Logic, Node,
    Range, Shift, Signal, SignalId, Term, TermNode, Unary,
};
use crate::syntax::{Scope, Syntax};
use crate::trace::Trace;

/// Formulas over a few one-letter bools, and the numbers `x` and `owner`.
pub fn read(texts: &[&str]) -> (Formulas, Vec<Formula>) {
    let (mut formulas, mut scope) = (Formulas::new(), Scope::new(Logic::Ltl));
    for signal in "a=bool b=bool c=bool g=bool p=bool q=bool r=bool x=0..=9 owner=0..=63".split(' ')
    {
        scope.declare(&mut formulas, signal).unwrap();
    }
    let conjuncts = texts
        .iter()
        .map(|text| scope.formula(&mut formulas, text, Syntax::Native).unwrap())
        .collect();
    (formulas, conjuncts)
}

pub struct Arbitrary {
    pub rng: Rng,
    pub formulas: Formulas,
    atoms: Vec<Formula>,
    numbers: Vec<SignalId>,
}

impl Arbitrary {
    /// Over two bools, and for every third seed two small numbers too.
    pub fn new(seed: u64) -> Self {
        let mut formulas = Formulas::new();
        let atoms = ["a", "b"].map(|name| formulas.new_atom(name)).into();
        let ranges = [("x", ["-2", "2", "1"]), ("y", ["0.5", "1.5", "0.5"])];
        let numbers = ranges.iter().filter(|_| seed.is_multiple_of(3)).map(|(name, range)| {
            let [low, high, step] = range.map(|text| text.parse().unwrap());
            formulas
                .declare(Signal::new(*name, Domain::Range(Range::new(low, high, step).unwrap())))
        });
        Self { rng: Rng::with_seed(seed), numbers: numbers.collect(), formulas, atoms }
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn logic(&mut self) -> Logic {
        self.choose(&[Logic::Ltl, Logic::Ltlf])
    }

    /// Conjuncts shaped like requirements, of which about half the sets are unsatisfiable.
    pub fn conjuncts(&mut self) -> Vec<Formula> {
        let conjunct = |this: &mut Self| {
            let size = this.rng.usize(1..8);
            let formula = this.formula(size);
            let always = this.formulas.always(formula);
            let (settles, eventually) =
                (this.formulas.eventually(always), this.formulas.eventually(formula));
            let recurs = this.formulas.always(eventually);
            this.choose(&[formula, formula, always, always, settles, recurs])
        };
        (0..self.rng.usize(1..5)).map(|_| conjunct(self)).collect()
    }

    /// `conjuncts` with one operator or interval changed, and the same shape.
    #[cfg(feature = "full")]
    pub fn mutant(&mut self, conjuncts: &[Formula]) -> Vec<Formula> {
        let subformulas = self.formulas.subformulas(conjuncts);
        let victim = self.choose(&subformulas);
        let mut copies = rustc_hash::FxHashMap::default();
        for formula in subformulas {
            let mut node = self.formulas[formula].map_operands(|operand| copies[&operand]);
            let arity = node.operands().count();
            if formula == victim && arity > 0 {
                let mut donors = std::iter::repeat_with(|| {
                    let donor = self.formula(3);
                    self.formulas[donor]
                });
                let donor = donors.find(|donor| donor.operands().count() == arity).unwrap();
                let mut operands = node.operands();
                node = donor.map_operands(|_| operands.next().unwrap());
            }
            copies.insert(formula, self.formulas.add(node));
        }
        conjuncts.iter().map(|conjunct| copies[conjunct]).collect()
    }

    pub fn formula(&mut self, size: usize) -> Formula {
        use {Binary::*, Comparison::*, Connective::*, Shift::*, Unary::*};
        let low = self.rng.u32(..3);
        let window = Interval::new(low, low + self.rng.u32(..3)).filter(|_| self.rng.u8(..3) == 0);
        let left = self.rng.usize(..size.max(1));
        let node = match (size, self.rng.u8(..12)) {
            (..=1, 0) => Node::Const(self.rng.bool()),
            (..=1, 6..) if !self.numbers.is_empty() => Node::Compare(
                self.choose(&[Equal, NotEqual, Less, AtMost, Greater, AtLeast]),
                self.term(2),
                self.term(1),
            ),
            (..=1, _) => return self.atoms[self.rng.usize(..2)],
            (_, 0..2) => Node::Not(self.formula(size - 1)),
            (_, 2..4) => Node::Shift(
                self.choose(&[Next, WeakNext, Yesterday, WeakYesterday]),
                self.choose(&[0, 1, 1, 1, 2, 3]),
                self.formula(size - 1),
            ),
            (_, 4..6) => Node::Unary(
                self.choose(&[Eventually, Always, Once, Historically]),
                window,
                self.formula(size - 1),
            ),
            (_, 6..9) => Node::Connective(
                self.choose(&[And, Or, Xor, Implies, Iff]),
                self.formula(left),
                self.formula(size - 1 - left),
            ),
            _ => {
                let op = self.choose(&[Until, Release, WeakUntil, StrongRelease, Since, Triggered]);
                Node::Binary(
                    op,
                    window.filter(|_| !matches!(op, WeakUntil | StrongRelease)),
                    self.formula(left),
                    self.formula(size - 1 - left),
                )
            }
        };
        self.formulas.add(node)
    }

    fn term(&mut self, depth: usize) -> Term {
        use Arithmetic::*;
        let node = match (depth, self.rng.u8(..8)) {
            (_, 0) => TermNode::Number(
                self.choose(&["0", "1", "-1", "2", "1.5", "-0.25"]).parse().unwrap(),
            ),
            (0, _) | (_, 1..3) => TermNode::Signal(self.numbers[self.rng.usize(..2)]),
            (_, 3) if self.rng.bool() => TermNode::Negate(self.term(depth - 1)),
            (_, 3) => TermNode::Abs(self.term(depth - 1)),
            (_, 4..6) => TermNode::Prev(self.term(depth - 1), self.term(0)),
            _ => TermNode::Arithmetic(
                self.choose(&[Add, Subtract, Multiply, Remainder, Min, Max]),
                self.term(depth - 1),
                self.term(depth - 1),
            ),
        };
        self.formulas.add_term(node).unwrap_or_else(|_| self.term(depth))
    }

    pub fn trace(&mut self, logic: Logic, longest: u64) -> Trace {
        let mut trace = Trace::new();
        for _ in 0..self.rng.u64(1..=longest) {
            for (id, signal) in self.formulas.signals() {
                trace.set(id, self.rng.u64(..=signal.domain.top_level()));
            }
            trace.push(if self.rng.u8(..6) == 0 { 3 } else { 1 });
        }
        if logic == Logic::Ltl {
            trace.loop_back_to(self.rng.u64(..trace.steps()));
        }
        trace
    }
}
