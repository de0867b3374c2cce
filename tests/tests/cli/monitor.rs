//! `monitor`, and `generate benchmark`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::{Project, Run, ltlcheck};

const BUS: &str = r#"
[signals]
req = "bool"
ack = "bool"
load = "0..=2000"
mode = ["idle", "in_use"]

[require]
prompt = { formula = "G(req -> F[0,1] ack)", text = "Requests are answered at once." }
calm = "G(load > 1000 -> mode == in_use)"
"#;

const SERVICE: &str = r#"
[signals]
request = { type = "bool", field = "event", equals = "request" }
reply = { type = "bool", field = "event", equals = "reply" }
status = { type = "100..=599", field = "http.status", missing = 200 }

[require]
answered = "G(request -> F[0,3] reply)"
healthy = "G(status < 500)"
"#;

fn monitor(spec: &str, log: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    let project = Project::new(&[("spec.toml", spec)]);
    project.write("log", log);
    project.run(&[&["monitor", "spec.toml", "log", "--message-format", "json"], flags].concat())
}

/// Each violation as its property, its key, and the steps that raised and broke it.
fn violations(run: &Run) -> Value {
    assert_eq!(run.status, i32::from(!run.messages("violation").is_empty()), "{run:?}");
    let brief =
        |it: Value| json!([it["property"], it["key"], it["raised"]["step"], it["broken"]["step"]]);
    run.messages("violation").into_iter().map(brief).collect()
}

fn error(run: &Run) -> String {
    assert_eq!(run.status, 2, "{run:?}");
    run.messages("error")[0]["message"].as_str().unwrap().to_owned()
}

#[test]
fn a_violation_is_shown_with_its_lines() {
    let log = "req,ack,load,mode\n0,0,5,idle\n1,0,1500,in_use\n0,0,0,idle\n1,0,0,idle\n";
    let run = Project::new(&[("bus.toml", BUS), ("run.csv", log)])
        .run(&["monitor", "bus.toml", "run.csv"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stderr);
}

#[test]
fn a_csv_as_people_save_it_gives_the_clean_result() {
    let clean = "req,ack,load,mode\n1,0,1500,in_use\n0,1,7,idle\n1,0,0,idle\n0,0,0,idle\n";
    for log in [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(',', ";")),
        clean.replace(',', "\t").replace('\n', "\r"),
        format!(
            "Bus \"A\", night run\n\n# {}",
            clean.replace('\n', " \n,,,\n").replace(',', " , ")
        ),
        clean.replace("\n1,", "\nTRUE,").replace("\n0,", "\n\"false\",").replace("in_use", "InUse"),
        clean.replace("req,ack", "REQ,Ack"),
        clean.replace("1500", "1.5e3").replace(",7,", ",7.0,").trim_end().to_owned(),
        clean.replace('\n', ",\"a, \"\"b\"\"\nc\",\n").replacen("\"a, \"\"b\"\"\nc\"", "note", 1),
    ] {
        assert_eq!(violations(&monitor(BUS, &log, &[])), json!([["prompt", null, 2, 3]]), "{log}");
    }
}

#[test]
fn a_faulty_log_is_refused_with_its_line() {
    for (rows, expected) in [
        ("1,,0,idle", "log:3: `ack` has no value here"),
        ("1,2,0,idle", "log:3: `ack` is `2`, which is not in its type `bool`"),
        ("1,1,2001,idle", "log:3: `load` is `2001`, which is not in its type `0..=2000`"),
        ("1,1,1,500,idle", "log:3: this row has 5 fields, and the header has 4"),
        ("1,1,0,\"idle\n0,0,0,idle", "log:3: a quote opens in this row and never closes"),
    ] {
        let log = format!("req,ack,load,mode\n0,0,0,idle\n{rows}\n");
        assert_eq!(error(&monitor(BUS, log, &[])), expected);
    }
    for (log, expected) in [
        (&b"req,load,mode\n0,0,idle\n"[..], "log:1: there is no column `ack`"),
        (b"req,ack,load,mode,ack\n", "log:1: two columns are named `ack`"),
        (
            b"req;ack;load;mode\n0;0;1.000;idle",
            "log:2: `load` is `1.000`, which is not in its type",
        ),
        (b"req,ack,load,mode\n", "log: it has no step"),
        (b"\xff\xfer\0e\0q\0", "log: this is not UTF-8 text"),
        (b"{\"req\":true,\"ack\":null,\"load\":0,\"mode\":\"idle\"}", "log:1: `ack` has no value"),
        (b"{\"req\":true,\"req\":false}", "log:1: `req` is given twice"),
        (b"{\"req\":tr", "log:1: EOF while parsing"),
    ] {
        let error = error(&monitor(BUS, log, &[]));
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn one_requests_reply_does_not_excuse_another() {
    let log = r#"{"id": 1, "event": "request"}
        {"id": 2, "event": "request"}
        {"id": 2, "event": "reply", "http": {"status": 200}}
        {"id": 3, "event": "reply", "http.status": 503}"#;
    assert_eq!(violations(&monitor(SERVICE, log, &[])), json!([["healthy", null, null, 3]]));
    let by_id = json!([["healthy", "3", null, 0], ["answered", "1", 0, null]]);
    assert_eq!(violations(&monitor(SERVICE, log, &["--by", "id"])), by_id);
    let cut_short = violations(&monitor(SERVICE, log, &["--by", "id", "--cut-short"]));
    assert_eq!(cut_short, json!([by_id[0]]));
    let misspelt = monitor(SERVICE, log.replace("status", "code"), &[]);
    assert_eq!(misspelt.messages("warning")[0]["message"], "log never gives `status` a value");
    let unkeyed = format!("{{\"event\": \"start\"}}\n{log}");
    assert_eq!(
        error(&monitor(SERVICE, &unkeyed, &["--by", "id"])),
        "log:1: this event has no `id`"
    );
    assert_eq!(violations(&monitor(SERVICE, &unkeyed, &["--by", "id", "--skip-unkeyed"])), by_id);
}

#[test]
fn bounds_count_time_with_a_step() {
    let log = |times: [&str; 3]| {
        let [asked, answered, later] = times;
        format!(
            "ts,id,event,http.status\n{asked},a,request,\n{answered},a,reply,200\n{later},b,ping,\n"
        )
    };
    let timed = |log: &str, more: &[&str]| {
        monitor(SERVICE, log, &[&["--time", "ts", "--step", "100ms"], more].concat())
    };
    let late = json!([["answered", null, 0, 3]]);
    let dates = ["2026-03-01T12:00:00Z", "2026-03-01 13:00:00.399+01:00", "2036-03-01T12:00:00"];
    assert_eq!(violations(&timed(&log(dates), &[])), json!([]));
    assert_eq!(violations(&timed(&log(dates).replace(".399", ".400"), &[])), late);
    assert_eq!(violations(&timed(&log(["1.0", "1.05", "9"]), &["--time-unit", "s"])), json!([]));
    assert_eq!(violations(&timed(&log(["10", "410", "500"]), &["--time-unit", "ms"])), late);
    assert_eq!(error(&timed(&log(["1", "2", "3"]), &[])), "log:2: the time `1` has no unit");
    assert!(error(&timed(&log(["2", "1", "3"]), &["--time-unit", "s"])).contains("earlier than"));

    // The log goes on long after `a` should have had its reply.
    let unanswered = log(["0", "0", "60"]).replace("reply", "retry");
    let overdue = timed(&unanswered, &["--time-unit", "s", "--by", "id", "--cut-short"]);
    assert_eq!(violations(&overdue), json!([["answered", "a", 0, 3]]));
}

#[test]
fn a_dump_is_sampled_by_its_clock_or_by_time() {
    let spec = "signals = { r = 'bool[2]', n = '-8..=7' }\nrequire.low = 'G(r[1] -> n > -3)'";
    let dump = "$timescale 1ns $end $scope module top $end $var wire 1 ! clk $end
        $var wire 2 \" r [1:0] $end $var reg 4 # n[3:0] $end $upscope $end $enddefinitions $end
        #0 $dumpvars 0! bx \" b0 # $end #2 b1 \" #5 1! b10 \" b1101 # #10 0! #15 1! #20 0!\n";
    assert_eq!(
        violations(&monitor(spec, dump, &["--clock", "clk"])),
        json!([["low", null, null, 1]])
    );
    assert!(error(&monitor(spec, dump, &["--step", "2ns"])).ends_with("`r[1]` has no value here"));
    let known = dump.replace("bx", "b0");
    assert_eq!(
        violations(&monitor(spec, &known, &["--step", "2ns"])),
        json!([["low", null, null, 3]])
    );
    assert_eq!(monitor(spec, &known, &["--step", "2ns"]).messages("summary")[0]["steps"], 11);
    assert_eq!(error(&monitor(spec, dump, &[])), "log: a VCD does not say what a step is");
}

#[test]
fn triggers_can_be_demanded() {
    let log = "req,ack,load,mode\n1,1,0,idle\n";
    let run = monitor(BUS, log, &[]);
    assert_eq!((run.status, &run.messages("unfired")[0]["trigger"]), (0, &json!("load > 1000")));
    assert_eq!(monitor(BUS, log, &["--demand-triggers"]).status, 1);
}

#[test]
fn verdicts_come_while_the_log_is_still_open() {
    let project = Project::new(&[("spec.toml", "require.soon = 'F[0,1] a'")]);
    let mut command = ltlcheck(project.root(), &["monitor", "spec.toml", "--each-step"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut log, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    log.write_all(b"a\n0\n1\n").unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), "soon:1,T");
    log.write_all(b"0\n0\n").unwrap();
    drop(log);
    assert_eq!(Vec::from_iter(lines.map(Result::unwrap)), ["soon:2,F", "soon:3,?"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_generated_benchmark_has_the_monitors_verdicts() {
    for method in ["progression", "sat"] {
        let project = Project::new(&[]);
        let flags = [
            "--output", ".", "-n", "3", "--steps", "40", "--past", "0.3", "--length", "9",
            "--method", method,
        ];
        assert_eq!(project.run(&[&["generate", "benchmark"], &flags[..]].concat()).status, 0);
        for seed in 0..3 {
            let [formula, trace, verdicts] =
                ["mltl", "csv", "verdicts"].map(|it| format!("benchmark-{seed}.{it}"));
            let expected = std::fs::read_to_string(project.root().join(verdicts)).unwrap();
            assert_eq!(project.run(&["monitor", &formula, &trace, "--each-step"]).stdout, expected);
        }
    }
}

#[test]
#[ignore = "needs the public corpus, unpacked in target/"]
fn the_published_cases_match() {
    let directory = crate::common::repository().join("target/corpus/monitor");
    let cases = std::fs::read(directory.join("cases.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_slice(&cases).unwrap();
    assert_eq!(cases.len(), 35);
    for case in cases {
        let [formula, trace, expected] =
            ["formula", "trace", "verdicts"].map(|key| case[key].as_str().unwrap());
        let (project, trace) = (Project::new(&[("case.mltl", formula)]), directory.join(trace));
        let mut verdicts = String::new();
        for line in project
            .run(&["monitor", "case.mltl", trace.to_str().unwrap(), "--each-step"])
            .stdout
            .lines()
        {
            let (last, verdict) = line[2..].split_once(',').unwrap();
            verdicts += &verdict.repeat(last.parse::<usize>().unwrap() + 1 - verdicts.len());
        }
        assert!(verdicts.starts_with(expected), "{}", case["name"]);
    }
}

#[test]
fn each_line_of_a_trace_file_is_a_trace() {
    let traces = "# good\ncycle{a}\n\na; // and then\n  cycle{\n!a\n}\ra\n; cycle{a}\n!a; cycle{a}";
    let project = Project::new(&[("spec.toml", "require.p = 'G a'"), ("runs.TRACE", traces)]);
    let run = project.json(&["monitor", "spec.toml", "runs.TRACE"]);
    let place = |violation: &Value| json!([violation["log"], violation["step"]]);
    let places = Value::from_iter(run.messages("violation").iter().map(place));
    assert_eq!((run.status, places), (1, json!([["runs.TRACE:4", 1], ["runs.TRACE:10", 0]])));
    project.write("runs.TRACE", "# none");
    assert_eq!(project.run(&["monitor", "spec.toml", "runs.TRACE"]).status, 2);
}
