//! Making and freeing patterns, sets, filters and evaluators.

use std::ptr::null_mut;

use bitsieve::*;
use jni_sys::{jboolean, jbyte, jint, jlong};

use crate::batch::Batch;
use crate::env::{Array, Arrays, Env, NativeClass};
use crate::failure::{checked, zeros};
use crate::kinds::{BUILDER, EVALUATOR, FILTER, PATTERN, PIECES, SET};
use crate::scan::Pieces;

/// Compiles the constant that is the batch's column, or with `any` all of its rows.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_newPattern(
    env: Env,
    class: NativeClass,
    kind: jint,
    any: jboolean,
    fields: Array<jlong>,
    arrays: Arrays,
    escape: jint,
    flags: jint,
) -> jlong {
    env.guard(class, || {
        let (kind, flags) = (kind as u32, flags as u32);
        let mut pattern = null_mut();
        // SAFETY: a `Batch` of one column, which stays pinned for the call.
        unsafe {
            let described = Batch::read(env, &fields, &arrays)?.describe()?;
            let texts = &described.columns[0];
            checked(|error| match any {
                0 => bsv_pattern_new(kind, texts.data, texts.data_size, escape as u32, flags, &mut pattern, error),
                _ => bsv_pattern_any_new(kind, texts, escape as u32, flags, &mut pattern, error),
            })?;
        }
        Ok(pattern as jlong)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_newSet(
    env: Env,
    class: NativeClass,
    fields: Array<jlong>,
    arrays: Arrays,
    count: jint,
    flags: jint,
) -> jlong {
    env.guard(class, || {
        let mut set = null_mut();
        // SAFETY: a `Batch` of `count` columns, which stays pinned for the call.
        unsafe {
            let described = Batch::read(env, &fields, &arrays)?.describe()?;
            let members = described.columns.as_ptr();
            checked(|error| bsv_set_of_columns(members, count as usize, flags as u32, &mut set, error))?;
        }
        Ok(set as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_Native_newBuilder(_: Env, _: NativeClass) -> jlong {
    bsv_builder_new() as jlong
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_newFilter(
    env: Env,
    class: NativeClass,
    builder: jlong,
    root: jint,
) -> jlong {
    env.guard(class, || {
        let mut filter = null_mut();
        // SAFETY: the builder is live.
        checked(|error| unsafe { bsv_filter_new(builder as _, root as bsv_node, &mut filter, error) })?;
        Ok(filter as jlong)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_newEvaluator(env: Env, class: NativeClass, filter: jlong) -> jlong {
    env.guard(class, || {
        let mut evaluator = null_mut();
        // SAFETY: `Filter.newEvaluator` holds the filter open.
        checked(|error| unsafe { bsv_evaluator_new(filter as _, &mut evaluator, error) })?;
        Ok(evaluator as jlong)
    })
}

/// A `filter` of 0 empties the slot.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_attach(
    env: Env,
    class: NativeClass,
    evaluator: jlong,
    slot: jint,
    filter: jlong,
    flags: jint,
) {
    env.guard(class, || {
        // SAFETY: `Evaluator` holds both objects open, and lets in one call at a time.
        checked(|error| unsafe {
            bsv_evaluator_attach(evaluator as _, slot as usize, filter as _, flags as u32, error)
        })
    });
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_explain(
    env: Env,
    class: NativeClass,
    kind: jint,
    address: jlong,
) -> Array<jbyte> {
    env.guard(class, || {
        // SAFETY: `Handle` holds an object of this kind open, and `text` has the capacity that is passed.
        let explain = |text: &mut [u8]| unsafe {
            match kind {
                EVALUATOR => bsv_evaluator_explain(address as _, text.as_mut_ptr().cast(), text.len()),
                _ => bsv_filter_explain(address as _, text.as_mut_ptr().cast(), text.len()),
            }
        };
        let size = explain(&mut []);
        let mut text = zeros(size + 1)?;
        explain(&mut text);
        env.new_bytes(&text[..size])
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_free(env: Env, class: NativeClass, kind: jint, address: jlong) {
    env.guard(class, || {
        // SAFETY: `Handle` frees an object of this kind once, after its last use.
        unsafe {
            match kind {
                PATTERN => bsv_pattern_free(address as _),
                SET => bsv_set_free(address as _),
                FILTER => bsv_filter_free(address as _),
                BUILDER => bsv_builder_free(address as _),
                EVALUATOR => bsv_evaluator_free(address as _),
                PIECES => drop(Box::from_raw(address as *mut Pieces)),
                _ => unreachable!("no handle has the kind {kind}"),
            }
        }
        Ok(())
    });
}
