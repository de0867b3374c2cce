//! A watchdog as firmware would have it. Built by itself, this links neither `std` nor `alloc`.

#![no_std]

use ltl_core::{TableMonitor, Verdict};
use ltl_macros::ltl;

ltl! {
    /// One sample of a heater.
    pub spec Heater {
        input celsius: -40..=125;
        output heating: bool;
        require cuts_out: G(celsius > 90 -> F[0,3] !heating);
    }
}

/// Whether to pull the plug.
pub fn has_tripped(watchdog: &mut TableMonitor<Heater>, sample: &Heater) -> bool {
    watchdog.step(sample) != Ok(Verdict::Pending)
}
