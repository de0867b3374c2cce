//! Errors as data. Whoever holds the source renders them.

use std::fmt;

/// A stretch of the source that something was read from, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last.
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// The bytes, for slicing the source.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(bytes: std::ops::Range<usize>) -> Self {
        Self { start: bytes.start as u32, end: bytes.end as u32 }
    }
}

/// One mistake in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What is wrong, in one line.
    pub message: String,
    /// Where. There is at least one, and the first is the primary.
    pub labels: Vec<Label>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// Ways to fix it.
    pub helps: Vec<String>,
}

/// A place that a [`Diagnostic`] points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The place.
    pub span: Span,
    /// What to say there; it may be empty.
    pub message: String,
}

impl Diagnostic {
    /// A mistake at `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        let labels = vec![Label { span, message: String::new() }];
        Self { message: message.into(), labels, notes: Vec::new(), helps: Vec::new() }
    }

    /// The primary place.
    pub fn span(&self) -> Span {
        self.labels.first().map(|label| label.span).unwrap_or_default()
    }

    /// Says `message` at `span`.
    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        match self.labels.iter_mut().find(|label| label.span == span) {
            Some(label) => label.message = message,
            None => self.labels.push(Label { span, message }),
        }
        self
    }

    /// Adds a note.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds a way to fix it.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.helps.push(help.into());
        self
    }

    /// Suggests the candidate that `word` is probably a misspelling of, if there is one.
    pub fn did_you_mean<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, known) {
            Some(meant) => self.help(format!("did you mean {}?", code(meant))),
            None => self,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

/// The candidate nearest to `word`, if it is near enough to be what was meant. Case is ignored.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (word, length) = (word.to_lowercase(), word.chars().count());
    // Every short name is one edit away from every other.
    let most = if length > 100 { 0 } else { length / 3 };
    let near = known.into_iter().filter(|known| known.len().abs_diff(word.len()) <= 4 * most);
    let distances = near.map(|known| match most {
        0 => (usize::from(known.to_lowercase() != word), known),
        _ => (strsim::osa_distance(&word, &known.to_lowercase()), known),
    });
    distances.min().filter(|&(distance, _)| distance <= most).map(|(_, known)| known)
}

/// The user's text on one line, with its middle left out if it is long.
pub(crate) fn excerpt(text: &str) -> String {
    const EDGE: usize = 30;
    let line = |text: &str| {
        let words: Vec<&str> = text.split_whitespace().collect();
        let visible =
            |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
        words.join(" ").chars().map(visible).collect::<String>()
    };
    if text.len() <= 3 * EDGE {
        return line(text);
    }
    let (head, tail) = (text.floor_char_boundary(EDGE), text.ceil_char_boundary(text.len() - EDGE));
    format!("{} … {}", line(&text[..head]), line(&text[tail..]))
}

/// An [`excerpt`] in backticks.
pub(crate) fn code(text: &str) -> String {
    format!("`{}`", excerpt(text))
}

/// `` `a`, `b` or `c` ``, cut short if there are many.
pub(crate) fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 16;
    let mut words: Vec<String> = words.into_iter().take(MOST + 1).map(code).collect();
    if let Some(extra) = words.get_mut(MOST) {
        *extra = "another".to_owned();
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
