//! The versions of each editable requirement, as text and as formulas.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::problem::Problem;
use crate::formula::{Formula, Formulas};
use crate::spec::Spec;
use crate::syntax::{Errors, MAX_TEXT, Occurrence, Origin, Scope, Syntax, Text, print};

/// Where a version's text is said to start, which no definition's does.
const OFFSET: usize = 2 * MAX_TEXT;

/// A requirement with more text than this can be dropped, but is not edited.
const MAX_EDITED: usize = 4096;

/// An index into [`Wording::versions`].
pub(super) type VersionId = usize;

/// A version for each editable requirement.
pub(super) type Genome = Vec<VersionId>;

/// An occurrence, and its bytes if it is written in the version's text.
pub(super) type Placed = (Occurrence, Option<Range<usize>>);

pub(super) struct Version {
    /// Which of the editable requirements it is a version of.
    pub slot: usize,
    pub formula: Formula,
    /// Texts with ever more parentheses. The last is the formula, and others may be. None, if the
    /// requirement is dropped.
    spellings: Vec<String>,
    /// How many tokens it has, and its edit distance in tokens from the original.
    pub tokens: usize,
    pub distance: usize,
    /// Whether it is the original with a guard from the core.
    pub yields: bool,
}

impl Version {
    pub fn is_dropped(&self) -> bool {
        self.spellings.is_empty()
    }
}

/// A new text for some bytes of a version.
pub(super) struct Splice {
    pub bytes: Range<usize>,
    /// Without and with parentheses around the parts that it reuses.
    pub texts: [String; 2],
    pub yields: bool,
}

pub(super) struct Wording {
    pub formulas: Formulas,
    scope: Scope,
    /// The originals, then the dropped ones, then the edited ones.
    pub versions: Vec<Version>,
    ids: FxHashMap<(usize, Formula), VersionId>,
    /// What edited versions may be made of.
    pub atoms: Vec<Formula>,
    known: FxHashSet<Formula>,
    /// How many editable requirements there are.
    pub slots: usize,
    /// The tokens of the other requirements.
    pub fixed_tokens: usize,
}

impl Wording {
    pub fn new(spec: &Spec, source: &str, mut formulas: Formulas, problem: &Problem) -> Self {
        let mut scope = spec.scope.clone();
        scope.close();
        let (mut versions, mut fixed_tokens) = (Vec::new(), 0);
        for &(place, formula) in &problem.goals.requirements {
            let written = source.get(spec.properties[place].span.range()).unwrap_or_default();
            if !problem.editable.contains(&place) {
                fixed_tokens += tokens(written).len();
                continue;
            }
            let unescaped =
                written.replace("\\\"", "\"").replace("\\\n", "\n").replace("\\\r\n", "\r\n");
            let is_exact = scope.formula(&mut formulas, &unescaped, Syntax::Native) == Ok(formula);
            let text = if is_exact { unescaped } else { print(&formulas, formula) };
            let (slot, tokens) = (versions.len(), tokens(&text).len());
            versions.push(Version {
                slot,
                formula,
                spellings: vec![text],
                tokens,
                distance: 0,
                yields: false,
            });
        }
        let (slots, formula) = (versions.len(), formulas.constant(true));
        for slot in 0..slots {
            let distance = versions[slot].tokens;
            versions.push(Version {
                slot,
                formula,
                spellings: Vec::new(),
                tokens: 0,
                distance,
                yields: false,
            });
        }
        let required = versions.iter().map(|it| it.formula);
        let unmet = problem.unmet().map(|(_, formula)| formula);
        let mut atoms = formulas.atoms(&required.chain(unmet).collect::<Vec<_>>());
        atoms.retain(|&atom| {
            formulas.support(&[atom]).iter().all(|&it| !crate::syntax::is_helper(&formulas[it]))
        });
        let ids = versions.iter().enumerate().map(|(id, it)| ((it.slot, it.formula), id)).collect();
        let known = atoms.iter().copied().collect();
        Self { formulas, scope, versions, ids, atoms, known, slots, fixed_tokens }
    }

    pub fn original(&self) -> Genome {
        (0..self.slots).collect()
    }

    pub fn dropped(&self, slot: usize) -> VersionId {
        self.slots + slot
    }

    /// With as few of the added parentheses as will do.
    pub fn text(&mut self, id: VersionId) -> &str {
        let Self { versions, scope, formulas, .. } = self;
        let Version { spellings, formula, .. } = &mut versions[id];
        while spellings.len() > 1 {
            if scope.formula(formulas, &spellings[0], Syntax::Native) == Ok(*formula) {
                spellings.truncate(1);
            } else {
                spellings.remove(0);
            }
        }
        spellings.first().map_or("", String::as_str)
    }

    /// Its text and occurrences.
    pub fn outline(&mut self, id: VersionId) -> (String, Vec<Placed>) {
        let text = self.text(id).to_owned();
        let mut errors = Errors::default();
        let read = (text.len() <= MAX_EDITED).then(|| {
            self.scope.property(&mut self.formulas, &Text::new(&*text, OFFSET as u32), &mut errors)
        });
        let read = errors.or(read.flatten(), &mut self.scope);
        let placed = |occurrence: Occurrence| {
            let Range { start, end } = occurrence.span.range();
            let start = start.checked_sub(OFFSET).filter(|_| occurrence.origin == Origin::Written);
            (occurrence, start.map(|start| start..end - OFFSET))
        };
        (text, read.map_or(Vec::new(), |read| read.1).into_iter().map(placed).collect())
    }

    /// The version that `splice` makes of `id`, whose text is `text`, if that is a formula.
    pub fn spliced(&mut self, id: VersionId, text: &str, splice: &Splice) -> Option<VersionId> {
        let (before, after) = (&text[..splice.bytes.start], &text[splice.bytes.end..]);
        let spellings: Vec<String> = (splice.texts.iter())
            .flat_map(|new| [format!("{before}{new}{after}"), format!("{before}({new}){after}")])
            .collect();
        let formula = self.scope.formula(&mut self.formulas, &spellings[3], Syntax::Native).ok()?;
        let slot = self.versions[id].slot;
        if let Some(&known) = self.ids.get(&(slot, formula)) {
            return Some(known);
        }
        if !self.formulas.atoms(&[formula]).iter().all(|atom| self.known.contains(atom)) {
            return None;
        }
        let (old, new) = (tokens(&self.versions[slot].spellings[0]), tokens(&spellings[3]));
        let (tokens, distance) = (new.len(), strsim::generic_levenshtein(&old, &new));
        let yields = splice.yields && id == slot;
        self.versions.push(Version { slot, formula, spellings, tokens, distance, yields });
        self.ids.insert((slot, formula), self.versions.len() - 1);
        Some(self.versions.len() - 1)
    }
}

/// Its names, numbers and operators. Parentheses do not count.
fn tokens(text: &str) -> Vec<&str> {
    let is_name = |it: char| it.is_alphanumeric() || it == '_';
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let operator =
            ["<->", "<=>", "->", "=>", "&&", "||", "==", "!=", "<=", ">=", "..", "[]", "<>"];
        let length = match operator.into_iter().find(|it| rest.starts_with(it)) {
            Some(operator) => operator.len(),
            None if is_name(first) => rest.find(|it| !is_name(it)).unwrap_or(rest.len()),
            None => first.len_utf8(),
        };
        found.extend((!first.is_whitespace() && !"()".contains(first)).then(|| &rest[..length]));
        rest = &rest[length..];
    }
    found
}
