//! The readers of the binary, through the commands that use them. None may report a bug of its own.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use crate::{DIVIDER, split};

/// An input's files take the places of the words that start with `@`, in order.
const COMMANDS: [(&str, &str); 13] = [
    ("log", "monitor @spec.toml @log"),
    ("log each", "monitor @spec.toml @log --each-step"),
    ("log keyed", "monitor @spec.toml @log --by id --time ts --step 100ms --time-unit ms"),
    ("vcd clocked", "monitor @spec.toml @log --clock clk"),
    ("vcd sampled", "monitor @spec.toml @log --step 10ns --cut-short"),
    ("trace file", "monitor @spec.toml @run.trace"),
    ("mltl file", "monitor @lines.mltl @log --each-step"),
    ("rust", "monitor @lib.rs @log --each-step"),
    ("formula file", "solve @formula.ltl --print mltl"),
    ("mined log", "mine @log --template G(a) --timeout 2"),
    ("mined traces", "mine @runs.trace --template G(a) --timeout 2"),
    ("mined sample", "mine @sample.json --only-good --template G(a) --timeout 2"),
    ("lcov", "locate --bad @bad.info --good @good.info"),
];

pub fn read(name: &str, body: &[u8]) {
    if name == "cache" {
        return cache(body);
    }
    let Some((_, command)) = COMMANDS.iter().find(|(known, _)| *known == name) else { return };
    // These name further files, which could be anywhere.
    let has = |text: &str| split(body, text.as_bytes()).is_some();
    if (name == "rust" && (has("path") || has("from"))) || (name == "lcov" && has("/")) {
        return;
    }
    let (first, second) = split(body, DIVIDER.as_bytes()).unwrap_or((body, b""));
    let (directory, mut contents) = (tempfile::tempdir().unwrap(), [first, second].into_iter());
    let argument = |word: &str| match word.strip_prefix('@') {
        Some(file) => {
            let path = directory.path().join(file);
            fs::write(&path, contents.next().unwrap()).unwrap();
            path.into_os_string()
        }
        None => word.into(),
    };
    assert_ne!(run(command.split(' ').map(argument)), ExitCode::from(4));
}

fn run(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    cargo_ltlcheck::run(["cargo-ltlcheck".into()].into_iter().chain(arguments))
}

/// Writes `damage` over a part of each entry, where its first two bytes say.
fn cache(damage: &[u8]) {
    let [high, low, damage @ ..] = damage else { return };
    let (directory, home) = (tempfile::tempdir().unwrap(), env::current_dir().unwrap());
    env::set_current_dir(directory.path()).unwrap();
    fs::write("spec.toml", "require.never = 'a & !a'").unwrap();
    let check = || run(["spec.toml".into()].into_iter());
    assert_eq!(check(), ExitCode::from(1));
    for entry in Path::new("target/ltlcheck").read_dir().unwrap().map(|it| it.unwrap().path()) {
        let mut bytes = fs::read(&entry).unwrap();
        let start = usize::from(u16::from_be_bytes([*high, *low])) % bytes.len();
        bytes.splice(start..bytes.len().min(start + damage.len()), damage.iter().copied());
        fs::write(entry, bytes).unwrap();
    }
    assert_eq!(check(), ExitCode::from(1));
    env::set_current_dir(home).unwrap();
}
