//! Builds a workspace's tests with their probes, and runs each in a process of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use cargo_metadata::{Message, MetadataCommand};
use ltl_core::locate::probe::{Change, Element, elements};
use ltl_core::locate::{CHANGE_VARIABLE, RECORD_VARIABLE, Recording, Run, narrow};
use rayon::prelude::*;
use wait_timeout::ChildExt;

use super::Args;
use super::scratch::Scratch;
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::status::Status;

/// How many single visits of an element are changed, each in a process of its own.
const MOST_VISITS: usize = 4;

struct Test {
    binary: PathBuf,
    /// Of its package, where Cargo would run it.
    directory: PathBuf,
    name: String,
}

/// The workspace's root, from which sites name their files, and the runs.
pub fn run(args: &Args, console: &mut Console) -> Result<(PathBuf, Vec<Run<Element>>), Diagnostic> {
    let manifest = args.cargo.iter().skip_while(|it| *it != "--manifest-path").nth(1);
    let manifest = manifest
        .map(|it| &**it)
        .or(args.cargo.iter().find_map(|it| it.strip_prefix("--manifest-path=")));
    let mut command = MetadataCommand::new();
    manifest.inspect(|path| _ = command.manifest_path(path));
    let metadata = command
        .no_deps()
        .exec()
        .map_err(|cause| Diagnostic::bad_input(cause.to_string().trim()))?;
    let tests =
        build(&metadata.target_directory.as_std_path().join("ltlcheck-locate"), &args.cargo)?;
    crate::load::start_threads(args.limits.jobs)?;
    let scratch = Scratch::new(&metadata);
    let results = tests.par_iter().with_max_len(1).map(|test| test.runs(args, &scratch));
    let mut runs = Vec::new();
    for (test, own) in tests.iter().zip(results.collect::<Vec<_>>()) {
        let mut own = own.map_err(|cause| {
            Diagnostic::bad_input(format!("cannot run `{}`: {cause}", test.name))
        })?;
        if own.iter().any(|run| run.has_failed && run.touched.is_empty()) {
            let message =
                format!("`{}` fails without touching `#[traced]` code, and is left out", test.name);
            console.report(&Diagnostic::new(Status::Clean, message));
        }
        own.retain(|run| !run.touched.is_empty());
        runs.append(&mut own);
    }
    if runs.is_empty() {
        let help = "put `#[ltl_macros::traced]` on the code under test, or give LCOV files with `--good` and `--bad`";
        return Err(Diagnostic::bad_input("no test touches `#[traced]` code").help(help.to_owned()));
    }
    Ok((metadata.workspace_root.into(), runs))
}

/// In a directory of its own, so that ordinary builds neither get the probes nor are made stale.
fn build(target: &Path, arguments: &[String]) -> Result<Vec<Test>, Diagnostic> {
    let failed =
        |cause: std::io::Error| Diagnostic::bad_input(format!("cannot build the tests: {cause}"));
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .args(["test", "--no-run", "--message-format=json-render-diagnostics", "--target-dir"])
        .arg(target);
    let built = cargo
        .args(arguments)
        .env(RECORD_VARIABLE, "probes")
        .stderr(Stdio::inherit())
        .output()
        .map_err(failed)?;
    if !built.status.success() {
        return Err(Diagnostic::bad_input("the tests do not build"));
    }
    let mut tests = Vec::new();
    for message in Message::parse_stream(&built.stdout[..]).flatten() {
        let Message::CompilerArtifact(artifact) = message else { continue };
        let Some(binary) = artifact.executable.filter(|_| artifact.profile.test) else { continue };
        let directory = artifact.manifest_path.as_std_path().with_file_name("");
        let listed = Command::new(&binary)
            .args(["--list", "--format=terse"])
            .current_dir(&directory)
            .output()
            .map_err(failed)?;
        let listed = String::from_utf8_lossy(&listed.stdout);
        let names = listed.lines().filter_map(|line| line.strip_suffix(": test"));
        tests.extend(names.map(|name| Test {
            binary: binary.clone().into(),
            directory: directory.clone(),
            name: name.to_owned(),
        }));
    }
    Ok(tests)
}

impl Test {
    fn runs(&self, args: &Args, scratch: &Scratch) -> std::io::Result<Vec<Run<Element>>> {
        let (file, started) = (tempfile::NamedTempFile::new()?, Instant::now());
        let has_failed = !self.passes(&self.directory, file.path(), None, args.limits.timeout)?;
        let patience =
            (10 * started.elapsed() + Duration::from_millis(200)).min(args.limits.timeout);
        let Recording { visits, mut runs } =
            Recording::read(std::fs::read_to_string(file.path())?.leak());
        if !has_failed || runs.is_empty() {
            let copy = (has_failed && !args.no_narrowing).then(|| scratch.copy_of(&self.directory));
            let critical = copy.transpose()?.flatten().map(|directory| {
                let passes = |change| self.passes(&directory, file.path(), Some(change), patience);
                narrow(&visits, MOST_VISITS, |change| passes(change).unwrap_or(false))
            });
            runs = vec![Run { has_failed, touched: elements(&visits), critical }];
        }
        runs.iter_mut().filter(|_| args.no_narrowing).for_each(|run| run.critical = None);
        Ok(runs)
    }

    /// One that is still running after `limit` fails.
    fn passes(
        &self,
        directory: &Path,
        recording: &Path,
        change: Option<Change>,
        limit: Duration,
    ) -> std::io::Result<bool> {
        let mut command = Command::new(&self.binary);
        command
            .args(["--exact", &self.name])
            .current_dir(directory)
            .env("CARGO_MANIFEST_DIR", directory);
        command
            .env(RECORD_VARIABLE, recording)
            .envs(change.map(|it| (CHANGE_VARIABLE, Recording::spell(it))));
        // The failures that changes cause are not the user's to keep.
        command.envs([
            ("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1"),
            ("INSTA_UPDATE", "no"),
            ("RUST_BACKTRACE", "0"),
        ]);
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        match child.wait_timeout(limit)? {
            Some(status) => Ok(status.success()),
            None => child.kill().and_then(|()| child.wait()).map(|_| false),
        }
    }
}
