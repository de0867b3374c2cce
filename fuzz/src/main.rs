//! Gives one input to the reader that its first line names, and panics if the reader misbehaves.
//!
//! `fuzz/run` builds this for libFuzzer. Any other build reads the files that it is given.

#![cfg_attr(libfuzzer, no_main)]

mod commands;
mod library;

#[cfg(libfuzzer)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| read(input));

// Leaves the first line alone, since a change to it only makes an input that nothing reads.
#[cfg(libfuzzer)]
libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, most: usize, _seed: u32| {
    let body = split(&input[..size], b"\n").map_or(0, |(name, _)| name.len() + 1).min(most - 1);
    body + libfuzzer_sys::fuzzer_mutate(&mut input[body..], size.min(most) - body, most - body)
});

#[cfg(not(libfuzzer))]
fn main() -> std::io::Result<()> {
    for path in std::env::args_os().skip(1) {
        eprintln!("reading {}", path.display());
        read(&std::fs::read(path)?);
    }
    Ok(())
}

fn read(input: &[u8]) {
    let Some((name, body)) = split(input, b"\n") else { return };
    let Ok(name) = str::from_utf8(name) else { return };
    commands::read(name, body);
    if let Ok(text) = str::from_utf8(body) {
        library::read(name, text);
    }
}

/// Parts an input that stands for two files.
const DIVIDER: &str = "\n---\n";

fn split<'a>(bytes: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let at = bytes.windows(mark.len()).position(|window| window == mark)?;
    Some((&bytes[..at], &bytes[at + mark.len()..]))
}
