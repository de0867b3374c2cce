//! `snapshot = true` in a spec.

use crate::common::Project;

const SPEC: &str = "snapshot = true\nrequire.served = 'G(request -> F grant)'\nassert.early = 'G(grant -> O request)'";
const FILE: &str = "specs/snapshots/ltlcheck__bus.snap";

#[test]
fn only_a_change_of_meaning_changes_the_snapshot() {
    let project = Project::with_spec(SPEC);
    assert!(project.run(&[]).stderr.contains("is missing"));
    project.run(&["--bless"]);
    insta::assert_snapshot!(project.read(FILE).splitn(3, "---\n").last().unwrap());

    project.write("specs/bus.toml", format!("# A comment.\n{SPEC}"));
    assert_eq!(project.json(&["-A", "assertion_fails", "--jobs", "1"]).findings(), [""; 0]);
    assert_eq!(project.json(&["--partition", "2/2"]).findings(), [""; 0]);
    project.write("specs/bus.toml", SPEC.replace("F grant", "X grant"));
    let run = project.run(&["-A", "assertion_fails"]);
    assert!(run.status == 1 && run.stderr.contains("has changed"), "{run:?}");
}

#[test]
fn a_snapshot_outlives_an_error_but_not_the_wish_for_it() {
    let project = Project::with_spec(SPEC);
    project.run(&["--bless"]);
    project.write("specs/bus.toml", "require.served = 'G('");
    project.run(&["--bless"]);
    assert!(project.root().join(FILE).exists());
    project.write("specs/bus.toml", "require.served = 'G F grant'");
    assert_eq!(project.json(&[]).findings(), ["snapshot_orphaned:"]);
}
