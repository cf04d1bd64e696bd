//! Buffers between inaccessible pages: a stray read faults, and a stray write faults or is noticed.

use std::cell::RefCell;
use std::ffi::c_void;
use std::{ptr, slice};

use bitsieve::bsv_mask;

use super::rng::Rng;

const CANARY: u8 = 0xA5;
const CANARY_SIZE: usize = 128;

pub fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Zeroed pages with a guard page on each side. Pages cost no memory until they are written.
pub struct Pages {
    pub start: *mut u8,
    pub size: usize,
}

impl Pages {
    pub fn new(size: usize) -> Self {
        let page = page_size();
        let size = size.next_multiple_of(page);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a fresh anonymous mapping, of which only the inside is made accessible.
        unsafe {
            let base = libc::mmap(ptr::null_mut(), size + 2 * page, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(base, libc::MAP_FAILED, "cannot map {size} bytes");
            let start = base.byte_add(page);
            assert_eq!(libc::mprotect(start, size, libc::PROT_READ | libc::PROT_WRITE), 0);
            Self { start: start.cast(), size }
        }
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the pages are mapped and initialised for as long as `self` lives.
        unsafe { slice::from_raw_parts(self.start, self.size) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(self.start, self.size) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        let page = page_size();
        // SAFETY: exactly the mapping that `new` made.
        unsafe { libc::munmap(self.start.sub(page).cast(), self.size + 2 * page) };
    }
}

thread_local! {
    /// Mapping is slower than most test cases, so pages are used again.
    static SPARE: RefCell<Vec<Pages>> = const { RefCell::new(Vec::new()) };
}

/// Bytes that end at a guard page, start at one, or lie at an odd address between canaries.
pub struct Buffer {
    pages: Option<Pages>,
    at: usize,
    size: usize,
}

impl Buffer {
    pub fn new(rng: &mut Rng, bytes: &[u8]) -> Self {
        let size = bytes.len();
        let room = (size + 64).max(page_size()).next_power_of_two();
        let spare = SPARE.with_borrow_mut(|spare| {
            let index = spare.iter().rposition(|pages| pages.size == room)?;
            Some(spare.swap_remove(index))
        });
        let mut pages = spare.unwrap_or_else(|| Pages::new(room));
        let at = match rng.below(4) {
            0 | 1 => room - size,
            2 => 0,
            _ => rng.between(1, 63),
        };
        let around = at.saturating_sub(CANARY_SIZE)..room.min(at + size + CANARY_SIZE);
        pages.bytes_mut()[around].fill(CANARY);
        pages.bytes_mut()[at..at + size].copy_from_slice(bytes);
        Self { pages: Some(pages), at, size }
    }

    pub fn garbage(rng: &mut Rng, size: usize) -> Self {
        Self::new(rng, &garbage(&mut Rng::seeded(size as u64), size))
    }

    fn pages(&self) -> &Pages {
        self.pages.as_ref().expect("held until the drop")
    }

    pub fn pointer(&self) -> *mut c_void {
        self.pages().start.wrapping_add(self.at).cast()
    }

    /// The contents, after checking that nothing was written around them.
    pub fn read(&self) -> &[u8] {
        let (before, rest) = self.pages().bytes().split_at(self.at);
        let (bytes, after) = rest.split_at(self.size);
        let mut around = before.iter().rev().take(CANARY_SIZE).chain(after.iter().take(CANARY_SIZE));
        assert!(around.all(|&byte| byte == CANARY), "a write outside a buffer of {} bytes", self.size);
        bytes
    }

    pub fn write(&mut self, at: usize, bytes: &[u8]) {
        let pages = self.pages.as_mut().expect("held until the drop");
        pages.bytes_mut()[self.at..][..self.size][at..at + bytes.len()].copy_from_slice(bytes);
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.extend(self.pages.take()));
    }
}

pub fn garbage(rng: &mut Rng, size: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size + 8);
    while bytes.len() < size {
        bytes.extend_from_slice(&rng.word().to_le_bytes());
    }
    bytes.truncate(size);
    bytes
}

pub fn bit(bytes: &[u8], index: usize) -> bool {
    bytes[index / 8] >> (index % 8) & 1 == 1
}

pub fn set_bit(bytes: &mut [u8], index: usize, on: bool) {
    bytes[index / 8] = bytes[index / 8] & !(1 << (index % 8)) | u8::from(on) << (index % 8);
}

/// The bytes of an output mask of `rows` rows, which is made of whole words.
pub fn mask_size(rows: usize) -> usize {
    rows.div_ceil(64) * 8
}

/// `size` bytes of garbage that hold `bits` from bit `offset`.
pub fn pack(rng: &mut Rng, bits: &[bool], offset: usize, size: usize) -> Vec<u8> {
    let mut bytes = garbage(&mut rng.fork(), size);
    for (row, &on) in bits.iter().enumerate() {
        set_bit(&mut bytes, offset + row, on);
    }
    bytes
}

/// An input mask at some bit offset, in no more bytes than the library may read.
pub struct Mask {
    pub raw: bsv_mask,
    _words: Buffer,
}

impl Mask {
    pub fn new(rng: &mut Rng, bits: &[bool]) -> Self {
        let offset = rng.up_to(&[0, 0, 8, 200]);
        let bytes = pack(rng, bits, offset, (offset + bits.len()).div_ceil(8));
        let words = Buffer::new(rng, &bytes);
        let implied = bits.iter().all(|&on| on) && !rng.one_in(3);
        let pointer = if implied { ptr::null() } else { words.pointer().cast_const() };
        Self { raw: bsv_mask { words: pointer, offset }, _words: words }
    }
}
