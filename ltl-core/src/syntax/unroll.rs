//! Runs a program's families as loops, giving its items in the order that they are to be built.

use super::constant::Constants;
use super::program::{Family, Item, Op, Program};
use super::scope::Meaning;
use super::{Failure, MAX_NODES, Scope, Span, too_many_nodes};
use crate::formula::Connective;

/// What to do next.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Item(Item),
    /// A guard or an empty inner range has turned down one combination of values.
    Skip,
    /// A member of the family at this span is complete, and is to be joined to those before it.
    Join(Connective, Span),
    /// The family at this span is complete, with this many members.
    Close(Connective, Span, usize),
}

/// A place in one run of a program.
#[derive(Default)]
pub(super) struct Cursor {
    next: usize,
    pub variables: Vec<i128>,
    /// For each variable, its last value.
    lasts: Vec<i128>,
    loops: Vec<Loop>,
}

struct Loop {
    family: usize,
    span: Span,
    /// How many variables the enclosing families have.
    base: usize,
    members: usize,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The variables that have no value are to get their first.
    Start,
    /// The body is being run.
    Body,
    /// The variables are to get their next values.
    Advance,
}

impl Cursor {
    #[inline]
    pub fn next(&mut self, program: &Program, scope: &Scope) -> Result<Option<Event>, Failure> {
        loop {
            if let Some(open) = self.loops.last() {
                let family = &program.families[open.family];
                if open.phase != Phase::Body || self.next == family.body.end {
                    match self.turn(family, program, scope)? {
                        Some(event) => return Ok(Some(event)),
                        None => continue,
                    }
                }
            }
            let Some(&item) = program.items.get(self.next) else { return Ok(None) };
            self.next += 1;
            let Op::Family(family) = item.op else { return Ok(Some(Event::Item(item))) };
            let (family, base) = (family as usize, self.variables.len());
            self.loops.push(Loop {
                family,
                span: item.span,
                base,
                members: 0,
                phase: Phase::Start,
            });
        }
    }

    /// Takes the innermost loop through one phase.
    fn turn(
        &mut self,
        family: &Family,
        program: &Program,
        scope: &Scope,
    ) -> Result<Option<Event>, Failure> {
        let Some(open) = self.loops.last_mut() else { return Ok(None) };
        match open.phase {
            Phase::Start => {
                open.phase = Phase::Advance;
                for &(start, is_inclusive) in &family.ranges[self.variables.len() - open.base..] {
                    let constants = Constants { scope, program, variables: &self.variables };
                    let (first, end) =
                        (constants.integer(start)?, constants.integer(start.following())?);
                    if first > end || first == end && !is_inclusive {
                        return Ok(Some(Event::Skip));
                    }
                    if end.abs_diff(first) > MAX_NODES as u128 {
                        return Err(too_many_nodes(open.span).into());
                    }
                    self.variables.push(first);
                    self.lasts.push(end - i128::from(!is_inclusive));
                }
                let constants = Constants { scope, program, variables: &self.variables };
                if !family.guard.map_or(Ok(true), |guard| constants.truth(guard))? {
                    return Ok(Some(Event::Skip));
                }
                (open.phase, self.next) = (Phase::Body, family.body.start);
                Ok(None)
            }
            Phase::Body => {
                open.phase = Phase::Advance;
                open.members += 1;
                Ok((open.members > 1).then_some(Event::Join(family.joined_by, open.span)))
            }
            Phase::Advance => {
                while self.variables.len() > open.base && self.variables.last() == self.lasts.last()
                {
                    self.variables.pop();
                    self.lasts.pop();
                }
                if let Some(variable) = self.variables[open.base..].last_mut() {
                    *variable += 1;
                    open.phase = Phase::Start;
                    return Ok(None);
                }
                let event = Event::Close(family.joined_by, open.span, open.members);
                self.next = family.body.end;
                self.loops.pop();
                Ok(Some(event))
            }
        }
    }
}

/// How much a program unrolls to.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    /// The number of events that build or skip something.
    pub own: usize,
    /// The same, with the definitions that it uses written out.
    pub expanded: usize,
}

/// Measures `program` without building anything, so that a huge one is refused quickly.
pub(super) fn measure(program: &Program, scope: &Scope, span: Span) -> Result<Size, Failure> {
    if program.families.is_empty() && scope.definitions.is_empty() {
        return Ok(Size { own: program.items.len(), expanded: program.items.len() });
    }
    let (mut size, mut cursor) = (Size::default(), Cursor::default());
    while let Some(event) = cursor.next(program, scope)? {
        size.expanded += match event {
            Event::Close(..) => continue,
            Event::Item(Item { op: Op::Name(symbol), .. }) => match scope[symbol] {
                Meaning::Definition(index) => scope.definitions[index].size,
                _ => 1,
            },
            _ => 1,
        };
        size.own += 1;
        if size.expanded > MAX_NODES {
            return Err(too_many_nodes(cursor.loops.first().map_or(span, |open| open.span)).into());
        }
    }
    Ok(size)
}
