//! A goal as a Büchi automaton, built only as far as the model leads it.
//!
//! This is Couvreur's construction (1999) on top of [`Progression`], which brings past and bounded
//! operators with it. A state is one way to meet what the formula still demands, and a move says
//! which eventualities it puts off. A run is accepted unless it puts one off for ever.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Limit;
use super::explore::Views;
use crate::monitor::Ending;
use crate::monitor::definition::{Definition, Force, Node};
use crate::monitor::progression::{Progression, Remainder};

/// The most ways to go on from one state by one step.
const MAX_CHOICES: usize = 1 << 16;

pub type Letters<'a> = &'a (dyn Fn(&[u64], bool, &mut [i128], &mut [u64]) + Sync);

#[derive(Clone, Copy)]
pub struct Move {
    pub to: u32,
    /// A bit for each eventuality.
    pub put_off: u64,
}

pub struct Automaton<'a> {
    progression: Progression<'a>,
    definition: &'a Definition<'a>,
    letters: Letters<'a>,
    views: &'a Views,
    /// The nodes that can be put off, in order.
    eventualities: Vec<u32>,
    /// Each with what `prev` remembers. The first is the initial state.
    states: Vec<(Remainder, Vec<i128>)>,
    numbers: FxHashMap<(Remainder, Vec<i128>), u32>,
    /// By state and view.
    known: FxHashMap<(u32, u32), Range<usize>>,
    pub moves: Vec<Move>,
}

impl<'a> Automaton<'a> {
    pub fn new(
        nodes: &'a [Node],
        definition: &'a Definition<'a>,
        letters: Letters<'a>,
        views: &'a Views,
    ) -> Result<Self, Limit> {
        let can_be_put_off =
            |&node: &u32| matches!(nodes[node as usize], Node::Until(Force::Strong, None, ..));
        let eventualities = Vec::from_iter((0..nodes.len() as u32).filter(can_be_put_off));
        if eventualities.len() > 64 {
            return Err(Limit::Automaton);
        }
        Ok(Self {
            progression: Progression::new(nodes),
            definition,
            letters,
            views,
            eventualities,
            states: vec![(Remainder::default(), vec![0; definition.memory])],
            numbers: FxHashMap::default(),
            known: FxHashMap::default(),
            moves: Vec::new(),
        })
    }

    /// Whether the goal is met, whatever follows.
    #[inline]
    pub fn is_done(&self, state: u32) -> bool {
        self.states[state as usize].0.is_empty()
    }

    /// Whether the goal is met if a finite run ends here.
    pub fn may_end(&self, state: u32) -> bool {
        let obligations = &self.states[state as usize].0.obligations;
        obligations.iter().all(|&it| self.progression.ending_of(it, true).0 == Ending::Held)
    }

    pub fn bytes(&self) -> usize {
        400 * self.states.len() + 48 * (self.known.len() + self.progression.diagrams.size())
    }

    /// The places in [`Self::moves`] of those from `state` at a step with this view.
    #[inline]
    pub fn step(&mut self, state: u32, view: u32) -> Result<Range<usize>, Limit> {
        match self.known.get(&(state, view)) {
            Some(moves) => Ok(moves.clone()),
            None => self.work_out(state, view),
        }
    }

    fn work_out(&mut self, state: u32, view: u32) -> Result<Range<usize>, Limit> {
        let (rest, mut memory) = self.states[state as usize].clone();
        let mut letters = self.views.all[view as usize].to_vec();
        if self.definition.memory > 0 {
            let levels = std::mem::replace(&mut letters, vec![0; self.definition.letters]);
            (self.letters)(&levels, state == 0, &mut memory, &mut letters);
        }
        let first = self.moves.len();
        for (next, put_off) in
            self.progression.choices(&rest, &letters, MAX_CHOICES).ok_or(Limit::Automaton)?
        {
            let to = *self.numbers.entry((next, memory.clone())).or_insert_with_key(|next| {
                self.states.push(next.clone());
                self.states.len() as u32 - 1
            });
            let bits =
                put_off.iter().filter_map(|node| self.eventualities.binary_search(node).ok());
            self.moves.push(Move { to, put_off: bits.fold(0, |set, bit| set | 1 << bit) });
        }
        self.known.insert((state, view), first..self.moves.len());
        Ok(first..self.moves.len())
    }
}
