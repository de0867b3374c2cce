//! The dining philosophers, written as a stateright model.

use ltl_macros::ltl;
use stateright::{Model, Property};

pub const SEATS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doing {
    Thinking,
    Hungry,
    HoldingOne,
    Eating,
}

pub type State = [Doing; SEATS];

/// An action is the seat of the philosopher who moves on.
#[derive(Clone, Copy)]
pub struct Table {
    pub diners: usize,
    /// Whether the last takes the right fork first, which is Dijkstra's cure for the deadlock.
    pub has_left_hander: bool,
}

ltl! {
    pub spec Exclusive for State {
        signal eats: [bool; 2] = |all| [all[0] == Doing::Eating, all[1] == Doing::Eating];
        require apart: G !(eats[0] & eats[1]);
    }

    pub spec Fed for State {
        signal hungry: bool = |all| all[1] == Doing::Hungry;
        signal eats: bool = |all| all[1] == Doing::Eating;
        require fed: G(hungry -> F eats);
    }

    pub spec EatsOnce for State {
        signal eats: bool = |all| all[1] == Doing::Eating;
        require once: F eats;
    }
}

impl Table {
    /// In the order in which they are taken.
    fn forks(&self, seat: usize) -> [usize; 2] {
        match seat + 1 == self.diners {
            true if self.has_left_hander => [0, seat],
            true => [seat, 0],
            false => [seat, seat + 1],
        }
    }

    fn is_free(&self, all: &State, fork: usize) -> bool {
        let holds = |seat: usize| {
            all[seat] == Doing::Eating
                || all[seat] == Doing::HoldingOne && self.forks(seat)[0] == fork
        };
        !holds(fork) && !holds(fork.checked_sub(1).unwrap_or(self.diners - 1))
    }
}

impl Model for Table {
    type State = State;
    type Action = usize;

    fn init_states(&self) -> Vec<State> {
        vec![[Doing::Thinking; SEATS]]
    }

    fn actions(&self, _: &State, actions: &mut Vec<usize>) {
        actions.extend(0..self.diners);
    }

    #[inline]
    fn next_state(&self, all: &State, seat: usize) -> Option<State> {
        let ([first, second], mut next) = (self.forks(seat), *all);
        next[seat] = match all[seat] {
            Doing::Thinking => Doing::Hungry,
            Doing::Hungry => self.is_free(all, first).then_some(Doing::HoldingOne)?,
            Doing::HoldingOne => self.is_free(all, second).then_some(Doing::Eating)?,
            Doing::Eating => Doing::Thinking,
        };
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("apart", |_, all: &State| all[..2] != [Doing::Eating; 2])]
    }
}
