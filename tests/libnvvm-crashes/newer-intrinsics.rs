//! An intrinsic that libnvvm lacks, such as `llvm.smax`, becomes a call of a missing function.

// CHECK-NOT: llvm
// CHECK: .entry k
// CHECK-NOT: llvm

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(a: i32, b: i32, out: *mut [i32; 4]) {
    unsafe { *out = [a.max(b), a.wrapping_abs(), a.saturating_add(b), a.cmp(&b) as i32] };
}
