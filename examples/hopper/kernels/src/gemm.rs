//! `C = A * transpose(B)` in bf16, with sums in f32.
//!
//! Each block stays on its multiprocessor and works through tiles of 128 by 256. One thread feeds a ring of shared
//! buffers through the copy engine, and two warpgroups multiply 64 rows each. Two blocks form a cluster, one above
//! the other, so they need the same part of B: each loads half of it for both. The copy engine pads and clips the
//! edges, so any size works.

use cuda_std::mma::Shape;
use cuda_std::prelude::*;
use cuda_std::tma::{self, TensorMap};
use cuda_std::{cluster, mbarrier, warp, wgmma};

use crate::pipeline::{Ring, Tile, warpgroup};

const STAGES: usize = 4;
/// Tiles are taken in bands of this many rows of clusters, so that those in flight share their inputs in L2. Every
/// other band runs backwards, and every other tile runs backwards along K, to start with what L2 still holds.
const BAND: u32 = 8;

#[repr(C)]
struct Memory {
    a: [Tile<128>; STAGES],
    b: [Tile<256>; STAGES],
    /// Two for each warpgroup, so that it fills one while the other is stored.
    c: [[Tile<64>; 2]; 2],
    ring: Ring<STAGES>,
}

/// The first row and column of each of this block's tiles.
#[inline(always)]
fn tiles(m: u32, n: u32) -> impl Iterator<Item = (i32, i32)> {
    let (down, across) = (m.div_ceil(256), n.div_ceil(256));
    let mut next = cluster::cluster_idx_x();
    core::iter::from_fn(move || {
        let tile = next;
        next += cluster::cluster_count_x();
        (tile < down * across).then(|| {
            let (top, inside) = (tile / (BAND * across) * BAND, tile % (BAND * across));
            let height = BAND.min(down - top);
            let (row, ahead) = (top + inside % height, inside / height);
            let column = if (top / BAND).is_multiple_of(2) { ahead } else { across - 1 - ahead };
            ((row * 256 + cluster::block_rank() * 128) as i32, (column * 256) as i32)
        })
    })
}

/// Multiplies A, `m` by `k`, by the transpose of B, `n` by `k`.
///
/// # Safety
/// The maps are of row-major matrices that are alive, with 128-byte swizzles, and tiles of 64 columns by 128, 128
/// and 64 rows. The launch has 384 threads a block, and 226 KiB of shared memory.
#[kernel(launch_bounds(384, 1), cluster_dim(2))]
pub unsafe fn gemm(
    #[grid_constant] a: &TensorMap,
    #[grid_constant] b: &TensorMap,
    #[grid_constant] c: &TensorMap,
    m: u32,
    n: u32,
    k: u32,
) {
    // SAFETY: the launch gave the memory. The ring orders every access to a buffer, and the cluster's barriers keep
    // each block's memory alive while the other uses it.
    unsafe {
        let (memory, group, steps) =
            (&*shared::dynamic_shared_mem::<Memory>(), warpgroup(), k.div_ceil(64).max(1));
        if thread::thread_idx_x() == 0 {
            // A buffer is free when the eight consumer warps of both blocks are done with it.
            memory.ring.init(16);
            mbarrier::fence_init();
        }
        cluster::sync();
        if group == 0 {
            wgmma::release_registers::<56>();
            if thread::thread_idx_x() == 0 {
                produce(memory, a, b, tiles(m, n), steps);
            }
        } else {
            wgmma::acquire_registers::<224>();
            consume(memory, c, tiles(m, n), steps, group - 1);
        }
        cluster::sync();
    }
}

#[inline(always)]
unsafe fn produce(
    memory: &Memory,
    a: &TensorMap,
    b: &TensorMap,
    tiles: impl Iterator<Item = (i32, i32)>,
    steps: u32,
) {
    let (mut step, half) = (0, 128 * cluster::block_rank());
    for (number, (row, column)) in tiles.enumerate() {
        for depth in 0..steps {
            unroll!(1);
            let depth = if number.is_multiple_of(2) { depth } else { steps - 1 - depth } as i32;
            // SAFETY: as in `gemm`.
            unsafe {
                let (stage, full) = memory.ring.produce(step, Tile::<128>::BYTES + Tile::<256>::BYTES);
                a.load([64 * depth, row], memory.a[stage].row(0), full);
                b.load_multicast([64 * depth, column + half as i32], memory.b[stage].row(half), full, 0b11);
            }
            step += 1;
        }
    }
}

#[inline(always)]
unsafe fn consume(
    memory: &Memory,
    c: &TensorMap,
    tiles: impl Iterator<Item = (i32, i32)>,
    steps: u32,
    group: u32,
) {
    let (mut step, mut sums) = (0, [0.0; 128]);
    let (lane, leader) = (warp::lane_id(), thread::thread_idx_x().is_multiple_of(128));
    // SAFETY: as in `gemm`; the whole warpgroup runs this.
    unsafe {
        let release = |step| {
            if lane < 2 {
                memory.ring.released(step).arrive_at(lane);
            }
        };
        for (row, column) in tiles {
            for depth in 0..steps {
                unroll!(1);
                let stage = memory.ring.consume(step);
                let (a, b) = (memory.a[stage].descriptor(64 * group), memory.b[stage].descriptor(0));
                wgmma::fence(&mut sums);
                for part in 0..4 {
                    unroll!();
                    let accumulate = depth > 0 || part > 0;
                    Shape::<64, 256, 16>::wgmma(
                        &mut sums,
                        a.advance(32 * part),
                        b.advance(32 * part),
                        accumulate,
                    );
                }
                wgmma::commit_group();
                // This step's products keep the tensor cores busy while the last one's buffer is handed back.
                wgmma::wait::<1>(&mut sums);
                if depth > 0 {
                    release(step - 1);
                }
                step += 1;
            }
            wgmma::wait::<0>(&mut sums);
            release(step - 1);

            for (part, sums) in sums.as_chunks::<32>().0.iter().enumerate() {
                unroll!();
                let staging = &memory.c[group as usize % 2][part % 2];
                if leader {
                    tma::wait_group_read::<1>();
                }
                thread::barrier_sync(1 + group % 2, 128);
                staging.write_sums(0, sums);
                tma::fence_proxy();
                thread::barrier_sync(1 + group % 2, 128);
                if leader {
                    c.store([column + 64 * part as i32, row + 64 * group as i32], staging.row(0));
                    tma::commit_group();
                }
            }
        }
        tma::wait_group::<0>();
    }
}
