//! A few traces that show what properties are about: interesting witnesses, on which subformulas
//! matter (Beer, Ben-David, Eisner and Rodeh, 1997), and the vacuous ways to satisfy them.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use crate::assurance::parts::Parts;
use crate::assurance::prover::{Answer, Effort, Prover};
use crate::assurance::tidy::tidy;
use crate::assurance::{Budget, Bug, abridged};
use crate::evaluate::holds;
use crate::formula::{Formula, Node, SignalId};
use crate::solver::Limit;
use crate::spec::{Role, Spec};
use crate::syntax::{is_helper, print_excerpt};
use crate::trace::Trace;

/// A trace is asked to show this many more subformulas, so that it stays easy to read.
const MAX_JOINED: usize = 12;

/// The result of [`representatives`].
#[derive(Clone, Debug, Default)]
pub struct Representatives {
    /// Those on which subformulas matter, and then the vacuous ones.
    pub traces: Vec<Representative>,
    /// The subformulas that matter on no trace of the spec, each after its property.
    pub idle: Vec<(usize, Formula)>,
    /// What kept some subformula out of both lists.
    pub limit: Option<Limit>,
    /// Empty unless this library has a bug.
    pub bugs: Vec<Bug>,
}

/// A trace of the spec, and what it shows.
#[derive(Clone, Debug)]
pub struct Representative {
    /// The trace.
    pub trace: Trace,
    /// Whether the properties would hold whatever their `parts` were, or would not.
    pub is_vacuous: bool,
    /// Subformulas, each after its property.
    pub parts: Vec<(usize, Formula)>,
    /// The signals of those properties.
    pub signals: Vec<SignalId>,
}

impl Representative {
    /// What it shows, in one line.
    pub fn caption(&self, spec: &Spec) -> String {
        let mut by_property: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for &(property, part) in &self.parts {
            let (known, text) =
                (by_property.entry(property).or_default(), print_excerpt(&spec.formulas, part));
            if !known.contains(&text) {
                known.push(text);
            }
        }
        let name = |&property: &usize| spec.properties[property].name.clone();
        if by_property.len() > 2 {
            let names = abridged(by_property.keys().map(name).collect());
            return format!(
                "parts of {names} {}",
                if self.is_vacuous { "do not matter" } else { "matter" }
            );
        }
        let clause = |(property, parts): (usize, Vec<String>)| {
            let verbs = [["matter", "matters"], ["do not matter", "does not matter"]];
            let verb = verbs[usize::from(self.is_vacuous)][usize::from(parts.len() == 1)];
            format!("in `{}`, {} {verb}", name(&property), abridged(parts))
        };
        by_property.into_iter().map(clause).collect::<Vec<_>>().join("; ")
    }
}

/// Something for a trace to show.
struct Goal {
    part: (usize, Formula),
    formula: Formula,
    /// What makes it plainer, if it can be had.
    extra: Option<Formula>,
}

/// Traces of `spec` that satisfy `properties`. Each of their subformulas matters on one, if it can.
pub fn representatives(spec: &Spec, properties: &[usize], budget: &Budget) -> Representatives {
    let members = spec.properties.iter().map(|property| property.formula).collect();
    let mut prover = Prover::new(spec.formulas.clone(), spec.logic, members, budget.clone());
    let is_given = |&at: &usize| {
        matches!(spec.properties[at].role, Role::Assume | Role::Require) || properties.contains(&at)
    };
    let given: Vec<usize> = (0..spec.properties.len()).filter(is_given).collect();
    let premises: Vec<Formula> = given.iter().map(|&at| spec.properties[at].formula).collect();
    let (interesting, vacuous) = goals(spec, properties, &mut prover);
    prover.assume(given);
    prover.effort = Effort::NoRace;

    let mut found = Representatives::default();
    for (is_vacuous, mut pending) in [(false, interesting), (true, vacuous)] {
        while let Some(goal) = pending.pop_front() {
            let (mut wanted, mut witness) = match prover.allows(goal.formula) {
                Answer::Sat(witness) => (goal.formula, witness),
                Answer::Unsat(_) if is_vacuous => continue,
                Answer::Unsat(_) => {
                    found.idle.push(goal.part);
                    continue;
                }
                Answer::Unknown(limit) => {
                    found.limit = Some(limit);
                    continue;
                }
            };
            let others = pending.iter().take(if is_vacuous { 0 } else { MAX_JOINED });
            for more in goal.extra.into_iter().chain(others.map(|other| other.formula)) {
                let both = prover.formulas.and(wanted, more);
                if let Answer::Sat(better) = prover.allows(both) {
                    (wanted, witness) = (both, better);
                }
            }
            let formulas = &prover.formulas;
            let trace = tidy(formulas, &[&premises[..], &[wanted]].concat(), &witness.trace);
            let mut parts = vec![goal.part];
            pending.retain(|other| {
                let mut all = [other.formula].into_iter().chain(other.extra);
                let is_shown = all.all(|formula| holds(formulas, formula, &trace) == Ok(true));
                parts.extend(is_shown.then_some(other.part));
                !is_shown
            });
            let owners: Vec<_> = parts.iter().map(|it| spec.properties[it.0].formula).collect();
            let mut signals = formulas.support(&owners);
            signals.retain(|&signal| !is_helper(&formulas[signal]));
            found.traces.push(Representative { trace, is_vacuous, parts, signals });
        }
    }
    Representatives { bugs: prover.bugs, ..found }
}

/// That each leaf matters, and so all above it; and that each half of a conjunct does not.
fn goals(
    spec: &Spec,
    properties: &[usize],
    prover: &mut Prover,
) -> (VecDeque<Goal>, VecDeque<Goal>) {
    let formulas = &mut prover.formulas;
    let anything = formulas.new_atom("");
    let (mut interesting, mut vacuous, mut seen) =
        (VecDeque::new(), VecDeque::new(), FxHashSet::default());
    for &property in properties {
        let parts = Parts::new(&spec.formulas, &spec.properties[property]);
        for (at, occurrence) in parts.occurrences.iter().enumerate() {
            let is_leaf =
                matches!(formulas[occurrence.formula], Node::Signal(_) | Node::Compare(..));
            if is_leaf && parts.is_written(at) {
                let variant = parts.hardened(formulas, at, anything);
                let (part, formula) = ((property, occurrence.formula), formulas.not(variant));
                interesting.extend(seen.insert(formula).then_some(Goal {
                    part,
                    formula,
                    extra: None,
                }));
            }
            let halves: Vec<usize> = parts.operands(at).collect();
            let is_half = |&it: &usize| !parts.is_conjunct(it) && parts.polarity(it).is_some();
            if parts.is_conjunct(at)
                && parts.is_own(at)
                && halves.len() == 2
                && halves.iter().all(is_half)
            {
                let variants = [0, 1].map(|side| parts.hardened(formulas, halves[side], anything));
                for side in [1, 0] {
                    let part = (property, parts.occurrences[halves[side]].formula);
                    let extra = Some(formulas.not(variants[1 - side]));
                    vacuous.push_back(Goal {
                        part,
                        formula: variants[side],
                        extra: extra.filter(|_| side == 0),
                    });
                }
            }
        }
    }
    (interesting, vacuous)
}
