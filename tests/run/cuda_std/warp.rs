//! Warp operations, against values worked out lane by lane, and against the same calls in CUDA C++ (`warp.cu`).
//@ arch: sm_75 sm_90
//@ options: --panics brief

#![allow(clippy::unnecessary_cast, clippy::identity_op, reason = "macros write the same code for every type")]
#![feature(f16, f128)]

#[path = "../auxiliary/check.rs"]
mod check;

use check::*;
use cuda_std::lowp::{Bf16, Bf16x2, F16, F16x2};
use cuda_std::prelude::*;
use cuda_std::warp::{self, *};
use cuda_std::{bf16, block};

/// The prelude's `f16` hides the language's.
mod native {
    pub type Half = f16;
}

const MASKS: [u32; 5] = [FULL_MASK, 0x0000_ffff, 0xaaaa_5555, 0x8f01_70e2, 0x0004_0000];

/// Runs `test` in the lanes of each mask.
#[inline(always)]
fn for_masks(mut test: impl FnMut(u32)) {
    for mask in opaque(MASKS) {
        if mask >> lane_id() & 1 == 1 {
            test(mask);
        }
        // SAFETY: all lanes come here.
        unsafe { sync_warp(FULL_MASK) };
    }
}

/// Folds a result into this lane's word of row `row`.
#[inline(never)]
fn note(out: *mut [u64], row: usize, value: u64) {
    let word = word(out, row * 32 + lane_id() as usize);
    // SAFETY: no other lane has this word.
    unsafe { *word = mix(*word ^ value) };
}

/// The lane that a shuffle reads, by the CUDA programming guide.
#[inline(never)]
fn source(mode: WarpShuffleMode, operand: u32, width: u32) -> Option<u32> {
    let (lane, start) = (lane_id(), lane_id() / width * width);
    match mode {
        WarpShuffleMode::Idx => Some(start + operand % width),
        WarpShuffleMode::Up => lane.checked_sub(operand).filter(|&source| source >= start),
        WarpShuffleMode::Down => Some(lane + operand).filter(|&source| source < start + width),
        WarpShuffleMode::Xor => Some(lane ^ operand).filter(|&source| source < start + width),
    }
}

/// Every mode and width for one type, whose value is made from 128 bits.
#[inline(never)]
fn shuffle_all<T: WarpShuffleValue + Bits>(
    out: *mut [u64],
    row: usize,
    make: fn(u128) -> T,
    bits: fn(T) -> u128,
) {
    let of_lane =
        |lane: u32| make(u128::from(mix(lane.into())) << 64 | u128::from(mix(u64::from(lane) + 32)));
    let modes = [WarpShuffleMode::Idx, WarpShuffleMode::Up, WarpShuffleMode::Down, WarpShuffleMode::Xor];
    for_masks(|mask| {
        for case in 0..opaque(4 * 6 * 3) {
            let (mode, width, operand) = (modes[case % 4], 1 << (case / 4 % 6), [1, 6, 19][case / 24]);
            // SAFETY: all lanes of the mask make the same call.
            let result = unsafe { warp_shuffle(mode, mask, of_lane(lane_id()), operand, width) };
            let source = source(mode, operand, width);
            check!(result.predicate, source.is_some());
            if mask >> source.unwrap_or(lane_id()) & 1 == 1 {
                check!(result.value, of_lane(source.unwrap_or(lane_id())));
                note(out, row, bits(result.value) as u64 ^ (bits(result.value) >> 64) as u64);
            }
        }
    });
}

//> shuffles block=32 twin
#[kernel]
pub fn shuffles(out: *mut [u64]) {
    family! {
        (ROW, T, U) in [(0, u8, u8), (1, i8, u8), (2, u16, u16), (3, i16, u16), (4, u32, u32), (5, i32, u32),
            (6, u64, u64), (7, i64, u64), (8, u128, u128), (9, i128, u128)] =>
        shuffle_all(out, ROW, |bits| bits as T, |value| value as U as u128);
    }
    family! { (ROW, T, U) in [(10, f16, u16), (11, bf16, u16), (12, f32, u32), (13, f64, u64)] =>
        shuffle_all(out, ROW, |bits| T::from_bits(bits as U), |value| value.to_bits().into());
    }
}

//> constant_shuffles block=64
#[kernel]
pub fn constant_shuffles(_: *mut [u64]) {
    let (lane, all) = (lane_id(), FULL_MASK);
    check!(lane, thread::thread_idx_x() % 32);
    // SAFETY: all lanes make each call.
    unsafe {
        check!(warp_shuffle_up(all, 100 + lane, 1, 32), (100 + lane.saturating_sub(1), lane > 0));
        check!(warp_shuffle_down(all, 100 + lane, 1, 32), (100 + (lane + 1).min(31), lane < 31));
        check!(warp_shuffle_idx(all, 100 + lane, 11, 8), (103 + lane / 8 * 8, true));
        check!(warp_shuffle_xor(all, 100 + lane, 5, 8), (100 + (lane ^ 5), true));
        let make = |lane: u32| {
            let (small, pairs) = (lane as u16, (F16x2::from_bits(lane << 20), Bf16x2::from_bits(!lane)));
            (
                (lane == 3, [lane as usize; 2]),
                ((F16::from_bits(small), Bf16::from_bits(small)), (pairs, -(lane as isize))),
            )
        };
        check!(warp_shuffle_xor(all, make(lane), 1, 32).0, make(lane ^ 1));
        let (small, large) = (native::Half::from_bits(lane as u16), f128::from_bits(u128::from(lane) << 100));
        let (small, large) = warp_shuffle_idx(all, (small, large), 7, 32).0;
        check!((small.to_bits(), large.to_bits()), (7, 7 << 100));
        check!(warp_shuffle_idx(all, cuda_std::vector::U32x2::new(lane, !lane), 7, 32).0.to_array(), [7, !7]);
    }
    check!(7u32.map_words(&|word| word + 1), 8);
}

//> bad_width block=32 panics="power of two"
#[kernel]
pub fn bad_width(_: *mut [u64]) {
    // SAFETY: all lanes make the call.
    opaque(unsafe { warp_shuffle_xor(FULL_MASK, 1u32, 1, opaque(12)) });
}

//> votes block=32 twin
#[kernel]
pub fn votes(out: *mut [u64]) {
    let lane = lane_id();
    let below = (1u32 << lane) - 1;
    check!([lanemask_eq(), lanemask_lt(), lanemask_le()], [1 << lane, below, below | 1 << lane]);
    check!([lanemask_gt(), lanemask_ge()], [!below << 1, !below]);
    check!(warp::activemask(), FULL_MASK);
    for_masks(|mask| {
        let active = activemask();
        check!(active & lanemask_eq() != 0);
        // No lane, one lane, some and all.
        for voters in opaque([0, 1 << mask.trailing_zeros(), 0x1234_5678, u32::MAX]) {
            let (vote, ballot) = (voters >> lane & 1 == 1, voters & mask);
            // SAFETY: all lanes of the mask make the same calls.
            let found = unsafe {
                let flags =
                    [warp_vote_any(mask, vote), warp_vote_all(mask, vote), warp_vote_uniform(mask, vote)];
                (warp_vote_ballot(mask, vote), flags)
            };
            check!(found, (ballot, [ballot != 0, ballot == mask, ballot == 0 || ballot == mask]));
            note(out, 0, found.0.into());
            found.1.into_iter().for_each(|flag| note(out, 1, flag.into()));
        }
        // SAFETY: as above.
        check!(
            unsafe { read_first_lane(mask, u64::from(lane) << 40) },
            u64::from(mask.trailing_zeros()) << 40
        );
    });
}

#[inline(never)]
fn match_all_ways<T: WarpMatchValue>(out: *mut [u64], row: usize, values: [T; 3]) {
    for_masks(|mask| {
        for kinds in opaque([1, 2, 3]) {
            let value = values[(lane_id() % kinds) as usize];
            let alike =
                (0..32).filter(|lane| lane % kinds == lane_id() % kinds).fold(0, |all, lane| all | 1 << lane);
            // SAFETY: all lanes of the mask make the same calls.
            let (any, all) = unsafe { (warp_match_any(mask, value), warp_match_all(mask, value)) };
            check!((any, all), (alike & mask, (alike & mask == mask).then_some(mask)));
            note(out, row, u64::from(any) << 32 | u64::from(all.unwrap_or(0)));
        }
    });
}

// The 64-bit values differ only in their high halves. The floats are equal as numbers, or unequal to themselves.
//> matches block=32 twin
#[kernel]
pub fn matches(out: *mut [u64]) {
    match_all_ways(out, 0, [7u32, 8, 1 << 31]);
    match_all_ways(out, 1, [-1i32, 0, 1]);
    match_all_ways(out, 2, [5u64, 5 + (1 << 32), 5 + (1 << 63)]);
    match_all_ways(out, 3, [-1i64, 0xffff_ffff, 0x1_ffff_ffff]);
    match_all_ways(out, 4, [f32::NAN, 0.0, -0.0]);
    match_all_ways(out, 5, [f64::NAN, 0.0, -0.0]);
}

fn members(mask: u32) -> impl Iterator<Item = u32> {
    (0..32).filter(move |lane| mask >> lane & 1 == 1)
}

//> reductions block=32 twin
#[kernel]
pub fn reductions(out: *mut [u64]) {
    for_masks(|mask| {
        family! {
            (ROW, T) in [(0, u32), (1, i32)],
            (OP, COMBINE) in [(Add, T::wrapping_add), (Min, T::min), (Max, T::max), (And, core::ops::BitAnd::bitand),
                (Or, core::ops::BitOr::bitor), (Xor, core::ops::BitXor::bitxor)] =>
            let of_lane = |lane: u32| mix(lane.into()) as T | 0x10;
            // SAFETY: all lanes of the mask make the same call.
            let found = unsafe { warp_reduce(mask, of_lane(lane_id()), WarpReductionOp::OP) };
            check!(Some(found), members(mask).map(of_lane).reduce(COMBINE));
            note(out, ROW, found as u32 as u64);
        }
    });
}

/// Composes maps `x * a + b`, which is associative and not commutative.
fn compose(first: (u32, u32), then: (u32, u32)) -> (u32, u32) {
    (first.0.wrapping_mul(then.0), first.1.wrapping_mul(then.0).wrapping_add(then.1))
}

// The floats are small integers, whose sums are exact in any order.
family! {
    SUMMANDS in [[
        (u32, u32::wrapping_add, 0), (i32, i32::wrapping_add, 0), (u64, u64::wrapping_add, 0),
        (i64, i64::wrapping_add, 0), (f32, core::ops::Add::add, 52), (f64, core::ops::Add::add, 24),
    ]] =>

    //> sums block=32
    #[kernel]
    pub fn sums(_: *mut [u64]) {
        for_masks(|mask| {
            each! { (T, PLUS, SHIFT) in SUMMANDS =>
                let of_lane = |lane: u32| (mix(lane.into()) >> SHIFT) as T;
                let (own, over) = (of_lane(lane_id()), |mask| members(mask).map(of_lane).fold(0 as T, PLUS));
                // SAFETY: all lanes of the mask make the same calls.
                unsafe {
                    check!(warp_sum(mask, own), over(mask));
                    check!(warp_inclusive_sum(mask, own), over(mask & lanemask_le()));
                    check!(warp_exclusive_sum(mask, own), over(mask & lanemask_lt()));
                }
            }
            let map = |lane: u32| (2 * lane + 3, lane);
            // SAFETY: as above.
            unsafe {
                check!(Some(warp_scan_with(mask, map(lane_id()), compose)), members(mask & lanemask_le()).map(map).reduce(compose));
                check!(warp_reduce_with(mask, lane_id() as u8, u8::max), 31 - mask.leading_zeros() as u8);
            }
        });
    }

    //> block_sums block=1
    //> block_sums grid=2 block=5,5,3
    //> block_sums block=128
    #[kernel]
    pub fn block_sums(_: *mut [u64]) {
        let (rank, size) = (thread::rank_in_block(), thread::block_size());
        each! { (T, PLUS, SHIFT) in SUMMANDS =>
            let of_thread = |rank: u32| (mix(rank.into()) >> SHIFT) as T;
            let before = |end: u32| (0..end).map(of_thread).fold(0 as T, PLUS);
            // SAFETY: all threads make the same calls.
            unsafe {
                check!(block::sum(of_thread(rank)), before(size));
                check!(block::inclusive_sum(of_thread(rank)), before(rank + 1));
                check!(block::exclusive_sum(of_thread(rank)), before(rank));
            }
        }
    }
}

//> block_combinations block=1024
//> block_combinations block=33
#[kernel(launch_bounds(1024))]
pub fn block_combinations(_: *mut [u64]) {
    let (rank, size) = (thread::rank_in_block(), thread::block_size());
    // SAFETY: all threads make the same calls.
    unsafe {
        check!(block::reduce_with(u128::from(rank) << 70, u128::max), u128::from(size - 1) << 70);
        // Keeping the left one and keeping the right one tell the order of the operands.
        check!(block::scan_with((rank + 5, rank), |left, right| (left.0, right.1)), (5, rank));
    }
}
