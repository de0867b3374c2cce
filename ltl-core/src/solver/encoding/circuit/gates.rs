//! An and-inverter graph with equal gates shared.

use std::hash::Hash;
use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output or its negation. A gate has a greater number than its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Wire(u32);

impl Wire {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn gate(self) -> usize {
        (self.0 / 2) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    /// True when this wire has the value `truth`.
    pub fn is(self, truth: bool) -> Self {
        if truth { self } else { !self }
    }

    /// A dense number for tables.
    pub fn code(self) -> usize {
        self.0 as usize
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate<Input> {
    True,
    Input(Input),
    And(Wire, Wire),
}

#[derive(Clone, Debug)]
pub(crate) struct Gates<Input> {
    gates: Vec<Gate<Input>>,
    inputs: FxHashMap<Input, Wire>,
    ands: FxHashMap<(Wire, Wire), Wire>,
}

impl<Input: Copy + Eq + Hash> Gates<Input> {
    pub fn new() -> Self {
        Self { gates: vec![Gate::True], inputs: FxHashMap::default(), ands: FxHashMap::default() }
    }

    pub fn count(&self) -> usize {
        self.gates.len()
    }

    pub fn get(&self, wire: Wire) -> Gate<Input> {
        self.gates[wire.gate()]
    }

    fn push(gates: &mut Vec<Gate<Input>>, gate: Gate<Input>) -> Wire {
        gates.push(gate);
        Wire(2 * (gates.len() as u32 - 1))
    }

    pub fn input(&mut self, input: Input) -> Wire {
        *self.inputs.entry(input).or_insert_with(|| Self::push(&mut self.gates, Gate::Input(input)))
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::TRUE, other) => other,
            (Wire::FALSE, _) => Wire::FALSE,
            _ if a == b => a,
            _ if a == !b || self.has_operand(a, !b) || self.has_operand(b, !a) => Wire::FALSE,
            pair => *self
                .ands
                .entry(pair)
                .or_insert_with(|| Self::push(&mut self.gates, Gate::And(a, b))),
        }
    }

    fn has_operand(&self, conjunction: Wire, operand: Wire) -> bool {
        !conjunction.is_negated()
            && matches!(self.get(conjunction), Gate::And(a, b) if a == operand || b == operand)
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        self.select(a, !b, b)
    }

    /// `if when { yes } else { no }`.
    pub fn select(&mut self, when: Wire, yes: Wire, no: Wire) -> Wire {
        let (then, otherwise) = (self.or(!when, yes), self.or(when, no));
        self.and(then, otherwise)
    }

    pub fn all(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        wires.into_iter().fold(Wire::TRUE, |all, wire| self.and(all, wire))
    }

    pub fn any(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        !self.all(wires.into_iter().map(Not::not))
    }

    /// Wires whose conjunction is `root`, left to right, less those that are not `new`. It splits
    /// the conjunctions that `open` allows.
    pub fn factors(
        &self,
        root: Wire,
        mut new: impl FnMut(Wire) -> bool,
        open: impl Fn(Wire) -> bool,
    ) -> Vec<Wire> {
        let (mut pending, mut found) = (vec![root], Vec::new());
        while let Some(wire) = pending.pop() {
            match self.get(wire) {
                _ if !new(wire) => {}
                Gate::And(a, b) if !wire.is_negated() && open(wire) => pending.extend([b, a]),
                _ => found.push(wire),
            }
        }
        found
    }

    /// By gate: how often it is one of `roots` or the operand of a gate below them.
    pub fn uses(&self, roots: impl IntoIterator<Item = Wire>) -> Vec<u32> {
        let mut uses = vec![0; self.gates.len()];
        roots.into_iter().for_each(|root| uses[root.gate()] += 1);
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if let (Gate::And(a, b), 1..) = (gate, uses[index]) {
                uses[a.gate()] += 1;
                uses[b.gate()] += 1;
            }
        }
        uses
    }
}

/// Gives the copy of an input, and may ask for that of an earlier wire.
#[cfg(feature = "full")]
type CopyInput<'a, Gates, Input> = dyn FnMut(&mut Gates, Input, &dyn Fn(Wire) -> Wire) -> Wire + 'a;

#[cfg(feature = "full")]
impl<Input: Copy + Eq + Hash> Gates<Input> {
    /// Operands first.
    pub fn iter(&self) -> impl Iterator<Item = Gate<Input>> {
        self.gates.iter().copied()
    }

    /// As [`select`](Self::select), with one gate where a branch is constant.
    pub fn choose(&mut self, when: Wire, yes: Wire, no: Wire) -> Wire {
        match (yes, no) {
            (Wire::FALSE, _) => self.and(!when, no),
            (_, Wire::FALSE) => self.and(when, yes),
            _ => self.select(when, yes, no),
        }
    }

    /// Builds the `needed` gates of `other` here, and gives the copy of each of their wires.
    pub fn copy<Other: Copy>(
        &mut self,
        other: &Gates<Other>,
        needed: &[bool],
        input: &mut CopyInput<Self, Other>,
    ) -> impl Fn(Wire) -> Wire + use<Input, Other> {
        let copy_of = |copies: &[Wire], wire: Wire| copies[wire.gate()].is(!wire.is_negated());
        let mut copies = Vec::with_capacity(other.gates.len());
        for (&gate, &needed) in other.gates.iter().zip(needed) {
            copies.push(match gate {
                Gate::Input(other) if needed => input(self, other, &|wire| copy_of(&copies, wire)),
                Gate::And(a, b) if needed => self.and(copy_of(&copies, a), copy_of(&copies, b)),
                _ => Wire::TRUE,
            });
        }
        move |wire| copy_of(&copies, wire)
    }
}
