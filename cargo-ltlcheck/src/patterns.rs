//! `patterns list`: the rows of a covering array.

use std::path::PathBuf;

use ltl_core::assurance::UnknownName;
use ltl_core::covering::MAX_STRENGTH;
use ltl_core::patterns::{Kind, MAX_TIMES, Scope, Slot};
use ltl_core::suite::{MAX_PROPOSITIONS, Selection, Suite};
use ltl_core::syntax::print_parenthesised;
use serde_json::{Map, Value, json};

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::source::Source;
use crate::suites;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the rows of a covering array, for the catalogue or for a suite
    List(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// A suite file to list instead of the catalogue
    #[arg(conflicts_with_all = ["patterns", "scopes", "propositions"])]
    suite: Option<PathBuf>,
    /// Such as `response` or `"existence within 3"` [default: the six that take no number]
    #[arg(long = "pattern", value_name = "PATTERN", value_delimiter = ',', value_parser = kind)]
    patterns: Vec<Kind>,
    /// global, before, after, between or until [default: all]
    #[arg(long = "scope", value_name = "SCOPE", value_delimiter = ',', value_parser = scope)]
    scopes: Vec<Scope>,
    /// Cover every combination of this many slots' values; 6 gives every row [default: 2]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=MAX_STRENGTH as u64))]
    strength: Option<u64>,
    /// How many propositions each composite has
    #[arg(long, value_name = "N", default_value = "3")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_PROPOSITIONS as u64))]
    propositions: u64,
    /// Which array [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// The second array, which shares as few rows as possible with the first
    #[arg(long)]
    second: bool,
}

fn kind(name: &str) -> Result<Kind, String> {
    let known: Vec<String> = Kind::all(2).map(|kind| kind.to_string()).collect();
    match Kind::from_name(&name.replace('-', "_")) {
        Some(Kind::AtMost(times)) if times > MAX_TIMES => {
            Err(ltl_core::patterns::Error::TooManyTimes.to_string())
        }
        found => found.ok_or_else(|| {
            UnknownName::new("pattern", name, known.iter().map(String::as_str)).to_string()
        }),
    }
}

fn scope(name: &str) -> Result<Scope, UnknownName> {
    Scope::from_name(name)
        .ok_or_else(|| UnknownName::new("scope", name, Scope::ALL.map(Scope::name)))
}

pub fn run(Command::List(args): &Command, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let mut suite = match &args.suite {
        Some(path) => suites::read(&Source::read(path)?)?,
        None => {
            let all = Selection::default();
            Suite::of(Selection {
                kinds: distinct_or(&args.patterns, all.kinds),
                scopes: distinct_or(&args.scopes, all.scopes),
                propositions: args.propositions as usize,
                classes: all.classes,
            })
        }
    };
    suite.strength = args.strength.map(|strength| strength as usize).or(suite.strength);
    suite.seed = args.seed.unwrap_or(suite.seed);
    suite.arrays = if args.second { [false, true] } else { suite.arrays };
    let plan = suite.plan().map_err(|error| Diagnostic::bad_input(error.to_string()))?;
    for row in &plan.rows {
        let entries = || row.iter().copied().enumerate();
        let pattern = suite.selection().and_then(|selection| selection.pattern(row));
        let human =
            || pattern.as_ref().map_or_else(|| suite.space.label(entries()), ToString::to_string);
        console.result(human, || {
            let formula = suite.formula(row).map(|(formulas, it)| print_parenthesised(&formulas, it));
            let Some(pattern) = &pattern else {
                let slots = suite.space.names(entries()).map(|(slot, value)| (slot.to_owned(), json!(value)));
                return json!({"reason": "instance", "slots": Map::from_iter(slots), "formula": formula});
            };
            let mut object = json!({
                "reason": "instance", "pattern": pattern.kind().to_string(),
                "scope": pattern.scope().name(), "formula": formula,
            });
            for slot in Slot::ALL {
                let composite = pattern.slot(slot).map(|it| json!({"class": it.class.name(), "atoms": it.atoms}));
                object[slot.name().to_lowercase()] = composite.unwrap_or(Value::Null);
            }
            object
        });
    }
    let ruled_out: Vec<String> =
        plan.ruled_out.into_iter().map(|it| suite.space.label(it)).collect();
    let mut text = format!("{} rows", plan.rows.len());
    text.extend(ruled_out.iter().map(|tuple| format!("\n{:13}no row can have {tuple}", "")));
    console.summary("Listed", &text, || {
        json!({"reason": "summary", "rows": plan.rows.len(), "strength": suite.strength, "ruled_out": ruled_out})
    });
    Ok(())
}

fn distinct_or<T: Copy + PartialEq>(given: &[T], default: Vec<T>) -> Vec<T> {
    let firsts = (0..given.len()).filter(|&at| !given[..at].contains(&given[at]));
    if given.is_empty() { default } else { firsts.map(|at| given[at]).collect() }
}
