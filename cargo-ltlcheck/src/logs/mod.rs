//! Reads CSV, JSON Lines and VCD as a stream of records: texts of fields, with no notion of signals.

mod csv;
mod input;
mod json;
mod time;
mod vcd;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use input::Input;
use rustc_hash::FxHashMap;
pub use time::Clock;
use time::{Length, Unit};

use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A header and rows, separated by commas, semicolons, tabs or bars
    Csv,
    /// One JSON object a line
    #[value(alias = "json", alias = "ndjson")]
    Jsonl,
    /// A value change dump
    Vcd,
}

// How a log is read and cut into traces and steps.
#[derive(clap::Args)]
#[command(next_help_heading = "Logs")]
pub struct LogFlags {
    /// The format of the logs [default: `{` starts JSON Lines, `$` a VCD, and anything else CSV]
    #[arg(long)]
    pub format: Option<Format>,
    /// Take the events of each value of this field as a trace of their own
    #[arg(long, value_name = "FIELD")]
    pub by: Option<String>,
    /// Leave out the events that do not have that field
    #[arg(long, requires = "by")]
    pub skip_unkeyed: bool,
    /// The field that has each event's time: a number, or a date and time as in RFC 3339
    #[arg(long, value_name = "FIELD", requires = "step")]
    pub time: Option<String>,
    /// How much time a step is, such as `100ms`; a bare number is in the log's own unit
    #[arg(long, value_name = "LENGTH")]
    step: Option<Length>,
    /// The unit of times that are numbers: s, ms, us or ns
    #[arg(long, value_name = "UNIT", requires = "time")]
    time_unit: Option<Unit>,
    /// In a VCD, take a step at each rising edge of this variable
    #[arg(long, value_name = "VARIABLE", conflicts_with = "step")]
    pub clock: Option<String>,
}

/// A field to read.
#[derive(Clone, Default)]
pub struct Field {
    /// A column's name, a JSON path such as `http.status` or `r[0]`, or the end of a VCD path.
    pub name: String,
    /// Whether a log may have no such column at all.
    pub is_optional: bool,
    /// Whether a VCD vector is in two's complement.
    pub is_signed: bool,
}

/// The fields to read, which a record has by their places in the list.
#[derive(Clone, Default)]
pub struct Fields {
    pub list: Vec<Field>,
    /// Whether every other field of the log is added as it appears.
    is_open: bool,
    places: FxHashMap<String, usize>,
}

impl Fields {
    /// None so far, and every field of the log as it appears.
    pub fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// The place of `field`, which is added unless one of its name is there.
    pub fn add(&mut self, field: Field) -> usize {
        let Some(place) = self.find(&field.name) else {
            self.places.insert(field.name.clone(), self.list.len());
            self.list.push(field);
            return self.list.len() - 1;
        };
        self.list[place].is_optional &= field.is_optional;
        place
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    fn offer(&mut self, name: &str) {
        if self.is_open && !name.is_empty() {
            self.add(Field { name: name.to_owned(), is_optional: true, is_signed: false });
        }
    }
}

/// How a record's values are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// With its delimiter.
    Csv(u8),
    Json,
    Vcd,
}

/// A row, an event or a sample.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub line: u64,
    /// How many times over it stands. Only a VCD has more than 1.
    pub count: u64,
    pub dialect: Dialect,
    pub fields: &'a [Field],
    bytes: &'a [u8],
    cells: &'a [Range<usize>],
    /// By field, its cell.
    columns: &'a [usize],
}

impl<'a> Record<'a> {
    /// The field as it stands in the log.
    #[inline]
    pub fn raw(&self, field: usize) -> &'a [u8] {
        self.cells.get(self.columns[field]).map_or(&[], |cell| &self.bytes[cell.clone()])
    }

    /// The field without quotes and spaces, unless it is absent, blank, `null` or unknown.
    pub fn value(&self, field: usize) -> Option<Cow<'a, str>> {
        match self.dialect {
            Dialect::Json => json::text(self.raw(field)),
            _ => Some(csv::text(self.raw(field))).filter(|text| !text.is_empty()),
        }
    }
}

/// What is wrong with a log.
pub struct Mistake {
    /// Where. For one that a [`Sink`] finds, the record's line is filled in.
    line: Option<u64>,
    message: String,
    help: Option<String>,
}

pub type Read<T = ()> = Result<T, Box<Mistake>>;

impl Mistake {
    #[cold]
    pub fn new(message: impl Into<String>) -> Box<Self> {
        Box::new(Self { line: None, message: message.into(), help: None })
    }

    pub fn help(mut self: Box<Self>, help: impl Into<Option<String>>) -> Box<Self> {
        self.help = help.into();
        self
    }

    fn at(mut self: Box<Self>, line: u64) -> Box<Self> {
        self.line.get_or_insert(line);
        self
    }

    pub fn diagnostic(self, log: &str) -> Diagnostic {
        let place = self.line.map_or(log.to_owned(), |line| format!("{log}:{line}"));
        let error = Diagnostic::bad_input(format!("{place}: {}", self.message)).help(self.help);
        error.field("log", log).field("line", self.line)
    }
}

/// What takes the records.
pub trait Sink {
    fn record(&mut self, record: &Record<'_>) -> Read;

    /// The reader is about to wait for more of a log that is no file.
    fn idle(&mut self) {}
}

/// What messages call the log at `path`.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { crate::source::display(path) }
}

/// Reads the log at `path`, where `-` is standard input. `--by` and `--time` are left to the sink.
pub fn read(path: &Path, flags: &LogFlags, fields: &mut Fields, sink: &mut impl Sink) -> Read {
    let mut input = Input::open(path)?;
    let format = flags.format.unwrap_or(match input.first_mark()? {
        b'{' => Format::Jsonl,
        b'$' => Format::Vcd,
        // An array of objects, which is refused with the way to convert it.
        b'[' if input.rest().trim_ascii_start()[1..].trim_ascii_start().starts_with(b"{") => {
            Format::Jsonl
        }
        _ if crate::source::has_extension(path, &["jsonl", "ndjson"]) => Format::Jsonl,
        _ => Format::Csv,
    });
    let misuse = match (format == Format::Vcd, flags) {
        (true, LogFlags { time: Some(_), .. }) => {
            "a VCD has its own times, so `--step` needs no `--time`"
        }
        (false, LogFlags { clock: Some(_), .. }) => "`--clock` is for a VCD, and this is none",
        (false, LogFlags { step: Some(_), time: None, .. }) => "`--step` needs `--time FIELD`",
        _ => "",
    };
    match format {
        _ if !misuse.is_empty() => Err(Mistake::new(misuse)),
        Format::Csv => csv::read(input, fields, sink),
        Format::Jsonl => json::read(input, fields, sink),
        Format::Vcd => vcd::read(input, flags, fields, sink),
    }
}

/// Text from a log in backticks, cut short if it is long.
pub fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(60)];
    format!("`{}{}`", shown.escape_debug(), if shown.len() < text.len() { "…" } else { "" })
}

/// `field` is not among the `known` columns or variables.
fn absent<'a>(
    kind: &str,
    field: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Box<Mistake> {
    let help = match ltl_core::syntax::closest(field, known.clone()) {
        Some(near) => format!("if it is {}, say so in the spec: `field = \"…\"`", quoted(near)),
        None => format!("there are {}", Vec::from_iter(known.take(20).map(quoted)).join(", ")),
    };
    Mistake::new(format!("there is no {kind} {}", quoted(field))).help(help)
}
