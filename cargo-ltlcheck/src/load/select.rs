//! The specs that a command's arguments name.

use std::path::{Path, PathBuf};

use ltl_core::assurance::{Levels, UnknownName};

use super::{Found, Item, Loaded, from_toml, only_spec, search};
use crate::diagnostic::Diagnostic;
use crate::discover::Selection;
use crate::files;
use crate::source::Source;
use crate::words::if_formula;

/// As [`search`], where an argument may also be a spec's name.
pub fn select(arguments: &[PathBuf], selection: &Selection) -> Result<Found, Vec<Diagnostic>> {
    let (mut paths, mut named) = (Vec::new(), Vec::new());
    for argument in arguments {
        let is_name = |text: &&str| !argument.exists() && (text.contains("::") || !is_path(text));
        match argument.to_str().filter(is_name) {
            Some(name) => named.push(find(name)?),
            None => paths.push(argument.clone()),
        }
    }
    let searches = named.is_empty() || !paths.is_empty();
    let (mut items, discovery) =
        if searches { search(&paths, selection)? } else { Default::default() };
    for (loaded, levels) in named {
        let is_same = |other: &Loaded| {
            other.extent == loaded.extent
                && other.spec.name == loaded.spec.name
                && files::is_same(&other.source.path, &loaded.source.path)
        };
        if !items.iter().any(|(item, _)| matches!(item, Item::Spec(other) if is_same(other))) {
            items.push((Item::Spec(Box::new(loaded)), levels));
        }
    }
    Ok((items, discovery))
}

/// The spec that a SPEC argument names: a path, `package::Name`, `file.rs::Name` or a plain name.
pub fn spec(argument: &str) -> Result<Loaded, Vec<Diagnostic>> {
    match argument.ends_with(".toml") {
        true => only_spec(from_toml(Source::read(Path::new(argument))?)),
        false => Ok(find(argument)?.0),
    }
}

fn is_path(text: &str) -> bool {
    Path::new(text).exists() || text.contains(['/', '\\', '.'])
}

fn find(argument: &str) -> Result<(Loaded, Levels), Vec<Diagnostic>> {
    let (place, name) = match argument.rsplit_once("::") {
        Some((place, name)) => (Some(place), Some(name)),
        None if is_path(argument) => (Some(argument), None),
        None => (None, Some(argument)),
    };
    let paths = Vec::from_iter(place.filter(|place| is_path(place)).map(PathBuf::from));
    let packages = Vec::from_iter(place.filter(|_| paths.is_empty()).map(str::to_owned));
    let (items, discovery) = search(&paths, &Selection { packages, ..Selection::default() })?;

    let (mut errors, mut names, mut found) = (discovery.errors, Vec::new(), Vec::new());
    for (item, levels) in items {
        let own = match &item {
            Item::Spec(loaded) => loaded.spec.name.clone(),
            Item::Included { name: own, .. } if name.is_some() => own.clone(),
            Item::Broken(broken) => {
                errors.extend(broken.iter().cloned());
                continue;
            }
            _ => continue,
        };
        found.extend(name.is_none_or(|name| name == own).then_some((item, levels)));
        names.push(own);
    }
    let known = names.iter().map(String::as_str);
    match (found.pop(), name) {
        (Some((item, levels)), _) if found.is_empty() => Ok((only_spec(item)?, levels)),
        (Some(_), _) => Err(Diagnostic::bad_input(format!("`{argument}` is more than one spec"))
            .help("name one as `package::Name`, `file.rs::Name` or by its path".to_owned())
            .into()),
        _ if !errors.is_empty() => Err(errors),
        (_, Some(name)) => {
            let error = Diagnostic::bad_input(UnknownName::new("spec", name, known).to_string());
            Err(error.help(if_formula(name)).into())
        }
        _ => Err(Diagnostic::bad_input(format!("`{argument}` holds no spec")).into()),
    }
}
