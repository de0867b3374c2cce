use ltl_macros::{ltl, monitored};

struct Pump {
    level: u8,
    label: String,
}

ltl! {
    spec Misspelt {
        input request: bool;
        output grant: bool;
        require served: G(reqest -> F grant);
        require calm: G(grant -> O reqest);
    }

    spec UnknownLint {
        #[allow(vacous)]
        require served: G(request -> F grant);
    }

    spec WrongType for Pump {
        signal high: bool = |pump| pump.level;
        signal label: 0..=3;
        require drains: G(high -> F(label == 0));
    }

    spec Missing from "no/such/spec.toml";
}

#[monitored]
fn without_a_monitor() {}

fn main() {
    Misspelt::monitor().step(&Missing::monitor());
}
