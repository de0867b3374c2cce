//! Peterson's lock for two processes, and a test-and-set lock beside it.

use ltl_core::model::Model;
use ltl_macros::ltl;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Line {
    #[default]
    Idle,
    Announced,
    Waiting,
    Critical,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub at: [Line; 2],
    pub wants: [bool; 2],
    pub turn: usize,
}

/// An action is the number of the process that takes its next step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Peterson,
    /// Gives the turn away before it raises its flag.
    Swapped,
    TestAndSet,
}

ltl! {
    pub spec Mutex for State {
        signal at: [enum Line { Idle, Announced, Waiting, Critical }; 2];
        require exclusive: G !(at[0] == Critical & at[1] == Critical);
        /// Whoever waits gets in.
        require served: forall i in 0..2: G(at[i] == Waiting -> F(at[i] == Critical));
    }
}

impl Model for Lock {
    type State = State;
    type Action = usize;

    fn initial_states(&self) -> Vec<State> {
        vec![State::default()]
    }

    fn actions(&self, _: &State, actions: &mut Vec<usize>) {
        actions.extend([0, 1]);
    }

    fn next_state(&self, state: &State, &own: &usize) -> Option<State> {
        let (mut next, other) = (state.clone(), 1 - own);
        let may_enter = match self {
            Self::TestAndSet => state.at[other] != Line::Critical,
            _ => !state.wants[other] || state.turn == own,
        };
        next.at[own] = match state.at[own] {
            Line::Idle => Line::Announced,
            Line::Announced => Line::Waiting,
            Line::Waiting => may_enter.then_some(Line::Critical)?,
            Line::Critical => Line::Idle,
        };
        match (next.at[own], *self == Self::Swapped) {
            (Line::Announced, false) | (Line::Waiting, true) => next.wants[own] = true,
            (Line::Announced, true) | (Line::Waiting, false) => next.turn = other,
            (Line::Idle, _) => next.wants[own] = false,
            (Line::Critical, _) => {}
        }
        Some(next)
    }
}
