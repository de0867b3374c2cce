//! The readers of `ltl-core`. A mistake must point into the text, and what is read must read back.

use ltl_core::formula::{Formulas, Logic};
use ltl_core::solver::{self, Certificate, Options, Query};
use ltl_core::spec::{Invocation, Span, Spec};
use ltl_core::suite::Suite;
use ltl_core::syntax::{self, Diagnostic, Scope, Syntax};

use crate::DIVIDER;

const SIGNALS: [&str; 5] =
    ["n=-3..=12", "v=0.0..=5.0 step 0.5", "m=enum { idle, busy }", "r=bool[3]", "a=bool"];
/// Printing writes a shared subformula out each time, so a short text can print for long.
const MAX_PRINTED_NODES: usize = 24;

pub fn read(name: &str, text: &str) {
    let logic = if text.len().is_multiple_of(2) { Logic::Ltl } else { Logic::Ltlf };
    let (name, is_typed) = name.strip_suffix(" typed").map_or((name, false), |name| (name, true));
    let context = || {
        let (mut scope, mut formulas) = (Scope::new(logic), Formulas::new());
        for signal in SIGNALS.iter().filter(|_| is_typed) {
            scope.declare(&mut formulas, signal).unwrap();
        }
        (scope, formulas)
    };
    let errors = match name {
        "spec" => Spec::from_toml("fuzzed", text).err(),
        "suite" => Suite::read(text).err().map(Vec::from),
        "tokens" => tokens(text),
        "signal" => Scope::new(logic).declare(&mut Formulas::new(), text).err(),
        "trace" => trace(text, context).err(),
        "certificate" => return certificate(text),
        _ => name.parse().ok().and_then(|syntax| formula(text, syntax, logic, context).err()),
    };
    assert!(errors.as_ref().is_none_or(|errors| !errors.is_empty()), "refused with no reason");
    for error in errors.iter().flatten() {
        let is_inside = |span: Span| text.get(span.range()).is_some();
        assert!(error.labels.iter().all(|label| is_inside(label.span)), "{error:?}");
    }
}

fn formula(
    text: &str,
    syntax: Syntax,
    logic: Logic,
    context: impl Fn() -> (Scope, Formulas),
) -> Result<(), Vec<Diagnostic>> {
    let (mut scope, mut formulas) = context();
    let formula = scope.formula(&mut formulas, text, syntax)?;
    if formula.index() > MAX_PRINTED_NODES {
        return Ok(());
    }
    let printed = syntax::print(&formulas, formula);
    let again = scope.formula(&mut formulas, &printed, Syntax::Native);
    let again = again.unwrap_or_else(|errors| panic!("{printed}: {errors:?}"));
    assert_eq!(syntax::print(&formulas, again), printed);

    // Some syntaxes have an interval written out step by step.
    let has_long_bound = printed.as_bytes().windows(2).any(|it| it.iter().all(u8::is_ascii_digit));
    let is_short = !has_long_bound && printed.matches('[').count() <= 4;
    for other in Syntax::ALL.into_iter().filter(|_| is_short) {
        let Ok(printed) = syntax::print_in(&formulas, formula, other, logic) else { continue };
        let (mut scope, mut formulas) = context();
        let again = scope.formula(&mut formulas, &printed, other);
        assert!(again.is_ok(), "{other:?} {printed}: {again:?}");
    }
    Ok(())
}

fn trace(text: &str, context: impl Fn() -> (Scope, Formulas)) -> Result<(), Vec<Diagnostic>> {
    let (mut scope, mut formulas) = context();
    scope.trace(&mut formulas, text)?;
    let (mut scope, mut formulas) = context();
    let trace = scope.complete_trace(&mut formulas, text)?;
    let signals = Vec::from_iter(formulas.signals().map(|(id, _)| id));
    let printed = syntax::print_trace(&formulas, &trace, &signals);
    let again = scope.complete_trace(&mut formulas, &printed);
    let again = again.unwrap_or_else(|errors| panic!("{printed}: {errors:?}"));
    assert_eq!(syntax::print_trace(&formulas, &again, &signals), printed);
    Ok(())
}

fn tokens(text: &str) -> Option<Vec<Diagnostic>> {
    proc_macro2::extra::invalidate_current_thread_spans();
    let bodies = match Invocation::read(text.parse().ok()?, |span, _| span.byte_range().into()) {
        Ok(Invocation::Formula(body)) => vec![*body],
        Ok(Invocation::Blocks(blocks)) => blocks.into_iter().filter_map(|it| it.body).collect(),
        Err(error) => return Some(vec![error]),
    };
    bodies.into_iter().find_map(|body| body.spec.err())
}

/// No certificate may refute a formula that has a trace.
fn certificate(text: &str) {
    let Some((formula, proof)) = text.split_once(DIVIDER) else { return };
    let options = Options::reproducible(200_000);
    for logic in [Logic::Ltl, Logic::Ltlf] {
        let Ok((formulas, formula)) = syntax::parse(formula, Syntax::Native, logic) else { return };
        let query = Query { formulas: &formulas, conjuncts: &[formula], logic };
        let Ok(certificate) = Certificate::from_json(proof, query) else { return };
        if let Ok(Ok(())) = solver::verify(query, &certificate, &options) {
            let outcome = solver::solve(query, &options);
            assert_ne!(outcome.verdict.is_satisfiable(), Some(true));
            assert_eq!(outcome.incidents, []);
        }
    }
}
