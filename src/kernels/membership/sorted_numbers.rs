//! The distinct members of a set of numbers or BOOLs, in ascending order.

use crate::call::{Call, Result};
use crate::column::{Type, raw_bits};
use crate::kernels::compare::FloatOrder;

/// Collects members in any order, with repeats.
pub struct NumberCollector {
    ty: Type,
    order: FloatOrder,
    members: Vec<u128>,
}

impl NumberCollector {
    pub fn new(ty: Type, order: FloatOrder) -> Self {
        Self { ty, order, members: Vec::new() }
    }

    pub fn push(&mut self, cx: &Call, member: &[u8]) -> Result {
        let mut bits = raw_bits(member);
        if self.ty.is_float() && self.order != FloatOrder::Total {
            // These orders tell neither zeros nor NaNs apart, so one stands for all.
            match magnitude(self.ty, bits) {
                0 => bits = 0,
                magnitude if magnitude > self.ty.infinity() => bits = self.ty.sign_bit() - 1,
                _ => {}
            }
        }
        // A long column comes here only if it has at most two distinct members, as BOOLs do.
        let is_repeat = self.members.iter().take(2).any(|&member| member == bits);
        if is_repeat { Ok(()) } else { cx.push(&mut self.members, bits) }
    }

    pub fn finish(mut self, cx: &Call) -> Result<SortedNumbers> {
        let ty = self.ty;
        self.members.sort_unstable_by_key(|&bits| rank(ty, bits));
        self.members.dedup();
        SortedNumbers::of_bits(cx, ty, &self.members)
    }
}

pub struct SortedNumbers {
    width: usize,
    bytes: Vec<u8>,
}

impl SortedNumbers {
    /// The members ascend.
    pub fn of_bits(cx: &Call, ty: Type, members: &[u128]) -> Result<Self> {
        let width = ty.width().max(1);
        let low_bytes = if cfg!(target_endian = "big") { 16 - width..16 } else { 0..width };
        let mut bytes = Vec::new();
        cx.reserve(&mut bytes, width * members.len())?;
        for bits in members {
            cx.extend(&mut bytes, &bits.to_ne_bytes()[low_bytes.clone()])?;
        }
        Ok(Self { width, bytes })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.width
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.width..][..self.width]
    }
}

/// The bits of a float without its sign.
pub fn magnitude(ty: Type, bits: u128) -> u128 {
    bits & !ty.sign_bit()
}

/// An unsigned integer that orders as the number does. Floats are in their total order.
pub fn rank(ty: Type, bits: u128) -> u128 {
    if ty.is_float() && bits & ty.sign_bit() != 0 {
        ty.sign_bit() - 1 - magnitude(ty, bits)
    } else if ty.is_float() || ty.is_signed() {
        bits ^ ty.sign_bit()
    } else {
        bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    fn sorted<const N: usize>(ty: Type, order: FloatOrder, members: &[[u8; N]]) -> SortedNumbers {
        let cx = Call::new(Backend::portable());
        let mut collector = NumberCollector::new(ty, order);
        assert!(members.iter().all(|member| collector.push(&cx, member).is_ok()));
        collector.finish(&cx).ok().expect("memory")
    }

    #[test]
    fn signed_numbers_ascend() {
        let numbers = sorted(Type::I16, FloatOrder::Total, &[7, -300, 7, i16::MIN, 256].map(i16::to_ne_bytes));
        assert_eq!(numbers.bytes, [i16::MIN, -300, 7, 256].map(i16::to_ne_bytes).as_flattened());
    }

    #[test]
    fn zeros_and_nans_are_one_member_each_unless_the_order_is_total() {
        let members = [f32::NAN, -0.0, -1.0, -f32::NAN, 0.0, -2.0].map(f32::to_ne_bytes);
        assert_eq!(sorted(Type::F32, FloatOrder::Total, &members).len(), 6);
        let numbers = sorted(Type::F32, FloatOrder::Sql, &members);
        assert_eq!(numbers.bytes[..12], *[-2.0, -1.0, 0.0].map(f32::to_ne_bytes).as_flattened());
        assert_eq!(numbers.len(), 4);
    }
}
