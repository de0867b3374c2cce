//! A circuit's wires as BDDs.

use super::{Circuit, Gate, Input, Wire};
use crate::solver::backend::bdd::{Bdd, Bdds};
use crate::solver::meter::Stop;

/// The function of each of `roots`.
pub(crate) fn functions(
    circuit: &Circuit<'_>,
    var_of: impl Fn(Input) -> u32,
    roots: &[Wire],
    bdds: &mut Bdds<'_, '_>,
) -> Result<Vec<Bdd>, Stop> {
    let gates = &circuit.gates;
    let uses = gates.uses(roots.iter().copied());
    let mut known: Vec<Option<Bdd>> = vec![None; gates.count()];
    let signed =
        |function: &Bdd, wire: Wire| if wire.is_negated() { !function } else { function.clone() };
    let mut pending = roots.to_vec();
    while let Some(&wire) = pending.last() {
        let gate = wire.is(!wire.is_negated());
        known[gate.gate()] = match gates.get(gate) {
            _ if known[gate.gate()].is_some() => known[gate.gate()].take(),
            Gate::True => Some(Bdd::TRUE),
            Gate::Input(input) => Some(bdds.cube([(var_of(input), true)])?),
            Gate::And(..) => {
                let factors =
                    gates.factors(gate, |_| true, |inner| inner == gate || uses[inner.gate()] == 1);
                let ready = |factor: &Wire| Some(signed(known[factor.gate()].as_ref()?, *factor));
                let Some(parts) = factors.iter().map(ready).collect() else {
                    pending.extend(factors);
                    continue;
                };
                factors
                    .iter()
                    .filter(|factor| uses[factor.gate()] == 1)
                    .for_each(|factor| known[factor.gate()] = None);
                Some(conjunction(parts, bdds)?)
            }
        };
        pending.pop();
    }
    Ok(roots.iter().filter_map(|&root| Some(signed(known[root.gate()].as_ref()?, root))).collect())
}

/// Joins neighbours in rounds, which keeps a long chain from costing its square.
pub(crate) fn conjunction(mut parts: Vec<Bdd>, bdds: &mut Bdds<'_, '_>) -> Result<Bdd, Stop> {
    while parts.len() > 1 {
        parts = parts
            .chunks(2)
            .map(|pair| bdds.and(&pair[0], &pair[pair.len() - 1]))
            .collect::<Result<_, _>>()?;
    }
    Ok(parts.pop().unwrap_or(Bdd::TRUE))
}
