//! `dead_trigger`: implications and patterns that never come into force.

use super::Lint;
use super::checker::Checker;
use super::idle::Idle;
use super::parts::Parts;
use super::prover::Answer;
use crate::formula::{Connective, Formula, Node};
use crate::solver::Limit;
use crate::spec::{Role, Span};

struct Trigger {
    /// The implication or pattern.
    owner: usize,
    span: Span,
    event: Formula,
}

impl Checker<'_> {
    pub fn dead_triggers(&mut self) {
        let mut found = Vec::new();
        for property in self.with_roles(&[Role::Assume, Role::Require, Role::Assert]) {
            // Even where dead triggers are allowed, they must not come back as `vacuous`.
            if self.settled[property] || !self.begin(&[Lint::DeadTrigger, Lint::Vacuous], property)
            {
                continue;
            }
            let before = found.len();
            if let Err(limit) = self.dead_triggers_of(property, &mut found) {
                let allowed = self.level(Lint::DeadTrigger, property) == crate::spec::Level::Allow;
                self.give_up(
                    if allowed { Lint::Vacuous } else { Lint::DeadTrigger },
                    property,
                    limit,
                );
                self.settled[property] = true;
            }
            self.settled[property] |= found.len() > before;
        }
        self.report_idle(Lint::DeadTrigger, found);
    }

    fn dead_triggers_of(&mut self, property: usize, found: &mut Vec<Idle>) -> Result<(), Limit> {
        let parts = Parts::new(&self.spec.formulas, &self.spec.properties[property]);
        let mut silenced = vec![false; parts.occurrences.len()];
        let (mut dead, mut live) = (Vec::new(), rustc_hash::FxHashSet::default());
        // Outermost first: what stands inside a dead implication is not examined.
        for part in (0..parts.occurrences.len()).rev() {
            for Trigger { owner, span, event } in self.triggers(property, &parts, part) {
                if silenced[part] {
                    break;
                }
                self.prover.exhausted().map_or(Ok(()), Err)?;
                let fires = parts.reached(&mut self.prover.formulas, owner, event);
                match self.prover.allows(fires) {
                    Answer::Sat(_) => drop(live.insert(span)),
                    Answer::Unknown(limit) => return Err(limit),
                    Answer::Unsat(core) => {
                        let member = parts.siblings(owner).next().map(|_| event);
                        dead.push(Idle {
                            property,
                            span,
                            member,
                            core: self.prover.shrink(Some(fires), core),
                        });
                        silenced[part] = true;
                    }
                }
            }
            if silenced[part] {
                parts.operands(part).for_each(|operand| silenced[operand] = true);
            }
        }
        // A family may switch off some of its own members, as in `i != j & r[i] -> …`.
        dead.retain(|idle| !(idle.core.properties.is_empty() && live.contains(&idle.span)));
        found.append(&mut dead);
        Ok(())
    }

    fn triggers(&self, property: usize, parts: &Parts<'_>, owner: usize) -> Vec<Trigger> {
        let node = self.spec.formulas[parts.occurrences[owner].formula];
        match (node, parts.operands(owner).next()) {
            _ if parts.is_pattern(owner) => {
                let slots = self.spec.properties[property].triggers.iter();
                let own = slots.filter(|slot| slot.pattern as usize == owner);
                own.map(|slot| Trigger { owner, span: slot.span, event: slot.fires }).collect()
            }
            (Node::Connective(Connective::Implies, event, _), Some(left))
                if parts.is_own(owner) =>
            {
                vec![Trigger { owner, span: parts.occurrences[left].span, event }]
            }
            _ => Vec::new(),
        }
    }
}
