//! Seeds the faults: lists every one-token change of each program, shuffles them, and writes the
//! first few as modules of their own. Other than a release build, it writes only a handful.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

const SWAPS: [(&str, &str); 15] = [
    (" < ", " <= "),
    (" <= ", " < "),
    (" > ", " >= "),
    (" >= ", " > "),
    (" == ", " != "),
    (" != ", " == "),
    (" && ", " || "),
    (" || ", " && "),
    (" + ", " - "),
    (" - ", " + "),
    (" += ", " -= "),
    (" -= ", " += "),
    ("true", "false"),
    ("false", "true"),
    (" !", " "),
];

/// The line with one operator swapped, one number raised, or one variant replaced by another.
fn faults(line: &str, program: &str) -> Vec<String> {
    let is_code = !["//", "fn ", "pub fn "].iter().any(|it| line.trim_start().starts_with(it));
    let start = if is_code { line.find("=>").unwrap_or(0) } else { line.len() };
    let with = |at: usize, old: &str, new: &str| {
        format!("{}{new}{}", &line[..at], &line[at + old.len()..])
    };
    let mut all = Vec::new();
    for (old, new) in SWAPS {
        let places = line.match_indices(old).map(|(at, _)| at);
        all.extend(
            places
                .filter(|&at| at >= start && !line[at..].starts_with(" !=") | (old == " != "))
                .map(|at| with(at, old, new)),
        );
    }
    for (at, word) in words(line).filter(|&(at, _)| at >= start) {
        if let Ok(number) = word.parse::<u32>() {
            all.push(with(at, word, &(number + if number < 100 { 1 } else { 100 }).to_string()));
        } else if let Some((name, _)) = word.split_once("::") {
            let other = words(program)
                .map(|it| it.1)
                .find(|&it| it != word && it.split_once("::").is_some_and(|it| it.0 == name));
            all.extend(other.map(|other| with(at, word, other)));
        }
    }
    all
}

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn main() {
    println!("cargo::rerun-if-changed=programs");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let count = if env::var("PROFILE").unwrap() == "release" { 30 } else { 2 };
    for name in ["advisory", "lift", "window"] {
        let program = fs::read_to_string(format!("programs/{name}.rs")).unwrap();
        let lines = Vec::from_iter(program.lines());
        let seeded = lines
            .iter()
            .enumerate()
            .flat_map(|(at, line)| faults(line, &program).into_iter().map(move |it| (at, it)));
        let mut seeded = Vec::from_iter(seeded);
        fastrand::Rng::with_seed(1).shuffle(&mut seeded);
        // The first version is the program itself.
        seeded.insert(0, (1, String::new()));
        let (mut modules, mut list) = (String::new(), String::new());
        for (number, (at, faulty)) in seeded.iter().take(1 + count).enumerate() {
            // The module's head stands in for the first line, so that the others keep their numbers.
            let head = format!(
                "#[ltl_macros::traced(always)] #[allow(warnings)] mod v{number} {{ use super::*;"
            );
            let mut version = lines.clone();
            (version[0], version[*at]) = (&head, faulty);
            fs::write(out.join(format!("{name}{number}.rs")), version.join("\n") + "\n}").unwrap();
            writeln!(modules, "include!(\"{name}{number}.rs\");").unwrap();
            write!(list, "({}, {:?}, Program(v{number}::step)),", at + 1, faulty.trim()).unwrap();
        }
        let index =
            format!("{modules} pub const VERSIONS: &[crate::Version<Program>] = &[{list}];");
        fs::write(out.join(format!("{name}.rs")), index).unwrap();
    }
}
