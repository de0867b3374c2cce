//! Runs an outside solver's command line on one input.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// A solver that prints more than this is stopped.
const MAX_OUTPUT: u64 = 16 << 20;

/// Its status and all that it printed, unless it was stopped.
pub fn run(
    directory: &Path,
    command: &[String],
    input: &str,
    must_stop: &mut dyn FnMut() -> bool,
) -> io::Result<Option<(ExitStatus, String)>> {
    let (mut file, mut output) = (tempfile::NamedTempFile::new()?, tempfile::tempfile()?);
    writeln!(file, "{input}")?;
    let path = file.path().to_string_lossy();
    let fill = |argument: &String| {
        argument
            .split("{formula}")
            .map(|piece| piece.replace("{file}", &path))
            .collect::<Vec<_>>()
            .join(input)
    };
    let is_given = command.iter().any(|it| it.contains("{file}") || it.contains("{formula}"));
    let program = Path::new(&command[0]);
    let is_path = program.components().count() > 1;
    let program = if is_path { directory.join(program) } else { program.to_owned() };
    let mut child = Command::new(program)
        .args(command[1..].iter().map(fill))
        .current_dir(directory)
        .stdin(if is_given { Stdio::null() } else { fs::File::open(file.path())?.into() })
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        let floods = output.metadata().is_ok_and(|it| it.len() > MAX_OUTPUT);
        if floods || must_stop() {
            child.kill().and_then(|()| child.wait())?;
            return if floods {
                Err(io::Error::other("it printed more than 16 MiB"))
            } else {
                Ok(None)
            };
        }
        thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(1)),
        );
    };
    let mut printed = Vec::new();
    output.rewind()?;
    output.take(MAX_OUTPUT).read_to_end(&mut printed)?;
    Ok(Some((status, String::from_utf8_lossy(&printed).into_owned())))
}
