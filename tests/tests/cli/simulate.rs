//! `simulate`, and the formats that it writes.

use serde_json::json;

use crate::common::{Project, example};

fn args<'a>(rest: &[&'a str]) -> Vec<&'a str> {
    [&["simulate", "specs/bus.toml"], rest].concat()
}

#[test]
fn a_violation_is_drawn_as_a_tree_with_its_coverage() {
    let flags = ["--violate", "formula", "--trace", "g & !r; r & !g; cycle{!r & !g}", "--coverage"];
    let run = Project::new(&[]).run(&[&["simulate", "-f", "G(r -> F g)"][..], &flags].concat());
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn the_trace_meets_every_constraint() {
    let spec = example("mine_pump");
    let project = Project::with_spec(&spec);
    let flags = [
        "--at",
        "1:water == high",
        "--always",
        "!alarm",
        "--never",
        "water == low",
        "--once",
        "!pump & Y pump",
    ];
    let trace = &project
        .json(&args(&[&flags[..], &["--steps", "7", "--loop", "4"]].concat()))
        .messages("trace")[0];
    assert_eq!((&trace["steps"], &trace["loop"]), (&json!(7), &json!(4)));
    let wanted =
        "[require]\nwanted = 'X(water == high) & G !alarm & G(water != low) & F(!pump & Y pump)'";
    let replay = spec.split("[assert]").next().unwrap().replace("[require]", wanted);
    project.write("specs/bus.toml", format!("{replay}[allowed]\nfound = {}", trace["trace"]));
    // `wanted` speaks of inputs too, so no system could promise it.
    assert_eq!(project.run(&["-A", "unrealizable"]).status, 0, "{trace}");
}

#[test]
fn a_loop_of_a_given_length_must_bring_a_number_back() {
    let project =
        Project::with_spec("signals.x = '0..=99'\nrequire.r = 'G(x == (prev(x, 0) + 20) % 60)'");
    let status = |steps| project.run(&args(&["--steps", steps, "--loop", "1"])).status;
    assert_eq!(["3", "4", "5", "7"].map(status), [1, 0, 1, 0]);
}

#[test]
fn a_clash_names_the_constraints_and_requirements_in_it() {
    let project = Project::with_spec(&example("tiltrotor"));
    let run = project.json(&args(&["--at", "3:speed == 40", "--once", "fault"]));
    let clash = &run.messages("clash")[0];
    assert_eq!((run.status, &clash["constraints"]), (1, &json!(["--at 3:speed == 40"])));
    assert_eq!(clash["properties"], json!(["rate_limit"]));
    assert_eq!(project.run(&args(&["--at", "3:speed == 40", "--without", "rate_limit"])).status, 0);
}

#[test]
fn monitor_reads_each_format_back() {
    let events = "[signals]
        asked = { type = 'bool', field = 'event', equals = 'ask' }
        told = { type = 'bool', field = 'event', equals = 'tell' }
        level = { type = 'Level[2]', field = 'sensor' }
        [require]
        one_at_a_time = 'G !(asked & told)'
        prompt = 'G(asked -> X told)'
        falls = 'level[1] == -0.5'";
    let specs = [
        (example("tiltrotor"), "rate_limit"),
        (format!("types.Level = '-1.0..=1.0 step 0.5'\n{events}"), "prompt"),
    ];
    for (spec, property) in specs {
        let project = Project::with_spec(&spec);
        for (file, flags) in
            [("run.csv", &[][..]), ("run.vcd", &["--step", "10ns"]), ("run.trace", &[])]
        {
            for (wish, status) in [("--satisfy", 0), ("--violate", 1)] {
                assert_eq!(
                    project.run(&args(&[wish, property, "--steps", "9", "-o", file])).status,
                    0
                );
                let run = project.run(&[&["monitor", "specs/bus.toml", file], flags].concat());
                assert_eq!(run.status, status, "{run:?}\n{}", project.read(file));
            }
        }
    }
}

#[test]
fn a_response_has_three_representative_traces() {
    let run = Project::new(&[]).run(&["simulate", "-f", "G(r -> F g)", "--representative"]);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn names_stay_text_in_a_picture_and_a_spreadsheet() {
    let project = Project::with_spec(r#"require.r = 'G F("=1+1" & "<g/>")'"#);
    let picture = project.run(&args(&["--tree", "--format", "svg"])).stdout;
    let picture = roxmltree::Document::parse(&picture).unwrap();
    assert!(picture.descendants().any(|node| node.text() == Some("<g/>")));
    let run = project.run(&args(&["--format", "csv"]));
    assert!(
        run.status == 2 && run.stdout.is_empty() && run.stderr.contains("spreadsheet"),
        "{run:?}"
    );
}

#[test]
fn a_slip_is_refused_with_its_cause() {
    let spec = "require.served = 'G(request -> F grant)'\nallowed.once = 'request'";
    let project = Project::with_spec(spec);
    let cases: [(&[&str], &str); 7] = [
        (&["--once", "reqest"], "did you mean `request`?"),
        (&["--violate", "servd"], "did you mean `served`?"),
        (&["--violate", "once"], "cannot be violated"),
        (&["--violate", "served", "--satisfy", "served"], "two things"),
        (&["--at", "request"], "such as `2:request`"),
        (&["--steps", "2", "--loop", "2"], "less than it"),
        (&["-o", "specs/bus.toml"], "no place for output"),
    ];
    for (flags, cause) in cases {
        let run = project.run(&args(flags));
        assert!(run.status == 2 && run.stderr.contains(cause), "{cause}: {run:?}");
    }
    assert_eq!(project.run(&["--report", "specs/bus.toml"]).status, 2);
    assert_eq!(project.read("specs/bus.toml"), spec);
}
