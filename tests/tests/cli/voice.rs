//! What the commands have in common: help, the naming of specs, and the terminal.

use crate::common::{Project, example};

#[test]
fn each_commands_help_starts_with_its_line_in_the_list() {
    let project = Project::new(&[]);
    let help = project.run(&["--help"]).stdout;
    let list = help.split_once("Commands:\n").unwrap().1.split_once("\n  help").unwrap().0;
    assert!(list.starts_with("  check") && list.lines().count() > 10, "{help}");
    for (command, about) in list.lines().filter_map(|line| line.trim().split_once(' ')) {
        let help = project.run(&[command, "-h"]).stdout;
        assert_eq!(help.lines().next(), Some(about.trim()), "{command}");
    }
}

#[test]
fn every_command_takes_a_spec_by_its_name() {
    let project = Project::new(&[
        ("specs/bus.toml", &example("arbiter")),
        ("specs/other.toml", "require.r = 'F false'"),
    ]);
    project.run(&["simulate", "bus", "-o", "run.trace"]);
    for line in [
        "check NAME",
        "explain NAME served",
        "simulate NAME",
        "realize NAME",
        "conflicts NAME",
        "monitor NAME run.trace",
        "locate NAME",
        "diff bus NAME",
    ] {
        let run = |name| project.run(&Vec::from_iter(line.replace("NAME", name).split(' ')));
        let (found, missed) = (run("bus"), run("bux"));
        assert_eq!((found.status, missed.status), (0, 2), "{line}: {found:?}");
        assert!(missed.stderr.contains("`bus`"), "{line}: {missed:?}");
    }
    assert_eq!(project.json(&["bus", "specs/bus.toml"]).messages("summary")[0]["specs"], 1);
}

#[test]
fn a_mistyped_command_is_named() {
    let run = Project::with_spec("require.r = 'G F a'").run(&["simluate", "bus"]);
    assert!(run.status == 2 && run.stderr.contains("there is a command `simulate`"), "{run:?}");
}

#[test]
fn an_argument_in_the_wrong_place_is_told_the_right_one() {
    let project = Project::new(&[("specs/bus.toml", "require.r = 'G F a'"), ("run.csv", "a\n1\n")]);
    for (args, help) in [
        (&["solve", "G a"][..], "after `-f`"),
        (&["simulate", "G(a)"], "after `-f`"),
        (&["monitor", "run.csv", "bus"], "`monitor SPEC LOG`"),
        (&["mine", "specs/bus.toml"], "`--templates SPEC`"),
        (&["diff", "bus"], "`diff HEAD bus`"),
        (&["simulate", "bus", "-o", "run.png"], "no format for `.png`"),
    ] {
        let run = project.run(args);
        assert!(run.status == 2 && run.stderr.contains(help), "{run:?}");
    }
}

#[test]
fn a_lone_formula_takes_a_logic_and_signals_everywhere() {
    let flags = ["-f", "x == 2 & wX false", "--signal", "x=0..=3", "--logic", "ltlf"];
    for (command, expected) in [("solve", "sat\n"), ("explain", "Passes on:"), ("simulate", "2")] {
        let run = Project::new(&[]).run(&[&[command], &flags[..]].concat());
        assert!(run.status == 0 && run.stdout.contains(expected), "{run:?}");
        assert!(!run.stdout.contains("unsat"));
    }
}

#[test]
fn a_spec_with_no_properties_does_not_pass() {
    for text in ["", "[inputs]\na = 'bool'\n[require]\n# r = 'G F a'"] {
        let run = Project::with_spec(text).run(&[]);
        assert!(run.status == 2 && run.stderr.contains("`bus` has no properties"), "{run:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_a_progress_bar_that_is_wiped_before_the_summary() {
    use std::fs::File;
    use std::io::Read;

    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

    let project = Project::with_spec(&example("arbiter"));
    assert!(!project.run(&[]).stderr.contains("Checking"));
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let terminal = openpt(flags).unwrap();
    unlockpt(&terminal).unwrap();
    let mut child = crate::common::ltlcheck(project.root(), &["--no-cache"])
        .env("TERM", "xterm")
        .stderr(ioctl_tiocgptpeer(&terminal, flags).unwrap())
        .spawn()
        .unwrap();
    let mut shown = Vec::new();
    // A terminal whose other end has closed gives an error, not an end of file.
    File::from(terminal).read_to_end(&mut shown).unwrap_err();
    assert!(child.wait().unwrap().success());
    let shown = String::from_utf8(shown).unwrap();
    let (bar, rest) = shown.rsplit_once("\x1b[2K").expect(&shown);
    assert!(bar.contains("Checking [") && bar.contains("0/1") && bar.contains("bus"), "{shown:?}");
    assert!(rest.trim_start().starts_with("Checked 1 spec"), "{shown:?}");
}
