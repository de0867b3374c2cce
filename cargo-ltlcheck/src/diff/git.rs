//! Files as they were at a Git revision.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::source::{self, Source};

pub struct Revision {
    name: String,
    commit: String,
    /// The top of the checkout.
    top: PathBuf,
}

impl Revision {
    /// The commit that `name` stands for, in the checkout that holds `directory`.
    pub fn find(name: &str, directory: &Path) -> Result<Self, String> {
        let line = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end().to_owned();
        let top = line(git(directory, ["rev-parse", "--show-toplevel"])?);
        let commit = format!("{name}^{{commit}}");
        let commit = line(git(directory, ["rev-parse", "--verify", "--end-of-options", &commit])?);
        let top = Path::new(&top).canonicalize().map_err(|error| error.to_string())?;
        Ok(Self { name: name.to_owned(), commit, top })
    }

    /// The files that differ from the revision now, or are gone.
    pub fn changed_files(&self) -> Result<Vec<PathBuf>, Diagnostic> {
        let names =
            git(&self.top, ["diff", "--name-only", "--no-renames", "-z", &self.commit, "--"]);
        let names = names.map_err(|cause| source::cannot_read(&self.name, cause))?;
        let names = String::from_utf8_lossy(&names);
        Ok(names.split_terminator('\0').map(|name| self.top.join(name)).collect())
    }

    /// What the file at `path` held then, unless there was none.
    pub fn read(&self, path: &Path) -> Result<Option<Arc<Source>>, Diagnostic> {
        let name = format!("{}:{}", self.name, source::display(path));
        let whole = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_default();
        let Ok(below) = whole.strip_prefix(&self.top) else {
            return Err(source::cannot_read(&name, "it is outside the Git checkout"));
        };
        let below = below.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let run = |arguments: &[&str]| {
            git(&self.top, arguments).map_err(|cause| source::cannot_read(&name, cause))
        };
        if run(&["--literal-pathspecs", "ls-tree", &self.commit, "--", &below])?.is_empty() {
            return Ok(None);
        }
        let bytes = run(&["cat-file", "blob", &format!("{}:{below}", self.commit)])?;
        Source::version(path, name, &bytes).map(Some)
    }
}

fn git(
    directory: &Path,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<Vec<u8>, String> {
    let output = Command::new("git").args(arguments).current_dir(directory).output();
    let output = output.map_err(|error| format!("cannot run `git`: {error}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint = complaint.trim().trim_start_matches("fatal: ");
    output.status.success().then_some(output.stdout).ok_or_else(|| format!("git: {complaint}"))
}
