//! Text to be parsed, which knows where each of its bytes came from.

use std::borrow::Cow;

use super::Span;

/// A formula, type or trace, cut out of a larger source and perhaps unescaped.
#[derive(Clone, Debug)]
pub(crate) struct Text<'a> {
    content: Cow<'a, str>,
    /// Where the content starts in the source.
    start: u32,
    /// Pairs of offsets, in the content and in the source, from which the two run side by side.
    /// Both rise. Two pairs with one content offset enclose source that stands for nothing.
    anchors: Vec<(u32, u32)>,
}

impl<'a> Text<'a> {
    /// Content that stands in the source as it is, from byte `start`.
    pub(crate) fn new(content: impl Into<Cow<'a, str>>, start: u32) -> Self {
        Self { content: content.into(), start, anchors: Vec::new() }
    }

    /// Says that content byte `offset` is source byte `source`.
    pub(crate) fn anchor(&mut self, offset: usize, source: usize) {
        self.anchors.push((offset as u32, source as u32));
    }

    pub(crate) fn content(&self) -> &str {
        &self.content
    }

    /// Where all of it is in the source, less the white space around it.
    pub(crate) fn whole(&self) -> Span {
        let end = self.content.trim_end().len();
        self.span(end - self.content.trim().len(), end)
    }

    /// Where content bytes `start..end` are in the source.
    #[inline]
    pub(crate) fn span(&self, start: usize, end: usize) -> Span {
        let (start, end) = (start as u32, end as u32);
        if self.anchors.is_empty() {
            return Span { start: self.start + start, end: self.start + end };
        }
        let place = |offset: u32, passed: usize| {
            let (from, source) = self.anchor_before(passed);
            source + (offset - from)
        };
        let first = place(start, self.anchors.partition_point(|&(from, _)| from <= start));
        let passed = self.anchors.partition_point(|&(from, _)| from < end);
        let last = match self.anchors.get(passed) {
            Some(&(from, source)) if from == end => source,
            _ => place(end, passed),
        };
        Span { start: first, end: last.max(first) }
    }

    /// The content that `span` of the source stands for.
    pub(crate) fn slice(&self, span: Span) -> &str {
        let offset = |at: u32| {
            let passed = self.anchors.partition_point(|&(_, source)| source <= at);
            let (from, source) = self.anchor_before(passed);
            (from + at.saturating_sub(source)) as usize
        };
        self.content.get(offset(span.start)..offset(span.end)).unwrap_or_default()
    }

    fn anchor_before(&self, index: usize) -> (u32, u32) {
        self.anchors[..index].last().copied().unwrap_or((0, self.start))
    }
}
