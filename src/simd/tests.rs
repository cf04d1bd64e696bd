//! Each vector operation, on each back end that this CPU runs, against the same operation on one number at a time.

use super::lane::Class;
use super::*;
use bytemuck::{Pod, cast, cast_slice};
use std::fmt::Debug;

const ROUNDS: u64 = 40;

/// Runs `check` on each back end, with each seed.
macro_rules! on_each_backend {
    (|$s:ident, $rng:ident| $check:expr) => {
        for backend in Backend::available() {
            for seed in 0..ROUNDS {
                let $rng = &mut Rng(seed);
                with_backend!(backend, |$s| $check);
            }
        }
    };
}

struct Rng(u64);

impl Rng {
    /// SplitMix64.
    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.word() as u8)
    }

    /// A word that may be empty, sparse, dense or full.
    fn mask(&mut self) -> u64 {
        let sparse = self.word() & self.word() & self.word();
        let lone = 1 << (self.word() % 64);
        [0, lone, sparse, self.word(), !sparse, !lone, !0][self.word() as usize % 7]
    }

    /// Numbers that are often equal, or at the ends of their range, or NaN.
    fn lanes<T: Lane>(&mut self) -> [T; 64] {
        let top = 1 << (8 * T::BYTES - 1);
        std::array::from_fn(|_| {
            T::from_raw([0, 1, top - 1, top, !0, self.word(), self.word()][self.word() as usize % 7])
        })
    }
}

fn bits(test: impl Fn(usize) -> bool) -> u64 {
    (0..64).fold(0, |word, row| word | u64::from(test(row)) << row)
}

fn bit(table: &[u8], index: usize) -> bool {
    table[index / 8] >> (index % 8) & 1 == 1
}

/// The bits of the 64 lanes that `vector` gives, when it is given the byte offset of each vector.
fn stored<S: Simd, T: Lane>(s: S, vector: impl Fn(usize) -> S::Vector) -> Vec<u64> {
    let mut lanes = [T::from_raw(0); 64];
    for at in (0..64 * T::BYTES).step_by(S::stride::<T>()) {
        s.store::<T>(vector(at), bytemuck::cast_slice_mut(&mut lanes), at);
    }
    lanes.map(T::raw).into()
}

fn each<T: Lane>(lane: impl Fn(usize) -> u64) -> Vec<u64> {
    (0..64).map(|row| T::from_raw(lane(row)).raw()).collect()
}

fn check_lanes<S: Simd, T: Lane>(s: S, rng: &mut Rng) {
    let [a, b, c]: [[T; 64]; 3] = [rng.lanes(), rng.lanes(), rng.lanes()];
    let load = |lanes: &[T], at| s.load::<T>(cast_slice(lanes), at);
    let case = std::any::type_name::<(S, T)>();

    let equal = |at| s.eq::<T>(load(&a, at), load(&b, at));
    let less = |at| s.lt::<T>(load(&a, at), load(&c, at));
    let equals = bits(|row| a[row] == b[row]);
    let lesser = bits(|row| a[row] < c[row]);
    assert_eq!(s.pack::<T>(equal), equals, "eq, {case}");
    assert_eq!(s.pack::<T>(less), lesser, "lt, {case}");
    assert_eq!(s.pack::<T>(|at| s.both(equal(at), less(at))), equals & lesser, "both, {case}");
    assert_eq!(s.pack::<T>(|at| s.either(equal(at), less(at))), equals | lesser, "either, {case}");
    assert_eq!(s.pack::<T>(|at| s.but_not(equal(at), less(at))), equals & !lesser, "but_not, {case}");
    if T::CLASS == Class::Float {
        assert_eq!(s.pack::<T>(|at| s.le::<T>(load(&a, at), load(&b, at))), bits(|row| a[row] <= b[row]), "le, {case}");
    }

    let check = |name: &str, vector: &dyn Fn(usize) -> S::Vector, lane: &dyn Fn(u64, u64, u64) -> u64| {
        let expected = each::<T>(|row| lane(a[row].raw(), b[row].raw(), c[row].raw()));
        assert_eq!(stored::<S, T>(s, vector), expected, "{name}, {case}");
    };
    check("splat", &|_| s.splat(a[0]), &|_, _, _| a[0].raw());
    check("and", &|at| s.and(load(&a, at), load(&b, at)), &|a, b, _| a & b);
    check("or", &|at| s.or(load(&a, at), load(&b, at)), &|a, b, _| a | b);
    check("xor", &|at| s.xor(load(&a, at), load(&b, at)), &|a, b, _| a ^ b);
    check("or_difference", &|at| s.or_difference(load(&a, at), load(&b, at), load(&c, at)), &|a, b, c| a | (b ^ c));
    check("add", &|at| s.add::<T>(load(&a, at), load(&b, at)), &|a, b, _| a.wrapping_add(b));
    if T::BYTES == 1 {
        let zeros = s.pack::<T>(|at| s.eq::<T>(s.zero_if_either(load(&a, at), load(&b, at)), s.splat(0u8)));
        assert_eq!(zeros, bits(|row| a[row].raw() == 0 || b[row].raw() == 0), "zero_if_either, {case}");
    }
    if T::BYTES == 2 {
        check("min_u16", &|at| s.min_u16(load(&a, at), load(&b, at)), &|a, b, _| (a as u16).min(b as u16).into());
    }
    if T::BYTES >= 4 {
        check("fill_sign", &|at| s.fill_sign::<T>(load(&a, at)), &|a, _, _| (a >> (8 * T::BYTES - 1)).wrapping_neg());
        let both = [a, b].concat();
        for half in 0..2 {
            let unzipped =
                stored::<S, T>(s, |at| s.unzip::<T>(load(&both, 2 * at), load(&both, 2 * at + S::stride::<T>()))[half]);
            assert_eq!(unzipped, each::<T>(|row| both[2 * row + half].raw()), "unzip, {case}");
        }
    }
}

#[test]
fn operations_on_lanes() {
    fn check<S: Simd>(s: S, rng: &mut Rng) {
        let signed = [check_lanes::<S, i8>, check_lanes::<S, i16>, check_lanes::<S, i32>, check_lanes::<S, i64>];
        let unsigned = [check_lanes::<S, u8>, check_lanes::<S, u16>, check_lanes::<S, u32>, check_lanes::<S, u64>];
        let floats = [check_lanes::<S, f32>, check_lanes::<S, f64>];
        signed.into_iter().chain(unsigned).chain(floats).for_each(|check| check(s, rng));
    }
    on_each_backend!(|s, rng| check(s, rng));
}

#[test]
fn quarters_sort_keys_and_few_bytes() {
    fn check<S: Simd>(s: S, rng: &mut Rng) {
        let views: [[u32; 4]; 64] = cast(rng.bytes::<1024>());
        for quarter in 0..4 {
            let loaded = stored::<S, u32>(s, |at| s.load_quarters(cast_slice(&views), 4 * at)[quarter]);
            assert_eq!(loaded, views.map(|view| u64::from(view[quarter])));
        }
        let heads: [u32; 64] = cast(rng.bytes::<256>());
        let sizes: [u32; 64] = rng.lanes::<u32>().map(|size| if size % 3 == 0 { size } else { size % 6 });
        let load = |lanes: &[u32], at| s.load::<u32>(cast_slice(lanes), at);
        let key = |row: usize| heads[row].swap_bytes() & !u32::MAX.unbounded_shr(8 * sizes[row].min(4));
        let keys = stored::<S, u32>(s, |at| s.sort_key(load(&heads, at), load(&sizes, at)));
        assert_eq!(keys, each::<u32>(|row| key(row).into()), "sort_key");

        let bytes = rng.bytes::<64>().map(|byte| byte & 0xa1);
        for size in 0..=64 {
            let test = ByteTest { value: bytes[size % 64], ignore: [0, 0x20][size % 2] };
            let expected = bits(|at| at < size && bytes[at] | test.ignore == test.value);
            assert_eq!(s.test_few(&bytes[..size], test), expected, "{size} bytes");
            assert!(size > 16 || has_byte(&bytes[..size], test.value) == bytes[..size].contains(&test.value));
        }
        let words: [u64; 64] = std::array::from_fn(|_| rng.mask());
        assert_eq!(nonzero_words(s, &words), bits(|index| words[index] != 0));
    }
    on_each_backend!(|s, rng| check(s, rng));
}

#[test]
fn look_ups() {
    fn check<S: Simd>(s: S, rng: &mut Rng) {
        let table = rng.bytes::<300>();
        let indices: Lanes = cast(rng.bytes::<256>());
        let small = table.first_chunk().unwrap();
        assert_eq!(s.look_up(small, &indices), bits(|row| bit(small, indices[row] as usize % 256)));
        let set: [[u8; 16]; 2] = cast(*small);
        let bytes = rng.bytes();
        let has = |byte: usize| bit(&[set[byte / 128][byte % 16]], byte / 16 % 8);
        assert_eq!(s.in_set(&set, &bytes), bits(|row| has(bytes[row].into())));
        let mut looked_up = bytes.map(|byte| set[0][usize::from(byte % 16)] & set[1][usize::from(byte / 16)]);
        let expected = looked_up;
        looked_up.iter_mut().take(8).for_each(|byte| *byte = !*byte);
        s.store::<u8>(s.by_nibbles(&set, s.load::<u8>(&bytes, 0)), &mut looked_up, 0);
        assert_eq!(looked_up, expected);
        for size in [1, 3, 4, 32, 128, 300] {
            let indices = indices.map(|index| index % (8 * size as u32));
            assert_eq!(
                bits_at(s, &table[..size], &indices),
                bits(|row| bit(&table, indices[row] as usize)),
                "{size} bytes"
            );
        }
        let words: [u32; 75] = cast(table);
        let indices = indices.map(|index| index % S::PICKS_AMONG as u32);
        let picked = stored::<S, u32>(s, |at| s.pick(&table, s.load::<u32>(cast_slice(&indices), at)));
        assert_eq!(picked, indices.map(|index| u64::from(words[index as usize])));
    }
    on_each_backend!(|s, rng| check(s, rng));
}

#[test]
fn compressing_and_expanding() {
    fn check_width<S: Simd, const WIDTH: usize>(s: S, rng: &mut Rng) {
        let rows: [[u8; WIDTH]; 64] = std::array::from_fn(|_| rng.bytes());
        let mask = rng.mask();
        let mut kept = [[0; WIDTH]; 64];
        s.compress::<WIDTH>(rows.as_flattened(), mask, kept.as_flattened_mut());
        assert!(Ones(mask).zip(kept).all(|(row, kept)| kept == rows[row]), "{WIDTH} bytes by {mask:#x}");
        let spread = s.expand(&kept, mask);
        assert!(Ones(mask).all(|row| spread[row] == rows[row]), "{WIDTH} bytes by {mask:#x}");
    }
    fn check<S: Simd>(s: S, rng: &mut Rng) {
        let widths =
            [check_width::<S, 1>, check_width::<S, 2>, check_width::<S, 4>, check_width::<S, 8>, check_width::<S, 16>];
        widths.into_iter().for_each(|check| check(s, rng));
        let word = rng.word();
        let mask = rng.mask();
        let places: Vec<_> = (0..64).filter(|row| mask >> row & 1 == 1).collect();
        let kept = bits(|slot| places.get(slot).is_some_and(|row| word >> row & 1 == 1));
        assert_eq!(s.compress_bits(word, mask), kept);
        assert_eq!(s.expand_bits(kept | rng.word() & !low_bits(places.len()), mask), word & mask);
    }
    on_each_backend!(|s, rng| check(s, rng));
}

#[test]
fn unpacking() {
    fn equal<T: Pod + Into<u32> + Debug>(found: [T; 64], expected: &Lanes, width: usize) {
        assert_eq!(&found.map(T::into), expected, "{width} bits to {} bytes", size_of::<T>());
    }
    fn check<U: Unpack>(u: U, rng: &mut Rng) {
        let packed: Window = rng.bytes();
        for width in 1..=32 {
            let codes = lanes!(|row| bits(|place| place < width && bit(&packed, row * width + place)) as u32);
            equal(u.unpack_u32(&packed, width), &codes, width);
            if width <= 16 {
                equal(u.unpack_u16(&packed, width), &codes, width);
            }
            if width <= 8 {
                equal(u.unpack_u8(&packed, width), &codes, width);
            }
        }
        let table = rng.bytes();
        let codes = rng.bytes();
        assert_eq!(u.look_up_u8(&table, &codes), bits(|row| bit(&table, codes[row].into())));
        for pieces in [1, 2, 3, 16] {
            let table = &rng.bytes::<2048>()[..pieces * U::PIECE_BYTES];
            let codes: [u16; 64] = std::array::from_fn(|_| (rng.word() as usize % (8 * table.len())) as u16);
            assert_eq!(u.look_up_u16(table, &codes), bits(|row| bit(table, codes[row].into())));
        }
    }
    on_each_backend!(|u, rng| check(u, rng));
    #[cfg(target_arch = "x86_64")]
    for vbmi in Backend::available().filter_map(Backend::vbmi) {
        (0..ROUNDS).for_each(|seed| check(vbmi, &mut Rng(seed)));
    }
}
