//! batsat, a MiniSat that assigns every variable.

use batsat::{Callbacks, ClauseKind, SolverInterface, lbool};

use super::{Lit, Meter, Question, Sat, Stop};

/// batsat cannot call a borrowed meter, so it is paused after this many conflicts and resumed.
const CONFLICTS_A_SLICE: u32 = 300;

#[derive(Default)]
struct Pause {
    conflicts: u32,
    literals: usize,
}

impl Callbacks for Pause {
    fn on_new_clause(&mut self, clause: &[batsat::Lit], _: ClauseKind) {
        self.conflicts += 1;
        self.literals += clause.len();
    }

    fn on_delete_clause(&mut self, clause: &[batsat::Lit]) {
        self.literals = self.literals.saturating_sub(clause.len());
    }

    fn stop(&self) -> bool {
        self.conflicts >= CONFLICTS_A_SLICE
    }
}

pub(crate) struct Dense {
    solver: batsat::Solver<Pause>,
    clause: Vec<batsat::Lit>,
    core: Vec<Lit>,
    counted: usize,
    propagations: u64,
}

impl Default for Dense {
    fn default() -> Self {
        let solver = batsat::Solver::new(batsat::SolverOpts::default(), Pause::default());
        let mut this =
            Self { solver, clause: Vec::new(), core: Vec::new(), counted: 0, propagations: 0 };
        let truth = this.new_var(0);
        this.add(&[truth]);
        this.new_var(0);
        this
    }
}

fn theirs(lit: Lit) -> batsat::Lit {
    batsat::Lit::new(batsat::Var::unsafe_from_idx(lit.var() as u32), lit.is_positive())
}

impl Sat for Dense {
    fn new_var(&mut self, _cost: u32) -> Lit {
        Lit::positive(self.solver.new_var_default().idx() as usize)
    }

    fn add(&mut self, clause: &[Lit]) {
        self.clause.clear();
        self.clause.extend(clause.iter().copied().map(theirs));
        self.solver.cb_mut().literals += clause.len();
        self.solver.add_clause_reuse(&mut self.clause);
    }

    fn account(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let bytes = 120 * self.solver.num_vars() as usize + 16 * self.solver.cb().literals;
        meter.resize(&mut self.counted, bytes)?;
        let paid = std::mem::replace(&mut self.propagations, self.solver.num_propagations());
        meter.spend(20 + 3 * (self.propagations - paid) as usize)
    }

    fn solve(&mut self, question: Question<'_>, meter: &mut Meter<'_>) -> Result<bool, Stop> {
        let mut assume: Vec<_> = question.assume.iter().copied().map(theirs).collect();
        let switch = (!question.also.is_empty()).then(|| self.new_var(0));
        if let Some(switch) = switch {
            self.add(&[question.also, &[!switch]].concat());
            assume.insert(0, theirs(switch));
        }
        let answer = loop {
            self.solver.cb_mut().conflicts = 0;
            let answer = self.solver.solve_limited(&assume);
            self.account(meter)?;
            if answer != lbool::UNDEF {
                break answer == lbool::TRUE;
            }
        };
        self.core.clear();
        if !answer {
            let failed = |lit: &&Lit| self.solver.unsat_core_contains_lit(!theirs(**lit));
            self.core.extend(question.assume.iter().filter(failed));
        }
        if let Some(switch) = switch {
            self.add(&[!switch]);
        }
        Ok(answer)
    }

    fn model(&self) -> impl Iterator<Item = usize> {
        let values = self.solver.get_model().iter().enumerate();
        values.filter(|(_, value)| **value == lbool::TRUE).map(|(var, _)| var)
    }

    fn core(&self) -> &[Lit] {
        &self.core
    }
}
