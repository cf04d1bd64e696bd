//! Compiling a piece of code for an instruction set that only some CPUs have.

/// The sets of CPU features that code is compiled for. [`vectorized!`] lists the features of each.
#[derive(Clone, Copy)]
pub enum Instructions {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx512Vbmi,
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon,
}

/// A proof that the CPU has some instructions.
///
/// # Safety
/// A value of the type can be made only on a CPU that has all the features of [`Target::INSTRUCTIONS`].
pub unsafe trait Target: Copy {
    const INSTRUCTIONS: Instructions;
}

/// Runs intrinsics that touch no memory.
#[allow(unused_macros, reason = "some targets have only the portable back end")]
macro_rules! proven {
    ($($body:tt)+) => {
        // SAFETY: used only where a value of the back end's type proves that the CPU has these instructions.
        unsafe { $($body)+ }
    };
}
#[allow(unused_imports, reason = "some targets have only the portable back end")]
pub(super) use proven;

/// `vectorized!(s, body)`: runs `body` in a function of its own, compiled for the [`Target`] `s`.
/// `vectorized!(s, with(a, b, c, d), body)` passes those variables as arguments, which travel in registers where
/// captures would go through memory.
///
/// The function is declared where the macro is used, so that a profile names the kernel and the instruction set:
/// `bitsieve::kernels::selection::masks::count::vectorized::avx2`.
macro_rules! vectorized {
    ($s:expr, with($($argument:tt),+), $body:expr) => {{
        $crate::simd::vectorized!(@function);
        vectorized(
            $s,
            ($($argument),+),
            #[inline(always)]
            move |($($argument),+)| $body,
        )
    }};
    ($s:expr, $body:expr) => {{
        $crate::simd::vectorized!(@function);
        vectorized(
            $s,
            ((), (), (), ()),
            #[inline(always)]
            |_| $body,
        )
    }};
    (@function) => {
        #[inline(always)]
        fn vectorized<S: $crate::simd::Target, A, B, C, D, R>(
            _proof: S,
            arguments: (A, B, C, D),
            body: impl FnOnce((A, B, C, D)) -> R,
        ) -> R {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::vectorized!(@if S is Avx2, avx2(arguments, body), "avx2,bmi1,bmi2,popcnt,lzcnt");
            #[cfg(target_arch = "x86_64")]
            $crate::simd::vectorized!(
                @if S is Avx512, avx512(arguments, body),
                "avx512f,avx512bw,avx512dq,avx512vl,avx2,bmi1,bmi2,popcnt,lzcnt"
            );
            #[cfg(target_arch = "x86_64")]
            $crate::simd::vectorized!(
                @if S is Avx512Vbmi, avx512_vbmi(arguments, body),
                "avx512vbmi,avx512f,avx512bw,avx512dq,avx512vl,avx2,bmi1,bmi2,popcnt,lzcnt"
            );
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            $crate::simd::vectorized!(@if S is Neon, neon(arguments, body), "neon");

            #[inline(never)]
            fn portable<A, B, C, D, R>(a: A, b: B, c: C, d: D, body: impl FnOnce((A, B, C, D)) -> R) -> R {
                body((a, b, c, d))
            }
            let (a, b, c, d) = arguments;
            portable(a, b, c, d, body)
        }
    };
    (@if $target:ident is $instructions:ident, $name:ident($arguments:ident, $body:ident), $features:literal) => {
        if const { matches!($target::INSTRUCTIONS, $crate::simd::Instructions::$instructions) } {
            #[target_feature(enable = $features)]
            #[inline(never)]
            fn $name<A, B, C, D, R>(a: A, b: B, c: C, d: D, body: impl FnOnce((A, B, C, D)) -> R) -> R {
                body((a, b, c, d))
            }
            let (a, b, c, d) = $arguments;
            // SAFETY: the caller holds a value of the target, which exists only on a CPU with these features.
            return unsafe { $name(a, b, c, d, $body) };
        }
    };
}
pub(crate) use vectorized;
