//! Writes files all at once, so that a failure or Ctrl-C loses nothing and leaves no half of one.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use tempfile::NamedTempFile;

use crate::diagnostic::Diagnostic;
use crate::source;

/// Replaces `path`, keeping its permissions. A link is followed, not replaced.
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
        let old = fs::metadata(&path);
        // A device or pipe, such as `/dev/null`, must stay what it is.
        if old.as_ref().is_ok_and(|old| !old.is_file()) {
            return fs::write(path, text);
        }
        let old = old.map(|old| old.permissions()).ok();
        if old.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        with_draft(&path, text, old, |draft| {
            draft.as_file().sync_all()?;
            still_wanted()?;
            Ok(draft.persist(&path).map(drop)?)
        })
    };
    attempt().map_err(|error| cannot_write(path, &error))
}

/// Writes a file that is not there yet.
pub fn create(path: &Path, text: &str) -> io::Result<()> {
    with_draft(path, text, None, |draft| Ok(draft.persist_noclobber(path).map(drop)?))
}

/// Replaces a file that can be made again, and so need not wait for the disk.
pub fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    with_draft(path, text, None, |draft| Ok(draft.persist(path).map(drop)?))
}

/// Gives `finish` a file beside `path` that holds `text`, and is removed when it is dropped.
fn with_draft(
    path: &Path,
    text: &str,
    permissions: Option<fs::Permissions>,
    finish: impl FnOnce(NamedTempFile) -> io::Result<()>,
) -> io::Result<()> {
    let directory = path.with_file_name("");
    fs::create_dir_all(&directory)?;
    uninterrupted(|| {
        let draft = tempfile::Builder::new().make_in(directory, |at| fs::File::create_new(at))?;
        permissions.map_or(Ok(()), |old| draft.as_file().set_permissions(old))?;
        draft.as_file().write_all(text.as_bytes())?;
        finish(draft)
    })
}

/// Puts off Ctrl-C and a request to terminate until `work` is done.
fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    /// Whether a signal may take effect, and the last that came.
    static SIGNALS: LazyLock<Mutex<(Arc<AtomicBool>, Arc<AtomicUsize>)>> = LazyLock::new(|| {
        let (is_idle, caught) = (Arc::new(AtomicBool::new(true)), Arc::default());
        for signal in [SIGINT, SIGTERM] {
            // Where this fails the signal takes effect at once, which at worst leaves the draft.
            let _ = flag::register_conditional_default(signal, Arc::clone(&is_idle))
                .and_then(|_| flag::register_usize(signal, Arc::clone(&caught), signal as usize));
        }
        Mutex::new((is_idle, caught))
    });
    let (is_idle, caught) = &*SIGNALS.lock().unwrap_or_else(|it| it.into_inner());
    is_idle.store(false, SeqCst);
    let result = work();
    is_idle.store(true, SeqCst);
    if let signal @ 1.. = caught.load(SeqCst) {
        let _ = low_level::emulate_default_handler(signal as i32);
    }
    result
}

pub fn cannot_write(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::bad_input(format!("cannot write `{}`: {cause}", source::display(path)))
}

/// Whether both paths lead to one file that exists.
pub fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Refuses the slip `--report specs/bus.toml`, which would lose a spec.
pub fn may_replace(path: &Path) -> Result<(), Diagnostic> {
    if !source::has_extension(path, &["toml", "rs"]) {
        return Ok(());
    }
    let help = "name the file to write, such as `report.html`, before the files to read";
    let error =
        Diagnostic::bad_input(format!("`{}` is no place for output", source::display(path)));
    Err(error.help(help.to_owned()))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    /// It runs itself, as the process that is interrupted.
    #[test]
    fn ctrl_c_waits_for_the_file_that_is_being_written() {
        if let Some(path) = std::env::var_os("INTERRUPTED_FILE") {
            let _ = write_if(path.as_ref(), "new", || low_level::raise(SIGINT));
            return;
        }
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("file");
        let mut this = Command::new(std::env::current_exe().unwrap());
        let output = this.arg("ctrl_c_waits").env("INTERRUPTED_FILE", &path).output().unwrap();
        assert_eq!(output.status.signal(), Some(SIGINT));
        assert_eq!(fs::read_to_string(path).unwrap(), "new");
        assert_eq!(directory.path().read_dir().unwrap().count(), 1);
    }
}
