//! The global allocator, which counts each thread's allocations and refuses them on request.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Which requests for more memory are refused, whatever their size.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    None,
    /// Only the one that comes after this many.
    Nth(usize),
    /// All that come after this many.
    FromNth(usize),
    /// Those that would hold more bytes than this.
    Bytes(usize),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Requests for a block, or for a larger one.
    pub allocations: usize,
    /// The bytes that they added, freed or not.
    pub allocated: usize,
    pub refusals: usize,
    pub held: isize,
    pub peak: isize,
}

thread_local! {
    static METER: Cell<Option<(Limit, Usage)>> = const { Cell::new(None) };
}

/// Runs `work` under `limit`, and reports what it allocated on this thread.
pub fn metered<T>(limit: Limit, work: impl FnOnce() -> T) -> (T, Usage) {
    assert!(METER.replace(Some((limit, Usage::default()))).is_none(), "meters don't nest");
    let result = work();
    (result, METER.take().expect("set above").1)
}

/// Runs `work` with any meter of this thread stopped.
pub fn unmetered<T>(work: impl FnOnce() -> T) -> T {
    let meter = METER.take();
    let result = work();
    METER.set(meter);
    result
}

/// Accounts for a block that changes from `old` bytes to `new`; false if that is refused.
fn admit(old: usize, new: usize) -> bool {
    let Some((limit, mut usage)) = METER.get() else { return true };
    let held = usage.held + new as isize - old as isize;
    let grows = new > old;
    let refuse = match limit {
        Limit::None => false,
        Limit::Nth(count) => grows && usage.allocations == count,
        Limit::FromNth(count) => grows && usage.allocations >= count,
        Limit::Bytes(budget) => grows && held > budget as isize,
    };
    usage.allocations += usize::from(grows);
    if refuse {
        usage.refusals += 1;
    } else {
        usage.allocated += new.saturating_sub(old);
        usage.held = held;
        usage.peak = usage.peak.max(held);
    }
    METER.set(Some((limit, usage)));
    !refuse
}

struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

// SAFETY: every block comes from, and returns to, the system allocator.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller of `alloc` promises that the layout has a size.
        if admit(0, layout.size()) { unsafe { System.alloc(layout) } } else { std::ptr::null_mut() }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `block` is ours, and so the system's, with this layout.
        if admit(layout.size(), size) { unsafe { System.realloc(block, layout, size) } } else { std::ptr::null_mut() }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        admit(layout.size(), 0);
        // SAFETY: the caller promises that `block` is ours, and so the system's, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}
