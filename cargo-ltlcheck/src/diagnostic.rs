//! Errors and warnings, and their two forms: as rustc prints them, and as JSON.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use ltl_core::assurance::printable;
use ltl_core::spec::Level;
use ltl_core::syntax::{self, Span};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::source::Source;
use crate::status::Status;

/// The terminal shows this many labels of one diagnostic; JSON has them all.
const MAX_LABELS: usize = 24;

/// An error or warning. Users' text may be put in it as it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parts {
    /// What it makes of the exit status. With [`Status::Clean`] it is a warning.
    pub status: Status,
    pub lint: Option<Cow<'static, str>>,
    pub message: String,
    #[serde(skip)]
    pub source: Option<Arc<Source>>,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub helps: Vec<String>,
    pub fields: Map<String, Value>,
    pub figure: Option<Figure>,
}

/// How to draw the trace in the field `trace`, for a format that can do better than text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// The note that draws it as text.
    pub note: usize,
    pub caption: String,
    /// Indices into the spec's signals and properties.
    pub signals: Vec<usize>,
    pub properties: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Label {
    pub bytes: Range<usize>,
    pub text: String,
    pub primary: bool,
}

impl Diagnostic {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self(Box::new(Parts { status, message: message.into(), ..Parts::default() }))
    }

    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::new(Status::BadInput, message)
    }

    /// Its JSON has the reason `finding`.
    pub fn finding(lint: &'static str, level: Level, message: impl Into<String>) -> Self {
        let status = if level == Level::Deny { Status::Denied } else { Status::Clean };
        let mut finding = Self::new(status, message);
        finding.lint = Some(lint.into());
        finding
    }

    /// Errors from reading `source`, whose spans are bytes of it.
    pub fn from_syntax(source: &Arc<Source>, errors: &[syntax::Diagnostic]) -> Vec<Self> {
        Self::from_syntax_at(source, errors, Span::range)
    }

    /// Errors whose spans `bytes` places in `source`.
    pub fn from_syntax_at(
        source: &Arc<Source>,
        errors: &[syntax::Diagnostic],
        bytes: impl Fn(Span) -> Range<usize>,
    ) -> Vec<Self> {
        let convert = |error: &syntax::Diagnostic| {
            let mut this = Self::bad_input(&error.message).within(source);
            for (at, label) in error.labels.iter().enumerate() {
                this = this.label(bytes(label.span), &label.message, at == 0);
            }
            (this.notes, this.helps) = (error.notes.clone(), error.helps.clone());
            this
        };
        errors.iter().map(convert).collect()
    }

    /// Says which file it is about, and its labels point into.
    pub fn within(mut self, source: &Arc<Source>) -> Self {
        self.source = Some(Arc::clone(source));
        self
    }

    pub fn label(mut self, bytes: Range<usize>, text: impl Into<String>, primary: bool) -> Self {
        self.labels.push(Label { bytes, text: text.into(), primary });
        self
    }

    /// A note may have several lines.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.helps.extend(help.into());
        self
    }

    /// Adds a key to its JSON.
    pub fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key.to_owned(), value.into());
        self
    }

    pub fn is_warning(&self) -> bool {
        self.status == Status::Clean
    }

    /// The label that stands for it where there is room for one.
    pub fn main_label(&self) -> Option<&Label> {
        self.labels.iter().find(|label| label.primary).or(self.labels.first())
    }

    pub fn render(&self, renderer: &Renderer) -> String {
        use annotate_snippets::Level;
        let level = if self.is_warning() { Level::WARNING } else { Level::ERROR };
        let mut title = level.primary_title(printable_lines(&self.message));
        if let Some(lint) = &self.lint {
            title = title.id(&**lint);
        }
        let mut group = Group::with_title(title);
        if let Some(source) = &self.source {
            let name = printable(&source.name);
            let annotations = self.labels.iter().take(MAX_LABELS).map(|label| {
                let kind =
                    if label.primary { AnnotationKind::Primary } else { AnnotationKind::Context };
                let within = |offset| source.text.floor_char_boundary(offset);
                let text =
                    Some(printable(&label.text).into_owned()).filter(|text| !text.is_empty());
                kind.span(within(label.bytes.start)..within(label.bytes.end)).label(text)
            });
            group = match self.labels.is_empty() {
                true => group.element(annotate_snippets::Origin::path(name)),
                false => {
                    group.element(Snippet::source(&source.text).path(name).annotations(annotations))
                }
            };
        }
        let hidden = self.labels.len().saturating_sub(MAX_LABELS);
        let hidden = (hidden > 0)
            .then(|| format!("and {hidden} more places, which `--message-format json` lists"));
        let notes =
            hidden.iter().chain(&self.notes).map(|note| Level::NOTE.message(printable_lines(note)));
        let help = self.helps.iter().map(|help| Level::HELP.message(printable_lines(help)));
        // The renderer escapes the source's ASCII controls, but not the 8-bit ones.
        let eight_bit_control = |c: char| c.is_control() && !c.is_ascii();
        renderer.render(&[group.elements(notes.chain(help))]).replace(eight_bit_control, "\u{fffd}")
    }

    pub fn to_json(&self) -> Value {
        let level = if self.is_warning() { "warn" } else { "deny" };
        let mut object = match &self.lint {
            Some(lint) => json!({"reason": "finding", "lint": lint, "level": level}),
            None if self.status == Status::Bug => json!({"reason": "bug"}),
            None if self.is_warning() => json!({"reason": "warning"}),
            None => json!({"reason": "error"}),
        };
        for (key, value) in &self.fields {
            object[key] = value.clone();
        }
        let spans = self.source.iter().flat_map(|source| {
            self.labels.iter().map(|label| {
                let (line_start, column_start) = source.position(label.bytes.start);
                let (line_end, column_end) = source.position(label.bytes.end);
                json!({
                    "line_start": line_start, "column_start": column_start,
                    "line_end": line_end, "column_end": column_end,
                    "is_primary": label.primary, "label": label.text,
                })
            })
        });
        object["message"] = json!(self.message);
        object["file"] = json!(self.source.as_ref().map(|source| &source.name));
        object["spans"] = spans.collect();
        object["rendered"] = json!(self.render(&Renderer::plain()));
        object
    }
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

impl Deref for Diagnostic {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Parts {
        &mut self.0
    }
}

/// [`printable`], keeping the line breaks.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}
