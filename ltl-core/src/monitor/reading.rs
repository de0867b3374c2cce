//! Turns a program's values into levels. The code that `ltl!` writes calls these.

use core::fmt::{self, Write};

use super::definition::{Definition, Range};

/// A signal was given no value, or one outside its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Misreading {
    /// Its index in [`Definition::signals`].
    pub signal: usize,
    value: Option<Snippet>,
}

impl Misreading {
    #[cold]
    pub(super) fn missing(signal: usize) -> Self {
        Self { signal, value: None }
    }

    #[cold]
    fn of(signal: usize, value: fmt::Arguments<'_>) -> Self {
        let mut snippet = Snippet { bytes: [0; 46], length: 0 };
        // A value too long for the snippet is cut short.
        let _ = snippet.write_fmt(value);
        Self { signal, value: Some(snippet) }
    }

    /// What went wrong, in the names of `definition`.
    pub fn show(&self, definition: &Definition<'_>) -> impl fmt::Display {
        let signal = &definition.signals[self.signal];
        fmt::from_fn(move |out| match &self.value {
            Some(value) => {
                let (name, value) = (signal.name, value.text());
                write!(out, "`{name}` is {value}, which is not in its type `{}`", signal.values)
            }
            None => write!(out, "`{}` was given no value", signal.name),
        })
    }
}

/// Text that needs no allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Snippet {
    bytes: [u8; 46],
    length: u8,
}

impl Snippet {
    fn text(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length.into()]).unwrap_or_default()
    }
}

impl Write for Snippet {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = &mut self.bytes[self.length.into()..];
        let fits = text.floor_char_boundary(room.len());
        room[..fits].copy_from_slice(&text.as_bytes()[..fits]);
        self.length += fits as u8;
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// Applies a binding, telling rustc the type of its parameter.
#[inline]
pub fn bind<'a, State: ?Sized, T>(state: &'a State, binding: impl FnOnce(&'a State) -> T) -> T {
    binding(state)
}

/// What a `bool` signal can be bound to.
#[diagnostic::on_unimplemented(message = "a `bool` signal cannot be bound to `{Self}`")]
pub trait Truth {
    /// 0 or 1.
    fn level(&self) -> u64;
}

impl Truth for bool {
    #[inline]
    fn level(&self) -> u64 {
        (*self).into()
    }
}

impl<T: Truth> Truth for &T {
    #[inline]
    fn level(&self) -> u64 {
        T::level(self)
    }
}

/// What a numeric signal can be bound to.
#[diagnostic::on_unimplemented(message = "a numeric signal cannot be bound to `{Self}`")]
pub trait Number: fmt::Display {
    /// Its level, if it is one of the numbers of `range`.
    fn level(&self, range: Range) -> Option<u64>;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Number for $integer {
            #[inline]
            fn level(&self, range: Range) -> Option<u64> {
                range.level(i128::try_from(*self).ok()?.checked_mul(10i128.pow(range.scale))?)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl Number for f64 {
    #[inline]
    fn level(&self, range: Range) -> Option<u64> {
        range.level_near(*self, f64::EPSILON)
    }
}

impl Number for f32 {
    #[inline]
    fn level(&self, range: Range) -> Option<u64> {
        range.level_near((*self).into(), f32::EPSILON.into())
    }
}

impl<T: Number> Number for &T {
    #[inline]
    fn level(&self, range: Range) -> Option<u64> {
        T::level(self, range)
    }
}

impl Range {
    /// The level of the number `units / 10^scale`.
    #[inline]
    pub fn level(self, units: i128) -> Option<u64> {
        let above = units.checked_sub(self.low)?;
        let level = if self.step == 1 {
            above
        } else {
            (above % self.step == 0).then(|| above / self.step)?
        };
        u64::try_from(level).ok().filter(|&level| level <= self.top)
    }

    /// Forgives the error of floating-point arithmetic. It never rounds a value that lies between
    /// two levels, which could carry it across a threshold.
    #[inline]
    fn level_near(self, number: f64, epsilon: f64) -> Option<u64> {
        let units = number * 10i128.pow(self.scale) as f64;
        let nearest = (units + 0.5f64.copysign(units)) as i128;
        let tolerance = (4.0 * epsilon * units.abs()).clamp(1e-6, 0.25);
        ((units - nearest as f64).abs() <= tolerance).then(|| self.level(nearest))?
    }
}

/// The level of a number.
#[inline]
pub fn number(signal: usize, range: Range, value: &impl Number) -> Result<u64, Misreading> {
    value.level(range).ok_or_else(|| Misreading::of(signal, format_args!("{value}")))
}

/// The level of the variant or string that `value` prints as.
#[inline]
pub fn variant<T: fmt::Debug + ?Sized>(
    signal: usize,
    names: &[&str],
    value: &T,
) -> Result<u64, Misreading> {
    let mut finder = Finder { names, found: None };
    // The finder stops the printing once it has the name, so that a variant's fields cost nothing.
    let _ = write!(finder, "{value:?}");
    finder.found.ok_or_else(|| Misreading::of(signal, format_args!("{value:?}")))
}

/// The level of `name`. Failing an exact match, `idle_wait` stands for `IdleWait`.
pub fn level_of_name(names: &[&str], name: &str) -> Option<u64> {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    let level = names.iter().position(|known| *known == name).or_else(|| {
        let is_alike = |known: &&str| letters(known).eq(letters(name));
        let first = names.iter().position(is_alike)?;
        (!names[first + 1..].iter().any(is_alike)).then_some(first)
    });
    level.map(|level| level as u64)
}

struct Finder<'a> {
    names: &'a [&'a str],
    found: Option<u64>,
}

impl Write for Finder<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if text == "\"" {
            return Ok(());
        }
        self.found = level_of_name(self.names, text);
        Err(fmt::Error)
    }
}

/// The elements of an array signal that starts at `signal`, if there are exactly `length`.
#[inline]
pub fn elements<T>(signal: usize, length: usize, all: &[T]) -> Result<&[T], Misreading> {
    if all.len() == length {
        Ok(all)
    } else {
        Err(Misreading::of(signal, format_args!("one of {} elements, not of {length}", all.len())))
    }
}
