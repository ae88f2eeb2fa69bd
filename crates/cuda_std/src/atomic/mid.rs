//! Atomic operations on raw pointers, with the scope in the name and the ordering as an argument.
//!
//! They are named `atomic_OPERATION_TYPE_SCOPE`, as `atomic_fetch_add_f32_block` is. A load or store has its bits
//! in place of a type.
//!
//! A constant ordering costs nothing. `SeqCst` is a `fence.sc` and then the acquire or release form.
//!
//! # Safety
//! The pointer is aligned, valid, and points into global or shared memory. Every access that races with this
//! one is atomic and of the same size, and each of the two threads is in the other's scope.

// The condition is the same for all, and stands above.
#![allow(clippy::missing_safety_doc)]

use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use cuda_std_macros::family;

use super::intrinsics as raw;

family! {
    (SCOPE, FENCE) in [(block, block_thread_fence), (device, device_thread_fence), (system, system_thread_fence)] =>
    #[doc = concat!("A fence at ", stringify!(SCOPE), " scope. `Relaxed` does nothing.")]
    #[doc(alias = "atomic_thread_fence")]
    #[inline(always)]
    pub fn FENCE(order: Ordering) {
        // SAFETY: a fence has no conditions.
        unsafe {
            match order {
                Relaxed => {}
                Acquire | Release | AcqRel => raw::[<fence_acqrel_ SCOPE>](),
                _ => raw::[<fence_sc_ SCOPE>](),
            }
        }
    }

    each! { BITS in [32, 64] =>
        /// Reads `*pointer`. Panics if `order` is `Release` or `AcqRel`. [Safety](self#safety).
        #[inline(always)]
        pub unsafe fn [<atomic_load_ BITS _ SCOPE>](pointer: *const [<u BITS>], order: Ordering) -> [<u BITS>] {
            // SAFETY: the caller's promise.
            unsafe {
                match order {
                    Relaxed => return raw::[<atomic_load_relaxed_ BITS _ SCOPE>](pointer),
                    Acquire => {}
                    SeqCst => raw::[<fence_sc_ SCOPE>](),
                    _ => panic!("a load cannot have release ordering"),
                }
                raw::[<atomic_load_acquire_ BITS _ SCOPE>](pointer)
            }
        }

        /// Writes `*pointer`. Panics if `order` is `Acquire` or `AcqRel`. [Safety](self#safety).
        #[inline(always)]
        pub unsafe fn [<atomic_store_ BITS _ SCOPE>](pointer: *mut [<u BITS>], order: Ordering, value: [<u BITS>]) {
            // SAFETY: the caller's promise.
            unsafe {
                match order {
                    Relaxed => return raw::[<atomic_store_relaxed_ BITS _ SCOPE>](pointer, value),
                    Release => {}
                    SeqCst => raw::[<fence_sc_ SCOPE>](),
                    _ => panic!("a store cannot have acquire ordering"),
                }
                raw::[<atomic_store_release_ BITS _ SCOPE>](pointer, value)
            }
        }
    }

    each! {
        T in [u32, u64, i32, i64, f32, f64],
        (NAME, OP, PARAMETERS, ARGUMENTS) in [
            (fetch_add, add, (pointer: *mut T, order: Ordering, value: T), (pointer, value)),
            (fetch_sub, sub, (pointer: *mut T, order: Ordering, value: T), (pointer, value)),
            (fetch_and, and, (pointer: *mut T, order: Ordering, value: T), (pointer, value)),
            (fetch_or, or, (pointer: *mut T, order: Ordering, value: T), (pointer, value)),
            (fetch_xor, xor, (pointer: *mut T, order: Ordering, value: T), (pointer, value)),
            (fetch_min, min, (pointer: *mut T, order: Ordering, value: T), (pointer, value)),
            (fetch_max, max, (pointer: *mut T, order: Ordering, value: T), (pointer, value)),
            (fetch_exch, exch, (pointer: *mut T, order: Ordering, value: T), (pointer, value)),
            (compare_and_swap, cas, (pointer: *mut T, current: T, new: T, order: Ordering), (pointer, current, new)),
        ] =>
        #[doc = concat!("Atomic `", stringify!(OP), "`. Returns the old value. [Safety](self#safety).")]
        #[inline(always)]
        pub unsafe fn [<atomic_ NAME _ T _ SCOPE>] PARAMETERS -> T {
            // SAFETY: the caller's promise.
            unsafe {
                match order {
                    Relaxed => return raw::[<atomic_fetch_ OP _relaxed_ T _ SCOPE>] ARGUMENTS,
                    Acquire => return raw::[<atomic_fetch_ OP _acquire_ T _ SCOPE>] ARGUMENTS,
                    Release => return raw::[<atomic_fetch_ OP _release_ T _ SCOPE>] ARGUMENTS,
                    AcqRel => {}
                    _ => raw::[<fence_sc_ SCOPE>](),
                }
                raw::[<atomic_fetch_ OP _acqrel_ T _ SCOPE>] ARGUMENTS
            }
        }
    }
}
