//! Whole states, numbered in the order in which they were added.
//!
//! States that are neighbours in the model are added at about the same time. So they, and whatever
//! they own, are neighbours in memory too, which is what makes exact comparison cheap.

use std::hash::{BuildHasher, Hash, Hasher};

use rayon::prelude::*;

/// Threads add to different shards of the index with no lock.
const SHARDS: usize = 64;
/// With more, a round might run out of numbers.
pub const MAX_STATES: u64 = 1 << 31;

/// A state's number.
pub type Id = u32;
/// The parent of an initial state.
pub const NONE: Id = Id::MAX;

#[inline]
pub fn hash(state: &impl Hash) -> u64 {
    let mut lanes = Lanes([1, 2, 3]);
    state.hash(&mut lanes);
    lanes.finish()
}

/// Fx, in lanes that take turns. States are many small fields, and in one lane each would wait for the
/// multiplication before it.
struct Lanes([u64; 3]);

impl Hasher for Lanes {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        let [first, second, third] = self.0;
        self.0 = [second, third, first.wrapping_add(word).wrapping_mul(0xf135_7aea_2e62_a9c5)];
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        // The integers come here too, with a length that is known when this is inlined.
        self.write_u64(match *bytes {
            [] => 0,
            [a] => a.into(),
            [a, b] => u16::from_ne_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
            [a, b, c, d, e, f, g, h] => u64::from_ne_bytes([a, b, c, d, e, f, g, h]),
            _ => rustc_hash::FxBuildHasher.hash_one(bytes),
        });
    }

    #[inline]
    fn finish(&self) -> u64 {
        // A lane alone leaves patterns in the bits of states that differ little.
        self.0.iter().fold(0, |mixed, lane| {
            let product = u128::from(mixed ^ lane) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        })
    }
}

/// Not 0, since a page that is read as zeros and then written is faulted in twice.
const FREE: u64 = u64::MAX;

/// Numbers by their hashes. Aligned, so that threads that write to neighbours share no cache line.
#[repr(align(128))]
pub struct Index {
    /// Open addressing. A slot has the upper half of a hash and a number, or is [`FREE`].
    slots: Vec<u64>,
    count: usize,
}

impl Default for Index {
    fn default() -> Self {
        Self { slots: vec![FREE; 8], count: 0 }
    }
}

impl Index {
    #[inline]
    fn home(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.slots.len() - 1)
    }

    #[inline]
    pub fn find(&self, hash: u64, is_it: impl Fn(usize) -> bool) -> Option<Id> {
        let mut at = self.home(hash);
        loop {
            let (slot, id) = (self.slots[at], self.slots[at] as Id);
            if slot == FREE {
                return None;
            } else if slot >> 32 == hash >> 32 && is_it(id as usize) {
                return Some(id);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline]
    pub fn insert(&mut self, hash: u64, id: Id) {
        self.place(hash >> 32 << 32 | u64::from(id));
        self.count += 1;
        if 10 * self.count > 7 * self.slots.len() {
            self.grow();
        }
    }

    pub fn clear(&mut self) {
        // So that clearing costs no more than filling did.
        self.slots.truncate((4 * self.count).next_power_of_two().max(8));
        self.slots.fill(FREE);
        self.count = 0;
    }

    #[inline]
    fn place(&mut self, slot: u64) {
        let mut at = self.home(slot);
        while self.slots[at] != FREE {
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.slots[at] = slot;
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![FREE; 2 * self.slots.len()];
        let old = std::mem::replace(&mut self.slots, larger);
        old.into_iter().filter(|&slot| slot != FREE).for_each(|slot| self.place(slot));
    }
}

pub struct Store<State> {
    pub states: Vec<State>,
    /// By state, that from which it was first reached.
    pub parents: Vec<Id>,
    /// Each with the hashes and numbers that it has yet to take in.
    shards: Vec<(Index, Vec<(u64, Id)>)>,
    /// The states that were added since the last [`Self::settle`].
    recent: Index,
}

impl<State: Eq + Hash> Store<State> {
    pub fn new() -> Self {
        let shards = Vec::from_iter((0..SHARDS).map(|_| Default::default()));
        Self { states: Vec::new(), parents: Vec::new(), shards, recent: Index::default() }
    }

    /// Reads the slot of `hash`. Doing so for several at once overlaps their cache misses.
    #[inline]
    pub fn warm(&self, hash: u64) -> u64 {
        let index = &self.shards[hash as usize % SHARDS].0;
        index.slots[index.home(hash)]
    }

    /// Looks among the settled states.
    #[inline]
    pub fn find(&self, state: &State, hash: u64) -> Option<Id> {
        self.shards[hash as usize % SHARDS].0.find(hash, |id| self.states[id] == *state)
    }

    /// The number of `state`, which is none of the settled ones.
    #[inline]
    pub fn add(&mut self, state: State, hash: u64, parent: Id) -> Id {
        self.recent.find(hash, |id| self.states[id] == state).unwrap_or_else(|| {
            let id = self.states.len() as Id;
            self.states.push(state);
            self.parents.push(parent);
            self.recent.insert(hash, id);
            self.shards[hash as usize % SHARDS].1.push((hash, id));
            id
        })
    }

    /// Lets [`Self::find`] find what has been added.
    pub fn settle(&mut self, is_shared: bool) {
        let take_in = |(index, added): &mut (Index, Vec<(u64, Id)>)| {
            added.drain(..).for_each(|(hash, id)| index.insert(hash, id));
        };
        match is_shared {
            true => self.shards.par_iter_mut().for_each(take_in),
            false => self.shards.iter_mut().for_each(take_in),
        }
        self.recent.clear();
    }

    pub fn bytes(&self) -> usize {
        let mut heap = Volume(0);
        self.states
            .last()
            .filter(|_| std::mem::needs_drop::<State>())
            .inspect(|it| it.hash(&mut heap));
        self.states.len() * (size_of::<State>() + size_of::<Id>() + heap.0)
            + self.shards.iter().map(|shard| size_of_val(&shard.0.slots[..])).sum::<usize>()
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
