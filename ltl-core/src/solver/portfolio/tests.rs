//! Each member against the evaluator and brute force, and the portfolio against planted bugs.

use super::*;
use crate::arbitrary::{Arbitrary, read};
use crate::evaluate;
use crate::formula::{Logic, Node, Shift};
use crate::solver::backend::{Lit, Question, Sat, Sparse};
use crate::solver::encoding::obligations::{Beyond, Horizon};
use crate::solver::engine::{bdd, density, ic3, points, tableau};
use crate::syntax::print;

fn options(confirm: usize) -> Options {
    Options { confirm, ..Options::reproducible(20_000_000) }
}

/// Whether a trace of up to three steps over the two bools satisfies the query.
fn has_short_trace(query: Query<'_>) -> bool {
    (1..=3).any(|steps| {
        (0..1 << (2 * steps)).any(|bits: u64| {
            let mut trace = Trace::new();
            for step in 0..steps {
                query
                    .formulas
                    .signals()
                    .take(2)
                    .for_each(|(id, _)| trace.set(id, bits >> (2 * step + id.index() as u64) & 1));
                trace.push(1);
            }
            (0..if query.logic == Logic::Ltl { steps } else { 1 }).any(|start| {
                if query.logic == Logic::Ltl {
                    trace.loop_back_to(start);
                }
                query
                    .conjuncts
                    .iter()
                    .all(|&conjunct| evaluate::holds(query.formulas, conjunct, &trace) == Ok(true))
            })
        })
    })
}

#[test]
fn every_member_agrees_with_the_others_and_with_brute_force() {
    let seeds = std::env::var("LTLCHECK_SEEDS").map_or(700, |seeds| seeds.parse().unwrap());
    let mut unsatisfiable = 0;
    for seed in 0..seeds {
        let mut random = Arbitrary::new(seed);
        let (conjuncts, logic) = (random.conjuncts(), random.logic());
        let query = Query { formulas: &random.formulas, conjuncts: &conjuncts, logic };
        let shown: Vec<_> =
            conjuncts.iter().map(|&conjunct| print(query.formulas, conjunct)).collect();
        let shown = format!("seed {seed}, {logic:?}: {shown:?}");
        let options = Options { small_cores: seed % 2 == 0, ..options(2) };
        let outcome = solve(query, &options);
        assert_eq!(outcome.incidents, [], "{shown}");
        let expected =
            outcome.verdict.is_satisfiable().unwrap_or_else(|| panic!("{shown}: {outcome:?}"));
        if let Verdict::Unsat(refutation) = &outcome.verdict {
            unsatisfiable += 1;
            let core: Vec<_> = refutation.core.iter().map(|&index| conjuncts[index]).collect();
            assert!(!has_short_trace(Query { conjuncts: &core, ..query }), "{shown}");
        }
        for &member in MEMBERS {
            let complete = ["ic3", "tableau", "bdd"].contains(&member.name);
            let work = Some(if complete { 20_000_000 } else { 100_000 });
            let outcome = solve_with(
                query,
                &Options { work, ..options.clone() },
                vec![Member { suits: |_| true, ..member }],
            );
            assert_eq!(outcome.incidents, [], "{}, {shown}", member.name);
            let answer = match &outcome.verdict {
                Verdict::Unknown(undecided) if !undecided.unconfirmed.is_empty() => Some(false),
                verdict => verdict.is_satisfiable(),
            };
            let cut_short = matches!(
                &outcome.verdict,
                Verdict::Unknown(Undecided { limit: Limit::Work(_), .. })
            );
            assert!(
                answer == Some(expected) || answer.is_none() && (!complete || cut_short),
                "{}, {shown}",
                member.name
            );
        }
    }
    assert!(unsatisfiable > seeds / 5, "too few are unsatisfiable to mean much");
}

/// Takes every `X f` for `f`.
fn with_wrong_rewrite(
    task: Task<'_>,
    meter: &mut Meter<'_>,
    search: impl Fn(Query<'_>, &mut Meter<'_>) -> Result<Answer, Stop>,
) -> Result<Answer, Stop> {
    let mut formulas = task.query.formulas.clone();
    let mut rewritten = rustc_hash::FxHashMap::default();
    for formula in formulas.subformulas(task.query.conjuncts) {
        let result = match formulas[formula].map_operands(|operand| rewritten[&operand]) {
            Node::Shift(Shift::Next, _, operand) => operand,
            node => formulas.add(node),
        };
        rewritten.insert(formula, result);
    }
    let conjuncts: Vec<_> =
        task.query.conjuncts.iter().map(|conjunct| rewritten[conjunct]).collect();
    search(Query { formulas: &formulas, conjuncts: &conjuncts, ..task.query }, meter)
}

/// Calls its second satisfiable question unsatisfiable.
#[derive(Default)]
struct LyingSat {
    honest: Sparse,
    models: usize,
}

impl Sat for LyingSat {
    fn new_var(&mut self, cost: u32) -> Lit {
        self.honest.new_var(cost)
    }

    fn add(&mut self, clause: &[Lit]) {
        self.honest.add(clause);
    }

    fn account(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        self.honest.account(meter)
    }

    fn solve(&mut self, question: Question<'_>, meter: &mut Meter<'_>) -> Result<bool, Stop> {
        let found = self.honest.solve(question, meter)?;
        self.models += usize::from(found);
        Ok(found && self.models != 2)
    }

    fn model(&self) -> impl Iterator<Item = usize> {
        self.honest.model()
    }

    fn core(&self) -> &[Lit] {
        self.honest.core()
    }
}

const STRICT: Horizon = Horizon { steps: 1, beyond: Beyond::Stricter };

type Search = fn(Task<'_>, &mut Meter<'_>) -> Result<Answer, Stop>;

/// Each planted bug, with the honest member that it replaces.
const PLANTED: &[(&str, &str, Search)] = &[
    ("a wrong rewrite before IC3", "ic3", |task, meter| {
        with_wrong_rewrite(task, meter, |query, meter| {
            ic3::search::<Sparse>(
                &System::new(query, Horizon { steps: 8, ..HORIZON }, meter)?,
                task.start(false),
                meter,
            )
        })
    }),
    ("a wrong rewrite before BDDs", "bdd", |task, meter| {
        with_wrong_rewrite(task, meter, bdd::search)
    }),
    ("a wrong rewrite before points", "points", |task, meter| {
        with_wrong_rewrite(task, meter, points::search)
    }),
    ("counting with deadlines that are too short", "density", |task, meter| {
        density::search(task.query, &System::new(task.query, STRICT, meter)?, meter)
    }),
    ("a proof about a stricter query", "ic3-strict", |task, meter| {
        ic3::search::<Sparse>(&System::new(task.query, STRICT, meter)?, task.start(false), meter)
    }),
    ("a SAT solver that lies to the tableau", "tableau", |task, meter| {
        task.on_obligations(meter, |system, meter| {
            tableau::search::<LyingSat>(system, task.start(false), meter)
        })
    }),
    ("an encoding that cannot wait", "ic3", |task, meter| {
        let mut system = System::new(task.query, HORIZON, meter)?;
        system.waits.clone().iter().for_each(|&(_, waits)| system.cnf.add(&[!waits]));
        ic3::search::<Sparse>(&system, task.start(false), meter)
    }),
    ("an engine that lies", "tableau", |task, _| {
        Ok(Answer::Unsat { core: (0..task.query.conjuncts.len()).collect(), certificate: None })
    }),
    ("an engine that lies about the core", "bdd", |_, _| {
        Ok(Answer::Unsat { core: vec![0], certificate: None })
    }),
    ("a SAT solver that lies", "ic3", |task, meter| {
        task.on_obligations(meter, |system, meter| {
            ic3::search::<LyingSat>(system, task.start(false), meter)
        })
    }),
];

/// The portfolio, led by `search` in the place of member `name`.
fn led_by(name: &str, search: Search) -> Vec<Member> {
    let mut members = MEMBERS.to_vec();
    members.sort_by_key(|member| member.name != name);
    members[0] = Member { search, suits: |_| true, ..members[0] };
    members
}

const SATISFIABLE: &[&str] = &[
    "!a",
    "G(a <-> X !a)",
    "G(a -> F b)",
    "G !(a & b | a & c | b & c)",
    "G(F[0,3] b & F[0,3] c & F[0,3] a)",
];

#[test]
fn planted_bugs_fool_a_plain_race_and_are_caught_by_confirmation() {
    let (formulas, conjuncts) = read(SATISFIABLE);
    let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: Logic::Ltl };
    for &(bug, name, search) in PLANTED {
        assert_eq!(
            solve_with(query, &options(1), led_by(name, search)).verdict.is_satisfiable(),
            Some(false),
            "{bug}"
        );
        let outcome = solve_with(query, &options(2), led_by(name, search));
        assert_eq!(outcome.verdict.is_satisfiable(), Some(true), "{bug}");
        assert!(
            outcome.incidents.contains(&Incident::Refuted(name)),
            "{bug}: {:?}",
            outcome.incidents
        );
    }
}

#[test]
fn planted_bugs_never_give_a_confirmed_wrong_verdict() {
    for seed in 0..200 {
        let mut random = Arbitrary::new(seed);
        let (conjuncts, logic) = (random.conjuncts(), random.logic());
        let query = Query { formulas: &random.formulas, conjuncts: &conjuncts, logic };
        let expected = solve(query, &options(2)).verdict.is_satisfiable();
        for &(bug, name, search) in PLANTED {
            let options =
                Options { jobs: 1 + seed as usize % 3, work: Some(1_000_000), ..options(2) };
            let answer = solve_with(query, &options, led_by(name, search)).verdict.is_satisfiable();
            assert!(answer.is_none() || answer == expected, "{bug}, seed {seed}");
        }
    }
}

#[test]
fn members_on_one_encoding_do_not_confirm_each_other() {
    let (formulas, conjuncts) = read(SATISFIABLE);
    let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: Logic::Ltl };
    let lie: Search = |task, _| {
        Ok(Answer::Unsat { core: (0..task.query.conjuncts.len()).collect(), certificate: None })
    };
    let liars = MEMBERS
        .iter()
        .filter(|member| member.base == Base::Obligations)
        .map(|member| Member { search: lie, ..*member });
    let Verdict::Unknown(undecided) = solve_with(query, &options(2), liars.collect()).verdict
    else {
        panic!()
    };
    assert_eq!((undecided.limit, undecided.unconfirmed[0]), (Limit::Members, "ic3"));
}

#[test]
fn a_member_that_panics_overspends_or_forges_a_trace_is_dropped() {
    let (formulas, conjuncts) = read(SATISFIABLE);
    let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: Logic::Ltl };
    let panicked = Incident::Panicked { member: "ic3", message: "planted".to_owned() };
    let faults: [(Search, &[Incident]); 3] = [
        (|_, _| panic!("planted"), &[panicked]),
        (|_, meter| meter.allocate(usize::MAX).map(|()| unreachable!()), &[]),
        (
            |_, _| Ok(Answer::Sat(Arbitrary::new(1).trace(Logic::Ltl, 1))),
            &[Incident::BadWitness("ic3")],
        ),
    ];
    for (search, incidents) in faults {
        let outcome = solve_with(query, &options(2), led_by("ic3", search));
        assert_eq!(
            (outcome.verdict.is_satisfiable(), &outcome.incidents[..]),
            (Some(true), incidents)
        );
    }
}

#[test]
fn a_member_that_never_finishes_is_stopped() {
    let (formulas, conjuncts) = read(SATISFIABLE);
    let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: Logic::Ltl };
    let endless: Search = |_, meter| loop {
        meter.spend(1000)?;
    };
    for jobs in 1..=3 {
        let options = Options { jobs, work: None, ..options(2) };
        assert_eq!(
            solve_with(query, &options, led_by("ic3", endless)).verdict.is_satisfiable(),
            Some(true)
        );
    }
    let alone = solve_with(query, &options(2), led_by("ic3", endless)[..1].to_vec());
    assert!(matches!(
        alone.verdict,
        Verdict::Unknown(Undecided { limit: Limit::Work(20_000_000), .. })
    ));
}

#[derive(Debug)]
struct AlwaysRefutes;

impl crate::solver::Outside for AlwaysRefutes {
    fn refutes(&self, _: Query<'_>, _: &mut dyn FnMut() -> bool) -> bool {
        true
    }
}

#[test]
fn an_outside_solver_has_one_vote() {
    let (formulas, conjuncts) = read(SATISFIABLE);
    let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: Logic::Ltl };
    let outside = Some(std::sync::Arc::new(AlwaysRefutes) as _);
    let alone = |confirm| {
        solve(query, &Options { engines: Vec::new(), outside: outside.clone(), ..options(confirm) })
    };
    assert_eq!([1, 2].map(|confirm| alone(confirm).verdict.is_satisfiable()), [Some(false), None]);
}

#[test]
#[cfg(feature = "full")]
fn three_can_be_asked_to_agree() {
    let (formulas, conjuncts) = read(&["G F b", "G(a -> X a)", "a", "F !a"]);
    let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: Logic::Ltl };
    let Verdict::Unsat(refutation) = solve(query, &options(3)).verdict else { panic!() };
    assert_eq!((refutation.members.len(), refutation.core), (3, vec![1, 2, 3]));
}
