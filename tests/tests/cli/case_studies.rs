//! Published case studies, and the examples under `specs/`.

use crate::common::{Project, Run, example, ltlcheck, repository};

/// The arbiter of Bloem, Cavada, Cimatti, Pill, Roveri and Tchaltsev, with these guarantees.
fn arbiter(guarantees: &[&str], until: &str) -> Run {
    let both = |formula: &str| {
        format!("({}) & ({})", formula.replace('i', "1"), formula.replace('i', "2"))
            .replace('~', until)
    };
    let all = [
        ("G1", both("G(ri -> F gi)")),
        ("G2", "G !(g1 & g2)".to_owned()),
        ("G3", both("!gi ~ ri")),
        ("G4", both("G(gi -> X(!gi ~ ri))")),
    ];
    let mut spec = format!("assert.U1 = '{}'\n", both("G(gi & X !ri -> X !gi)"));
    spec += &format!("possible.E1 = '{}'\n", both("F G !ri"));
    for (name, formula) in all.iter().filter(|(name, _)| guarantees.contains(name)) {
        spec += &format!("require.{name} = '{formula}'\n");
    }
    Project::with_spec(&spec).json(&[])
}

#[test]
fn the_arbiter_goes_through_its_published_drafts() {
    let drafts: [(&[&str], _, &[&str]); 4] = [
        (&["G1", "G2"], "U", &["assertion_fails: U1"]),
        (&["G1", "G2", "G3"], "U", &["assertion_fails: U1"]),
        (&["G1", "G2", "G3", "G4"], "U", &["impossible: E1 G1 G3 G4"]),
        (&["G1", "G2", "G3", "G4"], "W", &[]),
    ];
    for (guarantees, until, expected) in drafts {
        let run = arbiter(guarantees, until);
        assert_eq!(run.findings(), expected, "{guarantees:?} with {until}");
        assert_eq!(run.status, i32::from(!expected.is_empty()));
    }
}

#[test]
fn a_counterexample_is_a_trace_of_the_spec_that_breaks_the_assertion() {
    let run = arbiter(&["G1", "G2"], "U");
    let trace = &run.messages("finding")[0]["trace"];
    let replay = format!(
        "require.G1 = 'G(r1 -> F g1) & G(r2 -> F g2)'
         require.G2 = 'G !(g1 & g2)'
         require.not_U1 = '!(G(g1 & X !r1 -> X !g1) & G(g2 & X !r2 -> X !g2))'
         allowed.counterexample = {trace}"
    );
    assert_eq!(Project::with_spec(&replay).run(&[]).status, 0, "{trace}");
}

#[test]
fn opposite_demands_on_cruise_are_one_dead_trigger() {
    let spec = "[require]\nlocks = 'G(cruise -> X lock)'\nunlocks = 'G(cruise -> X !lock)'\n";
    let project = Project::with_spec(spec);
    insta::assert_snapshot!(project.run(&[]).diagnostics());
    let run = project.json(&[]);
    assert_eq!((run.status, run.findings()), (0, vec!["dead_trigger: locks unlocks".to_owned()]));
}

#[test]
fn only_arithmetic_keeps_the_tiltrotor_from_cruising_sooner() {
    let hasty = example("tiltrotor")
        .replace("[possible]", "[possible]\nhasty = 'F(mode == hover & X[4] mode == cruise)'");
    let findings = Project::with_spec(&hasty).json(&[]).findings();
    assert_eq!(findings, ["impossible: hasty rate_limit hover_is_slow cruise_is_fast"]);
    let findings = Project::with_spec(&hasty.replace("RATE = 8", "RATE = 10")).json(&[]).findings();
    assert_eq!(
        findings,
        ["assertion_fails: no_quick_cruise", "example_mismatch: cruise_after_8_seconds"]
    );
}

#[test]
fn the_examples_and_the_crate_beside_them_are_clean() {
    let paths =
        ["specs/arbiter.toml", "specs/mine_pump.toml", "specs/tiltrotor.toml", "tests/breaker"];
    let flags = ["-D", "warnings", "--no-cache", "--message-format", "json"];
    let run = Run::of(ltlcheck(repository(), &paths).args(flags));
    assert_eq!((run.status, &run.messages("summary")[0]["specs"]), (0, &4.into()), "{run:?}");
}
