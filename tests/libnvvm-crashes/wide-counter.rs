//! Below sm_100, libnvvm crashes when it divides to count the trips of a loop with a counter of 128 bits.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

//> rounds_up arg=0a00000000000000 arg=0400000000000000 expect=12
#[kernel]
pub fn rounds_up(out: &[AtomicU64], end: u64, step: u64) {
    let mut i = 0u128;
    while i < end.into() {
        i += u128::from(step);
    }
    out[0].store(i as u64 ^ (i >> 64) as u64, Relaxed);
}
