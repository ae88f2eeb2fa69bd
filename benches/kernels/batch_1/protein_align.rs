//! Smith-Waterman scores with affine gaps of a query against a protein database, as a wavefront in each warp.
use cuda_std::prelude::*;
use cuda_std::warp;

const WARP: usize = 32;
const RESIDUES: usize = 20;
/// The query's residues in each lane.
const COLUMNS: usize = 8;
const GAP_OPEN: i32 = 11;
const GAP_EXTEND: i32 = 1;

shared!(static SCORES: [[i32; RESIDUES]; RESIDUES]);

/// # Safety
/// `best_scores` must be valid and overlap no other argument, and blocks must be rows of whole warps.
#[kernel]
pub unsafe fn protein_align(
    query: &[u8],
    database: &[u8],
    offsets: &[u32],
    matrix: &[i32],
    best_scores: *mut [i32],
) {
    for k in (thread::thread_idx_x() as usize..RESIDUES * RESIDUES).step_by(thread::block_dim_x() as usize) {
        // SAFETY: each thread writes its own elements.
        unsafe { SCORES[k / RESIDUES][k % RESIDUES].write(matrix[k]) };
    }
    thread::sync_threads();

    let index = thread::index_1d() as usize;
    let (sequence, lane) = (index / WARP, index % WARP);
    // SAFETY: only the first lane of a sequence's warp writes its element.
    let best_scores = unsafe { &mut *best_scores };
    if sequence >= best_scores.len() {
        return;
    }
    let subject = &database[offsets[sequence] as usize..offsets[sequence + 1] as usize];
    let own: [u8; COLUMNS] = core::array::from_fn(|c| query[lane * COLUMNS + c]);
    let (mut above, mut vertical) = ([0; COLUMNS], [0; COLUMNS]);
    let (mut edge, mut corner, mut best) = ((0, 0), 0, 0);
    for step in 0..subject.len() + WARP - 1 {
        // SAFETY: the whole warp takes the same steps.
        let from_left = |value: i32| unsafe { warp::warp_shuffle_up(u32::MAX, value, 1, 32).0 };
        let incoming = (from_left(edge.0), from_left(edge.1));
        let (mut left, mut horizontal) = if lane == 0 { (0, 0) } else { incoming };
        let Some(&residue) = step.checked_sub(lane).and_then(|row| subject.get(row)) else { continue };
        let scores = &SCORES[usize::from(residue)];
        let mut diagonal = core::mem::replace(&mut corner, left);
        for c in 0..COLUMNS {
            horizontal = (horizontal - GAP_EXTEND).max(left - GAP_OPEN);
            vertical[c] = (vertical[c] - GAP_EXTEND).max(above[c] - GAP_OPEN);
            // SAFETY: the table was written before the barrier.
            let matched = diagonal + unsafe { scores[usize::from(own[c])].read() };
            left = matched.max(horizontal).max(vertical[c]).max(0);
            diagonal = core::mem::replace(&mut above[c], left);
            best = best.max(left);
        }
        edge = (left, horizontal);
    }
    // SAFETY: the whole warp is here.
    let best = unsafe { warp::warp_reduce_with(u32::MAX, best, i32::max) };
    if lane == 0 {
        best_scores[sequence] = best;
    }
}
