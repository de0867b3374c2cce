//! A [`Machine`] for other tools: as a circuit in AIGER, and as a state diagram in DOT.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::machine::{Bit, Machine, Memory, Pin};
use super::zielonka::opponent;
use crate::chart::printable;
use crate::formula::{Domain, Formulas, Side, SignalId};
use crate::solver::encoding::circuit::{Gate, Wire};
use crate::syntax::print_signal;

/// A diagram is drawn only if it has at most this many pairs of a state and the other's levels.
const MOST_STEPS: usize = 1 << 16;

/// The ASCII form of AIGER 1.9. Each bit of a signal's level is a pin, the least significant first;
/// a last output says when to end a finite trace, if that is for the machine to say.
pub fn aiger(formulas: &Formulas, machine: &Machine) -> String {
    let bits_of = |side: Side| -> Vec<Bit> {
        let signals = formulas.signals().filter(|(_, signal)| signal.side == side);
        let width = |domain: &Domain| u64::BITS - domain.top_level().leading_zeros();
        signals
            .flat_map(|(id, signal)| (0..width(&signal.domain)).map(move |bit| (id, bit)))
            .collect()
    };
    let name = |&(signal, bit): &Bit| match formulas[signal].domain {
        Domain::Bool => printable(&formulas[signal].to_string()).into_owned(),
        _ => format!("{}.{bit}", printable(&formulas[signal].to_string())),
    };
    let inputs = bits_of(opponent(machine.player));
    let driven: FxHashMap<_, _> = machine.drives.iter().copied().collect();
    let output = |bit: &Bit| (name(bit), driven.get(bit).copied().unwrap_or(Wire::FALSE));
    let stop = machine.stops.map(|wire| ("stop".to_owned(), wire));
    let outputs: Vec<_> = bits_of(machine.player).iter().map(output).chain(stop).collect();

    let (mut literals, mut ands) = (Vec::new(), Vec::new());
    let literal =
        |literals: &[usize], wire: Wire| literals[wire.gate()] ^ usize::from(wire.is_negated());
    let first_and = 1 + inputs.len() + machine.latches.len();
    for gate in machine.gates.iter() {
        literals.push(match gate {
            Gate::True => 1,
            Gate::Input(Pin::Bit(bit)) => 2 * (1 + inputs.partition_point(|&input| input < bit)),
            Gate::Input(Pin::Latch(latch)) => 2 * (1 + inputs.len() + latch),
            Gate::And(a, b) => {
                let (a, b, output) =
                    (literal(&literals, a), literal(&literals, b), 2 * (first_and + ands.len()));
                ands.push(format!("{output} {} {}", a.max(b), a.min(b)));
                output
            }
        });
    }
    let (i, l, o, a) = (inputs.len(), machine.latches.len(), outputs.len(), ands.len());
    let mut lines = vec![format!("aag {} {i} {l} {o} {a}", i + l + a)];
    lines.extend((1..=i).map(|input| (2 * input).to_string()));
    lines.extend(
        machine
            .latches
            .iter()
            .zip(i + 1..)
            .map(|(&next, var)| format!("{} {}", 2 * var, literal(&literals, next))),
    );
    lines.extend(outputs.iter().map(|output| literal(&literals, output.1).to_string()));
    lines.extend(ands);
    lines.extend(inputs.iter().enumerate().map(|(place, bit)| format!("i{place} {}", name(bit))));
    lines
        .extend(outputs.iter().enumerate().map(|(place, output)| format!("o{place} {}", output.0)));
    lines.join("\n") + "\n"
}

/// The states that it can reach, with each edge labelled `what it sees / what it sets`. None if
/// that is too large to draw.
pub fn dot(formulas: &Formulas, machine: &Machine) -> Option<String> {
    let wires = machine
        .latches
        .iter()
        .copied()
        .chain(machine.drives.iter().map(|it| it.1))
        .chain(machine.stops);
    let mut seen: Vec<_> = machine
        .pins(wires)
        .into_iter()
        .filter_map(|pin| if let Pin::Bit(bit) = pin { Some(bit.0) } else { None })
        .collect();
    seen.sort_unstable();
    seen.dedup();
    let mut drawing = Drawing {
        formulas,
        machine,
        states: vec![machine.start()],
        numbers: FxHashMap::default(),
        steps: 0,
    };
    drawing.numbers.insert(machine.start(), 0);
    let mut text = "digraph strategy {\n    node [shape = circle];\n    start [shape = point];\n    start -> 0;\n".to_owned();
    let mut state = 0;
    while let Some(memory) = drawing.states.get(state).cloned() {
        for (given, set, target) in drawing.edges(&memory, &seen, &mut FxHashMap::default())? {
            let given = if given.is_empty() { "true".to_owned() } else { given.join(" & ") };
            let label = printable(&format!("{given} / {set}"))
                .replace('&', "&amp;")
                .replace('\\', "\\\\")
                .replace('"', "\\\"");
            writeln!(text, "    {state} -> {target} [label = \"{label}\"];").ok()?;
        }
        state += 1;
    }
    Some(text + "}\n")
}

struct Drawing<'a> {
    formulas: &'a Formulas,
    machine: &'a Machine,
    states: Vec<Memory>,
    numbers: FxHashMap<Memory, usize>,
    steps: usize,
}

impl Drawing<'_> {
    /// For each case of the `open` signals that matters: those signals' values, the machine's, and the next state.
    fn edges(
        &mut self,
        memory: &Memory,
        open: &[SignalId],
        levels: &mut FxHashMap<SignalId, u64>,
    ) -> Option<Vec<(Vec<String>, String, usize)>> {
        let Some((&signal, rest)) = open.split_first() else {
            self.steps = Some(self.steps + 1).filter(|&steps| steps <= MOST_STEPS)?;
            let reaction =
                self.machine.step(memory, |signal| levels.get(&signal).copied().unwrap_or(0));
            let set = reaction.levels.iter().map(|&(signal, level)| self.value(signal, level));
            let set: Vec<_> = set.chain(reaction.stops.then(|| "stop".to_owned())).collect();
            let target = *self.numbers.entry(reaction.memory).or_insert_with_key(|memory| {
                self.states.push(memory.clone());
                self.states.len() - 1
            });
            return Some(vec![(Vec::new(), set.join(" & "), target)]);
        };
        // Each level multiplies the steps, so few signals are enough to be too many.
        (open.len() <= MOST_STEPS.ilog2() as usize).then_some(())?;
        let mut cases = Vec::new();
        for level in 0..=self.formulas[signal].domain.top_level() {
            levels.insert(signal, level);
            cases.push(self.edges(memory, rest, levels)?);
        }
        if cases.iter().all(|case| *case == cases[0]) {
            return cases.pop();
        }
        for (level, edges) in (0..).zip(&mut cases) {
            edges.iter_mut().for_each(|edge| edge.0.insert(0, self.value(signal, level)));
        }
        Some(cases.concat())
    }

    fn value(&self, signal: SignalId, level: u64) -> String {
        let (name, domain) = (print_signal(&self.formulas[signal]), &self.formulas[signal].domain);
        match domain.value(level) {
            Some(value) if *domain != Domain::Bool => format!("{name} == {value}"),
            _ if level == 0 => format!("!{name}"),
            _ => name,
        }
    }
}
