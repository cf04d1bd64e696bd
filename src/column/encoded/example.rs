//! Big-endian `I32`s, one after another.

use super::encoding::{Encoding, Page, Position, Slots};
use super::wanted::Wanted;
use crate::call::{Call, Result, fail};
use crate::column::{Column, Type};

pub struct BigEndian;

impl Encoding for BigEndian {
    fn check(&self, cx: &Call, page: &Page, dictionary: Option<&Column>) -> Result {
        if page.data_type.ty != Type::I32 || page.width != 0 || dictionary.is_some() {
            fail!(cx, Argument, "{}.layout is BIG_ENDIAN, which takes only I32, with no width", page.name);
        }
        Ok(())
    }

    fn decode(&self, cx: &Call, page: &Page, _: &mut Position, wanted: &Wanted, out: Slots) -> Result {
        let stored = page.data.as_chunks::<4>().0;
        if wanted.first() + wanted.end() > stored.len() {
            return Err(wanted.refuse_too_few(cx, stored.len()));
        }
        for (slot, out) in wanted.slots().zip(out.values.as_chunks_mut::<4>().0) {
            *out = i32::from_be_bytes(stored[wanted.first() + slot]).to_ne_bytes();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::{Bits, Cursor, DataType, Operand, read};
    use crate::simd::Backend;

    #[test]
    fn the_layout_of_the_architecture_page_works() {
        let cx = &Call::new(Backend::portable());
        let read_rows = |data| {
            let validity = Some(Bits::new(&[0b101], 3));
            let data_type = DataType::raw(Type::I32);
            let page = Page { name: "values", data_type, rows: 3, validity, data, width: 0, offset: 0 };
            let operand = Operand::encoded(cx, &BigEndian, page, None).ok()?;
            let scratch = &mut [0; 4 * 64];
            let numbers = operand.read(cx, &mut Cursor::default(), 0..3, &[0b111], scratch).ok()?.numbers()?;
            Some([0, 2].map(|row| read::<i32>(numbers, row)))
        };
        assert_eq!(read_rows(&[0, 0, 1, 2, 0, 0, 0, 7]), Some([258, 7]));
        assert_eq!(read_rows(&[0, 0, 1, 2, 0, 0, 0]), None);
    }
}
