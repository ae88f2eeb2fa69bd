//! Kernels may have the names of the labels and registers in the runtime's assembly: ptxas must accept the module.

//@ arch: sm_90

use cuda_std::mbarrier::Mbarrier;
use cuda_std::prelude::*;

shared! {
    static READY: Mbarrier;
}

macro_rules! kernels {
    ($($name:ident)*) => {$(
        #[kernel]
        pub unsafe fn $name(values: &[u32], at: usize) {
            unsafe {
                READY.arrive();
                READY.arrive_at(thread::sync_threads_or(values[0]));
                READY.wait(values[at]);
            }
        }
    )*};
}

// CHECK-DAG: .entry first(
// CHECK-DAG: .entry again(
// CHECK-DAG: .entry index(
kernels!(first again done clamp placeholder p q a state byte address index number tries);
