// A collision-avoidance advisory: whether an aircraft should climb or descend to clear an intruder.

pub fn step(encounter: &Encounter) -> Command {
    let mut advisory = Advisory::Unresolved;
    if is_tracked(encounter) && may_decide(encounter) && is_threat(encounter) {
        advisory = choose(encounter);
        advisory = persist(encounter, advisory);
        advisory = coordinate(encounter, advisory);
    }
    let rate = strength(encounter, advisory);
    Command { advisory, rate }
}

fn choose(encounter: &Encounter) -> Advisory {
    let needs_climb = favours_climb(encounter) && is_below(encounter);
    let needs_descent = favours_descent(encounter) && is_above(encounter);
    let mut advisory = Advisory::Unresolved;
    if needs_climb {
        advisory = Advisory::Climb;
    }
    if needs_descent {
        advisory = Advisory::Descend;
    }
    advisory
}

/// Whether the tracker's estimates can be relied on.
fn is_tracked(encounter: &Encounter) -> bool {
    let is_steady = encounter.own_rate <= 600;
    let is_apart = encounter.separation > 600;
    encounter.is_confident && is_steady && is_apart
}

/// Against an equipped intruder, only after two good reports.
fn may_decide(encounter: &Encounter) -> bool {
    if !encounter.is_equipped {
        return true;
    }
    encounter.good_reports >= 2
}

/// How many seconds of warning the pilot gets, which grows with the altitude.
fn warning_time(encounter: &Encounter) -> i32 {
    let mut seconds = 20;
    if encounter.layer >= 2 {
        seconds += 10;
    }
    if encounter.is_landing {
        seconds -= 5;
    }
    seconds
}

/// Whether the intruder is near, or soon will be.
fn is_threat(encounter: &Encounter) -> bool {
    if encounter.range < 2000 {
        return true;
    }
    let is_closing = encounter.closing_speed > 0;
    let reach = warning_time(encounter) * encounter.closing_speed;
    is_closing && encounter.range - 2000 <= reach
}

/// The least separation that is safe, which grows with the altitude.
fn safe_separation(encounter: &Encounter) -> i32 {
    match encounter.layer {
        0 => 400,
        1 => 500,
        2 => 640,
        _ => 740,
    }
}

/// The separation after a climb, less a penalty near the aircraft's ceiling.
fn weighed_climb(encounter: &Encounter) -> i32 {
    let mut separation = encounter.after_climb;
    if encounter.is_near_ceiling {
        separation -= 100;
    }
    separation
}

fn prefers_climb(encounter: &Encounter) -> bool {
    weighed_climb(encounter) > encounter.after_descent
}

/// A climb from below crosses the intruder's altitude, so it needs a reason.
fn favours_climb(encounter: &Encounter) -> bool {
    if !prefers_climb(encounter) {
        return false;
    }
    let descent_is_safe = encounter.after_descent >= safe_separation(encounter);
    let climb_gains = encounter.after_climb - encounter.after_descent;
    if descent_is_safe {
        return false;
    }
    climb_gains >= 100 || encounter.after_climb >= safe_separation(encounter)
}

fn favours_descent(encounter: &Encounter) -> bool {
    if prefers_climb(encounter) {
        return false;
    }
    let climb_is_safe = encounter.after_climb >= safe_separation(encounter);
    let has_room = encounter.own_altitude - encounter.ground > 1000;
    !climb_is_safe && has_room
}

fn is_below(encounter: &Encounter) -> bool {
    encounter.own_altitude < encounter.other_altitude
}

fn is_above(encounter: &Encounter) -> bool {
    encounter.other_altitude < encounter.own_altitude
}

/// An advisory in force stays while it is safe, and is reversed at most once.
fn persist(encounter: &Encounter, advisory: Advisory) -> Advisory {
    let current = encounter.current;
    if current == Advisory::Unresolved {
        return advisory;
    }
    let is_safe = predicted(encounter, current) >= safe_separation(encounter);
    if is_safe || encounter.reversals > 0 {
        return current;
    }
    if advisory == Advisory::Unresolved {
        return current;
    }
    advisory
}

fn predicted(encounter: &Encounter, advisory: Advisory) -> i32 {
    if advisory == Advisory::Climb {
        return encounter.after_climb;
    }
    encounter.after_descent
}

/// Two aircraft never go the same way: the one with the lower address keeps its choice.
fn coordinate(encounter: &Encounter, advisory: Advisory) -> Advisory {
    let clashes = encounter.is_equipped && encounter.other_intent == advisory;
    if !clashes || encounter.has_priority {
        return advisory;
    }
    match advisory {
        Advisory::Climb => Advisory::Descend,
        Advisory::Descend => Advisory::Climb,
        Advisory::Unresolved => Advisory::Unresolved,
    }
}

/// The vertical rate to fly, which is raised if the usual one falls short and the aircraft can do more.
fn strength(encounter: &Encounter, advisory: Advisory) -> i32 {
    if advisory == Advisory::Unresolved {
        return 0;
    }
    let mut rate = 1500;
    let shortfall = safe_separation(encounter) - predicted(encounter, advisory);
    if shortfall > 0 && may_increase(encounter, advisory) {
        rate += 1000;
    }
    if advisory == Advisory::Descend {
        rate = -rate;
    }
    rate
}

fn may_increase(encounter: &Encounter, advisory: Advisory) -> bool {
    if advisory == Advisory::Climb {
        return !encounter.is_near_ceiling && !encounter.is_landing;
    }
    encounter.own_altitude - encounter.ground >= 1500
}
