//! One row of a suite as a formula, with what that formula should mean.

use super::text::{Cases, Filler};
use super::{Case, Fault, Suite, boundary_cases, nearby_cases};
use crate::formula::{Domain, Formula, Formulas, Node, Signal};
use crate::syntax::{Diagnostic, Scope, Syntax};

pub(super) struct Instance {
    pub formulas: Formulas,
    pub formula: Formula,
    /// The pattern or reference formula, as it is written and as a formula.
    pub meaning: Option<(String, Formula)>,
    pub cases: Vec<Case>,
    pub examples: Vec<Example>,
}

/// A trace that the user wrote, which stands for all its completions.
pub(super) struct Example {
    pub name: String,
    pub allowed: bool,
    pub text: String,
    pub completions: Formula,
}

impl Suite {
    /// The formula of `row`, unless the template gives none.
    pub fn formula(&self, row: &[usize]) -> Option<(Formulas, Formula)> {
        self.instance(row, false).ok().map(|instance| (instance.formulas, instance.formula))
    }

    pub(super) fn instance(&self, row: &[usize], with_cases: bool) -> Result<Instance, Fault> {
        let (mut formulas, mut scope) = self.declared.clone();
        let (mut meaning, mut cases) = (None, Vec::new());
        if let Some(names) = self.selection.as_ref().and_then(|it| it.pattern(row)) {
            let signals = names.map(|name| formulas.declare(Signal::new(name, Domain::Bool)));
            let pattern = signals.map(|&signal| formulas.add(Node::Signal(signal)));
            meaning = Some((names.to_string(), pattern.expand(&mut formulas)));
            if with_cases {
                cases = boundary_cases(&signals, self.logic).unwrap_or_default();
            }
            if self.template.is_some() || !self.examples.is_empty() {
                scope = Scope::of(&formulas, self.logic);
            }
        }
        let mut reader = Reader { filler: Filler::new(self, row), formulas, scope };
        if let Some(reference) = &self.reference {
            let (text, formula) = reader.formula("the reference", reference)?;
            if with_cases {
                cases = nearby_cases(&reader.formulas, formula, self.logic);
            }
            meaning = Some((text, formula));
        }
        let formula = match (&self.template, &meaning) {
            (None, Some((_, formula))) => *formula,
            (template, _) => {
                reader.formula("the template", template.as_ref().unwrap_or(&Vec::new()))?.1
            }
        };
        let mut examples = Vec::new();
        for (name, allowed, variants) in &self.examples {
            let trace = reader.read(&format!("the trace `{name}`"), variants, Scope::trace)?;
            examples.extend(trace.map(|(text, completions)| Example {
                name: name.clone(),
                allowed: *allowed,
                text,
                completions,
            }));
        }
        Ok(Instance { formulas: reader.formulas, formula, meaning, cases, examples })
    }
}

struct Reader<'a> {
    filler: Filler<'a>,
    formulas: Formulas,
    scope: Scope,
}

impl Reader<'_> {
    fn formula(&mut self, what: &str, variants: &Cases) -> Result<(String, Formula), Fault> {
        let read = self.read(what, variants, |scope, formulas, text| {
            scope.formula(formulas, text, Syntax::Native)
        })?;
        read.ok_or_else(|| unreadable(what, "it has no variant for this row".to_owned()))
    }

    fn read(
        &mut self,
        what: &str,
        variants: &Cases,
        parse: impl Fn(&mut Scope, &mut Formulas, &str) -> Result<Formula, Vec<Diagnostic>>,
    ) -> Result<Option<(String, Formula)>, Fault> {
        let Some(text) = self.filler.fill(variants).map_err(|why| unreadable(what, why))? else {
            return Ok(None);
        };
        match parse(&mut self.scope, &mut self.formulas, &text) {
            Ok(formula) => Ok(Some((text, formula))),
            Err(errors) => Err(Fault::Unreadable { what: what.to_owned(), text, errors }),
        }
    }
}

fn unreadable(what: &str, why: String) -> Fault {
    let errors = Diagnostic::new(Default::default(), why).into();
    Fault::Unreadable { what: what.to_owned(), text: String::new(), errors }
}
