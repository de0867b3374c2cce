#![doc = include_str!("../README.md")]

mod bind;
mod check;
mod data;
mod expand;
mod monitored;
mod places;
#[cfg(feature = "traced")]
mod traced;

use proc_macro::TokenStream;

/// A temporal formula or a whole spec, checked when it is compiled.
///
/// With a formula, it is a constant expression of type `ltl_core::Property`:
///
/// ```
/// # use ltl_macros::ltl;
/// const SERVED: ltl_core::Property = ltl!(G(request -> F grant));
/// ```
///
/// One that can never hold, or never fail, does not compile:
///
/// ```compile_fail
/// # use ltl_macros::ltl;
/// const STUCK: ltl_core::Property = ltl!(G busy & F !busy);
/// ```
///
/// With `spec Name { … }` or `spec Name from "specs/name.toml";` it declares a type, whose
/// `monitor()` holds code to the spec. The crate's front page has an example.
#[proc_macro]
pub fn ltl(tokens: TokenStream) -> TokenStream {
    expand::invocation(tokens.into()).into()
}

/// Makes a test of a function that takes `&mut Monitor<Spec>`, supplying and finishing the monitor.
///
/// ```
/// # use ltl_macros::{ltl, monitored};
/// ltl! { spec Bus { require served: G(request -> F grant); } }
///
/// #[monitored]
/// fn every_request_is_granted(bus: &mut ltl_core::Monitor<Bus>) {
///     bus.step(&Bus { request: true, grant: false });
///     bus.step(&Bus { request: false, grant: true });
/// }
/// ```
///
/// Other parameters are left alone. It adds `#[test]` unless the function has parameters left or
/// another test attribute, such as `#[tokio::test]`, below this one.
#[proc_macro_attribute]
pub fn monitored(arguments: TokenStream, function: TokenStream) -> TokenStream {
    monitored::expand(arguments.into(), function.into()).into()
}

/// Lets `cargo ltlcheck locate` see which conditions and statements of a function, `impl` or inline
/// module each run touches. In any other build the code is left exactly as it is.
///
/// ```
/// #[ltl_macros::traced]
/// fn may_open(speed: u32, is_level: bool) -> bool {
///     speed == 0 && is_level
/// }
/// # assert!(may_open(0, true));
/// ```
///
/// `#[traced(always)]` keeps the probes in every build, for a program that ranks lines itself.
#[cfg(feature = "traced")]
#[proc_macro_attribute]
pub fn traced(arguments: TokenStream, item: TokenStream) -> TokenStream {
    traced::expand(arguments.into(), item.into()).into()
}
