//! Monitors: hold a running program, or a recorded trace, to a spec.
//!
//! `ltl!` compiles a spec to a [`Definition`], in which each property is one
//! or more *parts*. A small part is a table, whose verdicts are the earliest possible. Any other is
//! run by formula progression. [`Monitor`] runs both kinds and explains a failure; [`TableMonitor`]
//! runs tables alone, with no allocation and without `std`.

pub mod definition;
#[cfg(feature = "std")]
mod diagram;
#[cfg(feature = "std")]
mod part;
#[cfg(feature = "std")]
pub(crate) mod progression;
pub mod reading;
#[cfg(feature = "std")]
mod report;
#[cfg(feature = "std")]
mod run;
#[cfg(feature = "std")]
mod stream;
mod table;
#[cfg(feature = "std")]
mod watch;

use definition::Definition;
use reading::Misreading;
#[cfg(feature = "std")]
pub use report::{Cause, Fault, Moment, Report, Standing};
#[cfg(feature = "std")]
pub use run::Run;
#[cfg(feature = "std")]
pub use stream::{Stream, Stretch};
pub use table::TableMonitor;
#[cfg(feature = "std")]
pub use watch::{Monitor, TestResult};

/// What the steps so far say about the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// It fails, whatever follows.
    Violated,
    /// It depends on what follows.
    Pending,
    /// It holds, whatever follows.
    Satisfied,
}

/// How a run stands if it ends now. Later variants are better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ending {
    /// It was violated before it ended.
    Violated,
    /// Something that had to happen has not.
    Open,
    /// Only an endless run could tell: a pending `X`, an unfinished window of `G`, or a recurrence.
    Inconclusive,
    /// Nothing is outstanding.
    Held,
}

impl Ending {
    /// Whether the run fails.
    pub fn is_failure(self) -> bool {
        self <= Self::Open
    }
}

/// A checked spec, as static data. `ltl!(FORMULA)` gives one.
#[derive(Clone, Copy, Debug)]
pub struct Property {
    /// Its signals, properties and parts.
    pub definition: &'static Definition<'static>,
    /// Works out the parts' letters at one step. Its arguments are the signals' levels, whether the
    /// step is the first, the values that `prev` remembers, and the letters.
    pub letters: fn(&[u64], bool, &mut [i128], &mut [u64]),
}

/// The type that a `spec` block declares. `ltl!` implements it.
pub trait Specification {
    /// The spec.
    const PROPERTY: Property;
    /// One number for each signal.
    type Levels: Storage<u64>;
    /// [`Definition::letters`] numbers.
    type Letters: Storage<u64>;
    /// [`Definition::memory`] numbers.
    type Memory: Storage<i128>;
}

/// A spec whose signals can be read from a `State`. `ltl!` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not read its signals from `{State}`",
    note = "a step takes the type after `for`, or else the spec's own struct"
)]
pub trait Observe<State: ?Sized> {
    /// Sets the level of each signal of `definition`.
    fn observe(
        definition: &Definition<'_>,
        state: &State,
        levels: &mut [u64],
    ) -> Result<(), Misreading>;
}

/// An array.
pub trait Storage<T>: AsRef<[T]> + AsMut<[T]> + Clone {
    /// All zero.
    fn zeroed() -> Self;
}

impl<T: Copy + Default, const N: usize> Storage<T> for [T; N] {
    fn zeroed() -> Self {
        [T::default(); N]
    }
}

/// A lone formula's step names each of its signals: `[("request", true), ("grant", false)]`.
impl<const N: usize> Observe<[(&str, bool); N]> for Property {
    fn observe(
        definition: &Definition<'_>,
        state: &[(&str, bool); N],
        levels: &mut [u64],
    ) -> Result<(), Misreading> {
        for (place, (signal, level)) in definition.signals.iter().zip(levels).enumerate() {
            let given = state.iter().find(|(name, _)| *name == signal.name);
            *level = given.ok_or_else(|| Misreading::missing(place))?.1.into();
        }
        Ok(())
    }
}

/// Gives a spec its `monitor()`. Only this crate knows whether there is a `std` to run one on.
#[doc(hidden)]
#[macro_export]
#[cfg(feature = "std")]
macro_rules! __monitor_constructor {
    ($spec:ident) => {
        impl $spec {
            /// A monitor of this spec that has seen no step.
            #[track_caller]
            #[allow(dead_code)]
            pub fn monitor() -> $crate::Monitor<Self> {
                $crate::Monitor::new()
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "std"))]
macro_rules! __monitor_constructor {
    ($spec:ident) => {};
}
