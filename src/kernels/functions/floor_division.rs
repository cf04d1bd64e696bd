//! Dividing 64-bit times by a constant, rounding down.
//!
//! No vector divides integers. But a shift takes out the divisor's powers of two, and what is left of any likely time
//! is a whole number that a double holds with bits to spare. Its product with the reciprocal then rounds to the right
//! quotient.

/// Between 2^52 and 2^53 doubles are the whole numbers, so adding this rounds one, and leaves it in the low bits. AVX2
/// has no instruction that converts 64-bit integers.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The error of a product is then at most half the gap between a quotient and the nearest tie.
const QUICK_BITS: u32 = 50;

/// Exact for a magnitude below 2^51.
#[inline(always)]
pub fn small_to_float(value: i64) -> f64 {
    f64::from_bits(ROUNDER.to_bits().wrapping_add_signed(value)) - ROUNDER
}

/// Not 0 unless `value` is from `-2^bits` up to, but not including, `2^bits`.
#[inline(always)]
pub fn excess(value: i64, bits: u32) -> u64 {
    value.wrapping_add(1 << bits) as u64 >> (bits + 1)
}

#[derive(Clone, Copy)]
pub struct FloorDivision {
    pub divisor: i64,
    shift: u32,
    /// Taking this off turns rounding to the nearest into rounding down.
    half: i64,
    reciprocal: f64,
}

impl FloorDivision {
    /// The divisor is positive, and its odd part is below 2^40.
    pub fn new(divisor: i64) -> Self {
        let shift = divisor.trailing_zeros();
        let odd = divisor >> shift;
        Self { divisor, shift, half: odd / 2, reciprocal: 1.0 / odd as f64 }
    }

    /// The quotient, and error bits. It is right if they are 0.
    #[inline(always)]
    pub fn quick(self, value: i64) -> (i64, u64) {
        let reduced = (value >> self.shift).wrapping_sub(self.half);
        let rounded = small_to_float(reduced) * self.reciprocal + ROUNDER;
        (rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64, excess(reduced, QUICK_BITS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_quotient_is_right_around_every_step_unless_it_has_error_bits() {
        for divisor in [1, 60, 1000, 86_400, 86_400_000, 86_400_000_000, 86_400_000_000_000] {
            let division = FloorDivision::new(divisor);
            let mut trusted = 0;
            for magnitude in (0..63).flat_map(|bits| [1i64 << bits, i64::MAX >> bits]) {
                let step = magnitude / divisor * divisor;
                for value in [step - 1, step, step.saturating_add(1), -step - 1, -step, 1 - step, magnitude] {
                    let (quotient, error_bits) = division.quick(value);
                    assert!(error_bits != 0 || quotient == value.div_euclid(divisor), "{value} / {divisor}");
                    assert!(error_bits == 0 || value.unsigned_abs() > 1 << 49, "{value} / {divisor}");
                    trusted += usize::from(error_bits == 0);
                }
            }
            assert!(trusted > 600);
        }
    }
}
