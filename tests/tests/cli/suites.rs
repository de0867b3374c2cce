//! Pattern suites, their snapshots, and `patterns list`.

use std::fs;

use serde_json::json;

use crate::common::{Project, Run, ltlcheck, repository};

const SUITE: &str = "[suite]\npattern = 'absence'\nscope = 'before'\npropositions = 2\n";
const SNAPSHOT: &str = "specs/snapshots/ltlcheck__quiet.snap";

fn blessed() -> Project {
    let project = Project::new(&[("specs/quiet.toml", SUITE)]);
    assert_eq!(project.run(&["specs", "--bless"]).status, 0);
    project
}

fn lints(run: &Run) -> Vec<String> {
    run.messages("finding").iter().map(|it| it["lint"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_repositorys_suites_pass_and_match_their_snapshots() {
    let run =
        Run::of(ltlcheck(repository(), &["specs/suites", "--message-format=json"]).env("CI", "1"));
    assert_eq!(run.status, 0, "{run:?}");
    let suites = run.messages("suite");
    let between = suites.iter().find(|it| it["suite"] == "response_between").unwrap();
    assert_eq!((&between["rows"], &between["failing"]), (&json!(81), &json!(0)));
    let watchdog = suites.iter().find(|it| it["suite"] == "watchdog").unwrap();
    assert_eq!(watchdog["ruled_out"], json!(["fault = heat, limit = 0"]));
}

#[test]
fn a_new_snapshot_waits_for_review_and_passes_once_it_is_accepted() {
    let project = Project::new(&[("specs/quiet.toml", SUITE)]);
    let run = project.run(&["specs", "--message-format=json"]);
    assert_eq!((run.status, lints(&run)), (1, vec!["snapshot_changed".to_owned()]));
    let pending = project.root().join(format!("{SNAPSHOT}.new"));
    let text = insta::Snapshot::from_file(&pending).unwrap().as_text().unwrap().to_string();
    assert!(
        text.contains(
            "meaning  absence(p1, before r1)\nformula  F r1 -> !(!r1 U (p1 & !r1))\naccepts  no P: "
        ),
        "{text}"
    );
    fs::rename(pending, project.root().join(SNAPSHOT)).unwrap();
    assert_eq!(project.run(&["specs"]).status, 0);
}

#[test]
fn a_changed_snapshot_is_shown_and_nothing_is_written_in_ci() {
    let project = blessed();
    let before = fs::read(project.root().join(SNAPSHOT)).unwrap();
    project.write("specs/quiet.toml", SUITE.replace("absence", "existence"));
    let run = Run::of(ltlcheck(project.root(), &["specs"]).env("CI", "true"));
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("+meaning  existence(p1, before r1)"), "{run:?}");
    assert_eq!(
        Run::of(ltlcheck(project.root(), &["specs", "--bless"]).env("CI", "true")).status,
        2
    );
    assert_eq!(fs::read_dir(project.root().join("specs/snapshots")).unwrap().count(), 1);
    assert_eq!(fs::read(project.root().join(SNAPSHOT)).unwrap(), before);
}

#[test]
fn snapshots_do_not_depend_on_jobs_or_line_endings() {
    let project = blessed();
    let text = fs::read_to_string(project.root().join(SNAPSHOT)).unwrap();
    for jobs in ["1", "5"] {
        fs::remove_file(project.root().join(SNAPSHOT)).unwrap();
        assert_eq!(project.run(&["specs", "--bless", "--jobs", jobs]).status, 0);
        assert_eq!(fs::read_to_string(project.root().join(SNAPSHOT)).unwrap(), text);
    }
    project.write(SNAPSHOT, text.replace('\n', "\r\n"));
    project.write("specs/quiet.toml", format!("\u{feff}{}", SUITE.replace('\n', "\r\n")));
    assert_eq!(project.run(&["specs"]).status, 0);
}

#[test]
fn an_orphan_is_reported_and_only_ours_is_removed() {
    let project = blessed();
    project.write("specs/snapshots/theirs.snap", "---\nsource: gone.rs\n---\nkept\n");
    fs::rename(project.root().join("specs/quiet.toml"), project.root().join("specs/calm.toml"))
        .unwrap();
    assert!(
        lints(&project.run(&["specs", "--message-format=json"]))
            .contains(&"snapshot_orphaned".to_owned())
    );
    assert_eq!(project.run(&["specs", "--bless"]).status, 0);
    assert!(!project.root().join(SNAPSHOT).exists());
    assert!(project.root().join("specs/snapshots/theirs.snap").exists());
}

#[test]
fn a_wrong_template_is_one_finding_that_names_the_slot_values() {
    let template = r#"template = [
        { when = { R = "event" }, text = "F {R begins} -> G !{P begins}" },
        "absence({P}, before {R})",
    ]"#;
    let project = Project::new(&[("quiet.toml", &format!("{SUITE}{template}"))]);
    let run = project.run(&["quiet.toml", "--message-format=json"]);
    assert_eq!((run.status, lints(&run)), (1, vec!["suite_fails".to_owned()]));
    let finding = &run.messages("finding")[0];
    assert_eq!(finding["message"], "the template is wrong in every row where R is an event");
    assert_eq!(
        finding["where"],
        json!({"R": ["AtLeastOneE", "ParallelE", "ConsecutiveE", "EventualE"]})
    );
    assert!(!project.root().join("snapshots").exists());
}

#[test]
fn patterns_list_prints_the_rows_of_a_covering_array() {
    let project = Project::new(&[]);
    let list = |more: &[&str]| {
        let args = [&["patterns", "list", "--message-format=json"], more].concat();
        project.run(&args).messages("instance")
    };
    let between = ["--pattern", "response", "--scope", "between"];
    let (first, second) = (list(&between), list(&[&between[..], &["--second"]].concat()));
    assert_eq!((first.len(), second.len()), (81, 81));
    assert!(second.iter().all(|row| !first.contains(row)));
    assert_eq!(list(&[&between[..], &["--strength", "3"]].concat()).len(), 729);
    assert_eq!(
        list(&["--pattern", "absence", "--scope", "global"])[1],
        json!({
            "reason": "instance", "pattern": "absence", "scope": "global",
            "formula": "(G (! ((p1 | p2) | p3)))",
            "p": {"class": "AtLeastOneC", "atoms": ["p1", "p2", "p3"]}, "q": null, "l": null, "r": null,
        })
    );
    let run = project.run(&["patterns", "list", "--pattern", "responce"]);
    assert!(run.status == 2 && run.stderr.contains("did you mean `response`?"), "{run:?}");
}
