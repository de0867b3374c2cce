//! `diff`: what a change to a spec means.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ltl_core::assurance::{printable, waveform};
use ltl_core::diff::{self, Change, Comparison, Diff, Relation};
use ltl_core::spec::Spec;
use ltl_core::syntax::print_domain;
use serde_json::{Value, json};

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::discover::Selection;
use crate::findings;
use crate::flags::Limits;
use crate::git::Revision;
use crate::load::{self, Item, Loaded};
use crate::source::Source;
use crate::status::Status;
use crate::words::count;

#[derive(clap::Args)]
pub struct Args {
    /// A spec, a Git revision, or `REVISION:PATH`
    old: String,
    /// A spec or Rust file [default, after a revision: every spec of the workspace]
    new: Option<String>,
    /// Exit with 1 unless each spec as a whole is equivalent to its old version
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    load::start_threads(args.limits.jobs)?;
    let pairs = pairs(args)?;
    let mut changed = 0;
    for pair in &pairs {
        let relation = match pair {
            (Some(old), Some(new)) => compare(old, new, args, console),
            (None, Some(only)) | (Some(only), None) => {
                let change = if pair.0.is_some() { "removed" } else { "added" };
                let (name, file) = (&only.spec.name, &only.source.name);
                console.result(
                    || format!("{change} {} ({})", printable(name), printable(file)),
                    || json!({"reason": "diff", "spec": name, "file": file, "change": change}),
                );
                None
            }
            (None, None) => continue,
        };
        changed += usize::from(relation != Some(Relation::Equivalent));
    }
    if changed > 0 && args.exit_code {
        console.raise(Status::Denied);
    }
    let text = format!("{}: {changed} not shown equivalent", count(pairs.len(), "spec", "specs"));
    console.summary(
        "Compared",
        &text,
        || json!({"reason": "summary", "specs": pairs.len(), "changed": changed}),
    );
    Ok(())
}

type Pair = (Option<Loaded>, Option<Loaded>);

fn pairs(args: &Args) -> Result<Vec<Pair>, Vec<Diagnostic>> {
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

fn compare(old: &Loaded, new: &Loaded, args: &Args, console: &mut Console) -> Option<Relation> {
    let diff = diff::diff(&old.spec, &new.spec, &args.limits.budget()).map_err(|error| {
        let (old, new) = (&old.source.name, &new.source.name);
        console.report(&Diagnostic::bad_input(format!(
            "cannot compare `{old}` with `{new}`: {error}"
        )));
    });
    let diff = diff.ok()?;
    let (name, relation) = (&new.spec.name, diff.whole.relation());
    let heading =
        format!("{} {} ({})", relation.name(), printable(name), printable(&new.source.name));
    let mut whole =
        json!({"reason": "diff", "spec": name, "file": new.source.name, "change": "compared"});
    console.result(
        || heading + &drawn(&diff, &diff.whole, "  "),
        || {
            add_comparison(&mut whole, &diff, &diff.whole);
            whole
        },
    );
    for (signal, before, after) in &diff.retyped {
        let (before, after) = (print_domain(before), print_domain(after));
        console.result(
            || printable(&format!("  signal `{signal}`: was {before}, is {after}")).into_owned(),
            || json!({"reason": "diff_signal", "spec": name, "signal": signal, "old": before, "new": after}),
        );
    }
    for change in &diff.properties {
        print_change(&diff, [&old.spec, &new.spec], change, console);
    }
    let comparisons = diff.properties.iter().filter_map(|change| change.comparison.as_ref());
    if comparisons.chain([&diff.whole]).any(|comparison| comparison.limit.is_some()) {
        console.raise(Status::Undecided);
    }
    diff.bugs.iter().for_each(|bug| console.report(&findings::bug(bug)));
    Some(relation)
}

fn print_change(diff: &Diff, specs: [&Spec; 2], change: &Change, console: &mut Console) {
    let old = change.old.map(|at| &specs[0].properties[at]);
    let new = change.new.map(|at| &specs[1].properties[at]);
    let Some(property) = new.or(old) else { return };
    let was = old.unwrap_or(property);
    let kind = match (old, new) {
        (None, _) => "added",
        (_, None) => "removed",
        _ if !change.is_same => "changed",
        _ if was.name != property.name => "renamed",
        _ if was.role != property.role => "moved",
        _ => "unchanged",
    };
    let human = || {
        let comparison = change.comparison.as_ref().filter(|_| !change.is_same);
        let word = comparison.map_or(kind, |comparison| comparison.relation().name());
        let mut line = format!("  {} `{}`: {word}", property.role.name(), property.name);
        if (&was.name, was.role) != (&property.name, property.role) {
            line += &format!(" (was {} `{}`)", was.role.name(), was.name);
        }
        let traces = comparison.map(|comparison| drawn(diff, comparison, "    "));
        printable(&line).into_owned() + &traces.unwrap_or_default()
    };
    let json = || {
        let mut object = json!({
            "reason": "diff_property", "spec": specs[1].name, "property": property.name,
            "role": property.role.name(), "change": kind,
            "old_name": old.map(|old| &old.name), "old_role": old.map(|old| old.role.name()),
        });
        change.comparison.iter().for_each(|it| add_comparison(&mut object, diff, it));
        object
    };
    console.result(|| if kind == "unchanged" { String::new() } else { human() }, json);
}

fn drawn(diff: &Diff, comparison: &Comparison, indent: &str) -> String {
    let traces = comparison.newly_allowed.iter().chain(&comparison.newly_forbidden).map(|it| {
        let drawing = waveform(&diff.formulas, &it.trace, &it.signals);
        format!("{}:\n  {}", it.caption, drawing.replace('\n', "\n  "))
    });
    let blocks = traces.chain(comparison.limit.map(|limit| limit.to_string()));
    blocks.map(|block| format!("\n{block}").replace('\n', &format!("\n{indent}"))).collect()
}

fn add_comparison(object: &mut Value, diff: &Diff, comparison: &Comparison) {
    let text =
        |evidence: &Option<_>| evidence.as_ref().map(|it| findings::trace_text(&diff.formulas, it));
    object["relation"] = json!(comparison.relation().name());
    object["newly_allowed"] = json!(text(&comparison.newly_allowed));
    object["newly_forbidden"] = json!(text(&comparison.newly_forbidden));
}
