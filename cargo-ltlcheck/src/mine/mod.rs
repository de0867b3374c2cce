//! `mine`: a first spec from recorded traces, or the formula that tells good ones from bad.

mod logs;
mod samples;
mod survey;
mod written;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ltl_core::explain::in_english;
use ltl_core::formula::Formulas;
use ltl_core::inquiry::Inquiry;
use ltl_core::mining::{self, Effort, Options, Separator, Template};
use ltl_core::spec::Role;
use ltl_core::syntax::{print, print_parenthesised};
use ltl_core::trace::Trace;
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::{Limits, share};
use crate::inquiry::{cut_short, inquire};
use crate::load;
use crate::logs::LogFlags;
use crate::source::{Source, has_extension};
use crate::words::count;
use written::{Entry, spec_file};

#[derive(clap::Args)]
pub struct Args {
    /// Logs in CSV, JSON Lines or VCD, `.trace` files of one trace a line, or JSON samples; `-` is
    /// standard input
    #[arg(value_name = "TRACE", required_unless_present = "good")]
    traces: Vec<PathBuf>,
    /// A shape to look for instead of the catalogue's, such as `G(a -> F b)`
    #[arg(short, long = "template", value_name = "FORMULA", conflicts_with = "bad")]
    template: Vec<String>,
    /// A file of such shapes, one a line, or a spec whose assumptions and requirements are the shapes
    #[arg(long, value_name = "FILE", conflicts_with = "bad")]
    templates: Option<String>,
    /// How many signals a pattern of the catalogue can have [default: 3 for up to 12 propositions, else 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=3))]
    #[arg(conflicts_with_all = ["template", "templates", "bad"])]
    arity: Option<u8>,
    /// The least share of its occasions on which a property must hold
    #[arg(long, value_name = "SHARE", default_value = "1", value_parser = share, conflicts_with = "bad")]
    confidence: f64,
    /// Propose at most this many properties
    #[arg(long, value_name = "N", default_value = "40")]
    limit: NonZeroUsize,
    /// Which random traces stand for chance
    #[arg(long, default_value = "0")]
    seed: u64,
    /// Read only these fields of the logs
    #[arg(long = "field", value_name = "FIELD", value_delimiter = ',')]
    fields: Vec<String>,
    /// Declare a signal of a `.trace` file, as in `speed=0..=200`
    #[arg(long = "signal", value_name = "NAME=TYPE")]
    signals: Vec<String>,
    #[command(flatten)]
    limits: Limits,
    /// The same as TRACE
    #[arg(long, value_name = "TRACE", num_args = 1.., help_heading = "Separating")]
    good: Vec<PathBuf>,
    /// Find the smallest formula that fails on these traces and holds on the others
    #[arg(long, value_name = "TRACE", num_args = 1.., help_heading = "Separating")]
    bad: Vec<PathBuf>,
    /// The share of the traces that the formula may get wrong
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share, help_heading = "Separating")]
    tolerance: f64,
    /// Search until the formula is proved smallest, or time runs out
    #[arg(long, help_heading = "Separating")]
    prove: bool,
    /// Leave out a JSON sample's negative traces, and propose properties of the rest
    #[arg(long, conflicts_with = "bad", help_heading = "Separating")]
    only_good: bool,
    #[command(flatten)]
    logs: LogFlags,
}

/// Traces over one set of signals.
#[derive(Default)]
struct Recording {
    formulas: Formulas,
    /// By signal: the value that declares it in a spec file.
    declarations: Vec<String>,
    /// Whether the traces can be read only under a spec that has every signal.
    declares_all: bool,
    /// The good ones and the bad ones, each with what messages call it.
    traces: [Vec<Trace>; 2],
    names: [Vec<String>; 2],
}

/// A file, and whether its traces are bad.
type Labelled<'a> = (&'a PathBuf, bool);

impl Recording {
    fn push(&mut self, is_bad: bool, name: String, trace: Trace) {
        self.traces[usize::from(is_bad)].push(trace);
        self.names[usize::from(is_bad)].push(name);
    }

    fn failure(&self, error: mining::Error) -> Diagnostic {
        let mining::Error::Inseparable(good, bad) = error else {
            return Diagnostic::bad_input(error.to_string());
        };
        let (good, bad) = (&self.names[0][good], &self.names[1][bad]);
        Diagnostic::bad_input(format!(
            "the good trace {good} and the bad trace {bad} cannot be told apart"
        ))
        .help("`--tolerance SHARE` lets some labels be wrong".to_owned())
    }
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    keep_freed_pages();
    let templates = templates(args)?;
    let good = args.traces.iter().chain(&args.good).map(|path| (path, false));
    let files: Vec<Labelled<'_>> = good.chain(args.bad.iter().map(|path| (path, true))).collect();
    if let Some((spec, _)) = files.iter().find(|it| has_extension(it.0, &["toml"])) {
        let error = Diagnostic::bad_input(format!("`{}` is a spec, not a trace", spec.display()));
        return Err(error
            .help(
                "`--templates SPEC` takes a spec's properties as the shapes to look for".to_owned(),
            )
            .into());
    }
    let mut recording = match samples::read(&files, &args.signals)? {
        Some(recording) => recording,
        None => logs::read(&files, &args.fields, &args.logs, console)?,
    };
    let separates = !recording.traces[1].is_empty() && !args.only_good;
    if separates && (!templates.is_empty() || args.confidence < 1.0) {
        let error = Diagnostic::bad_input(
            "templates and `--confidence` are not for separating good traces from bad",
        );
        return Err(error.help("`--only-good` leaves the bad ones out".to_owned()).into());
    }
    if !separates && (args.prove || args.tolerance > 0.0) {
        return Err(Diagnostic::bad_input(
            "`--prove` and `--tolerance` need bad traces, as from `--bad`",
        )
        .into());
    }
    inquire(&args.limits, console, |inquiry, console| match separates {
        true => Ok(separate(args, &mut recording, inquiry, console)?),
        false => Ok(propose(args, templates, &mut recording, inquiry, console)?),
    })
}

/// Mining a long log makes and frees rows of over 128 KiB all the time, and glibc gives each back to
/// the kernel, which doubles the time. Freeing one large block raises its thresholds for that; see
/// `M_MMAP_THRESHOLD` in mallopt(3).
fn keep_freed_pages() {
    if cfg!(target_env = "gnu") {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    }
}

fn templates(args: &Args) -> Result<Vec<Template>, Vec<Diagnostic>> {
    let mut texts: Vec<(String, String)> =
        args.template.iter().map(|it| ("--template".to_owned(), it.clone())).collect();
    match &args.templates {
        Some(spec) if spec.ends_with(".toml") || spec.contains("::") => {
            let spec = load::spec(spec)?.spec;
            let shapes =
                spec.properties.iter().filter(|it| matches!(it.role, Role::Assume | Role::Require));
            texts.extend(shapes.map(|it| {
                (format!("{}.{}", spec.name, it.name), print(&spec.formulas, it.formula))
            }));
        }
        Some(path) => {
            let source = Source::read(path.as_ref())?;
            texts.extend(crate::lines::lines(&source).map(|(name, line)| (name, line.to_owned())));
        }
        None => {}
    }
    if let Some(file) = args.templates.as_ref().filter(|_| texts.is_empty()) {
        return Err(Diagnostic::bad_input(format!("`{file}` has no template")).into());
    }
    let read = |(name, text): (String, String)| {
        Template::read(&text)
            .map_err(|errors| Diagnostic::from_syntax(&Source::new(name, text), &errors))
    };
    texts.into_iter().map(read).collect()
}

fn propose(
    args: &Args,
    templates: Vec<Template>,
    recording: &mut Recording,
    inquiry: &Inquiry,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let Args { confidence, seed, .. } = *args;
    let (arity, limit) = (args.arity.map(usize::from), args.limit.get());
    let options = Options { templates, arity, confidence, limit, seed, ..Options::default() };
    let report = mining::mine(&mut recording.formulas, &recording.traces[0], &options, inquiry);
    let report = report.map_err(|error| recording.failure(error))?;

    let entries = report.proposals.iter().map(|it| {
        let mut remark = format!("Support {}", it.support);
        remark.extend(
            (it.exceptions > 0)
                .then(|| format!(", with {}", count(it.exceptions, "exception", "exceptions"))),
        );
        remark += &format!("; {:.0} bits against chance.", it.surprise);
        Entry { formula: it.formula, text: &it.text, english: &it.english, remark }
    });
    console.result(
        || spec_file(recording, entries.collect()),
        || json!({"reason": "signals", "signals": written::types(recording)}),
    );
    for (at, it) in report.proposals.iter().enumerate() {
        console.result(String::new, || {
            json!({
                "reason": "mined", "formula": print_parenthesised(&recording.formulas, it.formula), "rank": at + 1,
                "written": it.text, "english": it.english, "support": it.support, "exceptions": it.exceptions,
                "surprise": it.surprise,
            })
        });
    }
    report
        .limit
        .iter()
        .for_each(|&limit| console.report(&cut_short(limit, !report.proposals.is_empty())));
    let mining::Report { instances, holding, telling, .. } = report;
    let mut text = format!(
        "{}: of {instances} instances {holding} hold, and {telling} neither vacuously nor by chance",
        count(report.proposals.len(), "property", "properties"),
    );
    text.extend(report.is_full.then_some("; `--limit` left some out"));
    console.summary("Mined", &text, || {
        json!({"reason": "summary", "proposals": report.proposals.len(), "instances": instances, "holding": holding, "telling": telling})
    });
    Ok(())
}

fn separate(
    args: &Args,
    recording: &mut Recording,
    inquiry: &Inquiry,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let (effort, [good, bad]) =
        (if args.prove { Effort::Prove } else { Effort::Brief }, &recording.traces);
    let found =
        mining::separate(&mut recording.formulas, good, bad, args.tolerance, effort, inquiry);
    let Separator { formula, size, lower_bound, wrong } =
        found.map_err(|error| recording.failure(error))?;

    let (formulas, names) = (&recording.formulas, recording.names.concat());
    let wrong: Vec<&str> = wrong.into_iter().map(|at| &*names[at]).collect();
    let (text, english) =
        (print(formulas, formula), in_english(formulas, formula, &[], good[0].logic()).join(" "));
    let standing = match lower_bound == size {
        true => format!("size {size}, which is proved smallest"),
        false => {
            format!("size {size}, which is not proved smallest; none below {lower_bound} will do")
        }
    };
    let remark = format!(
        "Right on {} of {} traces, with {standing}.",
        names.len() - wrong.len(),
        names.len()
    );
    console.result(
        || spec_file(recording, vec![Entry { formula, text: &text, english: &english, remark }]),
        || {
            json!({
                "reason": "mined", "formula": print_parenthesised(formulas, formula), "written": text, "english": english,
                "size": size, "proved_smallest": lower_bound == size, "lower_bound": lower_bound, "wrong": wrong,
            })
        },
    );
    let mut text =
        format!("{} good and {} bad traces by a formula of {standing}", good.len(), bad.len());
    text.extend((lower_bound < size && !args.prove).then_some("; `--prove` searches on"));
    text.extend(wrong.iter().map(|name| format!("\n{:13}it is wrong on {name}", "")));
    console.summary(
        "Separated",
        &text,
        || json!({"reason": "summary", "good": good.len(), "bad": bad.len()}),
    );
    Ok(())
}
