//! Clusters, the tensor copy engine, and `wgmma` at every N and in every type and layout.
//@ arch: sm_90a
//@ options: --panics trap

#[path = "../auxiliary/check.rs"]
mod check;

use check::*;
use cuda_std::lowp::*;
use cuda_std::mbarrier::{self, Mbarrier};
use cuda_std::mma::{self, Element, Fragment, Shape};
use cuda_std::prelude::*;
use cuda_std::tma::{self, Swizzle, TensorMap};
use cuda_std::wgmma::{self, Descriptor, Wgmma};
use cuda_std::{cluster, warp};

shared! {
    static MAILBOX: u32;
    static DONE: Mbarrier;
}

//> clusters grid=4,6,2 block=40
#[kernel(cluster_dim(2, 3))]
pub unsafe fn clusters(_: *mut [u64]) {
    let (x, y, z) = (thread::block_idx_x(), thread::block_idx_y(), thread::block_idx_z());
    check!([cluster::cluster_idx_x(), cluster::cluster_idx_y(), cluster::cluster_idx_z()], [x / 2, y / 3, z]);
    check!([cluster::cluster_count_x(), cluster::cluster_count_y(), cluster::cluster_count_z()], [2, 2, 2]);
    check!([cluster::block_idx_x(), cluster::block_idx_y(), cluster::block_idx_z()], [x % 2, y % 3, 0]);
    check!([cluster::cluster_dim_x(), cluster::cluster_dim_y(), cluster::cluster_dim_z()], [2, 3, 1]);
    let (rank, leader) = (cluster::block_rank(), thread::thread_idx_x() == 0);
    check!((rank, cluster::cluster_size()), (x % 2 + y % 3 * 2, 6));
    // SAFETY: cluster barriers part the set-up, the remote accesses and the exits.
    unsafe {
        if leader {
            DONE.init(6);
            mbarrier::fence_init();
        }
        cluster::sync();
        if leader {
            *cluster::map_shared(MAILBOX.as_ptr(), (rank + 1) % 6) = 100 + rank;
            (0..6).for_each(|rank| DONE.arrive_at(rank));
        }
        DONE.wait(0);
        cluster::arrive();
        cluster::wait();
        check!(MAILBOX.read(), 100 + (rank + 5) % 6);
        let mask = if thread::thread_idx_x() < 32 { warp::FULL_MASK } else { 0xff };
        check!(warp::warp_vote_ballot(mask, warp::elect(mask)).count_ones(), 1);
    }
}

#[repr(align(1024))]
struct Page(#[allow(dead_code)] u8);

fn tile<T>(offset: usize) -> *mut T {
    shared::dynamic_shared_mem::<Page>().cast::<u8>().wrapping_add(offset).cast()
}

/// Numbers the buffer's first words from 1, and sets up the barrier.
unsafe fn prepare(out: *mut [u64], words: usize) {
    // SAFETY: every block writes the same values.
    unsafe {
        (0..words).for_each(|index| word(out, index).write_volatile(index as u64 + 1));
        DONE.init(1);
    }
    thread::device_fence();
    tma::fence_proxy_all();
    mbarrier::fence_init();
}

// The tile hangs over the tensor's end in every dimension. It is loaded, marked and stored back.
//> tiles_1 shared=2048 map=6/4
//> tiles_2 shared=2048 map=6,3/4,2
//> tiles_3 shared=2048 map=6,3,3/4,2,2
//> tiles_4 shared=2048 map=6,3,3,3/4,2,2,2
//> tiles_5 shared=2048 map=6,3,3,3,3/4,2,2,2,2
#[kernel(instances(tiles_1 = <1>, tiles_2 = <2>, tiles_3 = <3>, tiles_4 = <4>, tiles_5 = <5>))]
pub unsafe fn tiles<const RANK: usize>(out: *mut [u64], #[grid_constant] map: &TensorMap) {
    let (words, count) = (2 * 3usize.pow(RANK as u32), 2 << RANK);
    let corner: [i32; RANK] = core::array::from_fn(|rank| if rank == 0 { 4 } else { 2 });
    // SAFETY: one thread runs, and waits for each copy.
    unsafe {
        prepare(out, words + 1);
        map.prefetch();
        DONE.arrive_expecting(8 * count as u32);
        map.load(corner, tile::<u64>(0), &DONE);
        DONE.wait(0);
        for index in 0..count {
            check!(*tile::<u64>(8 * index), if index < 2 { (words - 1 + index) as u64 } else { 0 });
            *tile(8 * index) = 9000 + index as u64;
        }
        tma::fence_proxy();
        map.store(corner, tile::<u64>(0));
        tma::commit_group();
        tma::wait_group::<0>();
        tma::fence_proxy_all();
        let around = [3, 2, 1, 0].map(|back| word(out, words - back).read_volatile());
        check!(around, [words as u64 - 2, 9000, 9001, words as u64 + 1]);
    }
}

//> swizzled_tiles shared=4096 arg=01 map=16,16/4,16/32
//> swizzled_tiles shared=4096 arg=02 map=16,16/8,16/64
//> swizzled_tiles shared=4096 arg=03 map=16,16/16,16/128
#[kernel]
pub unsafe fn swizzled_tiles(out: *mut [u64], swizzle: Swizzle, #[grid_constant] map: &TensorMap) {
    let width = 2usize << swizzle as usize;
    // SAFETY: as above.
    unsafe {
        prepare(out, 256);
        DONE.arrive_expecting(8 * 16 * width as u32);
        map.load([0, -1], tile::<u64>(0), &DONE);
        DONE.wait(0);
        for index in 0..16 * width {
            let wanted = (index / width).checked_sub(1).map_or(0, |row| row * 16 + index % width + 1);
            check!(*tile::<u64>(swizzle.apply(8 * index)), wanted as u64);
        }
    }
}

//> multicast grid=4 cluster=4 shared=2048 map=16/4
#[kernel]
pub unsafe fn multicast(out: *mut [u64], #[grid_constant] map: &TensorMap) {
    let (rank, receivers) = (cluster::block_rank(), 0b1011);
    // SAFETY: cluster barriers part the set-up, the copy and the exits.
    unsafe {
        prepare(out, 16);
        tile::<[u64; 4]>(0).write([0; 4]);
        tma::fence_proxy();
        DONE.arrive_expecting(if receivers >> rank & 1 == 1 { 32 } else { 0 });
        cluster::sync();
        if rank == 1 {
            map.load_multicast([8], tile::<u64>(0), &DONE, receivers);
        }
        DONE.wait(0);
        cluster::sync();
        check!(tile::<[u64; 4]>(0).read(), if rank == 2 { [0; 4] } else { [9, 10, 11, 12] });
    }
}

//> plain_copies shared=2048 expect=1,2,3,4,5,6,3,4,5,6,0
#[kernel]
pub unsafe fn plain_copies(out: *mut [u64]) {
    // SAFETY: one thread runs, and waits for each copy.
    unsafe {
        prepare(out, 6);
        DONE.arrive_expecting(32);
        tma::load_bytes(tile(0), word(out, 2), 32, &DONE);
        DONE.wait(0);
        tma::store_bytes(word(out, 6), tile(0), 32);
        tma::commit_group();
        tma::wait_group_read::<0>();
        tma::wait_group::<0>();
    }
}

/// Small integers, which every type holds exactly, as it does their products' sums.
#[inline(never)]
fn entry(salt: usize, row: usize, k: usize) -> f32 {
    f32::from((salt * 3 + row * 5 + k * 11 + row * k / 3 + row / 8) as u8 % 7) - 3.0
}

/// Writes `rows` rows of A (salt 0) or B (salt 1) to shared memory, and describes them.
#[inline(never)]
unsafe fn lay_out<T: Element, const TRANSPOSED: bool>(
    salt: usize,
    rows: usize,
    swizzle: Swizzle,
    make: fn(f32) -> T,
) -> Descriptor<T, TRANSPOSED> {
    let (size, width, start) = (size_of::<T>(), 16 << swizzle as usize, tile::<T>(salt * 8192));
    let (k, block) = (32 / size, 8 * width);
    // Blocks follow each other along K first.
    let (along_k, along_rows) = (block, if TRANSPOSED || width == 16 { 2 * block } else { block });
    thread::sync_threads();
    for index in (thread::thread_idx_x() as usize..rows * k).step_by(128) {
        let (row, i) = (index / k, index % k);
        let offset = match TRANSPOSED {
            false => row % 8 * width + row / 8 * along_rows + i * size % width + i * size / width * along_k,
            true => i % 8 * width + i / 8 * along_k + row * size % width + row * size / width * along_rows,
        };
        // SAFETY: the launch gave this much, and each element has one writer between barriers.
        unsafe { start.byte_add(swizzle.apply(offset)).write(make(entry(salt, row, i))) };
    }
    tma::fence_proxy();
    thread::sync_threads();
    let (leading, stride) =
        if TRANSPOSED && width > 16 { (along_rows, along_k) } else { (along_k, along_rows) };
    Descriptor::new(start, leading as u32, stride as u32, swizzle)
}

fn first_row() -> usize {
    thread::thread_idx_x() as usize / 32 * 16
}

/// Checks some of the sums, which hold the product twice: the last, and every seventh before it.
#[inline(never)]
fn check_sums(d: &[f32], k: usize) {
    for (index, &found) in d.iter().enumerate().rev().step_by(7) {
        let (row, column) = mma::accumulator_position(index);
        check!(
            found + 0.0,
            2.0 * (0..k).map(|i| entry(0, first_row() + row, i) * entry(1, column, i)).sum::<f32>() + 0.0
        );
    }
}

#[inline(always)]
unsafe fn multiply_twice<const N: usize, const K: usize, const SUMS: usize, A: Copy, B: Copy>(a: A, b: B)
where
    Shape<64, N, K>: Wgmma<A, B, SUMS>,
{
    let mut d = [7.0; SUMS];
    // SAFETY: the whole warpgroup is here, and keeps the order.
    unsafe {
        wgmma::fence(&mut d);
        Shape::<64, N, K>::wgmma(&mut d, a, b, false);
        Shape::<64, N, K>::wgmma(&mut d, a, b, true);
        wgmma::commit_group();
        wgmma::wait::<0>(&mut d);
    }
    check_sums(&{ d }, K);
}

//> every_n block=128 shared=43008
#[kernel(launch_bounds(128))]
pub unsafe fn every_n(_: *mut [u64]) {
    // SAFETY: the whole warpgroup is here.
    unsafe {
        let a = lay_out::<Bf16, false>(0, 64, Swizzle::Bytes128, Bf16::from_f32);
        let b = lay_out::<Bf16, false>(1, 256, Swizzle::Bytes128, Bf16::from_f32);
        family! { EIGHTS in 1..33 => multiply_twice::<{ 8 * EIGHTS }, 16, { 4 * EIGHTS }, _, _>(a, b); }
        // Eight rows further on, the descriptor is that of the next block.
        let next = Descriptor::<Bf16>::new(tile(1024), 1024, 1024, Swizzle::Bytes128);
        check!(a.advance(1024).to_bits(), next.to_bits());
    }
}

//> every_layout block=128 shared=43008
#[kernel(launch_bounds(128))]
pub unsafe fn every_layout(_: *mut [u64]) {
    for swizzle in opaque([Swizzle::None, Swizzle::Bytes32, Swizzle::Bytes64, Swizzle::Bytes128]) {
        // SAFETY: the whole warpgroup is here.
        unsafe {
            family! { (T, TA, TB) in [(F16, false, true), (F16, true, false), (Bf16, true, true), (Bf16, false, false)] =>
                let (a, b) = (lay_out::<T, TA>(0, 64, swizzle, T::from_f32), lay_out::<T, TB>(1, 128, swizzle, T::from_f32));
                multiply_twice::<128, 16, 64, _, _>(a, b);
                multiply_twice::<24, 16, 12, _, _>(Fragment::<T, 4>::of_a(|row, k| T::from_f32(entry(0, first_row() + row, k))), b);
            }
        }
    }
}

//> eight_bit_floats block=128 shared=43008
#[kernel(launch_bounds(128))]
pub unsafe fn eight_bit_floats(_: *mut [u64]) {
    // SAFETY: the whole warpgroup is here.
    unsafe {
        family! { A in [E4m3, E5m2], B in [E4m3, E5m2] =>
            let a = lay_out::<A, false>(0, 64, Swizzle::Bytes64, A::from_f32);
            let b = lay_out::<B, false>(1, 40, Swizzle::None, B::from_f32);
            multiply_twice::<40, 32, 20, _, _>(a, b);
            multiply_twice::<8, 32, 4, _, _>(Fragment::<A, 4>::of_a(|row, k| A::from_f32(entry(0, first_row() + row, k))), b);
        }
    }
}

//> traded_registers block=256 expect=1,2
#[kernel(launch_bounds(256, 2))]
pub unsafe fn traded_registers(out: *mut [u64]) {
    let group = thread::thread_idx_x() as usize / 128;
    // SAFETY: each warpgroup takes one branch. The bounds give 128 registers each, and the two counts fit in that.
    unsafe {
        if group == 0 {
            wgmma::release_registers::<24>()
        } else {
            wgmma::acquire_registers::<232>()
        }
        out.cast::<u64>().add(group).write_volatile(group as u64 + 1);
    }
}
