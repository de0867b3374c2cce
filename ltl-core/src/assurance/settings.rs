//! `[workspace.metadata.ltlcheck]` and `[package.metadata.ltlcheck]`, read alike by the macro and
//! the command.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::{Levels, Lint, UnknownName};
use crate::spec::Level;

/// What the manifests around a directory say.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The workspace's levels, overridden by the package's.
    pub levels: Levels,
    /// Patterns of files to leave out, each after the directory that it is relative to.
    pub exclude: Vec<(PathBuf, String)>,
    /// The manifests that count, the workspace's first.
    pub manifests: Vec<PathBuf>,
}

/// A manifest that cannot be read, or whose `ltlcheck` table is wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {problem}", manifest.display())]
pub struct SettingsError {
    /// The `Cargo.toml`.
    pub manifest: PathBuf,
    /// What is wrong with it.
    pub problem: String,
}

impl Settings {
    /// The settings of the package and workspace that hold `directory`, an absolute path. Outside
    /// any Cargo project they are the defaults.
    pub fn around(directory: &Path) -> Result<Self, SettingsError> {
        let mut settings = Self::default();
        let mut manifests = directory.ancestors().filter_map(Manifest::within);
        let Some(nearest) = manifests.next().transpose()? else {
            return Ok(settings);
        };
        let workspace = match nearest.get(&["package", "workspace"]).and_then(Value::as_str) {
            Some(root) => Manifest::within(&nearest.directory.join(root)),
            None if nearest.table.contains_key("workspace") => None,
            None => manifests.find(|outer| outer.as_ref().is_ok_and(|m| m.is_root_of(&nearest))),
        };
        for manifest in workspace.transpose()?.iter().chain([&nearest]) {
            for owner in ["workspace", "package"] {
                settings.apply(manifest, owner).map_err(|problem| SettingsError {
                    manifest: manifest.path(),
                    problem: format!("in `[{owner}.metadata.ltlcheck]`: {problem}"),
                })?;
            }
            settings.manifests.push(manifest.path());
        }
        Ok(settings)
    }

    fn apply(&mut self, manifest: &Manifest, owner: &str) -> Result<(), String> {
        let Some(table) = manifest.get(&[owner, "metadata", "ltlcheck"]) else {
            return Ok(());
        };
        let mut seen = Vec::new();
        for (key, value) in table.as_table().ok_or("expected a table")? {
            let level = match key.as_str() {
                "allow" => Some(Level::Allow),
                "warn" => Some(Level::Warn),
                "deny" => Some(Level::Deny),
                "exclude" => None,
                _ => return Err(unknown_key(key, value)),
            };
            let list = || format!("`{key}` must be a list of strings");
            for entry in value.as_array().ok_or_else(list)? {
                let entry = entry.as_str().ok_or_else(list)?;
                let Some(level) = level else {
                    self.exclude.push((manifest.directory.clone(), entry.to_owned()));
                    continue;
                };
                let selector = entry.parse().map_err(|error: UnknownName| error.to_string())?;
                if seen.iter().any(|&(other, at)| other == selector && at != level) {
                    return Err(format!("`{entry}` is given two levels"));
                }
                seen.push((selector, level));
                self.levels.set(selector, level);
            }
        }
        Ok(())
    }
}

fn unknown_key(key: &str, value: &Value) -> String {
    match (key.parse::<Lint>(), value.as_str()) {
        (Ok(lint), Some(level @ ("allow" | "warn" | "deny"))) => {
            format!("unknown key `{key}`; write `{level} = [\"{lint}\"]`")
        }
        _ => UnknownName::new("key", key, ["allow", "warn", "deny", "exclude"]).to_string(),
    }
}

struct Manifest {
    directory: PathBuf,
    table: Table,
}

impl Manifest {
    fn within(directory: &Path) -> Option<Result<Self, SettingsError>> {
        let manifest = directory.join("Cargo.toml");
        let read = || -> Result<Table, Box<dyn std::error::Error>> {
            Ok(fs::read_to_string(&manifest)?.parse()?)
        };
        Some(match manifest.is_file().then(read)? {
            Ok(table) => Ok(Self { directory: directory.to_owned(), table }),
            Err(error) => Err(SettingsError { manifest, problem: error.to_string() }),
        })
    }

    fn path(&self) -> PathBuf {
        self.directory.join("Cargo.toml")
    }

    fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys[1..].iter().try_fold(self.table.get(keys[0])?, |value, key| value.get(key))
    }

    /// Cargo's rule: a workspace holds the packages below it, less those it excludes and does not
    /// name as members.
    fn is_root_of(&self, package: &Self) -> bool {
        let lists = |key| {
            let paths = self.get(&["workspace", key]).and_then(Value::as_array);
            let mut paths = paths.into_iter().flatten().filter_map(Value::as_str);
            paths.any(|path| package.directory.starts_with(self.directory.join(path)))
        };
        self.table.contains_key("workspace") && (lists("members") || !lists("exclude"))
    }
}
