// Both ends of a go-back-N link, whose sender gives up after a few timeouts.

pub fn step(link: &mut Link, event: Event) {
    match event {
        Event::Offer => offer(link),
        Event::Transmit => transmit(link),
        Event::Receive => receive(link),
        Event::Acknowledge => acknowledge(link),
        Event::Timeout => time_out(link),
    }
}

fn distance(from: i32, to: i32) -> i32 {
    (to - from).rem_euclid(NUMBERS)
}

fn following(number: i32) -> i32 {
    (number + 1).rem_euclid(NUMBERS)
}

/// The application has a message, which is taken if the window has room.
fn offer(link: &mut Link) {
    let has_room = distance(link.base, link.top) < 3;
    if has_room && link.status == Status::Up {
        link.top = following(link.top);
        link.accepted += 1;
    }
}

fn transmit(link: &mut Link) {
    if link.next != link.top && link.status == Status::Up {
        link.frame = link.next;
        link.next = following(link.next);
        link.is_timing = true;
    }
}

fn receive(link: &mut Link) {
    if link.frame == link.expected {
        link.expected = following(link.expected);
        link.accepted -= 1;
    }
    link.ack = link.expected;
    link.frame = NOTHING;
}

fn acknowledge(link: &mut Link) {
    let covered = distance(link.base, link.ack);
    let outstanding = distance(link.base, link.top);
    if covered > 0 && covered <= outstanding {
        if distance(link.base, link.next) < covered {
            link.next = link.ack;
        }
        link.base = link.ack;
        link.retries = 0;
        link.is_timing = link.base != link.next;
    }
    link.ack = NOTHING;
}

fn time_out(link: &mut Link) {
    if !link.is_timing {
        return;
    }
    link.is_timing = false;
    if link.retries >= 2 {
        link.status = Status::Failed;
    } else {
        link.retries += 1;
        link.next = link.base;
    }
}
