//! CSV as people save it. Rows are split in place, since at a few bytes a row any copying would be
//! most of the cost of monitoring; and a quote that never closes is an error, not a long last field.

use std::borrow::Cow;
use std::mem::replace;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dialect, Field, Fields, Input, Mistake, Read, Record, Sink, absent, quoted};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is among this many first lines.
const MAX_TITLE: u64 = 100;
const NO_COLUMN: usize = usize::MAX;

#[derive(Clone, Default)]
struct Header {
    names: Vec<String>,
    delimiter: u8,
    line: u64,
    /// The length of the log up to its end.
    end: usize,
}

pub fn read(mut input: Input, fields: &mut Fields, sink: &mut impl Sink) -> Read {
    let Header { names, delimiter, mut line, end } = header(&mut input, fields, sink)?;
    input.consume(end);
    names.iter().for_each(|name| fields.offer(name));
    let mut columns = vec![NO_COLUMN; fields.list.len()];
    for (column, name) in names.iter().enumerate() {
        if fields.find(name).is_some_and(|it| replace(&mut columns[it], column) != NO_COLUMN) {
            return Err(Mistake::new(format!("two columns are named {}", quoted(name))).at(line));
        }
    }
    let mut all = fields.list.iter().zip(&columns);
    if let Some((field, _)) =
        all.find(|(field, column)| !field.is_optional && **column == NO_COLUMN)
    {
        return Err(absent("column", &field.name, names.iter().map(String::as_str)).at(line));
    }

    let (mut cells, dialect) = (Vec::new(), Dialect::Csv(delimiter));
    loop {
        let mut bytes = input.rest();
        while let Some(row) = split(bytes, delimiter, &mut cells).map_err(|it| it.at(line + 1))? {
            let record = Record {
                line: line + 1,
                count: 1,
                dialect,
                fields: &fields.list,
                bytes,
                cells: &cells,
                columns: &columns,
            };
            if !is_blank(bytes, &cells) {
                if cells.len() != names.len() {
                    check_width(&record, names.len())?;
                }
                sink.record(&record).map_err(|mistake| mistake.at(record.line))?;
            }
            (bytes, line) = (&bytes[row.length..], line + row.lines);
        }
        input.consume(input.rest().len() - bytes.len());
        if !input.refill(sink).map_err(|mistake| mistake.at(line + 1))? {
            return match input.rest() {
                [] => Ok(()),
                _ => Err(Mistake::new("a quote opens in this row and never closes").at(line + 1)),
            };
        }
    }
}

/// The first line that names every field. Failing that, the one that names the most, or the widest.
fn header(input: &mut Input, fields: &Fields, sink: &mut impl Sink) -> Read<Header> {
    let (mut best, mut start, mut cells) = (((0, 0), Header::default()), 0, Vec::new());
    for line in 1..=MAX_TITLE {
        let Some(length) = input.line(start, sink)? else { break };
        let row = [input.rest()[start..start + length].trim_ascii_end(), b"\n"].concat();
        start += length;
        for delimiter in DELIMITERS {
            if !matches!(split(&row, delimiter, &mut cells), Ok(Some(_))) {
                continue;
            }
            let mut names =
                Vec::from_iter(cells.iter().map(|it| text(&row[it.clone()]).into_owned()));
            // R2U2 marks its header as a comment.
            if fields.find(&names[0]).is_none() {
                names[0] = text(names[0].trim_start_matches('#').as_bytes()).into_owned();
            }
            while names.pop_if(|last| last.is_empty()).is_some() {}
            respell(&mut names, fields);
            let found = named(&names, fields).len();
            if (found, names.len()) > best.0 {
                best = ((found, names.len()), Header { names, delimiter, line, end: start });
            }
        }
        let found = named(&best.1.names, fields);
        let is_served =
            |(place, field): (usize, &Field)| field.is_optional || found.contains(&place);
        if !found.is_empty() && fields.list.iter().enumerate().all(is_served) {
            break;
        }
    }
    Ok(best.1)
}

/// The places of the fields that are among `names`.
fn named(names: &[String], fields: &Fields) -> FxHashSet<usize> {
    names.iter().filter_map(|name| fields.find(name)).collect()
}

/// A column that differs from a field only in case is that field, unless another is spelt exactly so.
fn respell(names: &mut [String], fields: &Fields) {
    let found = named(names, fields);
    let missing = fields.list.iter().enumerate().rev().filter(|(place, _)| !found.contains(place));
    let missing =
        FxHashMap::from_iter(missing.map(|(_, it)| (it.name.to_ascii_lowercase(), &it.name)));
    for name in names.iter_mut().filter(|name| fields.find(name).is_none()) {
        missing.get(&name.to_ascii_lowercase()).inspect(|field| name.clone_from(field));
    }
}

struct Row {
    /// In bytes, with its line break.
    length: usize,
    lines: u64,
}

/// Finds the cells of the first row, unless it is not all there yet.
#[inline]
fn split(bytes: &[u8], delimiter: u8, cells: &mut Vec<Range<usize>>) -> Read<Option<Row>> {
    cells.clear();
    let (mut start, mut at, mut lines) = (0, 0, 1);
    while let Some(&byte) = bytes.get(at) {
        if byte == delimiter {
            cells.push(start..at);
            start = at + 1;
        } else if byte <= b'"' {
            if let b'\n' | b'\r' = byte {
                cells.push(start..at);
                return Ok(match bytes[at..] {
                    [b'\r'] => None,
                    [b'\r', b'\n', ..] => Some(Row { length: at + 2, lines }),
                    _ => Some(Row { length: at + 1, lines }),
                });
            } else if byte == b'"' && bytes[start..at].trim_ascii().is_empty() {
                let Some(length) = quoted_length(&bytes[at..], delimiter)? else { return Ok(None) };
                lines += memchr::memchr_iter(b'\n', &bytes[at..at + length]).count() as u64;
                at += length - 1;
            }
        }
        at += 1;
    }
    Ok(None)
}

#[cold]
fn quoted_length(bytes: &[u8], delimiter: u8) -> Read<Option<usize>> {
    let mut end = 1;
    while let Some(inside) = memchr::memchr(b'"', &bytes[end..]) {
        end += inside + 1;
        if bytes.get(end) == Some(&b'"') {
            end += 1;
            continue;
        }
        return match bytes[end..].iter().find(|&&byte| byte != b' ') {
            Some(next) if ![delimiter, b'\n', b'\r'].contains(next) => {
                let error = Mistake::new("a quoted field goes on after its closing quote");
                Err(error.help("inside quotes, a quote is written `\"\"`".to_owned()))
            }
            next => Ok(next.map(|_| end)),
        };
    }
    Ok(None)
}

#[inline]
fn is_blank(bytes: &[u8], cells: &[Range<usize>]) -> bool {
    !bytes[0].is_ascii_alphanumeric() && cells.iter().all(|it| text(&bytes[it.clone()]).is_empty())
}

/// A row of another width may have its values under the wrong names.
#[cold]
fn check_width(record: &Record<'_>, width: usize) -> Read {
    let extra = record.cells.get(width..);
    if extra.is_some_and(|extra| extra.iter().all(|it| text(&record.bytes[it.clone()]).is_empty()))
    {
        return Ok(());
    }
    let found = crate::words::count(record.cells.len(), "field", "fields");
    Err(Mistake::new(format!("this row has {found}, and the header has {width}")).at(record.line))
}

/// A cell without its spaces and quotes.
pub fn text(cell: &[u8]) -> Cow<'_, str> {
    match cell.trim_ascii() {
        [b'"', inside @ .., b'"'] if inside.contains(&b'"') => {
            String::from_utf8_lossy(inside).replace("\"\"", "\"").trim().to_owned().into()
        }
        [b'"', inside @ .., b'"'] | inside => match str::from_utf8(inside) {
            Ok(text) => text.trim().into(),
            // Escaped, so that keys that differ in such bytes stay apart.
            Err(_) => inside.trim_ascii().escape_ascii().to_string().into(),
        },
    }
}
