//! Reasons about a few named points in time and the gaps between them, so that the cost does not
//! follow the intervals' bounds.
//!
//! It reads the query as first-order logic over the integers (Li, Vardi and Rozier, 2019), and
//! instantiates a quantifier only where the latest model breaks it (Ge and de Moura, 2009). It may
//! never end on a query whose traces all change very often.
//!
//! Invariant: each clause is true of every trace, by an inference that the certificate lists.

mod clauses;
mod times;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Answer;
use crate::evaluate::Evaluation;
use crate::formula::{Formula, Logic, Node};
use crate::solver::Query;
use crate::solver::backend::{Lit, Question, Sat, Sparse};
use crate::solver::certificate::{Certificate, Claim, END, Point, Proof, START};
use crate::solver::encoding::obligations::{Beyond, Horizon, System};
use crate::solver::meter::{Meter, Stop};
use crate::trace::Trace;
use clauses::{Clauses, Model};

pub(crate) fn search(query: Query<'_>, meter: &mut Meter<'_>) -> Result<Answer, Stop> {
    let subformulas = query.formulas.subformulas(query.conjuncts);
    let mut values = Values::new(query, &subformulas, meter)?;
    let mut search =
        Search { query, clauses: Clauses::new(query), bounds: bounds(query, &subformulas) };
    let roots: Vec<_> = query.conjuncts.iter().map(|&root| search.clauses.root(root)).collect();
    while let Some(model) = search.clauses.solve(&roots, meter)? {
        let times = match times::earliest(search.clauses.points(), &model.gaps, meter)? {
            Ok(times) => times,
            Err(cycle) => {
                search.clauses.cycle(cycle);
                continue;
            }
        };
        let Some(trace) = values.trace(&model, &times, &mut search.clauses, meter)? else {
            continue;
        };
        meter.spend(subformulas.len() * (4 + times.len()))?;
        let truths =
            Evaluation::new(query.formulas, query.conjuncts, &trace).map_err(|_| Stop::GaveUp)?;
        if query.conjuncts.iter().all(|&conjunct| truths.at(conjunct, 0) == Some(true)) {
            return Ok(Answer::Sat(trace));
        }
        let known = search.clauses.inferences.len();
        // Each new point invites more, so what needs none comes first.
        for may_grow in [false, true] {
            if search.clauses.inferences.len() == known {
                for &claim in &model.claims {
                    meter.spend(8 + times.len() / 4)?;
                    search.refine(claim, may_grow, &model, &times, &truths);
                }
            }
        }
        if search.clauses.inferences.len() == known {
            return Err(Stop::GaveUp);
        }
    }
    let blamed: FxHashSet<_> = search.clauses.core().iter().collect();
    let core = (0..roots.len()).filter(|&index| blamed.contains(&roots[index])).collect();
    Ok(Answer::Unsat {
        core,
        certificate: Some(Certificate(Proof::Points(search.clauses.inferences))),
    })
}

/// The distances at which one change in a trace causes another.
fn bounds(query: Query<'_>, subformulas: &[Formula]) -> FxHashSet<u64> {
    let ends = subformulas.iter().flat_map(|&formula| match query.formulas[formula] {
        Node::Shift(_, steps, _) => [steps; 2],
        node => node.window().map_or([0; 2], |window| [window.low(), window.high()]),
    });
    ends.map(u64::from).flat_map(|end| [end, end + 1]).collect()
}

struct Search<'a> {
    query: Query<'a>,
    clauses: Clauses<'a>,
    bounds: FxHashSet<u64>,
}

impl Search<'_> {
    /// If the trace breaks a temporal `claim`, adds the inference that the model overlooked.
    fn refine(
        &mut self,
        claim: Claim,
        may_grow: bool,
        model: &Model,
        times: &[u64],
        truths: &Evaluation,
    ) -> Option<()> {
        let now = times[claim.point as usize];
        let scan = self
            .clauses
            .scan(claim)
            .filter(|_| truths.at(claim.formula, now) != Some(claim.truth))?;
        let Some(stop) = self.clauses.stop_of(claim) else {
            if may_grow || scan.stop.is_none() {
                self.clauses.expand(claim, scan);
            }
            return None;
        };
        let (kept, first) = (scan.keep?, now.checked_add_signed(scan.signed(scan.low))?);
        let broken = if scan.past {
            truths.last_until(kept.part.formula, first, !kept.truth)?
        } else {
            truths.first_from(kept.part.formula, first, !kept.truth)?
        };
        let stop = stop.filter(|stop| model.found.contains(stop));
        let distance = |time: u64| scan.signed(time as i64 - now as i64);
        let last = stop.map(|stop| distance(times[stop as usize]) + scan.overlap - 1).or(scan.high);
        let is_broken = |time: u64| {
            (scan.low..=last.unwrap_or(i64::MAX)).contains(&distance(time))
                && truths.at(kept.part.formula, time) == Some(!kept.truth)
        };
        is_broken(broken).then_some(())?;
        let in_use = |&point: &Point| match point {
            END => self.query.logic == Logic::Ltlf,
            _ => !self.clauses.is_stop(point) || model.found.contains(&point),
        };
        let points: Vec<_> = (START..times.len() as Point).filter(in_use).collect();
        let there = points.iter().copied().filter(|&point| is_broken(times[point as usize]));
        // One broken instance is enough: the claims that it makes are refined in their turn.
        there.clone().all(|point| !self.clauses.has_instance(claim, point)).then_some(())?;
        // The interval's ends say most about the operators inside it.
        let ends = [Some(scan.low), scan.high].into_iter().flatten().map(|end| scan.signed(end));
        let end = { ends }.find(|&end| now.checked_add_signed(end).is_some_and(is_broken));
        let apart = |point: Point| times[point as usize].abs_diff(broken);
        let point = match (there.max_by_key(|&point| distance(times[point as usize])), end) {
            (Some(point), _) => point,
            (None, Some(end)) => self.clauses.offset(claim.point, end),
            (None, None) => {
                let likeliest =
                    |&point: &Point| (!self.bounds.contains(&apart(point)), apart(point));
                let cause = points.into_iter().min_by_key(likeliest).filter(|_| may_grow)?;
                self.clauses.offset(cause, broken as i64 - times[cause as usize] as i64)
            }
        };
        self.clauses.instantiate(claim, scan, point);
        None
    }
}

/// Finds values of the signals for what a model claims of them.
struct Values {
    logic: Logic,
    /// Of the query's signals and comparisons alone.
    system: System,
    sat: Sparse,
}

impl Values {
    fn new(query: Query<'_>, subformulas: &[Formula], meter: &mut Meter<'_>) -> Result<Self, Stop> {
        let is_atom = |formula: &Formula| {
            matches!(query.formulas[*formula], Node::Signal(_) | Node::Compare(..))
        };
        let atoms: Vec<_> = subformulas.iter().copied().filter(is_atom).collect();
        let horizon = Horizon { steps: 1, beyond: Beyond::Open };
        let system =
            System::new(Query { conjuncts: &atoms, logic: Logic::Ltl, ..query }, horizon, meter)?;
        Ok(Self { logic: query.logic, sat: system.cnf.load([], meter)?, system })
    }

    /// A trace in which each atom keeps its claimed value until it must change, and whose last step
    /// repeats if it is infinite. Where claims about one step clash, `clauses` learn that instead.
    fn trace(
        &mut self,
        model: &Model,
        times: &[u64],
        clauses: &mut Clauses<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Trace>, Stop> {
        let mut steps = BTreeMap::from([(0, Vec::new())]);
        for &claim in &model.claims {
            if let Ok(atom) = self.system.atoms.binary_search_by_key(&claim.formula, |atom| atom.0)
            {
                let lit = self.system.atoms[atom].1.signed(claim.truth);
                steps.entry(times[claim.point as usize]).or_default().push((lit, claim));
            }
        }
        let (mut held, mut runs) = (Vec::<Lit>::new(), Vec::new());
        for (&time, claims) in &steps {
            let assume: Vec<_> = claims.iter().map(|claim| claim.0).collect();
            if self.sat.solve(Question { assume: &assume, prefer: &held, also: &[] }, meter)? {
                runs.push((time, self.sat.model().map(|var| var as u32).collect::<Vec<_>>()));
            } else {
                let claimed =
                    |lit: &Lit| claims.iter().find(|claim| claim.0 == *lit).map(|claim| claim.1);
                clauses.clash(self.sat.core().iter().filter_map(claimed).collect());
            }
            meter.spend(held.len() * assume.len() / 8)?;
            held.retain(|old| assume.iter().all(|new| new.var() != old.var()));
            held.splice(..0, assume);
        }
        let last = times.iter().copied().max().unwrap_or(0);
        let ends = runs.iter().skip(1).map(|run| run.0).chain([last + 1]);
        let counted =
            runs.iter().zip(ends).map(|((time, vars), end)| (self.system.bits(vars), end - time));
        let loop_start = (self.logic == Logic::Ltl).then_some(last);
        Ok((runs.len() == steps.len()).then(|| super::trace_of_runs(counted, loop_start)))
    }
}
