//! The C calling conventions in Rust terms: errors as results, handles that free themselves.

use std::ptr;

use bitsieve::*;

use super::allocator::{Limit, metered};

/// What a `bsv_error` said.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub status: bsv_status,
    pub row: Option<usize>,
    pub message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// Makes a call, and checks that it fills the error when it fails and only then.
pub fn attempt(call: impl FnOnce(*mut bsv_error) -> bsv_status) -> Outcome {
    const UNWRITTEN: bsv_error = bsv_error { status: -77, row: 77, message: [77; 256] };
    let mut error = UNWRITTEN;
    let status = call(&mut error);
    if status == BSV_OK {
        let same = error.status == -77 && error.row == 77 && error.message == UNWRITTEN.message;
        assert!(same, "a call that succeeded wrote its error");
        return Ok(());
    }
    assert_eq!(error.status, status);
    let bytes = error.message.map(|letter| letter.to_ne_bytes()[0]);
    let text = std::ffi::CStr::from_bytes_until_nul(&bytes).expect("a message ends in NUL");
    let message = text.to_str().expect("a message is UTF-8").to_owned();
    assert!(!message.is_empty(), "status {status} came without a message");
    assert_ne!(status, BSV_ERROR_INTERNAL, "{message}");
    Err(Failure { status, row: (error.row != usize::MAX).then_some(error.row), message })
}

/// As [`attempt`], for a kernel: every call of one also checks that it doesn't allocate.
pub fn attempt_kernel(call: impl FnOnce(*mut bsv_error) -> bsv_status) -> Outcome {
    attempt(|error| {
        let (status, usage) = metered(Limit::None, || call(error));
        assert_eq!(usage.allocations, 0, "a kernel allocated, and returned {status}");
        status
    })
}

/// Asserts that `outcome` failed with `status`.
#[track_caller]
pub fn refused<T>(outcome: Outcome<T>, status: bsv_status) -> Failure {
    let Err(failure) = outcome else { panic!("a call that should fail with {status} succeeded") };
    assert_eq!(failure.status, status, "{failure:?}");
    failure
}

/// Asserts that `outcome` failed with `status`, and that the message holds each of `words`.
#[track_caller]
pub fn refused_naming<T>(outcome: Outcome<T>, status: bsv_status, words: &[&str]) {
    let failure = refused(outcome, status);
    assert!(words.iter().all(|word| failure.message.contains(word)), "{failure:?} doesn't name {words:?}");
}

/// A descriptor whose every field but `type` has its default.
pub fn blank_column(code: u32) -> bsv_column {
    bsv_column { r#type: code, ..Default::default() }
}

/// The parameters that end every kernel.
#[derive(Clone, Copy)]
pub struct Tail {
    pub flags: u32,
    pub selection: *const bsv_mask,
    pub out: *const bsv_output,
    pub error: *mut bsv_error,
}

/// A compiled pattern, set or filter.
pub struct Handle<T> {
    pub raw: *mut T,
    free: unsafe extern "C" fn(*mut T),
}

// SAFETY: compiled objects are immutable, and the library promises that threads can share them.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    pub fn new(
        free: unsafe extern "C" fn(*mut T),
        compile: impl FnOnce(*mut *mut T, *mut bsv_error) -> bsv_status,
    ) -> Outcome<Self> {
        let mut raw = ptr::null_mut();
        let outcome = attempt(|error| compile(&mut raw, error));
        assert_eq!(raw.is_null(), outcome.is_err(), "{outcome:?}");
        outcome.map(|()| Self { raw, free })
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: `raw` came from the constructor that `free` belongs to, and is freed once.
        unsafe { (self.free)(self.raw) }
    }
}
