//! Enters constants, types, signals and definitions, written in any order, into a [`Scope`].

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::constant::Constants;
use super::diagnostic::code;
use super::elaborate::Elaborator;
use super::lexer::Lexer;
use super::parser::Parser;
use super::program::Program;
use super::scope::{Definition, Meaning, Symbol};
use super::types::{Type, Types};
use super::{Diagnostic, Errors, Failure, MAX_ELEMENTS, Scope, Span, Syntax, Text, grammar};
use crate::formula::{Formulas, Side, SignalId};

/// A name where it is declared.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

/// A type as it was written.
pub(crate) enum TypeText<'a> {
    Text(Text<'a>),
    /// A TOML array of names, and where it is.
    Variants(Vec<(String, Span)>, Span),
}

#[derive(Default)]
pub(crate) struct Declarations<'a> {
    pub constants: Vec<(Name, Text<'a>)>,
    pub types: Vec<(Name, TypeText<'a>)>,
    pub signals: Vec<(Name, Side, TypeText<'a>)>,
    pub definitions: Vec<(Name, Text<'a>)>,
    /// Names whose declarations could not be read, and have had their errors.
    pub broken: Vec<Name>,
}

impl Declarations<'_> {
    /// Gives the signals that each of [`Self::signals`] declares.
    pub(crate) fn enter(
        &self,
        scope: &mut Scope,
        formulas: &mut Formulas,
        errors: &mut Errors,
    ) -> Vec<Vec<SignalId>> {
        self.reserve_names(scope, errors);
        in_dependency_order(&self.constants, scope, errors, |scope, errors, program, _| {
            let number =
                Constants { scope, program: &program, variables: &[] }.number(&program.items);
            number.map(Meaning::Number).map_err(|failure| errors.report(failure, scope)).ok()
        });
        let types = self.named_types(scope, errors);
        let signals = self.signals.iter().map(|(name, side, of)| {
            let symbol = scope.symbol(&name.text);
            let of = of.read(scope, &types, errors).filter(|of| {
                let fits = scope.elements.len() + of.length.unwrap_or(0) as usize <= MAX_ELEMENTS;
                if !fits {
                    let message =
                        format!("the arrays have more than {MAX_ELEMENTS} elements in all");
                    errors.push(Diagnostic::new(name.span, message));
                }
                fits
            });
            match (scope[symbol], of) {
                (Meaning::Pending, Some(of)) => {
                    return scope.add_signal(formulas, symbol, &of, *side);
                }
                (Meaning::Pending, None) => scope.bind(symbol, Meaning::Broken),
                _ => {}
            }
            Vec::new()
        });
        let signals = signals.collect();
        self.enter_definitions(scope, formulas, errors);
        signals
    }

    /// Makes every name known, so that the parser never takes one for an operator.
    fn reserve_names(&self, scope: &mut Scope, errors: &mut Errors) {
        let valued = self.constants.iter().chain(&self.definitions).map(|(name, _)| name);
        let mut names: Vec<&Name> =
            valued.chain(self.signals.iter().map(|(name, ..)| name)).collect();
        names.sort_by_key(|name| name.span);
        let mut places = FxHashMap::default();
        for name in names {
            let symbol = scope.symbol(&name.text);
            let first = *places.entry(symbol).or_insert(name.span);
            match scope[symbol] {
                Meaning::None if !name.text.is_empty() => scope.bind(symbol, Meaning::Pending),
                _ if name.text.is_empty() => {
                    errors.push(Diagnostic::new(name.span, "a name cannot be empty"))
                }
                _ => errors.report(Failure::Undeclared(symbol, name.repeats(first)), scope),
            }
        }
        for name in &self.broken {
            let symbol = scope.symbol(&name.text);
            scope.bind(symbol, Meaning::Broken);
        }
    }

    fn named_types(&self, scope: &mut Scope, errors: &mut Errors) -> Types {
        let mut types: Types = self.broken.iter().map(|name| (name.text.clone(), None)).collect();
        let mut places = FxHashMap::default();
        for (place, (name, _)) in self.types.iter().enumerate() {
            let first = *places.entry(name.text.as_str()).or_insert(place);
            if first != place {
                errors.push(name.repeats(self.types[first].0.span));
            } else if Type::built_in(&name.text).is_some() {
                errors.push(Diagnostic::new(
                    name.span,
                    format!("{} is a built-in type", code(&name.text)),
                ));
            }
            types.insert(name.text.clone(), None);
        }
        let uses = self.types.iter().map(|(_, of)| {
            let (used, span) = of.first_word()?;
            places.get(used).map(|&place| (place, span))
        });
        let uses: Vec<Vec<_>> = uses.map(Vec::from_iter).collect();
        for place in order(&uses, |place| &self.types[place].0, errors) {
            let (name, of) = &self.types[place];
            types.insert(name.text.clone(), of.read(scope, &types, errors));
        }
        types
    }

    fn enter_definitions(&self, scope: &mut Scope, formulas: &mut Formulas, errors: &mut Errors) {
        for (name, _) in &self.definitions {
            let symbol = scope.symbol(&name.text);
            if let Some(signal) = scope.variant_of(symbol) {
                let message = format!(
                    "{} is already a value of {}",
                    code(&name.text),
                    code(&formulas[signal].name)
                );
                let help = format!(
                    "call the definition something else, such as {}",
                    code(&format!("is_{}", name.text))
                );
                errors.report(
                    Failure::Undeclared(symbol, Diagnostic::new(name.span, message).help(help)),
                    scope,
                );
            }
        }
        in_dependency_order(&self.definitions, scope, errors, |scope, errors, program, span| {
            let mut elaborator = Elaborator::new(scope, formulas, errors);
            let size = elaborator.run(&program, span)?;
            let operand = elaborator.pop();
            let value = elaborator.resolve(operand);
            let value = elaborator.report(value)?;
            scope.definitions.push(Definition { program: Arc::new(program), value, size });
            Some(Meaning::Definition(scope.definitions.len() - 1))
        });
    }
}

impl Name {
    /// The error for declaring it again, having done so at `first`.
    pub(crate) fn repeats(&self, first: Span) -> Diagnostic {
        let error = Diagnostic::new(self.span, format!("{} is declared twice", code(&self.text)));
        if first == self.span { error } else { error.label(first, "first declared here") }
    }
}

impl TypeText<'_> {
    fn read(&self, scope: &mut Scope, types: &Types, errors: &mut Errors) -> Option<Type> {
        let read = match self {
            Self::Text(text) => scope.read_type(text, types),
            Self::Variants(variants, span) => {
                Type::enumeration(variants.clone(), *span).map_err(Failure::New)
            }
        };
        read.map_err(|failure| errors.report(failure, scope)).ok()
    }

    /// The name of the type that it is made of, if it is made of a named one.
    fn first_word(&self) -> Option<(&str, Span)> {
        use grammar::Kind::{End, OpenBracket, Semicolon};
        let Self::Text(text) = self else { return None };
        let mut lexer = Lexer::new(text, &grammar::NATIVE);
        let first = lexer.next();
        let word = if first.kind == OpenBracket { lexer.next() } else { first };
        matches!(lexer.next().kind, End | OpenBracket | Semicolon).then_some((word.text, word.span))
    }
}

/// Parses each text, and binds its name to what `work_out` makes of it, after the names it uses.
fn in_dependency_order(
    named: &[(Name, Text<'_>)],
    scope: &mut Scope,
    errors: &mut Errors,
    mut work_out: impl FnMut(&mut Scope, &mut Errors, Program, Span) -> Option<Meaning>,
) {
    let symbols: Vec<Symbol> = named.iter().map(|(name, _)| scope.symbol(&name.text)).collect();
    let is_pending = |&(symbol, _): &(Symbol, usize)| matches!(scope[symbol], Meaning::Pending);
    let places: FxHashMap<Symbol, usize> =
        symbols.iter().copied().zip(0..).filter(is_pending).collect();
    let parse = |(_, text): &(Name, Text<'_>)| {
        Parser::new(text, Syntax::Native, scope).whole().map_err(|error| errors.push(error)).ok()
    };
    let mut programs: Vec<Option<Program>> = named.iter().map(parse).collect();
    let uses = programs.iter().map(|program| {
        let names = program.iter().flat_map(Program::names);
        names.filter_map(|(symbol, span)| Some((*places.get(&symbol)?, span))).collect()
    });
    let order = order(&uses.collect::<Vec<_>>(), |place| &named[place].0, errors);
    // What is still broken when it is used lies on a cycle, which has had its error.
    places.keys().for_each(|&symbol| scope.bind(symbol, Meaning::Broken));
    for place in order {
        let span = named[place].1.whole();
        let meaning =
            programs[place].take().and_then(|program| work_out(scope, errors, program, span));
        if let Some(meaning) = meaning.filter(|_| places.contains_key(&symbols[place])) {
            scope.bind(symbols[place], meaning);
        }
    }
}

/// Sorts declarations so that each follows those it `uses`, by depth-first search. Reports cycles.
fn order<'a>(
    uses: &[Vec<(usize, Span)>],
    name: impl Fn(usize) -> &'a Name,
    errors: &mut Errors,
) -> Vec<usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        /// At this depth of the path.
        Open(usize),
        Done,
    }
    let (mut states, mut sorted) = (vec![State::New; uses.len()], Vec::new());
    // Each declaration on the path, with how many of its uses have been followed.
    let mut path: Vec<(usize, usize)> = Vec::new();
    for root in 0..uses.len() {
        if states[root] == State::New {
            states[root] = State::Open(0);
            path.push((root, 0));
        }
        while let Some((user, followed)) = path.last_mut() {
            let Some(&(used, _)) = uses[*user].get(*followed) else {
                states[*user] = State::Done;
                sorted.extend(path.pop().map(|(user, _)| user));
                continue;
            };
            *followed += 1;
            match states[used] {
                State::New => {
                    states[used] = State::Open(path.len());
                    path.push((used, 0));
                }
                State::Open(depth) => {
                    let message =
                        format!("{} is defined in terms of itself", code(&name(used).text));
                    let links = path[depth..]
                        .iter()
                        .take(8)
                        .map(|&(user, followed)| (user, uses[user][followed - 1]));
                    errors.push(links.fold(
                        Diagnostic::new(name(used).span, message),
                        |error, (user, (used, span))| {
                            error.label(
                                span,
                                format!(
                                    "{} uses {}",
                                    code(&name(user).text),
                                    code(&name(used).text)
                                ),
                            )
                        },
                    ));
                }
                State::Done => {}
            }
        }
    }
    sorted
}
