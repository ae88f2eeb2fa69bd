//! One function for each atomic instruction, named `atomic_fetch_OP_ORDER_TYPE_SCOPE`.
//!
//! The order `volatile` is the form without ordering that every architecture from sm_60 on has. The others
//! need sm_70. Float `min` and `max` are compare-and-swap loops that ignore a NaN; all else is one
//! instruction. In global memory, `f32` addition flushes subnormals to zero.
//!
//! # Safety
//! As in [`mid`](super::mid#safety). The fences have no conditions.

// The condition is the same for all, and stands above.
#![allow(clippy::missing_safety_doc)]

use cuda_std_macros::family;

family! { (SCOPE, PTX, LEVEL) in [(block, ".cta", ".cta"), (device, ".gpu", ".gl"), (system, ".sys", ".sys")] =>
    each! {
        (NAME, INSTRUCTION, ON, ARCH) in [
            (membar, "membar", LEVEL, "sm_50"), (fence_sc, "fence.sc", PTX, "sm_70"),
            (fence_acqrel, "fence.acq_rel", PTX, "sm_70"),
        ] =>
        #[doc = concat!("`", INSTRUCTION, ON, "`.")]
        #[inline(always)]
        pub unsafe fn [<NAME _ SCOPE>]() {
            requires!(ARCH);
            // SAFETY: a fence has no conditions.
            unsafe { ptx!(concat!(INSTRUCTION, ON, ";")) }
        }
    }

    each! { (BITS, CLASS) in [(32, reg32), (64, reg64)] =>
        each! {
            (ORDER, HOW, ON, ARCH) in [
                (relaxed, ".relaxed", PTX, "sm_70"), (acquire, ".acquire", PTX, "sm_70"), (volatile, ".volatile", "", "sm_50"),
            ] =>
            #[doc = concat!("`ld", HOW, ON, "`. [Safety](self#safety).")]
            #[inline(always)]
            pub unsafe fn [<atomic_load_ ORDER _ BITS _ SCOPE>](pointer: *const [<u BITS>]) -> [<u BITS>] {
                requires!(ARCH);
                let value: [<u BITS>];
                // SAFETY: the caller's promise.
                unsafe { ptx!(concat!("ld", HOW, ON, ".u", BITS, " {}, [{}];"), out(CLASS) value, in(reg64) pointer) };
                value
            }
        }
        each! {
            (ORDER, HOW, ON, ARCH) in [
                (relaxed, ".relaxed", PTX, "sm_70"), (release, ".release", PTX, "sm_70"), (volatile, ".volatile", "", "sm_50"),
            ] =>
            #[doc = concat!("`st", HOW, ON, "`. [Safety](self#safety).")]
            #[inline(always)]
            pub unsafe fn [<atomic_store_ ORDER _ BITS _ SCOPE>](pointer: *mut [<u BITS>], value: [<u BITS>]) {
                requires!(ARCH);
                // SAFETY: the caller's promise.
                unsafe { ptx!(concat!("st", HOW, ON, ".u", BITS, " [{}], {};"), in(reg64) pointer, in(CLASS) value) }
            }
        }
    }

    each! {
        (ORDER, HOW, ARCH) in [
            (relaxed, ".relaxed", "sm_70"), (acquire, ".acquire", "sm_70"), (release, ".release", "sm_70"),
            (acqrel, ".acq_rel", "sm_70"), (volatile, "", "sm_60"),
        ] =>
        each! {
            (T, CLASS, BITS, SUM, NEGATED, EXTREMES) in [
                (u32, reg32, ".b32", ".u32", value.wrapping_neg(), [(min, ".u32"), (max, ".u32")]),
                (u64, reg64, ".b64", ".u64", value.wrapping_neg(), [(min, ".u64"), (max, ".u64")]),
                (i32, reg32, ".b32", ".u32", value.wrapping_neg(), [(min, ".s32"), (max, ".s32")]),
                (i64, reg64, ".b64", ".u64", value.wrapping_neg(), [(min, ".s64"), (max, ".s64")]),
                (f32, reg32, ".b32", ".f32", -value, []),
                (f64, reg64, ".b64", ".f64", -value, []),
            ] =>
            each! { TABLE in [[(add, SUM), (and, BITS), (or, BITS), (xor, BITS), (exch, BITS)], EXTREMES], (OP, TYPE) in TABLE =>
                #[doc = concat!("`atom", HOW, PTX, ".", stringify!(OP), TYPE, "`. [Safety](self#safety).")]
                #[inline(always)]
                pub unsafe fn [<atomic_fetch_ OP _ ORDER _ T _ SCOPE>](pointer: *mut T, value: T) -> T {
                    requires!(ARCH);
                    let old: T;
                    // SAFETY: the caller's promise.
                    unsafe {
                        ptx!(
                            concat!("atom", HOW, PTX, ".", stringify!(OP), TYPE, " {}, [{}], {};"),
                            out(CLASS) old, in(reg64) pointer, in(CLASS) value,
                        );
                    }
                    old
                }
            }

            /// Adds the negation of `value`. [Safety](self#safety).
            #[inline(always)]
            pub unsafe fn [<atomic_fetch_sub_ ORDER _ T _ SCOPE>](pointer: *mut T, value: T) -> T {
                // SAFETY: the caller's promise.
                unsafe { [<atomic_fetch_add_ ORDER _ T _ SCOPE>](pointer, NEGATED) }
            }

            #[doc = concat!("`atom", HOW, PTX, ".cas", BITS, "`. [Safety](self#safety).")]
            #[inline(always)]
            pub unsafe fn [<atomic_fetch_cas_ ORDER _ T _ SCOPE>](pointer: *mut T, current: T, new: T) -> T {
                requires!(ARCH);
                let old: T;
                // SAFETY: the caller's promise.
                unsafe {
                    ptx!(
                        concat!("atom", HOW, PTX, ".cas", BITS, " {}, [{}], {}, {};"),
                        out(CLASS) old, in(reg64) pointer, in(CLASS) current, in(CLASS) new,
                    );
                }
                old
            }
        }

        each! { T in [f32, f64], OP in [min, max] =>
            #[doc = concat!("`", stringify!(OP), "` by a compare-and-swap loop. [Safety](self#safety).")]
            #[inline(always)]
            pub unsafe fn [<atomic_fetch_ OP _ ORDER _ T _ SCOPE>](pointer: *mut T, value: T) -> T {
                // Any first guess will do, since a miss returns the real value.
                let mut guess = value;
                loop {
                    // SAFETY: the caller's promise.
                    let old = unsafe { [<atomic_fetch_cas_ ORDER _ T _ SCOPE>](pointer, guess, guess.OP(value)) };
                    if old.to_bits() == guess.to_bits() {
                        return old;
                    }
                    guess = old;
                }
            }
        }
    }
}
