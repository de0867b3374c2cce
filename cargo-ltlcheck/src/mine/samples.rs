//! Traces that are not logs: lines in the language's own notation, and samples in JSON.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use ltl_core::formula::{Domain, Formulas, Logic, Signal, SignalId};
use ltl_core::syntax::{Scope, is_helper, print_domain};
use ltl_core::trace::Trace;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Labelled, Recording};
use crate::diagnostic::Diagnostic;
use crate::lines;
use crate::source::{self, Source, cannot_read, has_extension};
use crate::spec_file::quoted;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Log,
    Lines,
    Json,
}

/// `None` if the files are logs.
pub fn read(
    files: &[Labelled<'_>],
    signals: &[String],
) -> Result<Option<Recording>, Vec<Diagnostic>> {
    let kinds = files.iter().map(|(path, _)| kind(path)).collect::<Result<Vec<_>, _>>()?;
    if let Some(other) = kinds.iter().position(|&kind| kind != kinds[0]) {
        let [first, other] = [0, other].map(|at| source::display(files[at].0));
        let message = format!(
            "`{first}` and `{other}` are of different kinds: give only logs, only `.trace` files or only JSON samples"
        );
        return Err(Diagnostic::bad_input(message).into());
    }
    if !signals.is_empty() && kinds[0] != Kind::Lines {
        return Err(Diagnostic::bad_input(
            "`--signal` is for `.trace` files; other traces show their own types",
        )
        .into());
    }
    let sources = || {
        files
            .iter()
            .map(|&(path, is_bad)| Ok((Source::read(path)?, is_bad)))
            .collect::<Result<Vec<_>, Diagnostic>>()
    };
    let mut recording = match kinds[0] {
        Kind::Log => return Ok(None),
        Kind::Lines => from_lines(&sources()?, signals)?,
        Kind::Json => from_json(&sources()?)?,
    };
    let signals = || recording.formulas.signals().map(|(_, signal)| signal);
    let mut lasts = BTreeMap::new();
    for (name, index) in signals().filter_map(|it| Some((&it.name, it.index?))) {
        lasts.entry(name).and_modify(|last| *last = index.max(*last)).or_insert(index);
    }
    let declare = |signal: &Signal| {
        let length = lasts.get(&signal.name);
        let array = length.map_or(String::new(), |last| format!("[{}]", last + 1));
        quoted(&(print_domain(&signal.domain) + &array))
    };
    recording.declarations = signals().map(declare).collect();
    Ok(Some(recording))
}

fn kind(path: &Path) -> Result<Kind, Diagnostic> {
    if !path.is_file() || has_extension(path, &["csv", "tsv", "jsonl", "ndjson", "vcd"]) {
        return Ok(Kind::Log);
    }
    let mut start = Vec::new();
    let opened = File::open(path)
        .and_then(|mut file| file.by_ref().take(1 << 16).read_to_end(&mut start).map(|_| file));
    let rest = opened.map_err(|error| cannot_read(&source::display(path), error))?;
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
    let mut objects = serde_json::Deserializer::from_reader(start.chain(BufReader::new(rest)))
        .into_iter::<BTreeMap<String, IgnoredAny>>();
    Ok(match objects.next() {
        Some(Ok(keys)) if keys.contains_key("traces") || keys.contains_key("atoms") => Kind::Json,
        Some(Ok(_)) => Kind::Log,
        _ if lines::is_trace_file(path) || has_cycle(&String::from_utf8_lossy(start)) => {
            Kind::Lines
        }
        _ => Kind::Log,
    })
}

fn has_cycle(text: &str) -> bool {
    text.split("cycle").skip(1).any(|rest| rest.trim_start().starts_with('{'))
}

fn from_lines(
    sources: &[(Arc<Source>, bool)],
    signals: &[String],
) -> Result<Recording, Vec<Diagnostic>> {
    let all = || {
        sources.iter().flat_map(|(source, is_bad)| {
            lines::traces(source).into_iter().map(move |line| (source, *is_bad, line))
        })
    };
    let logic = if all().any(|(.., (_, line))| has_cycle(line)) { Logic::Ltl } else { Logic::Ltlf };
    // A complete trace has every signal, so the signals are all found first.
    let (mut named, mut scope) = (Formulas::new(), Scope::new(logic));
    for signal in signals {
        let source = Source::new("--signal", signal.clone());
        scope.declare(&mut named, signal).map_err(|it| Diagnostic::from_syntax(&source, &it))?;
    }
    for (source, _, (_, line)) in all() {
        scope.trace(&mut named, line).map_err(|errors| lines::placed(source, line, &errors))?;
    }
    let mut recording = Recording { declares_all: true, ..Recording::default() };
    for (_, signal) in named.signals().filter(|(_, signal)| !is_helper(signal)) {
        recording.formulas.declare(signal.clone());
    }
    let mut scope = Scope::of(&recording.formulas, logic);
    for (source, is_bad, (name, line)) in all() {
        let trace = scope
            .complete_trace(&mut recording.formulas, line)
            .map_err(|errors| lines::placed(source, line, &errors))?;
        recording.push(is_bad, name, trace);
    }
    Ok(recording)
}

#[derive(Deserialize)]
struct Sample {
    /// A list, where steps are digits.
    #[serde(default)]
    atoms: serde_json::Value,
    #[serde(default)]
    traces: Vec<Written>,
    #[serde(default)]
    positive: Vec<Written>,
    #[serde(default)]
    negative: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a trace: `{\"steps\": [\"01\", …]}`, or a list of each step's true atoms"
)]
enum Written {
    Digits { steps: Vec<String>, r#loop: Option<u64> },
    Names(Vec<Vec<String>>),
}

fn from_json(sources: &[(Arc<Source>, bool)]) -> Result<Recording, Diagnostic> {
    let (mut recording, mut ids) = (Recording::default(), BTreeMap::<String, SignalId>::new());
    for (source, is_bad) in sources {
        let sample: Sample =
            serde_json::from_str(&source.text).map_err(|error| cannot_read(&source.name, error))?;
        let atoms: Vec<&str> =
            sample.atoms.as_array().into_iter().flatten().filter_map(|it| it.as_str()).collect();
        let lists = [
            ("traces", &sample.traces, *is_bad),
            ("positive", &sample.positive, *is_bad),
            ("negative", &sample.negative, true),
        ];
        for (list, traces, is_bad) in lists {
            for (at, written) in traces.iter().enumerate() {
                let name = format!("{}:{list}[{at}]", source.name);
                let signal = |name: &str| match ids.get(name) {
                    Some(&known) => Ok(known),
                    None if !super::survey::is_nameable(name) => {
                        Err(format!("{} cannot be a signal's name", quoted(name)))
                    }
                    None => Ok(*ids
                        .entry(name.to_owned())
                        .or_insert(recording.formulas.declare(Signal::new(name, Domain::Bool)))),
                };
                let trace = written
                    .trace(&atoms, signal)
                    .map_err(|why| Diagnostic::bad_input(format!("{name}: {why}")))?;
                recording.push(is_bad, name, trace);
            }
        }
    }
    Ok(recording)
}

impl Written {
    fn trace(
        &self,
        atoms: &[&str],
        mut signal: impl FnMut(&str) -> Result<SignalId, String>,
    ) -> Result<Trace, String> {
        let mut trace = Trace::new();
        match self {
            Self::Digits { steps, r#loop } => {
                let signals =
                    atoms.iter().map(|atom| signal(atom)).collect::<Result<Vec<_>, _>>()?;
                for step in steps {
                    if step.len() != signals.len()
                        || step.contains(|digit| !matches!(digit, '0' | '1'))
                    {
                        return Err(format!(
                            "the step {} is not a 0 or 1 for each of the {} `atoms`",
                            quoted(step),
                            atoms.len()
                        ));
                    }
                    signals
                        .iter()
                        .zip(step.bytes())
                        .for_each(|(&it, digit)| trace.set(it, u64::from(digit - b'0')));
                    trace.push(1);
                }
                r#loop.iter().for_each(|&start| trace.loop_back_to(start));
            }
            Self::Names(steps) => {
                for step in steps {
                    let signals =
                        step.iter().map(|atom| signal(atom)).collect::<Result<Vec<_>, _>>()?;
                    signals.iter().for_each(|&it| trace.set(it, 1));
                    trace.push(1);
                    signals.iter().for_each(|&it| trace.set(it, 0));
                }
            }
        }
        match trace.loop_start() {
            _ if trace.steps() == 0 => Err("it has no steps".to_owned()),
            Some(start) if start >= trace.steps() => {
                Err(format!("it has no step {start} to loop back to"))
            }
            _ => Ok(trace),
        }
    }
}
