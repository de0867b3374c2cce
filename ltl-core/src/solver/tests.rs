//! Long intervals, counting, and what the checker makes of sound and damaged certificates.

use super::certificate::{Fact, Inference, Lemma, Part, Proof, Timer, Wait};
use super::*;
use crate::arbitrary::{Arbitrary, read};

fn solve_by(engine: Engine, query: Query<'_>) -> Verdict {
    solve(
        query,
        &Options { engines: vec![engine], small_cores: false, ..Options::reproducible(1_000_000) },
    )
    .verdict
}

fn check(query: Query<'_>, proof: Proof) -> Result<(), Rejection> {
    verify(query, &Certificate(proof), &Options::default()).unwrap()
}

#[test]
fn the_work_does_not_follow_the_bounds() {
    use Logic::{Ltl, Ltlf};
    let cases = [
        (Ltlf, "G[0,2#] p & F[0,3#] !p", true),
        (Ltlf, "G[0,3#] p & F[1#,2#] !p", false),
        (Ltlf, "!G[2#,9#] p & G[3#,9#] q & G[1#,4#] p & (q U[5#,6#] r)", true),
        (Ltlf, "G[4#,9#](p -> G[1#,5#] p) & G[8#,9#](p -> F[8#,9#] !p) & F[8#,9#] p", true),
        (Ltlf, "G[0,5#](a -> F[0,1#] b) & F[2#,3#] a & G[1#,4#] !b", false),
        (Ltlf, "G[0,2#](x > 5) & F[0,1#](x < 3)", false),
        (Ltl, "G(r -> F[0,1#] g) & !G(r -> F[0,2#] g)", false),
        (Ltl, "G(r -> F[0,2#] g) & !G(r -> F[0,1#] g)", true),
        (Ltl, "G(a <-> X !a) & G F b & G F !b & F(r & G[0,1#] !g)", true),
        (Ltl, "G(g -> O[0,1#] r) & F(g & H[0,2#] !r)", false),
        (Ltl, "G(g -> O[0,1#] r) & G F g & G F !g & G !(g & r)", true),
        (Ltl, "G(g -> H[0,1#] r) & a & G(a -> X a) & F !a", false),
        (Ltl, "X[1#] p & G[1,2#] !p", false),
    ];
    for (logic, text, satisfiable) in cases {
        for zeros in ["0000", "00000000"] {
            let (formulas, conjuncts) = read(&[&text.replace('#', zeros)]);
            let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic };
            let outcome = solve(query, &Options::reproducible(1_000_000));
            assert_eq!(
                (outcome.verdict.is_satisfiable(), outcome.incidents),
                (Some(satisfiable), vec![]),
                "{text}"
            );
        }
    }
}

#[test]
fn counting_finds_too_many_clients_for_a_deadline() {
    for (clients, deadline, refuted) in
        [(40, 38, true), (40, 39, false), (3, 1, true), (3, 2, false)]
    {
        let (formulas, conjuncts) =
            read(&[&format!("G(forall i in 0..{clients}: F[0,{deadline}] owner == i)")]);
        let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: Logic::Ltl };
        let options =
            Options { engines: vec![Engine::Density], ..Options::reproducible(100_000_000) };
        let outcome = solve(query, &options);
        assert_eq!(
            (outcome.verdict.is_satisfiable(), outcome.incidents),
            (refuted.then_some(false), vec![])
        );
    }
}

/// Why the proof that `engine` gives of `text` is rejected after `damage`, and not before.
///
/// `damage` also gets the subformulas, and last a formula that is none of them.
fn rejection(engine: Engine, text: &str, damage: impl FnOnce(&mut Proof, &[Formula])) -> Rejection {
    let (mut formulas, conjuncts) = read(&[text]);
    let mut known = formulas.subformulas(&conjuncts);
    known.push(formulas.new_atom("stranger"));
    let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: Logic::Ltl };
    let Verdict::Unsat(Refutation { certificate: Some(Certificate(mut proof)), .. }) =
        solve_by(engine, query)
    else {
        panic!("{text}")
    };
    assert_eq!(check(query, proof.clone()), Ok(()));
    damage(&mut proof, &known);
    check(query, proof).unwrap_err()
}

#[test]
fn damaged_lemmas_are_rejected_for_their_reason() {
    type Damage = fn(&mut Vec<Fact>, &mut Vec<Lemma>, &[Formula]);
    let cases: [(Damage, _); _] = [
        (|_, lemmas, _| lemmas.clear(), Rejection::Incomplete),
        (|_, lemmas, _| lemmas[0].cubes[0].clear(), Rejection::Step(1)),
        (|_, lemmas, _| lemmas[0].waiting = None, Rejection::Step(1)),
        (|invariants, _, _| invariants.clear(), Rejection::Step(1)),
        (|_, lemmas, _| lemmas[0].waiting = Some(Wait::ForEnd), Rejection::NoEventuality),
        (
            |_, lemmas, known| lemmas[0].waiting = Some(Wait::For(known[0])),
            Rejection::NoEventuality,
        ),
        (|facts, _, known| facts.push(Fact::Is(known[0].into(), true)), Rejection::Assumption),
        (
            |facts, _, known| facts.push(Fact::Is(known[known.len() - 1].into(), true)),
            Rejection::Foreign,
        ),
        (
            |facts, _, known| facts.push(Fact::Is(Part { formula: known[0], elapsed: 1 }, true)),
            Rejection::Foreign,
        ),
    ];
    for (index, (damage, reason)) in cases.into_iter().enumerate() {
        let found = rejection(Engine::Ic3, "a & G(a -> X a) & F !a", |proof, known| {
            let Proof::Lemmas { invariants, lemmas, .. } = proof else { panic!() };
            damage(invariants, lemmas, known);
        });
        assert_eq!(found, reason, "case {index}");
    }
}

#[test]
fn damaged_timers_are_rejected_for_their_reason() {
    let reason = |damage: fn(&mut Vec<Timer>)| {
        rejection(Engine::Density, "G !(a & b) & G F[0,1] a & F b & G(b -> X b)", |proof, _| {
            let Proof::Density { timers, .. } = proof else { panic!() };
            damage(timers);
        })
    };
    assert_eq!(reason(|timers| timers.truncate(1)), Rejection::Incomplete);
    assert_eq!(reason(|timers| timers[1] = timers[0].clone()), Rejection::Step(2));
    assert_eq!(reason(|timers| timers[1].cubes.truncate(1)), Rejection::Step(2));
    assert_eq!(reason(|timers| timers[0].cubes.clear()), Rejection::Step(1));
    assert_eq!(reason(|timers| timers[0].started_by = None), Rejection::Step(1));
}

#[test]
fn damaged_inferences_are_rejected_for_their_reason() {
    let reason = |damage: &dyn Fn(&mut Inference)| {
        rejection(Engine::Points, "G[0,900](x > 5) & F[5,900](x < 3)", |proof, _| {
            let Proof::Points(inferences) = proof else { panic!() };
            inferences.iter_mut().for_each(damage);
        })
    };
    let open_cycle = reason(&|it| {
        if let Inference::Cycle(gaps) = it {
            gaps.truncate(1)
        }
    });
    let short_cycle = reason(&|it| {
        if let Inference::Cycle(gaps) = it {
            gaps[0].steps -= 1000
        }
    });
    let possible = reason(&|it| {
        if let Inference::Exclusion(claims) = it {
            claims.truncate(1)
        }
    });
    assert!(
        [open_cycle, short_cycle, possible]
            .iter()
            .all(|reason| matches!(reason, Rejection::Step(_)))
    );
    let moved = |to| {
        reason(&|it| {
            if let Inference::Instance(_, point) = it {
                *point = to
            }
        })
    };
    assert_eq!([moved(99), moved(0)], [Rejection::Foreign, Rejection::Incomplete]);
}

/// A file is read in terms of whatever query it is given, so it is a forgery for a similar one.
#[test]
fn certificates_survive_a_file_and_prove_nothing_satisfiable() {
    let mut forgeries = 0;
    for seed in 0..900 {
        let mut random = Arbitrary::new(seed);
        let (conjuncts, logic) = (random.conjuncts(), random.logic());
        let query = Query { formulas: &random.formulas, conjuncts: &conjuncts, logic };
        let engine =
            [Engine::Ic3, Engine::Tableau, Engine::Points, Engine::Points][seed as usize % 4];
        let Verdict::Unsat(Refutation { certificate: Some(certificate), .. }) =
            solve_by(engine, query)
        else {
            continue;
        };
        let text = certificate.to_json(query).unwrap();
        assert_eq!(Certificate::from_json(&text, query).unwrap(), certificate);
        for _ in 0..8 {
            let mutant = random.mutant(&conjuncts);
            let query = Query { formulas: &random.formulas, conjuncts: &mutant, logic };
            if let (Verdict::Sat(_), Ok(forged)) =
                (solve_by(Engine::Ic3, query), Certificate::from_json(&text, query))
            {
                assert!(check(query, forged.0).is_err(), "seed {seed}");
                forgeries += 1;
            }
        }
    }
    assert!(forgeries > 100, "{forgeries}");
}
