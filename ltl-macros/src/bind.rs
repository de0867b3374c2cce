//! Reads a spec's signals from the user's type or, with no `for`, from a struct that has one field each.

use std::collections::HashSet;

use ltl_core::monitor::definition::{Definition, Range, Values};
use ltl_core::spec::{Block, Spec};
use ltl_core::syntax::{Diagnostic, is_helper};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::places::{Message, Places};

/// A signal, or the elements of an array.
struct Group<'a> {
    name: &'a str,
    /// Each signal, with its index in the array.
    members: Vec<(usize, Option<usize>)>,
    field: Ident,
    /// Where it is declared.
    span: Span,
}

impl Group<'_> {
    fn length(&self) -> Option<usize> {
        self.members.iter().filter_map(|member| Some(member.1? + 1)).max()
    }
}

/// The spec's struct, and its `impl Observe`.
pub fn items(
    block: &Block,
    spec: &Spec,
    definition: &Definition<'_>,
    places: &Places,
) -> Result<(TokenStream, TokenStream), Vec<Message>> {
    let groups = groups(block, spec, places);
    check_bindings(block, &groups)?;
    let Block { visibility, name, subject, .. } = block;
    let values = |group: &Group<'_>| definition.signals[group.members[0].0].values;
    let declaration = if subject.is_some() {
        quote!(#visibility struct #name;)
    } else {
        let fields = groups.iter().map(|group| {
            let (field, of) = (&group.field, field_type(block, group, values(group)));
            let of = group.length().map_or_else(|| of.clone(), |length| quote!([#of; #length]));
            let doc = format!("`{}`: `{}`.", group.name, values(group));
            quote!(#[doc = #doc] pub #field: #of)
        });
        quote!(#[allow(non_snake_case)] #visibility struct #name { #(#fields),* })
    };
    let subject = subject.clone().unwrap_or_else(|| quote!(#name));
    let [state, levels] = ["state", "levels"].map(|name| Ident::new(name, Span::mixed_site()));
    let reads = groups.iter().map(|group| read(block, group, values(group), &state, &levels));
    let observe = quote! {
        impl ::ltl_core::monitor::Observe<#subject> for #name {
            #[inline]
            #[allow(unused_variables, clippy::needless_borrow)]
            fn observe(
                _: &::ltl_core::monitor::definition::Definition<'_>,
                #state: &#subject,
                #levels: &mut [u64],
            ) -> ::core::result::Result<(), ::ltl_core::monitor::reading::Misreading> {
                #(#reads)*
                ::core::result::Result::Ok(())
            }
        }
    };
    Ok((declaration, observe))
}

fn groups<'a>(block: &Block, spec: &'a Spec, places: &Places) -> Vec<Group<'a>> {
    let (mut groups, mut fields) = (Vec::<Group<'a>>::new(), HashSet::new());
    for (id, signal) in spec.formulas.signals().filter(|(_, signal)| !is_helper(signal)) {
        let member = (id.index(), signal.index.map(|index| index as usize));
        if let Some(array) =
            member.1.and_then(|_| groups.iter_mut().rfind(|group| group.name == signal.name))
        {
            array.members.push(member);
            continue;
        }
        let declared = spec.signal_span(id).filter(|_| block.body.is_some());
        let span = places.token(declared.unwrap_or(block.name_span).start);
        let mut field = field_name(&signal.name);
        while !fields.insert(field.clone()) {
            field.push('_');
        }
        groups.push(Group {
            name: &signal.name,
            members: vec![member],
            field: Ident::new_raw(&field, span),
            span,
        });
    }
    groups
}

/// The name, with `_` for whatever an identifier cannot have.
fn field_name(name: &str) -> String {
    let field: String =
        name.chars().map(|c| if unicode_ident::is_xid_continue(c) { c } else { '_' }).collect();
    let is_reserved = matches!(&*field, "_" | "self" | "Self" | "super" | "crate");
    let starts_well = field.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c));
    if starts_well && !is_reserved { field } else { format!("_{field}") }
}

fn check_bindings(block: &Block, groups: &[Group<'_>]) -> Result<(), Vec<Message>> {
    let (mut errors, mut bound) = (Vec::new(), HashSet::new());
    for binding in &block.bindings {
        let (name, names) = (&binding.signal, groups.iter().map(|group| group.name));
        if !names.clone().any(|known| known == name) {
            let error = Diagnostic::new(binding.span, format!("the spec has no signal `{name}`"));
            errors.push(error.did_you_mean(name, names).into());
        } else if !bound.insert(name) {
            errors.push(Diagnostic::new(binding.span, format!("`{name}` is bound twice")).into());
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn enum_path<'a>(block: &'a Block, group: &Group<'_>) -> Option<&'a TokenStream> {
    block.enums.iter().find(|(signal, _)| signal == group.name).map(|(_, path)| path)
}

fn field_type(block: &Block, group: &Group<'_>, values: Values<'_>) -> TokenStream {
    match values {
        Values::Bool => quote!(bool),
        Values::Enum(_) => enum_path(block, group).cloned().unwrap_or_else(|| quote!(&'static str)),
        Values::Range(Range { scale: 1.., .. }) => quote!(f64),
        Values::Range(Range { low, step, top, .. }) => {
            match (i64::try_from(low), i64::try_from(low + step * i128::from(top))) {
                (Ok(_), Ok(_)) => quote!(i64),
                (Ok(0), _) if step == 1 => quote!(u64),
                _ => quote!(i128),
            }
        }
    }
}

/// A statement that sets the levels of `group`. Its spans are the binding's, for rustc's type errors.
fn read(
    block: &Block,
    group: &Group<'_>,
    values: Values<'_>,
    state: &Ident,
    levels: &Ident,
) -> TokenStream {
    let closure = block
        .bindings
        .iter()
        .find(|binding| binding.signal == group.name)
        .map(|binding| &binding.closure);
    let at = closure
        .and_then(|closure| closure.clone().into_iter().last())
        .map_or(group.span, |last| last.span());
    let (field, reading) = (&group.field, quote_spanned!(at=> ::ltl_core::monitor::reading));
    let source = match closure {
        Some(closure) => quote_spanned!(at=> &#reading::bind(#state, #closure)),
        None => quote_spanned!(at=> &#state.#field),
    };
    // With hygienic names, rustc would underline the whole macro.
    let [value, signal] = ["__ltl_value", "__ltl_signal"].map(|name| Ident::new(name, at));
    let level = match (values, enum_path(block, group)) {
        (Values::Bool, _) => quote_spanned!(at=> #reading::Truth::level(#value)),
        (Values::Enum(names), Some(path)) => {
            let (variants, levels) = (
                names.iter().map(|name| format_ident!("r#{}", field_name(name), span = group.span)),
                0u64..,
            );
            let arms = variants
                .zip(levels)
                .map(|(variant, level)| quote!(#path::#variant { .. } => #level));
            quote_spanned!(at=> match #value { #(#arms),* })
        }
        (Values::Enum(names), None) => {
            quote_spanned!(at=> #reading::variant(#signal, &[#(#names),*], #value)?)
        }
        (Values::Range(Range { low, step, top, scale }), _) => {
            let range = quote!(::ltl_core::monitor::definition::Range { low: #low, step: #step, top: #top, scale: #scale });
            quote_spanned!(at=> #reading::number(#signal, #range, #value)?)
        }
    };
    let first = group.members[0].0;
    let Some(length) = group.length() else {
        return quote!({ let (#signal, #value) = (#first, #source); #levels[#signal] = #level; });
    };
    let members = group.members.iter().map(|&(signal, index)| {
        let index = index.unwrap_or(0);
        quote!((#signal, #index))
    });
    let all = quote_spanned!(at=> #reading::elements(#first, #length, &#value[..])?);
    quote!({
        let #value = #source;
        let all = #all;
        for (#signal, index) in [#(#members),*] {
            let #value = &all[index];
            #levels[#signal] = #level;
        }
    })
}
