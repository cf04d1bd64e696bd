//! Numbers in byte slices of any alignment.

use bytemuck::Pod;

/// Item `index` of an unaligned array.
#[inline(always)]
pub fn read<T: Pod>(bytes: &[u8], index: usize) -> T {
    bytemuck::pod_read_unaligned(&bytes[index * size_of::<T>()..][..size_of::<T>()])
}

#[inline(always)]
pub fn write<T: Pod>(bytes: &mut [u8], index: usize, value: T) {
    bytes[index * size_of::<T>()..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
}

/// The bits of a number of any width, extended with zeros.
#[inline(always)]
pub fn raw_bits(number: &[u8]) -> u128 {
    match number.len() {
        1 => number[0].into(),
        2 => read::<u16>(number, 0).into(),
        4 => read::<u32>(number, 0).into(),
        8 => read::<u64>(number, 0).into(),
        _ => read(number, 0),
    }
}
