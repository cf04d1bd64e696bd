//! Parquet's encodings, written and read a bit at a time as its specification gives them.

use super::rng::Rng;
use super::value::{Type, Value};

pub fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

/// `values` of `width` bits each, from the least significant bit on.
pub fn bit_packed(values: &[u32], width: usize) -> Vec<u8> {
    let mut bytes = vec![0; (values.len() * width).div_ceil(8)];
    for (index, value) in values.iter().enumerate() {
        for bit in (0..width).filter(|bit| value >> bit & 1 == 1) {
            bytes[(index * width + bit) / 8] |= 1 << ((index * width + bit) % 8);
        }
    }
    bytes
}

pub fn repeated_run(value: u32, count: usize, width: usize) -> Vec<u8> {
    [&varint(2 * count as u64), &value.to_le_bytes()[..width.div_ceil(8)]].concat()
}

/// It ends with its last value, even in the middle of a group.
pub fn packed_run(values: &[u32], width: usize) -> Vec<u8> {
    [varint(2 * values.len().div_ceil(8) as u64 + 1), bit_packed(values, width)].concat()
}

/// A random number of `width` bits.
pub fn any_value(rng: &mut Rng, width: usize) -> u32 {
    (rng.word() & !(!0 << width)) as u32
}

/// `values` in the RLE and bit-packing hybrid, cut into runs as one writer or another might.
pub fn hybrid(rng: &mut Rng, mut values: &[u32], width: usize) -> Vec<u8> {
    let least_repeats = rng.pick(&[8, 8, 1, 3, usize::MAX]);
    let most_groups = rng.pick(&[63, 32, 1, 9, 5000]);
    let padding = rng.pick(&[8, 1, 256]);
    let rng = &mut rng.fork();
    let repeats = |values: &[u32], most| values.iter().take(most).take_while(|&&value| value == values[0]).count();
    let starts_repeats =
        |values: &[u32]| least_repeats <= values.len() && repeats(values, least_repeats) == least_repeats;
    let mut page = Vec::new();
    while !values.is_empty() {
        if rng.one_in(200) {
            page.extend(if rng.one_in(2) { repeated_run(0, 0, width) } else { packed_run(&[], width) });
        }
        let count;
        if starts_repeats(values) {
            count = repeats(values, usize::MAX);
            page.extend(repeated_run(values[0], count, width));
        } else {
            let ends_run = |&groups: &usize| 8 * groups >= values.len() || starts_repeats(&values[8 * groups..]);
            count = values.len().min(8 * (1..most_groups).find(ends_run).unwrap_or(most_groups));
            let padded = if count == values.len() { count.next_multiple_of(padding) } else { count };
            let filler = (count..padded).map(|_| any_value(rng, width));
            page.extend(packed_run(&values[..count].iter().copied().chain(filler).collect::<Vec<_>>(), width));
        }
        values = &values[count..];
    }
    page
}

/// The first `most` values of a hybrid page, or as many as come before it ends or goes wrong.
pub fn decode_hybrid(page: &[u8], width: usize, most: usize) -> Vec<u32> {
    if page.is_empty() && width == 0 {
        return vec![0; most];
    }
    let mut values = Vec::new();
    let mut rest = page;
    while let Some(last) = rest.iter().take(5).position(|&byte| byte < 0x80) {
        let header = rest[..=last].iter().rev().fold(0u64, |number, byte| number << 7 | u64::from(byte & 0x7f));
        rest = &rest[last + 1..];
        let is_packed = header % 2 == 1;
        let size = if is_packed { header / 2 * width as u64 } else { width.div_ceil(8) as u64 };
        let bits = |first: usize, count: usize| {
            (0..count).try_fold(0, |value, bit| {
                Some(value | u32::from(rest.get((first + bit) / 8)? >> ((first + bit) % 8) & 1) << bit)
            })
        };
        let value =
            |index: u64| if is_packed { bits(index as usize * width, width) } else { bits(0, 8 * size as usize) };
        if header > u32::MAX.into() {
            break;
        }
        let count = if is_packed { header / 2 * 8 } else { header / 2 };
        values.extend((0..count).take(most - values.len()).map_while(value));
        let Some(after) = usize::try_from(size).ok().and_then(|size| rest.get(size..)) else { break };
        rest = after;
    }
    values
}

/// `values`, none of them null, in the PLAIN encoding. `width` is that of a FIXED_LEN_BYTE_ARRAY, or 0.
pub fn plain(ty: Type, values: &[Value], width: usize) -> Vec<u8> {
    if ty == Type::Bool {
        return bit_packed(&values.iter().map(|value| u32::from(value.truth() == Some(true))).collect::<Vec<_>>(), 1);
    }
    let mut page = Vec::new();
    for value in values {
        match value {
            Value::Text(bytes) if width == 0 => {
                page.extend((bytes.len() as u32).to_le_bytes().iter().chain(bytes.iter()))
            }
            Value::Text(bytes) => page.extend(bytes.iter()),
            Value::Bits(bits) if ty == Type::I128 => page.extend(&bits.to_be_bytes()[16 - width..]),
            Value::Bits(bits) => page.extend(&bits.to_le_bytes()[..ty.size()]),
            Value::Null => panic!("a null is not stored"),
        }
    }
    page
}

/// The values of a PLAIN page, as far as it is sound.
pub fn decode_plain(ty: Type, mut page: &[u8], width: usize) -> Vec<Value> {
    let number = |bytes: &mut dyn Iterator<Item = &u8>, start| {
        bytes.fold(start, |bits: u128, &byte| bits << 8 | u128::from(byte))
    };
    match ty {
        Type::Bool => (0..8 * page.len()).map(|bit| Value::Bits((page[bit / 8] >> (bit % 8) & 1).into())).collect(),
        Type::Bytes if width == 0 => std::iter::from_fn(|| {
            let (length, rest) = page.split_first_chunk()?;
            let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            page = rest;
            Some(Value::text(text))
        })
        .collect(),
        Type::Bytes => page.chunks_exact(width).map(Value::text).collect(),
        Type::I128 => {
            let sign = |bytes: &[u8]| if bytes[0] < 0x80 { 0 } else { u128::MAX };
            page.chunks_exact(width).map(|bytes| Value::Bits(number(&mut bytes.iter(), sign(bytes)))).collect()
        }
        _ => page.chunks_exact(ty.size()).map(|bytes| Value::Bits(number(&mut bytes.iter().rev(), 0))).collect(),
    }
}

/// `numbers` in DELTA_BINARY_PACKED, in blocks of `miniblocks` times `size`, with garbage wherever it is allowed.
pub fn delta_packed(rng: &mut Rng, numbers: &[i32], miniblocks: usize, size: usize) -> Vec<u8> {
    let zigzag = |number: i32| u64::from((number << 1 ^ number >> 31) as u32);
    let first = numbers.first().copied().unwrap_or(0);
    let header = [(miniblocks * size) as u64, miniblocks as u64, numbers.len() as u64, zigzag(first)];
    let mut page: Vec<u8> = header.into_iter().flat_map(varint).collect();
    let deltas: Vec<_> = numbers.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])).collect();
    let most_spare_bits = rng.pick(&[0, 0, 2, 32]);
    let rng = &mut rng.fork();
    for block in deltas.chunks(miniblocks * size) {
        let least = *block.iter().min().expect("a delta");
        page.extend(varint(zigzag(least)));
        let widths = page.len();
        page.extend((0..miniblocks).map(|_| rng.word() as u8));
        for (index, miniblock) in block.chunks(size).enumerate() {
            let mut values: Vec<_> = miniblock.iter().map(|delta| delta.wrapping_sub(least) as u32).collect();
            let needed = 32 - values.iter().max().expect("a delta").leading_zeros() as usize;
            let width = (needed + rng.between(0, most_spare_bits)).min(32);
            values.resize_with(size, || any_value(rng, width));
            page[widths + index] = width as u8;
            page.extend(bit_packed(&values, width));
        }
    }
    page
}

/// `values`, none of them null, in DELTA_LENGTH_BYTE_ARRAY, in blocks as one writer or another might have them.
pub fn delta_length(rng: &mut Rng, values: &[Value]) -> Vec<u8> {
    let texts: Vec<_> = values.iter().map(|value| value.bytes().expect("a string")).collect();
    let lengths: Vec<_> = texts.iter().map(|text| text.len() as i32).collect();
    let (miniblocks, size) = rng.pick(&[(4, 32), (4, 64), (8, 256), (1, 8), (3, 40)]);
    [delta_packed(rng, &lengths, miniblocks, size), texts.concat()].concat()
}

fn take_varint(rest: &mut &[u8]) -> Option<u64> {
    let last = rest.iter().take(10).position(|&byte| byte < 0x80)?;
    let number = rest[..=last].iter().rev().fold(0u128, |number, byte| number << 7 | u128::from(byte & 0x7f));
    *rest = &rest[last + 1..];
    number.try_into().ok()
}

/// The first `most` strings of a DELTA_LENGTH_BYTE_ARRAY page, as far as it is sound. `None` if its lengths have no end.
pub fn decode_delta_length(mut page: &[u8], most: usize) -> Option<Vec<Value>> {
    let rest = &mut page;
    let signed = |number: u64| if number.is_multiple_of(2) { number / 2 } else { !(number / 2) } as i32;
    let (values, miniblocks, count) = (take_varint(rest)?, take_varint(rest)?, take_varint(rest)?);
    let mut lengths = vec![signed(take_varint(rest)?)];
    if !(1..=4096).contains(&miniblocks) || !(1..1 << 31).contains(&values) || values % (8 * miniblocks) != 0 {
        return None;
    }
    let size = values / miniblocks;
    let mut passed = 1;
    while passed < count {
        let least = signed(take_varint(rest)?);
        for &width in rest.split_off(..miniblocks as usize)? {
            if passed >= count {
                break;
            }
            let width = Some(usize::from(width)).filter(|&width| width <= 32)?;
            let packed = rest.split_off(..usize::try_from(size / 8 * width as u64).ok()?)?;
            for index in 0..(size as usize).min(most.saturating_sub(lengths.len())) {
                let bits = (index * width..(index + 1) * width).rev();
                let above = bits.fold(0, |value, bit| value << 1 | i32::from(packed[bit / 8] >> (bit % 8) & 1));
                lengths.push(lengths[lengths.len() - 1].wrapping_add(least).wrapping_add(above));
            }
            passed += size;
        }
    }
    let lengths = lengths.into_iter().take(count.min(most as u64) as usize);
    Some(lengths.map_while(|length| rest.split_off(..usize::try_from(length).ok()?).map(Value::text)).collect())
}
