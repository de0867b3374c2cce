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
        let replaced = |place: usize, bit| [&tight[..place], &[bit], &tight[place + 1..]].concat();
        add("has no gaps", tight.clone());
        add("has long gaps", tight.iter().flat_map(|&step| [0, 0, step]).skip(2).collect());
        add("has its second proposition in place of its first", replaced(0, 2));
        add("has its first proposition in place of its second", replaced(1, first));
        add("has its first proposition in place of its last", replaced(n - 1, first));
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

/// The usual occurrence with the step at `offset` wrong.
pub(super) fn spoiled(class: Class, n: usize, offset: usize) -> Shape {
    let mut shape = usual(class, n);
    shape[offset] = if shape[offset] == 0 { 1 << (n - 1) } else { 0 };
    shape
}

/// Ways for propositions to hold from the trace's start or to its end: what the slot has before a
/// shape, the shape, and what it has afterwards.
pub(super) fn unending(class: Class, n: usize) -> [(&'static str, u64, Shape, u64); 5] {
    let (first, last) = (1, 1 << (n - 1));
    let unquiet = usual(class, n).split_off(class.is_event().into());
    [
        ("has every proposition at every step", all(n), Vec::new(), all(n)),
        ("has its first proposition at every step", first, Vec::new(), first),
        ("has its last proposition from the start until it occurs", last, unquiet, 0),
        ("has every proposition from the start, and then none", all(n), vec![all(n); 2], 0),
        (
            "has its first proposition, a gap, and its last for ever",
            0,
            begun(class, [first, 0]),
            last,
        ),
    ]
}
