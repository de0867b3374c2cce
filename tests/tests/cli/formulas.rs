//! `solve`'s other questions, and `generate`.

use crate::common::Project;

#[test]
fn a_claim_is_valid_or_has_a_separating_trace() {
    let project = Project::new(&[]);
    let ask = |args: &[&str]| project.run(&[&["solve", "-f"], args].concat()).stdout;
    assert_eq!(ask(&["G a -> F a", "--valid"]), "valid\n");
    assert_eq!(ask(&["F G a", "--implies", "G F a"]), "valid\n");
    assert_eq!(ask(&["F G a", "--equivalent", "G F a", "--logic", "ltlf"]), "valid\n");

    let output = ask(&["F G a", "--equivalent", "G F a"]);
    let [word, trace, side] = Vec::from_iter(output.lines())[..] else { panic!("{output}") };
    assert_eq!((word, side), ("invalid", "  this trace satisfies only the second formula"));
    let spec = format!("require.r = 'G F a & !F G a'\nallowed.t = '{trace}'");
    project.write("replay.toml", spec);
    assert_eq!(project.run(&["replay.toml"]).status, 0);

    let mistake = project.run(&["solve", "-f", "a", "--implies", "a &"]);
    assert!(mistake.status == 2 && mistake.stderr.contains("--implies:1"), "{mistake:?}");
}

#[test]
fn the_extension_or_a_flag_picks_the_syntax() {
    let project = Project::new(&[("both.mltl", "G[2] a0\nF[1,1] !a0\n")]);
    assert_eq!(project.run(&["solve", "both.mltl"]).stdout, "unsat\n");
    assert_eq!(project.run(&["solve", "--syntax", "spot", "-f", "Fuel & G!uel"]).stdout, "unsat\n");
    assert_eq!(
        project.run(&["solve", "-f", "G(a -> F b)", "--print", "spin"]).stdout,
        "([] (a -> (<> b)))\n"
    );
    assert_eq!(project.run(&["solve", "-f", "O a", "--print", "spin"]).status, 2);
}

#[test]
fn generated_files_solve_to_their_stated_verdicts() {
    let project = Project::new(&[]);
    for (logic, verdict) in [("ltl", "sat"), ("ltlf", "unsat")] {
        let args =
            ["generate", "family", "counter", "2..=3", "--syntax", "black", "--logic", logic];
        let listed = project.run(&[&args[..], &["--output", "."]].concat()).stdout;
        assert_eq!(listed, format!("{verdict} ./counter-2.pltl\n{verdict} ./counter-3.pltl\n"));
        let solved =
            project.run(&["solve", "--logic", logic, "./counter-2.pltl", "./counter-3.pltl"]);
        assert_eq!(solved.stdout, listed);
    }
    project.write("E-2.ltl", "mine");
    assert_eq!(project.run(&["generate", "family", "E", "2", "--output", "."]).status, 2);
}

#[test]
fn a_seed_names_one_random_formula() {
    let generate =
        |args: &[&str]| Project::new(&[]).run(&[&["generate", "random"], args].concat()).stdout;
    let three = generate(&["-n", "3", "--seed", "5", "--syntax", "mltl"]);
    let lines = Vec::from_iter(three.lines());
    assert!(lines.len() == 3 && lines[0] != lines[1]);
    assert_eq!(generate(&["--seed", "7", "--syntax", "mltl"]).trim(), lines[2]);
}
