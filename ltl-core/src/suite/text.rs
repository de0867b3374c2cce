//! A user's templates: text with `{slot}` and `{part}` in it, in variants chosen by the row.

use super::Suite;
use super::space::composite;
use crate::covering::Region;
use crate::formula::Formulas;
use crate::patterns::{Class, Composite};
use crate::syntax::{Diagnostic, Span, Syntax, print};

/// How deep braces and parts can nest.
const MAX_DEPTH: usize = 32;

/// How many bytes one template can come to, counting each nested part again.
const MAX_BYTES: usize = 16 << 20;

/// The first variant whose region has the row is used.
pub(super) type Cases = Vec<(Region, Vec<Piece>)>;

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Text(String),
    Slot(usize),
    Part(usize),
    /// `{P begins}`, `{P then finally}` or `{P while meanwhile then finally}`.
    Occurs(usize, [Option<Vec<Piece>>; 2]),
}

/// What can stand in braces.
pub(super) struct Names<'a> {
    /// Each slot, and whether its values are classes.
    pub slots: Vec<(&'a str, bool)>,
    pub parts: Vec<&'a str>,
}

impl Names<'_> {
    /// Reads `text`, which is at `span`.
    pub fn pieces(&self, text: &str, span: Span) -> Result<Vec<Piece>, Diagnostic> {
        self.nested(text, span, 0)
    }

    fn nested(&self, text: &str, span: Span, depth: usize) -> Result<Vec<Piece>, Diagnostic> {
        if depth > MAX_DEPTH {
            return Err(Diagnostic::new(span, format!("braces nest more than {MAX_DEPTH} deep")));
        }
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once('{') {
            if before.trim_end().ends_with("cycle") {
                pieces.push(Piece::Text(format!("{before}{{")));
                rest = after;
                continue;
            }
            let (inside, after) = split_outside_braces(after, "}")
                .ok_or_else(|| Diagnostic::new(span, "a `{` is never closed"))?;
            pieces.extend([Piece::Text(before.to_owned()), self.braced(inside, span, depth)?]);
            rest = after;
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(pieces)
    }

    fn braced(&self, inside: &str, span: Span, depth: usize) -> Result<Piece, Diagnostic> {
        let words = inside.split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, rest) = words.split_once(' ').unwrap_or((&words, ""));
        let slot = self.slots.iter().position(|slot| slot.0 == name);
        let slot = match (slot, self.parts.iter().position(|&part| part == name)) {
            (Some(slot), _) if rest.is_empty() => return Ok(Piece::Slot(slot)),
            (_, Some(part)) if rest.is_empty() => return Ok(Piece::Part(part)),
            (None, None) => {
                let known = self.slots.iter().map(|slot| slot.0).chain(self.parts.iter().copied());
                let error = Diagnostic::new(span, format!("no slot or part is called `{name}`"));
                return Err(error.did_you_mean(name, known));
            }
            (slot, _) => slot.filter(|&slot| self.slots[slot].1),
        };
        let conditions = match rest.split_once(' ') {
            None if rest == "begins" => Some([None, None]),
            Some(("then", finally)) => Some([None, Some(finally)]),
            Some(("while", both)) => split_outside_braces(both, " then ")
                .map(|(meanwhile, finally)| [Some(meanwhile), Some(finally)]),
            _ => None,
        };
        let Some((slot, conditions)) = slot.zip(conditions) else {
            let error = Diagnostic::new(span, format!("expected `}}` after `{{{name}`"));
            return Err(error.note(
                "a slot of classes can also be `{P begins}`, `{P then f}` or `{P while f then g}`",
            ));
        };
        let [meanwhile, finally] =
            conditions.map(|text| text.map(|text| self.nested(text, span, depth + 1)).transpose());
        Ok(Piece::Occurs(slot, [meanwhile?, finally?]))
    }
}

fn split_outside_braces<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        if depth == 0 && text[at..].starts_with(mark) {
            return Some((&text[..at], &text[at + mark.len()..]));
        }
        depth += i64::from(character == '{') - i64::from(character == '}');
    }
    None
}

/// Fills in templates for one row. An error says what is wrong with the template.
pub(super) struct Filler<'a> {
    suite: &'a Suite,
    row: &'a [usize],
    room: usize,
}

impl<'a> Filler<'a> {
    pub fn new(suite: &'a Suite, row: &'a [usize]) -> Self {
        Self { suite, row, room: MAX_BYTES }
    }

    /// The text, unless no variant is for this row.
    pub fn fill(&mut self, cases: &Cases) -> Result<Option<String>, String> {
        self.choose(cases, 0)
    }

    fn choose(&mut self, cases: &Cases, depth: usize) -> Result<Option<String>, String> {
        let chosen = cases.iter().find(|(when, _)| when.contains(self.row));
        chosen.map(|(_, pieces)| self.join(pieces, depth)).transpose()
    }

    fn join(&mut self, pieces: &[Piece], depth: usize) -> Result<String, String> {
        if depth > 2 * MAX_DEPTH {
            return Err("a part contains itself, or parts nest too deeply".to_owned());
        }
        let mut joined = String::new();
        for piece in pieces {
            let text = self.piece(piece, depth + 1)?;
            self.spend(text.len() + 64)?;
            joined += &text;
        }
        Ok(joined)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        let too_long = || format!("it comes to more than {} MiB", MAX_BYTES >> 20);
        self.room = self.room.checked_sub(bytes).ok_or_else(too_long)?;
        Ok(())
    }

    fn piece(&mut self, piece: &Piece, depth: usize) -> Result<String, String> {
        let suite = self.suite;
        Ok(match *piece {
            Piece::Text(ref text) => text.clone(),
            Piece::Slot(slot) if suite.space.dimensions[slot].composite => {
                self.composite(slot)?.to_string()
            }
            Piece::Slot(slot) => {
                let texts = suite.texts.get(slot).unwrap_or(&suite.space.dimensions[slot].values);
                self.grouped(texts[self.row[slot]].clone())
            }
            Piece::Part(part) => {
                let text = self.choose(&suite.parts[part], depth)?;
                self.grouped(text.ok_or("a part that it uses has no variant for this row")?)
            }
            Piece::Occurs(slot, ref conditions) => {
                const MARKS: [&str; 2] = ["meanwhile_", "finally_"];
                let mut formulas = Formulas::new();
                let Composite { class, atoms } = self.composite(slot)?;
                let atoms = atoms.into_iter().map(|atom| formulas.new_atom(atom)).collect();
                let [meanwhile, finally] =
                    [0, 1].map(|at| conditions[at].as_ref().map(|_| formulas.new_atom(MARKS[at])));
                let begins =
                    Composite { class, atoms }.begins_with(meanwhile, finally, &mut formulas);
                let mut text = print(&formulas, begins);
                for (mark, pieces) in MARKS.into_iter().zip(conditions) {
                    let condition = self.join(pieces.as_deref().unwrap_or_default(), depth)?;
                    self.spend(text.matches(mark).count() * condition.len())?;
                    text = text.replace(mark, &format!("({condition})"));
                }
                format!("({text})")
            }
        })
    }

    fn composite(&self, slot: usize) -> Result<Composite<String>, String> {
        let dimension = &self.suite.space.dimensions[slot];
        let class = dimension.values.get(self.row[slot]).and_then(|name| Class::from_word(name));
        let class = class.ok_or_else(|| format!("this row has no `{}`", dimension.name))?;
        Ok(composite(class, &dimension.name, self.suite.propositions))
    }

    /// A whole formula or term stays one operand. Anything else, such as an operator, is as it is.
    fn grouped(&self, text: String) -> String {
        let reads = |text: &str| {
            let (mut formulas, mut scope) = self.suite.declared.clone();
            scope.formula(&mut formulas, text, Syntax::Native).is_ok()
        };
        let is_word = text.chars().all(|it| it.is_alphanumeric() || it == '_');
        if !is_word && (reads(&text) || reads(&format!("({text}) == ({text})"))) {
            return format!("({text})");
        }
        text
    }
}
