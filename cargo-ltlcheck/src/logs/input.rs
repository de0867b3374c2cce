//! A window on a file or pipe, which grows only to hold one record.

use std::fs::File;
use std::io::{self, Read as _};
use std::path::Path;

use super::{Mistake, Read, Sink};

const CHUNK: usize = 1 << 16;
const MAX_RECORD: usize = 64 << 20;

pub struct Input {
    reader: Box<dyn io::Read>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    is_live: bool,
    has_ended: bool,
}

impl Input {
    pub fn open(path: &Path) -> Read<Self> {
        let (reader, is_live): (Box<dyn io::Read>, _) = match path.to_str() {
            Some("-") => (Box::new(io::stdin().lock()), true),
            _ => (Box::new(File::open(path).map_err(unreadable)?), !path.is_file()),
        };
        Ok(Self { reader, buffer: vec![0; CHUNK], start: 0, end: 0, is_live, has_ended: false })
    }

    /// The first byte that is no white space, after skipping a byte order mark.
    pub fn first_mark(&mut self) -> Read<u8> {
        while self.rest().trim_ascii_start().len() < 4 && self.fill()? {}
        if self.rest().starts_with("\u{feff}".as_bytes()) {
            self.consume(3);
        }
        if self.rest().iter().take(CHUNK / 16).any(|&byte| byte == 0) {
            let error = Mistake::new("this is not UTF-8 text");
            return Err(error.help("unpack it, or save it as UTF-8 if it is UTF-16".to_owned()));
        }
        self.rest()
            .trim_ascii_start()
            .first()
            .copied()
            .ok_or_else(|| Mistake::new("the log is empty"))
    }

    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.start += length;
    }

    /// Adds to [`Self::rest`], unless the log has ended. Its last line always has a line break.
    pub fn refill(&mut self, sink: &mut impl Sink) -> Read<bool> {
        if self.is_live {
            sink.idle();
        }
        self.fill()
    }

    fn fill(&mut self) -> Read<bool> {
        if self.has_ended {
            return Ok(false);
        }
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end >= MAX_RECORD {
            return Err(Mistake::new("this record is longer than the limit of 64 MiB"));
        }
        self.buffer.resize(self.buffer.len().max(2 * self.end).min(MAX_RECORD), 0);
        loop {
            let free = &mut self.buffer[self.end..];
            let length = self.reader.read(free).map_err(unreadable)?;
            if length == 0 {
                (free[0], self.has_ended) = (b'\n', true);
            }
            self.end += length.max(1);
            // A pipe gives a long record in pieces, and each return has it scanned from its start.
            let is_worth_a_scan = self.end <= CHUNK
                || length == free.len()
                || memchr::memchr2(b'\n', b'\r', &free[..length.max(1)]).is_some();
            if is_worth_a_scan {
                return Ok(true);
            }
        }
    }

    /// The length of the line that starts `offset` bytes into [`Self::rest`], with its line break.
    pub fn line(&mut self, offset: usize, sink: &mut impl Sink) -> Read<Option<usize>> {
        loop {
            let rest = &self.rest()[offset..];
            match memchr::memchr2(b'\n', b'\r', rest).map(|at| (at, &rest[at..])) {
                Some((at, [b'\r', b'\n', ..])) => return Ok(Some(at + 2)),
                Some((at, [b'\n', ..] | [b'\r', _, ..])) => return Ok(Some(at + 1)),
                _ => {}
            }
            if !self.refill(sink)? {
                return Ok(None);
            }
        }
    }

    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// The rest, with a line break at its end.
    pub fn into_reader(self) -> io::BufReader<impl io::Read> {
        let rest = io::Cursor::new(self.rest().to_vec()).chain(self.reader).chain(&b"\n"[..]);
        io::BufReader::with_capacity(CHUNK, rest)
    }
}

fn unreadable(cause: io::Error) -> Box<Mistake> {
    Mistake::new(format!("cannot read it: {cause}"))
}
