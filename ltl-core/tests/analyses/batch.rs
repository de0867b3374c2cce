use fastrand::Rng;
use ltl_core::batch::{Batch, Sampler};
use ltl_core::evaluate::Evaluation;
use ltl_core::formula::{Formulas, Logic};
use ltl_core::syntax::{Scope, Syntax};

use crate::random_text;

#[test]
fn agrees_with_the_evaluator_at_every_step() {
    let mut rng = Rng::with_seed(1);
    for seed in 0..600 {
        let logic = if seed % 3 == 0 { Logic::Ltlf } else { Logic::Ltl };
        let (mut formulas, mut scope) = (Formulas::new(), Scope::new(logic));
        scope.declare(&mut formulas, "n=0..=100").unwrap();
        let text = random_text(&mut rng, &["a", "b", "(n > 2)", "(prev(n, 0) < n)", "true"], 4);
        let formula = scope.formula(&mut formulas, &text, Syntax::Native).unwrap();
        let mut sampler = Sampler::new(&formulas, &[formula], logic, seed);
        let traces = [1, 2, 3, 3, 5, 8, 63, 64, 65, 200].map(|steps| sampler.calm(steps));
        let batch = Batch::new(&formulas, &[formula], &traces).unwrap();
        let row = batch.row(&formulas, formula);
        for (at, trace) in traces.iter().enumerate() {
            let truth = Evaluation::new(&formulas, &[formula], trace).unwrap();
            for step in 0..trace.steps() {
                let bit = row.has(batch.layout().first(at) - step as usize);
                assert_eq!(Some(bit), truth.at(formula, step), "{text} at {step} of {trace:?}");
            }
        }
    }
}
