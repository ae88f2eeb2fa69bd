//! Each warp operation is its own instruction, with constant operands folded.
//@ arch: sm_75 sm_90
//@ pipeline: release

use cuda_std::prelude::*;
use cuda_std::warp::*;

// CHECK-LABEL: .entry a_shuffles
// CHECK: shfl.sync.idx.b32
// CHECK: shfl.sync.up.b32
// CHECK: shfl.sync.down.b32
// CHECK-COUNT-2: shfl.sync.bfly.b32
// CHECK-NOT: call
#[kernel]
pub unsafe fn a_shuffles(out: *mut u64, value: u32) {
    unsafe {
        let value = warp_shuffle_idx(FULL_MASK, value, 3, 32).0;
        let value = warp_shuffle_up(FULL_MASK, value, 1, 8).0;
        let value = warp_shuffle_down(FULL_MASK, value, 2, 16).0;
        *out = warp_shuffle_xor(FULL_MASK, *out + u64::from(value), 4, 32).0;
    }
}

// A width of 8 is 0x1800 for `up`, whose clamp is 0, and 0x181f for the others.
// CHECK-LABEL: .entry b_control_words
// CHECK-DAG: 6144
// CHECK-DAG: 6175
#[kernel]
pub unsafe fn b_control_words(out: *mut u32) {
    unsafe { *out = warp_shuffle_down(FULL_MASK, warp_shuffle_up(FULL_MASK, *out, 1, 8).0, 1, 8).0 };
}

// CHECK-LABEL: .entry c_votes
// CHECK: activemask.b32
// CHECK: vote.sync.all.pred
// CHECK: vote.sync.any.pred
// CHECK: vote.sync.uni.pred
// CHECK: vote.sync.ballot.b32
// CHECK: bar.warp.sync
#[kernel]
pub unsafe fn c_votes(out: *mut u32, vote: bool) {
    unsafe {
        let mask = activemask();
        *out =
            warp_vote_ballot(mask, warp_vote_uniform(mask, warp_vote_any(mask, warp_vote_all(mask, vote))));
        sync_warp(mask);
    }
}

// CHECK-LABEL: .entry d_lanes
// CHECK-DAG: %laneid
// CHECK-DAG: %lanemask_eq
// CHECK-DAG: %lanemask_lt
// CHECK-DAG: %lanemask_le
// CHECK-DAG: %lanemask_gt
// CHECK-DAG: %lanemask_ge
#[kernel]
pub unsafe fn d_lanes(out: *mut [u32; 6]) {
    unsafe { *out = [lane_id(), lanemask_eq(), lanemask_lt(), lanemask_le(), lanemask_gt(), lanemask_ge()] };
}

// CHECK-LABEL: .entry e_matches
// CHECK-NOT: cvt.rz
// CHECK: match.any.sync.b32 %r
// CHECK: match.any.sync.b64 %r
// CHECK: match.all.sync.b32 %r{{[0-9]+}}|%p
// CHECK: match.all.sync.b64 %r{{[0-9]+}}|%p
#[kernel]
pub unsafe fn e_matches(out: *mut [Option<u32>; 4], mask: u32, single: f32, double: f64) {
    unsafe {
        let any = (warp_match_any(mask, single), warp_match_any(mask, double));
        *out = [Some(any.0), Some(any.1), warp_match_all(mask, single), warp_match_all(mask, double)];
    }
}

// CHECK-LABEL: .entry f_reductions
// SM75-NOT: redux
// SM75-COUNT-10: shfl.sync.bfly.b32
// SM90: redux.sync.add.u32
// SM90: redux.sync.min.s32
// SM90-NOT: shfl
#[kernel]
pub unsafe fn f_reductions(out: *mut i32, value: u32) {
    unsafe { *out = warp_reduce(FULL_MASK, warp_sum(FULL_MASK, value) as i32, WarpReductionOp::Min) };
}
