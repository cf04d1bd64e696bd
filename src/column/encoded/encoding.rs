//! What a layout supplies in order to be read.

use super::wanted::{MOST_ROWS, Wanted};
use crate::call::{Call, Result};
use crate::column::codes::refuse_code;
use crate::column::{Bits, Column, DataType, Scratch, Values, read};

/// An encoded column, as its caller describes it. Nothing in `data` is trusted.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// The argument that it came as, for messages.
    pub name: &'static str,
    /// That of what is stored: values, dictionary codes or run ends.
    pub data_type: DataType,
    pub rows: usize,
    pub validity: Option<Bits<'a>>,
    pub data: &'a [u8],
    pub width: u32,
    /// The stored values to pass over.
    pub offset: usize,
}

/// A place in a page from which an encoding can resume. The start of the page is all zeros.
#[derive(Clone, Copy, Default)]
pub struct Position {
    /// A byte of the page, or whatever else the encoding counts.
    pub at: usize,
    /// The stored values before that place.
    pub value: usize,
    /// For delta-encoded lengths: the byte of the block that holds the next delta, and the length that it is added to.
    pub block: u32,
    pub length: u32,
}

impl Position {
    #[inline(always)]
    pub fn new(at: usize, value: usize) -> Self {
        Self { at, value, block: 0, length: 0 }
    }
}

/// Room for decoded values, side by side. Any of it may be overwritten.
pub struct Slots<'s> {
    /// Numbers or codes in the host's byte order, or the `i32` starts of strings in the page.
    pub values: &'s mut [u8],
    /// The `i32` sizes of strings. It is empty for other types.
    pub sizes: &'s mut [u8],
    /// The bytes of each of `values`.
    pub width: usize,
}

impl Slots<'_> {
    /// The room that is left after `count` values.
    pub fn after(&mut self, count: usize) -> Slots<'_> {
        let sizes = self.sizes.get_mut(4 * count..).unwrap_or_default();
        Slots { values: &mut self.values[self.width * count..], sizes, width: self.width }
    }
}

/// A way of storing values. Only [`Encoding::check`] and [`Encoding::decode`] are required.
///
/// The methods that read are given a `position` at or before the first wanted value, and may move it as far as just
/// past the last. At least one value is wanted. They report bad data with [`Wanted::refuse`].
pub trait Encoding: Sync {
    /// Refuses the types, widths and dictionaries that the layout doesn't take.
    fn check(&self, cx: &Call, page: &Page, dictionary: Option<&Column>) -> Result;

    /// Writes the wanted values to the front of `out`, which has room for them. BOOL is never decoded: it is
    /// [looked up](Encoding::look_up) as the codes 0 and 1.
    fn decode(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &Wanted, out: Slots) -> Result;

    /// Clears the wanted values that, as codes, have a clear bit in `table`.
    fn look_up(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &mut Wanted, table: &Table) -> Result {
        look_up_decoded(self, cx, page, position, wanted, table)
    }

    /// Whether a null row has a stored value too.
    fn stores_nulls(&self) -> bool {
        false
    }

    /// Whether the dictionary holds a row for each run, and so belongs to this page alone.
    fn has_entry_for_each_run(&self) -> bool {
        false
    }

    /// A bound that all of the page's numbers are below, if they are `u32`s and it has one.
    fn bound(&self, _page: &Page) -> Option<u64> {
        None
    }

    /// The values, if they happen to lie as those of a plain column do.
    fn in_place<'a>(&self, _page: &Page<'a>) -> Option<Values<'a>> {
        None
    }
}

/// A bit for each entry of a dictionary.
pub struct Table<'t> {
    pub bits: Bits<'t>,
    pub entries: usize,
}

impl Table<'_> {
    /// The bit of the `code` that the wanted value in `slot` has.
    #[inline(always)]
    pub fn get(&self, cx: &Call, code: usize, slot: usize) -> Result<bool> {
        if code < self.entries { Ok(self.bits.get(code)) } else { Err(refuse_code(cx, &code, self.entries, slot)) }
    }
}

/// The plain way to look codes up: decode them, and then take each one's bit.
#[inline(never)]
pub fn look_up_decoded(
    encoding: &(impl Encoding + ?Sized),
    cx: &Call,
    page: &Page,
    position: &mut Position,
    wanted: &mut Wanted,
    table: &Table,
) -> Result {
    let mut scratch = Scratch::<{ MOST_ROWS / 2 }>::new();
    let codes = scratch.bytes(4 * wanted.count());
    encoding.decode(cx, page, position, wanted, Slots { values: codes, sizes: &mut [], width: 4 })?;
    for (index, slot) in wanted.clone().slots().enumerate() {
        let passes = table.get(cx, read::<u32>(codes, index) as usize, slot)?;
        wanted.clear(slot, u64::from(!passes));
    }
    Ok(())
}
