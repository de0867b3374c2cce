//! The nodes, each stored once, and a cache of results.

/// Twice a node's number, plus one if it is complemented.
pub(super) type Edge = u32;

pub(super) const TRUE: Edge = 0;
pub(super) const FALSE: Edge = 1;

const FIRST_CAPACITY: usize = 1 << 8;
/// The variable of the terminal, below all others.
const TERMINAL: u32 = u32::MAX >> 1;
/// Set in a node's variable during a traversal.
pub(super) const SEEN: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub var: u32,
    pub low: Edge,
    pub high: Edge,
    /// The next node in its bucket or in the free list; 0 ends a list.
    pub link: u32,
}

pub(super) struct Table {
    pub nodes: Vec<Node>,
    /// As many as there is room for nodes: a power of two.
    buckets: Vec<u32>,
    /// Three words of key and a result. No key is all zeros.
    cache: Vec<[u32; 4]>,
    free: u32,
    live: usize,
}

fn slot([a, b, c]: [u32; 3], slots: usize) -> usize {
    let mixed = (u64::from(a) << 32 | u64::from(b))
        .wrapping_add(u64::from(c).wrapping_mul(0xD6E8_FEB8_6659_FD93));
    (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - slots.trailing_zeros())) as usize
}

impl Table {
    pub fn new() -> Self {
        let nodes = vec![Node { var: TERMINAL, low: TRUE, high: TRUE, link: 0 }];
        Self {
            nodes,
            buckets: vec![0; FIRST_CAPACITY],
            cache: vec![[0; 4]; FIRST_CAPACITY],
            free: 0,
            live: 1,
        }
    }

    pub fn live(&self) -> usize {
        self.live
    }

    pub fn bytes(&self) -> usize {
        36 * self.buckets.len()
    }

    pub fn is_full(&self) -> bool {
        self.live == self.buckets.len()
    }

    pub fn var(&self, edge: Edge) -> u32 {
        self.nodes[edge as usize / 2].var
    }

    /// What `edge` becomes when `var`, which is not below its own, is false and true.
    pub fn branches(&self, edge: Edge, var: u32) -> (Edge, Edge) {
        let node = &self.nodes[edge as usize / 2];
        if node.var == var { (node.low ^ edge & 1, node.high ^ edge & 1) } else { (edge, edge) }
    }

    /// `if var { high } else { low }`, when the table is not full.
    pub fn node(&mut self, var: u32, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        let flip = high & 1;
        let (low, high) = (low ^ flip, high ^ flip);
        let bucket = slot([low, high, var], self.buckets.len());
        let mut index = self.buckets[bucket];
        while index != 0 {
            let node = &self.nodes[index as usize];
            if (node.low, node.high, node.var) == (low, high, var) {
                return 2 * index + flip;
            }
            index = node.link;
        }
        let node = Node { var, low, high, link: self.buckets[bucket] };
        if self.free == 0 {
            index = self.nodes.len() as u32;
            self.nodes.push(node);
        } else {
            index = self.free;
            self.free = std::mem::replace(&mut self.nodes[index as usize], node).link;
        }
        self.buckets[bucket] = index;
        self.live += 1;
        2 * index + flip
    }

    pub fn recall(&self, key: [u32; 3]) -> Option<Edge> {
        let [a, b, c, result] = self.cache[slot(key, self.cache.len())];
        ([a, b, c] == key).then_some(result)
    }

    pub fn remember(&mut self, key @ [a, b, c]: [u32; 3], result: Edge) -> Edge {
        let slot = slot(key, self.cache.len());
        self.cache[slot] = [a, b, c, result];
        result
    }

    /// Doubles a full table.
    pub fn grow(&mut self) {
        let capacity = 2 * self.buckets.len();
        self.buckets = vec![0; capacity];
        (1..self.nodes.len()).for_each(|index| self.link(index));
        for [a, b, c, result] in std::mem::replace(&mut self.cache, vec![[0; 4]; capacity]) {
            self.remember([a, b, c], result);
        }
    }

    fn link(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        let bucket = slot([node.low, node.high, node.var], self.buckets.len());
        node.link = std::mem::replace(&mut self.buckets[bucket], index as u32);
    }

    /// Marks the nodes below `roots` as seen, and lists them.
    pub fn mark(&mut self, roots: impl Iterator<Item = Edge>) -> Vec<u32> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = roots.collect();
        while let Some(edge) = pending.pop() {
            let node = &mut self.nodes[edge as usize / 2];
            if node.var < TERMINAL {
                node.var |= SEEN;
                found.push(edge / 2);
                pending.extend([node.low, node.high]);
            }
        }
        found
    }

    /// The variable of each node below `root`.
    pub fn vars_below(&mut self, root: Edge) -> Vec<u32> {
        let mut found = self.mark([root].into_iter());
        for entry in &mut found {
            let node = &mut self.nodes[*entry as usize];
            node.var &= !SEEN;
            *entry = node.var;
        }
        found
    }

    /// Frees the nodes that `roots` do not reach.
    pub fn collect(&mut self, roots: impl Iterator<Item = Edge>) {
        self.live = 1 + self.mark(roots).len();
        // Sifting may have added nodes.
        let capacity = self.buckets.len().max(self.nodes.len().next_power_of_two());
        self.buckets.clear();
        self.buckets.resize(capacity, 0);
        self.cache.clear();
        self.cache.resize(capacity, [0; 4]);
        self.free = 0;
        for index in (1..self.nodes.len()).rev() {
            let node = &mut self.nodes[index];
            if node.var & SEEN == 0 {
                node.link = std::mem::replace(&mut self.free, index as u32);
            } else {
                node.var &= !SEEN;
                self.link(index);
            }
        }
    }
}
