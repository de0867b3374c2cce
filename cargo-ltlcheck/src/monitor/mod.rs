//! `monitor`: recorded traces against a spec's assumptions and requirements.

mod recorded;
mod signals;
mod steps;
mod verdicts;
mod violations;
mod written;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ltl_core::compile::{Arena, Compiled, MAX_TRANSITIONS, SpecFile, compile, compile_whole};
use ltl_core::formula::{Formulas, Logic};
use ltl_core::spec::{Role, Span, Spec};
use ltl_core::syntax::{Scope, Syntax};
pub use recorded::traces;
pub use signals::{taps, truth};
pub use steps::{Judge, Stepper};
use verdicts::Verdicts;
pub use verdicts::write_stretch;
use violations::Violations;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::logs::{self, Fields, LogFlags, Read};
use crate::source::{Source, has_extension};
use crate::status::Status;
use crate::{lines, load};

#[derive(clap::Args)]
pub struct Args {
    /// A spec: its path, its name, `package::Name`, or an `.mltl` file with one formula a line
    spec: String,
    /// Logs in CSV, JSON Lines or VCD, or one trace a line in `*.trace`; `-` is standard input
    #[arg(value_name = "TRACE", default_value = "-")]
    traces: Vec<PathBuf>,
    /// Print whether each property holds from each step on, as `NAME:LAST,T` for a stretch of steps
    #[arg(long, conflicts_with_all = ["by", "demand_triggers"])]
    each_step: bool,
    /// The logs stop early, so an open obligation does not fail them
    #[arg(long)]
    cut_short: bool,
    /// Fail unless every trigger fires in each log
    #[arg(long)]
    demand_triggers: bool,
    #[command(flatten)]
    logs: LogFlags,
}

/// What is the same for every log.
struct Context<'a> {
    args: &'a Args,
    spec: &'a Spec,
    source: &'a Arc<Source>,
    compiled: &'a Compiled<'a>,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let (spec, source) = if has_extension(Path::new(&args.spec), &["mltl"]) {
        formula_lines(Source::read(Path::new(&args.spec))?)?
    } else {
        load::spec(&args.spec).map(|loaded| (loaded.spec, loaded.source))?
    };
    let (arena, sources) = (Arena::new(), SpecFile::new(&source.name, &source.text));
    let compiled = match args.each_step {
        true => compile_whole(&spec, &sources, &arena),
        false => compile(&spec, &sources, MAX_TRANSITIONS, &arena),
    };
    if compiled.definition.clauses.is_empty() {
        let message = format!("`{}` has no assumption or requirement to monitor", args.spec);
        return Err(Diagnostic::bad_input(message).into());
    }
    let context = Context { args, spec: &spec, source: &source, compiled: &compiled };
    for path in &args.traces {
        let log = logs::name(path);
        console.begin(&log, &source.name);
        if lines::is_trace_file(path) {
            written::check(&context, path, console)
                .err()
                .iter()
                .flatten()
                .for_each(|error| console.report(error));
            continue;
        }
        let read = if args.each_step {
            if args.traces.len() > 1 && !console.is_json() {
                console.result(|| format!("# {log}"), Default::default);
            }
            context.read(path, Verdicts::new(&context, &log, console), drop)
        } else {
            context.read(path, Violations::new(&context, &log, console), Violations::conclude)
        };
        match read {
            Ok(absent) => absent.iter().for_each(|signal| {
                let warning =
                    Diagnostic::new(Status::Clean, format!("{log} never gives `{signal}` a value"));
                console.report(&warning.help("check the name of its field".to_owned()));
            }),
            Err(mistake) => console.report(&mistake.diagnostic(&log)),
        }
    }
    Ok(())
}

impl Context<'_> {
    /// Gives the signals that never had a value.
    fn read<J: Judge>(&self, path: &Path, judge: J, conclude: fn(J)) -> Read<Vec<String>> {
        let (mut fields, definition, flags) =
            (Fields::default(), self.compiled.definition, &self.args.logs);
        let taps = taps(self.spec, definition, &mut fields);
        let mut stepper = Stepper::new(judge, &taps, definition.signals.len(), flags, &mut fields);
        logs::read(path, flags, &mut fields, &mut stepper).inspect_err(|_| stepper.judge.idle())?;
        let absent = stepper.finish(self.args.cut_short)?;
        conclude(stepper.judge);
        Ok(absent)
    }

    /// A message that points at the assumption or requirement with this index.
    fn at(&self, clause: usize, status: Status, message: String) -> Diagnostic {
        let mut clauses = self
            .spec
            .properties
            .iter()
            .filter(|it| matches!(it.role, Role::Assume | Role::Require));
        let span = clauses.nth(clause).map(|property| property.span).unwrap_or_default();
        Diagnostic::new(status, message).within(self.source).label(span.range(), "", true)
    }
}

/// The formulas of an `.mltl` file, named by their numbers from 0 as in R2U2.
fn formula_lines(source: Arc<Source>) -> Result<(Spec, Arc<Source>), Vec<Diagnostic>> {
    let (mut formulas, mut scope, mut required) =
        (Formulas::new(), Scope::new(Logic::Ltlf), Vec::new());
    let texts = source.text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
    for line in texts.map(str::trim).filter(|line| !line.is_empty()) {
        let start = line.as_ptr().addr() - source.text.as_ptr().addr();
        let formula = scope
            .formula(&mut formulas, line, Syntax::Mltl)
            .map_err(|errors| lines::placed(&source, line, &errors))?;
        required.push((required.len().to_string(), formula, Span::from(start..start + line.len())));
    }
    let name = source.path.file_stem().unwrap_or_default().to_string_lossy();
    Ok((Spec::of_formulas(&name, formulas, Logic::Ltlf, required), source))
}
