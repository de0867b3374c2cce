//! A CDCL solver for which an unassigned variable is false.
//!
//! The search is MiniSat's (Eén and Sörensson, 2003) with Glucose's measure of learnt clauses
//! (Audemard and Simon, 2009). It departs in its decisions: like a tableau, it only satisfies the
//! clauses that the true variables call for, by their cheapest literal. So a call costs what it
//! touches rather than the size of the formula, and its model makes few promises about the next
//! step. Only a call that meets many conflicts turns to VSIDS.

mod activity;
mod agenda;
mod clauses;
mod learn;

use super::{Lit, Meter, Question, Sat, Stop};
use activity::Activity;
use agenda::{Agenda, Cursor};
use clauses::{ClauseId, Clauses, GIVEN};
use learn::Mark;

const NO_REASON: ClauseId = ClauseId::MAX;
/// The variable that switches on [`Question::also`], and so marks all that is learnt from it.
const TEMPORARY: usize = 1;
/// Conflicts after which a call drops its preferences and follows VSIDS.
const PATIENCE: u32 = 30;
const RESTART_UNIT: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    True,
    False,
    Unassigned,
}

#[derive(Clone, Copy)]
struct Var {
    level: u32,
    reason: ClauseId,
    mark: Mark,
    was_true: bool,
}

#[derive(Clone, Copy)]
struct Level {
    trail_start: u32,
    cursor: Cursor,
    preferences_tried: u32,
}

/// Who picks the next decision.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The preferences, then the agenda.
    Cheapest,
    /// VSIDS, then the agenda.
    Active,
    /// The agenda, within the model just found, to shed what VSIDS set without need.
    Shrink,
}

pub(crate) struct Sparse {
    clauses: Clauses,
    agenda: Agenda,
    activity: Activity,
    /// By literal.
    values: Vec<Value>,
    vars: Vec<Var>,
    trail: Vec<Lit>,
    propagated: usize,
    /// All the assumptions share level 1.
    levels: Vec<Level>,
    preferences_tried: u32,
    mode: Mode,
    contradictory: bool,
    core: Vec<Lit>,
    temporaries: Vec<ClauseId>,
    learnt: usize,
    learnt_limit: usize,
    tidy_words: usize,
    marked: Vec<u32>,
    scratch: Vec<Lit>,
    work: usize,
    counted: usize,
}

impl Default for Sparse {
    fn default() -> Self {
        let mut this = Self {
            clauses: Clauses::default(),
            agenda: Agenda::default(),
            activity: Activity::new(),
            values: Vec::new(),
            vars: Vec::new(),
            trail: Vec::new(),
            propagated: 0,
            levels: Vec::new(),
            preferences_tried: 0,
            mode: Mode::Cheapest,
            contradictory: false,
            core: Vec::new(),
            temporaries: Vec::new(),
            learnt: 0,
            // Tests reach the clean-up on small inputs.
            learnt_limit: if cfg!(test) { 20 } else { 2000 },
            tidy_words: 0,
            marked: Vec::new(),
            scratch: Vec::new(),
            work: 0,
            counted: 0,
        };
        let truth = this.new_var(0);
        this.assign(truth, NO_REASON);
        this.new_var(0);
        this
    }
}

impl Sat for Sparse {
    fn new_var(&mut self, cost: u32) -> Lit {
        self.values.extend([Value::Unassigned; 2]);
        self.clauses.watches.extend([Vec::new(), Vec::new()]);
        self.vars.push(Var { level: 0, reason: NO_REASON, mark: Mark::None, was_true: false });
        self.agenda.add_var(cost);
        self.activity.add_var();
        self.work += 1;
        Lit::positive(self.vars.len() - 1)
    }

    fn add(&mut self, lits: &[Lit]) {
        self.reset();
        self.add_at_root(lits);
    }

    fn account(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let bytes = 160 * self.vars.len() + 12 * (self.clauses.words() + self.agenda.words());
        meter.resize(&mut self.counted, bytes)?;
        meter.spend(std::mem::take(&mut self.work) / 2 + 2)
    }

    fn solve(&mut self, question: Question<'_>, meter: &mut Meter<'_>) -> Result<bool, Stop> {
        self.reset();
        self.core.clear();
        if !question.also.is_empty() {
            self.add_at_root(&[question.also, &[!Lit::positive(TEMPORARY)]].concat());
        }
        let answer = self.search(question, meter);
        self.mode = Mode::Cheapest;
        self.activity.clear();
        self.account(meter)?;
        answer
    }

    fn model(&self) -> impl Iterator<Item = usize> {
        self.trail.iter().filter(|lit| lit.is_positive()).map(|lit| lit.var())
    }

    fn core(&self) -> &[Lit] {
        &self.core
    }
}

impl Sparse {
    /// What follows from `assume` by propagation alone, unless that is a contradiction.
    pub fn consequences(
        &mut self,
        assume: &[Lit],
        meter: &mut Meter<'_>,
    ) -> Result<Option<&[Lit]>, Stop> {
        self.reset();
        self.core.clear();
        let possible =
            !self.contradictory && self.assume(Question { assume, ..Question::default() });
        self.work += self.trail.len() / 2;
        self.account(meter)?;
        Ok(possible.then_some(&self.trail))
    }

    fn value(&self, lit: Lit) -> Value {
        self.values[lit.code()]
    }

    fn level(&self) -> u32 {
        self.levels.len() as u32
    }

    /// Undoes the last call: its model, its temporary clause, and what was learnt from that.
    fn reset(&mut self) {
        self.backtrack(0);
        while let Some(clause) = self.temporaries.pop() {
            self.clauses.detach(clause);
        }
        let off = !Lit::positive(TEMPORARY);
        if self.value(off) == Value::True {
            // No clause has the switch unnegated, so nothing was derived from this.
            self.trail.retain(|&lit| lit != off);
            self.propagated = self.trail.len();
            self.values[off.code()] = Value::Unassigned;
            self.values[(!off).code()] = Value::Unassigned;
        }
    }

    /// Copies the distinct unassigned literals into `clause`, or returns false if it always holds.
    fn simplify(&self, lits: &[Lit], clause: &mut Vec<Lit>) -> bool {
        clause.clear();
        for &lit in lits {
            match self.value(lit) {
                Value::True => return false,
                Value::False => {}
                Value::Unassigned => clause.push(lit),
            }
        }
        clause.sort_unstable();
        clause.dedup();
        clause.windows(2).all(|pair| pair[0] != !pair[1])
    }

    fn add_at_root(&mut self, lits: &[Lit]) {
        let mut clause = std::mem::take(&mut self.scratch);
        self.work += 4 + lits.len();
        if !self.contradictory && self.simplify(lits, &mut clause) {
            match clause[..] {
                [] => self.contradictory = true,
                [unit] => {
                    self.assign(unit, NO_REASON);
                    self.contradictory = self.propagate().is_some();
                }
                _ => {
                    self.agenda.add(&clause);
                    self.attach(&clause, GIVEN);
                }
            }
        }
        self.scratch = clause;
    }

    fn attach(&mut self, clause: &[Lit], glue: u32) -> ClauseId {
        let id = self.clauses.attach(clause, glue);
        if clause.contains(&!Lit::positive(TEMPORARY)) {
            self.temporaries.push(id);
        }
        id
    }

    fn assign(&mut self, lit: Lit, reason: ClauseId) {
        self.values[lit.code()] = Value::True;
        self.values[(!lit).code()] = Value::False;
        let level = self.level();
        let var = &mut self.vars[lit.var()];
        (var.level, var.reason) = (level, reason);
        self.trail.push(lit);
    }

    fn open_level(&mut self) {
        let (trail_start, cursor) = (self.trail.len() as u32, self.agenda.cursor);
        self.levels.push(Level { trail_start, cursor, preferences_tried: self.preferences_tried });
    }

    fn backtrack(&mut self, level: u32) {
        let Some(&undone) = self.levels.get(level as usize) else { return };
        for lit in self.trail.drain(undone.trail_start as usize..) {
            self.values[lit.code()] = Value::Unassigned;
            self.values[(!lit).code()] = Value::Unassigned;
            if self.mode == Mode::Active {
                self.vars[lit.var()].was_true = lit.is_positive();
                self.activity.offer(lit.var());
            }
        }
        self.propagated = self.trail.len();
        self.agenda.cursor = undone.cursor;
        self.preferences_tried = undone.preferences_tried;
        self.levels.truncate(level as usize);
    }

    /// Assigns what is forced. Returns a clause that is false, if one turns up.
    fn propagate(&mut self) -> Option<ClauseId> {
        let mut conflict = None;
        while let (None, Some(&assigned)) = (conflict, self.trail.get(self.propagated)) {
            self.propagated += 1;
            let falsified = !assigned;
            let mut watches = std::mem::take(&mut self.clauses.watches[falsified.code()]);
            self.work += 2 + watches.len();
            let (mut read, mut kept) = (0, 0);
            while let Some(&(mut watch)) = watches.get(read) {
                read += 1;
                if self.value(watch.blocker) != Value::True && !watch.is_binary() {
                    let lits = self.clauses.lits_mut(watch.clause());
                    watch.blocker = Lit(lits[0].0 ^ lits[1].0 ^ falsified.0);
                    if self.values[watch.blocker.code()] != Value::True {
                        let usable = |lit: &Lit| self.values[lit.code()] != Value::False;
                        if let Some(found) = lits[2..].iter().position(usable) {
                            let replacement = std::mem::replace(&mut lits[2 + found], falsified);
                            (lits[0], lits[1]) = (watch.blocker, replacement);
                            self.clauses.watches[replacement.code()].push(watch);
                            self.work += 1 + found / 4;
                            continue;
                        }
                    }
                }
                watches[kept] = watch;
                kept += 1;
                match self.value(watch.blocker) {
                    Value::True => {}
                    Value::Unassigned => self.assign(watch.blocker, watch.clause()),
                    Value::False => {
                        conflict = Some(watch.clause());
                        break;
                    }
                }
            }
            watches.drain(kept..read);
            self.clauses.watches[falsified.code()] = watches;
        }
        conflict
    }

    fn search(&mut self, question: Question<'_>, meter: &mut Meter<'_>) -> Result<bool, Stop> {
        let (mut conflicts, mut restarts, mut next_restart) = (0, 0, PATIENCE);
        while !self.contradictory {
            if let Some(conflict) = self.propagate() {
                if self.level() <= 1 {
                    self.fail_on(conflict);
                    break;
                }
                self.learn(conflict);
                self.account(meter)?;
                conflicts += 1;
                if conflicts == next_restart {
                    restarts += 1;
                    next_restart += RESTART_UNIT * luby(restarts);
                    self.mode = Mode::Active;
                    self.backtrack(u32::from(self.learnt < self.learnt_limit));
                }
            } else if self.level() == 0 {
                if self.learnt >= self.learnt_limit
                    || self.clauses.words() > 2 * self.tidy_words + 200_000
                {
                    self.forget();
                }
                if !self.assume(question) {
                    break;
                }
            } else if let Some(decision) = self.decide(question.prefer) {
                self.open_level();
                self.assign(decision, NO_REASON);
            } else if self.mode == Mode::Active {
                self.start_shrinking();
            } else {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fail_on(&mut self, conflict: ClauseId) {
        self.contradictory = self.level() == 0;
        let falsified = self.clauses.lits(conflict).to_vec();
        self.blame(&falsified);
    }

    /// Opens level 1. Each assumption is propagated in turn, so cores favour the first ones.
    fn assume(&mut self, question: Question<'_>) -> bool {
        self.open_level();
        let switch = (!question.also.is_empty()).then_some(Lit::positive(TEMPORARY));
        for &lit in switch.iter().chain(question.assume) {
            match self.value(lit) {
                Value::True => continue,
                Value::Unassigned => self.assign(lit, NO_REASON),
                Value::False => {
                    self.core.extend((lit.var() != TEMPORARY).then_some(lit));
                    self.blame(&[lit]);
                    return false;
                }
            }
            if let Some(conflict) = self.propagate() {
                self.fail_on(conflict);
                return false;
            }
        }
        true
    }

    fn decide(&mut self, prefer: &[Lit]) -> Option<Lit> {
        while let (Mode::Cheapest, Some(&lit)) =
            (self.mode, prefer.get(self.preferences_tried as usize))
        {
            if self.value(lit) == Value::Unassigned {
                return Some(lit);
            }
            self.preferences_tried += 1;
        }
        while let Some(var) = self.activity.pop() {
            self.work += 4;
            if self.value(Lit::positive(var)) == Value::Unassigned && var != TEMPORARY {
                return Some(Lit::positive(var).signed(self.vars[var].was_true));
            }
        }
        let allowed = |lit: Lit| self.mode != Mode::Shrink || self.vars[lit.var()].was_true;
        self.agenda.choose(&self.trail, &self.values, allowed, &mut self.work)
    }

    /// Goes back to the assumptions, remembering the model. Staying within it meets no conflict.
    fn start_shrinking(&mut self) {
        self.work += self.vars.len() / 4;
        for (var, values) in self.vars.iter_mut().zip(self.values.chunks(2)) {
            var.was_true = values[0] == Value::True;
        }
        self.mode = Mode::Shrink;
        self.backtrack(1);
    }
}

/// The `index`th term, from 1, of 1 1 2 1 1 2 4 ….
fn luby(mut index: u32) -> u32 {
    while !(index + 1).is_power_of_two() {
        index -= (1 << index.ilog2()) - 1;
    }
    index.div_ceil(2)
}
