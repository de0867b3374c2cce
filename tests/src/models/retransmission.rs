//! The alternating bit protocol of Bartlett, Scantlebury and Wilkinson, over channels that lose.

use ltl_core::model::Model;
use ltl_macros::ltl;

/// Messages are numbered modulo this, so that a duplicate shows.
const NUMBERS: u8 = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The message that the sender is trying to get across, and how many have been delivered.
    pub sending: u8,
    pub delivered: u8,
    /// What is on its way: the bit of a frame, and that of an acknowledgement.
    pub frame: Option<u8>,
    pub ack: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Send,
    Receive,
    TakeAck,
    LoseFrame,
    LoseAck,
}

impl Action {
    /// Losses are never owed.
    pub fn task(&self) -> Option<usize> {
        Some(*self as usize).filter(|&task| task < Self::LoseFrame as usize)
    }
}

pub struct Protocol {
    /// Without it, the receiver takes a frame that is sent again for a new one.
    pub checks_bit: bool,
}

ltl! {
    pub spec Delivery for State {
        signal sending: 0..=3;
        signal delivered: 0..=3;
        require once: G(delivered == sending | delivered == (sending + 1) % 4);
        require progress: G F(delivered != prev(delivered, 0));
    }
}

impl Model for Protocol {
    type State = State;
    type Action = Action;

    fn initial_states(&self) -> Vec<State> {
        vec![State::default()]
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        actions.extend(if state.frame.is_some() {
            &[Action::Receive, Action::LoseFrame][..]
        } else {
            &[Action::Send]
        });
        actions.extend(state.ack.iter().flat_map(|_| [Action::TakeAck, Action::LoseAck]));
    }

    fn next_state(&self, state: &State, action: &Action) -> Option<State> {
        let mut next = state.clone();
        match action {
            Action::Send => next.frame = Some(state.sending % 2),
            Action::Receive => {
                next.ack = next.frame.take();
                let is_new = state.frame == Some(state.delivered % 2) || !self.checks_bit;
                next.delivered = (state.delivered + u8::from(is_new)) % NUMBERS;
            }
            Action::TakeAck => {
                let is_awaited = next.ack.take() == Some(state.sending % 2);
                next.sending = (state.sending + u8::from(is_awaited)) % NUMBERS;
            }
            Action::LoseFrame => next.frame = None,
            Action::LoseAck => next.ack = None,
        }
        Some(next)
    }
}
