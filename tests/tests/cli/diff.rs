//! `diff`.

use std::process::Command;

use crate::common::Project;

const OLD: &str = "[require]
served = 'G(request -> F grant)'
exclusive = 'G !(grant & reset)'
quiet = '!grant U request'
old_name = 'G F tick'
";
const NEW: &str = "[require]
served = 'G(request -> F[0,2] grant)'
exclusive = 'G(grant -> !reset)'
quiet = '!grant W request'
new_name = 'G F tick'
";

fn relations(project: &Project, args: &[&str]) -> String {
    let run = project.json(&[&["diff"], args].concat());
    let all = run.messages("diff").into_iter().chain(run.messages("diff_property"));
    let words =
        all.map(|it| it.get("relation").unwrap_or(&it["change"]).as_str().unwrap().to_owned());
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_property_and_the_whole_are_compared() {
    let project = Project::new(&[("old.toml", OLD), ("new.toml", NEW)]);
    assert_eq!(
        relations(&project, &["old.toml", "new.toml"]),
        "incomparable stronger equivalent weaker equivalent"
    );
    insta::assert_snapshot!(project.run(&["diff", "old.toml", "new.toml"]).stdout);
    assert_eq!(project.run(&["diff", "old.toml", "new.toml", "--exit-code"]).status, 1);
    assert_eq!(project.run(&["diff", "old.toml", "old.toml", "--exit-code"]).status, 0);
}

#[test]
fn each_trace_belongs_to_one_version_alone() {
    let project = Project::new(&[("old.toml", OLD), ("new.toml", NEW)]);
    let whole = &project.json(&["diff", "old.toml", "new.toml"]).messages("diff")[0];
    let (allowed, forbidden) = (&whole["newly_allowed"], &whole["newly_forbidden"]);
    project.write(
        "specs/new.toml",
        format!("{NEW}[allowed]\na = {allowed}\n[forbidden]\nf = {forbidden}"),
    );
    project.write(
        "specs/old.toml",
        format!("{OLD}[allowed]\na = {forbidden}\n[forbidden]\nf = {allowed}"),
    );
    let run = project.run(&[]);
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn a_wider_type_is_a_weaker_spec() {
    let spec = |top| format!("signals.x = '0..={top}'\nrequire.r = 'G F(x == 0)'");
    let project = Project::new(&[("old.toml", &spec(3)), ("new.toml", &spec(7))]);
    assert_eq!(relations(&project, &["old.toml", "new.toml"]), "weaker equivalent");
}

#[test]
fn a_requirement_that_becomes_an_assumption_weakens_the_spec() {
    let spec = |role| format!("{role}.a = 'G F a'\nrequire.b = 'G F b'");
    let project = Project::new(&[("old.toml", &spec("require")), ("new.toml", &spec("assume"))]);
    assert!(relations(&project, &["old.toml", "new.toml"]).starts_with("weaker "));
    assert!(relations(&project, &["new.toml", "old.toml"]).starts_with("stronger "));
    assert_eq!(project.run(&["diff", "old.toml", "new.toml", "--exit-code"]).status, 1);
}

#[test]
fn a_revision_stands_for_the_workspace_as_it_was() {
    let project =
        Project::new(&[("specs/bus.toml", "require.r = 'G F a'"), ("specs/gone.toml", OLD)]);
    for args in
        ["init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"]
    {
        assert!(
            Command::new("git")
                .args(args.split(' '))
                .current_dir(project.root())
                .status()
                .unwrap()
                .success()
        );
    }
    project.write("specs/bus.toml", "require.r = 'F G a'");
    std::fs::remove_file(project.root().join("specs/gone.toml")).unwrap();
    assert_eq!(relations(&project, &["HEAD"]), "removed stronger stronger");
    assert_eq!(relations(&project, &["HEAD", "specs/bus.toml"]), "stronger stronger");
    let run = project.run(&["diff", "nowhere"]);
    assert!(run.status == 2 && run.stderr.contains("neither a file nor a Git revision"), "{run:?}");
}

#[test]
fn a_signal_that_changes_hands_is_not_called_equivalent() {
    let spec = |side| format!("{side}.a = 'bool'\nrequire.often = 'G F a'");
    let (input, output, neutral) = (spec("inputs"), spec("outputs"), spec("signals"));
    let project =
        Project::new(&[("in.toml", &input), ("out.toml", &output), ("any.toml", &neutral)]);
    assert!(
        project
            .run(&["diff", "in.toml", "out.toml"])
            .stderr
            .contains("`a` is an input in one version")
    );
    assert!(project.run(&["diff", "any.toml", "out.toml"]).stdout.contains("equivalent"));
}
