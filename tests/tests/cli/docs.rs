//! The documentation says what the binary and the repository hold.

use std::fs;

use crate::common::{Project, repository};

fn page(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

#[test]
fn the_page_of_lints_is_what_explain_prints() {
    let printed = Project::new(&[]).run(&["explain", "lints"]).stdout;
    assert!(page("docs/lints.md") == printed, "run `cargo run -- explain lints > docs/lints.md`");
}

#[test]
fn the_readme_links_every_page_and_only_files_that_exist() {
    let readme = page("README.md");
    let links: Vec<_> =
        readme.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()).collect();
    for link in links.iter().filter(|link| !link.contains("://")) {
        assert!(repository().join(link).exists(), "{link}");
    }
    for entry in fs::read_dir(repository().join("docs")).unwrap() {
        let path = format!("docs/{}", entry.unwrap().file_name().display());
        assert!(
            !path.ends_with(".md") || links.contains(&&*path),
            "the README does not list {path}"
        );
    }
}

#[test]
fn the_readmes_example_gives_the_output_shown() {
    let readme = page("README.md");
    let block = |kind: &str| {
        readme.split_once(&format!("```{kind}\n")).unwrap().1.split_once("```").unwrap().0
    };
    let run = Project::new(&[("specs/cruise.toml", block("toml"))]).run(&[]);
    assert_eq!(run.diagnostics().trim(), block("text").trim());
}
