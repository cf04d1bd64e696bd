//! The builder's functions, one to one. `FilterCompiler` keeps the builder open, and any pattern or set. The builder checks
//! the rest.

use bitsieve::*;
use jni_sys::{jint, jlong};

use crate::batch::Batch;
use crate::env::{Array, Arrays, Env, NativeClass};

/// Those that take only numbers and addresses.
macro_rules! forward {
    ($($java:ident = $c:ident($($argument:ident: $type:ty),+);)+) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $java(_: Env, _: NativeClass, builder: jlong, $($argument: $type),+) -> jint {
            // SAFETY: the builder is live, and so is any pattern or set.
            unsafe { $c(builder as _, $($argument as _),+) as jint }
        }
    )+};
}

forward! {
    Java_dev_bitsieve_Native_column = bsv_node_unit_column(index: jint, ty: jint, unit: jint);
    Java_dev_bitsieve_Native_arithmetic = bsv_node_arithmetic(lhs: jint, op: jint, rhs: jint, flags: jint);
    Java_dev_bitsieve_Native_cast = bsv_node_cast(value: jint, ty: jint, unit: jint, flags: jint);
    Java_dev_bitsieve_Native_compare = bsv_node_compare(lhs: jint, op: jint, rhs: jint, flags: jint);
    Java_dev_bitsieve_Native_between = bsv_node_between(values: jint, low: jint, high: jint, flags: jint);
    Java_dev_bitsieve_Native_is = bsv_node_is(values: jint, test: jint, flags: jint);
    Java_dev_bitsieve_Native_match = bsv_node_match(strings: jint, pattern: jlong, flags: jint);
    Java_dev_bitsieve_Native_in = bsv_node_in(values: jint, set: jlong, flags: jint);
    Java_dev_bitsieve_Native_not = bsv_node_not(term: jint);
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_literal(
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

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_test(
    _: Env,
    _: NativeClass,
    builder: jlong,
    values: jint,
    test: jlong,
    context: jlong,
    flags: jint,
) -> jint {
    // SAFETY: the Java method is marked unsafe: its caller vouches that `test` is 0 or the address of a `bsv_test`.
    unsafe {
        let test = std::mem::transmute::<usize, bsv_test>(test as usize);
        bsv_node_test(builder as _, values as _, test, context as _, flags as _) as jint
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_call(
    env: Env,
    class: NativeClass,
    builder: jlong,
    function: jint,
    arguments: Array<jint>,
    flags: jint,
) -> jint {
    // SAFETY: the builder is live, and there are `count` nodes.
    with_nodes(env, class, &arguments, |nodes, count| unsafe {
        bsv_node_call(builder as _, function as _, nodes, count, flags as _)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_and(
    env: Env,
    class: NativeClass,
    builder: jlong,
    terms: Array<jint>,
) -> jint {
    // SAFETY: the builder is live, and there are `count` nodes.
    with_nodes(env, class, &terms, |nodes, count| unsafe { bsv_node_and(builder as _, nodes, count) })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_or(
    env: Env,
    class: NativeClass,
    builder: jlong,
    terms: Array<jint>,
) -> jint {
    // SAFETY: the builder is live, and there are `count` nodes.
    with_nodes(env, class, &terms, |nodes, count| unsafe { bsv_node_or(builder as _, nodes, count) })
}

fn with_nodes(
    env: Env,
    class: NativeClass,
    nodes: &Array<jint>,
    add: impl FnOnce(*const bsv_node, usize) -> bsv_node,
) -> jint {
    env.guard(class, || {
        let nodes = env.ints(nodes);
        Ok(add(nodes.as_ptr().cast(), nodes.len()) as jint)
    })
}
