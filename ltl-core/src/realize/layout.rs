//! A first order for a game's variables. What a monitor brings goes beside the signals that it shares
//! with earlier ones (after Fujii, Ootomo and Hori, 1993).

use rustc_hash::{FxHashMap, FxHashSet};

use super::observer::Observer;
use crate::formula::Node;
use crate::solver::encoding::circuit::{Circuit, Gate, Input, Wire};
use crate::solver::meter::{Meter, Stop};

const FEW: usize = 4;

/// The inputs that the `monitors` and the `others` depend on over time, and the latches' next values.
pub(super) fn layout(
    observer: &Observer,
    circuit: &mut Circuit<'_>,
    monitors: &[Wire],
    others: &[Wire],
    meter: &mut Meter<'_>,
) -> Result<(Vec<Input>, FxHashMap<Input, Wire>), Stop> {
    let latches =
        observer.latches.iter().filter_map(|(&latch, &next)| match observer.formulas[latch] {
            Node::Signal(signal) => Some((Input::Signal(signal, 0), circuit.truth(next))),
            _ => None,
        });
    let mut cones = Cones { nexts: latches.collect(), circuit, meter };
    let mut monitors: Vec<_> =
        monitors.iter().map(|&it| cones.of(&[it])).collect::<Result<_, _>>()?;
    // A few signals that a latch ties together have the best claim to be neighbours.
    monitors.sort_by_cached_key(|cone| {
        let signals = cone.iter().filter(|it| !cones.nexts.contains_key(it)).count();
        (signals < 2, signals > FEW, signals == cone.len())
    });
    // Sorted, these put an input after those with its key that came before it.
    let (mut keys, mut order) = (FxHashMap::<Input, usize>::default(), Vec::new());
    for cone in monitors {
        let signals = cone.iter().filter(|it| !cones.nexts.contains_key(it));
        let key = signals.filter_map(|it| keys.get(it).copied()).max();
        for input in cone {
            keys.entry(input).or_insert_with(|| {
                order.push(input);
                key.unwrap_or(order.len())
            });
        }
    }
    // A latch that sums up monitors goes above them.
    let mut summaries = cones.of(others)?;
    summaries.retain(|it| !keys.contains_key(it));
    for &input in &summaries {
        let cone = cones.of(cones.nexts.get(&input).copied().as_slice())?;
        let signals = cone.iter().filter(|it| !cones.nexts.contains_key(it));
        keys.insert(input, signals.filter_map(|it| keys.get(it).copied()).min().unwrap_or(0));
    }
    let (mut order, Cones { nexts, circuit, .. }) = ([summaries, order].concat(), cones);
    order.sort_by_key(|input| keys[input]);
    // A latch that only delays something goes beside it.
    let places: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    let source = |input: &Input| match circuit.gates.get(*nexts.get(input)?) {
        Gate::Input(source) => Some(source),
        _ => None,
    };
    order.sort_by_cached_key(|&input| {
        let line = std::iter::successors(Some(input), source).take(places.len() + 1);
        line.enumerate().last().map(|(delay, origin)| (places[&origin], std::cmp::Reverse(delay)))
    });

    Ok((order, nexts))
}

struct Cones<'r, 'f, 'm> {
    circuit: &'r mut Circuit<'f>,
    nexts: FxHashMap<Input, Wire>,
    meter: &'r mut Meter<'m>,
}

impl Cones<'_, '_, '_> {
    /// The inputs that `roots` depend on over time, depth first.
    fn of(&mut self, roots: &[Wire]) -> Result<Vec<Input>, Stop> {
        let (mut pending, mut seen, mut found) =
            (Vec::from_iter(roots.iter().rev().copied()), FxHashSet::default(), Vec::new());
        while let Some(wire) = pending.pop() {
            match self.circuit.gates.get(wire) {
                _ if !seen.insert(wire.gate()) => {}
                Gate::True => {}
                Gate::And(a, b) => pending.extend([b, a]),
                Gate::Input(input) => {
                    let next = match input {
                        Input::First => Some(Wire::FALSE),
                        Input::Before(part) => Some(self.circuit.now(part)),
                        Input::BitBefore(term, bit) => self.circuit.bit(term, bit),
                        _ => self.nexts.get(&input).copied(),
                    };
                    found.push(input);
                    pending.extend(next);
                    self.nexts.extend(next.map(|next| (input, next)));
                }
            }
            self.circuit.account(self.meter)?;
        }
        Ok(found)
    }
}
