//! The usual way to pack comparisons into a bitmap, left to the compiler to vectorise.
#![no_std]

macro_rules! shift_and_or {
    ($name:ident, $number:ty, $at_least:expr) => {
        /// `>=` for `count` words of rows. Unless it is a `pair`, `rhs` is a constant at index 0.
        #[unsafe(no_mangle)]
        pub extern "C" fn $name(
            lhs: &Column<$number>,
            rhs: &Column<$number>,
            pair: bool,
            words: &mut Words,
            count: usize,
        ) {
            let constant = rhs[0][0];
            let blocks = words.iter_mut().zip(lhs).zip(rhs).take(count);
            if pair {
                blocks.for_each(|((word, lhs), rhs)| *word = pack(|row| $at_least(lhs[row], rhs[row])));
            } else {
                blocks.for_each(|((word, lhs), _)| *word = pack(|row| $at_least(lhs[row], constant)));
            }
        }
    };
}

const MOST_WORDS: usize = 128;
type Column<T> = [[T; 64]; MOST_WORDS];
type Words = [u64; MOST_WORDS];

#[inline(always)]
fn pack(test: impl Fn(usize) -> bool) -> u64 {
    (0..64).fold(0, |word, row| word | u64::from(test(row)) << row)
}

shift_and_or!(shift_and_or_u8, u8, |lhs, rhs| lhs >= rhs);
shift_and_or!(shift_and_or_i64, i64, |lhs, rhs| lhs >= rhs);
shift_and_or!(shift_and_or_u64, u64, |lhs, rhs| lhs >= rhs);
shift_and_or!(shift_and_or_f64, f64, |lhs: f64, rhs| lhs.total_cmp(&rhs).is_ge());
