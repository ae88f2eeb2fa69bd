//! libnvvm deletes the call of a function that is only an endless loop.

//@ options: --panics trap
// CHECK: .entry k
// CHECK: [[LOOP:\$L__BB[0-9_]+]]:{{([[:space:]]|//.*)*}}bra.uni {{[[:space:]]*}}[[LOOP]];

use cuda_std::prelude::kernel;

#[inline(never)]
fn spin() {
    loop {}
}

#[kernel]
pub unsafe fn k(wait: bool, out: *mut u32) {
    if wait {
        spin();
    }
    unsafe { *out = 1 };
}
