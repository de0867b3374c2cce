//! The steps of a [`Layout`] as a conjunction of BDDs, each variable quantified after the last
//! that mentions it (Burch, Clarke and Long, 1991).

use super::layout::{Layout, Var};
use crate::solver::backend::bdd::{Bdd, Bdds};
use crate::solver::encoding::circuit::{Circuit, Input, conjunction, functions};
use crate::solver::meter::Stop;

/// Nodes at which a cluster takes no more constraints.
const CLUSTER_NODES: usize = 2500;

struct Cluster {
    steps: Bdd,
    /// What a step forwards, and one backwards, no longer needs after this cluster.
    done_forwards: Bdd,
    done_backwards: Bdd,
}

/// A set of *steps* is a BDD over a state, the signals and the next state. A set of states is over
/// the first of these alone.
pub(super) struct Relation<'a, 'b> {
    pub bdds: Bdds<'a, 'b>,
    vars: Vec<Var>,
    clusters: Vec<Cluster>,
    /// The steps that can be step 0.
    pub start: Bdd,
    /// The steps that have a next one.
    pub more: Bdd,
    /// Sets of steps that each come again and again.
    pub fairness: Vec<Bdd>,
}

impl<'a, 'b> Relation<'a, 'b> {
    pub fn new(
        circuit: &Circuit<'_>,
        layout: Layout,
        mut bdds: Bdds<'a, 'b>,
    ) -> Result<Self, Stop> {
        let constraints = layout.constraints.iter().map(|constraint| constraint.wire);
        let roots: Vec<_> = constraints
            .chain(layout.start.iter().chain(&layout.fairness).copied())
            .chain([circuit.more])
            .collect();
        let mut functions =
            functions(circuit, |input| layout.by_input[&input].read(), &roots, &mut bdds)?
                .into_iter();
        let mut parts = Vec::new();
        for (constraint, function) in layout.constraints.iter().zip(&mut functions) {
            let excuse = match constraint.unless {
                Some((input, value)) => bdds.cube([(layout.by_input[&input].written(), value)])?,
                None => Bdd::FALSE,
            };
            parts.push(bdds.or(&excuse, &function)?);
        }
        let start = conjunction(functions.by_ref().take(layout.start.len()).collect(), &mut bdds)?;
        let mut fairness: Vec<_> = functions.collect();
        let more = fairness.pop().unwrap_or(Bdd::TRUE);
        let clusters = schedule(cluster(parts, &mut bdds)?, &layout.vars, &mut bdds)?;
        Ok(Self { bdds, vars: layout.vars, clusters, start, more, fairness })
    }

    /// The states that some of `steps` enter.
    pub fn after(&mut self, steps: &Bdd) -> Result<Bdd, Stop> {
        let mut product = steps.clone();
        for cluster in &self.clusters {
            product = self.bdds.and_exists(&product, &cluster.steps, &cluster.done_forwards)?;
        }
        self.bdds.shift(&product, false)
    }

    /// The states that one of `steps` leaves to enter one of `states`.
    pub fn before(&mut self, steps: &Bdd, states: &Bdd) -> Result<Bdd, Stop> {
        let mut product = self.entering(steps, states)?;
        for cluster in &self.clusters {
            product = self.bdds.and_exists(&product, &cluster.steps, &cluster.done_backwards)?;
        }
        Ok(product)
    }

    fn entering(&mut self, steps: &Bdd, states: &Bdd) -> Result<Bdd, Stop> {
        let next = self.bdds.shift(states, true)?;
        self.bdds.and(steps, &next)
    }

    /// One of `states`, which is not empty.
    pub fn pick(&mut self, states: &Bdd) -> Result<Bdd, Stop> {
        let set = self.bdds.pick(states);
        let vars = self.vars.iter().filter(|var| var.is_state());
        self.bdds.cube(vars.map(|var| (var.number, set.binary_search(&var.number).is_ok())))
    }

    /// The signals' bits that are set in one of `steps` that enters `state`. There must be one.
    pub fn signals(&mut self, steps: &Bdd, state: &Bdd) -> Result<Vec<Input>, Stop> {
        let mut product = self.entering(steps, state)?;
        for cluster in &self.clusters {
            product = self.bdds.and(&product, &cluster.steps)?;
        }
        let set = self.bdds.pick(&product);
        Ok(self
            .vars
            .iter()
            .filter(|var| set.binary_search(&var.number).is_ok())
            .map(|var| var.input)
            .collect())
    }
}

/// Joins constraints that lie close together in the order, from the bottom up.
fn cluster(parts: Vec<Bdd>, bdds: &mut Bdds<'_, '_>) -> Result<Vec<Bdd>, Stop> {
    let mut placed = Vec::new();
    for part in parts {
        placed.push((bdds.nodes(&part)?.into_iter().max(), part));
    }
    placed.sort_by_key(|(deepest, _)| std::cmp::Reverse(*deepest));
    let (mut clusters, mut open) = (Vec::new(), Bdd::TRUE);
    for (_, part) in placed {
        let joined = bdds.and(&open, &part)?;
        if open == Bdd::TRUE || bdds.nodes(&joined)?.len() <= CLUSTER_NODES {
            open = joined;
        } else {
            clusters.push(std::mem::replace(&mut open, part));
        }
    }
    clusters.push(open);
    Ok(clusters)
}

fn schedule(
    clusters: Vec<Bdd>,
    vars: &[Var],
    bdds: &mut Bdds<'_, '_>,
) -> Result<Vec<Cluster>, Stop> {
    let mut last_use = vec![0; 2 * vars.len()];
    for (index, cluster) in clusters.iter().enumerate() {
        bdds.nodes(cluster)?.into_iter().for_each(|var| last_use[var as usize] = index);
    }
    let mut done = vec![[Vec::new(), Vec::new()]; clusters.len()];
    for var in vars {
        for (direction, number) in
            [var.number, var.number + u32::from(var.is_state())].into_iter().enumerate()
        {
            done[last_use[number as usize]][direction].push((number, true));
        }
    }
    let scheduled = clusters.into_iter().zip(done).map(|(steps, [forwards, backwards])| {
        Ok(Cluster {
            steps,
            done_forwards: bdds.cube(forwards)?,
            done_backwards: bdds.cube(backwards)?,
        })
    });
    scheduled.collect()
}
