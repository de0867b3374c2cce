//! Clause storage and watch lists.
//!
//! A clause is watched by its first two literals. Unless it is satisfied, neither is false once
//! propagation is done.

use super::Lit;

/// Where a clause starts in the arena.
pub(super) type ClauseId = u32;

const HEADER: usize = 2;
const BINARY: u32 = 1 << 31;
/// The glue of a clause that was given, not learnt.
pub(super) const GIVEN: u32 = 0;
const DELETED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// Another literal of the clause. If it is true, the clause need not be read.
    pub blocker: Lit,
    tagged: u32,
}

impl Watch {
    pub fn clause(self) -> ClauseId {
        self.tagged & !BINARY
    }

    pub fn is_binary(self) -> bool {
        self.tagged & BINARY != 0
    }
}

#[derive(Default)]
pub(super) struct Clauses {
    /// For each clause its length, its glue and its literals.
    arena: Vec<Lit>,
    /// By literal: the clauses to visit when it becomes false.
    pub watches: Vec<Vec<Watch>>,
}

impl Clauses {
    pub fn words(&self) -> usize {
        self.arena.len()
    }

    pub fn attach(&mut self, lits: &[Lit], glue: u32) -> ClauseId {
        let id = self.arena.len() as u32;
        self.arena.extend([Lit(lits.len() as u32), Lit(glue)]);
        self.arena.extend_from_slice(lits);
        let tagged = if lits.len() == 2 { id | BINARY } else { id };
        self.watches[lits[0].code()].push(Watch { blocker: lits[1], tagged });
        self.watches[lits[1].code()].push(Watch { blocker: lits[0], tagged });
        id
    }

    pub fn detach(&mut self, id: ClauseId) {
        for watched in 0..2 {
            let watches = &mut self.watches[self.arena[id as usize + HEADER + watched].code()];
            if let Some(place) = watches.iter().rposition(|watch| watch.clause() == id) {
                watches.swap_remove(place);
            }
        }
        self.arena[id as usize + 1] = Lit(DELETED);
    }

    fn range(&self, id: ClauseId) -> std::ops::Range<usize> {
        let start = id as usize + HEADER;
        start..start + self.arena[id as usize].code()
    }

    pub fn lits(&self, id: ClauseId) -> &[Lit] {
        &self.arena[self.range(id)]
    }

    pub fn lits_mut(&mut self, id: ClauseId) -> &mut [Lit] {
        let range = self.range(id);
        &mut self.arena[range]
    }

    /// Empties the store, and gives what it had with each clause's glue, oldest first.
    pub fn drain(&mut self) -> Drained {
        self.watches.iter_mut().for_each(Vec::clear);
        Drained(std::mem::take(&mut self.arena))
    }
}

pub(super) struct Drained(Vec<Lit>);

impl Drained {
    pub fn iter(&self) -> impl Iterator<Item = (&[Lit], u32)> {
        let mut rest = self.0.as_slice();
        let clauses = std::iter::from_fn(move || {
            let ([length, glue], body) = rest.split_first_chunk()?;
            let (lits, after) = body.split_at(length.code());
            rest = after;
            Some((lits, glue.0))
        });
        clauses.filter(|&(_, glue)| glue != DELETED)
    }
}
