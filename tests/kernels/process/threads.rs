//! Sixteen threads make the first calls of a process, and the first use of what they share.

use std::rc::Rc;
use std::sync::Barrier;

use bitsieve::*;

use super::{any_call, isolated, names};
use crate::support::abi::Tail;
use crate::support::call::Call;
use crate::support::column::{Column, Layout};
use crate::support::predicate::{Pattern, Predicate, Set};
use crate::support::rng::Rng;
use crate::support::tree::{Operand, Tree};
use crate::support::value::{Type, Value};

fn together(work: impl Fn(u64) + Sync) {
    let (start, work) = (&Barrier::new(16), &work);
    std::thread::scope(|scope| {
        for index in 0..16 {
            scope.spawn(move || {
                start.wait();
                work(index);
            });
        }
    });
}

#[test]
fn sixteen_threads() {
    isolated("threads::sixteen_threads", &[vec![None], names()[1..].to_vec()].concat(), || {
        together(|_| any_call().unwrap());

        let rng = &mut Rng::seeded(0);
        let words: Vec<_> =
            (0..3000).map(|index| Value::text(format!("Straße {index} of {}", index * 7919 % 1000))).collect();
        let like = Pattern::new(BSV_PATTERN_LIKE, "%STRAẞE _7%1", BSV_CASE_FOLD);
        let any = Pattern {
            texts: (10..40).map(|index| Value::text(format!("f {index}"))).collect(),
            ..Pattern::new(BSV_PATTERN_CONTAINS, "", 0)
        };
        let set = Rc::new(Set::new(Type::Bytes, words.iter().step_by(3).cloned().collect(), 0));
        let predicates = [Predicate::Match(like.clone()), Predicate::Match(any.clone()), Predicate::In(set.clone())];
        let mut truths = predicates.each_ref().map(|predicate| predicate.truths(Type::Bytes, &[&words])).to_vec();
        truths.push((0..words.len()).map(|row| Some(truths.iter().any(|truths| truths[row] == Some(true)))).collect());
        let tree =
            Tree::Or(predicates.map(|predicate| Tree::test(Type::Bytes, predicate, vec![Operand::Column(0)])).to_vec());
        let (patterns, set, filter) =
            ([like, any].map(|pattern| pattern.compile(rng).unwrap()), set.compile(rng), tree.compile(rng).unwrap());
        let (set, filter) = (&set, &filter);

        together(|seed| {
            let rng = &mut Rng::seeded(seed);
            let column = Column::of(rng, Type::Bytes, Layout::STRINGS[seed as usize % 5], &words);
            for which in (0..12).map(|turn| turn % 4) {
                let call = Call::draw(rng, words.len());
                // SAFETY: the column and the compiled objects are alive.
                let answer = call.run(rng, None, |Tail { flags, selection, out, error }| unsafe {
                    match which {
                        0 | 1 => bsv_match(&column.raw, patterns[which].raw, flags, selection, out, error),
                        2 => bsv_in(&column.raw, set.raw, flags, selection, out, error),
                        _ => bsv_filter_run(filter.raw, &column.raw, 1, words.len(), flags, selection, out, error),
                    }
                });
                assert_eq!(call.first_wrong(&answer.unwrap(), &truths[which]), None, "object {which}");
            }
        });
    });
}
