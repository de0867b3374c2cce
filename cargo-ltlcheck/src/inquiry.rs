//! What the commands that put many queries to the solver share.

use ltl_core::inquiry::Inquiry;
use ltl_core::solver::Limit;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::Limits;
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

/// A search ran out of time: a warning if it `has_results`, and otherwise undecided.
pub fn cut_short(limit: Limit, has_results: bool) -> Diagnostic {
    let status = if has_results { Status::Clean } else { Status::Undecided };
    Diagnostic::new(status, format!("the search was cut short: {limit}"))
        .help("`--timeout SECS` gives it longer".to_owned())
}
