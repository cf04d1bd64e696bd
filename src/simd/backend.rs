//! Which back ends exist, and which one is in use.

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
use super::neon::Neon;
use super::portable::Portable;
use super::unpack::Unpack;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512, unpack::Vbmi};
use std::ffi::{CStr, CString, c_char};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[cfg(not(target_arch = "x86_64"))]
type Vbmi = std::convert::Infallible;

/// The back ends of every architecture, best first.
pub const NAMES: [&CStr; 4] = [c"avx512", c"avx2", c"neon", c"portable"];

/// The discriminant is the index in [`NAMES`].
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Backend {
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512) = 0,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2) = 1,
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon(Neon) = 2,
    Portable(Portable) = 3,
}

/// `with_backend!(backend, |s| body)`: runs `body` with `s` as the back end's [`super::Simd`].
macro_rules! with_backend {
    ($backend:expr, |$s:ident| $body:expr) => {
        match $backend {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx512($s) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx2($s) => $body,
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            $crate::simd::Backend::Neon($s) => $body,
            $crate::simd::Backend::Portable($s) => $body,
        }
    };
}
pub(crate) use with_backend;

/// The same, with `body` compiled for the back end.
macro_rules! dispatch {
    ($backend:expr, |$s:ident| $body:expr) => {
        $crate::simd::with_backend!($backend, |$s| $crate::simd::vectorized!($s, $body))
    };
}
pub(crate) use dispatch;

/// The same with `u` as the back end's [`super::Unpack`], which for AVX-512 uses VBMI if the CPU has it.
macro_rules! dispatch_unpack {
    ($backend:expr, |$u:ident| $body:expr) => {
        match ($backend, $backend.vbmi()) {
            #[cfg(target_arch = "x86_64")]
            (_, Some($u)) => $crate::simd::vectorized!($u, $body),
            (backend, _) => $crate::simd::dispatch!(backend, |$u| $body),
        }
    };
}
pub(crate) use dispatch_unpack;

impl Backend {
    /// The proof of VBMI, if this is AVX-512 on a CPU that has it.
    #[inline(always)]
    pub fn vbmi(self) -> Option<Vbmi> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(wide) => Vbmi::detect(wide),
            _ => None,
        }
    }

    /// See [`Unpack::PERMUTED_TABLE_BITS`].
    pub fn permuted_table_bits(self) -> usize {
        fn of<U: Unpack>(_proof: U) -> usize {
            U::PERMUTED_TABLE_BITS
        }
        match self.vbmi() {
            #[cfg(target_arch = "x86_64")]
            Some(vbmi) => of(vbmi),
            _ => with_backend!(self, |s| of(s)),
        }
    }

    pub fn portable() -> Self {
        Self::Portable(Portable)
    }

    /// Those that this CPU runs, best first.
    pub fn available() -> impl Iterator<Item = Self> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Neon::detect().map(Self::Neon),
            Some(Self::Portable(Portable)),
        ];
        detected.into_iter().flatten()
    }

    fn without_downclocking(self) -> Self {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(wide) => wide.without_downclocking().map_or(self, Self::Avx2),
            _ => self,
        }
    }

    pub fn named(name: &CStr) -> Option<Self> {
        Self::available().find(|backend| backend.name() == name)
    }

    pub fn name(self) -> &'static CStr {
        NAMES[usize::from(self.index())]
    }

    fn index(self) -> u8 {
        // SAFETY: a `repr(u8)` enum whose fields have no size is its discriminant.
        unsafe { std::mem::transmute::<Self, u8>(self) }
    }
}

const UNCHOSEN: u8 = u8::MAX;
static CHOSEN: AtomicU8 = AtomicU8::new(UNCHOSEN);
static WITHOUT_DOWNCLOCKING: AtomicU8 = AtomicU8::new(UNCHOSEN);

#[inline(always)]
fn read(choice: &AtomicU8) -> Option<Backend> {
    let index = choice.load(Relaxed);
    // SAFETY: every other value stored in either is the index of a `Backend`, which only detection makes.
    (index != UNCHOSEN).then(|| unsafe { std::mem::transmute::<u8, Backend>(index) })
}

#[inline(always)]
pub fn chosen() -> Option<Backend> {
    read(&CHOSEN)
}

/// The back end for work that gains too little from the widest vectors to be worth a lower clock. One that was
/// asked for by name does that too.
#[inline(always)]
pub fn without_downclocking() -> Option<Backend> {
    read(&WITHOUT_DOWNCLOCKING)
}

/// Settles on the back end that the environment requests, or else the best. `None` if the request is bad.
pub fn choose() -> Option<Backend> {
    settle(requested().as_deref())
}

/// The same for a kernel of the C API, which may neither lock nor allocate.
///
/// # Safety
/// No other thread changes the environment meanwhile.
pub unsafe fn choose_without_locking() -> Option<Backend> {
    // SAFETY: the caller has promised that.
    settle(unsafe { requested_without_locking() })
}

fn settle(requested: Option<&CStr>) -> Option<Backend> {
    let (backend, without_downclocking) = match requested {
        Some(name) => Backend::named(name).map(|named| (named, named))?,
        None => Backend::available().next().map(|best| (best, best.without_downclocking()))?,
    };
    for (choice, backend) in [(&WITHOUT_DOWNCLOCKING, without_downclocking), (&CHOSEN, backend)] {
        let _another_thread_was_first = choice.compare_exchange(UNCHOSEN, backend.index(), Relaxed, Relaxed);
    }
    chosen()
}

pub fn switch_to(backend: Backend) {
    WITHOUT_DOWNCLOCKING.store(backend.index(), Relaxed);
    CHOSEN.store(backend.index(), Relaxed);
}

/// `BSV_BACKEND`, unless it is unset or empty. `std::env` holds the lock that a Rust host's `set_var` takes.
pub fn requested() -> Option<CString> {
    CString::new(std::env::var_os("BSV_BACKEND")?.into_encoded_bytes()).ok().filter(|name| !name.is_empty())
}

/// The same with no lock and no allocation.
///
/// # Safety
/// No other thread changes the environment during the call, or for `'a`.
pub unsafe fn requested_without_locking<'a>() -> Option<&'a CStr> {
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
    }
    // SAFETY: `getenv` gives NULL or a C string, which lasts because the environment does not change.
    let name = unsafe {
        std::ptr::NonNull::new(getenv(c"BSV_BACKEND".as_ptr()).cast_mut()).map(|at| CStr::from_ptr(at.as_ptr()))
    };
    name.filter(|name| !name.is_empty())
}
