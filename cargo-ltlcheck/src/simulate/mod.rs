//! `simulate`: a trace that meets the user's constraints, or the constraints that clash.

mod output;

use std::path::PathBuf;

use ltl_core::assurance::UnknownName;
use ltl_core::simulation::{self, Constraint, Outcome, Request, Shape};
use ltl_core::spec::{Property, Role, Spec};
use ltl_core::trace::Trace;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::Limits;
use crate::load::{self, Loaded};
use crate::source::Source;
use crate::status::Status;
use crate::{draw, findings, report};
use output::{Format, Shown};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true))]
#[command(group = clap::ArgGroup::new("constraints").multiple(true).conflicts_with("representative"))]
pub struct Args {
    /// A spec: a path, `package::Name` or a name
    #[arg(group = "input")]
    spec: Option<String>,
    /// One formula, instead of a spec; it is the requirement `formula`
    #[arg(short, long, group = "input")]
    formula: Option<String>,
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
    /// [default: by the extension of `--output`, else text]
    #[arg(long, help_heading = "Output")]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Limits")]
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
    args.output.iter().try_for_each(|path| report::may_replace(path))?;
    let mut loaded = match &args.formula {
        Some(formula) => lone(formula)?,
        None => load::spec(args.spec.as_deref().unwrap_or_default())?,
    };
    let chosen = chosen(args, &loaded.spec)?;
    let opened = match &args.tree {
        Some(names) if names.is_empty() => chosen.iter().map(|&(property, _)| property).collect(),
        Some(names) => named(&loaded.spec, names)?,
        None => named(&loaded.spec, &args.violate)?,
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
        Outcome::Unknown(limit) => Err(undecided(limit).into()),
    }
}

fn lone(formula: &str) -> Result<Loaded, Vec<Diagnostic>> {
    let source = Source::new("<formula>", formula.to_owned());
    let spec = Spec::from_toml("formula", "").and_then(|mut spec| {
        let property = spec.read_property("formula", Role::Require, formula)?;
        spec.properties.push(property);
        Ok(spec)
    });
    let spec = spec.map_err(|errors| Diagnostic::from_syntax(&source, &errors))?;
    Ok(Loaded { spec, source, extent: 0..formula.len() })
}

fn named(spec: &Spec, names: &[String]) -> Result<Vec<usize>, Diagnostic> {
    let known = || spec.properties.iter().map(|property| &*property.name);
    let find = |name: &String| {
        let unknown =
            || Diagnostic::bad_input(UnknownName::new("property", name, known()).to_string());
        known().position(|it| it == name).ok_or_else(unknown)
    };
    names.iter().map(find).collect()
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
        for at in named(spec, names)? {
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
        |flag, role, text: &str| read_further(spec, flag, role, text).map(|it| it.formula);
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

/// Reads a formula or trace about `spec`. A name that the spec lacks is a slip, not a new signal.
pub fn read_further(
    spec: &mut Spec,
    name: &str,
    role: Role,
    text: &str,
) -> Result<Property, Vec<Diagnostic>> {
    let (source, mut scratch) = (Source::new(name, text.to_owned()), spec.clone());
    let property = scratch
        .read_property(name, role, text)
        .map_err(|it| Diagnostic::from_syntax(&source, &it))?;
    let names = |spec: &Spec| {
        Vec::from_iter(
            draw::signals(&spec.formulas).into_iter().map(|it| spec.formulas[it].to_string()),
        )
    };
    let known = names(spec);
    if let Some(new) = names(&scratch).get(known.len()) {
        let error = UnknownName::new("signal", new, known.iter().map(String::as_str));
        return Err(Diagnostic::bad_input(error.to_string())
            .within(&source)
            .label(0..text.len(), "", true)
            .into());
    }
    *spec = scratch;
    Ok(property)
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
    found.limit.map_or(Ok(()), |limit| Err(undecided(limit).into()))
}

fn undecided(limit: ltl_core::solver::Limit) -> Diagnostic {
    Diagnostic::new(Status::Undecided, format!("the search did not finish: {limit}"))
}

fn clash(
    loaded: &Loaded,
    members: &[(Constraint, String)],
    is_minimal: bool,
    nearest: Option<Trace>,
) -> Result<Diagnostic, Diagnostic> {
    let spec = &loaded.spec;
    let (mut properties, mut flags) = (Vec::new(), Vec::new());
    for (constraint, name) in members {
        match *constraint {
            Constraint::Property(property, _) => properties.push(property),
            _ => flags.push(name.clone()),
        }
    }
    let listed: Vec<_> = members.iter().map(|(_, name)| format!("`{name}`")).collect();
    let together = if members.len() > 1 { "all of " } else { "" };
    let mut error =
        Diagnostic::new(Status::Denied, format!("no trace meets {together}{}", listed.join(", ")))
            .within(&loaded.source)
            .field("reason", "clash")
            .field(
                "properties",
                Vec::from_iter(properties.iter().map(|&at| &*spec.properties[at].name)),
            )
            .field("constraints", flags)
            .field("is_minimal", is_minimal);
    for &property in &properties {
        error = error.label(spec.properties[property].span.range(), "", true);
    }
    if members.len() > 1 {
        error = error.note(match is_minimal {
            true => "without any one of these, the others can be met",
            false => "the budget ran out, so some of these may not be needed",
        });
    }
    if let Some(trace) = nearest {
        let signals = draw::signals(&spec.formulas);
        let verdicts =
            Shown::new(loaded, String::new(), trace.clone(), &[], &properties)?.tree.verdicts;
        let is_unmet = |it: &&simulation::Verdict| {
            members
                .iter()
                .any(|member| member.0 == Constraint::Property(it.property, it.failure.is_some()))
        };
        let unmet: Vec<usize> = verdicts.iter().filter(is_unmet).map(|it| it.property).collect();
        let shown =
            Shown::new(loaded, "this trace comes close:".to_owned(), trace, &signals, &unmet)?;
        error = error.note(shown.text(spec, false));
    }
    Ok(error)
}
