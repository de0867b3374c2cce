//! Expands a pattern, keeping track of where each of its propositions was written.

use super::{Built, Elaborator, Part};
use crate::formula::{Formula, Formulas, Node};
use crate::patterns::{Composite, Kind, Pattern, Slot};
use crate::syntax::program::Worded;
use crate::syntax::{Diagnostic, Failure, MAX_NODES, Span, Trigger, too_many_nodes};

impl Elaborator<'_> {
    pub(super) fn pattern(
        &mut self,
        worded: &Worded,
        number: Built<u32>,
        span: Span,
    ) -> Built<Part> {
        let operands = self.stack.split_off(self.stack.len().saturating_sub(worded.slots.len()));
        let parts = operands.into_iter().map(|operand| {
            let part = self.part(operand);
            self.report(part)
        });
        let parts: Vec<Option<Part>> = parts.collect();
        let kind = match (worded.pattern.kind(), number?) {
            (Kind::AtMost(_), number) => Kind::AtMost(number),
            (Kind::ExistenceWithin(_), number) => Kind::ExistenceWithin(number),
            (Kind::ResponseWithin(_), number) => Kind::ResponseWithin(number),
            (plain, _) => plain,
        };
        let parts: Vec<Part> = parts.into_iter().collect::<Option<_>>().ok_or(Failure::Reported)?;
        let pattern = with_kind(&worded.pattern, kind, span)?;

        // Stand-ins keep apart two propositions that are written alike.
        let mut scratch = Formulas::new();
        let stand_ins: Vec<Formula> = parts.iter().map(|_| scratch.new_atom("")).collect();
        let root = pattern.map(|&place| stand_ins[place]).expand(&mut scratch);
        let mut built = vec![parts[0]; scratch.node_count()];
        for formula in scratch.subformulas(&[root]) {
            built[formula.index()] = match scratch[formula] {
                Node::Signal(stand_in) => parts[stand_in.index()],
                node => {
                    let below: Vec<Part> = node.operands().map(|f| built[f.index()]).collect();
                    self.scope.spent += 1;
                    self.node(node.map_operands(|f| built[f.index()].formula), &below, span)
                }
            };
        }
        if self.scope.spent > MAX_NODES {
            return Err(too_many_nodes(span).into());
        }
        let whole = built[root.index()];
        if self.occurrences.is_some() {
            self.patterns.push((whole.formula, pattern.map(|&place| parts[place].formula)));
            for slot in pattern.triggers() {
                let Some(first) = pattern.slot(slot).map(|filled| filled.atoms[0]) else {
                    continue;
                };
                let fires = self.fires(&pattern.map(|&place| parts[place].formula), slot, span)?;
                let (pattern, span) = (whole.occurrence, worded.slots[first]);
                self.triggers.push(Trigger { pattern, span, fires });
            }
        }
        Ok(whole)
    }

    /// L fires by occurring at all, and P by not being absent from the scope.
    fn fires(&mut self, pattern: &Pattern<Formula>, slot: Slot, span: Span) -> Built<Formula> {
        Ok(match pattern.slot(slot) {
            Some(opener) if slot == Slot::L => {
                let begins = opener.begins(self.formulas);
                self.formulas.eventually(begins)
            }
            _ => {
                let absent = with_kind(pattern, Kind::Absence, span)?.expand(self.formulas);
                self.formulas.not(absent)
            }
        })
    }
}

fn with_kind<A: Clone>(pattern: &Pattern<A>, kind: Kind, span: Span) -> Built<Pattern<A>> {
    let empty = || Composite { class: crate::patterns::Class::Single, atoms: Vec::new() };
    Pattern::new(kind, pattern.scope(), |slot| pattern.slot(slot).cloned().unwrap_or_else(empty))
        .map_err(|cause| Diagnostic::new(span, cause.to_string()).into())
}
