//! Snapshots, as insta files in `snapshots/` next to their source.
//!
//! A changed snapshot is left as `NAME.snap.new` for `cargo insta review`, unless `--bless` accepts
//! it. Nothing is written when `CI` is set.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use ltl_core::spec::Level;
use serde_json::json;
use similar::TextDiff;
use walkdir::WalkDir;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::files::{cannot_write, write};
use crate::source::{self, cannot_read};

const DIRECTORY: &str = "snapshots";
/// Tells our snapshots from those of the user's own tests.
const PREFIX: &str = "ltlcheck__";
/// Changes when the layout of a snapshot does.
const FORMAT: &str = "ltlcheck snapshot, format 1";
const MAX_DIFF_LINES: usize = 40;
const MAX_DIFF_WIDTH: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Propose,
    Bless,
    ReadOnly,
}

/// The snapshots of one run.
pub struct Snapshots {
    mode: Mode,
    /// The files that a spec or suite of this run has.
    claimed: BTreeSet<PathBuf>,
    /// The sources, all of whose snapshots are claimed.
    sources: BTreeSet<PathBuf>,
}

impl Snapshots {
    pub fn new(bless: bool) -> Result<Self, Diagnostic> {
        let in_ci =
            env::var_os("CI").is_some_and(|it| !["", "0", "false"].iter().any(|no| it == *no));
        let mode = match (in_ci, bless) {
            (true, true) => {
                return Err(Diagnostic::bad_input("`--bless` writes nothing while `CI` is set")
                    .help("bless on your own machine, and commit the snapshots".to_owned()));
            }
            (true, false) => Mode::ReadOnly,
            (false, true) => Mode::Bless,
            (false, false) => Mode::Propose,
        };
        Ok(Self { mode, claimed: BTreeSet::new(), sources: BTreeSet::new() })
    }

    /// Says that all of `source` was read, so a snapshot of it that nothing claims is an orphan.
    pub fn saw(&mut self, source: &Path) {
        self.sources.insert(identity(source));
    }

    /// Keeps the snapshot `name` of `source` from being an orphan, without comparing it.
    pub fn claim(&mut self, source: &Path, name: &str) -> bool {
        self.claimed.insert(location(&identity(source), name))
    }

    /// Compares `text` with the snapshot `name` of `source`, and reports a difference.
    pub fn compare(&mut self, source: &Path, name: &str, text: &str, console: &mut Console) {
        let path = location(source, name);
        let outcome = match self.claim(source, name) {
            true => self.update(source, &path, text, console),
            false => Err(Diagnostic::bad_input(format!(
                "two specs would share the snapshot `{}`; rename one",
                source::display(&path)
            ))),
        };
        outcome.err().iter().for_each(|diagnostic| console.report(diagnostic));
    }

    fn update(
        &self,
        source: &Path,
        path: &Path,
        text: &str,
        console: &mut Console,
    ) -> Result<(), Diagnostic> {
        let (shown, pending) = (source::display(path), path.with_extension("snap.new"));
        let old = match path.exists().then(|| read(path)) {
            Some(Err(_)) if self.mode == Mode::Bless => None,
            old => old.transpose()?.map(|(_, old)| old),
        };
        let text = text.trim_end();
        if old.as_deref() == Some(text) {
            return self.remove(&pending);
        }
        let name = json!(source.file_name().unwrap_or_default().to_string_lossy());
        let file = format!("---\nsource: {name}\ndescription: \"{FORMAT}\"\n---\n{text}\n");
        match self.mode {
            Mode::Bless => {
                write(path, &file)?;
                console.summary(
                    "Blessed",
                    &shown,
                    || json!({"reason": "blessed", "snapshot": shown}),
                );
                return self.remove(&pending);
            }
            Mode::Propose => write(&pending, &file)?,
            Mode::ReadOnly => {}
        }
        let (state, diff) = match &old {
            Some(old) => ("has changed", Some(diff(old, text))),
            None => ("is missing", None),
        };
        let message = format!("the snapshot `{shown}` {state}");
        let finding = Diagnostic::finding("snapshot_changed", Level::Deny, message);
        let help = match self.mode {
            Mode::ReadOnly => {
                "run `cargo ltlcheck --bless` outside CI, and commit the snapshot".into()
            }
            _ => format!(
                "read `{}`, and accept it with `cargo ltlcheck --bless` or `cargo insta review`",
                source::display(&pending)
            ),
        };
        Err(diff.into_iter().fold(finding, Diagnostic::note).help(help).field("snapshot", shown))
    }

    /// Reports our snapshots that nothing has, next to the sources and anywhere under `walked`.
    pub fn report_orphans(&self, walked: &[PathBuf], console: &mut Console) {
        let beside =
            self.sources.iter().map(|it| WalkDir::new(it.with_file_name(DIRECTORY)).max_depth(1));
        let entries = beside.chain(walked.iter().map(WalkDir::new)).flat_map(|walk| {
            walk.into_iter().filter_entry(|entry| !entry.path().join("CACHEDIR.TAG").exists())
        });
        let ours = entries.flatten().filter(|entry| {
            let name = entry.file_name().to_string_lossy();
            name.starts_with(PREFIX) && name.ends_with(".snap")
        });
        let ours: BTreeSet<PathBuf> = ours.map(|entry| identity(entry.path())).collect();
        for path in ours.difference(&self.claimed) {
            let Ok((Some(source), _)) = read(path) else { continue };
            let source = path.ancestors().nth(2).unwrap_or(path).join(source);
            if source.exists() && !self.sources.contains(&source) {
                continue;
            }
            let shown = source::display(path);
            let outcome = if self.mode == Mode::Bless {
                self.remove(path)
            } else {
                let message = format!("no spec or suite has the snapshot `{shown}`");
                Err(Diagnostic::finding("snapshot_orphaned", Level::Warn, message)
                    .help("delete it, or let `cargo ltlcheck --bless` do so".to_owned())
                    .field("snapshot", &*shown))
            };
            match outcome {
                Ok(()) => console.summary(
                    "Removed",
                    &shown,
                    || json!({"reason": "removed", "snapshot": shown}),
                ),
                Err(diagnostic) => console.report(&diagnostic),
            }
        }
    }

    fn remove(&self, path: &Path) -> Result<(), Diagnostic> {
        if self.mode == Mode::ReadOnly || !path.exists() {
            return Ok(());
        }
        fs::remove_file(path).map_err(|error| cannot_write(path, &error))
    }
}

fn location(source: &Path, name: &str) -> PathBuf {
    let safe = name.replace(|c: char| !c.is_alphanumeric() && !"_-.".contains(c), "_");
    source.with_file_name(DIRECTORY).join(format!("{PREFIX}{safe}.snap"))
}

/// The same for every way of naming the file's directory. A link keeps its own name.
fn identity(path: &Path) -> PathBuf {
    let directory = path.with_file_name(".").canonicalize();
    directory.map_or(path.to_owned(), |it| it.join(path.file_name().unwrap_or_default()))
}

/// The file name of its source, and its text.
fn read(path: &Path) -> Result<(Option<String>, String), Diagnostic> {
    let unreadable = |cause: String| {
        cannot_read(&source::display(path), cause)
            .help("`cargo ltlcheck --bless` writes it afresh".to_owned())
    };
    if !source::Source::read(path)?.text.starts_with("---") {
        return Err(unreadable("it does not start as a snapshot does".to_owned()));
    }
    let snapshot =
        insta::Snapshot::from_file(path).map_err(|error| unreadable(error.to_string()))?;
    let text = snapshot.as_text().map(ToString::to_string).unwrap_or_default();
    Ok((snapshot.metadata().source().map(str::to_owned), text.trim_end().to_owned()))
}

/// The start of a unified diff.
fn diff(old: &str, new: &str) -> String {
    let diff = TextDiff::from_lines(old, new);
    let diff = diff.unified_diff().context_radius(1).missing_newline_hint(false).to_string();
    let shorten = |line: &str| match line.char_indices().nth(MAX_DIFF_WIDTH) {
        Some((cut, _)) => format!("{} …", &line[..cut]),
        None => line.to_owned(),
    };
    let mut lines: Vec<String> = diff.lines().take(MAX_DIFF_LINES).map(shorten).collect();
    let hidden = diff.lines().count() - lines.len();
    lines.extend((hidden > 0).then(|| format!("and {hidden} more lines")));
    lines.join("\n")
}
