//! Whether PEXT and PDEP are worth using. AMD's CPUs before Zen 3 run them in microcode, for hundreds of cycles.

use std::arch::x86_64::__cpuid;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

const UNKNOWN: u8 = 0;
const SLOW: u8 = 1;
const FAST: u8 = 2;
static SPEED: AtomicU8 = AtomicU8::new(UNKNOWN);

/// Asks the CPU, unless that has been done: a hypervisor takes microseconds to answer.
pub(super) fn detect() {
    if SPEED.load(Relaxed) == UNKNOWN {
        #[allow(unused_unsafe, reason = "the intrinsic is safe only in later versions of Rust")]
        // SAFETY: every x86-64 CPU has CPUID, with these two leaves.
        let [vendor, signature] = [0, 1].map(|leaf| unsafe { __cpuid(leaf) });
        let vendor = [vendor.ebx, vendor.edx, vendor.ecx].map(u32::to_le_bytes);
        SPEED.store(if is_microcoded(vendor.as_flattened(), signature.eax) { SLOW } else { FAST }, Relaxed);
    }
}

#[inline(always)]
pub(super) fn is_fast() -> bool {
    SPEED.load(Relaxed) == FAST
}

fn is_microcoded(vendor: &[u8], signature: u32) -> bool {
    const ZEN_3_FAMILY: u32 = 0x19;
    let base_family = signature >> 8 & 0xf;
    let extended_family = signature >> 20 & 0xff;
    matches!(vendor, b"AuthenticAMD" | b"HygonGenuine") && base_family + extended_family < ZEN_3_FAMILY
}

#[cfg(test)]
mod tests {
    use super::is_microcoded;

    #[test]
    fn only_amd_designs_before_zen_3_are_slow() {
        for (cpu, vendor, signature, is_slow) in [
            ("Excavator", b"AuthenticAMD", 0x0066_0f01, true),
            ("Zen 1", b"AuthenticAMD", 0x0080_0f12, true),
            ("Zen 2", b"AuthenticAMD", 0x0083_0f10, true),
            ("Dhyana", b"HygonGenuine", 0x0090_0f01, true),
            ("Zen 3", b"AuthenticAMD", 0x00a0_0f11, false),
            ("Zen 5", b"AuthenticAMD", 0x00b0_0f21, false),
            ("Haswell", b"GenuineIntel", 0x0003_06c3, false),
        ] {
            assert_eq!(is_microcoded(vendor, signature), is_slow, "{cpu}");
        }
    }
}
