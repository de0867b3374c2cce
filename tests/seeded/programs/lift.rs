// The controller of a lift, which sweeps up and down and holds its door for a while.

pub fn step(lift: &mut Lift, event: Event) {
    match event {
        Event::Call(floor) => call(lift, floor),
        Event::Load(persons) => weigh(lift, persons),
        Event::Tick => tick(lift),
    }
}

fn call(lift: &mut Lift, floor: i32) {
    let is_here = floor == lift.floor && lift.door == Door::Open;
    if !is_here {
        lift.calls[floor as usize] = true;
    }
}

fn weigh(lift: &mut Lift, persons: i32) {
    lift.persons = persons;
    lift.alarm = persons > 8;
}

fn tick(lift: &mut Lift) {
    if lift.door == Door::Open {
        hold(lift);
    } else if lift.is_moving {
        travel(lift);
    } else if is_called(lift, lift.floor) {
        open(lift);
    } else {
        depart(lift);
    }
}

fn hold(lift: &mut Lift) {
    if lift.timer > 0 {
        lift.timer -= 1;
    }
    if lift.timer == 0 && !lift.alarm {
        lift.door = Door::Shut;
        lift.has_served = true;
    }
}

fn open(lift: &mut Lift) {
    if lift.has_served && is_wanted_elsewhere(lift) {
        depart(lift);
        return;
    }
    lift.door = Door::Open;
    lift.timer = 2;
    lift.calls[lift.floor as usize] = false;
}

fn depart(lift: &mut Lift) {
    if !is_wanted_ahead(lift, lift.goes_up) {
        lift.goes_up = !lift.goes_up;
    }
    lift.is_moving = is_wanted_ahead(lift, lift.goes_up);
}

fn travel(lift: &mut Lift) {
    if lift.goes_up {
        lift.floor += 1;
    } else {
        lift.floor -= 1;
    }
    lift.has_served = false;
    if is_called(lift, lift.floor) {
        lift.is_moving = false;
    }
}

fn is_called(lift: &Lift, floor: i32) -> bool {
    floor >= 0 && floor < FLOORS && lift.calls[floor as usize]
}

fn is_wanted_elsewhere(lift: &Lift) -> bool {
    is_wanted_ahead(lift, true) || is_wanted_ahead(lift, false)
}

fn is_wanted_ahead(lift: &Lift, upwards: bool) -> bool {
    let mut wanted = false;
    for floor in 0..FLOORS {
        let is_ahead = if upwards { floor > lift.floor } else { floor < lift.floor };
        if is_ahead && is_called(lift, floor) {
            wanted = true;
        }
    }
    wanted
}
