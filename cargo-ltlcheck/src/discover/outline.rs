//! What one Rust file declares: its macro calls, renamed imports and the files of its modules.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// syn recurses on brackets. This is a little over the limit on formulas, which has its own message.
const MAX_NESTING: usize = 100_100;

/// A source file, and how rustc comes to read it.
#[derive(Clone, Debug)]
pub struct Module {
    pub file: PathBuf,
    /// Where `mod name;` looks.
    pub directory: PathBuf,
    /// `include!` reads it, so it need not hold items.
    pub included: bool,
}

impl Module {
    /// A crate root, a `mod.rs` or a file named by `#[path]`.
    pub fn owning_its_directory(file: PathBuf) -> Self {
        Self { directory: file.parent().unwrap_or(Path::new("")).to_owned(), file, included: false }
    }
}

pub struct Outline {
    pub source: Arc<Source>,
    pub calls: Vec<Call>,
    pub renames: Vec<Rename>,
    /// The names that its `macro_rules!` define.
    pub defined: Vec<String>,
    pub modules: Vec<Module>,
    /// Where it declares a module that has no file.
    pub missing: Vec<Range<usize>>,
}

/// `name!(…)`, whatever the name.
#[derive(Clone)]
pub struct Call {
    pub name: String,
    pub name_bytes: Range<usize>,
    /// Inside the brackets.
    pub body: Range<usize>,
    pub context: Context,
    /// The `const` or `static` that it is the value of.
    pub constant: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Context {
    Code,
    /// Among another macro's arguments, which that macro may change.
    MacroArguments,
    MacroRules,
}

/// `use …::from as to;`
pub struct Rename {
    pub from: String,
    pub to: String,
    pub public: bool,
}

impl Outline {
    pub fn read(module: &Module) -> Result<Self, Diagnostic> {
        Self::of(Source::read(&module.file)?, module)
    }

    /// `source` is the module's text.
    pub fn of(source: Arc<Source>, module: &Module) -> Result<Self, Diagnostic> {
        let outline = Self {
            source: Arc::clone(&source),
            calls: Vec::new(),
            renames: Vec::new(),
            defined: Vec::new(),
            modules: Vec::new(),
            missing: Vec::new(),
        };
        let beside = Module::owning_its_directory(module.file.clone()).directory;
        let mut visitor = Visitor {
            outline,
            directory: module.directory.clone(),
            path_base: beside,
            context: Context::Code,
            public: false,
        };
        let read = visitor.file(&source.text, module.included).map_err(|error| {
            let message = format!("cannot read `{}` as Rust", source.name);
            Diagnostic::bad_input(message).within(&source).label(
                error.span().byte_range(),
                error.to_string(),
                true,
            )
        });
        // Spans keep a copy of each text, and only byte ranges leave here.
        proc_macro2::extra::invalidate_current_thread_spans();
        read.map(|()| visitor.outline)
    }
}

struct Visitor {
    outline: Outline,
    directory: PathBuf,
    /// What `#[path]` is relative to.
    path_base: PathBuf,
    context: Context,
    public: bool,
}

impl Visitor {
    fn file(&mut self, text: &str, included: bool) -> syn::Result<()> {
        // A shebang becomes a comment of the same length.
        let shebang = text.strip_prefix("#!").filter(|rest| !rest.trim_start().starts_with('['));
        let tokens: TokenStream =
            shebang.map_or_else(|| text.parse(), |rest| format!("//{rest}").parse())?;
        check_nesting(&tokens)?;
        if included {
            self.tokens(tokens);
        } else {
            self.visit_file(&syn::parse2(tokens)?);
        }
        Ok(())
    }

    /// Searches tokens whose grammar is unknown.
    fn tokens(&mut self, tokens: TokenStream) {
        let trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
        let declares = |tree: &TokenTree| matches!(tree, TokenTree::Ident(word) if word == "mod" || word == "use");
        if trees.iter().any(declares)
            && let Ok(items) = syn::parse2(tokens)
        {
            return self.visit_file(&items);
        }
        for (at, tree) in trees.iter().enumerate() {
            let TokenTree::Group(group) = tree else { continue };
            match &trees[..at] {
                [.., TokenTree::Ident(name), TokenTree::Punct(bang)] if bang.as_char() == '!' => {
                    self.call(name, group.delim_span(), group.stream());
                }
                [.., TokenTree::Ident(rules), _, _] if rules == "macro_rules" => {
                    self.within(Context::MacroRules, group.stream())
                }
                _ => self.tokens(group.stream()),
            }
        }
    }

    fn within(&mut self, context: Context, tokens: TokenStream) {
        let outer = self.context;
        self.context = outer.max(context);
        self.tokens(tokens);
        self.context = outer;
    }

    fn call(
        &mut self,
        name: &syn::Ident,
        brackets: proc_macro2::extra::DelimSpan,
        body: TokenStream,
    ) {
        self.outline.calls.push(Call {
            name: name.unraw().to_string(),
            name_bytes: name.span().byte_range(),
            body: brackets.open().byte_range().end..brackets.close().byte_range().start,
            context: self.context,
            constant: None,
        });
        if name == "include"
            && let Ok(path) = syn::parse2::<syn::LitStr>(body.clone())
        {
            let module =
                Module::owning_its_directory(self.outline.source.path.with_file_name(path.value()));
            self.outline
                .modules
                .extend(module.file.is_file().then_some(Module { included: true, ..module }));
        }
        if name != "ltl" {
            self.within(Context::MacroArguments, body);
        }
    }

    fn named_value(&mut self, name: &syn::Ident, value: &syn::Expr) {
        let first = self.outline.calls.len();
        self.visit_expr(value);
        if let (syn::Expr::Macro(_), Some(call)) = (value, self.outline.calls.get_mut(first)) {
            call.constant = Some(name.unraw().to_string());
        }
    }
}

impl Visit<'_> for Visitor {
    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(last) = call.path.segments.last() {
            self.call(&last.ident, *call.delimiter.span(), call.tokens.clone());
        }
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let Some(name) = &item.ident else { return self.visit_macro(&item.mac) };
        self.outline.defined.push(name.unraw().to_string());
        self.within(Context::MacroRules, item.mac.tokens.clone());
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.named_value(&item.ident, &item.expr);
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.named_value(&item.ident, &item.expr);
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        self.named_value(&item.ident, &item.expr);
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.public = matches!(item.vis, syn::Visibility::Public(_));
        visit::visit_item_use(self, item);
    }

    fn visit_use_rename(&mut self, rename: &syn::UseRename) {
        let (from, to) = (rename.ident.unraw().to_string(), rename.rename.unraw().to_string());
        self.outline.renames.push(Rename { from, to, public: self.public });
    }

    /// The rules are those of the Rust Reference, under "Module source filenames".
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let paths = item.attrs.iter().flat_map(|attribute| paths_in(&attribute.meta));
        let paths: Vec<PathBuf> = paths.map(|path| self.path_base.join(path)).collect();
        let has = |name| item.attrs.iter().any(|attribute| attribute.path().is_ident(name));
        let own = self.directory.join(item.ident.unraw().to_string());
        if item.content.is_some() {
            let inner = paths.into_iter().next().unwrap_or(own);
            let outer = (self.directory.clone(), self.path_base.clone());
            (self.directory, self.path_base) = (inner.clone(), inner);
            visit::visit_item_mod(self, item);
            (self.directory, self.path_base) = outer;
            return;
        }
        let mut modules: Vec<Module> =
            paths.into_iter().map(Module::owning_its_directory).collect();
        if !has("path") {
            let files = [own.with_extension("rs"), own.join("mod.rs")];
            modules.extend(files.map(|file| Module {
                file,
                directory: own.clone(),
                included: false,
            }));
        }
        modules.retain(|module| module.file.is_file());
        if modules.is_empty() && !has("cfg") && self.context == Context::Code {
            self.outline.missing.push(item.ident.span().byte_range());
        }
        self.outline.modules.append(&mut modules);
    }
}

/// The value of `path = "…"`, also under any `cfg_attr`.
fn paths_in(meta: &syn::Meta) -> Vec<String> {
    match meta {
        syn::Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) => vec![path.value()],
            _ => Vec::new(),
        },
        syn::Meta::List(list) if list.path.is_ident("cfg_attr") => {
            let inner = Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated
                .parse2(list.tokens.clone());
            inner.iter().flatten().flat_map(paths_in).collect()
        }
        _ => Vec::new(),
    }
}

fn check_nesting(tokens: &TokenStream) -> syn::Result<()> {
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_NESTING => {
                return Err(syn::Error::new(
                    group.span_open(),
                    "the limit on nesting is 100,000 levels",
                ));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    Ok(())
}
