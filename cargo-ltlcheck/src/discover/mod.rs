//! Finds the spec files and `ltl!` calls of a workspace, or under the given paths.

mod outline;
mod packages;
mod rust;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cargo_metadata::{Metadata, Package};
use ltl_core::assurance::{Levels, Settings};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::diagnostic::Diagnostic;
use crate::source::has_extension;
use crate::source::{self, Source};
pub use outline::{Call, Context};
use outline::{Module, Outline};
pub use packages::Selection;

/// A place to read a spec from, and the lint levels that its manifests set.
pub struct Site {
    pub place: Place,
    pub levels: Levels,
}

pub enum Place {
    /// A spec or a suite.
    File(PathBuf),
    /// An `ltl!`, and the directory that its `from` is relative to.
    Call(Arc<Source>, Call, PathBuf),
    /// A `mod name;` with no file.
    MissingModule(Arc<Source>, Range<usize>),
}

/// The search so far. It gives each file once, however many ways lead to it.
#[derive(Default)]
pub struct Discovery {
    pub sites: Vec<Site>,
    /// The directories searched for spec files, of which none was excluded.
    pub walked: Vec<PathBuf>,
    pub errors: Vec<Diagnostic>,
    /// Cargo's build directory, if Cargo was asked.
    pub target: Option<PathBuf>,
    seen: HashSet<PathBuf>,
    /// By directory; `None` once the manifest's error is recorded.
    settings: HashMap<PathBuf, Option<Arc<Rules>>>,
}

struct Rules {
    levels: Levels,
    /// The nearest manifest's directory.
    package: Option<PathBuf>,
    exclude: Vec<(PathBuf, glob::Pattern)>,
}

impl Discovery {
    /// The workspace around the current directory; outside any, the `specs/` in it.
    pub fn add_workspace(&mut self, selection: &Selection) -> Result<(), Diagnostic> {
        if selection.is_default()
            && self.rules(Path::new(".")).is_some_and(|rules| rules.package.is_none())
        {
            self.add_specs_of(Path::new(""));
            return Ok(());
        }
        let metadata = packages::metadata(selection.manifest_path.as_deref())?;
        let members = selection.members(&metadata)?;
        if selection.is_whole()
            && metadata.root_package().is_none_or(|root| members.contains(&root))
        {
            self.add_specs_of(metadata.workspace_root.as_std_path());
        }
        self.add_packages(&metadata, &members);
        Ok(())
    }

    /// A file, which no `exclude` applies to, or a directory.
    pub fn add_path(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let kind =
            path.metadata().map_err(|error| source::cannot_read(&source::display(path), error))?;
        let manifest = if kind.is_dir() { path.join("Cargo.toml") } else { path.to_owned() };
        if manifest.ends_with("Cargo.toml") && manifest.is_file() {
            let metadata = packages::metadata(Some(&manifest))?;
            let root = identity(&manifest).with_file_name("");
            let mut members = Selection::default().members(&metadata)?;
            members.retain(|member| identity(packages::directory(member)).starts_with(&root));
            self.add_specs_of(&root);
            self.add_packages(&metadata, &members);
        } else if kind.is_dir() {
            self.walk(path, &["toml", "rs"]);
        } else {
            self.add_file(path);
        }
        Ok(())
    }

    /// A file that an `ltl!` names with `from`.
    pub fn add_included(&mut self, path: &Path) {
        let path = without_detours(path);
        if !self.is_excluded(&path) {
            self.add_file(&path);
        }
    }

    fn add_specs_of(&mut self, directory: &Path) {
        let specs = directory.join("specs");
        if specs.is_dir() && !specs.join("Cargo.toml").exists() {
            self.walk(&specs, &["toml"]);
        }
    }

    /// Passes over hidden entries, Cargo projects and build directories.
    fn walk(&mut self, directory: &Path, extensions: &[&str]) {
        let wanted = |entry: &walkdir::DirEntry| {
            let holds = |name| entry.file_type().is_dir() && entry.path().join(name).exists();
            entry.depth() == 0
                || !(is_hidden(entry.path()) || holds("Cargo.toml") || holds("CACHEDIR.TAG"))
        };
        let mut complete = true;
        let entries = WalkDir::new(directory).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(wanted) {
            match entry {
                Ok(entry)
                    if entry.file_type().is_dir() || !has_extension(entry.path(), extensions) => {}
                Ok(entry) if self.is_excluded(entry.path()) => complete = false,
                Ok(entry) => self.add_file(entry.path()),
                // An editor's lock file is a hidden link to nowhere.
                Err(error)
                    if error.loop_ancestor().is_some() || error.path().is_some_and(is_hidden) => {}
                Err(error) => {
                    let name = source::display(error.path().unwrap_or(directory));
                    let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                    self.errors.push(source::cannot_read(&name, cause));
                    complete = false;
                }
            }
        }
        if complete && !self.walked.iter().any(|walked| identity(walked) == identity(directory)) {
            self.walked.push(directory.to_owned());
        }
    }

    fn add_file(&mut self, path: &Path) {
        let Some(rules) = self.rules(&directory_of(path)) else { return };
        if has_extension(path, &["rs"]) {
            let files = vec![(
                path.to_owned(),
                Outline::read(&Module::owning_its_directory(path.to_owned())),
            )];
            let names = rust::aliases(&files, macro_name(), false);
            for (path, mut outline) in files {
                // Alone, a file does not say where its modules are.
                outline.iter_mut().for_each(|outline| outline.missing.clear());
                self.add_calls(&path, outline, &names, &rules);
            }
        } else if self.seen.insert(identity(path)) {
            self.sites.push(Site { place: Place::File(path.to_owned()), levels: rules.levels });
        }
    }

    fn add_packages(&mut self, metadata: &Metadata, members: &[&Package]) {
        self.target.get_or_insert_with(|| metadata.target_directory.clone().into());
        // A member that another depends on may export the macro under a new name.
        let uses = |user: &Package, used: &Package| {
            user.dependencies.iter().any(|d| d.name == used.name.as_str())
        };
        let mut relevant = metadata.workspace_packages();
        relevant.retain(|package| {
            members.iter().any(|member| member.id == package.id || uses(member, package))
        });
        let mut files: HashMap<_, _> =
            relevant.par_iter().map(|package| (&package.id, rust::files(package))).collect();
        let exported: Vec<_> = relevant
            .iter()
            .map(|&p| (p, rust::aliases(&files[&p.id], macro_name(), true)))
            .collect();

        for member in members {
            let directory = packages::directory(member);
            self.add_specs_of(directory);
            let (Some(rules), Some(files)) = (self.rules(directory), files.remove(&member.id))
            else {
                continue;
            };
            let imported = exported.iter().filter(|(package, _)| uses(member, package));
            let known = imported.flat_map(|(_, names)| names.iter().cloned()).chain(macro_name());
            let names = rust::aliases(&files, known.collect(), false);
            for (path, outline) in files.into_iter().filter(|(path, _)| !rules.excludes(path)) {
                self.add_calls(&path, outline, &names, &rules);
            }
        }
    }

    fn add_calls(
        &mut self,
        path: &Path,
        outline: Result<Outline, Diagnostic>,
        names: &BTreeSet<String>,
        rules: &Rules,
    ) {
        if !self.seen.insert(identity(path)) {
            return;
        }
        let Outline { source, mut calls, defined, missing, .. } = match outline {
            Ok(outline) => outline,
            Err(error) => return self.errors.push(error),
        };
        calls.retain(|call| {
            names.contains(&call.name) && (call.name == "ltl" || !defined.contains(&call.name))
        });
        let base = rules.package.clone().unwrap_or_else(|| directory_of(path));
        let calls =
            calls.into_iter().map(|call| Place::Call(Arc::clone(&source), call, base.clone()));
        let missing =
            missing.into_iter().map(|bytes| Place::MissingModule(Arc::clone(&source), bytes));
        self.sites.extend(calls.chain(missing).map(|place| Site { place, levels: rules.levels }));
    }

    fn is_excluded(&mut self, file: &Path) -> bool {
        self.rules(&directory_of(file)).is_none_or(|rules| rules.excludes(file))
    }

    fn rules(&mut self, directory: &Path) -> Option<Arc<Rules>> {
        let directory = identity(directory);
        let read = || match Rules::around(&directory) {
            Ok(rules) => Some(Arc::new(rules)),
            Err(message) => {
                let error = Diagnostic::bad_input(message);
                if self.errors.iter().all(|known| known.message != error.message) {
                    self.errors.push(error);
                }
                None
            }
        };
        self.settings.entry(directory.clone()).or_insert_with(read).clone()
    }
}

impl Rules {
    fn around(directory: &Path) -> Result<Self, String> {
        let settings = Settings::around(directory)
            .map_err(|e| format!("{}: {}", source::display(&e.manifest), e.problem))?;
        let pattern = |(base, text): (PathBuf, String)| {
            let pattern = glob::Pattern::new(text.trim_start_matches("./").trim_matches('/'));
            let manifest = source::display(&base.join("Cargo.toml"));
            let pattern = pattern
                .map_err(|error| format!("{manifest}: `{text}` in `exclude`: {}", error.msg))?;
            Ok((identity(&base), pattern))
        };
        Ok(Self {
            levels: settings.levels,
            package: settings.manifests.last().map(|manifest| directory_of(manifest)),
            exclude: settings.exclude.into_iter().map(pattern).collect::<Result<_, String>>()?,
        })
    }

    /// Whether a pattern matches `file` or a directory that holds it.
    fn excludes(&self, file: &Path) -> bool {
        let options =
            glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        self.exclude.iter().any(|(base, pattern)| {
            let file = identity(&directory_of(file)).join(file.file_name().unwrap_or_default());
            let below = file.strip_prefix(base);
            below.is_ok_and(|below| {
                below.ancestors().any(|path| pattern.matches_path_with(path, options))
            })
        })
    }
}

/// The `ltl!` calls of one Rust file on its own.
pub fn calls_in(source: &Arc<Source>) -> Result<Vec<Call>, Diagnostic> {
    let module = Module::owning_its_directory(source.path.clone());
    let files = vec![(source.path.clone(), Outline::of(Arc::clone(source), &module))];
    let names = rust::aliases(&files, macro_name(), false);
    let outlines = files.into_iter().map(|(_, outline)| outline).collect::<Result<Vec<_>, _>>()?;
    let calls = outlines.into_iter().flat_map(|outline| outline.calls);
    Ok(calls.filter(|call| names.contains(&call.name)).collect())
}

fn macro_name() -> BTreeSet<String> {
    BTreeSet::from(["ltl".to_owned()])
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn directory_of(file: &Path) -> PathBuf {
    file.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
        .to_owned()
}

/// The same for every path to one file.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// `path` with no `..` in it, for showing.
fn without_detours(path: &Path) -> PathBuf {
    if path.components().any(|part| part == Component::ParentDir) {
        identity(path)
    } else {
        path.components().collect()
    }
}
