//! `realize`: whether any program can meet a spec.

pub mod game;
mod terminal;

use std::path::PathBuf;

use ltl_core::assurance::waveform;
use ltl_core::chart::listed;
use ltl_core::formula::Side;
use ltl_core::realize::{Defeat, Realizer, Rules, Sideless, Unknown, aiger, dot};
use ltl_core::spec::Spec;
use ltl_core::syntax::print_trace;
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::{Limits, SPEC};
use crate::load::{self, Loaded};
use crate::status::Status;
use crate::words::{indented, names};
use crate::{files, findings};

/// What the reasons for `unrealizable` may cost unless they are asked for: about a tenth of a second.
/// Those for `realizable`, which leaves nothing to mend, get a tenth of that.
pub const BRIEF_WORK: u64 = 10_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = SPEC)]
    spec: String,
    /// The system sets its outputs before it sees the inputs of the same step
    #[arg(long)]
    moore: bool,
    /// On finite traces the system, not the environment, says when the trace ends
    #[arg(long)]
    system_ends: bool,
    /// Take the time to find the fewest requirements at fault, or assumptions needed
    #[arg(long)]
    minimal: bool,
    /// Play against the winner, a step at a time
    #[arg(long)]
    play: bool,
    /// Save the winner's strategy as a state diagram
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Save it as a circuit
    #[arg(long, value_name = "FILE")]
    aiger: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let loaded = load::spec(&args.spec)?;
    for path in args.dot.iter().chain(&args.aiger) {
        if files::is_same(path, &loaded.source.path) {
            return Err(Diagnostic::bad_input("the strategy would overwrite the spec").into());
        }
        files::may_replace(path)?;
    }
    let rules = Rules { moore: args.moore, system_ends: args.system_ends };
    let mut realizer = Realizer::new(&loaded.spec, rules, &args.limits.options())
        .map_err(|it| sideless(it, &loaded))?;
    let winner = realizer.decide().inspect_err(|&unknown| {
        console.raise(status(unknown));
        console.result(
            || format!("unknown\n  {unknown}"),
            || json!({"reason": "verdict", "verdict": "unknown", "spec": loaded.spec.name, "limit": unknown.to_string()}),
        );
    });
    let (spec, work) = (&loaded.spec, (!args.minimal).then_some(BRIEF_WORK));
    let wants_strategy = args.play || args.dot.is_some() || args.aiger.is_some();
    let mut strategy = None;
    if winner == Ok(Side::Output) {
        strategy = wants_strategy.then(|| realizer.strategy());
        realizable(realizer.needed_assumptions(work.map(|work| work / 10)), spec, console);
    } else if winner.is_ok() {
        let defeat = realizer.defeat(work);
        unrealizable(&defeat, spec, console);
        strategy = wants_strategy.then(|| defeat.environment.or_else(|_| realizer.strategy()));
    }
    realizer.bugs.iter().for_each(|bug| console.report(&findings::bug(bug).within(&loaded.source)));
    let winner = match strategy {
        None => return Ok(()),
        Some(Ok(winner)) => winner,
        Some(Err(unknown)) => return Err(no_strategy(unknown).into()),
    };
    if let Some(path) = &args.aiger {
        files::write(path, &aiger(&loaded.spec.formulas, &winner))?;
    }
    if let Some(path) = &args.dot {
        let too_large = || {
            Diagnostic::bad_input("the strategy is too large to draw")
                .help("`--aiger` saves any strategy".to_owned())
        };
        files::write(path, &dot(&loaded.spec.formulas, &winner).ok_or_else(too_large)?)?;
    }
    if args.play {
        terminal::play(&loaded.spec.formulas, &winner, console)?;
    }
    Ok(())
}

fn status(unknown: Unknown) -> Status {
    if unknown == Unknown::Refuted { Status::Bug } else { Status::Undecided }
}

pub fn no_strategy(unknown: Unknown) -> Diagnostic {
    Diagnostic::new(status(unknown), format!("there is no strategy to give: {unknown}"))
}

pub fn sideless(Sideless(signal): Sideless, loaded: &Loaded) -> Diagnostic {
    let name = &loaded.spec.formulas[signal];
    Diagnostic::bad_input(format!("`{name}` is neither an input nor an output"))
        .within(&loaded.source)
        .help("declare each signal under `[inputs]` or `[outputs]`, by who chooses it".to_owned())
}

fn hint(is_minimal: bool) -> &'static str {
    if is_minimal { "" } else { "\n  fewer may do; `--minimal` looks for longer" }
}

fn realizable((needed, is_minimal): (Vec<usize>, bool), spec: &Spec, console: &mut Console) {
    let needed = names(spec, &needed);
    let human = || match needed[..] {
        [] => "realizable\n  it needs no assumption".to_owned(),
        _ => format!("realizable\n  it needs {}{}", listed(&needed), hint(is_minimal)),
    };
    console.result(human, || json!({"reason": "verdict", "verdict": "realizable", "assumptions": needed, "minimal": is_minimal}));
}

fn unrealizable(defeat: &Defeat, spec: &Spec, console: &mut Console) {
    let (culprits, play) = (names(spec, &defeat.requirements), defeat.play.as_ref());
    let human = || {
        let play = play.map(|it| {
            format!(
                "\n  {}:\n{}",
                it.caption,
                indented(&waveform(&spec.formulas, &it.trace, &it.signals))
            )
        });
        format!(
            "unrealizable\n  no system can meet {}{}{}",
            listed(&culprits),
            hint(defeat.is_minimal),
            play.unwrap_or_default()
        )
    };
    console.result(human, || {
        json!({
            "reason": "verdict",
            "verdict": "unrealizable",
        "spec": spec.name,
            "properties": culprits,
            "minimal": defeat.is_minimal,
            "trace": play.map(|it| print_trace(&spec.formulas, &it.trace, &it.signals)),
        })
    });
}
