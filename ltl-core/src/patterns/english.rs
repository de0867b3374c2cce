//! A pattern's meaning in plain English.

use std::fmt::Display;

use super::{Class, Composite, Kind, Pattern, Scope, Slot};

impl<A: Display> Pattern<A> {
    /// What it demands, in one sentence, and then a sentence for each composite in it.
    pub fn in_english(&self) -> Vec<String> {
        let [p, q, l, r] =
            Slot::ALL.map(|slot| self.slot(slot).map_or(String::new(), |it| format!("`{it}`")));
        let scope = match self.scope {
            Scope::Global => "Over the whole trace".to_owned(),
            Scope::Before => format!("Up to but not including the first {r}, if there is one"),
            Scope::After => format!("From the first {l} on, if there is one"),
            Scope::Between => {
                format!("From each {l} up to but not including the next {r}, if there is one")
            }
            Scope::Until => format!(
                "From each {l} up to but not including the next {r}, or to the end if none comes"
            ),
        };
        let steps = |n| if n == 1 { "1 step".to_owned() } else { format!("{n} steps") };
        let demand = match self.kind {
            Kind::Absence | Kind::AtMost(0) => format!("{p} never occurs"),
            Kind::Existence => format!("{p} occurs at least once"),
            Kind::Universality => format!("{p} holds at every step"),
            Kind::Precedence => format!("{p} occurs only at or after a {q}"),
            Kind::StrictPrecedence => format!("{p} occurs only at a later step than some {q}"),
            Kind::Response => format!("every {p} is answered by {q}, at once or later"),
            Kind::AtMost(n) => format!(
                "{p} occurs at most {}, where an unbroken run counts once",
                if n == 1 { "once".to_owned() } else { format!("{n} times") }
            ),
            Kind::ExistenceWithin(n) => format!("{p} occurs at most {} from the start", steps(n)),
            Kind::ResponseWithin(n) => {
                format!("every {p} is answered by {q}, at once or at most {} later", steps(n))
            }
        };
        let mut sentences = vec![format!("{scope}, {demand}.")];
        sentences.extend(self.slots().filter_map(|(slot, it)| describe(slot, self.kind, it)));
        sentences
    }
}

fn describe<A: Display>(slot: Slot, kind: Kind, composite: &Composite<A>) -> Option<String> {
    let atoms: Vec<_> = composite.atoms.iter().map(|atom| format!("`{atom}`")).collect();
    let (any, all, sequence) = (atoms.join(" or "), atoms.join(" and "), atoms.join(", then "));
    let what = match composite.class {
        Class::Single => return None,
        Class::AtLeastOneC => return Some(format!("`{composite}` is a step with {any}.")),
        Class::ParallelC => return Some(format!("`{composite}` is a step with {all}.")),
        Class::ConsecutiveC => format!("{sequence}, at consecutive steps"),
        Class::EventualC => format!("{sequence}, with any gaps between them"),
        Class::AtLeastOneE => format!("a step with {any}"),
        Class::ParallelE => format!("a step with {all}"),
        Class::ConsecutiveE => format!("{sequence}, at consecutive steps and none before its turn"),
        Class::EventualE => format!("{sequence}, with any gaps and none before its turn"),
    };
    let event = composite.class.is_event();
    let onset = if event { "a step with none of these, followed at once by " } else { "" };
    let edge = match (slot, kind) {
        (Slot::L, _) => "The scope opens at its last step.",
        (Slot::R, _) if event => {
            "Its first step, before anything rises, is already outside the scope."
        }
        (Slot::R, _) => "Its first step is already outside the scope.",
        (Slot::P, Kind::Response | Kind::ResponseWithin(_)) => {
            "It counts only if all of it is in the scope, and is answered from its last step on."
        }
        (Slot::Q, Kind::Precedence | Kind::StrictPrecedence) => {
            "It counts only if all of it is in the scope, and is timed by its last step."
        }
        _ => "It counts only if all of it is in the scope, and is timed by its first step.",
    };
    Some(format!("`{composite}` is {onset}{what}. {edge}"))
}
