//! Runs a check on each back end. The switch is process-wide, so checks take turns.

use std::ffi::CStr;
use std::sync::{LazyLock, Mutex, PoisonError};

use bitsieve::*;

use super::abi::attempt;

/// Every back end that this CPU runs, best first.
pub fn available() -> Vec<&'static CStr> {
    let names = (0..).map(|index| bsv_backend_at(index)).take_while(|name| !name.is_null());
    // SAFETY: the names are static C strings.
    names.map(|name| unsafe { CStr::from_ptr(name) }).collect()
}

/// The back ends under test: those that `BSV_TEST_BACKENDS` or else `BSV_BACKEND` names, or all.
static CHOSEN: LazyLock<Vec<&'static CStr>> = LazyLock::new(|| {
    let all = available();
    let find = |name: &str| {
        let found = all.iter().find(|backend| backend.to_bytes() == name.as_bytes());
        *found.unwrap_or_else(|| panic!("the environment names {name}, but this CPU runs {all:?}"))
    };
    let chosen = match std::env::var("BSV_TEST_BACKENDS").or(std::env::var("BSV_BACKEND")) {
        Ok(list) => list.split(',').map(find).collect(),
        Err(_) => all.clone(),
    };
    assert!(!chosen.is_empty(), "no back end to test");
    announce(&format!("back ends under test: {chosen:?}"));
    chosen
});

/// Prints past the test harness's capture.
pub fn announce(line: &str) {
    use std::io::Write;
    writeln!(std::io::stderr(), "{line}").expect("standard error is open");
}

pub fn on_each_backend(check: impl FnMut(&str)) {
    on_backends(&CHOSEN, check);
}

/// For the few checks that are too slow to repeat.
pub fn on_best_backend(mut check: impl FnMut()) {
    on_backends(&CHOSEN[..1], |_| check());
}

fn on_backends(names: &[&CStr], mut check: impl FnMut(&str)) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    for &name in names {
        // SAFETY: both names are C strings.
        unsafe {
            attempt(|error| bsv_use_backend(name.as_ptr(), error)).expect("a listed back end");
            assert_eq!(CStr::from_ptr(bsv_backend()), name);
        }
        check(&name.to_string_lossy());
    }
}
