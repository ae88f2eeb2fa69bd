//! Seeded runs of a warp's sums, which share one vote on which lanes remain unless a lane can leave between them. Each
//! must give what a loop over the lanes gives. So must the collectives of a block that the compiler knows to be whole.

//@ pipeline: release

#![feature(asm_experimental_arch)]

#[path = "../auxiliary/check.rs"]
mod check;

use check::*;
use cuda_std::group::{Block, Warp};
use cuda_std::prelude::*;
use cuda_std::warp;

fn number(lane: u32) -> i32 {
    mix(lane.into()) as i32 >> 20
}

/// What stands between two sums of a seeded run: nothing, a return, a check, a branch, or a call that exits.
fn gap(seed: u64, step: u64) -> u64 {
    mix(seed << 8 | step) % 5
}

fn is_chosen(seed: u64, step: u64, lane: u32) -> bool {
    mix((seed << 8 | step) << 8 | u64::from(lane)).is_multiple_of(4)
}

#[inline(never)]
fn exit_if(leaves: bool) {
    if leaves {
        // SAFETY: the thread holds nothing.
        unsafe { core::arch::asm!("exit;") }
    }
}

/// Checks the sums of a run up to `last`.
#[inline(never)]
fn expect_sums(seed: u64, last: u64, found: f32) {
    let leaves = |step, lane| matches!(gap(seed, step), 1 | 4) && is_chosen(seed, step, lane);
    let sum = |step| (0..32).filter(move |&lane| !(0..step).any(|it| leaves(it, lane))).map(number);
    check!(found, (0..=last).flat_map(sum).sum::<i32>() as f32);
}

//> seeded_runs grid=12 block=32
#[kernel]
pub fn seeded_runs(words: &[DeviceCell<u64>]) {
    let (lane, mut total) = (warp::lane_id(), 0.0);
    family! { SEED in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11] =>
        if thread::block_idx_x() == SEED {
            each! { STEP in [0, 1, 2, 3] =>
                total += Warp::sum(number(lane) as f32);
                match (gap(SEED, STEP), is_chosen(SEED, STEP, lane)) {
                    (1, true) => return expect_sums(SEED, STEP, total),
                    (2, _) => assert!(words.len() != mix(u64::from(lane) << 8 | mix(STEP)) as usize),
                    (3, true) => words[thread::rank_in_grid()].store(1),
                    (4, leaves) => exit_if(leaves),
                    _ => {}
                }
            }
            expect_sums(SEED, 4, total + Warp::sum(number(lane) as f32));
        }
    }
}

/// The tree in which any block adds the totals of its warps.
fn tree(warps: core::ops::Range<u32>, total: &impl Fn(u32) -> f32) -> f32 {
    let half = warps.start + (warps.len() as u32).next_power_of_two() / 2;
    if warps.len() == 1 {
        total(warps.start)
    } else {
        tree(warps.start..half, total) + tree(half..warps.end, total)
    }
}

/// Only one lane of each warp has a share, so the order within warps does not matter.
#[inline(always)]
fn whole_block() {
    let (rank, warps) = (thread::rank_in_block(), thread::block_size() / 32);
    let total = |warp: u32| (mix(warp.into()) >> 40) as f32 / (warp + 3) as f32;
    let sum = Block::sum(if rank % 32 == 7 { total(rank / 32) } else { 0.0 });
    let (before, most) = (Block::exclusive_sum(rank), Block::max(number(rank)));
    let last = Block::scan(rank, |_, right| right);
    check!(sum, tree(0..warps, &total));
    check!((before, last), (rank * rank.wrapping_sub(1) / 2, rank));
    check!(Some(most), (0..32 * warps).map(number).max());
}

//> any_whole_block block=32
//> any_whole_block block=96
//> any_whole_block block=256
//> any_whole_block block=352
#[kernel]
pub fn any_whole_block(_: *mut [u64]) {
    whole_block();
}

//> seven_warps block=224
#[kernel(block_dim(224))]
pub fn seven_warps(_: *mut [u64]) {
    whole_block();
}

//> narrow_rows block=8,12
#[kernel(block_dim(8, 12))]
pub fn narrow_rows(_: *mut [u64]) {
    whole_block();
}

/// The vote is taken once, behind the return and ahead of the loop.
//> sums_in_a_loop block=64
#[kernel(block_dim(64))]
pub fn sums_in_a_loop(words: &[DeviceCell<u64>]) {
    let (rank, mut total) = (thread::thread_idx_x(), 0.0);
    if rank % 7 == 3 {
        return;
    }
    let rounds = words.len() as u32 % 2 + 20 + rank / 32;
    for round in 0..rounds {
        total += Warp::sum((number(rank) + round as i32) as f32);
    }
    let lanes = || (rank & !31..).take(32).filter(|lane| lane % 7 != 3);
    check!(
        total,
        (0..rounds as i32).flat_map(|round| lanes().map(move |it| number(it) + round)).sum::<i32>() as f32
    );
}

/// Here lanes leave between the trips.
//> leaving_a_loop block=32
#[kernel(block_dim(32))]
pub fn leaving_a_loop(_: *mut [u64]) {
    let (lane, mut total) = (thread::thread_idx_x(), 0.0);
    for _ in 0..=lane {
        total += Warp::sum(1.0f32);
    }
    check!(total, (0..=lane).map(|round| 32 - round).sum::<u32>() as f32);
}
