//! The encounters that the advisory meets, and what it must say.

use ltl_core::model::Model;
use ltl_macros::ltl;

include!(concat!(env!("OUT_DIR"), "/advisory.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Advisory {
    Unresolved,
    Climb,
    Descend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Command {
    advisory: Advisory,
    rate: i32,
}

/// Lengths are in feet, rates in feet a minute, and the closing speed in feet a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encounter {
    is_confident: bool,
    own_rate: i32,
    separation: i32,
    is_equipped: bool,
    good_reports: i32,
    layer: i32,
    after_climb: i32,
    after_descent: i32,
    is_near_ceiling: bool,
    own_altitude: i32,
    other_altitude: i32,
    ground: i32,
    other_intent: Advisory,
    has_priority: bool,
    range: i32,
    closing_speed: i32,
    is_landing: bool,
    current: Advisory,
    reversals: i32,
}

type State = (Encounter, Option<Command>);

pub struct Program(fn(&Encounter) -> Command);

ltl! {
    pub spec Spec for State {
        signal decided: bool = |s| s.1.is_some();
        signal says: enum Advisory { Unresolved, Climb, Descend } = |s| s.1.map_or(Advisory::Unresolved, |it| it.advisory);
        signal rate: -2500..=2500 = |s| s.1.map_or(0, |it| it.rate);
        signal near: bool = |(e, _)| {
            let seconds = [20, 20, 30, 30][e.layer as usize] - 5 * i32::from(e.is_landing);
            e.range < 2000 || e.closing_speed > 0 && e.range <= 2000 + seconds * e.closing_speed
        };
        signal landing: bool = |s| s.0.is_landing;
        signal high: bool = |(e, _)| e.own_altitude - e.ground >= 1500;
        signal current: enum Advisory { Unresolved, Climb, Descend } = |s| s.0.current;
        signal reversed: bool = |s| s.0.reversals > 0;
        signal reliable: bool = |(e, _)| e.is_confident && e.own_rate <= 600 && e.separation > 600;
        signal equipped: bool = |s| s.0.is_equipped;
        signal confirmed: bool = |s| s.0.good_reports >= 2;
        signal up_safe: bool = |(e, _)| e.after_climb >= [400, 500, 640, 740][e.layer as usize];
        signal down_safe: bool = |(e, _)| e.after_descent >= [400, 500, 640, 740][e.layer as usize];
        signal gain: -1000..=1000 = |(e, _)| e.after_climb - e.after_descent;
        signal ceiling: bool = |s| s.0.is_near_ceiling;
        signal height: -100..=100 = |(e, _)| e.own_altitude - e.other_altitude;
        signal room: bool = |(e, _)| e.own_altitude - e.ground > 1000;
        signal yields_to: enum Advisory { Unresolved, Climb, Descend } = |(e, _)| match e.is_equipped && !e.has_priority {
            true => e.other_intent,
            false => Advisory::Unresolved,
        };
        define active: decided & reliable & near & (confirmed | !equipped);
        define up_better: gain > 100 | gain > 0 & !ceiling;
        define wants_up: height < 0 & up_better & !down_safe & (up_safe | gain >= 100);
        define wants_down: height > 0 & !up_better & !up_safe & room;
        define stays_up: current == Climb & (up_safe | reversed | !wants_down);
        define stays_down: current == Descend & (down_safe | reversed | !wants_up);
        define up: active & (stays_up | wants_up & !stays_down);
        define down: active & (stays_down | wants_down & !stays_up);
        define harder_up: !up_safe & !ceiling & !landing;
        define harder_down: !down_safe & high;

        require silent: G(!up & !down -> says == Unresolved & rate == 0);
        require climbs: G(up & yields_to != Climb | down & yields_to == Descend -> says == Climb);
        require descends: G(down & yields_to != Descend | up & yields_to == Climb -> says == Descend);
        require climb_rate: G(says == Climb -> harder_up & rate == 2500 | !harder_up & rate == 1500);
        require descent_rate: G(says == Descend -> harder_down & rate == -2500 | !harder_down & rate == -1500);
    }
}

impl Model for Program {
    type State = State;
    type Action = ();

    /// A fixed sample of the values around each threshold.
    fn initial_states(&self) -> Vec<State> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut pick = |all: &[i32]| all[rng.u32(..all.len() as u32) as usize];
        let separations = [300, 399, 400, 499, 500, 600, 640, 700, 740, 840];
        let advisories = [Advisory::Unresolved, Advisory::Climb, Advisory::Descend];
        let encounter = |_| Encounter {
            is_confident: pick(&[0, 1, 1, 1, 1, 1]) == 1,
            own_rate: pick(&[0, 0, 300, 300, 600, 700]),
            separation: pick(&[600, 700, 900, 900, 900, 900]),
            is_equipped: pick(&[0, 1]) == 1,
            good_reports: pick(&[1, 2, 3, 3]),
            layer: pick(&[0, 1, 2, 3]),
            after_climb: pick(&separations),
            after_descent: pick(&separations),
            is_near_ceiling: pick(&[0, 0, 1]) == 1,
            own_altitude: pick(&[4900, 4900, 5000, 5100, 5100]),
            other_altitude: 5000,
            ground: pick(&[0, 0, 3400, 3600, 4000, 4100]),
            other_intent: advisories[pick(&[0, 1, 2]) as usize],
            has_priority: pick(&[0, 1]) == 1,
            range: pick(&[1000, 1900, 2000, 2100, 3500, 3600, 4000, 4100, 4500, 5000, 5100]),
            closing_speed: pick(&[-100, 0, 1, 100, 100, 100, 200, 200]),
            is_landing: pick(&[0, 0, 1]) == 1,
            current: advisories[pick(&[0, 0, 0, 1, 2]) as usize],
            reversals: pick(&[0, 0, 1]),
        };
        (0..20_000).map(encounter).map(|encounter| (encounter, None)).collect()
    }

    fn actions(&self, state: &State, actions: &mut Vec<()>) {
        actions.extend(state.1.is_none().then_some(()));
    }

    fn next_state(&self, (encounter, _): &State, (): &()) -> Option<State> {
        Some((*encounter, Some(self.0(encounter))))
    }
}
