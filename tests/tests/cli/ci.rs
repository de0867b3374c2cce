//! Formats for CI systems, `--partition`, `--color`, `init` and `completions`.

use serde_json::Value;

use crate::common::Project;

/// Its names and text are markup, a link, a workflow command and a terminal's escape.
const ODD: &str = r#"[require]
"<b>&on</b>" = { formula = "G a", text = "]]> [link](x) {0} 100%\n::error::own \u001b[2J" }
off = "F !a"
"#;

fn report(format: &str) -> String {
    let project =
        Project::new(&[("specs/a b,c.toml", ODD), ("specs/fine.toml", "require.r = 'G F a'")]);
    let run = project.run(&["--message-format", format]);
    assert_eq!(run.status, 1);
    assert!(!run.stdout.contains('\u{1b}') && !run.stderr.contains('\u{1b}'), "{run:?}");
    run.stdout
}

#[test]
fn a_github_annotation_is_one_line() {
    let report = report("github");
    let place =
        "::error file=specs/a b%2Cc.toml,line=2,endLine=2,col=29,endColumn=32,title=inconsistent::";
    assert!(report.starts_with(place) && report.contains("100%25"), "{report}");
    assert_eq!(report.lines().count(), 1);
}

#[test]
fn junit_has_a_case_for_each_spec() {
    let report = report("junit");
    let document = roxmltree::Document::parse(&report).unwrap();
    let named = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
    assert!(named("testcase").map(|case| case.attribute("name").unwrap()).eq(["a b,c", "fine"]));
    let messages: Vec<_> = named("failure").map(|it| it.attribute("message").unwrap()).collect();
    assert_eq!(messages, ["`<b>&on</b>` and `off` can never hold together"]);
    assert_eq!(named("b").count(), 0);
}

#[test]
fn sarif_has_no_link_or_placeholder_from_a_spec() {
    let log: Value = serde_json::from_str(&report("sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "inconsistent");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "specs/a%20b%2Cc.toml"
    );
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[link\](x) {{0}}"), "{result}");
}

#[test]
fn json_gives_names_as_they_are() {
    let first: Value = serde_json::from_str(report("json").lines().next().unwrap()).unwrap();
    assert_eq!(first["properties"][0], "<b>&on</b>");
}

#[test]
fn each_spec_is_in_exactly_one_partition() {
    let project = Project::new(&[]);
    (0..7).for_each(|n| {
        project.write(&format!("specs/s{n}.toml"), format!("require.r{n} = 'a & !a'"))
    });
    let parts = ["1/3", "2/3", "3/3"].map(|part| project.json(&["--partition", part]).findings());
    let mut all = parts.concat();
    all.sort();
    assert_eq!((all, parts.map(|part| part.len())), (project.json(&[]).findings(), [3, 2, 2]));
    assert_eq!(project.run(&["--partition", "9/9"]).status, 0);
}

#[test]
fn colour_comes_on_request() {
    let project = Project::with_spec("require.r = 'a & !a'");
    assert!(project.run(&["--color", "always"]).stderr.contains("\u{1b}["));
    assert!(!project.run(&["--color", "never"]).stderr.contains('\u{1b}'));
}

#[test]
fn init_writes_a_clean_spec_and_overwrites_nothing() {
    let project = Project::new(&[]);
    assert_eq!(project.run(&["init"]).status, 0);
    assert_eq!(project.run(&["-D", "warnings", "-W", "redundant"]).status, 0);
    project.write("specs/first.toml", "# mine");
    assert_eq!((project.run(&["init"]).status, &*project.read("specs/first.toml")), (2, "# mine"));
}

#[test]
fn completions_know_the_flags() {
    assert!(Project::new(&[]).run(&["completions", "bash"]).stdout.contains("--partition"));
}
