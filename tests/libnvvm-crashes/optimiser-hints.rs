//! LLVM 22's `llvm.lifetime.start` and `noalias.scope.decl` crash libnvvm.

// CHECK: .local

use cuda_std::prelude::kernel;

#[inline]
fn pick(table: &[u32], index: usize) -> u32 {
    core::hint::black_box([table[0], table[1]])[index]
}

#[kernel]
pub unsafe fn k(table: &[u32], index: usize, out: *mut u32) {
    unsafe { *out = pick(table, index) };
}
