//! Work on many threads, whose results are taken in order and in bounded memory.

use crate::Result;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, mpsc};

/// A worker that is ahead of the consumer waits once it has sent this many results for one unit.
const QUEUED_RESULTS: usize = 16;
/// The units that may be started or done but not yet consumed, for each thread.
const UNITS_PER_THREAD: usize = 2;

/// Runs `produce` on each unit. `consume` gets what they send on the calling thread, in the units' order, until it breaks
/// or fails. Sending breaks from then on.
pub fn for_each<U, T: Send>(
    threads: usize,
    units: impl Iterator<Item = U> + Send,
    produce: impl Fn(U, &dyn Fn(T) -> ControlFlow<()>) + Sync,
    mut consume: impl FnMut(T) -> Result<ControlFlow<()>>,
) -> Result {
    // Each unit has a channel, and this one carries their receivers in order.
    let (queue, in_order) = mpsc::sync_channel(UNITS_PER_THREAD * threads);
    let work = Mutex::new((units, queue));
    let take_unit = move || {
        let (units, queue) = &mut *work.lock().ok()?;
        let unit = units.next()?;
        let (sender, receiver) = mpsc::sync_channel(QUEUED_RESULTS);
        queue.send(receiver).ok().map(|()| (unit, sender))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    // The workers own the queue, so it closes when the last of them ends.
    let take_unit = Arc::new(take_unit);
    pool.in_place_scope(|scope| {
        for take_unit in vec![take_unit; threads] {
            let produce = &produce;
            scope.spawn(move |_| {
                while let Some((unit, sender)) = take_unit() {
                    produce(unit, &|result| sender.send(result).map_or(ControlFlow::Break(()), ControlFlow::Continue));
                }
            });
        }
        for result in in_order.into_iter().flatten() {
            if consume(result)?.is_break() {
                break;
            }
        }
        Ok(())
    })
}
