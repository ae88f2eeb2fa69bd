//! Cells in shared and global memory, and what a race or unwritten memory can and cannot do.

#![deny(unsafe_code)]
#![allow(clippy::unnecessary_cast, reason = "macros write the same code for every type")]

#[path = "../auxiliary/check.rs"]
#[allow(unsafe_code)]
mod check;

use bytemuck::{Pod, Zeroable};
use check::*;
use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    key: u64,
    weight: f32,
    tags: [u8; 4],
}

shared! {
    static WORDS: [u32; 64];
    static BYTES: [[u8; 3]; 64];
    static RECORDS: [Record; 64];
    static VECTORS: [F32x4; 64];
    static LONG: [u16; 200];
}

fn rank() -> usize {
    thread::rank_in_block() as usize
}

//> every_shape grid=2 block=64
#[kernel]
pub fn every_shape(_: &[u64]) {
    let (own, other) = (rank(), 63 - rank());
    BYTES[own].store([own as u8, 1, 2]);
    RECORDS[own].store(Record { key: mix(own as u64), weight: own as f32, tags: [own as u8; 4] });
    VECTORS[own].store(F32x4::new(own as f32, 1.0, 2.0, 3.0));
    if own == 0 {
        LONG.store(core::array::from_fn(|i| 7 * i as u16));
    }
    thread::sync_threads();
    check!(BYTES[other].load(), [other as u8, 1, 2]);
    let record = RECORDS[other].load();
    check!((record.key, (record.weight, record.tags)), (mix(other as u64), (other as f32, [other as u8; 4])));
    check!(VECTORS[other].load().to_array(), [other as f32, 1.0, 2.0, 3.0]);
    check!(LONG.load()[3 * own + 10], 7 * (3 * own + 10) as u16);
    check!(LONG.chunks(8).map(|chunk| u32::from(chunk[1].load())).sum::<u32>(), 7 * (25 + 8 * 300));
    check!(LONG.get(200).is_none());
}

//> scatter grid=2 block=3 expect=5,4,3,2,1,0
#[kernel]
pub fn scatter(words: &[DeviceCell<u64>]) {
    words[5 - thread::rank_in_grid()].store(thread::rank_in_grid() as u64);
}

//> in_place block=4 expect=6,5,3,0
#[kernel]
pub fn in_place(words: &[DeviceCell<u64>]) {
    words[rank()].store(rank() as u64);
    thread::sync_threads();
    let sum = 6 - words[..=rank()].iter().map(DeviceCell::load).sum::<u64>();
    thread::sync_threads();
    words[rank()].store(sum);
}

//> dynamic_cells block=32 shared=256
#[kernel]
pub fn dynamic_cells(_: &[u64]) {
    shared::dynamic::<u64>()[rank()].store((rank() as u64) << 32);
    thread::sync_threads();
    check!(shared::dynamic::<u32>()[63 - 2 * rank()].load(), 31 - rank() as u32);
}

static LAUNCHED: DeviceCell<[u32; 2]> = DeviceCell::new([3, 4]);

//> other_places
#[kernel]
pub fn other_places(_: &[u64]) {
    LAUNCHED[0].store(5);
    check!(LAUNCHED.load(), [5, 4]);
    // These have bits, and the same at each look.
    let (on_stack, on_heap) = (DeviceCell::<u32>::uninit(), Box::new(DeviceCell::<u32>::uninit()));
    check!((on_stack.load(), on_heap.load()), (0xcdcd_cdcd, 0xcdcd_cdcd));
    on_stack.store(1);
    check!((on_stack.as_atomic().fetch_add(2, Relaxed), on_stack.load()), (1, 3));
}

family! { (NAME, T) in [(U32, u32), (I32, i32), (U64, u64), (I64, i64), (F32, f32), (F64, f64)] =>
    shared!(static NAME: [T; 2]);
}

//> atomics grid=3 block=70 expect=210
#[kernel]
pub fn atomics(words: &[DeviceCell<u64>]) {
    family! { (NAME, T) in [(U32, u32), (I32, i32), (U64, u64), (I64, i64), (F32, f32), (F64, f64)] =>
        if rank() == 0 {
            NAME.store([0 as T; 2]);
        }
        thread::sync_threads();
        NAME[0].as_atomic().fetch_add(2 as T, Relaxed);
        NAME[1].as_atomic().fetch_max(rank() as T, Relaxed);
        thread::sync_threads();
        check!(NAME.load(), [140 as T, 69 as T]);
    }
    words[0].as_atomic().fetch_add(1, Relaxed);
}

//> past_the_end block=65 panics="the len is 64 but the index is 64"
#[kernel]
pub fn past_the_end(_: &[u64]) {
    WORDS[rank()].store(0);
}

static TABLE: [u64; 4] = [1, 2, 3, 4];

/// An index that was checked in one load and used from another would be far outside the table.
fn look_up(cell: &DeviceCell<u32>) -> u64 {
    // The compiler knows the bounds of a table's entries, and would need no load at all.
    opaque(TABLE.get(cell.load() as usize).copied().unwrap_or(4))
}

//> racing_index_in_shared grid=64 block=256 gpu-only
//> racing_index_in_shared block=2 simulator-only faults="data race on shared memory"
#[kernel]
pub fn racing_index_in_shared(_: &[u64]) {
    WORDS[1].store(0);
    let mut are_in_range = true;
    for trip in 0..2000 {
        WORDS[trip % 2].store(if (rank() / 32 + trip / 2).is_multiple_of(2) {
            u32::MAX
        } else {
            rank() as u32 % 4
        });
        are_in_range &= (1..=4).contains(&look_up(&WORDS[(trip + 1) % 2]));
    }
    check!(are_in_range);
}

//> racing_index_in_global grid=64 block=64 gpu-only
//> racing_index_in_global grid=2 simulator-only faults="data race on global memory"
#[kernel]
pub fn racing_index_in_global(cells: &[DeviceCell<u32>]) {
    let (block, mut are_in_range) = (thread::block_idx_x(), true);
    for trip in 0..2000 {
        cells[trip % 2].store(if (block as usize + trip / 2).is_multiple_of(2) {
            u32::MAX
        } else {
            block % 4
        });
        are_in_range &= (1..=4).contains(&look_up(&cells[(trip + 1) % 2]));
    }
    check!(are_in_range);
}

shared!(static NEVER_WRITTEN: u32);

//> unwritten grid=4 block=32 gpu-only
//> unwritten simulator-only faults="shared memory that nothing has written"
#[kernel]
pub fn unwritten(_: &[u64]) {
    let value = NEVER_WRITTEN.load();
    check!(opaque(value), opaque(value));
    check!(opaque(value < 4), opaque(value) < 4);
    check!((1..=4).contains(&look_up(&NEVER_WRITTEN)));
}

//> stale_from_another_block grid=2 simulator-only faults="shared memory that nothing has written"
#[kernel]
pub fn stale_from_another_block(words: &[DeviceCell<u64>]) {
    if thread::block_idx_x() == 0 {
        WORDS[0].store(1);
    }
    thread::sync_threads();
    words[thread::rank_in_grid()].store(WORDS[0].load().into());
}

//> loops_that_look_like_memset_and_memcpy expect=7,7,7,7,7,7,0
#[kernel]
pub fn loops_that_look_like_memset_and_memcpy(words: &[DeviceCell<u64>]) {
    let (first, rest) = words.split_at(opaque(3));
    words[..opaque(7)].iter().for_each(|word| word.store(0));
    first.iter().for_each(|word| word.store(7));
    first.iter().zip(rest).for_each(|(from, to)| to.store(from.load()));
}
