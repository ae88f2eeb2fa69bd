//! Every atomic operation, type, ordering and scope, between guard words, and under contention.
//@ options: --panics brief

#![allow(clippy::unnecessary_cast, reason = "macros write the same code for every type")]

#[path = "../auxiliary/check.rs"]
mod check;

use check::*;
use cuda_std::atomic::Ordering::{self, *};
use cuda_std::atomic::{intrinsics as raw, mid, *};
use cuda_std::prelude::*;

const ORDERS: [Ordering; 5] = [Relaxed, Acquire, Release, AcqRel, SeqCst];

/// Runs `operation` on a cell that holds `start`, and checks its result, the cell and the cell's neighbours.
#[inline(always)]
fn step<T: Bits>(out: *mut [u64], line: u32, start: T, end: T, operation: impl FnOnce(*mut T) -> T) {
    #[inline(never)]
    fn before<T: Bits>(out: *mut [u64], start: T) -> *mut T {
        // SAFETY: the buffer is large, and one thread runs.
        unsafe { out.cast::<[T; 3]>().write([start; 3]) };
        out.cast::<T>().wrapping_add(1)
    }
    #[inline(never)]
    fn after<T: Bits>(out: *mut [u64], line: u32, start: T, end: T, old: T) {
        // SAFETY: as above.
        (old, unsafe { out.cast::<[T; 3]>().read() }).compare((start, [start, end, start]), line);
    }
    after(out, line, start, end, operation(before(out, start)));
}

// The pairs order differently as signed and as unsigned numbers, and the 64-bit ones use both halves.
family! {
    (T, BITS, SUFFIX, A, B, SUM, DIFFERENCE, LESSER, GREATER) in [
        (u32, 32, U32, 0xffff_fff0, 0x35, 0x25, 0xffff_ffbb, 0x35, 0xffff_fff0),
        (i32, 32, I32, 0x35, -16, 0x25, 0x45, -16, 0x35),
        (u64, 64, U64, 0xffff_ffff_0000_0006, 0x2_0000_000c, 0x1_0000_0012, 0xffff_fffc_ffff_fffa, 0x2_0000_000c, 0xffff_ffff_0000_0006),
        (i64, 64, I64, 0x2_0000_000c, -0x1_0000_0006, 0x1_0000_0006, 0x3_0000_0012, -0x1_0000_0006, 0x2_0000_000c),
        (f32, 32, F32, -1.5, -2.25, -3.75, 0.75, -2.25, -1.5),
        (f64, 64, F64, -2.25, 1.0e10, 9_999_999_997.75, -10_000_000_002.25, -2.25, 1.0e10),
    ] =>
    #[kernel]
    pub unsafe fn [<operations_ T>](out: *mut [u64]) {
        let (a, b): (T, T) = (A, B);
        let bits = |value: T| [<u BITS>]::from_ne_bytes(value.to_ne_bytes());
        let value = |bits: [<u BITS>]| T::from_ne_bytes(bits.to_ne_bytes());
        let (and, or, xor) = (value(bits(a) & bits(b)), value(bits(a) | bits(b)), value(bits(a) ^ bits(b)));
        // SAFETY: each pointer is to a cell of the buffer, and one thread runs.
        unsafe {
            each! { (SCOPE, PREFIX) in [(block, "Block"), (device, ""), (system, "System")] =>
                each! {
                    (OP, METHOD, END) in [
                        (add, fetch_add, SUM), (sub, fetch_sub, DIFFERENCE), (min, fetch_min, LESSER), (max, fetch_max, GREATER),
                        (and, fetch_and, and), (or, fetch_or, or), (xor, fetch_xor, xor), (exch, swap, b),
                    ] =>
                    each! { ORDER in [relaxed, acquire, release, acqrel, volatile] =>
                        step(out, line!(), a, END, |cell| raw::[<atomic_fetch_ OP _ ORDER _ T _ SCOPE>](cell, b));
                    }
                    for order in opaque(ORDERS) {
                        step(out, line!(), a, END, |cell| mid::[<atomic_fetch_ OP _ T _ SCOPE>](cell, order, b));
                    }
                    step(out, line!(), a, END, |cell| [<PREFIX Atomic SUFFIX>]::from_ptr(cell).METHOD(b, AcqRel));
                }
                for (current, end) in opaque([(a, b), (xor, a)]) {
                    each! { ORDER in [relaxed, acquire, release, acqrel, volatile] =>
                        step(out, line!(), a, end, |cell| raw::[<atomic_fetch_cas_ ORDER _ T _ SCOPE>](cell, current, b));
                    }
                    for order in opaque(ORDERS) {
                        step(out, line!(), a, end, |cell| mid::[<atomic_compare_and_swap_ T _ SCOPE>](cell, current, b, order));
                    }
                    step(out, line!(), a, end, |cell| {
                        let result = [<PREFIX Atomic SUFFIX>]::from_ptr(cell).compare_exchange(current, b, Relaxed, Acquire);
                        check!(result.is_ok(), bits(end) == bits(b));
                        result.unwrap_or_else(|old| old)
                    });
                }
                step(out, line!(), a, b, |cell| {
                    let atomic = [<PREFIX Atomic SUFFIX>]::from_ptr(cell);
                    let old = atomic.load(SeqCst);
                    atomic.store(b, Release);
                    old
                });
                check!([<PREFIX Atomic SUFFIX>]::new(a).into_inner(), a);
            }
        }
    }
}
//> operations_u32
//> operations_i32
//> operations_u64
//> operations_i64
//> operations_f32
//> operations_f64

//> loads_and_stores
#[kernel]
pub unsafe fn loads_and_stores(out: *mut [u64]) {
    // SAFETY: each pointer is to a cell of the buffer, and one thread runs.
    unsafe {
        family! { SCOPE in [block, device, system], (BITS, T) in [(32, u32), (64, u64)] =>
            let (a, b) = (mix(1) as T, mix(2) as T);
            each! { (LOAD, STORE, FENCE) in [(relaxed, relaxed, membar), (acquire, release, fence_acqrel), (volatile, volatile, fence_sc)] =>
                step(out, line!(), a, b, |cell| {
                    let old = raw::[<atomic_load_ LOAD _ BITS _ SCOPE>](cell);
                    raw::[<FENCE _ SCOPE>]();
                    raw::[<atomic_store_ STORE _ BITS _ SCOPE>](cell, b);
                    old
                });
            }
            for (load, store) in opaque([(Relaxed, Relaxed), (Acquire, Release), (SeqCst, SeqCst)]) {
                step(out, line!(), a, b, |cell| {
                    let old = mid::[<atomic_load_ BITS _ SCOPE>](cell, load);
                    mid::[<SCOPE _thread_fence>](store);
                    mid::[<atomic_store_ BITS _ SCOPE>](cell, store, b);
                    old
                });
            }
        }
    }
}

shared! {
    static LOCK: u32;
    static GUARDED: u32;
    static TOTAL: f32;
}

// The words: each lane's own bit, 256.0 as an f64, the greatest rank as an f32, and each block's two counts.
//> contention grid=2 block=128 expect=0xffffffff,0x4070000000000000,0x437f0000,128,128,64,64
#[kernel]
pub unsafe fn contention(out: *mut [u64]) {
    let (rank, block) = (thread::index(), thread::block_idx_x() as usize);
    // SAFETY: the words are accessed atomically. The lock guards `GUARDED`, and barriers part the rest.
    unsafe {
        AtomicU32::from_ptr(word(out, 0).cast()).fetch_or(1 << (rank % 32), Relaxed);
        AtomicF64::from_ptr(word(out, 1).cast()).fetch_add(1.0, Relaxed);
        SystemAtomicF32::from_ptr(word(out, 2).cast()).fetch_max(rank as f32, Relaxed);
        if thread::thread_idx_x() == 0 {
            LOCK.write(0);
            GUARDED.write(0);
            TOTAL.write(0.0);
        }
        thread::sync_threads();
        BlockAtomicF32::from_ptr(TOTAL.as_ptr()).fetch_add(0.5, Relaxed);
        let lock = BlockAtomicU32::from_ptr(LOCK.as_ptr());
        while lock.compare_exchange(0, 1, Acquire, Relaxed).is_err() {}
        GUARDED.write(GUARDED.read() + 1);
        lock.store(0, Release);
        thread::sync_threads();
        if thread::thread_idx_x() == 0 {
            *word(out, 3 + block) = GUARDED.read().into();
            *word(out, 5 + block) = TOTAL.read() as u64;
        }
    }
}

//> release_load panics="cannot have release ordering"
#[kernel]
pub unsafe fn release_load(out: *mut [u64]) {
    // SAFETY: the word is in the buffer.
    opaque(unsafe { AtomicU64::from_ptr(word(out, 0)) }.load(opaque(Release)));
}
