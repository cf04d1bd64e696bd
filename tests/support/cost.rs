//! Compiling under the allocator's meter, against the bound that the docs state.

use std::ptr;

use bitsieve::*;

use super::allocator::{Limit, Usage, metered};
use super::column::{Column, Layout};
use super::rng::Rng;
use super::value::{Type, Value};

/// Of memory, for each byte of input.
const BYTES_A_BYTE: usize = 64;
/// What a set may take beyond that.
pub const SET_CONSTANT: usize = 64 << 10;
/// What a pattern or list may take beyond that, but for the next two.
pub const PATTERN_CONSTANT: usize = 1 << 20;
/// The table of a list's needles.
pub const NEEDLE_TABLE: usize = 16 << 20;
/// Each of a list's patterns that has a wildcard inside.
pub const WILDCARD_PATTERN: usize = 1 << 10;
/// One regular expression.
pub const REGEX_CONSTANT: usize = 128 << 20;
/// A list of them.
pub const REGEX_LIST_CONSTANT: usize = 384 << 20;

/// Compiles something, frees it, and gives the status. It allocates nothing of its own.
pub struct Compilation<'a> {
    /// The bytes of its input, where each member counts at least one.
    pub size: usize,
    pub run: Box<dyn Fn() -> bsv_status + 'a>,
}

impl Compilation<'_> {
    pub fn set(ty: Type, members: &[Value]) -> Self {
        let layout = if ty == Type::Bytes { Layout::Offsets32 } else { Layout::Flat };
        let column = Column::of(&mut Rng::seeded(0), ty, layout, members);
        // SAFETY: the closure owns the column, and the set is NULL or its own.
        let run = Box::new(move || unsafe {
            let (column, mut set) = (&column, ptr::null_mut());
            let status = bsv_set_new(&column.raw, BSV_FLOAT_SQL, &mut set, ptr::null_mut());
            bsv_set_free(set);
            status
        });
        let size_of = |member: &Value| member.bytes().map_or_else(|| ty.size(), <[u8]>::len).max(1);
        Self { size: members.iter().map(size_of).sum(), run }
    }

    pub fn string_set(texts: &[impl AsRef<[u8]>]) -> Self {
        Self::set(Type::Bytes, &texts.iter().map(Value::text).collect::<Vec<_>>())
    }

    pub fn pattern(kind: u32, text: impl Into<Vec<u8>>, flags: u32) -> Self {
        let text = text.into();
        let size = text.len().max(1);
        // SAFETY: the closure owns the text, and the pattern is NULL or its own.
        let run = Box::new(move || unsafe {
            let mut pattern = ptr::null_mut();
            let status =
                bsv_pattern_new(kind, text.as_ptr().cast(), text.len(), 0, flags, &mut pattern, ptr::null_mut());
            bsv_pattern_free(pattern);
            status
        });
        Self { size, run }
    }

    pub fn list(kind: u32, texts: impl IntoIterator<Item = impl AsRef<[u8]>>, flags: u32) -> Self {
        let mut bytes = Vec::<u8>::new();
        let mut offsets = vec![0i32];
        let mut size = 0;
        for text in texts {
            bytes.extend(text.as_ref());
            offsets.push(bytes.len().try_into().expect("under 2 GiB"));
            size += text.as_ref().len().max(1);
        }
        // SAFETY: the closure owns the bytes and their offsets, and the pattern is NULL or its own.
        let run = Box::new(move || unsafe {
            let texts = bsv_column {
                r#type: BSV_TYPE_BYTES,
                layout: BSV_LAYOUT_OFFSETS32,
                length: offsets.len() - 1,
                data: bytes.as_ptr().cast(),
                data_size: bytes.len(),
                values: offsets.as_ptr().cast(),
                ..Default::default()
            };
            let mut pattern = ptr::null_mut();
            let status = bsv_pattern_any_new(kind, &texts, 0, flags, &mut pattern, ptr::null_mut());
            bsv_pattern_free(pattern);
            status
        });
        Self { size, run }
    }

    /// Gives it no more memory than the bound, and checks that it leaks none.
    #[track_caller]
    pub fn within_bound(&self, what: &str, constant: usize) -> (bsv_status, Usage) {
        let bound = BYTES_A_BYTE * self.size + constant;
        let (status, usage) = metered(Limit::Bytes(bound), &self.run);
        let size = self.size;
        assert!(usage.refusals == 0, "{what}: {size} bytes need over {bound}: {usage:?}");
        assert!(usage.held == 0, "{what}: a leak: {usage:?}");
        (status, usage)
    }

    /// Memory that is freed and taken again counts too, a few times over, which catches a loop that retries or copies
    /// too often.
    #[track_caller]
    pub fn succeeds_within_bound(&self, what: &str, constant: usize) -> Usage {
        let (status, usage) = self.within_bound(what, constant);
        assert_eq!(status, BSV_OK, "{what}");
        let size = self.size;
        let is_thrifty = usage.allocated <= 8 * (BYTES_A_BYTE * size + constant) && usage.allocations <= 8 * size + 500;
        assert!(is_thrifty, "{what}: {size} bytes: {usage:?}");
        usage
    }
}
