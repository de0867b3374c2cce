//! What `#[traced]` code calls. A probe notes its visit and, in a run that is being narrowed, may
//! change its outcome.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind, set_hook, take_hook};
use std::sync::Once;

/// A changed run that visits this many sites is taken to be endless.
const FUEL: usize = 1 << 20;
/// How many other values a number is given.
const NUMBER_WAYS: u8 = 9;

/// A condition, a value or a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    /// As `file!()` gives it.
    pub file: &'static str,
    /// Where it starts.
    pub line: u32,
    /// Its number in its item.
    pub number: u32,
}

/// A site or, as an element of its own, a condition with one of its outcomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Element {
    /// Where.
    pub site: Site,
    /// The outcome.
    pub truth: Option<bool>,
}

/// One execution of a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Visit {
    /// With the outcome, if it is a condition.
    pub element: Element,
    /// How many other outcomes it can be given.
    pub ways: u8,
}

/// Another outcome for an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// Which.
    pub element: Element,
    /// At which of its visits, from 0, if not at all of them.
    pub visit: Option<u32>,
    /// Which of its other outcomes.
    pub way: u8,
}

impl Change {
    /// The way to change this visit, if it is to be. `seen` counts those of the element.
    pub(super) fn applies(self, element: Element, seen: &mut u32) -> Option<u8> {
        *seen += u32::from(element == self.element);
        (element == self.element && self.visit.is_none_or(|visit| visit + 1 == *seen))
            .then_some(self.way)
    }
}

struct Watch {
    visits: Vec<Visit>,
    change: Option<Change>,
    seen: u32,
}

thread_local! {
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// The result of `run` on this thread, unless it panics or does not end, and what it visits.
pub fn watch<T>(change: Option<Change>, run: impl FnOnce() -> T) -> (Option<T>, Vec<Visit>) {
    static HUSH: Once = Once::new();
    // The panics that changes cause would bury the user's own.
    HUSH.call_once(|| {
        let usual = take_hook();
        let is_changed = |watch: &RefCell<Option<Watch>>| {
            watch.try_borrow().is_ok_and(|it| it.as_ref().is_some_and(|it| it.change.is_some()))
        };
        set_hook(Box::new(move |panic| {
            if WATCH.try_with(is_changed) != Ok(true) {
                usual(panic);
            }
        }));
    });
    let outer = WATCH.replace(Some(Watch { visits: Vec::new(), change, seen: 0 }));
    let result = catch_unwind(AssertUnwindSafe(run)).ok();
    (result, WATCH.replace(outer).map(|watch| watch.visits).unwrap_or_default())
}

/// Those of `visits`, and the site of each.
pub fn elements(visits: &[Visit]) -> BTreeSet<Element> {
    let both = |visit: &Visit| [visit.element, Element { truth: None, ..visit.element }];
    visits.iter().flat_map(both).collect()
}

fn visit(site: Site, truth: Option<bool>, ways: u8) -> Option<u8> {
    let visit = Visit { element: Element { site, truth }, ways };
    let watched = WATCH.try_with(|watch| {
        let mut watch = watch.borrow_mut();
        let Watch { visits, change, seen } = watch.as_mut()?;
        visits.push(visit);
        let is_endless = change.is_some() && visits.len() == FUEL;
        Some((change.and_then(|change| change.applies(visit.element, seen)), is_endless))
    });
    match watched.ok().flatten() {
        Some((_, true)) => resume_unwind(Box::new("the changed run does not end")),
        Some((way, _)) => way,
        None => super::record::visit(visit),
    }
}

/// A statement that cannot be changed has been reached.
pub fn reach(site: Site) {
    visit(site, None, 0);
}

/// Whether to run a statement.
pub fn statement(site: Site) -> bool {
    visit(site, None, 1).is_none()
}

/// The outcome of a condition.
pub fn condition(site: Site, truth: bool) -> bool {
    truth != visit(site, Some(truth), 1).is_some()
}

/// Any value. Having no bound on its type, it leaves type inference as it was.
pub fn value<T>(site: Site, mut value: T) -> T {
    if let Ok(truth) = castaway::cast!(&mut value, &mut bool) {
        *truth = condition(site, *truth);
        return value;
    }
    macro_rules! numbers {
        ($($integer:ty)*) => {$(
            if let Ok(number) = castaway::cast!(&mut value, &mut $integer) {
                *number = match visit(site, None, NUMBER_WAYS) {
                    None => *number,
                    Some(0) => number.saturating_add(1),
                    Some(1) => number.saturating_sub(1),
                    Some(2) => number.saturating_add(2),
                    Some(3) => number.saturating_sub(2),
                    Some(4) => 0,
                    Some(5) => *number / 2,
                    Some(6) => number.saturating_mul(2),
                    Some(7) => number.checked_neg().unwrap_or(*number),
                    Some(_) => number.saturating_add(100).saturating_mul(2),
                };
                return value;
            }
        )*};
    }
    numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
    if castaway::cast!(&value, &()).is_err() {
        reach(site);
    }
    value
}
