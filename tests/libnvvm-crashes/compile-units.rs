//! Two compile units give invalid PTX; a dot in a name does too.

//@ options: --debug-info full
#![allow(clippy::redundant_closure_call, reason = "the closure is part of the case")]

// CHECK-DAG: .file{{.*}}compile-units.rs
// CHECK-DAG: .file{{.*}}library/core
// CHECK-DAG: .file{{.*}}cuda_std

use cuda_std::prelude::kernel;

trait Größe {
    fn größe(self) -> u32;
}

impl Größe for u32 {
    #[inline(never)]
    fn größe(self) -> u32 {
        (|| self.isqrt() + cuda_std::thread::index())()
    }
}

#[kernel]
pub unsafe fn k(x: u32, out: *mut u32) {
    unsafe { *out = x.größe() };
}
