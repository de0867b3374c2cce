//! The traces of one length and loop as a single SAT problem: a wire for each subformula at each step.
//!
//! It is bounded model checking (Biere and others, 2006) with the loop given, so each subformula has
//! just as many steps as its past operators take to repeat. It only scouts: its trace is still to be
//! replayed, and its core to be put to the portfolio.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::overwritten;
use crate::formula::{
    Binary, Connective, Formula, Formulas, Interval, Logic, Node, Shift, SignalId, TermNode, Unary,
};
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
        let mut grid = Grid { gates: Gates::new(), steps, period, meter };
        let subformulas = formulas.subformulas(&Vec::from_iter(goals.iter().map(|goal| goal.0)));
        let (mut lines, in_domain) = grid.atoms(formulas, &subformulas, like.logic())?;
        for formula in subformulas {
            if !lines.contains_key(&formula) {
                let line = grid.line(formulas[formula], &lines)?;
                lines.insert(formula, line);
            }
        }
        let goals =
            Vec::from_iter(goals.iter().map(|(formula, step)| grid.at(&lines[formula], *step)));

        let uses = grid.gates.uses(goals.iter().copied().chain([in_domain]));
        let (mut sat, mut lits, mut bits) = (Sparse::default(), Vec::new(), Vec::new());
        let lit = |lits: &[Lit], wire: Wire| lits[wire.gate()].signed(!wire.is_negated());
        for (gate, uses) in grid.gates.iter().zip(uses) {
            let own = if uses == 0 || gate == Gate::True { Lit::TRUE } else { sat.new_var(1) };
            match gate {
                Gate::And(a, b) if uses > 0 => {
                    let (a, b) = (lit(&lits, a), lit(&lits, b));
                    [&[!own, a][..], &[!own, b], &[own, !a, !b]].iter().for_each(|it| sat.add(it));
                    sat.account(grid.meter)?;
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
    gates: Gates<(Input, usize)>,
    steps: usize,
    period: Option<usize>,
    meter: &'a mut Meter<'m>,
}

impl Grid<'_, '_> {
    /// The lines of the signals and comparisons, and a wire for every level being in its domain.
    fn atoms(
        &mut self,
        formulas: &Formulas,
        subformulas: &[Formula],
        logic: Logic,
    ) -> Result<(FxHashMap<Formula, Line>, Wire), Stop> {
        let mut atoms = subformulas.to_vec();
        atoms.retain(|&it| matches!(formulas[it], Node::Signal(_) | Node::Compare(..)));
        let mut lags = FxHashMap::default();
        for term in formulas.subterms(&atoms) {
            let below = formulas[term].operands().map(|it| lags[&it]).max().unwrap_or(0);
            lags.insert(term, below + usize::from(matches!(formulas[term], TermNode::Prev(..))));
        }
        let lag = self.period.and(lags.into_values().max()).unwrap_or(0);

        let circuit = Circuit::of(formulas, &atoms, logic, self.meter)?;
        let all = vec![true; circuit.gates.count()];
        let (mut copies, mut in_domain) = (Vec::<Box<dyn Fn(Wire) -> Wire>>::new(), Wire::TRUE);
        for step in 0..self.steps + lag {
            self.meter.spend(WIRE_WORK * all.len())?;
            let written = self.fold(step, self.steps).unwrap_or(step);
            let copy = self.gates.copy(&circuit.gates, &all, &mut |gates, input, _| match (
                input,
                copies.last(),
            ) {
                (Input::First, before) => Wire::TRUE.is(before.is_none()),
                (Input::BitBefore(term, bit), Some(before)) => {
                    circuit.bit(term, bit).map_or(Wire::FALSE, before)
                }
                _ => gates.input((input, written)),
            });
            in_domain = self.gates.and(in_domain, copy(circuit.in_domain));
            copies.push(Box::new(copy));
        }
        let line = |atom| self.trim(copies.iter().map(|copy| copy(circuit.truth(atom))).collect());
        Ok((atoms.into_iter().map(|atom| (atom, line(atom))).collect(), in_domain))
    }

    fn line(&mut self, node: Node, lines: &FxHashMap<Formula, Line>) -> Result<Line, Stop> {
        let always = &vec![Wire::TRUE; self.steps];
        let mut operands = node.operands().map(|operand| &lines[&operand]);
        let (f, g) = (operands.next().unwrap_or(always), operands.next().unwrap_or(always));
        let window = node.window();
        Ok(match node {
            Node::Signal(_) | Node::Compare(..) => unreachable!("atoms have their lines"),
            Node::Const(truth) => vec![Wire::TRUE.is(truth); self.steps],
            Node::Not(_) => not(f),
            Node::Connective(op, ..) => match op {
                Connective::And => self.zip(f, g, Gates::and)?,
                Connective::Or => self.zip(f, g, Gates::or)?,
                Connective::Implies => self.zip(&not(f), g, Gates::or)?,
                Connective::Xor => self.zip(f, g, Gates::xor)?,
                Connective::Iff => self.zip(&not(f), g, Gates::xor)?,
            },
            Node::Shift(op, by, _) => match op {
                Shift::Next => self.shift(f, by as usize, false)?,
                Shift::WeakNext => not(&self.shift(&not(f), by as usize, false)?),
                Shift::Yesterday => self.shift(f, by as usize, true)?,
                Shift::WeakYesterday => not(&self.shift(&not(f), by as usize, true)?),
            },
            Node::Unary(op, ..) => match op {
                Unary::Eventually => self.until(always, f, window, false)?,
                Unary::Always => not(&self.until(always, &not(f), window, false)?),
                Unary::Once => self.until(always, f, window, true)?,
                Unary::Historically => not(&self.until(always, &not(f), window, true)?),
            },
            Node::Binary(op, ..) => match op {
                Binary::Until => self.until(f, g, window, false)?,
                Binary::Release => not(&self.until(&not(f), &not(g), window, false)?),
                Binary::Since => self.until(f, g, window, true)?,
                Binary::Triggered => not(&self.until(&not(f), &not(g), window, true)?),
                Binary::WeakUntil => {
                    let neither = self.zip(&not(f), &not(g), Gates::and)?;
                    not(&self.until(&not(g), &neither, None, false)?)
                }
                Binary::StrongRelease => {
                    let both = self.zip(f, g, Gates::and)?;
                    self.until(g, &both, None, false)?
                }
            },
        })
    }

    /// `left U right`, or `left S right`. Within `[0,w]` that is the unbounded one, and `right`
    /// within `w` steps, which is built by doubling.
    fn until(
        &mut self,
        left: &Line,
        right: &Line,
        window: Option<Interval>,
        past: bool,
    ) -> Result<Line, Stop> {
        let length = left.len().max(right.len()) + self.period.unwrap_or(0);
        self.meter.spend(2 * WIRE_WORK * length)?;
        let (mut line, mut rest) = (vec![Wire::FALSE; length], Wire::FALSE);
        for count in 0..length {
            let step = if past { count } else { length - 1 - count };
            let goes_on = self.gates.and(self.at(left, step), rest);
            rest = self.gates.or(self.at(right, step), goes_on);
            line[step] = rest;
        }
        // The extra turn is where the past repeats, and where the future is not yet whole.
        line.truncate(length - self.period.filter(|_| !past).unwrap_or(0));
        let Some(window) = window else { return Ok(self.trim(line)) };
        let (mut soon, mut reach) = (right.clone(), 0);
        let width = (window.high() - window.low()) as usize;
        while reach < width {
            let by = (reach + 1).min(width - reach);
            let further = self.shift(&soon, by, past)?;
            (soon, reach) = (self.zip(&soon, &further, Gates::or)?, reach + by);
        }
        let line = self.zip(&line, &soon, Gates::and)?;
        self.shift(&line, window.low() as usize, past)
    }

    /// False where there is no such step.
    fn shift(&mut self, line: &Line, by: usize, past: bool) -> Result<Line, Stop> {
        let length = line.len() + if past && self.period.is_some() { by } else { 0 };
        self.meter.spend(WIRE_WORK.saturating_mul(length))?;
        let there = |step: usize| if past { step.checked_sub(by) } else { step.checked_add(by) };
        let wire = |step| there(step).map_or(Wire::FALSE, |there| self.at(line, there));
        Ok(self.trim((0..length).map(wire).collect()))
    }

    fn zip(
        &mut self,
        f: &Line,
        g: &Line,
        gate: fn(&mut Gates<(Input, usize)>, Wire, Wire) -> Wire,
    ) -> Result<Line, Stop> {
        let mut line = Line::new();
        for step in 0..f.len().max(g.len()) {
            self.meter.spend(WIRE_WORK)?;
            let (a, b) = (self.at(f, step), self.at(g, step));
            line.push(gate(&mut self.gates, a, b));
        }
        Ok(self.trim(line))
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
        while let Some(period) = self.period.filter(|_| line.len() > self.steps)
            && line.last() == line.get(line.len() - 1 - period)
        {
            line.pop();
        }
        line
    }
}

fn not(line: &Line) -> Line {
    line.iter().map(|&wire| !wire).collect()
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
