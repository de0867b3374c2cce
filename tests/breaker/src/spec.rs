use ltl_macros::ltl;

use crate::{Breaker, State};

/// One call, as the spec sees it.
struct Call {
    state: State,
    healthy: bool,
    called: bool,
}

ltl! {
    /// A step is one call.
    spec BreakerSpec for Call {
        input healthy: bool;
        output state: enum { Closed, Open, Probing };
        output called: bool;
        define failed: called & !healthy;

        /// The service is left alone just while the breaker is open.
        require shields: G(called <-> state != Open);
        /// Three failures in a row open it.
        require trips: G(G[0,2] failed -> X[3](state == Open));
        /// One success closes it.
        require recovers: G(called & healthy -> X(state == Closed));
        /// After four refusals it tries the service again.
        require retries: G(G[0,3](state == Open) -> X[4](state == Probing));

        assert never_gives_up: G F called;
        assert no_hammering: G !G[0,3] failed;
        possible outage_ends: F(state == Open & F G(state == Closed));
        forbidden call_while_open: { state == Open & called };
    }
}

/// Makes 12 calls, each of which finds the service healthy if its bit in `health` is set.
fn run(health: u32, mut call: impl FnMut(bool) -> Call) -> Result<(), String> {
    let mut monitor = BreakerSpec::monitor();
    for step in 0..12 {
        monitor.step(&call(health >> step & 1 == 1));
    }
    monitor.try_finish().map(drop).map_err(|report| report.to_string())
}

#[test]
fn the_breaker_keeps_to_its_spec_whatever_the_service_does() {
    for health in 0..1 << 12 {
        let mut breaker = Breaker::default();
        let call = |healthy: bool| {
            let state = breaker.state();
            let called = breaker.call(|| healthy.then_some(()).ok_or("down")).is_some();
            Call { state, healthy, called }
        };
        assert_eq!(run(health, call), Ok(()));
    }
}

#[test]
fn a_breaker_that_never_opens_does_not() {
    let report =
        run(0, |healthy| Call { state: State::Closed, healthy, called: true }).unwrap_err();
    assert!(report.contains("trips"), "{report}");
}
