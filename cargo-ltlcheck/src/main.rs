//! `cargo ltlcheck`: the command line, and which file serves each command.

#![allow(dead_code)]

mod console;
mod diagnostic;
mod source;
mod status;

fn main() {}
