//! A query's [`Circuit`] as a transition system, and the order of its variables.
//!
//! A state says which parts must hold at this step and which held at the one before. A part that is
//! only ever wanted true, or false, is tied to its meaning in that direction alone (Rozier and
//! Vardi's sloppy encoding, 2011).

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::Node;
use crate::solver::Query;
use crate::solver::certificate::Part;
use crate::solver::encoding::circuit::{Circuit, Gate, Input, Wire, interleave};
use crate::solver::meter::{Meter, Stop};

/// A variable of the state takes two numbers: at this step, and then at the next.
#[derive(Clone, Copy)]
pub(super) struct Var {
    pub input: Input,
    pub number: u32,
}

impl Var {
    pub fn is_state(self) -> bool {
        !matches!(self.input, Input::More | Input::Signal(..))
    }

    /// The number that the circuit's input reads.
    pub fn read(self) -> u32 {
        self.number + u32::from(matches!(self.input, Input::Next(_)))
    }

    /// The other number of a variable of the state.
    pub fn written(self) -> u32 {
        self.number + u32::from(!matches!(self.input, Input::Next(_)))
    }
}

/// At every step `wire` holds, or else the written half of `unless.0` has the value `unless.1`.
pub(super) struct Constraint {
    pub wire: Wire,
    pub unless: Option<(Input, bool)>,
}

pub(super) struct Layout {
    /// From the top down.
    pub vars: Vec<Var>,
    pub by_input: FxHashMap<Input, Var>,
    /// Hold at step 0.
    pub start: Vec<Wire>,
    pub constraints: Vec<Constraint>,
    /// Each holds again and again.
    pub fairness: Vec<Wire>,
}

impl Layout {
    pub fn new(
        query: Query<'_>,
        circuit: &mut Circuit<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        let mut this = Self {
            vars: Vec::new(),
            by_input: FxHashMap::default(),
            start: Vec::new(),
            constraints: Vec::new(),
            fairness: Vec::new(),
        };
        let mut pending = this.split(query, circuit);
        pending.extend([circuit.in_domain, circuit.first, circuit.more]);
        pending.reverse();
        let (mut seen, mut order) = (Vec::new(), Vec::new());
        while let Some(wire) = pending.pop() {
            seen.resize(2 * circuit.gates.count(), false);
            if std::mem::replace(&mut seen[wire.code()], true) {
                continue;
            }
            let truth = !wire.is_negated();
            match circuit.gates.get(wire) {
                Gate::True => {}
                Gate::And(a, b) => pending.extend([b.is(truth), a.is(truth)]),
                Gate::Input(input) => {
                    order.extend((!seen[(!wire).code()]).then_some(input));
                    pending.extend(this.tie(circuit, input, truth));
                    meter.allocate(400)?;
                }
            }
            circuit.account(meter)?;
        }
        this.constraints
            .push(Constraint { wire: Wire::FALSE, unless: Some((Input::First, false)) });
        this.number(interleave(query, order));
        Ok(this)
    }

    /// Sorts the conjuncts into those of step 0 and those of every step. Returns them all.
    fn split(&mut self, query: Query<'_>, circuit: &mut Circuit<'_>) -> Vec<Wire> {
        let mut lasting = FxHashMap::default();
        for formula in query.formulas.subformulas(query.conjuncts) {
            // `G f` is an `F` that is never met.
            if let (Node::Unary(..), Some(eventuality)) =
                (query.formulas[formula], circuit.eventuality(formula))
            {
                lasting.insert(circuit.truth(formula).is(!eventuality.truth), !eventuality.met);
            }
        }
        let (mut all, mut seen, mut seen_lasting) =
            (Vec::new(), FxHashSet::default(), FxHashSet::default());
        let mut every_step = |wire, all: &mut Vec<_>, constraints: &mut Vec<_>| {
            let factors = circuit.gates.factors(wire, |inner| seen_lasting.insert(inner), |_| true);
            constraints.extend(factors.iter().map(|&wire| Constraint { wire, unless: None }));
            all.extend(factors);
        };
        for &conjunct in query.conjuncts {
            let open = |wire| !lasting.contains_key(&wire);
            for wire in
                circuit.gates.factors(circuit.truth(conjunct), |wire| seen.insert(wire), open)
            {
                if let Some(&each_step) = lasting.get(&wire) {
                    every_step(each_step, &mut all, &mut self.constraints);
                } else {
                    self.start.push(wire);
                    all.push(wire);
                }
            }
        }
        every_step(circuit.in_domain, &mut Vec::new(), &mut self.constraints);
        self.start.push(circuit.first);
        all
    }

    /// Makes `input` have the value `truth` only with good cause. Returns that cause.
    fn tie(&mut self, circuit: &mut Circuit<'_>, input: Input, truth: bool) -> Option<Wire> {
        let meaning = match input {
            Input::First | Input::More | Input::Signal(..) => return None,
            Input::Next(part) | Input::Before(part) => circuit.now(part),
            Input::BitBefore(term, index) => circuit.bit(term, index)?,
        };
        if let Input::Next(part @ Part { formula, .. }) = input
            && let Some(eventuality) =
                circuit.eventuality(formula).filter(|eventuality| eventuality.truth == truth)
        {
            let passed_on = circuit.beside(part, false).is(truth);
            self.fairness.push(circuit.gates.or(!passed_on, eventuality.met));
        }
        self.constraints
            .push(Constraint { wire: meaning.is(truth), unless: Some((input, !truth)) });
        Some(meaning.is(truth))
    }

    fn number(&mut self, order: Vec<Input>) {
        let mut number = 0;
        for input in order {
            let var = Var { input, number };
            number += 1 + u32::from(var.is_state());
            self.vars.push(var);
            self.by_input.insert(input, var);
        }
    }
}
