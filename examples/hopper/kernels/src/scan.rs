//! The sum and the prefix sums of a whole buffer of `u32`, wrapping. Both run at the speed of memory.

use cuda_std::atomic::{AtomicU64, Ordering::Relaxed};
use cuda_std::prelude::*;
use cuda_std::vector::U32x4;
use cuda_std::warp::{self, FULL_MASK};
use cuda_std::{block, cache};

#[inline(always)]
fn total(vector: U32x4) -> u32 {
    vector.x.wrapping_add(vector.y).wrapping_add(vector.z).wrapping_add(vector.w)
}

/// Writes each block's share of the sum of `input` to `sums`. A second launch, of one block, adds those up.
///
/// # Safety
/// `sums` has an element for each block of a one-dimensional launch.
#[kernel(launch_bounds(256))]
pub unsafe fn sum(input: &[u32], sums: *mut u32) {
    let (vectors, rest) = U32x4::cast_slice(input).unwrap_or((&[], input));
    let (rank, size) = (thread::index_1d() as usize, (thread::grid_dim_x() * thread::block_dim_x()) as usize);
    let (mut own, mut index) = (0u32, rank);
    // Four loads are in flight at once.
    while index + 3 * size < vectors.len() {
        // SAFETY: the last of the indices was just tested.
        let four = [0, 1, 2, 3].map(|step| unsafe { *vectors.get_unchecked(index + step * size) });
        own = four.into_iter().map(total).fold(own, u32::wrapping_add);
        index += 4 * size;
    }
    own = vectors.iter().skip(index).step_by(size).copied().map(total).fold(own, u32::wrapping_add);
    own = rest.iter().skip(rank).step_by(size).copied().fold(own, u32::wrapping_add);
    // SAFETY: every thread gets here, and the block's element is its own.
    unsafe {
        let all = block::sum(own);
        if thread::thread_idx_x() == 0 {
            sums.add(thread::block_idx_x() as usize).write(all);
        }
    }
}

/// A warp takes this many rows of 32 vectors.
const ROWS: usize = 8;
const WARPS: usize = 16;
const TILE: usize = WARPS * ROWS * 128;

/// A tile's status is its launch's number, a flag and a sum: of the tile alone, or with the flag of all up to it.
const INCLUSIVE: u64 = 1 << 32;
const LAUNCH_SHIFT: u32 = 33;

shared! {
    static WARP_SUMS: [u32; WARPS];
    static BEFORE_TILE: u32;
}

/// The sum of all tiles before this block's, whose own sum is `own`. One whole warp calls it.
///
/// It adds the sums that the tiles before have published, 32 at a time, back to the nearest that knows its prefix.
#[inline(always)]
unsafe fn look_back(status: &[AtomicU64], launch: u64, own: u32) -> u32 {
    let (tile, lane, stamp) = (thread::block_idx_x() as usize, warp::lane_id(), launch << LAUNCH_SHIFT);
    let publish = |state: u64| {
        if lane == 0 {
            status[tile].store(stamp | state, Relaxed);
        }
    };
    publish(own.into());
    let (mut before, mut end) = (0u32, tile);
    // SAFETY: all lanes take the same path.
    unsafe {
        loop {
            let other = end.checked_sub(1 + lane as usize).and_then(|other| status.get(other));
            let state = other.map_or(stamp | INCLUSIVE, |status| status.load(Relaxed));
            let ready = state >> LAUNCH_SHIFT == launch;
            let inclusive = warp::warp_vote_ballot(FULL_MASK, ready && state & INCLUSIVE != 0);
            let needed = lane <= inclusive.trailing_zeros();
            if warp::warp_vote_any(FULL_MASK, needed && !ready) {
                thread::nanosleep(100);
                continue;
            }
            before = before.wrapping_add(warp::warp_sum(FULL_MASK, if needed { state as u32 } else { 0 }));
            if inclusive != 0 {
                publish(INCLUSIVE | u64::from(before.wrapping_add(own)));
                return before;
            }
            end -= 32;
        }
    }
}

/// Writes the inclusive prefix sums of `input`, reading and writing each element once.
///
/// # Safety
/// `output` is as long as `input`, and both are aligned to 16 bytes. The launch has a block of 512 threads, and
/// `status` an element, for each 16384 elements. `launch` is below 2^31, and above that of the last launch with this
/// `status`, which started as zeros.
#[kernel(launch_bounds(512, 2))]
pub unsafe fn prefix_sum(input: &[u32], output: *mut u32, status: &[AtomicU64], launch: u32) {
    let (warp, lane) = (thread::thread_idx_x() as usize / 32, warp::lane_id() as usize);
    let tile = thread::block_idx_x() as usize * TILE;
    let (start, whole) = (tile + warp * ROWS * 128 + lane * 4, tile + TILE <= input.len());
    let mut rows = [U32x4::default(); ROWS];
    // SAFETY: the caller's promise. All threads reach each barrier, and the barriers order the shared sums.
    unsafe {
        if whole {
            for (row, vector) in rows.iter_mut().enumerate() {
                unroll!();
                *vector = cache::load(input.as_ptr().add(start + 128 * row).cast(), cache::Load::Streaming);
            }
        } else {
            for (row, vector) in rows.iter_mut().enumerate() {
                unroll!();
                let at = |lane: usize| input.get(start + 128 * row + lane).copied().unwrap_or(0);
                *vector = U32x4::new(at(0), at(1), at(2), at(3));
            }
        }

        // The tile's sum goes out first, since other blocks wait for it.
        let warp_sum = warp::warp_sum(FULL_MASK, rows.into_iter().map(total).fold(0, u32::wrapping_add));
        if lane == 0 {
            WARP_SUMS[warp % WARPS].write(warp_sum);
        }
        thread::sync_threads();
        let other = if lane < WARPS { WARP_SUMS[lane].read() } else { 0 };
        if warp == 0 {
            let before = look_back(status, launch.into(), warp::warp_sum(FULL_MASK, other));
            if lane == 0 {
                BEFORE_TILE.write(before);
            }
        }
        let mut carry = warp::warp_sum(FULL_MASK, if lane < warp { other } else { 0 });
        for vector in &mut rows {
            unroll!();
            let inclusive = warp::warp_inclusive_sum(FULL_MASK, total(*vector));
            let w = carry.wrapping_add(inclusive);
            let z = w.wrapping_sub(vector.w);
            let y = z.wrapping_sub(vector.z);
            *vector = U32x4::new(y.wrapping_sub(vector.y), y, z, w);
            carry = warp::warp_shuffle_idx(FULL_MASK, w, 31, 32).0;
        }
        thread::sync_threads();

        let before = BEFORE_TILE.read();
        for (row, vector) in rows.iter().enumerate() {
            unroll!();
            let (index, sums) = (start + 128 * row, vector.to_array().map(|sum| sum.wrapping_add(before)));
            if whole {
                cache::store(output.add(index).cast(), U32x4::from(sums), cache::Store::Streaming);
            } else {
                for (lane, &sum) in sums.iter().enumerate() {
                    unroll!();
                    if index + lane < input.len() {
                        output.add(index + lane).write(sum);
                    }
                }
            }
        }
    }
}
