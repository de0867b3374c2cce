//! The subformulas of a spec, ranked by the example traces that disagree with it.
//!
//! An example is a run, which fails if the spec judges it otherwise than its author does. It counts
//! for or against a subformula only if some other value of that would change the spec's judgement.

use std::collections::BTreeSet;
use std::time::Instant;

use super::{Metric, Run, Suspect, rank};
use crate::compile::{Arena, Interpreter, MAX_TRANSITIONS, SpecFile, compile};
use crate::formula::{Formula, Formulas, Node};
use crate::monitor;
use crate::solver::{self, Limit, Options, Query, Verdict};
use crate::spec::{Origin, Property, Role, Span, Spec};
use crate::trace::Trace;

/// A subformula where it is written. The members of a family are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subformula {
    /// An index into [`Spec::properties`].
    pub property: usize,
    /// Where.
    pub span: Span,
}

/// Why there is no ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unranked {
    /// There is nothing to go by.
    #[error("the spec has no `allowed` or `forbidden` trace, and no recorded one was given")]
    NoExamples,
    /// A query was too hard, or there were too many.
    #[error("there is no ranking: {0}")]
    Undecided(Limit),
}

enum Example<'a> {
    Written(Formula),
    Recorded(&'a Trace),
}

/// The suspects, and for each example whether the spec disagrees with it: first those of the spec,
/// then the `recorded` ones. These are finite, come with whether they are good, and are judged as
/// a monitor would.
pub fn subformulas(
    spec: &Spec,
    recorded: &[(Trace, bool)],
    metric: Metric,
    options: &Options,
) -> Result<(Vec<Suspect<Subformula>>, Vec<bool>), Unranked> {
    let written = spec.properties.iter().filter(|property| property.role.is_example());
    let written = written.map(|it| (Example::Written(it.formula), it.role == Role::Allowed));
    let examples =
        Vec::from_iter(written.chain(recorded.iter().map(|it| (Example::Recorded(&it.0), it.1))));
    if examples.is_empty() {
        return Err(Unranked::NoExamples);
    }
    let is_binding = |it: &(usize, &Property)| matches!(it.1.role, Role::Assume | Role::Require);
    let properties = Vec::from_iter(spec.properties.iter().enumerate().filter(is_binding));
    let whole = Vec::from_iter(properties.iter().map(|(_, property)| property.formula));
    let (started, mut runs) = (Instant::now(), Vec::new());
    let judge = Judge { spec, formulas: &spec.formulas, options };
    for (example, is_good) in &examples {
        let is_allowed = judge.allows(&whole, example)?;
        let (has_failed, mut touched, mut alone) =
            (is_allowed != *is_good, BTreeSet::new(), BTreeSet::new());
        // With several properties against it, no one change helps: each is then judged alone.
        let mut against = BTreeSet::new();
        for (place, &formula) in whole.iter().enumerate().filter(|_| !is_allowed) {
            against.extend((!judge.allows(&[formula], example)?).then_some(place));
        }
        for (place, &(index, property)) in properties.iter().enumerate() {
            let is_against = has_failed && against.contains(&place);
            let others_allow = against.iter().all(|&other| other == place);
            let written = property.occurrences.iter().filter(|it| it.origin == Origin::Written);
            for span in BTreeSet::from_iter(written.map(|it| it.span)) {
                if let Some(time) = options.time.filter(|&time| started.elapsed() > time) {
                    return Err(Unranked::Undecided(Limit::Time(time)));
                }
                let (mut formulas, mut conjuncts) = (spec.formulas.clone(), whole.clone());
                for value in [Some(true), Some(false), None] {
                    conjuncts[place] = changed(&mut formulas, property, span, value);
                    let judge = Judge { spec, formulas: &formulas, options };
                    let is_now_allowed = match example {
                        _ if !others_allow => false,
                        // It is complete, so what the others say of it stands.
                        Example::Recorded(_) => judge.allows(&[conjuncts[place]], example)?,
                        Example::Written(_) => judge.allows(&conjuncts, example)?,
                    };
                    if is_now_allowed != is_allowed {
                        touched.insert(Subformula { property: index, span });
                        break;
                    } else if is_against
                        && touched.is_empty()
                        && judge.allows(&[conjuncts[place]], example)?
                    {
                        alone.insert(Subformula { property: index, span });
                    }
                }
            }
        }
        let touched = if touched.is_empty() { alone } else { touched };
        runs.push(Run { has_failed, touched, critical: None });
    }
    Ok((rank(&runs, metric, |&it| it), runs.iter().map(|run| run.has_failed).collect()))
}

/// The property with `value` at `span`, or else with what is there negated.
fn changed(
    formulas: &mut Formulas,
    property: &Property,
    span: Span,
    value: Option<bool>,
) -> Formula {
    let mut built: Vec<Formula> = Vec::new();
    for occurrence in &property.occurrences {
        let mut operands = occurrence.operands.into_iter().flatten().map(|it| built[it as usize]);
        let node = formulas[occurrence.formula].map_operands(|own| operands.next().unwrap_or(own));
        let own = formulas.add(node);
        let is_it = occurrence.origin == Origin::Written && occurrence.span == span;
        built.push(if is_it {
            formulas.add(value.map_or(Node::Not(own), Node::Const))
        } else {
            own
        });
    }
    built.pop().unwrap_or(property.formula)
}

struct Judge<'a> {
    spec: &'a Spec,
    formulas: &'a Formulas,
    options: &'a Options,
}

impl Judge<'_> {
    fn allows(&self, conjuncts: &[Formula], example: &Example<'_>) -> Result<bool, Unranked> {
        let (formulas, logic) = (self.formulas, self.spec.logic);
        let steps = match *example {
            Example::Written(steps) => steps,
            Example::Recorded(trace) => return Ok(self.passes(conjuncts, trace)),
        };
        let conjuncts = &[conjuncts, &[steps]].concat();
        match solver::solve(Query { formulas, conjuncts, logic }, self.options).verdict {
            Verdict::Unknown(undecided) => Err(Unranked::Undecided(undecided.limit)),
            verdict => Ok(matches!(verdict, Verdict::Sat(_))),
        }
    }

    fn passes(&self, conjuncts: &[Formula], trace: &Trace) -> bool {
        let required = conjuncts.iter().map(|&formula| (String::new(), formula, Span::default()));
        let (spec, arena) =
            (Spec::of_formulas("", self.formulas.clone(), self.spec.logic, required), Arena::new());
        let compiled = compile(&spec, &SpecFile::default(), MAX_TRANSITIONS, &arena);
        let (mut run, mut interpreter) =
            (monitor::Run::new(compiled.definition, 0), Interpreter::new(&compiled));
        let mut memory = vec![0; compiled.definition.memory];
        let signals = self.formulas.support(conjuncts);
        let is_unbroken = (0..trace.steps()).all(|step| {
            signals.iter().for_each(|&id| run.levels()[id.index()] = trace.level(id, step));
            let letters = interpreter.letters(run.levels(), step == 0, &mut memory);
            run.step(letters, 0) != monitor::Verdict::Violated
        });
        is_unbroken && run.report(false).is_ok()
    }
}
