//! Ties a claim's conditions to the formula as written, with a small question to the solver for each.

use std::collections::BTreeSet;

use super::behaviour::Behaviour;
use crate::formula::{Connective, Formula, Formulas, Node};
use crate::realize::claim::{Claim, Condition};
use crate::solver::encoding::circuit::Wire;

/// Subformulas, each with a truth value that it is to have if its condition has.
#[derive(Default)]
pub(super) struct Lemmas(BTreeSet<(Formula, bool)>);

impl Lemmas {
    /// What is enough for `formula` to have the value `truth`, if the lemmas hold. None if the claim
    /// leaves out a part of it.
    pub fn enough(
        &mut self,
        formulas: &Formulas,
        claim: &Claim,
        formula: Formula,
        truth: bool,
    ) -> Option<Condition<Wire>> {
        if let Some(condition) = claim.conditions.get(&formula) {
            self.0.insert((formula, truth));
            return Some(signed(condition, truth));
        }
        let mut junction = |all, parts: &[(Formula, bool)]| {
            let parts =
                parts.iter().map(|&(part, truth)| self.enough(formulas, claim, part, truth));
            Some(Condition::Junction { all, parts: parts.collect::<Option<_>>()? })
        };
        match formulas[formula] {
            Node::Not(f) => junction(true, &[(f, !truth)]),
            Node::Connective(Connective::And, f, g) => junction(truth, &[(f, truth), (g, truth)]),
            Node::Connective(Connective::Or, f, g) => junction(!truth, &[(f, truth), (g, truth)]),
            Node::Connective(Connective::Implies, f, g) => {
                junction(!truth, &[(f, !truth), (g, truth)])
            }
            Node::Connective(op, f, g) => {
                let same = (op == Connective::Iff) == truth;
                let cases = [[(f, true), (g, same)], [(f, false), (g, !same)]]
                    .map(|it| junction(true, &it));
                Some(Condition::Junction {
                    all: false,
                    parts: cases.into_iter().collect::<Option<_>>()?,
                })
            }
            _ => None,
        }
    }

    /// For each lemma, conjuncts that must have no trace.
    pub fn questions(self, claim: &Claim, behaviour: &mut Behaviour<'_>) -> Vec<Vec<Formula>> {
        // A gate's alias is shown from those of earlier gates and earlier steps, so none is circular.
        claim.windows.iter().for_each(|&(formula, wire)| behaviour.alias(wire, formula));
        let mut questions = Vec::new();
        for &(formula, wire) in &claim.windows {
            let (gate, formulas) = (behaviour.gate(wire), &mut behaviour.formulas);
            let gate = if wire.is_negated() { formulas.not(gate) } else { gate };
            for (holds, fails) in [(gate, formula), (formula, gate)] {
                let follows = behaviour.formulas.implies(holds, fails);
                let always = behaviour.formulas.always(follows);
                questions.push(
                    [behaviour.definitions(vec![wire]), vec![behaviour.formulas.not(always)]]
                        .concat(),
                );
            }
        }
        for (formula, truth) in self.0 {
            let condition = &claim.conditions[&formula];
            let (seen, formulas) =
                (condition.map(&mut |it| behaviour.wire(it)), &mut behaviour.formulas);
            let met = spelt(formulas, &seen);
            let differ =
                if truth { [met, formulas.not(formula)] } else { [formulas.not(met), formula] };
            questions.push([behaviour.definitions(condition.subjects()), differ.into()].concat());
        }
        questions
    }
}

fn signed(condition: &Condition<Wire>, sign: bool) -> Condition<Wire> {
    match *condition {
        Condition::Ever(wire, truth) => Condition::Ever(wire, truth == sign),
        Condition::Often(wire, truth) => Condition::Often(wire, truth == sign),
        Condition::Junction { all, ref parts } => Condition::Junction {
            all: all == sign,
            parts: parts.iter().map(|it| signed(it, sign)).collect(),
        },
    }
}

fn spelt(formulas: &mut Formulas, condition: &Condition<Formula>) -> Formula {
    let (formula, truth) = match *condition {
        Condition::Ever(formula, truth) => (formulas.eventually(formula), truth),
        Condition::Often(formula, truth) => {
            let again = formulas.eventually(formula);
            (formulas.always(again), truth)
        }
        Condition::Junction { all, ref parts } => {
            let parts: Vec<_> = parts.iter().map(|it| spelt(formulas, it)).collect();
            (if all { formulas.all(parts) } else { formulas.any(parts) }, true)
        }
    };
    if truth { formula } else { formulas.not(formula) }
}
