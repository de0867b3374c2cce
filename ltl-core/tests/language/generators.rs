use ltl_core::formula::{Logic, Node};
use ltl_core::generate::{Family, Random};
use ltl_core::syntax::{Scope, Syntax, print, print_in};

use crate::formulas::is_sat;

#[test]
fn each_family_has_the_verdict_that_it_claims() {
    for (name, family) in Family::ALL {
        for (n, logic) in (1..=4).flat_map(|n| [(n, Logic::Ltl), (n, Logic::Ltlf)]) {
            let (formulas, formula) = family.formula(n);
            assert_eq!(
                is_sat(&formulas, formula, logic),
                family.is_satisfiable(logic),
                "{name} {n}"
            );
        }
    }
}

#[test]
fn a_counter_can_only_count() {
    for (name, family) in &Family::ALL[..4] {
        let (mut formulas, counter) = family.formula(3);
        let step = |at: usize| {
            let sign = |truth: bool| if truth { "" } else { "!" };
            format!(
                "X[{at}]({}a0 & {}a1)",
                sign(at.is_multiple_of(3)),
                sign((at / 3) >> (at % 3) & 1 == 1)
            )
        };
        let strays = format!("!({})", Vec::from_iter((0..30).map(step)).join(" & "));
        let mut scope = Scope::of(&formulas, Logic::Ltl);
        let strays = scope.formula(&mut formulas, &strays, Syntax::Native).unwrap();
        let both = formulas.and(counter, strays);
        assert!(!is_sat(&formulas, both, Logic::Ltl), "{name}");
    }
}

#[test]
fn the_patterns_have_their_published_shapes() {
    let printed = Family::ALL[4..].iter().map(|(_, family)| {
        let (formulas, formula) =
            family.formula(2 + usize::from(!matches!(family, Family::R | Family::Q)));
        print(&formulas, formula)
    });
    assert_eq!(
        Vec::from_iter(printed),
        [
            "F a0 & F a1 & F a2",
            "(a0 U a1) U a2",
            "(G F a0 | F G a1) & (G F a1 | F G a2)",
            "a0 U (a1 U a2)",
            "G F a0 | G F a1 | G F a2",
            "G F a0 & G F a1 & G F a2",
            "(F a0 | G a1) & (F a1 | G a2)",
            "G a0 & G a1 & G a2",
            "(a0 R a1) R a2",
        ]
    );
}

#[test]
fn a_random_formula_has_the_shape_asked_for() {
    for temporal in [0.0, 0.3, 0.7] {
        let shape = Random {
            length: 4000,
            atoms: 5,
            temporal,
            bound: Some(9),
            past: 0.5,
            ..Random::default()
        };
        let (formulas, formula) = shape.formula(7);
        let (mut pending, mut nodes) = (vec![formula], Vec::new());
        while let Some(formula) = pending.pop() {
            nodes.push(formulas[formula]);
            pending.extend(formulas[formula].operands());
        }
        assert_eq!((nodes.len(), formulas.support(&[formula]).len()), (4000, 5));
        nodes.retain(|node| !matches!(node, Node::Signal(_)));
        let windows = Vec::from_iter(nodes.iter().filter_map(|node| node.window()));
        assert!((windows.len() as f64 / nodes.len() as f64 - temporal).abs() < 0.03);
        assert!(windows.iter().all(|window| window.high() <= 9));
        assert!(print_in(&formulas, formula, Syntax::Mltl, Logic::Ltlf).is_ok());
    }
}
