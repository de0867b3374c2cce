//! A [`Machine`] in terms of formulas, for the solver.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::{
    Arithmetic, Comparison, Decimal, Domain, Formula, Formulas, Node, Range, Shift, Signal,
    SignalId, Term, TermNode,
};
use crate::realize::machine::{Bit, Machine, Pin};
use crate::solver::encoding::circuit::{Gate, Wire};

pub(in crate::realize) struct Behaviour<'a> {
    pub formulas: Formulas,
    machine: &'a Machine,
    /// By gate, where known.
    gates: FxHashMap<usize, Formula>,
    /// Gates that are taken to be these formulas.
    aliases: FxHashMap<usize, Formula>,
    /// Latches whose next value is being spelt.
    open: FxHashSet<usize>,
    /// For each latch that feeds itself: that its atom starts clear and follows its wire.
    latches: BTreeMap<usize, Formula>,
    bits: BTreeMap<Bit, Formula>,
    /// For each signal that is not a bool: that its bits always spell its level, and that they spell none.
    numbers: BTreeMap<SignalId, [Formula; 2]>,
}

impl<'a> Behaviour<'a> {
    /// `signals` are those that matter beside the ones that the machine reads and sets.
    pub fn new(mut formulas: Formulas, machine: &'a Machine, signals: &[SignalId]) -> Option<Self> {
        let read = machine.gates.iter().filter_map(|gate| match gate {
            Gate::Input(Pin::Bit(bit)) => Some(bit),
            _ => None,
        });
        let used = BTreeSet::from_iter(read.chain(machine.drives.iter().map(|drive| drive.0)));
        let (mut bits, mut numbers) = (BTreeMap::new(), BTreeMap::new());
        for signal in
            BTreeSet::from_iter(used.iter().map(|bit| bit.0).chain(signals.iter().copied()))
        {
            if formulas[signal].domain == Domain::Bool {
                bits.insert((signal, 0), formulas.add(Node::Signal(signal)));
            } else {
                let [equal, too_great] = spell(&mut formulas, signal, &mut bits)?;
                numbers.insert(signal, [formulas.always(equal), too_great]);
            }
        }
        let (gates, aliases, open, latches) = Default::default();
        let is_whole = used.iter().all(|bit| bits.contains_key(bit));
        is_whole.then_some(Self { formulas, machine, gates, aliases, open, latches, bits, numbers })
    }

    /// From now on `wire` is spelt as `formula`.
    pub(super) fn alias(&mut self, wire: Wire, formula: Formula) {
        let formula = if wire.is_negated() { self.formulas.not(formula) } else { formula };
        self.aliases.insert(wire.gate(), formula);
    }

    pub(super) fn wire(&mut self, wire: Wire) -> Formula {
        let gate = self.aliases.get(&wire.gate()).copied().unwrap_or_else(|| self.gate(wire));
        if wire.is_negated() { self.formulas.not(gate) } else { gate }
    }

    /// What the gate of `wire` makes of its operands, whatever its own alias.
    pub(super) fn gate(&mut self, wire: Wire) -> Formula {
        if let Some(&known) = self.gates.get(&wire.gate()) {
            return known;
        }
        let formula = match self.machine.gates.get(wire) {
            Gate::True => self.formulas.constant(true),
            Gate::Input(Pin::Bit(bit)) => self.bits[&bit],
            Gate::And(a, b) => {
                let (a, b) = (self.wire(a), self.wire(b));
                self.formulas.and(a, b)
            }
            Gate::Input(Pin::Latch(latch)) if !self.open.insert(latch) => {
                self.formulas.new_atom("")
            }
            Gate::Input(Pin::Latch(latch)) => {
                let next = self.wire(self.machine.latches[latch]);
                match self.gates.get(&wire.gate()) {
                    Some(&atom) => self.define(latch, atom, next),
                    None => self.formulas.add(Node::Shift(Shift::Yesterday, 1, next)),
                }
            }
        };
        *self.gates.entry(wire.gate()).or_insert(formula)
    }

    fn define(&mut self, latch: usize, set: Formula, next: Formula) -> Formula {
        let formulas = &mut self.formulas;
        let clear = formulas.not(set);
        let [will_be_set, will_be_clear] =
            [set, clear].map(|it| formulas.add(Node::Shift(Shift::WeakNext, 1, it)));
        let follows = [formulas.implies(next, will_be_set), formulas.or(next, will_be_clear)];
        let follows = formulas.all(follows);
        let follows = formulas.always(follows);
        self.latches.insert(latch, formulas.and(clear, follows));
        set
    }

    /// Conjuncts that give `wires`, already spelt, their values, and leave every signal free.
    pub(super) fn definitions(&self, mut wires: Vec<Wire>) -> Vec<Formula> {
        let (mut seen, mut conjuncts) = (FxHashSet::default(), Vec::new());
        while let Some(wire) = wires.pop() {
            match self.machine.gates.get(wire) {
                _ if !seen.insert(wire.gate()) => {}
                Gate::True => {}
                Gate::And(a, b) => wires.extend([a, b]),
                Gate::Input(Pin::Bit(bit)) => {
                    conjuncts.extend(self.numbers.get(&bit.0).map(|it| it[0]))
                }
                Gate::Input(Pin::Latch(latch)) => {
                    conjuncts.extend(self.latches.get(&latch));
                    wires.push(self.machine.latches[latch]);
                }
            }
        }
        conjuncts
    }

    /// Conjuncts that hold of just those plays in which the machine takes part.
    pub fn plays(&mut self) -> Vec<Formula> {
        let ending = self.machine.stops.map(|stops| {
            let (goes_on, truth) = (self.wire(!stops), self.formulas.constant(true));
            let more = self.formulas.next(truth);
            self.formulas.iff(goes_on, more)
        });
        let mut conjuncts = self.runs(ending);
        conjuncts.extend(self.of_player(true).iter().map(|it| it[0]));
        conjuncts
    }

    /// Sets of conjuncts with an infinite trace if it can set a level that does not exist, or fail to end a play.
    pub fn faults(&mut self) -> Vec<Vec<Formula>> {
        let mut faults = Vec::new();
        for [_, too_great] in self.of_player(true) {
            faults.push([self.runs(None), vec![self.formulas.eventually(too_great)]].concat());
        }
        let goes_on = self.machine.stops.map(|stops| self.wire(!stops));
        faults.extend(goes_on.map(|it| self.runs(Some(it))));
        faults
    }

    /// The numbers of the machine's player, or of the other.
    fn of_player(&self, is_own: bool) -> Vec<[Formula; 2]> {
        let chosen = self
            .numbers
            .iter()
            .filter(|it| (self.formulas[*it.0].side == self.machine.player) == is_own);
        chosen.map(|it| *it.1).collect()
    }

    /// That the machine sets its bits, and `each_step` always holds.
    fn runs(&mut self, each_step: Option<Formula>) -> Vec<Formula> {
        let (driven, mut each_step) =
            (FxHashMap::from_iter(self.machine.drives.iter().copied()), Vec::from_iter(each_step));
        for (bit, formula) in self.bits.clone() {
            if self.formulas[bit.0].side == self.machine.player {
                let value = self.wire(driven.get(&bit).copied().unwrap_or(Wire::FALSE));
                each_step.push(self.formulas.iff(formula, value));
            }
        }
        let (each_step, others) = (self.formulas.all(each_step), self.of_player(false));
        let defined = self.latches.values().copied().chain(others.iter().map(|it| it[0]));
        defined.chain([self.formulas.always(each_step)]).collect()
    }
}

/// Adds fresh formulas for the bits of a level of `signal`. Returns that it has that level, and
/// that there is no such level.
fn spell(
    formulas: &mut Formulas,
    signal: SignalId,
    bits: &mut BTreeMap<Bit, Formula>,
) -> Option<[Formula; 2]> {
    let (numbers, top) = (formulas[signal].domain.numbers(), formulas[signal].domain.top_level());
    let number =
        |formulas: &mut Formulas, value: Decimal| formulas.add_term(TermNode::Number(value)).ok();
    let apply = |formulas: &mut Formulas, op, x: Term, y: Term| {
        formulas.add_term(TermNode::Arithmetic(op, x, y)).ok()
    };
    let binary = Domain::Range(Range::new(Decimal::ZERO, Decimal::ONE, Decimal::ONE).ok()?);
    let (mut value, one) = (number(formulas, numbers.low())?, number(formulas, Decimal::ONE)?);
    for bit in 0..u64::BITS - top.leading_zeros() {
        let digit = formulas.declare(Signal::new("", binary.clone()));
        let digit = formulas.add_term(TermNode::Signal(digit)).ok()?;
        bits.insert((signal, bit), formulas.add(Node::Compare(Comparison::Equal, digit, one)));
        let weight = number(formulas, numbers.step().checked_mul((1_i128 << bit).into())?)?;
        let share = apply(formulas, Arithmetic::Multiply, digit, weight)?;
        value = apply(formulas, Arithmetic::Add, value, share)?;
    }
    let (actual, high) =
        (formulas.add_term(TermNode::Signal(signal)).ok()?, number(formulas, numbers.high())?);
    Some(
        [(Comparison::Equal, actual, value), (Comparison::Greater, value, high)]
            .map(|(op, x, y)| formulas.add(Node::Compare(op, x, y))),
    )
}
