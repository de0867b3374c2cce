use fastrand::Rng;
use ltl_core::batch::Sampler;
use ltl_core::evaluate::holds;
use ltl_core::explain::in_english;
use ltl_core::formula::{Domain, Formulas, Logic, Node, Signal};
use ltl_core::oracle::{self, Positions};
use ltl_core::patterns::Kind;
use ltl_core::spec::Spec;
use ltl_core::suite::Selection;

use crate::{equivalent, read};

const SCOPES: [&str; 5] = ["", ", before r", ", after l", ", between l and r", ", after l until r"];

/// Dwyer, Avrunin and Corbett's formulas nos. 1 to 30, for each of `SCOPES`.
const DWYER: [(&str, [&str; 5]); 6] = [
    (
        "absence(p",
        [
            "G !p",
            "F r -> (!p U r)",
            "G(l -> G !p)",
            "G(l & !r & F r -> (!p U r))",
            "G(l & !r -> (!p W r))",
        ],
    ),
    (
        "existence(p",
        [
            "F p",
            "!r W (p & !r)",
            "G !l | F(l & F p)",
            "G(l & !r -> (!r W (p & !r)))",
            "G(l & !r -> (!r U (p & !r)))",
        ],
    ),
    (
        "existence(p at most 2 times",
        [
            "!p W (p W (!p W (p W G !p)))",
            "F r -> ((!p & !r) U (r | ((p & !r) U (r | ((!p & !r) U (r | ((p & !r) U (r | (!p U r)))))))))",
            "F l -> (!l U (l & (!p W (p W (!p W (p W G !p))))))",
            "G(l & F r -> ((!p & !r) U (r | ((p & !r) U (r | ((!p & !r) U (r | ((p & !r) U (r | (!p U r))))))))))",
            "G(l -> ((!p & !r) U (r | ((p & !r) U (r | ((!p & !r) U (r | ((p & !r) U (r | (!p W r) | G p)))))))))",
        ],
    ),
    (
        "universality(p",
        [
            "G p",
            "F r -> (p U r)",
            "G(l -> G p)",
            "G(l & !r & F r -> (p U r))",
            "G(l & !r -> (p W r))",
        ],
    ),
    (
        "precedence(q precedes p",
        [
            "!p W q",
            "F r -> (!p U (q | r))",
            "G !l | F(l & (!p W q))",
            "G(l & !r & F r -> (!p U (q | r)))",
            "G(l & !r -> (!p W (q | r)))",
        ],
    ),
    (
        "response(q responds to p",
        [
            "G(p -> F q)",
            "F r -> ((p -> (!r U (q & !r))) U r)",
            "G(l -> G(p -> F q))",
            "G(l & !r & F r -> ((p -> (!r U (q & !r))) U r))",
            "G(l & !r -> ((p -> (!r U (q & !r))) W r))",
        ],
    ),
];

#[test]
fn single_propositions_give_dwyers_formulas_but_for_precedence_after() {
    let mut different = Vec::new();
    for (head, published) in DWYER {
        for (scope, published) in SCOPES.into_iter().zip(published) {
            let (mut formulas, ours) = (Formulas::new(), format!("{head}{scope})"));
            let (f, g) = (read(&mut formulas, &ours), read(&mut formulas, published));
            different.extend((!equivalent(&mut formulas, f, g)).then_some(ours));
        }
    }
    assert_eq!(different, ["precedence(q precedes p, after l)"]);
}

#[test]
fn formulas_agree_with_the_oracle_on_random_traces() {
    let mut rng = Rng::with_seed(3);
    let mut verdicts = [0; 2];
    for seed in 0..1500 {
        let kinds = Kind::all(rng.u32(..3)).collect();
        let selection = Selection { kinds, propositions: rng.usize(1..4), ..Selection::default() };
        let row = [9, 5, 9, 9, 9, 9].map(|size| rng.usize(..size));
        let Some(names) = selection.pattern(&row) else { continue };
        let mut formulas = Formulas::new();
        let signals = names.map(|name| formulas.declare(Signal::new(name, Domain::Bool)));
        let formula = signals.map(|&it| formulas.add(Node::Signal(it))).expand(&mut formulas);
        let logic = if rng.bool() { Logic::Ltl } else { Logic::Ltlf };
        let mut sampler = Sampler::new(&formulas, &[formula], logic, seed);
        for steps in [2, 5, 9, 16] {
            let trace = sampler.uniform(steps);
            let positions =
                Positions { steps, loop_start: trace.loop_start().map(|it| it as usize) };
            let expected =
                oracle::holds(&signals, positions, |&it, step| trace.level(it, step as u64) == 1);
            assert_eq!(holds(&formulas, formula, &trace), Ok(expected), "{names} on {trace:?}");
            verdicts[usize::from(expected)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

#[test]
fn formulas_and_patterns_read_aloud() {
    for (text, english) in [
        ("G(a -> F b)", "Whenever `a` holds, at some step from then on, `b` holds."),
        ("G !(a & b)", "`a & b` never holds."),
        ("G F a", "Again and again, for ever, `a` holds."),
        ("!a W b", "`a` does not hold until `b` holds, which need not happen."),
        ("G(a -> Y b)", "Whenever `a` holds, at the step before, which must exist, `b` holds."),
        ("absence(a, after b)", "From the first `b` on, if there is one, `a` never occurs."),
    ] {
        let spec = Spec::from_toml("s", &format!("require.it = '{text}'")).unwrap();
        let property = &spec.properties[0];
        assert_eq!(
            in_english(&spec.formulas, property.formula, &property.patterns, spec.logic),
            [english]
        );
    }
}
