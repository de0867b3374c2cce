//! Writes users' files so that a failure loses nothing.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::source;

/// Replaces `path` all at once, keeping its permissions. A link is followed, not replaced.
pub fn write(path: &Path, text: &str) -> Result<(), Diagnostic> {
    write_if(path, text, || Ok(()))
}

/// As [`write()`], if `still_wanted` agrees at the last moment.
pub fn write_if(
    path: &Path,
    text: &str,
    still_wanted: impl Fn() -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let attempt = || {
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let directory = path.with_file_name("");
        fs::create_dir_all(&directory)?;
        let old = fs::metadata(&path).map(|old| old.permissions());
        if old.as_ref().is_ok_and(fs::Permissions::readonly) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let mut file =
            tempfile::Builder::new().make_in(directory, |at| fs::File::create_new(at))?;
        old.map_or(Ok(()), |old| file.as_file().set_permissions(old))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        still_wanted()?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    };
    attempt().map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::bad_input(format!("cannot write `{}`: {cause}", source::display(path)))
}

/// Whether both paths lead to one file that exists.
pub fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
