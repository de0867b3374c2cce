use ltl_macros::ltl;

ltl! {
    spec Inconsistent {
        require starts: F running;
        require logs: G(running -> F logged);
        require safe: G(running -> door_shut);
        require airy: G !door_shut;
    }

    spec AssertionFails {
        require served: G(request -> F grant);
        assert asked: G(grant -> O request);
    }

    spec Impossible {
        signal mode: enum { Idle, Busy };
        require works: G F(mode == Busy);
        possible rests: F G(mode == Idle);
    }

    spec Examples {
        require served: G(request -> F grant);
        forbidden late: { request & !grant; (!grant)*3 };
    }

    spec Tautology {
        signal level: 0..=9;
        require sane: G(level > 5 -> level > 3);
    }
}

fn main() {
    Inconsistent::monitor().abandon();
}
