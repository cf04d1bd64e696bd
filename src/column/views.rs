//! 16-byte views: a 4-byte size, then up to 12 bytes inline, or a 4-byte prefix and where the string is.

use super::{Text, read};
use crate::simd::Ones;
use std::fmt::Arguments;

pub(super) const INLINE: u32 = 12;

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

    #[inline(always)]
    pub(super) fn find(&self, index: usize) -> Option<Text<'a>> {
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
        let (mut end, mut gaps) = (start, 0);
        for row in Ones(rows) {
            let view: &[u8; 16] = &self.views.as_chunks().0[row];
            let address = read::<usize>(&view[8..], 0);
            (gaps, end) = (gaps | address ^ end, address.wrapping_add(read::<u32>(view, 0) as usize));
        }
        // SAFETY: with no gaps, each of these bytes is in a string that `pointers` was promised.
        (gaps == 0 && end - start < 1 << 31).then(|| unsafe { follow(start, end - start) })?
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
