//! Adds an example trace to a spec file.
//!
//! The edit only inserts text, so every byte of the file is kept. A place for it counts only if the
//! result reads as the same spec with one property more.

use ltl_core::spec::{Role, Spec};
use serde::{Deserialize, Serialize};

use super::state::State;
use super::{Entry, version};
use crate::diagnostic::Diagnostic;
use crate::source::Source;
use crate::spec_file::{key, quoted, replace};

const CHANGED: &str = "the file has changed meanwhile; look at the trace again, and then save it";

#[derive(Default, Serialize, Deserialize)]
pub struct Example {
    /// `allowed` or `forbidden`.
    pub role: String,
    pub name: String,
    pub note: String,
}

/// Saves the trace that the page shows, if the file is as the page shows it. Says what was done.
pub fn save(entry: &Entry, state: &State, example: &Example) -> Result<String, Vec<Diagnostic>> {
    let refuse = |why: &str| Vec::from(Diagnostic::bad_input(format!("not saved: {why}")));
    let role =
        [Role::Allowed, Role::Forbidden].into_iter().find(|role| role.name() == example.role);
    let (role, trace) =
        role.zip(state.trace.as_ref()).ok_or_else(|| refuse("there is no such example"))?;
    if entry.name.is_some() {
        return Err(refuse("this spec is in Rust source; copy the trace's text into it"));
    }
    let source = Source::read(&entry.path)?;
    let old = &*source.text;
    let spec = Spec::from_toml("", old)
        .ok()
        .filter(|_| version(old) == state.version)
        .ok_or_else(|| refuse(CHANGED))?;
    let (name, note) = (example.name.trim(), example.note.trim());
    if name.is_empty() {
        return Err(refuse("the trace needs a name"));
    } else if spec.properties.iter().any(|property| property.name == name) {
        return Err(refuse(&format!("the spec already has a `{name}`")));
    }

    let key = key(name);
    let line = match note {
        "" => format!("{key} = {}", quoted(trace)),
        _ => format!("{key} = {{ trace = {}, text = {} }}", quoted(trace), quoted(note)),
    };
    let is_right = |text: &String| {
        Spec::from_toml("", text).is_ok_and(|mut new| {
            let added = new.properties.iter().position(|it| it.name == name && it.role == role);
            added.map(|at| new.properties.remove(at)).is_some()
                && outline(&new, text) == outline(&spec, old)
        })
    };
    let new = insertions(old, &spec, role, &line).find(is_right);
    let new =
        new.ok_or_else(|| refuse(&format!("there is no place for a line in `{}`", role.name())))?;
    replace(&source, &new)?;
    Ok(format!("Saved `{name}` in `[{}]` of `{}`.", role.name(), entry.id))
}

/// `text` with `line` added to the table of `role`, in each way that its layout might call for.
fn insertions(text: &str, spec: &Spec, role: Role, line: &str) -> impl Iterator<Item = String> {
    let (table, newline) = (role.name(), if text.contains("\r\n") { "\r\n" } else { "\n" });
    let end_of_line = |at: usize| text[at..].find('\n').map_or(text.len(), |rest| at + rest + 1);
    let header = format!("[{table}]");
    let last = spec
        .properties
        .iter()
        .rfind(|it| it.role == role)
        .map(|it| end_of_line(it.span.end as usize));
    let mut places = Vec::new();
    places.extend(
        last.into_iter().flat_map(|at| [(at, line.to_owned()), (at, format!("{table}.{line}"))]),
    );
    places.extend(text.match_indices(&header).map(|(at, _)| (end_of_line(at), line.to_owned())));
    places.push((text.len(), format!("{newline}{header}{newline}{line}")));
    places.push((0, format!("{table}.{line}")));
    places.into_iter().map(move |(at, added)| {
        let (before, after) = text.split_at(at);
        let gap = if before.is_empty() || before.ends_with('\n') { "" } else { newline };
        [before, gap, &added, newline, after].concat()
    })
}

/// What must stay as it was.
fn outline<'a>(
    spec: &'a Spec,
    text: &'a str,
) -> Vec<(&'a str, Role, Option<&'a str>, Option<&'a str>)> {
    spec.properties
        .iter()
        .map(|it| (&*it.name, it.role, text.get(it.span.range()), it.text.as_deref()))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn saved(text: &str, name: &str) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        let entry = Entry { id: String::new(), path: file.path().to_owned(), name: None };
        let version = version(text.trim_start_matches('\u{feff}'));
        let state = State { version, trace: Some("a".to_owned()), ..State::default() };
        let example =
            Example { role: "allowed".to_owned(), name: name.to_owned(), note: String::new() };
        let outcome = save(&entry, &state, &example).map_err(|errors| errors[0].message.clone());
        outcome.map(|_| fs::read_to_string(&file).unwrap())
    }

    #[test]
    fn the_line_goes_where_the_files_layout_has_room_for_it() {
        let layouts = [
            "[allowed]\nold = 'a' # why\n«new = \"a\"\n»\n# Next.\n[require]\n",
            "\u{feff}[allowed] # none yet\r\n«new = \"a\"\r\n»[require]\r\n",
            "allowed.old = 'a'\n«allowed.new = \"a\"\n»",
            "require.r = 'F a' # [allowed]«\n\n[allowed]\nnew = \"a\"\n»",
            "[allowed]\n«new = \"a\"\n»old = { trace = 'a', text = '''one\ntwo''' }\n",
            "[allowed.old]\ntrace = 'a'\n«\n[allowed]\nnew = \"a\"\n»",
        ];
        for layout in layouts {
            let pieces: Vec<_> = layout.split(['«', '»']).collect();
            assert_eq!(saved(&[pieces[0], pieces[2]].concat(), "new"), Ok(pieces.concat()));
        }
    }

    #[test]
    fn what_cannot_be_saved_says_why() {
        assert!(saved("require.r = 'F a'", "r").unwrap_err().contains("already has"));
        assert!(saved("allowed = { old = 'a' }", "new").unwrap_err().contains("no place"));
    }
}
