//! Random specs under every rule, and claims that must not pass their check.

use super::claim::{Claim, Condition};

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

/// Any mistake on the way to a strategy is refuted, here or on some other seed.
#[test]
fn every_random_spec_has_a_winner_whose_strategy_is_confirmed() {
    let (mut wins, mut foreseen) = ([0; 2], 0);
    for seed in 0..std::env::var("LTLCHECK_SEEDS").map_or(600, |seeds| seeds.parse().unwrap()) {
        let mut random = Arbitrary::new(seed);
        let mut conjuncts = random.conjuncts();
        conjuncts.push(random.formula(9));
        let texts: Vec<_> = conjuncts.iter().map(|&it| print(&random.formulas, it)).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let (assume, require) = texts.split_at(texts.len() / 2);
        let spec = spec(["ltl", "ltl", "ltlf"][random.rng.usize(..3)], assume, require);
        let rules = Rules { moore: random.rng.bool(), system_ends: random.rng.bool() };
        let has = |roots: &[Formula], past| {
            let mut parts = random.formulas.subformulas(roots);
            parts.retain(|&it| foresight::is_past(random.formulas[it]) == Some(past));
            parts
        };
        // The monitor for a future operator in a past one can be very large.
        let foresees = !has(&has(&conjuncts, true), false).is_empty();
        let budget = Options::reproducible(if foresees { 500_000 } else { 100_000_000 });
        let fresh = || Realizer::new(&spec, rules, &budget).unwrap();
        let (case, mut realizer) = (format!("seed {seed}, {rules:?}: {texts:?}"), fresh());
        let (machine, winner) = match (fresh().strategy(), fresh().decide()) {
            (Ok(machine), Ok(winner)) => (machine, winner),
            (Err(why), _) | (_, Err(why)) => {
                assert!(foresees && why != Unknown::Refuted, "{why}: {case}");
                continue;
            }
        };
        foreseen += usize::from(foresees);
        assert_eq!(winner, machine.player, "{case}");
        let checked = realizer.loses_no_play(&machine, &realizer.problem(&realizer.premises()));
        assert!(matches!(checked, Ok(true) | Err(Unknown::Limit(_))), "{case}");
        assert_ne!(realizer.must_break_assumptions(), Err(Unknown::Refuted), "{case}");
        wins[usize::from(machine.player == Side::Output)] += 1;
    }
    assert!(wins.iter().all(|&wins| wins > 50) && foreseen > 50, "{wins:?}, {foreseen}");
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
        ("ltl", "G(a -> X[12] b) & G(b -> Y[12] a)", moore, true),
        ("ltl", "G(O[0,20] a -> F b) & G(b -> !H[0,20] a)", mealy, false),
        ("ltl", "G(b <-> Y X a)", mealy, true),
        ("ltl", "G(b <-> Y X X a)", mealy, false),
        ("ltl", "G F(b S G a) <-> F G a", moore, true),
        ("ltl", "G(b <-> O F a)", mealy, false),
        ("ltlf", "X b", mealy, false),
        ("ltlf", "X b", system_ends, true),
        ("ltlf", "F a", system_ends, false),
        ("ltlf", "G(a -> F b)", mealy, true),
        ("ltlf", "G(a -> F b) & G(b -> wX !b)", mealy, false),
    ];
    for (logic, text, rules, realizable) in cases {
        let winner = realizer(&spec(logic, &[], &[text]), rules).decide();
        assert_eq!(winner, Ok(if realizable { Side::Output } else { Side::Input }), "{text}");
    }
}

#[test]
fn a_claim_that_is_wrong_in_any_part_is_refuted() {
    let spec = spec(
        "ltl",
        &[],
        &["G(b <-> a) & G(y != 1 | b)", "G(O[0,2] a -> F y > 1)", "G(a -> X y > 0.5)"],
    );
    let mut realizer = realizer(&spec, Rules::default());
    let whole = realizer.problem(&[0, 1, 2]);
    let (formulas, [goal, ..]) = whole.formulas(&spec);
    let honest = realizer.play(&whole, Aim::Strategy).unwrap().0;
    let planted: [fn(&mut Claim); 9] = [
        |claim| claim.machine.drives.iter_mut().for_each(|drive| drive.1 = Wire::FALSE),
        |claim| claim.machine.moves_first = true,
        // There is no fourth level of `y`.
        |claim| {
            claim
                .machine
                .drives
                .iter_mut()
                .filter(|it| it.0.0.index() == 3)
                .for_each(|it| it.1 = Wire::TRUE)
        },
        |claim| claim.machine.drives.push(claim.machine.drives[0]),
        |claim| claim.machine.latches.fill(Wire::FALSE),
        |claim| {
            claim.conditions.values_mut().for_each(|it| *it = Condition::Often(Wire::TRUE, true))
        },
        |claim| claim.conditions.clear(),
        |claim| claim.windows[0].1 = !claim.windows[0].1,
        |claim| {
            (claim.machine.player, claim.machine.moves_first) = (Side::Input, true);
            (claim.is_strategy, claim.region) = (false, Wire::TRUE);
        },
    ];
    for (place, plant) in planted.into_iter().enumerate() {
        let mut claim = honest.clone();
        plant(&mut claim);
        let upheld = realizer.ask_referee(&formulas, &claim, None, |it| it.upholds(goal, false));
        assert_ne!(upheld, Ok(true), "{place}");
        // The first few are faults of the strategy.
        assert!(place > 3 || realizer.loses_no_play(&claim.machine, &whole) != Ok(true), "{place}");
    }
    assert_eq!(realizer.loses_no_play(&honest.machine, &whole), Ok(true));
    assert!(realizer.confirm((Claim { region: Wire::TRUE, ..honest }, whole)).is_ok());
}

#[test]
fn it_names_the_assumptions_that_are_needed() {
    let spec = spec("ltl", &["G(x < 2)", "G F a", "G F !a"], &["G(b -> a)", "G F b"]);
    let mut realizer = realizer(&spec, Rules::default());
    assert_eq!(realizer.needed_assumptions(None), (vec![1], true));
}

#[test]
fn the_circuit_in_aiger_does_what_the_machine_does() {
    let spec = spec("ltl", &[], &["G(a -> X F[0,2] b) & G(b -> X !b)"]);
    let machine = realizer(&spec, Rules::default()).strategy().unwrap();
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
