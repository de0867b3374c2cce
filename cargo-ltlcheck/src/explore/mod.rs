//! `explore`: a page on loopback in which to play with a spec's traces.
//!
//! The page keeps a [`State`] that it never looks into. It posts that with an [`Action`], and gets
//! the next state and the HTML to show. Each request reads the spec's file afresh.

mod game;
mod http;
mod page;
mod save;
mod scene;
mod state;
mod waves;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::discover::Selection;
use crate::draw::html::STYLE;
use crate::flags::Limits;
use crate::load::{self, Item, Loaded};
use crate::source::{Source, has_extension};
use http::{Request, Response, Server};
use scene::{Known, Scene};
use state::{Action, State};

#[derive(clap::Args)]
#[command(mut_arg("timeout", |it| it.default_value("10").help("Give up on a click after this many seconds")))]
pub struct Args {
    /// Specs, or files or directories that hold them [default: those of the workspace]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// The port on 127.0.0.1 to listen on [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    load::start_threads(args.limits.jobs)?;
    let explorer = Explorer {
        args,
        known: Mutex::default(),
        entries: entries(args)?.into(),
        saving: Mutex::default(),
    };
    let server = Server::bind(args.port.unwrap_or(0))
        .map_err(|error| Diagnostic::bad_input(format!("cannot listen on 127.0.0.1: {error}")))?;
    let address = server.address();
    console.result(|| address.clone(), || json!({"reason": "address", "address": address}));
    if !console.is_json() {
        console.summary("Exploring", "open that address; Ctrl-C stops", Value::default);
    }
    server.run(|request| {
        catch_unwind(AssertUnwindSafe(|| explorer.respond(request))).unwrap_or_else(|_| {
            Response::refusal(
                "500 Internal Server Error",
                "ltlcheck panicked, which is a bug in it",
            )
        })
    });
    Ok(())
}

/// A spec that the page may ask for. No other file is ever read or written on its behalf.
#[derive(Clone)]
struct Entry {
    /// What the page calls it.
    id: String,
    path: PathBuf,
    /// Which of a Rust file's specs it is.
    name: Option<String>,
}

impl Entry {
    fn new(source: &Source, name: Option<&str>) -> Self {
        let name = name.filter(|_| source.is_rust());
        let id = name.map_or(source.name.clone(), |name| format!("{}::{name}", source.name));
        Self { id, path: source.path.clone(), name: name.map(str::to_owned) }
    }

    /// The spec as it is now, and the version of its file.
    fn read(&self) -> (Result<Loaded, Vec<Diagnostic>>, String) {
        let source = Source::read(&self.path);
        let version = source.as_ref().map(|source| version(&source.text)).unwrap_or_default();
        let loaded = source.map_err(Vec::from).and_then(load::specs_in).and_then(|specs| {
            let found = specs
                .into_iter()
                .find(|it| self.name.as_ref().is_none_or(|name| *name == it.spec.name));
            found.ok_or_else(|| Diagnostic::bad_input(format!("`{}` is gone", self.id)).into())
        });
        (loaded, version)
    }
}

fn version(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

/// A file with an error in it is listed too, since it may be mended while the page is open.
fn entries(args: &Args) -> Result<Vec<Entry>, Vec<Diagnostic>> {
    let (items, discovery) = load::select(&args.specs, &Selection::default())?;
    let (mut entries, mut errors) = (Vec::new(), discovery.errors);
    for (item, _) in items {
        match item {
            Item::Spec(it) => entries.push(Entry::new(&it.source, Some(&it.spec.name))),
            Item::Broken(broken) => {
                let source = broken.first().and_then(|error| error.source.as_ref());
                let file = source.filter(|it| has_extension(&it.path, &["toml"]));
                entries.extend(file.map(|source| Entry::new(source, None)));
                errors.extend(broken);
            }
            _ => {}
        }
    }
    match (entries.is_empty(), errors.is_empty()) {
        (true, true) => Err(crate::check::no_specs().into()),
        (true, false) => Err(errors),
        (false, _) => Ok(entries),
    }
}

struct Explorer<'a> {
    args: &'a Args,
    known: Mutex<Known>,
    entries: Mutex<Vec<Entry>>,
    saving: Mutex<()>,
}

#[derive(Deserialize)]
struct Posted {
    state: Option<State>,
    action: Action,
}

impl Explorer<'_> {
    fn respond(&self, request: &Request) -> Response {
        match (&*request.method, &*request.path) {
            ("GET", "") => Response::ok("text/html", page::frame()),
            ("GET", "page.js") => Response::ok("text/javascript", include_str!("page.js")),
            ("GET", "page.css") => {
                Response::ok("text/css", [STYLE, include_str!("page.css")].concat())
            }
            ("POST", "act") => match serde_json::from_slice(&request.body) {
                Ok(Posted { state, action }) => Response::ok(
                    "application/json",
                    self.act(state.unwrap_or_default(), action).to_string(),
                ),
                Err(error) => Response::refusal("400 Bad Request", error.to_string()),
            },
            _ => Response::refusal("404 Not Found", "there is no such page"),
        }
    }

    /// The next state and its HTML, or nothing if the page is up to date.
    fn act(&self, mut state: State, action: Action) -> Value {
        let entries = {
            let mut known = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
            if let Action::Load { .. } = action
                && let Ok(found) = entries(self.args)
            {
                *known = found;
            }
            known.clone()
        };
        if let Action::Load { value } | Action::Choose { value } = &action {
            state = State { spec: value.clone(), ..State::default() };
        }
        let entry = entries.iter().find(|entry| entry.id == state.spec).unwrap_or(&entries[0]);
        if entry.id != state.spec {
            state = State { spec: entry.id.clone(), ..State::default() };
        }
        let notice = match &action {
            Action::Poll
                if Source::read(&entry.path).map(|it| version(&it.text)).unwrap_or_default()
                    == state.version =>
            {
                return Value::Null;
            }
            Action::Save(example) => {
                let _one_at_a_time = self.saving.lock();
                save::save(entry, &state, example).map(Some)
            }
            _ => Ok(None),
        };
        let (loaded, version) = entry.read();
        state.version = version;
        let scene = loaded.map(|mut loaded| {
            let applied = state.apply(&action, &mut loaded.spec);
            // A copy, so that a slow click in one tab does not hold up another.
            let shared = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
            let mut known = shared().clone();
            let scene = Scene::new(loaded, &mut state, &mut known, &self.args.limits);
            *shared() = known;
            (scene, applied)
        });
        let (shown, notice) = match scene {
            Ok((scene, applied)) => (page::parts(&scene, &state), applied.and(notice)),
            Err(errors) => (page::broken(&errors), notice),
        };
        let mut parts = json!({"specs": page::specs(&entries, &state).into_string()});
        shown.into_iter().for_each(|(id, it)| parts[id] = it.into_string().into());
        parts["notice"] = page::notice(&notice).into_string().into();
        json!({"state": state, "spec": state.spec, "parts": parts, "failed": notice.is_err()})
    }
}
