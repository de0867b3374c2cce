//! A circuit breaker: after repeated failures it leaves a service alone for a while.
//!
//! Its spec is in `spec.rs`. The compiler and `cargo ltlcheck` check the spec itself, and the tests
//! hold this code to it.

#[cfg(test)]
mod spec;

/// This many failures in a row open the breaker.
const THRESHOLD: u8 = 3;
/// It then refuses this many calls.
const PAUSE: u8 = 4;

/// What a [`Breaker`] does with the next call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    /// It lets the call through.
    #[default]
    Closed,
    /// It refuses the call.
    Open,
    /// It lets the call through, and opens again if that fails.
    Probing,
}

/// Guards calls to one service.
#[derive(Clone, Debug, Default)]
pub struct Breaker {
    state: State,
    /// Failures in a row while it is closed, and refusals while it is open.
    count: u8,
}

impl Breaker {
    /// What it will do with the next call.
    pub fn state(&self) -> State {
        self.state
    }

    /// The result of `service`, or `None` if the call was refused.
    pub fn call<T, E>(&mut self, service: impl FnOnce() -> Result<T, E>) -> Option<Result<T, E>> {
        let result = (self.state != State::Open).then(service);
        let count = self.count + 1;
        (self.state, self.count) = match (self.state, &result) {
            (_, Some(Ok(_))) => (State::Closed, 0),
            (State::Closed, _) if count < THRESHOLD => (State::Closed, count),
            (State::Open, _) if count < PAUSE => (State::Open, count),
            (State::Open, _) => (State::Probing, 0),
            _ => (State::Open, 0),
        };
        result
    }
}
