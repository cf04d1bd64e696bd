//! The global allocator, which counts each thread's allocations and refuses them on request.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Allocations below this size are taken not to grow with the input, unless they pile up.
const SMALL: usize = 16 << 10;

#[derive(Clone, Copy, Debug)]
pub enum Limit {
    None,
    /// Refuses the allocations that aren't small, after this many.
    LargeAllocations(usize),
    /// Refuses to hold more bytes than this, but for a few small allocations.
    Bytes(usize),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub allocations: usize,
    large: usize,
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

/// Accounts for a block that changes from `old` bytes to `new`; false if that is refused.
fn admit(old: usize, new: usize) -> bool {
    let Some((limit, mut usage)) = METER.get() else { return true };
    let held = usage.held + new as isize - old as isize;
    let large = new > old && new >= SMALL;
    let refuse = match limit {
        Limit::None => false,
        Limit::LargeAllocations(count) => large && usage.large >= count,
        Limit::Bytes(budget) => new > old && held > (budget + if large { 0 } else { 8 * SMALL }) as isize,
    };
    usage.allocations += usize::from(new > 0);
    usage.large += usize::from(large);
    usage.refusals += usize::from(refuse);
    if !refuse {
        (usage.held, usage.peak) = (held, usage.peak.max(held));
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
        // SAFETY: the caller's promise is passed on.
        if admit(0, layout.size()) { unsafe { System.alloc(layout) } } else { std::ptr::null_mut() }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        if admit(layout.size(), size) { unsafe { System.realloc(block, layout, size) } } else { std::ptr::null_mut() }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        admit(layout.size(), 0);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(block, layout) }
    }
}
