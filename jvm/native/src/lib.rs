//! The native methods of `dev.bitsieve.Native`, over bitsieve's public C functions.
//!
//! That class is private to its package, which checks every bound and keeps every handle alive before it calls.
//! Those checks are the safety contract of each function here; the library checks the contents of the memory.
#![allow(clippy::too_many_arguments, reason = "each method's Java declaration fixes its parameters")]

mod batch;
mod compile;
mod decode;
mod env;
mod failure;
mod kinds;
mod nodes;
mod run;
mod scan;

use std::ffi::CStr;

use bitsieve::*;
use jni_sys::{jboolean, jbyte, jint, jlong, jobject};

use env::{Array, Env, NativeClass};
use failure::checked;

#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_Native_version(_: Env, _: NativeClass) -> jint {
    BSV_VERSION_NUMBER as jint
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_Native_backend(env: Env, class: NativeClass) -> Array<jbyte> {
    // SAFETY: the name is a static C string.
    env.guard(class, || env.new_bytes(unsafe { CStr::from_ptr(bsv_backend()) }.to_bytes()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_Native_useBackend(env: Env, class: NativeClass, name: Array<jbyte>) {
    env.guard(class, || {
        let name = [env.bytes(&name), vec![0]].concat();
        // SAFETY: the name ends in NUL.
        checked(|error| unsafe { bsv_use_backend(name.as_ptr().cast(), error) })
    });
}

/// Any 512-bit instruction lowers the clock of the CPUs from before VBMI2.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_Native_avx512LowersClock(_: Env, _: NativeClass) -> jboolean {
    #[cfg(target_arch = "x86_64")]
    let lowers = is_x86_feature_detected!("avx512f") && !is_x86_feature_detected!("avx512vbmi2");
    #[cfg(not(target_arch = "x86_64"))]
    let lowers = false;
    lowers.into()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_address(env: Env, _: NativeClass, buffer: jobject) -> jlong {
    // SAFETY: the method is declared with a `ByteBuffer`, which is not null.
    unsafe { env.buffer_address(buffer) as jlong }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_fromArrow(
    env: Env,
    class: NativeClass,
    schema: jlong,
    array: jlong,
    child: jint,
) -> Array<jlong> {
    env.guard(class, || {
        let mut column = bsv_column::default();
        let mut dictionary = bsv_column::default();
        // SAFETY: the Java method is marked unsafe: its caller vouches for both addresses.
        checked(|error| unsafe {
            match usize::try_from(child) {
                Ok(index) => {
                    bsv_column_from_arrow_child(schema as _, array as _, index, &mut column, &mut dictionary, error)
                }
                Err(_) => bsv_column_from_arrow(schema as _, array as _, &mut column, &mut dictionary, error),
            }
        })?;
        // SAFETY: a dictionary's descriptor is in the storage above, or is one of the library's statics.
        env.new_longs(&batch::encode(&column, unsafe { column.dictionary.as_ref() }))
    })
}
