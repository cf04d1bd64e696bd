//! The native methods of `dev.bitsieve.spark.Natives`.
//!
//! The Java library's native methods are linked in and exported too, and the extension's jar loads this library in
//! the place of that one. So a filter that Java compiled belongs to the same copy of the core as the scan that runs it.

mod bloom;
mod hadoop;
mod split;
mod vectors;

use std::panic::{AssertUnwindSafe, catch_unwind};

use bitsieve::bsv_filter;
use bitsieve_jni as _;
use jni::JNIEnv;
use jni::objects::{JByteArray, JByteBuffer, JLongArray, JObject, JObjectArray};
use jni::sys::{jint, jlong};

use hadoop::HadoopFile;
use split::{Request, Split};
use vectors::Conversion;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Turns an error or a panic into an `IOException`, unless an exception is pending already.
fn throwing<'a, T: Default>(env: &mut JNIEnv<'a>, work: impl FnOnce(&mut JNIEnv<'a>) -> Result<T>) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(|| work(env))).unwrap_or_else(|_| Err("bitsieve panicked".into()));
    outcome.unwrap_or_else(|error| {
        if !env.exception_check().unwrap_or(true) {
            // If this fails, the JVM has thrown an error of its own.
            _ = env.throw_new("java/io/IOException", error.to_string());
        }
        T::default()
    })
}

fn longs(env: &JNIEnv, array: &JLongArray) -> Result<Vec<i64>> {
    let mut values = vec![0; env.get_array_length(array)? as usize];
    env.get_long_array_region(array, 0, &mut values)?;
    Ok(values)
}

fn indices(env: &JNIEnv, array: &JLongArray) -> Result<Vec<usize>> {
    Ok(longs(env, array)?.into_iter().map(|index| index as usize).collect())
}

fn byte_strings(env: &mut JNIEnv, array: &JObjectArray) -> Result<Vec<Vec<u8>>> {
    let mut strings = Vec::new();
    for index in 0..env.get_array_length(array)? {
        let string = JByteArray::from(env.get_object_array_element(array, index)?);
        strings.push(env.convert_byte_array(&string)?);
        env.delete_local_ref(string)?;
    }
    Ok(strings)
}

fn new_longs<'a>(env: &JNIEnv<'a>, values: &[i64]) -> Result<JLongArray<'a>> {
    let array = env.new_long_array(values.len().try_into()?)?;
    env.set_long_array_region(&array, 0, values)?;
    Ok(array)
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_spark_Natives_bloomTest(_: JNIEnv, _: JObject) -> jlong {
    bloom::test as *const () as jlong
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_spark_Natives_address(mut env: JNIEnv, _: JObject, direct: JByteBuffer) -> jlong {
    throwing(&mut env, |env| Ok(env.get_direct_buffer_address(&direct)? as jlong))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_spark_Natives_open(
    mut env: JNIEnv,
    _: JObject,
    source: JObject,
    size: jlong,
    filter: jlong,
    inputs: JLongArray,
    row_groups: JLongArray,
    leaves: JLongArray,
    conversions: JLongArray,
    key_leaf: jint,
    keys: JObjectArray,
    batch_rows: jint,
) -> jlong {
    throwing(&mut env, |env| {
        let conversions = longs(env, &conversions)?;
        let request = Request {
            // SAFETY: `FilterAddress` holds the filter open for this call, and `NativeSplit` keeps its contexts.
            filter: unsafe { (*(filter as *const bsv_filter)).share() },
            inputs: indices(env, &inputs)?,
            first_pages: longs(env, &row_groups)?,
            leaves: indices(env, &leaves)?,
            conversions: conversions.as_chunks().0.iter().map(Conversion::from_words).collect::<Result<_>>()?,
            keys: if keys.is_null() { None } else { Some((key_leaf as usize, byte_strings(env, &keys)?)) },
            batch_rows: batch_rows as usize,
        };
        let split = Split::open(HadoopFile::new(env, &source, size as u64)?, request)?;
        Ok(Box::into_raw(Box::new(split)) as jlong)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_spark_Natives_next<'a>(
    mut env: JNIEnv<'a>,
    _: JObject,
    split: jlong,
) -> JLongArray<'a> {
    // SAFETY: `NativeSplit` passes what `open` returned, not yet freed, from one thread at a time.
    let split = unsafe { &mut *(split as *mut Split) };
    throwing(&mut env, |env| split.next_batch()?.map_or(Ok(JLongArray::default()), |words| new_longs(env, words)))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_spark_Natives_free<'a>(
    mut env: JNIEnv<'a>,
    _: JObject,
    split: jlong,
) -> JLongArray<'a> {
    // SAFETY: `NativeSplit` passes what `open` returned, once.
    let split = unsafe { Box::from_raw(split as *mut Split) };
    throwing(&mut env, move |env| new_longs(env, &split.passed_over()))
}
