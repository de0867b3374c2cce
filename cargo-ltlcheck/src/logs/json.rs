//! JSON Lines. A field is a path such as `http.status` or `r[0]`, and its value stays in the line.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Dialect, Fields, Input, Mistake, Read, Record, Sink, quoted};

const MAX_DEPTH: usize = 128;

pub fn read(mut input: Input, fields: &mut Fields, sink: &mut impl Sink) -> Read {
    let mut paths = FxHashMap::default();
    for (place, field) in fields.list.iter().enumerate() {
        for (end, _) in field.name.match_indices(['.', '[']) {
            paths.entry(field.name[..end].to_owned()).or_insert(Wanted::default()).is_parent = true;
        }
        paths.entry(field.name.clone()).or_default().field = Some(place);
    }
    let mut walk =
        Walk { paths, fields, path: String::new(), depth: 0, origin: 0, cells: Vec::new() };
    let (mut columns, mut line) = (Vec::new(), 0);
    while let Some(length) = input.line(0, sink).map_err(|mistake| mistake.at(line + 1))? {
        line += 1;
        let bytes = input.rest()[..length].trim_ascii();
        if !bytes.is_empty() {
            walk.event(bytes).map_err(|mistake| mistake.at(line))?;
            columns.extend(columns.len()..walk.cells.len());
            let (fields, cells, dialect) = (&walk.fields.list, &walk.cells, Dialect::Json);
            let record =
                Record { line, count: 1, dialect, fields, bytes, cells, columns: &columns };
            sink.record(&record).map_err(|mistake| mistake.at(line))?;
        }
        input.consume(length);
    }
    Ok(())
}

/// A string's contents, or any other value as it is written.
pub fn text(value: &[u8]) -> Option<Cow<'_, str>> {
    match value {
        [] | b"null" => None,
        [b'"', ..] if value.contains(&b'\\') => serde_json::from_slice(value).ok().map(Cow::Owned),
        [b'"', inside @ .., b'"'] | inside => Some(String::from_utf8_lossy(inside)),
    }
}

#[derive(Clone, Copy, Default)]
struct Wanted {
    field: Option<usize>,
    /// Whether a field lies below it.
    is_parent: bool,
}

struct Walk<'a> {
    paths: FxHashMap<String, Wanted>,
    fields: &'a mut Fields,
    path: String,
    depth: usize,
    /// The address of the line.
    origin: usize,
    cells: Vec<Range<usize>>,
}

impl Walk<'_> {
    fn event(&mut self, bytes: &[u8]) -> Read {
        self.cells.clear();
        self.cells.resize(self.fields.list.len(), 0..0);
        self.origin = bytes.as_ptr().addr();
        let line = str::from_utf8(bytes).map_err(|_| Mistake::new("this line is not UTF-8"))?;
        let mut reader = serde_json::Deserializer::from_str(line);
        reader.deserialize_map(self).and_then(|()| reader.end()).map_err(|cause| {
            let cause = cause.to_string().replace(" at line 1 column ", " at column ");
            let help =
                "a log has one JSON object on each line; `jq -c '.[]'` makes one of an array";
            Mistake::new(cause)
                .help((!line.starts_with('{') || !line.ends_with('}')).then(|| help.to_owned()))
        })
    }

    fn value<E: de::Error>(&mut self, value: &RawValue) -> Result<(), E> {
        let (text, is_open) = (value.get(), self.fields.is_open);
        let is_nested = text.starts_with(['{', '[']);
        let mut wanted = self.paths.get(&self.path).copied().unwrap_or_default();
        if is_open && !is_nested && wanted.field.is_none() {
            self.fields.offer(&self.path);
            wanted.field = self.fields.find(&self.path);
            self.paths.insert(self.path.clone(), wanted);
            self.cells.resize(self.fields.list.len(), 0..0);
        }
        if let Some(field) = wanted.field {
            let start = text.as_ptr().addr() - self.origin;
            if !std::mem::replace(&mut self.cells[field], start..start + text.len()).is_empty() {
                return Err(E::custom(format!("{} is given twice", quoted(&self.path))));
            }
        }
        if is_nested && (wanted.is_parent || is_open) && self.depth < MAX_DEPTH {
            self.depth += 1;
            serde_json::Deserializer::from_str(text)
                .deserialize_any(&mut *self)
                .map_err(E::custom)?;
            self.depth -= 1;
        }
        Ok(())
    }
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for &mut Walk<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let parent = self.path.len();
        while let Some((Key(key), value)) = map.next_entry()? {
            self.path.extend([if parent > 0 { "." } else { "" }, &key]);
            self.value(value)?;
            self.path.truncate(parent);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let parent = self.path.len();
        for index in 0usize.. {
            let Some(value) = elements.next_element()? else { break };
            let _ = write!(self.path, "[{index}]");
            self.value(value)?;
            self.path.truncate(parent);
        }
        Ok(())
    }
}
