//! Two versions of a spec over one set of signals, each wide enough for its old type and its new.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Error;
use crate::assurance::copy::copy;
use crate::assurance::values::has_level;
use crate::formula::{
    Arithmetic, Comparison, Decimal, Domain, Formula, Formulas, Node, Range, Signal, SignalId,
    TermError, TermNode, Value,
};
use crate::spec::Spec;
use crate::syntax::is_helper;

pub(super) struct Merged {
    pub formulas: Formulas,
    /// By version and property.
    pub versions: [Vec<Formula>; 2],
    /// By version: that the signals which were widened keep to their types.
    pub types: [Vec<Formula>; 2],
    /// That they keep to their old types or their new.
    pub either_type: Vec<Formula>,
    pub retyped: Vec<(String, Domain, Domain)>,
}

/// A signal, and its type in each version that has it.
struct Pair<'a> {
    signal: &'a Signal,
    domains: [Option<&'a Domain>; 2],
}

impl Merged {
    pub fn new(specs: [&Spec; 2]) -> Result<Self, Error> {
        let (pairs, places) = pair_signals(specs);
        let changes = |pair: &&Pair<'_>| matches!(pair.domains, [Some(a), Some(b)] if a != b);
        // Signals of one enum are compared by level, so if any enum changes, all share one.
        let variants = pairs.iter().flat_map(|pair| pair.domains).flat_map(|domain| match domain {
            Some(Domain::Enum(names)) => &names[..],
            _ => &[],
        });
        let mut seen = BTreeSet::new();
        let all_variants = Domain::Enum(variants.filter(|it| seen.insert(*it)).cloned().collect());
        let enums_change =
            pairs.iter().filter(changes).any(|it| matches!(it.signal.domain, Domain::Enum(_)));

        let mut formulas = Formulas::new();
        let (mut ids, mut types, mut either_type) = (Vec::new(), [vec![], vec![]], Vec::new());
        for &Pair { signal, domains: [old, new] } in &pairs {
            let domains = [old.or(new), new.or(old)].map(|it| it.unwrap_or(&signal.domain));
            let domain = match domains {
                [Domain::Enum(_), Domain::Enum(_)] if enums_change => Some(all_variants.clone()),
                [old, new] if old == new => Some(old.clone()),
                [Domain::Range(old), Domain::Range(new)] => hull(old, new).map(Domain::Range),
                _ => None,
            };
            let domain = domain.ok_or_else(|| Error::Type(signal.to_string()))?;
            let is_widened = domains != [&domain; 2];
            let id = formulas.declare(Signal { domain, ..signal.clone() });
            ids.push(id);
            if is_widened {
                let [old, new] = domains.map(|domain| is_in(&mut formulas, id, domain));
                let (old, new) = (old?, new?);
                let either = formulas.or(old, new);
                types[0].push(formulas.always(old));
                types[1].push(formulas.always(new));
                either_type.push(formulas.always(either));
            }
        }
        let [old, new] = [0, 1].map(|side| {
            let roots: Vec<_> = specs[side].properties.iter().map(|it| it.formula).collect();
            copy(&specs[side].formulas, &roots, &mut formulas, |it| ids[places[side][it.index()]])
        });
        let retyped = pairs.iter().filter(changes).filter_map(|pair| {
            Some((pair.signal.to_string(), pair.domains[0]?.clone(), pair.domains[1]?.clone()))
        });
        Ok(Self {
            formulas,
            versions: [old?, new?],
            types,
            either_type,
            retyped: retyped.collect(),
        })
    }
}

/// The pairs, and by version and signal the index of its pair.
fn pair_signals(specs: [&Spec; 2]) -> (Vec<Pair<'_>>, [Vec<usize>; 2]) {
    let (mut pairs, mut by_name) = (Vec::new(), FxHashMap::default());
    let places = [0, 1].map(|side| {
        let Spec { formulas, properties, .. } = specs[side];
        // A helper has no name, so it goes by that of its example trace.
        let examples = properties.iter().filter(|property| property.role.is_example());
        let owners: FxHashMap<SignalId, &str> = examples
            .flat_map(|it| formulas.support(&[it.formula]).into_iter().map(|id| (id, &*it.name)))
            .collect();
        let mut place = |(id, signal)| {
            let owner = owners.get(&id).filter(|_| is_helper(signal)).copied();
            let at = *by_name.entry((&signal.name, signal.index, owner)).or_insert_with(|| {
                pairs.push(Pair { signal, domains: [None; 2] });
                pairs.len() - 1
            });
            pairs[at].domains[side] = Some(&signal.domain);
            at
        };
        formulas.signals().map(&mut place).collect()
    });
    (pairs, places)
}

/// The least range that has all the numbers of both.
fn hull(a: &Range, b: &Range) -> Option<Range> {
    let offset = a.low().checked_sub(b.low())?.checked_abs()?;
    let step = [b.step(), offset].into_iter().try_fold(a.step(), |mut step, mut other| {
        while other != Decimal::ZERO {
            (step, other) = (other, step.checked_rem(other)?);
        }
        Some(step)
    })?;
    Range::new(a.low().min(b.low()), a.high().max(b.high()), step).ok()
}

/// That `signal`, whose own type is wider, has a value of `domain`.
fn is_in(formulas: &mut Formulas, signal: SignalId, domain: &Domain) -> Result<Formula, TermError> {
    let Domain::Range(range) = domain else {
        let values = (0..=domain.top_level()).filter_map(|level| domain.value(level));
        let level = |value: Value<'_>| formulas[signal].domain.level(value);
        let levels: Vec<u64> = values.filter_map(level).collect();
        let cases: Vec<_> =
            levels.iter().map(|&it| has_level(formulas, signal, it, true)).collect();
        return Ok(formulas.any(cases));
    };
    let numbers = [range.low(), range.high(), range.step(), Decimal::ZERO];
    let [low, high, step, zero] = numbers.map(|it| formulas.add_term(TermNode::Number(it)));
    let (low, value) = (low?, formulas.add_term(TermNode::Signal(signal))?);
    let mut facts = vec![(Comparison::AtLeast, value, low), (Comparison::AtMost, value, high?)];
    if formulas[signal].domain.numbers().step() != range.step() {
        let above = formulas.add_term(TermNode::Arithmetic(Arithmetic::Subtract, value, low))?;
        let rest = formulas.add_term(TermNode::Arithmetic(Arithmetic::Remainder, above, step?))?;
        facts.push((Comparison::Equal, rest, zero?));
    }
    let facts: Vec<_> =
        facts.into_iter().map(|(op, x, y)| formulas.add(Node::Compare(op, x, y))).collect();
    Ok(formulas.all(facts))
}
