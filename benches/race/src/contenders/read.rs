//! A loop that only loads a case's bytes, with the widest vectors that the CPU has. No kernel that
//! reads them all can be faster.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_buffer::{BooleanBuffer, Buffer};

use crate::case::Contender;
use crate::data::Batch;

/// The loop, and the bytes that it reads in a pass.
pub fn contender(batches: &[Batch]) -> (Contender, usize) {
    let of_batch = |batch: &Batch| batch.iter().flat_map(|array| buffers(array)).collect();
    let batches: Vec<Vec<Buffer>> = batches.iter().map(of_batch).collect();
    let bytes = batches.iter().flatten().map(Buffer::len).sum();
    let read = widest();
    // SAFETY: `widest` returns a function that this CPU can run.
    let call = move |buffers: &Vec<Buffer>| unsafe { read(buffers) };
    (Contender::unchecked("read", batches, call), bytes)
}

fn buffers(array: &dyn Array) -> Vec<Buffer> {
    let bytes = |bits: &BooleanBuffer| {
        bits.inner().slice_with_length(bits.offset() / 8, (bits.offset() % 8 + bits.len()).div_ceil(8))
    };
    let mut all = match array.as_boolean_opt() {
        Some(booleans) => vec![bytes(booleans.values())],
        None => array.to_data().buffers().to_vec(),
    };
    all.extend(array.nulls().filter(|nulls| nulls.null_count() > 0).map(|nulls| bytes(nulls.inner())));
    all.extend(array.as_any_dictionary_opt().map(|codes| buffers(codes.values())).unwrap_or_default());
    all
}

fn widest() -> unsafe fn(&[Buffer]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{__m128i, __m256i, __m512i};

        #[target_feature(enable = "avx512f")]
        fn avx512(buffers: &[Buffer]) {
            load_all::<__m512i>(buffers);
        }
        #[target_feature(enable = "avx2")]
        fn avx2(buffers: &[Buffer]) {
            load_all::<__m256i>(buffers);
        }
        if is_x86_feature_detected!("avx512f") {
            avx512
        } else if is_x86_feature_detected!("avx2") {
            avx2
        } else {
            load_all::<__m128i>
        }
    }
    #[cfg(target_arch = "aarch64")]
    return load_all::<std::arch::aarch64::uint8x16_t>;
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return load_all::<u64>;
}

/// Volatile loads can't be dropped and need no arithmetic to keep them alive. They are aligned, so
/// up to a vector at each end of a buffer is left out.
#[inline(always)]
fn load_all<Vector: Copy>(buffers: &[Buffer]) {
    for buffer in buffers {
        // SAFETY: this is used only with integer vectors, for which any bytes are a value.
        let (_, vectors, _) = unsafe { buffer.align_to::<Vector>() };
        for vector in vectors {
            // SAFETY: a reference is valid to read.
            unsafe { std::ptr::read_volatile(vector) };
        }
    }
}
