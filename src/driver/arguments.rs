//! Feeds a function, which gives a value a row, with its arguments for one block.

use crate::call::{Call, Result};
use crate::column::{Column, Rows, Text, write};
use crate::simd::{Ones, Simd, vectorized};
use bytemuck::Pod;

/// Columns of at most 4,096 rows, with those that are live: selected, and null in none of them.
pub struct Arguments<'r, 'a> {
    columns: &'r [Column<'a>],
    live: &'r mut [u64],
}

/// It is given up to 64 checked strings of each column, those of them that are live, and their part of the output.
type Word<'w, 'a, const N: usize> = &'w mut dyn FnMut(&[Rows<'a>; N], u64, &mut [u8]);

impl<'r, 'a> Arguments<'r, 'a> {
    /// Clears the rows of `selected` where a column is null.
    ///
    /// # Safety
    /// The call selects those rows, since the view of any other may point anywhere.
    pub unsafe fn new(cx: &Call, columns: &'r [Column<'a>], selected: &'r mut [u64]) -> Result<Self> {
        for column in columns {
            column.keep_valid(cx, 0, column.rows, selected)?;
        }
        Ok(Self { columns, live: selected })
    }

    pub fn columns(&self) -> &'r [Column<'a>] {
        self.columns
    }

    pub fn has_live_rows(&self) -> bool {
        self.live.iter().any(|&word| word != 0)
    }

    /// The first `N` columns and the live rows, for a function of numbers.
    pub fn into_parts<const N: usize>(self) -> ([&'r Column<'a>; N], &'r mut [u64]) {
        (std::array::from_fn(|index| &self.columns[index]), self.live)
    }

    /// Writes `function` of the first `N` columns, which are strings, to `out` for each live row.
    #[inline(always)]
    pub fn each_row<S: Simd, T: Pod, const N: usize>(
        &self,
        s: S,
        cx: &Call,
        out: &mut [u8],
        mut function: impl FnMut([Text<'a>; N]) -> T,
    ) -> Result {
        self.each_word(s, cx, size_of::<T>(), out, &mut |rows: &[Rows; N], live, out| {
            vectorized!(s, {
                for row in Ones(live) {
                    write(out, row, function(std::array::from_fn(|index| rows[index].text(row))));
                }
            })
        })
    }

    /// The same for 64 rows at a time. A result has `width` bytes.
    pub fn each_word<S: Simd, const N: usize>(
        &self,
        s: S,
        cx: &Call,
        width: usize,
        out: &mut [u8],
        word: Word<'_, 'a, N>,
    ) -> Result {
        let mut rows = [const { Rows::new() }; N];
        vectorized!(s, {
            for (index, &live) in self.live.iter().enumerate() {
                if live == 0 {
                    continue;
                }
                for (rows, column) in rows.iter_mut().zip(&self.columns[..N]) {
                    // SAFETY: `new` was promised that the live rows are selected, and cleared those that are null.
                    unsafe { rows.load(s, cx, column, 64 * index, live) }?;
                }
                let end = out.len().min(64 * width * (index + 1));
                word(&rows, live, &mut out[64 * width * index..end]);
            }
            Ok(())
        })
    }
}
