//! The documentation says what the binary and the repository hold.

use std::fs;

use crate::common::{Project, repository};

pub fn page(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

#[test]
fn the_page_of_lints_is_what_explain_prints() {
    let printed = Project::new(&[]).run(&["explain", "lints"]).stdout;
    assert!(page("docs/lints.md") == printed, "run `cargo run -- explain lints > docs/lints.md`");
}

/// The README, and every page under `docs/`.
pub fn pages() -> Vec<String> {
    let files = fs::read_dir(repository().join("docs")).unwrap();
    let paths = files.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    paths.filter(|path| path.ends_with(".md")).chain(["README.md".to_owned()]).collect()
}

fn links(text: &str) -> Vec<&str> {
    let prose = text.split('`').step_by(2);
    let targets =
        prose.flat_map(|it| it.split("](").skip(1)).filter_map(|rest| rest.split(')').next());
    targets.filter(|target| !target.contains("://")).collect()
}

#[test]
fn the_readme_lists_every_page() {
    let readme = page("README.md");
    for path in pages().iter().filter(|path| path.starts_with("docs/")) {
        assert!(links(&readme).contains(&&**path), "the README does not list {path}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |line: &str| {
        let heading = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
        let is_kept = |c: &char| c.is_alphanumeric() || "-_".contains(*c);
        Some(String::from_iter(heading.replace(' ', "-").chars().filter(is_kept)))
    };
    for path in pages() {
        let own = repository().join(&path);
        for link in links(&page(&path)) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { own.clone() } else { own.with_file_name(file) };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .filter_map(anchor)
                    .any(|it| it == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{path}: {link}");
        }
    }
}
