//! Atomics with a scope, and atomic floats. They need sm_70.
//!
//! | Types | Atomic for | CUDA C++ |
//! |---|---|---|
//! | `BlockAtomic*` | one block's threads | `atomicAdd_block` |
//! | `Atomic*` | one device's threads | `atomicAdd` |
//! | `SystemAtomic*`, and all of `core::sync::atomic` | the host and every device | `atomicAdd_system` |
//!
//! A narrower scope is faster. Atomics live in global or shared memory, not on a thread's stack. [`mid`] has
//! the same operations on raw pointers, and [`intrinsics`] has one function for each instruction.

pub mod intrinsics;
pub mod mid;

use core::cell::UnsafeCell;
pub use core::sync::atomic::Ordering;

use cuda_std_macros::family;

family! {
    (PREFIX, SCOPE, WHO, UNSAFE, SAFETY) in [
        ("Block", block, "one block's threads", unsafe, "# Safety\nNo thread of another block accesses it meanwhile."),
        ("", device, "one device's threads", , ""),
        ("System", system, "the host and every device", , ""),
    ],
    (SUFFIX, T, BITS) in [(F32, f32, 32), (F64, f64, 64), (U32, u32, 32), (U64, u64, 64), (I32, i32, 32), (I64, i64, 64)] =>

    #[doc = concat!("An `", stringify!(T), "` whose operations are atomic for ", WHO, ".")]
    #[derive(Debug, Default)]
    #[repr(transparent)]
    pub struct [<PREFIX Atomic SUFFIX>](UnsafeCell<T>);

    // SAFETY: every access is atomic in the scope, and a block's are `unsafe`.
    unsafe impl Sync for [<PREFIX Atomic SUFFIX>] {}

    impl [<PREFIX Atomic SUFFIX>] {
        /// An atomic holding `value`.
        #[inline(always)]
        pub const fn new(value: T) -> Self {
            Self(UnsafeCell::new(value))
        }

        /// The value.
        #[inline(always)]
        pub const fn into_inner(self) -> T {
            self.0.into_inner()
        }

        /// Views a place as an atomic.
        ///
        /// # Safety
        /// `pointer` is aligned, and valid for reads and writes for `'a`; no plain access races with this one's.
        #[inline(always)]
        pub const unsafe fn from_ptr<'a>(pointer: *mut T) -> &'a Self {
            // SAFETY: the caller's promise, and the layouts are the same.
            unsafe { &*pointer.cast() }
        }

        /// Reads the value. Panics if `order` is `Release` or `AcqRel`.
        ///
        #[doc = SAFETY]
        #[inline(always)]
        pub UNSAFE fn load(&self, order: Ordering) -> T {
            // SAFETY: the cell is only accessed atomically.
            T::from_ne_bytes(unsafe { mid::[<atomic_load_ BITS _ SCOPE>](self.0.get().cast(), order) }.to_ne_bytes())
        }

        /// Writes the value. Panics if `order` is `Acquire` or `AcqRel`.
        ///
        #[doc = SAFETY]
        #[inline(always)]
        pub UNSAFE fn store(&self, value: T, order: Ordering) {
            let bits = [<u BITS>]::from_ne_bytes(value.to_ne_bytes());
            // SAFETY: the cell is only accessed atomically.
            unsafe { mid::[<atomic_store_ BITS _ SCOPE>](self.0.get().cast(), order, bits) }
        }

        each! {
            (NAME, OP, DOC) in [
                (fetch_add, add, "Adds `value`"), (fetch_sub, sub, "Subtracts `value`"),
                (fetch_and, and, "Ands the bits with `value`'s"), (fetch_or, or, "Ors the bits with `value`'s"),
                (fetch_xor, xor, "Flips the bits set in `value`"), (swap, exch, "Writes `value`"),
                (fetch_min, min, "Keeps the lesser"), (fetch_max, max, "Keeps the greater"),
            ] =>
            #[doc = concat!(DOC, ", and returns the old value.\n\n", SAFETY)]
            #[inline(always)]
            pub UNSAFE fn NAME(&self, value: T, order: Ordering) -> T {
                // SAFETY: the cell is only accessed atomically.
                unsafe { mid::[<atomic_fetch_ OP _ T _ SCOPE>](self.0.get(), order, value) }
            }
        }

        /// Writes `new` if the bits are those of `current`. Returns the old value, as `Ok` if it wrote.
        ///
        #[doc = SAFETY]
        #[inline(always)]
        pub UNSAFE fn compare_exchange(&self, current: T, new: T, success: Ordering, failure: Ordering) -> Result<T, T> {
            let order = covering(success, failure);
            // SAFETY: the cell is only accessed atomically.
            let old = unsafe { mid::[<atomic_compare_and_swap_ T _ SCOPE>](self.0.get(), current, new, order) };
            if [<u BITS>]::from_ne_bytes(old.to_ne_bytes()) == [<u BITS>]::from_ne_bytes(current.to_ne_bytes()) {
                Ok(old)
            } else {
                Err(old)
            }
        }
    }
}

/// The weakest ordering that is as strong as both: the instruction has only one.
#[inline(always)]
fn covering(success: Ordering, failure: Ordering) -> Ordering {
    match (success, failure) {
        (_, Ordering::Release | Ordering::AcqRel) => panic!("a failed exchange cannot have release ordering"),
        (_, Ordering::SeqCst) => Ordering::SeqCst,
        (Ordering::Relaxed, Ordering::Acquire) => Ordering::Acquire,
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        _ => success,
    }
}
