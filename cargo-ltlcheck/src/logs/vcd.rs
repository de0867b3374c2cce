//! Value change dumps, sampled just before each rising edge of a clock, or at fixed intervals.

use std::io;
use std::ops::Range;

use rustc_hash::FxHashMap;
use vcd::{Command, IdCode, Parser, ReferenceIndex, TimescaleUnit, Value, Var, VarType};

use super::time::SECOND;
use super::{Dialect, Field, Fields, Input, LogFlags, Mistake, Read, Record, Sink, absent, quoted};

const MAX_SCOPE: usize = 4096;

/// Where a field is in the dump.
#[derive(Clone, Copy)]
struct Tap {
    field: usize,
    size: usize,
    /// Counted from the lowest, if the field is one bit of a vector.
    bit: Option<usize>,
    is_signed: bool,
}

pub fn read(input: Input, flags: &LogFlags, fields: &mut Fields, sink: &mut impl Sink) -> Read {
    let is_live = input.is_live();
    let mut parser = Parser::new(input.into_reader());
    let Header { variables, timescale } = Header::read(&mut parser)?;
    variables.iter().for_each(|(path, _)| fields.offer(path));
    let mut by_ending = FxHashMap::<&str, Vec<&Variable>>::default();
    variables.iter().for_each(|it| by_ending.entry(ending(&it.0)).or_default().push(it));
    let clock = flags.clock.iter().map(|name| Field { name: name.clone(), ..Field::default() });
    let mut taps = FxHashMap::<IdCode, Vec<Tap>>::default();
    for (place, field) in fields.list.iter().cloned().chain(clock).enumerate() {
        if let Some((code, tap)) = find(&by_ending, &field, place)? {
            taps.entry(code).or_default().push(tap);
        } else if !field.is_optional {
            return Err(absent("variable", &field.name, variables.iter().map(|it| it.0.as_str())));
        }
    }
    // A step's length and the dump's unit, in one unit.
    let interval = match (flags.step, timescale) {
        (None, _) if flags.clock.is_some() => None,
        (Some(step), _) if !step.has_unit => Some((step.amount, SECOND)),
        (Some(step), Some((number, unit))) => {
            Some((step.amount, i128::from(number) * SECOND / i128::from(unit.divisor())))
        }
        (Some(_), None) => {
            return Err(Mistake::new("it has no `$timescale`, so `--step` can have no unit"));
        }
        (None, _) => {
            let help = "give `--clock VARIABLE` for its rising edges, or `--step 10ns`".to_owned();
            return Err(Mistake::new("a VCD does not say what a step is").help(help));
        }
    };

    let width = fields.list.len();
    let mut sampler = Sampler {
        fields: &fields.list,
        columns: Vec::from_iter(0..width),
        values: vec![String::new(); width + 1],
        changes: Vec::new(),
        bytes: Vec::new(),
        cells: Vec::new(),
    };
    // `line` is where the latest time stands, and `taken` counts the steps at fixed intervals.
    let (mut now, mut line, mut taken, mut first) = (0, parser.line(), 0, None);
    loop {
        let command = parser.next().transpose().map_err(malformed)?;
        let time = match &command {
            Some(Command::Timestamp(time)) if *time < now => {
                return Err(Mistake::new("time runs backwards here").at(parser.line() - 1));
            }
            Some(Command::Timestamp(time)) if *time == now && first.is_some() => continue,
            Some(Command::Timestamp(time)) => *time,
            Some(change) => {
                sampler.note(change, &taps);
                continue;
            }
            None => now,
        };
        // All the changes at `now` have been seen.
        if interval.is_none() && sampler.clock_rises() {
            sampler.sample(line, 1, sink)?;
        }
        sampler.changes.drain(..).for_each(|(field, value)| sampler.values[field] = value);
        let start = *first.get_or_insert(time);
        if let Some((step, unit)) = interval {
            let elapsed =
                i128::from(time - start).saturating_mul(unit) - i128::from(command.is_some());
            let due = (elapsed.div_euclid(step) + 1).min(1 << 62) as u64;
            if due > taken {
                sampler.sample(line, due - std::mem::replace(&mut taken, due), sink)?;
            }
        }
        if is_live {
            sink.idle();
        }
        if command.is_none() {
            return Ok(());
        }
        (now, line) = (time, parser.line() - 1);
    }
}

struct Sampler<'a> {
    fields: &'a [Field],
    columns: Vec<usize>,
    /// By field, and then the clock's. One with an `x` or `z` in it is empty.
    values: Vec<String>,
    /// Those at the latest time, which are not in `values` yet.
    changes: Vec<(usize, String)>,
    bytes: Vec<u8>,
    cells: Vec<Range<usize>>,
}

impl Sampler<'_> {
    fn note(&mut self, change: &Command, taps: &FxHashMap<IdCode, Vec<Tap>>) {
        let mut set = |code, text: &dyn Fn(&Tap) -> String| {
            self.changes
                .extend(taps.get(code).into_iter().flatten().map(|it| (it.field, text(it))));
        };
        match change {
            Command::ChangeScalar(code, bit) => set(code, &|tap| tap.text(&[*bit])),
            Command::ChangeVector(code, bits) => set(code, &|tap| tap.text(&Vec::from_iter(bits))),
            Command::ChangeReal(code, number) => set(code, &|_| number.to_string()),
            Command::ChangeString(code, text) => set(code, &|_| text.clone()),
            _ => {}
        }
    }

    fn clock_rises(&self) -> bool {
        let clock = self.fields.len();
        let next = self.changes.iter().rfind(|change| change.0 == clock);
        self.values[clock] == "0" && next.is_some_and(|change| change.1 == "1")
    }

    fn sample(&mut self, line: u64, count: u64, sink: &mut impl Sink) -> Read {
        let Self { fields, columns, bytes, cells, .. } = self;
        bytes.clear();
        cells.clear();
        for value in &self.values {
            cells.push(bytes.len()..bytes.len() + value.len());
            bytes.extend(value.bytes());
        }
        let record = Record { line, count, dialect: Dialect::Vcd, fields, bytes, cells, columns };
        sink.record(&record).map_err(|mistake| mistake.at(line))
    }
}

impl Tap {
    /// `bits` has the highest first, and leaves out leading zeros.
    fn text(&self, bits: &[Value]) -> String {
        let filler = bits.first().copied().filter(|&first| first != Value::V1).unwrap_or(Value::V0);
        let bit = |place: usize| match bits.iter().rev().nth(place).unwrap_or(&filler) {
            Value::V0 => Some(0),
            Value::V1 => Some(1),
            _ => None,
        };
        let number = match self.bit {
            Some(place) => bit(place),
            None => bit(self.size - 1).and_then(|top: i128| {
                let top = if self.is_signed && self.size > 1 { -top } else { top };
                (0..self.size - 1)
                    .rev()
                    .try_fold(top, |high, at| Some(high.saturating_mul(2).saturating_add(bit(at)?)))
            }),
        };
        number.map(|number| number.to_string()).unwrap_or_default()
    }
}

/// With its path, such as `top.bus.r[0]`.
type Variable = (String, Var);

#[derive(Default)]
struct Header {
    variables: Vec<Variable>,
    timescale: Option<(u32, TimescaleUnit)>,
}

impl Header {
    /// The library's own reader of headers recurses on scopes.
    fn read(parser: &mut Parser<impl io::BufRead>) -> Read<Self> {
        let (mut header, mut scope, mut outer) = (Self::default(), String::new(), Vec::new());
        loop {
            match parser.next().transpose().map_err(malformed)? {
                Some(Command::Enddefinitions) => return Ok(header),
                Some(Command::Timescale(number, unit)) => header.timescale = Some((number, unit)),
                Some(Command::ScopeDef(_, name)) if scope.len() + name.len() <= MAX_SCOPE => {
                    outer.push(scope.len());
                    scope.extend([&name, "."]);
                }
                Some(Command::ScopeDef(..)) => {
                    let message =
                        format!("a scope's path is longer than the limit of {MAX_SCOPE} bytes");
                    return Err(Mistake::new(message).at(parser.line()));
                }
                Some(Command::Upscope) => scope.truncate(outer.pop().unwrap_or(0)),
                Some(Command::VarDef(kind, size, code, name, index)) => {
                    // Some writers leave no space before the range.
                    let glued = name.rsplit_once('[').filter(|(_, end)| end.contains(':'));
                    let path = match index {
                        Some(ReferenceIndex::BitSelect(bit)) => format!("{scope}{name}[{bit}]"),
                        _ => format!("{scope}{}", glued.map_or(&*name, |it| it.0)),
                    };
                    header.variables.push((path, Var::new(kind, size, code, name, index)));
                }
                Some(Command::Comment(_) | Command::Date(_) | Command::Version(_)) => {}
                _ => return Err(malformed("its header has no `$enddefinitions`").at(parser.line())),
            }
        }
    }
}

fn malformed(cause: impl std::fmt::Display) -> Box<Mistake> {
    Mistake::new(format!("this is not a VCD: {cause}"))
}

/// The last part of a path.
fn ending(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(_, last)| last)
}

/// The variable whose path is or ends with the field's name, or the vector that it is a bit of.
fn find(
    by_ending: &FxHashMap<&str, Vec<&Variable>>,
    field: &Field,
    place: usize,
) -> Read<Option<(IdCode, Tap)>> {
    let named = |name: &str| {
        let variables = by_ending.get(ending(name)).map_or(&[][..], |all| all);
        let ends = |path: &str| path.strip_suffix(name).is_some_and(|scope| scope.ends_with('.'));
        let exact = variables.iter().find(|(path, _)| path == name);
        let mut all =
            exact.into_iter().chain(variables.iter().filter(|it| exact.is_none() && ends(&it.0)));
        let Some((path, first)) = all.next() else { return Ok(None) };
        match all.find(|other| other.1.code != first.code) {
            Some((other, _)) => {
                let error = Mistake::new(format!(
                    "{} could be {} or {}",
                    quoted(name),
                    quoted(path),
                    quoted(other)
                ));
                Err(error.help("give more of its path, in a spec with `field = \"…\"`".to_owned()))
            }
            None => Ok(Some(first)),
        }
    };
    let tap = |var: &Var, bit| {
        let is_signed = field.is_signed || var.var_type == VarType::Integer;
        (var.code, Tap { field: place, size: var.size.clamp(1, 1 << 16) as usize, bit, is_signed })
    };
    if let Some(var) = named(&field.name)? {
        return Ok(Some(tap(var, None)));
    }
    if let Some((vector, index)) =
        field.name.strip_suffix(']').and_then(|name| name.rsplit_once('['))
        && let (Some(var), Ok(index)) = (named(vector)?, index.parse::<i32>())
    {
        let glued = || var.reference[var.reference.rfind('[')?..].parse().ok();
        let (high, low) = match var.index.or_else(glued) {
            Some(ReferenceIndex::Range(high, low)) => (high, low),
            _ => (var.size.saturating_sub(1) as i32, 0),
        };
        if (high.min(low)..=high.max(low)).contains(&index) {
            return Ok(Some(tap(var, Some(index.abs_diff(low) as usize))));
        }
    }
    Ok(None)
}
