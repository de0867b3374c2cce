//! Every reader against seeded damage to its sample files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

const CASES: usize = 150;
const PIECES: [&str; 24] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "\\",
    "\r",
    "\n",
    ";",
    ",",
    "-",
    "0",
    "é",
    "\u{feff}",
    "→",
    "\0",
    "..",
    "4294967295",
    "4294967296",
    "18446744073709551616",
    "1e999",
    "0.000000001",
];

fn read(files: &[PathBuf]) {
    let mut readers = Command::new(env!("CARGO_BIN_EXE_readers"));
    let output = readers.args(files).env_remove("CARGO_TARGET_DIR").output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let last = stderr.rsplit("reading /").next().unwrap();
    let input = fs::read(format!("/{}", last.lines().next().unwrap())).unwrap();
    assert!(output.status.success(), "{last}\n{}", input.escape_ascii());
}

/// The first line, which names the reader, stays as it is.
fn damaged(mut bytes: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    let body = bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1;
    for _ in 0..random.usize(1..4) {
        let mut stretch = || {
            let start = random.usize(body..=bytes.len());
            start..bytes.len().min(start + random.usize(..8))
        };
        let (lost, copied) = (stretch(), stretch());
        let new = match random.u8(..4) {
            0 => Vec::new(),
            1 => bytes[copied].to_vec(),
            2 => vec![random.u8(..)],
            _ => random.choice(PIECES).unwrap().into(),
        };
        bytes.splice(lost, new);
    }
    bytes
}

#[test]
fn no_reader_fails_on_a_damaged_file() {
    let directory = tempfile::tempdir().unwrap();
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").read_dir().unwrap();
    for seed in seeds.map(|entry| entry.unwrap().path()) {
        let (bytes, mut random) = (fs::read(&seed).unwrap(), Rng::with_seed(1));
        // Each use of the cache hashes the whole program.
        let cases = if seed.ends_with("cache") { 3 } else { CASES };
        let case = |number: usize| {
            let path = directory.path().join(number.to_string());
            fs::write(&path, damaged(bytes.clone(), &mut random)).unwrap();
            path
        };
        read(&Vec::from_iter((0..cases).map(case).chain([seed])));
    }
}
