//! ptxas miscounts the trips of these loops when it unrolls them. Only a GPU shows that.

//@ routes: all

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

fn mix(digest: u32, value: u32) -> u32 {
    digest.wrapping_mul(31).wrapping_add(value)
}

//> starts_past_its_bound arg=04000000 expect=4
#[kernel]
pub fn starts_past_its_bound(out: &[AtomicU64], start: u32) {
    let (mut i, mut digest) = (start, 0);
    loop {
        digest = mix(digest, i);
        i = i.wrapping_sub(1);
        if i <= start.wrapping_sub(5) {
            break;
        }
    }
    out[0].store(digest.into(), Relaxed);
}

//> moves_away arg=04000000 arg=02000000 expect=4
#[kernel]
pub fn moves_away(out: &[AtomicU64], start: u32, bound: u32) {
    let (mut i, mut digest) = (start, 0);
    loop {
        digest = mix(digest, i);
        i = i.wrapping_sub(1);
        if i > bound {
            break;
        }
    }
    out[0].store(digest.into(), Relaxed);
}

//> crosses_half_its_range arg=05000080 arg=06000000 expect=559072267
#[kernel]
pub fn crosses_half_its_range(out: &[AtomicU64], start: i32, end: i32) {
    let (mut i, mut digest) = (start, 0);
    while i <= end {
        i = i.wrapping_add(i32::MAX / 5);
        digest = mix(digest, i as u32);
    }
    out[0].store(digest.into(), Relaxed);
}

//> takes_large_steps arg=07000000 arg=03000000 arg=01000000 expect=2584025408
#[kernel]
pub fn takes_large_steps(out: &[AtomicU64], start: u32, distance: u32, value: u32) {
    let (mut i, mut digest) = (start, 0);
    while i.wrapping_add(1) != start.wrapping_sub(distance) {
        digest = mix(digest, value);
        i = i.wrapping_add(u32::MAX / 5);
    }
    out[0].store(digest.into(), Relaxed);
}
