//! Whole states, in shards by their hash, so that threads add to different shards with no lock.
//!
//! The number of shards is fixed, so states get the same numbers with any number of threads.

use std::hash::{BuildHasher, Hash, Hasher};

pub const SHARDS: usize = 64;
/// With more, a shard might run out of numbers.
pub const MAX_STATES: u64 = 1 << 31;

/// A state's place in its shard, times [`SHARDS`], plus the shard.
pub type Id = u32;
/// The parent of an initial state.
pub const NONE: Id = Id::MAX;

#[inline]
pub fn hash(state: &impl Hash) -> u64 {
    // Fx alone leaves patterns in the bits of states that differ little.
    let rough = rustc_hash::FxBuildHasher.hash_one(state);
    let product = u128::from(rough) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

#[inline]
pub fn shard_of(hash: u64) -> usize {
    hash as usize % SHARDS
}

#[inline]
pub fn id(shard: usize, place: usize) -> Id {
    (place * SHARDS + shard) as Id
}

#[inline]
pub fn split(id: Id) -> (usize, usize) {
    (id as usize % SHARDS, id as usize / SHARDS)
}

/// Aligned, so that threads that write to neighbours share no cache line.
#[repr(align(128))]
pub struct Shard<State> {
    pub states: Vec<State>,
    /// By place, the state from which it was first reached.
    pub parents: Vec<Id>,
    /// Open addressing. A slot has the upper half of a hash and one more than a place, or is 0.
    slots: Vec<u64>,
}

impl<State: Eq> Shard<State> {
    pub fn new() -> Self {
        Self { states: Vec::new(), parents: Vec::new(), slots: vec![0; 8] }
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.slots.len() - 1)
    }

    /// Reads the slot of `hash`. Doing so for several at once overlaps their cache misses.
    #[inline]
    pub fn warm(&self, hash: u64) -> u64 {
        self.slots[self.home(hash)]
    }

    /// The place of `state`, or else the free slot for it.
    #[inline]
    pub fn find(&self, state: &State, hash: u64) -> Result<usize, usize> {
        let mut at = self.home(hash);
        loop {
            let (slot, place) = (self.slots[at], (self.slots[at] as u32).wrapping_sub(1) as usize);
            if slot == 0 {
                return Err(at);
            } else if slot >> 32 == hash >> 32 && self.states[place] == *state {
                return Ok(place);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline]
    pub fn add(&mut self, state: State, hash: u64, parent: Id) -> usize {
        self.find(&state, hash).unwrap_or_else(|free| {
            self.states.push(state);
            self.parents.push(parent);
            self.slots[free] = hash >> 32 << 32 | self.states.len() as u64;
            if 10 * self.states.len() > 7 * self.slots.len() {
                self.grow();
            }
            self.states.len() - 1
        })
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![0; 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0)
        {
            let mut at = self.home(slot);
            while self.slots[at] != 0 {
                at = (at + 1) & (self.slots.len() - 1);
            }
            self.slots[at] = slot;
        }
    }

    pub fn bytes(&self) -> usize
    where
        State: Hash,
    {
        let mut heap = Volume(0);
        self.states
            .last()
            .filter(|_| std::mem::needs_drop::<State>())
            .inspect(|it| it.hash(&mut heap));
        self.states.len() * (size_of::<State>() + size_of::<Id>() + heap.0)
            + size_of_val(&self.slots[..])
    }
}

/// Counts the bytes that are hashed, and for each length an allocation's overhead.
struct Volume(usize);

impl Hasher for Volume {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    fn write_usize(&mut self, _: usize) {
        self.0 += 24;
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}
