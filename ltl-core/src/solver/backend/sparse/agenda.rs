//! The clauses that need a decision if unassigned variables are to count as false.
//!
//! Propagation settles every clause with at most one positive literal. Another needs a choice once
//! all its negated variables are true, so it is listed under each of them and looked at as they
//! appear on the trail. Every clause listed before the cursor is satisfied, or has a negated
//! variable that was unassigned when the cursor passed.

use super::{Lit, Value};

#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    on_trail: u32,
    in_list: u32,
}

#[derive(Default)]
pub(super) struct Agenda {
    /// Clauses end to end: negative literals, then positive ones from the cheapest.
    lits: Vec<Lit>,
    /// By variable. Clauses with no negative literal are under variable 0.
    lists: Vec<Vec<(u32, u32)>>,
    costs: Vec<u32>,
    pub cursor: Cursor,
}

impl Agenda {
    pub fn add_var(&mut self, cost: u32) {
        self.lists.push(Vec::new());
        self.costs.push(cost);
    }

    pub fn words(&self) -> usize {
        self.lits.len()
    }

    pub fn add(&mut self, clause: &[Lit]) {
        let positives = clause.iter().filter(|lit| lit.is_positive()).count();
        if positives < 2 {
            return;
        }
        let start = self.lits.len();
        self.lits.extend_from_slice(clause);
        self.lits[start..].sort_by_key(|lit| lit.is_positive().then(|| self.costs[lit.var()]));
        let range = (start as u32, self.lits.len() as u32);
        for lit in &self.lits[start..][..clause.len() - positives] {
            self.lists[lit.var()].push(range);
        }
        if positives == clause.len() {
            self.lists[0].push(range);
        }
    }

    /// The cheapest `allowed` literal of the first clause that needs a choice.
    pub fn choose(
        &mut self,
        trail: &[Lit],
        values: &[Value],
        allowed: impl Fn(Lit) -> bool,
        work: &mut usize,
    ) -> Option<Lit> {
        while let Some(&assigned) = trail.get(self.cursor.on_trail as usize) {
            let list = if assigned.is_positive() { &self.lists[assigned.var()][..] } else { &[] };
            'clauses: while let Some(&(start, end)) = list.get(self.cursor.in_list as usize) {
                *work += 1;
                let mut choice = None;
                for &lit in &self.lits[start as usize..end as usize] {
                    match values[lit.code()] {
                        Value::False => {}
                        Value::Unassigned if lit.is_positive() => {
                            choice = choice.or(allowed(lit).then_some(lit));
                        }
                        _ => {
                            self.cursor.in_list += 1;
                            continue 'clauses;
                        }
                    }
                }
                return choice;
            }
            self.cursor = Cursor { on_trail: self.cursor.on_trail + 1, in_list: 0 };
        }
        None
    }
}
