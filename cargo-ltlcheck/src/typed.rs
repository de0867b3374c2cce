//! What users type about a spec that is loaded: its properties' names, values, and further formulas.

use ltl_core::assurance::UnknownName;
use ltl_core::formula::{Domain, Value};
use ltl_core::spec::{Property, Role, Spec};

use crate::diagnostic::Diagnostic;
use crate::draw;
use crate::source::Source;

/// The indices of the properties with these names.
pub fn properties(spec: &Spec, names: &[String]) -> Result<Vec<usize>, Diagnostic> {
    let known = || spec.properties.iter().map(|property| &*property.name);
    let find = |name: &String| {
        let unknown =
            || Diagnostic::bad_input(UnknownName::new("property", name, known()).to_string());
        known().position(|it| it == name).ok_or_else(unknown)
    };
    names.iter().map(find).collect()
}

/// The level of the value that `text` spells.
pub fn level(domain: &Domain, text: &str) -> Option<u64> {
    domain.level(match domain {
        Domain::Bool => Value::Bool(text.parse().ok()?),
        Domain::Enum(_) => Value::Variant(text),
        Domain::Range(_) => Value::Number(text.trim().parse().ok()?),
    })
}

/// Reads a formula or trace about `spec`. A name that the spec lacks is a slip, not a new signal.
pub fn further(
    spec: &mut Spec,
    name: &str,
    role: Role,
    text: &str,
) -> Result<Property, Vec<Diagnostic>> {
    let (source, mut scratch) = (Source::new(name, text.to_owned()), spec.clone());
    let property = scratch
        .read_property(name, role, text)
        .map_err(|it| Diagnostic::from_syntax(&source, &it))?;
    let names = |spec: &Spec| {
        Vec::from_iter(
            draw::signals(&spec.formulas).into_iter().map(|it| spec.formulas[it].to_string()),
        )
    };
    let known = names(spec);
    if let Some(new) = names(&scratch).get(known.len()) {
        let error = UnknownName::new("signal", new, known.iter().map(String::as_str));
        return Err(Diagnostic::bad_input(error.to_string())
            .within(&source)
            .label(0..text.len(), "", true)
            .into());
    }
    *spec = scratch;
    Ok(property)
}
