//! Below sm_100, libnvvm adds 2^32 to a counter whose sign it extends, if the constant in its start is about to wrap.

//@ routes: all

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

/// The fault needs a nest this deep, and a body that libnvvm unrolls by four.
#[inline(always)]
fn digest(rounds: u32, first: i32, most: u32, step: i32, goes_on: impl Fn(i32) -> bool, seed: u32) -> u64 {
    let (mut digest, mut byte) = (u64::from(seed), 0u8);
    for _ in 0..rounds {
        for salt in (i64::from(rounds)..i64::MAX).step_by(1 << 61).take(most as usize) {
            let (mut i, mut trips) = (first, 0);
            while goes_on(i) {
                byte = byte.wrapping_add(u8::from(digest & 4 == 0)).wrapping_add(85);
                digest = digest.wrapping_mul(31).wrapping_add(i as u64)
                    ^ u64::from(byte >> 3)
                    ^ u64::from(byte > 63);
                i = i.wrapping_add(step);
                trips += 1;
                if trips > most {
                    break;
                }
            }
            digest ^= salt as u64;
        }
        digest ^= 9;
    }
    digest
}

/// A sum whose overflow is read is an intrinsic to LLVM, and a plain sum again to libnvvm.
#[inline(never)]
fn flagged_digest(rounds: u32, x: u32, most: u32) -> u64 {
    let (first, overflows) = i32::MAX.overflowing_add(x as i32);
    digest(rounds, first, most, 1, |i| i < i32::MAX, x) ^ u64::from(overflows)
}

//> flagged arg=02000000 arg=01000000 arg=09000000 expect=13381389421279515192
#[kernel]
pub fn flagged(out: &[AtomicU64], rounds: u32, x: u32, most: u32) {
    out[0].store(flagged_digest(rounds, x, most), Relaxed);
}

//> rises arg=02000000 arg=01000000 arg=09000000 expect=13381389421279515193
#[kernel]
pub fn rises(out: &[AtomicU64], rounds: u32, x: u32, most: u32) {
    out[0].store(digest(rounds, i32::MAX.wrapping_add_unsigned(x), most, 1, |i| i < i32::MAX, x), Relaxed);
}

//> falls arg=02000000 arg=32000000 arg=09000000 expect=16785870927609895118
#[kernel]
pub fn falls(out: &[AtomicU64], rounds: u32, x: u32, most: u32) {
    out[0].store(digest(rounds, i32::MIN.wrapping_add_unsigned(x), most, -1, |i| i > i32::MIN, x), Relaxed);
}
