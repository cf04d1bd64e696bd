//! Times contenders in short paired blocks.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use crate::case::{Case, Contender};

/// The length of one sample, unless a single pass takes longer.
const SAMPLE: Duration = Duration::from_micros(200);
/// Untimed work before each sample, which refills the caches and lets the clock speed settle. Some
/// CPUs stay slowed for 2 ms after a 512-bit instruction, which the next contender must not pay for.
const WARM_UP: Duration = Duration::from_micros(2500);
/// A pass that takes this long gains nothing from a warm-up.
const SLOW_PASS: Duration = Duration::from_millis(25);

/// Adds `blocks` samples to each contender. A block visits every case, so a burst of noise spoils
/// one sample of many cases rather than every sample of one.
pub fn measure(cases: &mut [(String, Case)], blocks: usize, label: &str) {
    let terminal = std::io::stderr().is_terminal();
    if !terminal {
        eprintln!("{label}");
    }
    let pass_times: Vec<Vec<Duration>> =
        cases.iter_mut().map(|(_, case)| case.contenders.iter_mut().map(estimate_pass).collect()).collect();
    for block in 0..blocks {
        if terminal {
            eprint!("\r{label}: block {} of {blocks}\x1b[K", block + 1);
        }
        for ((_, case), pass_times) in cases.iter_mut().zip(&pass_times) {
            let count = case.contenders.len();
            for turn in 0..count {
                let index = if block % 2 == 0 { turn } else { count - 1 - turn };
                sample(&mut case.contenders[index], pass_times[index]);
            }
        }
    }
    if terminal {
        eprint!("\r\x1b[K");
    }
}

fn sample(contender: &mut Contender, pass: Duration) {
    let (start, passes) = (Instant::now(), SAMPLE.div_duration_f64(pass).ceil() as u32);
    while pass < SLOW_PASS && start.elapsed() < WARM_UP {
        (contender.run)(passes);
    }
    let elapsed = time(contender, passes);
    contender.samples.push(elapsed.as_nanos() as f64 / f64::from(passes));
}

fn estimate_pass(contender: &mut Contender) -> Duration {
    let first = time(contender, 1);
    if first >= SLOW_PASS {
        return first;
    }
    let mut passes = 1;
    while time(contender, passes) < SAMPLE / 8 {
        passes *= 4;
    }
    // The faster of two tries, in case one is interrupted.
    let elapsed = time(contender, passes).min(time(contender, passes));
    (elapsed / passes).max(Duration::from_nanos(1))
}

fn time(contender: &mut Contender, passes: u32) -> Duration {
    let start = Instant::now();
    (contender.run)(passes);
    start.elapsed()
}

pub fn pin_to_one_cpu() {
    // SAFETY: an all-zero `cpu_set_t` is the empty set, and the size passed is its own.
    #[cfg(target_os = "linux")]
    let pinned = unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu().max(0) as usize, &mut set);
        libc::sched_setaffinity(0, size_of_val(&set), &set) == 0
    };
    #[cfg(not(target_os = "linux"))]
    let pinned = false;
    if !pinned {
        eprintln!("bitsieve-race: not pinned to one CPU, so expect more noise");
    }
}
