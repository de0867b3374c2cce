//! A player's strategy as a circuit with latches.

use rustc_hash::FxHashMap;

use crate::formula::{Formulas, Side, SignalId};
use crate::solver::encoding::circuit::{Gate, Gates, Wire};

/// A bit of a signal's level.
pub(super) type Bit = (SignalId, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pin {
    /// Of the other player's signals, unless the machine is a claim's.
    Bit(Bit),
    Latch(usize),
}

/// A deterministic strategy of the system or of the environment.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(super) player: Side,
    /// Whether it sets its signals before it sees the other's of the same step.
    pub(super) moves_first: bool,
    pub(super) gates: Gates<Pin>,
    /// The next value of each latch. All start false.
    pub(super) latches: Vec<Wire>,
    /// Its own signals. A bit that is not here is clear.
    pub(super) drives: Vec<(Bit, Wire)>,
    /// Whether it ends a finite trace at this step, if that is for it to say.
    pub(super) stops: Option<Wire>,
}

/// What a [`Machine`] remembers between steps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory(Vec<bool>);

/// What a [`Machine`] does in one step.
#[derive(Clone, Debug)]
pub struct Reaction {
    /// The levels of its signals. Those that are not here are at level 0.
    pub levels: Vec<(SignalId, u64)>,
    /// Whether it ends a finite trace here.
    pub stops: bool,
    /// What it then remembers.
    pub memory: Memory,
}

impl Machine {
    /// One that keeps all its signals at level 0.
    pub(super) fn idle(player: Side, moves_first: bool) -> Self {
        Self {
            player,
            moves_first,
            gates: Gates::new(),
            latches: Vec::new(),
            drives: Vec::new(),
            stops: None,
        }
    }

    /// Whose strategy it is.
    pub fn player(&self) -> Side {
        self.player
    }

    /// Whether its signals do not depend on the other player's of the same step.
    pub fn moves_first(&self) -> bool {
        self.moves_first
    }

    /// Its memory before step 0.
    pub fn start(&self) -> Memory {
        Memory(vec![false; self.latches.len()])
    }

    /// One step, in which the other player's signals have these levels.
    pub fn step(&self, memory: &Memory, level_of: impl Fn(SignalId) -> u64) -> Reaction {
        let mut values = Vec::with_capacity(self.gates.count());
        let value = |values: &[bool], wire: Wire| values[wire.gate()] != wire.is_negated();
        for gate in self.gates.iter() {
            values.push(match gate {
                Gate::True => true,
                Gate::Input(Pin::Bit((signal, bit))) => level_of(signal) >> bit & 1 == 1,
                Gate::Input(Pin::Latch(latch)) => memory.0[latch],
                Gate::And(a, b) => value(&values, a) && value(&values, b),
            });
        }
        let mut levels = std::collections::BTreeMap::new();
        for &((signal, bit), wire) in &self.drives {
            *levels.entry(signal).or_default() |= u64::from(value(&values, wire)) << bit;
        }
        let memory = Memory(self.latches.iter().map(|&next| value(&values, next)).collect());
        Reaction {
            levels: levels.into_iter().collect(),
            stops: self.stops.is_some_and(|it| value(&values, it)),
            memory,
        }
    }

    /// The pins that `wires` read within one step.
    pub(super) fn pins(&self, wires: impl IntoIterator<Item = Wire>) -> Vec<Pin> {
        let used = self.gates.iter().zip(self.gates.uses(wires)).filter(|(_, uses)| *uses > 0);
        used.filter_map(|(gate, _)| if let Gate::Input(pin) = gate { Some(pin) } else { None })
            .collect()
    }

    /// Whether it sets only its own bits, each once, from what it may see.
    pub(super) fn is_lawful(&self, formulas: &Formulas) -> bool {
        let is_own = |bit: &Bit| formulas[bit.0].side == self.player;
        let peeks = |pin: &Pin| matches!(pin, Pin::Bit(bit) if self.moves_first || is_own(bit));
        let driven: FxHashMap<_, _> = self.drives.iter().copied().collect();
        !self.pins(driven.values().copied()).iter().any(peeks)
            && driven.keys().all(is_own)
            && driven.len() == self.drives.len()
    }

    /// A claim's machine, as one that reads only the other player's signals.
    pub(super) fn finished(&self) -> Self {
        let mut finished = Self::idle(self.player, self.moves_first);
        finished.absorb(self);
        finished
    }

    /// Takes over what `other` does, with the latches that matter for that. Where those read a signal
    /// that `other` sets, they get what it is set to.
    pub(super) fn absorb(&mut self, other: &Self) {
        let driven: FxHashMap<_, _> = other.drives.iter().copied().collect();
        let mut pending: Vec<_> =
            other.drives.iter().map(|drive| drive.1).chain(other.stops).collect();
        let (mut needed, mut latches) = (vec![false; other.gates.count()], Vec::new());
        while let Some(wire) = pending.pop() {
            match other.gates.get(wire) {
                _ if std::mem::replace(&mut needed[wire.gate()], true) => {}
                Gate::And(a, b) => pending.extend([a, b]),
                Gate::Input(Pin::Latch(latch)) => {
                    latches.push(latch);
                    pending.push(other.latches[latch]);
                }
                _ => {}
            }
        }
        latches.sort_unstable();
        let first = self.latches.len();
        let copy = self.gates.copy(&other.gates, &needed, &mut |gates, pin, copy| match pin {
            Pin::Latch(latch) => {
                gates.input(Pin::Latch(first + latches.partition_point(|&it| it < latch)))
            }
            Pin::Bit(bit) => driven.get(&bit).map_or_else(|| gates.input(pin), |&it| copy(it)),
        });
        self.latches.extend(latches.iter().map(|&latch| copy(other.latches[latch])));
        self.drives.extend(other.drives.iter().map(|&(bit, wire)| (bit, copy(wire))));
        self.stops = self.stops.or(other.stops.map(copy));
    }
}
