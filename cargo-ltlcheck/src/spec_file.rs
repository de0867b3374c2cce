//! Writing into users' spec files: TOML's spelling, and a replacement that loses no one's edit.

use std::{fs, io};

use crate::diagnostic::Diagnostic;
use crate::files;
use crate::source::{Source, cannot_read};

/// `text` as a TOML string. JSON's escapes are TOML's too, but for one.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007F")
}

/// `name` as a TOML key.
pub fn key(name: &str) -> String {
    let is_bare =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare { name.to_owned() } else { quoted(name) }
}

/// Gives the file of `source` this `text`, unless it has changed since it was read. A byte order
/// mark is kept.
pub fn replace(source: &Source, text: &str) -> Result<(), Diagnostic> {
    let read = || fs::read_to_string(&source.path);
    let file = read().map_err(|error| cannot_read(&source.name, error))?;
    let mark = if file.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let is_unchanged = || match read()?.strip_prefix(mark) == Some(&source.text) {
        true => Ok(()),
        false => Err(io::Error::other("it has changed meanwhile, and was left as it is")),
    };
    files::write_if(&source.path, &format!("{mark}{text}"), is_unchanged)
}
