//! `solve --valid`, `--implies` and `--equivalent`, each put to the solver as a search for a trace
//! that says no; and `solve --print`.

use ltl_core::evaluate;
use ltl_core::formula::{Formula, Formulas, Logic, Node};
use ltl_core::solver::Query;
use ltl_core::syntax::{self, Scope, Syntax};
use ltl_core::trace::Trace;
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::syntax;
use crate::source::Source;

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Question {
    /// Ask whether the formula holds on every trace: `valid`, or `invalid` and a trace
    #[arg(long)]
    valid: bool,
    /// Ask whether it implies this formula, likewise
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    implies: Option<String>,
    /// Ask whether it means the same as this formula, likewise
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    equivalent: Option<String>,
    /// Do not solve it, but print it in this syntax
    #[arg(long, value_name = "SYNTAX", value_parser = syntax())]
    pub print: Option<Syntax>,
}

impl Question {
    fn other(&self) -> Option<&String> {
        self.implies.as_ref().or(self.equivalent.as_ref())
    }

    /// Whether a trace that the solver finds is a counterexample.
    pub fn is_claim(&self) -> bool {
        self.valid || self.other().is_some()
    }

    /// The first word of the output, if the solver finds a trace or shows that there is none.
    pub fn word(&self, is_sat: bool) -> &'static str {
        [["unsat", "sat"], ["valid", "invalid"]][usize::from(self.is_claim())][usize::from(is_sat)]
    }

    /// The formula to solve.
    pub fn pose(
        &self,
        formulas: &mut Formulas,
        scope: &mut Scope,
        formula: Formula,
        syntax: Syntax,
    ) -> Result<Formula, Vec<Diagnostic>> {
        let Some(text) = self.other() else {
            return Ok(if self.valid { formulas.not(formula) } else { formula });
        };
        let (flag, claim): (_, fn(&mut Formulas, _, _) -> _) = match self.implies {
            Some(_) => ("--implies", Formulas::implies),
            None => ("--equivalent", Formulas::iff),
        };
        let other = scope
            .formula(formulas, text, syntax)
            .map_err(|errors| Diagnostic::from_syntax(&Source::new(flag, text.clone()), &errors))?;
        let claim = claim(formulas, formula, other);
        Ok(formulas.not(claim))
    }

    /// Of two formulas, the one that `trace` satisfies: `first` or `second`.
    pub fn side(&self, query: Query<'_>, trace: &Trace) -> Option<&'static str> {
        let Node::Not(claim) = query.formulas[*query.conjuncts.first()?] else { return None };
        let first = self.other().and(query.formulas[claim].operands().next())?;
        Some(if evaluate::holds(query.formulas, first, trace).ok()? { "first" } else { "second" })
    }
}

pub fn print(
    (formulas, formula, logic): (&Formulas, Formula, Logic),
    syntax: Syntax,
    console: &mut Console,
) -> Result<(), Vec<Diagnostic>> {
    let text = syntax::print_in(formulas, formula, syntax, logic)
        .map_err(|error| Diagnostic::bad_input(error.to_string()))?;
    console.result(|| text.clone(), || json!({"reason": "formula", "formula": text}));
    Ok(())
}
