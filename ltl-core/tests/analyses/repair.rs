use fastrand::Rng;
use ltl_core::counting::{count_models, draw_model};
use ltl_core::evaluate::holds;
use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::inquiry::Inquiry;
use ltl_core::repair::{Error, Kind, Loss, Options, Report, Search, Wish, repair};
use ltl_core::spec::{Role, Spec};
use ltl_core::trace::Trace;

use crate::{MINE_PUMP, random_text, read, satisfiable};

/// The repairs for `text`, each checked once more against all that a repair must do.
fn repaired(text: &str, options: &Options) -> Report {
    let spec = Spec::from_toml("spec", text).unwrap();
    let mut report = repair(&spec, text, &[], options, &Inquiry::new(None)).unwrap();
    let Report { formulas, repairs, .. } = &mut report;
    for repair in repairs {
        assert!(repair.changes.iter().all(|it| spec.properties[it.property].role == Role::Require));
        let goals = spec
            .properties
            .iter()
            .enumerate()
            .filter(|it| matches!(it.1.role, Role::Assume | Role::Require));
        let after = formulas.all(goals.clone().filter_map(|(at, property)| {
            let change = repair.changes.iter().find(|it| it.property == at);
            change.map_or(Some(property.formula), |it| it.new.as_ref().map(|new| new.1))
        }));
        let before = formulas.all(goals.map(|it| it.1.formula));
        let verdicts = [before, after].map(|it| holds(formulas, it, &repair.gain.1));
        assert_eq!(verdicts, [Ok(false), Ok(true)]);
        for (at, property) in spec.properties.iter().enumerate() {
            let (goal, expected): (Formula, bool) = match property.role {
                Role::Possible | Role::Allowed => {
                    (property.formula, !repair.unmet.contains(&Wish::Property(at)))
                }
                Role::Assert => (formulas.not(property.formula), false),
                Role::Forbidden => (property.formula, false),
                Role::Assume | Role::Require => continue,
            };
            assert_eq!(satisfiable(formulas, &[after, goal], spec.logic), expected, "{repair:?}");
        }
        for (_, new) in repair.changes.iter().filter_map(|it| it.new.as_ref()) {
            let broken = formulas.not(*new);
            assert!(satisfiable(formulas, &[broken], spec.logic), "a drop in disguise: {repair:?}");
        }
        let lost = formulas.not(after);
        assert_eq!(
            satisfiable(formulas, &[before, lost], spec.logic),
            !matches!(repair.loss, Loss::Nothing)
        );
    }
    report
}

fn texts(report: &Report) -> Vec<String> {
    let text = |it: &ltl_core::repair::Change| {
        it.new.as_ref().map_or("dropped".to_owned(), |new| new.0.clone())
    };
    report
        .repairs
        .iter()
        .map(|it| it.changes.iter().map(text).collect::<Vec<_>>().join("; "))
        .collect()
}

fn pump(more: &str) -> String {
    format!("{MINE_PUMP}\npossible.both = 'F(h & m)'\n{more}")
}

#[test]
fn either_requirement_of_the_mine_pump_can_give_way() {
    let report = repaired(&pump(""), &Options::default());
    let mut first = texts(&report)[..2].to_vec();
    first.sort();
    assert_eq!(first, ["G(h & !m -> X p)", "G(m & !h -> X !p)"]);
    assert_eq!(report.repairs.iter().filter(|it| it.kind == Kind::Drop).count(), 2);
    assert_eq!(texts(&repaired(&pump(""), &Options::default())), texts(&report));
}

#[test]
fn assertions_and_example_traces_decide_which_one_does() {
    for (keep, best) in [
        ("assert.no_sparks = 'G !(m & X p)'", "G(h & !m -> X p)"),
        ("forbidden.flooded = 'h & m; !p'", "G(m & !h -> X !p)"),
    ] {
        assert_eq!(texts(&repaired(&pump(keep), &Options::default()))[0], best);
    }
}

#[test]
fn every_search_finds_a_repair_that_drops_nothing() {
    for search in Search::ALL {
        let report = repaired(&pump(""), &Options { search, evaluations: 200, seed: 1 });
        assert!(
            report.repairs.iter().any(|it| it.kind != Kind::Drop && it.unmet.is_empty()),
            "{search:?}"
        );
    }
}

#[test]
fn families_definitions_and_patterns_stay_as_they_were_written() {
    let text = r#"
        signals = { call = "bool[2]", open = "bool[2]", smoke = "bool", heat = "bool" }
        define.fire = "smoke | heat"
        require.served = "forall i in 0..2: G(call[i] -> X open[i])"
        require.shut = "G(fire -> X !(open[0] | open[1]))"
        possible.both = "F(call[1] & heat)"
    "#;
    let found = texts(&repaired(text, &Options::default()));
    assert!(
        found.contains(&"forall i in 0..2: G(call[i] & !fire -> X open[i])".to_owned()),
        "{found:?}"
    );
}

#[test]
fn an_inconsistent_spec_is_repaired_but_assumptions_never_are() {
    let report = repaired(
        "require = { start = 'p', stay = 'G(p -> X p)', stop = 'F !p' }",
        &Options::default(),
    );
    assert_eq!(report.unmet, [Wish::Consistency]);
    assert!(report.repairs.iter().any(|it| it.kind == Kind::Edit));
    let text = "assume.dry = 'G !h'\nrequire.drain = 'G(h -> X p)'\npossible.wet = 'F h'";
    let outcome = repair(
        &Spec::from_toml("spec", text).unwrap(),
        text,
        &[],
        &Options::default(),
        &Inquiry::new(None),
    );
    assert_eq!(outcome.unwrap_err(), Error::Hopeless(Wish::Property(2)));
}

#[test]
fn model_counts_agree_with_enumeration() {
    let mut rng = Rng::with_seed(4);
    for round in 0..300 {
        let (logic, steps) = (if round % 3 == 0 { Logic::Ltlf } else { Logic::Ltl }, 1 + round % 4);
        let mut formulas = Formulas::new();
        let text = random_text(&mut rng, &["a", "b", "true"], 3);
        let formula = read(&mut formulas, &text);
        let signals = formulas.support(&[formula]);
        let mut count = 0;
        for word in 0..1_u64 << (signals.len() * steps) {
            let mut trace = Trace::new();
            for step in 0..steps {
                signals
                    .iter()
                    .enumerate()
                    .for_each(|(at, &it)| trace.set(it, word >> (step * signals.len() + at) & 1));
                trace.push(1);
            }
            for start in 0..if logic == Logic::Ltl { steps } else { 1 } {
                if logic == Logic::Ltl {
                    trace.loop_back_to(start as u64);
                }
                count += u32::from(holds(&formulas, formula, &trace).unwrap());
            }
        }
        let drawn = draw_model(&formulas, formula, logic, steps, round as u64);
        assert_eq!(
            drawn.map(|it| holds(&formulas, formula, &it)),
            (count > 0).then_some(Ok(true)),
            "{text}"
        );
        assert_eq!(
            count_models(&formulas, formula, logic, steps),
            Some(count.into()),
            "{text} in {steps} steps"
        );
    }
}
