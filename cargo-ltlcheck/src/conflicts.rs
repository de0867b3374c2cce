//! `conflicts`: the situations in which a consistent spec cannot be met.

use std::num::NonZeroUsize;

use ltl_core::assurance::waveform;
use ltl_core::chart::listed;
use ltl_core::conflicts::{Conflict, Error, Kind, conflicts};
use ltl_core::formula::{Formulas, Side};
use ltl_core::syntax::{print, print_parenthesised, print_trace};
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::draw;
use crate::flags::{Limits, SPEC};
use crate::inquiry::{cut_short, inquire};
use crate::load::{self, Loaded};
use crate::status::Status;
use crate::words::{count, indented, names};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = SPEC)]
    spec: String,
    /// Show at most this many conditions
    #[arg(long, value_name = "N", default_value = "10")]
    limit: NonZeroUsize,
    /// Which traces the search samples
    #[arg(long, default_value = "0")]
    seed: u64,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    inquire(&args.limits, console, |inquiry, console| {
        let loaded = load::spec(&args.spec)?;
        let report =
            conflicts(&loaded.spec, args.seed, inquiry).map_err(|it| failure(it, &loaded))?;
        let shown = &report.conflicts[..report.conflicts.len().min(args.limit.get())];
        for (at, conflict) in shown.iter().enumerate() {
            show(at + 1, conflict, &report.formulas, &loaded, console);
        }
        report.limit.iter().for_each(|&limit| console.report(&cut_short(limit, !shown.is_empty())));
        let mut text = count(report.conflicts.len(), "boundary condition", "boundary conditions");
        text.extend(
            (shown.len() < report.conflicts.len())
                .then(|| format!("; `--limit` shows more than {}", shown.len())),
        );
        text.extend(shown.is_empty().then_some("; the search is no proof that there is none"));
        console.summary("Found", &text, || json!({"reason": "summary", "conflicts": report.conflicts.len(), "shown": shown.len()}));
        Ok(())
    })
}

pub fn failure(error: Error, loaded: &Loaded) -> Diagnostic {
    let failure = |status| Diagnostic::new(status, error.to_string()).within(&loaded.source);
    match error {
        Error::Inconsistent => failure(Status::Denied).help(
            "`cargo ltlcheck` names the properties that clash, and `repair` proposes changes"
                .to_owned(),
        ),
        Error::Undecided(_) => failure(Status::Undecided),
        _ => failure(Status::BadInput),
    }
}

pub fn takes_sides(formulas: &Formulas) -> bool {
    formulas.signals().any(|(_, signal)| signal.side == Side::Input)
}

fn show(
    rank: usize,
    conflict: &Conflict,
    formulas: &Formulas,
    loaded: &Loaded,
    console: &mut Console,
) {
    let Loaded { spec, source, .. } = loaded;
    let Conflict { condition, requirements, kind, over_inputs, trace } = conflict;
    let names = names(spec, requirements);
    let human = || {
        let all = listed(&names);
        let mut lines = vec![match (kind, names.len()) {
            (Kind::Clash, 2) => format!("Then {all} cannot both be met."),
            (Kind::Clash, _) => format!("Then {all} cannot all be met."),
            (Kind::Obstacle, _) => format!("Then the assumptions keep {all} from being met."),
            (Kind::Violation, _) => format!("This is just a way to violate {all}."),
        }];
        lines[0] += match over_inputs {
            true => " The inputs alone bring it about.",
            false if takes_sides(formulas) => " It takes more than the inputs to bring it about.",
            false => "",
        };
        for property in requirements.iter().map(|&it| &spec.properties[it]) {
            let written = source.text.get(property.span.range()).unwrap_or_default();
            lines.push(indented(&format!("{}: {written}", property.name)));
        }
        let involved =
            requirements.iter().map(|&it| spec.properties[it].formula).chain([*condition]);
        let drawn = waveform(formulas, trace, &formulas.support(&involved.collect::<Vec<_>>()));
        lines.push(format!(
            "It happens here, and {} fails:\n{}",
            listed(&names[names.len() - 1..]),
            indented(&drawn)
        ));
        format!("{rank}. {}\n{}\n\n", print(formulas, *condition), indented(&lines.join("\n")))
    };
    console.result(human, || {
        let kind = match kind {
            Kind::Clash => "clash",
            Kind::Obstacle => "obstacle",
            Kind::Violation => "violation",
        };
        json!({
            "reason": "conflict", "condition": print_parenthesised(formulas, *condition), "properties": names,
            "spec": spec.name, "rank": rank, "kind": kind, "over_inputs": over_inputs,
            "trace": print_trace(formulas, trace, &draw::signals(formulas)),
        })
    });
}
