//! `assertion_fails`, `impossible` and `example_mismatch`: what the author claims of the spec.

use super::checker::Checker;
use super::parts::Parts;
use super::prover::{Answer, Core, Witness};
use super::{Evidence, Finding, Label, Lint};
use crate::evaluate::Evaluation;
use crate::formula::Formula;
use crate::spec::Role;
use crate::trace::Trace;

impl Checker<'_> {
    pub fn assertions(&mut self) {
        for property in self.with_roles(&[Role::Assert]) {
            if !self.begin(&[Lint::AssertionFails], property) {
                continue;
            }
            let failure = self.prover.formulas.not(self.spec.properties[property].formula);
            match self.prover.allows(failure) {
                Answer::Unsat(_) => continue,
                Answer::Unknown(limit) => self.give_up(Lint::AssertionFails, property, limit),
                Answer::Sat(witness) => {
                    let message =
                        format!("{} does not follow from the spec", self.describe(property));
                    let mut finding = self.about(Lint::AssertionFails, property, message);
                    let caption = "the spec allows this counterexample";
                    let evidence = self.evidence(failure, &witness, caption);
                    finding.labels.push(self.where_it_fails(property, &evidence.trace));
                    self.report(finding.with_evidence(evidence, witness.raced));
                }
            }
            self.settled[property] = true;
        }
    }

    pub fn scenarios(&mut self) {
        for property in self.with_roles(&[Role::Possible, Role::Allowed, Role::Forbidden]) {
            let (role, goal) =
                (self.spec.properties[property].role, self.spec.properties[property].formula);
            let lint =
                if role == Role::Possible { Lint::Impossible } else { Lint::ExampleMismatch };
            if !self.begin(&[lint], property) {
                continue;
            }
            match (self.prover.allows(goal), role) {
                (Answer::Unknown(limit), _) => self.give_up(lint, property, limit),
                (Answer::Sat(witness), Role::Forbidden) => self.not_forbidden(property, &witness),
                (Answer::Sat(_), _) => {}
                (Answer::Unsat(_), Role::Forbidden) => self.forbidden_by_requirements(property),
                (Answer::Unsat(core), _) => {
                    self.ruled_out(property, &[Role::Assume, Role::Require], core, None)
                }
            }
        }
    }

    fn not_forbidden(&mut self, property: usize, witness: &Witness) {
        let message = format!("{} is not ruled out", self.describe(property));
        let mut finding = self.about(Lint::ExampleMismatch, property, message);
        finding.labels.push(Label::primary(self.span(property), "no requirement forbids this"));
        let goal = self.spec.properties[property].formula;
        let evidence = self.evidence(goal, witness, "the spec allows this completion of it");
        self.report(finding.with_evidence(evidence, witness.raced));
    }

    fn forbidden_by_requirements(&mut self, property: usize) {
        let assumptions = self.with_roles(&[Role::Assume]);
        match self.prover.ask(Some(self.spec.properties[property].formula), &assumptions) {
            Answer::Sat(_) => {}
            Answer::Unknown(limit) => self.give_up(Lint::ExampleMismatch, property, limit),
            Answer::Unsat(core) => {
                let note =
                    "a forbidden trace must get past the assumptions, or it tests no requirement";
                self.ruled_out(property, &[Role::Assume], core, Some(note));
            }
        }
    }

    fn ruled_out(&mut self, property: usize, roles: &[Role], core: Core, note: Option<&str>) {
        for mut finding in self.clash(Some(property), self.with_roles(roles), core) {
            finding.notes.extend(note.map(str::to_owned));
            self.report(finding);
        }
    }

    fn about(&self, lint: Lint, property: usize, message: String) -> Finding {
        Finding::new(lint, self.level(lint, property), vec![property], message)
    }

    fn evidence(&self, goal: Formula, witness: &Witness, caption: &str) -> Evidence {
        let premises = self.with_roles(&[Role::Assume, Role::Require]);
        let premises: Vec<_> = premises.iter().map(|&p| self.spec.properties[p].formula).collect();
        Evidence::new(&self.prover.formulas, &premises, goal, &witness.trace, caption)
    }

    /// The part of the property, and the step, at which `trace` fails.
    fn where_it_fails(&self, property: usize, trace: &Trace) -> Label {
        let (formulas, property) = (&self.spec.formulas, &self.spec.properties[property]);
        let parts = Parts::new(formulas, property);
        let formula = |part: usize| parts.occurrences[part].formula;
        let evaluation = Evaluation::new(formulas, &[property.formula], trace);
        let (Ok(evaluation), Some(root)) = (evaluation, parts.root()) else {
            return Label::primary(property.span, "this can fail");
        };
        let descent = parts.failures(formulas, &evaluation);
        let (part, step) =
            descent.filter(|&(part, _)| parts.is_written(part)).last().unwrap_or((root, None));
        let subject = self.quoted(parts.siblings(part).take(1).map(|_| formula(part)).collect());
        let when = step.map_or(String::new(), |step| format!(", as at step {step} below"));
        Label::primary(parts.occurrences[part].span, format!("{subject} can fail{when}"))
    }
}
