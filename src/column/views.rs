//! 16-byte views: a 4-byte size, then up to 12 bytes inline, or a 4-byte prefix and where the string is.

use super::lane_checks::{LaneRange, end_of_span, span_limit};
use super::text::Text;
use super::unaligned::read;
use crate::simd::{Lanes, Ones, Simd, prevent_vectorization, rows_where, vectorized};
use std::fmt::Arguments;

/// The most bytes that a view holds itself. A row with more is *long*.
pub const INLINE: u32 = 12;

/// The data buffers of Arrow views.
#[derive(Clone, Copy)]
pub struct Buffers<'a> {
    pointers: &'a [u8],
    sizes: &'a [u8],
}

impl<'a> Buffers<'a> {
    /// # Safety
    /// Each of the pointers is null, or readable for its size throughout `'a`, or named by no live view.
    pub unsafe fn from_raw(pointers: &'a [u8], sizes: &'a [u8]) -> Self {
        Self { pointers, sizes }
    }

    fn count(&self) -> usize {
        self.sizes.len() / 8
    }

    /// # Safety
    /// A live view names buffer `index`.
    #[inline(always)]
    unsafe fn get(&self, index: u32) -> Option<&'a [u8]> {
        let index = Some(index as usize).filter(|&index| index < self.count())?;
        let size = isize::try_from(read::<i64>(self.sizes, index)).ok().filter(|&size| size >= 0)?;
        // SAFETY: a live view names this buffer, so `from_raw` was promised that it is null or readable for `size`.
        unsafe { follow(read(self.pointers, index), size as usize) }
    }
}

/// # Safety
/// `address` is 0, or readable for `size` bytes of one allocation throughout `'a`.
#[inline(always)]
unsafe fn follow<'a>(address: usize, size: usize) -> Option<&'a [u8]> {
    // SAFETY: `address` isn't 0, so the caller has promised that these bytes are readable.
    (address != 0).then(|| unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), size) })
}

/// A column's views. A row is *live* if the call selects it and it isn't null, and an entry of a dictionary is if a
/// live row uses it. The views of other rows may be garbage, and nothing can check a pointer, so whatever follows a
/// view is `unsafe`.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    pub(super) views: &'a [u8],
    /// `None` if the views hold pointers.
    pub(super) buffers: Option<Buffers<'a>>,
}

impl<'a> Views<'a> {
    pub fn arrow(views: &'a [u8], buffers: Buffers<'a>) -> Self {
        Self { views, buffers: Some(buffers) }
    }

    /// # Safety
    /// The pointer of each live view is null, or readable for its size throughout `'a`.
    pub unsafe fn pointers(views: &'a [u8]) -> Self {
        Self { views, buffers: None }
    }

    pub fn has_pointers(&self) -> bool {
        self.buffers.is_none()
    }

    /// The pointers to Arrow's data buffers, and their sizes.
    pub fn buffer_tables(&self) -> Option<[&'a [u8]; 2]> {
        self.buffers.map(|buffers| [buffers.pointers, buffers.sizes])
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.views
    }

    pub(super) fn skip(&mut self, rows: usize) {
        self.views = &self.views[16 * rows..];
    }

    /// The string at `index`, or `None` if its view is bad.
    ///
    /// # Safety
    /// The row at `index` is live.
    #[inline(always)]
    pub(super) unsafe fn find(&self, index: usize) -> Option<Text<'a>> {
        let view = &self.views[16 * index..];
        let [size, _, buffer, start] = read::<[u32; 4]>(view, 0);
        match &self.buffers {
            _ if size <= INLINE => Some(Text { padded: &view[4..], size: size as usize }),
            // SAFETY: this view is live, and names the buffer.
            Some(buffers) => Text::within(unsafe { buffers.get(buffer) }?, (start as i32).into(), (size as i32).into()),
            // SAFETY: this view is live and long, so `pointers` was promised that its pointer is null or readable.
            None => unsafe { follow(read(&view[8..], 0), size as usize) }.map(Text::exact),
        }
    }

    /// Sets `quarters` to the four `u32`s of each of the first `count` views, of at most 64.
    #[inline(always)]
    pub(super) fn split<S: Simd>(&self, s: S, count: usize, quarters: &mut [Lanes; 4]) {
        if count < 64 {
            for row in 0..count {
                let view = read::<[u32; 4]>(self.views, prevent_vectorization(row));
                for (lanes, quarter) in quarters.iter_mut().zip(view) {
                    lanes[row] = quarter;
                }
            }
            return;
        }
        let views = &self.views[..16 * 64];
        let stride = S::stride::<u32>();
        for at in (0..256 / stride).map(|index| index * stride) {
            for (lanes, vector) in quarters.iter_mut().zip(s.load_quarters(views, 4 * at)) {
                s.store::<u32>(vector, bytemuck::cast_mut::<_, [u8; 256]>(lanes), at);
            }
        }
    }

    /// The buffer that the view at `index` names, which is empty if there is no such buffer.
    ///
    /// # Safety
    /// The row at `index` is live and long.
    #[inline(always)]
    pub(super) unsafe fn buffer_of(&self, index: usize) -> CurrentBuffer<'a> {
        let Some(buffers) = self.buffers else { return CurrentBuffer::POINTERS };
        let [_, _, buffer, _] = read::<[u32; 4]>(self.views, index);
        // SAFETY: the view is live, and as it is long this quarter is the buffer that it names.
        CurrentBuffer::arrow(buffer, unsafe { buffers.get(buffer) }.unwrap_or_default())
    }

    /// Says why `find` refused a view.
    ///
    /// # Safety
    /// The row at `index` is live.
    pub(super) unsafe fn explain<R>(&self, index: usize, say: impl FnOnce(Arguments) -> R) -> R {
        let [size, _, buffer, start] = read::<[i32; 4]>(self.views, index);
        let Some(buffers) = &self.buffers else { return say(format_args!("the view's pointer is NULL")) };
        // SAFETY: the view is live, and `find` refuses only long ones, which name a buffer.
        match unsafe { buffers.get(buffer as u32) } {
            _ if size < 0 => say(format_args!("the view's size is {size}")),
            Some(bytes) => say(format_args!(
                "the view of size {size} at offset {start} is outside the {} bytes of buffer {buffer}",
                bytes.len()
            )),
            None if (buffer as usize) < buffers.count() => {
                say(format_args!("the view's buffer {buffer} is NULL or has a negative size"))
            }
            None => say(format_args!("the view names buffer {buffer}, but there are {}", buffers.count())),
        }
    }
}

/// The views that don't hold their whole string.
#[inline(always)]
pub fn is_long<S: Simd>(s: S, sizes: S::Vector) -> S::Mask {
    s.lt::<u32>(s.splat(INLINE), sizes)
}

/// Where the last long views of a column lay. The next mostly lie there too, and then vectors can validate them.
#[derive(Clone, Copy)]
pub(super) struct CurrentBuffer<'a> {
    pub bytes: &'a [u8],
    /// What the third quarter of a view may be.
    third_quarters: LaneRange,
    /// What [`end_of_span`] may be.
    limit: u32,
}

impl<'a> CurrentBuffer<'a> {
    /// No long view lies in it.
    pub const NONE: Self = Self { bytes: &[], third_quarters: LaneRange::new(0, 0), limit: 0 };
    /// Whatever pointer views point to. A pointer with 0 in its first four bytes may be NULL, so it counts as outside.
    const POINTERS: Self = Self { bytes: &[], third_quarters: LaneRange::new(1, u32::MAX), limit: u32::MAX };

    #[inline(always)]
    fn arrow(index: u32, bytes: &'a [u8]) -> Self {
        Self { bytes, third_quarters: LaneRange::new(index, index), limit: span_limit(bytes) }
    }

    /// The views that, if they are long, are bad or lie elsewhere.
    #[inline(always)]
    fn is_outside<S: Simd>(&self, s: S, sizes: S::Vector, third: S::Vector, fourth: S::Vector) -> S::Mask {
        let overruns = s.lt::<u32>(s.splat(self.limit), end_of_span(s, fourth, sizes));
        s.either(self.third_quarters.excludes(s, third), overruns)
    }

    /// The same for 64 views.
    #[inline(always)]
    pub fn rows_outside<S: Simd>(&self, s: S, [sizes, _, third, fourth]: &[Lanes; 4]) -> u64 {
        rows_where!(s, |sizes, third, fourth| self.is_outside(s, sizes, third, fourth))
    }
}

/// Validates a column's views a word at a time, for a caller that tests them in registers.
pub struct ViewValidator<'a> {
    views: Views<'a>,
    buffer: CurrentBuffer<'a>,
}

impl<'a> ViewValidator<'a> {
    #[inline(always)]
    pub fn new(views: Views<'a>) -> Self {
        Self { views, buffer: CurrentBuffer::NONE }
    }

    /// The 64 views from `first`.
    #[inline(always)]
    pub fn word(&self, first: usize) -> &'a [u8; 16 * 64] {
        self.views.views[16 * first..].first_chunk().expect("a whole word")
    }

    /// The views that, if they are long, need [`ViewValidator::validate`].
    #[inline(always)]
    pub fn is_outside_buffer<S: Simd>(&self, s: S, [sizes, _, third, fourth]: [S::Vector; 4]) -> S::Mask {
        self.buffer.is_outside(s, sizes, third, fourth)
    }

    /// Whether the `live` rows of the 64 from `first` are all good, wherever they lie. The next long views are then
    /// expected to lie with the last of these.
    ///
    /// # Safety
    /// Those rows are live.
    #[inline(never)]
    pub unsafe fn validate<S: Simd>(&mut self, s: S, first: usize, live: u64) -> bool {
        let mut views = self.views;
        views.skip(first);
        vectorized!(s, {
            let quarters = &mut [[0; 64]; 4];
            views.split(s, 64, quarters);
            let long = live & rows_where!(s, |sizes = quarters[0]| is_long(s, sizes));
            let mut outside = long & self.buffer.rows_outside(s, quarters);
            if outside != 0 {
                // SAFETY: the caller has promised that this row is live, and it is long.
                self.buffer = unsafe { views.buffer_of(long.ilog2() as usize) };
                outside &= self.buffer.rows_outside(s, quarters);
            }
            // SAFETY: these are some of the rows that the caller has promised are live.
            Ones(outside).all(|row| unsafe { views.find(row) }.is_some())
        })
    }
}
