//! The cheapest set that has a member of each of some sets, by branch and bound.
//!
//! Sets with no member in common each need one of their own, which gives the lower bound.

/// How many members there are of each rank, the highest rank first. Less is cheaper.
pub(super) type Cost = Vec<u32>;

/// The search gives up after looking at this many members of sets.
const MAX_STEPS: usize = 30_000_000;

/// By member, its place in a [`Cost`].
pub(super) struct Ranks {
    places: Vec<usize>,
    count: usize,
}

impl Ranks {
    /// One member with a greater key costs more than any number with a lesser one.
    pub fn new<K: Ord>(keys: &[K]) -> Self {
        let mut distinct: Vec<&K> = keys.iter().collect();
        distinct.sort_unstable_by(|a, b| b.cmp(a));
        distinct.dedup();
        let place = |key| distinct.partition_point(|&other| other > key);
        Self { places: keys.iter().map(place).collect(), count: distinct.len() }
    }

    pub fn cost(&self, members: &[usize]) -> Cost {
        let mut cost = vec![0; self.count];
        members.iter().for_each(|&member| cost[self.places[member]] += 1);
        cost
    }

    /// Among equals, the last.
    pub fn cheapest(&self, members: impl Iterator<Item = usize>) -> Option<usize> {
        members.max_by_key(|&member| (self.places[member], member))
    }
}

/// A cheapest hitting set of `sets`, given `known`, which is one. `None` if it takes too long.
pub(super) fn cheapest(sets: &[Vec<usize>], ranks: &Ranks, known: &[usize]) -> Option<Vec<usize>> {
    let mut search = Search {
        ranks,
        best: known.to_vec(),
        chosen: Vec::new(),
        refused: vec![false; ranks.places.len()],
        steps: 0,
    };
    search.run(sets.iter().map(Vec::as_slice).collect())?;
    search.best.sort_unstable();
    Some(search.best)
}

struct Search<'a> {
    ranks: &'a Ranks,
    best: Vec<usize>,
    chosen: Vec<usize>,
    /// By member: a branch with it has been searched.
    refused: Vec<bool>,
    steps: usize,
}

impl Search<'_> {
    /// `open` are the sets that `chosen` does not hit. Each level of recursion hits one more.
    fn run(&mut self, mut open: Vec<&[usize]>) -> Option<()> {
        self.steps += self.refused.len() + open.iter().map(|set| set.len()).sum::<usize>();
        (self.steps < MAX_STEPS).then_some(())?;
        open.sort_by_cached_key(|set| self.choices(set).count());
        if self.lower_bound(&open).is_none_or(|bound| bound >= self.ranks.cost(&self.best)) {
            return Some(());
        }
        let Some(smallest) = open.first() else {
            self.best.clone_from(&self.chosen);
            return Some(());
        };
        let mut choices: Vec<usize> = self.choices(smallest).collect();
        choices.sort_by_cached_key(|member| {
            let hits = open.iter().filter(|set| set.contains(member)).count();
            std::cmp::Reverse((self.ranks.places[*member], hits, *member))
        });
        for &member in &choices {
            self.chosen.push(member);
            self.run(open.iter().copied().filter(|set| !set.contains(&member)).collect())?;
            self.chosen.pop();
            self.refused[member] = true;
        }
        choices.iter().for_each(|&member| self.refused[member] = false);
        Some(())
    }

    fn choices(&self, set: &[usize]) -> impl Iterator<Item = usize> {
        set.iter().copied().filter(|&member| !self.refused[member])
    }

    /// `None` if some set can no longer be hit.
    fn lower_bound(&self, open: &[&[usize]]) -> Option<Cost> {
        let mut bound = self.ranks.cost(&self.chosen);
        let mut used = vec![false; self.refused.len()];
        for set in open {
            if self.choices(set).all(|member| !used[member]) {
                bound[self.ranks.places[self.ranks.cheapest(self.choices(set))?]] += 1;
                self.choices(set).for_each(|member| used[member] = true);
            }
        }
        Some(bound)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_trying_every_subset() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let ranks = Ranks::new(&[(); 8].map(|()| random.u8(0..3)));
            let members = |bits: u32| Vec::from_iter((0..8).filter(|at| bits >> at & 1 == 1));
            let sets: Vec<u32> = (0..7)
                .map(|_| random.u32(..256) & random.u32(..256))
                .filter(|&it| it != 0)
                .collect();
            let hitting = (0..256).filter(|bits| sets.iter().all(|set| set & bits != 0));
            let least = hitting.map(|bits| ranks.cost(&members(bits))).min().unwrap();
            let sets: Vec<_> = sets.into_iter().map(members).collect();
            let found = cheapest(&sets, &ranks, &members(255)).unwrap();
            assert_eq!(ranks.cost(&found), least);
            assert!(sets.iter().all(|set| set.iter().any(|member| found.contains(member))));
        }
    }
}
