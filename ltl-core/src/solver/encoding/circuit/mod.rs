//! The truth of each subformula at one step, as a circuit over that step's signals and the truth of
//! subformulas at the steps beside it.
//!
//! Each operator is its expansion law, as in Clarke, Grumberg and Hamaguchi's tableau (1994).
//! Invariant: on any trace, inputs with their true values give every wire its true value.

mod diagrams;
mod gates;
mod groups;
mod words;

use rustc_hash::FxHashMap;

pub(crate) use diagrams::{conjunction, functions};
pub(crate) use gates::{Gate, Gates, Wire};
pub(crate) use groups::interleave;
use words::Word;

use crate::formula::{
    Binary, Connective, Formula, Formulas, Logic, Node, Shift, SignalId, Term, Unary,
};
use crate::solver::Query;
use crate::solver::certificate::Part;
use crate::solver::meter::{Meter, Stop};

/// Bytes that a gate takes, with its table entry.
const GATE_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// This is step 0.
    First,
    /// There is a next step.
    More,
    /// A bit of a signal's level.
    Signal(SignalId, u32),
    /// The part's truth at the next step, if there is one.
    Next(Part),
    /// Its truth at the step before, if there is one.
    Before(Part),
    /// A bit of a term at the step before, if there is one.
    BitBefore(Term, u32),
}

/// What an unbounded future operator waits for.
#[derive(Clone, Copy)]
pub(crate) struct Eventuality {
    /// The operator's truth value that makes the promise.
    pub truth: bool,
    /// The promise is kept at this step.
    pub met: Wire,
}

/// A temporal operator, or its negation, as `left U right` or `left S right`.
struct Until {
    negated: bool,
    past: bool,
    left: Wire,
    right: Wire,
}

pub(crate) struct Circuit<'a> {
    formulas: &'a Formulas,
    pub gates: Gates<Input>,
    pub first: Wire,
    pub more: Wire,
    /// Every signal, and every number from the step before, is within its range.
    pub in_domain: Wire,
    /// By formula, for those of the query.
    truths: Vec<Option<Wire>>,
    words: FxHashMap<Term, Word>,
    counted: usize,
}

impl<'a> Circuit<'a> {
    pub fn new(query: Query<'a>, meter: &mut Meter<'_>) -> Result<Self, Stop> {
        Self::of(query.formulas, query.conjuncts, query.logic, meter)
    }

    pub fn of(
        formulas: &'a Formulas,
        roots: &[Formula],
        logic: Logic,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        let mut gates = Gates::new();
        let first = gates.input(Input::First);
        let more = match logic {
            Logic::Ltl => Wire::TRUE,
            Logic::Ltlf => gates.input(Input::More),
        };
        let subformulas = formulas.subformulas(roots);
        let truths = vec![None; subformulas.last().map_or(0, |top| top.index() + 1)];
        let words = FxHashMap::default();
        let mut this =
            Self { formulas, gates, first, more, in_domain: Wire::TRUE, truths, words, counted: 0 };
        for term in formulas.subterms(&subformulas) {
            let word = this.word(formulas[term]);
            this.words.insert(term, word);
            this.account(meter)?;
        }
        for formula in subformulas {
            this.truths[formula.index()] = Some(this.expand(formula.into()));
            this.account(meter)?;
        }
        Ok(this)
    }

    /// Pays for the gates made since the last call.
    pub fn account(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let bytes = GATE_BYTES * self.gates.count();
        meter.spend(2 + 3 * (bytes - self.counted) / GATE_BYTES)?;
        meter.resize(&mut self.counted, bytes)
    }

    /// Whether `part` is a part of the query. Other methods take only those.
    #[cfg(feature = "full")]
    pub fn has(&self, part: Part) -> bool {
        matches!(self.truths.get(part.formula.index()), Some(Some(_)))
            && part.elapsed
                <= match self.formulas[part.formula] {
                    Node::Shift(_, steps, _) => steps.saturating_sub(1),
                    node => node.window().map_or(0, |window| window.high()),
                }
    }

    /// The truth of `formula` at this step.
    pub fn truth(&self, formula: Formula) -> Wire {
        self.truths[formula.index()].expect("operands come before their users")
    }

    /// The truth of `part` at this step.
    pub fn now(&mut self, part: Part) -> Wire {
        if part.elapsed == 0 { self.truth(part.formula) } else { self.expand(part) }
    }

    /// The truth of `part` at the step before or after, if there is one.
    pub fn beside(&mut self, mut part: Part, past: bool) -> Wire {
        let mut truth = true;
        while let Node::Not(inner) = self.formulas[part.formula] {
            (part, truth) = (inner.into(), !truth);
        }
        self.gates.input(if past { Input::Before(part) } else { Input::Next(part) }).is(truth)
    }

    /// There is a step before or after, at which `part` has the value `truth`.
    pub fn reaches(&mut self, part: Part, past: bool, truth: bool) -> Wire {
        let there = self.beside(part, past).is(truth);
        self.gates.and(if past { !self.first } else { self.more }, there)
    }

    pub fn eventuality(&mut self, formula: Formula) -> Option<Eventuality> {
        let node = self.formulas[formula];
        let until = self.as_until(node).filter(|until| !until.past && node.window().is_none())?;
        Some(Eventuality { truth: !until.negated, met: until.right })
    }

    fn as_until(&mut self, node: Node) -> Option<Until> {
        let (negated, past, left, right) = match node {
            Node::Unary(op, _, f) => match (op, self.truth(f)) {
                (Unary::Eventually, f) => (false, false, Wire::TRUE, f),
                (Unary::Always, f) => (true, false, Wire::TRUE, !f),
                (Unary::Once, f) => (false, true, Wire::TRUE, f),
                (Unary::Historically, f) => (true, true, Wire::TRUE, !f),
            },
            Node::Binary(op, _, f, g) => match (op, self.truth(f), self.truth(g)) {
                (Binary::Until, f, g) => (false, false, f, g),
                (Binary::Release, f, g) => (true, false, !f, !g),
                (Binary::WeakUntil, f, g) => (true, false, !g, self.gates.and(!f, !g)),
                (Binary::StrongRelease, f, g) => (false, false, g, self.gates.and(f, g)),
                (Binary::Since, f, g) => (false, true, f, g),
                (Binary::Triggered, f, g) => (true, true, !f, !g),
            },
            _ => return None,
        };
        Some(Until { negated, past, left, right })
    }

    fn expand(&mut self, part: Part) -> Wire {
        let node = self.formulas[part.formula];
        let one_step_on = Part { elapsed: part.elapsed.saturating_add(1), ..part };
        if let Some(Until { negated, past, left, right }) = self.as_until(node) {
            let rest = match node.window() {
                None => self.reaches(part, past, !negated),
                Some(window) if part.elapsed < window.high() => {
                    self.reaches(one_step_on, past, !negated)
                }
                Some(_) => Wire::FALSE,
            };
            if node.window().is_some_and(|window| part.elapsed < window.low()) {
                return rest.is(!negated);
            }
            let goes_on = self.gates.and(left, rest);
            return self.gates.or(right, goes_on).is(!negated);
        }
        match node {
            Node::Const(truth) => Wire::TRUE.is(truth),
            Node::Signal(signal) => self.gates.input(Input::Signal(signal, 0)),
            Node::Compare(op, x, y) => self.compare(op, x, y),
            Node::Not(f) => !self.truth(f),
            Node::Connective(op, f, g) => match (op, self.truth(f), self.truth(g)) {
                (Connective::And, f, g) => self.gates.and(f, g),
                (Connective::Or, f, g) => self.gates.or(f, g),
                (Connective::Implies, f, g) => self.gates.or(!f, g),
                (Connective::Xor, f, g) => self.gates.xor(f, g),
                (Connective::Iff, f, g) => !self.gates.xor(f, g),
            },
            Node::Shift(_, 0, f) => self.truth(f),
            Node::Shift(op, steps, f) => {
                let target = if one_step_on.elapsed == steps { f.into() } else { one_step_on };
                match op {
                    Shift::Next => self.reaches(target, false, true),
                    Shift::WeakNext => !self.reaches(target, false, false),
                    Shift::Yesterday => self.reaches(target, true, true),
                    Shift::WeakYesterday => !self.reaches(target, true, false),
                }
            }
            Node::Unary(..) | Node::Binary(..) => unreachable!("every such operator is an until"),
        }
    }
}
