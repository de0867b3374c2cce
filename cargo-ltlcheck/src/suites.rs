//! Runs pattern suites for `check`, and reports each cause of failure once.

use std::sync::Arc;
use std::time::Duration;

use ltl_core::covering::Region;
use ltl_core::inquiry::Inquiry;
use ltl_core::spec::Level;
use ltl_core::suite::{Cause, Fault, Report, Suite, Tested};
use serde_json::{Map, Value, json};

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::findings;
use crate::formats::SuiteRow;
use crate::snapshots::Snapshots;
use crate::source::Source;
use crate::status::Status;

/// The terminal names this many of the combinations that are ruled out.
const MAX_RULED_OUT: usize = 5;

/// Tests the rows that `owns` picks by their number. The snapshot is compared if it picks all.
pub fn run(
    source: &Arc<Source>,
    owns: impl Fn(usize) -> bool,
    timeout: Duration,
    snapshots: &mut Snapshots,
    console: &mut Console,
) -> Result<(), Vec<Diagnostic>> {
    let name = source.path.file_stem().unwrap_or_default().to_string_lossy();
    let suite = read(source)?;
    let plan = suite.plan().map_err(|error| {
        Diagnostic::bad_input(error.to_string()).within(source).label(suite.span.range(), "", true)
    })?;
    let rows = plan.rows.iter().enumerate().filter(|&(at, _)| owns(at));
    let rows: Vec<_> = rows.map(|(_, row)| row.clone()).collect();
    let inquiry = Inquiry::new(Some(timeout));
    let report = suite.run(&rows, &inquiry);

    let ruled_out: Vec<String> =
        plan.ruled_out.into_iter().map(|it| suite.space.label(it)).collect();
    let traces: usize = report.rows.iter().map(|row| row.traces).sum();
    let failing = report.rows.iter().filter(|row| row.fails() == Some(true)).count();
    let mut text = format!("{name}: {} rows on {traces} traces, {failing} failing", rows.len());
    if !ruled_out.is_empty() {
        text += &format!(
            "; no row can have {}",
            ruled_out[..ruled_out.len().min(MAX_RULED_OUT)].join("; or ")
        );
        if ruled_out.len() > MAX_RULED_OUT {
            text += &format!("; or {} more combinations", ruled_out.len() - MAX_RULED_OUT);
        }
    }
    console.summary("Tested", &text, || {
        json!({
            "reason": "suite", "suite": name, "file": source.name, "strength": suite.strength,
            "rows": rows.len(), "traces": traces, "failing": failing, "ruled_out": ruled_out,
        })
    });
    if let Some(case) = console.cases().last_mut() {
        let row = |it: &Tested| SuiteRow {
            label: suite.space.label(it.row.iter().copied().enumerate()),
            traces: it.traces,
            fails: it.fails(),
        };
        case.rows = report.rows.iter().map(row).collect();
    }
    for finding in failures(&suite, &report) {
        let finding = finding.within(source).label(suite.span.range(), "", true);
        console.report(&finding.field("suite", &*name));
    }
    inquiry.into_bugs().iter().for_each(|bug| console.report(&findings::bug(bug).within(source)));

    snapshots.saw(&source.path);
    let is_whole =
        rows.len() == plan.rows.len() && report.rows.iter().all(|row| row.fault.is_none());
    match suite.snapshot {
        Some(_) if is_whole => {
            snapshots.compare(&source.path, &name, &suite.snapshot_of(&report), console)
        }
        Some(_) => drop(snapshots.claim(&source.path, &name)),
        None => {}
    }
    Ok(())
}

pub fn read(source: &Arc<Source>) -> Result<Suite, Vec<Diagnostic>> {
    Suite::read(&source.text).map_err(|error| Diagnostic::from_syntax(source, &[error]))
}

fn failures(suite: &Suite, report: &Report) -> Vec<Diagnostic> {
    let failing: Vec<&Tested> =
        report.rows.iter().filter(|row| row.fails() == Some(true)).collect();
    let causes_of =
        |row: &Tested| report.causes.iter().filter(|it| it.region.contains(&row.row)).count();
    let mut found = Vec::new();
    for Cause { region, tried } in &report.causes {
        let rows: Vec<&Tested> =
            failing.iter().copied().filter(|it| region.contains(&it.row)).collect();
        let Some(example) = rows.iter().min_by_key(|row| causes_of(row)) else { continue };
        let mut count = format!(
            "{} of the suite's {} rows are such, and all fail",
            rows.len(),
            report.rows.len()
        );
        if *tried > rows.len() {
            count += &format!(", as do {} more that were tried", tried - rows.len());
        }
        let mut finding = headline(example, &suite.space.describe(region)).note(count);
        for other in report.causes.iter().map(|it| &it.region).filter(|&other| other != region) {
            let shared = rows.iter().filter(|it| other.contains(&it.row)).count();
            if shared > 0 {
                let other = suite.space.describe(other);
                finding =
                    finding.note(format!("{shared} of them would fail anyway, as {other} does"));
            }
        }
        found.push(
            with_example(finding, suite, example)
                .field("where", slots(suite, region))
                .field("rows", rows.len()),
        );
    }
    let unexplained: Vec<&Tested> =
        failing.iter().copied().filter(|row| causes_of(row) == 0).collect();
    let undecided: Vec<&Tested> = report.rows.iter().filter(|row| row.fails().is_none()).collect();
    for (rows, what) in [(unexplained, "further rows"), (undecided, "rows")] {
        found.extend(rows.first().map(|example| {
            let finding = headline(example, &format!("{} {what}", rows.len()));
            with_example(finding, suite, example).field("rows", rows.len())
        }));
    }
    found
}

fn headline(example: &Tested, rows: &str) -> Diagnostic {
    let (lint, status, what) = match example.fault.as_deref() {
        Some(Fault::Undecided(_)) => {
            ("undecided", Status::Undecided, "the suite was not decided for")
        }
        Some(Fault::Unreadable { .. }) => {
            ("suite_fails", Status::BadInput, "the suite cannot be filled in for")
        }
        Some(Fault::Reprinted) => ("suite_fails", Status::Bug, "ltlcheck misprints the formula of"),
        _ => ("suite_fails", Status::Denied, "the template is wrong in"),
    };
    let mut finding = Diagnostic::finding(lint, Level::Deny, format!("{what} {rows}"));
    finding.status = status;
    finding
}

fn with_example(finding: Diagnostic, suite: &Suite, example: &Tested) -> Diagnostic {
    let mut text =
        format!("for example: {}", suite.space.label(example.row.iter().copied().enumerate()));
    text.extend(example.formula.iter().map(|formula| format!("\ngives {formula}")));
    let finding = finding.note(text).field("formula", example.formula.clone());
    match example.fault.as_deref() {
        Some(Fault::Unreadable { what, text, errors }) => {
            errors.iter().take(1).fold(finding, |finding, error| {
                let (before, wrong) =
                    (&text[..error.span().range().start], &text[error.span().range()]);
                let place = match text.is_empty() {
                    true => String::new(),
                    false => format!(
                        "\nat `{wrong}`, character {} of: {text}",
                        before.chars().count() + 1
                    ),
                };
                finding
                    .note(format!("in {what}: {error}{place}"))
                    .help(error.helps.first().cloned())
            })
        }
        Some(Fault::Mismatch(mismatch)) => {
            let (should, does) =
                if mismatch.expected { ("accept", "rejects") } else { ("reject", "accepts") };
            let finding = mismatch
                .meaning
                .iter()
                .fold(finding, |finding, it| finding.note(format!("it stands for {it}")));
            let (name, drawn) = (&mismatch.name, &mismatch.waveform);
            finding
                .note(format!("it {does} the trace \"{name}\", which it should {should}:\n{drawn}"))
                .field("case", &**name)
                .field("expected", mismatch.expected)
                .field("trace", &*mismatch.trace)
        }
        Some(Fault::Unsatisfiable) => finding.note("which can never hold"),
        Some(Fault::Valid) => finding.note("which can never fail"),
        Some(Fault::Undecided(limit)) => finding
            .note(limit.to_string())
            .help("`--timeout SECS` sets how long each suite may take".to_owned()),
        _ => finding.note("which does not read back as the same formula"),
    }
}

/// Each slot of `region` with its values; `null` is a slot that is unused.
fn slots(suite: &Suite, region: &Region) -> Map<String, Value> {
    let slot = |(factor, values): &(usize, Vec<usize>)| {
        let dimension = &suite.space.dimensions[*factor];
        (dimension.name.clone(), values.iter().map(|&it| json!(dimension.values.get(it))).collect())
    };
    region.0.iter().map(slot).collect()
}
