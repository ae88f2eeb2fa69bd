//! Below sm_100, libnvvm miscounts the trips of a loop whose counter moves away from a bound near its start.

//@ routes: all

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

//> contains arg=03000000 arg=06000000 expect=93378
#[kernel]
pub fn contains(out: &[AtomicU64], low: u32, high: u32) {
    let (mut i, mut digest) = (low, 0);
    while (low..=high).contains(&i) {
        digest = digest * 31 + i;
        i += 1;
    }
    out[0].store(digest.into(), Relaxed);
}

/// A counter that falls until it wraps, and one that rises.
macro_rules! until_it_wraps {
    ($($name:ident: $ty:ty),*) => {$(
        #[kernel]
        pub fn $name(out: &[AtomicU64], room: u8) {
            let (last, first) = (<$ty>::MIN + room as $ty, <$ty>::MAX - room as $ty);
            let (mut i, mut digits) = (last, 0);
            while i <= last {
                digits = digits * 10 + i.abs_diff(<$ty>::MIN) as u64 + 1;
                i = i.wrapping_sub(1);
            }
            out[0].store(digits, Relaxed);
            let (mut i, mut digits) = (first, 0);
            while i >= first {
                digits = digits * 10 + i.abs_diff(first) as u64 + 1;
                i = i.wrapping_add(2);
            }
            out[1].store(digits, Relaxed);
        }
    )*};
}

//> wraps_u8 arg=03 expect=4321,13
//> wraps_i16 arg=03 expect=4321,13
//> wraps_i32 arg=03 expect=4321,13
//> wraps_usize arg=03 expect=4321,13
//> wraps_u128 arg=03 expect=4321,13
until_it_wraps!(wraps_u8: u8, wraps_i16: i16, wraps_i32: i32, wraps_usize: usize, wraps_u128: u128);

/// The comparison is the one in `start..=end`.
//> prefixes arg=0100000002000000030000000400000005000000 arg=0100000000000000 arg=04000000 expect=2,5,9,14
#[kernel]
pub fn prefixes(out: &[AtomicU64], values: [u32; 5], start: usize, count: u32) {
    for (end, slot) in (start..).zip(&out[..count as usize]) {
        slot.store(values[start..=end].iter().sum::<u32>().into(), Relaxed);
    }
}

/// The wrong count made the bounds check look needless.
//> offsets arg=0400000000000000 arg=0500000000000000 arg=0900000000000000 panics="the len is 4 but the index is 4"
#[kernel]
#[allow(clippy::needless_range_loop, reason = "the index is to be checked")]
pub fn offsets(out: &[AtomicU64], length: usize, start: usize, count: usize) {
    let (out, mut i) = (&out[..length], start);
    for k in 0..count {
        out[k].store(i.checked_sub(start).unwrap() as u64, Relaxed);
        i += 3;
    }
}

/// The comparison is in another function, until that is inlined.
#[inline(never)]
fn count_while(start: u32, goes_on: fn(u32, u32) -> bool) -> u64 {
    let (mut i, mut trips) = (start, 0);
    while goes_on(i, start.wrapping_sub(5)) {
        (i, trips) = (i.wrapping_add(1), trips + 1);
    }
    trips
}

//> in_a_callee arg=f9ffffff expect=7
#[kernel]
pub fn in_a_callee(out: &[AtomicU64], start: u32) {
    out[0].store(count_while(start, |i, bound| i >= bound), Relaxed);
}
