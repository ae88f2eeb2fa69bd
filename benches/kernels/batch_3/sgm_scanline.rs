//! Semi-global stereo matching's left-to-right path over census costs: a warp per row, four disparities per lane.
use cuda_std::prelude::*;
use cuda_std::warp::{FULL_MASK, WarpReductionOp, warp_reduce, warp_shuffle_down, warp_shuffle_up};

const LANES: usize = 32;
const PER_LANE: usize = 4;
const UNREACHABLE: u32 = 1 << 16;

/// # Safety
/// Blocks are one-dimensional and made of whole warps, and nothing else uses `out`.
#[allow(clippy::too_many_arguments, reason = "they are those of the C++ kernel")]
#[kernel]
pub unsafe fn sgm_scanline(
    left: &[u32],
    right: &[u32],
    grey: &[u8],
    out: *mut [u32],
    width: usize,
    height: usize,
    small_penalty: u32,
    large_penalty: u32,
) {
    let index = thread::index_1d() as usize;
    let (y, lane) = (index / LANES, index % LANES);
    if y >= height {
        return;
    }
    // SAFETY: each thread writes only its own disparities of its own row.
    let out = unsafe { &mut *out };
    let row = y * width..(y + 1) * width;
    let (left, right, grey) = (&left[row.clone()], &right[row.clone()], &grey[row]);

    let mut costs = [0; PER_LANE];
    let mut window = [0; PER_LANE];
    let (mut best, mut last_grey) = (0, grey[0]);
    for x in 0..width {
        let entering = x.checked_sub(lane * PER_LANE).map_or(0, |column| right[column]);
        window = [entering, window[0], window[1], window[2]];
        // A jump in depth is cheaper across an edge of the image.
        let jump = (large_penalty / (1 + u32::from(grey[x].abs_diff(last_grey)) / 16)).max(small_penalty);
        last_grey = grey[x];

        // SAFETY: the lanes share a row, and so a path.
        let (below, above) = unsafe {
            (
                warp_shuffle_up(FULL_MASK, costs[PER_LANE - 1], 1, 32).0,
                warp_shuffle_down(FULL_MASK, costs[0], 1, 32).0,
            )
        };
        let below = if lane == 0 { UNREACHABLE } else { below };
        let above = if lane == LANES - 1 { UNREACHABLE } else { above };
        let previous = [below, costs[0], costs[1], costs[2], costs[3], above];
        for ((cost, near), census) in costs.iter_mut().zip(previous.windows(3)).zip(window) {
            let path = near[1].min(near[0].min(near[2]) + small_penalty).min(best + jump);
            *cost = (left[x] ^ census).count_ones() + path - best;
        }
        let least = costs.into_iter().fold(u32::MAX, u32::min);
        // SAFETY: as above.
        best = unsafe { warp_reduce(FULL_MASK, least, WarpReductionOp::Min) };
        out[(y * width + x) * LANES + lane] = u32::from_le_bytes(costs.map(|cost| cost as u8));
    }
}
