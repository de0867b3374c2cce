//! Shrinks a formula on which a solver fails, while it fails in the same way.

use super::trial::{Fault, Solver, Trial};
use crate::formula::{Formula, Formulas, Interval, Logic, Node};
use crate::inquiry::Inquiry;

/// How many smaller formulas are tried, and how many of them may hang.
const MAX_TRIALS: usize = 2000;
const MAX_HANGS: usize = 12;

/// A flaky solver gets this many chances to fail.
const CHANCES: usize = 4;

pub(super) fn shrink(
    culprit: &dyn Solver,
    formulas: &mut Formulas,
    mut formula: Formula,
    logic: Logic,
    mut fault: Fault,
    clock: &Inquiry,
) -> (Formula, Fault) {
    let (mut trials, mut hangs) = (0, 0);
    'smaller: loop {
        for candidate in smaller(formulas, formula) {
            trials += 1;
            if trials > MAX_TRIALS || hangs == MAX_HANGS || clock.expired().is_some() {
                break;
            }
            let fails = |_| {
                let again = Trial::run(&[culprit], formulas, candidate, logic).outcomes.pop()?.1;
                again.filter(|again| again.kind() == fault.kind())
            };
            if let Some(again) =
                (0..if fault == Fault::Flaky { CHANCES } else { 1 }).find_map(fails)
            {
                hangs += usize::from(again == Fault::Hang);
                (formula, fault) = (candidate, again);
                continue 'smaller;
            }
        }
        return (formula, fault);
    }
}

/// `root` with one subformula made simpler, the smallest result first.
fn smaller(formulas: &mut Formulas, root: Formula) -> Vec<Formula> {
    let subformulas = formulas.subformulas(&[root]);
    let first_atom = formulas.atoms(&[root]).first().copied();
    let mut found = subformulas.clone();
    for &part in &subformulas {
        let node = formulas[part];
        let mut simpler: Vec<Formula> = node.operands().chain(first_atom).collect();
        simpler.extend([true, false].map(|truth| formulas.constant(truth)));
        let narrower = |window: Interval| {
            let (low, high) = (window.low(), window.high());
            [
                None,
                Interval::new(low / 2, high - low + low / 2),
                Interval::new(low, low + (high - low) / 2),
            ]
        };
        let nodes = match node {
            Node::Shift(op, steps @ 2.., f) => vec![Node::Shift(op, steps / 2, f)],
            Node::Unary(op, Some(window), f) => {
                narrower(window).map(|it| Node::Unary(op, it, f)).to_vec()
            }
            Node::Binary(op, Some(window), f, g) => {
                narrower(window).map(|it| Node::Binary(op, it, f, g)).to_vec()
            }
            _ => Vec::new(),
        };
        simpler.extend(nodes.into_iter().map(|node| formulas.add(node)));
        found.extend(simpler.into_iter().map(|new| formulas.replace(root, part, new)));
    }
    let now = cost(formulas, root);
    let mut found: Vec<_> =
        found.into_iter().map(|it| (cost(formulas, it), it)).filter(|it| it.0 < now).collect();
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|(_, formula)| formula).collect()
}

/// Its size, its atoms and its bounds.
fn cost(formulas: &Formulas, root: Formula) -> (usize, usize, u64) {
    let bound = |part| match formulas[part] {
        Node::Shift(_, steps, _) => u64::from(steps),
        Node::Unary(_, Some(window), _) | Node::Binary(_, Some(window), ..) => {
            u64::from(window.high()) + 1
        }
        _ => 0,
    };
    let bounds = formulas.subformulas(&[root]).into_iter().map(bound).sum();
    (formulas.size_up_to(root, 1 << 16), formulas.atoms(&[root]).len(), bounds)
}
