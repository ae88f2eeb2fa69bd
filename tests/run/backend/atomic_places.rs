//! An atomic works wherever safe code can put one: on the stack, at the end of an object, and in any static.
//@ options: --panics brief

#[path = "../auxiliary/check.rs"]
mod check;

use core::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use core::sync::atomic::{self, AtomicBool, AtomicU8, AtomicU16};

use check::*;
use cuda_std::atomic::*;
use cuda_std::prelude::*;
use cuda_std::{address_space, externally_visible};

//> on_the_stack
#[kernel]
pub fn on_the_stack(_: *mut [u64]) {
    family! {
        (ATOMIC, T) in [(AtomicU32, u32), (SystemAtomicI64, i64), (AtomicF32, f32), (SystemAtomicF64, f64)],
        // The compiler knows where the first lies, and not where the second does.
        HIDE in [core::convert::identity, opaque] =>
        let cell = ATOMIC::new(T::from(1u8));
        let (atomic, number) = (HIDE(&cell), |value: u8| T::from(value));
        check!(atomic.fetch_add(number(5), Relaxed), number(1));
        check!(atomic.fetch_sub(number(2), SeqCst), number(6));
        check!(atomic.fetch_max(number(9), Relaxed), number(4));
        check!(atomic.fetch_min(number(7), Relaxed), number(9));
        check!(atomic.compare_exchange(number(1), number(2), Relaxed, Relaxed) == Err(number(7)));
        check!(atomic.compare_exchange(number(7), number(3), SeqCst, Acquire) == Ok(number(7)));
        check!(atomic.fetch_xor(number(3), Relaxed), number(3));
        check!(atomic.fetch_or(number(8), Relaxed), number(0));
        check!(atomic.fetch_and(number(0), Relaxed), number(8));
        check!(atomic.swap(number(6), Relaxed), number(0));
        check!(atomic.load(Acquire), number(6));
        atomic.store(number(2), SeqCst);
        check!(cell.into_inner(), number(2));
    }
    let byte = AtomicU8::new(255);
    check!(opaque(&byte).fetch_add(3, Relaxed), 255);
    check!(byte.into_inner(), 2);
}

static FLAG: AtomicBool = AtomicBool::new(false);

#[externally_visible]
#[unsafe(no_mangle)]
static BYTES: [AtomicU8; 7] = [const { AtomicU8::new(1) }; 7];

#[externally_visible]
#[unsafe(no_mangle)]
static HALF: AtomicU16 = AtomicU16::new(1);

//> at_the_end shared=3
#[kernel]
pub fn at_the_end(_: *mut [u64]) {
    let boxed = Box::new(AtomicU8::new(1));
    // SAFETY: the launch has three bytes of shared memory, and one thread.
    let shared = unsafe { AtomicU8::from_ptr(cuda_std::shared::dynamic_shared_mem::<u8>().add(2)) };
    shared.store(1, Relaxed);
    for byte in opaque([&BYTES[4], &BYTES[6], &boxed, shared]) {
        check!((byte.fetch_add(2, Relaxed), byte.load(Relaxed)), (1, 3));
    }
    check!(BYTES[5].load(Relaxed), 1);
    check!((HALF.fetch_sub(2, Relaxed), HALF.load(Relaxed)), (1, u16::MAX));
    check!((FLAG.swap(true, Relaxed), FLAG.swap(false, Relaxed)), (false, true));
}

#[address_space(constant)]
static OF_CORE: atomic::AtomicU32 = atomic::AtomicU32::new(1);

#[address_space(constant)]
static NESTED: (u8, [AtomicF32; 1]) = (0, [AtomicF32::new(1.0)]);

#[address_space(constant)]
#[unsafe(no_mangle)]
static mut READ_ONLY: atomic::AtomicU32 = atomic::AtomicU32::new(7);

//> asking_for_constant_memory
#[kernel]
pub fn asking_for_constant_memory(_: *mut [u64]) {
    opaque(&OF_CORE).store(2, Relaxed);
    check!((OF_CORE.fetch_add(1, Relaxed), OF_CORE.load(Relaxed)), (2, 3));
    check!((NESTED.1[0].fetch_add(1.0, Relaxed), NESTED.1[0].load(Relaxed)), (1.0, 2.0));
    // SAFETY: nothing writes it.
    check!(unsafe { (&raw const READ_ONLY).as_ref_unchecked() }.load(Acquire), 7);
}
