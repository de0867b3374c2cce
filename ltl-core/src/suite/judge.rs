//! Tests one row.

use super::instance::Instance;
use super::{Case, Detail, Suite};
use crate::assurance::waveform;
use crate::batch::Batch;
use crate::covering::Row;
use crate::evaluate::holds;
use crate::formula::{Formula, Formulas, SignalId, Value};
use crate::inquiry::Inquiry;
use crate::solver::{Limit, Options};
use crate::syntax::{Diagnostic, Scope, Syntax, is_helper, print, print_signal, print_trace};
use crate::trace::Trace;

/// A row, and how it did.
#[derive(Clone, Debug)]
pub struct Tested {
    /// A value for each slot.
    pub row: Row,
    /// How many traces it was run on.
    pub traces: usize,
    /// The first thing that is wrong with it.
    pub fault: Option<Box<Fault>>,
    /// Its formula, if it has a fault.
    pub formula: Option<String>,
    pub(super) snapshot: String,
}

impl Tested {
    /// Whether it fails, unless that was not decided.
    pub fn fails(&self) -> Option<bool> {
        (!matches!(self.fault.as_deref(), Some(Fault::Undecided(_))))
            .then_some(self.fault.is_some())
    }
}

/// What is wrong with a row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// A template does not give a formula or trace.
    Unreadable {
        /// Which template.
        what: String,
        /// What it gave, into which the errors point.
        text: String,
        /// Why that cannot be read.
        errors: Vec<Diagnostic>,
    },
    /// The formula does not come back from being printed and parsed.
    Reprinted,
    /// It has the wrong verdict on a trace.
    Mismatch(Mismatch),
    /// It never holds.
    Unsatisfiable,
    /// It never fails.
    Valid,
    /// A check ran out of budget.
    Undecided(Limit),
}

/// A trace on which the evaluator has confirmed that a formula is wrong.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// What the trace is an example of.
    pub name: String,
    /// Whether the formula should hold on it.
    pub expected: bool,
    /// The pattern or reference formula that says so.
    pub meaning: Option<String>,
    /// The trace, as text that reads back.
    pub trace: String,
    /// The trace, drawn.
    pub waveform: String,
}

impl Suite {
    pub(super) fn test(&self, row: &[usize], inquiry: &Inquiry) -> Tested {
        let mut tested = Tested {
            row: row.to_vec(),
            traces: 0,
            fault: None,
            formula: None,
            snapshot: String::new(),
        };
        let late = inquiry.expired().map_or(Ok(()), |limit| Err(Fault::Undecided(limit)));
        let outcome = late.and_then(|()| self.instance(row, true)).and_then(|mut instance| {
            let text = print(&instance.formulas, instance.formula);
            tested.traces = instance.cases.len() + instance.examples.len();
            if let Some(detail) = self.snapshot {
                tested.snapshot = self.describe(row, &instance, &text, detail);
            }
            self.judge(&mut instance, &text, inquiry).inspect_err(|_| tested.formula = Some(text))
        });
        Tested { fault: outcome.err().map(Box::new), ..tested }
    }

    fn judge(&self, instance: &mut Instance, text: &str, inquiry: &Inquiry) -> Result<(), Fault> {
        let (formulas, formula) = (&mut instance.formulas, instance.formula);
        if Scope::of(formulas, self.logic).formula(formulas, text, Syntax::Native) != Ok(formula) {
            return Err(Fault::Reprinted);
        }
        let negation = formulas.not(formula);
        let meaning = instance.meaning.as_ref().map(|&(_, it)| (it, formulas.not(it)));
        let Instance { formulas, cases, examples, .. } = &*instance;
        let gives = |case: &Case, verdict| holds(formulas, formula, &case.trace) == Ok(verdict);
        let witness = |conjuncts: &[Formula]| {
            inquiry.witness(formulas, self.logic, conjuncts).map_err(Fault::Undecided)
        };

        let traces: Vec<&Trace> = cases.iter().map(|case| &case.trace).collect();
        let verdicts =
            Batch::new(formulas, &[formula], &traces).map(|it| it.verdicts(formulas, formula));
        let agrees =
            |at, case: &Case| verdicts.as_ref().is_ok_and(|it| it.has(at) == case.accepted);
        let wrong =
            cases.iter().enumerate().find(|&(at, it)| !agrees(at, it) && !gives(it, it.accepted));
        if let Some((_, case)) = wrong {
            return Err(match gives(case, !case.accepted) {
                true => instance.mismatch(&case.name, case.accepted, &case.trace),
                false => Fault::Undecided(Limit::Memory(Options::default().memory)),
            });
        }
        for example in examples {
            let trace = match (example.allowed, witness(&[formula, example.completions])?) {
                (true, None) => witness(&[example.completions])?.or_else(|| Some(Trace::new())),
                (false, found) => found,
                (true, Some(_)) => None,
            };
            if let Some(trace) = trace {
                return Err(instance.mismatch(&example.name, example.allowed, &trace));
            }
        }
        for (verdict, goal, fault) in
            [(true, formula, Fault::Unsatisfiable), (false, negation, Fault::Valid)]
        {
            let shown = cases.iter().any(|case| case.accepted == verdict && gives(case, verdict));
            if !shown && witness(&[goal])?.is_none() {
                return Err(fault);
            }
        }
        if let Some((meant, not_meant)) =
            meaning.filter(|&(meant, _)| self.prove && meant != formula)
        {
            for (expected, conjuncts) in [(true, [meant, negation]), (false, [not_meant, formula])]
            {
                if let Some(trace) = witness(&conjuncts)? {
                    return Err(instance.mismatch("found by the solver", expected, &trace));
                }
            }
        }
        Ok(())
    }

    /// The row's part of the snapshot.
    fn describe(
        &self,
        row: &[usize],
        instance: &Instance,
        formula: &str,
        detail: Detail,
    ) -> String {
        let Instance { formulas, cases, .. } = instance;
        let mut lines = vec![format!("## {}", self.space.label(row.iter().copied().enumerate()))];
        lines.extend(instance.meaning.iter().map(|(text, _)| format!("meaning  {}", text.trim())));
        lines.push(format!("formula  {formula}"));
        let verdict = |accepted| if accepted { "accepts" } else { "rejects" };
        let signals = instance.signals();
        for accepted in [true, false] {
            let mut alike = cases.iter().filter(|case| case.accepted == accepted);
            let shown = alike.by_ref().take(if detail == Detail::All { usize::MAX } else { 1 });
            lines.extend(shown.map(|Case { name, trace, .. }| {
                format!("{}  {name}: {}", verdict(accepted), sketch(formulas, trace, &signals))
            }));
            let more = alike.count();
            lines.extend((more > 0).then(|| format!("{}  {more} more", verdict(accepted))));
        }
        for example in &instance.examples {
            lines.push(format!(
                "{}  {}: {}",
                verdict(example.allowed),
                example.name,
                example.text.trim()
            ));
        }
        lines.join("\n").replace('\r', "")
    }
}

impl Instance {
    fn signals(&self) -> Vec<SignalId> {
        self.formulas.signals().filter(|(_, it)| !is_helper(it)).map(|(id, _)| id).collect()
    }

    fn mismatch(&self, name: &str, expected: bool, trace: &Trace) -> Fault {
        let signals = self.signals();
        Fault::Mismatch(Mismatch {
            name: name.to_owned(),
            expected,
            meaning: self.meaning.as_ref().map(|(text, _)| text.trim().to_owned()),
            trace: print_trace(&self.formulas, trace, &signals),
            waveform: waveform(&self.formulas, trace, &signals),
        })
    }
}

/// A short trace on one line, without the signals that are false.
fn sketch(formulas: &Formulas, trace: &Trace, signals: &[SignalId]) -> String {
    let step = |step: u64| {
        let values = signals.iter().filter_map(|&id| match trace.value(formulas, id, step)? {
            Value::Bool(truth) => truth.then(|| print_signal(&formulas[id])),
            value => Some(format!("{}={value}", print_signal(&formulas[id]))),
        });
        let values = values.reduce(|all, value| all + " " + &value).unwrap_or("-".to_owned());
        if trace.loop_start() == Some(step) { format!("cycle{{{values}") } else { values }
    };
    let steps: Vec<String> = (0..trace.steps()).map(step).collect();
    steps.join("; ") + if trace.loop_start().is_some() { "}" } else { "" }
}
