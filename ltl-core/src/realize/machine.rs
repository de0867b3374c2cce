//! A player's strategy as a circuit with latches.

use rustc_hash::FxHashMap;

use super::arena::{Arena, MEMORY_BITS};
use super::zielonka::Strategy;
use crate::formula::{Formulas, Side, SignalId};
use crate::solver::backend::bdd::Bdd;
use crate::solver::encoding::circuit::{Gate, Gates, Input, Wire};
use crate::solver::meter::Stop;

/// A bit of a signal's level.
pub(super) type Bit = (SignalId, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pin {
    /// Of the other player's signals.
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

    /// Takes over what `other` does, with the latches that matter for that.
    pub(super) fn absorb(&mut self, other: &Self) {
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
        let copy = self.gates.copy(&other.gates, &needed, &mut |gates, pin| match pin {
            Pin::Latch(latch) => {
                gates.input(Pin::Latch(first + latches.partition_point(|&it| it < latch)))
            }
            pin => gates.input(pin),
        });
        self.latches.extend(latches.iter().map(|&latch| copy(other.latches[latch])));
        self.drives.extend(other.drives.iter().map(|&(bit, wire)| (bit, copy(wire))));
        self.stops = self.stops.or(other.stops.map(copy));
    }

    /// Fills an idle machine with one way to follow `strategy`. `stops` is a wire of the arena.
    pub(super) fn follow(
        &mut self,
        formulas: &Formulas,
        arena: &mut Arena<'_, '_, '_>,
        strategy: &Strategy,
        stops: Option<Wire>,
    ) -> Result<(), Stop> {
        let mut whole = Self::idle(self.player, self.moves_first);
        let mut wires: FxHashMap<u32, Wire> =
            (0..MEMORY_BITS).map(|bit| (bit, Wire::FALSE)).collect();
        wires.extend(
            (0..strategy.memory.len()).map(|bit| (bit as u32, whole.gates.input(Pin::Latch(bit)))),
        );
        let (mut own, mut nexts) = (Vec::new(), Vec::new());
        for (&(input, next), var) in arena.inputs.iter().zip(MEMORY_BITS..) {
            match (input, next) {
                (_, Some(next)) => {
                    // The one latch of the arena that starts true is stored negated.
                    let upright = input != Input::First;
                    wires.insert(
                        var,
                        whole
                            .gates
                            .input(Pin::Latch(strategy.memory.len() + nexts.len()))
                            .is(upright),
                    );
                    nexts.push(next.is(upright));
                }
                (Input::Signal(signal, bit), _) if formulas[signal].side == self.player => {
                    own.push((var, (signal, bit)))
                }
                (Input::Signal(signal, bit), _) => {
                    _ = wires.insert(var, whole.gates.input(Pin::Bit((signal, bit))))
                }
                _ => {}
            }
        }
        let functions = choices(arena, &strategy.moves, own.iter().map(|own| own.0))?;
        let mut known = FxHashMap::from_iter([(Bdd::TRUE, Wire::TRUE), (Bdd::FALSE, Wire::FALSE)]);
        let mut build =
            |arena: &mut Arena<'_, '_, '_>, wires: &FxHashMap<u32, Wire>, function: &Bdd| {
                arena.bdds.fold(function, &mut known, &mut |var, high, low| {
                    whole.gates.choose(wires[&var], high, low)
                })
            };
        for (&(var, bit), function) in own.iter().zip(&functions) {
            let wire = build(arena, &wires, function)?;
            wires.insert(var, wire);
            whole.drives.push((bit, wire));
        }
        for next in &strategy.memory {
            let next = arena.bdds.simplify(next, &strategy.moves)?;
            whole.latches.push(build(arena, &wires, &next)?);
        }
        let vars: FxHashMap<_, _> =
            arena.inputs.iter().map(|input| input.0).zip(MEMORY_BITS..).collect();
        let needed: Vec<_> = arena
            .circuit
            .gates
            .uses(nexts.iter().copied().chain(stops))
            .iter()
            .map(|&uses| uses > 0)
            .collect();
        let copy =
            whole.gates.copy(&arena.circuit.gates, &needed, &mut |_, input| wires[&vars[&input]]);
        whole.latches.extend(nexts.into_iter().map(&copy));
        whole.stops = stops.map(copy);
        self.absorb(&whole);
        Ok(())
    }
}

/// For each of `vars` a function, of those before it among others, such that together they make a move.
fn choices(
    arena: &mut Arena<'_, '_, '_>,
    moves: &Bdd,
    vars: impl DoubleEndedIterator<Item = u32>,
) -> Result<Vec<Bdd>, Stop> {
    let (bdds, mut moves, mut functions) = (&mut arena.bdds, moves.clone(), Vec::new());
    for var in vars.rev() {
        let var = bdds.var(var)?;
        let (set, clear) =
            (bdds.and_exists(&moves, &var, &var)?, bdds.and_exists(&moves, &!&var, &var)?);
        let forced = bdds.select(&set, &!&clear, &clear)?;
        functions.push(bdds.simplify(&set, &forced)?);
        moves = bdds.or(&set, &clear)?;
    }
    functions.reverse();
    Ok(functions)
}
