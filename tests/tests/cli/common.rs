//! Runs the real binary in a scratch directory.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = escargot::CargoBuild::new().manifest_path(repository().join("Cargo.toml"));
    build.package("cargo-ltlcheck").bin("cargo-ltlcheck").run().unwrap().path().to_owned()
});

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// `cargo ltlcheck ARGS` in `directory`, without colour and as if outside CI.
pub fn ltlcheck(directory: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(&*BINARY);
    command.arg("ltlcheck").args(args).current_dir(directory).env("NO_COLOR", "1").env_remove("CI");
    command
}

/// What a finished command left behind.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("it was killed");
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The JSON messages with this `reason`.
    pub fn messages(&self, reason: &str) -> Vec<Value> {
        let all = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        all.filter(|message| message["reason"] == reason).collect()
    }
}

/// A scratch directory, removed when dropped.
pub struct Project(TempDir);

impl Project {
    /// One that holds `files`, each a relative path and its text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut ltlcheck(self.root(), args))
    }
}
