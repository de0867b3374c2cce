//! Puts a [`Machine`] and the formula as written to the solver: is there a play that it loses?
//!
//! The BDD engine stays out, as it shares code with the game.

use rustc_hash::FxHashMap;

use super::machine::{Bit, Machine, Pin};
use crate::formula::{
    Arithmetic, Comparison, Decimal, Domain, Formula, Formulas, Logic, Node, Range, Shift, Signal,
    SignalId, Term, TermNode,
};
use crate::solver::encoding::circuit::{Gate, Wire};

/// A machine in terms of formulas.
pub(super) struct Behaviour {
    /// They hold of just those plays in which the machine takes part.
    pub plays: Vec<Formula>,
    /// It sets a signal to a level that does not exist.
    pub misbehaves: Formula,
    /// If it ends finite traces: that it does when it says so, and that it never says so.
    pub ending: Option<[Formula; 2]>,
}

/// Each set of conjuncts must be unsatisfiable for `machine` to make `goal` true. None if it sees
/// what it may not, or its numbers are too large.
pub(super) fn losses(
    formulas: &mut Formulas,
    machine: &Machine,
    goal: Formula,
    logic: Logic,
) -> Option<Vec<(Logic, Vec<Formula>)>> {
    let seen = machine.pins(machine.drives.iter().map(|drive| drive.1));
    let peeks = machine.moves_first && seen.iter().any(|pin| matches!(pin, Pin::Bit(_)));
    let mut driven: Vec<_> = machine.drives.iter().map(|drive| drive.0).collect();
    driven.sort_unstable();
    let oversteps = driven.iter().any(|bit| formulas[bit.0].side != machine.player)
        || !driven.is_sorted_by(|a, b| a < b);
    (!peeks && !oversteps).then_some(())?;
    let signals = formulas.support(&[goal]);
    let Behaviour { plays, misbehaves, ending } = behaviour(formulas, machine, &signals)?;
    let fails = formulas.not(goal);
    let with = |logic, formula| (logic, [&plays[..], &[formula]].concat());
    let Some([obeyed, endless]) = ending else {
        return Some(vec![with(logic, formulas.meet(false, [fails, misbehaves]))]);
    };
    let fails = formulas.and(obeyed, fails);
    Some(vec![with(logic, formulas.meet(false, [fails, misbehaves])), with(Logic::Ltl, endless)])
}

/// `signals` are those that matter beside the ones that the machine reads and sets.
pub(super) fn behaviour(
    formulas: &mut Formulas,
    machine: &Machine,
    signals: &[SignalId],
) -> Option<Behaviour> {
    let roots = machine
        .latches
        .iter()
        .copied()
        .chain(machine.drives.iter().map(|drive| drive.1))
        .chain(machine.stops);
    let read = machine
        .pins(roots)
        .into_iter()
        .filter_map(|pin| if let Pin::Bit(bit) = pin { Some(bit.0) } else { None });
    let mut signals: Vec<_> = read
        .chain(machine.drives.iter().map(|drive| drive.0.0))
        .chain(signals.iter().copied())
        .collect();
    signals.sort_unstable();
    signals.dedup();
    let (mut bits, mut each_step, mut out_of_range) =
        (FxHashMap::default(), Vec::new(), Vec::new());
    for &signal in &signals {
        if formulas[signal].domain == Domain::Bool {
            bits.insert((signal, 0), formulas.add(Node::Signal(signal)));
            continue;
        }
        let (equal, too_great) = spell(formulas, signal, &mut bits)?;
        let is_own = formulas[signal].side == machine.player;
        each_step.push(if is_own { formulas.or(too_great, equal) } else { equal });
        out_of_range.extend(is_own.then_some(too_great));
    }
    let latches: Vec<_> = machine.latches.iter().map(|_| formulas.new_atom("")).collect();
    let mut gates: Vec<Formula> = Vec::new();
    let of = |formulas: &mut Formulas, gates: &[Formula], wire: Wire| {
        if wire.is_negated() { formulas.not(gates[wire.gate()]) } else { gates[wire.gate()] }
    };
    for gate in machine.gates.iter() {
        gates.push(match gate {
            Gate::True => formulas.constant(true),
            Gate::Input(Pin::Bit(bit)) => *bits.get(&bit)?,
            Gate::Input(Pin::Latch(latch)) => latches[latch],
            Gate::And(a, b) => {
                let (a, b) = (of(formulas, &gates, a), of(formulas, &gates, b));
                formulas.and(a, b)
            }
        });
    }
    let driven: FxHashMap<Bit, Wire> = machine.drives.iter().copied().collect();
    let mut own: Vec<_> =
        bits.into_iter().filter(|(bit, _)| formulas[bit.0].side == machine.player).collect();
    own.sort_unstable();
    for (bit, formula) in own {
        let value = of(formulas, &gates, driven.get(&bit).copied().unwrap_or(Wire::FALSE));
        each_step.push(formulas.iff(formula, value));
    }
    let mut plays = Vec::new();
    for (&latch, &next) in latches.iter().zip(&machine.latches) {
        let (clear, next) = (formulas.not(latch), of(formulas, &gates, next));
        let [will_be_set, will_be_clear] =
            [latch, clear].map(|it| formulas.add(Node::Shift(Shift::WeakNext, 1, it)));
        each_step.extend([formulas.implies(next, will_be_set), formulas.or(next, will_be_clear)]);
        plays.push(clear);
    }
    let each_step = formulas.all(each_step);
    plays.push(formulas.always(each_step));
    let never = formulas.constant(false);
    let misbehaves = out_of_range
        .into_iter()
        .reduce(|a, b| formulas.or(a, b))
        .map_or(never, |it| formulas.eventually(it));
    let ending = machine.stops.map(|stops| {
        let (truth, goes_on) = (formulas.constant(true), of(formulas, &gates, !stops));
        let more = formulas.next(truth);
        [formulas.iff(goes_on, more), goes_on].map(|each_step| formulas.always(each_step))
    });
    Some(Behaviour { plays, misbehaves, ending })
}

/// Adds fresh formulas for the bits of a level of `signal`. Returns that it has that level, and
/// that there is no such level.
fn spell(
    formulas: &mut Formulas,
    signal: SignalId,
    bits: &mut FxHashMap<Bit, Formula>,
) -> Option<(Formula, Formula)> {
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
    Some((
        formulas.add(Node::Compare(Comparison::Equal, actual, value)),
        formulas.add(Node::Compare(Comparison::Greater, value, high)),
    ))
}
