//! A set of small numbers: positions of a batch, or its traces.

use std::ops::{BitAnd, BitOr, Deref, DerefMut, Sub};

/// A fixed number of bits. Sets that are combined have the same number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits(Box<[u64]>);

impl Bits {
    /// None of `0..len`.
    pub fn empty(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64)].into())
    }

    /// The places at which `truths` has `true`.
    pub fn of(truths: impl ExactSizeIterator<Item = bool>) -> Self {
        let mut bits = Self::empty(truths.len());
        for (at, truth) in truths.enumerate() {
            bits.0[at / 64] |= u64::from(truth) << (at % 64);
        }
        bits
    }

    /// Whether `at` is a member.
    pub fn has(&self, at: usize) -> bool {
        self.0[at / 64] >> (at % 64) & 1 == 1
    }

    /// Adds `at`.
    pub fn insert(&mut self, at: usize) {
        self.0[at / 64] |= 1 << (at % 64);
    }

    /// Adds all of `range`.
    pub fn fill(&mut self, range: std::ops::Range<usize>) {
        let mut at = range.start;
        while at < range.end {
            let count = (64 - at % 64).min(range.end - at);
            self.0[at / 64] |= u64::MAX >> (64 - count) << (at % 64);
            at += count;
        }
    }

    /// How many members it has.
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether it has a member.
    pub fn any(&self) -> bool {
        self.0.iter().any(|&word| word != 0)
    }

    /// Whether it shares a member with `other`.
    pub fn meets(&self, other: &Self) -> bool {
        // Several words between two tests let the compiler use vectors.
        let ((f, f_rest), (g, g_rest)) = (self.0.as_chunks::<8>(), other.0.as_chunks::<8>());
        let shares = |f: &[u64], g: &[u64]| f.iter().zip(g).fold(0, |all, (a, b)| all | a & b) != 0;
        f.iter().zip(g).any(|(f, g)| shares(f, g)) || shares(f_rest, g_rest)
    }

    /// Whether `other` has all its members.
    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a & !b == 0)
    }

    /// The members, in rising order.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| at * 64 + rest.trailing_zeros() as usize)
        })
    }

    /// `combine` on each word of this and `other`.
    pub fn zip(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter().zip(&other.0).map(|(&a, &b)| combine(a, b)).collect()
    }
}

impl FromIterator<u64> for Bits {
    fn from_iter<T: IntoIterator<Item = u64>>(words: T) -> Self {
        Self(words.into_iter().collect())
    }
}

impl Deref for Bits {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl DerefMut for Bits {
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}

impl BitAnd for &Bits {
    type Output = Bits;

    fn bitand(self, other: Self) -> Bits {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for &Bits {
    type Output = Bits;

    fn bitor(self, other: Self) -> Bits {
        self.zip(other, |a, b| a | b)
    }
}

impl Sub for &Bits {
    type Output = Bits;

    fn sub(self, other: Self) -> Bits {
        self.zip(other, |a, b| a & !b)
    }
}
