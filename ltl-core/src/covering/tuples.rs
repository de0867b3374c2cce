//! A number for each combination of values.

use super::{Error, Model, Tuple};

/// The combinations of one set of factors, numbered from `offset`.
pub(super) struct Block {
    pub offset: usize,
    pub len: usize,
    /// Each factor, and what one step of its value adds to the number.
    pub strides: Box<[(usize, usize)]>,
}

impl Block {
    /// The number of the combination that `row` has.
    #[inline]
    pub fn number(&self, row: &[usize]) -> usize {
        self.strides.iter().fold(self.offset, |sum, &(factor, stride)| sum + row[factor] * stride)
    }
}

pub(super) struct Tuples {
    pub blocks: Vec<Block>,
    /// By factor: the blocks that have it, with its stride there.
    pub blocks_of: Vec<Vec<(usize, usize)>>,
    pub len: usize,
}

impl Tuples {
    pub fn new(model: &Model, strength: usize) -> Result<Self, Error> {
        let blocks_of = vec![Vec::new(); model.factors.len()];
        let mut this = Self { blocks: Vec::new(), blocks_of, len: 0 };
        for set in model.factor_sets(strength)? {
            let (mut strides, mut len) = (Vec::new(), 1);
            for factor in set {
                strides.push((factor, len));
                this.blocks_of[factor].push((this.blocks.len(), len));
                len *= model.factors[factor].levels();
            }
            this.blocks.push(Block { offset: this.len, len, strides: strides.into() });
            this.len += len;
        }
        Ok(this)
    }

    /// The combination with this number.
    pub fn tuple(&self, number: usize) -> Tuple {
        let block = &self.blocks[self.blocks.partition_point(|block| block.offset <= number) - 1];
        let mut rest = number - block.offset;
        let mut tuple = block.strides.to_vec();
        for (_, stride) in tuple.iter_mut().rev() {
            (*stride, rest) = (rest / *stride, rest % *stride);
        }
        tuple
    }

    /// The numbers of the combinations that `row` has.
    pub fn of<'a>(&'a self, row: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
        self.blocks.iter().map(|block| block.number(row))
    }
}
