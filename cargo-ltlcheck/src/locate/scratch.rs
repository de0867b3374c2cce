//! A copy of the workspace, for altered tests to run in: one may delete or overwrite what it never should.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use cargo_metadata::Metadata;
use walkdir::{DirEntry, WalkDir};

pub struct Scratch {
    root: PathBuf,
    target: PathBuf,
    /// Made when it is first needed.
    copy: OnceLock<io::Result<PathBuf>>,
}

impl Scratch {
    pub fn new(metadata: &Metadata) -> Self {
        let (root, target) = (&metadata.workspace_root, &metadata.target_directory);
        Self { root: root.into(), target: target.into(), copy: OnceLock::new() }
    }

    /// Unless `directory` is outside the workspace.
    pub fn copy_of(&self, directory: &Path) -> io::Result<Option<PathBuf>> {
        let copy = self.copy.get_or_init(|| self.make()).as_ref();
        let copy =
            copy.map_err(|cause| io::Error::other(format!("copying the workspace: {cause}")))?;
        Ok(directory.strip_prefix(&self.root).ok().map(|below| copy.join(below)))
    }

    fn make(&self) -> io::Result<PathBuf> {
        let copy = self.target.join("ltlcheck-locate/workspace");
        if copy.exists() {
            fs::remove_dir_all(&copy)?;
        }
        let is_wanted = |entry: &DirEntry| {
            entry.path() != self.target
                && entry.file_name() != ".git"
                && !entry.path().join("CACHEDIR.TAG").exists()
        };
        // A link would lead back out, so what it leads to is copied. One that leads nowhere is left out.
        let entries = WalkDir::new(&self.root).follow_links(true).into_iter();
        for entry in entries.filter_entry(is_wanted).flatten() {
            let to = copy.join(entry.path().strip_prefix(&self.root).map_err(io::Error::other)?);
            if entry.file_type().is_dir() {
                fs::create_dir_all(to)?;
            } else if entry.file_type().is_file() {
                fs::copy(entry.path(), to)?;
            }
        }
        Ok(copy)
    }
}
