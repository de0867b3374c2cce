//! The building around the lift's controller, and what passengers may expect.

use ltl_core::model::Model;
use ltl_macros::ltl;

include!(concat!(env!("OUT_DIR"), "/lift.rs"));

const FLOORS: i32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Door {
    #[default]
    Shut,
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Call(i32),
    Load(i32),
    Tick,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lift {
    floor: i32,
    door: Door,
    timer: i32,
    is_moving: bool,
    goes_up: bool,
    has_served: bool,
    calls: [bool; FLOORS as usize],
    persons: i32,
    alarm: bool,
    /// What happened last, which only the spec looks at.
    pressed: Option<i32>,
    ticked: bool,
}

pub struct Program(fn(&mut Lift, Event));

ltl! {
    pub spec Spec for Lift {
        signal floor: 0..=3;
        signal timer: 0..=2;
        signal open: bool = |lift| lift.door == Door::Open;
        signal is_moving: bool;
        signal calls: [bool; 4];
        signal pressed: -1..=3 = |lift| lift.pressed.unwrap_or(-1);
        signal overloaded: bool = |lift| lift.persons > 8;
        signal alarm: bool;
        signal ticked: bool;

        assume unloads: G F(ticked & !overloaded & timer == 0) | F G !overloaded;
        require shut_in_motion: G !(open & is_moving);
        require warns: G(alarm <-> overloaded);
        require stays: G(overloaded -> open);
        require holds: G(rose(open) -> timer == 2) & G(fell(open) -> timer == 0);
        require noted: forall f in 0..4: G(pressed == f -> (calls[f] <-> !(open & floor == f)));
        require opens_on_call: forall f in 0..4: G(rose(open) & floor == f -> fell(calls[f]));
        require stops: forall f in 0..4: G(floor == f & prev(floor, 0) != f -> (is_moving <-> !calls[f]));
        require served: forall f in 0..4: G(calls[f] -> F(open & floor == f));
    }
}

impl Model for Program {
    type State = Lift;
    type Action = Event;

    fn initial_states(&self) -> Vec<Lift> {
        vec![Lift::default()]
    }

    fn actions(&self, lift: &Lift, actions: &mut Vec<Event>) {
        actions.extend((0..FLOORS).map(Event::Call).chain([Event::Tick]));
        actions.extend([8, 9].map(Event::Load).into_iter().filter(|_| lift.door == Door::Open));
    }

    fn next_state(&self, lift: &Lift, &event: &Event) -> Option<Lift> {
        let pressed = if let Event::Call(floor) = event { Some(floor) } else { None };
        let mut next = Lift { pressed, ticked: event == Event::Tick, ..lift.clone() };
        self.0(&mut next, event);
        Some(next)
    }
}

pub fn task(event: &Event) -> Option<usize> {
    (*event == Event::Tick).then_some(0)
}
