//! `--each-step`: whether each property holds from each step on, in R2U2's form `NAME:LAST,T`.

use ltl_core::assurance::printable;
use ltl_core::compile::Interpreter;
use ltl_core::monitor::{Stream, Stretch};
use serde_json::json;

use super::Context;
use super::steps::Judge;
use crate::console::Console;
use crate::status::Status;

/// How many words of letters are gathered before the streams take them.
const BATCH: usize = 1 << 13;

pub struct Verdicts<'a> {
    context: &'a Context<'a>,
    log: &'a str,
    console: &'a mut Console,
    interpreter: Interpreter<'a>,
    memory: Vec<i128>,
    has_started: bool,
    letters: Vec<u64>,
    streams: Vec<Stream<'a>>,
    /// By property, how many steps have had their verdicts printed.
    printed: Vec<u64>,
    stretches: Vec<Stretch>,
    text: String,
}

impl<'a> Verdicts<'a> {
    pub fn new(context: &'a Context<'a>, log: &'a str, console: &'a mut Console) -> Self {
        let definition = context.compiled.definition;
        Self {
            context,
            log,
            console,
            interpreter: Interpreter::new(context.compiled),
            memory: vec![0; definition.memory],
            has_started: false,
            letters: Vec::new(),
            streams: definition.parts.iter().map(Stream::new).collect(),
            printed: vec![0; definition.parts.len()],
            stretches: Vec::new(),
            text: String::new(),
        }
    }

    fn feed(&mut self, must_flush: bool) {
        for property in 0..self.streams.len() {
            let stream = &mut self.streams[property];
            stream.feed(
                &self.letters,
                self.context.compiled.definition.letters,
                &mut self.stretches,
            );
            if must_flush {
                stream.flush(&mut self.stretches);
            }
            self.print(property);
        }
        self.letters.clear();
    }

    fn print(&mut self, property: usize) {
        let (name, log) = (self.context.compiled.definition.clauses[property].name, self.log);
        if self.printed[property] == 0
            && self.stretches.first().is_some_and(|it| it.holds == Some(false))
        {
            self.console.raise(Status::Denied);
        }
        let (head, is_json) = (format!("{}:", printable(name)), self.console.is_json());
        for Stretch { last, holds } in self.stretches.drain(..) {
            let first = std::mem::replace(&mut self.printed[property], last + 1);
            if is_json {
                let line = json!({"reason": "verdicts", "log": log, "property": name, "first": first, "last": last, "holds": holds});
                self.text += &format!("{line}\n");
            } else {
                write_stretch(&mut self.text, &head, Stretch { last, holds });
            }
        }
        if let Some(lines) = self.text.strip_suffix('\n') {
            self.console.print(lines);
        }
        self.text.clear();
    }
}

/// Adds a line such as `0:41,T`, of which `head` is the start.
#[inline]
pub fn write_stretch(text: &mut String, head: &str, Stretch { last, holds }: Stretch) {
    text.push_str(head);
    text.push_str(itoa::Buffer::new().format(last));
    text.push(',');
    text.push(char::from(b"FT?"[holds.map_or(2, usize::from)] & 0x7f));
    text.push('\n');
}

impl Judge for Verdicts<'_> {
    type Trace = ();

    fn start(&mut self, _: Option<&str>) {}

    #[inline]
    fn step(&mut self, (): &mut (), levels: &[u64], _: u64, count: u64) {
        for _ in 0..count {
            let is_first = !std::mem::replace(&mut self.has_started, true);
            for &word in self.interpreter.letters(levels, is_first, &mut self.memory) {
                self.letters.push(word);
            }
            if self.letters.len() >= BATCH {
                self.feed(false);
            }
        }
    }

    fn finish(&mut self, (): ()) {
        self.feed(false);
        let is_finite = self.context.compiled.definition.is_finite && !self.context.args.cut_short;
        for (property, stream) in std::mem::take(&mut self.streams).into_iter().enumerate() {
            stream.finish(is_finite, &mut self.stretches);
            self.print(property);
        }
    }

    fn idle(&mut self) {
        self.feed(true);
    }
}
