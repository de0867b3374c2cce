use ltl_core::Property;
use ltl_macros::ltl;

const NEVER: Property = ltl!(G busy & F !busy);
const ALWAYS: Property = ltl!(G(request -> F request));
const FINITE: Property = ltl!(logic ltlf; G X tick);
const CHAINED: Property = ltl!(G(a -> b -> c));
const ONE_BOUND: Property = ltl!(G(request -> F[3] grant));
const GLUED: Property = ltl!(GFa);
const COMPARED: Property = ltl!(G(speed < 100));

fn main() {
    // The mistakes above cause no further error here.
    let _ = [NEVER, ALWAYS, FINITE, CHAINED, ONE_BOUND, GLUED, COMPARED].map(Property::monitor);
}
