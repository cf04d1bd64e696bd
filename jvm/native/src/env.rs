//! The few JNI operations that the glue needs, and the way from a status to an exception.
//!
//! The `jni` crate (0.22) asks for an array's length, and checks for exceptions, as it pins each array. A batch pins
//! several at once, and JNI forbids those calls while one is pinned: `-Xcheck:jni` reports them. They also take time.
//! A native method that copies a batch's fields, and pins its mask and 1, 4 or 12 arrays, took 150, 300 and 600 ns with
//! this module, and 400, 850 and 2,000 ns with the crate (the least of 8 runs of 20,000 calls, JDK 17, AMD Zen 3).

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use bitsieve::{BSV_ERROR_LIMIT, bsv_status};
use jni_sys::*;

use crate::failure::{Failure, Result};

/// Calls a function of the JNI table.
macro_rules! jni {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        ((**$env.0).$function.unwrap_unchecked())($env.0 $(, $argument)*)
    };
}

/// The calling thread's `JNIEnv`. Only the JVM makes one, as the first argument of a native method.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Env(*mut JNIEnv);

/// A reference to a Java array of `T`, or null. Only the JVM makes one, typed by the method's Java declaration.
#[repr(transparent)]
pub struct Array<T>(jarray, std::marker::PhantomData<T>);

/// The element type of an array that may be of any primitive type.
pub enum Primitive {}

/// An `Object[]` that holds arrays.
pub type Arrays = Array<Array<Primitive>>;

/// A reference to a `Scan`. Only the JVM makes one, typed by the method's Java declaration.
#[repr(transparent)]
pub struct JavaScan(jobject);

/// The class `Native`, as the second argument of its static methods.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct NativeClass(jclass);

impl<T> Array<T> {
    fn new(reference: jarray) -> Self {
        Array(reference, std::marker::PhantomData)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Self::new(null_mut())
    }
}

impl Env {
    fn length<T>(self, array: &Array<T>) -> jsize {
        assert!(!array.is_null());
        // SAFETY: a live array.
        unsafe { jni!(self, GetArrayLength, array.0) }
    }

    pub fn longs(self, array: &Array<jlong>) -> Vec<jlong> {
        let length = self.length(array);
        let mut copy = vec![0; length as usize];
        // SAFETY: `copy` has room for the whole array.
        unsafe { jni!(self, GetLongArrayRegion, array.0, 0, length, copy.as_mut_ptr()) };
        copy
    }

    pub fn ints(self, array: &Array<jint>) -> Vec<jint> {
        let length = self.length(array);
        let mut copy = vec![0; length as usize];
        // SAFETY: `copy` has room for the whole array.
        unsafe { jni!(self, GetIntArrayRegion, array.0, 0, length, copy.as_mut_ptr()) };
        copy
    }

    pub fn bytes(self, array: &Array<jbyte>) -> Vec<u8> {
        let length = self.length(array);
        let mut copy = vec![0u8; length as usize];
        // SAFETY: `copy` has room for the whole array.
        unsafe { jni!(self, GetByteArrayRegion, array.0, 0, length, copy.as_mut_ptr().cast()) };
        copy
    }

    /// Copies the start of a mask, which may be null if `words` is empty.
    pub fn read_words(self, mask: &Array<jlong>, words: &mut [u64]) -> Result<()> {
        if !words.is_empty() {
            assert!(!mask.is_null());
            // SAFETY: `words` has room for the region. The JVM throws if the array lacks it.
            unsafe { jni!(self, GetLongArrayRegion, mask.0, 0, words.len() as jsize, words.as_mut_ptr().cast()) };
        }
        self.check()
    }

    /// Overwrites the start of a mask, which may be null if `words` is empty.
    pub fn write_words(self, mask: &Array<jlong>, words: &[u64]) -> Result<()> {
        if !words.is_empty() {
            assert!(!mask.is_null());
            // SAFETY: `words` fills the region. The JVM throws if the array lacks it.
            unsafe { jni!(self, SetLongArrayRegion, mask.0, 0, words.len() as jsize, words.as_ptr().cast()) };
        }
        self.check()
    }

    pub fn new_longs(self, values: &[jlong]) -> Result<Array<jlong>> {
        // SAFETY: the new array is as long as `values`.
        unsafe {
            let array = made(jni!(self, NewLongArray, values.len() as jsize))?;
            jni!(self, SetLongArrayRegion, array, 0, values.len() as jsize, values.as_ptr());
            Ok(Array::new(array))
        }
    }

    /// Text crosses as bytes, because JNI's strings are not real UTF-8.
    pub fn new_bytes(self, bytes: &[u8]) -> Result<Array<jbyte>> {
        let length = bytes.len().min(jsize::MAX as usize) as jsize;
        // SAFETY: the new array is no longer than `bytes`.
        unsafe {
            let array = made(jni!(self, NewByteArray, length))?;
            jni!(self, SetByteArrayRegion, array, 0, length, bytes.as_ptr().cast());
            Ok(Array::new(array))
        }
    }

    /// Makes room for `count` more local references, and for the few that throwing needs.
    pub fn reserve(self, count: usize) -> Result<()> {
        // SAFETY: neither call has a precondition.
        unsafe {
            if jni!(self, EnsureLocalCapacity, (count + 4).min(jint::MAX as usize) as jint) == JNI_OK {
                return Ok(());
            }
            jni!(self, ExceptionClear);
        }
        let message = format!("columns: the JVM cannot lend {count} arrays to one call");
        Err(Failure::Status { status: BSV_ERROR_LIMIT, row: None, message })
    }

    /// # Safety
    /// `index` is within `arrays`, and that element is null or an array of `T`.
    pub unsafe fn element<T>(self, arrays: &Arrays, index: usize) -> Array<T> {
        // SAFETY: the caller keeps `index` in range, so nothing is thrown.
        Array::new(unsafe { jni!(self, GetObjectArrayElement, arrays.0, index as jsize) })
    }

    /// # Safety
    /// `buffer` is a live `ByteBuffer`.
    pub unsafe fn buffer_address(self, buffer: jobject) -> *mut c_void {
        // SAFETY: the caller passes a live buffer.
        unsafe { jni!(self, GetDirectBufferAddress, buffer) }
    }

    /// Calls `Scan.fetch` and lends its result to `body`. The local references that both make are then dropped.
    pub fn fetch<T>(
        self,
        scan: &JavaScan,
        column: usize,
        row: usize,
        body: impl FnOnce(&Arrays) -> Result<T>,
    ) -> Result<T> {
        // The class, the result, and its three arrays.
        const REFERENCES: jint = 5;
        // SAFETY: it has no precondition.
        if unsafe { jni!(self, PushLocalFrame, REFERENCES) } != JNI_OK {
            return Err(Failure::Pending);
        }
        let result = unwound(|| {
            let arguments = [jvalue { i: column as jint }, jvalue { i: row as jint }];
            // SAFETY: `scan` is live, and the arguments fit the signature.
            let piece = unsafe {
                let class = jni!(self, GetObjectClass, scan.0);
                let method =
                    made(jni!(self, GetMethodID, class, c"fetch".as_ptr(), c"(II)[Ljava/lang/Object;".as_ptr()))?;
                jni!(self, CallObjectMethodA, scan.0, method, arguments.as_ptr())
            };
            self.check()?;
            body(&Array::new(piece))
        });
        // SAFETY: it pairs with the push above, and is allowed while an exception is pending.
        unsafe { jni!(self, PopLocalFrame, null_mut()) };
        result
    }

    /// Fails if the JVM has thrown.
    fn check(self) -> Result<()> {
        // SAFETY: it has no precondition.
        if unsafe { jni!(self, ExceptionCheck) } == JNI_FALSE { Ok(()) } else { Err(Failure::Pending) }
    }

    /// Holds a primitive array still for reading. No other JNI call may be made until it is dropped.
    pub fn pin<T>(self, array: &Array<T>) -> Result<Pinned> {
        self.pin_with(array.0, JNI_ABORT)
    }

    /// The same, for writing.
    pub fn pin_mut<T>(self, array: &Array<T>) -> Result<Pinned> {
        self.pin_with(array.0, 0)
    }

    fn pin_with(self, array: jarray, release_mode: jint) -> Result<Pinned> {
        let mut start = null_mut();
        if !array.is_null() {
            // SAFETY: a live primitive array.
            start = made(unsafe { jni!(self, GetPrimitiveArrayCritical, array, null_mut()) })?;
        }
        Ok(Pinned { env: self, array, start, release_mode })
    }

    /// Runs the body of a native method, and throws its failure, or its panic, once every array is released.
    pub fn guard<T: Default>(self, class: NativeClass, body: impl FnOnce() -> Result<T>) -> T {
        unwound(body).unwrap_or_else(|failure| {
            if let (Failure::Status { status, row, message }, Ok(())) = (failure, self.check()) {
                // If this fails, the JVM has thrown something else.
                let _ = self.throw(class, status, row, &message);
            }
            T::default()
        })
    }

    fn throw(self, class: NativeClass, status: bsv_status, row: Option<usize>, message: &str) -> Result<()> {
        let arguments = [
            jvalue { i: status },
            jvalue { i: row.map_or(-1, |row| row as jint) },
            jvalue { l: self.new_bytes(message.as_bytes())?.0 },
        ];
        // SAFETY: the arguments fit the signature.
        unsafe {
            let fail = made(jni!(self, GetStaticMethodID, class.0, c"fail".as_ptr(), c"(II[B)V".as_ptr()))?;
            jni!(self, CallStaticVoidMethodA, class.0, fail, arguments.as_ptr());
        }
        Ok(())
    }
}

/// Turns a panic into a failure, since one that reached the JVM or the C API would abort the process.
pub fn unwound<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(Failure::panicked(&*payload)))
}

/// JNI answers NULL when it has thrown.
fn made<T>(pointer: *mut T) -> Result<*mut T> {
    if pointer.is_null() { Err(Failure::Pending) } else { Ok(pointer) }
}

/// An array that the collector will not move. Unless it is G1 on JDK 22 or later, it cannot run at all meanwhile.
pub struct Pinned {
    env: Env,
    array: jarray,
    start: *mut c_void,
    release_mode: jint,
}

impl Pinned {
    /// The address of byte `position`. For a null array, `position` is itself the address.
    pub fn at(&self, position: usize) -> *mut c_void {
        if self.array.is_null() { position as *mut c_void } else { self.start.wrapping_byte_add(position) }
    }

    /// The address of a mask's word that holds `row`, or NULL for a null array.
    pub fn word_of(&self, row: usize) -> *mut c_void {
        if self.array.is_null() { null_mut() } else { self.at(row / 64 * 8) }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        if !self.array.is_null() {
            // SAFETY: pairs with the call that gave `start`.
            unsafe { jni!(self.env, ReleasePrimitiveArrayCritical, self.array, self.start, self.release_mode) };
        }
    }
}
