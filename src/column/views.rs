//! 16-byte views: a 4-byte size, then up to 12 bytes inline, or a 4-byte prefix and where the string is.

use super::{Text, read};
use crate::simd::{Lanes, Ones, Simd, rows_where};
use std::fmt::Arguments;

pub const INLINE: u32 = 12;

/// The data buffers of Arrow views.
#[derive(Clone, Copy)]
pub struct Buffers<'a> {
    pointers: &'a [u8],
    sizes: &'a [u8],
}

impl<'a> Buffers<'a> {
    /// # Safety
    /// Each pointer that a live view names is null, or readable for its size throughout `'a`.
    pub unsafe fn from_raw(pointers: &'a [u8], sizes: &'a [u8]) -> Self {
        Self { pointers, sizes }
    }

    fn count(&self) -> usize {
        self.sizes.len() / 8
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> Option<&'a [u8]> {
        let index = Some(index as usize).filter(|&index| index < self.count())?;
        let size = isize::try_from(read::<i64>(self.sizes, index)).ok().filter(|&size| size >= 0)?;
        // SAFETY: by the promise to `from_raw`.
        unsafe { follow(read(self.pointers, index), size as usize) }
    }
}

/// `address` is 0, or readable for `size` bytes throughout `'a`.
#[inline(always)]
unsafe fn follow<'a>(address: usize, size: usize) -> Option<&'a [u8]> {
    // SAFETY: passed on from the caller.
    (address != 0).then(|| unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), size) })
}

/// The two as one buffer, if the second starts where the first ends, as strings do in an engine's arena.
#[inline(always)]
pub fn joined<'a>(first: &'a [u8], second: &'a [u8]) -> Option<&'a [u8]> {
    if first.as_ptr_range().end != second.as_ptr() {
        return None;
    }
    // SAFETY: each byte is in one of the two.
    unsafe { follow(first.as_ptr().expose_provenance(), first.len() + second.len()) }
}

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
    /// The pointer of each live view is null, or readable for its size throughout `'a`. Nothing can check
    /// that, so kernels must never ask for the string of a row that isn't live.
    pub unsafe fn pointers(views: &'a [u8]) -> Self {
        Self { views, buffers: None }
    }

    pub fn has_pointers(&self) -> bool {
        self.buffers.is_none()
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.views
    }

    pub(super) fn skip(&mut self, rows: usize) {
        self.views = &self.views[16 * rows..];
    }

    /// The string of a live row, or `None` if its view is bad.
    #[inline(always)]
    pub fn find(&self, index: usize) -> Option<Text<'a>> {
        let view = &self.views[16 * index..];
        let [size, _, buffer, start] = read::<[u32; 4]>(view, 0);
        match &self.buffers {
            _ if size <= INLINE => Some(Text { padded: &view[4..], size: size as usize }),
            Some(buffers) => Text::within(buffers.get(buffer)?, (start as i32).into(), (size as i32).into()),
            // SAFETY: by the promise to `pointers`.
            None => unsafe { follow(read(&view[8..], 0), size as usize) }.map(Text::exact),
        }
    }

    /// The string of a live pointer view that isn't inline.
    #[inline(always)]
    pub(super) fn pointed(&self, index: usize) -> &'a [u8] {
        let view: &[u8; 16] = &self.views.as_chunks().0[index];
        // SAFETY: by the promise to `pointers`, which is the only way to have no buffers.
        self.buffers
            .is_none()
            .then(|| unsafe { follow(read(&view[8..], 0), read::<u32>(view, 0) as usize) })
            .flatten()
            .unwrap_or_default()
    }

    /// The bytes of the live pointer views of `rows` as one buffer, if each string starts where the last ended, as
    /// they do in an engine's arena.
    #[inline(always)]
    pub(super) fn joined(&self, rows: u64) -> Option<&'a [u8]> {
        let start = self.pointed(Ones(rows).next()?).as_ptr().expose_provenance();
        let (views, mut end, mut gaps) = (self.views.as_chunks::<16>().0, start, 0);
        let mut append = |view: &[u8; 16]| {
            let address = read::<usize>(&view[8..], 0);
            (gaps, end) = (gaps | address ^ end, address.wrapping_add(read::<u32>(view, 0) as usize));
        };
        // A whole word needs no walk over its bits.
        if rows == !0 {
            for view in &views[..64] {
                append(view);
            }
        } else {
            for row in Ones(rows) {
                append(&views[row]);
            }
        }
        // SAFETY: with no gaps, each of these bytes is in a string that `pointers` was promised.
        (gaps == 0 && end - start < 1 << 31).then(|| unsafe { follow(start, end - start) })?
    }

    /// Sets `quarters` to `N` of the four `u32`s, from quarter `FROM` on, of each of the 64 views from `first`.
    #[inline(always)]
    pub(super) fn split<S: Simd, const FROM: usize, const N: usize>(
        &self,
        s: S,
        first: usize,
        mut quarters: [&mut Lanes; N],
    ) {
        let (views, stride) = (&self.views[16 * first..][..1024], S::stride::<u32>());
        for at in (0..256 / stride).map(|index| index * stride) {
            for (lanes, &vector) in quarters.iter_mut().zip(&s.load_quarters(views, 4 * at)[FROM..]) {
                s.store::<u32>(vector, bytemuck::cast_mut::<_, [u8; 256]>(*lanes), at);
            }
        }
    }

    /// Pointer views have one home, whatever `buffer` is.
    #[inline(always)]
    pub fn home(&self, buffer: u32) -> Home<'a> {
        Home { views: *self, buffer, bytes: self.buffers.and_then(|buffers| buffers.get(buffer)).unwrap_or_default() }
    }

    /// Says why `find` refused a view.
    pub(super) fn explain<R>(&self, index: usize, say: impl FnOnce(Arguments) -> R) -> R {
        let [size, _, buffer, start] = read::<[i32; 4]>(self.views, index);
        let Some(buffers) = &self.buffers else { return say(format_args!("the view's pointer is NULL")) };
        match buffers.get(buffer as u32) {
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

/// One buffer of Arrow views, or all that pointer views point to.
pub struct Home<'a> {
    views: Views<'a>,
    buffer: u32,
    pub(super) bytes: &'a [u8],
}

impl<'a> Home<'a> {
    /// Splits the 64 views from `first` into `quarters`, the last two only if `needs_all` or some are long, and
    /// gives the `live` ones that are long. `None` if one of those is a stranger, and then it moves to the last one's
    /// buffer.
    #[inline(always)]
    pub fn admit<S: Simd>(
        &mut self,
        s: S,
        first: usize,
        live: u64,
        needs_all: bool,
        [sizes, heads, buffers, starts]: &mut [Lanes; 4],
    ) -> Option<u64> {
        self.views.split::<S, 0, 2>(s, first, [sizes, heads]);
        let long = live & rows_where!(s, |sizes| s.lt::<u32>(s.splat(INLINE), sizes));
        if long != 0 || needs_all {
            self.views.split::<S, 2, 2>(s, first, [buffers, starts]);
            if long != 0 && long & self.strangers(s, [sizes, buffers, starts]) != 0 {
                *self = self.views.home(read::<[u32; 4]>(self.views.views, first + long.ilog2() as usize)[2]);
                return None;
            }
        }
        Some(long)
    }

    /// Those of 64 views that, if they are long, may be bad or point elsewhere.
    #[inline(always)]
    pub(super) fn strangers<S: Simd>(&self, s: S, [sizes, buffers, starts]: [&Lanes; 3]) -> u64 {
        if self.views.has_pointers() {
            // A pointer with 0 in its first half may be NULL.
            return rows_where!(s, |halves = buffers| s.eq::<u32>(halves, s.splat(0u32)));
        }
        !rows_where!(s, |sizes, buffers, starts| {
            s.but_not(s.eq::<u32>(buffers, s.splat(self.buffer)), outside(s, self.bytes, starts, sizes))
        })
    }

    /// Those of `rows` that pass `test`, of the 64 views from `first`. They are live, long and no strangers.
    /// `test` is given each string, and perhaps bytes after it.
    #[inline(always)]
    pub fn select(&self, first: usize, rows: u64, test: impl Fn(&'a [u8]) -> bool) -> u64 {
        let (views, mut passed) = (&self.views.views[16 * first..][..1024], 0);
        if self.views.has_pointers() {
            for row in Ones(rows) {
                passed |= u64::from(test(self.views.pointed(first + row))) << row;
            }
        } else {
            for row in Ones(rows) {
                passed |= u64::from(test(&self.bytes[read::<u32>(views, 4 * row + 3) as usize..])) << row;
            }
        }
        passed
    }
}

/// The spans that don't lie in the first 2 GiB of `bytes`.
#[inline(always)]
pub(super) fn outside<S: Simd>(s: S, bytes: &[u8], starts: S::Vector, sizes: S::Vector) -> S::Mask {
    let (limit, top) = (s.splat(bytes.len().min(i32::MAX as usize) as u32), s.splat(1u32 << 31));
    // A start or size with its top bit set fails by itself, and without one their sum can't wrap.
    s.lt::<u32>(limit, s.or(s.add::<u32>(starts, sizes), s.and(s.or(starts, sizes), top)))
}
