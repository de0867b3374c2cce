//! Reads a pattern's wording. Its slots are operands like any other, so patterns nest freely.

use super::{Parsed, Parser, Pending};
use crate::patterns::{Class, Composite, Phrase, Wants};
use crate::syntax::diagnostic::one_of;
use crate::syntax::grammar::Kind;
use crate::syntax::lexer::Token;
use crate::syntax::program::{Fixed, Op, Worded};
use crate::syntax::{Diagnostic, Span};

/// A pattern whose closing parenthesis is still to come.
pub(super) struct Open {
    phrase: Phrase<usize>,
    head: Span,
    number: Option<Fixed>,
    slots: Vec<Span>,
    /// How many operands were finished before it.
    base: usize,
    /// How many brackets are open directly inside its slot, if that is no composite.
    slot_depth: Option<usize>,
}

impl Parser<'_> {
    /// The head has been read, and `(` is next. Leaves the parser where an operand is due.
    pub(super) fn start_pattern(&mut self, phrase: Phrase<usize>, head: Span) -> Parsed {
        self.advance();
        let (base, slots) = (self.operands.len(), Vec::new());
        self.patterns.push(Open { phrase, head, number: None, slots, base, slot_depth: None });
        self.open_slot()
    }

    /// Whether `token` is the pattern's next word, like the `until` of `after L until R`.
    pub(super) fn ends_slot(&self, token: Token<'_>) -> bool {
        self.patterns.last().is_some_and(|open| {
            open.slot_depth == Some(self.open_groups) && open.phrase.ends_slot(token.text)
        })
    }

    fn open_slot(&mut self) -> Parsed {
        let start = self.token.span;
        let class = Class::from_word(self.token.text).filter(|_| self.peek(1).kind == Kind::Open);
        if class.is_some() {
            self.advance();
            self.advance();
        }
        self.open(class.map_or(Pending::Slot, Pending::Composite), start)?;
        if let Some(open) = self.patterns.last_mut() {
            open.slot_depth = class.is_none().then_some(self.open_groups);
        }
        Ok(())
    }

    /// The slot that began at `start` is complete. Reads on to the next operand or the pattern's end.
    pub(super) fn finish_slot(&mut self, class: Class, start: Span) -> Parsed {
        self.open_groups -= 1;
        let Some(mut open) = self.patterns.pop() else { return Ok(()) };
        let read = self.operands.len() - open.base;
        open.phrase.slot(Composite { class, atoms: (open.slots.len()..read).collect() });
        open.slots.resize(read, self.since(start));
        loop {
            match open.phrase.wants() {
                Wants::Slot => {
                    self.patterns.push(open);
                    self.open_slot()?;
                    return self.operand();
                }
                Wants::Number => {
                    open.number = Some(self.fixed()?);
                    open.phrase.number(0);
                }
                Wants::Words(words) if words.is_empty() => return self.finish_pattern(open),
                Wants::Words(_) if open.phrase.word(self.token.text) => drop(self.advance()),
                Wants::Words(words) => {
                    let error = self.expected(&one_of(words.iter().copied()));
                    let error = Diagnostic { helps: Vec::new(), ..error };
                    let error = error.label(open.head, "in this pattern");
                    return Err(error.did_you_mean(self.token.text, words));
                }
            }
        }
    }

    fn finish_pattern(&mut self, Open { phrase, head, number, slots, base, .. }: Open) -> Parsed {
        let span = self.since(head);
        let pattern = phrase.finish().map_err(|cause| Diagnostic::new(span, cause.to_string()))?;
        self.program.patterns.push(Worded { pattern, number, slots });
        self.operands.truncate(base);
        self.emit(Op::Pattern(self.program.patterns.len() as u32 - 1), span)
    }
}
