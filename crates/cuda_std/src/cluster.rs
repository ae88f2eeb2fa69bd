//! Clusters: groups of blocks that run at the same time and can reach each other's shared memory. They need sm_90.
//!
//! `#[kernel(cluster_dim(..))]` or the launch gives the cluster's shape. Without either, each block is a cluster.

use cuda_std_macros::family;

macro_rules! register {
    ($name:expr) => {{
        requires!("sm_90");
        let value: u32;
        // SAFETY: reading a special register has no conditions.
        unsafe { ptx!(concat!("mov.u32 {}, %", $name, ";"), out(reg32) value, options(pure, nomem)) };
        value
    }};
}

family! {
    (NAME, REGISTER, WHAT) in [
        (cluster_idx, "clusterid", "This cluster's index in the grid"),
        (cluster_count, "nclusterid", "The number of clusters in the grid"),
        (block_idx, "cluster_ctaid", "This block's index in its cluster"),
        (cluster_dim, "cluster_nctaid", "The number of blocks in a cluster"),
    ],
    AXIS in [x, y, z] =>
    #[doc = concat!(WHAT, " along ", stringify!(AXIS), ".")]
    #[inline(always)]
    pub fn [<NAME _ AXIS>]() -> u32 {
        register!(concat!(REGISTER, ".", stringify!(AXIS)))
    }
}

/// This block's number in its cluster, counting x fastest.
#[inline(always)]
pub fn block_rank() -> u32 {
    register!("cluster_ctarank")
}

/// The number of blocks in a cluster.
#[inline(always)]
pub fn cluster_size() -> u32 {
    register!("cluster_nctarank")
}

/// Waits until every thread of the cluster that has not exited gets here. Memory accesses made before it are
/// visible to the whole cluster after it.
#[inline(always)]
pub fn sync() {
    // SAFETY: one wait follows the one arrival.
    unsafe {
        arrive();
        wait();
    }
}

/// The first half of [`sync`], which does not block.
///
/// # Safety
/// The thread calls [`wait`] before it arrives again.
#[inline(always)]
pub unsafe fn arrive() {
    requires!("sm_90");
    // SAFETY: the caller's promise.
    unsafe { ptx!("barrier.cluster.arrive;") }
}

/// The second half of [`sync`].
///
/// # Safety
/// The thread has called [`arrive`] since it last waited.
#[inline(always)]
pub unsafe fn wait() {
    requires!("sm_90");
    // SAFETY: the caller's promise.
    unsafe { ptx!("barrier.cluster.wait;") }
}

/// The address, in block `rank` of the cluster, of the place that `pointer` names in this block's shared memory.
///
/// It may be used once that block has started, which a [`sync`] ensures, and until that block exits.
///
/// # Safety
/// `pointer` is in shared memory, and `rank` is below [`cluster_size`].
#[inline(always)]
pub unsafe fn map_shared<T>(pointer: *mut T, rank: u32) -> *mut T {
    requires!("sm_90");
    let address: usize;
    // SAFETY: the caller's promise.
    unsafe {
        ptx!(
            "mapa.u64 {}, {}, {};",
            out(reg64) address, in(reg64) pointer.expose_provenance(), in(reg32) rank, options(pure, nomem),
        );
    }
    core::ptr::with_exposed_provenance_mut(address)
}
