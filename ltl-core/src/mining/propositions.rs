//! What can be said of one step of the traces.

use std::collections::BTreeSet;

use super::Error;
use crate::formula::{Comparison, Domain, Formula, Formulas, Node, SignalId, TermNode};
use crate::trace::Trace;

/// An enum gets an atom for this many of its values, and a number if it has no more than that many.
const MAX_VARIANTS: usize = 256;
const MAX_NUMBERS: usize = 8;

/// How often a number with more values must come to its least or greatest for that to be an atom.
const LEAST_VISITS: usize = 4;

pub(super) struct Propositions {
    pub atoms: Vec<Formula>,
    /// By atom: its signal. The atoms of one signal exclude each other.
    pub signals: Vec<SignalId>,
}

impl Propositions {
    /// Each bool; each value that an enum or a number with few values takes; and for any other
    /// number, that it is at its least, and at its greatest.
    pub fn of<'a>(
        formulas: &mut Formulas,
        traces: impl Iterator<Item = &'a Trace> + Clone,
    ) -> Result<Self, Error> {
        let mut this = Self { atoms: Vec::new(), signals: Vec::new() };
        let domains: Vec<_> = formulas.signals().map(|(id, it)| (id, it.domain.clone())).collect();
        for (signal, domain) in domains {
            if domain == Domain::Bool {
                this.atoms.push(formulas.add(Node::Signal(signal)));
            } else {
                let changes =
                    traces.clone().flat_map(|it| it.changes(signal)).filter(|it| it.step > 0);
                let taken =
                    changes.map(|it| it.level).chain(traces.clone().map(|it| it.level(signal, 0)));
                let mut levels: BTreeSet<u64> = taken.clone().collect();
                match domain {
                    Domain::Range(_) if levels.len() > MAX_NUMBERS => {
                        let ends = [levels.first(), levels.last()].into_iter().flatten().copied();
                        levels = ends
                            .filter(|&end| {
                                taken.clone().filter(|&it| it == end).count() >= LEAST_VISITS
                            })
                            .collect();
                    }
                    _ if levels.len() > MAX_VARIANTS => levels.clear(),
                    _ => {}
                }
                this.atoms
                    .extend(levels.into_iter().filter_map(|level| equals(formulas, signal, level)));
            }
            this.signals.resize(this.atoms.len(), signal);
        }
        if this.atoms.is_empty() { Err(Error::NoSignals) } else { Ok(this) }
    }
}

/// That `signal` is at `level`.
pub(super) fn equals(formulas: &mut Formulas, signal: SignalId, level: u64) -> Option<Formula> {
    let value = match &formulas[signal].domain {
        Domain::Bool => {
            let holds = formulas.add(Node::Signal(signal));
            return Some(if level == 1 { holds } else { formulas.not(holds) });
        }
        Domain::Enum(_) => TermNode::Variant(signal, level.try_into().ok()?),
        Domain::Range(range) => TermNode::Number(range.number(level)?),
    };
    let (signal, value) =
        (formulas.add_term(TermNode::Signal(signal)).ok()?, formulas.add_term(value).ok()?);
    Some(formulas.add(Node::Compare(Comparison::Equal, signal, value)))
}
