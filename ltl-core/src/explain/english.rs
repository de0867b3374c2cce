//! Reads a formula aloud. What has no temporal operator is quoted as it is.

use crate::formula::{Binary, Connective, Formula, Formulas, Interval, Logic, Node, Shift, Unary};
use crate::patterns::Pattern;
use crate::syntax::print;

/// A formula with more parts than this is no clearer in words.
const MAX_CLAUSES: usize = 64;

/// The meaning of `formula` in some sentences; none if it is too long for that to help. Each of
/// `patterns` comes after the subformula that it stands for.
pub fn in_english(
    formulas: &Formulas,
    formula: Formula,
    patterns: &[(Formula, Pattern<Formula>)],
    logic: Logic,
) -> Vec<String> {
    let mut reader = Reader { formulas, patterns, logic, room: MAX_CLAUSES, notes: Vec::new() };
    if let Some(pattern) = reader.pattern(formula) {
        return pattern.in_english();
    }
    let Some(clause) = reader.clause(formula) else { return Vec::new() };
    let mut letters = clause.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let mut sentences = vec![first.chain(letters).chain(['.']).collect()];
    sentences.append(&mut reader.notes);
    sentences
}

struct Reader<'a> {
    formulas: &'a Formulas,
    patterns: &'a [(Formula, Pattern<Formula>)],
    logic: Logic,
    room: usize,
    notes: Vec<String>,
}

impl Reader<'_> {
    fn pattern(&self, formula: Formula) -> Option<Pattern<String>> {
        let (_, pattern) = self.patterns.iter().find(|(known, _)| *known == formula)?;
        Some(pattern.map(|&atom| print(self.formulas, atom)))
    }

    /// A clause that is clear where it ends.
    fn operand(&mut self, formula: Formula) -> Option<String> {
        let clause = self.clause(formula)?;
        let is_plain = self.formulas.is_propositional(formula) || self.pattern(formula).is_some();
        Some(if is_plain { clause } else { format!("({clause})") })
    }

    fn clause(&mut self, formula: Formula) -> Option<String> {
        self.room = self.room.checked_sub(1)?;
        let formulas = self.formulas;
        if let Some(pattern) = self.pattern(formula) {
            self.notes.push(format!(
                "`{pattern}`, where the trace starts at the step at which it is asked:"
            ));
            self.notes.extend(pattern.in_english());
            return Some(format!("`{pattern}` holds"));
        }
        if formulas.is_propositional(formula) {
            return Some(match formulas[formula] {
                Node::Not(f) => format!("`{}` does not hold", print(formulas, f)),
                _ => format!("`{}` holds", print(formulas, formula)),
            });
        }
        Some(match formulas[formula] {
            Node::Not(f) => format!("it is not so that {}", self.clause(f)?),
            Node::Connective(op, f, g) => self.connective(op, f, g)?,
            Node::Shift(Shift::WeakNext, 1, f) if formulas[f] == Node::Const(false) => {
                "the trace ends".to_owned()
            }
            Node::Shift(op, steps, f) => {
                let forward = matches!(op, Shift::Next | Shift::WeakNext);
                let when = match (steps, forward) {
                    (1, true) => "at the next step".to_owned(),
                    (1, false) => "at the step before".to_owned(),
                    _ => format!("{steps} steps {}", if forward { "later" } else { "earlier" }),
                };
                let proviso = match op {
                    _ if forward && self.logic == Logic::Ltl => "",
                    Shift::Next | Shift::Yesterday => ", which must exist,",
                    _ => ", if there is one,",
                };
                format!("{when}{proviso} {}", self.clause(f)?)
            }
            Node::Unary(op, window, f) => self.unary(op, window, f)?,
            Node::Binary(op, window, f, g) => {
                let (f, g) = (self.operand(f)?, self.operand(g)?);
                let span = |way| {
                    window.map_or(String::new(), |it| format!("looking {} {way}, ", steps(it)))
                };
                let (ahead, back) = (span("ahead"), span("back"));
                match op {
                    Binary::Until => format!("{ahead}{f} until {g}, which must happen"),
                    Binary::WeakUntil => format!("{f} until {g}, which need not happen"),
                    Binary::Release => format!(
                        "{ahead}{g} up to and including a step at which {f}, which need not come"
                    ),
                    Binary::StrongRelease => {
                        format!("{g} up to and including a step at which {f}, which must come")
                    }
                    Binary::Since => format!("{back}{f} ever since {g}, which must have happened"),
                    Binary::Triggered => format!(
                        "{back}{g} back to and including a step at which {f}, if there was one"
                    ),
                }
            }
            Node::Const(_) | Node::Signal(_) | Node::Compare(..) => return None,
        })
    }

    fn connective(&mut self, op: Connective, f: Formula, g: Formula) -> Option<String> {
        let continues = matches!(op, Connective::And | Connective::Or)
            && matches!(self.formulas[f], Node::Connective(inner, ..) if inner == op);
        let f = if continues { self.clause(f)? } else { self.operand(f)? };
        Some(match op {
            Connective::Implies => format!("if {f}, then {}", self.clause(g)?),
            Connective::And => format!("{f} and {}", self.operand(g)?),
            Connective::Or => format!("{f} or {}", self.operand(g)?),
            Connective::Xor => format!("either {f} or {}, but not both", self.operand(g)?),
            Connective::Iff => format!("{f} if and only if {}", self.operand(g)?),
        })
    }

    fn unary(&mut self, op: Unary, window: Option<Interval>, f: Formula) -> Option<String> {
        let formulas = self.formulas;
        let inner = Some(formulas[f]).filter(|_| window.is_none() && self.pattern(f).is_none());
        let (when, f) = match (op, inner) {
            (Unary::Always, Some(Node::Connective(Connective::Implies, trigger, then))) => {
                (format!("whenever {},", self.operand(trigger)?), then)
            }
            (Unary::Always, Some(Node::Not(f))) if formulas.is_propositional(f) => {
                return Some(format!("`{}` never holds", print(formulas, f)));
            }
            (Unary::Always, Some(Node::Unary(Unary::Eventually, None, f))) => match self.logic {
                Logic::Ltl => ("again and again, for ever,".to_owned(), f),
                Logic::Ltlf => ("at the last step".to_owned(), f),
            },
            (Unary::Eventually, Some(Node::Unary(Unary::Always, None, f))) => {
                ("from some step on".to_owned(), f)
            }
            _ => {
                let count = if matches!(op, Unary::Always | Unary::Historically) {
                    "every"
                } else {
                    "some"
                };
                let when = match (window, matches!(op, Unary::Eventually | Unary::Always)) {
                    (None, true) => "from then on".to_owned(),
                    (None, false) => "up to then".to_owned(),
                    (Some(window), true) => format!("{} later", steps(window)),
                    (Some(window), false) => format!("{} earlier", steps(window)),
                };
                let is_whole =
                    window.is_none() && self.room + 1 == MAX_CLAUSES && when.starts_with("from");
                (
                    if is_whole {
                        format!("at {count} step")
                    } else {
                        format!("at {count} step {when},")
                    },
                    f,
                )
            }
        };
        Some(format!("{when} {}", self.clause(f)?))
    }
}

fn steps(window: Interval) -> String {
    format!("{} to {} steps", window.low(), window.high())
}
