//! `simulate`: a trace that meets the user's constraints, or the constraints that clash.

mod clash;
mod output;

use std::path::PathBuf;

use ltl_core::simulation::{self, Constraint, Outcome, Request, Shape};
use ltl_core::spec::{Property, Role, Spec};

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::{Declarations, Limits, SPEC};
use crate::inquiry::cut_short;
use crate::load::{self, Loaded};
use crate::source::Source;
use crate::status::Status;
use crate::{draw, files, findings, typed};
use clash::clash;
use output::{Format, Shown};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true))]
#[command(group = clap::ArgGroup::new("constraints").multiple(true).conflicts_with("representative"))]
pub struct Args {
    #[arg(help = SPEC, group = "input", conflicts_with = "Declarations")]
    spec: Option<String>,
    /// One formula, instead of a spec; it is the requirement `formula`
    #[arg(short, long, group = "input")]
    formula: Option<String>,
    #[command(flatten)]
    declared: Declarations,
    /// Show a few traces on which each subformula matters, and the vacuous ways to satisfy it
    #[arg(long)]
    representative: bool,

    /// Satisfy just these, not every assumption and requirement
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "Properties")]
    only: Vec<String>,
    /// Satisfy these too: assertions, scenarios or example traces
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "Properties")]
    satisfy: Vec<String>,
    /// Make these fail
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Properties",
        group = "constraints"
    )]
    violate: Vec<String>,
    /// Leave these out
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Properties",
        group = "constraints"
    )]
    without: Vec<String>,

    /// A formula holds at a step, as in `2:request & mode == idle`
    #[arg(long, value_name = "STEP:FORMULA", value_parser = at_step, help_heading = "Constraints", group = "constraints")]
    at: Vec<(u32, String)>,
    /// The trace completes this one, as in `request; !grant; cycle{!request}`
    #[arg(long, value_name = "TRACE", help_heading = "Constraints", group = "constraints")]
    trace: Option<String>,
    /// A formula holds at every step
    #[arg(long, value_name = "FORMULA", help_heading = "Constraints", group = "constraints")]
    always: Vec<String>,
    /// A formula holds at no step
    #[arg(long, value_name = "FORMULA", help_heading = "Constraints", group = "constraints")]
    never: Vec<String>,
    /// A formula holds at least once
    #[arg(long, value_name = "FORMULA", help_heading = "Constraints", group = "constraints")]
    once: Vec<String>,
    /// The trace has this many steps, a loop counting once
    #[arg(long, value_name = "N", help_heading = "Constraints", group = "constraints")]
    steps: Option<u32>,
    /// Its loop starts at this step
    #[arg(long = "loop", value_name = "STEP", requires = "steps", help_heading = "Constraints")]
    loop_start: Option<u32>,

    /// Show each subformula of these properties [default: those that are satisfied or violated]
    #[arg(long, value_name = "NAME", value_delimiter = ',', num_args = 0.., require_equals = true, help_heading = "Output")]
    tree: Option<Vec<String>>,
    /// Count how often each row is true, is false and changes
    #[arg(long, help_heading = "Output")]
    coverage: bool,
    /// What to write [default: by the extension of `--output`, else text]
    #[arg(long, help_heading = "Output")]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

fn at_step(text: &str) -> Result<(u32, String), &'static str> {
    let read =
        |(step, formula): (&str, &str)| Some((step.trim().parse().ok()?, formula.to_owned()));
    text.split_once(':')
        .and_then(read)
        .ok_or("expected a step, `:` and a formula, such as `2:request`")
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    args.output.iter().try_for_each(|path| files::may_replace(path))?;
    let mut loaded = match &args.formula {
        Some(formula) => lone(formula, &args.declared)?,
        None => load::spec(args.spec.as_deref().unwrap_or_default())?,
    };
    let chosen = chosen(args, &loaded.spec)?;
    let opened = match &args.tree {
        Some(names) if names.is_empty() => chosen.iter().map(|&(property, _)| property).collect(),
        Some(names) => typed::properties(&loaded.spec, names)?,
        None => typed::properties(&loaded.spec, &args.violate)?,
    };
    if args.representative {
        return representatives(args, &loaded, &chosen, &opened, console);
    }

    let own = chosen.iter().map(|&(at, holds)| {
        let name = &loaded.spec.properties[at].name;
        (
            Constraint::Property(at, holds),
            if holds { name.clone() } else { format!("--violate {name}") },
        )
    });
    let mut all: Vec<_> = own.collect();
    all.extend(constraints(args, &mut loaded.spec)?);
    let request = Request { constraints: all.iter().map(|it| it.0).collect(), near: None };
    let simulation = simulation::simulate(&loaded.spec, &request, &args.limits.budget());
    simulation.bugs.iter().for_each(|bug| console.report(&findings::bug(bug)));
    match simulation.outcome {
        Outcome::Trace(trace) => {
            let shown = Shown::new(
                &loaded,
                String::new(),
                trace,
                &draw::signals(&loaded.spec.formulas),
                &opened,
            )?;
            Ok(output::emit(args, &loaded.spec, &[shown], console)?)
        }
        Outcome::Clash { constraints, is_minimal, nearest } => {
            let members: Vec<_> = constraints.iter().map(|&at| all[at].clone()).collect();
            Err(clash(&loaded, &members, is_minimal, nearest)?.into())
        }
        Outcome::Unknown(limit) => Err(cut_short(limit, false).into()),
    }
}

fn lone(formula: &str, declared: &Declarations) -> Result<Loaded, Vec<Diagnostic>> {
    let source = Source::new("<formula>", formula.to_owned());
    let in_formula = |errors: Vec<_>| Diagnostic::from_syntax(&source, &errors);
    let mut spec = Spec::from_toml("formula", "").map_err(in_formula)?;
    spec.logic = declared.logic.unwrap_or_default();
    (spec.formulas, spec.scope) = declared.scope(spec.logic)?;
    let property = spec.read_property("formula", Role::Require, formula).map_err(in_formula)?;
    spec.properties.push(property);
    Ok(Loaded { spec, source, extent: 0..formula.len() })
}

/// The properties that count, each with whether it is to hold.
fn chosen(args: &Args, spec: &Spec) -> Result<Vec<(usize, bool)>, Diagnostic> {
    let is_premise =
        |it: &Property| args.only.is_empty() && matches!(it.role, Role::Assume | Role::Require);
    let mut wanted: Vec<Option<bool>> =
        spec.properties.iter().map(|it| is_premise(it).then_some(true)).collect();
    let flags = [
        (&args.only, Some(true)),
        (&args.satisfy, Some(true)),
        (&args.violate, Some(false)),
        (&args.without, None),
    ];
    let mut given = std::collections::HashMap::new();
    for (names, wish) in flags {
        for at in typed::properties(spec, names)? {
            let Property { name, role, .. } = &spec.properties[at];
            if given.insert(at, wish).is_some_and(|earlier| earlier != wish) {
                return Err(Diagnostic::bad_input(format!(
                    "the flags ask for two things of `{name}`"
                )));
            } else if role.is_example() && wish == Some(false) {
                return Err(Diagnostic::bad_input(format!(
                    "`{name}` is a trace, which cannot be violated"
                )));
            }
            wanted[at] = wish;
        }
    }
    Ok(wanted.into_iter().enumerate().filter_map(|(at, wish)| Some((at, wish?))).collect())
}

/// Each with the flag that it came from.
fn constraints(args: &Args, spec: &mut Spec) -> Result<Vec<(Constraint, String)>, Vec<Diagnostic>> {
    let mut read =
        |flag, role, text: &str| typed::further(spec, flag, role, text).map(|it| it.formula);
    let mut all = Vec::new();
    for (step, text) in &args.at {
        all.push((
            Constraint::At(*step, read("--at", Role::Possible, text)?),
            format!("--at {step}:{text}"),
        ));
    }
    if let Some(text) = &args.trace {
        all.push((
            Constraint::At(0, read("--trace", Role::Allowed, text)?),
            format!("--trace {text}"),
        ));
    }
    for (flag, texts, truth) in [("--always", &args.always, true), ("--never", &args.never, false)]
    {
        for text in texts {
            all.push((
                Constraint::Always(read(flag, Role::Possible, text)?, truth),
                format!("{flag} {text}"),
            ));
        }
    }
    for text in &args.once {
        all.push((
            Constraint::Once(read("--once", Role::Possible, text)?),
            format!("--once {text}"),
        ));
    }
    if let Some(steps) = args.steps {
        if args.loop_start.is_some() && spec.logic != ltl_core::formula::Logic::Ltl {
            return Err(Diagnostic::bad_input("a finite trace has no loop").into());
        }
        let bad = || Diagnostic::bad_input("`--steps` is at least 1, and `--loop` is less than it");
        let shape = Shape::new(steps, args.loop_start).ok_or_else(bad)?;
        let cycle = args.loop_start.map(|start| format!(" --loop {start}")).unwrap_or_default();
        all.push((Constraint::Shape(shape), format!("--steps {steps}{cycle}")));
    }
    Ok(all)
}

fn representatives(
    args: &Args,
    loaded: &Loaded,
    chosen: &[(usize, bool)],
    opened: &[usize],
    console: &mut Console,
) -> Result<(), Vec<Diagnostic>> {
    let spec = &loaded.spec;
    let properties: Vec<usize> = chosen.iter().map(|&(property, _)| property).collect();
    let found = simulation::representatives(spec, &properties, &args.limits.budget());
    found.bugs.iter().for_each(|bug| console.report(&findings::bug(bug)));
    if found.traces.is_empty() && found.limit.is_none() {
        let error = Diagnostic::new(
            Status::Denied,
            "no trace of the spec has anything to show of these properties",
        );
        return Err(error
            .help("`cargo ltlcheck` says whether the spec is consistent".to_owned())
            .into());
    }
    let show = |it: simulation::Representative| {
        Shown::new(loaded, it.caption(spec), it.trace, &it.signals, opened)
    };
    output::emit(
        args,
        spec,
        &found.traces.into_iter().map(show).collect::<Result<Vec<_>, _>>()?,
        console,
    )?;
    for (property, part) in found.idle {
        let (name, part) =
            (&spec.properties[property].name, ltl_core::syntax::print(&spec.formulas, part));
        console.report(&Diagnostic::new(
            Status::Clean,
            format!("in `{name}`, a `{part}` matters on no trace"),
        ));
    }
    found.limit.map_or(Ok(()), |limit| Err(cut_short(limit, false).into()))
}
