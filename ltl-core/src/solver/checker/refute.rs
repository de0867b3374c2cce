//! Asks varisat whether a wire can be true.
//!
//! Each question gets a fresh solver with no assumptions, which checks its own proof. The clauses
//! are Plaisted and Greenbaum's (1986).

use std::io;

use varisat::{ExtendFormula, Lit, ProofFormat, Solver};

use crate::solver::encoding::circuit::{Gate, Gates, Input, Wire};
use crate::solver::meter::{Meter, Stop};

pub(super) fn is_possible(
    gates: &Gates<Input>,
    root: Wire,
    meter: &mut Meter<'_>,
) -> Result<bool, Stop> {
    if root.gate() == Wire::TRUE.gate() {
        return Ok(root == Wire::TRUE);
    }
    meter.scoped(|meter| {
        let clauses = clauses(gates, root);
        let size = clauses.iter().map(|clause| 4 + clause.len()).sum::<usize>();
        meter.allocate(48 * size)?;
        meter.spend(4 * size)?;
        let mut progress = Progress { meter, stopped: None };
        let mut solver = Solver::new();
        solver.write_proof(&mut progress, ProofFormat::Varisat);
        solver.enable_self_checking();
        solver.add_formula(&clauses);
        let answer = solver.solve();
        drop(solver);
        answer
            .map_err(|error| progress.stopped.unwrap_or_else(|| panic!("varisat failed: {error}")))
    })
}

fn clauses(gates: &Gates<Input>, root: Wire) -> varisat::CnfFormula {
    let uses = gates.uses([root]);
    let mut cnf = varisat::CnfFormula::new();
    let mut vars: Vec<Option<Lit>> = vec![None; gates.count()];
    let mut defined = vec![false; 2 * gates.count()];
    // Each entry asks for `guard -> wire`.
    let mut pending = vec![(None, root)];
    let mut clause = Vec::new();
    while let Some((guard, wire)) = pending.pop() {
        let inline = |inner: Wire| inner.gate() == wire.gate() || uses[inner.gate()] == 1;
        for factor in gates.factors(wire, |_| true, inline) {
            clause.clear();
            clause.extend(guard.map(|guard: Lit| !guard));
            for excuse in gates.factors(!factor, |_| true, inline).into_iter().map(|inner| !inner) {
                let lit =
                    *vars[excuse.gate()].get_or_insert_with(|| cnf.new_lit()) ^ excuse.is_negated();
                clause.push(lit);
                if matches!(gates.get(excuse), Gate::And(..))
                    && !std::mem::replace(&mut defined[excuse.code()], true)
                {
                    pending.push((Some(lit), excuse));
                }
            }
            cnf.add_clause(&clause);
        }
    }
    cnf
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
