//! libnvvm drops the ordering of `atomicrmw` and `cmpxchg`.

// CHECK-DAG: fence.sc.sys
// CHECK-DAG: atom.acq_rel.sys{{.*}}.add.u32
// CHECK-DAG: atom.acquire.sys{{.*}}.cas.b32

use cuda_std::prelude::kernel;

use core::sync::atomic::{AtomicU32, Ordering};

#[kernel]
pub unsafe fn k(cell: *const AtomicU32) {
    unsafe {
        (*cell)
            .compare_exchange((*cell).fetch_add(1, Ordering::SeqCst), 0, Ordering::Relaxed, Ordering::Acquire)
            .ok()
    };
}
