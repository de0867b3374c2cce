//! `fuzz`, with this program and small scripts as the outside solvers.

use serde_json::json;

use crate::common::{Project, Run, ltlcheck, repository};

/// A description of `command`, in which `$0` is this program.
fn described(command: &[&str], more: &str) -> Project {
    let program = ltlcheck(repository(), &[]).get_program().to_string_lossy().into_owned();
    let command: Vec<String> = command.iter().map(|it| it.replace("$0", &program)).collect();
    let text = format!(
        "[solver.other]\ncommand = {}\nsyntax = 'native'\nsat = 'sat'\nunsat = 'unsat'\n{more}",
        json!(command)
    );
    Project::new(&[("solvers.toml", &text)])
}

fn fuzz(project: &Project) -> Run {
    project.run(&[
        "fuzz",
        "--solvers=solvers.toml",
        "--count=30",
        "--generator=grammar",
        "--message-format=json",
    ])
}

#[test]
fn a_sound_solver_passes_by_argument_file_or_standard_input() {
    for input in [&["-f", "{formula}"][..], &["{file}"], &["-"]] {
        let run = fuzz(&described(&[&["$0", "solve"], input].concat(), "without = ['past']"));
        let other = run.messages("solver").pop().unwrap();
        assert_eq!((run.status, &other["failed"]), (0, &json!(0)), "{run:?}");
        assert!(
            other["decided"].as_u64() > Some(5) && other["skipped"].as_u64() > Some(0),
            "{other}"
        );
    }
}

#[cfg(unix)]
#[test]
fn wrong_answers_crashes_and_hangs_are_reported_with_small_reproducers() {
    for (kind, misbehave) in
        [("wrong", "echo unsat"), ("crash", "echo boom; exit 7"), ("hang", "exec sleep 30")]
    {
        let script =
            format!("case \"$1\" in *' W '*) {misbehave};; *) exec '$0' solve -f \"$1\";; esac");
        let run = fuzz(&described(
            &["sh", "-c", &script, "sh", "{formula}"],
            "timeout = 0.5\nwithout = ['past', 'bounded']",
        ));
        let failures = run.messages("failure");
        let failure =
            failures.iter().find(|it| it["kind"] == kind).unwrap_or_else(|| panic!("{run:?}"));
        let formula = failure["formula"].as_str().unwrap();
        assert!(run.status == 1 && formula.contains(" W ") && formula.len() < 20, "{run:?}");
    }
}

#[test]
fn a_mistaken_description_is_not_taken_for_a_faulty_solver() {
    for (command, more, message) in [
        (&["no-such-program"][..], "", "running `no-such-program` failed"),
        (&["$0", "solve", "--no-such-flag"], "", "it ended with no answer"),
        (&["$0", "solve", "-"], "without = ['bonded']", "did you mean `bounded`?"),
        (&["$0", "solve", "-"], "timout = 1", "unknown field `timout`"),
        (&[], "", "needs a `command`"),
    ] {
        let run = fuzz(&described(command, more));
        assert!(run.status == 2 && run.stdout.contains(message), "{run:?}");
    }
}

#[test]
fn an_outside_solver_can_confirm_as_a_member_of_the_portfolio() {
    let project = described(&["$0", "solve", "{file}"], "");
    let solve = |more: &[&str]| {
        let args = ["solve", "-f", "G F a & F G !a", "--engine=bdd", "--message-format=json"];
        project.run(&[&args, more].concat()).messages("verdict").remove(0)
    };
    assert_eq!(solve(&[])["verdict"], "unknown");
    let verdict = solve(&["--solvers=solvers.toml"]);
    assert_eq!(verdict["verdict"], "unsat");
    assert!(verdict["confirmed_by"].as_array().unwrap().contains(&json!("outside")), "{verdict}");
}
