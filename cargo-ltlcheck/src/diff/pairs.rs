//! Which old spec goes with which new one, from files or from a Git revision.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Args;
use super::git::Revision;
use crate::diagnostic::Diagnostic;
use crate::discover::Selection;
use crate::load::{self, Item, Loaded};
use crate::source::Source;

/// The old version and the new.
type Pair = (Option<Loaded>, Option<Loaded>);

pub fn pairs(args: &Args) -> Result<Vec<Pair>, Vec<Diagnostic>> {
    let specs = |argument: &str| match Path::new(argument).is_file() {
        true => load::specs_in(Source::read(Path::new(argument))?),
        false => load::spec(argument).map(|one| vec![one]),
    };
    if Path::new(&args.old).is_file() || args.old.contains("::") {
        let missing = || Diagnostic::bad_input("after a file, `diff` needs its new version too");
        return Ok(by_name(
            specs(&args.old)?,
            specs(args.new.as_ref().ok_or_else(missing)?)?,
            true,
        ));
    }
    let (name, path) = args.old.split_once(':').map_or((&*args.old, None), |(a, b)| (a, Some(b)));
    let new = args.new.as_deref().or(path).map(specs).transpose()?;
    let file = new.iter().flatten().next().map(|loaded| loaded.source.path.clone());
    let near =
        file.as_ref().and_then(|file| file.canonicalize().ok()?.parent().map(Path::to_owned));
    let revision = match Revision::find(name, near.as_deref().unwrap_or(Path::new("."))) {
        Ok(revision) => revision,
        Err(cause) => {
            let unknown =
                Diagnostic::bad_input(format!("`{name}` is neither a file nor a Git revision"))
                    .note(cause);
            return match (load::spec(&args.old), new) {
                (Ok(old), Some(new)) => Ok(by_name(vec![old], new, true)),
                (Ok(_), None) => Err(unknown
                    .help(format!("`diff HEAD {name}` compares that spec with its last commit"))
                    .into()),
                (Err(_), _) => Err(unknown.into()),
            };
        }
    };
    let (Some(new), Some(file)) = (new, path.map(PathBuf::from).or(file)) else {
        return match &args.new {
            Some(file) => Err(Diagnostic::bad_input(format!("`{file}` holds no spec")).into()),
            None => workspace_pairs(&revision),
        };
    };
    let old = match (revision.read(&file)?, path) {
        (None, Some(path)) => Err(Diagnostic::bad_input(format!("`{name}` has no file `{path}`")))?,
        (old, _) => old.map_or(Ok(Vec::new()), load::specs_in)?,
    };
    let is_whole_file = args.new.as_ref().is_none_or(|new| Path::new(new).is_file());
    let mut pairs = by_name(old, new, path.is_some());
    pairs.retain(|(_, new)| is_whole_file || new.is_some());
    Ok(pairs)
}

/// The specs of the files that have changed since `revision`.
fn workspace_pairs(revision: &Revision) -> Result<Vec<Pair>, Vec<Diagnostic>> {
    let (items, discovery) = load::search(&[], &Selection::default())?;
    let (mut errors, mut files) = (discovery.errors, BTreeMap::<PathBuf, Vec<Loaded>>::new());
    for (item, _) in items {
        match item {
            Item::Spec(loaded) => {
                let path = loaded.source.path.canonicalize().unwrap_or(loaded.source.path.clone());
                files.entry(path).or_default().push(*loaded);
            }
            Item::Broken(broken) => errors.extend(broken),
            _ => {}
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    // A file that has lost all its specs is known only to Git.
    let mut pairs = Vec::new();
    for path in revision.changed_files()?.into_iter().filter(|path| !files.contains_key(path)) {
        let could_be_spec = match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => !path.exists() && path.iter().any(|part| part == "specs"),
            Some("rs") => Source::read(&path).ok().is_none_or(|now| !now.text.contains("ltl!")),
            _ => false,
        };
        if let Some(old) = could_be_spec.then(|| revision.read(&path)).transpose()?.flatten() {
            pairs.extend(load::specs_in(old).into_iter().flatten().map(|old| (Some(old), None)));
        }
    }
    for (path, new) in files {
        match revision.read(&path)? {
            Some(old) if old.text == new[0].source.text => {}
            old => pairs.extend(by_name(old.map_or(Ok(Vec::new()), load::specs_in)?, new, false)),
        }
    }
    Ok(pairs)
}

/// With `were_named`, a lone old spec and a lone new one are a pair whatever their names.
fn by_name(mut old: Vec<Loaded>, mut new: Vec<Loaded>, were_named: bool) -> Vec<Pair> {
    if were_named && (old.len(), new.len()) == (1, 1) {
        return vec![(old.pop(), new.pop())];
    }
    let mut pairs = Vec::new();
    for new in new {
        let at = old.iter().position(|old| old.spec.name == new.spec.name);
        pairs.push((at.map(|at| old.remove(at)), Some(new)));
    }
    pairs.extend(old.into_iter().map(|old| (Some(old), None)));
    pairs
}
