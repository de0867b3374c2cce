//! Which combinations a search must cover, and which of them count as one.

use super::tuples::Tuples;
use super::{Model, Tuple};

/// Which combinations must appear.
pub(super) struct Goals {
    /// By combination: the number of the one that stands for it.
    pub leaders: Vec<u32>,
    /// By combination: whether it leads, and must appear.
    pub wanted: Vec<bool>,
    /// The values below this rotate, and a row stands for all its rotations.
    pub cycle: usize,
}

impl Goals {
    /// Each combination whose factors are all used.
    pub fn used(model: &Model, tuples: &Tuples) -> Self {
        let used = |&(factor, value): &(usize, usize)| value < model.factors[factor].size;
        let wanted = (0..tuples.len).map(|number| tuples.tuple(number).iter().all(used)).collect();
        Self { leaders: (0..tuples.len as u32).collect(), wanted, cycle: 1 }
    }

    /// Some rotation of each combination, but for those that rotation leaves alone.
    pub fn rotated(tuples: &Tuples, cycle: usize) -> Self {
        let mut goals = Self { leaders: Vec::new(), wanted: Vec::new(), cycle };
        for block in &tuples.blocks {
            for number in block.offset..block.offset + block.len {
                let tuple = tuples.tuple(number);
                let moving = tuple.iter().map(|&(_, value)| value).find(|&value| value < cycle);
                let leader = goals.turned(&tuple, cycle - moving.unwrap_or(0));
                let terms = leader.iter().zip(&block.strides).map(|(at, stride)| at.1 * stride.1);
                goals.leaders.push((block.offset + terms.sum::<usize>()) as u32);
                goals.wanted.push(moving == Some(0));
            }
        }
        goals
    }

    pub fn turned(&self, tuple: &Tuple, turns: usize) -> Tuple {
        let turn = |value| if value < self.cycle { (value + turns) % self.cycle } else { value };
        tuple.iter().map(|&(factor, value)| (factor, turn(value))).collect()
    }
}
