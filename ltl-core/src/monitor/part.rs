//! Runs one part, by table or by progression, keeping the step that raised each obligation.

use std::collections::VecDeque;

use super::definition::{Part, Table, Transition};
use super::progression::{Diagram, Progression, Remainder};
use super::{Ending, Verdict};

/// An obligation that looks at none of this many steps is set aside until it does.
const SHORTEST_SLEEP: u32 = 2;

/// A step's number, and where it came from.
pub(super) type Origin<Place> = (u64, Place);

/// How a part stands.
#[derive(Clone, Copy)]
pub(super) struct Status<Place> {
    pub ending: Ending,
    pub raised: Option<Origin<Place>>,
    pub node: Option<u32>,
}

#[derive(Clone)]
pub(super) struct Tabled<'a, Place> {
    pub part: &'a Part<'a>,
    table: &'a Table<'a>,
    pub row: usize,
    slots: [Origin<Place>; Transition::SLOTS],
}

impl<'a, Place: Copy> Tabled<'a, Place> {
    pub fn new(part: &'a Part<'a>, table: &'a Table<'a>, start: Origin<Place>) -> Self {
        Self { part, table, row: 0, slots: [start; Transition::SLOTS] }
    }

    /// Whether it now has a verdict.
    #[inline]
    pub fn step(&mut self, letters: &[u64], now: Origin<Place>) -> bool {
        let bits = self.table.transitions[self.row + letters[self.part.letter] as usize];
        let Transition { row, dropped, filled } = Transition::unpack(bits);
        if dropped != 0 {
            self.close_up(dropped);
        }
        (self.row, self.slots[filled]) = (row, now);
        row >= self.table.decided
    }

    fn close_up(&mut self, mut dropped: u8) {
        while dropped != 0 {
            let last = dropped.ilog2() as usize;
            self.slots.copy_within(last + 1.., last);
            dropped ^= 1 << last;
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.table.state(self.row).verdict
    }

    pub fn status(&self) -> Status<Place> {
        let state = self.table.state(self.row);
        let raised = state.slot.map(|slot| self.slots[usize::from(slot)]);
        Status { ending: state.ending, raised, node: state.node }
    }
}

#[derive(Clone)]
pub(super) struct Progressing<'a, Place> {
    pub part: &'a Part<'a>,
    progression: Progression<'a>,
    pub rest: Remainder,
    /// By obligation.
    origins: Vec<Origin<Place>>,
    /// Obligations in order of the step at which they next look, and as they will then be.
    asleep: VecDeque<(u64, Diagram, Origin<Place>)>,
    violation: Option<Status<Place>>,
}

impl<'a, Place: Copy> Progressing<'a, Place> {
    pub fn new(part: &'a Part<'a>) -> Self {
        let (progression, rest) = (Progression::new(part.nodes), Remainder::default());
        Self {
            part,
            progression,
            rest,
            origins: Vec::new(),
            asleep: VecDeque::new(),
            violation: None,
        }
    }

    /// Whether it now has a verdict.
    pub fn step(&mut self, letters: &[u64], now: Origin<Place>) -> bool {
        while let Some((_, obligation, origin)) = self.asleep.pop_front_if(|first| first.0 <= now.0)
        {
            let place = self.origins.partition_point(|other| other.0 <= origin.0);
            self.rest.obligations.insert(place, obligation);
            self.origins.insert(place, origin);
        }
        if let Err(blame) = self.progression.step(&mut self.rest, &letters[self.part.letter..]) {
            let raised = blame.obligation.map(|place| self.origins[place]);
            self.violation =
                Some(Status { ending: Ending::Violated, raised, node: Some(blame.node) });
            return true;
        }
        self.origins.push(now);
        let mut awake = 0;
        for place in 0..self.rest.obligations.len() {
            let (obligation, origin) =
                (self.rest.obligations[place], self.origins[self.progression.kept[place]]);
            let delay = self.progression.diagrams.delay(obligation);
            if delay < SHORTEST_SLEEP {
                (self.rest.obligations[awake], self.origins[awake]) = (obligation, origin);
                awake += 1;
                continue;
            }
            let sleeper = (now.0 + 1 + u64::from(delay), self.progression.skip(obligation), origin);
            match self.asleep.back() {
                Some(last) if last.0 > sleeper.0 => {
                    self.asleep
                        .insert(self.asleep.partition_point(|other| other.0 <= sleeper.0), sleeper);
                }
                _ => self.asleep.push_back(sleeper),
            }
        }
        self.rest.obligations.truncate(awake);
        self.origins.truncate(awake);
        if self.progression.is_crowded() {
            self.progression
                .clear_out(&mut self.rest, self.asleep.iter_mut().map(|sleeper| &mut sleeper.1));
        }
        self.rest.is_empty() && self.asleep.is_empty()
    }

    pub fn is_awake(&self) -> bool {
        self.asleep.is_empty()
    }

    pub fn verdict(&self) -> Verdict {
        match self.violation {
            Some(_) => Verdict::Violated,
            None if self.rest.is_empty() && self.is_awake() => Verdict::Satisfied,
            None => Verdict::Pending,
        }
    }

    pub fn status(&self, is_finite: bool) -> Status<Place> {
        self.violation.unwrap_or_else(|| {
            let awake = self.rest.obligations.iter().copied().zip(self.origins.iter().copied());
            let all = awake
                .chain(self.asleep.iter().map(|&(_, obligation, origin)| (obligation, origin)));
            let statuses = all.map(|(obligation, origin)| {
                let (ending, node) = self.progression.ending_of(obligation, is_finite);
                Status { ending, raised: Some(origin), node }
            });
            let ending = self.progression.ending_of_standing(&self.rest, is_finite);
            let standing = Status { ending, raised: None, node: None };
            let worst =
                statuses.min_by_key(|status| (status.ending, status.raised.map(|raised| raised.0)));
            worst.filter(|worst| worst.ending <= ending).unwrap_or(standing)
        })
    }
}
