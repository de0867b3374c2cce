//! Reads what discovery found into specs.

mod select;

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use ltl_core::assurance::{Levels, Lint};
use ltl_core::spec::{self, Block, Body, Invocation, Level, Span, Spec};
use proc_macro2::TokenStream;
use rayon::prelude::*;

use crate::diagnostic::Diagnostic;
use crate::discover::{Call, Context, Discovery, Place, Selection};
use crate::source::Source;
pub use select::{select, spec};

/// syn recurses on brackets, up to the limit on nesting. Only the part that is used costs memory.
const STACK_BYTES: usize = if cfg!(target_pointer_width = "64") { 1 << 30 } else { 64 << 20 };

/// A spec, and the file whose bytes its spans count.
#[derive(Clone)]
pub struct Loaded {
    pub spec: Spec,
    pub source: Arc<Source>,
    /// The part of the file that it was read from.
    pub extent: Range<usize>,
}

impl Loaded {
    /// The text at `span`, which is of one of its own properties.
    pub fn text(&self, span: Span) -> Option<&str> {
        self.source.text.get(span.range())
    }
}

pub enum Item {
    Spec(Box<Loaded>),
    Suite(Arc<Source>),
    /// `spec Name from "file"`. The file is an item of its own.
    Included {
        name: String,
        file: PathBuf,
    },
    Broken(Vec<Diagnostic>),
    Unreadable(Unreadable),
}

/// Something that only the compiler can read.
pub struct Unreadable {
    source: Arc<Source>,
    bytes: Range<usize>,
    what: &'static str,
    why: &'static str,
}

impl Unreadable {
    pub fn at(&self, level: Level) -> Diagnostic {
        let message = format!("{} is not checked", self.what);
        let finding = Diagnostic::finding(Lint::Unreadable.name(), level, message);
        finding.within(&self.source).label(self.bytes.clone(), self.why, true)
    }
}

/// Sets up the threads that read and check. Only the first call counts.
pub fn start_threads(jobs: Option<NonZeroUsize>) -> Result<(), Diagnostic> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get));
    match pool.stack_size(STACK_BYTES).build_global() {
        Err(error) if std::error::Error::source(&error).is_some() => {
            Err(Diagnostic::bad_input(format!("cannot start threads: {error}")))
        }
        _ => Ok(()),
    }
}

/// Items with their manifests' levels, and how the search for them ended.
pub type Found = (Vec<(Item, Levels)>, Discovery);

/// What is under `paths`, or with none in the workspace.
pub fn search(paths: &[PathBuf], selection: &Selection) -> Result<Found, Diagnostic> {
    start_threads(None)?;
    rayon::scope(|_| {
        let mut discovery = Discovery::default();
        if paths.is_empty() {
            discovery.add_workspace(selection)?;
        }
        for path in paths {
            let error = discovery.add_path(path).err();
            discovery.errors.extend(error);
        }
        let mut items = Vec::new();
        while !discovery.sites.is_empty() {
            let sites = discovery.sites.par_drain(..);
            let found: Vec<_> = sites.map(|site| (read(site.place), site.levels)).collect();
            for (found, levels) in found {
                for item in &found {
                    if let Item::Included { file, .. } = item {
                        discovery.add_included(file);
                    }
                }
                items.extend(found.into_iter().map(|item| (item, levels)));
            }
        }
        Ok((items, discovery))
    })
}

fn only_spec(item: Item) -> Result<Loaded, Vec<Diagnostic>> {
    match item {
        Item::Spec(loaded) => Ok(*loaded),
        Item::Included { file, .. } => only_spec(from_toml(Source::read(&file)?)),
        Item::Broken(errors) => Err(errors),
        Item::Suite(source) => {
            Err(Diagnostic::bad_input(format!("`{}` is a pattern suite, not a spec", source.name))
                .into())
        }
        Item::Unreadable(unreadable) => Err(unreadable.at(Level::Deny).into()),
    }
}

/// The specs in `source`, a TOML or Rust file that need not be on disk.
pub fn specs_in(source: Arc<Source>) -> Result<Vec<Loaded>, Vec<Diagnostic>> {
    if !source.is_rust() {
        return Ok(vec![only_spec(from_toml(source))?]);
    }
    start_threads(None)?;
    let items = rayon::scope(|_| {
        let calls = crate::discover::calls_in(&source)?;
        Ok::<_, Diagnostic>(Vec::from_iter(calls.iter().flat_map(|call| from_call(&source, call))))
    })?;
    let written = items.into_iter().filter(|item| matches!(item, Item::Spec(_) | Item::Broken(_)));
    written.map(only_spec).collect()
}

fn read(place: Place) -> Vec<Item> {
    match place {
        Place::File(path) => {
            vec![Source::read(&path).map_or_else(|error| Item::Broken(error.into()), from_toml)]
        }
        Place::Call(source, call, base) => {
            let mut items = from_call(&source, &call);
            for item in &mut items {
                if let Item::Included { file, .. } = item {
                    *file = base.join(&file);
                }
            }
            items
        }
        Place::MissingModule(source, bytes) => {
            let (what, why) = ("this module", "it has no file");
            vec![Item::Unreadable(Unreadable { source, bytes, what, why })]
        }
    }
}

fn from_toml(source: Arc<Source>) -> Item {
    if spec::is_suite(&source.text) {
        return Item::Suite(source);
    }
    let name = source.path.file_stem().unwrap_or_default().to_string_lossy();
    match (
        item(Spec::from_toml(&name, &source.text), &source, 0..source.text.len()),
        source.path.extension(),
    ) {
        (Item::Broken(_), Some(extension)) if !extension.eq_ignore_ascii_case("toml") => {
            let help = "a spec is a TOML file or a Rust file; a log goes after one, as in `monitor SPEC LOG`, and a file of one formula after `solve`";
            Item::Broken(
                Diagnostic::bad_input(format!("`{}` is not a spec", source.name))
                    .help(help.to_owned())
                    .into(),
            )
        }
        (item, _) => item,
    }
}

fn item(
    spec: Result<Spec, Vec<ltl_core::syntax::Diagnostic>>,
    source: &Arc<Source>,
    extent: Range<usize>,
) -> Item {
    match spec {
        Ok(spec) => Item::Spec(Box::new(Loaded { spec, source: Arc::clone(source), extent })),
        Err(errors) => Item::Broken(Diagnostic::from_syntax(source, &errors)),
    }
}

fn from_call(source: &Arc<Source>, call: &Call) -> Vec<Item> {
    let tokens: TokenStream = source.text[call.body.clone()].parse().unwrap_or_default();
    let invocation = Invocation::read(tokens, |span, _| {
        let bytes = span.byte_range();
        Span::from(call.body.start + bytes.start..call.body.start + bytes.end)
    });
    let written = |body: Body| item(body.spec, source, call.body.clone());
    let block = |block: Block| {
        let name = block.name.to_string();
        let included = block.file.map(|(file, _)| Item::Included { name, file: file.into() });
        block.body.map(written).or(included)
    };
    let items = match invocation {
        Ok(Invocation::Formula(mut body)) => {
            if let (Ok(spec), Some(constant)) = (&mut body.spec, &call.constant) {
                spec.name.clone_from(constant);
                spec.properties.iter_mut().for_each(|property| property.name.clone_from(constant));
            }
            vec![written(*body)]
        }
        Ok(Invocation::Blocks(blocks)) => blocks.into_iter().filter_map(block).collect(),
        Err(error) => vec![Item::Broken(Diagnostic::from_syntax(source, &[error]))],
    };
    proc_macro2::extra::invalidate_current_thread_spans();

    let why = match call.context {
        _ if items.iter().all(|item| !matches!(item, Item::Broken(_))) => return items,
        Context::Code => return items,
        Context::MacroArguments => "another macro gets to change it first",
        Context::MacroRules => "it is a part of a `macro_rules!`",
    };
    let (source, bytes) = (Arc::clone(source), call.name_bytes.clone());
    vec![Item::Unreadable(Unreadable { source, bytes, what: "this `ltl!`", why })]
}
