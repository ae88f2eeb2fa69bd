//! Groups the touching hits of each module of a collider's pixel detector, and numbers the clusters with enough charge.

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 256;
const MOST_HITS: usize = 1024;
const NOISE: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    column: u16,
    row: u8,
    charge: u8,
}

shared! {
    static HITS: [Hit; MOST_HITS];
    static LABELS: [[u32; MOST_HITS]; 2];
    static CHARGES: [u32; MOST_HITS];
}

/// A module's hits are sorted by column.
#[kernel(block_dim(256))]
pub fn pixel_clusters(hits: &[Hit], starts: &[u32], clusters: &[DeviceCell<u32>], least_charge: u32) {
    let (module, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let span = starts[module] as usize..starts[module + 1] as usize;
    let (hits, clusters) = (&hits[span.clone()], &clusters[span]);
    let mine = || (t..hits.len()).step_by(THREADS);
    let (mut labels, mut spare) = (&LABELS[0], &LABELS[1]);
    for i in mine() {
        HITS[i].store(hits[i]);
        labels[i].store(i as u32);
        CHARGES[i].store(0);
    }
    thread::sync_threads();

    // Each hit takes the least label around it, until none changes.
    loop {
        let mut changed = false;
        for i in mine() {
            let hit = HITS[i].load();
            let is_near = |&j: &usize| HITS[j].load().column.abs_diff(hit.column) <= 1;
            let before = (0..i).rev().take_while(is_near);
            let after = (i + 1..hits.len()).take_while(is_near);
            let own = labels[i].load();
            let least = before
                .chain(after)
                .filter(|&j| HITS[j].load().row.abs_diff(hit.row) <= 1)
                .map(|j| labels[j].load())
                .fold(own, u32::min);
            spare[i].store(least);
            changed |= least != own;
        }
        (labels, spare) = (spare, labels);
        if thread::sync_threads_or(changed.into()) == 0 {
            break;
        }
    }

    for i in mine() {
        CHARGES[labels[i].load() as usize].as_atomic().fetch_add(HITS[i].load().charge.into(), Relaxed);
    }
    thread::sync_threads();

    // Only a cluster's first hit has any charge now.
    let share = hits.len().div_ceil(THREADS);
    let run = t * share..hits.len().min((t + 1) * share);
    let is_kept = |i: usize| CHARGES[i].load() >= least_charge;
    let mut number = Block::exclusive_sum(run.clone().filter(|&i| is_kept(i)).count() as u32);
    for i in run {
        if is_kept(i) {
            spare[i].store(number);
            number += 1;
        } else {
            spare[i].store(NOISE);
        }
    }
    thread::sync_threads();

    for i in mine() {
        clusters[i].store(spare[labels[i].load() as usize].load());
    }
}
