//! A certificate as JSON.
//!
//! A file numbers subformulas in the order in which a left-to-right walk of the query finishes them,
//! and terms likewise, so that it does not depend on how the query was built.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Certificate, Fact, Inference, Proof, Wait};
use crate::formula::{Formula, Node, Term};
use crate::solver::Query;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct File<Proof> {
    ltlcheck_certificate: u32,
    proof: Proof,
}

/// Why a text is no certificate for a query.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Unreadable {
    /// It is damaged, or something else altogether.
    #[error("it is not a certificate: {0}")]
    Malformed(String),
    /// A later release wrote it.
    #[error("it has format {0}, and this release reads format {FORMAT}")]
    Format(u32),
    /// It names a subformula or term that the query does not have.
    #[error("it is about another formula")]
    Foreign,
}

impl Certificate {
    /// The text of a file, unless this is about another query.
    pub fn to_json(&self, query: Query<'_>) -> Option<String> {
        let (formulas, terms) = numbering(query);
        let formulas: FxHashMap<_, _> = formulas.into_iter().zip((0..).map(Formula)).collect();
        let terms: FxHashMap<_, _> = terms.into_iter().zip((0..).map(Term)).collect();
        let proof =
            self.0.clone().renamed(|f| formulas.get(&f).copied(), |x| terms.get(&x).copied())?;
        serde_json::to_string(&File { ltlcheck_certificate: FORMAT, proof }).ok()
    }

    /// Reads a file. Only [`verify`](crate::solver::verify) says whether it proves anything.
    pub fn from_json(text: &str, query: Query<'_>) -> Result<Self, Unreadable> {
        let malformed = |error: serde_json::Error| Unreadable::Malformed(error.to_string());
        let header: File<serde::de::IgnoredAny> = serde_json::from_str(text).map_err(malformed)?;
        if header.ltlcheck_certificate != FORMAT {
            return Err(Unreadable::Format(header.ltlcheck_certificate));
        }
        let file: File<Proof> = serde_json::from_str(text).map_err(malformed)?;
        let (formulas, terms) = numbering(query);
        let proof = file
            .proof
            .renamed(|f| formulas.get(f.index()).copied(), |x| terms.get(x.index()).copied());
        proof.map(Self).ok_or(Unreadable::Foreign)
    }
}

fn numbering(query: Query<'_>) -> (Vec<Formula>, Vec<Term>) {
    let formulas = postorder(query.conjuncts.to_vec(), |f| query.formulas[f].operands());
    let compared = formulas.iter().filter_map(|&f| match query.formulas[f] {
        Node::Compare(_, x, y) => Some([x, y]),
        _ => None,
    });
    let terms = postorder(compared.flatten().collect(), |x| query.formulas[x].operands());
    (formulas, terms)
}

fn postorder<T: Copy + Eq + Hash, Operands: Iterator<Item = T>>(
    mut pending: Vec<T>,
    operands: impl Fn(T) -> Operands,
) -> Vec<T> {
    pending.reverse();
    let (mut finished, mut order) = (FxHashSet::default(), Vec::new());
    while let Some(&top) = pending.last() {
        match operands(top).find(|operand| !finished.contains(operand)) {
            Some(operand) => pending.push(operand),
            None => order.extend(pending.pop().filter(|&top| finished.insert(top))),
        }
    }
    order
}

impl Proof {
    fn renamed(
        mut self,
        formula: impl Fn(Formula) -> Option<Formula>,
        term: impl Fn(Term) -> Option<Term>,
    ) -> Option<Self> {
        let (mut facts, mut formulas): (Vec<&mut Fact>, Vec<&mut Formula>) = Default::default();
        match &mut self {
            Self::Lemmas { invariants, settled, lemmas } => {
                facts.extend(invariants);
                for (eventuality, fact) in settled {
                    formulas.push(eventuality);
                    facts.push(fact);
                }
                for lemma in lemmas {
                    facts.extend(lemma.cubes.iter_mut().flatten());
                    if let Some(Wait::For(eventuality)) = &mut lemma.waiting {
                        formulas.push(eventuality);
                    }
                }
            }
            Self::Density { invariants, timers } => {
                facts.extend(invariants);
                for timer in timers {
                    facts.extend(timer.cubes.iter_mut().flatten().chain([&mut timer.event]));
                    formulas.extend(&mut timer.started_by);
                }
            }
            Self::Points(inferences) => {
                for inference in inferences {
                    match inference {
                        Inference::Stop(claim)
                        | Inference::Instance(claim, _)
                        | Inference::Transfer(claim, _) => formulas.push(&mut claim.formula),
                        Inference::Exclusion(claims) => {
                            formulas.extend(claims.iter_mut().map(|claim| &mut claim.formula))
                        }
                        Inference::Offset(..) | Inference::Cycle(_) => {}
                    }
                }
            }
        }
        for fact in facts {
            match fact {
                Fact::Is(part, _) | Fact::Was(part, _) => formulas.push(&mut part.formula),
                Fact::BitWas(old, ..) => *old = term(*old)?,
                Fact::First(_) => {}
            }
        }
        for old in formulas {
            *old = formula(*old)?;
        }
        Some(self)
    }
}
