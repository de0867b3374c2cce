//! From records to steps: a trace for each key, and with `--time` a step for each stretch of time.

use rustc_hash::FxHashMap;

use super::signals::Tap;
use crate::logs::{Clock, Field, Fields, LogFlags, Mistake, Read, Record, Sink, quoted};

/// What takes the steps of a log's traces.
pub trait Judge {
    /// What it keeps for each trace.
    type Trace;

    fn start(&mut self, key: Option<&str>) -> Self::Trace;
    /// `count` steps alike, that come from `line`.
    fn step(&mut self, trace: &mut Self::Trace, levels: &[u64], line: u64, count: u64);
    fn finish(&mut self, trace: Self::Trace);
    /// The log is live, and has nothing more for now.
    fn idle(&mut self) {}
}

struct Track<T> {
    trace: T,
    /// By signal.
    levels: Vec<u64>,
    /// By tap, whether it has ever had a value.
    is_held: Vec<bool>,
    /// With `--time`.
    open: Option<Box<OpenStep>>,
}

/// A step whose time may have more events.
struct OpenStep {
    /// When the trace started, and when its latest event was.
    start: i128,
    latest: i128,
    number: u64,
    line: u64,
    /// By tap.
    given: Vec<Option<u64>>,
}

pub struct Stepper<'a, J: Judge> {
    pub judge: J,
    taps: &'a [Tap<'a>],
    signals: usize,
    key: Option<usize>,
    skips_unkeyed: bool,
    time: Option<(usize, Clock)>,
    tracks: Vec<Track<J::Trace>>,
    keys: FxHashMap<Box<str>, usize>,
}

impl<'a, J: Judge> Stepper<'a, J> {
    pub fn new(
        judge: J,
        taps: &'a [Tap<'a>],
        signals: usize,
        flags: &LogFlags,
        fields: &mut Fields,
    ) -> Self {
        let mut add = |name: &String| fields.add(Field { name: name.clone(), ..Field::default() });
        Self {
            judge,
            taps,
            signals,
            key: flags.by.as_ref().map(&mut add),
            skips_unkeyed: flags.skip_unkeyed,
            time: flags.time.as_ref().map(add).zip(Clock::new(flags)),
            tracks: Vec::new(),
            keys: FxHashMap::default(),
        }
    }

    /// Ends every trace. In a log that `is_cut_short`, time has passed for all until its last event.
    /// Gives the signals that never had a value.
    pub fn finish(&mut self, is_cut_short: bool) -> Read<Vec<String>> {
        if self.tracks.is_empty() {
            return Err(Mistake::new("it has no step, so nothing was checked"));
        }
        let last = self.tracks.iter().filter_map(|it| Some(it.open.as_ref()?.latest)).max();
        let mut was_given = vec![false; self.taps.len()];
        for mut track in std::mem::take(&mut self.tracks) {
            if let (Some(open), Some((_, clock)), Some(last)) = (&track.open, self.time, last) {
                // The step of the last event is not known to be over.
                let end = if is_cut_short { clock.step(open.start, last)? } else { 0 };
                track.close(end.max(open.number + 1), self.taps, &mut self.judge)?;
            }
            was_given.iter_mut().zip(track.is_held).for_each(|(was, is)| *was |= is);
            self.judge.finish(track.trace);
        }
        let absent = self.taps.iter().zip(was_given).filter(|(_, was_given)| !was_given);
        Ok(absent.map(|(tap, _)| tap.name.to_owned()).collect())
    }

    #[cold]
    fn add_track(&mut self, key: Option<&str>) -> usize {
        let (levels, is_held) = (vec![0; self.signals], vec![false; self.taps.len()]);
        self.keys.extend(key.map(|key| (key.into(), self.tracks.len())));
        self.tracks.push(Track { trace: self.judge.start(key), levels, is_held, open: None });
        self.tracks.len() - 1
    }

    fn keyed_track(&mut self, record: &Record<'_>, field: usize) -> Read<Option<usize>> {
        match record.value(field) {
            Some(key) => Ok(Some(
                self.keys.get(&*key).copied().unwrap_or_else(|| self.add_track(Some(&key))),
            )),
            None if self.skips_unkeyed => Ok(None),
            None => {
                let error = Mistake::new(format!(
                    "this event has no {}",
                    quoted(&record.fields[field].name)
                ));
                Err(error.help("`--skip-unkeyed` leaves such events out".to_owned()))
            }
        }
    }

    fn timed(&mut self, track: usize, record: &Record<'_>, (field, clock): (usize, Clock)) -> Read {
        let no_time =
            || Mistake::new(format!("this event has no {}", quoted(&record.fields[field].name)));
        let (time, track) =
            (clock.time(&record.value(field).ok_or_else(no_time)?)?, &mut self.tracks[track]);
        if let Some(open) = &track.open {
            if time < open.latest {
                let error = Mistake::new("this event is earlier than the one before it");
                return Err(error.help("sort the log by time".to_owned()));
            }
            let number = clock.step(open.start, time)?;
            if number > open.number {
                track.close(number, self.taps, &mut self.judge)?;
            }
        }
        let open = track.open.get_or_insert_with(|| {
            Box::new(OpenStep {
                start: time,
                latest: time,
                number: 0,
                line: 0,
                given: vec![None; self.taps.len()],
            })
        });
        (open.latest, open.line) = (time, record.line);
        for (tap, given) in self.taps.iter().zip(&mut open.given) {
            *given = match (*given, tap.level(record)?) {
                (before, None) => before,
                (before, now)
                    if tap.missing.holds || [None, now, tap.at_rest()].contains(&before) =>
                {
                    now
                }
                (before, now) if now == tap.at_rest() => before,
                _ => {
                    let error = Mistake::new(format!("`{}` gets two values in one step", tap.name));
                    return Err(error.help(
                        "shorten `--step`, or keep the later one with `hold = true`".to_owned(),
                    ));
                }
            };
        }
        Ok(())
    }
}

impl<T> Track<T> {
    /// Sets the level of the tap at `place`. Says whether it has one.
    #[inline]
    fn set(
        &mut self,
        place: usize,
        tap: &Tap<'_>,
        given: Option<u64>,
        otherwise: Option<u64>,
    ) -> bool {
        match (given, otherwise) {
            (Some(level), _) => (self.levels[tap.signal], self.is_held[place]) = (level, true),
            _ if tap.missing.holds && self.is_held[place] => {}
            (_, Some(level)) => self.levels[tap.signal] = level,
            _ => return false,
        }
        true
    }

    /// Takes the open step, and those without events up to step `next`, which it opens.
    fn close(&mut self, next: u64, taps: &[Tap<'_>], judge: &mut impl Judge<Trace = T>) -> Read {
        let Some(mut open) = self.open.take() else { return Ok(()) };
        for (count, is_empty) in
            [(1, false), (next - open.number - 1, true)].into_iter().filter(|it| it.0 > 0)
        {
            for (place, tap) in taps.iter().enumerate() {
                let otherwise = if is_empty { tap.at_rest() } else { tap.missing.level };
                if !self.set(place, tap, open.given[place].take(), otherwise) {
                    let step =
                        if is_empty { "the steps without events after" } else { "the step of" };
                    return Err(tap.has_no_value(&format!("in {step} line {}", open.line)));
                }
            }
            judge.step(&mut self.trace, &self.levels, open.line, count);
        }
        open.number = next;
        self.open = Some(open);
        Ok(())
    }
}

impl<J: Judge> Sink for Stepper<'_, J> {
    #[inline]
    fn record(&mut self, record: &Record<'_>) -> Read {
        let track = match self.key {
            Some(field) => match self.keyed_track(record, field)? {
                Some(track) => track,
                None => return Ok(()),
            },
            None if self.tracks.is_empty() => self.add_track(None),
            None => 0,
        };
        if let Some(time) = self.time {
            return self.timed(track, record, time);
        }
        let track = &mut self.tracks[track];
        for (place, tap) in self.taps.iter().enumerate() {
            if !track.set(place, tap, tap.level(record)?, tap.missing.level) {
                return Err(tap.has_no_value("here"));
            }
        }
        self.judge.step(&mut track.trace, &track.levels, record.line, record.count);
        Ok(())
    }

    fn idle(&mut self) {
        self.judge.idle();
    }
}
