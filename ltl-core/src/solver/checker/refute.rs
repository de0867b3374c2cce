//! Asks varisat whether wires can be true. It never asks for a core, which varisat gets wrong.
//!
//! The clauses are Plaisted and Greenbaum's (1986).

use std::hash::Hash;
use std::io;

use varisat::{ExtendFormula, Lit, ProofFormat, Solver};

use super::{Failure, Rejection};
use crate::solver::encoding::circuit::{Gate, Gates, Wire};
use crate::solver::meter::{Meter, Stop};

/// One line of an argument.
#[derive(Clone, Copy)]
pub(super) enum Line {
    /// Later lines take this for granted.
    Given(Wire),
    /// The argument fails for this reason if the wire can be true.
    Fault(Wire, Rejection),
}

/// Rejects for the first fault that is possible.
pub(super) fn rule_out<Input: Copy + Eq + Hash>(
    gates: &Gates<Input>,
    lines: &[Line],
    meter: &mut Meter<'_>,
) -> Result<(), Failure> {
    let is_open = |line: &Line| matches!(line, Line::Fault(wire, _) if *wire != Wire::FALSE);
    let Some(last) = lines.iter().rposition(is_open) else { return Ok(()) };
    let lines = &lines[..=last];
    let uses = gates.uses(lines.iter().map(|(Line::Given(wire) | Line::Fault(wire, _))| *wire));
    meter.scoped(|meter| {
        let size = uses.iter().filter(|&&uses| uses > 0).count();
        meter.allocate(300 * size)?;
        meter.spend(10 * size)?;
        let mut progress = Progress { meter, stopped: None };
        let mut solver = Solver::new();
        solver.write_proof(&mut progress, ProofFormat::Varisat);
        let (vars, defined) = (vec![None; gates.count()], vec![false; 2 * gates.count()]);
        let found =
            Refuter { gates, uses, solver, vars, defined, pending: Vec::new() }.first_fault(lines);
        let stopped = |error| progress.stopped.unwrap_or_else(|| panic!("varisat failed: {error}"));
        found.map_err(stopped)?.map_or(Ok(()), |rejection| Err(rejection.into()))
    })
}

struct Refuter<'a, Input> {
    gates: &'a Gates<Input>,
    uses: Vec<u32>,
    solver: Solver<'a>,
    /// By gate.
    vars: Vec<Option<Lit>>,
    /// By wire: whether its literal implies it.
    defined: Vec<bool>,
    /// Each entry asks for `guard -> wire`.
    pending: Vec<(Option<Lit>, Wire)>,
}

impl<Input: Copy + Eq + Hash> Refuter<'_, Input> {
    fn first_fault(
        mut self,
        lines: &[Line],
    ) -> Result<Option<Rejection>, varisat::solver::SolverError> {
        let truth = self.lit(Wire::TRUE);
        self.solver.add_clause(&[truth]);
        for &line in lines {
            match line {
                Line::Given(wire) => self.pending.push((None, wire)),
                Line::Fault(Wire::FALSE, _) => {}
                Line::Fault(wire, rejection) => {
                    let assumed: Vec<_> = self
                        .factors(wire, wire)
                        .into_iter()
                        .map(|factor| self.lit(factor))
                        .collect();
                    self.write_clauses();
                    self.solver.assume(&assumed);
                    if self.solver.solve()? {
                        return Ok(Some(rejection));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Splits `wire` down to the gates that something beside `owner` uses.
    fn factors(&self, wire: Wire, owner: Wire) -> Vec<Wire> {
        let inline = |inner: Wire| inner.gate() == owner.gate() || self.uses[inner.gate()] == 1;
        self.gates.factors(wire, |_| true, inline)
    }

    /// A literal that implies `wire`.
    fn lit(&mut self, wire: Wire) -> Lit {
        let lit = *self.vars[wire.gate()].get_or_insert_with(|| self.solver.new_lit())
            ^ wire.is_negated();
        if matches!(self.gates.get(wire), Gate::And(..))
            && !std::mem::replace(&mut self.defined[wire.code()], true)
        {
            self.pending.push((Some(lit), wire));
        }
        lit
    }

    fn write_clauses(&mut self) {
        let mut clause = Vec::new();
        while let Some((guard, wire)) = self.pending.pop() {
            for factor in self.factors(wire, wire) {
                clause.clear();
                clause.extend(guard.map(|guard| !guard));
                for excuse in self.factors(!factor, wire) {
                    clause.push(self.lit(!excuse));
                }
                self.solver.add_clause(&clause);
            }
        }
    }
}

/// varisat has no way to stop but a proof that cannot be written, so the proof is the meter.
struct Progress<'a, 'b> {
    meter: &'a mut Meter<'b>,
    stopped: Option<Stop>,
}

impl io::Write for Progress<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stopped = self.stopped.or_else(|| self.meter.spend(4 * bytes.len()).err());
        if self.stopped.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
