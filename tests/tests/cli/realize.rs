//! `realize` and its two lints, on the end of Bloem, Cavada, Cimatti, Pill, Roveri and Tchaltsev's study.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::common::{Project, ltlcheck};

const PATIENT: &str = "G(r[i] & !g[i] -> X(!r[i] W (g[i] & !r[i])))";
const AS_PRINTED: &str = "G(r[i] -> !r[i] U g[i])";
const AT_ONCE: &str = "first = 'G(r[0] -> g[0])'\nsecond = 'G(r[1] -> g[1] | X g[1])'";
const RELAXED: &str = "first = 'G(r[0] -> g[0] | X g[0])'\nsecond = 'G(r[1] -> g[1] | X g[1])'";

fn arbiter(assumption: &str, deadlines: &str) -> Project {
    let spec = format!(
        "inputs.r = 'bool[2]'\noutputs.g = 'bool[2]'
        assume.patient = 'forall i in 0..2: {assumption}'
        [require]
        G1 = 'forall i in 0..2: G(r[i] -> F g[i])'
        G2 = 'G !(g[0] & g[1])'
        G3 = 'forall i in 0..2: !g[i] W r[i]'
        G4 = 'forall i in 0..2: G(g[i] -> X(!g[i] W r[i]))'
        {deadlines}"
    );
    Project::new(&[("a.toml", &spec)])
}

fn lints(project: &Project) -> Vec<serde_json::Value> {
    let mut findings = project.run(&["a.toml", "--message-format", "json"]).messages("finding");
    findings.retain(|it| it["level"] == "deny" || it["lint"] == "breakable_assumption");
    findings.iter().map(|it| json!([it["lint"], it["properties"]])).collect()
}

#[test]
fn the_study_ends_as_published() {
    let cases = [
        (PATIENT, "", "realizable", json!([])),
        (PATIENT, AT_ONCE, "unrealizable", json!([["unrealizable", ["G1", "G2", "first"]]])),
        (PATIENT, RELAXED, "realizable", json!([])),
        (AS_PRINTED, AT_ONCE, "realizable", json!([["breakable_assumption", ["patient"]]])),
    ];
    for (assumption, deadlines, verdict, findings) in cases {
        let project = arbiter(assumption, deadlines);
        let run = project.run(&["realize", "a.toml"]);
        assert_eq!((run.status, run.stdout.lines().next()), (0, Some(verdict)), "{run:?}");
        assert_eq!(json!(lints(&project)), findings);
    }
}

#[test]
fn exclusion_with_both_deadlines_is_a_minimal_set_too() {
    let project = arbiter(PATIENT, AT_ONCE);
    project.write("a.toml", project.read("a.toml").replace("G1 = ", "# "));
    assert_eq!(lints(&project), [json!(["unrealizable", ["G2", "first", "second"]])]);
}

#[test]
fn the_environment_can_be_played_against() {
    let project = arbiter(PATIENT, AT_ONCE);
    let mut command = ltlcheck(project.root(), &["realize", "a.toml", "--play"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"r[0]\ng[0]\nundo\ng[0]=7\ng[1]\nquit\n").unwrap();
    let text = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let steps: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("step ")?.split_once(": the"))
        .map(|it| it.0)
        .collect();
    assert_eq!(steps, ["0", "0", "1", "0", "0", "1"], "{text}");
    assert!(text.contains("`r[0]` is not one of yours") && text.contains("`g[0]` cannot be `7`"));
}

#[test]
fn a_controller_is_saved_with_its_names_as_text() {
    let spec = r#"
        inputs = { 'a"b' = "bool" }
        outputs = { light = ["off", "on"] }
        require.follows = 'G(light == on <-> "a\"b")'"#;
    let project = Project::new(&[("a.toml", spec)]);
    let run = project.run(&["realize", "a.toml", "--dot", "c.dot", "--aiger", "c.aag"]);
    assert_eq!(
        (run.status, &*run.stdout),
        (0, "realizable\n  it needs no assumption\n"),
        "{run:?}"
    );
    assert_eq!(project.read("c.aag"), "aag 1 1 0 1 0\n2\n2\ni0 a\"b\no0 light.0\n");
    assert!(project.read("c.dot").contains(r#"0 -> 0 [label = "\"a\\\"b\" / light == on"];"#));
    assert_eq!(project.run(&["realize", "a.toml", "--dot", "a.toml"]).status, 2);
}

#[test]
fn a_signal_with_no_side_is_named() {
    let run = Project::new(&[("a.toml", "require.r = 'G F tick'")]).run(&["realize", "a.toml"]);
    assert!(run.status == 2 && run.stderr.contains("`tick` is neither"), "{run:?}");
}
