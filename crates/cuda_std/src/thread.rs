//! Where a thread stands in its launch, and the barriers and fences between threads.
//!
//! A launch is a grid of blocks, and a block is up to 1024 threads, each with three dimensions.
//!
//! ```
//! use cuda_std::prelude::*;
//!
//! #[kernel]
//! pub fn scale(factor: f32, values: &[DeviceCell<f32>]) {
//!     // The threads stride over the values, so a launch of any shape covers them all.
//!     for i in (thread::rank_in_grid()..values.len()).step_by(thread::grid_size()) {
//!         values[i].store(factor * values[i].load());
//!     }
//! }
//! ```

use cuda_std_macros::family;
#[cfg(feature = "glam")]
use glam::{UVec2, UVec3};

family! {
    (NAME, X, Y, Z, REGISTER, CUDA, WHAT) in [
        (thread_idx, thread_idx_x, thread_idx_y, thread_idx_z, "tid", "threadIdx", "This thread's index in its block"),
        (block_idx, block_idx_x, block_idx_y, block_idx_z, "ctaid", "blockIdx", "This block's index in the grid"),
        (block_dim, block_dim_x, block_dim_y, block_dim_z, "ntid", "blockDim", "The number of threads in a block"),
        (grid_dim, grid_dim_x, grid_dim_y, grid_dim_z, "nctaid", "gridDim", "The number of blocks in the grid"),
    ] =>
    each! { (COMPONENT, LETTER) in [(X, "x"), (Y, "y"), (Z, "z")] =>
        #[doc = concat!(WHAT, " along ", LETTER, ": `", CUDA, ".", LETTER, "`.")]
        #[doc(alias = text!(CUDA "." LETTER))]
        #[inline(always)]
        pub fn COMPONENT() -> u32 {
            import! { fn read() -> u32 = concat!("llvm.nvvm.read.ptx.sreg.", REGISTER, ".", LETTER); }
            // SAFETY: reading a special register has no conditions.
            unsafe { read() }
        }
    }

    #[doc = concat!(WHAT, ": `", CUDA, "`.")]
    #[doc(alias = CUDA)]
    #[cfg(feature = "glam")]
    #[inline(always)]
    pub fn NAME() -> UVec3 {
        UVec3::new(X(), Y(), Z())
    }
}

/// This thread's index in the grid along x: `blockIdx.x * blockDim.x + threadIdx.x`, wrapping.
#[doc(alias = "blockIdx.x * blockDim.x + threadIdx.x")]
#[inline(always)]
pub fn index_1d() -> u32 {
    block_idx_x().wrapping_mul(block_dim_x()).wrapping_add(thread_idx_x())
}

/// This thread's index in the grid along x and y.
#[cfg(feature = "glam")]
#[inline(always)]
pub fn index_2d() -> UVec2 {
    UVec2::new(index_1d(), block_idx_y() * block_dim_y() + thread_idx_y())
}

/// This thread's index in the grid along x, y and z.
#[cfg(feature = "glam")]
#[inline(always)]
pub fn index_3d() -> UVec3 {
    index_2d().extend(block_idx_z() * block_dim_z() + thread_idx_z())
}

/// This thread's number in its block, counting x fastest. Warps are runs of 32 such numbers.
#[doc(alias("thread_rank", "this_thread_block"))]
#[inline(always)]
pub fn rank_in_block() -> u32 {
    (thread_idx_z() * block_dim_y() + thread_idx_y()) * block_dim_x() + thread_idx_x()
}

/// The number of threads in a block.
#[doc(alias = "num_threads")]
#[inline(always)]
pub fn block_size() -> u32 {
    block_dim_x() * block_dim_y() * block_dim_z()
}

/// A launch can hold 2^73 threads. Block numbers stop here, so that no thread's number wraps around to
/// another's; 2^53 is past the end of every slice.
const MOST_BLOCKS: usize = usize::MAX >> 11;

/// Most launches are, and their numbering is one instruction instead of twenty.
#[inline(always)]
fn is_one_dimensional() -> bool {
    block_dim_y() | block_dim_z() | grid_dim_y() | grid_dim_z() == 1
}

/// This thread's number in the whole launch, whatever its shape: blocks in order, x fastest.
#[doc(alias("thread_rank", "this_grid"))]
#[inline(always)]
pub fn rank_in_grid() -> usize {
    if is_one_dimensional() {
        return block_idx_x() as usize * block_dim_x() as usize + thread_idx_x() as usize;
    }
    core::hint::cold_path();
    block_rank() * block_size() as usize + rank_in_block() as usize
}

/// This block's number in the launch, x fastest, up to [`MOST_BLOCKS`].
#[inline(always)]
pub(crate) fn block_rank() -> usize {
    let row = block_idx_z() * grid_dim_y() + block_idx_y();
    (row as usize * grid_dim_x() as usize + block_idx_x() as usize).min(MOST_BLOCKS)
}

/// [`rank_in_grid`] times `N`, or the most that a `usize` holds. On the usual path the product is known to fit.
#[inline(always)]
pub(crate) fn saturating_rank_times<const N: usize>() -> usize {
    if N < 1 << 22 && is_one_dimensional() { rank_in_grid() * N } else { rank_in_grid().saturating_mul(N) }
}

/// The number of threads in the whole launch.
#[doc(alias = "num_threads")]
#[inline(always)]
pub fn grid_size() -> usize {
    if is_one_dimensional() {
        return grid_dim_x() as usize * block_dim_x() as usize;
    }
    core::hint::cold_path();
    let blocks = (grid_dim_z() * grid_dim_y()) as usize * grid_dim_x() as usize;
    blocks.min(MOST_BLOCKS) * block_size() as usize
}

/// The low 32 bits of [`rank_in_grid`].
#[inline(always)]
pub fn index() -> u32 {
    let row = block_idx_z() * grid_dim_y() + block_idx_y();
    let block = row.wrapping_mul(grid_dim_x()).wrapping_add(block_idx_x());
    block.wrapping_mul(block_size()).wrapping_add(rank_in_block())
}

/// Whether this is the first thread of the first block.
#[inline(always)]
pub fn first() -> bool {
    thread_idx_x() | thread_idx_y() | thread_idx_z() | block_idx_x() | block_idx_y() | block_idx_z() == 0
}

/// The number of threads in a warp, which is 32 on every architecture.
#[doc(alias = "warpSize")]
#[inline(always)]
pub fn warp_size() -> u32 {
    32
}

import! {
    fn barrier(id: u32) = "llvm.nvvm.barrier.sync";
    fn barrier_counted(id: u32, threads: u32) = "llvm.nvvm.barrier.sync.cnt";
}

/// Waits until every thread of the block that has not exited reaches a `sync_threads`. Memory accesses
/// made before it are visible to the whole block after it.
///
/// From sm_70 on this is the non-aligned `barrier.sync`, so threads may reach it by different paths.
/// Before that it is [`sync_threads_aligned`], with that function's condition.
#[doc(alias("__syncthreads", "__barrier_sync"))]
#[inline(always)]
pub fn sync_threads() {
    // SAFETY: barrier 0 exists, and the non-aligned form has no other condition.
    unsafe { if cfg!(target_feature = "sm_70") { barrier(0) } else { sync_threads_aligned() } }
}

/// [`sync_threads`] as the aligned `bar.sync`: CUDA's `__syncthreads`.
///
/// # Safety
/// All threads of the block must execute this same call: in a branch, they must all have taken it.
#[doc(alias = "__syncthreads")]
#[inline(always)]
pub unsafe fn sync_threads_aligned() {
    // SAFETY: the caller's promise. The intrinsic would not do: the compiler makes it the non-aligned form.
    unsafe { ptx!("bar.sync 0;") }
}

#[inline(always)]
#[track_caller]
fn check_barrier(id: u32, threads: u32) {
    requires!("sm_70");
    assert!(id < 16, "a barrier's id must be below 16");
    assert!(threads != 0 && threads.is_multiple_of(32), "a barrier's thread count must be a multiple of 32");
}

/// Waits until `threads` threads of the block have reached barrier `id`. Needs sm_70.
///
/// Barrier 0 is the one that [`sync_threads`] uses.
///
/// # Panics
/// If `id` is above 15, or `threads` is not a positive multiple of 32.
#[doc(alias = "__barrier_sync_count")]
#[inline(always)]
#[track_caller]
pub fn barrier_sync(id: u32, threads: u32) {
    check_barrier(id, threads);
    // SAFETY: the operands were checked.
    unsafe { barrier_counted(id, threads) }
}

/// Counts towards barrier `id` as [`barrier_sync`] does, without waiting for the others. Needs sm_70.
///
/// # Panics
/// As [`barrier_sync`].
#[doc(alias = "barrier.arrive")]
#[inline(always)]
#[track_caller]
pub fn barrier_arrive(id: u32, threads: u32) {
    check_barrier(id, threads);
    // SAFETY: the operands were checked.
    unsafe { ptx!("barrier.arrive {}, {};", in(reg32) id, in(reg32) threads) }
}

family! {
    (SYNC_THREADS, CUDA, BARRIER_SYNC, WHAT, BEFORE, AFTER, TYPE, RESULT) in [
        (
            sync_threads_count, "__syncthreads_count", barrier_sync_count, "the number of threads whose",
            "popc.u32 {0}", "", u32, result
        ),
        (
            sync_threads_and, "__syncthreads_and", barrier_sync_and, "whether every thread's",
            "and.pred %q", "selp.u32 {0}, 1, 0, %q;", bool, result != 0
        ),
        (
            sync_threads_or, "__syncthreads_or", barrier_sync_or, "whether any thread's",
            "or.pred %q", "selp.u32 {0}, 1, 0, %q;", bool, result != 0
        ),
    ] =>
    #[doc = concat!("[`sync_threads`] that also returns ", WHAT, " `predicate` is not zero.")]
    #[doc(alias = CUDA)]
    #[inline(always)]
    pub fn SYNC_THREADS(predicate: u32) -> u32 {
        let result: u32;
        // SAFETY: as in `sync_threads`. Before sm_70, ptxas takes this for the aligned form.
        unsafe {
            ptx!(
                concat!("{{ .reg .pred %p, %q; setp.ne.u32 %p, {1}, 0; barrier.red.", BEFORE, ", 0, %p; ", AFTER, " }} /* rust_same_in_block */"),
                out(reg32) result, in(reg32) predicate,
            );
        }
        result
    }

    #[doc = concat!("[`barrier_sync`] that also returns ", WHAT, " `predicate` holds. Needs sm_70.")]
    ///
    /// # Panics
    /// As [`barrier_sync`].
    #[inline(always)]
    #[track_caller]
    pub fn BARRIER_SYNC(id: u32, threads: u32, predicate: bool) -> TYPE {
        check_barrier(id, threads);
        let result: u32;
        // SAFETY: the operands were checked.
        unsafe {
            ptx!(
                concat!(
                    "{{ .reg .pred %p, %q; setp.ne.u32 %p, {1}, 0; barrier.red.", BEFORE, ", {2}, {3}, %p; ", AFTER, " }}"
                ),
                out(reg32) result, in(reg32) u32::from(predicate), in(reg32) id, in(reg32) threads,
            );
        }
        RESULT
    }
}

family! {
    (NAME, LEVEL, WHO, CUDA) in [
        (block_fence, "cta", "its block", "__threadfence_block"),
        (grid_fence, "gl", "the grid", "__threadfence"),
        (device_fence, "gl", "the device", "__threadfence"),
        (system_fence, "sys", "the host and every device", "__threadfence_system"),
    ] =>
    #[doc = concat!("Orders this thread's memory accesses as seen by ", WHO, ": `", CUDA, "`. It waits for no thread.")]
    #[doc(alias = CUDA)]
    #[inline(always)]
    pub fn NAME() {
        import! { fn membar() = concat!("llvm.nvvm.membar.", LEVEL); }
        // SAFETY: a fence has no conditions.
        unsafe { membar() }
    }
}

/// Suspends the thread for up to twice `nanoseconds`, and at most a millisecond. Needs sm_70.
#[doc(alias = "__nanosleep")]
#[inline(always)]
pub fn nanosleep(nanoseconds: u32) {
    requires!("sm_70");
    // SAFETY: sleeping has no conditions.
    unsafe { ptx!("nanosleep.u32 {};", in(reg32) nanoseconds) }
}
