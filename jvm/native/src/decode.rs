//! Decoding and slicing the encoded layouts.

use bitsieve::*;
use jni_sys::{jint, jlong};

use crate::batch::Batch;
use crate::env::{Array, Arrays, Env, NativeClass};
use crate::failure::checked;

/// Decodes the selected rows into the buffers of the output column, and returns their number.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_decode(
    env: Env,
    class: NativeClass,
    fields: Array<jlong>,
    arrays: Arrays,
    selection: Array<jlong>,
    output_fields: Array<jlong>,
    output_arrays: Arrays,
) -> jint {
    env.guard(class, || {
        // SAFETY: the arrays of one `Batch`.
        let input = unsafe { Batch::read(env, &fields, &arrays) }?;
        // SAFETY: the arrays of another.
        let output = unsafe { Batch::read(env, &output_fields, &output_arrays) }?;
        let input = input.describe()?;
        let output = output.describe_mut()?;
        let selection = env.pin(&selection)?;

        let room = &output.columns[0];
        let buffers = bsv_buffers {
            values: room.values.cast_mut(),
            validity: room.validity.words.cast_mut(),
            sizes: room.sizes.cast_mut(),
            capacity: room.length,
            ..Default::default()
        };
        let selection = bsv_mask { words: selection.word_of(0), offset: 0 };
        let mut result = bsv_column::default();
        // SAFETY: all is pinned. `Decoder` has checked that the outputs are writable, apart, and hold `capacity` rows.
        checked(|error| unsafe { bsv_compact(input.columns.as_ptr(), &selection, &buffers, &mut result, error) })?;
        Ok(result.length as jint)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_countValid(
    env: Env,
    class: NativeClass,
    fields: Array<jlong>,
    arrays: Arrays,
) -> jint {
    env.guard(class, || {
        // SAFETY: the arrays of one `Batch`.
        let described = unsafe { Batch::read(env, &fields, &arrays) }?.describe()?;
        let column = &described.columns[0];
        let mut count = 0;
        // SAFETY: the validity is pinned, and `Column` has checked that it has a bit for every row.
        checked(|error| unsafe { bsv_mask_count(&column.validity, column.length, &mut count, error) })?;
        Ok(count as jint)
    })
}
