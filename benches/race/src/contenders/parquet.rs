//! Decoding pages with the `parquet` crate, into memory that is used again for each page.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, UInt32Array};
use arrow_buffer::{BooleanBuffer, MutableBuffer};
use bytes::Bytes;
use parquet::encodings::rle::RleDecoder;

use crate::case::Contender;
use crate::data::pages::{Encoding, PAGE_ROWS, Page};

fn decoder(width: u8, data: &Bytes) -> RleDecoder {
    let mut decoder = RleDecoder::new(width);
    decoder.set_data(data.clone()).expect("a sound page");
    decoder
}

fn decode_codes(page: &Page, codes: &mut [u32]) {
    let Encoding::Codes(width, _) = page.encoding else { panic!("the page has no codes") };
    decoder(width, &page.data).get_batch(codes).expect("a sound page");
}

/// Decodes the codes, and then takes each one's answer from a table with a byte for each entry.
pub fn look_up(pages: &[Page], answers: Vec<bool>) -> Contender {
    let mut codes = vec![0; PAGE_ROWS];
    let call = move |page: &Page| {
        let codes = &mut codes[..page.rows];
        decode_codes(page, codes);
        BooleanBuffer::collect_bool(codes.len(), |row| answers[codes[row] as usize])
    };
    Contender::new("parquet", pages.to_vec(), call, |_, mask| Arc::new(BooleanArray::from(mask)))
}

/// The same with the decoder's own look-up, which gives a byte a row.
pub fn look_up_while_decoding(pages: &[Page], answers: Vec<bool>) -> Contender {
    let mut truths = vec![false; PAGE_ROWS];
    let call = move |page: &Page| {
        let Encoding::Codes(width, _) = page.encoding else { panic!("the page has no codes") };
        let truths = &mut truths[..page.rows];
        decoder(width, &page.data).get_batch_with_dict(&answers, truths, page.rows).expect("a sound page");
        BooleanBuffer::collect_bool(truths.len(), |row| truths[row])
    };
    Contender::new("parquet's dictionary", pages.to_vec(), call, |_, mask| Arc::new(BooleanArray::from(mask)))
}

/// Decodes every code of each page. Picking out the selected ones isn't timed.
pub fn decode_all(pages: &[(Page, BooleanBuffer)]) -> Contender {
    let codes = Rc::new(RefCell::new(vec![0; PAGE_ROWS]));
    let written = codes.clone();
    let call = move |(page, _): &(Page, _)| decode_codes(page, &mut written.borrow_mut()[..page.rows]);
    Contender::new("parquet", pages.to_vec(), call, |(_, selection): &(_, BooleanBuffer), ()| -> ArrayRef {
        Arc::new(UInt32Array::from_iter_values(selection.set_indices().map(|row| codes.borrow()[row])))
    })
}

/// A page in Arrow's layout. Only the parts that its encoding needs are filled.
#[derive(Default)]
pub struct Decoded {
    levels: Vec<u8>,
    pub validity: Option<BooleanBuffer>,
    pub codes: Vec<u32>,
    pub numbers: Vec<i64>,
    pub offsets: Vec<i32>,
    pub text: Vec<u8>,
}

impl Decoded {
    /// As the crate's Arrow reader does it: decodes the stored values side by side, and then moves them to their rows.
    pub fn fill(&mut self, page: &Page) {
        self.validity = page.levels.as_ref().map(|levels| {
            self.levels.resize(page.rows, 0);
            decoder(1, levels).get_batch(&mut self.levels).expect("sound levels");
            let levels = &self.levels[..page.rows];
            BooleanBuffer::new(MutableBuffer::collect_bool(page.rows, |row| levels[row] == 1).into(), 0, page.rows)
        });
        let stored = self.validity.as_ref().map_or(page.rows, BooleanBuffer::count_set_bits);
        match page.encoding {
            Encoding::Codes(..) => {
                self.codes.resize(page.rows, 0);
                decode_codes(page, &mut self.codes[..stored]);
                spread(&mut self.codes, stored, self.validity.as_ref());
            }
            Encoding::PlainI64 => {
                self.numbers.clear();
                self.numbers.extend(page.data.as_chunks().0.iter().map(|&number| i64::from_le_bytes(number)));
                self.numbers.resize(page.rows, 0);
                spread(&mut self.numbers, stored, self.validity.as_ref());
            }
            Encoding::PlainText => self.copy_text(page),
        }
    }

    fn copy_text(&mut self, page: &Page) {
        self.text.clear();
        self.offsets.clear();
        self.offsets.push(0);
        let mut rest = &page.data[..];
        for row in 0..page.rows {
            if self.validity.as_ref().is_none_or(|valid| valid.value(row)) {
                let (length, after) = rest.split_first_chunk().expect("a length");
                let text;
                (text, rest) = after.split_at(u32::from_le_bytes(*length) as usize);
                self.text.extend_from_slice(text);
            }
            self.offsets.push(self.text.len() as i32);
        }
    }
}

fn spread<T: Copy>(values: &mut [T], mut stored: usize, validity: Option<&BooleanBuffer>) {
    let Some(validity) = validity.filter(|_| stored < values.len()) else { return };
    let words: Vec<u64> = validity.bit_chunks().iter_padded().collect();
    for (index, mut word) in words.into_iter().enumerate().rev() {
        while let Some(row) = word.checked_ilog2() {
            stored -= 1;
            values[64 * index + row as usize] = values[stored];
            word ^= 1 << row;
        }
    }
}
