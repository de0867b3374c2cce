//! `dead_trigger`: implications and patterns that never come into force.

use super::Lint;
use super::checker::Checker;
use super::idle::Idle;
use super::parts::{Parts, Trigger};

use crate::solver::Limit;
use crate::spec::Role;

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
            for Trigger { span, event } in parts.triggers(&self.spec.formulas, part) {
                if silenced[part] {
                    break;
                }
                self.prover.exhausted().map_or(Ok(()), Err)?;
                let fires = parts.reached(&mut self.prover.formulas, part, event);
                let Some(core) = self.prover.rules_out(fires, &[])? else {
                    live.insert(span);
                    continue;
                };
                let (member, core) = (
                    parts.siblings(part).next().map(|_| event),
                    self.prover.shrink(Some(fires), core),
                );
                dead.push(Idle { property, span, member, core });
                silenced[part] = true;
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
}
