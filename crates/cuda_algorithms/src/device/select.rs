//! Selection in one pass. Each warp packs what it keeps in shared memory, and writes that once its place is known.

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::vector::U32x4;
use cuda_std::{DeviceCell, shared, thread, unroll, warp};

use super::look_back::Chain;
use super::memory::{cells, load_striped, part_of, tile_of};
use super::shape::{MOST_BYTES, THREADS, select_items};
use super::{Monoid, lanes};

const WARPS: usize = THREADS / 32;

shared! {
    static KEPT: [U32x4; THREADS * MOST_BYTES / 16];
    static WARP_COUNTS: [u32; WARPS];
    static WARP_STARTS: [u64; WARPS];
}

/// Each tile of the input needs a block, and the status of a `u64` in `state`.
#[inline(always)]
pub fn select<T: Pod>(
    keep: impl Fn(T) -> bool,
    tile: usize,
    input: &[T],
    output: &[DeviceCell<T>],
    count: &DeviceCell<u64>,
    state: &[DeviceCell<u64>],
) {
    let ((warp, lane), rows) = (lanes::place(THREADS), const { select_items(size_of::<T>()) });
    let (chain, is_last) = (Chain::new(state), (tile + 1) * THREADS * rows >= input.len());
    let (input, first) = (tile_of(input, tile, THREADS * rows), warp * 32 * rows + lane);
    if input.is_empty() {
        if thread::thread_idx_x() == 0 {
            count.store(0);
        }
        return;
    }
    let mut items: [T; 16] = Zeroable::zeroed();
    load_striped(input, THREADS * rows, first, &mut items[..rows]);

    let (kept, mut own) = (&cells::<T, _>(&*KEPT)[warp * 32 * rows..][..32 * rows], 0);
    let remaining = input.len() as i32 - first as i32;
    for (row, &item) in items[..rows].iter().enumerate() {
        unroll!();
        let is_kept = keep(item) & ((32 * row as i32) < remaining);
        let votes = Warp::ballot(is_kept);
        let place = own + (votes & warp::lanemask_lt()).count_ones();
        // The others fill the warp's part from its end, which spares a branch.
        let place = place as usize + if is_kept { 0 } else { 32 * (rows - row) - 1 - lane };
        kept[place.min(32 * rows - 1)].store(item);
        own += votes.count_ones();
    }
    if lane == 0 {
        WARP_COUNTS[warp].store(own);
    }
    lanes::barrier();
    if warp == 0 {
        let other = if lane < WARPS { WARP_COUNTS[lane].load() } else { 0 };
        let (below, all) = lanes::scan(&Monoid(0, u32::wrapping_add), other);
        let before = chain.before(&Monoid(0, u64::wrapping_add), tile, is_last, all.into());
        if lane < WARPS {
            WARP_STARTS[lane].store(before + u64::from(below));
        }
        if is_last && lane == 0 {
            count.store(before + u64::from(all));
        }
    }
    lanes::barrier();

    let output = part_of(part_of(output, WARP_STARTS[warp].load() as usize, own as usize), lane, 32 * rows);
    for row in 0..rows {
        unroll!();
        let item = kept[32 * row + lane].load();
        if 32 * row < output.len() {
            output[32 * row].store(item);
        }
    }
}
