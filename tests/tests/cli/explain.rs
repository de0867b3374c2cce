//! `explain` of properties and formulas.

use serde_json::Value;

use crate::common::Project;

const DOOR: &str = r#"
[signals]
door = ["open", "shut"]
call = "bool"
moving = "bool"

[require]
served = { formula = "response(door == open responds to call within 2)", text = "Nobody waits." }
safe = "absence(moving, after door == open until door == shut)"

[allowed]
idle = "!call"
"#;

#[test]
fn a_property_is_expanded_read_aloud_and_shown_passing_and_failing() {
    let run = Project::new(&[("door.toml", DOOR)]).run(&["explain", "door.toml", "served"]);
    assert_eq!(run.status, 0, "{run:?}");
    for part in [
        "require served: response(door == open responds to call within 2)\n",
        "Its author says:\n    Nobody waits.\n",
        "Expands to:\n    G(call -> F[0,2](door == open))\n",
        "every `call` is answered by `door == open`, at once or at most 2 steps later.\n",
        "Passes on:\n    step ",
        "Fails on:\n    step ",
    ] {
        assert!(run.stdout.contains(part), "{part} is not in {run:?}");
    }
}

#[test]
fn the_traces_are_on_the_sides_that_they_are_said_to_be() {
    let project = Project::new(&[("door.toml", DOOR)]);
    let explained =
        project.run(&["explain", "door.toml", "--message-format=json"]).messages("explanation");
    assert_eq!(explained.len(), 2);
    for it in explained {
        let signals = DOOR.split("[require]").next().unwrap();
        let (formula, passes, fails) = (&it["formula"], &it["passes"], &it["fails"]);
        let spec = format!(
            "{signals}[require]\nit = {formula}\n[allowed]\na = {passes}\n[forbidden]\nb = {fails}"
        );
        project.write("again.toml", spec);
        assert_eq!(project.run(&["again.toml"]).status, 0, "{it}");
    }
}

#[test]
fn a_formula_that_cannot_fail_says_so_and_mistakes_are_named() {
    let project = Project::new(&[("door.toml", DOOR)]);
    let run = project.run(&[
        "explain",
        "-f",
        "G(x > 3 -> x > 2)",
        "--signal",
        "x=0..=9",
        "--message-format=json",
    ]);
    assert_eq!(run.messages("explanation")[0]["fails"], Value::Null);
    for (args, message) in [
        (&["explain", "door.toml", "serve"][..], "did you mean `served`?"),
        (&["explain", "door.toml", "idle"], "`idle` is a trace, not a formula"),
        (&["explain", "door.toml", "-f", "G cal"], "`call`"),
        (&["explain", "vacuos"], "did you mean `vacuous`?"),
        (&["explain", "-f", "response(a, b)"], "responds"),
    ] {
        let run = project.run(args);
        assert!(run.status == 2 && run.stderr.contains(message), "{run:?}");
    }
}
