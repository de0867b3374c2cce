//! What a run comes to, and how a failure reads.

use std::fmt::{self, Write};
use std::ops::Range;

use super::Ending;
use super::definition::{Clause, Definition, Values};

/// What a finished run comes to. It prints as the reason why it fails.
#[derive(Clone)]
pub struct Report<'a> {
    /// The spec's name.
    pub spec: &'a str,
    /// How many steps were taken.
    pub steps: u64,
    /// Why the run could not be judged to its end: it had no step, or a value outside its type.
    pub error: Option<String>,
    /// The first failure of each assumption and requirement that has one, in order.
    pub faults: Vec<Fault<'a>>,
    /// Every assumption and requirement.
    pub standings: Vec<Standing<'a>>,
    /// Whether a trigger that never fired fails the run.
    pub demands_triggers: bool,
}

/// How one assumption or requirement fared.
#[derive(Clone, Debug)]
pub struct Standing<'a> {
    /// Which.
    pub clause: &'a Clause<'a>,
    /// How it ended.
    pub ending: Ending,
    /// Its triggers that never fired.
    pub unfired: Vec<&'a str>,
}

/// A failure of one assumption or requirement.
#[derive(Clone, Debug)]
pub struct Fault<'a> {
    /// Which.
    pub clause: &'a Clause<'a>,
    /// Its index in [`Report::standings`].
    pub index: usize,
    /// How it failed.
    pub cause: Cause,
    /// The earlier step that raised the obligation, if there is one.
    pub raised: Option<Moment>,
    /// The subformula at fault. With none, no one part failed, but no continuation could meet all.
    pub subformula: Option<&'a str>,
    /// Whether it is a requirement, and an assumption had failed by then.
    pub is_excused: bool,
    /// Its signals over the last steps.
    pub waveform: String,
}

/// How an assumption or requirement failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// From this step on, no continuation could meet it.
    Violated(Moment),
    /// The run ended with an obligation unmet.
    Open {
        /// How long the run was.
        steps: u64,
    },
}

/// One step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Its number, from 0.
    pub step: u64,
    /// The source line that took it, or the line of the log.
    pub place: String,
}

impl<'a> Report<'a> {
    /// Whether the run passes.
    pub fn is_ok(&self) -> bool {
        self.error.is_none()
            && self.faults.is_empty()
            && !(self.demands_triggers && self.unfired().next().is_some())
    }

    /// The triggers that never fired, each after the name of its assumption or requirement.
    pub fn unfired(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.standings.iter().flat_map(|standing| {
            standing.unfired.iter().map(|&trigger| (standing.clause.name, trigger))
        })
    }

    /// How the assumption or requirement of this name ended.
    pub fn ending(&self, name: &str) -> Option<Ending> {
        self.standings
            .iter()
            .find(|standing| standing.clause.name == name)
            .map(|standing| standing.ending)
    }
}

impl Fault<'_> {
    /// What happened, in one line.
    pub fn headline(&self) -> String {
        let kind = if self.clause.is_assumption { "assumption" } else { "requirement" };
        let name = self.clause.name;
        match &self.cause {
            Cause::Violated(moment) => {
                format!("{kind} `{name}` is violated at step {}", moment.step)
            }
            Cause::Open { steps } => {
                format!("{kind} `{name}` is still open when the run ends, after step {}", steps - 1)
            }
        }
    }

    /// The lines that explain it, each with its label.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let at = |moment: &Moment| format!("step {}, at {}", moment.step, moment.place);
        let mut lines = vec![("formula", self.clause.source.to_owned())];
        lines.extend(self.clause.text.map(|text| ("text", text.to_owned())));
        lines.push(("written", self.clause.place.to_owned()));
        lines.push((
            "at fault",
            self.subformula.unwrap_or("the whole: no continuation could meet it").to_owned(),
        ));
        lines.extend(self.raised.as_ref().map(|moment| ("raised", at(moment))));
        if let Cause::Violated(moment) = &self.cause {
            lines.push(("broken", at(moment)));
        }
        lines
    }
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.headline())?;
        for (label, line) in self.details() {
            writeln!(out, "  {:9} {line}", format!("{label}:"))?;
        }
        self.waveform.lines().try_for_each(|line| write!(out, "\n    {line}"))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (excused, faults): (Vec<_>, Vec<_>) =
            self.faults.iter().partition(|fault| fault.is_excused);
        let outcome = match faults.first() {
            Some(first) if first.clause.is_assumption => {
                "was not tested: the test broke an assumption"
            }
            _ if self.is_ok() => "holds",
            _ => "fails",
        };
        write!(out, "spec `{}` {outcome}", self.spec)?;
        faults.iter().try_for_each(|fault| write!(out, "\n\n{fault}"))?;
        for fault in excused {
            write!(out, "\n\nnote: {}, but an assumption had failed by then", fault.headline())?;
        }
        if faults.iter().any(|fault| matches!(fault.cause, Cause::Open { .. })) {
            out.write_str(
                "\n\nhelp: if the run is meant to stop early, call `cut_short()` on the monitor",
            )?;
        }
        self.error.iter().try_for_each(|error| write!(out, "\n\n{error}"))?;
        for (name, trigger) in self.unfired().filter(|_| self.demands_triggers || self.is_ok()) {
            write!(out, "\nthe trigger `{trigger}` of `{name}` never fired")?;
        }
        Ok(())
    }
}

/// The same as [`Display`](fmt::Display), which is what `unwrap` and `?` in a test should show.
impl fmt::Debug for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Report<'_> {}

/// Draws `signals` over a few `steps`.
pub(super) fn waveform(
    definition: &Definition<'_>,
    signals: &[u32],
    steps: Range<u64>,
    level: impl Fn(u64, usize) -> u64,
) -> String {
    const MOST_ROWS: usize = 24;
    let mut rows =
        vec![("step", Vec::from_iter(steps.clone().map(|step| step.to_string())), false)];
    for &index in signals.iter().take(MOST_ROWS) {
        let signal = &definition.signals[index as usize];
        let is_bool = matches!(signal.values, Values::Bool);
        let cell = |step| match level(step, index as usize) {
            level if is_bool => ["▁", "▆"][usize::from(level == 1)].to_owned(),
            level => signal.values.show(level).to_string(),
        };
        rows.push((signal.name, steps.clone().map(cell).collect(), is_bool));
    }
    let margin = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0) + 2;
    let width =
        rows.iter().flat_map(|row| &row.1).fold(3, |width, cell| cell.chars().count().max(width))
            + 1;
    let mut lines = Vec::from_iter(rows.iter().map(|(name, cells, is_bool)| {
        let mut line = format!("{name:margin$}");
        for cell in cells {
            let _ = write!(line, "{:width$}", cell.repeat(if *is_bool { width } else { 1 }));
        }
        line.trim_end().to_owned()
    }));
    if signals.len() > MOST_ROWS {
        lines.push(format!("and {} more signals", signals.len() - MOST_ROWS));
    }
    lines.join("\n")
}
