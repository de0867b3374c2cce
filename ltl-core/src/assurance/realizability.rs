//! The lints `unrealizable` and `breakable_assumption`.

use super::checker::Checker;
use super::{Finding, Label, Lint};
use crate::formula::Side;
use crate::realize::{Realizer, Rules, Unknown};
use crate::solver::{Limit, Options};
use crate::spec::{Level, Role};

impl Checker<'_> {
    pub fn realizability(&mut self) {
        let has = |side| self.spec.formulas.signals().any(|(_, signal)| signal.side == side);
        let lints = [Lint::Unrealizable, Lint::BreakableAssumption];
        let is_on = lints.iter().any(|&lint| self.spec_levels.of(lint) > Level::Allow);
        let requirements = self.with_roles(&[Role::Require]);
        let Some(&first) = requirements.first().filter(|_| is_on && has(Side::Input)) else {
            return;
        };
        let budget = &self.prover.budget;
        let options = match &budget.race {
            Some(race) => Options { time: race.time.map(|time| time / 2), ..race.clone() },
            None => Options::reproducible(budget.work),
        };
        let Ok(mut realizer) = Realizer::new(self.spec, Rules::default(), &options) else { return };
        let checked = match realizer.decide() {
            Ok(Side::Input) => Ok(self.unrealizable(&mut realizer)),
            Ok(_) => self.breakable(&mut realizer).map_err(|it| (lints[1], it)),
            Err(unknown) => Err((lints[0], unknown)),
        };
        self.prover.bugs.append(&mut realizer.bugs);
        match checked {
            Ok(finding) => finding.into_iter().for_each(|finding| self.report(finding)),
            Err((lint, Unknown::Limit(limit) | Unknown::Unconfirmed { limit, .. })) => {
                self.give_up(lint, first, limit)
            }
            Err((lint, Unknown::Refuted)) => self.give_up(lint, first, Limit::Members),
        }
    }

    /// A finding on `properties`, at the mildest level that one of them sets.
    fn finding_on(&self, lint: Lint, properties: Vec<usize>, message: String) -> Option<Finding> {
        let level = properties.iter().map(|&it| self.level(lint, it)).min()?;
        let labels = properties.iter().map(|&it| Label::primary(self.span(it), "")).collect();
        Some(Finding { labels, ..Finding::new(lint, level, properties, message) })
    }

    fn unrealizable(&mut self, realizer: &mut Realizer<'_>) -> Option<Finding> {
        let defeat = realizer.defeat(None);
        let message = format!(
            "no system can meet {} against every environment",
            self.names(&defeat.requirements)
        );
        let mut finding = self.finding_on(Lint::Unrealizable, defeat.requirements, message)?;
        if !defeat.is_minimal {
            finding.notes.push("the budget ran out, so some of these may not be needed".to_owned());
        }
        (finding.evidence, finding.reproducible) = (defeat.play, defeat.is_minimal);
        finding.help = Some("weaken one, or assume that the environment does not do this; `realize --play` and `explore` let you try".to_owned());
        self.is_complete &= defeat.is_minimal;
        self.blamed.extend(
            (finding.level > Level::Allow).then(|| (finding.properties.clone(), finding.level)),
        );
        Some(finding)
    }

    fn breakable(&mut self, realizer: &mut Realizer<'_>) -> Result<Option<Finding>, Unknown> {
        let lint = Lint::BreakableAssumption;
        if self.spec_levels.of(lint) == Level::Allow || !realizer.must_break_assumptions()? {
            return Ok(None);
        }
        let (mut needed, is_minimal) = realizer.needed_assumptions(None);
        let formulas = &self.spec.formulas;
        let has_output = |&it: &usize| {
            formulas
                .support(&[self.spec.properties[it].formula])
                .iter()
                .any(|&it| formulas[it].side == Side::Output)
        };
        needed.retain(has_output);
        self.is_complete &= is_minimal;
        let message =
            format!("the system can meet the spec only by making {} fail", self.names(&needed));
        let help = Some(
            "write the assumption so that the environment can keep it whatever the outputs are"
                .to_owned(),
        );
        Ok(self.finding_on(lint, needed, message).map(|it| Finding {
            help,
            reproducible: is_minimal,
            ..it
        }))
    }
}
