//! Counts pairs of galaxies and random points in a periodic box, by separation across and along the line of sight.

use bytemuck::{Pod, Zeroable};
use cuda_std::atomic::{AtomicU64, Ordering::Relaxed};
use cuda_std::prelude::*;

const THREADS: usize = 256;
const TILE: usize = 1024;
const RINGS: usize = 16;
const SLABS: usize = 32;
const SLAB_DEPTH: u32 = 64;

/// Fractions of the box's side, so that differences wrap to the nearest image.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Point {
    x: u32,
    y: u32,
    z: u32,
    weight: u32,
}

shared! {
    static RANDOMS: [Point; TILE];
    static EDGES: [u32; RINGS];
    static COUNTS: [u32; RINGS * SLABS];
}

/// In units of 2^-15 of the box.
fn separation(a: u32, b: u32) -> u32 {
    (a.wrapping_sub(b).cast_signed() >> 17).unsigned_abs()
}

/// `edges` holds the square of each ring's outer radius.
#[kernel(block_dim(256))]
pub fn galaxy_pairs(galaxies: &[Point], randoms: &[Point], edges: &[u32], counts: &[AtomicU64]) {
    let t = thread::thread_idx_x() as usize;
    let first = thread::block_idx_y() as usize * TILE;
    let tile = &randoms[first..randoms.len().min(first + TILE)];
    for (slot, &point) in RANDOMS.iter().zip(tile).skip(t).step_by(THREADS) {
        slot.store(point);
    }
    for count in COUNTS.iter().skip(t).step_by(THREADS) {
        count.store(0);
    }
    if t < RINGS {
        EDGES[t].store(edges[t]);
    }
    thread::sync_threads();

    if let Some(galaxy) = galaxies.get(thread::block_idx_x() as usize * THREADS + t) {
        let reach = EDGES[RINGS - 1].load();
        for other in RANDOMS[..tile.len()].iter().map(DeviceCell::load) {
            let slab = (separation(galaxy.z, other.z) / SLAB_DEPTH) as usize;
            let across = separation(galaxy.x, other.x).pow(2) + separation(galaxy.y, other.y).pow(2);
            if slab >= SLABS || across >= reach {
                continue;
            }
            // Most pairs fall in the outer rings.
            let inner = EDGES[..RINGS - 1].iter().rposition(|edge| edge.load() <= across);
            let ring = inner.map_or(0, |inner| inner + 1);
            COUNTS[ring * SLABS + slab].as_atomic().fetch_add(galaxy.weight * other.weight, Relaxed);
        }
    }
    thread::sync_threads();

    for (total, count) in counts.iter().zip(COUNTS.iter()).skip(t).step_by(THREADS) {
        let count = count.load();
        if count != 0 {
            total.fetch_add(count.into(), Relaxed);
        }
    }
}
