#![doc = include_str!("../README.md")]

mod bind;
mod check;
mod data;
mod expand;
mod monitored;
mod places;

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
