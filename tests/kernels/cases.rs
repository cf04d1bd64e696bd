//! Runs seeded random cases, and tables of known answers on every layout.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Once;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRunner};

use crate::support::backend::announce;
use crate::support::call::Call;
use crate::support::column::{Column, Layout, Shape};
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::value::{Truth, Type, Value};

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number, not {text:?}")))
}

/// `count` scaled by `BSV_TEST_PERCENT`.
pub fn scaled(count: usize) -> usize {
    (count * setting("BSV_TEST_PERCENT", 100) / 100).max(1)
}

/// All of `items`, or a sample of them when the tests are scaled down.
pub fn sample<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    let mut picks: Vec<_> = (0..items.len()).collect();
    Rng::seeded(items.len() as u64).shuffle(&mut picks);
    picks.truncate(scaled(items.len()));
    picks.sort_unstable();
    picks.into_iter().filter_map(|index| items[index].take()).collect()
}

/// Every length past two words, and those around larger vector groups and the 4,096-row block.
pub fn lengths() -> Vec<usize> {
    let edges = [192, 256, 512, 4096, 8192].into_iter().flat_map(|edge| edge - 1..=edge + 1);
    sample((0..=130).chain(edges))
}

thread_local! {
    /// The random case that this thread is running.
    static CASE: Cell<Option<(&'static str, usize)>> = const { Cell::new(None) };
}

extern "C" fn name_the_case(_signal: i32) {
    announce(&format!("memory fault in {:?}, case {:?}", std::thread::current().name(), CASE.get()));
}

/// Names the test that touches a guard page, and mutes the failures that shrinking goes through.
fn install_handlers() {
    // SAFETY: a valid action. The handler runs once; the fault then recurs and ends the process.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = name_the_case as *const () as usize;
        action.sa_flags = libc::SA_RESETHAND | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut());
    }
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if CASE.get().is_none() || !panic.location().is_some_and(|place| place.file().contains("support")) {
            report(panic);
        }
    }));
}

/// Runs `scenario` on `count` tapes, and shrinks the first that fails.
pub fn random<F: Fn(&mut Rng)>(count: usize, scenario: F) {
    static HANDLERS: Once = Once::new();
    HANDLERS.call_once(install_handlers);
    let name = std::any::type_name::<F>();
    let mut seed = DefaultHasher::new();
    (name, setting("BSV_TEST_SEED", 0)).hash(&mut seed);
    let config = Config {
        cases: scaled(count) as u32,
        failure_persistence: None,
        max_shrink_iters: 1000,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(seed.finish()),
        ..Config::default()
    };
    let tapes = (prop::collection::vec(any::<u8>(), 64), any::<u64>().no_shrink());
    let outcome = TestRunner::new(config).run(&tapes, |(tape, seed)| {
        CASE.set(Some((name, CASE.get().map_or(0, |(_, number)| number + 1))));
        scenario(&mut Rng::new(&tape, seed));
        Ok(())
    });
    CASE.set(None);
    outcome.unwrap_or_else(|failure| {
        panic!("{}", failure.to_string().split("minimal failing input").next().unwrap_or_default())
    });
}

/// As [`random`], with a type drawn from `types` for each case.
pub fn random_typed<F: Fn(&mut Rng, Type)>(count: usize, types: &[Type], scenario: F) {
    random(count, |rng| {
        let ty = rng.pick(types);
        scenario(rng, ty);
    });
}

/// Checks known answers, of the oracle too, on every layout, in full words and in tails.
///
/// `constants` are the operands after the first; each is given both as a constant and as a column.
#[track_caller]
pub fn known(ty: Type, predicate: &Predicate, constants: &[Value], rows: &[(Value, Truth)]) {
    let judge = predicate.oracle(ty);
    for (value, truth) in rows {
        let operands: Vec<_> = [value].into_iter().chain(constants).collect();
        assert_eq!(judge(&operands), *truth, "the oracle, on {predicate:?} of {operands:?}");
    }
    let rng = &mut Rng::seeded(rows.len() as u64);
    for shape in Shape::all(ty) {
        // Constants hold one value and fixed-width strings one length, so they take a row at a time.
        let alone = shape.layout == Layout::Constant || shape.layout == Layout::Flat && ty == Type::Bytes;
        for group in sample(rows.chunks(if alone { 1 } else { rows.len() })) {
            for count in [group.len(), group.len() + 135] {
                let (values, truths): (Vec<_>, Vec<_>) = group.iter().cycle().take(count).cloned().unzip();
                let mut columns = vec![Column::of(rng, ty, shape, &values)];
                if columns[0].values != values {
                    assert!(shape.layout == Layout::Flat, "only a string too wide is changed");
                    continue;
                }
                for constant in constants {
                    let layout = if rng.one_in(2) { Layout::Constant } else { Layout::general(rng, ty) };
                    columns.push(Column::of(rng, ty, layout, &vec![constant.clone(); count]));
                }
                for call in [Call::plain(count), Call::draw(rng, count)] {
                    predicate.check_against(rng, &columns.iter().collect::<Vec<_>>(), &call, &truths);
                }
            }
        }
    }
}

/// [`known`] for a predicate on strings that are all in `yes` or `no`, and on a null.
#[track_caller]
pub fn known_text<T: AsRef<[u8]>>(predicate: &Predicate, yes: &[T], no: &[T]) {
    let rows = |texts: &[T], truth| texts.iter().map(|text| (Value::text(text), Some(truth))).collect::<Vec<_>>();
    known(Type::Bytes, predicate, &[], &[rows(yes, true), rows(no, false), vec![(Value::Null, None)]].concat());
}

pub fn ints(ty: Type, numbers: impl IntoIterator<Item = i128>) -> Vec<Value> {
    numbers.into_iter().map(|number| ty.of_int(number)).collect()
}
