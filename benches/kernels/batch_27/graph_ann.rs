//! Approximate nearest neighbours by a beam search of a proximity graph. A warp takes one query, and keeps its
//! beam sorted across its lanes.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

const WARPS: usize = 4;
const SLOT_BITS: u32 = 11;
const SLOTS: usize = 1 << SLOT_BITS;
const MAX_STEPS: usize = 40;
const EMPTY: u32 = u32::MAX;

type Vector = [F32x4; 32];

shared!(static VISITED: [[u32; SLOTS]; WARPS]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Candidate {
    distance: f32,
    node: u32,
    expanded: u32,
}

impl Candidate {
    const NONE: Self = Self { distance: f32::INFINITY, node: EMPTY, expanded: 1 };

    fn precedes(&self, other: &Self) -> bool {
        (self.distance, self.node) < (other.distance, other.node)
    }
}

/// Adds a node to an open-addressed set, and says whether it is new.
fn visit(set: &[DeviceCell<u32>; SLOTS], node: u32) -> bool {
    let mut slot = (node.wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize;
    loop {
        match set[slot].as_atomic().compare_exchange(EMPTY, node, Relaxed, Relaxed) {
            Ok(_) => return true,
            Err(found) if found == node => return false,
            Err(_) => slot = (slot + 1) % SLOTS,
        }
    }
}

fn squared_distance(a: F32x4, b: F32x4) -> f32 {
    Warp::sum(a.to_array().into_iter().zip(b.to_array()).map(|(a, b)| (a - b) * (a - b)).sum())
}

#[kernel(block_dim(128))]
pub fn graph_ann(
    vectors: &[Vector],
    edges: &[[u32; 32]],
    entries: &[u32],
    queries: &[Vector],
    mut nearest: OutSlice<u32>,
) {
    let Some((i, out)) = nearest.get_mut() else { return };
    let lane = i % 32;
    let query = queries[i / 32][lane];
    let visited = &VISITED[thread::thread_idx_x() as usize / 32];
    for slot in visited.iter().skip(lane).step_by(32) {
        slot.store(EMPTY);
    }
    Warp::sync();

    let mut own = Candidate::NONE;
    let mut offered = entries[lane];
    for _ in 0..MAX_STEPS {
        let mut fresh = Warp::ballot(visit(visited, offered));
        while fresh != 0 {
            let node = Warp::shuffle(offered, fresh.trailing_zeros());
            fresh &= fresh - 1;
            let distance = squared_distance(query, vectors[node as usize][lane]);
            let candidate = Candidate { distance, node, expanded: 0 };
            let place = Warp::ballot(own.precedes(&candidate)).count_ones() as usize;
            if place < 32 {
                let before = Warp::shuffle_up(own, 1);
                if lane >= place {
                    own = if lane == place { candidate } else { before };
                }
            }
        }

        let open = Warp::ballot(own.expanded == 0);
        if open == 0 {
            break;
        }
        let best = open.trailing_zeros();
        if lane == best as usize {
            own.expanded = 1;
        }
        offered = edges[Warp::shuffle(own.node, best) as usize][lane];
    }
    *out = own.node;
}
