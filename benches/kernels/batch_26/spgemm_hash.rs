//! Sparse linear algebra: the numeric phase of a matrix product. A warp gathers a row in a hash table, then sorts it.

#![forbid(unsafe_code)]

use core::ops::Range;

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const WARPS: usize = 8;
/// The symbolic phase sends here only rows that fill at most half of this.
const SLOTS: usize = 256;
/// The lanes that share a row of the right matrix.
const TEAM: usize = 8;
const EMPTY: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Entry {
    column: u32,
    value: f32,
}

shared! {
    static COLUMNS: [[u32; SLOTS]; WARPS];
    static VALUES: [[f32; SLOTS]; WARPS];
}

fn span(starts: &[u32], row: usize) -> Range<usize> {
    starts[row] as usize..starts[row + 1] as usize
}

/// One warp's table, with linear probing.
struct Table<'a> {
    columns: &'a [DeviceCell<u32>; SLOTS],
    values: &'a [DeviceCell<f32>; SLOTS],
}

impl Table<'_> {
    fn add(&self, column: u32, value: f32) {
        let mut slot = (column.wrapping_mul(0x9e37_79b1) >> 24) as usize;
        while self.columns[slot]
            .as_atomic()
            .compare_exchange(EMPTY, column, Relaxed, Relaxed)
            .is_err_and(|found| found != column)
        {
            slot = (slot + 1) % SLOTS;
        }
        self.values[slot].as_atomic().fetch_add(value, Relaxed);
    }

    /// Moves the entries to the front, and counts them.
    fn compact(&self, lane: usize) -> usize {
        let mut count = 0;
        for base in (0..SLOTS).step_by(32) {
            let (column, value) = (self.columns[base + lane].load(), self.values[base + lane].load());
            let used = Warp::ballot(column != EMPTY);
            Warp::sync();
            if column != EMPTY {
                let to = count + (used & ((1 << lane) - 1)).count_ones() as usize;
                self.columns[to].store(column);
                self.values[to].store(value);
            }
            count += used.count_ones() as usize;
        }
        count
    }
}

#[kernel(block_dim(256))]
pub fn spgemm_hash(
    left_starts: &[u32],
    left: &[Entry],
    right_starts: &[u32],
    right: &[Entry],
    out_starts: &[u32],
    out: &[DeviceCell<Entry>],
) {
    let t = thread::thread_idx_x() as usize;
    let (warp, lane) = (t / 32, t % 32);
    let row = thread::block_idx_x() as usize * WARPS + warp;
    if row + 1 >= left_starts.len() {
        return;
    }
    let table = Table { columns: &COLUMNS[warp], values: &VALUES[warp] };
    for base in (0..SLOTS).step_by(32) {
        table.columns[base + lane].store(EMPTY);
        table.values[base + lane].store(0.0);
    }
    Warp::sync();

    for a in left[span(left_starts, row)].iter().skip(lane / TEAM).step_by(32 / TEAM) {
        for b in right[span(right_starts, a.column as usize)].iter().skip(lane % TEAM).step_by(TEAM) {
            table.add(b.column, a.value * b.value);
        }
    }
    Warp::sync();
    let columns = &table.columns[..table.compact(lane)];
    Warp::sync();

    // An entry's place is the number of smaller columns.
    let out = &out[span(out_starts, row)];
    for i in (lane..columns.len()).step_by(32) {
        let column = columns[i].load();
        let rank = columns.iter().filter(|other| other.load() < column).count();
        out[rank].store(Entry { column, value: table.values[i].load() });
    }
}
