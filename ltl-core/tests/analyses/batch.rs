use fastrand::Rng;
use ltl_core::batch::{Batch, Sampler};
use ltl_core::evaluate::Evaluation;
use ltl_core::formula::{Formulas, Logic};
use ltl_core::syntax::{Scope, Syntax};

fn random_text(rng: &mut Rng, depth: u32) -> String {
    let atoms = ["a", "b", "(n > 2)", "(prev(n, 0) < n)", "true"];
    if depth == 0 {
        return rng.choice(atoms).unwrap().to_owned();
    }
    let (f, g) = (random_text(rng, depth - 1), random_text(rng, depth / 2));
    let low = rng.choice([0, 1, 3, 40]).unwrap();
    let window = if rng.bool() { String::new() } else { format!("[{low},{}]", low + rng.u32(..5)) };
    match rng.u32(..4) {
        0 => format!("({f} {} {g})", rng.choice(["&", "|", "^", "->", "<->", "W", "M"]).unwrap()),
        1 => format!("({f} {}{window} {g})", rng.choice(["U", "R", "S", "T"]).unwrap()),
        2 => format!("({}{window} {f})", rng.choice(["F", "G", "O", "H"]).unwrap()),
        _ => format!("({} {f})", rng.choice(["!", "X", "wX", "Y", "Z", "X[3]", "X[70]"]).unwrap()),
    }
}

#[test]
fn agrees_with_the_evaluator_at_every_step() {
    let mut rng = Rng::with_seed(1);
    for seed in 0..600 {
        let logic = if seed % 3 == 0 { Logic::Ltlf } else { Logic::Ltl };
        let (mut formulas, mut scope) = (Formulas::new(), Scope::new(logic));
        scope.declare(&mut formulas, "n=0..=100").unwrap();
        let text = random_text(&mut rng, 4);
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
