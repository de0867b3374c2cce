//! What a formula still demands of the steps to come, in a canonical form.
//!
//! A [`Diagram`] is a reduced ordered decision diagram (Bryant, 1986) of a monotone function of
//! [`Demand`]s. Demands that differ only in their bound imply one another, and are reduced as in
//! linear decision diagrams (Chaki, Gurfinkel and Strichman, 2009). Being canonical, there are only
//! finitely many for one formula, which is why a monitor's memory does not grow with the trace.

use rustc_hash::FxHashMap;

/// A node of the formula, to be judged from the next step on. The derived order is the diagram's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Demand {
    /// A `G`. Of two ranks, the lower implies the higher.
    Always { node: u32, rank: u32 },
    /// Any other `U` or `R`, ranked likewise.
    Until { node: u32, rank: u32 },
    /// An `X[n]` that has waited `age` steps and skips `left` more. Those raised together stay
    /// together, which keeps `X[20] a | X[40] b` from growing exponentially.
    Next { age: u32, node: u32, left: u32 },
    /// No demand, but a mark on a way to meet this `U` that leaves it for later.
    #[cfg_attr(not(feature = "model"), expect(dead_code))]
    PutOff { node: u32 },
}

impl Demand {
    pub fn node(self) -> u32 {
        let (Self::Always { node, .. }
        | Self::Until { node, .. }
        | Self::Next { node, .. }
        | Self::PutOff { node }) = self;
        node
    }

    fn is_ranked_with(self, other: Self) -> bool {
        let is_ranked = |demand| matches!(demand, Self::Always { .. } | Self::Until { .. });
        self.node() == other.node() && is_ranked(self) && is_ranked(other)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Diagram(u32);

impl Diagram {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn of(truth: bool) -> Self {
        Self(truth.into())
    }

    pub fn is_constant(self) -> bool {
        self <= Self::TRUE
    }
}

/// `demand & met | unmet`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Branch {
    pub demand: Demand,
    pub met: Diagram,
    pub unmet: Diagram,
}

#[derive(Clone, Default)]
pub(crate) struct Diagrams {
    /// Each with the number of steps that it does not look at.
    branches: Vec<(Branch, u32)>,
    unique: FxHashMap<Branch, Diagram>,
    joined: FxHashMap<(bool, Diagram, Diagram), Diagram>,
}

impl Diagrams {
    /// A measure of the memory in use.
    pub fn size(&self) -> usize {
        self.branches.len() + self.joined.len()
    }

    pub fn branch(&self, diagram: Diagram) -> Option<Branch> {
        Some(self.branches[diagram.0.checked_sub(2)? as usize].0)
    }

    /// How many steps `diagram` waits before it looks at one.
    pub fn delay(&self, diagram: Diagram) -> u32 {
        diagram.0.checked_sub(2).map_or(u32::MAX, |index| self.branches[index as usize].1)
    }

    pub fn demand(&mut self, demand: Demand) -> Diagram {
        self.add(Branch { demand, met: Diagram::TRUE, unmet: Diagram::FALSE })
    }

    fn add(&mut self, branch: Branch) -> Diagram {
        let Branch { demand, met, unmet } = branch;
        let is_implied = |next: Branch| next.demand.is_ranked_with(demand) && next.met == met;
        if met == unmet || self.branch(unmet).is_some_and(is_implied) {
            return unmet;
        }
        let own = if let Demand::Next { left, .. } = demand { left } else { 0 };
        let delay = own.min(self.delay(met)).min(self.delay(unmet));
        *self.unique.entry(branch).or_insert_with(|| {
            self.branches.push((branch, delay));
            Diagram(self.branches.len() as u32 + 1)
        })
    }

    /// `f & g` if `is_and`, and otherwise `f | g`.
    #[inline]
    pub fn join(&mut self, is_and: bool, f: Diagram, g: Diagram) -> Diagram {
        self.known(is_and, f, g).unwrap_or_else(|| self.work_out(is_and, f, g))
    }

    #[inline]
    fn known(&self, is_and: bool, f: Diagram, g: Diagram) -> Option<Diagram> {
        let (f, g) = (f.min(g), f.max(g));
        match f {
            _ if f == g || f == Diagram::of(is_and) => Some(g),
            _ if f.is_constant() => {
                Some(if g == Diagram::of(is_and) || !g.is_constant() { f } else { g })
            }
            _ => self.joined.get(&(is_and, f, g)).copied(),
        }
    }

    /// Uses a stack of its own, as a path can be as long as an interval.
    fn work_out(&mut self, is_and: bool, f: Diagram, g: Diagram) -> Diagram {
        let (mut pending, mut result) = (vec![(f, g)], f);
        while let Some(&(f, g)) = pending.last() {
            let tops = self.branch(f).zip(self.branch(g)).expect("constants are always known");
            let demand = tops.0.demand.min(tops.1.demand);
            let cases = |whole: Diagram, top: Branch| match top.demand {
                own if own == demand => (top.met, top.unmet),
                own if own.is_ranked_with(demand) => (top.met, whole),
                _ => (whole, whole),
            };
            let (left, right) = (cases(f, tops.0), cases(g, tops.1));
            match (self.known(is_and, left.0, right.0), self.known(is_and, left.1, right.1)) {
                (None, _) => pending.push((left.0, right.0)),
                (_, None) => pending.push((left.1, right.1)),
                (Some(met), Some(unmet)) => {
                    result = self.add(Branch { demand, met, unmet });
                    self.joined.insert((is_and, f.min(g), f.max(g)), result);
                    pending.pop();
                }
            }
        }
        result
    }

    /// The branches of `root`, each after those below it.
    pub fn below(&self, root: Diagram) -> Vec<(Diagram, Branch)> {
        // A branch's number is greater than those below it, so a heap meets each in one go.
        let (mut pending, mut found) = (std::collections::BinaryHeap::from([root]), Vec::new());
        while let Some((diagram, branch)) =
            pending.pop().and_then(|top| Some((top, self.branch(top)?)))
        {
            if found.last().is_none_or(|&(last, _)| last != diagram) {
                found.push((diagram, branch));
                pending.extend([branch.met, branch.unmet]);
            }
        }
        found.reverse();
        found
    }

    /// The function with these `branches`, from [`Self::below`], with each demand replaced.
    pub fn substitute(
        &mut self,
        root: Diagram,
        branches: &[(Diagram, Branch)],
        mut replace: impl FnMut(&mut Self, Demand) -> Diagram,
    ) -> Diagram {
        let mut results: Vec<Diagram> = Vec::with_capacity(branches.len());
        for (_, branch) in branches {
            let result = |old| {
                branches.binary_search_by_key(&old, |known| known.0).map_or(old, |at| results[at])
            };
            let (met, unmet) = (result(branch.met), result(branch.unmet));
            let demand = replace(self, branch.demand);
            let both = self.join(true, demand, met);
            results.push(self.join(false, both, unmet));
        }
        results.pop().unwrap_or(root)
    }

    /// The least sets of demands that are enough for `diagram`, unless it has more than `most` paths.
    #[cfg(feature = "model")]
    pub fn ways(&self, diagram: Diagram, most: usize) -> Option<Vec<Vec<Demand>>> {
        let (mut pending, mut ways) = (vec![(diagram, Vec::new())], Vec::<Vec<Demand>>::new());
        let mut paths = 0..most;
        // Paths that leave a demand unmet go first, so a set comes before those that contain it.
        while let Some((diagram, way)) = pending.pop() {
            match self.branch(diagram) {
                Some(Branch { demand, met, unmet }) => {
                    pending.extend([(met, [&way[..], &[demand]].concat()), (unmet, way)])
                }
                None if diagram == Diagram::FALSE => {}
                None => {
                    paths.next()?;
                    let is_within =
                        |less: &Vec<_>| less.iter().all(|it| way.binary_search(it).is_ok());
                    if !ways.iter().take(256).any(is_within) {
                        ways.push(way);
                    }
                }
            }
        }
        Some(ways)
    }

    /// If `diagram` fails when just the demands that `holds` accepts are met: the first that was needed.
    pub fn unmet(
        &self,
        mut diagram: Diagram,
        mut holds: impl FnMut(Demand) -> bool,
    ) -> Option<Demand> {
        let mut first = None;
        while let Some(Branch { demand, met, unmet }) = self.branch(diagram) {
            let is_met = holds(demand);
            first = first.or((!is_met).then_some(demand));
            diagram = if is_met { met } else { unmet };
        }
        first.filter(|_| diagram == Diagram::FALSE)
    }
}
