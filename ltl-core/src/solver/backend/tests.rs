//! Our SAT solver against batsat, and our BDDs against oxidd.

use batsat::{SolverInterface, lbool};
use fastrand::Rng;
use oxidd::bdd::BDDFunction;
use oxidd::{BooleanFunction, BooleanFunctionQuant, Manager, ManagerRef};

use super::bdd::Bdds;
use super::{Lit, Question, Sat, Sparse};
use crate::solver::Options;
use crate::solver::meter::{Budget, Meter};

fn metered(test: impl FnOnce(&mut Meter<'_>)) {
    test(&mut Budget::new(&Options::default()).meter(&|_| Ok(()), 1));
}

fn batsat_solves(clauses: &[Vec<Lit>], also: &[Lit], units: &[Lit]) -> bool {
    let mut solver = batsat::BasicSolver::default();
    let also = Some(also).filter(|also| !also.is_empty());
    for clause in clauses.iter().map(Vec::as_slice).chain(also).chain(units.chunks(1)) {
        let theirs =
            |lit: &Lit| batsat::Lit::new(solver.var_of_int(lit.var() as u32), lit.is_positive());
        let mut clause = clause.iter().map(theirs).collect();
        solver.add_clause_reuse(&mut clause);
    }
    solver.solve_limited(&[]) == lbool::TRUE
}

#[test]
fn the_sat_solver_agrees_with_batsat_on_incremental_questions() {
    let mut answers = [0; 2];
    for seed in 0..50 {
        let (mut rng, mut ours) = (Rng::with_seed(seed), Sparse::default());
        let vars: Vec<_> = (0..10 + 2 * seed).map(|_| ours.new_var(rng.u32(..9))).collect();
        let mut lits = |count| -> Vec<_> {
            (0..count).map(|_| vars[rng.usize(..vars.len())].signed(rng.bool())).collect()
        };
        let mut clauses = Vec::new();
        for round in 0..22 {
            for _ in 0..vars.len() / 5 {
                clauses.push(lits(3));
                ours.add(&clauses[clauses.len() - 1]);
            }
            let (assume, prefer) = (lits(round % 5), lits(4));
            let also: Vec<_> =
                lits(round % 3).into_iter().map(|lit| !Lit::positive(lit.var())).collect();
            metered(|meter| {
                let found = ours
                    .solve(Question { assume: &assume, prefer: &prefer, also: &also }, meter)
                    .unwrap();
                let model: Vec<_> = ours.model().collect();
                let model: Vec<_> =
                    vars.iter().map(|var| var.signed(model.contains(&var.var()))).collect();
                let evidence =
                    if found { [&assume[..], &model].concat() } else { ours.core().to_vec() };
                assert!(found || evidence.iter().all(|lit| assume.contains(lit)), "seed {seed}");
                assert_eq!(batsat_solves(&clauses, &also, &evidence), found, "seed {seed}");
                answers[usize::from(found)] += 1;
            });
        }
    }
    assert!(answers.iter().all(|&count| count > 100), "{answers:?}");
}

#[test]
fn the_bdds_agree_with_oxidd() {
    const VARS: u32 = 10;
    let manager = oxidd::bdd::new_manager(1 << 18, 1 << 12, 1);
    let vars: Vec<_> = manager.with_manager_exclusive(|manager| {
        manager.add_vars(VARS).map(|var| BDDFunction::var(manager, var).unwrap()).collect()
    });
    for seed in 0..20 {
        metered(|meter| {
            let (mut rng, mut bdds) = (Rng::with_seed(seed), Bdds::new(meter));
            let mut pairs: Vec<_> =
                (0..VARS).map(|var| bdds.cube([(var, true)]).unwrap()).zip(vars.clone()).collect();
            for _ in 0..300 {
                let [(f, their_f), (g, their_g)] =
                    [(); 2].map(|()| &pairs[rng.usize(..pairs.len())]);
                let (var, their_var) = &pairs[rng.usize(..VARS as usize)];
                let (ours, theirs) = match rng.u8(..4) {
                    0 => (bdds.and(f, &!g), their_f.and(&their_g.not().unwrap())),
                    1 => (bdds.or(&!f, g), their_f.imp(their_g)),
                    2 => (
                        bdds.and_exists(f, g, var),
                        their_f.and(their_g).unwrap().exists(their_var),
                    ),
                    _ => (
                        bdds.shift(f, true).and_then(|f| bdds.shift(&f, false)),
                        Ok(their_f.clone()),
                    ),
                };
                let (ours, theirs) = (ours.unwrap(), theirs.unwrap());
                assert!(
                    pairs.iter().all(|pair| (pair.0 == ours) == (pair.1 == theirs)),
                    "seed {seed}"
                );
                let set = bdds.pick(&ours);
                assert_eq!(
                    theirs.eval((0..VARS).map(|var| (var, set.contains(&var)))),
                    !ours.is_false()
                );
                // Dropping some leaves garbage to collect.
                pairs.push((ours, theirs));
                if pairs.len() > 60 {
                    pairs.remove(rng.usize(VARS as usize..60));
                }
            }
        });
    }
}
