//! How a test process and `cargo ltlcheck locate` talk: two environment variables, and a file of lines.
//!
//! A test is one run, on all its threads. It writes as it goes, since a process has no safe way to act
//! at its exit. A model checker writes its own runs, which then stand in place of the test's.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write as _;
use std::sync::{LazyLock, Mutex};

use super::Run;
use super::probe::{Change, Element, Site, Visit};

/// Names the file to write to. While it is set, `#[traced]` also puts in its probes.
pub const RECORD_VARIABLE: &str = "LTLCHECK_LOCATE";
/// Holds a change, as [`Recording::spell`] writes it.
pub const CHANGE_VARIABLE: &str = "LTLCHECK_CHANGE";
/// Only this many visits of an element are written, so only they can be changed one by one.
const MOST_VISITS: u32 = 64;

struct Recorder {
    file: File,
    counts: BTreeMap<Element, u32>,
    change: Option<Change>,
    seen: u32,
}

static RECORDER: LazyLock<Option<Mutex<Recorder>>> = LazyLock::new(|| {
    let file = File::options().append(true).open(std::env::var_os(RECORD_VARIABLE)?).ok()?;
    let change = std::env::var(CHANGE_VARIABLE).ok().and_then(|text| {
        let (visit, rest) = text.leak().split_once(' ')?;
        let Visit { element, ways: way } = read_visit(rest)?;
        Some(Change { element, visit: visit.parse().ok(), way })
    });
    Some(Mutex::new(Recorder { file, counts: BTreeMap::new(), change, seen: 0 }))
});

#[cfg(feature = "model")]
pub(crate) fn is_recording() -> bool {
    RECORDER.is_some()
}

pub(super) fn visit(visit: Visit) -> Option<u8> {
    let Recorder { file, counts, change, seen } = &mut *RECORDER.as_ref()?.lock().ok()?;
    let count = counts.entry(visit.element).or_default();
    if *count < MOST_VISITS && change.is_none() {
        *count += 1;
        file.write_all(format!("visit {}\n", spell(visit)).as_bytes())
            .expect("the recording can be written");
    }
    change.and_then(|change| change.applies(visit.element, seen))
}

#[cfg(feature = "model")]
pub(crate) fn record(spectrum: &super::Spectrum) {
    let Some(Ok(mut recorder)) = RECORDER.as_ref().map(Mutex::lock) else { return };
    let mut text = String::new();
    for run in &spectrum.runs {
        text += if run.has_failed { "failing run\n" } else { "passing run\n" };
        for &element in &run.touched {
            let is_critical = run.critical.as_ref().is_none_or(|all| all.contains(&element));
            let word = if is_critical { "critical" } else { "touched" };
            text += &format!("{word} {}\n", spell(Visit { element, ways: 0 }));
        }
    }
    recorder.file.write_all(text.as_bytes()).expect("the recording can be written");
}

fn spell(
    Visit { element: Element { site: Site { file, line, number }, truth }, ways }: Visit,
) -> String {
    format!(
        "{ways} {} {number} {line} {file}",
        truth.map_or("-", |truth| if truth { "true" } else { "false" })
    )
}

fn read_visit(text: &'static str) -> Option<Visit> {
    let mut words = text.splitn(5, ' ');
    let (ways, truth) = (words.next()?.parse().ok()?, words.next()?.parse().ok());
    let (number, line) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    Some(Visit {
        element: Element { site: Site { file: words.next()?, line, number }, truth },
        ways,
    })
}

/// What one test process wrote.
#[derive(Debug, Default)]
pub struct Recording {
    /// Its own visits.
    pub visits: Vec<Visit>,
    /// The runs of its model checkers.
    pub runs: Vec<Run<Element>>,
}

impl Recording {
    /// Reads the file's text, which its sites go on pointing into.
    pub fn read(text: &'static str) -> Self {
        let mut this = Self::default();
        for (word, rest) in text.lines().filter_map(|line| line.split_once(' ')) {
            match (word, read_visit(rest), this.runs.last_mut()) {
                ("visit", visit, _) => this.visits.extend(visit),
                (_, Some(Visit { element, .. }), Some(run)) => {
                    run.touched.insert(element);
                    run.critical
                        .get_or_insert_default()
                        .extend((word == "critical").then_some(element));
                }
                _ => this.runs.push(Run {
                    has_failed: word == "failing",
                    touched: [].into(),
                    critical: None,
                }),
            }
        }
        this
    }

    /// The value of [`CHANGE_VARIABLE`] that makes a test run with `change`.
    pub fn spell(Change { element, visit, way }: Change) -> String {
        format!(
            "{} {}",
            visit.map_or("all".to_owned(), |it| it.to_string()),
            spell(Visit { element, ways: way })
        )
    }
}
