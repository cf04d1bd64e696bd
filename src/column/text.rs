//! The bytes of one string.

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
