//! Runs the examples in the documentation: each page from the top, in a directory of its own that
//! starts with this repository's specs and the files of `tests/docs/PAGE/`.
//!
//! | Block | What is done |
//! |---|---|
//! | one that starts `# PATH` or `// PATH` | it is saved as that file |
//! | `console` | each `$` line is run, and prints what follows it; `…` stands for any text |
//! | `sh`, `yaml` | each `cargo ltlcheck` command is run, and ends with status 0 or 1 |
//! | other `toml` | it is read as a spec, unless it is a part of a manifest |
//! | other `rust` | it is found in `tests/tests/macros/docs.rs`, which compiles and runs it |

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::{BINARY, Project, Run, repository};
use crate::docs::{page, pages};

const TUTORIAL: &str = "docs/tutorial.md";
const MANIFEST_TABLES: [&str; 5] =
    ["[dependencies", "[dev-dependencies", "[package", "[profile", "[workspace"];
/// Of a command that waits for a user, needs another solver or a package, only the flags are checked.
const NOT_RUN: [&str; 5] = [" -p ", " explore", " --play", " --solvers ", " locate -- "];

#[test]
fn the_examples_do_what_their_pages_say() {
    let mut mistakes = Vec::new();
    for path in pages().into_iter().filter(|path| path != TUTORIAL) {
        let project = Project::new(&[]);
        let fixtures = Path::new("tests/docs").join(Path::new(&path).file_stem().unwrap());
        for name in ["arbiter", "mine_pump", "tiltrotor"].iter().filter(|_| path != "README.md") {
            project.write(&format!("specs/{name}.toml"), crate::common::example(name));
        }
        copy(&repository().join(fixtures), project.root());
        mistakes.extend(follow(&path, &project));
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n\n"));
}

#[test]
fn the_tutorial_can_be_followed_in_an_empty_directory() {
    let mistakes = follow(TUTORIAL, &Project::new(&[]));
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n\n"));
}

#[test]
fn an_example_that_is_wrong_is_noticed() {
    assert!(matches("a … c\n…\nin 0.01s", "a b c\nd\ne\nin 12.50s"));
    for printed in ["a b c", "x\na b c\nz", "a b d\nz", "a b c\nz\nmore"] {
        assert!(!matches("a … c\nz", printed), "{printed}");
    }
}

fn copy(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).into_iter().flatten().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target);
        } else {
            fs::create_dir_all(to).and_then(|()| fs::copy(entry.path(), target)).unwrap();
        }
    }
}

/// What went otherwise than the page says.
fn follow(path: &str, project: &Project) -> Vec<String> {
    let (mut directory, mut mistakes) = (project.root().to_owned(), Vec::new());
    let mut expect = |is_right: bool, example: &str, got: &str| {
        mistakes.extend((!is_right).then(|| format!("{path}: {example}\n{got}")));
    };
    for block in page(path).split("\n```").skip(1).step_by(2) {
        let (kind, text) = block.split_once('\n').unwrap();
        let first = text.lines().next().unwrap_or_default();
        let file = first.strip_prefix("# ").or(first.strip_prefix("// "));
        if let Some(file) = file.filter(|file| file.contains('.') && !file.contains(' ')) {
            let file = directory.join(file);
            project.write(file.to_str().unwrap(), format!("{text}\n"));
        } else if kind == "console" {
            for example in format!("\n{text}").split("\n$ ").skip(1) {
                let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
                let (run, has_run) = shell(line, &mut directory);
                let is_shown = has_run && !shown.is_empty();
                let is_right = if is_shown { matches(shown, &run.stdout) } else { run.status == 0 };
                expect(is_right, line, &run.stdout);
            }
        } else if kind == "sh" || kind == "yaml" {
            let lines = text.lines().map(|line| line.split_once("run: ").map_or(line, |it| it.1));
            for line in lines.filter(|line| line.starts_with("cargo ltlcheck")) {
                let (run, _) = shell(&line.replace("${{ matrix.part }}", "1"), &mut directory);
                expect(run.status <= 1, line, &run.stdout);
            }
        } else if kind == "toml" && !MANIFEST_TABLES.iter().any(|it| text.starts_with(it)) {
            let run = Project::with_spec(text).json(&["--no-cache"]);
            let is_excerpt = |it: &serde_json::Value| it.to_string().contains("has no properties");
            expect(run.messages("error").iter().all(is_excerpt), text, &run.stdout);
        } else if kind == "rust" {
            let words = |text: &str| {
                let code = text.lines().filter_map(|line| line.split(" // ").next());
                // rustfmt may have added a semicolon or a comma.
                String::from_iter(code.flat_map(str::split_whitespace)).replace([';', ','], "")
            };
            let compiled = words(&page("tests/tests/macros/docs.rs"));
            let is_compiled =
                text.split("\n\n").all(|it| matches(&format!("…{}…", words(it)), &compiled));
            expect(is_compiled, text, "is not in tests/tests/macros/docs.rs");
        }
    }
    mistakes
}

/// Both outputs of `line` are in `stdout`. The flag is false if only its flags were checked.
fn shell(line: &str, directory: &mut PathBuf) -> (Run, bool) {
    let line = line.split("  #").next().unwrap();
    let runs = !NOT_RUN.iter().any(|it| line.contains(it));
    let line = if runs {
        line.to_owned()
    } else {
        line.split(" -- ").next().unwrap().to_owned() + " --help"
    };
    let paths = std::env::var_os("PATH").unwrap();
    let paths = std::env::split_paths(&paths);
    let paths = std::env::join_paths([BINARY.with_file_name("")].into_iter().chain(paths)).unwrap();
    // Cargo would prefer a cargo-ltlcheck that is installed.
    let script = format!("exec 2>&1; {}", line.replace("cargo ltlcheck", "cargo-ltlcheck"));
    let mut command = Command::new("sh");
    command.args(["-c", &script]).current_dir(&directory).env("PATH", paths).env("NO_COLOR", "1");
    command.env("LTLCHECK_SRC", repository()).env("CARGO_NET_OFFLINE", "true");
    for name in ["CI", "CARGO_TERM_COLOR", "CARGO_TARGET_DIR", "RUST_BACKTRACE"] {
        command.env_remove(name);
    }
    if line.starts_with("cargo test") {
        command
            .env("CARGO_TARGET_DIR", env!("CARGO_TARGET_TMPDIR"))
            .env("CARGO_PROFILE_DEV_DEBUG", "false");
    }
    let run = Run::of(&mut command);
    directory.extend(line.strip_prefix("cd "));
    (run, runs)
}

/// Whether `printed` is as `shown`, but for times, spaces at the ends of lines, and what `…` hides.
fn matches(shown: &str, printed: &str) -> bool {
    let is_time = |word: &str| {
        word.trim_end_matches(':').strip_suffix('s').is_some_and(|it| it.parse::<f64>().is_ok())
    };
    let line = |line: &str| {
        let words = line.trim_end().split(' ').map(|it| if is_time(it) { "TIME" } else { it });
        Vec::from_iter(words).join(" ")
    };
    let [shown, printed] =
        [shown, printed].map(|it| Vec::from_iter(it.trim_end().lines().map(line)).join("\n"));
    let mut pieces = shown.split('…');
    let Some(rest) = printed.strip_prefix(pieces.next().unwrap().trim_end_matches('\n')) else {
        return false;
    };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let rest =
        pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece.trim_matches('\n'))?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}
