//! Users' files, read whole.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::diagnostic::Diagnostic;

const MAX_BYTES: u64 = 256 << 20;

/// A text that messages can point into.
#[derive(Debug)]
pub struct Source {
    /// Where it was read from; empty if it is no file.
    pub path: PathBuf,
    /// What messages call it.
    pub name: String,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// A text that is no file.
    pub fn new(name: impl Into<String>, text: String) -> Arc<Self> {
        Arc::new(Self {
            path: PathBuf::new(),
            name: name.into(),
            text,
            line_starts: OnceLock::new(),
        })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let name = display(path);
        let text = File::open(path).and_then(|file| {
            let length = file.metadata()?.len();
            read_text(file, length)
        });
        let text = text.map_err(|error| cannot_read(&name, error))?;
        Ok(Arc::new(Self { path: path.to_owned(), name, text, line_starts: OnceLock::new() }))
    }

    /// What the file at `path` held at another time.
    pub fn version(path: &Path, name: String, bytes: &[u8]) -> Result<Arc<Self>, Diagnostic> {
        let text = read_text(bytes, bytes.len() as u64).map_err(|e| cannot_read(&name, e))?;
        Ok(Arc::new(Self { path: path.to_owned(), name, text, line_starts: OnceLock::new() }))
    }

    pub fn standard_input() -> Result<Arc<Self>, Diagnostic> {
        let text = read_text(io::stdin(), 0).map_err(|error| cannot_read("<stdin>", error))?;
        Ok(Self::new("<stdin>", text))
    }

    pub fn is_rust(&self) -> bool {
        has_extension(&self.path, &["rs"])
    }

    /// The line and column of a byte offset, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let offset = self.text.floor_char_boundary(offset);
        let line = starts.partition_point(|&start| start <= offset);
        (line, self.text[starts[line - 1]..offset].chars().count() + 1)
    }
}

/// `path` as messages show it: from the current directory, if it lies below that.
pub fn display(path: &Path) -> String {
    let here = path.is_absolute().then(std::env::current_dir).and_then(Result::ok);
    let below = here.and_then(|here| path.strip_prefix(here).ok());
    below.filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path).display().to_string()
}

/// In any case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|&extension| own.eq_ignore_ascii_case(extension)))
}

pub fn cannot_read(name: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::bad_input(format!("cannot read `{name}`: {cause}"))
}

fn read_text(reader: impl Read, expected_length: u64) -> io::Result<String> {
    let mut text = String::new();
    if expected_length <= MAX_BYTES {
        text.reserve(expected_length as usize);
        reader.take(MAX_BYTES + 1).read_to_string(&mut text)?;
    }
    if expected_length.max(text.len() as u64) > MAX_BYTES {
        return Err(io::Error::other("it is larger than the limit of 256 MiB"));
    }
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}
