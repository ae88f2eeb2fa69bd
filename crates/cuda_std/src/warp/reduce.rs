//! Reductions and scans over the lanes of a mask.

use crate::intrinsics::{dadd_rn, fadd_rn};
use cuda_std_macros::family;

use super::{FULL_MASK, WarpShuffleValue, lanemask_lt, warp_shuffle_idx, warp_shuffle_up, warp_shuffle_xor};

/// What [`warp_reduce`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WarpReductionOp {
    /// The wrapping sum.
    Add,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
}

/// A type that [`warp_reduce`] takes: `i32` or `u32`.
pub trait WarpReduceValue: WarpShuffleValue + crate::device::Sealed {
    #[doc(hidden)]
    unsafe fn reduce(mask: u32, value: Self, operation: WarpReductionOp) -> Self;
}

family! { (T, ORDERED) in [(u32, "u32"), (i32, "s32")] =>
    impl WarpReduceValue for T {
        #[inline(always)]
        unsafe fn reduce(mask: u32, value: Self, operation: WarpReductionOp) -> Self {
            match operation {
                each! {
                    (OP, PTX, TYPE, COMBINE) in [
                        (Add, "add", ORDERED, T::wrapping_add), (Min, "min", ORDERED, T::min),
                        (Max, "max", ORDERED, T::max), (And, "and", "b32", core::ops::BitAnd::bitand),
                        (Or, "or", "b32", core::ops::BitOr::bitor), (Xor, "xor", "b32", core::ops::BitXor::bitxor),
                    ] =>
                    // SAFETY: the caller's promise.
                    WarpReductionOp::OP => unsafe {
                        if cfg!(target_feature = "sm_80") {
                            let result: T;
                            ptx!(
                                concat!(none_has_left!(), "redux.sync.", PTX, ".", TYPE, " {}, {}, {};"),
                                out(reg32) result, in(reg32) value, in(reg32) mask, options(nomem),
                            );
                            return result;
                        }
                        warp_reduce_with(mask, value, COMBINE)
                    },
                }
            }
        }
    }
}

/// A number that lanes and blocks can add up. Integers wrap.
pub trait Summand: WarpShuffleValue + bytemuck::Pod + crate::device::Sealed {
    #[doc(hidden)]
    const ZERO: Self;

    /// If `redux` takes the type, whether it is signed.
    #[doc(hidden)]
    const IS_SIGNED_WORD: Option<bool>;

    #[doc(hidden)]
    fn lesser(self, other: Self) -> Self;

    #[doc(hidden)]
    fn greater(self, other: Self) -> Self;

    #[doc(hidden)]
    fn plus(self, other: Self) -> Self;

    /// A lane that fused its own product into the sum would round otherwise than its partner.
    #[doc(hidden)]
    fn plus_unfused(self, other: Self) -> Self;

    /// Arithmetic on `f64` hands on the bits of one of two NaNs, and partners take their operands in opposite orders.
    #[doc(hidden)]
    fn with_one_nan(self) -> Self;

    #[doc(hidden)]
    unsafe fn sum_lanes(mask: u32, value: Self) -> Self;
}

family! {
    (T, SIGNED_WORD, PLUS, UNFUSED, ONE_NAN, SUM) in [
        (u32, Some(false), Self::wrapping_add, Self::plus, self, warp_reduce(mask, value, WarpReductionOp::Add)),
        (i32, Some(true), Self::wrapping_add, Self::plus, self, warp_reduce(mask, value, WarpReductionOp::Add)),
        (u64, None, Self::wrapping_add, Self::plus, self, warp_reduce_with(mask, value, Self::plus)),
        (i64, None, Self::wrapping_add, Self::plus, self, warp_reduce_with(mask, value, Self::plus)),
        (f32, None, core::ops::Add::add, fadd_rn, self, warp_reduce_with(mask, value, Self::plus)),
        (
            f64, None, core::ops::Add::add, dadd_rn, if self.is_nan() { Self::NAN } else { self },
            warp_reduce_with(mask, value, Self::plus),
        ),
    ] =>
    impl Summand for T {
        const ZERO: Self = 0u8 as T;
        const IS_SIGNED_WORD: Option<bool> = SIGNED_WORD;

        #[inline(always)]
        fn lesser(self, other: Self) -> Self {
            self.min(other)
        }

        #[inline(always)]
        fn greater(self, other: Self) -> Self {
            self.max(other)
        }

        #[inline(always)]
        fn plus(self, other: Self) -> Self {
            PLUS(self, other)
        }

        #[inline(always)]
        #[allow(unused_unsafe, reason = "only the floats have an intrinsic")]
        fn plus_unfused(self, other: Self) -> Self {
            // SAFETY: the intrinsics take any numbers.
            unsafe { UNFUSED(self, other) }
        }

        #[inline(always)]
        fn with_one_nan(self) -> Self {
            ONE_NAN
        }

        #[inline(always)]
        unsafe fn sum_lanes(mask: u32, value: Self) -> Self {
            // SAFETY: the caller's promise.
            unsafe { SUM }
        }
    }
}

family! { T in [u32, i32, u64, i64] => impl crate::device::Sealed for T {} }

/// Combines `value` over the lanes of `mask`, for all of them: `__reduce_add_sync` and its kin.
///
/// It is one `redux` instruction from sm_80 on, and shuffles before that.
///
/// # Safety
/// [The mask condition](super#the-mask-condition) with the same `operation`, and no lane in `mask` has exited.
#[doc(alias("__reduce_add_sync", "__reduce_min_sync", "__reduce_max_sync"))]
#[doc(alias("__reduce_and_sync", "__reduce_or_sync", "__reduce_xor_sync"))]
#[inline(always)]
pub unsafe fn warp_reduce<T: WarpReduceValue>(mask: u32, value: T, operation: WarpReductionOp) -> T {
    // SAFETY: the caller's promise.
    unsafe { T::reduce(mask, value, operation) }
}

/// Combines `value` over the lanes of `mask`, for all of them. `combine` is associative and commutative.
///
/// # Safety
/// [The mask condition](super#the-mask-condition), and no lane in `mask` has exited.
#[doc(alias = "WarpReduce")]
#[inline(always)]
pub unsafe fn warp_reduce_with<T: WarpShuffleValue>(
    mask: u32,
    mut value: T,
    combine: impl Fn(T, T) -> T,
) -> T {
    // SAFETY: the caller's promise; every lane read is in the mask.
    unsafe {
        if mask == FULL_MASK {
            family! { BIT in [16, 8, 4, 2, 1] => value = combine(value, warp_shuffle_xor(mask, value, BIT, 32).0); }
            return value;
        }
        warp_shuffle_idx(mask, warp_scan_with(mask, value, combine), highest_lane(mask), 32).0
    }
}

/// The highest lane in `mask`, or `u32::MAX` if there is none.
#[inline(always)]
fn highest_lane(mask: u32) -> u32 {
    31u32.wrapping_sub(mask.leading_zeros())
}

/// Combines `value` over the lanes of `mask` up to and including this one, lower lanes on the left.
/// `combine` is associative.
///
/// # Safety
/// [The mask condition](super#the-mask-condition), and no lane in `mask` has exited.
#[doc(alias = "WarpScan")]
#[inline(always)]
pub unsafe fn warp_scan_with<T: WarpShuffleValue>(mask: u32, mut value: T, combine: impl Fn(T, T) -> T) -> T {
    if mask == FULL_MASK {
        family! { DELTA in [1, 2, 4, 8, 16] =>
            // SAFETY: the caller's promise.
            if let (below, true) = unsafe { warp_shuffle_up(mask, value, DELTA, 32) } {
                value = combine(below, value);
            }
        }
        return value;
    }
    // Each lane points to the member before those it has combined, and doubles its reach at each step.
    let mut before = highest_lane(mask & lanemask_lt());
    for _ in 0..5 {
        let source = if before < 32 { before } else { super::lane_id() };
        // SAFETY: the caller's promise; `source` is in the mask.
        let (below, further) = unsafe { warp_shuffle_idx(mask, (value, before), source, 32).0 };
        if before < 32 {
            (value, before) = (combine(below, value), further);
        }
    }
    value
}

/// The sum of `value` over the lanes of `mask`. All of them get the same bits.
///
/// # Safety
/// [The mask condition](super#the-mask-condition), and no lane in `mask` has exited.
#[doc(alias = "WarpReduce")]
#[inline(always)]
pub unsafe fn warp_sum<T: Summand>(mask: u32, value: T) -> T {
    // SAFETY: the caller's promise.
    unsafe { T::sum_lanes(mask, value) }
}

/// The sum of `value` over the lanes of `mask` up to and including this one.
///
/// # Safety
/// [The mask condition](super#the-mask-condition), and no lane in `mask` has exited.
#[doc(alias = "WarpScan")]
#[inline(always)]
pub unsafe fn warp_inclusive_sum<T: Summand>(mask: u32, value: T) -> T {
    // SAFETY: the caller's promise.
    unsafe { warp_scan_with(mask, value, T::plus) }
}

/// The sum of `value` over the lanes of `mask` below this one.
///
/// # Safety
/// [The mask condition](super#the-mask-condition), and no lane in `mask` has exited.
#[doc(alias = "WarpScan")]
#[inline(always)]
pub unsafe fn warp_exclusive_sum<T: Summand>(mask: u32, value: T) -> T {
    // SAFETY: the caller's promise.
    unsafe { from_lane_before(mask, warp_inclusive_sum(mask, value)) }.unwrap_or(T::ZERO)
}

/// The `value` of the nearest lower lane in `mask`.
#[inline(always)]
pub(crate) unsafe fn from_lane_before<T: WarpShuffleValue>(mask: u32, value: T) -> Option<T> {
    let below = mask & lanemask_lt();
    let source = if below == 0 { super::lane_id() } else { highest_lane(below) };
    // SAFETY: the caller keeps the mask condition, and `source` is in the mask.
    let value = unsafe { warp_shuffle_idx(mask, value, source, 32).0 };
    (below != 0).then_some(value)
}
