//! The templates: one for each scope and pattern, and one to three for each class.
//!
//! A class's formula is anchored where an occurrence begins, and carries one condition through the
//! occurrence and another to its last step. That is all that scopes and patterns need to know of
//! it, so some thirty templates make every formula.

use std::sync::LazyLock;

use super::{Class, Hole, Kind, Pattern, Scope, Slot, Template, expand};
use crate::formula::{Formula, Formulas};

/// What a template is for. A kind that takes a number is listed with 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The whole formula.
    Scope(Scope),
    /// [`Hole::Body`].
    Body(Kind),
    /// [`Hole::Subject`].
    Subject,
    /// For bounded existence: there is a run of P.
    OneRun,
    /// For bounded existence: there is one run of P more than [`Hole::Rest`] has.
    AnotherRun,
    /// A class's last proposition, or all of them if they come at once.
    Last(Class),
    /// Each earlier proposition of a sequence, with the later ones in [`Hole::Rest`].
    Earlier(Class),
    /// The quiet step with which an event begins.
    Onset(Class),
}

/// A template for each rule.
#[derive(Clone, Debug)]
pub struct Catalogue {
    /// Public so that mutation tests can edit a copy.
    pub templates: Vec<(Rule, Template)>,
}

impl Catalogue {
    /// The templates that patterns in formulas expand by.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Catalogue> = LazyLock::new(|| Catalogue {
            templates: scopes().into_iter().chain(bodies()).chain(classes()).collect(),
        });
        &STANDARD
    }

    /// The formula for `pattern` by these templates.
    pub fn expand(&self, pattern: &Pattern<Formula>, formulas: &mut Formulas) -> Formula {
        expand::pattern(self, pattern, formulas)
    }

    pub(super) fn template(&self, rule: Rule) -> Option<&Template> {
        self.templates.iter().find(|(known, _)| *known == rule).map(|(_, template)| template)
    }
}

const TRUE: Template = Template::Const(true);
const CLOSE: Template = Template::Hole(Hole::Close);
const P: Template = Template::Hole(Hole::Subject);
const BODY: Template = Template::Hole(Hole::Body);
const REST: Template = Template::Hole(Hole::Rest);
const MEANWHILE: Template = Template::Hole(Hole::Meanwhile);
const FINALLY: Template = Template::Hole(Hole::Finally);
const THIS: Template = Template::Hole(Hole::This);
const FOLLOWING: Template = Template::Hole(Hole::Following);
const ANY_LATER: Template = Template::Hole(Hole::AnyLater);
const ANY: Template = Template::Hole(Hole::Any);
const ALL: Template = Template::Hole(Hole::All);

fn occurs(slot: Slot, meanwhile: Template, finally: Template) -> Template {
    Template::Occurs(slot, Box::new([meanwhile, finally]))
}

fn scopes() -> [(Rule, Template); 5] {
    let opens = |then| occurs(Slot::L, TRUE, then);
    [
        (Scope::Global, BODY),
        (Scope::Before, CLOSE.eventually().implies(BODY)),
        (Scope::After, !(!opens(TRUE)).until(opens(!BODY))),
        (Scope::Between, (!opens(!CLOSE & CLOSE.eventually() & !BODY)).always()),
        (Scope::Until, (!opens(!CLOSE & !BODY)).always()),
    ]
    .map(|(scope, template)| (Rule::Scope(scope), template))
}

fn bodies() -> [(Rule, Template); 12] {
    let in_scope = |goal| (!CLOSE).until(goal);
    let in_time = |goal| (!CLOSE).until_deadline(goal);
    let inside = |slot| occurs(slot, !CLOSE, !CLOSE);
    let every_p_has = |answer: Template| !in_scope(occurs(Slot::P, !CLOSE, !CLOSE & !answer));
    let q_first = |finally| in_scope(P).implies((!P).until(occurs(Slot::Q, !P, finally)));
    [
        (Rule::Subject, inside(Slot::P)),
        (Rule::Body(Kind::Absence), !in_scope(P)),
        (Rule::Body(Kind::Existence), in_scope(P)),
        (Rule::Body(Kind::Universality), !in_scope(!CLOSE & !occurs(Slot::P, TRUE, TRUE))),
        (Rule::Body(Kind::Precedence), q_first(TRUE)),
        (Rule::Body(Kind::StrictPrecedence), q_first(!P)),
        (Rule::Body(Kind::Response), every_p_has(in_scope(inside(Slot::Q)))),
        (Rule::Body(Kind::ExistenceWithin(0)), in_time(P)),
        (Rule::Body(Kind::ResponseWithin(0)), every_p_has(in_time(inside(Slot::Q)))),
        (Rule::Body(Kind::AtMost(0)), !REST),
        (Rule::OneRun, in_scope(P)),
        (Rule::AnotherRun, in_scope(P & (!P & REST).next())),
    ]
}

fn classes() -> Vec<(Rule, Template)> {
    let then = |now: Template, rest: Template| now & MEANWHILE & rest.next();
    let awaiting = |awaited: Template| (!awaited & MEANWHILE).until(REST);
    let mut rules = vec![
        (Rule::Earlier(Class::ConsecutiveC), then(THIS, REST)),
        (Rule::Earlier(Class::EventualC), then(THIS, awaiting(FOLLOWING))),
        (Rule::Earlier(Class::ConsecutiveE), then(THIS & !ANY_LATER, REST)),
        (Rule::Earlier(Class::EventualE), then(THIS & !ANY_LATER, awaiting(ANY_LATER))),
    ];
    for class in Class::ALL {
        let last = match class {
            Class::AtLeastOneC | Class::AtLeastOneE => ANY,
            Class::ParallelC | Class::ParallelE => ALL,
            _ => THIS,
        };
        rules.push((Rule::Last(class), last & FINALLY));
        if class.is_event() {
            rules.push((Rule::Onset(class), then(!ANY, REST)));
        }
    }
    rules
}
