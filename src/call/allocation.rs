//! Allocation that reports a lack of memory, where Rust's own would abort.

use super::context::Call;
use super::report::{Failed, Result, Status};

impl Call {
    #[cold]
    pub fn out_of_memory(&self) -> Failed {
        self.fail(Status::Memory, None, format_args!("out of memory"))
    }

    /// Everything is allocated through this and the methods below it.
    pub fn reserve<T>(&self, items: &mut Vec<T>, more: usize) -> Result {
        items.try_reserve(more).map_err(|_| self.out_of_memory())
    }

    pub fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    pub fn extend<T: Clone>(&self, items: &mut Vec<T>, more: &[T]) -> Result {
        self.reserve(items, more.len())?;
        items.extend_from_slice(more);
        Ok(())
    }

    pub fn copied<T: Clone>(&self, items: &[T]) -> Result<Vec<T>> {
        let mut copy = Vec::new();
        self.extend(&mut copy, items)?;
        Ok(copy)
    }

    pub fn filled<T: Clone>(&self, item: T, count: usize) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.reserve(&mut items, count)?;
        items.resize(count, item);
        Ok(items)
    }

    /// Adds copies of `item` until there are at least `count`.
    pub fn lengthen<T: Clone>(&self, items: &mut Vec<T>, count: usize, item: T) -> Result {
        if count > items.len() {
            self.reserve(items, count - items.len())?;
            items.resize(count, item);
        }
        Ok(())
    }

    pub fn collect<T>(&self, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
        let items = items.into_iter();
        let mut all = Vec::new();
        self.reserve(&mut all, items.size_hint().0)?;
        for item in items {
            self.push(&mut all, item)?;
        }
        Ok(all)
    }

    pub fn boxed<T>(&self, value: T) -> Result<Box<T>> {
        const { assert!(size_of::<T>() != 0) };
        // SAFETY: the assertion above shows that the layout has a size.
        let place = unsafe { std::alloc::alloc(std::alloc::Layout::new::<T>()) }.cast::<T>();
        if place.is_null() {
            return Err(self.out_of_memory());
        }
        // SAFETY: the global allocator just gave `place` with the layout of a `T`, which is what `Box` frees.
        unsafe {
            place.write(value);
            Ok(Box::from_raw(place))
        }
    }
}
