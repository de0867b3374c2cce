//! Conflict analysis: first-UIP clauses, cores of assumptions, and forgetting.

use super::clauses::{ClauseId, GIVEN};
use super::{Lit, NO_REASON, Sparse, TEMPORARY, Value};

/// How many reasons deep a literal is followed to show that it is implied.
const MINIMISE_DEPTH: u32 = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    None,
    /// In the clause being learnt, or implied by it.
    Covered,
    NotImplied,
}

impl Sparse {
    fn mark(&mut self, var: usize, mark: Mark) {
        self.vars[var].mark = mark;
        self.marked.push(var as u32);
    }

    fn unmark_all(&mut self) {
        self.work += self.marked.len();
        for var in self.marked.drain(..) {
            self.vars[var as usize].mark = Mark::None;
        }
    }

    /// Learns a clause from a conflict above the assumptions, jumps back and asserts it.
    pub(super) fn learn(&mut self, conflict: ClauseId) {
        let mut clause = std::mem::take(&mut self.scratch);
        self.resolve_to_first_uip(conflict, &mut clause);
        let asserted = clause[0];
        clause.retain(|&lit| lit == asserted || !self.is_implied(lit.var(), MINIMISE_DEPTH));
        self.unmark_all();
        clause[1..].sort_unstable_by_key(|lit| std::cmp::Reverse(self.vars[lit.var()].level));
        let level = |lit: &Lit| self.vars[lit.var()].level;
        let glue = clause.chunk_by(|a, b| level(a) == level(b)).count() as u32;
        self.backtrack(clause.get(1).map_or(0, level));
        let reason = if clause.len() == 1 { NO_REASON } else { self.attach(&clause, glue) };
        self.assign(asserted, reason);
        self.learnt += 1;
        self.activity.decay();
        self.scratch = clause;
    }

    fn resolve_to_first_uip(&mut self, conflict: ClauseId, clause: &mut Vec<Lit>) {
        clause.clear();
        clause.push(Lit::FALSE);
        let (mut reason, mut open, mut place) = (conflict, 0, self.trail.len());
        loop {
            self.work += self.clauses.lits(reason).len();
            for index in 0..self.clauses.lits(reason).len() {
                let lit = self.clauses.lits(reason)[index];
                let var = self.vars[lit.var()];
                if var.mark == Mark::None && var.level > 0 {
                    self.mark(lit.var(), Mark::Covered);
                    self.activity.bump(lit.var());
                    if var.level == self.level() { open += 1 } else { clause.push(lit) }
                }
            }
            place -= 1;
            while self.vars[self.trail[place].var()].mark == Mark::None {
                place -= 1;
            }
            open -= 1;
            if open == 0 {
                clause[0] = !self.trail[place];
                return;
            }
            reason = self.vars[self.trail[place].var()].reason;
        }
    }

    /// Whether the other literals of the clause being learnt imply this variable's value.
    fn is_implied(&mut self, var: usize, depth: u32) -> bool {
        let reason = self.vars[var].reason;
        if reason == NO_REASON || depth == 0 {
            return false;
        }
        (0..self.clauses.lits(reason).len()).all(|index| {
            let cause = self.clauses.lits(reason)[index].var();
            if cause == var || self.vars[cause].level == 0 {
                return true;
            }
            if self.vars[cause].mark == Mark::None {
                let implied = self.is_implied(cause, depth - 1);
                self.mark(cause, if implied { Mark::Covered } else { Mark::NotImplied });
            }
            self.vars[cause].mark == Mark::Covered
        })
    }

    /// Adds to the core the assumptions that made all of `falsified` false.
    pub(super) fn blame(&mut self, falsified: &[Lit]) {
        for lit in falsified {
            if self.vars[lit.var()].mark == Mark::None {
                self.mark(lit.var(), Mark::Covered);
            }
        }
        let mut next = 0;
        while let Some(&var) = self.marked.get(next) {
            next += 1;
            let (var, state) = (var as usize, self.vars[var as usize]);
            if state.level == 0 || var == TEMPORARY {
                continue;
            }
            if state.reason == NO_REASON {
                let lit = Lit::positive(var);
                self.core.push(lit.signed(self.value(lit) == Value::True));
                continue;
            }
            for index in 0..self.clauses.lits(state.reason).len() {
                let cause = self.clauses.lits(state.reason)[index].var();
                if self.vars[cause].mark == Mark::None {
                    self.mark(cause, Mark::Covered);
                }
            }
        }
        self.unmark_all();
    }

    /// At level 0, with propagation done: drops satisfied clauses and the worse half of the learnt.
    pub(super) fn forget(&mut self) {
        let old = self.clauses.drain();
        let rank = |age: usize, glue: u32| (glue, std::cmp::Reverse(age));
        let learnt = old.iter().enumerate().filter(|(_, (_, glue))| *glue != GIVEN);
        let mut ranks: Vec<_> = learnt.map(|(age, (_, glue))| rank(age, glue)).collect();
        ranks.sort_unstable();
        let worst_kept = ranks.get(ranks.len() / 2).copied().unwrap_or(rank(0, GIVEN));
        let mut clause = std::mem::take(&mut self.scratch);
        self.temporaries.clear();
        for (age, (lits, glue)) in old.iter().enumerate() {
            self.work += lits.len();
            let wanted = glue == GIVEN || lits.len() == 2 || rank(age, glue) <= worst_kept;
            if wanted && self.simplify(lits, &mut clause) {
                self.attach(&clause, glue);
            }
        }
        self.scratch = clause;
        self.learnt = 0;
        self.learnt_limit += 300;
        self.tidy_words = self.clauses.words();
    }
}
