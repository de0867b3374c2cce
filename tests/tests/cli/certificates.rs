//! `solve --certificate`, `--verify` and `--stats`.

use crate::common::Project;

const LEMMAS: &str = "a & G(a -> X a) & F !a";

#[test]
fn a_saved_proof_of_each_kind_verifies_for_its_formula_alone() {
    let cases = [
        ("ic3", LEMMAS, "a & G(a -> F a) & F !a"),
        (
            "density",
            "G !(a & b | a & c | b & c) & G F[0,1] a & G F[0,1] b & G F[0,2] c",
            "G !(a & b | a & c | b & c) & G F[0,2] a & G F[0,2] b & G F[0,2] c",
        ),
        ("points", "G[0,90000] p & F[5,90000] !p", "G[0,90000] p & F[5,90001] !p"),
    ];
    for (engine, formula, satisfiable) in cases {
        let project = Project::new(&[]);
        let saved =
            project.run(&["solve", "-f", formula, "--engine", engine, "--certificate", "p.json"]);
        assert_eq!((saved.status, &*saved.stdout), (0, "unsat\n"), "{saved:?}");
        let checked = project.run(&["solve", "-f", formula, "--verify", "p.json"]);
        assert_eq!((checked.status, &*checked.stdout), (0, "unsat\n"), "{checked:?}");
        let forged = project.run(&["solve", "-f", satisfiable, "--verify", "p.json"]);
        assert_eq!((forged.status, &*forged.stdout), (1, ""), "{forged:?}");
        assert!(forged.stderr.contains("`p.json` is rejected: it"), "{forged:?}");
    }
}

/// Certificates that users have stored must go on verifying.
#[test]
fn format_1_verifies_however_it_was_saved() {
    let stored = r#"{"ltlcheck_certificate":1,"proof":{"Lemmas":{
        "invariants":[{"Is":[{"formula":3,"elapsed":0},true]}],"settled":[],
        "lemmas":[{"cubes":[[{"Is":[{"formula":0,"elapsed":0},true]},{"Is":[{"formula":6,"elapsed":0},true]}]],
        "waiting":{"For":6}}]}}}"#;
    let from_windows = format!("\u{feff}{}\r\n", stored.replace('\n', "\r\n"));
    let later = stored.replace("certificate\":1", "certificate\":2");
    let cases = [
        (stored, 0, ""),
        (&from_windows, 0, ""),
        (&later, 2, "format 2"),
        (&stored[..90], 2, "not a certificate"),
    ];
    for (text, status, cause) in cases {
        let run =
            Project::new(&[("p.json", text)]).run(&["solve", "-f", LEMMAS, "--verify", "p.json"]);
        assert!(run.status == status && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn nothing_is_written_after_sat_or_over_the_formula() {
    let project = Project::new(&[("f.ltl", LEMMAS)]);
    assert_eq!(project.run(&["solve", "-f", "F a", "--certificate", "p.json"]).stdout, "sat\n");
    assert!(!project.root().join("p.json").exists());
    assert_eq!(project.run(&["solve", "f.ltl", "--certificate", "./f.ltl"]).status, 2);
    assert_eq!(project.read("f.ltl"), LEMMAS);
}

#[test]
fn stats_name_the_member_that_answered() {
    let run = Project::new(&[]).run(&[
        "solve",
        "-f",
        LEMMAS,
        "--engine",
        "tableau",
        "--stats",
        "--message-format",
        "json",
    ]);
    let stats = &run.messages("stats")[0];
    assert_eq!((&stats["winner"], &stats["subformulas"]), (&"tableau".into(), &8.into()));
    assert_eq!(
        run.messages("verdict")[0]["confirmed_by"],
        serde_json::json!(["tableau", "checker"])
    );
}
