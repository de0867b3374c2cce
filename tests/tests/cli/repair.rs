//! `conflicts`, `repair` and `repair --apply`.

use std::fs;

use serde_json::json;

use crate::common::Project;

const PUMP: &str = r#"# The mine pump.
[inputs]
h = "bool"
m = "bool"
[outputs]
p = "bool"

[require]
drain = "G(h -> X p)"   # or the mine floods
safe = 'G(m -> X !p)'
"#;

/// Applies the first repair that gives `property` the text `new`, or drops it, and reads `file` again.
fn applied(file: &str, text: &str, property: &str, new: Option<&str>) -> String {
    let project = Project::new(&[(file, text)]);
    let repairs = project.run(&["repair", file, "--message-format=json"]).messages("repair");
    let wanted = repairs.iter().find(|it| {
        it["changes"][0]["property"] == property && it["changes"][0]["new"] == json!(new)
    });
    let run = project.run(&["repair", file, "--apply", &wanted.expect(text)["rank"].to_string()]);
    assert_eq!(run.status, 0, "{run:?}");
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 1);
    fs::read_to_string(project.root().join(file)).unwrap()
}

#[test]
fn the_mine_pumps_conflict_is_found_and_repaired() {
    let project = Project::new(&[("pump.toml", PUMP)]);
    let (conflicts, repairs) = (
        project.run(&["conflicts", "pump.toml", "--limit=1"]),
        project.run(&["repair", "pump.toml", "--full=2"]),
    );
    assert_eq!((conflicts.status, repairs.status), (0, 0));
    let first = "1. F(h & m)\n    Then `drain` and `safe` cannot both be met. The inputs alone";
    assert!(conflicts.stdout.starts_with(first), "{conflicts:?}");
    for part in [
        "    - drain: G(h -> X p)\n    + drain: G(h & !m -> X p)\n    Now allows `F(h & m)`:\n",
        "    - safe: G(m -> X !p)\n    + safe: G(m & !h -> X !p)\n    Now allows `F(h & m)`:\n",
        ". drain: G(h -> p) (brings a new conflict)\n",
        ". drop safe\n",
    ] {
        assert!(repairs.stdout.contains(part), "{part} is not in {repairs:?}");
    }

    let conflict =
        &project.run(&["conflicts", "pump.toml", "--message-format=json"]).messages("conflict")[0];
    assert_eq!(
        (&conflict["condition"], &conflict["properties"]),
        (&json!("(F (h & m))"), &json!(["drain", "safe"]))
    );
    let repairs = project
        .run(&["repair", "pump.toml", "-c", "F(h & m)", "--message-format=json"])
        .messages("repair");
    let yielding = json!({"drain": "(G ((h & (! m)) -> (X p)))", "safe": "(G (m -> (X (! p))))"});
    assert!(
        repairs.iter().any(|it| it["require"] == yielding && it["new_conflict"] == false),
        "{repairs:?}"
    );
}

#[test]
fn applying_changes_one_formula_and_no_other_byte() {
    let saved_on_windows = format!("\u{feff}{}", PUMP.replace('\n', "\r\n"));
    for text in [PUMP, &saved_on_windows] {
        assert_eq!(
            applied("pump.toml", text, "drain", Some("G(h & !m -> X p)")),
            text.replace("(h ->", "(h & !m ->")
        );
    }
    let quoted = "[require]\ndrain = \"G(h -> X p)\"\nsafe = 'G(\"gas leak\" -> X !p)'\n";
    assert_eq!(
        applied("pump.toml", quoted, "drain", Some("G(h & !\"gas leak\" -> X p)")),
        quoted.replace("(h ->", r#"(h & !\"gas leak\" ->"#)
    );
}

#[test]
fn dropping_takes_out_the_entry_however_it_is_written() {
    let drain = "drain = 'G(h -> X p)'";
    for (before, entry, after) in [
        ("[require]\n# kept\n", "safe = 'G(m -> X !p)'\n", drain),
        ("[require]\n", "safe = { formula = 'G(m -> X !p)', text = 'No sparks.' }\n", drain),
        ("[require]\n", "safe.formula = 'G(m -> X !p)'\nsafe.text = 'No sparks.'\n", drain),
        ("", "require.safe = 'G(m -> X !p)'\n", &format!("require.{drain}")),
        ("require = { ", "safe = 'G(m -> X !p)', ", &format!("{drain} }}")),
        ("", "[require.safe]\nformula = '''\nG(m -> X !p)\n'''\n", &format!("[require]\n{drain}")),
    ] {
        assert_eq!(
            applied("pump.toml", &format!("{before}{entry}{after}"), "safe", None),
            format!("{before}{after}")
        );
    }
}

#[test]
fn a_block_in_rust_is_edited_in_place() {
    let safe =
        "        /// No sparks.\n        #[allow(vacuous)]\n        require safe: G(m -> X !p);\n";
    let text = format!(
        "// é\nltl! {{\n    spec Pump {{\n        require drain: G(h -> X p); // kept\n{safe}    }}\n}}\n\nfn main() {{}}\n"
    );
    assert_eq!(
        applied("pump.rs", &text, "safe", Some("G(m & !h -> X !p)")),
        text.replace("(m ->", "(m & !h ->")
    );
    assert_eq!(applied("pump.rs", &text, "safe", None), text.replace(safe, ""));
}

#[test]
fn what_cannot_be_done_is_said_and_the_file_is_left_alone() {
    let hopeless = format!("{PUMP}[assume]\ndry = 'G !h'\n[possible]\nwet = 'F h'");
    let files = [
        ("pump.toml", PUMP),
        ("fine.toml", "require.a = 'G F p'"),
        ("hopeless.toml", &hopeless),
        ("never.toml", "require.a = 'p & !p'"),
    ];
    let project = Project::new(&files);
    for (args, status, message) in [
        (&["repair", "pump.toml", "--apply=999"][..], 2, "there is no repair 999"),
        (&["repair", "pump.toml", "-c", "F(h & n)"], 2, "`n`"),
        (&["repair", "pump.toml", "--apply=1", "--timeout=0.000001"], 3, "time limit"),
        (&["repair", "fine.toml"], 0, "nothing to repair"),
        (&["repair", "hopeless.toml"], 1, "must allow `wet`"),
        (&["conflicts", "never.toml"], 1, "inconsistent"),
    ] {
        let run = project.run(args);
        assert!(run.status == status && run.stderr.contains(message), "{run:?}");
    }
    assert_eq!(fs::read_to_string(project.root().join("pump.toml")).unwrap(), PUMP);
}
