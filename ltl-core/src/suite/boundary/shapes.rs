//! Occurrences of each class, and things that nearly are.

use crate::patterns::Class;

/// Which of a slot's propositions hold at each of some steps, as bits.
pub(super) type Shape = Vec<u64>;

fn all(n: usize) -> u64 {
    u64::MAX >> (64 - n)
}

fn in_sequence(class: Class) -> bool {
    use Class::{ConsecutiveC, ConsecutiveE, EventualC, EventualE};
    matches!(class, ConsecutiveC | ConsecutiveE | EventualC | EventualE)
}

/// `steps`, after the quiet step with which an event begins.
fn begun(class: Class, steps: impl IntoIterator<Item = u64>) -> Shape {
    class.is_event().then_some(0).into_iter().chain(steps).collect()
}

/// An ordinary occurrence over `n` propositions, with a gap wherever the class allows one.
pub(super) fn usual(class: Class, n: usize) -> Shape {
    match class {
        Class::Single | Class::AtLeastOneC | Class::AtLeastOneE => begun(class, [1 << (n / 2)]),
        Class::ParallelC | Class::ParallelE => begun(class, [all(n)]),
        Class::ConsecutiveC | Class::ConsecutiveE => begun(class, (0..n).map(|i| 1 << i)),
        Class::EventualC | Class::EventualE => {
            begun(class, (0..n).flat_map(|i| [0, 1 << i]).skip(1))
        }
    }
}

/// The usual occurrence without its first proposition, if anything is left.
pub(super) fn echo(class: Class, n: usize) -> Option<Shape> {
    (in_sequence(class) && n > 1).then(|| (1..n).map(|i| 1 << i).collect())
}

/// The other equivalence classes of the slot's steps, some of them occurrences and some not.
pub(super) fn variations(class: Class, n: usize) -> Vec<(&'static str, Shape)> {
    let (first, middle, last) = (1, 1 << (n / 2), 1 << (n - 1));
    let usual = usual(class, n);
    let without = |bit: u64| usual.iter().map(|step| step & !bit).collect::<Shape>();
    let held = usual.iter().copied().chain(usual.last().copied()).collect();
    let mut found = vec![("holds its last step for two", held)];
    if n == 1 {
        return found;
    }
    let mut add = |name, steps: Shape| found.push((name, begun(class, steps)));
    add("has all its propositions at once", vec![all(n)]);
    add("gains its propositions one by one", (1..=n).map(all).collect());
    if in_sequence(class) {
        let tight: Shape = (0..n).map(|i| 1 << i).collect();
        let inserted = |place, step| [&tight[..place], &[step], &tight[place..]].concat();
        let joined = |place: usize, bit| {
            let mut steps = tight.clone();
            steps[place] |= bit;
            steps
        };
        add("has no gaps", tight.clone());
        add("has a gap after its first proposition", inserted(1, 0));
        add("has a gap before its last proposition", inserted(n - 1, 0));
        add("has its first proposition twice", inserted(1, first));
        add("has its second proposition with its first too", joined(0, 2));
        add("has its last proposition with the one before too", joined(n - 2, last));
        add("has its last proposition with its first too", joined(0, last));
        add("has its last proposition after its first too", inserted(1, last));
        add("has its last proposition before its first too", inserted(0, last));
        add("comes in reverse", tight.iter().rev().copied().collect());
    } else {
        add("has only its first proposition", vec![first]);
        add("has only its last proposition", vec![last]);
    }
    if !matches!(class, Class::AtLeastOneC | Class::AtLeastOneE) {
        found.push(("lacks its first proposition", without(first)));
        found.push(("lacks its last proposition", without(last)));
        found.push(("lacks its middle proposition", without(middle)));
    }
    found
}

/// Ways for a slot's propositions to hold throughout a trace.
pub(super) fn constants(n: usize) -> [(&'static str, u64); 2] {
    [
        ("has every proposition at every step", all(n)),
        ("has its first proposition at every step", 1),
    ]
}
