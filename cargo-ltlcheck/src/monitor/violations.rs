//! The usual mode: the first violation of each property as it happens, and what is open at the end.

use std::fmt;

use ltl_core::compile::Interpreter;
use ltl_core::monitor::{Cause, Ending, Fault, Run};
use serde_json::json;

use super::Context;
use super::steps::Judge;
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::logs::quoted;
use crate::status::Status;
use crate::words::count;

/// How many of the further keys for which a property fails are named.
const MAX_NAMED: usize = 10;

#[derive(Clone, Copy)]
pub struct Line(u64);

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

pub struct Trace<'a> {
    key: Option<Box<str>>,
    run: Run<'a, Line>,
    memory: Vec<i128>,
    /// How many of the run's faults have been reported.
    told: usize,
}

/// How one property has fared over a log's traces.
#[derive(Clone, Default)]
struct Tally<'a> {
    failures: usize,
    further_keys: Vec<String>,
    is_inconclusive: bool,
    /// The triggers that have fired in no trace, once one has ended.
    unfired: Option<Vec<&'a str>>,
}

pub struct Violations<'a> {
    context: &'a Context<'a>,
    log: &'a str,
    console: &'a mut Console,
    interpreter: Interpreter<'a>,
    tallies: Vec<Tally<'a>>,
    steps: u64,
    traces: usize,
}

impl<'a> Violations<'a> {
    pub fn new(context: &'a Context<'a>, log: &'a str, console: &'a mut Console) -> Self {
        let tallies = vec![Tally::default(); context.compiled.definition.clauses.len()];
        let interpreter = Interpreter::new(context.compiled);
        Self { context, log, console, interpreter, tallies, steps: 0, traces: 0 }
    }

    /// Until `prev` has caught up with them, steps that are alike have different letters.
    #[cold]
    fn repeat(&mut self, trace: &mut Trace<'a>, levels: &[u64], line: Line, count: u64) {
        for left in (0..count).rev() {
            let before = trace.memory.clone();
            trace.run.levels().copy_from_slice(levels);
            let letters = self.interpreter.letters(levels, false, &mut trace.memory);
            trace.run.step(letters, line);
            if trace.memory == before {
                return trace.run.repeat(letters, line, left);
            }
        }
    }

    #[cold]
    fn tell(&mut self, key: Option<&str>, faults: &[Fault<'_>]) {
        for fault in faults {
            let tally = &mut self.tallies[fault.index];
            tally.failures += 1;
            if tally.failures == 1 || self.console.is_json() {
                self.console.report(&self.diagnostic(key, fault));
            } else {
                self.console.raise(Status::Denied);
                tally
                    .further_keys
                    .extend(key.filter(|_| tally.failures <= MAX_NAMED + 1).map(quoted));
            }
        }
    }

    fn diagnostic(&self, key: Option<&str>, fault: &Fault<'_>) -> Diagnostic {
        let (log, Context { spec, args, .. }) = (self.log, self.context);
        let whose = key
            .zip(args.logs.by.as_ref())
            .map(|(key, field)| format!(", for {field} {}", quoted(key)));
        let message = format!("{}{}", fault.headline(), whose.unwrap_or_default());
        let mut error = self.context.at(
            fault.index,
            if fault.is_excused { Status::Clean } else { Status::Denied },
            message,
        );
        let broken = if let Cause::Violated(moment) = &fault.cause { Some(moment) } else { None };
        error.notes.extend(fault.clause.text.map(str::to_owned));
        error.notes.extend(fault.subformula.map(|subformula| format!("at fault: `{subformula}`")));
        for (label, moment) in [("raised", fault.raised.as_ref()), ("broken", broken)] {
            error.notes.extend(
                moment.map(|it| format!("{label} at step {}, {log}:{}", it.step, it.place)),
            );
            error = error.field(
                label,
                moment.map(|it| json!({"step": it.step, "line": it.place.parse::<u64>().ok()})),
            );
        }
        let remark = match (fault.clause.is_assumption, fault.is_excused) {
            (true, _) => {
                Some("the fault is the environment's, so the log does not test the requirements")
            }
            (_, true) => Some("an assumption had failed by then"),
            _ => None,
        };
        error.notes.extend(remark.map(str::to_owned));
        error
            .note(format!("the last steps of {log}:\n{}", fault.waveform))
            .help(broken.is_none().then(|| "if the log stops early, pass `--cut-short`".to_owned()))
            .field("reason", "violation")
            .field("kind", if broken.is_some() { "violated" } else { "open" })
            .field("spec", &*spec.name)
            .field("property", fault.clause.name)
            .field("assumption", fault.clause.is_assumption)
            .field("subformula", fault.subformula)
            .field("log", log)
            .field("key", key)
    }

    /// Says how the whole log fared.
    pub fn conclude(self) {
        let Self { context, log, console, tallies, steps, traces, .. } = self;
        let clauses = context.compiled.definition.clauses;
        for (index, (clause, tally)) in clauses.iter().zip(&tallies).enumerate() {
            if let Some(last) = tally.further_keys.len().checked_sub(1) {
                let (more, named) = (tally.failures - 1, tally.further_keys.join(", "));
                let others = if more > last + 1 { ", …" } else { "" };
                let message = format!(
                    "`{}` fails for {}: {named}{others}",
                    clause.name,
                    count(more, "more key", "more keys")
                );
                console.report(&Diagnostic::new(Status::Denied, message));
            }
            for trigger in tally.unfired.iter().flatten().filter(|_| tally.failures == 0) {
                let status =
                    if context.args.demand_triggers { Status::Denied } else { Status::Clean };
                let message =
                    format!("the trigger `{trigger}` of `{}` never fired in {log}", clause.name);
                let unfired = context.at(index, status, message).field("reason", "unfired");
                console.report(
                    &unfired
                        .field("property", clause.name)
                        .field("trigger", *trigger)
                        .field("log", log),
                );
            }
        }
        let names = |is_it: fn(&Tally<'_>) -> bool| {
            Vec::from_iter(
                clauses.iter().zip(&tallies).filter(|it| is_it(it.1)).map(|it| it.0.name),
            )
        };
        let (failed, inconclusive) =
            (names(|it| it.failures > 0), names(|it| it.failures == 0 && it.is_inconclusive));
        let held = clauses.len() - failed.len() - inconclusive.len();
        let mut text = format!("{log}: {}", count(steps as usize, "step", "steps"));
        text.extend(
            context
                .args
                .logs
                .by
                .as_ref()
                .map(|_| format!(" in {}", count(traces, "trace", "traces"))),
        );
        text += &format!("; {held} held, {} failed", failed.len());
        text.extend((!inconclusive.is_empty()).then(|| {
            format!(", {} inconclusive ({})", inconclusive.len(), inconclusive.join(", "))
        }));
        console.summary("Finished", &text, || {
            json!({"reason": "summary", "log": log, "steps": steps, "traces": traces, "held": held, "failed": failed, "inconclusive": inconclusive})
        });
    }
}

impl<'a> Judge for Violations<'a> {
    type Trace = Trace<'a>;

    fn start(&mut self, key: Option<&str>) -> Trace<'a> {
        let definition = self.context.compiled.definition;
        let (run, memory) = (Run::new(definition, Line(0)), vec![0; definition.memory]);
        Trace { key: key.map(Box::from), run, memory, told: 0 }
    }

    #[inline]
    fn step(&mut self, trace: &mut Trace<'a>, levels: &[u64], line: u64, count: u64) {
        // A call to `memcpy` would cost more than these few words.
        trace.run.levels().iter_mut().zip(levels).for_each(|(kept, &level)| *kept = level);
        let letters = self.interpreter.letters(levels, trace.run.steps() == 0, &mut trace.memory);
        trace.run.step(letters, Line(line));
        if count > 1 {
            self.repeat(trace, levels, Line(line), count - 1);
        }
        if trace.run.faults().len() > trace.told {
            self.tell(trace.key.as_deref(), &trace.run.faults()[trace.told..]);
            trace.told = trace.run.faults().len();
        }
    }

    fn finish(&mut self, trace: Trace<'a>) {
        let report = trace.run.report(self.context.args.cut_short);
        self.tell(trace.key.as_deref(), &report.faults[trace.told..]);
        (self.steps, self.traces) = (self.steps.saturating_add(report.steps), self.traces + 1);
        for (tally, standing) in self.tallies.iter_mut().zip(report.standings) {
            tally.is_inconclusive |= standing.ending == Ending::Inconclusive;
            let unfired = tally.unfired.get_or_insert_with(|| standing.unfired.clone());
            unfired.retain(|trigger| standing.unfired.contains(trigger));
        }
    }
}
