//! `check` on spec files: messages, levels and exit statuses.

use serde_json::json;

use crate::common::Project;

const DOOR: &str = "[require]
opens = 'G(badge -> F open) & G F badge'
quiet = 'G(alarm -> F siren)'
locked = 'G(locked & (alarm -> light))'
interlock = { formula = 'G !(open & locked)', text = 'A locked door stays shut.' }
";
const CRUISE: &str = "[require]\nlocks = 'G(cruise -> X lock)'\nunlocks = 'G(cruise -> X !lock)'\n";

#[test]
fn an_inconsistency_is_narrowed_to_the_parts_that_clash() {
    let project = Project::with_spec(DOOR);
    insta::assert_snapshot!(project.run(&[]).diagnostics());
    let run = project.json(&[]);
    assert_eq!(
        (run.status, run.findings()),
        (1, vec!["inconsistent: opens locked interlock".into()])
    );
    let finding = &run.messages("finding")[0];
    assert_eq!((&finding["level"], &finding["spec"]), (&json!("deny"), &json!("bus")));
}

#[test]
fn a_failing_assertion_is_drawn() {
    let spec = "signals = { job = 'bool', state = ['idle', 'busy'] }
require.starts = 'state == idle & G(job -> X state == busy)'
assert.rests = 'G(state == busy -> F state == idle)'";
    insta::assert_snapshot!(Project::with_spec(spec).run(&[]).diagnostics());
}

#[test]
fn further_cores_come_on_request_and_priorities_choose_what_to_drop() {
    let spec = |priority| {
        format!(
            "[require]\non = {{ formula = 'G a', priority = {priority} }}\nlater = 'F !a'\nnext = 'X !a'"
        )
    };
    let run = Project::with_spec(&spec(0)).json(&["--cores", "5"]);
    let mut cores = run.findings();
    cores.sort();
    assert_eq!(cores, ["inconsistent: on later", "inconsistent: on next"]);
    assert_eq!(run.messages("finding")[0]["drop"], json!(["on"]));
    let run = Project::with_spec(&spec(1)).json(&[]);
    assert_eq!(run.messages("finding")[0]["drop"], json!(["later", "next"]));
}

#[test]
fn the_level_nearest_to_a_property_wins() {
    let manifest = "[workspace]\n[workspace.metadata.ltlcheck]\ndeny = ['dead_trigger']";
    let project = Project::with_spec(CRUISE);
    assert_eq!(project.run(&[]).status, 0);
    assert_eq!(project.run(&["-D", "warnings"]).status, 1);
    assert_eq!(project.json(&["-D", "dead_trigger", "-A", "dead-trigger"]).findings(), [""; 0]);
    project.write("Cargo.toml", manifest);
    assert_eq!(project.run(&[]).status, 1);
    assert_eq!(project.run(&["-W", "dead_trigger"]).status, 0);
    project.write("specs/bus.toml", format!("allow = ['dead_trigger']\n{CRUISE}"));
    assert_eq!(project.json(&["-D", "dead_trigger"]).findings(), [""; 0]);
}

#[test]
fn bad_input_is_status_2_with_its_cause() {
    let cases: [(&str, &[&str], &str); 6] = [
        ("require.a = 'G(a ->'", &[], "specs/bus.toml:1:"),
        ("[requires]\na = 'G a'", &[], "did you mean `require`?"),
        ("require.a = { formula = 'F a', allow = ['vacuos'] }", &[], "did you mean `vacuous`?"),
        (CRUISE, &["-A", "tautolgy"], "did you mean `tautology`?"),
        (CRUISE, &["specs/other.toml"], "cannot read `specs/other.toml`"),
        (CRUISE, &["--partition", "0/2"], "m from 1 to n"),
    ];
    for (spec, args, cause) in cases {
        let run = Project::with_spec(spec).run(args);
        assert!(run.status == 2 && run.stderr.contains(cause), "{cause}: {run:?}");
    }
    let run = Project::new(&[]).run(&[]);
    assert!(run.status == 2 && run.stderr.contains("no specs found"), "{run:?}");
}

#[test]
fn a_broken_file_does_not_hide_the_findings_of_another() {
    let run =
        Project::new(&[("specs/a.toml", "require.a = 'G('"), ("specs/b.toml", DOOR)]).json(&[]);
    assert_eq!((run.status, run.messages("error").len(), run.findings().len()), (2, 1, 1));
}

#[test]
fn running_out_of_time_is_never_success() {
    let run = Project::with_spec(CRUISE).json(&["--timeout", "0.000000001"]);
    assert_eq!(run.status, 3);
    assert!(run.findings().iter().all(|finding| finding.starts_with("undecided:")), "{run:?}");
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = Project::with_spec(&format!("\u{feff}{}", DOOR.replace('\n', "\r\n")));
    let spans = |project: Project| project.json(&[]).messages("finding")[0]["spans"].clone();
    assert_eq!(spans(saved), spans(Project::with_spec(DOOR)));
}

#[test]
fn findings_do_not_depend_on_the_number_of_threads() {
    let project = Project::new(&[("specs/a.toml", DOOR), ("specs/b.toml", CRUISE)]);
    let with = |jobs| project.json(&["--no-cache", "--jobs", jobs]).messages("finding");
    assert_eq!(with("1"), with("4"));
}
