//! The referee's own BDDs (Bryant, 1986), so that a bug in the game's cannot confirm itself.
//!
//! The order is fixed, and nodes are freed only as from a stack. Invariant: a node's low edge is not negated.

use std::ops::Not;

use crate::solver::meter::{Meter, Stop};

/// Twice a node's number, plus one if it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Set(u32);

impl Set {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(1);

    pub fn is(self, truth: bool) -> Self {
        Self(self.0 ^ u32::from(!truth))
    }
}

impl Not for Set {
    type Output = Self;

    fn not(self) -> Self {
        self.is(false)
    }
}

/// Third words of a key in the cache that are no edge.
const EXISTS: u32 = 3 << 30;
const SUBSTITUTE: u32 = 2 << 30;
const LARGEST_CACHE: usize = 1 << 18;

pub(super) struct Diagrams<'a, 'b> {
    /// Level, low edge and high edge.
    nodes: Vec<[u32; 3]>,
    /// Open addressing, at most half full; 0 is an empty slot.
    slots: Vec<u32>,
    cache: Vec<([u32; 3], Set)>,
    counted: usize,
    pub meter: &'a mut Meter<'b>,
}

fn hash(key: [u32; 3], size: usize) -> usize {
    let mix = |sum: u64, word| (sum ^ u64::from(word)).wrapping_mul(0x2545_F491_4F6C_DD1D);
    (key.into_iter().fold(0, mix).rotate_left(size.ilog2()) as usize) & (size - 1)
}

impl<'a, 'b> Diagrams<'a, 'b> {
    pub fn new(meter: &'a mut Meter<'b>) -> Self {
        let (slots, cache) = (vec![0; 512], vec![([0; 3], Set::NONE); 256]);
        Self { nodes: vec![[u32::MAX, 0, 0]], slots, cache, counted: 0, meter }
    }

    pub fn level(&self, f: Set) -> u32 {
        self.nodes[f.0 as usize / 2][0]
    }

    /// `f` when the variable at `level`, which is not below its top, is false and true.
    pub fn split(&self, f: Set, level: u32) -> [Set; 2] {
        let [top, low, high] = self.nodes[f.0 as usize / 2];
        if top == level { [Set(low ^ f.0 & 1), Set(high ^ f.0 & 1)] } else { [f; 2] }
    }

    pub fn variable(&mut self, level: u32) -> Result<Set, Stop> {
        self.join(level, Set::NONE, Set::ALL)
    }

    fn slot(&self, node: [u32; 3]) -> usize {
        let mut slot = hash(node, self.slots.len());
        while self.slots[slot] != 0 && self.nodes[self.slots[slot] as usize] != node {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    fn join(&mut self, level: u32, low: Set, high: Set) -> Result<Set, Stop> {
        if low == high {
            return Ok(low);
        } else if 2 * self.nodes.len() > self.slots.len() {
            self.grow()?;
        }
        let negated = low.0 & 1;
        let node = [level, low.0 ^ negated, high.0 ^ negated];
        let slot = self.slot(node);
        if self.slots[slot] == 0 {
            self.slots[slot] = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        Ok(Set(2 * self.slots[slot] + negated))
    }

    fn grow(&mut self) -> Result<(), Stop> {
        let size = 2 * self.slots.len();
        (size < SUBSTITUTE as usize).then_some(()).ok_or(Stop::Memory)?;
        self.meter.resize(&mut self.counted, 20 * size)?;
        self.slots = vec![0; size];
        for number in 1..self.nodes.len() {
            let slot = self.slot(self.nodes[number]);
            self.slots[slot] = number as u32;
        }
        self.cache.resize((size / 2).min(LARGEST_CACHE), ([0; 3], Set::NONE));
        Ok(())
    }

    /// A point to [`rewind`](Self::rewind) to.
    pub fn mark(&self) -> usize {
        self.nodes.len()
    }

    /// Frees the nodes made since `mark`, if there are many and `kept` is not one of them.
    pub fn rewind(&mut self, mark: usize, kept: Set) {
        if (kept.0 as usize) < 2 * mark && self.nodes.len() > mark + self.cache.len() / 4 {
            // Taking out the newest first leaves no gap in a run of slots.
            for number in (mark..self.nodes.len()).rev() {
                let slot = self.slot(self.nodes[number]);
                self.slots[slot] = 0;
            }
            self.nodes.truncate(mark);
            self.cache.fill(([0; 3], Set::NONE));
        }
    }

    fn cached(
        &mut self,
        key: [u32; 3],
        compute: impl FnOnce(&mut Self) -> Result<Set, Stop>,
    ) -> Result<Set, Stop> {
        let slot = hash(key, self.cache.len());
        if self.cache[slot].0 != key {
            self.meter.spend(6)?;
            self.cache[slot] = (key, compute(self)?);
        }
        Ok(self.cache[slot].1)
    }

    /// `if f { g } else { h }`.
    pub fn select(&mut self, f: Set, g: Set, h: Set) -> Result<Set, Stop> {
        let g = if g.0 / 2 == f.0 / 2 { Set::ALL.is(g == f) } else { g };
        let h = if h.0 / 2 == f.0 / 2 { Set::ALL.is(h != f) } else { h };
        match (f, g, h) {
            (Set::ALL, ..) => Ok(g),
            (Set::NONE, ..) => Ok(h),
            _ if g == h => Ok(g),
            (_, Set::ALL | Set::NONE, Set::ALL | Set::NONE) => Ok(f.is(g == Set::ALL)),
            _ => self.cached([f.0, g.0, h.0], |this| {
                let level = this.level(f).min(this.level(g)).min(this.level(h));
                let [f, g, h] = [f, g, h].map(|it| this.split(it, level));
                let (low, high) = (this.select(f[0], g[0], h[0])?, this.select(f[1], g[1], h[1])?);
                this.join(level, low, high)
            }),
        }
    }

    pub fn and(&mut self, f: Set, g: Set) -> Result<Set, Stop> {
        self.select(f, g, Set::NONE)
    }

    pub fn or(&mut self, f: Set, g: Set) -> Result<Set, Stop> {
        self.select(f, Set::ALL, g)
    }

    /// The intersection if `all`, and otherwise the union. Halving keeps a long list from costing its square.
    pub fn meet(&mut self, all: bool, sets: &[Set]) -> Result<Set, Stop> {
        let [_, _, ..] = sets else { return Ok(sets.first().copied().unwrap_or(Set::ALL.is(all))) };
        let (left, right) = sets.split_at(sets.len() / 2);
        let (left, right) = (self.meet(all, left)?, self.meet(all, right)?);
        if all { self.and(left, right) } else { self.or(left, right) }
    }

    /// `f` for some values of the variables whose conjunction is `bound`.
    pub fn exists(&mut self, f: Set, mut bound: Set) -> Result<Set, Stop> {
        let level = self.level(f);
        while level < u32::MAX && self.level(bound) < level {
            bound = self.split(bound, self.level(bound))[1];
        }
        if level == u32::MAX || bound == Set::ALL {
            return Ok(f);
        }
        self.cached([f.0, bound.0, EXISTS], |this| {
            let ([low, high], is_bound) = (this.split(f, level), this.level(bound) == level);
            let low = this.exists(low, bound)?;
            let high = if is_bound && low == Set::ALL { low } else { this.exists(high, bound)? };
            if is_bound { this.or(low, high) } else { this.join(level, low, high) }
        })
    }

    /// `f` with `values[level]` for each variable. Between calls, `values` may only grow.
    pub fn substitute(&mut self, f: Set, values: &[Set]) -> Result<Set, Stop> {
        let level = self.level(f);
        if level == u32::MAX {
            return Ok(f);
        }
        self.cached([f.0, 0, SUBSTITUTE], |this| {
            let [low, high] = this.split(f, level);
            let (low, high) = (this.substitute(low, values)?, this.substitute(high, values)?);
            this.select(values[level as usize], high, low)
        })
    }
}
