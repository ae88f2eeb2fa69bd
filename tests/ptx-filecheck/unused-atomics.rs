//! A kernel's panics bring no fence into its module. With one, ptxas makes no reduction of an atomic whose result is unused.

//@ pipeline: release
//@ arch: sm_75 sm_90

// CHECK-NOT: {{fence|membar}}
// CHECK: atom.relaxed.gpu.global.add
// CHECK-NOT: {{fence|membar}}

use cuda_std::atomic::{AtomicU32, Ordering};
use cuda_std::prelude::*;

#[kernel]
pub fn count(keys: &[u32], counts: &[AtomicU32]) {
    counts[keys[thread::rank_in_grid()] as usize].fetch_add(1, Ordering::Relaxed);
}
