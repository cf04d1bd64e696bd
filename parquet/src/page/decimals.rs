//! Decimals of a fixed length, which are big-endian integers in two's complement.

/// Sets `out` to the values at `indexes`, of `width` bytes each.
#[inline(always)]
pub fn decode(plain: &[u8], width: usize, indexes: impl Iterator<Item = usize>, out: &mut [i128]) {
    // A wider load has the value at its top, and a signed shift brings it down. Most decimals fit one register.
    if width <= size_of::<i64>() {
        let value = |index| i64::from_be_bytes(padded(&plain[index * width..])) >> (64 - 8 * width);
        indexes.enumerate().for_each(|(slot, index)| out[slot] = value(index).into());
    } else {
        let value = |index| i128::from_be_bytes(padded(&plain[index * width..])) >> (128 - 8 * width);
        indexes.enumerate().for_each(|(slot, index)| out[slot] = value(index));
    }
}

/// The first bytes, with zeros after them if there are too few.
#[inline(always)]
fn padded<const SIZE: usize>(bytes: &[u8]) -> [u8; SIZE] {
    #[cold]
    fn pad<const SIZE: usize>(bytes: &[u8]) -> [u8; SIZE] {
        std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
    }
    bytes.first_chunk().copied().unwrap_or_else(|| pad(bytes))
}

#[cfg(test)]
mod tests {
    #[test]
    fn signs_are_extended_at_each_width() {
        for width in 1..=16 {
            let values = [-1, i128::MIN >> (128 - 8 * width), i128::MAX >> (128 - 8 * width), 5];
            let plain: Vec<_> = values.iter().flat_map(|value| value.to_be_bytes()[16 - width..].to_vec()).collect();
            let mut out = [0; 4];
            super::decode(&plain, width, 0..4, &mut out);
            assert_eq!(out, values);
        }
    }
}
