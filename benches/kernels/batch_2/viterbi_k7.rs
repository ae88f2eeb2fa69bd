//! Soft-decision Viterbi decoding of the rate 1/2, 64-state code: a warp to a frame, a lane to a butterfly.

use cuda_std::prelude::*;
use cuda_std::warp::{FULL_MASK, warp_shuffle_idx, warp_vote_ballot};

const STEPS: usize = 256;
const WARPS: usize = 4;
const POLYNOMIALS: [u32; 2] = [0o171, 0o133];
/// The soft symbol of a certain one.
const ONE: u32 = 15;
const UNREACHED: u32 = 1000;

// For each step, which predecessor each even state chose, and each odd one.
shared!(static DECISIONS: [[[u32; 2]; STEPS]; WARPS]);

/// # Safety
/// Blocks have `WARPS` warps along x.
#[kernel]
pub unsafe fn viterbi_k7(frames: &[[[u8; 2]; STEPS]], decoded: *mut [[u32; STEPS / 32]]) {
    let (warp, lane) = (thread::thread_idx_x() as usize / 32, thread::thread_idx_x() % 32);
    let frame = thread::block_idx_x() as usize * WARPS + warp;
    let Some(symbols) = frames.get(frame) else { return };
    let decisions = &DECISIONS[warp];

    // States `lane` and `lane + 32` lead to states `2 * lane` and `2 * lane + 1`.
    let expected = POLYNOMIALS.map(|taps| ((2 * lane) & taps).count_ones() % 2 * ONE);
    let (mut low, mut high) = (if lane == 0 { 0 } else { UNREACHED }, UNREACHED);
    for (step, &[a, b]) in symbols.iter().enumerate() {
        let straight = (u32::from(a) ^ expected[0]) + (u32::from(b) ^ expected[1]);
        let crossed = 2 * ONE - straight;
        let even = [low + straight, high + crossed];
        let odd = [low + crossed, high + straight];
        let survivors = even[0].min(even[1]) | (odd[0].min(odd[1]) << 16);
        // SAFETY: the whole warp is here, and only its first lane touches the decisions.
        unsafe {
            let chosen = [even, odd].map(|[low, high]| warp_vote_ballot(FULL_MASK, high < low));
            if lane == 0 {
                decisions[step].write(chosen);
            }
            let metric =
                |from| (warp_shuffle_idx(FULL_MASK, survivors, from, 32).0 >> (lane % 2 * 16)) & 0xffff;
            (low, high) = (metric(lane / 2), metric(16 + lane / 2));
        }
    }

    if lane == 0 {
        // SAFETY: each warp writes its own frame.
        let decoded = unsafe { &mut *decoded };
        // The encoder's tail ends every frame in state 0.
        let mut state = 0;
        for (w, word) in decoded[frame].iter_mut().enumerate().rev() {
            let mut bits = 0;
            for step in (32 * w..32 * (w + 1)).rev() {
                bits = (bits << 1) | (state & 1);
                // SAFETY: this thread wrote it.
                let chosen = unsafe { decisions[step][state as usize & 1].read() };
                state = (state >> 1) | (((chosen >> (state >> 1)) & 1) << 5);
            }
            *word = bits;
        }
    }
}
