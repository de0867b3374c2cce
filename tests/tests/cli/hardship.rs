//! Input at the stated limits, files as editors save them, and output that cannot be written.

use std::fs::{self, File};
use std::io::Read;
use std::process::{Command, Stdio};

use crate::common::{BINARY, Project, Run, ltlcheck};

const MANY: usize = 100_000;
/// Of address space in KiB, which includes the threads' stacks, and of processor time in seconds.
const CAPS: &str = "ulimit -v 6000000 -t 60";
/// A file then takes no byte, as on a full disk.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 0";

/// Runs the shell words `args` after the shell command `setting`.
fn under(setting: &str, project: &Project, args: &str) -> Run {
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("{setting}; exec \"$0\" {args}")]).arg(&*BINARY);
    shell.current_dir(project.root()).env("RAYON_NUM_THREADS", "2").env("NO_COLOR", "1");
    Run::of(shell.env_remove("CI").env_remove("CARGO_TARGET_DIR"))
}

fn files(project: &Project, directory: &str) -> Vec<String> {
    let entries = project.root().join(directory).read_dir().into_iter().flatten();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn joined(separator: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..MANY).map(item)).join(separator)
}

#[test]
fn each_limit_admits_itself_and_refuses_one_more_by_name() {
    let nested = |depth: usize| format!("{}a{}", "(".repeat(depth), ")".repeat(depth));
    let vcd = |length| {
        let scope = "t".repeat(length);
        format!("$scope module {scope} $end $var wire 1 ! a $end $enddefinitions $end #0 1!")
    };
    type Case<'a> = (&'a str, &'a str, usize, &'a dyn Fn(usize) -> String);
    let cases: [Case<'_>; 10] = [
        ("solve @.ltl", "100000 levels", MANY, &nested),
        ("solve @.ltl", "100000 levels", MANY, &|depth| "X ".repeat(depth) + "a"),
        ("check @.rs", "100000 levels", MANY, &|depth| format!("ltl!({});", nested(depth))),
        ("monitor @.toml a.csv --cut-short", "100000 levels", MANY, &|depth| {
            format!("require.p = '{}a'", "X ".repeat(depth))
        }),
        ("solve @.ltl", "2^32 - 1", u32::MAX as usize, &|bound| format!("F[0,{bound}] a")),
        ("explain @.toml", "1000000 elements", 1_000_000, &|length| {
            format!("signals.r = 'bool[{length}]'\nrequire.p = 'r[0]'")
        }),
        ("explain @.toml", "2^64 values", 5, &|digit| {
            format!("signals.n = '0..=1844674407370955161{digit}'\nrequire.p = 'n > 1'")
        }),
        ("explain @.toml", "38 digits", 37, &|zeros| {
            format!("signals.n = '0..=9'\nrequire.p = 'n * 2{} > 1'", "0".repeat(zeros - 1))
        }),
        ("monitor a.toml @.vcd --step 1", "4096 bytes", 4096, &vcd),
        ("monitor a.toml < <(cat @.csv)", "64 MiB", 64 << 20, &|length| {
            format!("a,b\n1,{}\n", "x".repeat(length - 3))
        }),
    ];
    let project = Project::new(&[("a.toml", "require.p = 'G a'"), ("a.csv", "a\n1\n")]);
    for (command, name, limit, text) in cases {
        let extension = command.split('@').nth(1).unwrap().split([' ', ')']).next().unwrap();
        let [within, past] = [limit, limit + 1].map(|size| {
            project.write(&format!("input{extension}"), text(size));
            under(CAPS, &project, &command.replace('@', "input"))
        });
        assert_eq!(within.status, 0, "{name}: {}", within.stderr);
        assert!(past.status == 2 && past.stderr.contains(name), "{name}: {}", past.stderr);
    }
}

#[test]
fn a_file_or_an_expansion_past_its_limit_is_refused_before_it_is_built() {
    let doublings = (0..80).map(|at| format!("define.d{at} = 'd{0} U d{0}'\n", at + 1));
    let bomb = String::from_iter(doublings) + "define.d80 = 'a'\nrequire.p = 'd0'";
    let project = Project::new(&[("bomb.toml", &bomb)]);
    File::create(project.root().join("long.ltl")).unwrap().set_len((256 << 20) + 1).unwrap();
    for (args, name) in [
        ("solve long.ltl", "256 MiB"),
        ("check bomb.toml", "10 million nodes"),
        ("solve -f 'forall i in 0..10000001: a'", "10 million nodes"),
    ] {
        let run = under(CAPS, &project, args);
        assert!(run.status == 2 && run.stderr.contains(name), "{args}: {run:?}");
    }
}

#[test]
fn a_flat_chain_of_conjuncts_is_solved_and_monitored() {
    let chain = format!("G({})", joined(" & ", |at| format!("p{at}")));
    let last_fails = |at| u8::from(at + 1 < MANY);
    let names = joined(",", |at| format!("p{at}"));
    let csv = format!("{names}\n{}", joined(",", |at| last_fails(at).to_string()));
    let json = format!("{{{}}}", joined(",", |at| format!("\"p{at}\":{}", last_fails(at))));
    let variables = joined("\n", |at| format!("$var wire 1 {at} p{at} $end"));
    let values = joined("\n", |at| format!("{}{at}", last_fails(at)));
    let project = Project::new(&[
        ("chain.ltl", &format!("{chain} & F !p7")),
        ("chain.toml", &format!("require.p = '{chain}'")),
        ("wide.csv", &csv),
        ("wide.jsonl", &json),
        ("wide.vcd", &format!("{variables} $enddefinitions $end #0 {values}")),
    ]);
    assert_eq!(under(CAPS, &project, "solve chain.ltl").stdout, "unsat\n");
    for logs in ["wide.csv", "wide.jsonl", "wide.vcd --step 1"] {
        let run =
            under(CAPS, &project, &format!("monitor chain.toml {logs} --message-format json"));
        assert_eq!((run.status, run.messages("violation").len()), (1, 1), "{logs}");
    }
}

#[test]
fn a_spec_from_a_word_processor_gives_the_plain_finding() {
    let spec = "\u{feff}[require]\r\nschnell = \"□(größe → ◇ 完了)\"\r\nnie = \"□\u{a0}¬完了 ∧ ◇ größe\"\r\n";
    let run = Project::new(&[("tür.TOML", spec)]).json(&["tür.TOML"]);
    assert_eq!((run.status, run.findings()), (1, vec!["inconsistent: schnell nie".to_owned()]));
}

#[test]
fn a_full_disk_is_an_error_that_loses_nothing_and_leaves_nothing() {
    let project =
        Project::new(&[("a.toml", "snapshot = true\nrequire.p = 'G a'"), ("old", "kept")]);
    for args in [
        "init",
        "a.toml --bless",
        "a.toml --report old",
        "simulate a.toml -o old",
        "solve -f 'a & !a' --certificate old",
        "generate random -o made",
    ] {
        let run = under(FULL_DISK, &project, args);
        assert!(run.status == 2 && run.stderr.contains("cannot write"), "{args}: {run:?}");
    }
    assert_eq!(project.read("old"), "kept");
    for directory in ["specs", "snapshots", "made", "target/ltlcheck"] {
        assert_eq!(files(&project, directory), [""; 0], "{directory}");
    }
    assert!(files(&project, ".").iter().all(|name| !name.starts_with('.')));
    let run = under(FULL_DISK, &project, "solve -f a > printed");
    assert!(run.status == 2 && run.stderr.contains("standard output"), "{run:?}");
}

#[test]
fn a_target_that_cannot_be_written_only_costs_the_cache() {
    // Permissions would not stop root.
    let project = Project::new(&[("a.toml", "require.p = 'a & !a'"), ("target", "a file")]);
    assert_eq!(project.json(&["a.toml"]).findings(), ["unsatisfiable: p"]);
    assert_eq!(project.read("target"), "a file");
}

#[test]
fn output_to_a_named_pipe_leaves_it_a_pipe() {
    let project = Project::new(&[("a.toml", "require.p = 'G a'")]);
    let run =
        under("mkfifo pipe; { cat pipe & }", &project, "simulate a.toml --format trace -o pipe");
    assert_eq!((run.status, &*run.stdout), (0, "cycle{a}\n"));
    assert!(!fs::metadata(project.root().join("pipe")).unwrap().is_file());
}

#[test]
fn a_closed_pipe_ends_endless_output_and_hides_no_finding() {
    let project = Project::new(&[("a.toml", "require.p = 'a & !a'")]);
    let status = |args: &[&str], read: usize| {
        let mut command = ltlcheck(project.root(), args);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut vec![0; read]).unwrap();
        child.wait().unwrap().code()
    };
    assert_eq!(status(&["generate", "random", "--count", "1000000000"], 100), Some(0));
    assert_eq!(status(&["a.toml", "--message-format", "json"], 0), Some(1));
}
