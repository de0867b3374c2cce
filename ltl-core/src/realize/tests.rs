//! Random specs under every rule, and strategies that must not pass their check.

use super::*;
use crate::arbitrary::Arbitrary;
use crate::solver::encoding::circuit::Wire;
use crate::syntax::print;

const SIGNALS: &str =
    "inputs = { a = 'bool', x = '-2..=2' }\noutputs = { b = 'bool', y = '0.5..=1.5 step 0.5' }";

fn spec(logic: &str, assume: &[&str], require: &[&str]) -> Spec {
    let table = |name, formulas: &[&str]| -> String {
        formulas
            .iter()
            .enumerate()
            .map(|(place, text)| format!("{name}.{name}{place} = '{text}'\n"))
            .collect()
    };
    let text = format!(
        "logic = '{logic}'\n{SIGNALS}\n{}{}",
        table("assume", assume),
        table("require", require)
    );
    Spec::from_toml("game", &text).unwrap_or_else(|errors| panic!("{text}: {errors:?}"))
}

fn realizer(spec: &Spec, rules: Rules) -> Realizer<'_> {
    Realizer::new(spec, rules, &Options::reproducible(100_000_000)).unwrap()
}

/// Any mistake on the way to a strategy makes the solver refute it, here or on some other seed.
#[test]
fn every_random_spec_has_a_winner_whose_strategy_is_confirmed() {
    let mut wins = [0; 2];
    for seed in 0..std::env::var("LTLCHECK_SEEDS").map_or(1200, |seeds| seeds.parse().unwrap()) {
        let mut random = Arbitrary::new(seed);
        let mut conjuncts = random.conjuncts();
        conjuncts.push(random.formula(9));
        let texts: Vec<_> = conjuncts.iter().map(|&it| print(&random.formulas, it)).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let (assume, require) = texts.split_at(texts.len() / 2);
        let spec = spec(["ltl", "ltl", "ltlf"][random.rng.usize(..3)], assume, require);
        let rules = Rules { moore: random.rng.bool(), system_ends: random.rng.bool() };
        match realizer(&spec, rules).decide() {
            Ok(machine) => wins[usize::from(machine.player() == Side::Output)] += 1,
            Err(unknown) => {
                assert_eq!(unknown, Unknown::FutureInPast, "seed {seed}, {rules:?}: {texts:?}")
            }
        }
    }
    assert!(wins.iter().all(|&wins| wins > 50), "{wins:?}");
}

#[test]
fn the_rules_decide_who_knows_what_and_who_ends_a_trace() {
    let (mealy, moore) = (Rules::default(), Rules { moore: true, ..Rules::default() });
    let system_ends = Rules { system_ends: true, ..mealy };
    let cases = [
        ("ltl", "G(b <-> a)", mealy, true),
        ("ltl", "G(b <-> a)", moore, false),
        ("ltl", "G(X b <-> a)", moore, true),
        ("ltl", "G(b <-> X a)", mealy, false),
        ("ltl", "F G a <-> F G b", moore, true),
        ("ltl", "F G a <-> G F b", mealy, false),
        ("ltl", "G(a -> F(b R a))", mealy, true),
        ("ltl", "G(y > x)", mealy, false),
        ("ltl", "G(x < 2 -> y > x)", mealy, true),
        ("ltl", "G(a -> F[0,40] b) & G(b -> G[1,40] !b)", mealy, true),
        ("ltl", "G(a -> F[0,39] b) & G(b -> G[1,41] !b)", mealy, false),
        ("ltlf", "X b", mealy, false),
        ("ltlf", "X b", system_ends, true),
        ("ltlf", "F a", system_ends, false),
        ("ltlf", "G(a -> F b)", mealy, true),
        ("ltlf", "G(a -> F b) & G(b -> wX !b)", mealy, false),
    ];
    for (logic, text, rules, realizable) in cases {
        let winner = realizer(&spec(logic, &[], &[text]), rules).decide().map(|it| it.player());
        assert_eq!(winner, Ok(if realizable { Side::Output } else { Side::Input }), "{text}");
    }
}

#[test]
fn a_strategy_that_loses_peeks_or_leaves_its_range_is_refuted() {
    let spec = spec("ltl", &[], &["G(b <-> a) & G(y != 1 | b)"]);
    let mut realizer = realizer(&spec, Rules::default());
    let (whole, honest) = (realizer.problem(&[0]), realizer.decide().unwrap());
    let planted: [fn(&mut Machine); 3] = [
        |machine| machine.drives.iter_mut().for_each(|drive| drive.1 = Wire::FALSE),
        |machine| machine.moves_first = true,
        |machine| {
            machine
                .drives
                .iter_mut()
                .filter(|it| it.0.0.index() == 3)
                .for_each(|it| it.1 = Wire::TRUE)
        },
    ];
    for plant in planted {
        let mut machine = honest.clone();
        plant(&mut machine);
        assert_eq!(realizer.confirm(machine, &whole).err(), Some(Unknown::Refuted));
    }
    assert!(realizer.confirm(honest, &whole).is_ok());
}

#[test]
fn it_names_the_assumptions_that_are_needed() {
    let spec = spec("ltl", &["G(x < 2)", "G F a", "G F !a"], &["G(b -> a)", "G F b"]);
    let mut realizer = realizer(&spec, Rules::default());
    let system = realizer.decide().unwrap();
    assert_eq!(realizer.needed_assumptions(system), (vec![1], true));
}

#[test]
fn the_circuit_in_aiger_does_what_the_machine_does() {
    let spec = spec("ltl", &[], &["G(a -> X F[0,2] b) & G(b -> X !b)"]);
    let machine = realizer(&spec, Rules::default()).decide().unwrap();
    let text = aiger(&spec.formulas, &machine);
    let rows: Vec<Vec<usize>> = text
        .lines()
        .map(|line| line.split(' ').filter_map(|it| it.parse().ok()).collect())
        .collect();
    let [most, inputs, latches, outputs, ands] = rows[0][..] else { panic!() };
    assert_eq!((inputs, outputs, text.lines().last()), (4, 3, Some("o2 y.1")));
    let (mut values, mut memory) = (vec![false; most + 1], machine.start());
    let value = |values: &[bool], literal: usize| values[literal / 2] != (literal % 2 == 1);
    let mut grants = 0;
    for step in 0..40 {
        values[1] = step % 7 < 3;
        for and in &rows[1 + inputs + latches + outputs..][..ands] {
            values[and[0] / 2] = value(&values, and[1]) && value(&values, and[2]);
        }
        let reaction = machine.step(&memory, |_| values[1].into());
        assert_eq!(u64::from(value(&values, rows[1 + inputs + latches][0])), reaction.levels[0].1);
        let before = values.clone();
        rows[1 + inputs..][..latches]
            .iter()
            .for_each(|it| values[it[0] / 2] = value(&before, it[1]));
        (memory, grants) = (reaction.memory, grants + reaction.levels[0].1);
    }
    assert!(grants > 5);
}
