//! Each kernel on each back end that this CPU runs, beside other ways to write its hottest loop.

mod alternatives;
mod library;

use std::hint::black_box;
use std::time::Duration;

use bitsieve::*;
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;

use alternatives::Number;
use library::{each_backend, numbers, output, strings};

const ROWS: usize = 8192;

/// A `Vec` is aligned only to its elements, and loads that straddle cache lines would decide the race.
#[repr(align(64))]
struct Aligned<T>([T; ROWS]);

fn random<T>(seed: u64, from: impl Fn(u8) -> T) -> Box<Aligned<T>> {
    let mut rng = Rng::with_seed(seed);
    Box::new(Aligned(std::array::from_fn(|_| from(rng.u8(..)))))
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(ROWS as u64));
    group
}

/// Times `fill` once it has written the `expected` words.
fn race(group: &mut BenchmarkGroup<WallTime>, name: &str, expected: &[u64], mut fill: impl FnMut(&mut [u64])) {
    let mut words = vec![0; expected.len()];
    fill(&mut words);
    assert_eq!(words, expected, "{name} gives a wrong answer");
    group.bench_function(name, |bencher| bencher.iter(|| fill(black_box(&mut words))));
}

fn words(test: impl Fn(usize) -> bool) -> Vec<u64> {
    (0..ROWS / 64).map(|word| (0..64).map(|bit| u64::from(test(64 * word + bit)) << bit).sum()).collect()
}

fn compare_pair<T: Number>(criterion: &mut Criterion, kind: u32) {
    let (lhs, rhs) = (&random(1, T::from).0, &random(2, T::from).0);
    let expected = words(|row| lhs[row] >= rhs[row]);
    let group = &mut group(criterion, &format!("compare {}", std::any::type_name::<T>()));
    each_backend(|name| {
        let (lhs, rhs) = (numbers(kind, lhs), numbers(kind, rhs));
        race(group, name, &expected, |words| {
            // SAFETY: the descriptors are of live arrays.
            output(words, |out, error| unsafe {
                bsv_compare(&lhs, BSV_GE, &rhs, BSV_FLOAT_IEEE, std::ptr::null(), out, error)
            })
        });
    });
    race(group, "fearless_simd", &expected, |words| T::fearless(lhs, rhs, words));
    race(group, "shift-and-or", &expected, |words| alternatives::shift_and_or(lhs, rhs, words));
    race(group, "fill-and-pack", &expected, |words| alternatives::fill_and_pack(lhs, rhs, words));
}

fn compare(criterion: &mut Criterion) {
    compare_pair::<u8>(criterion, BSV_TYPE_U8);
    compare_pair::<i32>(criterion, BSV_TYPE_I32);
    compare_pair::<i64>(criterion, BSV_TYPE_I64);
    compare_pair::<f64>(criterion, BSV_TYPE_F64);
}

fn byte_search(criterion: &mut Criterion) {
    let mut bytes = random(3, |byte| byte | 1);
    bytes.0[ROWS - 1] = 0;
    let bytes = &bytes.0;
    let group = &mut group(criterion, "byte search");
    each_backend(|name| {
        // SAFETY: the pointer comes with its array's length.
        race(group, name, &[1], |found| found[0] = unsafe { bsv_contains_byte(bytes.as_ptr().cast(), ROWS, 0) }.into());
    });
    race(group, "fearless_simd", &[1], |found| found[0] = alternatives::contains_byte(black_box(bytes), 0).into());
}

fn contains(criterion: &mut Criterion) {
    let mut rng = Rng::with_seed(4);
    let rows: Vec<String> = (0..ROWS).map(|_| (0..rng.usize(16..80)).map(|_| rng.lowercase()).collect()).collect();
    let ends = rows.iter().scan(0, |end, row| {
        *end += row.len() as i32;
        Some(*end)
    });
    let (offsets, bytes): (Vec<i32>, _) = ([0].into_iter().chain(ends).collect(), rows.concat());
    let column = strings(&offsets, &bytes);
    for needle in ["e", "special"] {
        let expected = words(|row| rows[row].contains(needle));
        let group = &mut group(criterion, &format!("contains {needle}"));
        each_backend(|name| {
            race(group, name, &expected, |words| {
                // SAFETY: the descriptor is of live vectors, and the needle comes with its length.
                output(words, |out, error| unsafe {
                    bsv_contains(&column, needle.as_ptr().cast(), needle.len(), 0, std::ptr::null(), out, error)
                })
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(300))
        .nresamples(2000);
    targets = compare, byte_search, contains
}
criterion_main!(benches);
