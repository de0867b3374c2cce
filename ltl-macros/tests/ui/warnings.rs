#![deny(warnings)]

use ltl_macros::ltl;

ltl! {
    #[warn(unused_signal)]
    spec Suspicious {
        signal request: bool;
        signal grant: bool;
        signal spare: bool;
        require served: request -> F grant;
    }

    spec Allowed {
        #[allow(suspicious_scope)]
        require served: request -> F grant;
    }

    spec Raised {
        #[deny(dead_trigger)]
        require locks: G(cruise -> X lock);
        require frees: G(cruise -> X !lock);
    }

    /// Only a trace that counts through 2^24 values can show that this is consistent.
    spec TooHard {
        signal n: 0..=16777215;
        require counts: G(n == (prev(n, -1) + 1) % 16777216);
    }
}

fn main() {}
