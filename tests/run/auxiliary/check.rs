//! Checks that a kernel makes of its own values. The test runner reads their report.

#![allow(clippy::unnecessary_cast, reason = "macros write the same code for every type")]
#![allow(dead_code, unused_imports, unused_macros)]

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use core::hint::black_box as opaque;
pub(crate) use cuda_std::__private::family;
use cuda_std::{externally_visible, lowp, thread};

/// The numbers of checks and of failures, then for each of the first failures its line, its thread and two values.
#[externally_visible]
#[unsafe(no_mangle)]
static CHECK_REPORT: [AtomicU64; 2 + 4 * 24] = [const { AtomicU64::new(0) }; _];

#[inline(never)]
pub fn record(line: u32, found: u64, wanted: u64) {
    CHECK_REPORT[0].fetch_add(1, Relaxed);
    if found != wanted {
        let at = 2 + 4 * CHECK_REPORT[1].fetch_add(1, Relaxed) as usize;
        if let Some([to_line, to_thread, to_found, to_wanted, ..]) = CHECK_REPORT.get(at..) {
            to_line.store(line.into(), Relaxed);
            to_thread.store(thread::rank_in_grid() as u64, Relaxed);
            to_found.store(found, Relaxed);
            to_wanted.store(wanted, Relaxed);
        }
    }
}

#[inline(never)]
pub fn record_close(line: u32, found: f64, wanted: f64, tolerance: f64) {
    let close = (found - wanted).abs() <= tolerance * wanted.abs();
    record(line, if close { wanted } else { found }.to_bits(), wanted.to_bits());
}

/// A value that can be compared bit for bit.
pub trait Bits: Copy {
    fn compare(self, wanted: Self, line: u32);
}

family! { T in [bool, u8, i8, u16, i16, u32, i32, u64, i64, usize, isize] =>
    impl Bits for T {
        #[inline(always)]
        fn compare(self, wanted: Self, line: u32) {
            record(line, self as u64, wanted as u64);
        }
    }
}

family! { T in [u128, i128] =>
    impl Bits for T {
        fn compare(self, wanted: Self, line: u32) {
            (self as u64, (self >> 64) as u64).compare((wanted as u64, (wanted >> 64) as u64), line);
        }
    }
}

family! { T in [f32, f64, cuda_std::f16, cuda_std::bf16, lowp::F16, lowp::Bf16, lowp::F16x2, lowp::Bf16x2] =>
    impl Bits for T {
        #[inline(always)]
        fn compare(self, wanted: Self, line: u32) {
            self.to_bits().compare(wanted.to_bits(), line);
        }
    }
}

impl<A: Bits, B: Bits> Bits for (A, B) {
    fn compare(self, wanted: Self, line: u32) {
        self.0.compare(wanted.0, line);
        self.1.compare(wanted.1, line);
    }
}

impl<T: Bits, const N: usize> Bits for [T; N] {
    fn compare(self, wanted: Self, line: u32) {
        for index in 0..N {
            self[index].compare(wanted[index], line);
        }
    }
}

impl<T: Bits> Bits for Option<T> {
    fn compare(self, wanted: Self, line: u32) {
        match (self, wanted) {
            (Some(found), Some(wanted)) => found.compare(wanted, line),
            _ => self.is_some().compare(wanted.is_some(), line),
        }
    }
}

/// `check!(found, wanted)` compares bits; `check!(condition)` wants it true.
macro_rules! check {
    ($condition:expr) => {
        $crate::check::check!($condition, true)
    };
    ($found:expr, $wanted:expr) => {
        $crate::check::Bits::compare($found, $wanted, line!())
    };
}

/// `close!(found, wanted, tolerance)` allows that relative error.
macro_rules! close {
    ($found:expr, $wanted:expr, $tolerance:expr) => {
        $crate::check::record_close(line!(), $found as f64, $wanted as f64, $tolerance)
    };
}

pub(crate) use {check, close};

/// A word of the launch's buffer.
pub fn word(buffer: *mut [u64], index: usize) -> *mut u64 {
    assert!(index < buffer.len());
    buffer.cast::<u64>().wrapping_add(index)
}

/// Well-mixed bits that depend on `seed` alone.
pub fn mix(seed: u64) -> u64 {
    let x = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) ^ x >> 32
}
