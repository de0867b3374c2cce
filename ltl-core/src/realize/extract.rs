//! From a solved game to a [`Claim`]: its BDDs and monitors as one circuit.

use rustc_hash::FxHashMap;

use super::arena::{Arena, MEMORY_BITS};
use super::claim::Claim;
use super::machine::{Machine, Pin};
use super::observer::Observer;
use super::zielonka::Strategy;
use crate::formula::{Formula, Node};
use crate::solver::backend::bdd::Bdd;
use crate::solver::encoding::circuit::{Input, Wire};
use crate::solver::meter::Stop;

/// `machine` is the winner's, and idle. It follows `strategy`, and ends a play where `stops` holds.
pub(super) fn claim(
    mut machine: Machine,
    observer: &Observer,
    arena: &mut Arena<'_, '_, '_>,
    region: &Bdd,
    strategy: Option<&Strategy>,
    stops: Option<Formula>,
) -> Result<Claim, Stop> {
    let memory = strategy.map_or(&[][..], |it| &it.memory);
    let mut pins: FxHashMap<_, _> =
        (0..memory.len()).map(|bit| (bit as u32, Pin::Latch(bit))).collect();
    let mut wires: FxHashMap<_, _> = (0..MEMORY_BITS).map(|bit| (bit, Wire::FALSE)).collect();
    wires.extend((0..memory.len()).map(|bit| (bit as u32, machine.gates.input(Pin::Latch(bit)))));
    let (mut own, mut nexts) = (Vec::new(), Vec::new());
    for (&(input, next), var) in arena.inputs.iter().zip(MEMORY_BITS..) {
        // The one latch of the arena that starts true is stored negated.
        let upright = input != Input::First;
        let pin = match (input, next) {
            (Input::Signal(signal, bit), None) => Pin::Bit((signal, bit)),
            _ => Pin::Latch(memory.len() + nexts.len()),
        };
        if !matches!((input, next), (Input::Signal(..), None)) {
            nexts.push(next.unwrap_or(Wire::FALSE).is(upright));
        }
        pins.insert(var, pin);
        match pin {
            Pin::Bit(bit) if observer.formulas[bit.0].side == machine.player => {
                own.push((var, bit))
            }
            _ => _ = wires.insert(var, machine.gates.input(pin).is(upright)),
        }
    }
    let mut known = FxHashMap::from_iter([(Bdd::TRUE, Wire::TRUE), (Bdd::FALSE, Wire::FALSE)]);
    let mut build =
        |arena: &mut Arena<'_, '_, '_>, wires: &FxHashMap<u32, Wire>, function: &Bdd| {
            arena.bdds.fold(function, &mut known, &mut |var, high, low| {
                machine.gates.choose(wires[&var], high, low)
            })
        };
    let region = build(arena, &wires, region)?;
    if let Some(strategy) = strategy {
        let functions = choices(arena, &strategy.moves, own.iter().map(|own| own.0))?;
        for (&(var, bit), function) in own.iter().zip(&functions) {
            let wire = build(arena, &wires, function)?;
            wires.insert(var, wire);
            machine.drives.push((bit, wire));
        }
        for next in memory {
            let next = arena.bdds.simplify(next, &strategy.moves)?;
            machine.latches.push(build(arena, &wires, &next)?);
        }
    }
    // The monitors read the player's signals, not what the strategy makes of them.
    wires.extend(own.iter().map(|&(var, bit)| (var, machine.gates.input(Pin::Bit(bit)))));
    let (circuit, stops) = (&arena.circuit, stops.map(|it| arena.circuit.truth(it)));
    let vars: FxHashMap<_, _> =
        arena.inputs.iter().map(|input| input.0).zip(MEMORY_BITS..).collect();
    let subjects = observer.subjects().map(|it| circuit.truth(it));
    let uses = circuit.gates.uses(nexts.iter().copied().chain(stops).chain(subjects));
    let needed: Vec<_> = uses.iter().map(|&uses| uses > 0).collect();
    let copy = machine.gates.copy(&circuit.gates, &needed, &mut |_, input, _| wires[&vars[&input]]);
    machine.latches.extend(nexts.into_iter().map(&copy));
    machine.stops = stops.map(&copy);
    let conditions = observer.conditions.iter();
    let mut windows =
        observer.formulas.subformulas(&Vec::from_iter(observer.conditions.keys().copied()));
    windows.retain(|&it| {
        let node = observer.formulas[it];
        let is_long = node.window().is_some() || matches!(node, Node::Shift(_, 2.., _));
        is_long && circuit.has(it.into()) && needed[circuit.truth(it).gate()]
    });
    Ok(Claim {
        machine,
        is_strategy: strategy.is_some(),
        conditions: conditions
            .map(|(&formula, it)| (formula, it.map(&mut |it| copy(circuit.truth(it)))))
            .collect(),
        windows: windows.into_iter().map(|it| (it, copy(circuit.truth(it)))).collect(),
        order: arena.bdds.order().iter().filter_map(|var| pins.get(var).copied()).collect(),
        region,
    })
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
