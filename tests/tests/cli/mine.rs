//! `mine`, and its output under `check` and `monitor`.

use std::fs::File;

use serde_json::json;

use crate::common::{Project, Run, ltlcheck};

/// Seeded numbers below 16.
fn dice() -> impl FnMut() -> u64 {
    let mut state = 1_u64;
    move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        state >> 60
    }
}

/// A request is granted at the next step, and the motor runs only with the door shut.
fn lift_log() -> String {
    let (mut roll, mut text, mut asked) =
        (dice(), "time,request,grant,door,motor speed,note\n".to_owned(), false);
    for time in 0..600 {
        let (request, is_open) = (roll() < 4, roll() < 6);
        let (grant, door) = (asked || roll() < 2, if is_open { "open" } else { "shut" });
        text += &format!(
            "{time},{},{grant},{door},{},n{time}\n",
            u8::from(request),
            if is_open { 0 } else { roll() % 3 }
        );
        asked = request;
    }
    text
}

/// What was mined, once `check` and `monitor` have passed it.
fn mined(project: &Project, log: &str, flags: &[&str]) -> Run {
    let run = project.run(&[&["mine", log], flags].concat());
    assert_eq!(run.status, 0, "{run:?}");
    project.write("mined.toml", &run.stdout);
    for args in [vec!["mined.toml"], [&["monitor", "mined.toml", log], flags].concat()] {
        let after = project.run(&args);
        assert_eq!(after.status, 0, "{}{after:?}", run.stdout);
    }
    run
}

#[test]
fn a_csv_log_becomes_a_spec_that_check_accepts_and_monitor_passes() {
    let project = Project::new(&[("lift.csv", &lift_log())]);
    let run = mined(&project, "lift.csv", &[]);
    assert!(
        run.stderr.contains("`time` is left out") && run.stderr.contains("`note` is left out"),
        "{run:?}"
    );
    let found = project.run(&["mine", "lift.csv", "--message-format=json"]).messages("mined");
    let formulas: Vec<&str> = found.iter().map(|it| it["written"].as_str().unwrap()).collect();
    assert_eq!(
        formulas[..2],
        ["G(\"motor speed\" != 0 -> door == shut)", "G(request -> wX grant)"]
    );
    assert!(formulas.len() <= 3, "{formulas:?}");

    project.write("dirty.csv", lift_log().replacen(",open,0,", ",open,n/a,", 1));
    assert!(project.run(&["mine", "dirty.csv"]).stderr.contains("has numbers, but `n/a` at line"));

    let saved = format!(
        "\u{feff}Lift 3\r\n\r\n{}",
        lift_log().replace(',', ";").replace('\n', "\r\n").replace("true", "TRUE")
    );
    project.write("saved.csv", saved);
    let piped = Run::of(
        ltlcheck(project.root(), &["mine", "-"])
            .stdin(File::open(project.root().join("saved.csv")).unwrap()),
    );
    assert_eq!(piped.stdout, run.stdout);
}

#[test]
fn a_service_log_is_mined_key_by_key() {
    let (mut roll, mut events) = (dice(), Vec::new());
    for id in 0..80 {
        let (mut time, middle) = (
            id * 7,
            (0..roll() % 5)
                .map(|_| ["read", "write", "seek"][roll() as usize % 3])
                .collect::<Vec<_>>(),
        );
        for event in ["open"].into_iter().chain(middle).chain(["close"]) {
            time += 1 + roll();
            events
                .push((time, json!({"id": id, "ts": time, "file": {"event": event}}).to_string()));
        }
    }
    events.sort();
    let log: String = events.into_iter().map(|(_, line)| line + "\n").collect();
    let project = Project::new(&[("files.jsonl", &log)]);
    let run = mined(&project, "files.jsonl", &["--by=id"]);
    assert!(run.stdout.contains(r#"formula = "\"file.event\" == open""#), "{}", run.stdout);
    let timed = mined(&project, "files.jsonl", &["--by=id", "--time=ts", "--step=10"]);
    assert!(timed.stdout.contains(r#"field = "file.event", equals = "close""#), "{}", timed.stdout);
}

#[test]
fn good_and_bad_lassos_are_separated() {
    let good = "# answered\nreq & !ack; cycle{!req & ack}\ncycle{!req & !ack}\n!req & !ack; cycle{\n  req & !ack;\n  !req & ack\n}\nreq & ack; cycle{!req & !ack}\n";
    let bad = "req & !ack; cycle{!req & !ack}\n!req & ack; req & !ack; cycle{!req & !ack}\nreq & ack; cycle{req & !ack}\n";
    let project = Project::new(&[("good.trace", good), ("bad.txt", bad)]);
    let args = ["mine", "good.trace", "--bad", "bad.txt"];
    let found =
        &project.run(&[&args[..], &["--message-format=json"]].concat()).messages("mined")[0];
    assert_eq!(
        (&found["written"], &found["proved_smallest"]),
        (&json!("G(req -> F ack)"), &json!(true))
    );
    project.write("mined.toml", project.run(&args).stdout);
    assert_eq!(project.run(&["mined.toml"]).status, 0);
}

#[test]
fn json_samples_are_read() {
    let sample = json!({"atoms": ["a", "b"], "positive": [{"steps": ["00", "01"]}, {"steps": ["11"]}], "negative": [{"steps": ["10", "00"]}]});
    let log = json!({"traces": [(0..300).map(|at| [["lock"], ["work"], ["unlock"]][at % 3]).collect::<Vec<_>>()]});
    let project =
        Project::new(&[("sample.json", &format!("{sample:#}")), ("log.json", &log.to_string())]);
    assert_eq!(
        project.run(&["mine", "sample.json", "--message-format=json"]).messages("mined")[0]["formula"],
        "(F b)"
    );
    let found = project
        .run(&["mine", "log.json", "-t", "G(lock -> X {then})", "--message-format=json"])
        .messages("mined");
    assert_eq!(
        (found.len(), &found[0]["written"], &found[0]["support"]),
        (1, &json!("G(lock -> X work)"), &json!(100))
    );
}

#[test]
fn bad_input_is_named() {
    let project = Project::new(&[
        ("a.csv", "a,b\n1,0\n0,1\n"),
        ("ragged.csv", "a,b\n1,0\n1\n"),
        ("empty.csv", "a,b\n"),
        ("partial.trace", "a & b; cycle{a}\n"),
        ("short.json", r#"{"atoms": ["a", "b"], "positive": [{"steps": ["0"]}]}"#),
    ]);
    for (args, message) in [
        (&["missing.csv"][..], "missing.csv"),
        (&["ragged.csv"], "ragged.csv:3"),
        (&["empty.csv"], "no records"),
        (&["partial.trace"], "`b`"),
        (&["short.json"], "short.json:positive[0]"),
        (&["a.csv", "partial.trace"], "different kinds"),
        (&["a.csv", "--bad", "a.csv"], "cannot be told apart"),
        (&["a.csv", "--confidence=95"], "from 0 to 1"),
        (&["a.csv", "-t", "G(x ->"], "--template"),
        (&["a.csv", "--field=c"], "no column `c`"),
    ] {
        let run = project.run(&[&["mine"], args].concat());
        assert!(run.status == 2 && run.stderr.contains(message), "{run:?}");
    }
}
