//! The ways to change one version of a requirement by one edit.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::wording::{Splice, VersionId, Wording};
use crate::formula::{Binary, Connective, Formula, Formulas, Node, Shift, Unary};
use crate::syntax::print;

/// The most places of one version that are edited, and the most literals that are put there.
const MAX_PLACES: usize = 48;
const MAX_LITERALS: usize = 32;

/// What an edit does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edit {
    /// Excuses the requirement where the trigger of another holds.
    Yield,
    /// Puts an operand in the place of its operator.
    Prune,
    /// Replaces an operator, or widens its interval.
    Operator,
    /// Adds a prefix operator.
    Wrap,
    /// Joins a literal on.
    Join,
    /// Replaces an atom by a literal.
    Atom,
}

/// A part of a version that is written in its text.
pub(super) struct Place {
    pub bytes: Range<usize>,
    node: Node,
    /// The bytes of its operands, if they are written inside it.
    operands: Vec<Range<usize>>,
    /// Whether making it true more often weakens the whole; `None` if that can go either way.
    positive: Option<bool>,
    stand: Stand,
}

#[derive(Clone, Copy, PartialEq)]
enum Stand {
    /// The left side of an implication.
    Trigger,
    /// The right side, where a disjunct would say what a guard on the left says better.
    Consequence,
    /// What a `G` demands, if that is no implication.
    Invariant,
    /// An atom of a requirement that has no implication, where a guard can go for want of one.
    Premise,
    Elsewhere,
}

/// What edits put into a requirement.
pub(super) struct Vocabulary {
    literals: Vec<String>,
    /// By editable requirement: the negations of its triggers.
    excuses: Vec<Vec<String>>,
}

/// A version's text, and the places in it.
pub(super) fn places(wording: &mut Wording, id: VersionId) -> (String, Vec<Place>) {
    let (text, outline) = wording.outline(id);
    let mut contexts = vec![None; outline.len()];
    if let Some(root) = contexts.last_mut() {
        *root = Some((Some(true), Stand::Elsewhere));
    }
    let (mut places, mut seen) = (Vec::new(), FxHashSet::default());
    for (at, (occurrence, bytes)) in outline.iter().enumerate().rev() {
        let Some((positive, stand)) = contexts[at] else { continue };
        let node = wording.formulas[occurrence.formula];
        let operands: Vec<usize> =
            occurrence.operands.iter().flatten().map(|&it| it as usize).collect();
        for (side, &operand) in operands.iter().enumerate() {
            let flipped = positive.map(|it| !it);
            let is_rule = matches!(
                wording.formulas[outline[operand].0.formula],
                Node::Connective(Connective::Implies, ..)
            );
            let context = match (node, side) {
                (Node::Not(_), _) => (flipped, Stand::Elsewhere),
                (Node::Connective(Connective::Implies, ..), 0) => (flipped, Stand::Trigger),
                (Node::Connective(Connective::Implies, ..), _) => (positive, Stand::Consequence),
                (Node::Connective(Connective::Iff | Connective::Xor, ..), _) => {
                    (None, Stand::Elsewhere)
                }
                (Node::Unary(Unary::Always, ..), _) if is_rule => (positive, Stand::Consequence),
                (Node::Unary(Unary::Always, ..), _) => (positive, Stand::Invariant),
                _ => (positive, Stand::Elsewhere),
            };
            // A pattern can use what was written once in both ways.
            let differs = contexts[operand].is_some_and(|(known, _)| known != context.0);
            contexts[operand] = Some(if differs { (None, context.1) } else { context });
        }
        if let Some(bytes) =
            bytes.clone().filter(|bytes| places.len() < MAX_PLACES && seen.insert(bytes.clone()))
        {
            let inside = |&it: &usize| outline[it].1.clone().filter(|it| it.len() < bytes.len());
            let operands = operands.iter().map(inside).collect::<Option<_>>().unwrap_or_default();
            places.push(Place { bytes, node, operands, positive, stand });
        }
    }
    if places.iter().all(|it| it.stand != Stand::Trigger) {
        let is_premise = |it: &&mut Place| {
            it.stand == Stand::Elsewhere && it.positive != Some(true) && it.operands.is_empty()
        };
        places.iter_mut().filter(is_premise).for_each(|it| it.stand = Stand::Premise);
    }
    (text, places)
}

fn is_name(text: &str) -> bool {
    text.chars().all(|it| it.is_alphanumeric() || "_[]".contains(it))
}

/// `formula` as an operand of `&`.
fn operand(formulas: &Formulas, formula: Formula) -> String {
    match formulas[formula] {
        Node::Connective(..) | Node::Binary(..) => format!("({})", print(formulas, formula)),
        _ => print(formulas, formula),
    }
}

impl Vocabulary {
    pub fn new(wording: &mut Wording) -> Self {
        let (mut literals, mut excuses) = (Vec::new(), Vec::new());
        for slot in 0..wording.slots {
            let (text, places) = places(wording, slot);
            // Names as they are written reach definitions and the members of a family.
            let names = places.iter().filter(|it| {
                is_name(&text[it.bytes.clone()]) && !matches!(it.node, Node::Const(_))
            });
            let names: Vec<(Node, &str)> =
                names.map(|it| (it.node, &text[it.bytes.clone()])).collect();
            literals.extend(
                names.iter().flat_map(|(_, name)| [format!("!{name}"), (*name).to_owned()]),
            );
            let formulas = &mut wording.formulas;
            let triggers = formulas.triggers(wording.versions[slot].formula);
            let excuse = |trigger: Formula| {
                let negation = formulas.negate(trigger);
                let named = names
                    .iter()
                    .filter(|it| it.0 == formulas[trigger])
                    .map(|it| format!("!{}", it.1));
                named.chain([operand(formulas, negation)]).collect::<Vec<_>>()
            };
            excuses.push(triggers.into_iter().flat_map(excuse).collect());
        }
        for atom in wording.atoms.clone() {
            let negation = wording.formulas.negate(atom);
            literals.extend([negation, atom].map(|it| operand(&wording.formulas, it)));
        }
        let mut seen = FxHashSet::default();
        literals.retain(|literal| seen.insert(literal.clone()));
        literals.truncate(MAX_LITERALS);
        Self { literals, excuses }
    }

    /// The edits of this kind to `place`, in the version of `slot` that has this `text`.
    pub fn edits(&self, edit: Edit, slot: usize, text: &str, place: &Place) -> Vec<Splice> {
        let mut splices = Vec::new();
        // In `template`, `§0` is the place itself and `§1` and `§2` are its operands.
        let mut add = |template: &str| {
            let fill = |grouped: bool| {
                let mut pieces = template.split('§');
                let head = pieces.next().unwrap_or_default().to_owned();
                pieces.fold(head, |so_far, piece| {
                    let part = [Some(&place.bytes), place.operands.first(), place.operands.get(1)];
                    let part =
                        piece.chars().next().and_then(|it| *part.get(it.to_digit(10)? as usize)?);
                    match part.map(|bytes| &text[bytes.clone()]) {
                        Some(part) if grouped && !is_name(part) => {
                            format!("{so_far}({part}){}", &piece[1..])
                        }
                        Some(part) => format!("{so_far}{part}{}", &piece[1..]),
                        None => format!("{so_far}§{piece}"),
                    }
                })
            };
            let texts = [fill(false), fill(true)];
            splices.push(Splice { bytes: place.bytes.clone(), texts, yields: edit == Edit::Yield });
        };
        let others = self.excuses.iter().enumerate().filter(|&(other, _)| other != slot);
        let guards: Vec<&String> = match edit {
            Edit::Yield => others.flat_map(|(_, excuses)| excuses).take(MAX_LITERALS).collect(),
            _ => self.literals.iter().collect(),
        };
        match (edit, place.stand) {
            (Edit::Yield | Edit::Join, Stand::Trigger) => {
                guards.iter().for_each(|it| add(&format!("§0 & {it}")))
            }
            (Edit::Yield | Edit::Join, Stand::Invariant) => {
                guards.iter().for_each(|it| add(&format!("{it} -> §0")))
            }
            (Edit::Yield, Stand::Premise) => {
                guards.iter().for_each(|it| add(&format!("§0 & {it}")));
            }
            (Edit::Yield, _) => {}
            (Edit::Join, Stand::Consequence) => {
                guards.iter().for_each(|it| add(&format!("§0 W {it}")))
            }
            (Edit::Join, Stand::Premise | Stand::Elsewhere) => {
                let weakening = [("|", Some(false)), ("&", Some(true))]
                    .into_iter()
                    .filter(|it| place.positive != it.1);
                weakening
                    .for_each(|(op, _)| guards.iter().for_each(|it| add(&format!("§0 {op} {it}"))));
            }
            (Edit::Prune, _) => {
                (1..=place.operands.len()).for_each(|side| add(&format!("§{side}")))
            }
            (Edit::Wrap, _) => ["F §0", "X §0", "G §0", "!§0"].into_iter().for_each(add),
            (Edit::Atom, _) if place.operands.is_empty() => guards.iter().for_each(|it| add(it)),
            (Edit::Operator, _) if !place.operands.is_empty() => {
                operators(place.node).iter().for_each(|it| add(it))
            }
            (Edit::Atom | Edit::Operator, _) => {}
        }
        splices
    }
}

/// Templates for the other operators that could stand where `node` does.
fn operators(node: Node) -> Vec<String> {
    let all = |templates: &[&str]| templates.iter().map(|&it| it.to_owned()).collect();
    let wider = |op: &str, low: u32, high: u32| {
        let longer = [(low, high.saturating_add(1)), (low, high.saturating_mul(2)), (0, high)];
        let shorter =
            [(low, high.saturating_sub(1)), (low, high / 2), (low.saturating_add(1), high)];
        let windows =
            longer.into_iter().chain(shorter).map(|(low, high)| format!("{op}[{low},{high}]"));
        windows.chain([op.to_owned()]).collect::<Vec<_>>()
    };
    match node {
        Node::Unary(op, Some(window), _) => {
            let name = match op {
                Unary::Eventually => "F",
                Unary::Always => "G",
                Unary::Once => "O",
                Unary::Historically => "H",
            };
            wider(name, window.low(), window.high()).iter().map(|op| format!("{op} §1")).collect()
        }
        Node::Binary(Binary::Until, Some(window), ..) => {
            wider("U", window.low(), window.high()).iter().map(|op| format!("§1 {op} §2")).collect()
        }
        Node::Unary(Unary::Once | Unary::Historically, ..)
        | Node::Shift(Shift::Yesterday | Shift::WeakYesterday, ..) => {
            all(&["O §1", "H §1", "Y §1", "Z §1"])
        }
        Node::Not(_) | Node::Unary(..) | Node::Shift(..) => {
            all(&["F §1", "G §1", "X §1", "wX §1", "!§1"])
        }
        Node::Binary(Binary::Since | Binary::Triggered, ..) => {
            all(&["§1 S §2", "§1 T §2", "§1 | §2"])
        }
        _ => all(&["§1 | §2", "§1 & §2", "§1 -> §2", "§2 -> §1", "§1 W §2", "§1 U §2", "§1 R §2"]),
    }
}
