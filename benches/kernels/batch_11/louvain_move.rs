//! The community that each person of a social network would best join, by Louvain's gain in modularity.

use std::cmp::Reverse;

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const WARPS: usize = 8;
/// More than any vertex has neighbours.
const SLOTS: usize = 256;
const EMPTY: u32 = u32::MAX;

#[repr(C, align(8))]
pub struct Edge {
    target: u32,
    weight: u32,
}

shared! {
    static KEYS: [[u32; SLOTS]; WARPS];
    static WEIGHTS: [[u32; SLOTS]; WARPS];
}

/// The weight of a vertex's edges into each community. The size is a power of two.
struct Table<'a> {
    keys: &'a [DeviceCell<u32>],
    weights: &'a [DeviceCell<u32>],
}

impl Table<'_> {
    fn add(&self, community: u32, weight: u32) {
        let mask = self.keys.len() - 1;
        let mut slot = (community.wrapping_mul(0x9e37_79b1) >> 24) as usize & mask;
        loop {
            match self.keys[slot].as_atomic().compare_exchange(EMPTY, community, Relaxed, Relaxed) {
                Err(other) if other != community => slot = (slot + 1) & mask,
                _ => break,
            }
        }
        self.weights[slot].as_atomic().fetch_add(weight, Relaxed);
    }
}

/// `volumes` holds the sum of each community's weighted degrees, and `total` is the sum of those.
#[kernel(block_dim(32, 8))]
pub fn louvain_move(
    offsets: &[u32],
    edges: &[Edge],
    communities: &[u32],
    volumes: &[u32],
    moves: &[DeviceCell<u32>],
    total: u32,
) {
    let (lane, warp) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let vertex = thread::block_idx_x() as usize * WARPS + warp;
    let Some(&own) = communities.get(vertex) else { return };
    let edges = &edges[offsets[vertex] as usize..offsets[vertex + 1] as usize];
    let size = (2 * edges.len()).next_power_of_two().clamp(32, SLOTS);
    let table = Table { keys: &KEYS[warp][..size], weights: &WEIGHTS[warp][..size] };
    for slot in (lane..size).step_by(32) {
        table.keys[slot].store(EMPTY);
        table.weights[slot].store(0);
    }
    Warp::sync();

    let mut degree = 0;
    for edge in edges.iter().skip(lane).step_by(32) {
        table.add(communities[edge.target as usize], edge.weight);
        degree += edge.weight;
    }
    let degree = Warp::sum(degree);
    Warp::sync();

    let gain = |community: u32, weight: u32| {
        let others = volumes[community as usize] - if community == own { degree } else { 0 };
        i64::from(weight) * i64::from(total) - i64::from(degree) * i64::from(others)
    };
    // Ties go to the lowest number.
    let (best, Reverse(community)) = (lane..size)
        .step_by(32)
        .map(|slot| (table.keys[slot].load(), table.weights[slot].load()))
        .filter(|&(community, _)| community != EMPTY)
        .map(|(community, weight)| (gain(community, weight), Reverse(community)))
        .fold((gain(own, 0), Reverse(own)), Ord::max);
    let winner = Warp::min(if best == Warp::max(best) { community } else { EMPTY });
    if lane == 0 {
        moves[vertex].store(winner);
    }
}
