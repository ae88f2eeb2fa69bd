//! Indices, barriers, fences, output slices, kernel attributes and clocks.
//@ arch: sm_75 sm_90
//@ options: --panics brief

#![allow(clippy::erasing_op, clippy::identity_op, reason = "macros write the same code for every type")]
#![feature(stdarch_nvptx)]

#[path = "../auxiliary/check.rs"]
mod check;

use core::ops::Add;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use check::*;
use cuda_std::glam::{UVec2, UVec3};
use cuda_std::prelude::*;
use cuda_std::{gpu_only, misc};

fn counter<'a>(buffer: *mut [u64], index: usize) -> &'a AtomicU64 {
    // SAFETY: the tests that use this reach the word only through it.
    unsafe { AtomicU64::from_ptr(word(buffer, index)) }
}

// The words are the thread count, then the sums of each of the six indices and of the ranks.
//> indices grid=2,3,4 block=5,6,7 expect=5040,10080,12600,15120,2520,5040,7560,12698280,1
#[kernel]
pub fn indices(out: *mut [u64]) {
    let thread = [thread::thread_idx_x(), thread::thread_idx_y(), thread::thread_idx_z()];
    let block = [thread::block_idx_x(), thread::block_idx_y(), thread::block_idx_z()];
    check!([thread::block_dim_x(), thread::block_dim_y(), thread::block_dim_z()], [5, 6, 7]);
    check!([thread::grid_dim_x(), thread::grid_dim_y(), thread::grid_dim_z()], [2, 3, 4]);
    check!(thread::thread_idx() == UVec3::from(thread) && thread::block_idx() == UVec3::from(block));
    check!(thread::block_dim() == UVec3::new(5, 6, 7) && thread::grid_dim() == UVec3::new(2, 3, 4));
    let (x, y, z) = (block[0] * 5 + thread[0], block[1] * 6 + thread[1], block[2] * 7 + thread[2]);
    check!(thread::index_1d(), x);
    check!(thread::index_2d() == UVec2::new(x, y) && thread::index_3d() == UVec3::new(x, y, z));
    let in_block = thread[0] + 5 * thread[1] + 30 * thread[2];
    let rank = (block[0] + 2 * block[1] + 6 * block[2]) * 210 + in_block;
    check!((thread::rank_in_block(), thread::block_size()), (in_block, 210));
    check!((thread::rank_in_grid(), thread::grid_size()), (rank as usize, 5040));
    check!((thread::index(), thread::warp_size()), (rank, 32));
    let sums =
        [1, thread[0], thread[1], thread[2], block[0], block[1], block[2], rank, thread::first().into()];
    for (index, value) in sums.into_iter().enumerate() {
        counter(out, index).fetch_add(value.into(), Relaxed);
    }
}

shared! {
    static CELLS: [u32; 128];
}

fn tid() -> usize {
    thread::thread_idx_x() as usize
}

//> barriers grid=2 block=96
#[kernel]
pub unsafe fn barriers(_: *mut [u64]) {
    let me = tid() as u32;
    // SAFETY: a barrier parts each round's writes from its reads, and from the next round's writes.
    unsafe {
        CELLS[tid()].write(me + 1);
        thread::sync_threads();
        check!(CELLS[95 - tid()].read(), 96 - me);
        thread::sync_threads_aligned();
        CELLS[tid()].write(me * 3);
        core::arch::nvptx::_syncthreads();
        check!(CELLS[(tid() + 40) % 96].read(), (me + 40) % 96 * 3);
    }
    check!(thread::sync_threads_count(me % 3), 64);
    check!([0, 1, 96].map(|limit| thread::sync_threads_or((me < limit).into()) != 0), [false, true, true]);
    check!([0, 95, 96].map(|limit| thread::sync_threads_and((me < limit).into()) != 0), [false, false, true]);
}

// Lanes of one warp reach the barrier by different paths, and some threads have left.
//> divergent_barrier block=96
#[kernel]
pub unsafe fn divergent_barrier(_: *mut [u64]) {
    #[inline(never)]
    unsafe fn exchange<const ADD: u32>() -> u32 {
        // SAFETY: the barrier parts the writes from the reads.
        unsafe {
            CELLS[tid()].write(tid() as u32 + ADD);
            thread::sync_threads();
            CELLS[69 - tid()].read()
        }
    }
    // SAFETY: as above.
    match tid() {
        70.. => {}
        me if me % 2 == 0 => check!(unsafe { exchange::<100>() }, 269 - me as u32),
        me => check!(unsafe { exchange::<200>() }, 169 - me as u32),
    }
}

// One condition is tested on both sides of a barrier and ends inside a warp. The indices are checked, so there are
// panic paths before the barrier too. The helper, with a section for one thread between barriers, is called twice.
//> barrier_between_tests block=96 arg=45000000
#[kernel]
pub unsafe fn barrier_between_tests(_: *mut [u64], count: u32) {
    unsafe fn add_up(count: usize) {
        thread::sync_threads();
        if tid() == 0 {
            // SAFETY: barriers stand on both sides.
            unsafe { CELLS[127].write(CELLS[..count].iter().map(|cell| cell.read()).sum()) };
        }
        thread::sync_threads();
    }
    let count = count as usize;
    // SAFETY: each cell has one writer between barriers.
    unsafe {
        if tid() < count {
            CELLS[tid()].write(tid() as u32);
        }
        thread::sync_threads();
        if tid() < count {
            check!(CELLS[count - 1 - tid()].read(), 68 - tid() as u32);
        }
        add_up(count);
        check!(CELLS[127].read(), 2346);
        add_up(count / 2);
        check!(CELLS[127].read(), 561);
    }
}

// Warps 0 and 1 produce for warps 2 and 3, and each pair then votes on a barrier of its own.
//> named_barriers block=128
#[kernel]
pub unsafe fn named_barriers(_: *mut [u64]) {
    let me = tid() as u32;
    if me < 64 {
        // SAFETY: the consumers read after barrier 1.
        unsafe { CELLS[tid()].write(me * 7) };
        thread::barrier_arrive(1, 128);
    } else {
        thread::barrier_sync(1, 128);
        // SAFETY: as above.
        check!(unsafe { CELLS[tid() - 64].read() }, (me - 64) * 7);
    }
    let id = 2 + me / 64;
    check!(thread::barrier_sync_count(id, 64, me < 70), if me < 64 { 64 } else { 6 });
    check!(thread::barrier_sync_and(id, 64, me < 70), me < 64);
    check!(thread::barrier_sync_or(id, 64, me == 70), me >= 64);
}

//> bad_barrier block=32 panics="id must be below 16"
#[kernel]
pub fn bad_barrier(_: *mut [u64]) {
    thread::barrier_sync(opaque(16), 32);
}

// Thread 0 publishes a value behind each fence, and a thread that the fence covers waits for it.
//> fences grid=2 block=64
#[kernel]
pub fn fences(out: *mut [u64]) {
    family! { (I, FENCE, READER) in [(0, block_fence, 32), (1, grid_fence, 64), (2, device_fence, 65), (3, system_fence, 96)] =>
        let (value, flag) = (counter(out, 2 * I), counter(out, 2 * I + 1));
        if thread::index() == 0 {
            value.store(40 + I, Relaxed);
            thread::FENCE();
            flag.store(1, Relaxed);
        } else if thread::index() == READER {
            while flag.load(Relaxed) == 0 {
                thread::nanosleep(20);
            }
            thread::FENCE();
            check!(value.load(Relaxed), 40 + I);
        }
    }
}

//> own_element grid=2,1,2 block=1,3 expect=1,2,3,4,5,6,7,8,9,10,11,12,0
#[kernel]
pub fn own_element(mut out: OutSlice<u64>) {
    check!((out.len(), out.is_empty()), (1 << 17, false));
    let start = out.as_mut_ptr();
    if let Some((index, slot)) = out.get_mut() {
        check!(core::ptr::eq(slot, start.wrapping_add(index)));
        *slot += index as u64 + 1;
    }
}

//> own_elements grid=3 block=7,5 expect=1,2,3,4
#[kernel]
pub fn own_elements(mut out: OutSlice<u64>) {
    let mut count = 0;
    for (index, slot) in out.iter_mut() {
        *slot += index as u64 + 1;
        count += 1;
    }
    check!(count, ((1 << 17) - thread::rank_in_grid()).div_ceil(105));
}

// 2^17 is 2 more than a multiple of 3, so the last chunk is short.
//> own_chunks grid=2 block=2 expect=1,1,1,4,4,4,7,7,7,10,10,10,0
#[kernel]
pub fn own_chunks(mut out: OutSlice<u64, 3>) {
    if let Some((start, chunk)) = out.chunk_mut() {
        chunk.fill(start as u64 + 1);
    }
    let last = out.chunks_mut().map(|(start, chunk)| (start, chunk.len())).last();
    check!(last, Some([(131064, 3), (131067, 3), (131070, 2), (131061, 3)][thread::rank_in_grid()]));
}

//> times_u64_3 block=2 arg=0500000000000000 expect=15,15,0
//> times_u8_4 block=3 arg=07 expect=28,28,28,0
//> times_u8_4 block=5 arg=07 faults="cannot launch"
#[kernel(launch_bounds(N), instances(times_u64_3 = <u64, 3>, times_u8_4 = <u8, 4>))]
pub fn times<T: Copy + Add<Output = T> + Into<u64>, const N: usize>(mut out: OutSlice<u64>, value: T) {
    let mut sum = value;
    for _ in 1..N {
        unroll!();
        sum = sum + value;
    }
    if let Some((_, slot)) = out.get_mut() {
        *slot = sum.into();
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Table([u8; 8]);

#[gpu_only]
fn entry(table: &Table) -> u8 {
    table.0[7 - tid()]
}

//> attributes block=4,2 arg=0102030405060708 expect=8,7,6,5,8
#[kernel(block_dim(4, 2), max_registers = 40)]
pub fn attributes(mut out: OutSlice<u64>, #[grid_constant] table: Table) {
    if let Some((_, slot)) = out.get_mut() {
        *slot = entry(&table).into();
    }
}

//> clocks
#[kernel]
pub fn clocks(_: *mut [u64]) {
    let (cycles, nanoseconds) = (misc::clock(), misc::global_timer());
    // The timer ticks at least every few microseconds.
    for _ in 0..20 {
        thread::nanosleep(100_000);
        misc::profiler_counter(opaque(3));
    }
    check!(misc::clock() > cycles && misc::global_timer() > nanoseconds);
    check!(misc::multiprocessor_id() < misc::multiprocessor_id_limit());
}
