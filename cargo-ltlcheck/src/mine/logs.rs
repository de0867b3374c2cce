//! Reads logs twice: once to make up declarations, and then under those exactly as `monitor` does.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use ltl_core::chart::listed;
use ltl_core::compile::{Arena, SpecFile, compile};
use ltl_core::formula::SignalId;
use ltl_core::spec::Spec;
use ltl_core::trace::Trace;

use super::survey::Survey;
use super::{Labelled, Recording};
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::logs::{self, Field, Fields, LogFlags};
use crate::monitor::{Judge, Stepper, taps};
use crate::source::{Source, cannot_read};
use crate::spec_file::key;
use crate::status::Status;

/// A log that can be read again, what messages call it, and whether its traces are bad.
struct Log<'a> {
    path: &'a Path,
    copy: Option<tempfile::NamedTempFile>,
    name: String,
    is_bad: bool,
}

impl<'a> Log<'a> {
    fn open(&(path, is_bad): &Labelled<'a>) -> Result<Self, Diagnostic> {
        let name = logs::name(path);
        let spool = || {
            let mut copy = tempfile::NamedTempFile::new()?;
            match path.to_str() {
                Some("-") => io::copy(&mut io::stdin(), &mut copy)?,
                _ => io::copy(&mut std::fs::File::open(path)?, &mut copy)?,
            };
            io::Result::Ok(copy)
        };
        let copy =
            (!path.is_file()).then(spool).transpose().map_err(|error| cannot_read(&name, error))?;
        Ok(Self { path, copy, name, is_bad })
    }

    fn path(&self) -> &Path {
        self.copy.as_ref().map_or(self.path, |copy| copy.path())
    }
}

pub fn read(
    files: &[Labelled<'_>],
    only: &[String],
    flags: &LogFlags,
    console: &mut Console,
) -> Result<Recording, Vec<Diagnostic>> {
    let logs = files.iter().map(Log::open).collect::<Result<Vec<_>, _>>()?;
    let (names, declarations): (Vec<String>, Vec<String>) =
        declarations(&logs, only, flags, console)?.into_iter().unzip();
    let entries =
        names.iter().zip(&declarations).map(|(name, value)| format!("{} = {value}\n", key(name)));
    let text =
        entries.fold("logic = \"ltlf\"\n[signals]\n".to_owned(), |text, entry| text + &entry);
    let spec = Spec::from_toml("mined", &text).map_err(|errors| {
        Diagnostic::from_syntax(&Source::new("<the logs' fields>", text.clone()), &errors)
    })?;

    let (arena, sources) = (Arena::new(), SpecFile::new("", &text));
    let definition = compile(&spec, &sources, 0, &arena).definition;
    let signals: Vec<SignalId> = spec.formulas.signals().map(|(id, _)| id).collect();
    let mut recording =
        Recording { formulas: spec.formulas.clone(), declarations, ..Recording::default() };
    for log in &logs {
        let mut fields = Fields::default();
        let taps = taps(&spec, definition, &mut fields);
        let recorder = Recorder { log, signals: &signals, recording: &mut recording };
        let mut stepper = Stepper::new(recorder, &taps, signals.len(), flags, &mut fields);
        let read = logs::read(log.path(), flags, &mut fields, &mut stepper)
            .and_then(|()| stepper.finish(false));
        read.map_err(|mistake| mistake.diagnostic(&log.name))?;
    }
    Ok(recording)
}

/// Each signal's name and declaration. What was left out or taken for granted is reported.
fn declarations(
    logs: &[Log<'_>],
    only: &[String],
    flags: &LogFlags,
    console: &mut Console,
) -> Result<Vec<(String, String)>, Diagnostic> {
    let mut fields = if only.is_empty() { Fields::open() } else { Fields::default() };
    let mut survey = Survey::default();
    let not_signals: Vec<&String> = flags.by.iter().chain(&flags.time).collect();
    for name in only.iter().chain(not_signals.iter().copied()) {
        fields.add(Field { name: name.clone(), ..Field::default() });
    }
    for log in logs {
        logs::read(log.path(), flags, &mut fields, &mut survey)
            .map_err(|it| it.diagnostic(&log.name))?;
    }
    let mut taken: BTreeSet<String> = fields.list.iter().map(|it| it.name.clone()).collect();
    let (mut found, mut sparse) = (Vec::new(), Vec::new());
    for (Field { name, .. }, column) in fields.list.iter().zip(survey.columns) {
        let is_clock = flags
            .clock
            .as_ref()
            .is_some_and(|clock| format!(".{name}").ends_with(&format!(".{clock}")));
        if not_signals.contains(&name) || is_clock {
            continue;
        }
        if let Some((text, line)) = column.stray() {
            let message = format!(
                "the field `{name}` has numbers, but {} at line {line}, so all its values are taken as texts",
                logs::quoted(text)
            );
            let help = "numbers have a decimal point and no thousands separator; an unknown one is left blank";
            console.report(&Diagnostic::new(Status::Clean, message).help(help.to_owned()));
        }
        let has_gaps = column.has_gaps(survey.records);
        match column.signals(
            name,
            [logs.len() as u64, survey.records],
            flags.time.is_some(),
            &mut taken,
        ) {
            Ok(signals) => {
                found.extend(signals);
                sparse.extend(has_gaps.then_some(&**name));
            }
            Err(why) => console.report(&Diagnostic::new(
                Status::Clean,
                format!("the field `{name}` is left out: {why}"),
            )),
        }
    }
    if !sparse.is_empty() {
        let warning = Diagnostic::new(
            Status::Clean,
            format!("some records have no value for {}", listed(&sparse)),
        );
        console.report(&warning.note("a number keeps its last value there, and anything else is false, as the spec's `[signals]` say"));
    }
    match survey.records {
        0 => Err(Diagnostic::bad_input("the logs have no records")),
        _ if found.is_empty() => {
            Err(Diagnostic::bad_input("the logs have no field that can be a signal"))
        }
        _ => Ok(found),
    }
}

struct Recorder<'a> {
    log: &'a Log<'a>,
    signals: &'a [SignalId],
    recording: &'a mut Recording,
}

impl Judge for Recorder<'_> {
    /// Its name, itself, and its latest levels.
    type Trace = (String, Trace, Vec<u64>);

    fn start(&mut self, key: Option<&str>) -> Self::Trace {
        let log = &self.log.name;
        let name = key.map_or(log.clone(), |key| format!("{} of {log}", logs::quoted(key)));
        (name, Trace::new(), vec![0; self.signals.len()])
    }

    fn step(&mut self, (_, trace, latest): &mut Self::Trace, levels: &[u64], _: u64, count: u64) {
        for ((&signal, latest), &level) in self.signals.iter().zip(latest).zip(levels) {
            if std::mem::replace(latest, level) != level {
                trace.set(signal, level);
            }
        }
        trace.push(count);
    }

    fn finish(&mut self, (name, trace, _): Self::Trace) {
        self.recording.push(self.log.is_bad, name, trace);
    }
}
