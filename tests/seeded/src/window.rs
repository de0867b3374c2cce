//! The lossy channels between the ends of the link, and what its users may expect.

use ltl_core::model::Model;
use ltl_macros::ltl;

include!(concat!(env!("OUT_DIR"), "/window.rs"));

const NUMBERS: i32 = 5;
const NOTHING: i32 = -1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Status {
    #[default]
    Up,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Offer,
    Transmit,
    Receive,
    Acknowledge,
    Timeout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Handle(Event),
    LoseFrame,
    LoseAck,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Link {
    base: i32,
    next: i32,
    top: i32,
    expected: i32,
    /// How many messages have been taken and not yet delivered.
    accepted: i32,
    retries: i32,
    is_timing: bool,
    status: Status,
    frame: i32,
    ack: i32,
    /// What happened last, which only the spec looks at.
    last: Option<Event>,
}

pub struct Program(fn(&mut Link, Event));

ltl! {
    pub spec Spec for Link {
        signal accepted: 0..=3;
        signal retries: 0..=2;
        signal undelivered: 0..=4 = |link| (link.top - link.expected).rem_euclid(NUMBERS);
        signal unacknowledged: 0..=4 = |link| (link.top - link.base).rem_euclid(NUMBERS);
        signal in_flight: 0..=4 = |link| (link.next - link.base).rem_euclid(NUMBERS);
        signal is_timing: bool;
        signal up: bool = |link| link.status == Status::Up;
        signal offered: bool = |link| link.last == Some(Event::Offer);
        signal timed_out: bool = |link| link.last == Some(Event::Timeout);

        require counted: G(accepted == undelivered);
        require windowed: G(undelivered <= unacknowledged & in_flight <= unacknowledged & unacknowledged <= 3);
        require takes: G(offered & up & prev(unacknowledged, 0) < 3 -> unacknowledged == prev(unacknowledged, 0) + 1);
        require timed: G(up -> (is_timing <-> in_flight > 0));
        require patient: G(!up & Y up -> timed_out & retries == 2);
        require forgives: G(unacknowledged < prev(unacknowledged, 0) -> retries == 0);
        require delivers: G(accepted > 0 -> F(accepted < prev(accepted, 0) | !up));
    }
}

impl Model for Program {
    type State = Link;
    type Action = Action;

    fn initial_states(&self) -> Vec<Link> {
        vec![Link { frame: NOTHING, ack: NOTHING, ..Link::default() }]
    }

    fn actions(&self, link: &Link, actions: &mut Vec<Action>) {
        actions.push(Action::Handle(Event::Offer));
        match (link.frame, link.ack) {
            (NOTHING, NOTHING) => {
                actions.extend([Event::Transmit, Event::Timeout].map(Action::Handle))
            }
            (NOTHING, _) => actions.extend([Action::Handle(Event::Acknowledge), Action::LoseAck]),
            _ => actions.extend([Action::Handle(Event::Receive), Action::LoseFrame]),
        }
    }

    fn next_state(&self, link: &Link, &action: &Action) -> Option<Link> {
        let mut next = Link { last: None, ..link.clone() };
        match action {
            Action::Handle(event) => {
                next.last = Some(event);
                self.0(&mut next, event);
            }
            Action::LoseFrame => next.frame = NOTHING,
            Action::LoseAck => next.ack = NOTHING,
        }
        Some(next)
    }
}

pub fn task(action: &Action) -> Option<usize> {
    if let Action::Handle(event) = action { Some(*event as usize) } else { None }
}
