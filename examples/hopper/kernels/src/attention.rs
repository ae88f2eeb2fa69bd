//! Attention's forward pass, `softmax(Q * transpose(K) / sqrt(128)) * V`, in bf16 with heads of 128.
//!
//! A block takes 128 queries of one head and walks through the keys, 128 at a time, so that the scores never leave
//! registers: it keeps each row's greatest score and total so far, and rescales its output when they change. One
//! thread feeds K and V through the copy engine, and two warpgroups take 64 queries each, so that one can use the
//! tensor cores while the other exponentiates.

use cuda_std::mbarrier::{self, Mbarrier};
use cuda_std::mma::{Fragment, Shape, accumulator_position};
use cuda_std::prelude::*;
use cuda_std::tma::{self, Swizzle, TensorMap};
use cuda_std::warp::{self, FULL_MASK};
use cuda_std::wgmma::{self, Descriptor};

use crate::pipeline::{Ring, Tile, pack, warpgroup};

const STAGES: usize = 2;
/// One over the root of the head size, for powers of two instead of e.
const SCALE: f32 = core::f32::consts::LOG2_E * core::f32::consts::FRAC_1_SQRT_2 / 8.0;

/// 128 rows of a head, as its left and right halves.
type Rows = [Tile<128>; 2];
const HALF: u32 = Tile::<128>::BYTES;

#[repr(C)]
struct Memory {
    q: Rows,
    k: [Rows; STAGES],
    v: [Rows; STAGES],
    q_full: Mbarrier,
    k_ring: Ring<STAGES>,
    v_ring: Ring<STAGES>,
}

/// Attends over sequences of `length`. If `CAUSAL`, a query sees only the keys up to its own.
///
/// # Safety
/// The maps are of `[128, length, heads]` tensors that are alive, with 128-byte swizzles, and tiles of 64 columns by
/// 128 rows, but 64 rows for `o`. The grid is `length / 128`, rounded up, by `heads`, with 384 threads a block and
/// 162 KiB of shared memory.
#[kernel(launch_bounds(384, 1), instances(attention_full = <false>, attention_causal = <true>))]
pub unsafe fn attention<const CAUSAL: bool>(
    #[grid_constant] q: &TensorMap,
    #[grid_constant] k: &TensorMap,
    #[grid_constant] v: &TensorMap,
    #[grid_constant] o: &TensorMap,
    length: u32,
) {
    // The last queries have the most keys to see, so they start first.
    let (block, head) = (thread::grid_dim_x() - 1 - thread::block_idx_x(), thread::block_idx_y() as i32);
    let steps = if CAUSAL { block + 1 } else { thread::grid_dim_x() };
    // SAFETY: the launch gave the memory, and the barriers order every access to it.
    unsafe {
        let (memory, group) = (&*shared::dynamic_shared_mem::<Memory>(), warpgroup());
        if thread::thread_idx_x() == 0 {
            memory.q_full.init(1);
            memory.k_ring.init(8);
            memory.v_ring.init(8);
            mbarrier::fence_init();
        }
        thread::sync_threads();
        if group > 0 {
            wgmma::acquire_registers::<232>();
            let first_row = 64 * (group - 1);
            let output = attend::<CAUSAL>(memory, first_row, 128 * block + first_row, steps, length);

            // This warpgroup is done with its rows of Q, so its output goes out through them.
            thread::barrier_sync(1 + group % 2, 128);
            for (tile, sums) in memory.q.iter().zip(output.as_chunks::<32>().0) {
                unroll!();
                tile.write_sums(first_row, sums);
            }
            tma::fence_proxy();
            thread::barrier_sync(1 + group % 2, 128);
            if thread::thread_idx_x().is_multiple_of(128) {
                o.store([0, (128 * block + first_row) as i32, head], memory.q[0].row(first_row));
                o.store([64, (128 * block + first_row) as i32, head], memory.q[1].row(first_row));
                tma::commit_group();
                tma::wait_group_read::<0>();
            }
            return;
        }
        wgmma::release_registers::<40>();
        if thread::thread_idx_x() == 0 {
            let load = |map: &TensorMap, block: u32, rows: &Rows, full: &Mbarrier| {
                map.load([0, 128 * block as i32, head], rows[0].row(0), full);
                map.load([64, 128 * block as i32, head], rows[1].row(0), full);
            };
            memory.q_full.arrive_expecting(2 * HALF);
            load(q, block, &memory.q, &memory.q_full);
            for step in 0..steps {
                unroll!(1);
                let (stage, full) = memory.k_ring.produce(step, 2 * HALF);
                load(k, step, &memory.k[stage], full);
                let (stage, full) = memory.v_ring.produce(step, 2 * HALF);
                load(v, step, &memory.v[stage], full);
            }
        }
    }
}

/// Which of this thread's two rows its sum number `index` is in.
#[inline(always)]
fn row_of(index: usize) -> usize {
    index / 2 % 2
}

/// Combines a value over the four lanes that share a row.
#[inline(always)]
unsafe fn across_row(value: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    // SAFETY: the whole warp calls this.
    let with = |value, bit| combine(value, unsafe { warp::warp_shuffle_xor(FULL_MASK, value, bit, 32).0 });
    with(with(value, 1), 2)
}

/// This thread's part of the output for the warpgroup's 64 queries, from `first_query` on.
#[inline(always)]
unsafe fn attend<const CAUSAL: bool>(
    memory: &Memory,
    first_row: u32,
    first_query: u32,
    steps: u32,
    length: u32,
) -> [f32; 64] {
    let (mut output, mut scores) = ([0.0f32; 64], [0.0f32; 64]);
    let (mut greatest, mut total) = ([f32::NEG_INFINITY; 2], [0.0f32; 2]);
    let (q, warp_query) =
        (memory.q[0].descriptor(first_row), first_query + thread::thread_idx_x() / 32 % 4 * 16);
    // SAFETY: as in `attention`; the whole warpgroup runs this.
    unsafe {
        let release = |ring: &Ring<STAGES>, step| {
            if warp::lane_id() == 0 {
                ring.released(step).arrive();
            }
        };
        memory.q_full.wait(0);
        for step in 0..steps {
            unroll!(1);
            let k = memory.k[memory.k_ring.consume(step)][0].descriptor(0);
            wgmma::fence(&mut scores);
            for part in 0..8 {
                unroll!();
                let offset = part / 4 * HALF + part % 4 * 32;
                Shape::<64, 128, 16>::wgmma(&mut scores, q.advance(offset), k.advance(offset), part > 0);
            }
            wgmma::commit_group();
            wgmma::wait::<0>(&mut scores);
            release(&memory.k_ring, step);

            // Only the last keys can lie past the end, or after a query.
            if step == steps - 1 {
                for (index, score) in scores.iter_mut().enumerate() {
                    unroll!();
                    let (row, column) = accumulator_position(index);
                    let end = if CAUSAL { warp_query + row as u32 + 1 } else { length };
                    *score = if 128 * step + (column as u32) < end { *score } else { f32::NEG_INFINITY };
                }
            }
            let before = greatest;
            for (index, score) in scores.iter().enumerate() {
                unroll!();
                greatest[row_of(index)] = greatest[row_of(index)].max(*score);
            }
            greatest = [across_row(greatest[0], f32::max), across_row(greatest[1], f32::max)];
            let shift = [-greatest[0] * SCALE, -greatest[1] * SCALE];
            let decay = [0, 1].map(|row| ((before[row] - greatest[row]) * SCALE).exp2());
            total = [total[0] * decay[0], total[1] * decay[1]];
            for (index, (score, sum)) in scores.iter_mut().zip(&mut output).enumerate() {
                unroll!();
                *score = score.mul_add(SCALE, shift[row_of(index)]).exp2();
                total[row_of(index)] += *score;
                *sum *= decay[row_of(index)];
            }
            let mut weights = [Fragment::from_registers([0; 4]); 8];
            for (weights, scores) in weights.iter_mut().zip(scores.as_chunks::<8>().0) {
                unroll!();
                *weights = pack(scores);
            }

            // V has the keys, which are this product's K, down its rows.
            let v = memory.v[memory.v_ring.consume(step)][0].row(0);
            let v = Descriptor::<_, true>::new(v, HALF, 1024, Swizzle::Bytes128);
            wgmma::fence(&mut output);
            for (part, weights) in weights.iter().enumerate() {
                unroll!();
                Shape::<64, 128, 16>::wgmma(&mut output, *weights, v.advance(16 * 128 * part as u32), true);
            }
            wgmma::commit_group();
            wgmma::wait::<0>(&mut output);
            release(&memory.v_ring, step);
        }
        let share = [1.0 / across_row(total[0], |a, b| a + b), 1.0 / across_row(total[1], |a, b| a + b)];
        for (index, sum) in output.iter_mut().enumerate() {
            unroll!();
            *sum *= share[row_of(index)];
        }
    }
    output
}
