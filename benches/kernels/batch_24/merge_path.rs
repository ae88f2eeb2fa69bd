//! Merges two sorted runs of keyed rows stably, cutting the work among blocks and threads along the merge path.

use core::array;

use bytemuck::{Pod, Zeroable};
use cuda_std::prelude::*;

const THREADS: usize = 256;
const EACH: usize = 7;
const TILE: usize = THREADS * EACH;

#[repr(C, align(8))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Row {
    key: u32,
    id: u32,
}

shared!(static CUTS: [u32; 2]);
shared!(static ROWS: [Row; TILE]);

/// How many of the first `rank` merged rows come from the left run, given the lengths and an order of `(left, right)`.
fn cut(rank: usize, lefts: usize, rights: usize, in_order: impl Fn(usize, usize) -> bool) -> usize {
    let (mut low, mut high) = (rank.saturating_sub(rights), rank.min(lefts));
    while low < high {
        let middle = (low + high) / 2;
        if in_order(middle, rank - 1 - middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

#[kernel(block_dim(256))]
pub fn merge_path(left: &[Row], right: &[Row], merged: &[DeviceCell<Row>]) {
    let t = thread::thread_idx_x() as usize;
    let start = thread::block_idx_x() as usize * TILE;
    let end = (start + TILE).min(left.len() + right.len());
    if let Some(&rank) = [start, end].get(t) {
        CUTS[t].store(cut(rank, left.len(), right.len(), |i, j| left[i].key <= right[j].key) as u32);
    }
    thread::sync_threads();

    let (from, to) = (CUTS[0].load() as usize, CUTS[1].load() as usize);
    let (left, right) = (&left[from..to], &right[start - from..end - to]);
    let (lefts, count) = (left.len(), end - start);
    for i in (t..count).step_by(THREADS) {
        ROWS[i].store(if i < lefts { left[i] } else { right[i - lefts] });
    }
    thread::sync_threads();

    let rank = (t * EACH).min(count);
    let mut i = cut(rank, lefts, right.len(), |i, j| ROWS[i].load().key <= ROWS[lefts + j].load().key);
    let mut j = lefts + rank - i;
    let peek = |at: usize, end: usize| (at < end).then(|| ROWS[at].load());
    let (mut a, mut b) = (peek(i, lefts), peek(j, count));
    let own: [Option<Row>; EACH] = array::from_fn(|_| {
        if a.is_some_and(|a| b.is_none_or(|b| a.key <= b.key)) {
            i += 1;
            core::mem::replace(&mut a, peek(i, lefts))
        } else {
            j += 1;
            core::mem::replace(&mut b, peek(j, count))
        }
    });
    thread::sync_threads();

    for (k, row) in own.into_iter().enumerate() {
        if let Some(row) = row {
            ROWS[rank + k].store(row);
        }
    }
    thread::sync_threads();
    for i in (t..count).step_by(THREADS) {
        merged[start + i].store(ROWS[i].load());
    }
}
