//! Seeds the faults: lists every one-token change and every omission of each program, shuffles them,
//! and writes the first few as modules of their own. Other than a release build, it writes a handful.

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

/// The line without its statement, or without the last operand of its `&&` or `||`.
fn omissions(line: &str) -> Vec<String> {
    let code = line.trim_start();
    let is_statement = code.ends_with(';') && !code.starts_with("let ");
    let operand = line.rfind(" && ").max(line.rfind(" || ")).filter(|_| !code.starts_with("//"));
    let end = [" {", ";"].into_iter().find(|end| line.ends_with(end)).unwrap_or_default();
    let shortened = operand.map(|at| format!("{}{end}", &line[..at]));
    is_statement.then(String::new).into_iter().chain(shortened).collect()
}

/// The lines that stand for an omitted statement: those before and after it in its block or, if it
/// was alone there, the `if` of that block.
fn neighbours(lines: &[&str], at: usize) -> Vec<usize> {
    let depth = |at: usize| lines[at].len() - lines[at].trim_start().len();
    let is_inside = |&other: &usize| depth(other) >= depth(at);
    let is_sibling =
        |&other: &usize| depth(other) == depth(at) && !lines[other].trim_start().starts_with('}');
    let before = (0..at).rev().take_while(is_inside).find(is_sibling);
    let after = (at + 1..lines.len()).take_while(is_inside).find(is_sibling);
    let above = (0..at).rev().find(|other| !is_inside(other) && lines[*other].contains("if "));
    before.or(above.filter(|_| after.is_none())).into_iter().chain(after).collect()
}

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn main() {
    println!("cargo::rerun-if-changed=programs");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let count = if env::var("PROFILE").unwrap() == "release" { 40 } else { 2 };
    let spent = fs::read_to_string("programs/spent.txt").unwrap();
    for name in ["advisory", "lift", "window"] {
        let program = fs::read_to_string(format!("programs/{name}.rs")).unwrap();
        let lines = Vec::from_iter(program.lines());
        let seeded = lines.iter().enumerate().flat_map(|(at, line)| {
            faults(line, &program).into_iter().chain(omissions(line)).map(move |it| (at, it))
        });
        let mut seeded =
            Vec::from_iter(seeded.filter(|it| !spent.lines().any(|line| line == it.1.trim())));
        fastrand::Rng::with_seed(2).shuffle(&mut seeded);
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
            let (places, text) = match faulty.trim() {
                "" if number > 0 => (neighbours(&lines, *at), format!("// {}", lines[*at].trim())),
                text => (vec![*at], text.to_owned()),
            };
            let places = Vec::from_iter(places.iter().map(|at| at + 1));
            write!(list, "(&{places:?}, {text:?}, Program(v{number}::step)),").unwrap();
        }
        let index =
            format!("{modules} pub const VERSIONS: &[crate::Version<Program>] = &[{list}];");
        fs::write(out.join(format!("{name}.rs")), index).unwrap();
    }
}
