//! Bounded model counting: how many traces of some length satisfy a formula, and one at random.
//!
//! For each start of the loop, a formula is a decision diagram at each position, over each atom at
//! each step. Unlike ACoRe's count of an automaton's paths, this is exact.

mod diagram;

use std::cell::RefCell;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::batch::{Lag, Operators};
use crate::formula::{Connective, Formula, Formulas, Logic, Node};
use crate::trace::Trace;
use diagram::{Diagram, Diagrams, FALSE, TRUE};

/// The most variables, and the most positions once a loop is unrolled for past operators.
const MAX_VARIABLES: usize = 1000;
const MAX_POSITIONS: u64 = 256;

/// How many traces of `steps` steps, over the atoms of `formula`, satisfy it. A lasso counts once for
/// each start of its loop, and each comparison is an atom of its own. The count is exact up to 2^53.
/// `None` if it is too hard to count.
pub fn count_models(
    formulas: &Formulas,
    formula: Formula,
    logic: Logic,
    steps: usize,
) -> Option<f64> {
    let mut counter = Counter::new(formulas, &[formula], logic, steps)?;
    let variables = (counter.atoms.len() * steps) as i32;
    Some(counter.overlap(formulas, &[formula], &[formula])?.0 * 2_f64.powi(variables))
}

/// A random trace of `steps` steps that satisfies `formula`, whose atoms are bool signals. The loop's
/// start is any that can be, and each value in turn is a coin's toss wherever both can be. `None` if
/// there is no such trace, or it is too hard to tell.
pub fn draw_model(
    formulas: &Formulas,
    formula: Formula,
    logic: Logic,
    steps: usize,
    seed: u64,
) -> Option<Trace> {
    let (mut counter, mut rng) =
        (Counter::new(formulas, &[formula], logic, steps)?, Rng::with_seed(seed));
    let mut shapes: Vec<usize> = (0..counter.shapes.len()).collect();
    shapes.sort_by_cached_key(|_| rng.u64(..));
    let mut roots =
        shapes.into_iter().map(|shape| (shape, counter.at_start(formulas, shape, formula)));
    let (shape, mut rest) = roots.find(|&(_, root)| root != FALSE)?;
    let (diagrams, mut trace) =
        (Some(counter.diagrams.get_mut()).filter(|it| !it.is_full())?, Trace::new());
    for step in 0..steps {
        for (at, &atom) in counter.atoms.iter().enumerate() {
            let Node::Signal(signal) = formulas[atom] else { return None };
            let branches = diagrams.branches(rest, (step * counter.atoms.len() + at) as u32);
            let toss = usize::from(rng.bool());
            let value = if branches[toss] == FALSE { 1 - toss } else { toss };
            trace.set(signal, value as u64);
            rest = branches[value];
        }
        trace.push(1);
    }
    counter.shapes[shape]
        .period
        .into_iter()
        .for_each(|period| trace.loop_back_to((steps - period) as u64));
    Some(trace)
}

pub(crate) struct Counter {
    atoms: Vec<Formula>,
    pub steps: usize,
    diagrams: RefCell<Diagrams>,
    /// One for each start of the loop; one in all for finite traces.
    shapes: Vec<Shape>,
}

struct Shape {
    period: Option<usize>,
    everywhere: Vec<Diagram>,
    rows: FxHashMap<Formula, Vec<Diagram>>,
}

impl Counter {
    /// For formulas over the atoms of `roots`.
    pub fn new(formulas: &Formulas, roots: &[Formula], logic: Logic, steps: usize) -> Option<Self> {
        let (atoms, lag) = (formulas.atoms(roots), Lag::of(formulas, &formulas.subformulas(roots)));
        if steps == 0 || steps.saturating_mul(atoms.len().max(1)) > MAX_VARIABLES {
            return None;
        }
        let shape = |period: Option<usize>| {
            let extra = Some(period.map_or(0, |it| lag.steps(it as u64)))
                .filter(|&it| it <= MAX_POSITIONS)?;
            Some(Shape {
                period,
                everywhere: vec![TRUE; steps + extra as usize],
                rows: FxHashMap::default(),
            })
        };
        let periods =
            if logic == Logic::Ltl { (1..=steps).map(Some).collect() } else { vec![None] };
        let shapes = periods.into_iter().map(shape).collect::<Option<_>>()?;
        Some(Self { atoms, steps, diagrams: RefCell::new(Diagrams::new()), shapes })
    }

    /// The counts of both conjunctions and of either, over the number of words.
    pub fn overlap(
        &mut self,
        formulas: &Formulas,
        first: &[Formula],
        second: &[Formula],
    ) -> Option<(f64, f64)> {
        // What fills the tables may have been earlier formulas.
        (0..2).find_map(|_| {
            let (mut both, mut either) = (0.0, 0.0);
            for shape in 0..self.shapes.len() {
                let [f, g] = [first, second].map(|conjuncts| {
                    conjuncts.iter().fold(TRUE, |all, &conjunct| {
                        let next = self.at_start(formulas, shape, conjunct);
                        self.diagrams.get_mut().connect(Connective::And, all, next)
                    })
                });
                let diagrams = self.diagrams.get_mut();
                let common = diagrams.connect(Connective::And, f, g);
                both += diagrams.share(common);
                either += diagrams.share(f) + diagrams.share(g) - diagrams.share(common);
            }
            if !self.diagrams.get_mut().is_full() {
                return Some((both, either));
            }
            *self.diagrams.get_mut() = Diagrams::new();
            self.shapes.iter_mut().for_each(|shape| shape.rows.clear());
            None
        })
    }

    fn at_start(&mut self, formulas: &Formulas, shape: usize, root: Formula) -> Diagram {
        let Self { atoms, steps, diagrams, shapes } = self;
        let Shape { period, everywhere, rows } = &mut shapes[shape];
        let positions = Positions { diagrams, period: *period, everywhere };
        let mut pending = vec![root];
        while let Some(formula) = pending.pop() {
            let node = formulas[formula];
            if let Some(operand) = node.operands().find(|it| !rows.contains_key(it)) {
                pending.extend([formula, operand]);
            } else if !rows.contains_key(&formula) {
                let mut operands = node.operands().map(|it| &rows[&it]);
                let [f, g] = [(); 2].map(|()| operands.next().unwrap_or(everywhere));
                let row = positions.apply(node, f, g).unwrap_or_else(|| {
                    let atom = atoms.partition_point(|&it| it < formula);
                    let step = |at| fold(at, *steps, *period).unwrap_or(at);
                    let variable =
                        |at| diagrams.borrow_mut().variable((step(at) * atoms.len() + atom) as u32);
                    (0..everywhere.len()).map(variable).collect()
                });
                drop(operands);
                rows.insert(formula, row);
            }
        }
        rows[&root][0]
    }
}

/// The one of `len` positions that `at` is or repeats.
fn fold(at: usize, len: usize, period: Option<usize>) -> Option<usize> {
    if at < len { Some(at) } else { period.map(|period| len - period + (at - len) % period) }
}

struct Positions<'a> {
    diagrams: &'a RefCell<Diagrams>,
    period: Option<usize>,
    everywhere: &'a Vec<Diagram>,
}

impl Operators for Positions<'_> {
    type Row = Vec<Diagram>;

    fn everywhere(&self) -> &Self::Row {
        self.everywhere
    }

    fn connect(&self, op: Connective, f: &Self::Row, g: &Self::Row) -> Self::Row {
        let mut diagrams = self.diagrams.borrow_mut();
        f.iter().zip(g).map(|(&f, &g)| diagrams.connect(op, f, g)).collect()
    }

    fn shifted(&self, f: &Self::Row, by: u32, forward: bool) -> Self::Row {
        let target = |at: usize| match forward {
            true => fold(at + by as usize, f.len(), self.period),
            false => at.checked_sub(by as usize),
        };
        (0..f.len()).map(|at| target(at).map_or(FALSE, |it| f[it])).collect()
    }

    fn unbounded(&self, f: &Self::Row, g: &Self::Row, forward: bool) -> Self::Row {
        let (mut diagrams, len) = (self.diagrams.borrow_mut(), f.len());
        let turn = len - self.period.unwrap_or(0)..len;
        let order: Vec<usize> =
            if forward { (0..len).chain(turn).rev().collect() } else { (0..len).collect() };
        let (mut row, mut reached) = (g.clone(), FALSE);
        for at in order {
            let onward = diagrams.connect(Connective::And, f[at], reached);
            reached = diagrams.connect(Connective::Or, g[at], onward);
            row[at] = reached;
        }
        row
    }
}
