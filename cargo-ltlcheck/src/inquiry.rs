//! What the commands that put many queries to the solver share.

use clap::builder::TypedValueParser;
use ltl_core::formula::{Formulas, Logic, SignalId};
use ltl_core::inquiry::Inquiry;
use ltl_core::solver::Limit;
use ltl_core::syntax::is_helper;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::Limits;
use crate::solve::named;
use crate::status::Status;
use crate::{findings, load};

/// Runs `search` within `limits`, and reports the solver's incidents afterwards.
pub fn inquire<T>(
    limits: &Limits,
    console: &mut Console,
    search: impl FnOnce(&Inquiry, &mut Console) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    load::start_threads(limits.jobs)?;
    let inquiry = Inquiry::new(Some(limits.timeout));
    let outcome = search(&inquiry, console);
    inquiry.into_bugs().iter().for_each(|bug| console.report(&findings::bug(bug)));
    outcome
}

/// Each line of `text`, four spaces in.
pub fn indented(text: &str) -> String {
    text.lines()
        .map(|line| format!("    {line}").trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

/// Reads the value of `--logic`.
pub fn logic() -> impl TypedValueParser<Value = Logic> {
    named(&[("ltl", Logic::Ltl), ("ltlf", Logic::Ltlf), ("mltl", Logic::Ltlf)])
}

/// A search ran out of time: a warning if it `has_results`, and otherwise undecided.
pub fn cut_short(limit: Limit, has_results: bool) -> Diagnostic {
    let status = if has_results { Status::Clean } else { Status::Undecided };
    Diagnostic::new(status, format!("the search was cut short: {limit}"))
        .help("`--timeout SECS` gives it longer".to_owned())
}

/// As in "`a`, `b` and `c`".
pub fn listed(names: &[&str]) -> String {
    match names {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [most @ .., last] => format!("`{}` and `{last}`", most.join("`, `")),
    }
}

/// The signals that a trace needs in order to be replayed.
pub fn visible(formulas: &Formulas) -> Vec<SignalId> {
    formulas.signals().filter(|(_, signal)| !is_helper(signal)).map(|(id, _)| id).collect()
}
