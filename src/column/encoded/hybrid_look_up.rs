//! Looking up the codes of a hybrid page without storing them.
//!
//! The plain way decodes every code and then loads its bit from the table. Here a repeated run is one load and a fill,
//! and a run with no wanted value is passed over. Packed codes go 64 at a time from the page into vector registers, in
//! the narrowest lanes that hold them, and a table that is small enough is looked up there too, by shuffles.

use super::encoding::{Page, Position, Table};
use super::hybrid::{Content, Padded, Runs, chunks, packed_value, refuse_too_wide};
use super::wanted::Wanted;
use crate::call::{Call, Failed, Result};
use crate::column::Scratch;
use crate::column::codes::refuse_code;
use crate::simd::{Ones, Simd, Unpack, Window, bits_at, dispatch, dispatch_unpack, pack, rows_where};

/// Up to this many wanted codes of 64 are quicker to take one by one than to unpack and load for. The `pages/selected`
/// cohort set it.
const MOST_SINGLE_CODES: u32 = 12;
/// The largest table, and the largest piece of one, that any back end permutes.
const WIDEST_PIECE_BITS: usize = 1024;
const MOST_PERMUTED_BITS: usize = 16_384;

/// What a test finds among 64 packed codes. Only the bits of the wanted ones count.
struct Found {
    hits: u64,
    /// The codes that are past the table.
    outside: u64,
}

/// Everything that the loop over runs works on.
struct Scan<'s> {
    cx: &'s Call,
    page: &'s Page<'s>,
    position: &'s mut Position,
    wanted: &'s mut Wanted,
    table: &'s Table<'s>,
}

pub fn look_up(cx: &Call, page: &Page, position: &mut Position, wanted: &mut Wanted, table: &Table) -> Result {
    let width = page.width as usize;
    let reachable = (1u64 << width).min(table.entries as u64) as usize;
    let scan = Scan { cx, page, position, wanted, table };
    match (width, reachable) {
        (_, 0) => scan.by_loads(),
        (..=1, _) => scan.single_bits(reachable),
        (..=8, _) => scan.in_bytes(reachable),
        (..=16, _) if reachable <= permuted_bits(cx) => scan.by_permutes(reachable),
        _ => scan.by_loads(),
    }
}

fn permuted_bits(cx: &Call) -> usize {
    cx.backend.permuted_table_bits().min(MOST_PERMUTED_BITS)
}

impl Scan<'_> {
    /// Codes of one bit are their own answers, or the opposite: definition levels, and BOOL.
    fn single_bits(self, entries: usize) -> Result {
        let every = |truth: bool| u64::from(truth).wrapping_neg();
        let of_zero = every(self.table.bits.get(0));
        let of_one = every(entries == 2 && self.table.bits.get(1));
        let lacks_one = every(entries == 1);
        dispatch!(self.cx.without_downclocking(), |_s| self.run(
            #[inline(always)]
            |packed, _| {
                let ones = u64::from_le(bytemuck::pod_read_unaligned(&packed[..8]));
                Found { hits: ones & of_one | !ones & of_zero, outside: ones & lacks_one }
            }
        ))
    }

    /// Codes of up to 8 bits, whose table fits one register.
    fn in_bytes(self, entries: usize) -> Result {
        let width = self.page.width as usize;
        let mut words = [0; 4];
        self.table.bits.slice(0, entries).read_into(&mut words[..entries.div_ceil(64)]);
        let table: [u8; 32] = bytemuck::cast(words.map(u64::to_le));
        dispatch_unpack!(self.cx.backend, |u| {
            let s = u.simd();
            let greatest = s.splat((entries - 1) as u8);
            self.run(
                #[inline(always)]
                move |packed, _| {
                    let codes = u.unpack_u8(packed, width);
                    let outside = pack!(s, u8, |at| s.lt::<u8>(greatest, s.load::<u8>(&codes, at)));
                    Found { hits: u.look_up_u8(&table, &codes), outside }
                },
            )
        })
    }

    /// Codes of up to 16 bits, whose table fits a few registers.
    #[inline(never)]
    fn by_permutes(self, entries: usize) -> Result {
        let width = self.page.width as usize;
        let mut scratch = Scratch::<{ MOST_PERMUTED_BITS / 64 }>::new();
        let words = scratch.filled(entries.next_multiple_of(WIDEST_PIECE_BITS) / 64, 0);
        self.table.bits.slice(0, entries).read_into(&mut words[..entries.div_ceil(64)]);
        words.iter_mut().for_each(|word| *word = word.to_le());
        let table: &[u8] = bytemuck::cast_slice(words);
        dispatch_unpack!(self.cx.backend, |u| self.permute(u, table, entries, width))
    }

    #[inline(always)]
    fn permute<U: Unpack>(self, u: U, table: &[u8], entries: usize, width: usize) -> Result {
        assert!(U::PERMUTED_TABLE_BITS != 0, "the back end has permutes");
        let s = u.simd();
        let table = &table[..entries.div_ceil(8).next_multiple_of(U::PIECE_BYTES)];
        let greatest = s.splat((entries - 1) as u16);
        self.run(
            #[inline(always)]
            move |packed, wanted| {
                if wanted == 0 {
                    return Found { hits: 0, outside: 0 };
                }
                let codes = u.unpack_u16(packed, width);
                let bytes: &[u8; 128] = bytemuck::cast_ref(&codes);
                let outside = pack!(s, u16, |at| s.lt::<u16>(greatest, s.load::<u16>(bytes, at)));
                Found { hits: u.look_up_u16(table, &codes), outside }
            },
        )
    }

    /// Any codes and any table, with a load for each code.
    fn by_loads(self) -> Result {
        let width = self.page.width as usize;
        let entries = self.table.entries;
        let (table, shift) = self.table.bits.bytes();
        let greatest = u32::try_from(entries.saturating_sub(1)).unwrap_or(u32::MAX);
        dispatch!(self.cx.backend, |s| self.run(
            #[inline(always)]
            move |packed, wanted| {
                if wanted.count_ones() > MOST_SINGLE_CODES && entries != 0 && shift == 0 {
                    let codes = s.unpack_u32(packed, width);
                    let outside = rows_where!(s, |codes| s.lt::<u32>(s.splat(greatest), codes));
                    return Found { hits: bits_at(s, table, &codes), outside };
                }
                let mut found = Found { hits: 0, outside: 0 };
                for index in Ones(wanted) {
                    let code = packed_value(packed, index, width) as usize;
                    if code < entries {
                        found.hits |= u64::from(table[(code + shift) / 8] >> ((code + shift) % 8) & 1) << index;
                    } else {
                        found.outside |= 1 << index;
                    }
                }
                found
            }
        ))
    }

    /// `test` is given 64 packed codes, and a bit for each that is wanted.
    #[inline(always)]
    fn run(self, test: impl Fn(&Window, u64) -> Found) -> Result {
        let Self { cx, page, position, wanted, table } = self;
        let width = page.width as usize;
        let reachable = (1u64 << width).min(table.entries as u64);
        let padded = Padded::new(page.data);
        let mut runs = Runs::new(page, *position, wanted);
        while let Some(run) = runs.next().map_err(|damage| runs.refuse(cx, damage, wanted))? {
            match run.content {
                Content::Repeated(code) if u64::from(code) < reachable => {
                    wanted.keep_if(run.slots, table.bits.get(code as usize));
                }
                Content::Repeated(code) => {
                    if let Some(slot) = wanted.first_in(run.slots) {
                        return Err(refuse_repeated(cx, code, width, table.entries, slot));
                    }
                }
                Content::Packed { .. } if wanted.first_in(run.slots.clone()).is_none() => {}
                Content::Packed { at, skipped } => {
                    for chunk in chunks(run.slots, at, skipped, width) {
                        let packed = padded.window(chunk.at);
                        let asked = (wanted.bits(chunk.slot) & chunk.inside) << chunk.skipped;
                        let Found { hits, outside } = test(packed, asked);
                        if let Some(index) = Ones(outside & asked).next() {
                            let code = packed_value(packed, index, width);
                            return Err(refuse_code(cx, &code, table.entries, chunk.slot + index - chunk.skipped));
                        }
                        wanted.clear(chunk.slot, !hits >> chunk.skipped & chunk.inside);
                    }
                }
            }
        }
        *position = runs.position;
        Ok(())
    }
}

#[cold]
fn refuse_repeated(cx: &Call, code: u32, width: usize, entries: usize, slot: usize) -> Failed {
    match u64::from(code) >> width {
        0 => refuse_code(cx, &code, entries, slot),
        _ => refuse_too_wide(cx, code, width, slot),
    }
}
