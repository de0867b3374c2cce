//! `init`: writes a first spec.

use std::io::ErrorKind;
use std::path::PathBuf;

use ltl_core::assurance::Settings;
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::{files, source};

const FIRST_SPEC: &str = include_str!("first.toml");

#[derive(clap::Args)]
pub struct Args {
    /// The spec's name; it is written to `specs/NAME.toml` in the current package
    #[arg(default_value = "first", value_parser = file_stem)]
    name: String,
}

fn file_stem(name: &str) -> Result<String, &'static str> {
    let stem = name.strip_suffix(".toml").unwrap_or(name);
    let is_plain =
        !stem.is_empty() && stem.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    is_plain.then(|| stem.to_owned()).ok_or("expected letters, digits, `_` and `-`")
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let here = std::env::current_dir().map_err(|error| source::cannot_read(".", error))?;
    let settings = Settings::around(&here).map_err(|e| Diagnostic::bad_input(e.to_string()))?;
    let beside = settings.manifests.last().map(|manifest| manifest.with_file_name("specs"));
    let directory = beside.unwrap_or(PathBuf::from("specs"));
    let path = directory.join(format!("{}.toml", args.name));
    let shown = source::display(&path);
    files::create(&path, FIRST_SPEC).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists if directory.is_dir() => {
            Diagnostic::bad_input(format!("`{shown}` already exists"))
                .help("give another name, as in `cargo ltlcheck init second`".to_owned())
        }
        _ => files::cannot_write(&path, &error),
    })?;
    let text = format!("{shown}; now run `cargo ltlcheck`");
    console.summary("Wrote", &text, || json!({"reason": "wrote", "file": shown}));
    Ok(())
}
