use std::sync::atomic::{AtomicBool, Ordering};

use ltl_core::formula::{Binary, Formula, Formulas, Interval, Logic, Node, Shift, Unary};
use ltl_core::fuzz::{Answer, Finding, Generator, OPERATORS, Options, Solver, fuzz, operators};
use ltl_core::solver::Engine;
use ltl_core::spec::Spec;
use ltl_core::syntax::print;

use crate::MINE_PUMP;

/// An engine with a bug planted in it.
struct Planted<F>(F);

impl<F: Fn(&Formulas, Formula, Logic) -> Answer + Sync> Solver for Planted<F> {
    fn name(&self) -> &str {
        "planted"
    }

    fn answer(&self, formulas: &Formulas, formula: Formula, logic: Logic) -> Answer {
        self.0(formulas, formula, logic)
    }
}

/// The tableau behind a rewrite of each node, with no replay of its trace.
fn rewriting(rewrite: fn(Node) -> Node) -> impl Solver {
    Planted(move |formulas: &Formulas, root, logic| {
        let (mut copy, mut new) = (formulas.clone(), std::collections::HashMap::new());
        for formula in formulas.subformulas(&[root]) {
            let node = rewrite(formulas[formula].map_operands(|it| new[&it]));
            new.insert(formula, copy.add(node));
        }
        match Engine::Tableau.answer(&copy, new[&root], logic) {
            Answer::Witnessed => Answer::Sat,
            answer => answer,
        }
    })
}

fn findings(suspect: &dyn Solver, count: usize) -> Vec<Finding> {
    let (mut found, options) =
        (Vec::new(), Options { count, generator: Generator::Grammar, ..Options::default() });
    fuzz(&[suspect, &Engine::Bdd], &[], &options, |finding| found.push(finding));
    assert!(!found.is_empty() && found.iter().all(|it| it.solver == 0), "{found:?}");
    found
}

#[test]
fn our_engines_agree_on_both_generators_and_on_a_real_spec() {
    let solvers = Engine::ALL.each_ref().map(|engine| engine as &dyn Solver);
    let spec = Spec::from_toml("pump", MINE_PUMP).unwrap();
    for (specs, count, generator) in
        [(&[][..], 2000, Generator::Both), (&[(&spec, MINE_PUMP)], 200, Generator::Border)]
    {
        let report =
            fuzz(&solvers, specs, &Options { count, generator, ..Options::default() }, |it| {
                panic!("{it:?}")
            });
        assert!(report.verdicts.iter().all(|&it| it > count / 10), "{report:?}");
        assert!(report.tallies[..2].iter().all(|it| it.decided > count * 9 / 10), "{report:?}");
    }
}

#[test]
fn the_grammar_has_every_operator() {
    let seen = std::sync::Mutex::new(std::collections::BTreeSet::new());
    let watcher = Planted(|formulas: &Formulas, root, _| {
        seen.lock().unwrap().extend(operators(formulas, root));
        Answer::Skipped
    });
    fuzz(
        &[&watcher],
        &[],
        &Options { count: 300, generator: Generator::Grammar, ..Options::default() },
        drop,
    );
    assert_eq!(
        Vec::from_iter(OPERATORS.into_iter().filter(|it| !seen.lock().unwrap().contains(it))),
        ["comparisons"]
    );
}

#[test]
fn planted_rewrites_are_found_and_shrunk_to_the_operator_at_fault() {
    type Rewrite = fn(Node) -> Node;
    let bugs: [(&str, Rewrite); 4] = [
        ("M", |node| match node {
            Node::Binary(Binary::StrongRelease, _, f, g) => {
                Node::Binary(Binary::Release, None, f, g)
            }
            node => node,
        }),
        ("wX", |node| match node {
            Node::Shift(Shift::WeakNext, steps, f) => Node::Shift(Shift::Next, steps, f),
            node => node,
        }),
        ("S", |node| match node {
            Node::Binary(Binary::Since, window, f, g) => Node::Binary(Binary::Since, window, g, f),
            node => node,
        }),
        ("bounded", |node| match node {
            Node::Unary(Unary::Always, Some(it), f) => {
                Node::Unary(Unary::Always, Interval::new(it.low(), it.high() + 1), f)
            }
            node => node,
        }),
    ];
    for (operator, rewrite) in bugs {
        let Finding { fault, formulas, formula, .. } = &findings(&rewriting(rewrite), 1500)[0];
        let text = print(formulas, *formula);
        assert_eq!(fault.kind(), "wrong");
        assert!(operators(formulas, *formula).contains(operator), "{text}");
        assert!(formulas.size_up_to(*formula, 99) <= 12, "{text}");
    }
}

#[test]
fn crashes_hangs_and_flaky_answers_are_told_apart() {
    let flip = AtomicBool::new(false);
    let kinds: [(&str, &(dyn Fn() -> Answer + Sync)); 3] = [
        ("crash", &|| Answer::Crash("boom".to_owned())),
        ("hang", &|| Answer::Hang),
        ("flaky", &|| if flip.fetch_not(Ordering::Relaxed) { Answer::Sat } else { Answer::Unsat }),
    ];
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (kind, misbehave) in kinds {
        let suspect = Planted(|formulas: &Formulas, root, logic| {
            match operators(formulas, root).contains("W") {
                true => misbehave(),
                false => Engine::Tableau.answer(formulas, root, logic),
            }
        });
        let Finding { fault, formulas, formula, .. } =
            &alone.install(|| findings(&suspect, 100))[0];
        assert_eq!((fault.kind(), formulas.size_up_to(*formula, 99)), (kind, 3));
    }
}
