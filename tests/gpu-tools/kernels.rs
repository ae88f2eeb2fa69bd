//! What NVIDIA's debugger, sanitizer and profiler are asked about. `check.sh` finds lines by their comments.

use cuda_std::prelude::*;

struct Point {
    x: u32,
    y: u32,
}

#[kernel]
pub unsafe fn inspected(out: *mut u32, seed: u32) {
    let doubled = seed * 2;
    let point = Point { x: doubled + 1, y: seed + 100 };
    // SAFETY: the host passes room for one number.
    unsafe { *out = point.x * point.y + doubled }; // The breakpoint.
}

#[kernel]
pub unsafe fn overruns(out: *mut u32, seed: u32) {
    // SAFETY: none. This is the fault that the sanitizer must find.
    unsafe { *out.wrapping_add(seed as usize) = 1 }; // The overrun.
}
