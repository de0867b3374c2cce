//! The cache never changes an answer.

use std::fs;
use std::process::Stdio;

use crate::common::{Project, ltlcheck};

const CLASH: &str = "[require]\non = 'G a'\noff = 'F !a'\n";
const FINE: &str = "[require]\non = 'F a'\noff = 'F !a'\n";

/// The exit status, and how many specs came from the cache.
fn check(project: &Project, args: &[&str]) -> (i32, u64) {
    let run = project.json(args);
    (run.status, run.messages("summary")[0]["cached"].as_u64().unwrap())
}

#[test]
fn a_second_run_says_the_same_without_a_query() {
    let project = Project::with_spec(CLASH);
    let (first, second) = (project.json(&[]), project.json(&[]));
    assert_eq!(first.messages("finding"), second.messages("finding"));
    assert_eq!((second.status, &second.messages("summary")[0]["queries"]), (1, &0.into()));
}

#[test]
fn whatever_can_change_the_answer_is_in_the_key() {
    let project = Project::with_spec(CLASH);
    assert_eq!(check(&project, &[]), (1, 0));
    assert_eq!(check(&project, &["-W", "inconsistent"]), (0, 0));
    assert_eq!(check(&project, &["--cores", "2"]), (1, 0));
    assert_eq!(check(&project, &["--no-cache"]), (1, 0));
    assert_eq!(check(&project, &[]), (1, 1));
    project.write("specs/bus.toml", FINE);
    assert_eq!(check(&project, &[]), (0, 0));
}

#[test]
fn a_run_that_was_cut_short_is_not_remembered() {
    let project = Project::with_spec(CLASH);
    assert_eq!(check(&project, &["--timeout", "0.000000001"]), (3, 0));
    assert_eq!(check(&project, &[]), (1, 0));
}

#[test]
fn a_damaged_entry_is_worked_out_again() {
    let project = Project::with_spec(CLASH);
    let damages: [fn(String) -> String; 3] = [
        |text| text.replace("Denied", "Clean"),
        |text| text[..text.len() / 2].to_owned(),
        |_| String::new(),
    ];
    check(&project, &[]);
    for damage in damages {
        for entry in fs::read_dir(project.root().join("target/ltlcheck")).unwrap() {
            let path = entry.unwrap().path();
            fs::write(&path, damage(fs::read_to_string(&path).unwrap())).unwrap();
        }
        assert_eq!(check(&project, &[]), (1, 0));
    }
}

#[test]
fn runs_at_the_same_time_agree() {
    let project = Project::with_spec(CLASH);
    let start = |_| ltlcheck(project.root(), &[]).stderr(Stdio::null()).spawn().unwrap();
    for mut run in (0..4).map(start).collect::<Vec<_>>() {
        assert_eq!(run.wait().unwrap().code(), Some(1));
    }
    assert_eq!(check(&project, &[]), (1, 1));
}
