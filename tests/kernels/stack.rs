//! Every kind of call on a thread with 128 KiB of stack.

use crate::cases::random;
use crate::support::scenario::{arithmetic, compact, filter, predicates, text};
use crate::support::value::Type;

pub fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    let thread = std::thread::Builder::new().name(name).stack_size(128 << 10).spawn(work).expect("a thread");
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}

#[test]
fn every_kernel() {
    on_small_stack(|| {
        random(200, |rng| {
            let (ty, number) = (rng.pick(&[Type::Bytes, Type::I128, Type::F64]), rng.pick(&Type::NUMBERS));
            for scenario in [predicates::compare, predicates::between, predicates::membership, compact::compact] {
                scenario(&mut rng.fork(), ty);
            }
            arithmetic::arithmetic(&mut rng.fork(), number);
            for scenario in [predicates::logic, text::contains, text::pattern, text::many_patterns, filter::filter] {
                scenario(&mut rng.fork());
            }
        });
    });
}
