//! ptxas crashes when it deletes the last call of a function, or the last division, below a pointer or a recursion.

//@ arch: sm_90 sm_120

// DEBUG: .u64 $callees[
// RELEASE-NOT: $callees

use cuda_std::prelude::kernel;

#[inline(never)]
fn triple(x: u64) -> u64 {
    x.wrapping_mul(3)
}

#[inline(never)]
fn quintuple(x: u64) -> u64 {
    x.wrapping_mul(5)
}

/// Never, which ptxas sees only once it has split the reversal into halves.
macro_rules! never {
    ($x:expr) => {
        ($x as u16 as u64).reverse_bits() & 7 != 0
    };
}

fn calls(x: u64) -> u64 {
    if never!(x) { triple(x) } else { x }
}

fn divides(x: u64) -> u64 {
    if never!(x) { (1.5 / f64::from_bits(x)).to_bits() } else { x }
}

fn recurses(x: u64) -> u64 {
    if never!(x) {
        return quintuple(x);
    }
    if x < 2 { x } else { recurses(x >> 1) ^ recurses(x >> 2) }
}

#[kernel]
pub unsafe fn by_pointer(first: bool, out: *mut u64) {
    let function = if first { calls } else { divides };
    unsafe { *out = function(*out) };
}

#[kernel]
pub unsafe fn by_recursion(out: *mut u64) {
    unsafe { *out = recurses(*out) };
}
