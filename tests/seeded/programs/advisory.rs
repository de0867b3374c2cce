// A collision-avoidance advisory: whether an aircraft should climb or descend to clear an intruder.

pub fn step(encounter: &Encounter) -> Advisory {
    if !is_tracked(encounter) {
        return Advisory::Unresolved;
    }
    if !may_decide(encounter) {
        return Advisory::Unresolved;
    }
    let needs_climb = favours_climb(encounter) && is_below(encounter);
    let needs_descent = favours_descent(encounter) && is_above(encounter);
    let mut advisory = Advisory::Unresolved;
    if needs_climb {
        advisory = Advisory::Climb;
    }
    if needs_descent {
        advisory = Advisory::Descend;
    }
    coordinate(encounter, advisory)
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
