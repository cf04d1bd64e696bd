//! Somebody else's Rust library, which allocates and unwinds with its own runtime.

#[no_mangle]
pub extern "C" fn other_catches_its_panic() -> bool {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new("on purpose"))).is_err()
}
