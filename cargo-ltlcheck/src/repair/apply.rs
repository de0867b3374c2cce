//! Makes a repair in a spec's TOML file or `ltl!` block, and leaves every other byte alone.
//!
//! The edited text is read back, and is written only if it is exactly the repaired spec.

use std::ops::Range;

use ltl_core::formula::Formulas;
use ltl_core::repair::Change;
use ltl_core::spec::Property;
use ltl_core::syntax::print;
use proc_macro2::{TokenStream, TokenTree};
use toml::de::DeTable;

use crate::diagnostic::Diagnostic;
use crate::load::{self, Loaded};
use crate::source::Source;
use crate::spec_file;

/// The text that takes the place of some bytes.
type Splice = (Range<usize>, String);

pub fn apply(loaded: &Loaded, formulas: &Formulas, changes: &[Change]) -> Result<(), Diagnostic> {
    let source = &loaded.source;
    let edited = edited(loaded, changes).filter(|text| reads_back(text, loaded, formulas, changes));
    let edited = edited.ok_or_else(|| {
        Diagnostic::bad_input(format!(
            "this repair cannot be made in `{}` as it is laid out",
            source.name
        ))
        .help("nothing was changed; make the edit by hand".to_owned())
    })?;
    spec_file::replace(source, &edited)
}

fn edited(loaded: &Loaded, changes: &[Change]) -> Option<String> {
    let Loaded { spec, source, extent } = loaded;
    let mut text = source.text.clone();
    // From the end, so that the places of earlier properties stay true.
    for change in changes.iter().rev() {
        let property = &spec.properties[change.property];
        let mut splices = match (&change.new, source.is_rust()) {
            (Some((new, _)), true) => vec![(property.span.range(), new.clone())],
            (Some((new, _)), false) => vec![reworded(&text, property, new)?],
            (None, true) => {
                let tokens = source.text[extent.clone()].parse().ok()?;
                let bytes = statement(tokens, property.name_span.range().start - extent.start)?;
                vec![removed(&text, extent.start + bytes.start..extent.start + bytes.end)]
            }
            (None, false) => {
                entries(&text, &property.name)?.into_iter().map(|it| removed(&text, it)).collect()
            }
        };
        splices.sort_by_key(|(bytes, _)| bytes.start);
        let mut limit = text.len();
        for (bytes, new) in splices.into_iter().rev() {
            text.replace_range(bytes.start..bytes.end.min(limit), &new);
            limit = bytes.start;
        }
    }
    Some(text)
}

/// Keeps the string's quotes and layout, unless the new text needs escapes in it.
fn reworded(text: &str, property: &Property, new: &str) -> Option<Splice> {
    let file = DeTable::parse(text).ok()?;
    let value = file.get_ref().get("require")?.get_ref().get(&*property.name)?;
    let string = value.get_ref().get("formula").unwrap_or(value).span();
    let quoted = &text[string.clone()];
    let needs_escapes = match quoted.get(..3)? {
        "'''" | "\"\"\"" => new.contains(&quoted[..3]) || new.contains('\\'),
        _ => new.contains(&quoted[..1]) || new.contains(['\\', '\n']),
    };
    Some(match needs_escapes {
        true => (string, spec_file::quoted(new)),
        false => (property.span.range(), new.to_owned()),
    })
}

/// Each `key = value` of the requirement `name`, and its `[require.name]` header if it has one.
fn entries(text: &str, name: &str) -> Option<Vec<Range<usize>>> {
    let file = DeTable::parse(text).ok()?;
    let (key, value) = file.get_ref().get("require")?.get_ref().as_table()?.get_key_value(name)?;
    // A dotted key starts where its line, or its place in an inline table, does.
    let entry = |key: usize, end: usize| {
        let start = text[..key].rfind(['\n', '{', ',']).map_or(0, |at| at + 1);
        key - text[start..key].trim_start().len()..end
    };
    let (bytes, table) = (value.span(), value.get_ref().as_table());
    let Some(table) = table.filter(|_| !text[bytes.clone()].starts_with('{')) else {
        return Some(vec![entry(key.span().start, bytes.end)]);
    };
    let header = text[bytes.clone()].starts_with('[').then_some(bytes);
    Some(
        table
            .iter()
            .map(|(key, value)| entry(key.span().start, value.span().end))
            .chain(header)
            .collect(),
    )
}

/// The statement that has the byte `inside`, with its attributes and doc comments.
fn statement(tokens: TokenStream, inside: usize) -> Option<Range<usize>> {
    let body = tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) if group.span().byte_range().contains(&inside) => Some(group),
        _ => None,
    })?;
    let tokens: Vec<TokenTree> = body.stream().into_iter().collect();
    let ends = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ';');
    let bytes = |statement: &[TokenTree]| {
        Some(
            statement.first()?.span().byte_range().start..statement.last()?.span().byte_range().end,
        )
    };
    tokens.split_inclusive(ends).filter_map(bytes).find(|bytes| bytes.contains(&inside))
}

/// Takes out `bytes` with the comma that follows, and the line too if nothing else is on it.
fn removed(text: &str, bytes: Range<usize>) -> Splice {
    let blank = [' ', '\t'];
    let (before, after) =
        (text[..bytes.start].trim_end_matches(blank), text[bytes.end..].trim_start_matches(blank));
    let after = after.strip_prefix(',').map_or(after, |rest| rest.trim_start_matches(blank));
    let next_line = after.strip_prefix("\r\n").or(after.strip_prefix('\n'));
    let bytes = match next_line.filter(|_| before.is_empty() || before.ends_with('\n')) {
        Some(next_line) => before.len()..text.len() - next_line.len(),
        None => bytes.start..text.len() - after.len(),
    };
    (bytes, String::new())
}

fn reads_back(text: &str, loaded: &Loaded, formulas: &Formulas, changes: &[Change]) -> bool {
    let outline = |formulas, property: &Property, formula| {
        (
            property.name.clone(),
            property.role,
            property.text.clone(),
            property.priority,
            print(formulas, formula),
        )
    };
    let expected = loaded.spec.properties.iter().enumerate().filter_map(|(at, property)| {
        let change = changes.iter().find(|it| it.property == at);
        let formula =
            change.map_or(Some(property.formula), |it| it.new.as_ref().map(|new| new.1))?;
        Some(outline(formulas, property, formula))
    });
    let source = Source::version(&loaded.source.path, loaded.source.name.clone(), text.as_bytes());
    let specs = source.ok().and_then(|source| load::specs_in(source).ok()).unwrap_or_default();
    let same =
        |it: &&Loaded| it.spec.name == loaded.spec.name && it.extent.start == loaded.extent.start;
    specs.iter().find(same).is_some_and(|Loaded { spec, .. }| {
        spec.properties.iter().map(|it| outline(&spec.formulas, it, it.formula)).eq(expected)
    })
}
