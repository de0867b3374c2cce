//! Makes a table by taking progression through every letter from every state that it reaches.

use rustc_hash::FxHashMap;

use super::Arena;
use super::outlook::{self, Graph};
use crate::formula::Logic;
use crate::monitor::definition::{Node, State, Table, Transition};
use crate::monitor::progression::{Progression, Remainder};
use crate::monitor::{Ending, Verdict};

const SPARE: usize = Transition::SLOTS - 1;
const SATISFIED: State =
    State { verdict: Verdict::Satisfied, ending: Ending::Held, slot: None, node: None };
const DOOMED: State =
    State { verdict: Verdict::Violated, ending: Ending::Violated, slot: None, node: None };
const UNSTARTED: State =
    State { verdict: Verdict::Pending, ending: Ending::Open, slot: None, node: None };

#[derive(Clone, PartialEq, Eq, Hash)]
enum Position {
    Pending(Remainder),
    Decided(State),
}

/// The table of `nodes`, unless it has too many transitions or obligations at once.
pub(super) fn table<'a>(
    nodes: &[Node],
    alphabet: &[bool],
    logic: Logic,
    most: usize,
    arena: &'a Arena,
) -> Option<Table<'a>> {
    let (mut states, transitions) = explore(nodes, alphabet, logic, most)?;
    let targets: Vec<usize> = transitions.iter().map(|transition| transition.row).collect();
    let graph = Graph { states: &states, targets: &targets, alphabet };
    let [can_hold, can_fail] =
        [true, false].map(|truth| outlook::possible(&graph, nodes, logic, truth));
    for (place, state) in
        states.iter_mut().enumerate().filter(|(_, state)| state.verdict == Verdict::Pending)
    {
        match (can_hold[place], can_fail[place]) {
            _ if place == 0 => {}
            (false, _) => *state = DOOMED,
            (_, false) => *state = SATISFIED,
            _ => {}
        }
    }

    // The pending states that are still reached, and then each different verdict once.
    let letters = alphabet.len();
    let (mut pending, mut numbers, mut decided) =
        (vec![0], FxHashMap::from_iter([(0, 0)]), Vec::new());
    let mut visited = 0;
    while let Some(&from) = pending.get(visited) {
        visited += 1;
        for &to in &targets[from * letters..][..letters] {
            if states[to].verdict != Verdict::Pending {
                decided.extend((!decided.contains(&states[to])).then_some(states[to]));
            } else if *numbers.entry(to).or_insert(pending.len()) == pending.len() {
                pending.push(to);
            }
        }
    }
    let row = |to: usize| {
        letters
            * decided
                .iter()
                .position(|&state| state == states[to])
                .map_or_else(|| numbers[&to], |place| pending.len() + place)
    };
    let live = pending.iter().flat_map(|&from| &transitions[from * letters..][..letters]);
    let live = live.map(|&transition| Transition { row: row(transition.row), ..transition });
    let rows = (pending.len()..pending.len() + decided.len()).map(|state| state * letters);
    let stays = rows.flat_map(|row| {
        std::iter::repeat_n(Transition { row, dropped: 0, filled: SPARE }, letters)
    });
    Some(Table {
        conditions: letters.ilog2(),
        transitions: arena
            .alloc_slice_copy(&Vec::from_iter(live.chain(stays).map(Transition::pack))),
        states: arena.alloc_slice_copy(&Vec::from_iter(
            pending.iter().map(|&state| states[state]).chain(decided.iter().copied()),
        )),
        decided: pending.len() * letters,
    })
}

/// The states in breadth-first order, and their transitions, in which a row is a state's number.
fn explore(
    nodes: &[Node],
    alphabet: &[bool],
    logic: Logic,
    most: usize,
) -> Option<(Vec<State>, Vec<Transition>)> {
    let mut progression = Progression::new(nodes);
    let mut positions = vec![Position::Pending(Remainder::default())];
    let mut numbers = FxHashMap::default();
    let (mut states, mut transitions) = (Vec::new(), Vec::new());
    while let Some(position) = positions.get(states.len()).cloned() {
        let stay = Transition { row: states.len(), dropped: 0, filled: SPARE };
        for (letter, &occurs) in alphabet.iter().enumerate() {
            let (Position::Pending(before), true) = (&position, occurs) else {
                transitions.push(stay);
                continue;
            };
            let (mut rest, mut transition) = (before.clone(), stay);
            let next = match progression.step(&mut rest, &[letter as u64]) {
                Err(blame) => {
                    let slot = blame.obligation.map(|slot| slot as u8);
                    Position::Decided(State { slot, node: Some(blame.node), ..DOOMED })
                }
                Ok(()) if rest.is_empty() => Position::Decided(SATISFIED),
                Ok(()) if rest.obligations.len() > SPARE => return None,
                Ok(()) => {
                    (transition.dropped, transition.filled) =
                        slots(&progression.kept, before.obligations.len());
                    Position::Pending(rest)
                }
            };
            transition.row = *numbers.entry(next).or_insert_with_key(|next| {
                positions.push(next.clone());
                positions.len() - 1
            });
            transitions.push(transition);
        }
        // The analysis may add one verdict of each kind.
        if (positions.len() + 2) * alphabet.len() > most {
            return None;
        }
        states.push(match position {
            _ if states.is_empty() => UNSTARTED,
            Position::Pending(rest) => pending(&progression, &rest, logic == Logic::Ltlf),
            Position::Decided(state) => state,
        });
    }
    Some((states, transitions))
}

/// Which slots to empty and which to fill, so that of `before` obligations those `kept` remain.
fn slots(kept: &[usize], before: usize) -> (u8, usize) {
    let (old, filled) = match kept {
        [old @ .., last] if *last == before => (old, old.len()),
        _ => (kept, SPARE),
    };
    let gaps = (0..old.last().copied().unwrap_or(0)).filter(|slot| !old.contains(slot));
    (gaps.fold(0, |dropped, slot| dropped | 1 << slot), filled)
}

fn pending(progression: &Progression<'_>, rest: &Remainder, is_finite: bool) -> State {
    let standing = State { ending: progression.ending_of_standing(rest, is_finite), ..UNSTARTED };
    let obligations = rest.obligations.iter().zip(0..).map(|(&obligation, slot)| {
        let (ending, node) = progression.ending_of(obligation, is_finite);
        State { ending, slot: Some(slot), node, ..UNSTARTED }
    });
    obligations.chain([standing]).min_by_key(|state| state.ending).unwrap_or(standing)
}
