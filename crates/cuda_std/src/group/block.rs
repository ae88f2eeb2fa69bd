//! The safe collectives of a block. Its warps exchange their results through cells, so no order of calls is unsound.

use bytemuck::Pod;
use cuda_std_macros::family;

use super::warp::{from_lane_before, present, same_in_block};
use super::{Group, Warp};
use crate::atomic::Ordering;
use crate::device::Sealed;
use crate::warp::{FULL_MASK, Summand, lane_id, lanemask_gt};
use crate::{DeviceCell, thread};

/// All threads of a block, of any shape and size, in the order of [`thread::rank_in_block`].
///
/// The [module](super) says which threads take part in a collective. Each is also a barrier, takes values of up to 16
/// bytes, and uses 520 bytes of shared memory. [`thread::sync_threads_count`] and its kin are the block's votes.
#[derive(Debug)]
pub enum Block {}

impl Sealed for Block {}

impl Group for Block {
    #[inline(always)]
    fn number() -> usize {
        thread::block_rank()
    }

    #[inline(always)]
    fn rank() -> u32 {
        thread::rank_in_block()
    }

    #[inline(always)]
    fn size() -> u32 {
        thread::block_size()
    }
}

#[cfg_attr(target_os = "cuda", nvvm::address_space(shared))]
static PARTIALS: DeviceCell<[u128; 32]> = DeviceCell::uninit();

/// A bit for each warp that has written its partial result in this call. One that has exited leaves a stale one.
#[cfg_attr(target_os = "cuda", nvvm::address_space(shared))]
static WRITERS: DeviceCell<u32> = DeviceCell::uninit();

/// Whether one of those lacks a lane. All warps must then combine the results without shuffles, to get the same bits.
#[cfg_attr(target_os = "cuda", nvvm::address_space(shared))]
static IS_RAGGED: DeviceCell<u32> = DeviceCell::uninit();

/// Whether the compiler has found that the block has whole warps, and that all its threads get here together.
#[inline(always)]
fn is_whole() -> bool {
    let answer: u32;
    // SAFETY: it only computes.
    unsafe { ptx!("mov.b32 {}, 0; /* rust_whole_block */", out(reg32) answer, options(nomem)) };
    answer != 0
}

/// Publishes the `total` of this warp's last lane, and combines those of the first `wanted` warps, in order.
#[inline(always)]
fn exchange<T: Pod>(total: T, wanted: u32, combine: impl Fn(T, T) -> T) -> Option<T> {
    const {
        assert!(size_of::<T>() <= 16 && align_of::<T>() <= 16, "a block-wide value can have at most 16 bytes")
    };
    // SAFETY: there is room for 32 values, and only plain data is ever stored there.
    let partials = unsafe { &*PARTIALS.as_ptr().cast::<[DeviceCell<T>; 32]>() };
    let (warp, present) = (thread::rank_in_block() / 32 % 32, present());
    let is_last = present & lanemask_gt() == 0;
    if is_last {
        partials[warp as usize].store(total);
    }
    let result = if is_whole() {
        thread::sync_threads();
        let count = wanted.min(thread::block_size() / 32);
        (count > 0).then(|| {
            if count <= 8 {
                in_registers(partials, count, combine)
            } else {
                in_a_tree(partials, count, combine)
            }
        })
    } else {
        let writers = writers(warp, present, is_last) & !u32::MAX.unbounded_shl(wanted);
        match writers & writers.wrapping_add(1) | IS_RAGGED.load() {
            _ if writers == 0 => None,
            0 => Some(in_a_tree(partials, writers.count_ones(), combine)),
            _ => one_by_one(partials, writers, combine),
        }
    };
    // The next call's writes must wait for these reads.
    thread::sync_threads();
    result
}

/// Waits for the other warps, and gives a bit for each that has not exited.
#[inline(always)]
fn writers(warp: u32, present: u32, is_last: bool) -> u32 {
    if is_last {
        WRITERS.store(0);
        IS_RAGGED.store(0);
    }
    thread::sync_threads();
    if is_last {
        WRITERS.as_atomic().fetch_or(1 << warp, Ordering::Relaxed);
    }
    if is_last && present != FULL_MASK {
        IS_RAGGED.store(1);
    }
    thread::sync_threads();
    WRITERS.load()
}

/// As [`in_a_tree`], to the bit, for up to eight. Each thread works alone, which is quicker than shuffles.
#[inline(always)]
fn in_registers<T: Pod>(partials: &[DeviceCell<T>; 32], count: u32, combine: impl Fn(T, T) -> T) -> T {
    let one = |index: u32| partials[if index < count { index } else { 0 } as usize].load();
    let join = |left: T, right: T, start: u32| if start < count { combine(left, right) } else { left };
    let two = |start: u32| join(one(start), one(start + 1), start + 1);
    let four = |start: u32| join(two(start), two(start + 2), start + 2);
    join(four(0), four(4), 4)
}

/// Combines the first `count` of `partials`, at least one, in order. A whole warp calls it.
#[inline(always)]
fn in_a_tree<T: Pod>(partials: &[DeviceCell<T>; 32], count: u32, combine: impl Fn(T, T) -> T) -> T {
    let lane = lane_id();
    let mut value = partials[if lane < count { lane % 32 } else { 0 } as usize].load();
    family! { (STEP) in [(1), (2), (4), (8), (16)] =>
        let following = Warp::shuffle(value, lane + STEP);
        if lane + STEP < count {
            value = combine(value, following);
        }
    }
    Warp::shuffle(value, 0)
}

/// Combines those of `partials` whose bits are in `mask`, in order.
#[inline(always)]
fn one_by_one<T: Pod>(
    partials: &[DeviceCell<T>; 32],
    mut mask: u32,
    combine: impl Fn(T, T) -> T,
) -> Option<T> {
    let values = core::iter::from_fn(|| {
        let partial = partials.get(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(partial.load())
    });
    values.reduce(combine)
}

/// How many warps come before this one.
#[inline(always)]
fn earlier_warps() -> u32 {
    thread::rank_in_block() / 32
}

impl Block {
    /// Combines `value` over the block, for every thread. `combine` is associative and commutative.
    #[doc(alias = "BlockReduce")]
    #[inline(always)]
    pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
        exchange(Warp::reduce(value, &combine), 32, combine).unwrap_or(value)
    }

    /// The sum of `value` over the block. Every thread gets the same bits, and integers wrap.
    #[doc(alias = "BlockReduce")]
    #[inline(always)]
    pub fn sum<T: Summand>(value: T) -> T {
        same_in_block(exchange(Warp::sum(value), 32, T::plus).unwrap_or(value))
    }

    /// The least `value` in the block. A NaN is ignored.
    #[doc(alias = "BlockReduce")]
    #[inline(always)]
    pub fn min<T: Summand>(value: T) -> T {
        same_in_block(exchange(Warp::min(value), 32, T::lesser).unwrap_or(value))
    }

    /// The greatest `value` in the block. A NaN is ignored.
    #[doc(alias = "BlockReduce")]
    #[inline(always)]
    pub fn max<T: Summand>(value: T) -> T {
        same_in_block(exchange(Warp::max(value), 32, T::greater).unwrap_or(value))
    }

    /// Combines `value` over the threads up to and including this one, earlier threads on the left. `combine` is
    /// associative.
    #[doc(alias = "BlockScan")]
    #[inline(always)]
    pub fn scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
        let own = Warp::scan(value, &combine);
        exchange(own, earlier_warps(), &combine).map_or(own, |before| combine(before, own))
    }

    /// The sum of `value` over the threads up to and including this one.
    #[doc(alias = "BlockScan")]
    #[inline(always)]
    pub fn inclusive_sum<T: Summand>(value: T) -> T {
        Self::scan(value, T::plus)
    }

    /// The sum of `value` over the threads before this one.
    #[doc(alias = "BlockScan")]
    #[inline(always)]
    pub fn exclusive_sum<T: Summand>(value: T) -> T {
        let inclusive = Warp::inclusive_sum(value);
        let own = from_lane_before(inclusive);
        exchange(inclusive, earlier_warps(), T::plus).map_or(own, |before| before.plus(own))
    }
}
