//! The `ltl!` calls in the modules that a package's targets declare.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use cargo_metadata::Package;
use rayon::prelude::*;

use super::outline::{Module, Outline};
use crate::diagnostic::Diagnostic;

/// A package's files by path, each outlined or with the reason why not.
pub type Files = Vec<(PathBuf, Result<Outline, Diagnostic>)>;

/// Every file of every target, whatever its `cfg`.
pub fn files(package: &Package) -> Files {
    let roots = package.targets.iter().map(|target| target.src_path.clone().into());
    let mut pending: Vec<Module> = roots.map(Module::owning_its_directory).collect();
    let (mut files, mut seen) = (Files::new(), HashSet::new());
    while !pending.is_empty() {
        for module in &mut pending {
            module.file = super::without_detours(&module.file);
        }
        pending.retain(|module| seen.insert(super::identity(&module.file)));
        let read: Files = pending
            .par_drain(..)
            .map(|module| (module.file.clone(), Outline::read(&module)))
            .collect();
        pending.extend(outlines(&read).flat_map(|outline| outline.modules.iter().cloned()));
        files.extend(read);
    }
    files.sort_by(|a, b| a.0.cmp(&b.0));
    files
}

/// `known`, and whatever `files` rename those to; with `public`, only in a `pub use`.
pub fn aliases(files: &Files, mut known: BTreeSet<String>, public: bool) -> BTreeSet<String> {
    let renames = || {
        outlines(files)
            .flat_map(|outline| &outline.renames)
            .filter(|rename| rename.public || !public)
    };
    while let Some(rename) = renames().find(|r| known.contains(&r.from) && !known.contains(&r.to)) {
        known.insert(rename.to.clone());
    }
    known
}

fn outlines(files: &Files) -> impl Iterator<Item = &Outline> {
    files.iter().filter_map(|(_, outline)| outline.as_ref().ok())
}
