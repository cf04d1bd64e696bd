//! Making and freeing patterns, sets, filters and evaluators.

use std::ptr::null_mut;

use bitsieve::*;
use jni_sys::{jboolean, jbyte, jint, jlong};

use crate::batch::Batch;
use crate::codes::{self, BUILDER, EVALUATOR, FILTER, Op, PATTERN, SET};
use crate::env::{Array, Arrays, Env, NativeClass};
use crate::failure::{checked, zeros};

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
    options: jint,
) -> jlong {
    env.guard(class, || {
        let kind = codes::PATTERN_KINDS[kind as usize];
        let flags = codes::flags(&codes::PATTERN_OPTIONS, options);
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
    order: jint,
) -> jlong {
    env.guard(class, || {
        let flags = codes::flags(&codes::FLOAT_ORDERS, order);
        let mut set = null_mut();
        // SAFETY: a `Batch` of one column, which stays pinned for the call.
        unsafe {
            let described = Batch::read(env, &fields, &arrays)?.describe()?;
            checked(|error| bsv_set_new(described.columns.as_ptr(), flags, &mut set, error))?;
        }
        Ok(set as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_Native_newBuilder(_: Env, _: NativeClass) -> jlong {
    bsv_builder_new() as jlong
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_addLiteral(
    env: Env,
    class: NativeClass,
    builder: jlong,
    fields: Array<jlong>,
    arrays: Arrays,
) -> jint {
    // SAFETY: a live builder, and a `Batch` of one column, which stays pinned for the call.
    env.guard(class, || unsafe {
        let described = Batch::read(env, &fields, &arrays)?.describe()?;
        Ok(bsv_node_literal(builder as _, described.columns.as_ptr()) as jint)
    })
}

/// `subject` is a column's index or the address of a pattern or set. `ty` and `unit` are a column's or a cast's.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_addNode(
    env: Env,
    class: NativeClass,
    builder: jlong,
    op: jint,
    operands: Array<jint>,
    subject: jlong,
    ty: jint,
    unit: jint,
    options: jint,
    order: jint,
) -> jint {
    env.guard(class, || {
        let builder = builder as *mut bsv_builder;
        let nodes: Vec<bsv_node> = env.ints(&operands).into_iter().map(|node| node as bsv_node).collect();
        let order = codes::flags(&codes::FLOAT_ORDERS, order);
        let options = codes::flags(&codes::ARITHMETIC_OPTIONS, options);
        let unit = unit as u32;
        // SAFETY: `FilterCompiler` keeps the builder, and any pattern or set, open. The builder checks the nodes.
        let node = unsafe {
            match codes::OPS[op as usize] {
                Op::Column if unit == 0 => bsv_node_column(builder, subject as usize, codes::TYPES[ty as usize]),
                Op::Column => bsv_node_unit_column(builder, subject as usize, codes::TYPES[ty as usize], unit),
                Op::Compare(op) => bsv_node_compare(builder, nodes[0], op, nodes[1], order),
                Op::Between => bsv_node_between(builder, nodes[0], nodes[1], nodes[2], order),
                Op::Is(test) => bsv_node_is(builder, nodes[0], test, 0),
                Op::Arithmetic(op) => bsv_node_arithmetic(builder, nodes[0], op, nodes[1], options),
                Op::Match => bsv_node_match(builder, nodes[0], subject as _, 0),
                Op::In => bsv_node_in(builder, nodes[0], subject as _, 0),
                Op::And => bsv_node_and(builder, nodes.as_ptr(), nodes.len()),
                Op::Or => bsv_node_or(builder, nodes.as_ptr(), nodes.len()),
                Op::Not => bsv_node_not(builder, nodes[0]),
                Op::Cast => bsv_node_cast(builder, nodes[0], codes::TYPES[ty as usize], unit, options),
                Op::Call(function) => bsv_node_call(builder, function, nodes.as_ptr(), nodes.len(), options),
                Op::CallOnBytes(function) => bsv_node_call(builder, function, nodes.as_ptr(), nodes.len(), BSV_BINARY),
            }
        };
        Ok(node as jint)
    })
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
                _ => unreachable!("no handle has the kind {kind}"),
            }
        }
        Ok(())
    });
}
