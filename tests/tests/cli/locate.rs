//! `locate`, on a spec's examples, on LCOV files and on a crate's tests.

use serde_json::{Value, json};

use crate::common::{Project, Run, ltlcheck, repository};

fn suspects(run: &Run, keys: &[&str]) -> Vec<Value> {
    assert_eq!(run.status, 0, "{run:?}");
    run.messages("suspect")
        .iter()
        .map(|it| keys.iter().map(|&key| it[key].clone()).collect())
        .collect()
}

const DOOR: &str = r#"
[require]
safe = "G(moving -> !open)"
opens = "G(call & !moving -> X open)"
"#;

#[test]
fn examples_point_at_the_subformula_that_disagrees() {
    let examples = r#"
        [allowed]
        slow = "call & !moving & !open; !call & !moving & !open; cycle{!call & !moving & open}"
        busy = "cycle{call & moving & !open}"
        idle = "cycle{!call & !moving & !open}"
        [forbidden]
        reckless = "!call & moving & open; cycle{!call & !moving & !open}""#;
    let project = Project::new(&[("door.toml", &format!("{DOOR}{examples}"))]);
    let run = project.run(&["locate", "door.toml", "--message-format", "json"]);
    let all = suspects(&run, &["rank", "property", "subformula"]);
    assert_eq!(all[..2], [json!([1.5, "opens", "X open"]), json!([1.5, "opens", "open"])]);
    assert!(all.iter().all(|suspect| suspect[1] == "opens"), "{all:?}");
}

#[test]
fn so_do_recorded_traces() {
    let project = Project::new(&[
        ("door.toml", DOOR),
        ("slow.csv", "call,moving,open\n1,0,0\n0,0,0\n0,0,1\n"),
        ("busy.csv", "call,moving,open\n1,1,0\n0,0,0\n0,0,0\n"),
        ("reckless.csv", "call,moving,open\n0,1,1\n"),
    ]);
    let logs = ["--good", "slow.csv", "busy.csv", "--bad", "reckless.csv"];
    let run =
        project.run(&[&["locate", "door.toml", "--message-format", "json"], &logs[..]].concat());
    assert_eq!(suspects(&run, &["property", "subformula"])[0], json!(["opens", "X open"]));
    assert_eq!(project.run(&["locate", "door.toml"]).status, 2);
}

#[test]
fn lcov_files_are_ranked_by_each_metric() {
    let lcov = |hits: [u8; 4]| {
        let lines =
            String::from_iter((1..).zip(hits).map(|(line, hits)| format!("DA:{line},{hits}\r\n")));
        format!("TN:\r\nSF:lib.rs\r\n{lines}end_of_record\r\n")
    };
    let files = [
        ("f", [1, 3, 1, 1]),
        ("g", [1, 1, 0, 0]),
        ("p", [1, 0, 0, 0]),
        ("q", [1, 1, 0, 0]),
        ("r", [1, 0, 0, 0]),
    ];
    let project = Project::new(&[("lib.rs", "one\ntwo\nthree\nfour\n")]);
    files.iter().for_each(|(name, hits)| project.write(name, lcov(*hits)));
    for (metric, expected) in [
        ("ochiai", [(1.0, "two", 0.816), (2.5, "three", 0.707)]),
        ("tarantula", [(1.5, "three", 1.0), (1.5, "four", 1.0)]),
        ("ewsr", [(1.0, "two", 0.272), (2.5, "three", 0.25)]),
    ] {
        let flags = ["--bad", "f", "g", "--good", "p", "q", "r", "--metric", metric];
        let run = project.run(&[&["locate", "--message-format", "json"], &flags[..]].concat());
        for (found, (rank, source, score)) in
            suspects(&run, &["rank", "source", "score"]).iter().zip(expected)
        {
            assert_eq!((found[0].as_f64(), &found[1]), (Some(rank), &json!(source)), "{metric}");
            assert!((found[2].as_f64().unwrap() - score).abs() < 0.001, "{metric}: {found}");
        }
    }
    assert_eq!(project.run(&["locate", "--bad", "lib.rs"]).status, 2);
}

#[test]
fn a_crates_tests_are_run_and_narrowed() {
    let source = r#"
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tank { level: u8, is_pumping: bool, is_dripping: bool }

#[ltl_macros::traced]
impl Tank {
    pub fn tick(&mut self, drains: bool) {
        self.is_dripping = self.level > 3;
        if drains && self.level > 0 {
            self.level -= 1;
        } else if self.is_pumping {
            self.level += 1;
        }
        self.is_pumping = self.level <= 4;
    }
}

ltl_macros::ltl! {
    pub spec Safe for Tank {
        output level: 0..=9;
        require dry: G(level <= 4);
    }
}

#[cfg(test)]
fn fill(steps: usize) {
    let (mut tank, mut monitor) = (Tank::default(), Safe::monitor());
    for _ in 0..steps {
        tank.tick(false);
        monitor.step(&tank);
    }
    monitor.finish();
}

#[test] fn briefly() { fill(3) }
#[test] fn to_the_brim() {
    if std::env::var_os("LTLCHECK_CHANGE").is_some() { let _ = std::fs::remove_file("Cargo.lock"); }
    fill(8)
}

impl ltl_core::model::Model for Tank {
    type State = Tank;
    type Action = bool;
    fn initial_states(&self) -> Vec<Tank> { vec![self.clone()] }
    fn actions(&self, _: &Tank, actions: &mut Vec<bool>) { actions.extend([false, true]) }
    fn next_state(&self, tank: &Tank, &drains: &bool) -> Option<Tank> {
        let mut next = tank.clone();
        next.tick(drains);
        Some(next)
    }
}

#[test] fn always() { let _ = ltl_core::model::Model::checker(&Tank::default()).assert::<Safe>(); }
"#;
    let [core, macros] = ["ltl-core", "ltl-macros"].map(|name| repository().join(name));
    let manifest = format!(
        "[package]\nname = 'tank'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]
        ltl-core = {{ path = {core:?}, features = ['model'] }}
        ltl-macros = {{ path = {macros:?}, features = ['traced'] }}"
    );
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", source)]);
    project.write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap());
    let mut command =
        ltlcheck(project.root(), &["locate", "--message-format", "json", "--", "--offline"]);
    let run = Run::of(command.env("CARGO_TARGET_DIR", env!("CARGO_TARGET_TMPDIR")));
    let all = suspects(&run, &["file", "line", "source"]);
    assert!(
        all.contains(&json!(["src/lib.rs", 14, "self.is_pumping = self.level <= 4;"])),
        "{run:?}"
    );
    // Mostly the failing runs find line 8 true, but it changes nothing, so the fault comes before it.
    assert_eq!(Vec::from_iter(all.iter().map(|suspect| &suspect[1])), [14, 8, 11, 12, 9]);
    // Its whole score shows that both failing runs were narrowed to it.
    assert_eq!(run.messages("suspect")[2]["score"], 0.5);
    assert!(run.messages("summary")[0]["passing"].as_u64() > Some(3), "the checker's runs count");
    assert!(project.root().join("Cargo.lock").exists(), "altered tests run in a copy");
}
