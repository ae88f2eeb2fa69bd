//! The safe collectives, on whole and partial warps, and after threads have returned.

//@ arch: sm_90 sm_75

#![allow(clippy::unnecessary_cast, reason = "macros write the same code for every type")]

#[path = "../auxiliary/check.rs"]
mod check;

use check::*;
use cuda_std::group::{Block, Warp};
use cuda_std::prelude::*;
use cuda_std::{block, warp};

/// Whether a thread stays: all, the first 41, a random half, or all but warp 0 and each warp's last lane.
fn stays(pattern: u32, rank: u32) -> bool {
    match pattern {
        0 => true,
        1 => rank < 41,
        2 => mix(rank.into()) & 1 == 1,
        _ => rank >= 32 && rank % 32 != 31,
    }
}

fn number(rank: u32) -> i32 {
    mix(u64::from(rank) + 5000) as i32 >> 20
}

/// Composes two maps `x * a + b`, which is associative and not commutative.
fn compose([a, b]: [u32; 2], [c, d]: [u32; 2]) -> [u32; 2] {
    [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
}

fn map(rank: u32) -> [u32; 2] {
    [2 * rank + 3, rank]
}

// The block's index is the pattern.
//> of_warp grid=4 block=5,7,2
//> of_warp grid=4 block=64
//> of_block grid=4 block=5,7,2
//> of_block grid=4 block=128
//> of_block grid=4 block=224
//> of_block block=1
family! { (KERNEL, GROUP, SIZE) in [(of_warp, Warp, 32), (of_block, Block, 1024)] =>
    #[kernel]
    pub fn KERNEL(_: &[u64]) {
        let (pattern, rank) = (thread::block_idx_x(), thread::rank_in_block());
        if !stays(pattern, rank) {
            return;
        }
        let (mut total, mut before, mut least, mut most, mut maps) = (0, 0, i32::MAX, i32::MIN, [1, 0]);
        let first = rank / SIZE * SIZE;
        for other in (first..thread::block_size().min(first + SIZE)).filter(|&other| stays(pattern, other)) {
            (total, least, most) = (total + number(other), least.min(number(other)), most.max(number(other)));
            before += if other < rank { number(other) } else { 0 };
            maps = if other <= rank { compose(maps, map(other)) } else { maps };
        }
        let own = number(rank);
        each! { T in [i32, i64, f32] =>
            check!(GROUP::sum(own as T), total as T);
            check!((GROUP::min(own as T), GROUP::max(own as T)), (least as T, most as T));
        }
        check!(GROUP::max((own + 4096) as u32 | u32::from(own == least) << 31), (least + 4096) as u32 | 1 << 31);
        check!(GROUP::inclusive_sum(f64::from(own)), f64::from(before + own));
        check!(GROUP::exclusive_sum(own), before);
        check!(GROUP::reduce([own as i16; 3], |a, b| [a[0].min(b[0]), a[1].max(b[1]), 0]).map(i32::from)[1], most);
        check!(GROUP::scan(map(rank), compose), maps);
    }
}

// On a GPU, its debug code takes too many registers for this block.
//> of_largest_block block=1024 simulator-only
#[kernel]
pub fn of_largest_block(_: &[u64]) {
    check!((Block::sum(1u32), Block::exclusive_sum(1u32)), (1024, thread::rank_in_block()));
}

shared!(static FIRST_SUM: f32);

// The order of the additions shows in these sums, and a block of 200 has a partial warp.
//> same_bits block=224
//> same_bits block=200
#[kernel]
pub fn same_bits(_: &[u64]) {
    for seed in 0..8 {
        let sum = Block::sum(1.0 / number(thread::rank_in_block() + 1000 * seed).max(3) as f32);
        if thread::rank_in_block() == 0 {
            FIRST_SUM.store(sum);
        }
        thread::sync_threads();
        check!(sum.to_bits(), FIRST_SUM.load().to_bits());
    }
}

//> leaving_between_calls block=96
#[kernel]
pub fn leaving_between_calls(_: &[u64]) {
    for (stayers, in_first_warp) in [(96, 32.0), (64, 32.0), (33, 32.0), (7, 7.0)] {
        if thread::rank_in_block() >= stayers {
            return;
        }
        let in_warp = Warp::sum(1.0f32);
        check!(Block::sum(1.0f32), stayers as f32);
        check!(thread::rank_in_block() >= 32 || in_warp == in_first_warp);
    }
}

shared!(static SLOTS: [u32; 64]);

//> shuffles_and_votes block=9,5
#[kernel]
pub fn shuffles_and_votes(_: &[u64]) {
    let (rank, lane) = (thread::rank_in_block(), warp::lane_id());
    let lanes = if rank < 32 { 32 } else { 13 };
    let from = |source: u32| rank - lane + if source < lanes { source } else { lane };
    check!(Warp::shuffle(rank, 12 + 32), from(12));
    check!(Warp::shuffle_up(mix(rank.into()), 3), mix(from(lane.wrapping_sub(3)).into()));
    check!(Warp::shuffle_down([rank as u8; 7], 4), [from(lane + 4) as u8; 7]);
    check!(Warp::shuffle_xor(rank as f32, 6), from(lane ^ 6) as f32);
    check!((Warp::all(lane < 13), Warp::any(lane == 13)), (lanes == 13, lanes == 32));
    check!(Warp::ballot(lane % 2 == 0), 0x5555_5555 & u32::MAX >> (32 - lanes));
    SLOTS[rank as usize].store(rank);
    Warp::sync();
    check!(SLOTS[from(lane ^ 1) as usize].load(), from(lane ^ 1));
}

//> different_calls block=64 gpu-only
#[kernel]
pub fn different_calls(_: &[u64]) {
    // The warps meet at each other's barriers, and take each other's bytes. Any number may come of it.
    let index = match opaque(thread::rank_in_block() < 32) {
        true => Block::sum(1.0f64) as usize,
        false => Block::max(7u32) as usize,
    };
    check!([1u8; 4].get(index).is_none_or(|&one| one == 1));
}

//> dropped_shuffle block=32 expect=1
#[kernel]
pub fn dropped_shuffle(words: &[DeviceCell<u64>]) {
    if warp::lane_id() < 16 {
        let other = Warp::shuffle_down(1, 8);
        if warp::lane_id() == 0 {
            words[0].store(other);
        }
    }
}

//> used_shuffle block=32 simulator-only faults="a shuffle reads from a thread that has left"
#[kernel]
pub fn used_shuffle(words: &[DeviceCell<u64>]) {
    if warp::lane_id() < 16 {
        words[warp::lane_id() as usize].store(Warp::shuffle_down(1, 8));
    }
}

//> shuffle_from_beyond block=20 simulator-only faults="a lane that the warp lacks"
#[kernel]
pub fn shuffle_from_beyond(words: &[DeviceCell<u64>]) {
    words[warp::lane_id() as usize].store(Warp::shuffle(1, 20));
}

//> left_before_unsafe_warp_sum block=32 simulator-only faults="a thread that has left"
#[kernel]
pub fn left_before_unsafe_warp_sum(words: &[DeviceCell<u64>]) {
    if warp::lane_id() < 20 {
        // SAFETY: none, and it runs only on the simulator.
        words[0].store(unsafe { warp::warp_sum(warp::FULL_MASK, 1u32) }.into());
    }
}

//> left_before_unsafe_block_sum block=96 simulator-only faults="a collective needs a thread that has left"
#[kernel]
pub fn left_before_unsafe_block_sum(words: &[DeviceCell<u64>]) {
    // SAFETY: none for the second, and it runs only on the simulator.
    unsafe {
        let all = block::sum(1u64);
        if thread::rank_in_block() < 64 {
            words[0].store(all + block::sum(1u64));
        }
    }
}

/// The compiler relies on it: a branch on such a result parts no lanes.
//> same_signs block=32
#[kernel]
pub fn same_signs(_: &[u64]) {
    let sign = if thread::thread_idx_x() & 1 == 0 { 0 } else { 1 << 63 };
    for value in [0.0, f64::NAN].map(|it| opaque(f64::from_bits(it.to_bits() ^ sign))) {
        for result in [Warp::sum(value), Warp::min(value), Warp::max(value), Warp::sum(value as f32).into()] {
            check!(result.to_bits(), Warp::shuffle(result, 0).to_bits());
        }
    }
}
