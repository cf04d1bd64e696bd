//! The arguments that every kernel takes.

use crate::call::Result;
use crate::column::{Bits, Output};

/// What a caller asks of any kernel.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub rows: usize,
    pub negate: bool,
    /// Whether the output keeps its bits at unselected rows, and past the last row.
    pub keep_unselected: bool,
    pub selection: Option<Bits<'a>>,
    pub out: Output<'a>,
}

impl Job<'_> {
    #[inline(always)]
    pub fn negated(&self, negate: bool) -> Self {
        Self { negate: self.negate != negate, ..*self }
    }
}

/// Runs a whole kernel from within another, with words on the stack as its selection and output.
#[inline(always)]
pub fn nested(
    rows: usize,
    mut selection: Option<&mut [u64]>,
    mut out: [Option<&mut [u64]>; 2],
    kernel: impl FnOnce(&Job) -> Result,
) -> Result {
    // A job's words are little-endian. On such a host this is no work.
    let swap = |words: Option<&mut [u64]>| words.into_iter().flatten().for_each(|word| *word = word.to_le());
    swap(selection.as_deref_mut());
    let [values, validity] = &mut out;
    let result = kernel(&Job {
        rows,
        negate: false,
        keep_unselected: false,
        selection: selection.as_deref().map(|words| Bits::new(bytemuck::cast_slice(words), rows)),
        out: Output::new(values.as_deref_mut(), validity.as_deref_mut(), rows),
    });
    swap(selection);
    out.into_iter().for_each(swap);
    result
}
