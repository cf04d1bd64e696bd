//! What needs a process of its own: first use, the environment, and running out of memory.

mod caps;
mod memory;
mod threads;

use std::ffi::CStr;
use std::process::Command;

use bitsieve::*;

use crate::support::abi::{Outcome, attempt, refused_naming};
use crate::support::backend::available;

const CHILD: &str = "BSV_TEST_CHILD";

/// Runs the test `name` again in a fresh process for each value of `BSV_BACKEND`, and there calls `body`.
fn isolated(name: &str, backends: &[Option<&str>], body: impl FnOnce()) {
    if std::env::var_os(CHILD).is_some() {
        return body();
    }
    for backend in backends {
        let mut command = Command::new(std::env::current_exe().expect("the test binary"));
        command.args(["--exact", &format!("process::{name}"), "--nocapture"]).env(CHILD, "1").env_remove("BSV_BACKEND");
        let output = command.envs(backend.map(|backend| ("BSV_BACKEND", backend))).output().expect("a child process");
        let [out, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(
            output.status.success() && out.contains("1 passed"),
            "BSV_BACKEND={backend:?}: {}\n{out}\n{errors}",
            output.status
        );
    }
}

fn names() -> Vec<Option<&'static str>> {
    available().into_iter().map(|name| name.to_str().ok()).collect()
}

fn backend() -> &'static str {
    // SAFETY: the name is a static C string.
    unsafe { CStr::from_ptr(bsv_backend()) }.to_str().expect("an ASCII name")
}

fn any_call() -> Outcome {
    // SAFETY: a mask with no words.
    attempt(|error| unsafe { bsv_mask_count(&bsv_mask::default(), 3, &mut 0, error) })
}

#[test]
fn the_default_is_the_best_that_the_cpu_has() {
    isolated("the_default_is_the_best_that_the_cpu_has", &[None], || {
        assert_eq!(Some(backend()), names()[0]);
        #[cfg(target_arch = "x86_64")]
        assert_eq!(
            names().contains(&Some("avx2")),
            is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2")
        );
    });
}

#[test]
fn the_environment_picks_a_back_end() {
    isolated("the_environment_picks_a_back_end", &names(), || {
        any_call().unwrap();
        assert_eq!(backend(), std::env::var("BSV_BACKEND").unwrap());
    });
}

#[test]
fn a_bad_name_in_the_environment_fails_calls() {
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    isolated("a_bad_name_in_the_environment_fails_calls", &[Some("abacus"), Some(foreign)], || {
        let name = std::env::var("BSV_BACKEND").unwrap();
        for _ in 0..2 {
            let status = if name == foreign { BSV_ERROR_UNSUPPORTED } else { BSV_ERROR_ARGUMENT };
            refused_naming(any_call(), status, &["BSV_BACKEND", &name]);
        }
        assert_eq!(backend(), "invalid");
        // SAFETY: a C string.
        attempt(|error| unsafe { bsv_use_backend(c"portable".as_ptr(), error) }).unwrap();
        any_call().unwrap();
    });
}
