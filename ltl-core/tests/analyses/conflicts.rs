use ltl_core::conflicts::{Conflict, Error, Kind, Report, conflicts};
use ltl_core::evaluate::holds;
use ltl_core::formula::Formula;
use ltl_core::inquiry::Inquiry;
use ltl_core::spec::{Role, Spec};
use ltl_core::syntax::print;

use crate::{MINE_PUMP, satisfiable};

/// The conditions of `text`, each held to the definition once more, with their requirements' names.
fn found(text: &str) -> Vec<(String, String, Kind)> {
    let spec = Spec::from_toml("spec", text).unwrap();
    let Report { mut formulas, conflicts, limit } =
        conflicts(&spec, 0, &Inquiry::new(None)).unwrap();
    assert_eq!(limit, None);
    let assumed = spec.properties.iter().filter(|it| it.role == Role::Assume).map(|it| it.formula);
    let describe = |Conflict { condition, requirements, kind, trace, .. }| {
        let given: Vec<Formula> = assumed.clone().chain([condition]).collect();
        let goals: Vec<Formula> =
            requirements.iter().map(|&it: &usize| spec.properties[it].formula).collect();
        assert!(!satisfiable(&formulas, &[&given[..], &goals].concat(), spec.logic));
        for dropped in 0..goals.len() {
            let rest = [&given[..], &goals[..dropped], &goals[dropped + 1..]].concat();
            assert!(satisfiable(&formulas, &rest, spec.logic));
        }
        let all = formulas.all(goals.clone());
        let agrees = formulas.iff(condition, all);
        assert!(satisfiable(&formulas, &[agrees], spec.logic));
        for &it in given.iter().chain(&goals) {
            assert_eq!(holds(&formulas, it, &trace), Ok(Some(&it) != goals.last()));
        }
        let names: Vec<&str> = requirements.iter().map(|&it| &*spec.properties[it].name).collect();
        (print(&formulas, condition), names.join(" "), kind)
    };
    conflicts.into_iter().map(describe).collect()
}

#[test]
fn the_mine_pump_fails_when_water_and_methane_come_together() {
    let found = found(MINE_PUMP);
    assert_eq!(found[0], ("F(h & m)".to_owned(), "drain safe".to_owned(), Kind::Clash));
    assert!(
        found.iter().all(|(condition, _, kind)| condition != "h & m" && *kind != Kind::Violation)
    );
}

#[test]
fn a_condition_over_inputs_comes_before_a_shorter_one_over_outputs() {
    let text = r#"
        inputs = { a = "bool", b = "bool", c = "bool" }
        outputs = { x = "bool", y = "bool", z = "bool" }
        require = { one = "G(a & b -> X x)", two = "G(c -> X !x)", three = "G(y -> X z)", four = "G(x -> X !z)" }
    "#;
    let found = found(text);
    assert_eq!(found[0].0, "F(a & b & c)");
    assert!(found.iter().any(|it| it.0 == "F(y & x)"), "{found:?}");
}

#[test]
fn two_of_fifty_requirements_clash() {
    let mut text = "[require]\n".to_owned();
    for i in 0..48 {
        let (next, then) = (i + 1, ["X", "F", "F[0,3]"][i % 3]);
        text += &format!("r{i} = 'G(in{i} & !stop -> {then}(out{i} | out{next}))'\n");
        text.extend((i == 11).then_some("open = 'G(fire & out3 -> X X door)'\n"));
    }
    text += "lock = 'G(intruder -> X !door)'";
    let found = found(&text);
    assert_eq!((&*found[0].0, &*found[0].1), ("F(fire & out3 & X intruder)", "open lock"));
}

#[test]
fn numbers_enums_and_finite_traces_clash_too() {
    let text = r#"
        logic = "ltlf"
        inputs = { speed = "0..=200", ice = "bool" }
        outputs.gear = ["low", "high"]
        require = { cruise = "G(speed > 80 -> gear == high)", grip = "G(ice -> gear == low)" }
    "#;
    assert_eq!(found(text)[0].0, "F(speed > 80 & ice)");
}

#[test]
fn a_mere_violation_is_shown_only_if_there_is_nothing_else() {
    let alone = found("require.served = 'G(call -> F open)'");
    assert!(!alone.is_empty() && alone.iter().all(|it| it.2 == Kind::Violation), "{alone:?}");
    let hindered = found("assume.lift = 'G(X open -> here)'\nrequire.served = 'G(call -> F open)'");
    assert!(
        !hindered.is_empty() && hindered.iter().all(|it| it.2 == Kind::Obstacle),
        "{hindered:?}"
    );
}

#[test]
fn an_inconsistent_spec_is_refused() {
    let spec = Spec::from_toml("spec", "require = { a = 'G p', b = 'F !p' }").unwrap();
    assert_eq!(conflicts(&spec, 0, &Inquiry::new(None)).unwrap_err(), Error::Inconsistent);
}

#[test]
fn what_makes_a_large_spec_unrealizable_is_its_first_conflict() {
    let text = "inputs = { jam = 'bool', start = 'bool', r = 'bool[6]' }
        outputs = { alarm = 'bool', run = 'bool', g = 'bool[6]' }
        [require]
        starts = 'G(start & !jam -> run)'
        warns = 'G(jam -> X[3] alarm)'
        halts = 'G(alarm -> !run)'
        others = 'forall i in 0..6: G(r[i] -> F g[i])'";
    assert_eq!(found(text)[0].1, "starts warns halts");
}
