//! `solve`.

use crate::common::Project;

#[test]
fn the_first_word_is_the_verdict() {
    let project =
        Project::new(&[("black.pltl", "a -> b & !a & a"), ("native.ltl", "a -> b & !a & a")]);
    let cases: [(&[&str], &str); 7] = [
        (&["-f", "G F a & F G !a"], "unsat"),
        (&["-f", "G X a"], "sat"),
        (&["-f", "G X a", "--logic", "ltlf"], "unsat"),
        (&["-f", "F(x > 5 & x < 3)", "--signal", "x=0..=9"], "unsat"),
        (&["-f", "G a & F !a", "--engine", "bdd", "--confirm", "1"], "unsat"),
        (&["black.pltl"], "unsat"),
        (&["native.ltl"], "sat"),
    ];
    for (args, verdict) in cases {
        let run = project.run(&[&["solve"], args].concat());
        assert_eq!((run.status, run.stdout.trim()), (0, verdict), "{args:?}");
    }
}

#[test]
fn a_witness_reads_back_as_a_trace_of_the_formula() {
    let (project, formula) = (Project::new(&[]), "!a & G(a <-> X !a)");
    let run = project.json(&["solve", "-f", formula, "--witness"]);
    let witness = &run.messages("verdict")[0]["witness"];
    project.write(
        "specs/blink.toml",
        format!("require.blinks = '{formula}'\nallowed.witness = {witness}"),
    );
    assert_eq!(project.run(&[]).status, 0, "{witness}");
}

#[test]
fn an_unconfirmed_answer_is_unknown() {
    let run =
        Project::new(&[]).run(&["solve", "-f", "G a & F !a", "--confirm", "9", "--timeout", "1"]);
    assert!(run.status == 3 && run.stdout.starts_with("unknown"), "{run:?}");
    assert!(run.stdout.contains("not confirmed"), "{run:?}");
}

#[test]
fn an_ambiguous_formula_is_refused_with_both_readings() {
    let run = Project::new(&[]).run(&["solve", "-f", "a -> b -> c"]);
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert!(
        run.stderr.contains("(a -> b) -> c") && run.stderr.contains("a -> (b -> c)"),
        "{run:?}"
    );
}
