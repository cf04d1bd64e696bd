//! A reference-counted value. `Arc` would do, but stable Rust can't make one without aborting if memory runs out.

use super::context::Call;
use super::report::Result;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};

struct Counted<T> {
    owners: AtomicUsize,
    value: T,
}

pub struct Shared<T>(NonNull<Counted<T>>);

// SAFETY: as for `Arc`: threads share a `&T`, the last of them drops the `T`, and the count is atomic.
unsafe impl<T: Send + Sync> Send for Shared<T> {}
// SAFETY: a `&Shared` gives only a `&T` and more `Shared`s, which are `Send` under the same bounds.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub fn new(cx: &Call, value: T) -> Result<Self> {
        let counted = cx.boxed(Counted { owners: AtomicUsize::new(1), value })?;
        Ok(Self(NonNull::from(Box::leak(counted))))
    }

    fn counted(&self) -> &Counted<T> {
        // SAFETY: `self` is one of the owners, so the allocation has not been freed.
        unsafe { self.0.as_ref() }
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.counted().value
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        // Only leaked owners can count this high. The value is then never freed, which is safe.
        let add_one = |owners: usize| Some(owners.saturating_add(1));
        let _always_succeeds = self.counted().owners.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add_one);
        Self(self.0)
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        let take_one = |owners: usize| (owners != usize::MAX).then(|| owners - 1);
        if self.counted().owners.fetch_update(Ordering::AcqRel, Ordering::Relaxed, take_one) == Ok(1) {
            // SAFETY: `new` leaked this box, and the count shows that no other owner is left.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}
