//! Runs the real binary in a scratch directory.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

pub static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = escargot::CargoBuild::new().manifest_path(repository().join("Cargo.toml"));
    // Naming a test gives the dependencies the features that `cargo test --workspace` built them with.
    build
        .args(["--workspace", "--test", "cli"])
        .bin("cargo-ltlcheck")
        .run()
        .unwrap()
        .path()
        .to_owned()
});

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// `cargo ltlcheck ARGS` in `directory`, without colour and as if outside CI.
pub fn ltlcheck(directory: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(&*BINARY);
    command.arg("ltlcheck").args(args).current_dir(directory).env("NO_COLOR", "1").env_remove("CI");
    command.env_remove("CARGO_TARGET_DIR").env_remove("CARGO_TERM_COLOR");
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

    /// Each JSON finding as `lint: property property …`.
    pub fn findings(&self) -> Vec<String> {
        let line = |finding: &Value| {
            let names = finding["properties"].as_array().into_iter().flatten();
            let names: String = names.map(|name| format!(" {}", name.as_str().unwrap())).collect();
            format!("{}:{names}", finding["lint"].as_str().unwrap())
        };
        self.messages("finding").iter().map(line).collect()
    }

    /// Standard error without its last line, which has a time in it.
    pub fn diagnostics(&self) -> &str {
        self.stderr.trim_end().rsplit_once('\n').unwrap_or_default().0
    }
}

/// The text of `specs/NAME.toml` in this repository.
pub fn example(name: &str) -> String {
    fs::read_to_string(repository().join(format!("specs/{name}.toml"))).unwrap()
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

    /// As [`Self::run`], with JSON messages.
    pub fn json(&self, args: &[&str]) -> Run {
        self.run(&[args, &["--message-format", "json"]].concat())
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    /// One whose only file is `specs/bus.toml`.
    pub fn with_spec(text: &str) -> Self {
        Self::new(&[("specs/bus.toml", text)])
    }
}
