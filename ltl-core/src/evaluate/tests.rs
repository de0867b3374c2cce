//! The evaluator against the definitions, read aloud and with no thought for speed.

use super::*;
use crate::arbitrary::Arbitrary;
use crate::formula::Logic;

struct Textbook<'a> {
    formulas: &'a Formulas,
    trace: &'a Trace,
    known: FxHashMap<(Formula, i64), bool>,
}

/// Where the formulas of these tests have long been periodic.
const SETTLED: i64 = 90;

impl Textbook<'_> {
    fn period(&self) -> Option<i64> {
        self.trace.loop_start().map(|start| (self.trace.steps() - start) as i64)
    }

    fn exists(&self, i: i64) -> bool {
        i >= 0 && (self.period().is_some() || i < self.trace.steps() as i64)
    }

    fn level(&self, signal: SignalId, mut i: i64) -> u64 {
        while i >= self.trace.steps() as i64 {
            i -= self.period().unwrap();
        }
        self.trace.level(signal, i as u64)
    }

    fn number(&self, term: Term, i: i64) -> Decimal {
        match self.formulas[term] {
            TermNode::Number(number) => Some(number),
            TermNode::Variant(_, level) => Some(i128::from(level).into()),
            TermNode::Signal(signal) => {
                self.formulas[signal].domain.numbers().number(self.level(signal, i))
            }
            TermNode::Negate(x) => self.number(x, i).checked_neg(),
            TermNode::Abs(x) => self.number(x, i).checked_abs(),
            TermNode::Prev(_, start) if i == 0 => Some(self.number(start, 0)),
            TermNode::Prev(x, _) => Some(self.number(x, i - 1)),
            TermNode::Arithmetic(op, x, y) => match (op, self.number(x, i), self.number(y, i)) {
                (Arithmetic::Add, x, y) => x.checked_add(y),
                (Arithmetic::Subtract, x, y) => x.checked_sub(y),
                (Arithmetic::Multiply, x, y) => x.checked_mul(y),
                (Arithmetic::Remainder, x, y) => x.checked_rem(y),
                (Arithmetic::Min, x, y) => Some(x.min(y)),
                (Arithmetic::Max, x, y) => Some(x.max(y)),
            },
        }
        .unwrap()
    }

    /// The truth of `f` and `g` at each position that the window covers, nearest first.
    fn along(
        &mut self,
        f: Formula,
        g: Formula,
        i: i64,
        window: Option<Interval>,
        past: bool,
    ) -> Vec<(bool, bool)> {
        let (low, high) =
            window.map_or((0, 2 * SETTLED), |window| (window.low().into(), window.high().into()));
        let positions: Vec<_> = (low..=high)
            .map(|k| if past { i - k } else { i + k })
            .filter(|&j| self.exists(j))
            .collect();
        positions.into_iter().map(|j| (self.holds(f, j), self.holds(g, j))).collect()
    }

    fn holds(&mut self, formula: Formula, mut i: i64) -> bool {
        while i > SETTLED {
            i -= self.period().unwrap();
        }
        if let Some(&known) = self.known.get(&(formula, i)) {
            return known;
        }
        let truth = match self.formulas[formula] {
            Node::Const(truth) => truth,
            Node::Signal(signal) => self.level(signal, i) == 1,
            Node::Compare(op, x, y) => match (op, self.number(x, i).cmp(&self.number(y, i))) {
                (Comparison::Equal, order) => order.is_eq(),
                (Comparison::NotEqual, order) => order.is_ne(),
                (Comparison::Less, order) => order.is_lt(),
                (Comparison::AtMost, order) => order.is_le(),
                (Comparison::Greater, order) => order.is_gt(),
                (Comparison::AtLeast, order) => order.is_ge(),
            },
            Node::Not(f) => !self.holds(f, i),
            Node::Connective(op, f, g) => match (op, self.holds(f, i), self.holds(g, i)) {
                (Connective::And, f, g) => f & g,
                (Connective::Or, f, g) => f | g,
                (Connective::Xor, f, g) => f ^ g,
                (Connective::Implies, f, g) => f <= g,
                (Connective::Iff, f, g) => f == g,
            },
            Node::Shift(op, steps, f) => {
                let j = if matches!(op, Shift::Next | Shift::WeakNext) {
                    i + i64::from(steps)
                } else {
                    i - i64::from(steps)
                };
                if self.exists(j) {
                    self.holds(f, j)
                } else {
                    matches!(op, Shift::WeakNext | Shift::WeakYesterday)
                }
            }
            Node::Unary(op, window, f) => {
                let seen =
                    self.along(f, f, i, window, matches!(op, Unary::Once | Unary::Historically));
                if matches!(op, Unary::Eventually | Unary::Once) {
                    seen.iter().any(|at| at.0)
                } else {
                    seen.iter().all(|at| at.0)
                }
            }
            Node::Binary(op, window, f, g) => {
                let seen =
                    self.along(f, g, i, window, matches!(op, Binary::Since | Binary::Triggered));
                let until = (0..seen.len()).any(|j| seen[j].1 && seen[..j].iter().all(|at| at.0));
                let release = (0..seen.len()).all(|j| seen[j].1 || seen[..j].iter().any(|at| at.0));
                match op {
                    Binary::Until | Binary::Since => until,
                    Binary::Release | Binary::Triggered => release,
                    Binary::WeakUntil => until || seen.iter().all(|at| at.0),
                    Binary::StrongRelease => release && seen.iter().any(|at| at.0),
                }
            }
        };
        self.known.insert((formula, i), truth);
        truth
    }
}

#[test]
fn it_agrees_with_the_definitions_at_every_position() {
    for seed in 0..1500 {
        let mut random = Arbitrary::new(seed);
        let (formula, logic) = (random.formula(2 + seed as usize % 9), random.logic());
        let trace = random.trace(logic, 5);
        let evaluation = Evaluation::new(&random.formulas, &[formula], &trace).unwrap();
        let mut textbook =
            Textbook { formulas: &random.formulas, trace: &trace, known: FxHashMap::default() };
        for i in 0..if logic == Logic::Ltl { 40 } else { trace.steps() } {
            assert_eq!(
                evaluation.at(formula, i),
                Some(textbook.holds(formula, i as i64)),
                "seed {seed}, step {i}"
            );
        }
    }
}

#[test]
fn it_refuses_empty_traces_and_undeclared_values() {
    let mut formulas = Formulas::new();
    let ready = formulas.new_atom("ready");
    let mut trace = Trace::new();
    assert_eq!(holds(&formulas, ready, &trace), Err(Error::Empty));
    trace.set(formulas.support(&[ready])[0], 2);
    trace.push(1);
    assert_eq!(holds(&formulas, ready, &trace), Err(Error::OutOfDomain("ready".to_owned())));
    trace.loop_back_to(1);
    assert_eq!(holds(&formulas, ready, &trace), Err(Error::Empty));
}
