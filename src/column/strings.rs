//! The string layouts, a row at a time.

use super::text::Text;
use super::unaligned::read;
use super::views::Views;
use crate::call::{Call, Failed, Result, Status};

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
            Self::Spans { starts, sizes, .. } => {
                *starts = &starts[4 * rows..];
                *sizes = &sizes[4 * rows..];
            }
            Self::Views(views) => views.skip(rows),
        }
    }

    /// The string at `index`, checked. A failure names `row`.
    ///
    /// # Safety
    /// The string at `index` is live, as [`Views`] defines that.
    #[inline(always)]
    pub(super) unsafe fn get(&self, cx: &Call, name: &str, index: usize, row: usize) -> Result<Text<'a>> {
        // SAFETY: both need only that `index` is live, which the caller has promised.
        unsafe { self.find(index).ok_or_else(|| self.refuse(cx, name, index, row)) }
    }

    /// # Safety
    /// The string at `index` is live.
    #[inline(always)]
    unsafe fn find(&self, index: usize) -> Option<Text<'a>> {
        match *self {
            Self::Fixed { bytes, width } => Some(Text { padded: &bytes[index * width..], size: width }),
            Self::Offsets32 { bytes, .. } | Self::Offsets64 { bytes, .. } | Self::Spans { bytes, .. } => {
                let (start, end) = self.extent(index);
                Text::within(bytes, start, end.checked_sub(start)?)
            }
            // SAFETY: the caller has promised that `index` is live.
            Self::Views(ref views) => unsafe { views.find(index) },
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

    /// # Safety
    /// The string at `index` is live.
    #[cold]
    unsafe fn refuse(&self, cx: &Call, name: &str, index: usize, row: usize) -> Failed {
        let (start, end) = self.extent(index);
        let fail = |cause: std::fmt::Arguments| cx.fail(Status::Data, Some(row), format_args!("{name}: {cause}"));
        match self {
            // SAFETY: the caller has promised that `index` is live.
            Self::Views(views) => unsafe { views.explain(index, fail) },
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
    let width = size_of::<T>();
    let rows = offsets.len() / width - 1;
    let pairs = offsets.chunks_exact(width).zip(offsets[width..].chunks_exact(width));
    let falls = pairs.fold(false, |falls, (start, end)| falls | (read::<T>(end, 0) < read::<T>(start, 0)));
    let at = |row| usize::try_from(read::<T>(offsets, row).into()).ok();
    Some(at(0)?..at(rows)?).filter(|extent| !falls && extent.end <= bytes.len())
}
