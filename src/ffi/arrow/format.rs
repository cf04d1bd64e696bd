//! Arrow's format strings.

use crate::ffi::{constants::*, types::bsv_column};

/// A descriptor with the type, layout, unit and width that `format` stands for, if it has a counterpart.
pub(super) fn parse(format: &[u8]) -> Option<bsv_column> {
    let number = |r#type, unit| bsv_column { r#type, unit, ..Default::default() };
    let whole = |r#type| number(r#type, BSV_UNIT_DECIMAL);
    let string = |layout, width| bsv_column { r#type: BSV_TYPE_BYTES, layout, width, ..Default::default() };
    Some(match format {
        b"n" => number(BSV_TYPE_NULL, 0),
        b"b" => number(BSV_TYPE_BOOL, 0),
        b"c" => whole(BSV_TYPE_I8),
        b"s" => whole(BSV_TYPE_I16),
        b"i" => whole(BSV_TYPE_I32),
        b"l" => whole(BSV_TYPE_I64),
        b"C" => whole(BSV_TYPE_U8),
        b"S" => whole(BSV_TYPE_U16),
        b"I" => whole(BSV_TYPE_U32),
        b"L" => whole(BSV_TYPE_U64),
        // Polars' own formats, since Arrow has no integers of 128 bits.
        b"_pli128" => whole(BSV_TYPE_I128),
        b"_plu128" => whole(BSV_TYPE_U128),
        b"f" => number(BSV_TYPE_F32, 0),
        b"g" => number(BSV_TYPE_F64, 0),
        b"z" | b"u" => string(BSV_LAYOUT_OFFSETS32, 0),
        b"Z" | b"U" => string(BSV_LAYOUT_OFFSETS64, 0),
        b"vz" | b"vu" => string(BSV_LAYOUT_ARROW_VIEW, 0),
        [b'w', b':', width @ ..] => string(BSV_LAYOUT_FLAT, str::from_utf8(width).ok()?.parse().ok()?),
        [b'd', b':', parameters @ ..] => {
            let (r#type, scale) = decimal(str::from_utf8(parameters).ok()?)?;
            number(r#type, BSV_UNIT_DECIMAL | u32::from(scale as u16))
        }
        b"tdD" => number(BSV_TYPE_I32, BSV_UNIT_DATE),
        b"tdm" => number(BSV_TYPE_I64, BSV_UNIT_DATE | 3),
        [b't', b't', unit @ (b's' | b'm')] => number(BSV_TYPE_I32, BSV_UNIT_TIME | digits(*unit)?),
        [b't', b't', unit] => number(BSV_TYPE_I64, BSV_UNIT_TIME | digits(*unit)?),
        [b't', b's', unit, b':'] => number(BSV_TYPE_I64, BSV_UNIT_TIMESTAMP | digits(*unit)?),
        [b't', b's', unit, b':', ..] => number(BSV_TYPE_I64, BSV_UNIT_TIMESTAMP_ZONED | digits(*unit)?),
        [b't', b'D', unit] => number(BSV_TYPE_I64, BSV_UNIT_DURATION | digits(*unit)?),
        _ => return None,
    })
}

/// What says that a row is null.
#[derive(PartialEq)]
pub(super) enum NullSource {
    /// Every row is.
    Type,
    Bitmap,
    /// The value that it takes from a child.
    Children,
}

/// `None` for a format that Arrow doesn't define, whose first buffer could be anything.
pub(super) fn null_source(format: &[u8]) -> Option<NullSource> {
    match format {
        b"n" => Some(NullSource::Type),
        b"+r" | [b'+', b'u', b'd' | b's', b':', ..] => Some(NullSource::Children),
        b"e" | b"tiM" | b"tiD" | b"tin" | [b'd', b':', ..] => Some(NullSource::Bitmap),
        b"+l" | b"+L" | b"+vl" | b"+vL" | b"+s" | b"+m" | [b'+', b'w', b':', ..] => Some(NullSource::Bitmap),
        _ => parse(format).map(|_| NullSource::Bitmap),
    }
}

/// `precision,scale[,bits]`
fn decimal(parameters: &str) -> Option<(u32, i16)> {
    let mut parts = parameters.splitn(3, ',');
    parts.next()?.parse::<u32>().ok()?;
    let scale = parts.next()?.parse().ok()?;
    let r#type = match parts.next() {
        Some("32") => BSV_TYPE_I32,
        Some("64") => BSV_TYPE_I64,
        Some("128") | None => BSV_TYPE_I128,
        Some(_) => return None,
    };
    Some((r#type, scale))
}

/// The decimal digits of a second.
fn digits(unit: u8) -> Option<u32> {
    b"smun".iter().position(|&known| known == unit).map(|index| 3 * index as u32)
}
