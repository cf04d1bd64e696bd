//! The string layouts, a row at a time.

use super::{Views, read};
use crate::call::{Call, Failed, Result, Status};

/// A row's bytes, and those after it in its buffer: a vector load may run on into them.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub padded: &'a [u8],
    pub size: usize,
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub fn exact(bytes: &'a [u8]) -> Self {
        Self { padded: bytes, size: bytes.len() }
    }

    /// `None` unless it lies within `buffer`.
    #[inline(always)]
    pub(super) fn within(buffer: &'a [u8], start: i64, size: i64) -> Option<Self> {
        let padded = buffer.get(usize::try_from(start).ok()?..)?;
        (size as u64 <= padded.len() as u64).then_some(Self { padded, size: size as usize })
    }

    #[inline(always)]
    pub fn bytes(&self) -> &'a [u8] {
        &self.padded[..self.size]
    }
}

#[derive(Clone, Copy)]
pub enum Strings<'a> {
    Fixed { bytes: &'a [u8], width: usize },
    Offsets32 { offsets: &'a [u8], bytes: &'a [u8] },
    Offsets64 { offsets: &'a [u8], bytes: &'a [u8] },
    Spans { starts: &'a [u8], sizes: &'a [u8], bytes: &'a [u8] },
    Views(Views<'a>),
}

impl<'a> Strings<'a> {
    pub(super) fn skip(&mut self, rows: usize) {
        match self {
            Self::Fixed { bytes, width } => *bytes = &bytes[rows * *width..],
            Self::Offsets32 { offsets, .. } => *offsets = &offsets[4 * rows..],
            Self::Offsets64 { offsets, .. } => *offsets = &offsets[8 * rows..],
            Self::Spans { starts, sizes, .. } => (*starts, *sizes) = (&starts[4 * rows..], &sizes[4 * rows..]),
            Self::Views(views) => views.skip(rows),
        }
    }

    /// The string at `index`, checked, which live row `row` uses.
    #[inline(always)]
    pub fn get(&self, cx: &Call, name: &str, index: usize, row: usize) -> Result<Text<'a>> {
        self.find(index).ok_or_else(|| self.refuse(cx, name, index, row))
    }

    #[inline(always)]
    pub(super) fn find(&self, index: usize) -> Option<Text<'a>> {
        match *self {
            Self::Fixed { bytes, width } => Some(Text { padded: &bytes[index * width..], size: width }),
            Self::Offsets32 { bytes, .. } | Self::Offsets64 { bytes, .. } | Self::Spans { bytes, .. } => {
                let (start, end) = self.extent(index);
                Text::within(bytes, start, end.checked_sub(start)?)
            }
            Self::Views(ref views) => views.find(index),
        }
    }

    /// Where offsets or a span say that a string starts and ends, unchecked.
    #[inline(always)]
    fn extent(&self, index: usize) -> (i64, i64) {
        let narrow = |bytes, index| i64::from(read::<i32>(bytes, index));
        match *self {
            Self::Offsets32 { offsets, .. } => (narrow(offsets, index), narrow(offsets, index + 1)),
            Self::Offsets64 { offsets, .. } => (read(offsets, index), read(offsets, index + 1)),
            Self::Spans { starts, sizes, .. } => (narrow(starts, index), narrow(starts, index) + narrow(sizes, index)),
            Self::Fixed { .. } | Self::Views(_) => (0, 0),
        }
    }

    #[cold]
    pub(super) fn refuse(&self, cx: &Call, name: &str, index: usize, row: usize) -> Failed {
        let (start, end) = self.extent(index);
        let fail = |cause: std::fmt::Arguments| cx.fail(Status::Data, Some(row), format_args!("{name}: {cause}"));
        match self {
            Self::Views(views) => views.explain(index, fail),
            Self::Spans { bytes, .. } => {
                fail(format_args!("the span of size {} at {start} is outside data_size {}", end - start, bytes.len()))
            }
            _ if end < start => fail(format_args!("the offsets fall from {start} to {end}")),
            Self::Offsets32 { bytes, .. } | Self::Offsets64 { bytes, .. } | Self::Fixed { bytes, .. } => {
                fail(format_args!("the offsets {start} to {end} are outside data_size {}", bytes.len()))
            }
        }
    }
}

/// The bytes of the rows that `offsets` mark out, if none falls and they all lie in `bytes`.
#[inline(always)]
pub fn ascending<T: bytemuck::Pod + Into<i64> + Ord>(offsets: &[u8], bytes: &[u8]) -> Option<std::ops::Range<usize>> {
    let (width, rows) = (size_of::<T>(), offsets.len() / size_of::<T>() - 1);
    let pairs = offsets.chunks_exact(width).zip(offsets[width..].chunks_exact(width));
    let falls = pairs.fold(false, |falls, (start, end)| falls | (read::<T>(end, 0) < read::<T>(start, 0)));
    let at = |row| usize::try_from(read::<T>(offsets, row).into()).ok();
    Some(at(0)?..at(rows)?).filter(|extent| !falls && extent.end <= bytes.len())
}
