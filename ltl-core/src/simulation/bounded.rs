//! The traces of one length and loop as a single SAT problem: a wire for each subformula at each step.
//!
//! It is bounded model checking (Biere and others, 2006) with the loop given, so each subformula has
//! just as many steps as its past operators take to repeat. It only scouts: its trace is still to be
//! replayed, and its core to be put to the portfolio.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::overwritten;
use crate::batch::{Lag, Operators};
use crate::formula::{Connective, Formula, Formulas, Interval, Node, SignalId};
use crate::solver::backend::{Lit, Question, Sat, Sparse};
use crate::solver::encoding::circuit::{Circuit, Gate, Gates, Input, Wire};
use crate::solver::meter::{Budget, Meter, Stop};
use crate::solver::session::Hint;
use crate::solver::{Limit, Options, Query};
use crate::trace::Trace;

/// The work that a wire counts as.
const WIRE_WORK: usize = 8;

/// A trace of `query` with the shape of `aim`, or conjuncts that have none. Where that is easy, it
/// satisfies `wishes` and keeps the values of `aim`.
pub(super) fn search(
    query: Query<'_>,
    wishes: &[Formula],
    aim: &Trace,
    meter: &mut Meter<'_>,
) -> Result<Hint, Stop> {
    let goals = Vec::from_iter(query.conjuncts.iter().chain(wishes).map(|&it| (it, 0)));
    let (mut bounded, goals) = Bounded::new(query.formulas, &goals, aim, meter)?;
    let (demands, wishes) = goals.split_at(query.conjuncts.len());
    let trace = bounded.solve(demands, wishes, aim, meter)?;
    let is_blamed =
        |&at: &usize| demands[at] == Lit::FALSE || bounded.sat.core().contains(&demands[at]);
    Ok(trace
        .map_or_else(|| Hint::Core((0..demands.len()).filter(is_blamed).collect()), Hint::Trace))
}

/// The result of `job`, unless it takes more than `work`.
pub(crate) fn metered<T>(
    work: u64,
    job: impl FnOnce(&mut Meter<'_>) -> Result<T, Stop>,
) -> Result<T, Limit> {
    let options = Options::reproducible(work);
    let budget = Budget::new(&options);
    let result = job(&mut budget.meter(&|report| budget.spend(report), 1));
    result.map_err(|_| budget.limit().unwrap_or(Limit::Memory(options.memory)))
}

/// Every trace of one shape.
pub(crate) struct Bounded<'a> {
    formulas: &'a Formulas,
    sat: Sparse,
    /// The variable of each bit of a signal's level, by step, signal and bit.
    bits: Vec<(u64, SignalId, u32, Lit)>,
}

impl<'a> Bounded<'a> {
    /// For the shape of `like`. Each goal is a formula and a step, and gets a literal for its truth.
    pub fn new(
        formulas: &'a Formulas,
        goals: &[(Formula, usize)],
        like: &Trace,
        meter: &mut Meter<'_>,
    ) -> Result<(Self, Vec<Lit>), Stop> {
        let steps = like.steps() as usize;
        let period = like.loop_start().map(|start| steps - start as usize);
        let subformulas = formulas.subformulas(&Vec::from_iter(goals.iter().map(|goal| goal.0)));
        let mut atoms = subformulas.clone();
        atoms.retain(|&it| matches!(formulas[it], Node::Signal(_) | Node::Compare(..)));
        let circuit = Circuit::of(formulas, &atoms, like.logic(), meter)?;
        let lag = period.map_or(0, |period| Lag::of(formulas, &atoms).steps(period as u64));
        let length = steps + lag as usize;
        meter.spend(WIRE_WORK.saturating_mul(length.saturating_mul(circuit.gates.count())))?;

        let (gates, always) = (Gates::new().into(), vec![Wire::TRUE; steps]);
        let grid = Grid { gates, always, period, meter: Ok(meter).into() };
        let (mut lines, in_domain) = grid.atoms(&circuit, &atoms, length);
        for formula in subformulas {
            let mut operands = formulas[formula].operands().map(|operand| &lines[&operand]);
            let [f, g] = [(); 2].map(|()| operands.next().unwrap_or(&grid.always));
            let line = grid.apply(formulas[formula], f, g);
            lines.extend(line.map(|line| (formula, line)));
        }
        let goals =
            Vec::from_iter(goals.iter().map(|(formula, step)| grid.at(&lines[formula], *step)));
        let (gates, meter) = (grid.gates.into_inner(), grid.meter.into_inner()?);

        let uses = gates.uses(goals.iter().copied().chain([in_domain]));
        let (mut sat, mut lits, mut bits) = (Sparse::default(), Vec::new(), Vec::new());
        let lit = |lits: &[Lit], wire: Wire| lits[wire.gate()].signed(!wire.is_negated());
        for (gate, uses) in gates.iter().zip(uses) {
            let own = if uses == 0 || gate == Gate::True { Lit::TRUE } else { sat.new_var(1) };
            match gate {
                Gate::And(a, b) if uses > 0 => {
                    let (a, b) = (lit(&lits, a), lit(&lits, b));
                    [&[!own, a][..], &[!own, b], &[own, !a, !b]].iter().for_each(|it| sat.add(it));
                    sat.account(meter)?;
                }
                Gate::Input((Input::Signal(signal, bit), step)) if uses > 0 => {
                    bits.push((step as u64, signal, bit, own));
                }
                _ => {}
            }
            lits.push(own);
        }
        sat.add(&[lit(&lits, in_domain)]);
        Ok((Self { formulas, sat, bits }, goals.into_iter().map(|goal| lit(&lits, goal)).collect()))
    }

    /// From now on every trace has this.
    pub fn keep(&mut self, goal: Lit) {
        self.sat.add(&[goal]);
    }

    /// A trace with `demands`. Where that is easy it has `wishes`, and the values of `aim`.
    pub fn solve(
        &mut self,
        demands: &[Lit],
        wishes: &[Lit],
        aim: &Trace,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Trace>, Stop> {
        let kept = self
            .bits
            .iter()
            .map(|&(step, id, bit, own)| own.signed(aim.level(id, step) >> bit & 1 == 1));
        let prefer = &Vec::from_iter(wishes.iter().copied().chain(kept));
        if !self.sat.solve(Question { assume: demands, prefer, ..Question::default() }, meter)? {
            return Ok(None);
        }
        let (model, mut levels) = (FxHashSet::from_iter(self.sat.model()), FxHashMap::default());
        for &(step, signal, bit, own) in &self.bits {
            *levels.entry((step, signal)).or_insert(0) |=
                u64::from(model.contains(&own.var())) << bit;
        }
        let cells = Vec::from_iter(levels.into_iter().map(|((step, id), level)| (step, id, level)));
        Ok(Some(overwritten(self.formulas, aim, &cells)))
    }
}

/// A subformula's truth, by step. In a lasso, its last turn of the loop repeats for ever.
type Line = Vec<Wire>;

struct Grid<'a, 'm> {
    gates: RefCell<Gates<(Input, usize)>>,
    always: Line,
    period: Option<usize>,
    /// Once it has stopped the work, lines mean nothing.
    meter: RefCell<Result<&'a mut Meter<'m>, Stop>>,
}

impl Grid<'_, '_> {
    /// The lines of the signals and comparisons, and a wire for every level being in its domain.
    fn atoms(
        &self,
        circuit: &Circuit<'_>,
        atoms: &[Formula],
        length: usize,
    ) -> (FxHashMap<Formula, Line>, Wire) {
        let (all, mut gates) = (vec![true; circuit.gates.count()], self.gates.borrow_mut());
        let (mut copies, mut in_domain) = (Vec::<Box<dyn Fn(Wire) -> Wire>>::new(), Wire::TRUE);
        for step in 0..length {
            let written = self.fold(step, self.always.len()).unwrap_or(step);
            let copy = gates.copy(&circuit.gates, &all, &mut |gates, input, _| match (
                input,
                copies.last(),
            ) {
                (Input::First, before) => Wire::TRUE.is(before.is_none()),
                (Input::BitBefore(term, bit), Some(before)) => {
                    circuit.bit(term, bit).map_or(Wire::FALSE, before)
                }
                _ => gates.input((input, written)),
            });
            in_domain = gates.and(in_domain, copy(circuit.in_domain));
            copies.push(Box::new(copy));
        }
        let line = |atom| self.trim(copies.iter().map(|copy| copy(circuit.truth(atom))).collect());
        (atoms.iter().map(|&atom| (atom, line(atom))).collect(), in_domain)
    }

    /// A line of `length` wires, which are made in order.
    fn line(
        &self,
        length: usize,
        mut wire: impl FnMut(&mut Gates<(Input, usize)>, usize) -> Wire,
    ) -> Line {
        let mut meter = self.meter.borrow_mut();
        let paid = meter
            .as_mut()
            .map_err(|stop| *stop)
            .and_then(|it| it.spend(WIRE_WORK.saturating_mul(length)));
        if let Err(stop) = paid {
            *meter = Err(stop);
            return self.always.clone();
        }
        (0..length).map(|step| wire(&mut self.gates.borrow_mut(), step)).collect()
    }

    fn at(&self, line: &Line, step: usize) -> Wire {
        self.fold(step, line.len()).map_or(Wire::FALSE, |step| line[step])
    }

    /// The step below `length` that `step` repeats.
    fn fold(&self, step: usize, length: usize) -> Option<usize> {
        let Some(beyond) = step.checked_sub(length) else { return Some(step) };
        self.period.map(|period| length - period + beyond % period)
    }

    fn trim(&self, mut line: Line) -> Line {
        while let Some(period) = self.period.filter(|_| line.len() > self.always.len())
            && line.last() == line.get(line.len() - 1 - period)
        {
            line.pop();
        }
        line
    }
}

impl Operators for Grid<'_, '_> {
    type Row = Line;

    fn everywhere(&self) -> &Line {
        &self.always
    }

    fn connect(&self, op: Connective, f: &Line, g: &Line) -> Line {
        self.trim(self.line(f.len().max(g.len()), |gates, step| {
            match (op, self.at(f, step), self.at(g, step)) {
                (Connective::And, f, g) => gates.and(f, g),
                (Connective::Or, f, g) => gates.or(f, g),
                (Connective::Implies, f, g) => gates.or(!f, g),
                (Connective::Xor, f, g) => gates.xor(f, g),
                (Connective::Iff, f, g) => !gates.xor(f, g),
            }
        }))
    }

    fn shifted(&self, f: &Line, by: u32, forward: bool) -> Line {
        let by = by as usize;
        let length = f.len().saturating_add(if !forward && self.period.is_some() { by } else { 0 });
        let there = |step: usize| if forward { step.checked_add(by) } else { step.checked_sub(by) };
        self.trim(
            self.line(length, |_, step| there(step).map_or(Wire::FALSE, |there| self.at(f, there))),
        )
    }

    /// It takes one more turn of the loop for the past to repeat, and for the future to be whole.
    fn unbounded(&self, f: &Line, g: &Line, forward: bool) -> Line {
        let (given, mut rest) = (f.len().max(g.len()), Wire::FALSE);
        let length = given + self.period.unwrap_or(0);
        let mut line = self.line(length, |gates, count| {
            let step = if forward { length - 1 - count } else { count };
            let goes_on = gates.and(self.at(f, step), rest);
            rest = gates.or(self.at(g, step), goes_on);
            rest
        });
        if forward {
            line.reverse();
            line.truncate(given);
        }
        self.trim(line)
    }

    /// Within `[0,w]` it is the unbounded one, and `g` within `w` steps, which is built by doubling.
    fn reach(&self, f: &Line, window: Option<Interval>, g: &Line, forward: bool) -> Line {
        let unbounded = self.unbounded(f, g, forward);
        let Some(window) = window else { return unbounded };
        let (mut soon, mut reach, width) = (g.clone(), 0, window.high() - window.low());
        while reach < width {
            let by = (reach + 1).min(width - reach);
            soon = self.connect(Connective::Or, &soon, &self.shifted(&soon, by, forward));
            reach += by;
        }
        self.shifted(&self.connect(Connective::And, &unbounded, &soon), window.low(), forward)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arbitrary::Arbitrary;
    use crate::assurance::values::has_level;
    use crate::evaluate::holds;
    use crate::simulation::after;

    #[test]
    fn with_every_cell_pinned_it_agrees_with_the_evaluator() {
        let mut truths = [0; 2];
        for seed in 0..3000 {
            let mut random = Arbitrary::new(seed);
            let (logic, formula) = (random.logic(), random.formula(9));
            let trace = random.trace(logic, 3);
            let (formulas, mut conjuncts) = (&mut random.formulas, vec![formula]);
            for signal in formulas.support(&[formula]) {
                for step in 0..trace.steps() {
                    let pin = has_level(formulas, signal, trace.level(signal, step), true);
                    conjuncts.push(after(formulas, step as u32, pin));
                }
            }
            let query = Query { formulas, conjuncts: &conjuncts, logic };
            let hint = metered(u64::MAX, |meter| search(query, &[], &trace, meter)).unwrap();
            let truth = holds(formulas, formula, &trace).unwrap();
            assert_eq!(matches!(hint, Hint::Trace(_)), truth, "seed {seed}");
            truths[usize::from(truth)] += 1;
        }
        assert!(truths.iter().all(|&count| count > 500), "{truths:?}");
    }
}
